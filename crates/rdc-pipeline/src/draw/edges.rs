//! The columns that a shape covers in each row.
//!
//! A sample is covered from a left edge, which counts, to a right edge, which does not. So both bounds are the first
//! column at or past the edge, and shapes that share an edge leave no gap and no overlap. An edge crosses a row at a
//! multiple of 1 over its height. Doubles hold that with bits to spare, so rounding finds each bound exactly.

use std::ops::Range;

use super::{
    samples::{Samples, extent},
    shape::{Outline, Region, SUBPIXELS},
};

const SUBPIXEL: f64 = 1.0 / SUBPIXELS as f64;

/// Of a convex outline.
pub struct Edges {
    /// Where each crosses row 0, in pixels, moved so that the nearest whole number is its bound. An edge is at infinity
    /// on the side that it does not bound.
    left: [f64; 4],
    right: [f64; 4],
    /// In columns for each row.
    slopes: [f64; 4],
    /// In subpixels. They stand for the level edges.
    rows: Range<i32>,
    /// The bounds of the region.
    columns: [f64; 2],
}

impl Edges {
    #[inline(always)]
    pub fn new(outline: &Outline, region: Region, samples: &Samples) -> Self {
        let growth = f64::from(samples.growth) * SUBPIXEL;
        let (mut left, mut right, mut slopes) = ([0.0; 4], [0.0; 4], [0.0; 4]);
        for edge in 0..4 {
            let [x, y] = outline[edge];
            let [next_x, next_y] = outline[(edge + 1) % 4];
            let height = f64::from(next_y - y);
            let inverse = if height == 0.0 { 0.0 } else { 1.0 / height };
            let slope = f64::from(next_x - x) * inverse;
            let crossing = (f64::from(x) - f64::from(y) * slope) * SUBPIXEL + 0.5 - 0.5 * SUBPIXEL * inverse.abs();
            let outwards = growth * (1.0 + slope.abs());
            left[edge] = if height < 0.0 { crossing - outwards } else { f64::NEG_INFINITY };
            right[edge] = if height > 0.0 { crossing + outwards } else { f64::INFINITY };
            slopes[edge] = slope;
        }
        let [first, last] = extent(outline, 1);
        let rows = first + samples.row_bias - samples.growth..last + samples.row_bias + samples.growth;
        Self { left, right, slopes, rows, columns: [f64::from(region.start[0]), f64::from(region.end[0])] }
    }

    /// The columns whose sample at `place`, in subpixels, is covered. It can be empty, and then can run backwards.
    #[inline(always)]
    pub fn span(&self, row: i32, place: [i32; 2]) -> Range<i32> {
        let subpixels = row * SUBPIXELS + place[1];
        let y = f64::from(subpixels) * SUBPIXEL;
        let x = f64::from(place[0]) * SUBPIXEL;
        let at = |crossings: &[f64; 4], edge: usize| crossings[edge] + self.slopes[edge] * y;
        let left =
            greater(greater(at(&self.left, 0), at(&self.left, 2)), greater(at(&self.left, 1), at(&self.left, 3)));
        let right =
            lesser(lesser(at(&self.right, 0), at(&self.right, 2)), lesser(at(&self.right, 1), at(&self.right, 3)));
        let column = |bound: f64| nearest(lesser(greater(bound - x, self.columns[0]), self.columns[1]));
        let start = column(left);
        start..if self.rows.contains(&subpixels) { column(right) } else { start }
    }
}

// These three are single instructions, where `max`, `min` and a cast take care of NaN.

#[inline(always)]
fn greater(one: f64, other: f64) -> f64 {
    if one > other { one } else { other }
}

#[inline(always)]
fn lesser(one: f64, other: f64) -> f64 {
    if one < other { one } else { other }
}

#[inline(always)]
fn nearest(number: f64) -> i32 {
    (number + 1.5 * (1_u64 << 52) as f64).to_bits() as i32
}
