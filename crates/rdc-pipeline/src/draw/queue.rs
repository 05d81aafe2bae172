//! Quads on their way from the rasteriser to the fragment shader.

use super::{binned::Binned, quad::Quad, shape::Facet};

/// Enough quads that the rasteriser and the shader each run for a while, and few enough that their depths are fresh.
const QUEUED_QUADS: usize = 256;

pub struct Queued<'a> {
    pub facet: Facet,
    pub chunk: &'a Binned,
}

/// Quads of one draw that wait for its shader, in order.
#[derive(Default)]
pub struct Queue<'a> {
    pub quads: Vec<Quad>,
    pub shapes: Vec<Queued<'a>>,
}

impl Queue<'_> {
    pub fn is_full(&self) -> bool {
        self.quads.len() >= QUEUED_QUADS
    }

    /// Drops the first quads, and the shapes that only they had.
    pub fn remove(&mut self, quads: usize) {
        self.quads.drain(..quads);
        let shapes = self.quads.first().map_or(self.shapes.len() as u32, |quad| quad.shape);
        self.shapes.drain(..shapes as usize);
        self.quads.iter_mut().for_each(|quad| quad.shape -= shapes);
    }
}
