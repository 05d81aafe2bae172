//! Runs one draw alone, or a part of it, and reports what happens on the way.
//!
//! It takes the same steps as [`run`](super::run), on one thread, and looks between them. So drawing pays nothing for it.

mod coverage;
mod fragments;
mod traces;
mod vertices;

use rdc_core::state::Rectangle;

pub use self::{
    coverage::{Covered, Reach, cover, reach},
    fragments::{Fragment, Rejection, Stored, shade},
    traces::{Followed, trace_fragment, trace_vertex},
    vertices::{Transformed, transform},
};
use super::{
    Draw, Statistics,
    binned::Binned,
    chunk::Chunk,
    plan::{FragmentStages, Plan},
    queue::{Queue, Queued},
    rasteriser::Scanner,
    shape::Region,
    targets::{Band, Targets},
    vertices::Source,
    workers::Worker,
};
use crate::{Result, Storage};

/// The part of a draw that is run. What is `None` is not narrowed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Focus {
    pub view: Option<u32>,
    /// Counted from 0 in the draw.
    pub instance: Option<u32>,
    /// The ID of an assembled primitive. It stands for all that later stages make of it.
    pub primitive: Option<u32>,
    /// The only pixels that are drawn, in rows as they are stored.
    pub pixels: Option<Rectangle>,
    /// The only one that is reported, counted from the first that is attached.
    pub layer: Option<u32>,
}

/// The assembled primitive that something comes from. Their order is that of drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    pub view: u32,
    pub instance: u32,
    pub primitive: u32,
}

impl Origin {
    pub(super) fn new(source: Source, view: u32) -> Self {
        Self { view, instance: source.instance, primitive: source.id }
    }

    fn of(shape: &Queued) -> Self {
        Self::new(shape.chunk.primitives.sources[shape.facet.primitive as usize], shape.chunk.view)
    }
}

impl Focus {
    pub fn on_pixel([x, y]: [u32; 2], layer: u32) -> Self {
        let pixels = Rectangle { x: x.cast_signed(), y: y.cast_signed(), width: 1, height: 1 };
        Self { pixels: Some(pixels), layer: Some(layer), ..Self::default() }
    }

    fn plan<'a>(self, draw: &'a Draw, targets: &Targets, storage: &Storage) -> Result<Plan<'a>> {
        Plan::new(draw, targets, storage, Some(self.pixels.map_or(targets.region, Region::from)))
    }

    fn reaches(self, chunk: &Chunk) -> bool {
        self.view.is_none_or(|view| view == chunk.view)
            && self.instance.is_none_or(|instance| chunk.instances.contains(&instance))
            && self.primitive.is_none_or(|id| chunk.part.ids.contains(&id))
    }

    fn has(self, source: Source) -> bool {
        self.instance.is_none_or(|instance| instance == source.instance)
            && self.primitive.is_none_or(|id| id == source.id)
    }

    fn shows(self, shape: &Queued) -> bool {
        self.layer.is_none_or(|layer| layer == shape.facet.layer)
    }

    /// Takes each chunk in focus as far as its bins.
    fn each_chunk(
        self,
        plan: &Plan,
        worker: &mut Worker,
        mut take: impl FnMut(&FragmentStages, &Binned, &mut Worker) -> Result<()>,
    ) -> Result<()> {
        let Some(stages) = &plan.fragment else { return Ok(()) };
        for chunk in plan.vertex.chunks().filter(|chunk| self.reaches(chunk)) {
            let Some(primitives) = plan.vertex.run(&chunk, worker, &mut Statistics::default())? else { continue };
            let binned = if self.instance.is_none() && self.primitive.is_none() {
                Binned::new(&stages.rules, primitives, chunk.view)
            } else {
                Binned::with(&stages.rules, primitives, chunk.view, |setup| {
                    let sources = setup.primitives.sources.iter().enumerate();
                    sources.filter(|&(_, &source)| self.has(source)).for_each(|(index, _)| setup.add(index));
                })
            };
            take(stages, &binned, worker)?;
            (worker.tick)();
        }
        Ok(())
    }
}

/// Gives the covered quads of a chunk in one band, some at a time.
fn each_queue(
    stages: &FragmentStages,
    binned: &Binned,
    band: &mut Band,
    mut take: impl FnMut(&Queue, &mut Band) -> Result<()>,
) -> Result<()> {
    let mut scanner = Scanner::new(stages);
    let mut queue = Queue::default();
    let mut entries = binned.bins.of_band(band.index);
    while !entries.is_empty() {
        entries = scanner.scan(binned, entries, band, &mut queue);
        take(&queue, band)?;
        queue.remove(queue.quads.len());
    }
    Ok(())
}
