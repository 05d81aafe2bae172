//! Draws a mesh a slice at a time, so that the page stays responsive however large it is, and finds what is clicked.

use rdc_protocol::explain::VertexMark;

use super::{
    Made,
    marks::Look,
    projection::{Dot, Projection},
    raster::Raster,
    space::{Point, Space},
};

/// A canvas cannot take the theme's colours. These read well in both.
const INK: [u8; 4] = [71, 135, 237, 255];
const LIT: [f64; 3] = [166.0, 196.0, 244.0];
const LIGHT: Point = [0.36, -0.48, 0.8];

/// The work of a slice, and that of a primitive before its first pixel, in pixels.
const SLICE: usize = 1_500_000;
const SET_UP: usize = 60;
/// Each pass draws an even sample of about this many primitives, so the first slice already has the whole shape.
const PASS: usize = 12_000;
/// How far from a vertex a click can be, in CSS pixels.
const PICK_REACH: f64 = 7.0;

#[derive(Clone, Copy)]
pub struct Painter<'a> {
    pub made: &'a Made,
    pub space: &'a Space,
    pub projection: Projection,
    /// Otherwise it is a wireframe.
    pub is_solid: bool,
}

/// What is under a click.
pub struct Hit {
    pub row: u32,
    pub primitive: Option<u32>,
}

impl<'a> Painter<'a> {
    /// The corners of every primitive, pass after pass.
    pub fn order(self) -> impl Iterator<Item = &'a [u32]> {
        let passes = self.made.records().len().div_ceil(PASS);
        (0..passes).flat_map(move |pass| self.made.records().skip(pass).step_by(passes)).map(|record| &record[1..])
    }

    /// Gives whether that was the last.
    pub fn slice(&self, raster: &mut Raster, order: &mut impl Iterator<Item = &'a [u32]>) -> bool {
        raster.work = 0;
        order.all(|corners| {
            self.primitive(raster, corners);
            raster.work += SET_UP;
            raster.work < SLICE
        })
    }

    fn primitive(&self, raster: &mut Raster, corners: &[u32]) {
        match self.triangle(corners).filter(|_| self.is_solid) {
            Some(points) => _ = self.fill(raster, points),
            None if corners.len() > 1 => self.edges(corners).for_each(|line| raster.line(line, INK)),
            None => corners.iter().filter_map(|&row| self.dot(row)).for_each(|at| raster.sign(at, 1, INK, |_, _| true)),
        }
        // A NaN has no place, so the corners that it is joined to bear its sign.
        let has_nan = corners.iter().any(|&row| self.made.census.mark(row) == Some(VertexMark::NotFinite));
        for &row in corners {
            let mark = if has_nan { Some(VertexMark::NotFinite) } else { self.made.census.mark(row) };
            if let Some((look, at)) = mark.and_then(|mark| Some((Look::of(mark), self.dot(row)?))) {
                raster.sign(at, Look::REACH, look.colour, look.covers);
            }
        }
    }

    fn fill(&self, raster: &mut Raster, points: [Point; 3]) -> bool {
        let light = light(points);
        let colour = |share: f64| [LIT[0] * share, LIT[1] * share, LIT[2] * share, 255.0].map(|level| level as u8);
        let (face, edge) = (colour(light), colour(0.6 * light));
        let mut is_seen = false;
        self.projection.triangles(points, |dots| is_seen |= raster.triangle(dots, face, edge));
        is_seen
    }

    fn triangle(&self, corners: &[u32]) -> Option<[Point; 3]> {
        let &[first, second, third] = corners else { return None };
        Some([self.turned(first)?, self.turned(second)?, self.turned(third)?])
    }

    /// Round a primitive's corners.
    pub fn edges(&self, corners: &[u32]) -> impl Iterator<Item = [Dot; 2]> {
        let ends = corners.iter().zip(corners.iter().cycle().skip(1));
        ends.filter_map(|(&from, &to)| self.projection.line(self.turned(from)?, self.turned(to)?))
    }

    pub fn dot(&self, row: u32) -> Option<Dot> {
        self.projection.dot(self.turned(row)?)
    }

    fn turned(&self, row: u32) -> Option<Point> {
        Some(self.projection.turn(self.space.point(row)?))
    }

    /// The nearest triangle at a place, with its corner that is nearest to that. A wireframe's vertices come first.
    pub fn pick(self, [x, y]: [f64; 2]) -> Option<Hit> {
        // The place is the one pixel of a raster.
        let painter = Self { projection: self.projection.onto([x - 0.5, y - 0.5], 1.0), ..self };
        let distance = |row| painter.dot(row).map_or(f64::INFINITY, |at| f64::hypot(at.x - 0.5, at.y - 0.5));
        let nearest = |rows: &mut dyn Iterator<Item = u32>| {
            rows.map(|row| (row, distance(row))).min_by(|one, other| one.1.total_cmp(&other.1))
        };
        let vertex = || {
            let (row, _) = nearest(&mut (0..self.made.mesh().rows)).filter(|&(_, distance)| distance <= PICK_REACH)?;
            Some(Hit { row, primitive: None })
        };
        let triangle = || {
            let mut raster = Raster::new(1, 1);
            let mut is_nearest = |corners| painter.triangle(corners).is_some_and(|it| painter.fill(&mut raster, it));
            let (id, corners) = self.made.primitives().filter(|&(_, corners)| is_nearest(corners)).last()?;
            Some(Hit { row: nearest(&mut corners.iter().copied())?.0, primitive: Some(id) })
        };
        if self.is_solid { triangle().or_else(vertex) } else { vertex().or_else(triangle) }
    }
}

/// How bright a face is, from either side.
fn light([first, second, third]: [Point; 3]) -> f64 {
    let side = |to: Point| [to[0] - first[0], to[1] - first[1], to[2] - first[2]];
    let (u, v) = (side(second), side(third));
    let normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
    let along = |other: Point| normal[0] * other[0] + normal[1] * other[1] + normal[2] * other[2];
    0.4 + 0.6 * (along(LIGHT).abs() / along(normal).sqrt()).min(1.0)
}

/// Strokes lines that are given in the canvas's own units.
pub fn stroke(pen: &web_sys::CanvasRenderingContext2d, colour: &str, lines: impl Iterator<Item = [Dot; 2]>) {
    pen.set_stroke_style_str(colour);
    pen.begin_path();
    for [from, to] in lines {
        pen.move_to(from.x, from.y);
        pen.line_to(to.x, to.y);
    }
    pen.stroke();
}
