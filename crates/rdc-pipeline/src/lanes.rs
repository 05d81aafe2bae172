//! One word for each invocation of a batch.

use std::ops::{Deref, DerefMut};

/// Enough that choosing an instruction costs little beside running it, and few enough that registers stay in cache.
/// Fragments come in quads: a pixel, the next in its row, and the two in the next row.
pub const LANES: usize = 64;

/// A bit for each lane, the first lowest.
pub type Mask = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(64))]
pub struct Lanes(pub [u32; LANES]);

impl Lanes {
    pub const ZERO: Self = Self::splat(0);

    #[inline(always)]
    pub const fn splat(word: u32) -> Self {
        Self([word; LANES])
    }

    #[inline(always)]
    pub fn from_fn(mut word: impl FnMut(usize) -> u32) -> Self {
        let mut lanes = Self::ZERO;
        for lane in 0..LANES {
            lanes.0[lane] = word(lane);
        }
        lanes
    }

    #[inline(always)]
    pub fn from_floats(mut float: impl FnMut(usize) -> f32) -> Self {
        Self::from_fn(|lane| float(lane).to_bits())
    }

    #[inline(always)]
    pub fn float(&self, lane: usize) -> f32 {
        f32::from_bits(self.0[lane])
    }
}

impl Deref for Lanes {
    type Target = [u32; LANES];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Lanes {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// The mask of the first `count` lanes.
#[inline(always)]
pub fn first_lanes(count: usize) -> Mask {
    if count >= LANES { Mask::MAX } else { (1 << count) - 1 }
}

/// The lanes in a mask, in order.
#[inline(always)]
pub fn lanes_of(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % LANES);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// Compiles a function twice on x86-64, and runs the AVX2 form where the processor has it. What the function calls gains
/// only if it is inlined. Rust never fuses a product and a sum, so both forms give the same bits.
macro_rules! vectorised {
    ($function:item) => {
        #[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+f16c+lzcnt+popcnt"))]
        $function
    };
}
pub(crate) use vectorised;

vectorised! {
    /// The lanes whose highest bit is set, as it is in those that are true.
    pub fn mask_of(lanes: &Lanes) -> Mask {
        mask_where(|lane| lanes[lane].cast_signed() < 0)
    }
}

/// The lanes that pass a test. It works on words, twice as many of which fit a vector as masks do.
#[inline(always)]
pub fn mask_where(holds: impl Fn(usize) -> bool) -> Mask {
    let mut halves = [0; 2];
    for (half, bits) in halves.iter_mut().enumerate() {
        for bit in 0..32 {
            *bits |= u32::from(holds(half * 32 + bit)).wrapping_neg() & (1 << bit);
        }
    }
    Mask::from(halves[0]) | Mask::from(halves[1]) << 32
}
