//! Tells how far a comparison has come through all of its phases, and stops it when that is asked.

use std::ops::{ControlFlow, Range};

use rdc_core::{Error, Progress};

const WHOLE: u64 = 1000;
/// Even where the figure stands still, the listener has a chance to cancel after so many steps.
const MOST_SILENT_STEPS: usize = 256;

#[derive(Clone, Copy)]
pub enum Phase {
    Outline,
    Align,
    Actions,
    Calls,
    Problems,
}

impl Phase {
    fn share(self) -> Range<u64> {
        match self {
            Self::Outline => 0..550,
            Self::Align => 550..750,
            Self::Actions => 750..850,
            Self::Calls => 850..950,
            Self::Problems => 950..WHOLE,
        }
    }
}

pub struct Meter<'a> {
    report: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
    phase: Phase,
    /// The steps of this phase.
    steps: Progress,
    last_told: Option<u64>,
    silent_steps: usize,
}

impl<'a> Meter<'a> {
    pub fn new(report: &'a mut dyn FnMut(Progress) -> ControlFlow<()>) -> Self {
        Self { report, phase: Phase::Outline, steps: Progress { done: 0, total: 0 }, last_told: None, silent_steps: 0 }
    }

    pub fn begin(&mut self, phase: Phase, steps: usize) -> Result<(), Error> {
        self.phase = phase;
        self.steps = Progress { done: 0, total: steps as u64 };
        self.advance(0)
    }

    pub fn advance(&mut self, steps: usize) -> Result<(), Error> {
        self.steps.done = self.steps.total.min(self.steps.done + steps as u64);
        self.silent_steps += steps;
        let Range { start, end } = self.phase.share();
        let done = start + (end - start) * self.steps.done / self.steps.total.max(1);
        if self.last_told == Some(done) && self.silent_steps < MOST_SILENT_STEPS {
            return Ok(());
        }
        self.last_told = Some(done);
        self.silent_steps = 0;
        match (self.report)(Progress { done, total: WHOLE }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::Cancelled),
        }
    }
}
