//! Turns one compressed block into its bytes.

use alloc::vec::Vec;

use super::zstd::Zstd;
use crate::container::Codec;

/// A block that shrank more than this is flat: a cleared image, or memory that was never written.
const FLAT_RATIO: usize = 64;

/// Holds what is worth keeping from one block to the next.
pub struct Decoder {
    /// `None` for LZ4, which has no state.
    zstd: Option<Zstd>,
    last_flat: Flat,
}

/// Both codecs are slow on flat bytes, which they copy a few at a time. But flat blocks come in long runs with the
/// same input and window, so one is decoded and the rest are copies of it.
#[derive(Default)]
struct Flat {
    input: Vec<u8>,
    window: Vec<u8>,
    bytes: Vec<u8>,
}

impl Decoder {
    pub fn new(codec: Codec) -> Self {
        Self { zstd: (codec == Codec::Zstd).then(Zstd::new), last_flat: Flat::default() }
    }

    /// How many bytes of `out` the block fills: `Ok` if it is sound, `Err` for what came before its damage.
    pub fn decode(&mut self, input: &[u8], window: &[u8], out: &mut [u8]) -> Result<usize, usize> {
        if let Some(length) = self.last_flat.repeat(input, window, out) {
            return Ok(length);
        }
        let length = match &mut self.zstd {
            Some(zstd) => zstd.decode(input, out).ok_or(0_usize)?,
            None => rdc_lz4::decode(input, window, out)?,
        };
        if input.len() < length / FLAT_RATIO {
            self.last_flat.remember(input, window, &out[..length]);
        }
        Ok(length)
    }
}

impl Flat {
    fn remember(&mut self, input: &[u8], window: &[u8], bytes: &[u8]) {
        replace(&mut self.input, input);
        replace(&mut self.window, window);
        replace(&mut self.bytes, bytes);
    }

    /// Copies its bytes to `out`, if they are what `input` and `window` decode to.
    fn repeat(&self, input: &[u8], window: &[u8], out: &mut [u8]) -> Option<usize> {
        if self.bytes.is_empty() || self.input != input || self.window != window {
            return None;
        }
        out.get_mut(..self.bytes.len())?.copy_from_slice(&self.bytes);
        Some(self.bytes.len())
    }
}

fn replace(buffer: &mut Vec<u8>, bytes: &[u8]) {
    buffer.clear();
    buffer.extend_from_slice(bytes);
}

#[cfg(test)]
mod tests {
    use alloc::vec;

    use super::*;

    #[test]
    fn a_flat_block_is_repeated_only_after_the_same_window() {
        // No literals, a match of 1,039 bytes at distance 1, and an empty last sequence.
        let input = [0x0f, 1, 0, 255, 255, 255, 255, 0, 0];
        let mut decoder = Decoder::new(Codec::Lz4);
        for byte in [1, 1, 2, 2, 1] {
            let mut out = vec![0; 1039];
            assert_eq!(decoder.decode(&input, &[byte], &mut out), Ok(1039));
            assert_eq!(out, [byte; 1039]);
            assert_eq!(decoder.last_flat.bytes, out);
        }
        assert_eq!(decoder.decode(&input, &[1], &mut [0; 1000]), Err(0));
    }
}
