//! A section's decompressed bytes, readable at any offset without holding them all.
//!
//! The stream is a run of equal blocks, found in order as reads first reach them. Recent blocks are cached, and chunks'
//! fields are [`Kept`]. An LZ4 block needs the end of the one before, so going back starts from the nearest of the
//! [`Checkpoints`]. zstd blocks are independent, so only those that are read are decoded, and `read_ahead` spreads a
//! run of them over the cores.
//!
//! Reading never fails: a damaged block keeps its place, filled up with zeros, and is noted in [`Stream::findings`].

mod checkpoints;
mod decoder;
mod kept;
#[cfg(feature = "threads")]
mod read_ahead;
mod records;
mod zstd;

use alloc::{collections::VecDeque, rc::Rc, vec::Vec};
use core::{cell::RefCell, ops::Range};

use rdc_calls::{Block, Blocks, Cause, Context, Limits, Reader};
use rdc_lz4 as lz4;

use self::{checkpoints::Checkpoints, kept::Kept, records::Records};
use crate::{
    Finding, Problem, Source,
    container::{Codec, Section},
    limits,
};

const CACHE_BYTES: usize = 8 << 20;

pub struct Stream(RefCell<State>);

struct State {
    records: Records,
    checkpoints: Checkpoints,
    kept: Kept,
    /// Block numbers and their bytes, the most recently used first.
    cache: VecDeque<(usize, Rc<Vec<u8>>)>,
}

impl Stream {
    pub fn new(source: Rc<dyn Source>, section: &Section, release: Option<u32>) -> Self {
        let records = Records::new(source, section, release);
        let state =
            State { records, checkpoints: Checkpoints::default(), kept: Kept::default(), cache: VecDeque::new() };
        Self(RefCell::new(state))
    }

    /// A reader of `range`, within the limits of one chunk.
    pub fn reader(&self, range: Range<u64>, context: Context) -> Reader<'_> {
        self.reader_within(range, context, limits::CHUNK_MEMORY_BYTES)
    }

    /// A reader whose strings and arrays may take `memory_bytes`.
    pub fn reader_within(&self, range: Range<u64>, context: Context, memory_bytes: u64) -> Reader<'_> {
        Reader::new(self, range, context, Limits { depth: limits::FIELD_DEPTH, memory_bytes })
    }

    /// Fails with the fault of `reader`, which has read a part of `chunk` or of no chunk.
    pub fn outcome(&self, reader: &Reader, chunk: Option<u32>) -> Result<(), Finding> {
        let Some(fault) = reader.fault() else { return Ok(()) };
        let problem = match fault.cause {
            Cause::EndOfStream => self.why_it_ends(),
            Cause::PastEnd => Problem::PastChunkEnd,
            Cause::TrailingBytes(count) => Problem::TrailingBytes(count),
            Cause::UnknownLink(s_type) => Problem::UnknownLink(s_type),
            Cause::UnknownVariant(what) => Problem::UnknownVariant(what),
            Cause::TooDeep => Problem::Limit { what: "levels of nested fields", limit: limits::FIELD_DEPTH as u64 },
            Cause::TooLarge => {
                Problem::Limit { what: "bytes of fields in one chunk", limit: limits::CHUNK_MEMORY_BYTES }
            }
        };
        Err(problem.in_stream(fault.offset, chunk))
    }

    /// Whether it has a byte at `offset`. Of independent blocks, only the last has to be decoded to tell.
    pub fn reaches(&self, offset: u64) -> bool {
        let is_before_last = {
            let records = &mut self.0.borrow_mut().records;
            let next = usize::try_from(offset / records.block_size() as u64 + 1);
            records.codec() != Codec::Lz4 && next.is_ok_and(|next| records.has(next))
        };
        is_before_last || self.block_at(offset).is_some()
    }

    /// Holds `range` in memory from now on, if there is room. Ranges must come in order.
    pub fn keep(&self, range: Range<u64>) {
        if range.is_empty() || !self.0.borrow().kept.has_room(range.start, range.end - range.start) {
            return;
        }
        let mut bytes = Vec::with_capacity((range.end - range.start) as usize);
        while let offset = range.start + bytes.len() as u64
            && offset < range.end
            && let Some(block) = self.block_at(offset)
        {
            bytes.extend_from_slice(&block.from(offset)[..(block.end().min(range.end) - offset) as usize]);
        }
        self.0.borrow_mut().kept.add(range.start, bytes);
    }

    /// Its length. The first call reads whatever no read has reached yet.
    pub fn size(&self) -> u64 {
        let mut state = self.0.borrow_mut();
        // No block has this number, so looking for it finds them all.
        state.block(usize::MAX);
        let last = state.records.found().saturating_sub(1);
        last as u64 * state.records.block_size() as u64 + state.block(last).map_or(0, |bytes| bytes.len() as u64)
    }

    /// How many stored bytes the blocks found so far take.
    pub fn stored_bytes_seen(&self) -> u64 {
        self.0.borrow().records.stored_bytes_seen()
    }

    /// What to tell of a read that found no block.
    fn why_it_ends(&self) -> Problem {
        let mut problems = self.findings().into_iter().map(|finding| finding.problem);
        problems.find(|problem| matches!(problem, Problem::Source(_))).unwrap_or(Problem::CutChunk)
    }

    /// The damage met so far.
    pub fn findings(&self) -> Vec<Finding> {
        self.0.borrow().records.findings()
    }
}

