//! Turns the frame into one list of checked operations on live objects, before any of it runs.
//!
//! The list is in the order of the events: submissions follow one another on one queue, and secondaries lie in place.

use std::{
    collections::BTreeMap,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash},
    rc::Rc,
};

use ash::vk;
use rdc_core::{
    Chunk,
    api::vulkan::Layout,
    frame::{Eid, Event, Frame, Part},
};
use rdc_protocol::{NoteKind, Targets};

use super::{
    barriers::Barrier,
    coverage::{self, Treatment},
    draws::MultiDraw,
    fault::{Fault, Result, check, invalid, missing},
    memory::{Location, Staging},
    objects::Objects,
    passes::Pass,
    queries::{Pool, Results},
    queues::Queues,
    sets::Sets,
};
use rdc_replay::Span;

/// Records one call, whose arguments have been checked and converted.
pub type Command = Box<dyn Fn(vk::CommandBuffer)>;

pub enum Op {
    None,
    /// A command buffer begins or ends, and no state outlasts that.
    Boundary,
    /// Waits for all that went before, in place of semaphores and fences.
    Wait,
    /// It is recorded again when replay resumes, unless a later one has the same key.
    State(u64, Command),
    Plain(Command),
    Work(Work, Command),
    MultiDraw(Box<MultiDraw>),
    Barrier(Box<Barrier>),
    BeginPass(Rc<Pass>),
    NextSubpass,
    EndPass,
    /// What begins it, and what ends it if replay stops first.
    Open(Scope, Box<[Command; 2]>),
    Close(Scope, Command),
    Query(Rc<Pool>, Box<Op>),
    Results(Box<Results>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Work {
    /// Most pipeline statistics must not be active round one.
    Mesh,
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Feedback,
    Condition,
    Query(vk::QueryPool, u32),
}

/// One event, or a multi-draw with all its draws. So the steps stay the same when the counts of draws are settled.
pub struct Step {
    pub op: Op,
    pub targets: Rc<Targets>,
}

pub struct Plan {
    pub steps: Vec<Step>,
    /// The event of each step, and then the one after the frame.
    pub eids: Vec<Eid>,
    pub consumed_pools: Vec<Rc<Pool>>,
    /// What the CPU wrote during the frame.
    _staging: Staging,
}

fn stepped(frame: &Frame) -> impl Iterator<Item = (Eid, &Event)> {
    (1..).zip(frame.events()).filter(|(_, event)| !matches!(event.part, Part::Draw(_)))
}

pub fn step_eids(frame: &Frame) -> Vec<Eid> {
    stepped(frame).map(|(eid, _)| eid).chain([frame.last_eid() + 1]).collect()
}

impl Op {
    /// `what` is all that the command sets, so that it leaves nothing of an earlier one with the same.
    pub fn state(what: impl Hash, command: Command) -> Self {
        Self::State(BuildHasherDefault::<DefaultHasher>::default().hash_one(what), command)
    }
}

pub type Handler = fn(&mut Planner, &Chunk) -> Result<Op>;
pub type Handlers = &'static [(Layout, Handler)];

/// A table of what to plan for each layout of chunk.
macro_rules! handlers {
    ($plan:ident; $($layout:ident($call:pat) => $op:expr,)*) => {
        &[$((Layout::$layout, |$plan, chunk| {
            let $call = chunk.read::<$layout>()?;
            Ok($op)
        }),)*]
    };
}

/// A [`Command`] that calls a function of the driver. Its arguments are worked out now.
macro_rules! command {
    ($plan:expr, $function:ident($($argument:expr),*)) => { command!(@bind $plan, $function, [] $($argument,)*) };
    (@bind $plan:expr, $function:ident, [$($bound:ident)*] $first:expr, $($rest:expr,)*) => {{
        let argument = $first;
        command!(@bind $plan, $function, [$($bound)* argument] $($rest,)*)
    }};
    (@bind $plan:expr, $function:ident, [$($bound:ident)*]) => {{
        let gpu = &$plan.objects.gpu;
        let function: vk::$function = unsafe { gpu.function(stringify!($function)) }?;
        Box::new(move |commands| unsafe { function(commands, $($bound),*) }) as $crate::plan::Command
    }};
}

pub(super) use {command, handlers};

#[derive(Clone, Copy, Default)]
pub struct Bound {
    pub reads_draw_index: bool,
}

pub struct Planner<'a> {
    pub objects: &'a mut Objects,
    pub staging: Staging,
    pub sets: Sets,
    pub queues: Queues,
    pub consumed_pools: Vec<Rc<Pool>>,
    pub targets: Rc<Targets>,
    pub pass: Option<Rc<Pass>>,
    pub subpass: usize,
    /// The pass could not begin, so all that is in it is left out.
    pub is_pass_lost: bool,
    /// The shaders for graphics and for compute.
    pub bound: [Option<Bound>; 2],
    /// How many the index buffer holds.
    pub indices: Option<u64>,
    /// Some state could not be set, so no draw of this command buffer is safe.
    pub is_spoiled: bool,
    /// A draw count that limits nothing, where the driver needs one.
    pub endless_count: Option<Location>,
}

impl Plan {
    /// Also gives all that the frame needs and cannot have, each with the first event that needs it.
    pub fn new(objects: &mut Objects, frame: &Frame) -> Result<(Self, BTreeMap<String, Eid>)> {
        let (capture, treatments) = (objects.capture.clone(), coverage::treatments());
        let mut planner = Planner {
            staging: Staging::new(&objects.gpu),
            objects,
            sets: Sets::default(),
            queues: Queues::default(),
            consumed_pools: Vec::new(),
            targets: Rc::default(),
            pass: None,
            subpass: 0,
            is_pass_lost: false,
            bound: [None; 2],
            indices: None,
            is_spoiled: false,
            endless_count: None,
        };
        let (mut steps, mut lacking) = (Vec::new(), BTreeMap::new());
        for (eid, event) in stepped(frame) {
            planner.objects.journal.progress(eid.into(), frame.last_eid().into());
            (planner.objects.step, planner.objects.eid) = (steps.len(), Some(eid));
            let id = capture.chunk_ids()[event.chunk as usize];
            let planned = match event.part {
                Part::Call => planner.call(treatments.get(&id), event.chunk),
                Part::Batch(index) => planner.batch(&capture.chunk(event.chunk), index),
                Part::Begin | Part::End => Ok(planner.boundary()),
                _ => Ok(Op::None),
            };
            let op = planned.or_else(|fault| {
                match fault {
                    Fault::Driver(_) => return Err(fault),
                    Fault::Missing(what) => _ = lacking.entry(what).or_insert(eid),
                    Fault::Consequence => {}
                    cause => {
                        let name = capture.api().chunk_name(id);
                        planner.objects.note(NoteKind::Suspect, format!("{name} is left out: {cause}"));
                    }
                }
                Ok(Op::None)
            })?;
            steps.push(Step { op, targets: planner.targets.clone() });
        }
        planner.objects.eid = None;
        let Planner { consumed_pools, staging, .. } = planner;
        Ok((Self { steps, eids: step_eids(frame), consumed_pools, _staging: staging }, lacking))
    }

