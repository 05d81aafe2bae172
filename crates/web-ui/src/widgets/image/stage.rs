//! The pictures in their place, and what the pointer and the keys do to them.

use web_sys::{Element, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};

use super::{ImageView, Layer, camera::Point};
use crate::prelude::*;

/// A press that moves further than this, in CSS pixels, is a drag.
const CLICK_SLACK: f64 = 4.0;
/// An arrow pans by this many CSS pixels.
const PAN_STEP: f64 = 40.0;
/// With Shift, an arrow moves the pin by this many pixels.
const LONG_STEP: i32 = 10;

#[derive(Clone, Copy)]
struct Press {
    /// Where the picture was last taken hold of.
    at: Point,
    is_drag: bool,
}

pub fn view(image: ImageView) -> View {
    let press = create_signal(None::<Press>);
    let down = move |event: PointerEvent| {
        if event.button() <= 1 {
            _ = element(image).set_pointer_capture(event.pointer_id());
            press.set(Some(Press { at: position(image, &event), is_drag: event.button() == 1 }));
        }
    };
    let moved = move |event: PointerEvent| {
        let now = position(image, &event);
        if let Some(Press { at, is_drag }) = press.get()
            && (is_drag || f64::hypot(now.x - at.x, now.y - at.y) > CLICK_SLACK)
        {
            image.camera.pan(now.x - at.x, now.y - at.y);
            press.set(Some(Press { at: now, is_drag: true }));
        }
        image.pointed.set(image.camera.pixel_at(now));
    };
    let up = move |_| {
        let click = press.take().filter(|press| !press.is_drag);
        if let Some(pixel) = click.and_then(|click| image.camera.pixel_at(click.at)) {
            image.pin.pixel.set(Some(pixel));
        }
    };
    let wheel = move |event: WheelEvent| {
        event.prevent_default();
        image.camera.zoom_about(position(image, &event), (-event.delta_y().clamp(-100.0, 100.0) / 300.0).exp2());
    };
    let inspect = move |event: MouseEvent| {
        if let Some((inspector, pixel)) = image.inspector().zip(image.camera.pixel_at(position(image, &event))) {
            event.prevent_default();
            // On a Mac, it can be a press of the first button with Control.
            press.set(None);
            inspector(pixel);
        }
    };
    let cover = image.cover.map(|cover| cover.view(image.camera));
    let second = image.wipe.map(|wipe| wipe.clip(canvas(image, wipe.second)));
    el("stage")
        .r#ref(image.stage)
        .attr("role", "img")
        .attr("aria-label", "Picture")
        .attr("tabindex", "0")
        .on(on::pointerdown, down)
        .on(on::pointermove, moved)
        .on(on::pointerup, up)
        .on(on::pointercancel, move |_| press.set(None))
        .on(on::pointerleave, move |_| image.pointed.set(None))
        .on(on::contextmenu, inspect)
        .on(on::wheel, wheel)
        .on(on::keydown, move |event| key(image, &event))
        .children((canvas(image, image.picture), second, cover, image.pin.crosshair()))
        .into()
}

fn canvas(image: ImageView, layer: Layer) -> View {
    let style = move || layer.get_clone().map(|picture| image.camera.placement(&picture, 1)).unwrap_or_default();
    picture_canvas(move || layer.get_clone()).class("layer").css(style).into()
}

fn element(image: ImageView) -> Element {
    image.stage.get().unchecked_into()
}

fn position(image: ImageView, event: &MouseEvent) -> Point {
    let area = element(image).get_bounding_client_rect();
    Point { x: f64::from(event.client_x()) - area.left(), y: f64::from(event.client_y()) - area.top() }
}

fn key(ImageView { camera, pin, .. }: ImageView, event: &KeyboardEvent) {
    if is_chord(event) {
        return;
    }
    let zoom = |factor| {
        pin.inside.get().inspect(|&pixel| camera.reveal(pixel));
        camera.zoom_about(pin.point().unwrap_or_else(|| camera.middle()), factor);
    };
    let arrow = |across: i32, down: i32| {
        let step = if event.shift_key() { LONG_STEP } else { 1 };
        match pin.inside.get() {
            Some(_) => pin.nudge(across * step, down * step),
            None => camera.pan(f64::from(-across) * PAN_STEP, f64::from(-down) * PAN_STEP),
        }
    };
    match event.key().as_str() {
        "+" | "=" => zoom(2.0),
        "-" => zoom(0.5),
        "f" => camera.fit(),
        "Escape" | "Delete" => pin.pixel.set(None),
        "ArrowLeft" => arrow(-1, 0),
        "ArrowRight" => arrow(1, 0),
        "ArrowUp" => arrow(0, -1),
        "ArrowDown" => arrow(0, 1),
        _ => return,
    }
    event.prevent_default();
}
