//! A wireframe that can be turned. It is drawn on a 2D canvas, as there may be no GPU.

use std::f64::consts::{FRAC_PI_2, TAU};

use rdc_session::queries::mesh::Model;
use web_sys::{CanvasRenderingContext2d, Element, HtmlCanvasElement, KeyboardEvent, PointerEvent, WheelEvent};

use crate::prelude::*;

/// A canvas cannot take the theme's colours. These read well in both.
const INK: &str = "#4787ed";
const MARK: &str = "#f0641e";
const AXES: [(&str, &str); 3] = [("x", "#e05252"), ("y", "#2fa35a"), ("z", INK)];
/// While it moves, an even sample of the edges is drawn.
const EDGES_IN_MOTION: usize = 12_000;
const EDGES_AT_REST: usize = 400_000;
const REST_MILLISECONDS: i32 = 150;
/// The time to stroke a path grows faster than its length.
const EDGES_IN_A_PATH: usize = 256;

struct Shape {
    points: Vec<[f64; 3]>,
    edges: Vec<[usize; 2]>,
    indices: Vec<u64>,
    /// The least and the greatest of each coordinate.
    bounds: [(f64, f64); 3],
    /// Of the sphere round the middle of the bounds that holds every point.
    diameter: f64,
}

impl Shape {
    fn new(model: &Model) -> Self {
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

    /// What is flat is seen from the front.
    fn first_camera(&self) -> Camera {
        let (yaw, pitch) = if self.bounds[2].0 == self.bounds[2].1 { (0.0, 0.0) } else { (0.6, 0.4) };
        Camera { yaw, pitch, zoom: 1.0, shift: (0.0, 0.0) }
    }

    fn draw(&self, canvas: &HtmlCanvasElement, size: (f64, f64), camera: Camera, most: usize, marked: Option<u64>) {
        let density = window().device_pixel_ratio();
        canvas.set_width((size.0 * density) as u32);
        canvas.set_height((size.1 * density) as u32);
        let Ok(Some(pen)) = canvas.get_context("2d") else { return };
        let pen: CanvasRenderingContext2d = pen.unchecked_into();
        _ = pen.scale(density, density);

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

#[derive(Clone, Copy, PartialEq)]
struct Camera {
    yaw: f64,
    pitch: f64,
    zoom: f64,
    shift: (f64, f64),
}

impl Camera {
    /// From the mesh's space, with y up, to the canvas's.
    fn turn(self) -> impl Fn([f64; 3]) -> (f64, f64) {
        let (yaw, pitch) = (self.yaw.sin_cos(), self.pitch.sin_cos());
        move |[x, y, z]| (x * yaw.1 - z * yaw.0, (x * yaw.0 + z * yaw.1) * pitch.0 - y * pitch.1)
    }

    fn dragged(self, (x, y): (f64, f64), is_shifting: bool) -> Self {
        match is_shifting {
            true => Self { shift: (self.shift.0 + x, self.shift.1 + y), ..self },
            false => {
                Self { yaw: self.yaw - x / 150.0, pitch: (self.pitch + y / 150.0).clamp(-FRAC_PI_2, FRAC_PI_2), ..self }
            }
        }
    }

    fn zoomed(self, factor: f64) -> Self {
        let zoom = (self.zoom * factor).clamp(0.05, 1e5);
        Self { zoom, shift: (self.shift.0 * zoom / self.zoom, self.shift.1 * zoom / self.zoom), ..self }
    }
}

/// `marked` is the index of a vertex to point out.
pub fn view(model: &Model, marked: ReadSignal<Option<u64>>) -> View {
    let shape = Rc::new(Shape::new(model));
    if shape.edges.is_empty() {
        return empty("There are no positions to draw. The vertex shader may make its own.");
    }
    let (stage, canvas, first) = (create_node_ref(), create_node_ref(), shape.first_camera());
    let (size, camera) = (watch_size(stage), create_signal(first));
    let ranges =
        AXES.iter().zip(shape.bounds).map(|((axis, _), (least, most))| format!("{axis} {least:.3} to {most:.3}"));
    let extent = match (model.is_cut, shape.edges.len() > EDGES_AT_REST) {
        (true, _) => "Part of the draw: its first 1,000,000 vertices".into(),
        (_, true) => format!("A sample of its {} edges", text::count(shape.edges.len() as u64)),
        _ => ranges.collect::<Vec<_>>().join(",  "),
    };
    create_effect(move || {
        let (shape, size, camera, marked) = (shape.clone(), size.get(), camera.get(), marked.get());
        let is_large = shape.edges.len() > EDGES_IN_MOTION;
        let draw = move |most| canvas.try_get().map(|it| shape.draw(it.unchecked_ref(), size, camera, most, marked));
        draw(EDGES_IN_MOTION);
        if is_large {
            spawn_local_scoped(async move {
                sleep(REST_MILLISECONDS).await;
                draw(EDGES_AT_REST);
            });
        }
    });

    let element = move || stage.get().unchecked_into::<Element>();
    let drag = move |event: PointerEvent| {
        if element().has_pointer_capture(event.pointer_id()) {
            camera.set(camera.get().dragged((event.movement_x().into(), event.movement_y().into()), event.shift_key()));
        }
    };
    let wheel = move |event: WheelEvent| {
        event.prevent_default();
        camera.set(camera.get().zoomed((-event.delta_y().clamp(-100.0, 100.0) / 300.0).exp2()));
    };
    let key = move |event: KeyboardEvent| {
        let nudged = |by| camera.get().dragged(by, event.shift_key());
        camera.set(match event.key().as_str() {
            "ArrowLeft" => nudged((-30.0, 0.0)),
            "ArrowRight" => nudged((30.0, 0.0)),
            "ArrowUp" => nudged((0.0, -30.0)),
            "ArrowDown" => nudged((0.0, 30.0)),
            "+" | "=" => camera.get().zoomed(1.25),
            "-" => camera.get().zoomed(0.8),
            "f" => first,
            _ => return,
        });
        event.prevent_default();
    };
    let stage = el("stage")
        .r#ref(stage)
        .attr("role", "img")
        .attr("aria-label", "Wireframe")
        .attr("tabindex", "0")
        .title("Drag or use the arrow keys to turn, with Shift to move. The wheel, + and - zoom, and F fits.")
        .on(on::pointerdown, move |event: PointerEvent| drop(element().set_pointer_capture(event.pointer_id())))
        .on(on::pointermove, drag)
        .on(on::wheel, wheel)
        .on(on::keydown, key)
        .children(tags::canvas().r#ref(canvas));
    let corner = el("zoom").children((extent, button("Fit", move || camera.set(first))));
    el("image-view wireframe").children((stage, corner)).into()
}
