//! The one pass over the stream that finds every chunk, and finds its way back in after damage.

use alloc::{collections::BTreeMap, vec::Vec};
use core::ops::{ControlFlow, Range};

use rdc_calls::{ALIGNMENT, Block, Blocks, Context};
use rdc_schema::Schema;

use crate::{
    ChunkHeader, Error, Finding, Problem, Result,
    fields::{self, Field, Value, Visitor},
    limits,
    stream::Stream,
    system,
};

/// How far from each end of a payload we look for a chunk that a wrong length has swallowed.
const SWALLOW_PROBE_BYTES: u64 = 1024;
const PROGRESS_STEP_BYTES: u64 = 4 << 20;
/// A byte buffer of this size is left out of what the stream keeps.
const BULK_BYTES: u64 = 1024;
/// The strings and arrays of one chunk that are looked through for such buffers. A false count could ask for far more.
const LOOK_BYTES: u64 = 1 << 20;
/// Small chunks are kept in runs of this size, while their blocks are still cached.
const RUN_BYTES: u64 = 64 << 10;

#[derive(Default)]
pub struct Index {
    pub offsets: Vec<u64>,
    pub ids: Vec<u16>,
    /// Where the payload ends, for each chunk whose own length is not to be believed.
    pub repaired: BTreeMap<u32, u64>,
    pub capture_begin: Option<u32>,
    pub findings: Vec<Finding>,
}

/// How far the pass has come.
#[derive(Default)]
pub struct Cursor {
    /// Of the next chunk.
    offset: u64,
    previous: Option<ChunkHeader>,
    reported: u64,
    /// The start of the fields that the stream has not been asked to keep yet.
    unkept: u64,
}

impl Index {
    /// Goes on with the pass, until `pauses` says so between two chunks. Gives whether it has finished.
    pub fn extend(
        &mut self,
        cursor: &mut Cursor,
        (stream, schema, context): (&Stream, &'static Schema, Context),
        report: &mut dyn FnMut() -> ControlFlow<()>,
        pauses: &dyn Fn() -> bool,
    ) -> Result<bool> {
        Indexer { stream, schema, context, report, is_cancelled: false, cursor, index: self }.run(pauses)
    }
}

struct Indexer<'a> {
    stream: &'a Stream,
    schema: &'static Schema,
    context: Context,
    report: &'a mut dyn FnMut() -> ControlFlow<()>,
    is_cancelled: bool,
    cursor: &'a mut Cursor,
    index: &'a mut Index,
}

impl Visitor for Indexer<'_> {
    fn value(&mut self, _: &Field, value: Value, _: Range<u64>) {
        if let Value::Bytes(blob) = value
            && blob.size >= BULK_BYTES
        {
            self.keep_until(blob.offset);
            self.cursor.unkept = blob.offset + blob.size;
            _ = self.reach(self.cursor.unkept);
        }
    }
}