    /// From the start of the first command buffer to the end of the last.
    pub fn submitted(&self) -> Option<Span> {
        let is_boundary = |step: &Step| matches!(step.op, Op::Boundary);
        let (first, last) = (self.steps.iter().position(is_boundary)?, self.steps.iter().rposition(is_boundary)?);
        Some(Span { first: self.eids[first], last: self.eids[last] })
    }

    /// The step that an event belongs to.
    pub fn step_of(&self, eid: Eid) -> Option<usize> {
        self.eids.partition_point(|&first| first <= eid).checked_sub(1)
    }
}

impl Planner<'_> {
    fn call(&mut self, treatment: Option<&Treatment>, chunk: u32) -> Result<Op> {
        let capture = self.objects.capture.clone();
        match treatment {
            Some(Treatment::Replayed(handler)) => handler(self, &capture.chunk(chunk)),
            Some(Treatment::SetsState(handler)) => {
                handler(self, &capture.chunk(chunk)).inspect_err(|_| self.is_spoiled = true)
            }
            Some(Treatment::Defines | Treatment::NoEffect) => Ok(Op::None),
            Some(Treatment::Unsupported(feature)) => Err(missing!("{feature}, which rdscope does not replay")),
            None => Err(invalid!("rdscope does not know this call")),
        }
    }

    fn boundary(&mut self) -> Op {
        (self.bound, self.indices, self.is_spoiled) = ([None; 2], None, false);
        Op::Boundary
    }

    pub fn in_pass(&self) -> Result<Rc<Pass>> {
        self.pass
            .clone()
            .ok_or_else(|| if self.is_pass_lost { Fault::Consequence } else { invalid!("it is outside any pass") })
    }

    pub fn outside_pass(&self) -> Result<()> {
        check!(self.pass.is_none(), "it is inside a pass");
        Ok(())
    }

    /// How many queries one takes here.
    pub fn views(&self) -> u32 {
        self.pass.as_ref().map_or(1, |pass| pass.subpasses[self.subpass].1)
    }
}
