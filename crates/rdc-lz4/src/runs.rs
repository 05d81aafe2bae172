//! A quick way through blocks that are mostly runs.
//!
//! A cleared target, or any flat part of an image, is a match that overlaps itself. lz4_flex copies those a byte at a
//! time, which took more than half the time to open a capture. Here every copy is wide, and may write past its end.

use super::length;

const WIDE: usize = 32;
const HALF: usize = WIDE / 2;

/// How many bytes of `out` the block fills, or `None` if anything is wrong with it.
pub fn decode(mut input: &[u8], window: &[u8], out: &mut [u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        let token = *input.split_off_first()?;
        let mut literals = usize::from(token >> 4);
        if literals < 15
            && let (Some(from), Some(to)) = (input.first_chunk::<HALF>(), out[at..].first_chunk_mut())
        {
            *to = *from;
            input = &input[literals..];
        } else {
            literals = length(token >> 4, &mut input)?;
            out[at..].get_mut(..literals)?.copy_from_slice(input.split_off(..literals)?);
        }
        at += literals;

        let Some((distance, rest)) = input.split_first_chunk() else { return input.is_empty().then_some(at) };
        input = rest;
        let (distance, length) = (usize::from(u16::from_le_bytes(*distance)), 4 + length(token & 15, &mut input)?);
        if (1..=at).contains(&distance) && length + WIDE <= out.len() - at {
            repeat_widely(&mut out[at - distance..at + length + WIDE], distance, length)?;
        } else {
            repeat_exactly(window, out, at, distance, length)?;
        }
        at += length;
    }
}

/// Continues the first `distance` bytes of `span` for `length` more.
#[inline(always)]
fn repeat_widely(span: &mut [u8], distance: usize, length: usize) -> Option<()> {
    let mut done = 0;
    if distance >= length.min(WIDE) {
        while done < length {
            *span[distance + done..].first_chunk_mut::<WIDE>()? = *span[done..].first_chunk()?;
            done += WIDE;
        }
    } else if distance > HALF {
        let pattern = *span.first_chunk::<WIDE>()?;
        while done < length {
            *span[distance + done..].first_chunk_mut()? = pattern;
            done += distance;
        }
    } else {
        let mut pattern = u128::from_le_bytes(*span.first_chunk()?) & (u128::MAX >> (8 * (HALF - distance)));
        let mut period = distance;
        while period <= HALF / 2 {
            pattern |= pattern << (8 * period);
            period *= 2;
        }
        while done < length {
            let to = span[distance + done..].first_chunk_mut::<WIDE>()?;
            to[..HALF].copy_from_slice(&pattern.to_le_bytes());
            to[period..period + HALF].copy_from_slice(&pattern.to_le_bytes());
            done += 2 * period;
        }
    }
    Some(())
}

/// For a match that begins in the window, or ends near the end of the block.
#[cold]
fn repeat_exactly(window: &[u8], out: &mut [u8], at: usize, distance: usize, length: usize) -> Option<()> {
    let out = out.get_mut(..at + length).filter(|_| distance > 0)?;
    let in_window = &window[window.len().checked_sub(distance.saturating_sub(at))?..];
    let mut to = at + in_window.len().min(length);
    out[at..to].copy_from_slice(&in_window[..to - at]);
    // Each copy doubles what the next can take.
    let from = to.saturating_sub(distance);
    while to < out.len() {
        let count = (to - from).min(out.len() - to);
        out.copy_within(from..from + count, to);
        to += count;
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use lz4_flex::block::{compress_with_dict, decompress_into_with_dict};
    use proptest::{collection::vec as several, prelude::*, sample::Index, test_runner::RngSeed};

    fn runs() -> impl Strategy<Value = Vec<u8>> {
        let run = (several(any::<u8>(), 1..40), 0..120_usize)
            .prop_map(|(seed, length)| seed.iter().copied().cycle().take(length).collect::<Vec<_>>());
        several(run, 1..12).prop_map(|runs| runs.concat().repeat(2))
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn it_agrees_with_lz4_flex(bytes in runs(), start: Index, slack in 0..40_usize, change: Option<(Index, u8)>) {
            let (window, block) = bytes.split_at(start.index(bytes.len() + 1));
            let mut input = compress_with_dict(block, window);
            if let Some((place, byte)) = change {
                *place.get_mut(&mut input) = byte;
            }
            let [mut ours, mut theirs] = [(); 2].map(|()| vec![0xee; block.len() + slack]);
            let ours = super::decode(&input, window, &mut ours).map(|length| &ours[..length]);
            let theirs = decompress_into_with_dict(&input, &mut theirs, window).ok().map(|length| &theirs[..length]);
            prop_assert_eq!(ours, theirs);
            prop_assert!(change.is_some() || ours == Some(block));
        }
    }
}
