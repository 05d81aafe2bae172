//! The columns that a shape covers in each row.
//!
//! A sample is covered from a left edge, which counts, to a right edge, which does not. So both bounds are the first
//! column at or past the edge, and shapes that share an edge leave no gap and no overlap. An edge crosses a row at a
//! multiple of 1 over its height. Doubles hold that with bits to spare, so rounding finds each bound exactly.

use std::ops::Range;

use wide::{bytemuck::cast, f64x2, f64x4, i32x4};

use super::{
    quad::{QuadMask, columns_from, rows_from},
    samples::{Samples, extent},
    shape::{Outline, Region, SUBPIXEL_BITS, SUBPIXELS},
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

/// The columns that are covered in two rows, for each pixel of a quad. An empty span runs backwards, past any other.
#[derive(Clone, Copy, Default)]
pub struct Spans {
    starts: i32x4,
    ends: i32x4,
}

impl Edges {
    #[inline(always)]
    pub fn new(outline: &Outline, region: Region, samples: &Samples) -> Self {
        let [a, b, c, d] = *outline;
        let x = f64x4::from_i32x4(i32x4::from_array([a[0], b[0], c[0], d[0]]));
        let y = f64x4::from_i32x4(i32x4::from_array([a[1], b[1], c[1], d[1]]));
        let widths = f64x4::from_i32x4(i32x4::from_array([b[0], c[0], d[0], a[0]])) - x;
        let heights = f64x4::from_i32x4(i32x4::from_array([b[1], c[1], d[1], a[1]])) - y;
        let inverses = heights.simd_ne(0.0) & (1.0 / heights);
        let slopes = widths * inverses;
        let crossings = (x - y * slopes) * SUBPIXEL + 0.5 - inverses.abs() * (0.5 * SUBPIXEL);
        let outwards = (slopes.abs() + 1.0) * (f64::from(samples.growth) * SUBPIXEL);

        let [first, last] = extent(outline, 1);
        let start = (first + samples.row_bias - samples.growth).max(region.start[1] * SUBPIXELS);
        let end = (last + samples.row_bias + samples.growth).min(region.end[1] * SUBPIXELS);
        Self {
            left: heights.simd_lt(0.0).select(crossings - outwards, f64x4::NEG_INFINITY).to_array(),
            right: heights.simd_gt(0.0).select(crossings + outwards, f64x4::INFINITY).to_array(),
            slopes: slopes.to_array(),
            rows: start..end,
            columns: [f64::from(region.start[0]), f64::from(region.end[0])],
        }
    }

    /// Of the sample at `place`, in subpixels, in `row` and the next.
    #[inline(always)]
    pub fn spans(&self, row: i32, place: [i32; 2]) -> Spans {
        let y = f64x2::splat(f64::from(row) + f64::from(place[1]) * SUBPIXEL) + f64x2::from_array([0.0, 1.0]);
        let (mut left, mut right) = (f64x2::NEG_INFINITY, f64x2::INFINITY);
        for edge in 0..4 {
            let run = y * self.slopes[edge];
            left = left.fast_max(run + self.left[edge]);
            right = right.fast_min(run + self.right[edge]);
        }
        let starts = self.columns_at(left, place[0]);
        let ends = self.columns_at(right, place[0]);

        let rows = (rows_from(row) << SUBPIXEL_BITS) + place[1];
        let is_covered = rows.simd_gt(self.rows.start - 1) & rows.simd_lt(self.rows.end) & starts.simd_lt(ends);
        Spans { starts: is_covered.select(starts, i32x4::splat(1 << 30)), ends: ends & is_covered }
    }

    #[inline(always)]
    fn columns_at(&self, bounds: f64x2, subpixel: i32) -> i32x4 {
        /// Adding it leaves the nearest integer in a double's low word.
        const ROUNDER: f64 = 1.5 * (1_u64 << 52) as f64;
        let shifted = bounds - f64::from(subpixel) * SUBPIXEL;
        let clamped = shifted.fast_max(f64x2::splat(self.columns[0])).fast_min(f64x2::splat(self.columns[1]));
        let [first, _, second, _] = cast(clamped + ROUNDER);
        i32x4::from_array([first, first, second, second])
    }
}

impl Spans {
    /// Of the first row, or the second.
    #[inline(always)]
    pub fn of_row(&self, row: usize) -> Range<i32> {
        self.starts.to_array()[2 * row]..self.ends.to_array()[2 * row]
    }

    /// Of the quad that starts at `column`.
    #[inline(always)]
    pub fn mask(&self, column: i32) -> QuadMask {
        let columns = columns_from(column);
        (!columns.simd_lt(self.starts) & columns.simd_lt(self.ends)).to_bitmask()
    }
}
