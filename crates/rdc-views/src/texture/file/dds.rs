//! DDS, always with the DX10 header.

use std::io::{self, Write};

use rdc_core::{
    contents::{ImageIndex, Texture, TextureKind},
    format::Codec,
};

use super::Images;

// The header's flags.
const CAPS_SIZE_FORMAT_AND_MIPS: u32 = 0x2_1007;
const HAS_PITCH: u32 = 8;
const HAS_LINEAR_SIZE: u32 = 0x8_0000;
const HAS_DEPTH: u32 = 0x80_0000;
const HAS_FOUR_CC: u32 = 4;
// Its two words of capabilities.
const TEXTURE: u32 = 0x1000;
const COMPLEX: u32 = 8;
const MIPS: u32 = 0x40_0000;
const ALL_FACES: u32 = 0xFE00;
const VOLUME: u32 = 0x20_0000;
// The DX10 header's flags.
const IS_CUBE: u32 = 4;
const OPAQUE: u32 = 3;

/// Each layer has all its mips before the next, and each mip of a volume all its slices.
pub(super) fn write(images: &mut Images, out: &mut dyn Write) -> io::Result<()> {
    header(images).iter().try_for_each(|word| out.write_all(&word.to_le_bytes()))?;
    let whole = images.whole;
    let texture = &whole.texture;
    for place in 0..whole.layers() {
        let (layer, sample) = (place / texture.samples, place % texture.samples);
        for mip in 0..texture.mips {
            for slice in 0..texture.size(mip)[2] {
                out.write_all(&images.get(ImageIndex { mip, layer: layer.max(slice), sample })?.bytes)?;
            }
        }
    }
    Ok(())
}

fn header(images: &Images) -> Vec<u32> {
    let Texture { width, height, depth, mips, .. } = images.whole.texture;
    let format = images.encoding.format;
    let kind = images.whole.kind();
    let flag = |is_set: bool, bits: u32| if is_set { bits } else { 0 };

    let (pitch_flag, pitch) = match format.is_compressed() {
        true => (HAS_LINEAR_SIZE, images.image_bytes(0)),
        false => (HAS_PITCH, format.row_bytes(width)),
    };
    let pitch = u32::try_from(pitch).unwrap_or(0);
    let flags = CAPS_SIZE_FORMAT_AND_MIPS | pitch_flag | flag(kind == TextureKind::D3, HAS_DEPTH);
    let shape = flag(kind == TextureKind::Cube, ALL_FACES) | flag(kind == TextureKind::D3, VOLUME);
    let capabilities = TEXTURE | flag(mips > 1, COMPLEX | MIPS) | flag(shape != 0, COMPLEX);
    let (dimension, layers) = match kind {
        TextureKind::D1 => (2, images.whole.layers()),
        TextureKind::D3 => (4, 1),
        TextureKind::Cube => (3, images.whole.layers() / 6),
        _ => (3, images.whole.layers()),
    };
    let alpha_mode = flag(images.encoding.source.codec() == Some(Codec::Bc1Rgb), OPAQUE);
    let [magic, extended] = [b"DDS ", b"DX10"].map(|letters| u32::from_le_bytes(*letters));
    [
        &[magic, 124, flags, height, width, pitch, depth, mips][..],
        &[0; 11],
        &[32, HAS_FOUR_CC, extended, 0, 0, 0, 0, 0],
        &[capabilities, shape, 0, 0, 0],
        &[format.to_dxgi().unwrap_or(0), dimension, flag(kind == TextureKind::Cube, IS_CUBE), layers, alpha_mode],
    ]
    .concat()
}
