//! Names the words that a shader loads from a block of constants.

use std::{cell::OnceCell, collections::BTreeMap};

use rdc_shader::{Matrix, Numeric, Scalar, Shape, Type, ir};

use super::{Reach, graph::Loaded};

/// The fields of a block that are looked at.
const MOST_FIELDS: usize = 4096;
/// Each indexed load goes through its whole array. Later ones are passed over once so many words have been named.
const MOST_WORDS: usize = 1 << 20;

/// A scalar, vector or matrix of 32-bit floats.
pub struct Field {
    /// Such as `lights[2].colour`.
    pub name: String,
    pub numeric: Numeric,
    pub offset: u64,
    /// By offset, its words that make a difference as floats.
    pub used: BTreeMap<u64, Reach>,
    /// That of all those together.
    pub reach: Reach,
    /// Its place in an array that the shader indexes as it runs. Such a field may never be read.
    pub element: Option<u32>,
    pub(super) collapses: OnceCell<bool>,
}

#[derive(Default)]
pub struct Layout {
    /// By offset.
    pub fields: BTreeMap<u64, Field>,
    /// Where the last word ends that every invocation uses.
    pub sure_end: u64,
    pub end: u64,
    words: usize,
}

impl Field {
    pub fn end(&self) -> u64 {
        self.offset + self.numeric.offsets().max().unwrap_or(0) + 4
    }
}

/// Where a part of a block is.
struct Site {
    name: String,
    offset: u64,
    element: Option<u32>,
}

impl Layout {
    pub fn add_load(&mut self, block: &Type, load: &Loaded) {
        self.add_member(block, Site { name: String::new(), offset: 0, element: None }, load.offset.into(), load);
    }

    /// `inner` is the load's offset in `of`.
    fn add_member(&mut self, of: &Type, site: Site, inner: u64, load: &Loaded) {
        match &of.shape {
            Shape::Numeric(numeric) => self.add(site, *numeric, inner, load.reach),
            Shape::Struct(members) => {
                let holds = |it: &&rdc_shader::Member| it.offset <= inner && inner - it.offset < it.of.size;
                if let Some(member) = members.iter().find(holds).filter(|member| member.of.doubt().is_none()) {
                    let name = format!("{}{}{}", site.name, if site.name.is_empty() { "" } else { "." }, member.name);
                    let site = Site { name, offset: site.offset + member.offset, ..site };
                    self.add_member(&member.of, site, inner - member.offset, load);
                }
            }
            Shape::Array { element, length: Some(length), stride: stride @ 1.. } => {
                let first = (inner / stride) as u32;
                let is_indexed = load.is_indexed && site.element.is_none();
                let count =
                    if is_indexed && self.words < MOST_WORDS { length.saturating_sub(first) as usize } else { 1 };
                for index in (first..*length).take(count.min(MOST_FIELDS)) {
                    let site = Site {
                        name: format!("{}[{index}]", site.name),
                        offset: site.offset + u64::from(index) * stride,
                        element: if is_indexed { Some(index - first) } else { site.element },
                    };
                    self.add_member(element, site, inner % stride, load);
                }
            }
            _ => {}
        }
    }

    pub fn add_uniform(&mut self, uniforms: &[ir::Uniform], load: &Loaded) {
        let Some(first) = uniforms.partition_point(|uniform| uniform.offset <= load.offset).checked_sub(1) else {
            return;
        };
        let inner = u64::from(load.offset - uniforms[first].offset);
        let parts = |index: usize| uniforms[index].name.split(['[', ']']).step_by(2);
        let end = if load.is_indexed && self.words < MOST_WORDS {
            uniforms.len().min(first + MOST_FIELDS)
        } else {
            first + 1
        };
        for (index, element) in (first..end).filter(|&index| parts(index).eq(parts(first))).zip(0..) {
            let ir::Uniform { ref name, scalar, components, offset, .. } = uniforms[index];
            let numeric = match components {
                9 | 16 => {
                    let side = components.isqrt() as u8;
                    let matrix = Some(Matrix { stride: 4 * u32::from(side), is_row_major: false });
                    Numeric { scalar, rows: side, columns: side, matrix }
                }
                _ => Numeric::vector(scalar, components as u8),
            };
            let site = Site { name: name.clone(), offset: offset.into(), element: load.is_indexed.then_some(element) };
            self.add(site, numeric, inner, load.reach);
        }
    }

    fn add(&mut self, Site { name, offset, element }: Site, numeric: Numeric, inner: u64, reach: Reach) {
        self.words += 1;
        let is_full = self.fields.len() >= MOST_FIELDS && !self.fields.contains_key(&offset);
        if is_full || numeric.scalar != Scalar::Float(4) || numeric.offsets().all(|own| own != inner) {
            return;
        }
        let new = || Field { name, numeric, offset, used: BTreeMap::new(), reach, element, collapses: OnceCell::new() };
        let field = self.fields.entry(offset).or_insert_with(new);
        field.reach |= reach;
        *field.used.entry(offset + inner).or_default() |= reach;
        self.end = self.end.max(field.end());
    }
}
