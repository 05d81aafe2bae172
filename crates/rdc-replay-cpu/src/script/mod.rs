//! The events that write memory, each with all that it can read and write. It grows as far as reads have asked.

mod operations;
mod work;

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use rdc_core::{
    ResourceId,
    frame::Eid,
    state::{Counted, Operation, Place, States},
};
use rdc_replay::{Fault, Result};

pub use self::{
    operations::covers,
    work::{Arrays, condition_place, counter_place, filled_place},
};
use crate::{
    memory::{Gap, Gaps, Key, Memory, Version},
    player::Subject,
    refusal,
};

pub struct Step {
    pub eid: Eid,
    pub operations: Vec<Operation>,
    /// A draw or a dispatch follows the operations, or those of a bundle do.
    pub has_work: bool,
    /// The keys whose earlier contents can matter: all that it reads or writes, but for `replaced`.
    pub inputs: Rc<[Key]>,
    pub outputs: Rc<[Key]>,
    /// The textures that it clears whole.
    pub replaced: Vec<ResourceId>,
    /// Those that count its draw.
    pub queries: Rc<BTreeMap<Place, Counted>>,
}

/// What one event touches, while that is gathered.
struct Touched<'a> {
    memory: &'a Memory,
    reads: Vec<Key>,
    writes: Vec<Key>,
}

impl Touched<'_> {
    fn read(&mut self, resource: ResourceId) {
        self.reads.extend(self.memory.key_of(resource));
    }

    fn write(&mut self, resource: ResourceId) {
        self.writes.extend(self.memory.key_of(resource));
    }

    fn read_place(&mut self, place: Place) {
        self.reads.extend(self.memory.stores.rest(place).map(|span| span.key));
    }

    fn write_place(&mut self, place: Place, size: u64) {
        self.writes.extend(self.memory.stores.pieces(place, size).iter().map(|piece| piece.span.key));
    }
}

#[derive(Default)]
pub struct Script {
    pub steps: Vec<Rc<Step>>,
    /// The last event that has been looked at.
    pub reach: Eid,
    /// Calls that cannot be read, and work that is refused and whose bindings are not known.
    pub unplaced_gaps: Gaps,
    writers: BTreeMap<Key, Vec<Eid>>,
    /// Most draws touch the same keys as some other, so lists are shared.
    lists: BTreeSet<Rc<[Key]>>,
    open_queries: Rc<BTreeMap<Place, Counted>>,
    /// The textures that the frame has given another shape.
    respecified: BTreeSet<ResourceId>,
}

impl Script {
    /// The version that a key has just after an event within the script's reach.
    pub fn version_after(&self, key: Key, eid: Eid) -> Version {
        Version { key, eid: self.writers(key, 0, eid).last().copied().unwrap_or(0) }
    }

    /// The events after `start`, and up to `last`, that write a key.
    pub fn writers(&self, key: Key, start: Eid, last: Eid) -> &[Eid] {
        let all = self.writers.get(&key).map_or(&[][..], Vec::as_slice);
        let [first, end] = [start.min(last), last].map(|eid| all.partition_point(|&writer| writer <= eid));
        &all[first..end]
    }

    /// Whether the frame, as far as it has been read, gives a texture another shape.
    pub fn is_respecified(&self, texture: ResourceId) -> bool {
        self.respecified.contains(&texture)
    }

    /// Whether a version is made with the help of a draw or a dispatch. The search stops at those that `are_known`.
    pub fn needs_work(&self, version: Version, are_known: impl Fn(Version) -> bool) -> bool {
        let mut visited = BTreeSet::new();
        let mut unvisited = vec![version];
        while let Some(version) = unvisited.pop() {
            let Some(step) = self.step(version.eid).filter(|step| !are_known(version) && visited.insert(step.eid))
            else {
                continue;
            };
            if step.has_work {
                return true;
            }
            unvisited.extend(step.inputs.iter().map(|&key| self.version_after(key, step.eid - 1)));
        }
        false
    }

    pub fn step(&self, eid: Eid) -> Option<&Rc<Step>> {
        self.steps.get(self.steps.binary_search_by_key(&eid, |step| step.eid).ok()?)
    }

    /// Takes in the next event. One whose call cannot be read gives that fault, and adds only its draw or dispatch.
    pub fn extend(
        &mut self,
        subject: &Subject,
        states: &mut States,
        arrays: &mut Arrays,
        memory: &Memory,
    ) -> Result<()> {
        let Subject { capture, frame, .. } = subject;
        self.reach += 1;
        let eid = self.reach;
        let mut touched = Touched { memory, reads: Vec::new(), writes: Vec::new() };
        let (operations, outcome) = match states.operations(capture, frame, eid) {
            Ok(operations) => (operations, Ok(())),
            Err(finding) => (Vec::new(), Err(Fault::from(finding))),
        };
        for operation in &operations {
            touched.operation(operation);
            self.follow(operation);
        }

        let work = subject.captured_work_at(states, eid);
        let has_work = !work.is_empty();
        let mut hidden = work.iter().flat_map(|state| &state.omissions).filter(|omission| omission.hides_bindings());
        if let Some(cause) = outcome.clone().err().or_else(|| hidden.next().map(|&omission| refusal(omission))) {
            self.unplaced_gaps.add(&Gap { eid, cause: Rc::new(cause) });
        }
        work.iter().for_each(|state| touched.work(subject, state, arrays));
        if has_work {
            self.open_queries.keys().for_each(|&query| touched.write_place(query, 1));
        }
        if has_work || !touched.writes.is_empty() {
            self.add(eid, operations, has_work, touched);
        }
        outcome
    }

    fn follow(&mut self, operation: &Operation) {
        match *operation {
            Operation::BeginQuery { query, counts } => _ = Rc::make_mut(&mut self.open_queries).insert(query, counts),
            Operation::EndQuery { query } => _ = Rc::make_mut(&mut self.open_queries).remove(&query),
            Operation::Respecify { texture, .. } => _ = self.respecified.insert(texture),
            _ => {}
        }
    }

    fn add(&mut self, eid: Eid, operations: Vec<Operation>, has_work: bool, touched: Touched) {
        let Touched { memory, mut reads, writes } = touched;
        let mut replaced = operations::cleared_textures(&operations, &memory.contents);
        replaced.retain(|id| !has_work && !self.respecified.contains(id) && !reads.contains(&Key::Texture(*id)));
        reads.extend(writes.iter().filter(|key| !matches!(key, Key::Texture(id) if replaced.contains(id))));
        let inputs = self.share(reads);
        let outputs = self.share(writes);
        outputs.iter().for_each(|&key| self.writers.entry(key).or_default().push(eid));
        let queries = self.open_queries.clone();
        self.steps.push(Rc::new(Step { eid, operations, has_work, inputs, outputs, replaced, queries }));
    }

    fn share(&mut self, mut keys: Vec<Key>) -> Rc<[Key]> {
        keys.sort_unstable();
        keys.dedup();
        if let Some(known) = self.lists.get(&keys[..]) {
            return known.clone();
        }
        let list: Rc<[Key]> = keys.into();
        self.lists.insert(list.clone());
        list
    }
}
