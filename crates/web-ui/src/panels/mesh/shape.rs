//! A wireframe's points and edges, drawn on a 2D canvas, as there may be no GPU.

use std::f64::consts::TAU;

use rdc_session::queries::mesh::Model;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

use super::camera::Camera;
use crate::prelude::*;

/// A canvas cannot take the theme's colours. These read well in both.
const INK: &str = "#4787ed";
pub const MARK: &str = "#f0641e";
const AXES: [(&str, &str); 3] = [("x", "#e05252"), ("y", "#2fa35a"), ("z", INK)];
/// The time to stroke a path grows faster than its length.
const EDGES_IN_A_PATH: usize = 256;

pub struct Shape {
    points: Vec<[f64; 3]>,
    edges: Vec<[usize; 2]>,
    indices: Vec<u64>,
    /// The least and the greatest of each coordinate.
    bounds: [(f64, f64); 3],
    /// Of the sphere round the middle of the bounds that holds every point.
    diameter: f64,
}

impl Shape {
    pub fn new(model: &Model) -> Self {
        let points = model.points.as_chunks().0.as_chunks().0.iter();
        let points: Vec<_> = points.map(|point| point.map(|value| f64::from(f32::from_le_bytes(value)))).collect();
        let bounds = [0, 1, 2].map(|axis| {
            let values = points.iter().map(|point: &[f64; 3]| point[axis]).filter(|value| value.is_finite());
            values.fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(value), most.max(value)))
        });
        let from_middle = |point: &[f64; 3]| {
            (0..3).map(|axis| (point[axis] - bounds[axis].0.midpoint(bounds[axis].1)).powi(2)).sum::<f64>()
        };
        let diameter =
            2.0 * points.iter().map(from_middle).filter(|square| square.is_finite()).fold(0.0, f64::max).sqrt();
        let edges = model.edges.as_chunks().0.as_chunks().0.iter();
        Self {
            points,
            edges: edges.map(|edge| edge.map(|end| u32::from_le_bytes(end) as usize)).collect(),
            indices: model.indices.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect(),
            bounds,
            diameter,
        }
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    /// The range of each coordinate, in words.
    pub fn extent(&self) -> String {
        if self.diameter == 0.0 {
            let [x, y, z] = self.bounds.map(|(least, _)| least as f32);
            return format!("Every vertex is at {x}, {y}, {z}");
        }
        let ranges = AXES.iter().zip(self.bounds);
        ranges
            .map(|((axis, _), (least, most))| format!("{axis} {least:.3} to {most:.3}"))
            .collect::<Vec<_>>()
            .join(",  ")
    }

    /// What is flat is seen from the front.
    pub fn first_camera(&self) -> Camera {
        let (yaw, pitch) = if self.bounds[2].0 == self.bounds[2].1 { (0.0, 0.0) } else { (0.6, 0.4) };
        Camera::facing(yaw, pitch)
    }

    pub fn draw(&self, canvas: &HtmlCanvasElement, size: (f64, f64), camera: Camera, most: usize, marked: Option<u64>) {
        let Some(pen) = pen_of(canvas, size) else { return };
        let scale = 0.92 * camera.zoom * size.0.min(size.1) / if self.diameter > 0.0 { self.diameter } else { 1.0 };
        let turn = camera.turn();
        let place = |at: usize| {
            let (x, y) =
                turn([0, 1, 2].map(|axis| self.points[at][axis] - self.bounds[axis].0.midpoint(self.bounds[axis].1)));
            (size.0 / 2.0 + camera.shift.0 + x * scale, size.1 / 2.0 + camera.shift.1 + y * scale)
        };
        pen.set_stroke_style_str(INK);
        pen.set_fill_style_str(INK);
        pen.set_global_alpha(if self.edges.len() > 2000 { 0.55 } else { 1.0 });
        let step = self.edges.len().div_ceil(most).max(1);
        for path in self.edges.chunks(EDGES_IN_A_PATH * step) {
            pen.begin_path();
            for &[one, other] in path.iter().step_by(step) {
                let (from, to) = (place(one), place(other));
                if one == other {
                    pen.fill_rect(from.0 - 1.5, from.1 - 1.5, 3.0, 3.0);
                } else {
                    pen.move_to(from.0, from.1);
                    pen.line_to(to.0, to.1);
                }
            }
            pen.stroke();
        }
        pen.set_global_alpha(1.0);
        if let Some((x, y)) = marked.and_then(|index| self.indices.binary_search(&index).ok()).map(place) {
            pen.set_fill_style_str(MARK);
            pen.begin_path();
            _ = pen.arc(x, y, 4.0, 0.0, TAU);
            pen.fill();
        }
        draw_axes(&pen, (36.0, size.1 - 36.0), camera);
    }
}

/// Clears a canvas of a size in CSS pixels, and gives the means to draw on it in those.
pub fn pen_of(canvas: &HtmlCanvasElement, (width, height): (f64, f64)) -> Option<CanvasRenderingContext2d> {
    let density = window().device_pixel_ratio();
    canvas.set_width((width * density) as u32);
    canvas.set_height((height * density) as u32);
    let pen: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
    _ = pen.scale(density, density);
    Some(pen)
}

fn draw_axes(pen: &CanvasRenderingContext2d, origin: (f64, f64), camera: Camera) {
    for (axis, (name, colour)) in AXES.into_iter().enumerate() {
        let (x, y) = camera.turn()([0, 1, 2].map(|own| if own == axis { 22.0 } else { 0.0 }));
        pen.set_stroke_style_str(colour);
        pen.set_fill_style_str(colour);
        pen.begin_path();
        pen.move_to(origin.0, origin.1);
        pen.line_to(origin.0 + x, origin.1 + y);
        pen.stroke();
        _ = pen.fill_text(name, origin.0 + 1.3 * x - 3.0, origin.1 + 1.3 * y + 3.0);
    }
}
