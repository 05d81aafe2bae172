//! KTX2, with no supercompression.

use std::io::{self, Write};

use ktx2::{Header, LevelIndex, dfd};
use rdc_core::{
    contents::{Texture, TextureKind},
    format::Format,
};

use super::{
    Images,
    encoding::{DEPTH_HIGH, DEPTH_LOW},
};

/// What KTX2 says of a format.
pub(super) struct Descriptor {
    name: ktx2::Format,
    basic: dfd::Basic,
    /// The size of the words whose bytes a big-endian machine must swap.
    type_size: u32,
}

impl Descriptor {
    pub fn of(format: Format) -> Option<Self> {
        let number = match format {
            DEPTH_LOW => None,
            DEPTH_HIGH => DEPTH_LOW.to_vulkan(),
            _ => format.to_vulkan().filter(|_| format.planes().count() == 1),
        };
        let name = ktx2::Format::new(number?)?;
        let (mut basic, type_size) = dfd::Basic::from_format(name).ok()?;
        // The crate gives depth and stencil the primaries of BT.709.
        basic.color_primaries = basic.color_primaries.filter(|_| format.has_colour());
        Some(Self { name, basic, type_size })
    }
}

struct Level {
    mip: u32,
    /// The bytes before it.
    padding: u64,
    index: LevelIndex,
}

pub(super) fn write(images: &mut Images, out: &mut dyn Write) -> io::Result<()> {
    let whole = images.whole;
    let Texture { width, height, depth, mips, .. } = whole.texture;
    let format = images.encoding.format;
    let Descriptor { name, basic, type_size } = Descriptor::of(format).ok_or(io::ErrorKind::Unsupported)?;
    let faces = if whole.kind() == TextureKind::Cube { 6 } else { 1 };
    let dimensions = match whole.kind() {
        // Blocks must have a height.
        TextureKind::D1 if !format.is_compressed() => 1,
        TextureKind::D3 => 3,
        _ => 2,
    };
    let orientation = if whole.is_bottom_up() && !images.encoding.flips { "ruo" } else { "rdi" };
    let keys = [format!("KTXorientation\0{}\0", &orientation[..dimensions]), "KTXwriter\0rdscope\0".into()];
    let keys = keys.map(|pair| sized(pair.as_bytes(), 0)).concat();
    let description = sized(&dfd::Block::Basic(basic).to_vec(), 4);

    let start = (Header::LENGTH + LevelIndex::LENGTH * mips as usize) as u32;
    let index = ktx2::Index {
        dfd_byte_offset: start,
        dfd_byte_length: description.len() as u32,
        kvd_byte_offset: start + description.len() as u32,
        kvd_byte_length: keys.len() as u32,
        sgd_byte_offset: 0,
        sgd_byte_length: 0,
    };
    let header = Header {
        format: Some(name),
        type_size,
        pixel_width: width,
        pixel_height: if dimensions > 1 { height } else { 0 },
        pixel_depth: if dimensions > 2 { depth } else { 0 },
        layer_count: Some(whole.layers() / faces).filter(|&layers| layers > 1).unwrap_or(0),
        face_count: faces,
        level_count: mips,
        supercompression_scheme: None,
        index,
    };
    let levels = levels(images, (index.kvd_byte_offset + index.kvd_byte_length).into());

    out.write_all(&header.as_bytes())?;
    levels.iter().rev().try_for_each(|level| out.write_all(&level.index.as_bytes()))?;
    out.write_all(&[description, keys].concat())?;
    for level in levels {
        out.write_all(&vec![0; level.padding as usize])?;
        whole.indices_of(level.mip).try_for_each(|index| out.write_all(&images.get(index)?.bytes))?;
    }
    Ok(())
}

/// In the file's order: the smallest mip first, and each at a multiple both of 4 and of the block's size.
fn levels(images: &Images, mut end: u64) -> Vec<Level> {
    let texture = &images.whole.texture;
    let block = u64::from(images.encoding.format.block_bytes());
    let alignment = block << 2_u32.saturating_sub(block.trailing_zeros());
    let level = |mip| {
        let count = u64::from(texture.slices(mip)) * u64::from(texture.samples);
        let byte_length = images.image_bytes(mip).saturating_mul(count);
        let padding = (alignment - end % alignment) % alignment;
        let byte_offset = end.saturating_add(padding);
        end = byte_offset.saturating_add(byte_length);
        Level { mip, padding, index: LevelIndex { byte_offset, byte_length, uncompressed_byte_length: byte_length } }
    };
    (0..texture.mips).rev().map(level).collect()
}

/// `bytes` after their length plus `extra`, and padded to whole words.
fn sized(bytes: &[u8], extra: u32) -> Vec<u8> {
    let mut whole = [&(bytes.len() as u32 + extra).to_le_bytes(), bytes].concat();
    whole.resize(whole.len().next_multiple_of(4), 0);
    whole
}
