//! Saved texels, in the format that stands in for theirs.

use ash::vk;
use rdc_core::format::{Format, Numeric};
use rdc_replay::{Result, fault};
use rdc_views::texture::Surface;

const D24_MAX: f32 = 16_777_215.0;

/// One depth value, from the form in which it is copied to a buffer.
pub fn depth_value(format: Format, bytes: &[u8]) -> f32 {
    match *bytes {
        [low, high] => f32::from(u16::from_le_bytes([low, high])) / f32::from(u16::MAX),
        [a, b, c, d] if format.numeric == Numeric::Float => f32::from_le_bytes([a, b, c, d]),
        [a, b, c, _] => u32::from_le_bytes([a, b, c, 0]) as f32 / D24_MAX,
        _ => 0.0,
    }
}

/// Converts all the slices of one mip.
pub fn to_stand_in(bytes: &[u8], from: Format, to: Format, extent: vk::Extent3D) -> Result<Vec<u8>> {
    if from.has_depth() {
        return Ok(convert_depth(bytes, from, to));
    }
    let vk::Extent3D { width, height, depth } = extent;
    let mut plain = Vec::new();
    for slice in bytes.chunks_exact(bytes.len() / depth as usize) {
        let surface = Surface { format: from, width, height, bytes: slice.into(), is_bottom_up: false };
        let decoded = surface.decompressed().map_err(|error| fault!(Invalid, "{error}"))?;
        plain.extend_from_slice(&decoded.bytes);
    }
    Ok(plain)
}

/// A stand-in for depth has 24 bits or a float, in a word.
fn convert_depth(bytes: &[u8], from: Format, to: Format) -> Vec<u8> {
    let mut converted = Vec::with_capacity(bytes.len());
    for texel in bytes.chunks_exact(from.block_bytes() as usize) {
        let depth = depth_value(from, texel);
        let word = if to.numeric == Numeric::Float { depth.to_bits() } else { (depth * D24_MAX).round() as u32 };
        converted.extend(word.to_le_bytes());
    }
    converted
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::driver::formats::describe;

    #[test]
    fn depth_keeps_its_value_in_a_stand_in() {
        let d24 = describe(vk::Format::X8_D24_UNORM_PACK32).unwrap();
        let d32 = describe(vk::Format::D32_SFLOAT).unwrap();
        let one_texel = vk::Extent3D { width: 1, height: 1, depth: 1 };
        assert_eq!(to_stand_in(&[255, 255, 255, 7], d24, d32, one_texel).unwrap(), 1_f32.to_le_bytes());
        assert_eq!(to_stand_in(&0.25_f32.to_le_bytes(), d32, d24, one_texel).unwrap(), [0, 0, 0x40, 0]);
    }
}
