//! From a [`Space`] to the canvas. A camera that has not been moved sees what the draw's own does.

use super::space::{Point, SPREAD, Space};
use crate::panels::mesh::camera::Camera;

/// The share of the canvas that the draw's own view takes.
const FILL: f64 = 0.86;
/// What is nearer than this share of the pivot's distance is cut away.
const NEAR: f64 = 1e-4;

/// A place on the canvas.
#[derive(Clone, Copy)]
pub struct Dot {
    pub x: f64,
    pub y: f64,
    /// It is greater for what is nearer, and linear across the canvas.
    pub nearness: f64,
}

#[derive(Clone, Copy)]
pub struct Projection {
    rotation: [Point; 3],
    pivot: Point,
    /// Where the pivot goes.
    anchor: Point,
    /// The least z that is seen. `None` without a perspective.
    near: Option<f64>,
    scale: f64,
    centre: [f64; 2],
}

impl Projection {
    /// The mesh turns in its place, and zooming brings it nearer.
    pub fn new(space: &Space, camera: Camera, (width, height): (f64, f64)) -> Self {
        let ([x, y, z], zoom) = (space.pivot, camera.zoom);
        // From afar, the pivot is in the middle.
        let aside = zoom.min(1.0).powi(2) / zoom;
        let half_height = FILL * f64::min(width / space.aspect, height) / 2.0;
        Self {
            rotation: camera.rotation(),
            pivot: space.pivot,
            anchor: [x * aside, y * aside, z / zoom],
            near: space.has_perspective.then_some(NEAR * z / zoom),
            scale: half_height * if space.has_perspective { 1.0 / SPREAD } else { zoom },
            centre: [width / 2.0 + camera.shift.0, height / 2.0 + camera.shift.1],
        }
    }

    /// The camera that has the whole mesh and the frustum in sight, from above and to one side.
    pub fn overview(space: &Space) -> Camera {
        let fit = if space.has_perspective { space.pivot[2] * SPREAD } else { 1.0 };
        Camera::facing(-0.9, 0.45).zoomed(fit / space.radius)
    }

    /// For a canvas with `density` pixels to each CSS pixel, whose corner is at `origin`.
    pub fn onto(self, origin: [f64; 2], density: f64) -> Self {
        let centre = [0, 1].map(|axis| (self.centre[axis] - origin[axis]) * density);
        Self { centre, scale: self.scale * density, ..self }
    }

    /// A point as the camera has it before it.
    pub fn turn(&self, point: Point) -> Point {
        let [x, y, z] = [point[0] - self.pivot[0], point[1] - self.pivot[1], point[2] - self.pivot[2]];
        let along = |axis: usize| {
            let row = &self.rotation[axis];
            row[0] * x + row[1] * y + row[2] * z + self.anchor[axis]
        };
        [along(0), along(1), along(2)]
    }

    /// Of a turned point, as are the rest. `None` if it is behind the camera.
    pub fn dot(&self, point: Point) -> Option<Dot> {
        self.sees(point).then(|| self.project(point))
    }

    /// The part of a line that is before the camera.
    pub fn line(&self, from: Point, to: Point) -> Option<[Dot; 2]> {
        let cut = |near: f64| {
            let share = (near - from[2]) / (to[2] - from[2]);
            self.project([from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1]), near])
        };
        match (self.dot(from), self.dot(to)) {
            (None, None) => None,
            (from, to) => Some([from.or_else(|| self.near.map(cut))?, to.or_else(|| self.near.map(cut))?]),
        }
    }

    /// Gives the part of a triangle that is before the camera, as triangles.
    pub fn triangles(&self, [first, second, third]: [Point; 3], mut take: impl FnMut([Dot; 3])) {
        if let (Some(first), Some(second), Some(third)) = (self.dot(first), self.dot(second), self.dot(third)) {
            return take([first, second, third]);
        }
        let edges = [(first, second), (second, third), (third, first)].into_iter();
        let outline = Vec::from_iter(edges.filter_map(|(from, to)| self.line(from, to)).flatten());
        outline.windows(2).skip(1).for_each(|edge| take([outline[0], edge[0], edge[1]]));
    }

    fn sees(&self, point: Point) -> bool {
        self.near.is_none_or(|near| point[2] >= near)
    }

    fn project(&self, [x, y, z]: Point) -> Dot {
        let (scale, nearness) = if self.near.is_some() { (self.scale / z, 1.0 / z) } else { (self.scale, -z) };
        Dot { x: self.centre[0] + x * scale, y: self.centre[1] - y * scale, nearness }
    }
}
