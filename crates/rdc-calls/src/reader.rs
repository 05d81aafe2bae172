//! Reads wire values from a range of the stream. The interpreter and the typed readers both stand on this.

use alloc::{string::String, vec::Vec};
use core::ops::Range;

use rdc_schema::Variable;

use crate::{Blob, Block, Blocks};

/// Chunks and byte buffers begin at multiples of this in the stream.
pub const ALIGNMENT: u64 = 64;

/// What fills a payload that is longer than its fields.
const SLACK: u8 = 0xBB;

/// What layouts can ask about the capture around them.
#[derive(Clone, Copy, Default)]
pub struct Context {
    /// The frame section's version.
    pub version: u64,
    /// The release of RenderDoc that wrote the capture: 43 for v1.43.
    pub release: Option<u32>,
    /// In bytes, on the capturing machine.
    pub pointer_size: u8,
    /// Whether the chunk comes after `CaptureBegin`.
    pub in_frame: bool,
}

/// What one payload may ask of a [`Reader`].
#[derive(Clone, Copy)]
pub struct Limits {
    /// Structures within structures, pNext chains included.
    pub depth: usize,
    /// What its strings and arrays may take in memory.
    pub memory_bytes: u64,
}

/// Where a [`Reader`] failed, and why.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    /// In the stream.
    pub offset: u64,
    /// What was wrong there.
    pub cause: Cause,
}

/// Why a [`Reader`] failed.
#[derive(Clone, Copy, Debug)]
pub enum Cause {
    /// The stream ends inside the payload.
    EndOfStream,
    /// A field runs past the end of the payload.
    PastEnd,
    /// This many bytes follow the last field.
    TrailingBytes(u64),
    /// A pNext chain holds a structure of this unknown type.
    UnknownLink(u32),
    /// The layout has no branch for a value. The text says what kind of value.
    UnknownVariant(&'static str),
    /// The fields nest deeper than [`Limits::depth`].
    TooDeep,
    /// The fields need more than [`Limits::memory_bytes`].
    TooLarge,
}

/// After its first fault a reader returns zeros, so a layout is read straight through and checked once.
// The small methods are `#[inline]` for the interpreter, which is in another crate.
pub struct Reader<'a> {
    stream: &'a dyn Blocks,
    context: Context,
    block: Block,
    position: u64,
    end: u64,
    depth_left: usize,
    memory_left: u64,
    fault: Option<Fault>,
}

impl<'a> Reader<'a> {
    /// A reader of `range` in `stream`.
    #[inline]
    pub fn new(stream: &'a dyn Blocks, range: Range<u64>, context: Context, limits: Limits) -> Self {
        Self {
            stream,
            context,
            block: stream.block_at(range.start).unwrap_or_default(),
            position: range.start,
            end: range.end,
            depth_left: limits.depth,
            memory_left: limits.memory_bytes,
            fault: None,
        }
    }

    /// The offset in the stream of the next byte.
    #[inline]
    pub fn position(&self) -> u64 {
        self.position
    }

    #[inline]
    fn remaining(&self) -> u64 {
        self.end - self.position
    }

    /// Whether there has been no fault.
    #[inline]
    pub fn is_sound(&self) -> bool {
        self.fault.is_none()
    }

    /// The first fault, if there has been one.
    #[inline]
    pub fn fault(&self) -> Option<Fault> {
        self.fault
    }

    /// Ends reading here, unless it has failed already.
    #[cold]
    pub fn fail(&mut self, cause: Cause) {
        self.fault.get_or_insert(Fault { offset: self.position, cause });
        self.end = self.position;
    }

    /// Fails because the layout has no branch for a value of `what`.
    pub fn unknown(&mut self, what: &'static str) {
        self.fail(Cause::UnknownVariant(what));
    }

    /// What `variable` stands for in the schema's expressions.
    pub fn variable(&self, variable: Variable) -> i64 {
        match variable {
            Variable::Version => self.context.version.try_into().unwrap_or(i64::MAX),
            Variable::Release => self.context.release.map_or(i64::MAX, i64::from),
            Variable::PointerSize => self.context.pointer_size.into(),
            Variable::Remaining => self.remaining().cast_signed(),
            Variable::InFrame => self.context.in_frame.into(),
        }
    }

