//! Depths are stored as floats, whatever their format.

use rdc_core::format::{Format, Numeric};
use wide::f32x4;

/// A typeless depth has the one type that its width allows.
pub(super) fn typed(format: Format) -> Format {
    match format.numeric {
        Numeric::Typeless if format == const { Format::plain("D32", Numeric::Typeless) } => {
            Format { numeric: Numeric::Float, ..format }
        }
        Numeric::Typeless => Format { numeric: Numeric::Unorm, ..format },
        _ => format,
    }
}

/// The steps from 0 to 1 in the format of a depth plane. `None` for floats.
///
/// GL's 24-bit depths go by a 32-bit format, so that has 24 bits too.
#[inline(always)]
pub fn depth_steps(format: Format) -> Option<f32> {
    match (format.numeric, format.block_bytes()) {
        (Numeric::Float, _) => None,
        (_, 2) => Some(65_535.0),
        _ => Some(16_777_215.0),
    }
}

/// The nearest depth that a format holds.
#[inline(always)]
pub fn round_depth(depth: f32, format: Format) -> f32 {
    depth_steps(format).map_or(depth, |steps| round_to_steps(depth, steps))
}

/// The same as [`round_depth`], for a loop that has the [`depth_steps`] at hand.
#[inline(always)]
pub fn round_to_steps(depth: f32, steps: f32) -> f32 {
    (super::vector::clamp(depth, 0.0, 1.0) * steps).round_ties_even() / steps
}

/// The same as [`round_to_steps`], for four depths that are not NaN.
#[inline(always)]
pub(crate) fn round_quad_to_steps(depths: f32x4, steps: f32) -> f32x4 {
    (depths.fast_max(f32x4::ZERO).fast_min(f32x4::ONE) * steps).fast_round_int().round_float() / steps
}
