//! Finds the events that must run before some versions exist.

use std::collections::BTreeSet;

use rdc_core::frame::Eid;

use crate::{
    memory::{Memory, Version},
    script::Script,
};

#[derive(Default)]
pub struct Schedule {
    pub events: BTreeSet<Eid>,
    /// The versions that they start from, which memory holds already.
    pub sources: BTreeSet<Version>,
    /// Events whose inputs have not been looked at yet.
    unvisited: Vec<Eid>,
}

impl Schedule {
    pub fn of_versions(script: &Script, memory: &Memory, versions: &[Version]) -> Self {
        let mut schedule = Self::default();
        versions.iter().for_each(|&version| schedule.need_version(memory, version));
        schedule.complete(script, memory)
    }

    /// These events, and those that they depend on.
    pub fn of_events(script: &Script, memory: &Memory, events: impl Iterator<Item = Eid>) -> Self {
        let mut schedule = Self::default();
        events.for_each(|eid| schedule.need_event(eid));
        schedule.complete(script, memory)
    }

    fn need_version(&mut self, memory: &Memory, version: Version) {
        if !memory.holds(version) {
            self.need_event(version.eid);
        } else if version.eid != 0 {
            self.sources.insert(version);
        }
    }

    fn need_event(&mut self, eid: Eid) {
        if self.events.insert(eid) {
            self.unvisited.push(eid);
        }
    }

    fn complete(mut self, script: &Script, memory: &Memory) -> Self {
        while let Some(eid) = self.unvisited.pop() {
            for &key in script.step(eid).iter().flat_map(|step| &*step.inputs) {
                self.need_version(memory, script.version_after(key, eid - 1));
            }
        }
        self
    }
}
