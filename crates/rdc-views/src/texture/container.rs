//! DDS and KTX2 files, which keep every image of a texture with its bytes unchanged.

use std::io::{self, Write};

use ktx2::dfd;
use rdc_core::{
    Capture,
    contents::{ImageIndex, Texture, TextureKind},
    format::{Format, Layout, Numeric},
};

use crate::inventory::check_blanks;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Container {
    Dds,
    Ktx2,
}

/// A texture as a file. The samples of a multisampled one become layers, and rows stay in their stored order.
/// Images that the capture lacks are zeros.
pub struct TextureFile<'a> {
    texture: &'a Texture,
    pub container: Container,
    /// What the file says. It is plain integers of the same size where the container has no name for the format.
    pub format: Format,
}

impl Container {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Dds => "dds",
            Self::Ktx2 => "ktx2",
        }
    }

    fn holds(self, format: Format) -> bool {
        match self {
            Self::Dds => format.to_dxgi().is_some(),
            Self::Ktx2 => descriptor(format).is_some(),
        }
    }
}

/// KTX2's name for a format, its description, and the size of its words.
fn descriptor(format: Format) -> Option<(ktx2::Format, Vec<u8>, u32)> {
    let named = ktx2::Format::new(format.to_vulkan().filter(|_| format.planes().count() == 1)?)?;
    let (basic, type_size) = dfd::Basic::from_format(named).ok()?;
    Some((named, dfd::Block::Basic(basic).to_vec(), type_size))
}

fn as_integers(format: Format) -> Option<Format> {
    let fields = match format.block_bytes() {
        _ if !matches!(format.layout, Layout::Plain(_)) => return None,
        1 => "R8",
        2 => "R16",
        4 => "R32",
        8 => "R32G32",
        16 => "R32G32B32A32",
        _ => return None,
    };
    Some(Format::plain(fields, Numeric::Uint))
}

impl<'a> TextureFile<'a> {
    /// The other container is taken if only that one knows the format.
    pub fn new(texture: &'a Texture, preferred: Container) -> io::Result<Self> {
        let unknown = || io::Error::other(format!("neither DDS nor KTX2 can hold {}", texture.format_name));
        let (stored, bytes) = texture.stored_format().zip(texture.bytes()).ok_or_else(unknown)?;
        check_blanks(bytes, &texture.stored())?;
        let mut choices = [Some(stored), as_integers(stored)]
            .into_iter()
            .flatten()
            .flat_map(|format| [preferred, Container::Dds, Container::Ktx2].map(|container| (container, format)));
        let (container, format) = choices.find(|(container, format)| container.holds(*format)).ok_or_else(unknown)?;
        Ok(Self { texture, container, format })
    }

    pub fn write(&self, capture: &Capture, out: &mut impl Write) -> io::Result<()> {
        match self.container {
            Container::Dds => self.dds(capture, out),
            Container::Ktx2 => self.ktx2(capture, out),
        }
    }

    fn layers(&self) -> u32 {
        self.texture.layers.saturating_mul(self.texture.samples)
    }

    /// The bytes of one slice of a mip.
    fn image_bytes(&self, mip: u32) -> u64 {
        let [width, height, _] = self.texture.size(mip);
        self.format.image_bytes(width, height, 1).unwrap_or(0)
    }

    /// Every slice of one layer of a mip.
    fn write_layer(&self, capture: &Capture, mip: u32, layer: u32, out: &mut impl Write) -> io::Result<()> {
        let (layer, sample) = (layer / self.texture.samples, layer % self.texture.samples);
        for slice in 0..self.texture.size(mip)[2] {
            let image = self.texture.image(capture, ImageIndex { mip, layer: layer.max(slice), sample });
            match image.map_err(io::Error::other)?.filter(|image| image.bytes.len() as u64 == self.image_bytes(mip)) {
                Some(image) => out.write_all(&image.bytes)?,
                None => zeros(self.image_bytes(mip), out)?,
            }
        }
        Ok(())
    }

