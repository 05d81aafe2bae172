//! The value that each cell holds on the path that is being read, and a log by which to go back to a fork.

use rdc_shader::ir::Value;

use super::graph::ZERO;
use crate::{Result, machine::limits};

/// An element that must be read from its array, as a store with a computed index can have changed it.
pub const UNKNOWN: Value = Value(u32::MAX);

pub struct Cells {
    current: Vec<Value>,
    /// What cells held before.
    log: Vec<Change>,
    /// By cell: where it last was in the log.
    logged_at: Vec<usize>,
    /// The latest mark. A cell needs only one entry after it.
    latest: usize,
    /// By cell: its place in the list that is being made. It is believed only if the list agrees.
    listed_at: Vec<usize>,
    work: u64,
}

#[derive(Clone, Copy)]
pub struct Change {
    pub cell: u32,
    pub value: Value,
}

/// A moment to go back to.
#[derive(Clone, Copy)]
pub struct Mark(usize);

/// The cells that any of several paths changed.
pub struct Merge {
    pub cells: Vec<u32>,
    /// By path: what each of them holds.
    pub paths: Vec<Vec<Value>>,
}

impl Cells {
    pub fn new(count: u32) -> Self {
        let count = count as usize;
        Self {
            current: vec![ZERO; count],
            log: Vec::new(),
            logged_at: vec![0; count],
            latest: 0,
            listed_at: vec![0; count],
            work: 0,
        }
    }

    pub fn get(&self, cell: u32) -> Value {
        self.current[cell as usize]
    }

    pub fn set(&mut self, cell: u32, value: Value) {
        let old = std::mem::replace(&mut self.current[cell as usize], value);
        let at = self.logged_at[cell as usize];
        let is_logged = at >= self.latest && self.log.get(at).is_some_and(|change| change.cell == cell);
        if old != value && !is_logged {
            self.logged_at[cell as usize] = self.log.len();
            self.log.push(Change { cell, value: old });
        }
    }

    pub fn mark(&mut self) -> Mark {
        self.latest = self.log.len();
        Mark(self.latest)
    }

    pub fn go_back(&mut self, mark: Mark) {
        for change in self.log.drain(mark.0..).rev() {
            self.current[change.cell as usize] = change.value;
        }
        self.latest = mark.0;
    }

    /// What the cells that have changed now hold. A cell can be listed twice.
    pub fn changes_since(&mut self, mark: Mark) -> Result<Vec<Change>> {
        self.spend(self.log.len() - mark.0)?;
        Ok(self.log[mark.0..].iter().map(|&Change { cell, .. }| Change { cell, value: self.get(cell) }).collect())
    }

    /// Lines up the changes that some paths have made to the cells as they now are.
    pub fn merge(&mut self, paths: &[&[Change]]) -> Result<Merge> {
        let cells = self.distinct(paths.iter().copied().flatten().map(|change| change.cell));
        self.spend(cells.len().saturating_mul(paths.len()))?;
        let paths = paths.iter().map(|changes| {
            let mut values: Vec<_> = cells.iter().map(|&cell| self.get(cell)).collect();
            for change in *changes {
                values[self.listed_at[change.cell as usize]] = change.value;
            }
            values
        });
        Ok(Merge { paths: paths.collect(), cells })
    }

    pub fn distinct(&mut self, cells: impl Iterator<Item = u32>) -> Vec<u32> {
        let mut list = Vec::new();
        for cell in cells {
            if list.get(self.listed_at[cell as usize]) != Some(&cell) {
                self.listed_at[cell as usize] = list.len();
                list.push(cell);
            }
        }
        list
    }

    pub fn spend(&mut self, work: usize) -> Result<()> {
        self.work = self.work.saturating_add(work as u64);
        limits::MERGES.check(self.work)
    }
}
