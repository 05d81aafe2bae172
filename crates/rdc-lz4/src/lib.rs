//! Linked LZ4 blocks, and how much of a cut or damaged one can be saved.

#![cfg_attr(not(test), no_std)]
#![forbid(unsafe_code)]

mod runs;

use lz4_flex::block::decompress_into_with_dict;

pub const WINDOW_BYTES: usize = 64 << 10;

/// The part of a block that the next one can refer to.
pub fn window(block: &[u8]) -> &[u8] {
    &block[block.len().saturating_sub(WINDOW_BYTES)..]
}

/// How many bytes of `out` were filled: `Ok` for the whole block, `Err` for the part before its damage.
pub fn decode(input: &[u8], window: &[u8], out: &mut [u8]) -> Result<usize, usize> {
    if input.len() < out.len() / 2
        && let Some(length) = runs::decode(input, window, out)
    {
        return Ok(length);
    }
    decompress_into_with_dict(input, out, window).map_err(|_| {
        let sound = sound_prefix(input, window.len(), out.len());
        decompress_into_with_dict(&input[..sound], out, window).unwrap_or(0)
    })
}

/// The length of the longest start of `input` that is a block in its own right: one that ends with literals.
fn sound_prefix(input: &[u8], window: usize, room: usize) -> usize {
    let (mut rest, mut produced, mut sound) = (input, 0, 0);
    let mut sequence = || {
        let token = *rest.split_off_first()?;
        let literals = length(token >> 4, &mut rest)?;
        rest.split_off(..literals).filter(|_| produced + literals <= room)?;
        produced += literals;
        sound = input.len() - rest.len();

        let distance = usize::from(u16::from_le_bytes(rest.split_off(..2)?.try_into().ok()?));
        (1..=window + produced).contains(&distance).then_some(())?;
        produced += 4 + length(token & 15, &mut rest)?;
        Some(())
    };
    while sequence().is_some() {}
    sound
}

#[inline(always)]
fn length(nibble: u8, rest: &mut &[u8]) -> Option<usize> {
    let (mut length, mut goes_on) = (usize::from(nibble), nibble == 15);
    while goes_on {
        let byte = *rest.split_off_first()?;
        (length, goes_on) = (length + usize::from(byte), byte == 255);
    }
    Some(length)
}
