//! What buffers hold at each event, as far as the capture tells: initial contents, the CPU's writes, copies and fills.
//!
//! No contents are kept. Each store of bytes has a log of its writes, and a read searches that backwards.

mod d3d;
mod gl;
mod uploads;
mod vulkan;

use alloc::{collections::BTreeMap, vec, vec::Vec};
use core::ops::Range;

use super::{Eid, Frame, Kind, Part};
use crate::{Api, Blob, Capture, ResourceId, typed::Read};

/// Copies of copies are followed this far.
const COPY_DEPTH: usize = 16;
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
    /// This draw or dispatch, at least, could have written them.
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

#[derive(Clone, Copy)]
enum Data {
    Bytes(Blob),
    Fill(u32),
    /// From an offset in a store, as that was after so many of its writes.
    Copy(ResourceId, u64, u32),
    Undefined,
    Gpu,
}

struct Write {
    eid: Eid,
    range: Range<u64>,
    data: Data,
}

#[derive(Default)]
struct Store {
    log: Vec<Write>,
    /// The ranges that shaders can write, each from an event on.
    exposed: BTreeMap<(u64, u64), Eid>,
}

/// What each buffer holds at each event, as far as the capture can tell.
#[derive(Default)]
pub struct Writes {
    places: BTreeMap<ResourceId, Place>,
    stores: BTreeMap<ResourceId, Store>,
    /// Texel views and buffer textures, with their buffers.
    views: BTreeMap<ResourceId, ResourceId>,
    /// Every draw and dispatch.
    shader_runs: Vec<Eid>,
    /// The last event that was followed.
    eid: Eid,
    entries: usize,
}

impl Writes {
    /// Follows the calls before the frame, and then every event.
    pub fn of(capture: &Capture, frame: &Frame) -> Self {
        let mut writes = Self::before_frame(capture);
        writes.follow(capture, frame);
        writes
    }

    /// A range of `buffer` as event `eid` finds it. `None` for a range of more than 256 MiB, or a damaged one.
    pub fn read(&self, capture: &Capture, buffer: ResourceId, range: Range<u64>, eid: Eid) -> Option<Held> {
        self.search(capture, buffer, range, eid, &mut { READ_STEPS })
    }

