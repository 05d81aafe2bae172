//! What buffers hold at each event, as far as the capture tells: initial contents, the CPU's writes, copies and fills.
//!
//! No contents are kept. Each store of bytes has a log of its writes, and a read searches that backwards.
//!
//! What shaders write is known in two steps. The calls tell cheaply which bytes are ever exposed to them, and that is
//! all that numbering events asks. Only a read of such bytes goes on to find the draws that have them bound.

mod d3d11;
mod d3d12;
mod fills;
mod gl;
mod search;
mod shaders;
mod uploads;
mod vulkan;

use alloc::{
    collections::{BTreeMap, BTreeSet},
    vec::Vec,
};
use core::ops::Range;

pub(crate) use self::fills::{ClearColour, Pattern, cleared_ranges};
pub use self::shaders::FindShaderWrites;
use self::shaders::ShaderWrites;
use super::{Eid, Frame, Kind, Part};
use crate::{Api, Blob, Capture, Chunk, Finding, ResourceId, limits, range_log::RangeLog, typed::Read};

/// The bytes and log entries that one read may touch.
const READ_STEPS: u64 = 1 << 28;
/// A command can be submitted again and again. Past this many entries in all, the rest of the frame is not followed.
const ENTRIES: usize = 4_000_000;

/// How far bytes from the capture can be trusted, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Certainty {
    /// They are what the GPU had.
    Exact,
    /// The capture has no value for some of them. Those read as zero.
    Undefined,
    /// This is the last draw or dispatch that can write them, or a copy of bytes that one can write.
    MaybeWritten(Eid),
    /// The GPU wrote some of them at this event.
    Written(Eid),
}

/// The last values that the capture has for a range of a buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Held {
    /// Fewer than were asked for, if the buffer ends sooner.
    pub bytes: Vec<u8>,
    /// That of the least certain byte.
    pub certainty: Certainty,
}

/// Where a buffer's bytes are. The store is its memory or heap, or the buffer itself.
#[derive(Clone, Copy)]
struct Place {
    store: ResourceId,
    offset: u64,
    size: u64,
}

/// Bytes of a store.
#[derive(Clone)]
struct Span {
    store: ResourceId,
    range: Range<u64>,
}

#[derive(Clone, Copy)]
enum Data {
    Bytes(Blob),
    Fill(Pattern),
    /// From a store, as that was after so many `writes`.
    Copy {
        store: ResourceId,
        offset: u64,
        writes: u32,
    },
    Undefined,
    Gpu,
}

struct Write {
    eid: Eid,
    data: Data,
}

#[derive(Default)]
struct Store {
    log: RangeLog<Write>,
    /// The ranges that shaders may be able to write, each from an event on.
    exposed: RangeLog<Eid>,
    /// The starts and ends of those ranges, to list each once.
    exposed_bounds: BTreeSet<[u64; 2]>,
    /// The ranges that shaders can reach by address.
    addressed: RangeLog<()>,
}

/// What each buffer holds at each event, as far as the capture can tell.
#[derive(Default)]
pub struct Writes {
    places: BTreeMap<ResourceId, Place>,
    stores: BTreeMap<ResourceId, Store>,
    /// Texel views and buffer textures, with their buffers.
    views: BTreeMap<ResourceId, ResourceId>,
    d3d11: d3d11::Objects,
    /// Read at the first call that needs them.
    vulkan: Option<vulkan::Objects>,
    /// Every draw and dispatch.
    shader_runs: Vec<Eid>,
    /// D3D12's bundles, whose draws have no events or states. They do not count while events are being numbered.
    bundles: Vec<Eid>,
    /// `None` while events are being numbered, and where shaders can write nothing.
    shader_writes: Option<ShaderWrites>,
    has_addressed_buffers: bool,
    /// The last event that was followed.
    eid: Eid,
    entries: usize,
    /// The calls that could not be read, by chunk.
    faults: BTreeMap<u32, Finding>,
}

