//! The decompressed bytes that a [`Reader`](crate::Reader) reads.

use alloc::{rc::Rc, vec::Vec};

/// A stream that is held in memory a stretch at a time.
pub trait Blocks {
    /// A stretch that holds `offset`, or `None` past the end.
    fn block_at(&self, offset: u64) -> Option<Block>;
}

/// A stretch of a stream.
#[derive(Clone, Default)]
pub struct Block {
    /// The offset of its first byte in the stream.
    pub start: u64,
    /// Its contents, which the stream's cache shares.
    pub bytes: Rc<Vec<u8>>,
}

impl Block {
    /// Its bytes from `offset` in the stream on. Empty if that is not in this block.
    #[inline]
    pub fn from(&self, offset: u64) -> &[u8] {
        usize::try_from(offset.wrapping_sub(self.start)).ok().and_then(|skip| self.bytes.get(skip..)).unwrap_or(&[])
    }

    /// The offset after its last byte.
    #[inline]
    pub fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }
}