impl Indexer<'_> {
    fn run(mut self, pauses: &dyn Fn() -> bool) -> Result<bool> {
        loop {
            let (offset, mut previous) = (self.cursor.offset, self.cursor.previous.take());
            self.reach(offset)?;
            if let Some(limit) = self.limit() {
                self.index.findings.push(limit.in_stream(offset, None));
                return Ok(true);
            }
            let header = ChunkHeader::read(self.stream, offset).filter(|header| {
                previous.as_ref().is_none_or(|previous| header.shape() == previous.shape())
                    || self.is_convincing(header)
            });
            let next = match header {
                Some(header) => {
                    self.add(&header);
                    self.keep_fields(&header);
                    self.reach(header.payload.end)?;
                    let swallowed = self.swallowed(&header);
                    let header = previous.insert(header);
                    Some(swallowed.map_or(header.next(), |next| self.repair(next, Problem::BadLength(next), offset)))
                }
                None => self.recover(offset, previous.as_ref())?,
            };
            let Some(next) = next else {
                self.keep_until(offset);
                return Ok(true);
            };
            (self.cursor.offset, self.cursor.previous) = (next, previous);
            if pauses() {
                return Ok(false);
            }
        }
    }

    /// Reports progress on the way to `offset`, which can be gigabytes ahead.
    fn reach(&mut self, offset: u64) -> Result<()> {
        while !self.is_cancelled && offset >= self.cursor.reported + PROGRESS_STEP_BYTES {
            if !self.stream.reaches(self.cursor.reported + PROGRESS_STEP_BYTES) {
                break;
            }
            self.cursor.reported += PROGRESS_STEP_BYTES;
            self.is_cancelled = (self.report)().is_break();
        }
        if self.is_cancelled { Err(Error::Cancelled) } else { Ok(()) }
    }

    fn keep_fields(&mut self, header: &ChunkHeader) {
        if header.offset >= self.cursor.unkept + RUN_BYTES {
            self.keep_until(header.offset);
        }
        if header.payload.end - header.payload.start >= BULK_BYTES
            && let Some(layout) = self.schema.layout(header.id)
        {
            let mut reader = self.stream.reader_within(header.payload.clone(), self.context, LOOK_BYTES);
            fields::run(self.schema, layout, &mut reader, Some(self));
        }
    }

    fn keep_until(&mut self, end: u64) {
        self.stream.keep(self.cursor.unkept..end);
        self.cursor.unkept = end;
    }

    fn limit(&self) -> Option<Problem> {
        if self.index.ids.len() > limits::CHUNKS {
            return Some(Problem::Limit { what: "chunks", limit: limits::CHUNKS as u64 });
        }
        (self.index.findings.len() >= limits::REPAIRS)
            .then_some(Problem::Limit { what: "damaged chunks", limit: limits::REPAIRS as u64 })
    }

    fn add(&mut self, header: &ChunkHeader) {
        self.context.in_frame = self.index.capture_begin.is_some();
        if header.id == system::CAPTURE_BEGIN {
            self.index.capture_begin.get_or_insert(self.index.ids.len() as u32);
        }
        self.index.offsets.push(header.offset);
        self.index.ids.push(header.id);
    }

    /// Ends the latest chunk at `end`, whatever its header says.
    fn repair(&mut self, end: u64, problem: Problem, place: u64) -> u64 {
        let chunk = (self.index.ids.len() as u32).checked_sub(1);
        self.index.repaired.extend(chunk.map(|chunk| (chunk, end)));
        self.index.findings.push(problem.in_stream(place, chunk));
        end
    }

    /// A length that is too long often ends on a later header, as most chunks are one or two slots long. Such a chunk
    /// gives itself away by a header of its own thread just after its last field.
    fn swallowed(&self, header: &ChunkHeader) -> Option<u64> {
        let (payload, thread) = (&header.payload, header.thread?.to_le_bytes());
        let slots = |start: u64, end: u64| {
            (start.next_multiple_of(ALIGNMENT)..end.min(payload.end)).step_by(ALIGNMENT as usize)
        };
        let head_end = payload.start + SWALLOW_PROBE_BYTES;
        let tail = slots(payload.end.saturating_sub(SWALLOW_PROBE_BYTES).max(head_end), payload.end);
        let mut block = Block::default();
        let mut has_thread = |slot| {
            if block.from(slot).is_empty() {
                block = self.stream.block_at(slot).unwrap_or_default();
            }
            block.from(slot + 4).starts_with(&thread)
        };
        let mut is_header = |&slot: &u64| (header.callstack.is_some() || has_thread(slot)) && self.convincing_at(slot);
        let suspect = slots(payload.start, head_end).chain(tail).find(&mut is_header)?;

        // A buffer of stale memory can hold chunks too.
        let mut reader = self.stream.reader(payload.start..suspect, self.context);
        fields::run(self.schema, self.schema.layout(header.id)?, &mut reader, None);
        slots(reader.position(), suspect + 1).take_while(|_| reader.is_sound()).find(is_header)
    }

    /// There is no header at `offset`. Gives the next one, if the stream has any.
    fn recover(&mut self, offset: u64, previous: Option<&ChunkHeader>) -> Result<Option<u64>> {
        let is_past_end = self.stream.block_at(offset).is_none();
        if is_past_end && previous.is_none_or(|previous| previous.payload.end <= self.stream.size()) {
            return Ok(None);
        }

        let mut slot = previous.map_or(ALIGNMENT, |previous| previous.payload.start.next_multiple_of(ALIGNMENT));
        while self.stream.block_at(slot).is_some() {
            self.reach(slot)?;
            if self.convincing_at(slot) {
                return Ok(Some(match previous {
                    Some(previous) if slot < offset => self.repair(slot, Problem::BadLength(slot), previous.offset),
                    // Its length may have been too short, or this header lost. A longer payload is harmless in both.
                    _ => self.repair(slot, Problem::BadHeader(slot), offset),
                }));
            }
            slot += ALIGNMENT;
        }
        match previous {
            Some(previous) if is_past_end => _ = self.repair(self.stream.size(), Problem::CutChunk, previous.offset),
            _ => self.index.findings.push(Problem::NoMoreChunks.in_stream(offset, None)),
        }
        Ok(None)
    }

    fn convincing_at(&self, offset: u64) -> bool {
        let has_metadata = |header: &ChunkHeader| header.thread.is_some() || header.timestamp.is_some();
        ChunkHeader::read(self.stream, offset)
            .is_some_and(|header| has_metadata(&header) && self.is_convincing(&header))
    }

    /// Stray bytes can pass for one header, but hardly for a known one that leads to another like it.
    fn is_convincing(&self, header: &ChunkHeader) -> bool {
        let is_known = |header: &ChunkHeader| self.schema.chunks.is_empty() || self.schema.chunk(header.id).is_some();
        is_known(header)
            && match ChunkHeader::read(self.stream, header.next()) {
                Some(next) => is_known(&next) && next.shape() == header.shape(),
                None => self.stream.block_at(header.next()).is_none() && header.payload.end <= self.stream.size(),
            }
    }
}
