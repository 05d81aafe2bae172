//! A picture that can be zoomed and dragged, and in which a pixel can be pinned. `www/css/picture.css` styles it.

mod camera;
mod cover;
mod magnifier;
mod pin;
mod readout;
mod stage;
mod wipe;

use std::borrow::Cow;

pub use rdc_session::queries::textures::Picture;
use sycamore::web::tags::HtmlDiv;
use wasm_bindgen::Clamped;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData};

use self::{camera::Camera, cover::Cover, pin::Pin, wipe::Wipe};
pub use self::{
    pin::Pixel,
    readout::{colour_swatch, pixel_swatch},
};
use crate::prelude::*;

/// A picture that follows signals.
type Layer = ReadSignal<Option<Rc<Picture>>>;
/// Shows the history of a pixel.
type Inspector = Rc<dyn Fn(Pixel)>;

#[derive(Clone, Copy)]
pub struct ImageView {
    picture: Layer,
    wipe: Option<Wipe>,
    cover: Option<Cover>,
    inspector: Option<ReadSignal<Option<Inspector>>>,
    camera: Camera,
    pin: Pin,
    /// The pixel under the pointer.
    pointed: Signal<Option<Pixel>>,
    stage: NodeRef,
}

impl ImageView {
    /// Zoom and pan are kept in the setting `NAME.camera`. Every view of a session has the same pin.
    pub fn new(session: Session, name: &str, picture: impl Fn() -> Option<Rc<Picture>> + 'static) -> Self {
        let picture = layer(picture);
        let size = create_selector(move || picture.get_clone().map_or([0; 2], |it| [it.width, it.height]));
        let stage = create_node_ref();
        let camera = Camera::new(session.setting(&format!("{name}.camera"), Vec::new()), size, watch_size(stage));
        let pin = Pin::new(Self::pin_of(session), camera);
        Self { picture, wipe: None, cover: None, inspector: None, camera, pin, pointed: create_signal(None), stage }
    }

    /// The pinned pixel, which can be outside the picture.
    pub fn pin_of(session: Session) -> Signal<Option<Pixel>> {
        session.setting("picture.pin", None)
    }

    /// Shows `second`, while there is one, to the right of a bar. `share` is the bar's place in the view, from 0 to 1.
    pub fn with_wipe(self, second: impl Fn() -> Option<Rc<Picture>> + 'static, share: Signal<f64>) -> Self {
        Self { wipe: Some(Wipe { second: layer(second), share }), ..self }
    }

    /// Lays a picture over it. `cover` is tracked, and is to give a pixel for each square of the side that it is given.
    pub fn with_cover(self, cover: impl Fn(u32) -> Option<Rc<Picture>> + 'static) -> Self {
        Self { cover: Some(Cover::new(self.camera, cover)), ..self }
    }

    /// A right click or a key shows a pixel's history, while `inspector` gives the means. It is tracked.
    pub fn with_history<F: Fn(Pixel) + 'static>(self, inspector: impl Fn() -> Option<F> + 'static) -> Self {
        Self { inspector: Some(create_memo(move || inspector().map(|it| Rc::new(it) as Inspector))), ..self }
    }

    fn inspector(self) -> Option<Inspector> {
        self.inspector?.get_clone()
    }

    fn history_button(self) -> View {
        let pixel = move || self.pointed.get().or(self.pin.inside.get());
        let inspect = move || _ = self.inspector().zip(pixel()).map(|(inspector, pixel)| inspector(pixel));
        button("History", inspect)
            .attr("data-key", move || self.inspector().map(|_| Cow::from("h")))
            .title("Show all that touched the pinned pixel (h). A right click does so for any pixel")
            .bool_attr("hidden", move || self.inspector().is_none())
            .disabled(move || pixel().is_none())
            .into()
    }

    /// Fills its pane. `values` describes a pixel in the picture, the pinned one or that under the pointer, with an
    /// element for each line. It is tracked. `tools` stand beside the pin's coordinates.
    pub fn view(self, values: impl Fn(Pixel) -> View + 'static, tools: impl Into<View>) -> HtmlDiv {
        let values: readout::Values = Rc::new(values);
        let floating = (readout::pinned(self, values.clone()), readout::pointed(self, values));
        let scene = el("scene").children((stage::view(self), self.wipe.map(Wipe::bar), floating));
        let bar = (self.pin.inputs(), self.history_button(), tools.into(), el("grow"), self.camera.controls());
        el("image-view").children((scene, el("toolbar pin-bar").children(bar)))
    }
}

fn layer(picture: impl Fn() -> Option<Rc<Picture>> + 'static) -> Layer {
    create_selector_with(picture, |old, new| old.as_ref().map(Rc::as_ptr) == new.as_ref().map(Rc::as_ptr))
}

/// Gives a canvas the picture's size and pixels.
pub fn paint(canvas: &HtmlCanvasElement, picture: &Picture) {
    canvas.set_width(picture.width);
    canvas.set_height(picture.height);
    let pixels = ImageData::new_with_u8_clamped_array_and_sh(Clamped(&picture.rgba), picture.width, picture.height);
    if let (Ok(Some(context)), Ok(pixels)) = (canvas.get_context("2d"), pixels) {
        let _ = context.unchecked_into::<CanvasRenderingContext2d>().put_image_data(&pixels, 0.0, 0.0);
    }
}

/// A canvas that holds `picture`, which is tracked. It is hidden while there is none.
pub fn picture_canvas(picture: impl Fn() -> Option<Rc<Picture>> + 'static) -> tags::HtmlCanvas {
    let picture = layer(picture);
    let node = create_node_ref();
    let canvas = tags::canvas().r#ref(node).bool_attr("hidden", move || picture.with(Option::is_none));
    create_effect(move || {
        if let Some(picture) = picture.get_clone() {
            paint(node.get().unchecked_ref(), &picture);
        }
    });
    canvas
}
