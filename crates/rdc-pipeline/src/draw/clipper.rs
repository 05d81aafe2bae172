//! Cuts lines and triangles at the planes of the view volume, of the guard band and of the shader's clip distances.

use std::array;

use super::{
    interface::VertexColumns,
    limits,
    shape::Corner,
    vertices::Vertices,
    viewport::{GUARD_BAND, Viewport, snap},
};
use crate::lanes_of;

/// A bit for each plane that a vertex is outside.
pub type Outcode = u32;

pub const LEFT: Outcode = 1 << 0;
pub const RIGHT: Outcode = 1 << 1;
pub const BELOW: Outcode = 1 << 2;
pub const ABOVE: Outcode = 1 << 3;
pub const SIDES: Outcode = LEFT | RIGHT | BELOW | ABOVE;
pub const NEAR: Outcode = 1 << 4;
pub const FAR: Outcode = 1 << 5;
const FIRST_GUARD: usize = 6;
/// The guard band's four planes. A vertex that cannot be snapped has them all.
pub const GUARDS: Outcode = 0xF << FIRST_GUARD;
pub const FIRST_CLIP_DISTANCE: usize = 10;
const FIRST_CULL_DISTANCE: usize = FIRST_CLIP_DISTANCE + limits::DISTANCES;
pub const CULL_DISTANCES: Outcode = ((1 << limits::DISTANCES) - 1) << FIRST_CULL_DISTANCE;

/// The bit and the column of each clip and cull distance that is written.
pub fn distance_columns(columns: &VertexColumns) -> impl Iterator<Item = (Outcode, usize)> {
    let all = columns.clip_distances.iter().chain(&columns.cull_distances);
    (FIRST_CLIP_DISTANCE..).zip(all).filter_map(|(bit, &column)| Some((1 << bit, column?)))
}

/// A point of a primitive, in clip space.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    position: [f64; 4],
    /// Of the primitive's corners.
    weights: [f64; 3],
}

/// Clips one primitive.
pub struct Clipper<'a> {
    pub vertices: &'a Vertices,
    pub columns: &'a VertexColumns,
    pub viewport: &'a Viewport,
    /// A line or a point repeats its last.
    pub corners: [u32; 3],
}

impl Clipper<'_> {
    pub fn position(&self, corner: usize) -> [f32; 4] {
        self.columns.position.map(|column| self.vertices.float(self.corners[corner], column))
    }

    pub fn outcode(&self, corner: usize) -> Outcode {
        let is_inside = |column| self.vertices.float(self.corners[corner], Some(column)) >= 0.0;
        let outside = distance_columns(self.columns).filter(|&(_, column)| !is_inside(column));
        outside.fold(self.viewport.outcode(self.position(corner)), |outcode, (code, _)| outcode | code)
    }

    pub fn point(&self, corner: usize) -> Point {
        let weights = array::from_fn(|other| f64::from(u8::from(other == corner)));
        Point { position: self.position(corner).map(f64::from), weights }
    }

    /// What is left of the triangle, as a convex polygon.
    pub fn clip_triangle(&self, planes: Outcode) -> Vec<Point> {
        let mut polygon: Vec<_> = (0..3).map(|corner| self.point(corner)).collect();
        let mut kept = Vec::new();
        for plane in lanes_of(planes.into()) {
            for (point, next) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
                let is_inside = self.distance(plane, point) >= 0.0;
                if is_inside {
                    kept.push(*point);
                }
                match (is_inside, self.distance(plane, next) >= 0.0) {
                    (true, false) => kept.push(self.crossing(plane, point, next)),
                    (false, true) => kept.push(self.crossing(plane, next, point)),
                    _ => {}
                }
            }
            std::mem::swap(&mut polygon, &mut kept);
            kept.clear();
        }
        polygon
    }

    /// What is left of the line between two corners.
    pub fn clip_line(&self, corners: [usize; 2], planes: Outcode) -> Option<[Point; 2]> {
        let [mut from, mut to] = corners.map(|corner| self.point(corner));
        for plane in lanes_of(planes.into()) {
            match (self.distance(plane, &from) >= 0.0, self.distance(plane, &to) >= 0.0) {
                (true, true) => {}
                (true, false) => to = self.crossing(plane, &from, &to),
                (false, true) => from = self.crossing(plane, &to, &from),
                (false, false) => return None,
            }
        }
        Some([from, to])
    }

    /// `None` for a point that has no place in the target: it is at the eye, or is not finite.
    pub fn project(&self, point: &Point) -> Option<Corner> {
        let window = self.viewport.project(point.position.map(|number| number as f32));
        let [column, row, depth, inverse_w] = window;
        let place = [column, row].map(|place| place.clamp(GUARD_BAND[0], GUARD_BAND[1]));
        let [_, second, third] = point.weights.map(|weight| weight as f32 * inverse_w);
        let corner = Corner { place, snapped: place.map(snap), terms: [depth, inverse_w, second, third] };
        (inverse_w > 0.0 && window.iter().all(|number| number.is_finite())).then_some(corner)
    }

    fn distance(&self, plane: usize, point: &Point) -> f64 {
        let [x, y, z, w] = point.position;
        if let Some(index) = plane.checked_sub(FIRST_CLIP_DISTANCE) {
            let column = self.columns.clip_distances.get(index).copied().flatten();
            let weighted =
                |corner: usize| point.weights[corner] * f64::from(self.vertices.float(self.corners[corner], column));
            return (0..3).map(weighted).sum();
        }
        if let Some(index) = plane.checked_sub(FIRST_GUARD) {
            let (axis, side) = (index / 2, index % 2);
            let offset = f64::from(self.viewport.offset[axis]) - f64::from(GUARD_BAND[side]);
            let past_limit = point.position[axis] * f64::from(self.viewport.scale[axis]) + offset * w;
            return if side == 0 { past_limit } else { -past_limit };
        }
        [w + x, w - x, w + y, w - y, z - f64::from(self.viewport.near) * w, w - z][plane]
    }

    /// It is always worked out from the inside, so that triangles which share an edge get the same point.
    fn crossing(&self, plane: usize, inside: &Point, outside: &Point) -> Point {
        let distance = self.distance(plane, inside);
        let share = distance / (distance - self.distance(plane, outside));
        let mix = |from: f64, to: f64| from + (to - from) * share;
        Point {
            position: array::from_fn(|axis| mix(inside.position[axis], outside.position[axis])),
            weights: array::from_fn(|corner| mix(inside.weights[corner], outside.weights[corner])),
        }
    }
}
