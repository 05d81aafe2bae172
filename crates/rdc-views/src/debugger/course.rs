//! Which of its runs each line shows. One step settles that for them all, so their values belong together.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::{Execution, Line};

/// One way through the shader, on which no line runs twice.
pub struct Course {
    step: u32,
    runs: BTreeMap<Line, usize>,
}

/// One of the times that a line ran, in any turn of a loop and any call of its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Turn {
    /// From 0.
    pub index: usize,
    pub count: usize,
    /// The course passes the line by, and this is its nearest run.
    pub is_aside: bool,
}

impl Execution {
    /// The course through a step. Of each function it has the call that the step is in, or else the nearest that it makes.
    pub fn course(&self, step: u32) -> Course {
        let run_of = |step: u32| self.runs.of_step[step as usize];
        let mut pending: VecDeque<_> = self.stack(step).map(run_of).collect();
        let mut functions: BTreeSet<_> = self.stack(step).map(|step| self.calls.around(step).function).collect();
        let mut calls: Vec<_> = self.calls.all.iter().filter(|call| call.caller.is_none()).collect();
        let mut runs = BTreeMap::new();
        loop {
            calls.sort_by_key(|call| call.caller.map(|caller| (caller > step, caller.abs_diff(step))));
            for call in calls.drain(..).filter(|call| functions.insert(call.function)) {
                pending.extend(call.steps.last().copied().map(run_of));
            }
            let Some(run) = pending.pop_front() else { return Course { step, runs } };
            for index in self.runs.through(run) {
                let run = &self.runs.all[index];
                runs.entry(run.line).or_insert(index);
                calls.extend(run.calls.iter().map(|&call| &self.calls.all[call]));
            }
        }
    }

    /// The run that a line shows. `None` if it never ran.
    pub fn turn(&self, course: &Course, line: Line) -> Option<Turn> {
        let runs = self.runs.by_line.get(&line)?;
        let start = |run: usize| self.runs.all[run].steps[0];
        let chosen = course.runs.get(&line).copied();
        let step = chosen.map_or(course.step, start);
        let index = runs.partition_point(|&run| start(run) <= step).saturating_sub(1);
        Some(Turn { index, count: runs.len(), is_aside: chosen.is_none() })
    }

    /// The steps of one of a line's runs. There are none if it has no such run.
    pub fn steps_of(&self, line: Line, turn: usize) -> &[u32] {
        let run = self.runs.by_line.get(&line).and_then(|runs| runs.get(turn));
        run.map_or(&[], |&run| &self.runs.all[run].steps)
    }
}
