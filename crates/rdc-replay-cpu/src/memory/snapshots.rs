//! Contents as earlier events left them, kept within a budget.

use std::collections::{BTreeMap, BTreeSet};

use super::{Content, Version};
use crate::limits;

/// What an entry weighs beside its bytes.
const ENTRY_BYTES: usize = 256;

struct Entry {
    content: Content,
    weight: usize,
    last_use: u64,
}

#[derive(Default)]
pub struct Snapshots {
    entries: BTreeMap<Version, Entry>,
    by_last_use: BTreeMap<u64, Version>,
    uses: u64,
    weight: usize,
    /// Those that the work in hand will ask for. They are kept even over the budget.
    pub pinned: BTreeSet<Version>,
}

impl Snapshots {
    pub fn contains(&self, version: Version) -> bool {
        self.entries.contains_key(&version)
    }

    pub fn get(&mut self, version: Version) -> Option<Content> {
        let entry = self.entries.get_mut(&version)?;
        self.by_last_use.remove(&entry.last_use);
        self.uses += 1;
        entry.last_use = self.uses;
        self.by_last_use.insert(self.uses, version);
        Some(entry.content.clone())
    }

    pub fn insert(&mut self, version: Version, content: &Content) {
        if self.contains(version) {
            return;
        }
        let weight = ENTRY_BYTES + content.data.weight();
        self.uses += 1;
        self.weight += weight;
        self.entries.insert(version, Entry { content: content.clone(), weight, last_use: self.uses });
        self.by_last_use.insert(self.uses, version);
        self.trim();
    }

    pub fn remove(&mut self, is_stale: impl Fn(&Version) -> bool) {
        self.entries.retain(|version, _| !is_stale(version));
        self.by_last_use.retain(|_, version| !is_stale(version));
        self.weight = self.entries.values().map(|entry| entry.weight).sum();
    }

    fn trim(&mut self) {
        while self.weight > limits::SNAPSHOT_BYTES {
            let mut unpinned = self.by_last_use.iter().filter(|(_, version)| !self.pinned.contains(version));
            let Some((&last_use, &oldest)) = unpinned.next() else { return };
            self.by_last_use.remove(&last_use);
            self.weight -= self.entries.remove(&oldest).map_or(0, |entry| entry.weight);
        }
    }
}
