//! Video textures that are sampled as a whole, as Vulkan's YCbCr samplers do.

use rdc_core::{
    contents::{Conversion, SwizzleSource},
    format::{Format, Layout},
    state::{Sampling, YcbcrSampling},
};

use super::{Lookup, Sampler};
use crate::{
    Lanes, Mask, lanes_of,
    texture::{Part, Texture, TextureView, source::Source, vector::ONE},
};

/// Where the planes' channels go, in turn: luma is green, and then come blue and red.
const PLANAR_ORDER: [usize; 3] = [1, 2, 0];

/// The channels of all planes, as they are stored.
pub fn sample(
    texture: &Texture,
    view: &TextureView,
    sampling: &Sampling,
    ycbcr: &YcbcrSampling,
    lookup: &Lookup,
    mask: Mask,
) -> [Lanes; 4] {
    let mut stored = [0, 0, 0, ONE].map(Lanes::splat);
    let mut places = PLANAR_ORDER.into_iter();
    for (index, plane) in texture.colour.iter().enumerate() {
        let Ok(Some(source)) = Source::new(texture, view, Part::Colour(index), None) else { continue };
        let mut sampling = *sampling;
        if plane.subsampling != [1, 1] {
            sampling.min_filter = ycbcr.chroma_filter;
            sampling.mag_filter = ycbcr.chroma_filter;
        }
        let [s, t] = [0, 1].map(|axis| {
            let is_shifted = ycbcr.is_cosited[axis] && plane.subsampling[axis] > 1;
            let half_texel = if is_shifted { 0.5 / texture.shape.size[axis] as f32 } else { 0.0 };
            Lanes::from_floats(|lane| lookup.coordinates[axis].float(lane) + half_texel)
        });
        let lookup = Lookup { coordinates: [&s, &t, lookup.coordinates[2]], channels: 0xF, ..*lookup };
        let mut values = [Lanes::ZERO; 4];
        Sampler::new(&source, view, &sampling, &lookup).sample(mask, &mut values);
        if texture.colour.len() == 1 {
            return values;
        }
        let channels = values.iter().take(source.codec.fields.iter().flatten().count());
        channels.zip(&mut places).for_each(|(channel, place)| stored[place] = *channel);
    }
    stored
}

/// From stored channels to what the shader reads.
pub fn convert(ycbcr: &YcbcrSampling, format: Format, mask: Mask, channels: &mut [Lanes; 4]) {
    *channels = ycbcr.swizzle.0.map(|source| match source {
        SwizzleSource::Red => channels[0],
        SwizzleSource::Green => channels[1],
        SwizzleSource::Blue => channels[2],
        SwizzleSource::Alpha => channels[3],
        SwizzleSource::Zero => Lanes::ZERO,
        SwizzleSource::One => Lanes::splat(ONE),
    });
    if !ycbcr.expands_range {
        return;
    }
    let bits = match format.layout {
        Layout::Planar { bits, .. } => bits,
        Layout::Plain(fields) | Layout::Pairs(fields) => fields.iter().next().map_or(8, |field| field.bits),
        _ => 8,
    };
    let is_full_range = ycbcr.is_full_range;
    for lane in lanes_of(mask) {
        let stored = [0, 1, 2].map(|channel| channels[channel].float(lane).into());
        let converted = match ycbcr.matrix {
            Some(matrix) => Conversion { matrix, is_full_range }.to_rgb(stored, bits),
            None => Conversion::expand_range(stored, bits, is_full_range),
        };
        channels.iter_mut().zip(converted).for_each(|(channel, value)| channel[lane] = (value as f32).to_bits());
    }
}
