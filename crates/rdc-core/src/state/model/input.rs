//! Where vertices come from, and how they make primitives.

use alloc::rc::Rc;

use serde::Serialize;

use super::{Components, Origin};
use crate::{ResourceId, format::Format};

/// How vertices make primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are the APIs' own")]
pub enum Topology {
    Points,
    Lines,
    LineStrip,
    LineLoop,
    Triangles,
    TriangleStrip,
    /// GL's polygons too.
    TriangleFan,
    Quads,
    QuadStrip,
    LinesAdjacent,
    LineStripAdjacent,
    TrianglesAdjacent,
    TriangleStripAdjacent,
    /// Of so many vertices.
    Patches(u32),
}

impl Topology {
    /// How many primitives so many vertices make, if no index restarts a strip.
    pub fn primitives(self, vertices: u32) -> u32 {
        match self {
            Self::Points => vertices,
            Self::Lines => vertices / 2,
            Self::LineStrip => vertices.saturating_sub(1),
            Self::LineLoop => Some(vertices).filter(|&count| count > 1).unwrap_or(0),
            Self::Triangles => vertices / 3,
            Self::TriangleStrip | Self::TriangleFan => vertices.saturating_sub(2),
            Self::Quads | Self::LinesAdjacent => vertices / 4,
            Self::QuadStrip => vertices.saturating_sub(2) / 2,
            Self::LineStripAdjacent => vertices.saturating_sub(3),
            Self::TrianglesAdjacent => vertices / 6,
            Self::TriangleStripAdjacent => vertices.saturating_sub(4) / 2,
            Self::Patches(size) => vertices.checked_div(size).unwrap_or(0),
        }
    }
}

/// Where an indexed draw finds its indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct IndexBuffer {
    /// The one that holds them.
    pub buffer: ResourceId,
    /// A draw's first index counts from here.
    pub offset: u64,
    /// `None` for the rest of the buffer.
    pub size: Option<u64>,
    /// Bytes in an index. On GL that is the last draw's, or 0.
    pub width: u8,
    /// The call that bound it.
    pub origin: Origin,
}

impl IndexBuffer {
    pub(crate) fn greatest_index(self) -> u32 {
        ((1_u64 << (8 * self.width)) - 1) as u32
    }
}

/// A buffer that is bound to a slot of the vertex input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct VertexBuffer {
    /// What an [`Attribute`] calls it.
    pub slot: u32,
    /// The one that is bound.
    pub buffer: ResourceId,
    /// Of the first vertex, in bytes.
    pub offset: u64,
    /// `None` for the rest of the buffer.
    pub size: Option<u64>,
    /// 0 means that every vertex reads the same bytes.
    pub stride: u32,
    /// The call that bound it.
    pub origin: Origin,
}

/// An input of the vertex shader, and where it comes from.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Attribute {
    /// On D3D, its place in the input layout.
    pub location: u32,
    /// On GL, the program's name for it. On D3D, the semantic with its index, such as `TEXCOORD1`.
    pub name: Option<Rc<str>>,
    /// That of its [`VertexBuffer`].
    pub slot: u32,
    /// In bytes, from the start of a vertex.
    pub offset: u32,
    /// `None` for one that is not known.
    #[serde(serialize_with = "super::views::format_by_name")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<alloc::string::String>"))]
    pub format: Option<Format>,
    /// How many instances share an element. `None` if each vertex has its own.
    pub divisor: Option<u32>,
    /// On GL, what every vertex gets while the attribute's array is off. It then has no buffer or format.
    pub constant: Option<Components>,
    /// The call that described it.
    pub origin: Origin,
}
