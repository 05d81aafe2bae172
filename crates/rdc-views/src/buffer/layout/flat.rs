//! A shader's block as one line of scalars and vectors, each with its path and its offset.

use super::{COLUMNS, Layout, RECORD_BYTES};
use crate::shader::{Numeric, Shape, Type};

impl Layout {
    /// The text of a layout for a shader's buffer, and the offset of its first record. A block that ends in an array
    /// with no length has that array's elements as its records.
    pub fn text_for(block: &Type) -> (String, u64) {
        let (mut fields, mut visits) = (Vec::new(), 16 * COLUMNS);
        let (name, of, offset, stride) = match block.members().last().map(|last| (last, &last.of.shape)) {
            Some((last, Shape::Array { element, length: None, stride })) => {
                (if element.members().is_empty() { &*last.name } else { "" }, &**element, last.offset, *stride)
            }
            _ => ("", block, 0, block.size),
        };
        flatten(name, of, 0, &mut fields, &mut visits);
        fields.truncate(COLUMNS);
        fields.push(format!("stride {}", stride.clamp(1, RECORD_BYTES)));
        (fields.join("; "), offset)
    }
}

fn flatten(name: &str, of: &Type, offset: u64, fields: &mut Vec<String>, visits: &mut usize) {
    *visits = visits.saturating_sub(1);
    match &of.shape {
        _ if *visits == 0 || offset >= RECORD_BYTES => {}
        Shape::Numeric(numeric) => {
            let (lines, length) = match numeric.matrix {
                Some(matrix) if !matrix.is_row_major => (numeric.columns, numeric.rows),
                _ => (numeric.rows, numeric.columns),
            };
            let (kind, name) = (Numeric::vector(numeric.scalar, length).hlsl_name(), name.replace([';', '@'], "_"));
            fields.extend((0..lines).map(|line| match numeric.matrix {
                Some(matrix) => {
                    format!("{kind} {name}[{line}] @{}", offset + u64::from(line) * u64::from(matrix.stride))
                }
                None => format!("{} {name} @{offset}", kind.replace("pointer", "uint64_t")),
            }));
        }
        Shape::Array { element, length, stride } => {
            for index in (0..length.unwrap_or(0)).take(COLUMNS.min(*visits)) {
                let offset = stride.saturating_mul(index.into()).saturating_add(offset);
                flatten(&format!("{name}[{index}]"), element, offset, fields, visits);
            }
        }
        _ => {
            for member in of.members().iter().take(*visits) {
                let path = format!("{name}.{}", member.name);
                flatten(path.trim_start_matches('.'), &member.of, offset.saturating_add(member.offset), fields, visits);
            }
        }
    }
}
