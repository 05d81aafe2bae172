//! The values of the pinned pixel, and of that under the pointer. They float, so the picture never moves for them.

use super::{ImageView, Pixel, magnifier};
use crate::prelude::*;

pub type Values = Rc<dyn Fn(Pixel) -> View>;

/// A pin this near to the bottom left corner, in CSS pixels, would be hidden by its own readout.
const CORNER_WIDTH: f64 = 340.0;
const CORNER_HEIGHT: f64 = 130.0;

pub fn pinned(image: ImageView, values: Values) -> View {
    let ImageView { pin, camera, .. } = image;
    let second = image.wipe.map(|wipe| magnifier::view(wipe.second, pin.inside));
    let readout = el("readout")
        .attr("role", "status")
        .attr("aria-label", "Pinned pixel")
        .bool_attr("hidden", move || pin.inside.get().is_none())
        .flag("data-raised", move || is_raised(image))
        .children((
            magnifier::view(image.picture, pin.inside),
            second,
            el("texel").children(move || pin.inside.get().map(&*values)),
        ));
    let outside = move || {
        let [width, height] = camera.size.get();
        let Pixel { x, y } = pin.pixel.get().filter(|&pixel| width > 0 && !camera.has(pixel))?;
        let words = format!("The pin at {x}, {y} is outside this {width} × {height} picture.");
        Some(View::from(el("readout outside warn").attr("role", "status").children(words)))
    };
    (readout, outside).into()
}

pub fn pointed(image: ImageView, values: Values) -> View {
    let is_news = move |&pixel: &Pixel| image.camera.has(pixel) && image.pin.inside.get() != Some(pixel);
    let pointed = create_selector(move || image.pointed.get().filter(is_news));
    let line = move || pointed.get().map(|it| View::from((txt("mono", format!("{}, {}", it.x, it.y)), values(it))));
    el("pointed")
        .bool_attr("hidden", move || pointed.get().is_none())
        .flag("data-raised", move || !is_raised(image))
        .children(line)
        .into()
}

fn is_raised(image: ImageView) -> bool {
    let (_, height) = image.camera.room.get();
    image.pin.point().is_some_and(|at| at.x < CORNER_WIDTH && at.y > f64::max(height - CORNER_HEIGHT, height / 2.0))
}

/// A pixel's colour as the picture shows it.
pub fn pixel_swatch(picture: &Picture, pixel: Pixel) -> View {
    picture.colour(pixel.x, pixel.y).map(colour_swatch).into()
}

pub fn colour_swatch(rgba: [u8; 4]) -> View {
    let colour = format!("#{:08x}", u32::from_be_bytes(rgba));
    tags::span().class("pixel-swatch").title(colour.clone()).css(move || format!("--colour: {colour}")).into()
}
