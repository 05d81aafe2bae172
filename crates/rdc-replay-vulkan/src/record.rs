//! Records a stretch of the plan into one command buffer, and closes whatever is still open where it stops.

use std::{collections::HashMap, mem, ops::Range, rc::Rc};

use ash::vk;
use rdc_core::frame::Eid;
use rdc_protocol::NoteKind;

use super::{
    barriers,
    device::Gpu,
    draws::MultiDraw,
    fault::Result,
    memory::{HostBuffer, Location},
    passes::Pass,
    plan::{Command, Op, Plan, Scope, Work},
    render_pass::Variant,
};
use rdc_replay::{Edge, Journal, Span};

/// For the arguments that let each draw of a multi-draw keep its index when it is measured alone.
const ISOLATION_BYTES: u64 = 256 << 20;

/// Where in the frame a query is begun or ended.
#[derive(Clone, Copy)]
pub struct Place {
    pub commands: vk::CommandBuffer,
    /// With multiview, a query takes a slot for each view.
    pub views: u32,
}

/// Measures the spans of a run.
pub trait Probe {
    fn edge(&mut self, place: Place, span: usize, edge: Edge) -> Result<()>;

    /// Surrounds each piece of work in a span.
    fn work(&mut self, _place: Place, _span: usize, _work: Work, record: &dyn Fn()) -> Result<()> {
        record();
        Ok(())
    }

    /// Whether its queries cannot be active together with the program's.
    fn is_exclusive(&self) -> bool {
        false
    }
}

/// How far replay has come: through `steps` whole steps, and `draws` draws of the next.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stop {
    pub steps: usize,
    draws: u32,
}

impl Plan {
    pub fn stop_after(&self, eid: Eid) -> Stop {
        match self.step_of(eid).filter(|&step| step < self.steps.len()) {
            Some(step) if eid + 1 < self.eids[step + 1] => Stop { steps: step, draws: eid - self.eids[step] },
            Some(step) => Stop { steps: step + 1, draws: 0 },
            None if eid == 0 => Stop::default(),
            None => self.end(),
        }
    }

    pub fn end(&self) -> Stop {
        Stop { steps: self.steps.len(), draws: 0 }
    }
}

/// A stop from which replay can go on.
#[derive(Clone, Default)]
pub struct Bookmark {
    steps: usize,
    pass: Option<Rc<Pass>>,
    /// The last step that set each piece of state in this command buffer.
    state: HashMap<u64, usize>,
}

pub struct Recorder<'a> {
    gpu: &'a Rc<Gpu>,
    plan: &'a Plan,
    journal: &'a Journal,
    commands: vk::CommandBuffer,
    /// `None` when the frame runs to be looked at.
    probe: Option<&'a mut dyn Probe>,
    spans: &'a [Span],
    /// The next span to end, and whether it has begun.
    span: usize,
    is_in_span: bool,
    pass: Option<Rc<Pass>>,
    subpass: usize,
    /// Each with what ends it, and whether it began inside the pass.
    open: Vec<(Scope, &'a Command, bool)>,
    state: HashMap<u64, usize>,
    isolated: HashMap<usize, Location>,
    /// These must stay until the commands have run.
    scratch: Vec<HostBuffer>,
}

impl<'a> Recorder<'a> {
    pub fn new(gpu: &'a Rc<Gpu>, plan: &'a Plan, journal: &'a Journal, commands: vk::CommandBuffer) -> Self {
        let (open, state, isolated, scratch) = Default::default();
        Self {
            gpu,
            plan,
            journal,
            commands,
            probe: None,
            spans: &[],
            span: 0,
            is_in_span: false,
            pass: None,
            subpass: 0,
            open,
            state,
            isolated,
            scratch,
        }
    }

    /// Records the whole frame, with its passes as they were captured.
    pub fn measure(mut self, probe: &'a mut dyn Probe, spans: &'a [Span]) -> Result<Vec<HostBuffer>> {
        (self.probe, self.spans) = (Some(probe), spans);
        self.record(Bookmark::default(), self.plan.end())?;
        Ok(self.scratch)
    }

