//! The equations of `KHR_blend_equation_advanced`, on premultiplied colours.

use std::array;

use rdc_core::state::BlendOp;

type Rgb = [f32; 3];

pub fn blend(operation: BlendOp, source: [f32; 4], destination: [f32; 4]) -> [f32; 4] {
    let straight =
        |[r, g, b, alpha]: [f32; 4]| [r, g, b].map(|channel| if alpha == 0.0 { 0.0 } else { channel / alpha });
    let (top, bottom) = (straight(source), straight(destination));
    let mixed = match operation {
        BlendOp::Hue => with_luminosity(with_saturation(top, saturation(bottom)), luminosity(bottom)),
        BlendOp::Saturation => with_luminosity(with_saturation(bottom, saturation(top)), luminosity(bottom)),
        BlendOp::Colour => with_luminosity(top, luminosity(bottom)),
        BlendOp::Luminosity => with_luminosity(bottom, luminosity(top)),
        _ => array::from_fn(|channel| mix(operation, top[channel], bottom[channel])),
    };

    // The shares of the pixel that both cover, and that only one does.
    let both = source[3] * destination[3];
    let only_top = source[3] - both;
    let only_bottom = destination[3] - both;
    let [r, g, b] =
        array::from_fn(|channel| mixed[channel] * both + top[channel] * only_top + bottom[channel] * only_bottom);
    [r, g, b, both + only_top + only_bottom]
}

fn mix(operation: BlendOp, top: f32, bottom: f32) -> f32 {
    match operation {
        BlendOp::Multiply => top * bottom,
        BlendOp::Screen => top + bottom - top * bottom,
        BlendOp::Overlay => mix(BlendOp::HardLight, bottom, top),
        BlendOp::Darken => top.min(bottom),
        BlendOp::Lighten => top.max(bottom),
        BlendOp::ColourDodge if bottom <= 0.0 => 0.0,
        BlendOp::ColourDodge if top < 1.0 => (bottom / (1.0 - top)).min(1.0),
        BlendOp::ColourDodge => 1.0,
        BlendOp::ColourBurn => 1.0 - mix(BlendOp::ColourDodge, 1.0 - top, 1.0 - bottom),
        BlendOp::HardLight if top <= 0.5 => 2.0 * top * bottom,
        BlendOp::HardLight => 1.0 - 2.0 * (1.0 - top) * (1.0 - bottom),
        BlendOp::SoftLight if top <= 0.5 => bottom - (1.0 - 2.0 * top) * bottom * (1.0 - bottom),
        BlendOp::SoftLight if bottom <= 0.25 => {
            bottom + (2.0 * top - 1.0) * bottom * ((16.0 * bottom - 12.0) * bottom + 3.0)
        }
        BlendOp::SoftLight => bottom + (2.0 * top - 1.0) * (bottom.sqrt() - bottom),
        BlendOp::Difference => (bottom - top).abs(),
        _ => top + bottom - 2.0 * top * bottom,
    }
}

fn least([r, g, b]: Rgb) -> f32 {
    r.min(g).min(b)
}

fn greatest([r, g, b]: Rgb) -> f32 {
    r.max(g).max(b)
}

fn saturation(colour: Rgb) -> f32 {
    greatest(colour) - least(colour)
}

fn luminosity([r, g, b]: Rgb) -> f32 {
    0.30 * r + 0.59 * g + 0.11 * b
}

fn with_saturation(colour: Rgb, wanted: f32) -> Rgb {
    let own = saturation(colour);
    colour.map(|channel| if own > 0.0 { (channel - least(colour)) * wanted / own } else { 0.0 })
}

/// A colour that would leave the range is drawn towards grey.
fn with_luminosity(colour: Rgb, wanted: f32) -> Rgb {
    let shift = wanted - luminosity(colour);
    let shifted = colour.map(|channel| channel + shift);
    let scale = if least(shifted) < 0.0 {
        wanted / (wanted - least(shifted))
    } else if greatest(shifted) > 1.0 {
        (1.0 - wanted) / (greatest(shifted) - wanted)
    } else {
        1.0
    };
    shifted.map(|channel| wanted + (channel - wanted) * scale)
}