impl Blocks for Stream {
    fn block_at(&self, offset: u64) -> Option<Block> {
        let mut state = self.0.borrow_mut();
        let shift = state.records.block_size().trailing_zeros();
        let number = usize::try_from(offset >> shift).ok()?;
        let bytes = match state.cache.front() {
            Some((latest, bytes)) if *latest == number => bytes.clone(),
            _ if let Some(run) = state.kept.at(offset) => return Some(run.clone()),
            _ => state.block(number)?,
        };
        Some(Block { start: (number as u64) << shift, bytes }).filter(|block| offset < block.end())
    }
}

impl State {
    fn block(&mut self, number: usize) -> Option<Rc<Vec<u8>>> {
        if let Some(at) = self.cache.iter().position(|entry| entry.0 == number) {
            let entry = self.cache.remove(at)?;
            self.cache.push_front(entry);
            return Some(self.cache[0].1.clone());
        }
        if self.records.is_past_end(number) {
            return None;
        }
        if self.records.codec() != Codec::Lz4 {
            return self.decode(number, &[]);
        }

        let cached = self.cache.iter().filter(|entry| entry.0 < number).map(|(at, bytes)| (at + 1, bytes.clone()));
        let (first, mut before) =
            cached.chain(self.checkpoints.nearest(number)).max_by_key(|start| start.0).unwrap_or_default();
        for at in first..=number {
            before = self.decode(at, lz4::window(&before))?;
            self.checkpoints.offer(at + 1, self.records.block_size(), lz4::window(&before));
            // Blocks that are only passed through go first, so that a long seek does not empty the cache.
            if at < number && self.cache.len() > 2 {
                self.cache.rotate_left(1);
            }
        }
        Some(before)
    }

    fn decode(&mut self, number: usize, window: &[u8]) -> Option<Rc<Vec<u8>>> {
        let is_full = self.cache.len() * self.records.block_size() >= CACHE_BYTES;
        let unused = self.cache.iter().rposition(|entry| Rc::strong_count(&entry.1) == 1).filter(|_| is_full);
        let mut bytes = unused.and_then(|at| Rc::into_inner(self.cache.remove(at)?.1)).unwrap_or_default();
        self.records.decode(number, window, &mut bytes)?;
        self.cache.push_front((number, Rc::new(bytes)));
        Some(self.cache[0].1.clone())
    }
}
