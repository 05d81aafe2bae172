//! Where a variable, or a part of one, is kept.

use std::rc::Rc;

use super::{
    compiler::Compiler,
    invalid,
    types::{Datum, HANDLE, Type},
};
use crate::{
    Scalar, Shape,
    ir::{Binary, Builder, Result, SamplePlace, Value, Variable},
};

pub const WORD_BYTES: u32 = 4;

#[derive(Clone)]
pub struct Place {
    pub of: Type,
    pub home: Home,
    pub layout: Layout,
    /// The bytes from the start of its home, with each of `indices` at 0.
    pub offset: u32,
    /// The indices on the way to it that are only known as the shader runs.
    pub indices: Vec<Index>,
    /// How many of its outer arrays choose a vertex or a block of an array, and so do not move the offset.
    pub instance_dimensions: usize,
    /// The vertex or block that has been chosen.
    pub instance: Option<Value>,
    /// For a debugger, the invocation's own vector that it is a swizzle of.
    pub vector: Option<Rc<Place>>,
}

#[derive(Clone)]
pub enum Home {
    /// A constant, a result, or a variable that is never changed.
    Words(Rc<[Value]>),
    Local(Local),
    Input {
        first_slot: u32,
        at: Option<SamplePlace>,
    },
    /// The shader reads its own output from a copy, whose words are variables from `copy` on.
    Output {
        first_slot: u32,
        copy: Variable,
    },
    /// An output of tessellation control, which the patch shares.
    Patch {
        first_slot: u32,
    },
    Buffer {
        resource: u32,
    },
    Shared,
    /// A texture or a sampler of Vulkan, or an array of them.
    Descriptors {
        resource: u32,
    },
}

/// A run of variables.
#[derive(Clone, Copy)]
pub struct Local {
    pub first: Variable,
    pub words: u32,
}

#[derive(Clone)]
pub enum Layout {
    /// A word or two for each scalar, with no gaps.
    Tight,
    /// As in a block.
    Placed(crate::Type),
    /// A swizzle, or a column of a block's matrix: component `i` is `order[i]` strides in.
    Components { stride: u32, order: [u8; 4] },
}

#[derive(Clone, Copy)]
pub struct Index {
    pub value: Value,
    pub stride: u32,
    pub length: u32,
    /// Whether it is an array's, and not a vector's or a matrix's.
    pub is_of_array: bool,
}

/// A scalar of a place.
#[derive(Clone, Copy)]
pub struct Part {
    pub offset: u32,
    pub scalar: Scalar,
}

impl Layout {
    /// The bytes from one `element` of an array, a matrix or a vector to the next, and each one's own layout.
    pub fn of_elements(&self, element: &Type) -> (u32, Self) {
        let placed = match self {
            Self::Tight => return (element.words().saturating_mul(WORD_BYTES), Self::Tight),
            Self::Components { stride, .. } => return (*stride, Self::Tight),
            Self::Placed(placed) => placed,
        };
        match &placed.shape {
            Shape::Array { element, stride, .. } => (*stride as u32, Self::Placed(crate::Type::clone(element))),
            Shape::Numeric(numeric) => {
                let size = numeric.scalar.size();
                let column = |stride| Self::Components { stride, order: [0, 1, 2, 3] };
                match numeric.matrix {
                    Some(matrix) if matrix.is_row_major => (size, column(matrix.stride)),
                    Some(matrix) => (matrix.stride, column(size)),
                    None => (size, Self::Tight),
                }
            }
            Shape::Struct(_) | Shape::Opaque => (0, Self::Tight),
        }
    }

    /// The strides to an element.
    fn position(&self, index: u32) -> u32 {
        if let Self::Components { order, .. } = self { order[index as usize % 4].into() } else { index }
    }

    /// The offset and the layout of a member, which tight packing would put at `tight_offset`.
    fn of_member(&self, index: usize, tight_offset: u32) -> (u32, Self) {
        let placed = if let Self::Placed(placed) = self { placed.members().get(index) } else { None };
        placed.map_or((tight_offset, Self::Tight), |member| (member.offset as u32, Self::Placed(member.of.clone())))
    }

    /// Appends each scalar of a value at `offset`.
    pub fn collect_parts(&self, of: &Type, offset: u32, parts: &mut Vec<Part>) -> Result<()> {
        match of {
            Type::Void => {}
            Type::Opaque(_) => parts.push(Part { offset, scalar: HANDLE }),
            Type::Numeric(numeric) if numeric.columns == 1 => parts.push(Part { offset, scalar: numeric.scalar }),
            Type::Struct(structure) => {
                let mut tight_offset = 0;
                for (index, member) in structure.members.iter().enumerate() {
                    let (own_offset, layout) = self.of_member(index, tight_offset);
                    layout.collect_parts(&member.of, offset.wrapping_add(own_offset), parts)?;
                    tight_offset += member.of.words() * WORD_BYTES;
                }
            }
            Type::Numeric(_) | Type::Array(..) => {
                let Some((element, length)) = of.element().zip(of.length()) else {
                    return invalid("an array with no length is used as a whole");
                };
                let (stride, layout) = self.of_elements(&element);
                for index in 0..length {
                    let own_offset = self.position(index).wrapping_mul(stride);
                    layout.collect_parts(&element, offset.wrapping_add(own_offset), parts)?;
                }
            }
        }
        Ok(())
    }
}

