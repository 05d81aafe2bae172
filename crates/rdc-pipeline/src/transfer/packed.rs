//! Between a texture and the bytes of a buffer.

use std::ops::Range;

use rdc_core::{
    format::{Format, Layout},
    state::{Packing, TexelBox},
};

use super::{conversion::Conversion, region::Region};
use crate::{
    Error, Result,
    texture::{Part, Texture},
};

/// One plane's share of a transfer.
struct Share {
    part: Part,
    region: Region,
    /// From the packed bytes to the plane's.
    conversion: Conversion,
    start: u64,
    packing: Packing,
}

impl Share {
    /// Each has been checked to lie within so many bytes.
    fn all(texture: &Texture, of: &TexelBox, packing: Packing, length: usize) -> Result<Vec<Self>> {
        let mut shares = Vec::new();
        let mut start = 0_u64;
        let regions = Region::all(texture, of)?;
        for &(part, region) in regions.iter().filter(|(_, region)| !region.is_empty()) {
            let Some(plane) = texture.part(part) else { continue };
            let packed = packing.format;
            let format = match part {
                Part::Depth if packed.has_depth() => packed,
                Part::Stencil if packed.has_stencil() => packed,
                Part::Depth | Part::Stencil if regions.len() > 1 && (part == Part::Stencil || !packed.has_colour()) => {
                    continue;
                }
                Part::Colour(_) if !matches!(packed.layout, Layout::Planar { .. }) => packed,
                _ => plane.format,
            };
            let conversion = Conversion::to_plane(format, plane, of.format)?;
            let mut share = Self { part, region, conversion, start, packing: Packing { format, ..packing } };
            if matches!(part, Part::Colour(_)) && regions.len() > 1 {
                // The planes of video follow one another, with rows that are padded alike.
                let widening = u64::from(format.block_bytes() / packed.block_bytes());
                share.packing.row_pitch =
                    packing.row_pitch.saturating_mul(widening).div_ceil(plane.subsampling[0].into());
                start = start.saturating_add(share.packing.row_pitch.saturating_mul(region.size[1].into()));
            }
            let needed = share.span(region.size[2] - 1, region.size[1] as usize - 1).end;
            if needed > length as u64 {
                return Err(Error::Invalid(format!("its texels take {needed} bytes, and only {length} are there")));
            }
            shares.push(share);
        }
        Ok(shares)
    }

    fn span(&self, layer: u32, row: usize) -> Range<u64> {
        let Packing { format, row_pitch, slice_pitch } = self.packing;
        let slice = self.start.saturating_add(slice_pitch.saturating_mul(layer.into()));
        let start = slice.saturating_add(row_pitch.saturating_mul(row as u64));
        start..start.saturating_add(u64::from(self.region.size[0]) * u64::from(format.block_bytes()))
    }

    /// Where a row is among the packed bytes.
    fn row(&self, layer: u32, row: usize) -> Range<usize> {
        let span = self.span(layer, row);
        span.start as usize..span.end as usize
    }
}

/// Every sample gets the same texels.
pub fn upload(bytes: &[u8], packing: Packing, texture: &mut Texture, target: &TexelBox) -> Result<()> {
    (0..texture.shape.samples).try_for_each(|sample| upload_sample(bytes, packing, texture, target, sample))
}

/// It reads the first sample.
pub fn download(texture: &Texture, source: &TexelBox, bytes: &mut [u8], packing: Packing) -> Result<()> {
    download_sample(texture, source, 0, bytes, packing)
}

pub(super) fn upload_sample(
    bytes: &[u8],
    packing: Packing,
    texture: &mut Texture,
    target: &TexelBox,
    sample: u32,
) -> Result<()> {
    for share in Share::all(texture, target, packing, bytes.len())? {
        let Some(plane) = texture.part_mut(share.part) else { continue };
        for layer in share.region.layers() {
            let convert = |row, out: &mut [u8]| share.conversion.convert(&bytes[share.row(layer, row)], out);
            share.region.write(plane, share.region.image(layer, sample), false, &convert);
        }
    }
    Ok(())
}

pub(super) fn download_sample(
    texture: &Texture,
    source: &TexelBox,
    sample: u32,
    bytes: &mut [u8],
    packing: Packing,
) -> Result<()> {
    for mut share in Share::all(texture, source, packing, bytes.len())? {
        let Some(plane) = texture.part(share.part) else { continue };
        share.conversion = share.conversion.reversed();
        for layer in share.region.layers() {
            let image = share.region.bytes(plane, layer, sample);
            for row in 0..share.region.size[1] as usize {
                share.conversion.convert(share.region.row(image, row), &mut bytes[share.row(layer, row)]);
            }
        }
    }
    Ok(())
}

/// Tight rows of one image.
pub(super) fn tight(format: Format, [width, height]: [u32; 2]) -> Packing {
    let slice_pitch = format.image_bytes(width, height, 1).unwrap_or(u64::MAX);
    Packing { format, row_pitch: format.row_bytes(width), slice_pitch }
}
