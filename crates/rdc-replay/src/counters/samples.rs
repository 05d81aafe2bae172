//! Turns the samples of a counter into each row's statistics.

use std::{ops::Range, rc::Rc};

use rdc_protocol::counters::Summary;

pub use super::sampled::Sample;

const NOT_COUNTED: &str = "only draws and dispatches are counted";

/// One counter's statistics on one row, or the reason that they are missing.
pub struct Cell {
    pub row: u32,
    pub summary: Result<Summary, &'static str>,
}

/// A row, and the readings of a run that make up its sample.
pub struct RowReadings {
    pub row: u32,
    /// `None` for a call that draws nothing.
    pub readings: Option<Range<usize>>,
}

/// One counter's samples from a pass.
pub struct Column {
    pub counter: u32,
    pub is_integer: bool,
    pub rows: Rc<[RowReadings]>,
    /// For each run, a sample for each of `rows` that has readings.
    pub runs: Vec<Vec<Sample>>,
}

impl Column {
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        let mut next = 0;
        self.rows.iter().map(move |&RowReadings { row, ref readings }| {
            if readings.is_none() {
                return Cell { row, summary: Err(NOT_COUNTED) };
            }
            next += 1;
            Cell { row, summary: self.summary(next - 1) }
        })
    }

    /// A sample that failed is left out. If all failed, the last one gives the reason.
    fn summary(&self, place: usize) -> Result<Summary, &'static str> {
        let samples = self.runs.iter().map(|run| run[place]);
        let mut values: Vec<_> = samples.clone().flatten().collect();
        Summary::of(&mut values, self.is_integer)
            .ok_or_else(|| samples.rev().find_map(Result::err).unwrap_or(NOT_COUNTED))
    }
}

/// The total of each range of `samples`, in time that does not depend on its length. A range with a gap has no total.
pub fn sums(samples: impl Iterator<Item = Sample>, ranges: impl Iterator<Item = Range<usize>>) -> Vec<Sample> {
    struct Gap {
        index: usize,
        reason: &'static str,
    }
    let mut totals = vec![0.0];
    let mut gaps = Vec::new();
    for (index, sample) in samples.enumerate() {
        totals.push(totals[index] + sample.unwrap_or(0.0));
        gaps.extend(sample.err().map(|reason| Gap { index, reason }));
    }
    let total = |range: Range<usize>| match gaps.get(gaps.partition_point(|gap| gap.index < range.start)) {
        Some(gap) if gap.index < range.end => Err(gap.reason),
        _ => Ok(totals[range.end] - totals[range.start]),
    };
    ranges.map(total).collect()
}

pub fn exactly(value: f64) -> Summary {
    Summary { median: value, min: value, max: value, spread: 0.0, samples: 1 }
}
