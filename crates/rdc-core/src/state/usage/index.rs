//! Every use of every resource, gathered in one pass over the frame.

use alloc::{boxed::Box, collections::BTreeMap, vec::Vec};

use once_cell::race::OnceBox;

use super::{
    Access, IsUsed, Reflector, Region, Role, Scope, Unlisted, Use,
    arrays::{Reaches, ReachesBuilder},
    reflector::Filter,
};
use crate::{
    Capture, Finding, ResourceId,
    frame::{Eid, Frame},
    state::States,
};

/// The uses that one frame's list may hold. An array's elements count once, however many events index it.
const USES: usize = 16_000_000;
/// The elements of arrays that may be read for one frame's list. An array is read again whenever it has changed.
const ELEMENTS: usize = 256_000_000;

/// Every use of every resource. Views are listed under their buffers and textures.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    resources: BTreeMap<ResourceId, Listing>,
    /// What the entries stand for. Most uses are like many others.
    shapes: Vec<Shape>,
    /// The uses through arrays.
    pub(crate) reaches: Reaches,
    /// The events whose shaders can write buffers that their states do not list.
    pub(crate) unlisted_writers: BTreeMap<Unlisted, Vec<Eid>>,
    cut_after: Option<Eid>,
    faults: Vec<Finding>,
}

#[derive(Clone, Debug, Default)]
struct Listing {
    /// In the order of events, without the uses through arrays.
    entries: Vec<Entry>,
    /// With them, once they have been asked for.
    expanded: OnceBox<Vec<Use>>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    eid: Eid,
    shape: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Shape {
    role: Role,
    region: Region,
}

impl Usage {
    /// Takes a pass over the whole frame.
    pub fn of(capture: &Capture, frame: &Frame, is_used: IsUsed) -> Self {
        Self::reflected(capture, frame, &mut Filter { capture, is_used })
    }

    /// As [`of`](Self::of), where the shaders' declarations also say what is read-only and what is an array.
    pub fn reflected(capture: &Capture, frame: &Frame, reflector: &mut dyn Reflector) -> Self {
        Self::build(capture, frame, reflector, Scope::All)
    }

    /// Only the uses by which draws and dispatches can write buffers, which is quicker.
    pub fn shader_writes(capture: &Capture, frame: &Frame, reflector: &mut dyn Reflector) -> Self {
        Self::build(capture, frame, reflector, Scope::ShaderWrites)
    }

    fn build(capture: &Capture, frame: &Frame, reflector: &mut dyn Reflector, scope: Scope) -> Self {
        let mut states = States::new(capture);
        let mut builder = Builder::default();
        for eid in 1..=frame.last_eid() {
            let event = states.scoped_uses(capture, frame, eid, reflector, scope);
            let (indexed, plain): (Vec<_>, Vec<_>) = event.accesses.into_iter().partition(|it| it.indices.is_some());
            plain.into_iter().for_each(|access| builder.add(access));
            if !indexed.is_empty() {
                builder.reaches.add_listed(eid, event.pipeline, indexed);
            }
            for array in &event.arrays {
                builder.reaches.add_array(eid, array, || {
                    let accesses = states.array_accesses(capture, frame, eid, array);
                    builder.elements_read += accesses.len();
                    accesses
                });
            }
            if let Some(unlisted) = event.unlisted {
                builder.usage.unlisted_writers.entry(unlisted).or_default().push(eid);
            }
            if builder.entries + builder.reaches.stored > USES || builder.elements_read > ELEMENTS {
                builder.usage.cut_after = Some(eid);
                break;
            }
        }
        Self { faults: states.faults.until(frame.last_eid()).to_vec(), ..builder.finish() }
    }

    /// The resources that have any use, in the order of their IDs.
    pub fn resources(&self) -> impl Iterator<Item = ResourceId> {
        self.resources.keys().copied()
    }

    /// In the order of events, with each role once. An event that can reach it in an array is among them.
    pub fn uses(&self, resource: ResourceId) -> &[Use] {
        let Some(listing) = self.resources.get(&resource) else { return &[] };
        listing.expanded.get_or_init(|| Box::new(self.expand(resource)))
    }

