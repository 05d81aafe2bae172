//! The packing rules that put a type's numbers in memory.

use serde::{Deserialize, Serialize};

use crate::{Matrix, Numeric, Scalar};

/// A `vec4`, or a register of a D3D constant buffer.
pub const REGISTER_BYTES: u64 = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Rules {
    /// No padding at all.
    #[default]
    Tight,
    Std140,
    Std430,
    /// `GL_EXT_scalar_block_layout`.
    Scalar,
    /// A D3D constant buffer.
    Cbuffer,
    /// A D3D structured buffer, and C.
    Structured,
}

/// The room that a type takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// With any padding that the next member cannot use.
    pub size: u64,
    pub alignment: u64,
}

impl Rules {
    pub const ALL: &[Self] = &[Self::Tight, Self::Std140, Self::Std430, Self::Scalar, Self::Cbuffer, Self::Structured];

    pub fn name(self) -> &'static str {
        match self {
            Self::Tight => "tight",
            Self::Std140 => "std140",
            Self::Std430 => "std430",
            Self::Scalar => "scalar",
            Self::Cbuffer => "cbuffer",
            Self::Structured => "structured",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rules| rules.name() == name)
    }

    pub fn vector(self, scalar: Scalar, components: u8) -> Extent {
        let scalar_size = u64::from(scalar.size());
        let alignment = match self {
            Self::Tight => 1,
            // A vector of three components is aligned as one of four.
            Self::Std140 | Self::Std430 => scalar_size * u64::from(components.next_power_of_two()),
            Self::Scalar | Self::Cbuffer | Self::Structured => scalar_size,
        };
        Extent { size: scalar_size * u64::from(components), alignment }
    }

    /// Lays `matrix` out as an array of its columns, or of its rows. They are `stride` apart, if that is given.
    pub fn place_matrix(self, matrix: &mut Numeric, is_row_major: bool, stride: Option<u32>) -> Extent {
        let vectors = if is_row_major { matrix.rows } else { matrix.columns };
        let vector = self.vector(matrix.scalar, if is_row_major { matrix.columns } else { matrix.rows });
        let stride = stride.unwrap_or(self.stride(vector) as u32);
        matrix.matrix = Some(Matrix { stride, is_row_major });
        if vectors == 1 { vector } else { self.array(vector, stride.into(), vectors.into()) }
    }

    /// The bytes from one element of an array to the next.
    pub fn stride(self, element: Extent) -> u64 {
        align_up(element.size, self.aggregate_alignment(element.alignment))
    }

    pub fn array(self, element: Extent, stride: u64, length: u32) -> Extent {
        let last = if self.pads_ends() { stride.max(element.size) } else { element.size };
        let size = stride.saturating_mul(length.saturating_sub(1).into()).saturating_add(last);
        Extent { size, alignment: self.aggregate_alignment(element.alignment) }
    }

    /// `members` has the end of the last member, and the largest alignment of any.
    pub fn structure(self, members: Extent) -> Extent {
        let alignment = self.aggregate_alignment(members.alignment);
        Extent { size: if self.pads_ends() { align_up(members.size, alignment) } else { members.size }, alignment }
    }

    /// Where a member goes, if the one before it ends at `end`.
    pub fn offset(self, end: u64, member: Extent) -> u64 {
        let aligned = align_up(end, member.alignment);
        let crosses_register = member.size > REGISTER_BYTES - aligned % REGISTER_BYTES;
        if self == Self::Cbuffer && crosses_register { align_up(aligned, REGISTER_BYTES) } else { aligned }
    }

    /// The alignment of an array or structure, from that of its contents.
    pub fn aggregate_alignment(self, alignment: u64) -> u64 {
        if matches!(self, Self::Std140 | Self::Cbuffer) { alignment.max(REGISTER_BYTES) } else { alignment }
    }

    /// Whether an array or structure keeps the padding after its last number to itself.
    fn pads_ends(self) -> bool {
        !matches!(self, Self::Scalar | Self::Cbuffer)
    }
}

pub fn align_up(offset: u64, alignment: u64) -> u64 {
    offset.checked_next_multiple_of(alignment).unwrap_or(u64::MAX)
}
