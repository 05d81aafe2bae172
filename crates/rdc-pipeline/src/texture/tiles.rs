//! Images of blocks are decoded a tile at a time, when a sampler first reaches it.

use std::sync::OnceLock;

use rdc_core::format::{Channel, Fields, Format, Layout, Numeric};
use rdc_views::texture::Surface;

use super::Image;
use crate::{Error, Result};

const ROW_BYTES: u32 = 128;
const ROWS: u32 = 32;
const TILE_BYTES: u32 = ROW_BYTES * ROWS;
/// A word can be read at any offset, from either half of the widest texel.
const PADDING: usize = 8;

type Tile = [u8; TILE_BYTES as usize + PADDING];

#[derive(Debug)]
pub struct Tiles {
    format: Format,
    across: u32,
    tiles: Vec<OnceLock<Box<Tile>>>,
}

/// The plain format that blocks, or pairs that share their chroma, are decoded to.
pub fn decoded_format(format: Format) -> Result<Format> {
    match format.layout {
        Layout::Pairs(fields) if fields.bytes() == 4 => Ok(Format::RGBA8),
        Layout::Pairs(_) => Ok(const { Format::plain("R16G16B16A16", Numeric::Unorm) }),
        Layout::Compressed(_) => {
            // Decoding one block is how to ask whether there is a decoder.
            let block = Surface { format, width: 1, height: 1, bytes: (&[0; 16]).into(), is_bottom_up: false };
            let unsupported = |_| Error::Unsupported(format!("the compression {format}"));
            block.decompressed().map(|texel| texel.format).map_err(unsupported)
        }
        _ => Ok(format),
    }
}

/// Where a decoded texel is. `column` and `pitch` count bytes.
#[inline(always)]
pub fn offset(column: u32, row: u32, pitch: u32) -> u32 {
    let across = pitch.wrapping_add(ROW_BYTES - 1) / ROW_BYTES;
    let of_row = (row / ROWS).wrapping_mul(across).wrapping_mul(TILE_BYTES) | (row % ROWS * ROW_BYTES);
    let of_column = (column / ROW_BYTES).wrapping_mul(TILE_BYTES) | (column % ROW_BYTES);
    of_row.wrapping_add(of_column)
}

fn texel_bytes(format: Format) -> u32 {
    match format.layout {
        Layout::Pairs(fields) => fields.bytes(),
        _ => format.decompressed().block_bytes(),
    }
}

impl Tiles {
    pub fn new(image: &Image, format: Format) -> Self {
        let across = (image.width * texel_bytes(format)).div_ceil(ROW_BYTES);
        let count = across * image.height.div_ceil(ROWS);
        Self { format, across, tiles: (0..count).map(|_| OnceLock::new()).collect() }
    }

    pub fn weight(&self) -> usize {
        self.tiles.iter().filter_map(OnceLock::get).count() * size_of::<Tile>()
    }

    /// The first or the second word of the texel at an [`offset`]. Zero if that is out of range.
    #[inline(always)]
    pub fn word(&self, image: &Image, offset: u32, word: usize) -> u32 {
        let index = offset / TILE_BYTES;
        let Some(tile) = self.tiles.get(index as usize) else { return 0 };
        let tile = tile.get_or_init(|| self.decode(image, index));
        let start = (offset % TILE_BYTES) as usize + word % 2 * 4;
        tile[start..].first_chunk().map_or(0, |bytes| u32::from_le_bytes(*bytes))
    }

    /// Blocks that their decoder cannot read give zeros.
    #[cold]
    fn decode(&self, image: &Image, index: u32) -> Box<Tile> {
        let format = self.format;
        let texel_bytes = texel_bytes(format);
        let [block_width, block_height] = format.block_size();
        let left = index % self.across * (ROW_BYTES / texel_bytes);
        let top = index / self.across * ROWS;
        let width = (ROW_BYTES / texel_bytes).min(image.width - left);
        let height = ROWS.min(image.height - top);

        // ASTC's blocks can straddle a tile's edges.
        let margin = [left % block_width, top % block_height];
        let covered_width = (margin[0] + width).next_multiple_of(block_width);
        let first_byte = format.row_bytes(left - margin[0]) as usize;
        let row_bytes = format.row_bytes(covered_width) as usize;
        let block_rows = image.bytes().chunks_exact(format.row_bytes(image.width) as usize);
        let mut blocks = Vec::with_capacity(TILE_BYTES as usize);
        for row in block_rows.skip((top / block_height) as usize).take(format.rows(margin[1] + height) as usize) {
            blocks.extend_from_slice(&row[first_byte..][..row_bytes]);
        }

        let bytes = blocks.as_slice().into();
        let surface = Surface { format, width: covered_width, height: margin[1] + height, bytes, is_bottom_up: false };
        let texels = match format.layout {
            Layout::Pairs(fields) => expand_pairs(fields, &blocks),
            _ => surface.decompressed().map(|decoded| decoded.bytes.into_owned()).unwrap_or_default(),
        };

        let mut tile = Box::new([0; size_of::<Tile>()]);
        let rows = texels.chunks_exact((covered_width * texel_bytes) as usize).skip(margin[1] as usize);
        let length = (width * texel_bytes) as usize;
        for (out, row) in tile.chunks_exact_mut(ROW_BYTES as usize).zip(rows) {
            out[..length].copy_from_slice(&row[(margin[0] * texel_bytes) as usize..][..length]);
        }
        tile
    }
}

/// Gives both texels of each pair the red and the blue that they share, in the [`decoded_format`].
pub fn expand_pairs(fields: Fields, pairs: &[u8]) -> Vec<u8> {
    let channel_bytes = fields.bytes() as usize / 4;
    let largest = u64::MAX >> (64 - 8 * channel_bytes);
    let mut texels = Vec::with_capacity(2 * pairs.len());
    for pair in pairs.chunks_exact(fields.bytes() as usize) {
        for green in fields.iter().filter(|field| field.channel == Channel::Green) {
            for field in [fields.find(Channel::Red), Some(green), fields.find(Channel::Blue), None] {
                let widened = field.and_then(|field| Some(field.raw(pair)? * largest / ((1 << field.bits) - 1)));
                texels.extend_from_slice(&widened.unwrap_or(largest).to_le_bytes()[..channel_bytes]);
            }
        }
    }
    texels
}