    fn dds(&self, capture: &Capture, out: &mut impl Write) -> io::Result<()> {
        const CAPS_SIZE_FORMAT_AND_MIPS: u32 = 0x2_1007;
        const HAS_DEPTH: u32 = 0x80_0000;
        const HAS_FOUR_CC: u32 = 4;
        const TEXTURE: u32 = 0x1000;
        const COMPLEX_WITH_MIPS: u32 = 0x40_0008;
        const ALL_FACES: u32 = 0xFE00;
        const VOLUME: u32 = 0x20_0000;
        const IS_CUBE: u32 = 4;
        let Texture { width, height, depth, mips, kind, .. } = *self.texture;
        let (flags, shape, dimension, misc, layers) = match kind {
            TextureKind::D1 => (0, 0, 2, 0, self.layers()),
            TextureKind::D3 => (HAS_DEPTH, VOLUME, 4, 0, 1),
            TextureKind::Cube => (0, ALL_FACES, 3, IS_CUBE, self.layers() / 6),
            _ => (0, 0, 3, 0, self.layers()),
        };
        let [magic, extended] = [b"DDS ", b"DX10"].map(|letters| u32::from_le_bytes(*letters));
        let header = [
            &[magic, 124, CAPS_SIZE_FORMAT_AND_MIPS | flags, height, width, 0, depth, mips][..],
            &[0; 11],
            &[32, HAS_FOUR_CC, extended, 0, 0, 0, 0, 0],
            &[TEXTURE | if mips > 1 { COMPLEX_WITH_MIPS } else { 0 }, shape, 0, 0, 0],
            &[self.format.to_dxgi().unwrap_or(0), dimension, misc, layers, 0],
        ];
        header.concat().iter().try_for_each(|word| out.write_all(&word.to_le_bytes()))?;
        (0..self.layers())
            .try_for_each(|layer| (0..mips).try_for_each(|mip| self.write_layer(capture, mip, layer, out)))
    }

    fn ktx2(&self, capture: &Capture, out: &mut impl Write) -> io::Result<()> {
        let Texture { width, height, depth, mips, kind, is_bottom_up, .. } = *self.texture;
        let (format, description, type_size) = descriptor(self.format).ok_or(io::ErrorKind::Unsupported)?;
        let (dimensions, faces) = match kind {
            TextureKind::D1 => (1, 1),
            TextureKind::D3 => (3, 1),
            TextureKind::Cube => (2, 6),
            _ => (2, 1),
        };
        let orientation = &if is_bottom_up { "ruo" } else { "rdi" }[..dimensions];
        let description = sized(&description, 4);
        let keys = [format!("KTXorientation\0{orientation}\0"), "KTXwriter\0rdscope\0".into()];
        let keys = keys.map(|pair| sized(pair.as_bytes(), 0)).concat();
        let start = (ktx2::Header::LENGTH + ktx2::LevelIndex::LENGTH * mips as usize) as u32;
        let index = ktx2::Index {
            dfd_byte_offset: start,
            dfd_byte_length: description.len() as u32,
            kvd_byte_offset: start + description.len() as u32,
            kvd_byte_length: keys.len() as u32,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        };
        let header = ktx2::Header {
            format: Some(format),
            type_size,
            pixel_width: width,
            pixel_height: if dimensions > 1 { height } else { 0 },
            pixel_depth: if dimensions > 2 { depth } else { 0 },
            layer_count: Some(self.layers() / faces).filter(|&layers| layers > 1).unwrap_or(0),
            face_count: faces,
            level_count: mips,
            supercompression_scheme: None,
            index,
        };

        // The smallest mip comes first, and each begins at a multiple both of 4 and of the block's size.
        let block = u64::from(self.format.block_bytes());
        let alignment = block << 2u32.saturating_sub(block.trailing_zeros());
        let mut end = u64::from(index.kvd_byte_offset + index.kvd_byte_length);
        let mut levels = Vec::new();
        for mip in (0..mips).rev() {
            let byte_length = self.image_bytes(mip) * u64::from(self.texture.size(mip)[2]) * u64::from(self.layers());
            let byte_offset = end.next_multiple_of(alignment);
            let level = ktx2::LevelIndex { byte_offset, byte_length, uncompressed_byte_length: byte_length };
            levels.push((mip, byte_offset - end, level));
            end = byte_offset + byte_length;
        }
        out.write_all(&header.as_bytes())?;
        levels.iter().rev().try_for_each(|(_, _, level)| out.write_all(&level.as_bytes()))?;
        out.write_all(&[description, keys].concat())?;
        for (mip, padding, _) in levels {
            zeros(padding, out)?;
            (0..self.layers()).try_for_each(|layer| self.write_layer(capture, mip, layer, out))?;
        }
        Ok(())
    }
}

/// `bytes` after their length plus `extra`, and padded to whole words.
fn sized(bytes: &[u8], extra: u32) -> Vec<u8> {
    let mut whole = [&(bytes.len() as u32 + extra).to_le_bytes(), bytes].concat();
    whole.resize(whole.len().next_multiple_of(4), 0);
    whole
}

fn zeros(count: u64, out: &mut impl Write) -> io::Result<()> {
    io::copy(&mut io::Read::take(io::repeat(0), count), out).map(drop)
}
