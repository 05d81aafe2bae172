//! A multisampled image's saved contents, in the form that `write.frag` reads.
//!
//! Both forms have each layer's samples one after another, as whole images.

use rdc_core::format::{Format, Numeric};
use rdc_replay::{Result, require};

use crate::{contents::convert::depth_value, driver::HostBuffer, objects::Image};

/// For each live sample, a colour's bits, or a float of depth and then a word of stencil.
pub struct Packed {
    pub words: HostBuffer,
    /// The words of one sample.
    pub stride: u32,
}

pub fn pack(image: &Image, saved: &[u8]) -> Result<Packed> {
    let format = image.captured_format;
    let saved_samples = image.captured_samples as usize;
    let live_samples = image.info.samples.as_raw() as usize;
    let layers = image.info.array_layers as usize;
    let texels = image.info.extent.width as usize * image.info.extent.height as usize;
    let texel_bytes = saved_texel_bytes(format);
    let plane_bytes = texels * texel_bytes;
    require!(saved.len() / plane_bytes / layers >= saved_samples, Invalid, "the capture has too few bytes for it");

    let stride = if format.has_colour() { format.block_bytes().div_ceil(4) } else { 2 };
    let packed_bytes = 4 * stride as usize;
    let mut words = HostBuffer::new(image.handle.gpu(), (layers * live_samples * texels * packed_bytes) as u64)?;
    for (index, packed_plane) in words.bytes().chunks_mut(texels * packed_bytes).enumerate() {
        let layer = index / live_samples;
        let saved_sample = index % live_samples * saved_samples / live_samples;
        let saved_plane = &saved[(layer * saved_samples + saved_sample) * plane_bytes..][..plane_bytes];
        for (packed, saved) in packed_plane.chunks_mut(packed_bytes).zip(saved_plane.chunks(texel_bytes)) {
            pack_texel(format, saved, packed);
        }
    }
    Ok(Packed { words, stride })
}

/// Stencil follows depth in a saved texel, which is padded to a power of two.
fn saved_texel_bytes(format: Format) -> usize {
    if format.has_colour() {
        return format.block_bytes() as usize;
    }
    (saved_depth_bytes(format) + usize::from(format.has_stencil())).next_power_of_two()
}

fn saved_depth_bytes(format: Format) -> usize {
    match format.depth_aspect() {
        None => 0,
        Some(depth) if depth.numeric == Numeric::Float => 4,
        Some(depth) if depth.block_bytes() > 2 => 3,
        Some(_) => 2,
    }
}

fn pack_texel(format: Format, saved: &[u8], packed: &mut [u8]) {
    packed.fill(0);
    if format.has_colour() {
        packed[..saved.len()].copy_from_slice(saved);
        return;
    }
    if let Some(depth) = format.depth_aspect() {
        let value = depth_value(depth, &saved[..depth.block_bytes() as usize]);
        packed[..4].copy_from_slice(&value.to_le_bytes());
    }
    packed[4] = saved.get(saved_depth_bytes(format)).copied().unwrap_or(0);
}
