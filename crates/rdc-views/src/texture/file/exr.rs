//! OpenEXR: a part for each image, upright, with the values that a shader reads.

use std::io::{self, Cursor, Write};

use exr::{
    block::{BlockIndex, UncompressedBlock, writer::ChunksWriter},
    meta::{BlockDescription, attribute::SampleType, header::Header},
    prelude::{ChannelDescription, Compression, ImageAttributes, LineOrder, Text, f16},
};
use rdc_core::{
    contents::{ImageIndex, Texture},
    format::{Channel, Format, Layout, Numeric, Value},
};

use super::Images;
use crate::{
    file_name::layer_name,
    texture::{Surface, texels::Sampler},
};

/// In the order of their names, as EXR wants them.
const CHANNELS: [(&str, Channel); 9] = [
    ("A", Channel::Alpha),
    ("A", Channel::Intensity),
    ("B", Channel::Blue),
    ("G", Channel::Green),
    ("R", Channel::Red),
    ("Y", Channel::Luminance),
    ("Y", Channel::Intensity),
    ("Z", Channel::Depth),
    ("stencil", Channel::Stencil),
];

pub(super) struct Stored {
    name: &'static str,
    channel: Channel,
    sample_type: SampleType,
    is_srgb: bool,
}

/// The channels that hold a format which is not compressed. `None` if no type of EXR's has all its values.
pub(super) fn channels(format: Format) -> Option<Vec<Stored>> {
    let stored = |(name, channel)| {
        let is_srgb = format.is_srgb() && channel != Channel::Alpha;
        Some(Stored { name, channel, sample_type: sample_type(format, channel)?, is_srgb })
    };
    CHANNELS.into_iter().filter(|&(_, channel)| format.has(channel)).map(stored).collect()
}

fn sample_type(format: Format, channel: Channel) -> Option<SampleType> {
    let bits = match format.layout {
        Layout::Plain(fields) | Layout::Pairs(fields) => fields.find(channel)?.bits,
        Layout::Planar { bits, .. } => bits,
        _ => return None,
    };
    match (format.numeric, bits) {
        _ if channel == Channel::Stencil => Some(SampleType::U32),
        (Numeric::Float, 16) | (Numeric::Ufloat, 10 | 11) => Some(SampleType::F16),
        (Numeric::Uint, ..=32) | (Numeric::Unorm, 32) => Some(SampleType::U32),
        (Numeric::Float, 32) | (_, ..=24) => Some(SampleType::F32),
        _ => None,
    }
}

pub(super) fn write(images: &mut Images, out: &mut dyn Write) -> io::Result<()> {
    let whole = images.whole;
    let channels = channels(images.encoding.format).ok_or(io::ErrorKind::Unsupported)?;
    let headers = whole.indices().map(|index| header(&whole.texture, index, &channels)).collect();
    // The table of offsets comes first and is known last, so the compressed file is held in memory.
    let mut file = Cursor::new(Vec::new());
    let written = exr::block::write(&mut file, headers, true, |meta, writer| {
        let mut compressor = writer.sequential_blocks_compressor(&meta);
        let mut blocks = meta.enumerate_ordered_header_block_indices().peekable();
        for (part, index) in whole.indices().enumerate() {
            let image = images.get(index)?;
            let samplers = samplers(&image, &channels)?;
            while let Some((place, index)) = blocks.next_if(|(_, block)| block.layer == part) {
                compressor.compress_block(place, block(index, &channels, &samplers))?;
            }
        }
        Ok(())
    });
    written.map_err(io::Error::other)?;
    out.write_all(file.get_ref())
}

fn header(texture: &Texture, index: ImageIndex, channels: &[Stored]) -> Header {
    let size = |mip| {
        let [width, height, _] = texture.size(mip);
        (width as usize, height as usize)
    };
    let mut name = format!("mip{}", index.mip);
    if texture.slices(0) > 1 {
        name += &format!("_{}", layer_name(texture, index.layer));
    }
    if texture.samples > 1 {
        name += &format!("_sample{}", index.sample);
    }
    let described = channels.iter().map(|stored| ChannelDescription::named(stored.name, stored.sample_type));
    let header = Header::new(Text::from(name.as_str()), size(index.mip), described.collect());
    // All parts must have one display window.
    let header = header.with_shared_attributes(ImageAttributes::with_size(size(0)));
    header.with_encoding(Compression::ZIP16, BlockDescription::ScanLines, LineOrder::Increasing)
}

/// The image's samplers. There is one for each of `channels`.
fn samplers<'a>(image: &'a Surface, channels: &[Stored]) -> io::Result<Vec<Sampler<'a>>> {
    let of_channel = |stored: &Stored| {
        let all = image.samplers().map_err(io::Error::other)?;
        let found = all.into_iter().find(|sampler| sampler.channel == stored.channel);
        found.ok_or_else(|| io::Error::other(format!("{} has no channel {}", image.format, stored.name)))
    };
    channels.iter().map(of_channel).collect()
}

/// A block has each channel's part of a row, one after another, and then the next row.
fn block(index: BlockIndex, channels: &[Stored], samplers: &[Sampler]) -> UncompressedBlock {
    let mut data = Vec::new();
    let top = index.pixel_position.y() as u32;
    for row in top..top + index.pixel_size.height() as u32 {
        for (stored, sampler) in channels.iter().zip(samplers) {
            for x in 0..index.pixel_size.width() as u32 {
                stored.push(sampler.at(x, row).unwrap_or(Value::Unsigned(0)), &mut data);
            }
        }
    }
    UncompressedBlock { index, data }
}

impl Stored {
    fn push(&self, value: Value, data: &mut Vec<u8>) {
        match (self.sample_type, value) {
            (SampleType::U32, Value::Normalised { stored, .. }) => data.extend((stored as u32).to_ne_bytes()),
            (SampleType::U32, _) => data.extend((value.as_f64() as u32).to_ne_bytes()),
            (SampleType::F16, _) => data.extend(f16::from_f64(value.as_f64()).to_ne_bytes()),
            (SampleType::F32, Value::Float(value)) => data.extend(value.to_ne_bytes()),
            (SampleType::F32, _) if self.is_srgb => data.extend((linear(value.as_f64()) as f32).to_ne_bytes()),
            (SampleType::F32, _) => data.extend((value.as_f64() as f32).to_ne_bytes()),
        }
    }
}

fn linear(srgb: f64) -> f64 {
    if srgb <= 0.040_45 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
}
