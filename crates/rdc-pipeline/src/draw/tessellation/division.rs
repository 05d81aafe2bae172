//! How one level divides an edge. The two halves mirror each other, so that patches which share an edge meet.

use rdc_shader::ir::Spacing;

const GREATEST_LEVEL: f32 = 64.0;
/// Coordinates are whole steps, so 1 minus any of them is exact.
const STEPS: f32 = 65536.0;
pub const ONE_STEP: f32 = 1.0 / STEPS;

pub fn to_steps(coordinate: f32) -> f32 {
    (coordinate * STEPS + 0.5).floor() / STEPS
}

/// The level that takes effect. NaN gives the least.
pub fn effective_level(level: f32, spacing: Spacing) -> f32 {
    let within = |least: f32, most: f32| if level > least { level.min(most) } else { least };
    match spacing {
        // HLSL's own functions round a level to a power of two, and the tessellator does not.
        Spacing::Equal | Spacing::PowerOfTwo => within(1.0, GREATEST_LEVEL).ceil(),
        Spacing::FractionalEven => to_steps(within(2.0, GREATEST_LEVEL)),
        Spacing::FractionalOdd => to_steps(within(1.0, GREATEST_LEVEL - 1.0)),
    }
}

#[derive(Clone, Copy)]
pub struct Division {
    /// The segments that lie wholly in each half.
    pub half: usize,
    /// One more lies across the middle.
    pub is_odd: bool,
    /// How far the newest segment of each half has grown, up to 1.
    growth: f32,
}

impl Division {
    /// `level` is an effective one.
    pub fn new(level: f32, spacing: Spacing) -> Self {
        let is_odd = match spacing {
            Spacing::FractionalEven => false,
            Spacing::FractionalOdd => true,
            Spacing::Equal | Spacing::PowerOfTwo => level as u32 % 2 == 1,
        };
        let in_half = (level - f32::from(is_odd)) / 2.0;
        Self { half: in_half.ceil() as usize, is_odd, growth: 1.0 - (in_half.ceil() - in_half) }
    }

    pub fn segments(self) -> usize {
        2 * self.half + usize::from(self.is_odd)
    }

    /// The coordinate of a point, from 0 at the first to 1 at the last.
    pub fn place(self, point: usize) -> f32 {
        let segments = self.segments();
        if 2 * point >= segments {
            return if 2 * point == segments { 0.5 } else { 1.0 - self.place(segments - point) };
        }
        let evenly = |point: usize, segments: usize| point as f32 * to_steps(1.0 / segments.max(1) as f32);
        let grown = evenly(point, segments);
        if self.growth == 1.0 {
            return grown;
        }
        // Before the newest segment grew, its two ends were one point.
        let before = evenly(point - usize::from(point > self.newest_segment()), segments - 2);
        to_steps(before + (grown - before) * self.growth)
    }

    /// Each round of growth splits every segment of the round before, from the end of the edge inwards.
    fn newest_segment(self) -> usize {
        let older = self.half - 1;
        older.checked_ilog2().map_or(0, |round| 2 * (older - (1 << round)) + 1)
    }

    /// Whether a half has the point that is at some place, from 1 to 31, under the greatest level.
    pub fn has_point_at(self, place: usize) -> bool {
        let order_of_growth = (32 | place) >> (place.trailing_zeros() + 1);
        order_of_growth < self.half
    }
}
