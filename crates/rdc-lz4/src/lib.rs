//! Linked LZ4 blocks, and how much of a cut or damaged one can be saved.
//!
//! A cleared target, or any flat part of an image, is a match that overlaps itself. lz4_flex copies those a byte at a
//! time, which is more than half the time to open a capture. Here every copy is wide, and may write past its end.

#![cfg_attr(not(test), no_std)]
#![forbid(unsafe_code)]

/// How far back a match can reach.
pub const WINDOW_BYTES: usize = 64 << 10;

const WIDE: usize = 32;
const HALF: usize = WIDE / 2;
/// The longest whose length fits in its token.
const SHORT_MATCH: usize = 18;
/// From here on, a call to the system's own copy pays.
const LONG_MATCH: usize = 2048;

/// The part of a block that the next one can refer to.
pub fn window(block: &[u8]) -> &[u8] {
    &block[block.len().saturating_sub(WINDOW_BYTES)..]
}

/// How many bytes of `out` were filled: `Ok` for the whole block, `Err` for the part before its damage.
// Inlined into the page's code, it would be built for size.
#[inline(never)]
pub fn decode(input: &[u8], window: &[u8], out: &mut [u8]) -> Result<usize, usize> {
    let mut filled = 0;
    sequences(input, window, out, &mut filled).map(|()| filled).ok_or(filled)
}

/// Gives `None` at the first that is wrong.
#[inline(always)]
fn sequences(mut input: &[u8], window: &[u8], out: &mut [u8], at: &mut usize) -> Option<()> {
    loop {
        // Two sequences in three are short, and those need only one look at each end.
        while let Some([token, rest @ ..]) = input.first_chunk::<{ 1 + HALF }>()
            && *at + HALF + SHORT_MATCH <= out.len()
            && let (literals @ ..15, length @ ..15) = (usize::from(token >> 4), usize::from(token & 15))
            && let distance = usize::from(u16::from_le_bytes([rest[literals], rest[literals + 1]]))
            && (4 + length..=*at).contains(&distance)
        {
            out[*at..*at + HALF].copy_from_slice(rest);
            let to = *at + literals;
            out.copy_within(to - distance..to - distance + SHORT_MATCH, to);
            (*at, input) = (to + 4 + length, &input[literals + 3..]);
        }

        let token = *input.split_off_first()?;
        let mut literals = usize::from(token >> 4);
        if literals < 15
            && let (Some(from), Some(to)) = (input.first_chunk::<HALF>(), out[*at..].first_chunk_mut())
        {
            *to = *from;
            input = &input[literals..];
        } else {
            literals = length(token >> 4, &mut input)?;
            out[*at..].get_mut(..literals)?.copy_from_slice(input.split_off(..literals)?);
        }
        *at += literals;

        let Some((distance, rest)) = input.split_first_chunk() else { return input.is_empty().then_some(()) };
        input = rest;
        let (distance, length) = (usize::from(u16::from_le_bytes(*distance)), 4 + length(token & 15, &mut input)?);
        if length < LONG_MATCH && (1..=*at).contains(&distance) && length + WIDE <= out.len() - *at {
            repeat_widely(&mut out[*at - distance..*at + length + WIDE], distance, length)?;
        } else {
            repeat_exactly(window, out, *at, distance, length)?;
        }
        *at += length;
    }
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

/// For a match that is long, begins in the window, or ends near the end of the block.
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
        let run = (several(any::<u8>(), 1..40), prop_oneof![20 => 0..120_usize, 1 => 2000..5000_usize])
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
            let ours = super::decode(&input, window, &mut ours).ok().map(|length| &ours[..length]);
            let theirs = decompress_into_with_dict(&input, &mut theirs, window).ok().map(|length| &theirs[..length]);
            prop_assert_eq!(ours, theirs);
            prop_assert!(change.is_some() || ours == Some(block));
        }

        #[test]
        fn a_cut_block_gives_its_start_and_a_later_cut_gives_no_less(bytes in runs(), start: Index, cut: Index) {
            let (window, block) = bytes.split_at(start.index(bytes.len() + 1));
            let (input, mut out) = (compress_with_dict(block, window), vec![0xee; block.len()]);
            let cut = cut.index(input.len());
            let [earlier, later] = [cut, cut + 1].map(|cut| {
                let (Ok(length) | Err(length)) = super::decode(&input[..cut], window, &mut out);
                assert_eq!(out[..length], block[..length]);
                length
            });
            prop_assert!(earlier <= later);
        }
    }
}
