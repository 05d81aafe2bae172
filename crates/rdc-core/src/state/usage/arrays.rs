//! The uses that come from indexing arrays of descriptors.
//!
//! Many draws index the same array, so an element is not stored for each of them. The events that index an array are
//! listed once, and an element has the run of them during which it stayed the same.

use alloc::{collections::BTreeMap, vec::Vec};
use core::mem;

use super::{Access, Declaration, DeclaredElements, Indices, Reflector};
use crate::{
    Capture, ResourceId,
    frame::Eid,
    state::{ArrayVersion, Binding, DescriptorArray, Elements, State},
};

/// The elements of a [`DescriptorArray`] that shaders declare as one resource.
#[derive(Clone, Debug)]
pub struct ReachedArray {
    array: DescriptorArray,
    declared: DeclaredElements,
}

impl ReachedArray {
    /// The elements that hold something.
    pub fn bindings<'a>(&'a self, capture: &'a Capture) -> Elements<'a> {
        self.array.read(capture, self.declared.start..self.declared.end)
    }

    /// Two with the same key have the same accesses.
    pub fn key(&self) -> (ArrayVersion, DeclaredElements) {
        (self.array.version, self.declared)
    }

    pub(super) fn declaration(&self, binding: &Binding) -> Declaration {
        let first = self.declared.declaration;
        let step = self.array.index_of(binding).saturating_sub(self.declared.start);
        Declaration { index: first.index.map(|index| index.saturating_add(step)), ..first }
    }

    pub(super) fn can_write(&self) -> bool {
        !self.declared.declaration.is_read_only && self.array.class.is_none_or(|class| class.is_storage())
    }
}

impl State {
    /// What its shaders can reach of its [`arrays`](Self::arrays).
    pub fn reached_arrays(&self, reflector: &mut dyn Reflector) -> Vec<ReachedArray> {
        let mut reached = Vec::new();
        for array in &self.arrays {
            let mut declared = reflector.declared_elements(self, array);
            declared.retain(|it| it.start.max(array.elements.start) < it.end.min(array.elements.end));
            declared.sort_unstable();
            declared.dedup();
            reached.extend(declared.into_iter().map(|declared| ReachedArray { array: array.clone(), declared }));
        }
        reached
    }
}

/// Some consecutive events of those that index one array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Run {
    list: u32,
    start: u32,
    end: u32,
}

/// An element, and the events that can reach it. The event of its access is 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reach {
    pub access: Access,
    pub run: Run,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Reaches {
    /// For each array, the events that index it.
    lists: Vec<Vec<Eid>>,
    by_resource: BTreeMap<ResourceId, Vec<Reach>>,
}

impl Reaches {
    pub fn events(&self, run: Run) -> &[Eid] {
        &self.lists[run.list as usize][run.start as usize..run.end as usize]
    }

    /// The last event of a run that comes before `eid`.
    pub fn last_before(&self, run: Run, eid: Eid) -> Option<Eid> {
        let events = self.events(run);
        events[..events.partition_point(|&event| event < eid)].last().copied()
    }

    pub fn resources(&self) -> impl Iterator<Item = ResourceId> {
        self.by_resource.keys().copied()
    }

    pub fn of(&self, resource: ResourceId) -> &[Reach] {
        self.by_resource.get(&resource).map_or(&[], Vec::as_slice)
    }

    /// The events that can reach any of `resources`. The elements of an array share their events, so the runs are joined.
    pub fn events_of(&self, resources: &[ResourceId]) -> impl Iterator<Item = Eid> {
        let mut runs: Vec<_> = resources.iter().flat_map(|&resource| self.of(resource)).map(|it| it.run).collect();
        runs.sort_unstable();
        runs.dedup_by(|next, kept| {
            let joins = next.list == kept.list && next.start <= kept.end;
            if joins {
                kept.end = kept.end.max(next.end);
            }
            joins
        });
        runs.into_iter().flat_map(|run| self.events(run)).copied()
    }