    /// Gives a bookmark unless it had to end something that cannot be taken up again.
    pub fn record(&mut self, from: Bookmark, to: Stop) -> Result<Option<Bookmark>> {
        let first = from.steps;
        self.resume(from, to)?;
        for step in first..to.steps {
            self.journal.progress(step as u64, to.steps as u64);
            let (eid, op) = (self.plan.eids[step], &self.plan.steps[step].op);
            match op {
                Op::MultiDraw(call) => self.multi_draw(step, call)?,
                _ => self.events(eid, self.plan.eids[step + 1] - 1, |own| own.op(op, step, to))?,
            }
        }
        if to.draws > 0
            && let Op::MultiDraw(call) = &self.plan.steps[to.steps].op
        {
            (call.draw)(self.commands, (*call.arguments.handle, call.offset), to.draws.min(call.most), call.stride);
        }
        let is_resumable =
            to.draws == 0 && self.open.is_empty() && self.pass.as_ref().is_none_or(|pass| pass.is_resumable.get());
        let bookmark = Bookmark { steps: to.steps, pass: self.pass.clone(), state: mem::take(&mut self.state) };
        self.end_pass();
        self.open.drain(..).rev().for_each(|(_, end, _)| end(self.commands));
        Ok(is_resumable.then_some(bookmark))
    }

    fn resume(&mut self, from: Bookmark, to: Stop) -> Result<()> {
        if from.steps > 0 {
            self.gpu.barrier(self.commands, barriers::Scope::EVERYTHING);
        }
        // The pass comes first, since one with several views forgets the state that it begins with.
        from.pass.map_or(Ok(()), |pass| self.begin_pass(&pass, from.steps, true, to))?;
        let mut steps: Vec<_> = from.state.into_values().collect();
        steps.sort_unstable();
        steps.into_iter().try_for_each(|step| self.op(&self.plan.steps[step].op, step, to))
    }

    fn begin_pass(&mut self, pass: &Rc<Pass>, step: usize, resumes: bool, to: Stop) -> Result<()> {
        (self.pass, self.subpass) = (Some(pass.clone()), 0);
        let subpass =
            || self.plan.steps[step..to.steps].iter().filter(|step| matches!(step.op, Op::NextSubpass)).count();
        let cut = (pass.end.get() >= to.steps).then(subpass);
        pass.begin(self.gpu, self.commands, Variant { keeps: self.probe.is_none(), resumes, cut })
    }

    fn end_pass(&mut self) {
        self.open.extract_if(.., |(_, _, is_inside)| *is_inside).for_each(|(_, end, _)| end(self.commands));
        if let Some(pass) = self.pass.take() {
            pass.finish(self.gpu, self.commands, self.subpass);
        }
    }

    fn op(&mut self, op: &'a Op, step: usize, to: Stop) -> Result<()> {
        let (gpu, commands) = (self.gpu, self.commands);
        let has_queries = self.probe.as_ref().is_none_or(|probe| !probe.is_exclusive());
        match op {
            Op::None | Op::MultiDraw(_) => {}
            Op::Boundary => self.state.clear(),
            Op::Wait => gpu.barrier(commands, barriers::Scope::EVERYTHING),
            Op::State(key, command) => {
                command(commands);
                if self.probe.is_none() {
                    self.state.insert(*key, step);
                }
            }
            Op::Plain(command) => command(commands),
            Op::Work(work, command) => {
                // A stop is a barrier. So that results do not depend on where replay stopped, so is every step.
                if self.probe.is_none() && self.pass.is_none() {
                    gpu.barrier(commands, barriers::Scope::EVERYTHING);
                }
                self.work(*work, &|| command(commands))?;
            }
            Op::Barrier(barrier) => barrier.record(gpu, commands),
            Op::BeginPass(pass) => {
                self.isolate(step..pass.end.get().min(to.steps))?;
                self.begin_pass(pass, step, false, to)?;
            }
            Op::NextSubpass => {
                self.subpass += 1;
                unsafe { gpu.cmd_next_subpass(commands, vk::SubpassContents::INLINE) };
            }
            Op::EndPass => self.end_pass(),
            Op::Open(scope, both) => {
                if self.open.iter().all(|open| open.0 != *scope) {
                    both[0](commands);
                    self.open.push((*scope, &both[1], self.pass.is_some()));
                }
            }
            Op::Close(scope, command) => {
                self.open.extract_if(.., |open| open.0 == *scope).for_each(|_| command(commands))
            }
            Op::Query(pool, op) if has_queries && pool.is_consumed.get() => self.op(op, step, to)?,
            Op::Query(..) => {}
            Op::Results(results) => results.record(gpu, commands, has_queries),
        }
        Ok(())
    }