    /// The same uses with their regions, and their places in arrays. An event can have several of one role.
    pub fn accesses(&self, resource: ResourceId) -> Vec<Access> {
        let mut accesses: Vec<_> = self.plain(resource).chain(self.reaches.expand(resource)).collect();
        accesses.sort();
        accesses
    }

    /// The events that use any of `resources`, in no order, and some more than once.
    pub fn events_of(&self, resources: &[ResourceId]) -> impl Iterator<Item = Eid> {
        let plain = resources.iter().flat_map(|&resource| self.entries(resource)).map(|entry| entry.eid);
        plain.chain(self.reaches.events_of(resources))
    }

    /// Every event that writes a resource, or can.
    pub fn writes(&self) -> impl Iterator<Item = (ResourceId, Use)> {
        let writes = |resource| {
            let is_reached = self.reaches.of(resource).iter().any(|reach| reach.access.role.is_write());
            let is_written = is_reached || self.plain(resource).any(|access| access.role.is_write());
            let uses = if is_written { self.expand(resource) } else { Vec::new() };
            uses.into_iter().filter(|it| it.role.is_write()).map(move |it| (resource, it))
        };
        self.resources().flat_map(writes)
    }

    /// The last event before `eid` that writes the resource, or can.
    pub fn previous_write(&self, resource: ResourceId, eid: Eid) -> Option<Use> {
        self.previous_write_to(resource, eid, |_| true)
    }

    /// The same, among the writes whose region `is_wanted`.
    pub fn previous_write_to(&self, resource: ResourceId, eid: Eid, is_wanted: impl Fn(Region) -> bool) -> Option<Use> {
        let entries = self.entries(resource);
        let earlier = &entries[..entries.partition_point(|entry| entry.eid < eid)];
        let counts = |access: &Access| access.role.is_write() && is_wanted(access.region);
        let plain = earlier.iter().map(|&entry| self.access(resource, entry)).rfind(counts).map(Use::from);
        let reaches = self.reaches.of(resource).iter().filter(|reach| counts(&reach.access));
        let reached =
            reaches.filter_map(|it| Some(Use { eid: self.reaches.last_before(it.run, eid)?, role: it.access.role }));
        reached.chain(plain).max_by_key(|it| it.eid)
    }

    /// Where the list stops, in a frame with more than 16 million uses.
    pub fn cut_after(&self) -> Option<Eid> {
        self.cut_after
    }

    /// The first calls that could not be read. Their uses are missing, and so are those of what they bind.
    pub fn faults(&self) -> &[Finding] {
        &self.faults
    }

    /// The uses that do not go through an array.
    pub(crate) fn plain(&self, resource: ResourceId) -> impl Iterator<Item = Access> {
        self.entries(resource).iter().map(move |&entry| self.access(resource, entry))
    }

    fn entries(&self, resource: ResourceId) -> &[Entry] {
        self.resources.get(&resource).map_or(&[], |listing| &listing.entries)
    }

    fn access(&self, resource: ResourceId, entry: Entry) -> Access {
        let Shape { role, region } = self.shapes[entry.shape as usize];
        Access { eid: entry.eid, resource, role, region, indices: None }
    }

    fn expand(&self, resource: ResourceId) -> Vec<Use> {
        let mut uses: Vec<_> = self.accesses(resource).into_iter().map(Use::from).collect();
        uses.dedup();
        uses
    }
}

#[derive(Default)]
struct Builder {
    usage: Usage,
    reaches: ReachesBuilder,
    /// The index of each of the usage's shapes.
    shapes: BTreeMap<Shape, u32>,
    entries: usize,
    elements_read: usize,
}

impl Builder {
    fn add(&mut self, access: Access) {
        let shape = *self.shapes.entry(Shape { role: access.role, region: access.region }).or_insert_with_key(|&new| {
            self.usage.shapes.push(new);
            self.usage.shapes.len() as u32 - 1
        });
        self.usage.resources.entry(access.resource).or_default().entries.push(Entry { eid: access.eid, shape });
        self.entries += 1;
    }

    fn finish(mut self) -> Usage {
        let reaches = self.reaches.finish();
        for resource in reaches.resources() {
            self.usage.resources.entry(resource).or_default();
        }
        Usage { reaches, ..self.usage }
    }
}
