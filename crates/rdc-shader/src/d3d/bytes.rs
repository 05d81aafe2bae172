//! Little-endian fields at offsets that the file chooses.

use crate::{limits, names};

/// A view that never fails: past its end, words read as 0, and strings and tables as empty.
#[derive(Clone, Copy, Default)]
pub struct Bytes<'a>(pub &'a [u8]);

impl Bytes<'_> {
    pub fn len(self) -> usize {
        self.0.len()
    }

    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub fn skip(self, bytes: u32) -> Self {
        Self(self.0.get(bytes as usize..).unwrap_or_default())
    }

    pub fn skip_words(self, count: u32) -> Self {
        self.skip(count.saturating_mul(4))
    }

    /// The first `bytes`, or as many as there are.
    pub fn take(self, bytes: u32) -> Self {
        Self(self.0.get(..bytes as usize).unwrap_or(self.0))
    }

    pub fn word(self, index: u32) -> u32 {
        self.skip_words(index).0.first_chunk().map_or(0, |word| u32::from_le_bytes(*word))
    }

    /// The first `N` words, to be named by a pattern.
    pub fn words<const N: usize>(self) -> [u32; N] {
        std::array::from_fn(|index| self.word(index as u32))
    }

    /// The name that begins at `offset` and ends in a NUL.
    pub fn name_at(self, offset: u32) -> String {
        names::from_bytes(self.skip(offset).0)
    }

    /// As many of `count` records as are there.
    pub fn records(self, count: u32, record_bytes: u32) -> impl Iterator<Item = Self> {
        let count = (count as usize).min(limits::DECLARATIONS);
        self.0.chunks_exact(record_bytes.max(1) as usize).take(count).map(Self)
    }

    /// As many of `count` words as are there.
    pub fn word_list(self, count: u32) -> impl Iterator<Item = u32> {
        self.records(count, 4).map(|record| record.word(0))
    }
}
