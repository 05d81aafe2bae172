//! Whole images, as a capture holds them and as people see them.

use std::{iter::repeat_n, sync::Arc};

use rdc_core::{
    contents::{Aspect, ImageIndex},
    format::{Channel, Format, Layout, Numeric},
    state::TexelBox,
};
use rdc_views::texture::Surface;

use super::{
    conversion::{Conversion, RowCodec},
    packed::{download_sample, tight, upload_sample},
    resolve::resolved,
};
use crate::{
    Error, Result,
    draw::inspect::Stored,
    texture::{Codec, Texture, decoded_format, expand_pairs},
};

impl Texture {
    /// Takes an image in `shape.format`, with all its planes or aspects, as a capture holds it.
    pub fn set_image(&mut self, index: ImageIndex, bytes: Vec<u8>) -> Result<()> {
        let whole = self.whole_image(index, Aspect::All)?;
        let [width, height, _] = whole.size;
        let format = self.shape.format;
        if let [plane] = &mut self.colour[..]
            && let Some(image) = plane.image_mut(index)
        {
            let too_few = || Error::Invalid(format!("an image has too few bytes for {width} x {height} of {format}"));
            *image = Arc::new(image.with_bytes(bytes).ok_or_else(too_few)?);
            return Ok(());
        }
        upload_sample(&bytes, tight(format, [width, height]), self, &whole, index.sample)
    }

    /// An image for people, in the texture's format or its aspect's. With `resolves`, the samples are combined.
    ///
    /// A format that Vulkan lacks is widened to one that it has. Luminance and intensity are red, and their alpha green.
    pub fn read_back(&self, index: ImageIndex, aspect: Aspect, resolves: bool) -> Result<Surface<'static>> {
        let whole = self.whole_image(index, aspect)?;
        let missing = || Error::Invalid(format!("a texture of {} has no such aspect", self.shape.format));
        let plane = self.plane(aspect).ok_or_else(missing)?;
        if resolves && self.shape.samples > 1 {
            return resolved(self, &whole)?.read_back(ImageIndex { sample: 0, ..index }, aspect, false);
        }
        let has_stencil = aspect == Aspect::All && self.stencil.is_some();
        let format = match aspect {
            _ if plane.format.has_depth() => vulkan_depth(plane.format, has_stencil),
            Aspect::All => self.shape.format,
            _ => plane.format,
        };
        let [width, height] = plane.image(index).map(|image| [image.width, image.height]).ok_or_else(missing)?;
        let packing = tight(format, [width, height]);
        let mut bytes = vec![0; packing.slice_pitch as usize];
        download_sample(self, &whole, index.sample, &mut bytes, packing)?;
        in_vulkan_format(Surface { format, width, height, bytes: bytes.into(), is_bottom_up: false })
    }

    /// Takes texels as another device reads them back, and puts their first at `origin`.
    pub fn write_back(&mut self, index: ImageIndex, aspect: Aspect, origin: [u32; 2], surface: &Surface) -> Result<()> {
        let size = [surface.width, surface.height];
        let whole = self.whole_image(index, aspect)?;
        let target = TexelBox { origin: [origin[0], origin[1], index.layer], size: [size[0], size[1], 1], ..whole };
        upload_sample(&surface.bytes, tight(surface.format, size), self, &target, index.sample)
    }

    /// What each aspect holds at one texel.
    pub fn stored(&self, index: ImageIndex, pixel: [u32; 2]) -> Stored {
        Stored {
            colour: self.colour.first().and_then(|plane| Stored::colour_of(plane.texel(index, pixel)?)),
            depth: self
                .depth
                .as_ref()
                .and_then(|plane| Some(f32::from_le_bytes(*plane.texel(index, pixel)?.first_chunk()?))),
            stencil: self.stencil.as_ref().and_then(|plane| plane.texel(index, pixel)?.first().copied()),
        }
    }

    fn whole_image(&self, index: ImageIndex, aspect: Aspect) -> Result<TexelBox> {
        let ImageIndex { mip, layer, sample } = index;
        let [width, height, layers] = self.shape.extent(mip);
        if mip >= self.shape.mips || layer >= layers || sample >= self.shape.samples {
            return Err(Error::Invalid(format!(
                "the texture has no image at mip {mip}, layer {layer} and sample {sample}"
            )));
        }
        Ok(TexelBox {
            resource: Default::default(),
            format: None,
            aspect,
            mip,
            origin: [0, 0, layer],
            size: [width, height, 1],
        })
    }
}

