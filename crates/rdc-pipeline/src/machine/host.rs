//! What a stage of the pipeline does for its shader.

use crate::{Lanes, Mask};

/// Vertex indices can be anything, and in any lane.
pub trait Host {
    /// An input with a vertex index.
    fn vertex_input(&mut self, _slot: usize, _vertex: &Lanes) -> Lanes {
        Lanes::ZERO
    }

    fn interpolate(&mut self, _slot: usize, _at: PixelPlace) -> Lanes {
        Lanes::ZERO
    }

    /// Every output of tessellation control. `vertex` is `None` for the patch's own.
    fn write_patch(&mut self, _slot: usize, _vertex: Option<&Lanes>, _value: &Lanes, _mask: Mask) {}

    fn read_patch(&mut self, _slot: usize, _vertex: Option<&Lanes>) -> Lanes {
        Lanes::ZERO
    }

    /// `output` gives each slot as it is now.
    fn emit_vertex<'a>(&mut self, _stream: u32, _mask: Mask, _output: &dyn Fn(usize) -> &'a Lanes) {}

    fn end_primitive(&mut self, _stream: u32, _mask: Mask) {}
}

/// For stages that need nothing of the pipeline.
impl Host for () {}

/// Where in each lane's pixel an input is wanted.
pub enum PixelPlace<'a> {
    Centroid,
    Sample(&'a Lanes),
    Offset([&'a Lanes; 2]),
}
