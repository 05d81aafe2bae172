//! A buffer's bytes at any event, as far as uploads, fills and copies decide them.

use alloc::{collections::BTreeMap, vec, vec::Vec};
use core::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Contents, READ_BYTES};
use crate::{Blob, Capture, Error, ResourceId, Result, frame::Eid};

/// How many copies one read follows. The bytes behind any further ones count as the GPU's.
const COPIES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Buffer {
    pub id: ResourceId,
    /// The largest, if the frame resizes it.
    pub size: u64,
    /// The size of an element of a D3D11 structured buffer, or 0.
    pub stride: u32,
    /// The memory object or heap that it lies in, and where.
    pub memory: Option<(ResourceId, u64)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BufferBytes {
    /// Fewer than were asked for, if the buffer ends sooner.
    pub bytes: Vec<u8>,
    /// The capture does not hold some of them. Those are zero.
    pub has_gaps: bool,
    /// The last event at which the GPU may have changed some of them. They are then as they were without it.
    pub stale_since: Option<Eid>,
    /// The last event that set some of them. `None` if all are from the frame's start.
    pub written_by: Option<Eid>,
}

/// Bytes that the program wrote during the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Upload {
    pub eid: Eid,
    /// In a buffer. For a texture it is 0.
    pub offset: u64,
    pub data: Blob,
}

#[derive(Clone, Debug)]
pub(super) struct Write {
    /// 0 before the frame.
    pub eid: Eid,
    pub range: Range<u64>,
    pub source: Source,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Source {
    /// From this offset in the stream.
    Data(u64),
    /// From this offset in other memory.
    Copy(ResourceId, u64),
    /// The first so many of these bytes, repeated.
    Fill([u8; 16], u8),
    Undefined,
    Gpu,
}

/// A part of the answer that is still to be found.
struct Wanted {
    store: ResourceId,
    range: Range<u64>,
    /// How many of the store's writes count.
    writes: usize,
    /// Where it goes in the answer.
    at: usize,
}

impl Contents {
    /// At most `size` bytes from `offset`, as they are after the event `eid`. Event 0 is the frame's start.
    pub fn buffer_bytes(
        &self,
        capture: &Capture,
        id: ResourceId,
        offset: u64,
        size: u64,
        eid: Eid,
    ) -> Result<BufferBytes> {
        let (store, range) = self.place(id, offset, size);
        let size =
            if self.buffers.contains_key(&id) || self.memories.contains_key(&id) { range.end - range.start } else { 0 };
        if size > READ_BYTES {
            return Err(Error::TooLarge { what: "the part of the buffer", size, limit: READ_BYTES });
        }
        let mut found = BufferBytes { bytes: vec![0; size as usize], has_gaps: size == 0, ..BufferBytes::default() };
        let writes = self.writes_to(store).partition_point(|write| write.eid <= eid);
        let (mut queue, mut copies) = (vec![Wanted { store, range, writes, at: 0 }], 0);
        while let Some(wanted) = queue.pop().filter(|_| size > 0) {
            // The latest write wins, so go back in time until no gap is left.
            let mut gaps = BTreeMap::from([(wanted.range.start, wanted.range.end)]);
            for (index, write) in self.writes_to(wanted.store)[..wanted.writes].iter().enumerate().rev() {
                while let Some(part) = last_gap_in(&gaps, &write.range) {
                    let (at, skipped) =
                        (wanted.at + (part.start - wanted.range.start) as usize, part.start - write.range.start);
                    let out = &mut found.bytes[at..][..(part.end - part.start) as usize];
                    match write.source {
                        Source::Data(start) => read_into(capture, start + skipped, out)?,
                        Source::Fill(pattern, length) => {
                            let repeated =
                                pattern[..length.into()].iter().cycle().skip((skipped % u64::from(length)) as usize);
                            out.iter_mut().zip(repeated).for_each(|(byte, value)| *byte = *value);
                        }
                        Source::Undefined => found.has_gaps = true,
                        Source::Copy(store, start) if copies < COPIES => {
                            let until = self.writes_to(store).partition_point(|other| other.eid <= write.eid);
                            let writes = if store == wanted.store { index } else { until };
                            let range = start + skipped..start + skipped + out.len() as u64;
                            queue.push(Wanted { store, range, writes, at });
                            copies += 1;
                        }
                        Source::Copy(..) | Source::Gpu => {
                            found.stale_since = found.stale_since.max(Some(write.eid));
                            break;
                        }
                    }
                    found.written_by = found.written_by.max(Some(write.eid).filter(|&eid| eid > 0));
                    close_gap(&mut gaps, part);
                }
                if gaps.is_empty() {
                    break;
                }
            }
            found.has_gaps |= !gaps.is_empty();
        }
        Ok(found)
    }

