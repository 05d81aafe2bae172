//! A file's rows, with the long stretches that are of no interest folded away.

use std::{collections::BTreeSet, ops::Range};

/// So many lines stay in sight on each side of one that is of interest.
const CONTEXT: u32 = 1;
/// A fold of fewer lines would save nothing worth a click.
const SHORTEST_FOLD: usize = 4;

/// Lines count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Row {
    Line(u32),
    Fold(Range<u32>),
}

impl Row {
    pub fn lines(&self) -> Range<u32> {
        match self {
            Self::Line(number) => *number..number + 1,
            Self::Fold(lines) => lines.clone(),
        }
    }
}

/// The rows of a file of `count` lines. A fold that would begin at one of `opened` is left open.
pub fn fold(count: u32, of_interest: &BTreeSet<u32>, opened: &BTreeSet<u32>) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut next = 1;
    let in_file = of_interest.iter().filter(|number| (1..=count).contains(number));
    let kept = in_file.map(|&number| number.saturating_sub(CONTEXT)..(number + CONTEXT).min(count) + 1);
    for kept in kept.chain(std::iter::once(count + 1..count + 1)) {
        let gap = next..kept.start;
        if gap.len() >= SHORTEST_FOLD && !opened.contains(&gap.start) {
            next = gap.end;
            rows.push(Row::Fold(gap));
        }
        rows.extend((next..kept.end).map(Row::Line));
        next = kept.end;
    }
    rows
}
