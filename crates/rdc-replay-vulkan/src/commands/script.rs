//! The frame as one list of checked operations, one for each step of its timeline.

use std::rc::Rc;

use rdc_core::frame::Eid;
use rdc_protocol::Targets;
use rdc_replay::Span;

use super::{
    baking::BakedDraw,
    barriers::CheckedBarrier,
    bindings::Binding,
    draws::{CheckedDispatch, CheckedDraw},
    dynamic_state::DynamicState,
    mirroring::MirrorCopies,
    pass_instance::OpenPass,
    passes::PassOp,
    queries::QueryOp,
    regions::RegionOp,
    submissions::StagedWrite,
    transfers::Transfer,
};
use crate::{driver::Staging, objects::QueryPool, plan::Timeline};

/// An operation holds handles of the objects that it was checked against, so it must not be recorded without them.
pub enum Op {
    None,
    /// A command buffer begins or ends, and no state outlasts that.
    Boundary,
    /// Waits for all that went before, in place of semaphores and fences.
    Wait,
    Barrier(CheckedBarrier),
    Bind(Box<Binding>),
    SetState(DynamicState),
    Pass(PassOp),
    Draw(Box<CheckedDraw>),
    Dispatch(Box<CheckedDispatch>),
    Transfer(Box<Transfer>),
    MappedWrite(StagedWrite),
    Region(Box<RegionOp>),
    Query(Box<QueryOp>),
}

impl Op {
    /// The copies that go around it. A pass records its own.
    pub fn mirror_copies(&self) -> Option<&MirrorCopies> {
        match self {
            Self::Dispatch(dispatch) => Some(&dispatch.mirror_copies),
            _ => None,
        }
    }
}

pub struct Step {
    pub op: Op,
    /// The render targets after it.
    pub targets: Rc<Targets>,
}

pub struct Script {
    pub timeline: Timeline,
    pub steps: Vec<Step>,
    /// The query pools whose results the frame copies to a buffer.
    pub consumed_pools: Vec<Rc<QueryPool>>,
    /// It holds the bytes that operations copy from.
    pub(super) _staging: Staging,
}

/// A subpass of the frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct OpenSubpass {
    pub first_step: usize,
    pub views: u32,
}

impl Script {
    pub fn targets(&self, eid: Eid) -> Targets {
        let step = self.timeline.step_of(eid).and_then(|step| self.steps.get(step).or(self.steps.last()));
        step.map(|step| Targets::clone(&step.targets)).unwrap_or_default()
    }

    pub(super) fn baked_draw(&self, step: usize) -> Option<&BakedDraw> {
        match &self.steps[step].op {
            Op::Draw(draw) => draw.baked.as_ref(),
            _ => None,
        }
    }

    /// Whether an event is a draw or a dispatch, or could be one that was left out.
    pub fn may_be_work(&self, eid: Eid) -> bool {
        let step = self.timeline.step_of(eid).filter(|&step| step < self.steps.len());
        step.is_some_and(|step| {
            let is_work = matches!(self.steps[step].op, Op::Draw(_) | Op::Dispatch(_) | Op::None);
            is_work && self.timeline.work_events(step).contains(&eid)
        })
    }

    /// From the start of the first command buffer to the end of the last.
    pub fn submitted(&self) -> Option<Span> {
        let is_boundary = |step: &Step| matches!(step.op, Op::Boundary);
        let first = self.steps.iter().position(is_boundary)?;
        let last = self.steps.iter().rposition(is_boundary)?;
        Some(Span { first: self.timeline.first_eid(first), last: self.timeline.first_eid(last) })
    }

    /// The bytes of all the mapped writes that replay copies.
    pub fn mapped_bytes(&self) -> u64 {
        let size = |step: &Step| if let Op::MappedWrite(write) = &step.op { write.size() } else { 0 };
        self.steps.iter().map(size).sum()
    }

    /// The subpass that is open after each step.
    pub fn open_subpasses(&self) -> Vec<Option<OpenSubpass>> {
        let mut all = Vec::with_capacity(self.steps.len());
        let mut pass = None;
        let mut first_step = 0;
        for (index, step) in self.steps.iter().enumerate() {
            if let Op::Pass(op) = &step.op {
                first_step = index;
                pass = match op {
                    PassOp::Begin(begun) => Some(OpenPass::new(begun.clone())),
                    PassOp::NextSubpass => pass.map(|open: OpenPass| OpenPass { subpass: open.subpass + 1, ..open }),
                    PassOp::End => None,
                };
            }
            all.push(pass.as_ref().map(|open| OpenSubpass { first_step, views: open.current().views }));
        }
        all
    }
}
