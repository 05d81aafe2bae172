//! Small steps, in the forms that the compiler vectorises on every target. `as`, `min` and `max` on floats are not.

use crate::{LANES, Lanes, Mask};

/// Adding it to a float of less than 2²² leaves the nearest integer in the low bits.
const ROUNDER: f32 = 12_582_912.0;

pub const ONE: u32 = 1_f32.to_bits();

/// The nearest signed integer, for a float of less than 2²².
#[inline(always)]
pub fn to_integer(float: f32) -> u32 {
    (float + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits())
}

/// From a signed integer.
#[inline(always)]
pub fn to_float(integer: u32) -> f32 {
    integer.cast_signed() as f32
}

/// `least` if `float` is NaN.
#[inline(always)]
pub fn at_least(float: f32, least: f32) -> f32 {
    if float > least { float } else { least }
}

/// `most` if `float` is NaN.
#[inline(always)]
pub fn at_most(float: f32, most: f32) -> f32 {
    if float < most { float } else { most }
}

/// `least` if `float` is NaN.
#[inline(always)]
pub fn clamp(float: f32, least: f32, most: f32) -> f32 {
    at_most(at_least(float, least), most)
}

/// All ones if the highest bit is set, and else zero.
#[inline(always)]
pub fn sign_of(word: u32) -> u32 {
    (word.cast_signed() >> 31).cast_unsigned()
}

/// The lanes of which something holds.
#[inline(always)]
pub fn mask_where(holds: impl Fn(usize) -> bool) -> Mask {
    let (mut low, mut high) = (0_u32, 0_u32);
    for lane in 0..LANES / 2 {
        low |= u32::from(holds(lane)).wrapping_neg() & 1 << lane;
        high |= u32::from(holds(lane + LANES / 2)).wrapping_neg() & 1 << lane;
    }
    Mask::from(low) | Mask::from(high) << (LANES / 2)
}

impl Lanes {
    #[inline(always)]
    pub(super) fn set(&mut self, mut word: impl FnMut(usize) -> u32) {
        for lane in 0..LANES {
            self.0[lane] = word(lane);
        }
    }

    #[inline(always)]
    pub(super) fn set_floats(&mut self, mut float: impl FnMut(usize) -> f32) {
        for lane in 0..LANES {
            self.0[lane] = float(lane).to_bits();
        }
    }
}
