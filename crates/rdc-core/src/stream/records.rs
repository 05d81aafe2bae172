//! The stored side of a stream: a run of records, each a `u32` size and one compressed block.

use alloc::{collections::BTreeMap, rc::Rc, vec, vec::Vec};
use core::ops::Range;

use rdc_lz4 as lz4;

#[cfg(feature = "threads")]
use super::read_ahead::{ReadAhead, Stored};
use super::{decoder::Decoder, zstd};
use crate::{
    Finding, Problem, Source, SourceError,
    container::{Codec, Section},
    limits,
};

const SMALL_LZ4_BLOCK: usize = 64 << 10;
const LARGE_LZ4_BLOCK: usize = 1 << 20;
const FIRST_RELEASE_WITH_LARGE_BLOCKS: u32 = 27;
/// What a block that does not compress can grow to.
const LONGEST_RECORD: usize = LARGE_LZ4_BLOCK + LARGE_LZ4_BLOCK / 128;
/// How many places that look like a record are tried in full, when the next one has to be searched for.
const SEARCH_TRIALS: usize = 64;

pub struct Records {
    source: Rc<dyn Source>,
    codec: Codec,
    stored: Range<u64>,
    is_cut: bool,
    block_size: usize,
    /// Where each record found so far begins in the file.
    starts: Vec<u64>,
    /// Where the first record that is not in `starts` begins. At the end of `stored` there is none.
    frontier: u64,
    /// By offset in the file, so that a block that is decoded twice is reported once.
    damage: BTreeMap<u64, Problem>,
    input: Vec<u8>,
    decoder: Decoder,
    #[cfg(feature = "threads")]
    read_ahead: ReadAhead,
}

impl Records {
    pub fn new(source: Rc<dyn Source>, section: &Section, release: Option<u32>) -> Self {
        let mut records = Self {
            source,
            codec: section.codec,
            stored: section.stored.clone(),
            is_cut: section.is_cut,
            block_size: if section.codec == Codec::Zstd { zstd::BLOCK_BYTES } else { LARGE_LZ4_BLOCK },
            starts: Vec::new(),
            frontier: section.stored.start,
            damage: BTreeMap::new(),
            input: Vec::new(),
            decoder: Decoder::new(section.codec),
            #[cfg(feature = "threads")]
            read_ahead: ReadAhead::new(),
        };
        // No field gives the size of LZ4 blocks. The first one shows it, unless it is damaged.
        if section.codec == Codec::Lz4 {
            let is_small = match records.unpack(records.frontier, &[], &mut vec![0; LARGE_LZ4_BLOCK]) {
                Ok(Ok(SMALL_LZ4_BLOCK)) => true,
                Ok(Ok(length) | Err(length)) if length > SMALL_LZ4_BLOCK => false,
                _ => release.is_some_and(|release| release < FIRST_RELEASE_WITH_LARGE_BLOCKS),
            };
            records.block_size = if is_small { SMALL_LZ4_BLOCK } else { LARGE_LZ4_BLOCK };
        }
        records
    }

    pub fn codec(&self) -> Codec {
        self.codec
    }

    pub fn block_size(&self) -> usize {
        self.block_size
    }

    pub fn found(&self) -> usize {
        self.starts.len()
    }

    pub fn is_past_end(&self, number: usize) -> bool {
        number >= self.starts.len() && self.frontier == self.stored.end
    }

    pub fn stored_bytes_seen(&self) -> u64 {
        self.frontier - self.stored.start
    }

    pub fn findings(&self) -> Vec<Finding> {
        self.damage.iter().map(|(offset, problem)| problem.clone().in_file(*offset)).collect()
    }

    /// Whether there is a block `number`. Only for independent blocks, which are found without being decoded.
    pub fn has(&mut self, number: usize) -> bool {
        self.find(number).unwrap_or_else(|error| {
            self.give_up(number, error);
            false
        })
    }

