//! A picture that can be zoomed and dragged.

pub use rdc_session::queries::textures::Picture;
use wasm_bindgen::Clamped;
use web_sys::{
    CanvasRenderingContext2d, Element, HtmlCanvasElement, ImageData, KeyboardEvent, MouseEvent, PointerEvent,
    WheelEvent,
};

use crate::prelude::*;

/// Gives a canvas the picture's size and pixels.
pub fn paint(canvas: &HtmlCanvasElement, picture: &Picture) {
    canvas.set_width(picture.width);
    canvas.set_height(picture.height);
    let pixels = ImageData::new_with_u8_clamped_array_and_sh(Clamped(&picture.rgba), picture.width, picture.height);
    if let (Ok(Some(context)), Ok(pixels)) = (canvas.get_context("2d"), pixels) {
        let _ = context.unchecked_into::<CanvasRenderingContext2d>().put_image_data(&pixels, 0.0, 0.0);
    }
}

/// Where the picture's top left corner is in the pane, and the size of a pixel.
#[derive(Clone, Copy, PartialEq)]
struct Camera {
    x: f64,
    y: f64,
    zoom: f64,
}

/// Fills its pane. `pointed` is set to the pixel under the pointer. The zoom stays while pictures keep their size.
pub fn image_view(picture: impl Fn() -> Option<Rc<Picture>> + 'static, pointed: Signal<Option<(u32, u32)>>) -> View {
    let (picture, pane, canvas) = (create_memo(picture), create_node_ref(), create_node_ref());
    let room = watch_size(pane);
    let size = create_selector(move || {
        picture.with(|picture| picture.as_ref().map_or((0.0, 0.0), |it| (f64::from(it.width), f64::from(it.height))))
    });
    // With none, the picture fits the pane.
    let moved = create_signal(None);
    create_effect(on(size, move || moved.set(None)));
    let centred = move |zoom: f64| {
        let (room, size) = (room.get(), size.get());
        Camera { x: ((room.0 - size.0 * zoom) / 2.0).round(), y: ((room.1 - size.1 * zoom) / 2.0).round(), zoom }
    };
    let camera = create_selector(move || {
        let (room, size) = (room.get(), size.get());
        let fit = f64::min((room.0 - 16.0) / size.0.max(1.0), (room.1 - 16.0) / size.1.max(1.0)).max(0.01);
        moved.get().unwrap_or_else(|| centred(if fit > 2.0 { fit.floor() } else { fit }))
    });
    let zoom_about = move |(x, y): (f64, f64), factor: f64| {
        let was = camera.get();
        let zoom = (was.zoom * factor).clamp(1.0 / 64.0, 512.0);
        moved.set(Some(Camera { x: x - (x - was.x) * zoom / was.zoom, y: y - (y - was.y) * zoom / was.zoom, zoom }));
    };
    let pan = move |x: f64, y: f64| moved.set(Some(camera.get()).map(|at| Camera { x: at.x + x, y: at.y + y, ..at }));
    let element = move || pane.get().unchecked_into::<Element>();
    let position = move |event: &MouseEvent| {
        let area = element().get_bounding_client_rect();
        (f64::from(event.client_x()) - area.left(), f64::from(event.client_y()) - area.top())
    };
    let point = move |event: PointerEvent| {
        if element().has_pointer_capture(event.pointer_id()) {
            pan(event.movement_x().into(), event.movement_y().into());
        }
        let ((x, y), at, size) = (position(&event), camera.get(), size.get());
        let (x, y) = ((x - at.x) / at.zoom, (y - at.y) / at.zoom);
        pointed.set(((0.0..size.0).contains(&x) && (0.0..size.1).contains(&y)).then_some((x as u32, y as u32)));
    };
    let wheel = move |event: WheelEvent| {
        event.prevent_default();
        zoom_about(position(&event), (-event.delta_y().clamp(-100.0, 100.0) / 300.0).exp2());
    };
    let key = move |event: KeyboardEvent| {
        let middle = (room.get().0 / 2.0, room.get().1 / 2.0);
        match event.key().as_str() {
            "+" | "=" => zoom_about(middle, 2.0),
            "-" => zoom_about(middle, 0.5),
            "f" => moved.set(None),
            "ArrowLeft" => pan(40.0, 0.0),
            "ArrowRight" => pan(-40.0, 0.0),
            "ArrowUp" => pan(0.0, 40.0),
            "ArrowDown" => pan(0.0, -40.0),
            _ => (),
        }
    };
    let surface = tags::canvas().r#ref(canvas).css(move || {
        let (Camera { x, y, zoom }, (width, height)) = (camera.get(), size.get());
        let filter = if zoom < 1.0 { "auto" } else { "pixelated" };
        format!(
            "left: {x}px; top: {y}px; width: {}px; height: {}px; image-rendering: {filter}",
            width * zoom,
            height * zoom
        )
    });
    create_effect(move || drop(picture.get_clone().inspect(|picture| paint(canvas.get().unchecked_ref(), picture))));
    let stage = el("stage")
        .r#ref(pane)
        .attr("role", "img")
        .attr("aria-label", "Picture")
        .attr("tabindex", "0")
        .on(on::pointerdown, move |event: PointerEvent| drop(element().set_pointer_capture(event.pointer_id())))
        .on(on::pointermove, point)
        .on(on::pointerleave, move |_| pointed.set(None))
        .on(on::wheel, wheel)
        .on(on::keydown, key)
        .children(surface);
    let zoom = el("zoom").children((
        move || format!("{}%", (camera.get().zoom * 100.0).round()),
        button("Fit", move || moved.set(None)),
        button("1:1", move || moved.set(Some(centred(1.0)))),
    ));
    el("image-view").children((stage, zoom)).into()
}
