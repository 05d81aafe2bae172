//! Depths that another device drew, which can differ from this one's in their last bits.

use super::shape::{DEPTH, Facet};

/// How far two devices' depths for one fragment can be apart: in steps of a float, and in pixels along the slope.
const ULPS: f32 = 2.0;
const SHIFT: f32 = 1.0 / 128.0;

/// `stored` if only rounding separates it from `depth`, and otherwise `depth`. `steps` are those of the depth format.
pub fn meet(depth: f32, stored: f32, facet: &Facet, steps: Option<f32>) -> f32 {
    let slope = facet.planes.across[DEPTH].abs() + facet.planes.down[DEPTH].abs();
    let rounding = steps.map_or(0.0, f32::recip) + ULPS * f32::EPSILON * depth + SHIFT * slope;
    // The ends of the range are what clears leave, and no device has rounded them.
    if ![0.0, 1.0].contains(&stored) && (stored - depth).abs() <= rounding { stored } else { depth }
}
