//! Lines, as parallelograms.

use std::array;

use rdc_core::state::{LineMode, Stipple};

use super::{
    clipper, limits,
    setup::{Clipping, Primitive, Setup, origin_near},
    shape::{Corner, Facet, Outline, Planes, SUBPIXELS},
};

/// That of D3D's quadrilateral lines, in pixels.
const WIDE_LINE: f32 = 1.4;

/// What the pixels of a smooth or stippled line are measured against.
#[derive(Clone, Copy, Debug)]
pub struct Stroke {
    start: [f32; 2],
    /// Of length 1.
    direction: [f32; 2],
    length: f32,
    /// `None` unless the line is smooth.
    smooth_width: Option<f32>,
    /// The stipple's count at the start, and what it gains for each column and row.
    first_count: f32,
    counting: [f32; 2],
}

impl Stroke {
    /// Whether a stipple keeps a pixel.
    pub fn is_drawn(&self, stipple: Stipple, pixel: [i32; 2]) -> bool {
        let [x, y] = self.to_centre(pixel);
        let count = self.first_count + x * self.counting[0] + y * self.counting[1];
        stipple.pattern >> (count as u32 / stipple.factor.max(1) % u16::BITS) & 1 != 0
    }

    /// The share of a pixel that the line covers.
    pub fn coverage(&self, pixel: [i32; 2]) -> f32 {
        let Some(width) = self.smooth_width else { return 1.0 };
        let [x, y] = self.to_centre(pixel);
        let along = x * self.direction[0] + y * self.direction[1];
        let aside = y * self.direction[0] - x * self.direction[1];
        let overlap = |from_middle: f32, size: f32| (0.5 * size + 0.5 - from_middle.abs()).clamp(0.0, 1.0);
        overlap(aside, width) * overlap(along - 0.5 * self.length, self.length).min(self.length)
    }

    fn to_centre(self, pixel: [i32; 2]) -> [f32; 2] {
        array::from_fn(|axis| pixel[axis] as f32 + 0.5 - self.start[axis])
    }
}

impl Setup<'_> {
    /// Adds the line between two corners of a primitive. Gives the reason if it is dropped.
    pub fn add_line(&mut self, primitive: &Primitive, corners: [usize; 2], continues_strip: bool) -> Clipping {
        let rules = self.rules;
        if !continues_strip {
            self.stippled = 0.0;
        }
        let outside = primitive.outcodes[corners[0]] | primitive.outcodes[corners[1]];
        let ends = primitive.clipper.clip_line(corners, outside & (rules.clipping | clipper::SIDES));
        let Some([Some(from), Some(to)]) = ends.map(|ends| ends.map(|end| primitive.clipper.project(&end))) else {
            return Clipping::Outside;
        };
        let span = [to.place[0] - from.place[0], to.place[1] - from.place[1]];
        let length = (span[0] * span[0] + span[1] * span[1]).sqrt();
        if length == 0.0 {
            return Clipping::Inside;
        }

        let direction = span.map(|side| side / length);
        let width = rules.rasteriser.line_width.value.clamp(0.0, limits::POINT_SIZE);
        let major = usize::from(span[0].abs() < span[1].abs());
        let outline = match rules.line_mode {
            LineMode::Bresenham => parallelogram(&from, &to, major, width),
            LineMode::Wide => rectangle(&from, &to, direction, WIDE_LINE, 0.0),
            LineMode::Smooth => rectangle(&from, &to, direction, width + 1.0, 0.5),
            _ => rectangle(&from, &to, direction, width, 0.0),
        };
        // A Bresenham line is measured along its major axis, and any other along itself.
        let counting = match rules.line_mode {
            LineMode::Bresenham => array::from_fn(|axis| if axis == major { span[major].signum() } else { 0.0 }),
            _ => direction,
        };
        let counted = span[0] * counting[0] + span[1] * counting[1];
        let change = to.wide_terms() - from.wide_terms();
        let gradient = |axis: usize| change * (f64::from(counting[axis]) / f64::from(counted));
        let planes = Planes::new(origin_near(&from), &from, gradient(0), gradient(1));

        let smooth_width = (rules.line_mode == LineMode::Smooth).then_some(width);
        let mut facet = Facet { planes, ..primitive.facet };
        if smooth_width.is_some() || rules.rasteriser.line_stipple.value.is_some() {
            facet.stroke = Some(self.strokes.len() as u32);
            let first_count = self.stippled;
            self.strokes.push(Stroke { start: from.place, direction, length, smooth_width, first_count, counting });
            self.stippled += counted.ceil();
        }
        self.push_wide(primitive, outline, facet);
        Clipping::Inside
    }
}

fn subpixels(pixels: f32) -> i32 {
    (pixels * SUBPIXELS as f32).round_ties_even() as i32
}

/// A rectangle about a line, which goes on for `overhang` pixels past each end.
fn rectangle(from: &Corner, to: &Corner, direction: [f32; 2], width: f32, overhang: f32) -> Outline {
    let aside = [-direction[1], direction[0]].map(|side| subpixels(side * 0.5 * width));
    let ahead = direction.map(|side| subpixels(side * overhang));
    let start = array::from_fn(|axis| from.snapped[axis] - ahead[axis]);
    let end = array::from_fn(|axis| to.snapped[axis] + ahead[axis]);
    widen(start, end, aside)
}

/// The parallelogram that holds the centres of the pixels whose diamonds a line leaves.
///
/// Along its major axis, a line leaves the diamond of each centre that it passes, but for those that hold its ends: it
/// always leaves the first, and never the last. Moving such an end back to the edge of its pixel has the same effect.
fn parallelogram(from: &Corner, to: &Corner, major: usize, width: f32) -> Outline {
    let minor = 1 - major;
    let step = to.place[major] - from.place[major];
    let slope = (to.place[minor] - from.place[minor]) / step;
    let [start, end] = [from, to].map(|corner| {
        let from_centre = corner.place.map(|place| place - place.floor() - 0.5);
        let is_in_diamond = from_centre[0].abs() + from_centre[1].abs() < 0.5 || from_centre[major] == 0.0;
        let is_past_centre = from_centre[major] * step.signum() > -1.0 / SUBPIXELS as f32;
        let back = if is_in_diamond && is_past_centre { from_centre[major] + 0.5 * step.signum() } else { 0.0 };
        array::from_fn(|axis| subpixels(corner.place[axis] - if axis == major { back } else { back * slope }))
    });
    let half_width = width.round().max(1.0) as i32 * SUBPIXELS / 2;
    widen(start, end, array::from_fn(|axis| if axis == minor { half_width } else { 0 }))
}

fn widen(start: [i32; 2], end: [i32; 2], aside: [i32; 2]) -> Outline {
    let beside = |place: [i32; 2], side: i32| array::from_fn(|axis| place[axis] + side * aside[axis]);
    [beside(start, -1), beside(end, -1), beside(end, 1), beside(start, 1)]
}