    fn place(&self) -> Place {
        Place { commands: self.commands, views: self.pass.as_ref().map_or(1, |pass| pass.subpasses[self.subpass].1) }
    }

    /// Records some events as one, between the edges of any span that they begin or end.
    fn events(&mut self, first: Eid, last: Eid, record: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let Some(&span) = self.spans.get(self.span).filter(|span| span.first <= last && first <= last) else {
            return record(self);
        };
        if !self.is_in_span {
            self.edge(Edge::Start)?;
        }
        record(self)?;
        if span.last <= last {
            self.edge(Edge::End)?;
            self.span += 1;
        }
        Ok(())
    }

    fn edge(&mut self, edge: Edge) -> Result<()> {
        self.is_in_span = edge == Edge::Start;
        let place = self.place();
        self.probe.as_mut().map_or(Ok(()), |probe| probe.edge(place, self.span, edge))
    }

    fn work(&mut self, work: Work, record: &dyn Fn()) -> Result<()> {
        let place = self.place();
        match self.probe.as_mut().filter(|_| self.is_in_span) {
            Some(probe) => probe.work(place, self.span, work, record)?,
            None => record(),
        }
        Ok(())
    }

    /// How many draws of a step must be recorded one by one, because a span begins or ends among them.
    fn draws_apart(&self, step: usize) -> Option<u32> {
        let (first, last) = (self.plan.eids[step] + 1, self.plan.eids[step + 1] - 1);
        let span = self.spans.get(self.spans.partition_point(|span| span.last < first))?;
        (first < last && span.first <= last && (span.first > first || span.last < last)).then(|| last - first + 1)
    }

    fn multi_draw(&mut self, step: usize, call: &MultiDraw) -> Result<()> {
        let (eid, last, commands) = (self.plan.eids[step], self.plan.eids[step + 1] - 1, self.commands);
        let whole = |own: &mut Self| own.work(call.work, &|| (call.whole)(commands));
        if last == eid {
            return self.events(eid, eid, whole);
        }
        self.events(eid, eid, |_| Ok(()))?;
        let Some(draws) = self.draws_apart(step) else { return self.events(eid + 1, last, whole) };
        for index in 0..draws {
            let (buffer, offset, count, stride) = match self.isolated.get(&step) {
                Some(&(buffer, start)) => {
                    (buffer, start + triangle(index) * u64::from(call.size), index + 1, call.size)
                }
                None => {
                    (*call.arguments.handle, call.offset + u64::from(index) * u64::from(call.stride), 1, call.stride)
                }
            };
            let count = if index < call.most { count } else { 0 };
            let draw = || (call.draw)(commands, (buffer, offset), count, stride);
            self.events(eid + 1 + index, eid + 1 + index, |own| own.work(call.work, &draw))?;
        }
        Ok(())
    }

    /// A draw keeps its index if as many empty draws go before it. Those lists must be made before the pass begins.
    fn isolate(&mut self, steps: Range<usize>) -> Result<()> {
        for step in steps.filter(|_| !self.spans.is_empty()) {
            let Op::MultiDraw(call) = &self.plan.steps[step].op else { continue };
            let Some(draws) = self.draws_apart(step).filter(|_| call.reads_draw_index) else { continue };
            let (size, spent) =
                (u64::from(call.size), self.scratch.iter_mut().map(|used| used.bytes().len() as u64).sum::<u64>());
            if spent + triangle(draws) * size > ISOLATION_BYTES {
                let text = "a multi-draw is too long for each of its draws to keep its index when measured alone";
                self.journal.note(NoteKind::Suspect, Some(self.plan.eids[step]), text);
                continue;
            }
            let mut lists = HostBuffer::new(self.gpu, triangle(draws) * size)?;
            lists.bytes().fill(0);
            self.gpu.barrier(self.commands, barriers::Scope::EVERYTHING);
            for index in 0..draws.min(call.most) {
                let own = call.arguments.at(call.offset + u64::from(index) * u64::from(call.stride));
                self.gpu.copy(self.commands, own, (*lists.handle, (triangle(index + 1) - 1) * size), size);
            }
            self.gpu.barrier(self.commands, barriers::Scope::EVERYTHING);
            self.isolated.insert(step, (*lists.handle, 0));
            self.scratch.push(lists);
        }
        Ok(())
    }
}

/// The draws in the lists of the first `count` draws together.
fn triangle(count: u32) -> u64 {
    u64::from(count) * (u64::from(count) + 1) / 2
}
