//! A list of byte ranges that grows at its end, and finds the latest that overlaps a range in logarithmic time.

use alloc::{boxed::Box, vec::Vec};
use core::{iter, ops::Range};

const FAN_OUT_BITS: usize = 5;
/// The entries in a block of the lowest level, and the blocks in one of the next.
const FAN_OUT: usize = 1 << FAN_OUT_BITS;

pub struct Entry<T> {
    pub range: Range<u64>,
    pub value: T,
}

/// Disjoint ranges, in order.
type Union = Box<[Range<u64>]>;

pub struct RangeLog<T> {
    entries: Vec<Entry<T>>,
    /// By level, all that each full block of entries covers. A search passes over the blocks that miss its range.
    levels: Vec<Vec<Union>>,
}

impl<T> Default for RangeLog<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), levels: Vec::new() }
    }
}

impl<T> RangeLog<T> {
    pub fn entries(&self) -> &[Entry<T>] {
        &self.entries
    }

    pub fn push(&mut self, range: Range<u64>, value: T) {
        self.entries.push(Entry { range, value });
        for level in 0..levels_ending_at(self.entries.len()) {
            let ranges = match level.checked_sub(1) {
                None => last_block(&self.entries).iter().map(|entry| entry.range.clone()).collect(),
                Some(below) => last_block(&self.levels[below]).concat(),
            };
            if level == self.levels.len() {
                self.levels.push(Vec::new());
            }
            self.levels[level].push(union(ranges));
        }
    }

    /// The index of the last entry that overlaps `range`, among the first `count`.
    pub fn last_overlap(&self, mut count: usize, range: &Range<u64>) -> Option<usize> {
        while count > 0 {
            let block_size = |level: usize| FAN_OUT << (FAN_OUT_BITS * level);
            let misses = |&level: &usize| !touches(&self.levels[level][count / block_size(level) - 1], range);
            if let Some(level) = (0..levels_ending_at(count)).rfind(misses) {
                count -= block_size(level);
                continue;
            }
            count -= 1;
            if !overlap(&self.entries[count].range, range).is_empty() {
                return Some(count);
            }
        }
        None
    }

    /// The entries that overlap `range`, the latest first. It leaves out those at the end that are not `is_early`.
    pub fn overlapping_while(
        &self,
        range: Range<u64>,
        is_early: impl Fn(&T) -> bool,
    ) -> impl Iterator<Item = &Entry<T>> {
        let mut count = self.entries.partition_point(|entry| is_early(&entry.value));
        iter::from_fn(move || {
            count = self.last_overlap(count, &range)?;
            Some(&self.entries[count])
        })
    }

    /// The entries that overlap `range`, the latest first.
    pub fn overlapping(&self, range: Range<u64>) -> impl Iterator<Item = &Entry<T>> {
        self.overlapping_while(range, |_| true)
    }
}

/// The bytes that are in both ranges.
pub fn overlap(one: &Range<u64>, other: &Range<u64>) -> Range<u64> {
    one.start.max(other.start)..one.end.min(other.end)
}

/// How many levels have a block that ends with so many entries, of which there is at least one.
fn levels_ending_at(count: usize) -> usize {
    count.trailing_zeros() as usize / FAN_OUT_BITS
}

fn last_block<T>(items: &[T]) -> &[T] {
    &items[items.len() - FAN_OUT..]
}

fn union(mut ranges: Vec<Range<u64>>) -> Union {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let joins = next.start <= kept.end;
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
    ranges.into()
}

fn touches(union: &Union, range: &Range<u64>) -> bool {
    let next = union.partition_point(|covered| covered.end <= range.start);
    union.get(next).is_some_and(|covered| !overlap(covered, range).is_empty())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn finds_what_a_scan_finds(
            ranges in prop::collection::vec((0..50_000_u64, 0..40_u64), 0..2500),
            start in 0..50_000_u64,
            size in 0..200_u64,
            limit in 0..2600_usize,
        ) {
            let mut log = RangeLog::default();
            for (index, &(start, size)) in ranges.iter().enumerate() {
                log.push(start..start + size, index);
            }
            let wanted = start..start + size;
            let scanned = log.entries().iter().take(limit).rev().filter(|it| !overlap(&it.range, &wanted).is_empty());
            let found = log.overlapping_while(wanted.clone(), |&index| index < limit);
            prop_assert!(found.map(|it| it.value).eq(scanned.map(|it| it.value)));
        }
    }
}
