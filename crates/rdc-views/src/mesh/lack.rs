//! Why a draw has nothing to show.

use serde::{Deserialize, Serialize};

use super::{Buffers, Mesh, Provenance, Vertex, assembly::Assembly};
use crate::pipeline::topology_name;

/// The first thing that keeps a draw's vertices from making a primitive. A `String` alone is the position's name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Lack {
    #[error("The draw's count of vertices is 0.")]
    NoVertices,
    #[error("The draw's count of indices is 0.")]
    NoIndices,
    #[error("A buffer's bytes cannot be read from the capture.")]
    Unreadable,
    #[error("The draw is indexed, and no index buffer is bound.")]
    NoIndexBuffer,
    #[error("The index buffer is empty.")]
    EmptyIndexBuffer,
    #[error("The draw begins at index {first}, and the index buffer holds only {held} from where it is bound.")]
    IndicesOutOfRange { first: u32, held: u64 },
    #[error("Every index is the one that restarts a strip.")]
    OnlyRestarts,
    #[error("The base vertex, {base_vertex}, takes every index below 0.")]
    NegativeIndices { base_vertex: i32 },
    #[error("The draw has no vertex attributes, so its vertex shader makes the positions.")]
    NoAttributes,
    #[error("The draw has no such attribute.")]
    NoSuchAttribute,
    #[error("{0} has no array, so it is the same for every vertex.")]
    Constant(String),
    #[error("No buffer is bound for {0}.")]
    Unbound(String),
    #[error("The format of {0} is not known.")]
    UnknownFormat(String),
    #[error("Every value of {0} lies past the end of its buffer.")]
    OutOfRange(String),
    #[error("Every value of {0} is NaN or infinite.")]
    NotFinite(String),
    #[error("The draw has too few vertices in a row to make a primitive of its topology, {topology}.")]
    TooFewVertices { topology: String },
    #[error("Every primitive has a corner that is out of range, NaN or infinite.")]
    NoWholePrimitive,
}

impl Mesh {
    /// Why `assembly` has no primitive.
    pub(super) fn lack(&self, buffers: Buffers, position: usize, assembly: &Assembly, from: &Provenance) -> Lack {
        if from.error.is_some() {
            return Lack::Unreadable;
        }
        let lack = self.lack_of_indices(buffers, assembly).or_else(|| self.lack_of_positions(position, assembly));
        lack.unwrap_or_else(|| {
            let mut has_primitives = false;
            assembly.each_primitive(&mut |_| has_primitives = true);
            let too_few = Lack::TooFewVertices { topology: topology_name(assembly.topology) };
            if has_primitives { Lack::NoWholePrimitive } else { too_few }
        })
    }

    /// That of a draw whose count is 0.
    pub(super) fn lack_of_count(&self) -> Lack {
        if self.draw.is_indexed { Lack::NoIndices } else { Lack::NoVertices }
    }

    fn lack_of_indices(&self, buffers: Buffers, assembly: &Assembly) -> Option<Lack> {
        let Some(&first) = assembly.vertices.first() else { return Some(self.lack_of_count()) };
        if !assembly.elements.is_empty() {
            return None;
        }
        let Some(indices) = self.index_buffer else { return Some(Lack::NoIndexBuffer) };
        let size = buffers.contents.size(indices.buffer).unwrap_or(0);
        let bound = size.saturating_sub(indices.offset).min(indices.size.unwrap_or(u64::MAX));
        Some(match first {
            Vertex::Missing if size == 0 => Lack::EmptyIndexBuffer,
            Vertex::Missing => {
                Lack::IndicesOutOfRange { first: self.draw.first, held: bound / u64::from(indices.width) }
            }
            _ if assembly.vertices.iter().any(|vertex| matches!(vertex, Vertex::At(_))) => {
                Lack::NegativeIndices { base_vertex: self.draw.base_vertex }
            }
            _ => Lack::OnlyRestarts,
        })
    }

    fn lack_of_positions(&self, position: usize, assembly: &Assembly) -> Option<Lack> {
        let Some(attribute) = self.attributes.get(position) else {
            return Some(if self.attributes.is_empty() { Lack::NoAttributes } else { Lack::NoSuchAttribute });
        };
        let lack = if attribute.constant.is_some() {
            Lack::Constant
        } else if attribute.buffer.is_null() {
            Lack::Unbound
        } else if attribute.format.is_none() {
            Lack::UnknownFormat
        } else if assembly.points_read == 0 {
            Lack::OutOfRange
        } else if !(0..assembly.points.len()).any(|place| assembly.is_finite(place)) {
            Lack::NotFinite
        } else {
            return None;
        };
        Some(lack(attribute.name.clone()))
    }
}
