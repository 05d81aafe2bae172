//! Puts a range of a store together from its log, the latest write first.

use alloc::vec;
use core::ops::Range;

use super::{Certainty, Data, ENTRIES, Held, Span, Store, Write, Writes};
use crate::{Capture, ResourceId, frame::Eid, range_log::overlap};

/// Copies of copies are followed this far.
const COPY_DEPTH: usize = 16;
/// What finding one write costs, beside a byte that is read.
const LOOKUP_STEPS: u64 = 4;

/// Gives the last draw or dispatch before an event that can write some bytes, which have been exposed to shaders.
pub type LastWriter<'a> = &'a dyn Fn(&Span, Eid) -> Option<Eid>;

impl Writes {
    /// `steps` is how many bytes and log entries it may still touch.
    pub(super) fn search_with(
        &self,
        capture: &Capture,
        span: Span,
        eid: Eid,
        last_writer: LastWriter,
        steps: &mut u64,
    ) -> Option<Held> {
        let size = span.range.end - span.range.start;
        *steps = steps.checked_sub(size).filter(|_| self.entries < ENTRIES || eid <= self.eid)?;
        let mut bytes = vec![0; size as usize];
        let log = self.stores.get(&span.store).map_or(&[][..], |store| store.log.entries());
        let now = Moment { store: span.store, writes: log.partition_point(|write| write.value.eid < eid), eid };
        let mut search = Search { writes: self, capture, last_writer, steps, depth: 0 };
        let certainty = search.fill(now, span.range.start, &mut bytes)?;
        Some(Held { bytes, certainty })
    }
}

/// A store after so many of its writes, and just before an event.
#[derive(Clone, Copy)]
struct Moment {
    store: ResourceId,
    writes: usize,
    eid: Eid,
}

/// Bytes that none but a store's first `writes` can have written.
struct Gap {
    range: Range<u64>,
    writes: usize,
}

struct Search<'a> {
    writes: &'a Writes,
    capture: &'a Capture,
    last_writer: LastWriter<'a>,
    steps: &'a mut u64,
    /// How many copies lead here.
    depth: usize,
}

impl Search<'_> {
    /// Fills `out` from `start` in a store.
    fn fill(&mut self, now: Moment, start: u64, out: &mut [u8]) -> Option<Certainty> {
        let empty = Store::default();
        let store = self.writes.stores.get(&now.store).unwrap_or(&empty);
        let mut certainty = Certainty::Exact;
        let mut gaps = vec![Gap { range: start..start + out.len() as u64, writes: now.writes }];
        while let Some(gap) = gaps.pop() {
            if gap.range.is_empty() {
                continue;
            }
            *self.steps = self.steps.checked_sub(LOOKUP_STEPS)?;
            let Some(index) = store.log.last_overlap(gap.writes, &gap.range) else {
                certainty = certainty.max(Certainty::Undefined).max(self.after_shaders(store, gap.range, 0, now));
                continue;
            };
            let entry = &store.log.entries()[index];
            let part = overlap(&gap.range, &entry.range);
            gaps.push(Gap { range: part.end..gap.range.end, writes: index });
            gaps.push(Gap { range: gap.range.start..part.start, writes: index });

            let out = &mut out[(part.start - start) as usize..(part.end - start) as usize];
            certainty = certainty.max(self.apply(&entry.value, part.start - entry.range.start, out)?);
            certainty = certainty.max(self.after_shaders(store, part, entry.value.eid, now));
        }
        Some(certainty)
    }

    /// Fills `out` with what a write left, from `skip` bytes into it.
    fn apply(&mut self, write: &Write, skip: u64, out: &mut [u8]) -> Option<Certainty> {
        match write.data {
            Data::Bytes(blob) => out.copy_from_slice(&self.capture.bytes(blob.slice(skip, out.len() as u64)?).ok()?),
            Data::Fill(pattern) => pattern.repeat(skip, out),
            Data::Copy { store, offset, writes } if self.depth < COPY_DEPTH => {
                self.depth += 1;
                let source =
                    self.fill(Moment { store, writes: writes as usize, eid: write.eid }, offset + skip, out)?;
                self.depth -= 1;
                // Whatever wrote the source, it is the copy that writes these bytes.
                return Some(match source {
                    Certainty::MaybeWritten(_) => Certainty::MaybeWritten(write.eid),
                    Certainty::Written(_) => Certainty::Written(write.eid),
                    known => known,
                });
            }
            Data::Undefined => return Some(Certainty::Undefined),
            Data::Gpu | Data::Copy { .. } => return Some(Certainty::Written(write.eid)),
        }
        Some(Certainty::Exact)
    }

    /// Whether shaders may have changed a range since event `written`.
    fn after_shaders(&self, store: &Store, range: Range<u64>, written: Eid, now: Moment) -> Certainty {
        let Some(last_run) = self.writes.last_run(now.eid).filter(|&run| run > written) else {
            return Certainty::Exact;
        };
        if store.exposed.overlapping_while(range.clone(), |&since| since < last_run).next().is_none() {
            return Certainty::Exact;
        }
        let writer = (self.last_writer)(&Span { store: now.store, range }, now.eid);
        writer.filter(|&writer| writer > written).map_or(Certainty::Exact, Certainty::MaybeWritten)
    }
}
