//! sRGB, and the floats of fewer than 32 bits.

use crate::texture::vector::{at_least, at_most, clamp, to_float, to_integer};

const MANTISSA_BITS: u32 = 23;
/// Turns an exponent with the bias of a half into one with the bias of a float.
const REBIAS: u32 = (127 - 15) << MANTISSA_BITS;
const SMALL_EXPONENT: u32 = 31 << MANTISSA_BITS;
/// 2⁻¹⁴, the least normal half.
const LEAST_NORMAL: f32 = 1.0 / 16384.0;
const SHARED_MANTISSA_BITS: u32 = 9;
const SHARED_EXPONENT_SHIFT: u32 = 3 * SHARED_MANTISSA_BITS;
/// The exponent at which a mantissa counts ones.
const SHARED_UNIT: u32 = 15 + SHARED_MANTISSA_BITS;

/// The linear value of each sRGB byte.
pub static LINEAR_OF_SRGB: [f32; 256] = {
    let mut table = [0.0; 256];
    let mut byte = 0;
    while byte < table.len() {
        let encoded = byte as f64 / 255.0;
        let base = (encoded + 0.055) / 1.055;
        table[byte] = if encoded <= 0.04045 { encoded / 12.92 } else { base * base * fifth_root(base * base) } as f32;
        byte += 1;
    }
    table
};

/// By Newton's method, as `powf` is neither constant nor the same on every machine.
const fn fifth_root(number: f64) -> f64 {
    let mut root = 1.0;
    let mut step = 0;
    while step < 20 {
        root = (4.0 * root + number / (root * root * root * root)) / 5.0;
        step += 1;
    }
    root
}

/// The curve is a polynomial in the fourth root, which is within 0.011 of a step.
#[inline(always)]
pub fn srgb_byte(linear: f32) -> u32 {
    let linear = clamp(linear, 0.0, 1.0);
    let root = linear.sqrt().sqrt();
    let curve = (((20.108_862 * root - 83.992_02) * root + 284.926_03) * root + 50.499_207) * root - 16.534_977;
    to_integer(if linear <= 0.003_130_8 { linear * (12.92 * 255.0) } else { curve })
}

/// The bits of the float that equals one with five bits of exponent and no sign.
#[inline(always)]
pub fn from_small(small: u32, mantissa_bits: u32) -> u32 {
    let aligned = small << (MANTISSA_BITS - mantissa_bits);
    let normal = aligned.wrapping_add(REBIAS);
    let denormal = f32::from_bits(normal.wrapping_add(1 << MANTISSA_BITS)) - LEAST_NORMAL;
    let finite = if aligned & SMALL_EXPONENT == 0 { denormal.to_bits() } else { normal };
    if aligned & SMALL_EXPONENT == SMALL_EXPONENT { normal.wrapping_add(REBIAS) } else { finite }
}

/// The reverse of [`from_small`], for a float that is not negative. It rounds towards zero, as D3D asks and Mesa does.
#[inline(always)]
pub fn to_small(float: f32, mantissa_bits: u32) -> u32 {
    let infinity = 31 << mantissa_bits;
    let normal = (float.to_bits().wrapping_sub(REBIAS) >> (MANTISSA_BITS - mantissa_bits)).min(infinity - 1);
    let denormal = to_integer((float * to_float(1 << (14 + mantissa_bits))).floor());
    let finite = if float < LEAST_NORMAL { denormal } else { normal };
    let number = if float == f32::INFINITY { infinity } else { finite };
    if float.is_nan() { infinity | 1 << (mantissa_bits - 1) } else { number }
}

#[inline(always)]
fn power_of_two(exponent: u32) -> f32 {
    f32::from_bits(exponent.wrapping_add(127) << MANTISSA_BITS)
}

/// One channel of an `R9G9B9E5` texel.
#[inline(always)]
pub fn from_shared(mantissa: u32, texel: u32) -> f32 {
    to_float(mantissa) * power_of_two((texel >> SHARED_EXPONENT_SHIFT).wrapping_sub(SHARED_UNIT))
}

/// An `R9G9B9E5` texel.
pub fn to_shared(colour: [f32; 3]) -> u32 {
    const GREATEST: f32 = 65_408.0;
    let colour = colour.map(|channel| at_most(at_least(channel, 0.0), GREATEST));
    let brightest = colour.into_iter().fold(0.0, at_least);
    let mantissa = |channel: f32, exponent| (channel * power_of_two(SHARED_UNIT.wrapping_sub(exponent)) + 0.5) as u32;
    let estimate = (brightest.to_bits() >> MANTISSA_BITS).saturating_sub(127 - 16);
    let exponent = estimate + (mantissa(brightest, estimate) >> SHARED_MANTISSA_BITS);
    colour.iter().rev().fold(exponent, |texel, &channel| texel << SHARED_MANTISSA_BITS | mantissa(channel, exponent))
}
