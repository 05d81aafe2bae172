//! Records a stretch of the script into one command buffer, and closes whatever is still open where it stops.
//!
//! Soundness: operations are recorded in the order in which they were checked. To resume, the pass and the state that
//! they were checked against are recorded again first.

mod editing;
mod multi_draws;

use std::{collections::HashMap, rc::Rc};

use ash::vk;
use rdc_core::frame::Eid;
use rdc_replay::{Edge, Result, Span};

use super::{
    edits::{Edits, PipelineSwap},
    pass_instance::{OpenPass, PassInstance},
    passes::PassOp,
    probe::{Place, Probe, Work},
    queries::QueryOp,
    regions::{Region, RegionCall, RegionOp},
    script::{Op, Script},
    state_key::StateKey,
};
use crate::{
    driver::{CommandBuffer, HostBuffer},
    objects::{Objects, Variant, converted_vertices, pipelines::Pipeline},
    plan::Stop,
};

/// What is recorded.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub script: &'a Script,
    pub objects: &'a Objects,
    /// `None` for the frame as it was captured.
    pub edits: Option<&'a Edits>,
}

/// A stop from which replay can go on. The default is the start of the frame.
#[derive(Default)]
pub struct Bookmark {
    steps: usize,
    pass: Option<Rc<PassInstance>>,
    /// The last step that set each piece of state in this command buffer.
    state: HashMap<StateKey, usize>,
}

/// Buffers that recorded commands read. They must stay until those have run.
#[derive(Default)]
pub struct Scratch {
    /// For the multi-draw of a step, a list for each of its later parts, in which the draws before that are empty.
    padded_lists: HashMap<usize, HostBuffer>,
}

/// Records the frame to be looked at. Gives a bookmark, unless it had to end something that cannot be taken up again.
pub fn record(frame: Frame, commands: &CommandBuffer, from: Bookmark, to: Stop) -> Result<(Option<Bookmark>, Scratch)> {
    let mut recorder = Recorder::new(frame, commands, to, None);
    recorder.run(from)?;
    let is_resumable = to.draws == 0
        && recorder.regions.is_empty()
        && recorder.pass.as_ref().is_none_or(|open| open.pass.is_resumable.get());
    let pass = recorder.pass.as_ref().map(|open| open.pass.clone());
    recorder.close_all();
    Ok((is_resumable.then_some(Bookmark { steps: to.steps, pass, state: recorder.state }), recorder.scratch))
}

/// Records the whole frame for a probe, with its passes as they were captured.
pub fn record_measured(
    frame: Frame,
    commands: &CommandBuffer,
    probe: &mut dyn Probe,
    spans: &[Span],
) -> Result<Scratch> {
    probe.begin_frame(commands)?;
    let measuring = Measuring { probe, spans, next_span: 0, is_in_span: false };
    let mut recorder = Recorder::new(frame, commands, frame.script.timeline.end(), Some(measuring));
    recorder.run(Bookmark::default())?;
    recorder.close_all();
    recorder.measuring.map_or(Ok(()), |measuring| measuring.probe.end_frame())?;
    Ok(recorder.scratch)
}

struct Measuring<'a> {
    probe: &'a mut dyn Probe,
    spans: &'a [Span],
    /// The first span that has not ended.
    next_span: usize,
    is_in_span: bool,
}

impl Measuring<'_> {
    /// Comes before events, up to `last`, that are recorded as one.
    fn before_events(&mut self, place: Place, last: Eid) -> Result<()> {
        if !self.is_in_span && self.spans.get(self.next_span).is_some_and(|span| span.first <= last) {
            self.is_in_span = true;
            self.probe.edge(place, self.next_span, Edge::Start)?;
        }
        Ok(())
    }

    fn after_events(&mut self, place: Place, last: Eid) -> Result<()> {
        if self.is_in_span && self.spans[self.next_span].last <= last {
            self.is_in_span = false;
            self.probe.edge(place, self.next_span, Edge::End)?;
            self.next_span += 1;
        }
        Ok(())
    }

    /// Whether a span begins or ends among the events from `first` to `last`.
    fn splits(&self, first: Eid, last: Eid) -> bool {
        let next = self.spans.get(self.spans.partition_point(|span| span.last < first));
        first < last && next.is_some_and(|span| span.first <= last && (span.first > first || span.last < last))
    }
}

struct OpenRegion<'a> {
    region: Region,
    cut: &'a RegionCall,
    began_in_pass: bool,
}

