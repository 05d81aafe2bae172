//! A shader's types, with their places in memory.

use std::rc::Rc;

use crate::{Numeric, limits, names};

/// Types share their parts, so one can stand for more values than memory holds. Walk it with a budget.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    /// The name in the shader's own language, such as `mat4x3` or `float3x4[2]`.
    pub name: Rc<str>,
    pub shape: Shape,
    /// The bytes up to the end of the last number, without the padding after it.
    pub size: u64,
    /// The levels of arrays and structures in the type.
    depth: usize,
    doubt: Option<Doubt>,
    /// Whether neither it nor any part of it is in doubt.
    is_certain: bool,
}

/// What is not known about a variable, so that its value is not shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Doubt {
    /// Its length is an expression that only the driver can work out.
    Length,
    /// Its offset or its stride depends on such an expression, or on a type that was not read.
    Offset,
    /// Its type or offset depends on which extensions the driver has. An array keeps the elements that it has on any.
    Extension,
}

impl Doubt {
    /// What stands in place of the value.
    pub fn text(self) -> &'static str {
        match self {
            Self::Length => "its length is not known",
            Self::Offset => "its offset is not known",
            Self::Extension => "depends on an extension",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    Numeric(Numeric),
    /// An array with no length runs to the end of its buffer.
    Array {
        element: Rc<Type>,
        length: Option<u32>,
        stride: u64,
    },
    Struct(Rc<[Member]>),
    /// A texture or the like, or a type that could not be read.
    Opaque,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub name: String,
    pub offset: u64,
    pub of: Type,
}

impl Member {
    /// The member's offset, strides and majorness, as text.
    pub fn place(&self) -> String {
        if let Some(doubt) = self.of.doubt.filter(|&doubt| doubt != Doubt::Length && self.of.is_opaque()) {
            return doubt.text().into();
        }
        let mut place = format!("at {}", self.offset);
        if let Shape::Array { stride, .. } = self.of.shape {
            place += &format!(", stride {stride}");
        }
        if let Shape::Numeric(Numeric { matrix: Some(matrix), .. }) = self.of.innermost().shape {
            let lines = if matrix.is_row_major { "rows" } else { "columns" };
            place += &format!(", {lines} {} apart", matrix.stride);
        }
        place
    }
}

impl Type {
    pub(crate) fn numeric(name: &str, numeric: Numeric) -> Self {
        let last_offset = numeric.offsets().max();
        let size = last_offset.map_or(0, |offset| offset + u64::from(numeric.scalar.size()));
        Self::new(name, Shape::Numeric(numeric), size, 0)
    }

    pub(crate) fn opaque(name: &str) -> Self {
        Self::new(name, Shape::Opaque, 0, 0)
    }

    pub(crate) fn array(element: Self, length: Option<u32>, stride: u64) -> Self {
        let length_text = length.map(|length| length.to_string()).unwrap_or_default();
        let name = names::array(&element.name, &length_text);
        let size = match length {
            None | Some(0) => 0,
            Some(length) => stride.saturating_mul(u64::from(length - 1)).saturating_add(element.size),
        };
        let depth = element.depth + 1;
        Self::new(&name, Shape::Array { element: Rc::new(element), length, stride }, size, depth)
    }

    /// An array whose length is an expression that we cannot work out. No value in it is shown.
    pub(crate) fn array_of_unknown_length(element: &Self) -> Self {
        Self::in_doubt(&names::array(&element.name, "unknown length"), Doubt::Length)
    }

    /// The elements that an array has whichever extensions the driver has.
    pub(crate) fn array_of_at_least(element: Self, length: u32, stride: u64) -> Self {
        let name = names::array(&element.name, &format!("{length} or more")).into();
        Self { name, doubt: Some(Doubt::Extension), is_certain: false, ..Self::array(element, Some(length), stride) }
    }

    pub(crate) fn in_doubt(name: &str, doubt: Doubt) -> Self {
        Self { doubt: Some(doubt), is_certain: false, ..Self::opaque(name) }
    }

    pub(crate) fn structure(name: &str, members: Vec<Member>) -> Self {
        let size = members.iter().map(|member| member.offset.saturating_add(member.of.size)).max().unwrap_or(0);
        let depth = members.iter().map(|member| member.of.depth).max().unwrap_or(0) + 1;
        Self::new(name, Shape::Struct(members.into()), size, depth)
    }

    fn new(name: &str, shape: Shape, size: u64, depth: usize) -> Self {
        if depth > limits::DEPTH {
            return Self::opaque("nested too deeply");
        }
        let is_certain = match &shape {
            Shape::Array { element, .. } => element.is_certain,
            Shape::Struct(members) => members.iter().all(|member| member.of.is_certain),
            Shape::Numeric(_) | Shape::Opaque => true,
        };
        Self { name: names::truncated(name).into(), shape, size, depth, doubt: None, is_certain }
    }

    /// What is not known about the type itself.
    pub fn doubt(&self) -> Option<Doubt> {
        self.doubt
    }

    /// Whether neither the type nor any part of it is in doubt.
    pub fn is_certain(&self) -> bool {
        self.is_certain
    }

    /// The members of a structure. Other types have none.
    pub fn members(&self) -> &[Member] {
        if let Shape::Struct(members) = &self.shape { members } else { &[] }
    }

    /// The type without its array dimensions.
    pub(crate) fn innermost(&self) -> &Self {
        if let Shape::Array { element, .. } = &self.shape { element.innermost() } else { self }
    }

    /// How many of [`Self::innermost`] the type holds. `None` if a dimension has no length.
    pub(crate) fn element_count(&self) -> Option<u32> {
        match &self.shape {
            Shape::Array { element, length, .. } => Some(element.element_count()?.saturating_mul((*length)?)),
            Shape::Opaque if self.doubt.is_some() => None,
            _ => Some(1),
        }
    }

    /// Whether the type is opaque, or an array of an opaque type.
    pub(crate) fn is_opaque(&self) -> bool {
        matches!(self.innermost().shape, Shape::Opaque)
    }
}