    /// Notes the events at which shaders, queries and the like may write to buffers, for [`BufferBytes::stale_since`].
    /// Other resources, and events whose effect on the buffer is known already, are passed over.
    pub fn add_gpu_writes(&mut self, writes: impl IntoIterator<Item = (ResourceId, Eid)>) {
        let mut added: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (id, eid) in writes.into_iter().filter(|(id, _)| self.buffers.contains_key(id)) {
            let (store, range) = self.place(id, 0, u64::MAX);
            if self.writes_to(store).binary_search_by_key(&eid, |write| write.eid).is_err() {
                added.entry(store).or_default().push(Write { eid, range, source: Source::Gpu });
            }
        }
        for (store, added) in added {
            let writes = self.writes.entry(store).or_default();
            writes.extend(added);
            writes.sort_by_key(|write| write.eid);
        }
    }

    /// What the program wrote to a buffer or texture during the frame, in order.
    pub fn uploads(&self, id: ResourceId) -> impl Iterator<Item = Upload> {
        self.data_writes(id).filter(|upload| upload.eid > 0)
    }

    pub(super) fn data_writes(&self, id: ResourceId) -> impl Iterator<Item = Upload> {
        let (store, whole) = self.place(id, 0, u64::MAX);
        self.writes_to(store).iter().filter_map(move |write| {
            let (Source::Data(start), part) = (write.source, overlap(&write.range, &whole)?) else { return None };
            let data = Blob { offset: start + (part.start - write.range.start), size: part.end - part.start };
            Some(Upload { eid: write.eid, offset: part.start - whole.start, data })
        })
    }

    fn writes_to(&self, store: ResourceId) -> &[Write] {
        self.writes.get(&store).map_or(&[], Vec::as_slice)
    }

    /// What holds a range of a resource, and the range there, cut at the resource's end.
    pub(super) fn place(&self, id: ResourceId, offset: u64, size: u64) -> (ResourceId, Range<u64>) {
        let buffer = self.buffer(id);
        let length = buffer.map(|buffer| buffer.size).or_else(|| self.memories.get(&id).copied()).unwrap_or(u64::MAX);
        let (store, base) = buffer.and_then(|buffer| buffer.memory).unwrap_or((id, 0));
        let [start, end] = [offset, offset.saturating_add(size)].map(|at| base.saturating_add(at.min(length)));
        (store, start..end)
    }
}

fn overlap(one: &Range<u64>, other: &Range<u64>) -> Option<Range<u64>> {
    Some(one.start.max(other.start)..one.end.min(other.end)).filter(|both| !both.is_empty())
}

fn last_gap_in(gaps: &BTreeMap<u64, u64>, range: &Range<u64>) -> Option<Range<u64>> {
    let (&start, &end) = gaps.range(..range.end).next_back()?;
    overlap(&(start..end), range)
}

/// `part` is inside one gap.
fn close_gap(gaps: &mut BTreeMap<u64, u64>, part: Range<u64>) {
    let Some((&start, &end)) = gaps.range(..=part.start).next_back() else { return };
    gaps.remove(&start);
    gaps.extend([(start, part.start), (part.end, end)].into_iter().filter(|(start, end)| start < end));
}

pub(super) fn read_into(capture: &Capture, offset: u64, mut out: &mut [u8]) -> Result<()> {
    capture.pieces(Blob { offset, size: out.len() as u64 }, &mut |piece| {
        if let Some(part) = out.split_off_mut(..piece.len()) {
            part.copy_from_slice(piece);
        }
    })
}
