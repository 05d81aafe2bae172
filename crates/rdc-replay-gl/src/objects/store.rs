//! Our own record of each object of one kind, which can go back to how the frame found it.

use std::{
    collections::{HashMap, hash_map::Entry},
    hash::Hash,
};

use rdc_core::ResourceId;
use rdc_replay::{Fault, Result};

pub struct Store<T, K = ResourceId> {
    /// The kind of object, for faults.
    noun: &'static str,
    now: HashMap<K, T>,
    /// The records that this run has edited, as they were before. `None` until the frame starts.
    before: Option<HashMap<K, T>>,
}

/// A record that [`Store::roll_back`] has replaced.
pub struct Undone<T, K> {
    pub key: K,
    /// As the frame left it.
    pub edited: T,
}

impl<T: Clone, K: Copy + Eq + Hash + Into<ResourceId>> Store<T, K> {
    pub fn new(noun: &'static str) -> Self {
        Self { noun, now: HashMap::new(), before: None }
    }

    /// Does nothing if the object exists: one that the frame creates is kept between runs, and goes back to being new.
    pub fn create(&mut self, key: impl Into<K>, make: impl FnOnce() -> Result<T>) -> Result<()> {
        if let Entry::Vacant(place) = self.now.entry(key.into()) {
            place.insert(make()?);
        }
        Ok(())
    }

    pub fn create_default(&mut self, key: impl Into<K>)
    where
        T: Default,
    {
        self.now.entry(key.into()).or_default();
    }

    pub fn find(&self, key: impl Into<K>) -> Option<&T> {
        self.now.get(&key.into())
    }

    pub fn get(&self, key: impl Into<K>) -> Result<&T> {
        let key = key.into();
        self.now.get(&key).ok_or_else(|| Fault::absent(self.noun, key.into()))
    }

    /// The record, for an edit that [`roll_back`](Self::roll_back) undoes.
    pub fn edit(&mut self, key: impl Into<K>) -> Result<&mut T> {
        let key = key.into();
        let record = self.now.get_mut(&key).ok_or_else(|| Fault::absent(self.noun, key.into()))?;
        if let Some(before) = &mut self.before {
            before.entry(key).or_insert_with(|| record.clone());
        }
        Ok(record)
    }

    /// The record, for an edit that lasts from run to run.
    pub fn amend(&mut self, key: impl Into<K>) -> Result<&mut T> {
        let key = key.into();
        self.now.get_mut(&key).ok_or_else(|| Fault::absent(self.noun, key.into()))
    }

    pub fn all(&self) -> impl Iterator<Item = &T> {
        self.now.values()
    }

    pub fn entries(&self) -> impl Iterator<Item = (K, &T)> {
        self.now.iter().map(|(&key, record)| (key, record))
    }

    /// The record as the frame found it. `None` until the frame starts.
    pub fn at_start(&self, key: impl Into<K>) -> Option<&T> {
        let key = key.into();
        self.before.as_ref()?.get(&key).or_else(|| self.now.get(&key))
    }

    /// Undoes the frame's edits. The first call starts the frame.
    pub fn roll_back(&mut self) -> Vec<Undone<T, K>> {
        let mut undone = Vec::new();
        for (key, original) in self.before.get_or_insert_default().drain() {
            if let Some(edited) = self.now.insert(key, original) {
                undone.push(Undone { key, edited });
            }
        }
        undone
    }
}

#[cfg(test)]
mod tests {
    use rdc_replay::FaultKind;

    use super::*;

    #[test]
    fn only_edits_in_the_frame_are_undone() {
        let id = ResourceId(7);
        let mut store: Store<u32> = Store::new("buffer");
        store.create_default(id);
        *store.edit(id).unwrap() = 1;
        assert!(store.roll_back().is_empty());

        *store.edit(id).unwrap() = 2;
        assert_eq!(store.at_start(id), Some(&1));
        assert_eq!(store.roll_back()[0].edited, 2);
        assert_eq!(store.find(id), Some(&1));
        assert_eq!(store.get(ResourceId(8)).unwrap_err().kind(), FaultKind::Absent);
    }
}
