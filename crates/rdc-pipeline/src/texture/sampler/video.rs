//! Video textures that are sampled as a whole, as Vulkan's YCbCr samplers do.

use rdc_core::{
    contents::{Aspect, SwizzleSource},
    format::Layout,
    state::Sampling,
};

use super::{Lookup, Sampler};
use crate::{
    Lanes, Mask, lanes_of,
    texture::{Part, Texture, TextureView, source::Source, vector::ONE},
};

/// Where the planes' channels go, in turn: luma is green, and then come blue and red.
const PLANAR_ORDER: [usize; 3] = [1, 2, 0];

/// Whether a view joins several planes, or converts luma and chroma.
#[inline]
pub fn is_whole(texture: &Texture, view: &TextureView) -> bool {
    let is_video = texture.colour.len() > 1 || texture.ycbcr.is_some_and(|ycbcr| ycbcr.stated.is_some());
    is_video && view.aspect == Aspect::All && view.format.is_none_or(|format| format == texture.shape.format)
}

pub fn sample(
    texture: &Texture,
    view: &TextureView,
    sampling: &Sampling,
    lookup: &Lookup,
    mask: Mask,
    out: &mut [Lanes; 4],
) {
    let lookup = Lookup { channels: 0xF, ..*lookup };
    let mut stored = [0, 0, 0, ONE].map(Lanes::splat);
    let mut places = PLANAR_ORDER.into_iter();
    for plane in 0..texture.colour.len() {
        let Ok(Some(source)) = Source::new(texture, view, Part::Colour(plane), None) else { continue };
        Sampler::new(&source, view, sampling, &lookup).sample(mask, out);
        if texture.colour.len() == 1 {
            stored = *out;
        } else {
            let channels = out.iter().take(source.codec.fields.iter().flatten().count());
            channels.zip(&mut places).for_each(|(channel, place)| stored[place] = *channel);
        }
    }

    let ycbcr = texture.ycbcr.unwrap_or_default();
    *out = ycbcr.swizzle.0.map(|source| match source {
        SwizzleSource::Red => stored[0],
        SwizzleSource::Green => stored[1],
        SwizzleSource::Blue => stored[2],
        SwizzleSource::Alpha => stored[3],
        SwizzleSource::Zero => Lanes::ZERO,
        SwizzleSource::One => Lanes::splat(ONE),
    });
    let Some(conversion) = ycbcr.stated else { return };
    let bits = match texture.shape.format.layout {
        Layout::Planar { bits, .. } => bits,
        Layout::Plain(fields) | Layout::Pairs(fields) => fields.iter().next().map_or(8, |field| field.bits),
        _ => 8,
    };
    for lane in lanes_of(mask) {
        let colour = conversion.to_rgb([0, 1, 2].map(|channel| out[channel].float(lane).into()), bits);
        out.iter_mut().zip(colour).for_each(|(channel, value)| channel[lane] = (value as f32).to_bits());
    }
}