    /// Fills `out` with block `number`, which follows `window`. LZ4 blocks must first be asked for in order.
    pub fn decode(&mut self, number: usize, window: &[u8], out: &mut Vec<u8>) -> Option<()> {
        self.try_decode(number, window, out).unwrap_or_else(|error| {
            self.give_up(number, error);
            None
        })
    }

    /// Ends the stream, because the file failed on the way to block `number`.
    fn give_up(&mut self, number: usize, error: SourceError) {
        self.damage.insert(self.starts.get(number).copied().unwrap_or(self.frontier), error.into());
        self.frontier = self.stored.end;
    }

    fn find(&mut self, number: usize) -> Result<bool, SourceError> {
        while number >= self.starts.len() {
            if self.is_past_end(number) {
                return Ok(false);
            }
            self.advance()?;
        }
        Ok(true)
    }

    fn try_decode(&mut self, number: usize, window: &[u8], out: &mut Vec<u8>) -> Result<Option<()>, SourceError> {
        if !self.find(number)? {
            return Ok(None);
        }
        let start = self.starts[number];
        let next = self.next_after(start)?;
        let unpacked = if next.is_some_and(|next| self.take_decoded(start..next, out)) {
            Ok(out.len())
        } else {
            set_length(out, self.block_size);
            self.unpack(start, window, out)?
        };
        let (Ok(length) | Err(length)) = unpacked;
        let is_last = next.is_none_or(|next| next >= self.stored.end);
        if unpacked.is_ok() && next.is_some() && (length == self.block_size || is_last) {
            out.truncate(length);
            return Ok(Some(()));
        }

        // A record that does not decode may have a wrong size too, so the one after it is searched for.
        if number + 1 == self.starts.len() && self.codec == Codec::Lz4 {
            self.frontier = self.search_after(start)?;
        }
        let is_last = self.is_past_end(number + 1);
        if !(is_last && self.is_cut) {
            self.damage.insert(start, Problem::BadBlock(number as u64 * self.block_size as u64 + length as u64));
        }
        out.truncate(length);
        out.resize(if is_last { length } else { self.block_size }, 0);
        Ok(Some(()))
    }

    /// Finds one more record, without decoding it.
    fn advance(&mut self) -> Result<(), SourceError> {
        let start = self.frontier;
        let most = limits::STREAM_ALLOWANCE_BYTES + limits::EXPANSION * (self.stored.end - self.stored.start);
        let limit = if self.damage.len() >= limits::DAMAGED_BLOCKS {
            Some(Problem::Limit { what: "damaged blocks", limit: limits::DAMAGED_BLOCKS as u64 })
        } else {
            (self.starts.len() as u64 * self.block_size as u64 > most)
                .then_some(Problem::Limit { what: "bytes packed into a file of this size", limit: most })
        };
        if let Some(limit) = limit {
            self.damage.insert(start, limit);
            self.frontier = self.stored.end;
            return Ok(());
        }

        self.starts.push(start);
        self.frontier = match self.next_after(start)? {
            Some(next) if self.codec != Codec::Zstd || self.is_zstd_size_right(start, next)? => next,
            _ => {
                let next = self.search_after(start)?;
                if next < self.stored.end {
                    self.damage
                        .insert(start, Problem::BadBlock((self.starts.len() as u64 - 1) * self.block_size as u64));
                }
                next
            }
        };
        Ok(())
    }

    /// Where the record at `start` says that it ends, if that could be so.
    fn next_after(&self, start: u64) -> Result<Option<u64>, SourceError> {
        if self.codec == Codec::Raw {
            return Ok(Some(self.stored.end.min(start + self.block_size as u64)));
        }
        let next = record_size(&self.read(start, 4)?).map(|size| start + 4 + size as u64);
        Ok(next.filter(|&next| next <= self.stored.end))
    }

    /// A record is decoded for this only if no other seems to follow it.
    fn is_zstd_size_right(&mut self, start: u64, next: u64) -> Result<bool, SourceError> {
        Ok(next == self.stored.end
            || self.read(next + 4, 4)? == zstd::MAGIC
            || self.unpack(start, &[], &mut vec![0; zstd::BLOCK_BYTES])?.is_ok())
    }