struct Recorder<'a> {
    script: &'a Script,
    objects: &'a Objects,
    edits: Option<&'a Edits>,
    commands: &'a CommandBuffer,
    stop: Stop,
    /// It is `None` when the frame runs to be looked at.
    measuring: Option<Measuring<'a>>,
    pass: Option<OpenPass>,
    regions: Vec<OpenRegion<'a>>,
    /// What becomes [`Bookmark::state`].
    state: HashMap<StateKey, usize>,
    /// An edit has bound a variant in place of the program's graphics pipeline.
    swapped: Option<&'a PipelineSwap>,
    /// The baked pipeline that a draw of this subpass has bound.
    baked: Option<&'a Rc<Pipeline>>,
    scratch: Scratch,
}

impl<'a> Recorder<'a> {
    fn new(
        Frame { script, objects, edits }: Frame<'a>,
        commands: &'a CommandBuffer,
        stop: Stop,
        measuring: Option<Measuring<'a>>,
    ) -> Self {
        Self {
            script,
            objects,
            edits,
            commands,
            stop,
            measuring,
            pass: None,
            regions: Vec::new(),
            state: HashMap::new(),
            swapped: None,
            baked: None,
            scratch: Scratch::default(),
        }
    }

    fn run(&mut self, from: Bookmark) -> Result<()> {
        let first_step = from.steps;
        self.resume(from)?;
        for step in first_step..self.stop.steps {
            self.objects.journal().progress(step as u64, self.stop.steps as u64);
            self.step(step)?;
        }
        self.parts_of(self.stop.steps).map_or(Ok(()), |parts| self.draw_in_parts(&parts))
    }

    fn resume(&mut self, from: Bookmark) -> Result<()> {
        if from.steps > 0 {
            self.commands.full_barrier();
        }
        // The pass comes first, since one with several views forgets the state that it begins with.
        if let Some(pass) = &from.pass {
            self.begin_pass(pass, from.steps, true)?;
        }
        self.state = from.state;
        self.repeat_state()
    }

    /// Binds and sets again all that is in effect.
    fn repeat_state(&mut self) -> Result<()> {
        let mut steps: Vec<_> = self.state.values().copied().collect();
        steps.sort_unstable();
        steps.into_iter().try_for_each(|step| self.op(step))
    }

    fn close_all(&mut self) {
        self.end_pass();
        for open in self.regions.drain(..).rev() {
            open.cut.record(self.commands);
        }
    }

    fn step(&mut self, step: usize) -> Result<()> {
        let first = self.script.timeline.first_eid(step);
        let last = self.script.timeline.last_eid(step);
        if last > first {
            // A multi-draw has an event of its own, before those of its draws.
            self.before_events(first)?;
            self.after_events(first)?;
            if let Some(parts) = self.parts_of(step) {
                return self.draw_in_parts(&parts);
            }
        }
        // These copies are not the step's own work, so they lie outside its span.
        if let Some(edits) = self.edits {
            edits.record_copies(self.commands, step);
        }
        let copies = self.script.steps[step].op.mirror_copies();
        if let Some(copies) = copies {
            copies.record_before(self.commands);
        }
        let edit = self.begin_edit(step, 0);
        self.before_events(last)?;
        if edit.is_none_or(|edit| !edit.is_skipped) {
            self.op(step)?;
        }
        self.after_events(last)?;
        self.end_edit(step, edit);
        if let Some(copies) = copies {
            copies.record_after(self.commands);
        }
        Ok(())
    }

    fn op(&mut self, step: usize) -> Result<()> {
        let commands = self.commands;
        match &self.script.steps[step].op {
            Op::None => {}
            Op::Boundary => self.state.clear(),
            Op::Wait => commands.full_barrier(),
            Op::Barrier(barrier) => barrier.record(commands),
            Op::Bind(binding) => {
                self.bind(step, &binding.call);
                self.remember(Some(binding.key), step);
            }
            Op::SetState(state) => {
                state.record(commands);
                self.remember(state.key, step);
            }
            Op::Pass(op) => self.pass_op(op, step)?,
            Op::Draw(draw) => {
                self.begin_work(draw.work())?;
                draw.record(commands, self.objects)?;
                self.end_work();
            }
            Op::Dispatch(dispatch) => {
                self.begin_work(Work::Other)?;
                dispatch.record(commands, self.objects)?;
                self.end_work();
            }
            Op::Transfer(transfer) => {
                self.begin_work(Work::Other)?;
                transfer.record(commands);
                self.end_work();
            }
            Op::MappedWrite(write) => write.record(commands),
            Op::Region(op) => self.region_op(op),
            Op::Query(op) => self.query_op(op),
        }
        Ok(())
    }

