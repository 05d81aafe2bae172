//! Where std140 and std430 put the members of a block.

use super::{
    qualifiers::Qualifiers,
    scope::{Base, Field, Length, Struct},
};
use crate::{
    Doubt, Member, Numeric, Packing, Type,
    limits::{self, Budget},
    placement::{self, Extent, align_up},
};

#[derive(Clone, Copy, Default)]
pub struct Rules {
    /// Whether the rules are std430's, and not std140's.
    pub is_std430: bool,
    /// Vulkan's scalar rules, in place of either.
    pub is_scalar: bool,
    pub is_row_major: bool,
    /// The least alignment of a block's own members.
    pub align: Option<u32>,
    /// Whether the block's `align` has a value that we cannot work out.
    pub is_place_unknown: bool,
    /// Outside a block, nothing has an offset.
    pub is_in_block: bool,
}

impl Rules {
    pub fn of_block(qualifiers: &Qualifiers) -> Self {
        Self {
            is_std430: qualifiers.layout.packing == Some(Packing::Std430),
            is_row_major: qualifiers.layout.is_row_major.unwrap_or(false),
            align: qualifiers.align,
            is_in_block: true,
            is_scalar: false,
            is_place_unknown: qualifiers.is_place_unknown,
        }
    }

    fn placement(self) -> placement::Rules {
        if self.is_scalar {
            placement::Rules::Scalar
        } else if self.is_std430 {
            placement::Rules::Std430
        } else {
            placement::Rules::Std140
        }
    }
}

/// A type that has been laid out.
struct Placed {
    of: Type,
    alignment: u64,
    /// The size with its padding. `None` if the type is opaque, or holds an array whose length is not known.
    size: Option<u64>,
}

pub struct Layouts {
    /// The fields and dimensions that may still be laid out. A structure is laid out again for each use.
    pub budget: Budget,
}

impl Layouts {
    pub fn new() -> Self {
        Self { budget: Budget::new(limits::DECLARATIONS) }
    }

    /// A field can cost more than is left, so a budget that has refused one need not be down to zero.
    pub fn is_over_limit(&self) -> bool {
        self.budget.left() <= limits::DEPTH
    }

    /// The type of a variable outside any block, whose offsets mean nothing.
    pub fn variable(&mut self, field: &Field) -> Type {
        self.field(field, Rules::default()).of
    }

    pub fn block(&mut self, block: &Struct, rules: Rules) -> Type {
        self.structure(block, rules).of
    }

    fn field(&mut self, field: &Field, outer: Rules) -> Placed {
        let is_row_major = field.is_row_major.unwrap_or(outer.is_row_major);
        let rules = Rules { is_row_major, align: None, is_place_unknown: false, ..outer };
        let mut placed = match &field.base {
            Base::Numeric(numeric) => place_numeric(*numeric, rules),
            Base::Struct(structure) => self.structure(structure, rules),
            Base::Opaque(name) => Placed { of: Type::opaque(name), alignment: 1, size: None },
        };
        for &length in field.lengths.iter().rev() {
            placed = place_array(placed, length, rules);
        }
        placed
    }

    fn structure(&mut self, structure: &Struct, rules: Rules) -> Placed {
        let mut members = Vec::new();
        let mut alignment = rules.placement().aggregate_alignment(1);
        // After a member of unknown size, no offset is known until a qualifier states one.
        let mut end = Some(0);
        for field in &structure.fields {
            if !self.budget.try_spend(1 + field.lengths.len()) {
                break;
            }
            let placed = self.field(field, rules);
            let stated_alignment = field.align.or(rules.align).unwrap_or(1);
            // In a block, an opaque type is one whose declaration we have not seen.
            let is_placeable =
                !(field.is_place_unknown || rules.is_place_unknown || matches!(field.base, Base::Opaque(_)));
            let start = field.offset.map(u64::from).or(end).filter(|_| is_placeable);
            let offset = start.map(|start| align_up(start, placed.alignment.max(stated_alignment.into())));
            end = offset.zip(placed.size).map(|(offset, size)| offset.saturating_add(size));
            alignment = alignment.max(placed.alignment);
            let name = field.name.clone();
            members.push(match offset {
                _ if !rules.is_in_block => Member { name, offset: 0, of: placed.of },
                Some(offset) => Member { name, offset, of: placed.of },
                None => Member { name, offset: 0, of: Type::in_doubt(&placed.of.name, Doubt::Offset) },
            });
        }
        let size = end.map(|size| rules.placement().structure(Extent { size, alignment }).size);
        Placed { of: Type::structure(&structure.name, members), alignment, size }
    }
}

fn place_array(element: Placed, length: Length, rules: Rules) -> Placed {
    let alignment = rules.placement().aggregate_alignment(element.alignment);
    let stride = element.size.map(|size| align_up(size, alignment));
    let known_stride = stride.filter(|_| rules.is_in_block).unwrap_or(0);
    let mut of = match length {
        Length::Fixed(length) => Type::array(element.of, Some(length), known_stride),
        Length::Open => Type::array(element.of, None, known_stride),
        Length::Unknown => Type::array_of_unknown_length(&element.of),
    };
    if rules.is_in_block && stride.is_none() {
        of = Type::in_doubt(&of.name, Doubt::Offset);
    }
    let size = match length {
        Length::Fixed(length) => element
            .size
            .zip(stride)
            .map(|(size, stride)| rules.placement().array(Extent { size, alignment }, stride, length).size),
        Length::Open | Length::Unknown => None,
    };
    Placed { of, alignment, size }
}

fn place_numeric(mut numeric: Numeric, rules: Rules) -> Placed {
    let Extent { size, alignment } = match numeric.matrix {
        Some(_) => rules.placement().place_matrix(&mut numeric, rules.is_row_major, None),
        None => rules.placement().vector(numeric.scalar, numeric.columns),
    };
    Placed { of: Type::numeric(&numeric.glsl_name(), numeric), alignment, size: Some(size) }
}
