//! Exact changes to an image's texels.

use std::io;

use rdc_core::{
    contents::Texture,
    format::{Channel, Format, Layout, Numeric},
};
use rdc_protocol::Texels;

use super::encoding::concrete;
use crate::texture::Surface;

/// An image of `texture` that replay has read.
pub fn from_replay(texture: &Texture, texels: Texels, mut bytes: Vec<u8>) -> io::Result<Surface<'static>> {
    let Texels { width, height, is_bottom_up, .. } = texels;
    let unknown = || io::Error::other(format!("replay gave the format {}, which is not known", texels.format));
    let mut format = Format::from_vulkan(texels.format).ok_or_else(unknown)?;
    // GL replay keeps alpha, luminance and intensity in red and green, and GLES reads those back as RGBA.
    if let Some(own) = texture.format.and_then(|own| legacy_format(own, format)) {
        let texels = bytes.chunks_exact(format.block_bytes() as usize);
        bytes = texels.flat_map(|texel| &texel[..own.block_bytes() as usize]).copied().collect();
        format = own;
    }
    Ok(Surface { format, width, height, bytes: bytes.into(), is_bottom_up })
}

/// The channels of `own` in the type that replay gives, if they are alpha, luminance or intensity.
fn legacy_format(own: Format, replayed: Format) -> Option<Format> {
    let (Layout::Plain(own_fields), Layout::Plain(fields)) = (own.layout, replayed.layout) else { return None };
    let is_legacy = |channel| matches!(channel, Channel::Alpha | Channel::Luminance | Channel::Intensity);
    if !own_fields.iter().all(|field| is_legacy(field.channel)) {
        return None;
    }
    let bits = Some(fields.find(Channel::Red)?.bits).filter(|bits| matches!(bits, 8 | 16 | 32))?;
    let names: Vec<_> = own_fields.iter().map(|field| format!("{}{bits}", field.channel.letter())).collect();
    Some(Format::plain(&names.concat(), replayed.numeric)).filter(|it| it.block_bytes() <= replayed.block_bytes())
}

/// One image in `format`, which must be plain, with the channels of all `parts`.
pub(super) fn converted(parts: &[Surface], format: Format) -> io::Result<Surface<'static>> {
    let Surface { width, height, is_bottom_up, .. } = parts[0];
    let size = format.block_bytes() as usize;
    let mut bytes = vec![0; parts[0].bytes.len() / parts[0].format.block_bytes() as usize * size];
    for part in parts {
        let from = concrete(part.format);
        let failed = || io::Error::other(format!("{from} cannot be converted to {format}"));
        for (out, texel) in bytes.chunks_exact_mut(size).zip(part.bytes.chunks_exact(from.block_bytes() as usize)) {
            format.convert(from, texel, out).ok_or_else(failed)?;
        }
    }
    Ok(Surface { format, width, height, bytes: bytes.into(), is_bottom_up })
}

/// The format that has this depth beside a stencil.
pub(super) fn with_stencil(depth: Format) -> Format {
    let bits = if let Layout::Plain(fields) = depth.layout { fields.find(Channel::Depth) } else { None };
    match bits.map(|field| field.bits) {
        Some(16) => Format::plain("D16S8X8", Numeric::Unorm),
        Some(24) => Format::plain("D24S8", Numeric::Unorm),
        _ => Format::plain("D32S8X24", Numeric::Float),
    }
}

/// Whether 32-bit normalised depths are all 24-bit ones, which a driver widened when RenderDoc read them.
pub(super) fn has_24_bit_depth(bytes: &[u8]) -> bool {
    // Drivers widen by repeating the top bits or by scaling, which differ by at most one.
    bytes
        .as_chunks()
        .0
        .iter()
        .map(|word| u32::from_le_bytes(*word))
        .all(|depth| depth.abs_diff(depth & !0xFF | depth >> 24) <= 1)
}

/// Reverses the rows of an image that is not compressed.
pub(super) fn flip(image: &mut Surface) {
    let rows = image.bytes.chunks_exact(image.format.row_bytes(image.width) as usize);
    image.bytes = rows.rev().collect::<Vec<_>>().concat().into();
    image.is_bottom_up = !image.is_bottom_up;
}