    pub(super) fn before_frame(capture: &Capture) -> Self {
        let mut writes = Self::default();
        (0..capture.frame_chunks().start).for_each(|chunk| writes.take(capture, chunk));
        if capture.api() == Api::Vulkan {
            vulkan::expose_addressed(&mut writes, capture);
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

    pub(super) fn search(
        &self,
        capture: &Capture,
        buffer: ResourceId,
        range: Range<u64>,
        eid: Eid,
        steps: &mut u64,
    ) -> Option<Held> {
        let (store, range) = self.locate(buffer, range.start, range.end.saturating_sub(range.start));
        let size = range.end - range.start;
        *steps = steps.checked_sub(size).filter(|_| self.entries < ENTRIES || eid <= self.eid)?;
        let mut bytes = vec![0; size as usize];
        let written = self.stores.get(&store).map_or(0, |store| store.log.partition_point(|write| write.eid < eid));
        let mut search = Search { writes: self, capture, steps, certainty: Certainty::Exact };
        search.fill(store, range.start, &mut bytes, (written, eid), 0)?;
        Some(Held { bytes, certainty: search.certainty })
    }

    fn take(&mut self, capture: &Capture, chunk: u32) {
        match capture.api() {
            Api::Gl => gl::take(self, capture, chunk),
            Api::Vulkan => vulkan::take(self, capture, chunk),
            Api::D3d11 => d3d::take_11(self, capture, chunk),
            Api::D3d12 => d3d::take_12(self, capture, chunk),
            Api::Metal | Api::Other => None,
        };
    }

    /// Reading a chunk counts towards the limit, whether or not it writes anything.
    fn call<T: Read>(&mut self, capture: &Capture, chunk: u32) -> Option<T> {
        let chunk = capture.chunk(chunk);
        if self.eid > 0 {
            self.entries += ((chunk.header.payload.end - chunk.header.payload.start).min(1 << 16) >> 8) as usize;
        }
        chunk.read().ok()
    }

    fn create(&mut self, buffer: ResourceId, size: u64) {
        self.places.insert(buffer, Place { store: buffer, offset: 0, size });
    }

    fn bind(&mut self, buffer: ResourceId, store: ResourceId, offset: u64) {
        if let Some(place) = self.places.get_mut(&buffer) {
            *place = Place { store, offset, ..*place };
        }
    }

    /// A range of a buffer or of a store, as a range of the store.
    fn locate(&self, id: ResourceId, offset: u64, size: u64) -> (ResourceId, Range<u64>) {
        let place = self.places.get(&id).copied().unwrap_or(Place { store: id, offset: 0, size: u64::MAX });
        let at = |offset: u64| place.offset.saturating_add(offset.min(place.size));
        (place.store, at(offset)..at(offset.saturating_add(size)))
    }

    fn write(&mut self, id: ResourceId, offset: u64, size: u64, data: Data) {
        let (store, range) = self.locate(id, offset, size);
        self.entries += 1;
        if !range.is_empty() {
            self.stores.entry(store).or_default().log.push(Write { eid: self.eid, range, data });
        }
    }

    fn upload(&mut self, id: ResourceId, offset: u64, bytes: Blob) {
        self.write(id, offset, bytes.size, Data::Bytes(bytes));
    }

    fn copy(&mut self, (target, at): (ResourceId, u64), (source, from): (ResourceId, u64), size: u64) {
        let (store, range) = self.locate(source, from, size);
        let written = self.stores.get(&store).map_or(0, |store| store.log.len());
        self.write(target, at, range.end - range.start, Data::Copy(store, range.start, written as u32));
    }

    fn expose_range(&mut self, buffer: ResourceId, offset: u64, size: u64) {
        self.entries += usize::from(self.eid > 0);
        if !buffer.is_null() {
            let (store, range) = self.locate(self.views.get(&buffer).copied().unwrap_or(buffer), offset, size);
            self.stores.entry(store).or_default().exposed.entry((range.start, range.end)).or_insert(self.eid);
        }
    }

    fn expose(&mut self, buffer: ResourceId) {
        self.expose_range(buffer, 0, u64::MAX);
    }
}

struct Search<'a> {
    writes: &'a Writes,
    capture: &'a Capture,
    steps: &'a mut u64,
    certainty: Certainty,
}

impl Search<'_> {
    /// Fills `out` from `start` in a store, as that is after so many of its writes and just before an event.
    fn fill(&mut self, id: ResourceId, start: u64, out: &mut [u8], now: (usize, Eid), depth: usize) -> Option<()> {
        let empty = Store::default();
        let store = self.writes.stores.get(&id).unwrap_or(&empty);
        let mut gaps = vec![(start, start + out.len() as u64)];
        let unwritten = Write { eid: 0, range: 0..u64::MAX, data: Data::Undefined };
        for write in store.log[..now.0].iter().rev().chain([&unwritten]) {
            self.spend(gaps.len())?;
            let mut at = 0;
            while let Some(&gap) = gaps.get(at) {
                let part = gap.0.max(write.range.start)..gap.1.min(write.range.end);
                if part.is_empty() {
                    at += 1;
                    continue;
                }
                gaps.swap_remove(at);
                gaps.extend([(gap.0, part.start), (part.end, gap.1)].into_iter().filter(|(from, to)| from < to));
                self.check_shaders(store, &part, write.eid, now.1)?;
                let out = &mut out[(part.start - start) as usize..(part.end - start) as usize];
                self.apply(write, part.start - write.range.start, out, depth)?;
            }
            if gaps.is_empty() {
                break;
            }
        }
        Some(())
    }

    fn apply(&mut self, write: &Write, skip: u64, out: &mut [u8], depth: usize) -> Option<()> {
        match write.data {
            Data::Bytes(blob) => out.copy_from_slice(&self.capture.bytes(blob.slice(skip, out.len() as u64)?).ok()?),
            Data::Fill(word) => {
                let pattern = word.to_le_bytes().into_iter().cycle().skip((skip % 4) as usize);
                out.iter_mut().zip(pattern).for_each(|(byte, value)| *byte = value);
            }
            Data::Copy(store, from, written) if depth < COPY_DEPTH => {
                self.fill(store, from + skip, out, (written as usize, write.eid), depth + 1)?;
            }
            Data::Undefined => self.doubt(Certainty::Undefined),
            Data::Gpu | Data::Copy(..) => self.doubt(Certainty::Written(write.eid)),
        }
        Some(())
    }

    fn check_shaders(&mut self, store: &Store, range: &Range<u64>, written: Eid, now: Eid) -> Option<()> {
        let runs = &self.writes.shader_runs;
        let last_run = runs[..runs.partition_point(|&run| run < now)].last().copied().unwrap_or(0);
        if last_run > written {
            self.spend(store.exposed.len())?;
            let mut exposed = store.exposed.range(..(range.end, 0));
            if exposed.any(|(&(_, end), &since)| end > range.start && since < last_run) {
                self.doubt(Certainty::MaybeWritten(last_run));
            }
        }
        Some(())
    }

    fn doubt(&mut self, certainty: Certainty) {
        self.certainty = self.certainty.max(certainty);
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        *self.steps = self.steps.saturating_sub(steps as u64);
        (*self.steps > 0).then_some(())
    }
}
