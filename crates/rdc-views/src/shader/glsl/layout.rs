//! GLSL's types as they are declared, and where std140 and std430 put their members.

use std::rc::Rc;

use crate::shader::{Matrix, Member, Numeric, Type, limits};

#[derive(Clone)]
pub enum Base {
    Numeric(Numeric),
    Struct(Rc<Struct>),
    /// A sampler or the like, or a name that is not known.
    Opaque(Rc<str>),
}

pub struct Struct {
    pub name: String,
    pub fields: Vec<Field>,
    /// Of structures within it.
    pub depth: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Length {
    Fixed(u32),
    Open,
    /// An expression that we cannot work out.
    Unknown,
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub base: Base,
    /// Outermost first.
    pub lengths: Vec<Length>,
    pub is_row_major: Option<bool>,
    pub offset: Option<u32>,
    pub align: Option<u32>,
}

#[derive(Clone, Copy, Default)]
pub struct Rules {
    /// Otherwise std140, which rounds arrays and structures up to a vec4.
    pub is_std430: bool,
    pub is_row_major: bool,
    /// The least alignment of a block's own members.
    pub align: Option<u32>,
}

pub struct Placed {
    pub of: Type,
    alignment: u64,
    /// With its padding. `None` after an array of unknown length, as then no offset is known.
    size: Option<u64>,
}

/// A structure is laid out again for each use, so the work is counted.
pub struct Layouts {
    pub fields_left: usize,
}

impl Layouts {
    pub fn field(&mut self, field: &Field, rules: Rules) -> Placed {
        let rules = Rules { is_row_major: field.is_row_major.unwrap_or(rules.is_row_major), align: None, ..rules };
        let element = match &field.base {
            Base::Numeric(numeric) => place_numeric(*numeric, rules),
            Base::Struct(structure) => self.structure(structure, rules),
            Base::Opaque(name) => Placed { of: Type::opaque(name), alignment: 1, size: None },
        };
        field.lengths.iter().rev().fold(element, |element, &length| {
            let alignment = rules.round(element.alignment);
            match (length, element.size.map(|size| align(size, alignment))) {
                (Length::Fixed(length), stride) => Placed {
                    of: Type::array(element.of, Some(length), stride.unwrap_or(0)),
                    alignment,
                    size: stride.map(|stride| stride.saturating_mul(length.into())),
                },
                (Length::Open, stride) => {
                    Placed { of: Type::array(element.of, None, stride.unwrap_or(0)), alignment, size: None }
                }
                (Length::Unknown, _) => {
                    Placed { of: Type::opaque(&format!("{}[unknown length]", element.of.name)), alignment, size: None }
                }
            }
        })
    }

    pub fn structure(&mut self, structure: &Struct, rules: Rules) -> Placed {
        let (mut members, mut end, mut alignment) = (Vec::new(), Some(0), rules.round(1));
        for field in &structure.fields {
            let Some(left) = self.fields_left.checked_sub(1 + field.lengths.len()) else { break };
            self.fields_left = left;
            let Placed { mut of, alignment: own, size } = self.field(field, rules);
            let wanted = own.max(field.align.or(rules.align).unwrap_or(1).into());
            let offset = field.offset.map(u64::from).or(end).map(|offset| align(offset, wanted));
            // Samplers are allowed only outside blocks, where offsets mean nothing.
            let is_sampler = matches!(field.base, Base::Opaque(_));
            if offset.is_none() {
                of = Type::opaque(&of.name);
            }
            end = if is_sampler { end } else { offset.zip(size).map(|(offset, size)| offset.saturating_add(size)) };
            alignment = alignment.max(own);
            members.push(Member { name: field.name.clone(), offset: offset.unwrap_or(0), of });
        }
        Placed { of: Type::structure(&structure.name, members), alignment, size: end.map(|end| align(end, alignment)) }
    }

    pub fn is_over_limit(&self) -> bool {
        self.fields_left <= limits::DEPTH
    }
}

impl Rules {
    fn round(self, alignment: u64) -> u64 {
        if self.is_std430 { alignment } else { alignment.max(16) }
    }
}

fn align(offset: u64, alignment: u64) -> u64 {
    offset.checked_next_multiple_of(alignment).unwrap_or(u64::MAX)
}

/// A matrix is an array of its columns, or of its rows.
fn place_numeric(mut numeric: Numeric, rules: Rules) -> Placed {
    let scalar = u64::from(numeric.scalar.size());
    let vector_alignment = |components: u8| scalar * u64::from(components.next_power_of_two());
    let (alignment, size) = if numeric.matrix.is_some() {
        let (rows, columns) = (numeric.rows, numeric.columns);
        let (lines, components) = if rules.is_row_major { (rows, columns) } else { (columns, rows) };
        let stride = rules.round(vector_alignment(components));
        numeric.matrix = Some(Matrix { stride: stride as u32, is_row_major: rules.is_row_major });
        (stride, stride * u64::from(lines))
    } else {
        (vector_alignment(numeric.columns), scalar * u64::from(numeric.columns))
    };
    Placed { of: Type::numeric(&numeric.glsl_name(), numeric), alignment, size: Some(size) }
}
