//! The frame as a list of steps, and the events that each step covers.
//!
//! A step is one event, or a multi-draw with all its draws. So the steps stay the same when the counts of draws are
//! settled, and only their event IDs change. Submissions follow one another, and secondaries lie in place.

use std::ops::RangeInclusive;

use rdc_core::frame::{Eid, Event, Frame, Part};
use rdc_replay::{Result, require};

/// The first event of each step.
pub fn steps(frame: &Frame) -> impl Iterator<Item = (Eid, &Event)> {
    (1..).zip(frame.events()).filter(|(_, event)| !matches!(event.part, Part::Draw(_)))
}

/// A point in the frame: after `steps` whole steps, and `draws` draws of the next. The default is the start.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stop {
    pub steps: usize,
    pub draws: u32,
}

pub struct Timeline {
    /// The first event of each step, and then the one after the frame.
    eids: Vec<Eid>,
}

impl Timeline {
    pub fn new(frame: &Frame) -> Self {
        let mut eids: Vec<_> = steps(frame).map(|(eid, _)| eid).collect();
        eids.push(frame.last_eid() + 1);
        Self { eids }
    }

    /// Takes the event IDs of the same frame, once it is settled. Gives the new ID of the step that had `current`.
    pub fn renumber(&mut self, frame: &Frame, current: Eid) -> Result<Eid> {
        let settled = Self::new(frame);
        require!(settled.eids.len() == self.eids.len(), Unsupported, "the frame has more events than can be replayed");
        let current = self.step_of(current).map_or(0, |step| settled.eids[step]);
        *self = settled;
        Ok(current)
    }

    pub fn first_eid(&self, step: usize) -> Eid {
        self.eids[step]
    }

    pub fn last_eid(&self, step: usize) -> Eid {
        self.eids[step + 1] - 1
    }

    /// The events of a multi-draw's draws, or the one event of any other step.
    pub fn work_events(&self, step: usize) -> RangeInclusive<Eid> {
        let last = self.last_eid(step);
        last.min(self.first_eid(step) + 1)..=last
    }

    /// The ID after that of the frame's last event.
    pub fn end_eid(&self) -> Eid {
        self.eids[self.end().steps]
    }

    /// The step that an event belongs to. Event 0 has none, and one after the frame gives the number of steps.
    pub fn step_of(&self, eid: Eid) -> Option<usize> {
        self.eids.partition_point(|&first| first <= eid).checked_sub(1)
    }

    pub fn stop_after(&self, eid: Eid) -> Stop {
        match self.step_of(eid).filter(|&step| step < self.end().steps) {
            Some(step) if eid < self.last_eid(step) => Stop { steps: step, draws: eid - self.first_eid(step) },
            Some(step) => Stop { steps: step + 1, draws: 0 },
            None if eid == 0 => Stop::default(),
            None => self.end(),
        }
    }

    pub fn end(&self) -> Stop {
        Stop { steps: self.eids.len() - 1, draws: 0 }
    }
}
