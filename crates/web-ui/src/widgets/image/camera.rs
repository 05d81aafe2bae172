//! Which part of a picture is in sight.

use super::Pixel;
use crate::prelude::*;

const LEAST_ZOOM: f64 = 1.0 / 64.0;
const MOST_ZOOM: f64 = 512.0;
/// Around a picture that fits, in CSS pixels.
const MARGIN: f64 = 4.0;
/// A frame's passes draw into targets of a few sizes, and each size keeps its own framing.
const SIZES_KEPT: usize = 4;

/// A place in CSS pixels, from the view's top left corner.
#[derive(Clone, Copy, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

/// The user's zoom and pan. It says nothing of the view's size, so another window shows the same place.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Framing {
    /// Of the pictures that it is for.
    size: [u32; 2],
    /// The place in the picture that is in the middle of the view, in pixels.
    centre: [f64; 2],
    /// CSS pixels for each of the picture's.
    zoom: f64,
}

#[derive(Clone, Copy)]
pub struct Camera {
    /// The latest first. A picture that has none fits the view.
    framings: Signal<Vec<Framing>>,
    current: ReadSignal<Framing>,
    /// The picture's width and height.
    pub size: ReadSignal<[u32; 2]>,
    /// The view's width and height.
    pub room: ReadSignal<(f64, f64)>,
}

impl Framing {
    fn fitting(size: [u32; 2], (width, height): (f64, f64)) -> Self {
        let sides = size.map(|side| f64::from(side.max(1)));
        let fit = f64::min((width - 2.0 * MARGIN) / sides[0], (height - 2.0 * MARGIN) / sides[1]).max(0.001);
        Self { size, centre: sides.map(|side| side / 2.0), zoom: if fit > 4.0 { fit.floor() } else { fit } }
    }

    /// With some of the picture in sight, and numbers that are short in an address.
    fn limited(self) -> Self {
        let round = |value: f64, steps: f64| (value * steps).round() / steps;
        let centre = [0, 1].map(|axis| round(self.centre[axis].clamp(0.0, self.size[axis].into()), 1e3));
        Self { centre, zoom: round(self.zoom.clamp(LEAST_ZOOM, MOST_ZOOM), 1e6), ..self }
    }
}

impl Camera {
    pub fn new(framings: Signal<Vec<Framing>>, size: ReadSignal<[u32; 2]>, room: ReadSignal<(f64, f64)>) -> Self {
        let current = create_selector(move || {
            let size = size.get();
            let chosen = framings.with(|framings| framings.iter().copied().find(|framing| framing.size == size));
            chosen.map_or_else(|| Framing::fitting(size, room.get()), Framing::limited)
        });
        Self { framings, current, size, room }
    }

    /// It is tracked, as are the other questions.
    pub fn zoom(self) -> f64 {
        self.current.get().zoom
    }

    pub fn middle(self) -> Point {
        let (width, height) = self.room.get();
        Point { x: width / 2.0, y: height / 2.0 }
    }

    /// The top left corner of a pixel.
    pub fn corner(self, pixel: Pixel) -> Point {
        let Framing { centre, zoom, .. } = self.current.get();
        let middle = self.middle();
        Point {
            x: (middle.x - centre[0] * zoom).round() + f64::from(pixel.x) * zoom,
            y: (middle.y - centre[1] * zoom).round() + f64::from(pixel.y) * zoom,
        }
    }

    pub fn pixel_at(self, point: Point) -> Option<Pixel> {
        let origin = self.corner(Pixel::default());
        let [x, y] = [point.x - origin.x, point.y - origin.y].map(|offset| offset / self.zoom());
        Some(Pixel { x: x as u32, y: y as u32 }).filter(|&pixel| x >= 0.0 && y >= 0.0 && self.has(pixel))
    }

    /// Whether the picture has a pixel.
    pub fn has(self, pixel: Pixel) -> bool {
        let [width, height] = self.size.get();
        pixel.x < width && pixel.y < height
    }

    /// The style that puts a picture in its place. Each of its pixels stands for `block` × `block`.
    pub fn placement(self, picture: &Picture, block: u32) -> String {
        let Point { x, y } = self.corner(Pixel::default());
        let zoom = self.zoom() * f64::from(block);
        let [width, height] = [picture.width, picture.height].map(|side| f64::from(side) * zoom);
        let filter = if zoom < 1.0 { "auto" } else { "pixelated" };
        format!("left: {x}px; top: {y}px; width: {width}px; height: {height}px; image-rendering: {filter}")
    }

    /// What is at `fixed` stays there.
    pub fn zoom_about(self, fixed: Point, factor: f64) {
        let was = self.current.get();
        let zoom = (was.zoom * factor).clamp(LEAST_ZOOM, MOST_ZOOM);
        let offset = [fixed.x - self.middle().x, fixed.y - self.middle().y];
        let centre = [0, 1].map(|axis| was.centre[axis] + offset[axis] / was.zoom - offset[axis] / zoom);
        self.set(Some(Framing { centre, zoom, ..was }));
    }

    /// Moves the picture, by CSS pixels.
    pub fn pan(self, x: f64, y: f64) {
        let was = self.current.get();
        self.set(Some(Framing { centre: [was.centre[0] - x / was.zoom, was.centre[1] - y / was.zoom], ..was }));
    }

    /// Brings a pixel to the middle, unless it is in sight.
    pub fn reveal(self, pixel: Pixel) {
        let Point { x, y } = self.corner(pixel);
        let (width, height) = self.room.get();
        if !(0.0..=width - self.zoom()).contains(&x) || !(0.0..=height - self.zoom()).contains(&y) {
            let centre = [pixel.x, pixel.y].map(|edge| f64::from(edge) + 0.5);
            self.set(Some(Framing { centre, ..self.current.get() }));
        }
    }

    pub fn fit(self) {
        self.set(None);
    }

    pub fn controls(self) -> View {
        let percent = move || format!("{}%", (self.zoom() * 100.0).round());
        let fit = button("Fit", move || self.fit()).title("Show the whole picture (f)");
        let actual = button("1:1", move || self.zoom_about(self.middle(), 1.0 / self.zoom()));
        (tags::span().class("zoom muted").children(percent), el("segments").children((fit, actual))).into()
    }

    fn set(self, framing: Option<Framing>) {
        let size = self.size.get();
        let others = self.framings.get_clone().into_iter().filter(|other| other.size != size);
        self.framings.set(framing.map(Framing::limited).into_iter().chain(others).take(SIZES_KEPT).collect());
    }
}
