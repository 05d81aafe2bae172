//! A draw's vertices after one of its stages.

use serde::{Deserialize, Serialize};

use super::Number;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MeshStage {
    Vertex,
    /// Its rows are the control points of each patch in turn.
    TessControl,
    TessEvaluation,
    Geometry,
    /// Whichever comes before the rasteriser. No reply has it.
    Last,
}

/// After the vertex shader, a row is a place in the draw, as in the table of inputs. Later, it is a primitive's corner.
///
/// Its data is little-endian words: [`row_words`](Self::row_words) for each row, and then for each primitive its ID and
/// the rows of its corners. [`Vertices`] reads it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Mesh {
    pub stage: MeshStage,
    /// All that the draw has, in order.
    pub stages: Vec<MeshStage>,
    pub instances: u32,
    /// Empty without multiview.
    pub views: Vec<u32>,
    pub columns: Vec<Column>,
    /// The column of the clip-space position.
    pub position: Option<usize>,
    pub rows: u32,
    pub primitives: u32,
    /// Of each primitive: 1, 2, 3 or the size of a patch.
    pub corners: u32,
    pub frustum: Frustum,
    /// Why rows are missing, or may be wrong.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Column {
    pub name: String,
    pub scalar: ColumnScalar,
    pub components: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ColumnScalar {
    Int,
    Uint,
    Float,
    Int64,
    Uint64,
    Double,
}

/// How clip space becomes the upright picture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Frustum {
    /// z over w at the near plane: 0 or -1.
    pub near: f32,
    pub clips_depth: bool,
    /// A greater y is higher in the picture.
    pub is_y_up: bool,
    /// The viewport's width over its height.
    pub aspect: f32,
}

/// What is wrong with a vertex's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum VertexMark {
    NotFinite,
    BehindTheEye,
    /// Outside the frustum.
    Clipped,
}

impl VertexMark {
    pub fn label(self) -> &'static str {
        match self {
            Self::NotFinite => "NaN or infinite",
            Self::BehindTheEye => "behind the eye",
            Self::Clipped => "clipped",
        }
    }
}

impl Frustum {
    pub fn mark(self, position @ [x, y, z, w]: [f32; 4]) -> Option<VertexMark> {
        if position.iter().any(|number| !number.is_finite()) {
            return Some(VertexMark::NotFinite);
        }
        if w <= 0.0 {
            return Some(VertexMark::BehindTheEye);
        }
        let is_past_depth = self.clips_depth && (z < self.near * w || z > w);
        (x.abs() > w || y.abs() > w || is_past_depth).then_some(VertexMark::Clipped)
    }
}

impl ColumnScalar {
    fn words(self) -> usize {
        if matches!(self, Self::Int | Self::Uint | Self::Float) { 1 } else { 2 }
    }
}

impl Column {
    pub fn words(&self) -> usize {
        self.scalar.words().saturating_mul(self.components as usize)
    }
}

impl Mesh {
    /// A row begins with 1 if it is a vertex or 0 if it is a restart, and with its index. Its columns follow.
    pub const ROW_HEAD: usize = 2;

    pub fn row_words(&self) -> usize {
        self.first_word(self.columns.len())
    }

    fn first_word(&self, column: usize) -> usize {
        self.columns.iter().take(column).fold(Self::ROW_HEAD, |words, column| words.saturating_add(column.words()))
    }
}

/// A [`Mesh`] with its data. What the data lacks reads as zero.
#[derive(Clone, Debug, PartialEq)]
pub struct Vertices {
    pub mesh: Mesh,
    words: Vec<u32>,
    row_words: usize,
}

impl Vertices {
    pub fn new(mesh: Mesh, data: &[u8]) -> Self {
        let words = data.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        Self { row_words: mesh.row_words(), mesh, words }
    }

    /// What the vertex shader was given, with the base vertex. Later, the row's own number. `None` for a restart.
    pub fn index(&self, row: u32) -> Option<u32> {
        (self.word(row, 0) != 0).then(|| self.word(row, 1))
    }

    pub fn value(&self, row: u32, column: usize) -> Vec<Number> {
        let Some(&Column { scalar, components, .. }) = self.mesh.columns.get(column) else { return Vec::new() };
        let places = (self.mesh.first_word(column)..self.row_words).step_by(scalar.words());
        let number = |place: usize| {
            let low = self.word(row, place);
            let wide = u64::from(low) | u64::from(self.word(row, place + 1)) << 32;
            match scalar {
                ColumnScalar::Int => Number::Int(low.cast_signed().into()),
                ColumnScalar::Uint => Number::Uint(low.into()),
                ColumnScalar::Float => f32::from_bits(low).into(),
                ColumnScalar::Int64 => Number::Int(wide.cast_signed()),
                ColumnScalar::Uint64 => Number::Uint(wide),
                ColumnScalar::Double => Number::Float(f64::from_bits(wide)),
            }
        };
        places.take(components as usize).map(number).collect()
    }

    /// `None` for a restart, and if the stage writes no position.
    pub fn position(&self, row: u32) -> Option<[f32; 4]> {
        let first = self.mesh.first_word(self.mesh.position?);
        self.index(row)?;
        Some([0, 1, 2, 3].map(|axis| f32::from_bits(self.word(row, first.saturating_add(axis)))))
    }

    /// Only the last stage's positions meet the frustum. Earlier ones are often in the model's space.
    pub fn mark(&self, row: u32) -> Option<VertexMark> {
        let mark = self.mesh.frustum.mark(self.position(row)?)?;
        (mark == VertexMark::NotFinite || self.mesh.stages.last() == Some(&self.mesh.stage)).then_some(mark)
    }

    /// The ID of each primitive, as a history gives it, and the rows of its corners.
    pub fn primitives(&self) -> impl Iterator<Item = (u32, &[u32])> {
        let words = self.words.get((self.mesh.rows as usize).saturating_mul(self.row_words)..).unwrap_or_default();
        words.chunks_exact((self.mesh.corners as usize).saturating_add(1)).map(|words| (words[0], &words[1..]))
    }

    fn word(&self, row: u32, place: usize) -> u32 {
        self.words.get((row as usize).saturating_mul(self.row_words).saturating_add(place)).copied().unwrap_or(0)
    }
}
