//! Block decompression. The codecs of other crates are called here and nowhere else.

use std::borrow::Cow;

use rdc_core::format::{Codec, Format, Numeric};
use rdc_shader::containment::contain;

use super::{Error, Surface, eac};

/// In the largest block.
const TILE_TEXELS: usize = 12 * 12;

/// Fills a tile, row by row, from one block.
type Decoder = fn(Format, &[u8], &mut [u8]);

impl Surface<'_> {
    /// The same image in [`Format::decompressed`]. One that is not compressed is borrowed as it is.
    pub fn decompressed(&self) -> Result<Surface<'_>, Error> {
        let (format, blocks) = (self.format, self.checked_bytes()?);
        let bytes = if format.is_compressed() {
            let decode = decoder(format).ok_or(Error::Unsupported(format))?;
            let texels = contain(|| decode_blocks(format, self.width as usize, self.height, blocks, decode));
            Cow::Owned(texels.ok_or(Error::Codec(format))?)
        } else {
            Cow::Borrowed(blocks)
        };
        Ok(Surface { format: format.decompressed(), bytes, ..*self })
    }
}

fn decode_blocks(format: Format, width: usize, height: u32, blocks: &[u8], decode: Decoder) -> Vec<u8> {
    let [block_width, block_height] = format.block_size().map(|side| side as usize);
    let (block_bytes, texel_bytes) = (format.block_bytes() as usize, format.decompressed().block_bytes() as usize);
    let (pitch, tile_pitch) = (width * texel_bytes, block_width * texel_bytes);
    let (mut texels, mut tile) = (vec![0; pitch * height as usize], [0; 4 * TILE_TEXELS]);
    let block_rows = blocks.chunks(width.div_ceil(block_width) * block_bytes);
    for (band, blocks) in texels.chunks_mut(pitch * block_height).zip(block_rows) {
        for (block, left) in blocks.chunks(block_bytes).zip((0..).step_by(tile_pitch)) {
            decode(format, block, &mut tile[..tile_pitch * block_height]);
            let visible = tile_pitch.min(pitch - left);
            for (row, decoded) in band.chunks_mut(pitch).zip(tile.chunks(tile_pitch)) {
                row[left..left + visible].copy_from_slice(&decoded[..visible]);
            }
        }
    }
    texels
}

fn decoder(format: Format) -> Option<Decoder> {
    Some(match format.codec()? {
        Codec::Bc1Rgb => |_, block, tile| {
            bcdec_rs::bc1(block, tile, 16);
            tile.iter_mut().skip(3).step_by(4).for_each(|alpha| *alpha = 255);
        },
        Codec::Bc1 => |_, block, tile| bcdec_rs::bc1(block, tile, 16),
        Codec::Bc2 => |_, block, tile| bcdec_rs::bc2(block, tile, 16),
        Codec::Bc3 => |_, block, tile| bcdec_rs::bc3(block, tile, 16),
        Codec::Bc4 | Codec::Bc5 => |format, block, tile| by_channel(format, block, tile, bc4),
        Codec::Bc6h => bc6h,
        Codec::Bc7 => |_, block, tile| bcdec_rs::bc7(block, tile, 16),
        Codec::Etc2Rgb => |_, block, tile| from_words(block, tile, texture2ddecoder::decode_etc2_rgb_block),
        Codec::Etc2RgbA1 => |_, block, tile| {
            from_words(block, tile, texture2ddecoder::decode_etc2_rgba1_block);
            // The crate keeps the colour of a transparent texel, where the specification has black.
            tile.chunks_mut(4).filter(|texel| texel[3] == 0).for_each(|texel| texel.fill(0));
        },
        Codec::Etc2Rgba => |_, block, tile| {
            from_words(&block[8..], tile, texture2ddecoder::decode_etc2_rgb_block);
            tile.chunks_mut(4).zip(eac::alpha(block)).for_each(|(texel, alpha)| texel[3] = alpha);
        },
        Codec::EacR | Codec::EacRg => |format, block, tile| by_channel(format, block, tile, eac::channel),
        Codec::Astc(4..=12, 4..=12) if format.numeric != Numeric::Float => astc,
        _ => return None,
    })
}

/// For blocks that are 8 bytes for each of their 16-bit channels.
fn by_channel(format: Format, block: &[u8], tile: &mut [u8], decode: fn(&[u8], bool) -> [u16; 16]) {
    for (channel, half) in block.chunks(8).enumerate() {
        let slots = tile.chunks_mut(2).skip(channel).step_by(block.len() / 8);
        for (slot, value) in slots.zip(decode(half, format.numeric == Numeric::Snorm)) {
            slot.copy_from_slice(&value.to_le_bytes());
        }
    }
}

fn bc4(block: &[u8], is_signed: bool) -> [u16; 16] {
    let mut values = [0.0; 16];
    bcdec_rs::bc4_float(block, &mut values, 4, is_signed);
    values.map(|value| match is_signed {
        true => ((value * 32767.0).round() as i16).cast_unsigned(),
        false => (value * 65535.0).round() as u16,
    })
}

fn bc6h(format: Format, block: &[u8], tile: &mut [u8]) {
    const ONE: u16 = 0x3C00;
    let mut halves = [0; 48];
    bcdec_rs::bc6h_half(block, &mut halves, 12, format.numeric == Numeric::Float);
    let channels = halves.chunks(3).flat_map(|colour| [colour[0], colour[1], colour[2], ONE]);
    tile.chunks_mut(2).zip(channels).for_each(|(slot, half)| slot.copy_from_slice(&half.to_le_bytes()));
}

/// For `texture2ddecoder`, which gives BGRA words.
fn from_words(block: &[u8], tile: &mut [u8], decode: impl Fn(&[u8], &mut [u32])) {
    let mut texels = [0; TILE_TEXELS];
    decode(block, &mut texels);
    for (slot, texel) in tile.chunks_mut(4).zip(texels) {
        let [blue, green, red, alpha] = texel.to_le_bytes();
        slot.copy_from_slice(&[red, green, blue, alpha]);
    }
}

/// An invalid block is magenta, as on a GPU. HDR endpoints are clamped.
///
/// Neither crate will do alone. `texture2ddecoder` panics on invalid blocks, and `astc_decode` misreads valid ones that
/// have HDR endpoints, or whose unused bits are not zero.
fn astc(format: Format, block: &[u8], tile: &mut [u8]) {
    let [width, height] = format.block_size();
    let footprint = astc_decode::Footprint::new(width, height);
    let is_valid =
        block.first_chunk().is_some_and(|block| astc_decode::astc_decode_block(block, footprint, |_, _, _| ()));
    from_words(block, tile, |block, texels| match is_valid {
        true => texture2ddecoder::decode_astc_block(block, width as usize, height as usize, texels),
        false => texels.fill(0xFFFF_00FF),
    });
}