fn vulkan_depth(depth: Format, has_stencil: bool) -> Format {
    let [alone, with_stencil] = match (depth.numeric, depth.block_bytes()) {
        (Numeric::Float, _) => ["D32", "D32S8X24"],
        (_, 2) => ["D16", "D16S8X8"],
        _ => ["D24X8", "D24S8"],
    };
    Format::plain(if has_stencil { with_stencil } else { alone }, depth.numeric)
}

fn in_vulkan_format(surface: Surface<'static>) -> Result<Surface<'static>> {
    let own = surface.format;
    let relabelled = match own.numeric {
        Numeric::Typeless => [Numeric::Unorm, Numeric::Float, Numeric::Ufloat].map(|numeric| Format { numeric, ..own }),
        _ => [own, legacy_as_red(own), own],
    };
    if let Some(format) = relabelled.into_iter().find(|format| format.to_vulkan().is_some()) {
        return Ok(Surface { format, ..surface });
    }
    let (format, bytes) = match own.layout {
        Layout::Plain(fields) => {
            let bits = fields.iter().map(|field| field.bits).max().unwrap_or(0);
            let wide = match own.numeric {
                Numeric::Uint | Numeric::Sint => Format::plain("R32G32B32A32", own.numeric),
                Numeric::Unorm | Numeric::Typeless if bits <= 8 => Format::RGBA8,
                Numeric::Srgb => Format { numeric: Numeric::Srgb, ..Format::RGBA8 },
                Numeric::Unorm | Numeric::Snorm if bits <= 16 => Format::plain("R16G16B16A16", own.numeric),
                _ => Format::plain("R32G32B32A32", Numeric::Float),
            };
            let mut bytes = vec![0; surface.bytes.len() / own.block_bytes() as usize * wide.block_bytes() as usize];
            let conversion = Conversion::between(RowCodec::new(Codec::new(own)?), RowCodec::new(Codec::new(wide)?));
            conversion.convert(&surface.bytes, &mut bytes);
            (wide, bytes)
        }
        Layout::Pairs(fields) => {
            let format = decoded_format(own)?;
            let rows = surface.bytes.chunks_exact(own.row_bytes(surface.width) as usize);
            let length = format.row_bytes(surface.width) as usize;
            (format, rows.flat_map(|row| expand_pairs(fields, row).into_iter().take(length)).collect())
        }
        Layout::Planar { bits, planes, .. } => {
            (Format { layout: Layout::Planar { bits, planes, subsampling: [1, 1] }, ..own }, repeat_chroma(&surface))
        }
        _ => return Err(Error::Unsupported(format!("pictures of {own}"))),
    };
    Ok(Surface { format, bytes: bytes.into(), ..surface })
}

/// The same bits as red and green, if a format is of luminance or intensity.
fn legacy_as_red(format: Format) -> Format {
    let Layout::Plain(fields) = format.layout else { return format };
    if !format.has(Channel::Luminance) && !format.has(Channel::Intensity) {
        return format;
    }
    let names: Vec<_> =
        fields.iter().zip(['R', 'G']).map(|(field, letter)| format!("{letter}{}", field.bits)).collect();
    Format::plain(&names.concat(), format.numeric)
}

/// Gives each plane the size of the first.
fn repeat_chroma(surface: &Surface) -> Vec<u8> {
    let mut rest = &surface.bytes[..];
    let mut bytes = Vec::new();
    for plane in surface.format.planes() {
        let [width, height] = plane.size(surface.width, surface.height);
        let [across, down] = plane.subsampling.map(|step| step as usize);
        let pitch = plane.format.row_bytes(width) as usize;
        let rows = rest.split_off(..pitch * height as usize).unwrap_or_default().chunks_exact(pitch);
        for row in rows.flat_map(|row| repeat_n(row, down)).take(surface.height as usize) {
            let texels =
                row.chunks_exact(plane.format.block_bytes() as usize).flat_map(|texel| repeat_n(texel, across));
            bytes.extend(texels.take(surface.width as usize).flatten());
        }
    }
    bytes
}
