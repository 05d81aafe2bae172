//! Fills the band between two rows of points with triangles.

use self::Corner::{Inner, NextInner, NextOuter, Outer};
use super::division::Division;

#[derive(Clone, Copy, PartialEq)]
enum Corner {
    Inner,
    NextInner,
    Outer,
    NextOuter,
}

/// Triangles that move on by one point, along one row or both. Their first corners are D3D's, for flat outputs.
type Step = &'static [[Corner; 3]];

const ALONG_OUTER: Step = &[[Outer, NextOuter, Inner]];
const ALONG_INNER: Step = &[[Inner, Outer, NextInner]];
const MIDDLE_OF_OUTER: Step = &[[Inner, Outer, NextOuter]];
const MIDDLE_OF_BOTH: Step = &[[Inner, Outer, NextInner], [NextInner, Outer, NextOuter]];
const LEANING_IN: Step = &[[Outer, NextInner, Inner], [Outer, NextOuter, NextInner]];
const LEANING_OUT: Step = &[[Inner, Outer, NextOuter], [Inner, NextOuter, NextInner]];
const LEANING_OUT_FROM_OUTER: Step = &[[Outer, NextOuter, Inner], [Inner, NextOuter, NextInner]];

/// What is left to fill. Both rows run clockwise about the patch.
pub struct Band<'a> {
    pub outer: &'a [u32],
    pub inner: &'a [u32],
    pub corners: &'a mut Vec<u32>,
}

impl Band<'_> {
    /// From an edge of the patch to the first ring, whose points are taken in the order in which they grow.
    pub fn fill_frame(mut self, outer: Division, inner: Division) {
        let mut half = Vec::new();
        half.extend((outer.half > 0).then_some(ALONG_OUTER));
        for place in 1..32 {
            half.extend(inner.has_point_at(place).then_some(ALONG_INNER));
            half.extend(outer.has_point_at(place).then_some(ALONG_OUTER));
        }
        let middle = match (outer.is_odd, inner.is_odd) {
            (true, true) => MIDDLE_OF_BOTH,
            (true, false) => MIDDLE_OF_OUTER,
            (false, true) => ALONG_INNER,
            (false, false) => &[],
        };
        half.iter().chain([&middle]).chain(half.iter().rev()).for_each(|step| self.take(step));
    }

    /// From one ring to the next, which has a point fewer at each end.
    pub fn fill_ring(mut self) {
        let points = self.inner.len();
        self.take(ALONG_OUTER);
        for quad in 0..points - 1 {
            self.take(if quad < points / 2 { LEANING_IN } else { LEANING_OUT });
        }
        self.take(ALONG_OUTER);
    }

    /// The row of quads inside the last ring.
    pub fn fill_centre(mut self, turns_middle: bool) {
        let quads = self.inner.len() - 1;
        for quad in 0..quads {
            self.take(match turns_middle {
                true if quad == quads / 2 => LEANING_IN,
                true => LEANING_OUT_FROM_OUTER,
                false => LEANING_OUT,
            });
        }
    }

    fn take(&mut self, step: Step) {
        let corners = step.as_flattened();
        self.corners.extend(corners.iter().map(|corner| match corner {
            Inner => self.inner[0],
            NextInner => self.inner[1],
            Outer => self.outer[0],
            NextOuter => self.outer[1],
        }));
        self.inner = &self.inner[usize::from(corners.contains(&NextInner))..];
        self.outer = &self.outer[usize::from(corners.contains(&NextOuter))..];
    }
}
