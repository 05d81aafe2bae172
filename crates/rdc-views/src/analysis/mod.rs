//! What a frame does, in numbers: in all, and inside each marker region.

mod changes;

use std::collections::{BTreeMap, BTreeSet};

use rdc_core::{
    Capture, ResourceId,
    contents::Contents,
    frame::{Action, Eid, Frame, Kind, Part, Work},
    state::{Access, Role, State, States, upload_size},
};
use serde::{Deserialize, Serialize};

pub use self::changes::Changes;
use crate::{outline::Pass, pipeline::Readers, shader::Library};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Totals {
    /// A command counts each time that it is submitted.
    pub calls: u64,
    pub draws: u64,
    /// The draws whose vertices only the GPU knows. They add none, and no primitives.
    pub unsized_draws: u64,
    pub dispatches: u64,
    pub clears: u64,
    pub copies: u64,
    /// Of all instances.
    pub vertices: u64,
    /// As they go in, with no restarts, culling or tessellation.
    pub primitives: u64,
    pub changes: Changes,
    pub uploads: u64,
    pub upload_bytes: u64,
    /// The size of the textures and buffers that are used, each counted once.
    pub memory_bytes: u64,
}

impl Totals {
    /// Memory does not add up, so it is left alone.
    fn add(&mut self, other: &Self) {
        self.calls += other.calls;
        self.draws += other.draws;
        self.unsized_draws += other.unsized_draws;
        self.dispatches += other.dispatches;
        self.clears += other.clears;
        self.copies += other.copies;
        self.vertices = self.vertices.saturating_add(other.vertices);
        self.primitives = self.primitives.saturating_add(other.primitives);
        self.changes.add(&other.changes);
        self.uploads += other.uploads;
        self.upload_bytes = self.upload_bytes.saturating_add(other.upload_bytes);
    }

    fn count(&mut self, action: &Action, state: Option<&State>) {
        self.draws += u64::from(action.kind == Kind::Draw);
        self.dispatches += u64::from(action.kind == Kind::Dispatch);
        self.clears += u64::from(action.kind == Kind::Clear);
        self.copies += u64::from(action.kind == Kind::Copy);
        if let Work::Draw(draw) = action.work {
            let primitives = state.and_then(|state| state.topology).map_or(0, |(it, _)| it.primitives(draw.vertices));
            let instanced = |count| u64::from(count) * u64::from(draw.instances);
            self.vertices = self.vertices.saturating_add(instanced(draw.vertices));
            self.primitives = self.primitives.saturating_add(instanced(primitives));
        } else {
            self.unsized_draws += u64::from(action.kind == Kind::Draw);
        }
    }
}

/// A marker region or a pass, with all that is inside it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Region {
    pub eid: Eid,
    /// How many regions are around it.
    pub depth: u32,
    pub totals: Totals,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Statistics {
    pub frame: Totals,
    /// In the order of their events.
    pub regions: Vec<Region>,
    /// How often each function is called, most often first.
    pub calls: Vec<(String, u64)>,
}

impl Statistics {
    /// `passes` stand in for regions in a frame that has none.
    pub fn of(capture: &Capture, frame: &Frame, contents: &Contents, library: &Library, passes: &[Pass]) -> Self {
        let (mut states, mut readers) = (States::new(capture), Readers::new(capture, library));
        let mut tally =
            Tally { regions: vec![Region::default()], open: vec![(0, Eid::MAX)], last_use: BTreeMap::new() };
        // The last draw's, and the last dispatch's.
        let mut previous = [State::default(), State::default()];
        let mut calls = BTreeMap::<u16, u64>::new();
        let mut passes = passes.iter().peekable();
        // The long arrays of descriptors that have been read, and the sizes of what they hold.
        let mut arrays = BTreeSet::new();
        let mut reachable = BTreeMap::new();
        for (eid, event) in (1..).zip(frame.events()) {
            let action = frame.action(eid);
            if let Some(region) = action.filter(|action| action.kind == Kind::Region) {
                tally.begin(eid, region.last);
            } else if let Some(pass) = passes.next_if(|pass| *pass.events.start() <= eid) {
                tally.begin(eid, *pass.events.end());
            }
            let totals = tally.innermost();
            if matches!(event.part, Part::Call | Part::Batch(0)) {
                totals.calls += 1;
                *calls.entry(capture.chunk_ids()[event.chunk as usize]).or_default() += 1;
            }
            if let Some(size) = upload_size(capture, event.chunk) {
                totals.add(&Totals { uploads: 1, upload_bytes: size, ..Totals::default() });
            }
            let runs_shaders = action.is_some_and(|action| matches!(action.kind, Kind::Draw | Kind::Dispatch));
            let state = runs_shaders.then(|| states.at(capture, frame, eid)).flatten();
            action.inspect(|action| totals.count(action, state.as_ref()));
            if let Some(state) = state {
                let previous = &mut previous[usize::from(state.is_compute)];
                totals.changes.add(&Changes::between(previous, &state));
                *previous = state;
            }
            let uses = states.event_uses(capture, frame, eid, &mut readers);
            for (id, size) in sized(contents, &uses.accesses) {
                tally.use_memory(id, size, eid);
            }
            for array in uses.arrays.iter().filter(|array| arrays.insert(array.key())) {
                reachable.extend(sized(contents, &states.array_accesses(capture, frame, eid, array)));
            }
            tally.end_at(eid);
        }
        // Every region can reach much the same elements, so those count only for the frame.
        for (id, size) in reachable {
            tally.use_memory(id, size, frame.last_eid());
        }
        let mut calls: Vec<_> =
            calls.into_iter().map(|(id, count)| (capture.api().chunk_name(id).into(), count)).collect();
        calls.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        Self { frame: tally.regions.remove(0).totals, regions: tally.regions, calls }
    }
}

/// The textures and buffers that some accesses use, with their sizes. Memory objects only hold those.
fn sized(contents: &Contents, accesses: &[Access]) -> impl Iterator<Item = (ResourceId, u64)> {
    let used = accesses.iter().filter(|access| access.role != Role::Barrier).map(|access| access.resource);
    let stored = used.filter(|&id| contents.texture(id).is_some() || contents.buffer(id).is_some());
    stored.map(|id| (id, contents.size(id).unwrap_or(0)))
}

/// The frame is the first region, and stays open.
struct Tally {
    regions: Vec<Region>,
    /// Each as its index, and its last event.
    open: Vec<(usize, Eid)>,
    last_use: BTreeMap<ResourceId, Eid>,
}

impl Tally {
    fn begin(&mut self, eid: Eid, last: Eid) {
        self.regions.push(Region { eid, depth: self.open.len() as u32 - 1, totals: Totals::default() });
        self.open.push((self.regions.len() - 1, last));
    }

    fn innermost(&mut self) -> &mut Totals {
        &mut self.regions[self.open.last().map_or(0, |(at, _)| *at)].totals
    }

    fn end_at(&mut self, eid: Eid) {
        while let Some((at, _)) = self.open.pop_if(|(_, last)| *last <= eid) {
            let inner = self.regions[at].totals;
            self.innermost().add(&inner);
        }
    }

    /// It is new to each open region that began after its last use.
    fn use_memory(&mut self, id: ResourceId, size: u64, eid: Eid) {
        let last_use = self.last_use.insert(id, eid);
        for &(at, _) in self.open.iter().rev() {
            let region = &mut self.regions[at];
            if last_use >= Some(region.eid) {
                break;
            }
            region.totals.memory_bytes = region.totals.memory_bytes.saturating_add(size);
        }
    }
}
