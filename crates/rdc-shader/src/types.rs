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
        Self::opaque(&format!("{}[unknown length]", element.name))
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
        Self { name: names::truncated(name).into(), shape, size, depth }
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
            _ => Some(1),
        }
    }

    /// Whether the type is opaque, or an array of an opaque type.
    pub(crate) fn is_opaque(&self) -> bool {
        matches!(self.innermost().shape, Shape::Opaque)
    }
}
