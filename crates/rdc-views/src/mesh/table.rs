//! Any buffer as rows: of hex, or of records whose layout is given as text.

use std::{fmt::Write, ops::Range};

use rdc_core::ResourceId;
use serde::{Deserialize, Serialize};

use super::{Buffers, Provenance};
use crate::shader::{Number, Numeric, Shape, Type, spell};

const COLUMNS: usize = 256;
const RECORD_BYTES: u64 = 64 << 10;
const HEX_BYTES: u64 = 16;
/// The most rows that one call gives.
const WINDOW: u64 = 1024;

/// A window of rows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Table {
    /// Each with its title and its type.
    pub columns: Vec<(String, String)>,
    /// How many rows there are in all.
    pub length: u64,
    pub rows: Vec<Vec<String>>,
    pub provenance: Provenance,
}

pub(super) fn window(rows: Range<u64>, length: u64) -> Range<u64> {
    rows.start.min(length)..rows.end.max(rows.start).min(length).min(rows.start.saturating_add(WINDOW))
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LayoutError {
    #[error("`{0}` is not understood. Write fields such as `vec3 position; uint id @16; stride 32`")]
    Field(String),
    #[error("a layout can have at most 256 fields, in 65,536 bytes")]
    TooLarge,
}

/// The fields of a record. With none, it is 16 bytes of hex.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    fields: Vec<(String, u64, Numeric)>,
    stride: u64,
}

impl std::str::FromStr for Layout {
    type Err = LayoutError;

    /// Fields are `TYPE [NAME] [@OFFSET]`, between semicolons, and follow each other with no padding. The types are the
    /// scalars and vectors of GLSL and HLSL. `stride N` sets the size of a record.
    fn from_str(text: &str) -> Result<Self, LayoutError> {
        let (mut fields, mut next, mut end, mut stride) = (Vec::new(), 0_u64, 0, None);
        for field in text.split(';').map(str::trim).filter(|field| !field.is_empty()) {
            let wrong = || LayoutError::Field(field.into());
            let number = |text: &str| text.trim().parse::<u32>().map(u64::from).map_err(|_| wrong());
            let (head, offset) = field.split_once('@').map_or((field, None), |(head, at)| (head, Some(at)));
            let (kind, name) = head.split_once(' ').map_or((head, ""), |(kind, name)| (kind, name.trim()));
            if kind == "stride" {
                stride = Some(number(name).ok().filter(|&stride| stride > 0).ok_or_else(wrong)?);
                continue;
            }
            let numeric = Numeric::named(kind).filter(|numeric| numeric.matrix.is_none()).ok_or_else(wrong)?;
            let offset = offset.map_or(Ok(next), number)?;
            next = offset + u64::from(numeric.scalar.size() * u32::from(numeric.columns));
            end = end.max(next);
            fields.push((name.to_owned(), offset, numeric));
            if fields.len() > COLUMNS {
                break;
            }
        }
        if fields.len() > COLUMNS || end.max(stride.unwrap_or(0)) > RECORD_BYTES {
            return Err(LayoutError::TooLarge);
        }
        Ok(Self { stride: if fields.is_empty() { HEX_BYTES } else { stride.unwrap_or(end) }, fields })
    }
}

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

/// Some of the records that begin at `offset` in a buffer.
pub fn buffer_rows(buffers: Buffers, buffer: ResourceId, offset: u64, layout: &Layout, rows: Range<u64>) -> Table {
    let length = buffers.contents.size(buffer).unwrap_or(0).saturating_sub(offset).div_ceil(layout.stride);
    let (rows, mut table) = (window(rows, length), Table { length, ..Table::default() });
    table.columns = match layout.fields.is_empty() {
        true => ["Offset", "Bytes", "Text"].map(|title| (title.into(), String::new())).into(),
        false => {
            let fields = layout.fields.iter().map(|(name, _, numeric)| (name.clone(), numeric.hlsl_name()));
            ["Row", "Offset"].map(|title| (title.into(), String::new())).into_iter().chain(fields).collect()
        }
    };
    let start = offset.saturating_add(rows.start.saturating_mul(layout.stride));
    let ends = layout.fields.iter().map(|(_, at, of)| at + u64::from(of.scalar.size() * u32::from(of.columns)));
    let overhang = ends.max().unwrap_or(0).saturating_sub(layout.stride);
    let bytes = buffers.read(buffer, start, (rows.end - rows.start) * layout.stride + overhang, &mut table.provenance);
    for (row, at) in rows.zip((0..).step_by(layout.stride as usize)) {
        let record = bytes.get(at as usize..).unwrap_or_default();
        let value = |&(_, at, numeric): &(String, u64, Numeric)| {
            Number::read(numeric, record, at).map(|numbers| spell(&numbers, numeric.columns)).unwrap_or_default()
        };
        table.rows.push(match layout.fields.is_empty() {
            true => hex(start + at, &record[..record.len().min(HEX_BYTES as usize)]),
            false => [row, start + at].iter().map(u64::to_string).chain(layout.fields.iter().map(value)).collect(),
        });
    }
    table
}

fn hex(offset: u64, bytes: &[u8]) -> Vec<String> {
    let mut digits = String::new();
    for (at, byte) in bytes.iter().enumerate() {
        _ = write!(digits, "{}{byte:02x}", if at % 4 == 0 { "  " } else { " " });
    }
    let text = bytes.iter().map(|&byte| if byte.is_ascii_graphic() { byte.into() } else { '·' });
    vec![format!("{offset:08x}"), digits.trim_start().into(), text.collect()]
}