impl Writes {
    /// Follows the calls before the frame, and then every event.
    pub fn of(capture: &Capture, frame: &Frame) -> Self {
        let mut writes = Self::before_frame(capture);
        writes.follow(capture, frame);
        writes.shader_runs.extend(&writes.bundles);
        writes.shader_runs.sort();
        if !writes.shader_runs.is_empty() && writes.stores.values().any(|store| !store.exposed_bounds.is_empty()) {
            writes.shader_writes = Some(ShaderWrites::new(frame));
        }
        writes
    }

    /// A range of `buffer` as event `eid` finds it. `None` for a range of more than 256 MiB, or a damaged one.
    ///
    /// Every storage binding counts as written. The first read of bytes that one may hold takes a pass over the frame.
    pub fn read(&self, capture: &Capture, buffer: ResourceId, range: Range<u64>, eid: Eid) -> Option<Held> {
        self.read_reflected(capture, buffer, range, eid, None)
    }

    pub(crate) fn read_reflected(
        &self,
        capture: &Capture,
        buffer: ResourceId,
        range: Range<u64>,
        eid: Eid,
        reflected: Option<FindShaderWrites>,
    ) -> Option<Held> {
        let last_writer = |span: &Span, before: Eid| match &self.shader_writes {
            Some(known) => known.writers(self, capture, reflected).last(self, span, before),
            None => self.last_run(before),
        };
        self.search_with(capture, self.locate_range(buffer, range), eid, &last_writer, &mut { READ_STEPS })
    }

    /// As [`read`](Self::read), where any draw or dispatch may write all that has been exposed.
    pub(super) fn search(
        &self,
        capture: &Capture,
        buffer: ResourceId,
        range: Range<u64>,
        eid: Eid,
        steps: &mut u64,
    ) -> Option<Held> {
        self.search_with(capture, self.locate_range(buffer, range), eid, &|_, before| self.last_run(before), steps)
    }

    /// The bytes that [`read`](Self::read) gives, with no search for what shaders write.
    pub(crate) fn read_bytes(
        &self,
        capture: &Capture,
        buffer: ResourceId,
        range: Range<u64>,
        eid: Eid,
    ) -> Option<Vec<u8>> {
        Some(self.search(capture, buffer, range, eid, &mut { READ_STEPS })?.bytes)
    }

    /// The last event up to `last` whose call wrote any of a range of `buffer`. Before the frame the event is 0.
    pub(crate) fn last_write(&self, buffer: ResourceId, range: Range<u64>, last: Eid) -> Option<Eid> {
        let Span { store, range } = self.locate_range(buffer, range);
        let mut writes = self.stores.get(&store)?.log.overlapping_while(range, |write| write.eid <= last);
        writes.next().map(|entry| entry.value.eid)
    }

    /// The calls that could not be read. What they wrote is missing.
    pub(crate) fn faults(&self) -> impl Iterator<Item = &Finding> {
        self.faults.values()
    }

    pub(crate) fn has_addressed_buffers(&self) -> bool {
        self.has_addressed_buffers
    }

    pub(super) fn before_frame(capture: &Capture) -> Self {
        let mut writes = Self::default();
        (0..capture.frame_chunks().start).for_each(|chunk| writes.take(capture, chunk));
        if capture.api() == Api::Vulkan {
            vulkan::expose_unbound(&mut writes, capture);
        }
        writes
    }

    /// Takes in the events that `frame` has gained.
    pub(super) fn follow(&mut self, capture: &Capture, frame: &Frame) {
        while self.entries < ENTRIES
            && let Some(event) = frame.event(self.eid + 1)
        {
            self.eid += 1;
            if frame.action(self.eid).is_some_and(|action| matches!(action.kind, Kind::Draw | Kind::Dispatch)) {
                self.shader_runs.push(self.eid);
            } else if event.part == Part::Call {
                self.take(capture, event.chunk);
            }
        }
    }

    fn take(&mut self, capture: &Capture, chunk: u32) {
        match capture.api() {
            Api::Gl => gl::take(self, capture, chunk),
            Api::Vulkan => vulkan::take(self, capture, chunk),
            Api::D3d11 => d3d11::take(self, capture, chunk),
            Api::D3d12 => d3d12::take(self, capture, chunk),
            Api::Metal | Api::Other => None,
        };
    }

    fn call<T: Read>(&mut self, capture: &Capture, chunk: u32) -> Option<T> {
        self.call_with(capture, chunk, |chunk| chunk.read())
    }

