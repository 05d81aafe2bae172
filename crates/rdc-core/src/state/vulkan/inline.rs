//! Constants that are in no buffer.

use alloc::rc::Rc;

use super::read_bytes;
use crate::{
    Blob, Capture, Problem,
    state::{Binding, Origin},
};

const MOST_INLINE_BYTES: u64 = 1 << 16;
const TOO_MANY_BYTES: Problem =
    Problem::Limit { what: "bytes of push constants or of an inline block", limit: MOST_INLINE_BYTES };

/// Push constants, or an inline block, as far as they have been written.
#[derive(Clone, Default)]
pub struct InlineBytes {
    pub bytes: Rc<[u8]>,
    word_origins: Rc<[Option<Origin>]>,
    pub origin: Origin,
}

impl InlineBytes {
    pub fn write(&mut self, capture: &Capture, offset: u32, blob: Blob, origin: Origin) -> Result<(), Problem> {
        if blob.size > MOST_INLINE_BYTES {
            return Err(TOO_MANY_BYTES);
        }
        self.patch(offset, &read_bytes(capture, blob)?, origin)
    }

    pub fn patch(&mut self, offset: u32, new: &[u8], origin: Origin) -> Result<(), Problem> {
        if u64::from(offset) + new.len() as u64 > MOST_INLINE_BYTES {
            return Err(TOO_MANY_BYTES);
        }
        let range = offset as usize..offset as usize + new.len();
        let mut bytes = self.bytes.to_vec();
        bytes.resize(bytes.len().max(range.end), 0);
        let mut word_origins = self.word_origins.to_vec();
        word_origins.resize(bytes.len().div_ceil(4), None);
        word_origins[range.start / 4..range.end.div_ceil(4)].fill(Some(origin));
        bytes[range].copy_from_slice(new);
        *self = Self { bytes: bytes.into(), word_origins: word_origins.into(), origin };
        Ok(())
    }

    pub fn bound_as(&self, binding: Binding) -> Binding {
        Binding { bytes: Some(self.bytes.clone()), word_origins: Some(self.word_origins.clone()), ..binding }
    }
}
