//! The parts of a stream that lie between its large byte buffers.
//!
//! A capture is nearly all textures and buffers, and the fields that describe them are a thousandth of it. With those
//! in memory, a later pass over every chunk decompresses nothing.

use alloc::{rc::Rc, vec::Vec};

use rdc_calls::Block;

/// What is kept may take this much, and then one byte for each [`STREAM_BYTES_PER_BYTE`] that the stream has reached.
const ALLOWANCE_BYTES: u64 = 6 << 20;
const STREAM_BYTES_PER_BYTE: u64 = 64;
const MOST_BYTES: u64 = 96 << 20;
const BYTES_PER_RUN: u64 = 96;

#[derive(Default)]
pub struct Kept {
    /// In order, and with no overlap.
    runs: Vec<Block>,
    bytes: u64,
}

impl Kept {
    pub fn has_room(&self, start: u64, length: u64) -> bool {
        let is_next = self.runs.last().is_none_or(|last| last.end() <= start);
        is_next && self.bytes + length <= MOST_BYTES.min(ALLOWANCE_BYTES + start / STREAM_BYTES_PER_BYTE)
    }

    pub fn add(&mut self, start: u64, bytes: Vec<u8>) {
        self.bytes += bytes.len() as u64 + BYTES_PER_RUN;
        self.runs.push(Block { start, bytes: Rc::new(bytes) });
    }

    pub fn at(&self, offset: u64) -> Option<&Block> {
        // The search is by `start`, because `end` follows a pointer.
        let begun = self.runs.partition_point(|run| run.start <= offset);
        self.runs[..begun].last().filter(|run| offset < run.end())
    }
}
