//! A small rasteriser with a depth buffer. There may be no GPU, and a 2D canvas can neither hide surfaces nor keep up.

use super::projection::Dot;
use crate::prelude::*;

type Colour = [u8; 4];

/// In pixels. The edges of a smaller triangle would hide its face.
const LEAST_EDGED_AREA: f64 = 10.0;
const EDGE_WIDTH: f64 = 0.6;

pub struct Raster {
    pub picture: Picture,
    nearness: Vec<f32>,
    /// The pixels that have been looked at, as a measure of time.
    pub work: usize,
}

impl Raster {
    pub fn new(width: u32, height: u32) -> Self {
        let pixels = width as usize * height as usize;
        let picture = Picture { width, height, rgba: vec![0; 4 * pixels].into() };
        Self { picture, nearness: vec![f32::NEG_INFINITY; pixels], work: 0 }
    }

    /// Gives whether any of it is nearer than what was there.
    pub fn triangle(&mut self, corners @ [a, b, c]: [Dot; 3], face: Colour, edge: Colour) -> bool {
        let columns = centres(a.x.min(b.x).min(c.x), a.x.max(b.x).max(c.x), self.picture.width);
        let rows = centres(a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y), self.picture.height);
        let twice_area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
        if columns.is_empty() || rows.is_empty() || !twice_area.is_normal() {
            return false;
        }
        self.work += columns.len() * rows.len();
        let weights = [Weight::new(b, c, twice_area), Weight::new(c, a, twice_area), Weight::new(a, b, twice_area)];
        let mut is_seen = false;
        for y in rows {
            for x in columns.clone() {
                let shares = [weights[0].at(x, y), weights[1].at(x, y), weights[2].at(x, y)];
                if shares[0] < 0.0 || shares[1] < 0.0 || shares[2] < 0.0 {
                    continue;
                }
                let nearness = (0..3).map(|corner| shares[corner] * corners[corner].nearness).sum();
                let is_edge = (0..3).any(|corner| shares[corner] < weights[corner].on_edge);
                is_seen |= self.put(x, y, nearness, if is_edge { edge } else { face });
            }
        }
        is_seen
    }

    pub fn line(&mut self, [from, to]: [Dot; 2], colour: Colour) {
        let is_steep = (to.y - from.y).abs() > (to.x - from.x).abs();
        let upright = |dot: Dot| if is_steep { [dot.y, dot.x] } else { [dot.x, dot.y] };
        let ([start, side], [end, end_side]) = (upright(from), upright(to));
        let length = if is_steep { self.picture.height } else { self.picture.width };
        let steps = centres(start.min(end) - 0.5, start.max(end) + 0.5, length);
        let slope = if end == start { 0.0 } else { (end_side - side) / (end - start) };
        self.work += steps.len();
        for along in steps {
            let across = (side + slope * (f64::from(along) + 0.5 - start)).floor() as i32;
            let [x, y] = if is_steep { [across, along] } else { [along, across] };
            self.put(x, y, 0.0, colour);
        }
    }

    /// A sign that nothing hides. `covers` is given a pixel's distances from its middle, up to `reach`.
    pub fn sign(&mut self, at: Dot, reach: i32, colour: Colour, covers: impl Fn(i32, i32) -> bool) {
        let [x, y] = [at.x, at.y].map(|place| place.floor() as i32);
        let span = |middle: i32, side| {
            centres(f64::from(middle) - f64::from(reach), f64::from(middle) + f64::from(reach + 1), side)
        };
        let (columns, rows) = (span(x, self.picture.width), span(y, self.picture.height));
        self.work += columns.len() * rows.len();
        for row in rows {
            for column in columns.clone().filter(|column| covers((column - x).abs(), (row - y).abs())) {
                self.put(column, row, f64::INFINITY, colour);
            }
        }
    }

    fn put(&mut self, x: i32, y: i32, nearness: f64, colour: Colour) -> bool {
        let Picture { width, height, rgba } = &mut self.picture;
        if x.cast_unsigned() >= *width || y.cast_unsigned() >= *height {
            return false;
        }
        let index = y as usize * *width as usize + x as usize;
        let is_seen = nearness as f32 >= self.nearness[index];
        if is_seen {
            self.nearness[index] = nearness as f32;
            rgba.as_chunks_mut().0[index] = colour;
        }
        is_seen
    }
}

/// The pixels of a side whose centres are between two places.
fn centres(least: f64, most: f64, side: u32) -> std::ops::Range<i32> {
    let pixel = |place: f64| (place - 0.5).ceil().clamp(0.0, side.into()) as i32;
    pixel(least)..pixel(most)
}

/// A corner's share of a pixel: 1 at the corner, and 0 on the edge across from it.
struct Weight {
    from: Dot,
    slope: [f64; 2],
    /// A pixel with less is drawn as that edge.
    on_edge: f64,
}

impl Weight {
    fn new(from: Dot, to: Dot, twice_area: f64) -> Self {
        let slope = [(from.y - to.y) / twice_area, (to.x - from.x) / twice_area];
        let has_edges = twice_area.abs() >= 2.0 * LEAST_EDGED_AREA;
        Self { from, slope, on_edge: if has_edges { EDGE_WIDTH * slope[0].hypot(slope[1]) } else { 0.0 } }
    }

    fn at(&self, x: i32, y: i32) -> f64 {
        self.slope[0] * (f64::from(x) + 0.5 - self.from.x) + self.slope[1] * (f64::from(y) + 0.5 - self.from.y)
    }
}
