//! A shader's [`Trace`] as a debugger reads it.
//!
//! ```text
//! steps -> calls -> runs of lines, in loops -> the course through one step
//! entries -> the variables at a step, and the origins of a value
//! ```
//!
//! Building an [`Execution`], and each question to it, takes about one pass over the trace.

mod calls;
mod course;
mod folding;
mod origins;
mod painting;
mod runs;
mod stepping;
#[cfg(test)]
mod tests;
mod values;

use rdc_protocol::explain::{Entry, Step, Trace};
use serde::{Deserialize, Serialize};

use self::{calls::Calls, runs::Runs};
pub use self::{
    course::{Course, Turn},
    folding::{Row, fold},
    origins::Origins,
    painting::Painting,
    stepping::{Direction, Stride},
    values::{Variables, swatch},
};

/// A line of the trace's listing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Line {
    pub file: u32,
    /// From 1.
    pub number: u32,
}

impl From<Step> for Line {
    fn from(step: Step) -> Self {
        Self { file: step.file, number: step.line }
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the device's answer is damaged: {0}")]
pub struct Damaged(&'static str);

/// A trace whose indices hold, with its calls and loops worked out. Steps and entries go by their indices in it.
pub struct Execution {
    trace: Trace,
    /// Every entry, in the order of their steps.
    entries_by_step: Vec<u32>,
    calls: Calls,
    runs: Runs,
}

impl Execution {
    pub fn new(trace: Trace) -> Result<Self, Damaged> {
        check(&trace)?;
        let mut entries_by_step: Vec<_> = (0..trace.entries.len() as u32).collect();
        entries_by_step.sort_by_key(|&entry| trace.entries[entry as usize].step);
        let calls = Calls::of(&trace.steps);
        let runs = Runs::of(&trace, &calls);
        Ok(Self { trace, entries_by_step, calls, runs })
    }

    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    /// # Panics
    /// If the trace has no such entry. It has all that it names itself.
    pub fn entry(&self, entry: u32) -> &Entry {
        &self.trace.entries[entry as usize]
    }

    /// `None` if the trace has no such step.
    pub fn line_of(&self, step: u32) -> Option<Line> {
        self.trace.steps.get(step as usize).copied().map(Line::from)
    }

    /// The name of the function that a step is in.
    pub fn function_of(&self, step: u32) -> Option<&str> {
        Some(&self.trace.functions[self.trace.steps.get(step as usize)?.function as usize])
    }

    /// The lines that ran, in order.
    pub fn lines(&self) -> impl Iterator<Item = Line> {
        self.runs.by_line.keys().copied()
    }

    /// The step to look at first: that of the first warning, or else the one that writes the first output.
    pub fn opening_step(&self) -> u32 {
        let warned = self.trace.warnings.first().map(|warning| warning.step);
        let written = || self.trace.outputs.iter().find_map(|output| Some(self.entry(output.entry?).step));
        warned.or_else(written).unwrap_or(self.last_step())
    }

    /// A step, and then those that made the calls which it is in. It is empty if the trace has no such step.
    pub fn stack(&self, step: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(self.line_of(step).map(|_| step), |&step| self.calls.around(step).caller)
    }

    fn last_step(&self) -> u32 {
        (self.trace.steps.len() as u32).saturating_sub(1)
    }

    /// The entries of a step and of all before it.
    fn entries_until(&self, step: u32) -> &[u32] {
        &self.entries_by_step[..self.entries_by_step.partition_point(|&entry| self.entry(entry).step <= step)]
    }

    fn entries_at(&self, step: u32) -> &[u32] {
        let until = self.entries_until(step);
        &until[until.partition_point(|&entry| self.entry(entry).step < step)..]
    }
}

fn check(trace: &Trace) -> Result<(), Damaged> {
    let require = |holds: bool, fault| if holds { Ok(()) } else { Err(Damaged(fault)) };
    for step in &trace.steps {
        require((step.file as usize) < trace.listing.files.len(), "a step is in no file")?;
        require((step.function as usize) < trace.functions.len(), "a step is in no function")?;
    }
    for (index, entry) in (0..).zip(&trace.entries) {
        require((entry.step as usize) < trace.steps.len(), "a value is at no step")?;
        require(entry.from.iter().all(|&origin| origin < index), "a value comes from a later one")?;
    }
    for warning in &trace.warnings {
        require((warning.step as usize) < trace.steps.len(), "a warning is at no step")?;
    }
    let mut written = trace.outputs.iter().filter_map(|output| output.entry);
    require(written.all(|entry| (entry as usize) < trace.entries.len()), "an output has no value")
}