    /// Keeps a step that sets state, so that it can be repeated.
    fn remember(&mut self, key: Option<StateKey>, step: usize) {
        self.state.extend(key.map(|key| (key, step)));
    }

    fn pass_op(&mut self, op: &PassOp, step: usize) -> Result<()> {
        // A subpass with several views forgets its pipeline.
        self.baked = None;
        match op {
            PassOp::Begin(pass) => self.begin_pass(pass, step, false)?,
            PassOp::NextSubpass => {
                if let Some(open) = &mut self.pass {
                    open.subpass += 1;
                    unsafe {
                        self.commands.gpu().cmd_next_subpass(self.commands.handle(), vk::SubpassContents::INLINE)
                    };
                }
            }
            PassOp::End => self.end_pass(),
        }
        Ok(())
    }

    fn begin_pass(&mut self, pass: &Rc<PassInstance>, step: usize, resumes: bool) -> Result<()> {
        self.pad_draw_lists(step..=pass.end.get().min(self.stop.steps))?;
        if converted_vertices::record(self.commands, pass.conversions.borrow().values().filter(|it| it.is_volatile())) {
            self.repeat_state()?;
        }
        let mut variant = Variant { keeps_contents: self.measuring.is_none(), resumes, cut_in: None };
        if pass.end.get() >= self.stop.steps {
            let to_stop = &self.script.steps[step..self.stop.steps];
            variant.cut_in =
                Some(to_stop.iter().filter(|step| matches!(step.op, Op::Pass(PassOp::NextSubpass))).count());
        }
        self.pass = Some(OpenPass::new(pass.clone()));
        pass.record_begin(self.commands, variant)
    }

    fn end_pass(&mut self) {
        for open in self.regions.extract_if(.., |open| open.began_in_pass) {
            open.cut.record(self.commands);
        }
        if let Some(open) = self.pass.take() {
            open.pass.record_end(self.commands, open.subpass);
        }
    }

    fn region_op(&mut self, op: &'a RegionOp) {
        match op {
            RegionOp::Begin { region, call, cut } => {
                if self.regions.iter().all(|open| open.region != *region) {
                    call.record(self.commands);
                    self.regions.push(OpenRegion { region: *region, cut, began_in_pass: self.pass.is_some() });
                }
            }
            RegionOp::End { region, call } => {
                if let Some(index) = self.regions.iter().position(|open| open.region == *region) {
                    call.record(self.commands);
                    self.regions.remove(index);
                }
            }
        }
    }

    fn query_op(&mut self, op: &'a QueryOp) {
        let runs_queries = self.measuring.as_ref().is_none_or(|measuring| !measuring.probe.is_exclusive());
        match op {
            QueryOp::Region { pool, op } if runs_queries && pool.is_consumed.get() => self.region_op(op),
            QueryOp::Write { pool, write } if runs_queries && pool.is_consumed.get() => write.record(self.commands),
            QueryOp::Dropped | QueryOp::Region { .. } | QueryOp::Write { .. } => {}
            QueryOp::CopyResults(copy) if runs_queries => copy.record(self.commands),
            QueryOp::CopyResults(copy) => copy.record_saved(self.commands),
            QueryOp::Marker(marker) => marker.record(self.commands),
        }
    }

    fn place(&self) -> Place<'a> {
        Place { commands: self.commands, views: self.pass.as_ref().map_or(1, |open| open.current().views) }
    }

    fn before_events(&mut self, last: Eid) -> Result<()> {
        let place = self.place();
        self.measuring.as_mut().map_or(Ok(()), |measuring| measuring.before_events(place, last))
    }

    fn after_events(&mut self, last: Eid) -> Result<()> {
        let place = self.place();
        self.measuring.as_mut().map_or(Ok(()), |measuring| measuring.after_events(place, last))
    }

    fn begin_work(&mut self, work: Work) -> Result<()> {
        let place = self.place();
        match &mut self.measuring {
            Some(measuring) if measuring.is_in_span => measuring.probe.begin_work(place, measuring.next_span, work)?,
            // A stop is a barrier. So that results do not depend on where replay stopped, so is every step.
            None if self.pass.is_none() => self.commands.full_barrier(),
            _ => {}
        }
        Ok(())
    }

    fn end_work(&mut self) {
        let place = self.place();
        if let Some(measuring) = self.measuring.as_mut().filter(|measuring| measuring.is_in_span) {
            measuring.probe.end_work(place);
        }
    }
}