    /// The first record after the damaged one at `start`, or the end of the section.
    fn search_after(&mut self, start: u64) -> Result<u64, SourceError> {
        let mut out = vec![0; self.block_size];
        let nearby = self.read(start, 2 * LONGEST_RECORD + 12)?;
        let is_end = |at: usize| start + at as u64 == self.stored.end;
        let looks_like_record = |&at: &usize| {
            let next = nearby.get(at..).and_then(record_size).map(|size| at + 4 + size);
            match self.codec {
                Codec::Zstd => next.is_some() && nearby[at + 4..].starts_with(&zstd::MAGIC),
                _ => next.is_some_and(|next| is_end(next) || nearby.get(next..).and_then(record_size).is_some()),
            }
        };
        let claimed = record_size(&nearby).map(|size| 4 + size);
        let candidates: Vec<_> =
            claimed.into_iter().chain(5..nearby.len()).filter(looks_like_record).take(SEARCH_TRIALS).collect();
        for &at in &candidates {
            let offset = start + at as u64;
            if let Ok(length) = self.unpack(offset, &[0; lz4::WINDOW_BYTES], &mut out)?
                && (length == self.block_size || self.next_after(offset)? == Some(self.stored.end))
            {
                return Ok(offset);
            }
        }
        // The next record may be damaged as well.
        Ok(claimed.filter(|at| candidates.contains(at)).map_or(self.stored.end, |at| start + at as u64))
    }

    /// How many bytes of `out` the record at `start` fills: `Ok` if it is sound, `Err` for what came before its damage.
    fn unpack(&mut self, start: u64, window: &[u8], out: &mut [u8]) -> Result<Result<usize, usize>, SourceError> {
        let end = self.next_after(start)?.unwrap_or(self.stored.end.min(start + LONGEST_RECORD as u64));
        if self.codec == Codec::Raw {
            let length = (end - start) as usize;
            return self.source.read_at(start, &mut out[..length]).map(|()| Ok(length));
        }
        if end <= start + 4 {
            return Ok(Err(0));
        }
        let length = (end - start - 4) as usize;
        if self.input.len() < length {
            set_length(&mut self.input, length.next_power_of_two());
        }
        let input = &mut self.input[..length];
        self.source.read_at(start + 4, input)?;
        let window = if self.codec == Codec::Lz4 { window } else { &[] };
        Ok(self.decoder.decode(input, window, out))
    }

    /// Puts the block of `record` in `out` and gives true, if another thread has decoded it.
    #[cfg(feature = "threads")]
    fn take_decoded(&mut self, record: Range<u64>, out: &mut Vec<u8>) -> bool {
        // A failed read is reported if the reader comes to that record.
        let read = |start: u64| {
            let size = record_size(&self.source.read_up_to(start, 4).ok()?)?;
            let end = Some(start + 4 + size as u64).filter(|&end| end <= self.stored.end)?;
            Some(Stored { input: self.source.read_up_to(start + 4, size).ok()?, end })
        };
        self.codec == Codec::Zstd && self.read_ahead.take(record, out, &read)
    }

    #[cfg(not(feature = "threads"))]
    fn take_decoded(&mut self, _: Range<u64>, _: &mut Vec<u8>) -> bool {
        false
    }

    fn read(&self, start: u64, length: usize) -> Result<Vec<u8>, SourceError> {
        self.source.read_up_to(start, self.stored.end.saturating_sub(start).min(length as u64) as usize)
    }
}

/// Keeps nothing. Built for size, as the page is, `resize` would write a byte at a time.
fn set_length(bytes: &mut Vec<u8>, length: usize) {
    if bytes.len() != length {
        *bytes = vec![0; length];
    }
}

fn record_size(bytes: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.first_chunk()?) as usize).filter(|size| (1..=LONGEST_RECORD).contains(size))
}
