//! Runs the script to any stop, and keeps track of what the resources hold.

use std::{mem, rc::Rc};

use ash::vk::{PipelineBindPoint, ShaderStageFlags};
use rdc_core::frame::Eid;
use rdc_replay::{
    Result, Span,
    edits::{Patches, Recent, Refusal},
    fault,
};

use super::{
    bindings::Call,
    edits::{self, Edits},
    probe::Probe,
    recorder::{self, Bookmark, Frame, Scratch},
    script::{Op, Script},
};
use crate::{
    contents::InitialContents,
    driver::{CommandBuffer, Gpu, Recorded},
    objects::{Objects, pipelines::Pipeline},
    plan::Stop,
};

/// It owns a script together with the objects that the script names.
pub struct Player {
    /// `None` for the frame as it was captured. Edits name the objects below, so they are dropped first.
    edits: Option<(Rc<Patches>, Edits)>,
    recent_edits: Recent<Edits>,
    shared_by_edits: edits::Shared,
    pub script: Script,
    initial: InitialContents,
    pub objects: Objects,
    position: Position,
    /// The whole frame has run with its queries, so their results have been saved.
    has_query_results: bool,
}

/// What the resources hold now.
#[derive(Default)]
struct Position {
    stop: Stop,
    /// The resources are fit to be looked at. A run that measures discards what the program discarded.
    is_viewable: bool,
    /// Without a bookmark, the next run starts from the beginning.
    bookmark: Option<Bookmark>,
}

/// The whole frame, with a probe's queries in it.
pub struct MeasuredFrame {
    pub commands: Recorded,
    _scratch: Scratch,
}

/// A measured frame, and what undoes it. Each can run any number of times, in turn.
pub struct Cycle {
    pub restore: Recorded,
    pub frame: MeasuredFrame,
}

impl Player {
    /// `script` and `initial` were made from `objects`, and its pipelines have been compiled.
    pub fn new(objects: Objects, script: Script, initial: InitialContents) -> Self {
        Self {
            edits: None,
            recent_edits: Recent::default(),
            shared_by_edits: edits::Shared::default(),
            script,
            initial,
            objects,
            position: Position::default(),
            has_query_results: false,
        }
    }

    pub fn gpu(&self) -> &Rc<Gpu> {
        &self.objects.gpu
    }

    /// Nothing runs until the next read or measurement, which starts from the beginning.
    pub fn set_patches(&mut self, patches: Rc<Patches>) -> Result<(), Refusal> {
        let is_empty = *patches == Patches::default();
        if self.edits.as_ref().map_or(is_empty, |(now, _)| Rc::ptr_eq(now, &patches) || *now == patches) {
            return Ok(());
        }
        let next = match self.recent_edits.take(&patches) {
            None if !is_empty => {
                Some(Edits::new(&mut self.objects, &self.script, &mut self.shared_by_edits, &patches)?)
            }
            known => known,
        };
        if let Some((patches, last)) = mem::replace(&mut self.edits, next.map(|next| (patches, next))) {
            self.recent_edits.keep(patches, last);
        }
        self.position = Position { stop: self.position.stop, ..Position::default() };
        // Edits change what queries count.
        self.has_query_results = false;
        Ok(())
    }