    /// The next `N` bytes.
    #[inline]
    pub fn bytes<const N: usize>(&mut self) -> [u8; N] {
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

    /// A one-byte bool.
    #[inline]
    pub fn flag(&mut self) -> bool {
        self.bytes() != [0]
    }

    /// A little-endian `u32`.
    #[inline]
    pub fn u32(&mut self) -> u32 {
        u32::from_le_bytes(self.bytes())
    }

    /// A little-endian `u64`.
    #[inline]
    pub fn u64(&mut self) -> u64 {
        u64::from_le_bytes(self.bytes())
    }

    fn fill(&mut self, mut out: &mut [u8]) {
        self.pieces(out.len() as u64, &mut |piece| {
            out.split_off_mut(..piece.len()).unwrap_or_default().copy_from_slice(piece)
        });
    }

    /// Hands over the next `length` bytes, as they lie in the stream's blocks.
    pub fn pieces(&mut self, mut length: u64, take: &mut dyn FnMut(&[u8])) {
        if !self.has(length) {
            return;
        }
        while length > 0 {
            if self.block.from(self.position).is_empty() {
                let Some(block) = self.stream.block_at(self.position) else {
                    return self.fail(Cause::EndOfStream);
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

    #[inline]
    fn has(&mut self, length: u64) -> bool {
        if length > self.remaining() {
            self.fail(Cause::PastEnd);
        }
        self.is_sound()
    }

    /// Accounts for `bytes` of memory that the caller is about to fill.
    #[inline]
    pub fn spend(&mut self, bytes: u64) -> bool {
        match self.memory_left.checked_sub(bytes) {
            Some(left) => self.memory_left = left,
            None => self.fail(Cause::TooLarge),
        }
        self.is_sound()
    }

    /// `None` is a null C string.
    pub fn string(&mut self) -> Option<String> {
        let length = self.u32();
        if length == u32::MAX || !self.has(length.into()) || !self.spend(length.into()) {
            return None;
        }
        let mut bytes = Vec::new();
        self.pieces(length.into(), &mut |piece| bytes.extend_from_slice(piece));
        Some(String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
    }

    /// An array's length. Every element takes at least a byte, which bounds it.
    #[inline]
    pub fn count(&mut self) -> u64 {
        let count = self.u64();
        if self.has(count) { count } else { 0 }
    }

    /// A byte buffer: its size, padding and bytes. The bytes are not read.
    pub fn blob(&mut self) -> Blob {
        let size = self.u64();
        self.skip(self.position.next_multiple_of(ALIGNMENT) - self.position);
        self.skip(size)
    }

    /// A byte buffer whose size an expression gives.
    pub fn raw(&mut self, size: i64) -> Blob {
        self.skip(size.cast_unsigned())
    }

    /// Passes over `size` bytes, and gives their range.
    #[inline]
    pub fn skip(&mut self, size: u64) -> Blob {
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

    /// Reads an array's count, and calls `read` for each element. Not generic, because hundreds of element types
    /// share it.
    pub(crate) fn elements(&mut self, size_in_memory: usize, read: &mut dyn FnMut(&mut Self)) {
        let count = self.count();
        if self.spend(count.saturating_mul(size_in_memory as u64)) && self.descend() {
            for _ in 0..count {
                read(self);
                if !self.is_sound() {
                    break;
                }
            }
            self.ascend();
        }
    }

    /// A turn that read nothing since `before` is the last, as every later one would read nothing too.
    pub fn may_repeat(&mut self, before: u64) -> bool {
        const MEMORY_PER_TURN: u64 = 256;
        self.position != before && self.spend(MEMORY_PER_TURN)
    }

    /// Goes one structure deeper. If it returns true, [`ascend`](Self::ascend) must follow.
    #[inline]
    pub fn descend(&mut self) -> bool {
        if self.depth_left == 0 {
            self.fail(Cause::TooDeep);
        }
        self.depth_left -= usize::from(self.is_sound());
        self.is_sound()
    }

    /// Leaves a structure.
    #[inline]
    pub fn ascend(&mut self) {
        self.depth_left += 1;
    }

    /// Fails unless only slack is left.
    pub fn expect_end(&mut self) {
        let start = self.position;
        let left = self.remaining();
        let mut is_slack = true;
        while is_slack && self.remaining() > 0 {
            self.pieces(self.remaining().min(4096), &mut |piece| is_slack &= piece.iter().all(|&byte| byte == SLACK));
        }
        if !is_slack {
            self.position = start;
            self.fail(Cause::TrailingBytes(left));
        }
    }
}
