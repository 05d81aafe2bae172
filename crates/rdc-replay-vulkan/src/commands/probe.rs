//! How a measurement gets its queries into the frame.

use rdc_replay::{Edge, Result};

use crate::driver::CommandBuffer;

/// Where in the frame a query is begun or ended.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub commands: &'a CommandBuffer,
    /// With multiview, a query takes a slot for each view.
    pub views: u32,
}

/// A draw, a dispatch or a transfer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Work {
    /// Most pipeline statistics must not be active round a mesh draw.
    MeshDraw,
    Other,
}

/// Measures the spans of a run.
pub trait Probe {
    /// Comes before the frame's first command.
    fn begin_frame(&mut self, _commands: &CommandBuffer) -> Result<()> {
        Ok(())
    }

    /// Comes after its last, outside any pass.
    fn end_frame(&mut self) -> Result<()> {
        Ok(())
    }

    fn edge(&mut self, place: Place, span: usize, edge: Edge) -> Result<()>;

    /// Comes before each piece of work in a span.
    fn begin_work(&mut self, _place: Place, _span: usize, _work: Work) -> Result<()> {
        Ok(())
    }

    fn end_work(&mut self, _place: Place) {}

    /// Whether the probe's queries cannot be active together with the program's.
    fn is_exclusive(&self) -> bool {
        false
    }
}
