//! Reads wire values from a range of the stream. The interpreter and the typed readers both stand on this.

use alloc::{string::String, vec::Vec};
use core::ops::Range;

use rdc_schema::Variable;

use crate::{
    Blob, Problem,
    chunk::ALIGNMENT,
    limits,
    stream::{Block, Stream},
};

/// What fills a payload that is longer than its fields.
const SLACK: u8 = 0xBB;

/// What layouts can ask about the capture around them.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub version: u64,
    pub release: Option<u32>,
    pub pointer_size: u8,
    pub in_frame: bool,
}

/// The first fault sticks: after it every read gives zero, so a layout is read straight through and checked once.
pub struct Reader<'a> {
    stream: &'a Stream,
    context: Context,
    block: Block,
    position: u64,
    end: u64,
    depth: usize,
    memory_left: u64,
    fault: Option<(u64, Problem)>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(stream: &'a Stream, range: Range<u64>, context: Context) -> Self {
        let block = stream.block_at(range.start).unwrap_or_default();
        let memory_left = limits::CHUNK_MEMORY_BYTES;
        Self { stream, context, block, position: range.start, end: range.end, depth: 0, memory_left, fault: None }
    }

    /// Lowers what its strings and arrays may take in memory.
    pub(crate) fn within(self, memory_left: u64) -> Self {
        Self { memory_left, ..self }
    }

    pub(crate) fn position(&self) -> u64 {
        self.position
    }

    pub(crate) fn remaining(&self) -> u64 {
        self.end - self.position
    }

    pub(crate) fn is_sound(&self) -> bool {
        self.fault.is_none()
    }

    /// Where reading failed, and why.
    pub(crate) fn into_fault(self) -> Option<(u64, Problem)> {
        self.fault
    }

    #[cold]
    pub(crate) fn fail(&mut self, problem: Problem) {
        self.fault.get_or_insert((self.position, problem));
        self.end = self.position;
    }

    pub(crate) fn unknown(&mut self, what: &'static str) {
        self.fail(Problem::UnknownVariant(what));
    }

    pub(crate) fn variable(&self, variable: Variable) -> i64 {
        match variable {
            Variable::Version => self.context.version.try_into().unwrap_or(i64::MAX),
            Variable::Release => self.context.release.map_or(i64::MAX, i64::from),
            Variable::PointerSize => self.context.pointer_size.into(),
            Variable::Remaining => self.remaining().cast_signed(),
            Variable::InFrame => self.context.in_frame.into(),
        }
    }

    #[inline]
    pub(crate) fn bytes<const N: usize>(&mut self) -> [u8; N] {
        if let Some(&bytes) = self.block.from(self.position).first_chunk()
            && self.remaining() >= N as u64
        {
            self.position += N as u64;
            return bytes;
        }
        let mut bytes = [0; N];
        self.fill(&mut bytes);
        bytes
    }

    pub(crate) fn flag(&mut self) -> bool {
        self.bytes() != [0]
    }

    pub(crate) fn u32(&mut self) -> u32 {
        u32::from_le_bytes(self.bytes())
    }

    pub(crate) fn u64(&mut self) -> u64 {
        u64::from_le_bytes(self.bytes())
    }

    pub(crate) fn fill(&mut self, mut out: &mut [u8]) {
        self.pieces(out.len() as u64, &mut |piece| {
            out.split_off_mut(..piece.len()).unwrap_or_default().copy_from_slice(piece)
        });
    }

    /// Hands over the next `length` bytes, as they lie in the stream's blocks.
    pub(crate) fn pieces(&mut self, mut length: u64, take: &mut dyn FnMut(&[u8])) {
        if !self.has(length) {
            return;
        }
        while length > 0 {
            if self.block.from(self.position).is_empty() {
                let Some(block) = self.stream.block_at(self.position) else {
                    return self.fail(self.stream.why_it_ends());
                };
                self.block = block;
            }
            let piece = self.block.from(self.position);
            let piece = &piece[..length.min(piece.len() as u64) as usize];
            take(piece);
            self.position += piece.len() as u64;
            length -= piece.len() as u64;
        }
    }

    fn has(&mut self, length: u64) -> bool {
        if length > self.remaining() {
            self.fail(Problem::PastChunkEnd);
        }
        self.is_sound()
    }

    /// Accounts for `bytes` of memory that the caller is about to fill.
    pub(crate) fn spend(&mut self, bytes: u64) -> bool {
        match self.memory_left.checked_sub(bytes) {
            Some(left) => self.memory_left = left,
            None => {
                self.fail(Problem::Limit { what: "bytes of fields in one chunk", limit: limits::CHUNK_MEMORY_BYTES })
            }
        }
        self.is_sound()
    }

    /// `None` is a null C string.
    pub(crate) fn string(&mut self) -> Option<String> {
        let length = self.u32();
        if length == u32::MAX || !self.has(length.into()) || !self.spend(length.into()) {
            return None;
        }
        let mut bytes = Vec::new();
        self.pieces(length.into(), &mut |piece| bytes.extend_from_slice(piece));
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// An array's length. Every element takes at least a byte, which bounds it.
    pub(crate) fn count(&mut self) -> u64 {
        let count = self.u64();
        if self.has(count) { count } else { 0 }
    }

    pub(crate) fn blob(&mut self) -> Blob {
        let size = self.u64();
        self.skip(self.position.next_multiple_of(ALIGNMENT) - self.position);
        self.skip(size)
    }

    pub(crate) fn raw(&mut self, size: i64) -> Blob {
        self.skip(size.cast_unsigned())
    }

    pub(crate) fn skip(&mut self, size: u64) -> Blob {
        let blob = Blob { offset: self.position, size: if self.has(size) { size } else { 0 } };
        self.position += blob.size;
        blob
    }

    pub(crate) fn repeat(&mut self, count: i64, body: &mut dyn FnMut(&mut Self)) {
        for _ in 0..count {
            let before = self.position;
            body(self);
            if !self.may_repeat(before) {
                break;
            }
        }
    }

    /// A turn that read nothing since `before` is the last, as every later one would read nothing too.
    pub(crate) fn may_repeat(&mut self, before: u64) -> bool {
        const MEMORY_PER_TURN: u64 = 256;
        self.position != before && self.spend(MEMORY_PER_TURN)
    }

    /// Goes one structure deeper. If it returns true, [`ascend`](Self::ascend) must follow.
    pub(crate) fn descend(&mut self) -> bool {
        if self.depth == limits::FIELD_DEPTH {
            self.fail(Problem::Limit { what: "levels of nested fields", limit: limits::FIELD_DEPTH as u64 });
        }
        self.depth += usize::from(self.is_sound());
        self.is_sound()
    }

    pub(crate) fn ascend(&mut self) {
        self.depth -= 1;
    }

    /// Fails unless only slack is left.
    pub(crate) fn expect_end(&mut self) {
        let (start, left) = (self.position, self.remaining());
        let mut is_slack = true;
        while is_slack && self.remaining() > 0 {
            self.pieces(self.remaining().min(4096), &mut |piece| is_slack &= piece.iter().all(|&byte| byte == SLACK));
        }
        if !is_slack {
            self.position = start;
            self.fail(Problem::TrailingBytes(left));
        }
    }
}
