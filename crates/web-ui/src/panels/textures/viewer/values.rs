//! A texel's exact values.

use rdc_core::format::{Channel, Value};

use super::Shown;
use crate::prelude::*;

/// A line with the pixel's swatch, and one for each channel.
pub fn view(shown: &Shown, pixel: Pixel) -> View {
    let Some(pixels) = &shown.source.pixels else { return View::new() };
    let mut values = match pixels.surface().texel(pixel.x, pixel.y) {
        Ok(values) => values,
        Err(cause) => return txt("bad", cause.to_string()).into(),
    };
    let is_video = shown.source.texture.ycbcr.is_some();
    if is_video {
        values.sort_by_key(|(channel, _)| "GBRA".find(channel.letter()));
    }
    let row = pixels.height.checked_sub(pixel.y + 1).filter(|_| pixels.is_bottom_up);
    let row = row.map(|row| View::from(txt("muted", format!("GL row {row}"))));
    let swatch = tags::span().children((pixel_swatch(&shown.picture, pixel), row));
    let lines: Vec<_> = values.into_iter().map(|(channel, value)| line(name(channel, is_video), value)).collect();
    (swatch, lines).into()
}

fn name(channel: Channel, is_video: bool) -> String {
    match channel {
        Channel::Green if is_video => "Y".into(),
        Channel::Blue if is_video => "Cb".into(),
        Channel::Red if is_video => "Cr".into(),
        _ => channel.letter().into(),
    }
}

fn line(name: String, value: Value) -> View {
    let stored = if let Value::Normalised { stored, .. } = value { format!(" ({stored})") } else { String::new() };
    let class = if value.as_f64().is_finite() { "value mono" } else { "value mono bad" };
    tags::span().class(class).children((txt("muted", name + " "), value.to_string(), txt("muted", stored))).into()
}
