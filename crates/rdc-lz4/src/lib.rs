//! Linked LZ4 blocks, and how much of a cut or damaged one can be saved.
//!
//! `lz4_flex` decodes them. It does not say how far it got in a block that it refuses, so such a block is gone through
//! again here, a byte at a time.

#![cfg_attr(not(test), no_std)]
#![forbid(unsafe_code)]

/// How far back a match can reach.
pub const WINDOW_BYTES: usize = 64 << 10;

const SHORTEST_MATCH: usize = 4;

/// The part of a block that the next one can refer to.
pub fn window(block: &[u8]) -> &[u8] {
    &block[block.len().saturating_sub(WINDOW_BYTES)..]
}

/// How many bytes of `out` were filled: `Ok` for the whole block, `Err` for the part before its damage.
// Inlined into the page's code, it would be built for size.
#[inline(never)]
pub fn decode(input: &[u8], window: &[u8], out: &mut [u8]) -> Result<usize, usize> {
    lz4_flex::block::decompress_into_with_dict(input, out, window).map_err(|_| save(input, window, out))
}

/// Decodes up to the first run of literals or match that is cut or wrong. Gives how many bytes of `out` that fills.
#[cold]
fn save(input: &[u8], window: &[u8], out: &mut [u8]) -> usize {
    let mut salvage = Salvage { input, window, out, filled: 0 };
    while salvage.sequence().is_some() {}
    salvage.filled
}

struct Salvage<'a> {
    input: &'a [u8],
    window: &'a [u8],
    out: &'a mut [u8],
    filled: usize,
}

impl Salvage<'_> {
    /// A token, its literals and its match.
    fn sequence(&mut self) -> Option<()> {
        let token = self.byte()?;

        let length = self.length(token >> 4)?;
        let literals = self.input.split_off(..length)?;
        self.out[self.filled..].get_mut(..length)?.copy_from_slice(literals);
        self.filled += length;

        let distance = usize::from(u16::from_le_bytes([self.byte()?, self.byte()?]));
        let length = self.length(token & 15)?.checked_add(SHORTEST_MATCH)?;
        if distance == 0 || distance > self.window.len() + self.filled || length > self.out.len() - self.filled {
            return None;
        }
        for to in self.filled..self.filled + length {
            self.out[to] = match to.checked_sub(distance) {
                Some(from) => self.out[from],
                None => self.window[self.window.len() + to - distance],
            };
        }
        self.filled += length;
        Some(())
    }

    /// A length that is too large for its half of the token goes on in the next bytes.
    fn length(&mut self, nibble: u8) -> Option<usize> {
        let mut length = usize::from(nibble);
        let mut continues = nibble == 15;
        while continues {
            let byte = self.byte()?;
            length = length.checked_add(byte.into())?;
            continues = byte == 255;
        }
        Some(length)
    }

    fn byte(&mut self) -> Option<u8> {
        self.input.split_off_first().copied()
    }
}

#[cfg(test)]
mod tests {
    use lz4_flex::block::compress_with_dict;
    use proptest::{collection::vec as several, prelude::*, sample::Index, test_runner::RngSeed};

    fn runs() -> impl Strategy<Value = Vec<u8>> {
        let run = (several(any::<u8>(), 1..40), prop_oneof![20 => 0..120_usize, 1 => 2000..5000_usize])
            .prop_map(|(seed, length)| seed.iter().copied().cycle().take(length).collect::<Vec<_>>());
        several(run, 1..12).prop_map(|runs| runs.concat().repeat(2))
    }

    #[test]
    fn a_match_from_nowhere_is_damage_and_shows_no_stale_bytes() {
        for distance in [0, 5] {
            let input = [0x20, b'c', b'd', distance, 0, 0x10, b'e'];
            let mut out = [0xee; 64];
            assert_eq!(super::decode(&input, b"ab", &mut out), Err(2));
            assert_eq!(&out[..2], b"cd");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn saving_agrees_with_lz4_flex(bytes in runs(), start: Index, slack in 0..40_usize, change: Option<(Index, u8)>) {
            let (window, block) = bytes.split_at(start.index(bytes.len() + 1));
            let mut input = compress_with_dict(block, window);
            if let Some((place, byte)) = change {
                *place.get_mut(&mut input) = byte;
            }
            let mut saved = vec![0xee; block.len() + slack];
            let length = super::save(&input, window, &mut saved);
            saved.truncate(length);

            let mut decoded = vec![0x11; block.len() + slack];
            let outcome = super::decode(&input, window, &mut decoded);
            let (Ok(length) | Err(length)) = outcome;
            prop_assert_eq!(&decoded[..length], &saved);
            prop_assert!(change.is_some() || outcome.is_ok() && saved == block);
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
