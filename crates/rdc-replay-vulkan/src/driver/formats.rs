//! The formats, sample counts and images that this device has, and stand-ins for those that it lacks.
//!
//! Soundness: the calls here only ask the device about formats, by value.

use ash::vk::{self, ImageAspectFlags as Aspect};
use rdc_core::format::{Format, Plane};

use super::device::Gpu;

pub fn describe(format: vk::Format) -> Option<Format> {
    Format::from_vulkan(format.as_raw().cast_unsigned())
}

pub fn aspects(format: Format) -> Aspect {
    match (format.has_depth(), format.has_stencil()) {
        (false, false) => Aspect::COLOR,
        (true, false) => Aspect::DEPTH,
        (false, true) => Aspect::STENCIL,
        (true, true) => Aspect::DEPTH | Aspect::STENCIL,
    }
}

/// A part of an image that is copied to and from buffers by itself.
#[derive(Clone, Copy)]
pub struct Part {
    pub aspect: Aspect,
    /// The form of its texels in a buffer.
    pub plane: Plane,
}

pub fn parts(format: Format) -> Vec<Part> {
    let whole = |aspect, format| Part { aspect, plane: Plane { format, subsampling: [1, 1] } };
    if !format.has_colour() {
        let depth = format.depth_aspect().map(|depth| whole(Aspect::DEPTH, depth));
        let stencil = format.stencil_aspect().map(|stencil| whole(Aspect::STENCIL, stencil));
        depth.into_iter().chain(stencil).collect()
    } else if format.planes().count() > 1 {
        let aspects = [Aspect::PLANE_0, Aspect::PLANE_1, Aspect::PLANE_2];
        aspects.into_iter().zip(format.planes()).map(|(aspect, plane)| Part { aspect, plane }).collect()
    } else {
        vec![whole(Aspect::COLOR, format)]
    }
}

pub fn properties(gpu: &Gpu, format: vk::Format) -> vk::FormatProperties {
    unsafe { gpu.instance.get_physical_device_format_properties(gpu.physical, format) }
}

pub fn is_vertex_format(gpu: &Gpu, format: vk::Format) -> bool {
    properties(gpu, format).buffer_features.contains(vk::FormatFeatureFlags::VERTEX_BUFFER)
}

fn offers(gpu: &Gpu, format: vk::Format, feature: vk::FormatFeatureFlags) -> bool {
    properties(gpu, format).optimal_tiling_features.contains(feature)
}

/// The format itself, unless the device lacks it and has another that can hold its values.
pub fn stand_in(gpu: &Gpu, format: vk::Format) -> vk::Format {
    use vk::Format as F;
    let alternatives: &[F] = match format {
        F::X8_D24_UNORM_PACK32 => &[F::D32_SFLOAT],
        F::D32_SFLOAT => &[F::X8_D24_UNORM_PACK32],
        F::S8_UINT | F::D16_UNORM_S8_UINT | F::D24_UNORM_S8_UINT | F::D32_SFLOAT_S8_UINT => {
            &[F::D24_UNORM_S8_UINT, F::D32_SFLOAT_S8_UINT]
        }
        _ if format.as_raw() < F::BC1_RGB_UNORM_BLOCK.as_raw() => return format,
        _ => return decompressed_stand_in(gpu, format).unwrap_or(format),
    };
    let is_usable = |&format: &F| offers(gpu, format, vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT);
    [format].iter().chain(alternatives).copied().find(is_usable).unwrap_or(format)
}

/// What a compressed format decodes to, if the device cannot sample it.
fn decompressed_stand_in(gpu: &Gpu, format: vk::Format) -> Option<vk::Format> {
    let texels = describe(format)?;
    if !texels.is_compressed() || offers(gpu, format, vk::FormatFeatureFlags::SAMPLED_IMAGE) {
        return None;
    }
    Some(vk::Format::from_raw(texels.decompressed().to_vulkan()?.cast_signed()))
}

/// The sample count that stands in for `wanted`.
pub fn sample_count(gpu: &Gpu, wanted: u32) -> u32 {
    let limits = gpu.limits();
    let offered = limits.framebuffer_color_sample_counts & limits.framebuffer_depth_sample_counts;
    nearest_count(wanted, offered.as_raw())
}

/// Turns a mask of `count` samples into one for the count that stands in. Each sample follows the one whose contents
/// it has.
pub fn sample_mask(gpu: &Gpu, count: u32, mask: u32) -> u32 {
    let captured = count.min(32);
    let live = sample_count(gpu, count).min(32);
    let mut live_mask = 0;
    for sample in 0..live {
        let original = sample * captured / live;
        live_mask |= ((mask >> original) & 1) << sample;
    }
    live_mask
}

/// The highest count up to `wanted`. It never falls to 1, which could not be resolved, and rises instead.
fn nearest_count(wanted: u32, offered: u32) -> u32 {
    if wanted <= 1 {
        return wanted;
    }
    let mut counts = [2, 4, 8, 16, 32, 64].into_iter().filter(|count| offered & count != 0);
    let lowest = counts.clone().next();
    counts.rfind(|&count| count <= wanted).or(lowest).unwrap_or(wanted)
}

/// Tries optimal tiling and then linear, and then both without the storage usage that RenderDoc itself adds.
pub fn supported_image(gpu: &Gpu, wanted: vk::ImageCreateInfo<'static>) -> Option<vk::ImageCreateInfo<'static>> {
    for usage in [wanted.usage, wanted.usage & !vk::ImageUsageFlags::STORAGE] {
        for tiling in [vk::ImageTiling::OPTIMAL, vk::ImageTiling::LINEAR] {
            let info = wanted.usage(usage).tiling(tiling);
            if supports_image(gpu, &info) {
                return Some(info);
            }
        }
    }
    None
}

fn supports_image(gpu: &Gpu, info: &vk::ImageCreateInfo) -> bool {
    let vk::ImageCreateInfo { format, image_type, tiling, usage, flags, extent, .. } = *info;
    let limits = unsafe {
        gpu.instance.get_physical_device_image_format_properties(gpu.physical, format, image_type, tiling, usage, flags)
    };
    limits.is_ok_and(|limits| {
        extent.width <= limits.max_extent.width
            && extent.height <= limits.max_extent.height
            && extent.depth <= limits.max_extent.depth
            && info.mip_levels <= limits.max_mip_levels
            && info.array_layers <= limits.max_array_layers
            && limits.sample_counts.contains(info.samples)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_sample_count_stays_multisampled() {
        assert_eq!([1, 2, 4, 16].map(|wanted| nearest_count(wanted, 0b1101)), [1, 4, 4, 8]);
    }
}
