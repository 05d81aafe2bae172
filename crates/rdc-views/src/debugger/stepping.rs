//! Moving through a trace, in either direction.

use std::collections::BTreeSet;

use super::{Execution, Line};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forwards,
    Backwards,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stride {
    Into,
    Over,
    Out,
    /// To a breakpoint.
    Continue,
}

impl Execution {
    /// The step that a move leads to. With nowhere to stop, that is the trace's last or first.
    pub fn advance(&self, from: u32, stride: Stride, direction: Direction, breakpoints: &BTreeSet<Line>) -> u32 {
        let Some(depth) = self.trace.steps.get(from as usize).map(|step| step.depth) else { return from };
        let stops_at = |&index: &u32| {
            let step = self.trace.steps[index as usize];
            match stride {
                Stride::Into => true,
                Stride::Over => step.depth < depth || step.depth == depth && !self.goes_on(index),
                Stride::Out => step.depth < depth,
                Stride::Continue => breakpoints.contains(&step.into()) && !self.goes_on(index),
            }
        };
        match direction {
            Direction::Forwards => (from + 1..=self.last_step()).find(stops_at).unwrap_or(self.last_step()),
            Direction::Backwards => (0..from).rfind(stops_at).unwrap_or(0),
        }
    }

    /// Whether a step only goes on with the line that its call was on, as after a call or for a second statement.
    fn goes_on(&self, step: u32) -> bool {
        let own = &self.calls.around(step).steps;
        let before = own[..own.partition_point(|&other| other < step)].last();
        before.is_some_and(|&before| self.runs.of_step[before as usize] == self.runs.of_step[step as usize])
    }
}
