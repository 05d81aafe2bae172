//! The pinned pixel: its crosshair, and the boxes in which it can be typed.

use super::camera::{Camera, Point};
use crate::prelude::*;

/// The crosshair's box is no smaller than this, in CSS pixels.
const LEAST_BOX: f64 = 7.0;

/// Counted from the picture's top left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pixel {
    pub x: u32,
    pub y: u32,
}

#[derive(Clone, Copy)]
pub struct Pin {
    pub pixel: Signal<Option<Pixel>>,
    /// The pixel, if the picture has it.
    pub inside: ReadSignal<Option<Pixel>>,
    camera: Camera,
}

impl Pin {
    pub fn new(pixel: Signal<Option<Pixel>>, camera: Camera) -> Self {
        Self { pixel, inside: create_selector(move || pixel.get().filter(|&pixel| camera.has(pixel))), camera }
    }

    /// The middle of the pixel in the view. It is tracked.
    pub fn point(self) -> Option<Point> {
        let corner = self.camera.corner(self.inside.get()?);
        let half = self.camera.zoom() / 2.0;
        Some(Point { x: corner.x + half, y: corner.y + half })
    }

    /// Moves it, as far as the picture's edge.
    pub fn nudge(self, across: i32, down: i32) {
        let Some(Pixel { x, y }) = self.inside.get() else { return };
        let [width, height] = self.camera.size.get();
        let x = x.saturating_add_signed(across).min(width - 1);
        let y = y.saturating_add_signed(down).min(height - 1);
        self.put(Pixel { x, y });
    }

    fn put(self, pixel: Pixel) {
        self.pixel.set(Some(pixel));
        if self.camera.has(pixel) {
            self.camera.reveal(pixel);
        }
    }

    pub fn crosshair(self) -> View {
        let style = move || {
            let Some(Point { x, y }) = self.point() else { return "display: none".into() };
            format!("left: {x}px; top: {y}px; --box: {}px", self.camera.zoom().max(LEAST_BOX))
        };
        el("crosshair").css(style).into()
    }

    pub fn inputs(self) -> View {
        let x = self.input("X", |pixel| &mut pixel.x);
        let y = self.input("Y", |pixel| &mut pixel.y);
        let clear = button("✕", move || self.pixel.set(None))
            .class("quiet")
            .attr("aria-label", "Clear the pin")
            .title("Clear the pin (Esc)")
            .disabled(move || self.pixel.get().is_none());
        (txt("muted", "Pin").title("Click the picture to pin a pixel. The arrows move it"), x, y, clear).into()
    }

    fn input(self, label: &'static str, coordinate: fn(&mut Pixel) -> &mut u32) -> View {
        let pinned = move || self.pixel.get().map(|mut pixel| *coordinate(&mut pixel));
        let typed = move |value| {
            let mut pixel = self.pixel.get().unwrap_or_default();
            *coordinate(&mut pixel) = value;
            self.put(pixel);
        };
        number_box(label, pinned, typed).placeholder(label).into()
    }
}
