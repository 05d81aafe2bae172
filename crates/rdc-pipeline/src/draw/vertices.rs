//! Shaded vertices and their primitives, as they pass from stage to stage.
//!
//! A draw is cut into chunks, each of one view. A stage takes a whole chunk, and gives the next stage another.

use std::sync::Arc;

use rdc_core::state::ProvokingVertex;

use super::{Draw, Statistics, limits, link::Link};
use crate::{
    Error, LANES, Lanes, Result, Storage,
    machine::{Batch, Bound, Program},
};

/// Which of a program's outputs its vertices hold, and where.
#[derive(Debug, Default)]
pub struct Columns {
    /// By output.
    of_slots: Vec<Option<usize>>,
    /// By column: its output.
    slots: Vec<usize>,
}

impl Columns {
    /// One for each output that is wanted and written.
    pub fn new(program: &Program) -> Self {
        let slots: Vec<_> = (0..program.outputs.len()).filter(|&slot| program.writes_output(slot)).collect();
        let of_slots = (0..program.outputs.len()).map(|slot| slots.binary_search(&slot).ok()).collect();
        Self { of_slots, slots }
    }

    #[inline]
    pub fn of(&self, slot: usize) -> Option<usize> {
        *self.of_slots.get(slot)?
    }
}

/// One stage's outputs for many vertices. They lie as the machine gives them: by batch, then by column, then by lane.
#[derive(Clone, Debug)]
pub struct Vertices {
    columns: Arc<Columns>,
    lanes: Vec<Lanes>,
    count: u32,
}

impl Vertices {
    pub fn new(columns: &Arc<Columns>) -> Self {
        Self { columns: columns.clone(), lanes: Vec::new(), count: 0 }
    }

    pub fn count(&self) -> u32 {
        self.count
    }

    pub fn reserve(&mut self, vertices: usize) {
        self.lanes.reserve(vertices.div_ceil(LANES) * self.columns.slots.len());
    }

    /// Adds the first `count` lanes of a batch, and gives the index of the first. `output` takes a slot.
    pub fn push_batch<'a>(&mut self, count: usize, output: impl Fn(usize) -> &'a Lanes) -> Result<u32> {
        self.check_room()?;
        let first = self.count.next_multiple_of(LANES as u32);
        self.lanes.extend(self.columns.slots.iter().map(|&slot| *output(slot)));
        self.count = first + count.min(LANES) as u32;
        Ok(first)
    }

    /// Adds one vertex, and gives its index. `output` takes a slot.
    pub fn push(&mut self, output: impl Fn(usize) -> u32) -> Result<u32> {
        let width = self.columns.slots.len();
        let lane = self.count as usize % LANES;
        if lane == 0 {
            self.check_room()?;
            self.lanes.resize(self.lanes.len() + width, Lanes::ZERO);
        }
        let last_batch = self.lanes.len() - width;
        for (lanes, &slot) in self.lanes[last_batch..].iter_mut().zip(&self.columns.slots) {
            lanes[lane] = output(slot);
        }
        self.count += 1;
        Ok(self.count - 1)
    }

    /// An output of a vertex. It is zero if either is not there.
    #[inline]
    pub fn word(&self, vertex: u32, slot: usize) -> u32 {
        self.columns.of(slot).map_or(0, |column| self.in_column(vertex, column))
    }

    #[inline(always)]
    pub fn in_column(&self, vertex: u32, column: usize) -> u32 {
        let lanes = self.batch(vertex as usize / LANES).get(column);
        lanes.map_or(0, |lanes| lanes[vertex as usize % LANES])
    }

    /// A column that is not there is zero.
    #[inline(always)]
    pub fn float(&self, vertex: u32, column: Option<usize>) -> f32 {
        column.map_or(0.0, |column| f32::from_bits(self.in_column(vertex, column)))
    }

    /// The columns of a batch. Empty past the last.
    #[inline(always)]
    pub fn batch(&self, batch: usize) -> &[Lanes] {
        let width = self.columns.slots.len();
        self.lanes.get(batch.saturating_mul(width)..).and_then(|rest| rest.get(..width)).unwrap_or_default()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.lanes[..])
    }

    fn check_room(&self) -> Result<()> {
        if self.bytes() > limits::CHUNK_BYTES || self.count as usize > limits::CHUNK_BYTES / size_of::<[f32; 4]>() {
            let limit = limits::CHUNK_BYTES as u64;
            return Err(Error::TooLarge { what: "bytes of vertices from a few primitives", limit });
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Points,
    Lines,
    Triangles,
    /// Only a geometry shader gets these two, with the corners in the order in which it indexes them.
    LinesAdjacent,
    TrianglesAdjacent,
    Patches(u32),
}

impl Kind {
    /// The vertices of each primitive. Never 0.
    pub fn corners(self) -> usize {
        match self {
            Self::Points => 1,
            Self::Lines => 2,
            Self::Triangles => 3,
            Self::LinesAdjacent => 4,
            Self::TrianglesAdjacent => 6,
            Self::Patches(size) => size.max(1) as usize,
        }
    }
}

/// Where a primitive comes from. Those that a later stage makes of it keep its `id` and `instance`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Source {
    /// Counted from 0 in each instance.
    pub id: u32,
    /// Counted from 0 in the draw.
    pub instance: u32,
    /// It is a line that goes on from the one before, and so does its stipple.
    pub continues_strip: bool,
    /// A bit for each corner whose edge to the next lies inside one of GL's quads, and is left out of its outline.
    pub inner_edges: u8,
}

/// A chunk of primitives, in the order in which they are drawn.
#[derive(Clone, Debug)]
pub struct Primitives {
    pub kind: Kind,
    pub vertices: Vertices,
    /// Indices of `vertices`, for each primitive in turn. The provoking vertex is the first or the last, as the draw says.
    pub corners: Vec<u32>,
    pub sources: Vec<Source>,
}

impl Primitives {
    pub fn new(kind: Kind, columns: &Arc<Columns>) -> Self {
        Self { kind, vertices: Vertices::new(columns), corners: Vec::new(), sources: Vec::new() }
    }

    pub fn count(&self) -> usize {
        self.sources.len()
    }

    /// Empty past the last primitive.
    #[inline]
    pub fn corners_of(&self, primitive: usize) -> &[u32] {
        self.corners.chunks_exact(self.kind.corners()).nth(primitive).unwrap_or_default()
    }

    #[inline]
    pub fn push(&mut self, corners: &[u32], source: Source) {
        self.corners.extend_from_slice(corners);
        self.sources.push(source);
    }
}

/// The places in a strip of its triangle `index`. They all wind alike, and the provoking vertex is first or last.
pub fn strip_triangle(index: u32, provoking: ProvokingVertex) -> [u32; 3] {
    let odd = index % 2;
    match provoking {
        ProvokingVertex::Last => [index + odd, index + 1 - odd, index + 2],
        _ => [index, index + 1 + odd, index + 2 - odd],
    }
}

/// A program of one draw, with its resources and its links.
pub struct Shader<'a> {
    pub bound: Bound<'a>,
    pub link: &'a Link,
}

/// What a stage has at hand for one chunk.
pub struct Context<'a> {
    pub draw: &'a Draw,
    /// What shaders read as `ViewIndex`.
    pub view: u32,
    /// The thread's registers. A stage loads its program first.
    pub batch: &'a mut Batch,
    pub storage: &'a mut Storage,
    /// Each stage adds to its own counts. `generated_primitives` is the caller's.
    pub statistics: &'a mut Statistics,
}