    /// A resource's accesses, in no order. A placeholder can fill most of an array, so its elements become one access.
    pub fn expand(&self, resource: ResourceId) -> impl Iterator<Item = Access> {
        let mut reaches = self.of(resource).to_vec();
        let key = |reach: &Reach| (reach.run, reach.access.role, reach.access.indices.is_some());
        reaches.sort_unstable_by_key(key);
        reaches.dedup_by(|next, kept| {
            let is_alike = key(next) == key(kept);
            if is_alike {
                kept.access.region = kept.access.region.hull(next.access.region);
                kept.access.indices = kept.access.indices.zip(next.access.indices).map(|(one, other)| one.and(other));
            }
            is_alike
        });
        let accesses = |Reach { access, run }| self.events(run).iter().map(move |&eid| Access { eid, ..access });
        reaches.into_iter().flat_map(accesses)
    }
}

impl Indices {
    /// Those of both.
    pub fn and(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), count: self.count.saturating_add(other.count) }
    }
}

/// What a list of events indexes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    /// The elements that the states of a pipeline list.
    Listed { pipeline: ResourceId },
    /// The rest of an array.
    Unlisted { owner: ResourceId, start: u32, declared: DeclaredElements },
}

/// An array as its last event found it.
struct Current {
    list: u32,
    version: Option<ArrayVersion>,
    /// In order. Their runs have no end yet.
    elements: Vec<Reach>,
}

/// Follows the events in order.
#[derive(Default)]
pub(super) struct ReachesBuilder {
    reaches: Reaches,
    arrays: BTreeMap<Source, Current>,
    /// How many events and elements are stored.
    pub stored: usize,
}

impl ReachesBuilder {
    /// Adds the elements that an event's state lists.
    pub fn add_listed(&mut self, eid: Eid, pipeline: ResourceId, elements: Vec<Access>) {
        self.add(eid, Source::Listed { pipeline }, None, || elements);
    }

    /// Adds an array that an event indexes. It is `read` only if it has changed.
    pub fn add_array(&mut self, eid: Eid, array: &ReachedArray, read: impl FnOnce() -> Vec<Access>) {
        let (version, declared) = array.key();
        self.add(eid, Source::Unlisted { owner: version.owner, start: version.start, declared }, Some(version), read);
    }

    fn add(&mut self, eid: Eid, source: Source, version: Option<ArrayVersion>, read: impl FnOnce() -> Vec<Access>) {
        let current = self.arrays.entry(source).or_insert_with(|| {
            self.reaches.lists.push(Vec::new());
            Current { list: self.reaches.lists.len() as u32 - 1, version: None, elements: Vec::new() }
        });
        if version.is_none() || version != current.version {
            current.version = version;
            self.stored += current.replace(read(), &mut self.reaches);
        }
        self.reaches.lists[current.list as usize].push(eid);
        self.stored += 1;
    }

    pub fn finish(mut self) -> Reaches {
        for current in self.arrays.values_mut() {
            current.replace(Vec::new(), &mut self.reaches);
        }
        self.reaches
    }
}

impl Current {
    /// Ends the runs of the elements that have gone, and starts those of the new ones. Gives how many are new.
    fn replace(&mut self, mut accesses: Vec<Access>, reaches: &mut Reaches) -> usize {
        let now = reaches.lists[self.list as usize].len() as u32;
        let mut end = |Reach { access, run }| {
            reaches
                .by_resource
                .entry(access.resource)
                .or_default()
                .push(Reach { access, run: Run { end: now, ..run } });
        };
        accesses.iter_mut().for_each(|access| access.eid = 0);
        accesses.sort_unstable();
        let mut earlier = mem::take(&mut self.elements).into_iter().peekable();
        let mut added = 0;
        for access in accesses {
            while let Some(gone) = earlier.next_if(|reach| reach.access < access) {
                end(gone);
            }
            let kept = earlier.next_if(|reach| reach.access == access);
            added += usize::from(kept.is_none());
            self.elements.push(kept.unwrap_or(Reach { access, run: Run { list: self.list, start: now, end: now } }));
        }
        earlier.for_each(end);
        added
    }
}
