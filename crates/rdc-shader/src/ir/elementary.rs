//! Exponentials, logarithms and sines as short series. The system's differ between machines, and do not vectorise.

use std::f32::consts::{FRAC_1_PI, LN_2, LOG2_E, SQRT_2};

/// Adding it to a float of less than 2²² leaves the nearest integer in the low bits.
pub(super) const ROUNDER: f32 = 12_582_912.0;
const MANTISSA_BITS: u32 = 23;
const EXPONENT_BIAS: u32 = 127;
/// Their sum is π. The first two are short, so their products with a count of turns are exact.
const PI_IN_PARTS: [f32; 3] = [3.140_625, 9.675_026e-4, 1.509_958e-7];

/// The highest power's coefficient is first.
#[inline(always)]
fn polynomial<const N: usize>(x: f32, coefficients: [f32; N]) -> f32 {
    coefficients[1..].iter().fold(coefficients[0], |sum, coefficient| sum * x + coefficient)
}

/// Results that would be denormal are zero, as on a GPU.
#[inline(always)]
pub fn exp2(x: f32) -> f32 {
    let shifted = x + ROUNDER;
    let fraction = (x - (shifted - ROUNDER)) * LN_2;
    let power = polynomial(fraction, [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]);
    let scaled = f32::from_bits(power.to_bits().wrapping_add(shifted.to_bits() << MANTISSA_BITS));
    let large = if x < 128.0 { scaled } else { x + f32::INFINITY };
    if x < -126.0 { 0.0 } else { large }
}

/// Denormals count as zero.
#[inline(always)]
pub fn log2(x: f32) -> f32 {
    // The mantissa is taken from √½ to √2, where the series of atanh converges quickly.
    let centred = x.to_bits().wrapping_add(1_f32.to_bits() - (SQRT_2 / 2.0).to_bits());
    let exponent = (centred >> MANTISSA_BITS).wrapping_sub(EXPONENT_BIAS);
    let mantissa = f32::from_bits(x.to_bits().wrapping_sub(exponent << MANTISSA_BITS));
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let series = polynomial(ratio * ratio, [1.0 / 7.0, 1.0 / 5.0, 1.0 / 3.0, 1.0]);
    let ordinary = exponent.cast_signed() as f32 + 2.0 * LOG2_E * ratio * series;
    let positive = if x < f32::INFINITY { ordinary } else { x };
    let signed = if x < 0.0 { f32::NAN } else { positive };
    if x.abs() < f32::MIN_POSITIVE { f32::NEG_INFINITY } else { signed }
}

#[inline(always)]
pub fn sin(x: f32) -> f32 {
    let shifted = x * FRAC_1_PI + ROUNDER;
    sine_near(x, shifted - ROUNDER, shifted.to_bits())
}

#[inline(always)]
pub fn cos(x: f32) -> f32 {
    let shifted = (x * FRAC_1_PI + 0.5) + ROUNDER;
    sine_near(x, shifted - ROUNDER - 0.5, shifted.to_bits())
}

/// The sine of what is left of `x` after so many half turns, negated if `parity` is odd.
#[inline(always)]
fn sine_near(x: f32, half_turns: f32, parity: u32) -> f32 {
    let rest = PI_IN_PARTS.iter().fold(x, |rest, part| rest - half_turns * part);
    let terms = [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
    let sine = (rest * polynomial(rest * rest, terms)).clamp(-1.0, 1.0);
    f32::from_bits(sine.to_bits() ^ (parity << 31))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn worst(inputs: impl Iterator<Item = f32>, error: impl Fn(f32) -> f64) -> f64 {
        inputs.map(|x| error(x).abs()).fold(0.0, f64::max)
    }

    #[test]
    fn the_series_are_near_the_true_functions() {
        let spread = || (-125_000..127_000).map(|step| step as f32 / 1000.3);
        assert!(worst(spread(), |x| f64::from(exp2(x)) / f64::from(x).exp2() - 1.0) < 4e-7);
        assert!(worst(spread(), |x| f64::from(sin(x)) - f64::from(x).sin()) < 4e-7);
        assert!(worst(spread(), |x| f64::from(cos(x)) - f64::from(x).cos()) < 4e-7);
        let error = |x: f32| (f64::from(log2(x)) - f64::from(x).log2()) / f64::from(x).log2().abs().max(1.0);
        assert!(worst(spread().map(f32::exp2), error) < 3e-7);
    }

    #[test]
    fn special_values_are_exact() {
        assert_eq!([exp2(3.0), exp2(f32::NEG_INFINITY), exp2(200.0)], [8.0, 0.0, f32::INFINITY]);
        assert_eq!(
            [log2(1.0), log2(8.0), log2(0.0), log2(f32::INFINITY)],
            [0.0, 3.0, f32::NEG_INFINITY, f32::INFINITY]
        );
        assert!([exp2(f32::NAN), log2(-1.0), log2(f32::NAN), sin(f32::INFINITY)].iter().all(|x| x.is_nan()));
    }
}