    fn frame(&self) -> Frame<'_> {
        Frame { script: &self.script, objects: &self.objects, edits: self.edits.as_ref().map(|(_, edits)| edits) }
    }

    /// The pipeline that a draw or a dispatch runs, with any edits.
    pub fn pipeline_at(&self, eid: Eid) -> Result<Rc<Pipeline>> {
        let Frame { script: Script { timeline, steps, .. }, edits, .. } = self.frame();
        let step = timeline.step_of(eid).unwrap_or(usize::MAX);
        let point = match steps.get(step).map(|step| &step.op) {
            Some(Op::Draw(_)) => PipelineBindPoint::GRAPHICS,
            Some(Op::Dispatch(_)) => PipelineBindPoint::COMPUTE,
            _ => return Err(fault!(BadRequest, "event {eid} is no draw or dispatch that replay runs")),
        };
        let draw = eid.saturating_sub(*timeline.work_events(step).start());
        if let Some(swap) = edits.and_then(|edits| edits.run_of(step, draw)?.pipelines.as_ref()) {
            return Ok(swap.variant.clone());
        }
        if let Some(baked) = self.script.baked_draw(step) {
            let Some(Call::Pipeline(edited)) = edits.and_then(|edits| edits.binding(step)) else {
                return Ok(baked.pipeline.clone());
            };
            return Ok(edited.clone());
        }
        let is_at_point = |&stage| (stage == ShaderStageFlags::COMPUTE) == (point == PipelineBindPoint::COMPUTE);
        for (index, earlier) in steps[..step].iter().enumerate().rev() {
            let Op::Bind(binding) = &earlier.op else { continue };
            match edits.and_then(|edits| edits.binding(index)).unwrap_or(&binding.call) {
                Call::Pipeline(pipeline) if pipeline.bind_point() == point => return Ok(pipeline.clone()),
                Call::Shaders { stages, .. } if stages.iter().any(is_at_point) => break,
                _ => {}
            }
        }
        Err(fault!(Unsupported, "event {eid} runs shader objects, and Vulkan describes only pipelines"))
    }

    /// Brings the resources to `stop`, fit to be looked at. It goes on from where it is, if it can.
    pub fn run_to(&mut self, stop: Stop) -> Result<()> {
        let now = self.position.stop;
        if stop == now && self.position.is_viewable {
            return Ok(());
        }
        let commands = CommandBuffer::begin(self.gpu())?;
        let from = match self.position.bookmark.take() {
            Some(bookmark) if stop > now => bookmark,
            _ => {
                self.record_restore(&commands, now);
                Bookmark::default()
            }
        };
        let (bookmark, _scratch) = recorder::record(self.frame(), &commands, from, stop)?;
        self.position = Position { stop, is_viewable: true, bookmark };
        self.has_query_results |= stop == self.script.timeline.end();
        commands.run()
    }

    /// Runs the frame if need be, so that a run which leaves out the program's queries has their results.
    pub fn save_query_results(&mut self) -> Result<()> {
        if self.has_query_results || self.script.consumed_pools.is_empty() {
            return Ok(());
        }
        self.run_to(self.script.timeline.end())
    }

    /// Brings the resources to the start of the frame, where runs that measure begin.
    pub fn rewind(&mut self) -> Result<()> {
        let commands = CommandBuffer::begin(self.gpu())?;
        self.record_restore(&commands, self.position.stop);
        self.position = Position::default();
        commands.run()
    }

    /// Records the frame, to be run once after a [`Self::rewind`]. The player then counts as being at its end.
    pub fn record_measured(&mut self, probe: &mut dyn Probe, spans: &[Span]) -> Result<MeasuredFrame> {
        let commands = CommandBuffer::begin(self.gpu())?;
        let scratch = recorder::record_measured(self.frame(), &commands, probe, spans)?;
        self.position.stop = self.script.timeline.end();
        Ok(MeasuredFrame { commands: commands.finish()?, _scratch: scratch })
    }

    /// Records a cycle after a [`Self::rewind`]. Once its frame has run, its restore must run before anything else.
    pub fn record_cycle(&self, probe: &mut dyn Probe, spans: &[Span]) -> Result<Cycle> {
        let frame = CommandBuffer::begin(self.gpu())?;
        let restore = CommandBuffer::begin(self.gpu())?;
        let scratch = recorder::record_measured(self.frame(), &frame, probe, spans);
        // Even after a fault, this puts back the layouts that the images are known to have.
        self.record_restore(&restore, self.script.timeline.end());
        Ok(Cycle { restore: restore.finish()?, frame: MeasuredFrame { commands: frame.finish()?, _scratch: scratch? } })
    }

    /// Records what undoes the frame up to `stop`.
    fn record_restore(&self, commands: &CommandBuffer, stop: Stop) {
        let touched_steps = if stop == Stop::default() { 0 } else { stop.steps + 1 };
        self.initial.restore(commands, touched_steps, &self.script.consumed_pools);
    }
}