impl Place {
    pub fn new(of: Type, home: Home) -> Self {
        Self {
            of,
            home,
            layout: Layout::Tight,
            offset: 0,
            indices: Vec::new(),
            instance_dimensions: 0,
            instance: None,
            vector: None,
        }
    }

    pub fn holding(datum: Datum) -> Self {
        let words = datum.words().collect();
        Self::new(datum.of, Home::Words(words))
    }

    pub fn member(self, index: usize) -> Self {
        let members = self.of.members();
        let words_before = members[..index].iter().map(|member| member.of.words()).fold(0, u32::saturating_add);
        let (offset, layout) = self.layout.of_member(index, words_before.saturating_mul(WORD_BYTES));
        Self { of: members[index].of.clone(), layout, offset: self.offset.wrapping_add(offset), ..self }
    }

    fn swizzle(self, letters: &str) -> Option<Self> {
        let vector = self.of.numeric().filter(|it| it.matrix.is_none() && letters.len() <= 4)?;
        let mut order = [0; 4];
        for (position, letter) in order.iter_mut().zip(letters.chars()) {
            let index = ["xyzw", "rgba", "stpq"].iter().find_map(|set| set.find(letter))?;
            *position = (index < vector.columns.into()).then(|| self.layout.position(index as u32) as u8)?;
        }
        let (stride, _) = self.layout.of_elements(&self.of.element()?);
        let of = Type::vector(vector.scalar, letters.len());
        if letters.len() == 1 {
            let offset = self.offset.wrapping_add(stride.wrapping_mul(order[0].into()));
            return Some(Self { of, layout: Layout::Tight, offset, ..self });
        }
        Some(Self { of, layout: Layout::Components { stride, order }, ..self })
    }
}

impl Compiler<'_> {
    /// A member or a swizzle.
    pub fn field(&mut self, place: Place, name: &str) -> Result<Place> {
        self.spend(place.of.members().len() / 8)?;
        if let Some(index) = place.of.members().iter().position(|member| member.name == name) {
            return Ok(place.member(index));
        }
        let of = place.of.clone();
        let is_watched = self.builder.is_listed && matches!(place.home, Home::Local(_) | Home::Output { .. });
        let vector = is_watched.then(|| Rc::new(Place { vector: None, ..place.clone() }));
        Place { vector, ..place }.swizzle(name).map_or_else(|| invalid(format!("`{of}` has no field `{name}`")), Ok)
    }

    pub fn element(&mut self, mut place: Place, index: Value) -> Result<Place> {
        let Some(element) = place.of.element() else { return invalid(format!("`{}` has no elements", place.of)) };
        let length = place.of.length().unwrap_or(u32::MAX);
        if place.instance_dimensions > 0 {
            let outer = self.builder.binary_with(Binary::Multiply, place.instance.unwrap_or(Builder::ZERO), length);
            place.instance = Some(self.builder.binary(Binary::Add, outer, index));
            place.instance_dimensions -= 1;
            return Ok(Place { of: element, ..place });
        }
        let (stride, layout) = place.layout.of_elements(&element);
        // A constant that is out of range takes the slow way, which reads zeros and writes nothing.
        if let Some(index) = self.builder.known(index).filter(|&index| index < length) {
            place.offset = place.offset.wrapping_add(place.layout.position(index).wrapping_mul(stride));
        } else if let Layout::Components { order, .. } = place.layout {
            place.indices.push(self.component_index(index, stride, &order[..length as usize]));
        } else {
            let is_of_array = matches!(place.of, Type::Array(..));
            place.indices.push(Index { value: index, stride, length, is_of_array });
        }
        Ok(Place { of: element, layout, ..place })
    }

    /// An index of a swizzle, as one of the vector under it.
    fn component_index(&mut self, index: Value, stride: u32, order: &[u8]) -> Index {
        let mut value = index;
        for (&position, candidate) in order.iter().zip(0..) {
            let is_chosen = self.builder.binary_with(Binary::Equal, index, candidate);
            let position = self.builder.constant(position.into());
            value = self.builder.select(is_chosen, position, value);
        }
        let length = order.iter().max().map_or(0, |&last| u32::from(last) + 1);
        Index { value, stride, length, is_of_array: false }
    }
}
