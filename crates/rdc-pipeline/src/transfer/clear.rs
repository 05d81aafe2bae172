//! Clears.

use std::sync::Arc;

use rdc_core::{
    contents::Aspect,
    format::{Channel, Format, Layout, Numeric},
    state::{ClearValue, Components, TexelBox},
};

use super::region::Region;
use crate::{
    Error, Lanes, Result,
    texture::{Codec, Part, Texture, round_depth},
};

/// The bytes of one texel.
struct Pattern {
    /// Zero wherever a bit is kept.
    set: Vec<u8>,
    kept: Vec<u8>,
}

pub fn clear(texture: &mut Texture, target: &TexelBox, value: ClearValue) -> Result<()> {
    let part = match value {
        ClearValue::Colour { .. } => texture.viewed_part(target.aspect, target.format),
        ClearValue::Depth(_) => Part::Depth,
        _ => Part::Stencil,
    };
    let Some(plane) = texture.part(part) else { return Ok(()) };
    let pattern = match value {
        ClearValue::Colour { value, write_mask } => {
            Pattern::of_colour(plane.format_under(target.format)?, value, write_mask)?
        }
        ClearValue::Depth(depth) => {
            Pattern { set: round_depth(depth, plane.format).to_le_bytes().into(), kept: vec![0; 4] }
        }
        ClearValue::Stencil { value, write_mask } => Pattern { set: vec![value & write_mask], kept: vec![!write_mask] },
        _ => return Err(Error::Unsupported(format!("the clear {value:?}"))),
    };
    // The box counts the texels of the plane that its format chooses.
    let region = Region::new(texture, plane, &TexelBox { aspect: Aspect::Plane(0), ..*target })?;
    let keeps_bits = pattern.kept.iter().any(|&byte| byte != 0);
    let Some(filled) = plane.image(region.image(0, 0)).map(|image| Arc::new(image.filled(&pattern.set))) else {
        return Ok(());
    };
    let set = pattern.set.repeat(region.size[0] as usize);
    let kept = pattern.kept.repeat(region.size[0] as usize);
    let samples = texture.shape.samples;
    let Some(plane) = texture.part_mut(part) else { return Ok(()) };
    for index in region.layers().flat_map(|layer| (0..samples).map(move |sample| region.image(layer, sample))) {
        match plane.image_mut(index) {
            Some(image) if region.is_whole() && !keeps_bits => *image = filled.clone(),
            _ => region.write(plane, index, keeps_bits, &|_, row| {
                row.iter_mut().zip(&set).zip(&kept).for_each(|((byte, set), kept)| *byte = *byte & kept | set);
            }),
        }
    }
    Ok(())
}

/// The bytes of one texel that [`clear`] would write.
pub fn clear_pattern(format: Format, value: Components) -> Result<Vec<u8>> {
    Ok(Pattern::of_colour(format, value, 0xF)?.set)
}

impl Pattern {
    fn of_colour(format: Format, value: Components, write_mask: u8) -> Result<Self> {
        let integers = match value {
            Components::Uint(words) => Some(words),
            Components::Int(words) => Some(words.map(i32::cast_unsigned)),
            _ => None,
        };
        let (format, words) = match (integers, format.numeric) {
            (Some(words), Numeric::Uint | Numeric::Sint) => (format, words),
            (Some(words), _) => (Format { numeric: Numeric::Uint, ..format }, low_bits(format, words)),
            (None, Numeric::Uint) => (format, value.to_f32().map(|float| float as u32)),
            (None, Numeric::Sint) => (format, value.to_f32().map(|float| (float as i32).cast_unsigned())),
            (None, _) => (format, value.to_f32().map(f32::to_bits)),
        };
        let codec = Codec::new(format)?;
        let values = words.map(Lanes::splat);
        let written_over = |byte| {
            let mut texel = vec![byte; format.block_bytes() as usize];
            codec.encode(values.each_ref(), write_mask, &Lanes::ZERO, 1, &mut texel);
            texel
        };
        let set = written_over(0);
        let kept = written_over(u8::MAX).iter().zip(&set).map(|(over_ones, set)| over_ones ^ set).collect();
        Ok(Self { set, kept })
    }
}

/// As many of each word's bits as its channel has.
fn low_bits(format: Format, mut words: [u32; 4]) -> [u32; 4] {
    let Layout::Plain(fields) = format.layout else { return words };
    for (word, channel) in words.iter_mut().zip([Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha]) {
        *word &=
            fields.find(channel).and_then(|field| 1_u32.checked_shl(field.bits.into())).map_or(u32::MAX, |end| end - 1);
    }
    words
}
