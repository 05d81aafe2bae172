//! Stand-ins for the formats and sample counts that this device lacks.

use ash::vk::{self, Format as F};
use rdc_core::format::{Format, Numeric};
use rdc_views::texture::Surface;

use super::{
    device::Gpu,
    fault::{Result, invalid},
};

pub fn describe(format: F) -> Option<Format> {
    Format::from_vulkan(format.as_raw().cast_unsigned())
}

pub fn aspects(format: Format) -> vk::ImageAspectFlags {
    match (format.has_depth(), format.has_stencil()) {
        (false, false) => vk::ImageAspectFlags::COLOR,
        (true, false) => vk::ImageAspectFlags::DEPTH,
        (false, true) => vk::ImageAspectFlags::STENCIL,
        (true, true) => vk::ImageAspectFlags::DEPTH | vk::ImageAspectFlags::STENCIL,
    }
}

/// The parts of an image that are copied to and from buffers apart, each with its form there.
pub fn parts(format: Format) -> Vec<(vk::ImageAspectFlags, rdc_core::format::Plane)> {
    let whole = |format| rdc_core::format::Plane { format, subsampling: [1, 1] };
    if !format.has_colour() {
        let depth = format.depth_aspect().map(|depth| (vk::ImageAspectFlags::DEPTH, whole(depth)));
        let stencil = format.stencil_aspect().map(|stencil| (vk::ImageAspectFlags::STENCIL, whole(stencil)));
        depth.into_iter().chain(stencil).collect()
    } else if format.planes().count() > 1 {
        let planes = [vk::ImageAspectFlags::PLANE_0, vk::ImageAspectFlags::PLANE_1, vk::ImageAspectFlags::PLANE_2];
        planes.into_iter().zip(format.planes()).collect()
    } else {
        vec![(vk::ImageAspectFlags::COLOR, whole(format))]
    }
}

impl Gpu {
    pub fn format_features(&self, format: F) -> vk::FormatProperties {
        unsafe { self.instance.get_physical_device_format_properties(self.physical, format) }
    }

    /// The format itself, unless the device lacks it and has another that can hold its values.
    pub fn stand_in(&self, format: F) -> F {
        let offers = |format, feature| self.format_features(format).optimal_tiling_features.contains(feature);
        let others: &[F] = match format {
            F::X8_D24_UNORM_PACK32 => &[F::D32_SFLOAT],
            F::D32_SFLOAT => &[F::X8_D24_UNORM_PACK32],
            F::S8_UINT | F::D16_UNORM_S8_UINT | F::D24_UNORM_S8_UINT | F::D32_SFLOAT_S8_UINT => {
                &[F::D24_UNORM_S8_UINT, F::D32_SFLOAT_S8_UINT]
            }
            _ if format.as_raw() < F::BC1_RGB_UNORM_BLOCK.as_raw() => return format,
            _ => {
                let lacks =
                    |texels: &Format| texels.is_compressed() && !offers(format, vk::FormatFeatureFlags::SAMPLED_IMAGE);
                let plain = describe(format).filter(lacks).and_then(|texels| texels.decompressed().to_vulkan());
                return plain.map_or(format, |plain| F::from_raw(plain.cast_signed()));
            }
        };
        let is_usable = |&format: &F| offers(format, vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT);
        [format].iter().chain(others).copied().find(is_usable).unwrap_or(format)
    }

    pub fn sample_count(&self, wanted: u32) -> u32 {
        let limits = self.limits();
        nearest_count(
            wanted,
            (limits.framebuffer_color_sample_counts & limits.framebuffer_depth_sample_counts).as_raw(),
        )
    }

    /// A mask of `count` samples, for the count that stands in. Each sample follows the one whose contents it has.
    pub fn sample_mask(&self, count: u32, mask: u32) -> u32 {
        let (then, now) = (count.min(32), self.sample_count(count).min(32));
        (0..now).map(|sample| (mask >> (sample * then / now) & 1) << sample).sum()
    }
}

/// The highest count up to `wanted`. It never falls to 1, which could not be resolved, and rises instead.
fn nearest_count(wanted: u32, offered: u32) -> u32 {
    let counts = || (1..7).map(|bit| 1 << bit).filter(|count| offered & count != 0);
    if wanted <= 1 { wanted } else { counts().rfind(|&count| count <= wanted).or(counts().next()).unwrap_or(wanted) }
}

/// One depth value, in the form in which it is copied to a buffer.
pub fn depth_value(format: Format, bytes: &[u8]) -> f32 {
    match *bytes {
        [low, high] => f32::from(u16::from_le_bytes([low, high])) / 65535.0,
        [a, b, c, d] if format.numeric == Numeric::Float => f32::from_le_bytes([a, b, c, d]),
        [a, b, c, _] => u32::from_le_bytes([a, b, c, 0]) as f32 / 16_777_215.0,
        _ => 0.0,
    }
}

/// Turns the slices of one mip into their stand-in's format.
pub fn convert(bytes: &[u8], from: Format, to: Format, extent: vk::Extent3D) -> Result<Vec<u8>> {
    if from.has_depth() {
        let depths = bytes.chunks_exact(from.block_bytes() as usize).map(|texel| depth_value(from, texel));
        let is_float = to.numeric == Numeric::Float;
        let encode = |depth: f32| if is_float { depth.to_bits() } else { (depth * 16_777_215.0).round() as u32 };
        return Ok(depths.flat_map(|depth| encode(depth).to_le_bytes()).collect());
    }
    let mut plain = Vec::new();
    for slice in bytes.chunks_exact(bytes.len() / extent.depth as usize) {
        let (width, height) = (extent.width, extent.height);
        let surface = Surface { format: from, width, height, bytes: slice.into(), is_bottom_up: false };
        plain.extend_from_slice(&surface.decompressed().map_err(|error| invalid!("{error}"))?.bytes);
    }
    Ok(plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_sample_count_stays_multisampled() {
        assert_eq!([1, 2, 4, 16].map(|wanted| nearest_count(wanted, 0b1101)), [1, 4, 4, 8]);
    }

    #[test]
    fn depth_keeps_its_value_in_a_stand_in() {
        let [d24, d32] = [F::X8_D24_UNORM_PACK32, F::D32_SFLOAT].map(|format| describe(format).unwrap());
        let one_texel = vk::Extent3D { width: 1, height: 1, depth: 1 };
        assert_eq!(convert(&[255, 255, 255, 7], d24, d32, one_texel).unwrap(), 1_f32.to_le_bytes());
        assert_eq!(convert(&0.25_f32.to_le_bytes(), d32, d24, one_texel).unwrap(), [0, 0, 0x40, 0]);
    }
}
