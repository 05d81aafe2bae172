//! The pixels round the pin, enlarged.

use super::{Layer, Pixel};
use crate::prelude::*;

/// Pixels across and down, as in the style sheet.
const SIDE: u32 = 9;

pub fn view(layer: Layer, centre: ReadSignal<Option<Pixel>>) -> View {
    let canvas = picture_canvas(move || {
        // Both are read each time: a memo that is first read in the middle of an update can be out of date.
        let (picture, centre) = layer.get_clone().zip(centre.get())?;
        Some(Rc::new(around(&picture, centre)))
    });
    el("magnifier").bool_attr("hidden", move || layer.with(Option::is_none)).children(canvas).into()
}

/// What lies outside the picture is transparent.
fn around(picture: &Picture, centre: Pixel) -> Picture {
    let colour = |index: u32| {
        let x = (centre.x + index % SIDE).checked_sub(SIDE / 2)?;
        let y = (centre.y + index / SIDE).checked_sub(SIDE / 2)?;
        picture.colour(x, y)
    };
    let rgba: Vec<_> = (0..SIDE * SIDE).flat_map(|index| colour(index).unwrap_or_default()).collect();
    Picture { width: SIDE, height: SIDE, rgba: rgba.into() }
}
