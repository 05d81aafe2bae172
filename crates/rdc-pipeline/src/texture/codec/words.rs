//! Reads and writes one word of a texel in each lane.

use crate::{LANES, Lanes, Mask, lanes_of};

/// An offset at which there is nothing.
pub const NOWHERE: u32 = u32::MAX;

/// Bytes past the end are zeros, as a texel can be narrower than a word.
#[inline(always)]
pub fn word_at(bytes: &[u8], offset: u32) -> u32 {
    #[cold]
    fn last_word(bytes: &[u8], start: usize) -> u32 {
        bytes.iter().skip(start).rev().fold(0, |word, &byte| word << 8 | u32::from(byte))
    }
    let start = offset as usize;
    match bytes.get(start..start.wrapping_add(4)).and_then(<[u8]>::first_chunk) {
        Some(word) => u32::from_le_bytes(*word),
        None => last_word(bytes, start),
    }
}

/// Lanes outside `mask` can be left as they are.
pub fn gather(bytes: &[u8], offsets: &Lanes, mask: Mask, words: &mut Lanes) {
    if mask == Mask::MAX {
        words.set(|lane| word_at(bytes, offsets[lane]));
    } else {
        lanes_of(mask).for_each(|lane| words[lane] = word_at(bytes, offsets[lane]));
    }
}

/// Reads texels of so many words, each into its own channel. One that is out of range is zeros.
pub fn gather_whole(bytes: &[u8], words: u8, offsets: &Lanes, mask: Mask, out: &mut [Lanes; 4]) {
    match words {
        1 => gather_whole_as::<4>(bytes, offsets, mask, out),
        2 => gather_whole_as::<8>(bytes, offsets, mask, out),
        3 => gather_whole_as::<12>(bytes, offsets, mask, out),
        _ => gather_whole_as::<16>(bytes, offsets, mask, out),
    }
}

fn gather_whole_as<const BYTES: usize>(bytes: &[u8], offsets: &Lanes, mask: Mask, out: &mut [Lanes; 4]) {
    for lane in mask.trailing_zeros() as usize..LANES - mask.leading_zeros() as usize {
        let start = offsets[lane] as usize;
        let texel = bytes.get(start..start.wrapping_add(BYTES)).and_then(<[u8]>::first_chunk).unwrap_or(&[0; BYTES]);
        for (channel, word) in out.iter_mut().zip(texel.as_chunks().0) {
            channel[lane] = u32::from_le_bytes(*word);
        }
    }
}

/// Writes the `changed` bits of the first `width` bytes of each word, which has no other bits set.
pub fn scatter(words: &Lanes, width: usize, changed: u32, offsets: &Lanes, mask: Mask, bytes: &mut [u8]) {
    match width {
        1 => scatter_as::<1>(words, changed, offsets, mask, bytes),
        2 => scatter_as::<2>(words, changed, offsets, mask, bytes),
        3 => scatter_as::<3>(words, changed, offsets, mask, bytes),
        _ => scatter_as::<4>(words, changed, offsets, mask, bytes),
    }
}

fn scatter_as<const WIDTH: usize>(words: &Lanes, changed: u32, offsets: &Lanes, mask: Mask, bytes: &mut [u8]) {
    let mut write = |lane: usize, kept: u32| {
        let start = offsets[lane] as usize;
        if let Some(place) = bytes.get_mut(start..start.wrapping_add(WIDTH)) {
            let mut before = [0; 4];
            before[..WIDTH].copy_from_slice(place);
            let after = u32::from_le_bytes(before) & kept | words[lane];
            place.copy_from_slice(&after.to_le_bytes()[..WIDTH]);
        }
    };
    if mask == Mask::MAX && changed == u32::MAX {
        (0..LANES).for_each(|lane| write(lane, 0));
    } else {
        lanes_of(mask).for_each(|lane| write(lane, !changed));
    }
}