    /// Notes a chunk that cannot be read. Reading one counts towards the limit, whether or not it writes anything.
    fn call_with<T>(&mut self, capture: &Capture, chunk: u32, read: fn(&Chunk) -> Result<T, Finding>) -> Option<T> {
        let chunk = capture.chunk(chunk);
        if self.eid > 0 {
            self.entries += ((chunk.header.payload.end - chunk.header.payload.start).min(1 << 16) >> 8) as usize;
        }
        match read(&chunk) {
            Ok(call) => return Some(call),
            Err(finding) if self.faults.len() < limits::FINDINGS => self.faults.insert(chunk.index, finding),
            Err(_) => None,
        };
        None
    }

    fn last_run(&self, before: Eid) -> Option<Eid> {
        last_before(&self.shader_runs, before)
    }

    fn create(&mut self, buffer: ResourceId, size: u64) {
        self.places.insert(buffer, Place { store: buffer, offset: 0, size });
    }

    fn bind(&mut self, buffer: ResourceId, store: ResourceId, offset: u64) {
        if let Some(place) = self.places.get_mut(&buffer) {
            *place = Place { store, offset, ..*place };
        }
    }

    /// The same ID, if it is a buffer's.
    fn buffer(&self, id: ResourceId) -> Option<ResourceId> {
        self.places.contains_key(&id).then_some(id)
    }

    /// Bytes of a buffer or of a store, as bytes of the store.
    fn locate(&self, id: ResourceId, offset: u64, size: u64) -> Span {
        let place = self.places.get(&id).copied().unwrap_or(Place { store: id, offset: 0, size: u64::MAX });
        let at = |offset: u64| place.offset.saturating_add(offset.min(place.size));
        Span { store: place.store, range: at(offset)..at(offset.saturating_add(size)) }
    }

    fn locate_range(&self, id: ResourceId, range: Range<u64>) -> Span {
        self.locate(id, range.start, range.end.saturating_sub(range.start))
    }

    fn write(&mut self, id: ResourceId, offset: u64, size: u64, data: Data) {
        let Span { store, range } = self.locate(id, offset, size);
        self.entries += 1;
        if !range.is_empty() {
            self.stores.entry(store).or_default().log.push(range, Write { eid: self.eid, data });
        }
    }

    fn upload(&mut self, id: ResourceId, offset: u64, bytes: Blob) {
        self.write(id, offset, bytes.size, Data::Bytes(bytes));
    }

    /// With no `pattern`, only the GPU knows the value.
    fn fill(&mut self, id: ResourceId, offset: u64, size: u64, pattern: Option<Pattern>) {
        self.write(id, offset, size, pattern.map_or(Data::Gpu, Data::Fill));
    }

    fn copy(&mut self, (target, at): (ResourceId, u64), (source, from): (ResourceId, u64), size: u64) {
        let Span { store, range } = self.locate(source, from, size);
        let writes = self.stores.get(&store).map_or(0, |store| store.log.entries().len()) as u32;
        self.write(target, at, range.end - range.start, Data::Copy { store, offset: range.start, writes });
    }

    fn expose_range(&mut self, buffer: ResourceId, offset: u64, size: u64) {
        self.entries += usize::from(self.eid > 0);
        if buffer.is_null() {
            return;
        }
        let Span { store, range } = self.locate(self.views.get(&buffer).copied().unwrap_or(buffer), offset, size);
        let store = self.stores.entry(store).or_default();
        if store.exposed_bounds.insert([range.start, range.end]) {
            store.exposed.push(range, self.eid);
        }
    }

    fn expose(&mut self, buffer: ResourceId) {
        self.expose_range(buffer, 0, u64::MAX);
    }

    fn expose_address(&mut self, buffer: ResourceId) {
        self.expose(buffer);
        let Span { store, range } = self.locate(buffer, 0, u64::MAX);
        self.stores.entry(store).or_default().addressed.push(range, ());
        self.has_addressed_buffers = true;
    }
}

/// The last of some events, which are in order, that comes before `eid`.
fn last_before(events: &[Eid], eid: Eid) -> Option<Eid> {
    events[..events.partition_point(|&event| event < eid)].last().copied()
}
