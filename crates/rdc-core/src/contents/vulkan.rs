//! Vulkan's images, buffers and memory.

use alloc::{collections::BTreeMap, vec, vec::Vec};

use super::{
    Aspect, Conversion, Dimension, Matrix, Swizzle, SwizzleSource, Texture, TextureKind, View, Ycbcr,
    scan::{Scan, handlers},
    texture::Patch,
    updates::from_offset,
};
use crate::{Blob, Capture, ResourceId, api::vulkan::*, format::Format, meaning::vulkan::guess_pitch};

/// From either version of a region.
macro_rules! copy {
    ($scan:ident, $buffer:expr, $image:expr, $regions:expr) => {{
        let patch = |texture: &Texture, at: usize| {
            let it = &$regions[at];
            let pitches = [it.buffer_row_length, it.buffer_image_height];
            region(texture, it.buffer_offset, pitches, &it.image_subresource, &it.image_offset, &it.image_extent)
        };
        $scan.update($image, Some($buffer), |texture| Vec::from_iter((0..$regions.len()).map(|at| patch(texture, at))));
    }};
}

pub(super) fn scan(capture: &Capture, scan: &mut Scan) {
    let mut swapchains = BTreeMap::new();
    let mut conversions = BTreeMap::new();
    handlers!(capture, scan, |call| {
        VkCreateImage => {
            scan.texture(image(call.image, &call.create_info));
            if call.create_info.tiling != VkImageTiling::VK_IMAGE_TILING_OPTIMAL {
                scan.linear(call.image, call.memory_requirements.size);
                scan.contents.row_pitches.extend(row_pitch(&call).map(|pitch| (call.image, pitch)));
            }
        },
        VkCreateSwapchainKHR => swapchains.insert(call.swap_chain, swapchain_image(&call.create_info)),
        VkGetSwapchainImagesKHR => if let Some(image) = swapchains.get(&call.swapchain) {
            scan.texture(Texture { id: call.swapchain_image, ..image.clone() });
        },
        VkCreateSamplerYcbcrConversion => conversions.insert(call.ycbcr_conversion, ycbcr(&call.create_info)),
        VkCreateImageView => {
            scan.view(call.view, image_view(&call.create_info));
            let named = call.create_info.next.find::<VkSamplerYcbcrConversionInfo>();
            if let Some(&Some(ycbcr)) = named.and_then(|named| conversions.get(&named.conversion)) {
                scan.conversion(call.create_info.image, ycbcr);
            }
        },
        VkCreateBuffer => scan.buffer(call.buffer, call.create_info.size),
        VkCreateBufferView => scan.view(call.view, buffer_view(&call.create_info)),
        VkAllocateMemory => {
            scan.memory(call.memory, call.allocate_info.allocation_size);
            let info = call.allocate_info.next.find::<VkMemoryOpaqueCaptureAddressAllocateInfo>();
            if let Some(address) = info.map(|info| info.opaque_capture_address).filter(|&address| address != 0) {
                scan.contents.memory_addresses.insert(call.memory, address);
            }
        },
        VkBindBufferMemory => scan.bind(call.buffer, call.memory, call.memory_offset),
        VkBindBufferMemory2 => for bind in &call.p_bind_infos {
            scan.bind(bind.buffer, bind.memory, bind.memory_offset);
        },
        VkBindImageMemory => scan.bind(call.image, call.memory, call.memory_offset),
        VkBindImageMemory2 => for bind in &call.p_bind_infos {
            scan.bind(bind.image, bind.memory, bind.memory_offset);
        },
        VkCmdCopyBufferToImage => copy!(scan, call.src_buffer, call.dest_image, call.p_regions),
        VkCmdCopyBufferToImage2 => {
            copy!(scan, call.copy_info.src_buffer, call.copy_info.dst_image, call.copy_info.p_regions);
        },
        InitialContents => scan.at_start(call.id).map(|texture| fill(texture, call.contents)),
    });
}

fn image(id: ResourceId, info: &VkImageCreateInfo) -> Texture {
    let is_cube = info.flags.contains(VkImageCreateFlags::VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT);
    let kind = match info.image_type {
        VkImageType::VK_IMAGE_TYPE_1D => TextureKind::D1,
        VkImageType::VK_IMAGE_TYPE_3D => TextureKind::D3,
        _ if is_cube && info.array_layers.is_multiple_of(6) => TextureKind::Cube,
        _ => TextureKind::D2,
    };
    Texture {
        width: info.extent.width,
        height: info.extent.height,
        depth: info.extent.depth,
        mips: info.mip_levels.max(1),
        layers: info.array_layers,
        samples: info.samples.0,
        ycbcr: Ycbcr::of_vulkan(info.format.0),
        ..Texture::new(id, kind, Format::from_vulkan(info.format.0), info.format)
    }
}

/// `None` unless the image is linear, and its rows are plain colours.
fn row_pitch(call: &VkCreateImage) -> Option<u64> {
    let info = &call.create_info;
    let format = Format::from_vulkan(info.format.0)?;
    let is_plain = format.block_size() == [1, 1] && format.has_colour() && format.planes().count() == 1;
    let is_linear = info.tiling == VkImageTiling::VK_IMAGE_TILING_LINEAR && info.extent.width > 0;
    let pitch =
        || guess_pitch(format.row_bytes(info.extent.width), info.extent.height.into(), &call.memory_requirements);
    (is_plain && is_linear).then(pitch)
}

fn swapchain_image(info: &VkSwapchainCreateInfoKHR) -> Texture {
    Texture {
        width: info.image_extent.width,
        height: info.image_extent.height,
        mips: 1,
        layers: info.image_array_layers,
        is_back_buffer: true,
        ..Texture::new(ResourceId::NULL, TextureKind::D2, Format::from_vulkan(info.image_format.0), info.image_format)
    }
}

fn image_view(info: &VkImageViewCreateInfo) -> View {
    let range = &info.subresource_range;
    let format = Format::from_vulkan(info.format.0);
    let dimension = dimension(info.view_type);
    View {
        resource: info.image,
        format,
        first_mip: range.base_mip_level,
        mips: range.level_count,
        first_layer: range.base_array_layer,
        // The one layer of a 3D view holds every slice.
        layers: if dimension == Some(Dimension::D3) { u32::MAX } else { range.layer_count },
        dimension,
        aspect: aspect(range.aspect_mask, format),
        swizzle: swizzle(&info.components),
        ..View::default()
    }
}

fn dimension(kind: VkImageViewType) -> Option<Dimension> {
    Some(match kind {
        VkImageViewType::VK_IMAGE_VIEW_TYPE_1D => Dimension::D1,
        VkImageViewType::VK_IMAGE_VIEW_TYPE_1D_ARRAY => Dimension::D1Array,
        VkImageViewType::VK_IMAGE_VIEW_TYPE_2D => Dimension::D2,
        VkImageViewType::VK_IMAGE_VIEW_TYPE_2D_ARRAY => Dimension::D2Array,
        VkImageViewType::VK_IMAGE_VIEW_TYPE_3D => Dimension::D3,
        VkImageViewType::VK_IMAGE_VIEW_TYPE_CUBE => Dimension::Cube,
        VkImageViewType::VK_IMAGE_VIEW_TYPE_CUBE_ARRAY => Dimension::CubeArray,
        _ => return None,
    })
}

/// The depth of a format with no stencil is the whole texel, and so is the reverse.
pub(crate) fn aspect(mask: VkImageAspectFlags, format: Option<Format>) -> Aspect {
    let has_both = format.is_some_and(|format| format.has_depth() && format.has_stencil());
    match mask {
        VkImageAspectFlags::VK_IMAGE_ASPECT_DEPTH_BIT if has_both => Aspect::Depth,
        VkImageAspectFlags::VK_IMAGE_ASPECT_STENCIL_BIT if has_both => Aspect::Stencil,
        VkImageAspectFlags::VK_IMAGE_ASPECT_PLANE_0_BIT => Aspect::Plane(0),
        VkImageAspectFlags::VK_IMAGE_ASPECT_PLANE_1_BIT => Aspect::Plane(1),
        VkImageAspectFlags::VK_IMAGE_ASPECT_PLANE_2_BIT => Aspect::Plane(2),
        _ => Aspect::All,
    }
}

fn swizzle(mapping: &VkComponentMapping) -> Swizzle {
    let components = [mapping.r, mapping.g, mapping.b, mapping.a];
    Swizzle(core::array::from_fn(|channel| match components[channel] {
        VkComponentSwizzle::VK_COMPONENT_SWIZZLE_R => SwizzleSource::Red,
        VkComponentSwizzle::VK_COMPONENT_SWIZZLE_G => SwizzleSource::Green,
        VkComponentSwizzle::VK_COMPONENT_SWIZZLE_B => SwizzleSource::Blue,
        VkComponentSwizzle::VK_COMPONENT_SWIZZLE_A => SwizzleSource::Alpha,
        VkComponentSwizzle::VK_COMPONENT_SWIZZLE_ZERO => SwizzleSource::Zero,
        VkComponentSwizzle::VK_COMPONENT_SWIZZLE_ONE => SwizzleSource::One,
        _ => Swizzle::default().0[channel],
    }))
}

/// `None` for the identity models, which leave the matrix to a shader.
fn ycbcr(info: &VkSamplerYcbcrConversionCreateInfo) -> Option<Ycbcr> {
    let matrix = match info.ycbcr_model {
        VkSamplerYcbcrModelConversion::VK_SAMPLER_YCBCR_MODEL_CONVERSION_YCBCR_601 => Matrix::Bt601,
        VkSamplerYcbcrModelConversion::VK_SAMPLER_YCBCR_MODEL_CONVERSION_YCBCR_709 => Matrix::Bt709,
        VkSamplerYcbcrModelConversion::VK_SAMPLER_YCBCR_MODEL_CONVERSION_YCBCR_2020 => Matrix::Bt2020,
        _ => return None,
    };
    let is_full_range = info.ycbcr_range == VkSamplerYcbcrRange::VK_SAMPLER_YCBCR_RANGE_ITU_FULL;
    Some(Ycbcr { stated: Some(Conversion { matrix, is_full_range }), swizzle: swizzle(&info.components) })
}

fn buffer_view(info: &VkBufferViewCreateInfo) -> View {
    let format = Format::from_vulkan(info.format.0);
    View { resource: info.buffer, format, offset: info.offset, size: info.range, ..View::default() }
}

/// A region of a copy from a buffer. A row length or image height of 0 is the extent's own.
fn region(
    texture: &Texture,
    offset: u64,
    [row_length, image_height]: [u32; 2],
    part: &VkImageSubresourceLayers,
    at: &VkOffset3D,
    extent: &VkExtent3D,
) -> Option<Patch> {
    let [x, y, z] = [at.x, at.y, at.z].map(i32::cast_unsigned);
    let layers = part.layer_count.min(texture.layers.checked_sub(part.base_array_layer)?);
    let (origin, slices) = ([x, y, z.checked_add(part.base_array_layer)?], extent.depth.checked_mul(layers)?);
    let padded = [row_length.max(extent.width), image_height.max(extent.height), slices];
    let patch = texture.region(part.mip_level, origin, padded, from_offset(offset))?;
    Some(Patch { size: [extent.width, extent.height, slices], ..patch })
}

/// Initial contents run by layer, then mip, then aspect. A multisampled image's run by layer, then sample, with depth
/// and stencil together.
fn fill(texture: &mut Texture, data: Blob) {
    let Some(format) = texture.format else { return };
    let patches: Vec<_> = if texture.samples > 1 {
        let size = [texture.width, texture.height, texture.layers.saturating_mul(texture.samples)];
        vec![Patch::tight(0, [0; 3], size, format, data)]
    } else {
        (0..texture.mips).flat_map(|mip| texture.aspects(mip, data)).collect()
    };
    texture.add_by_layer(&patches, data, if format.is_compressed() { format.block_bytes().into() } else { 4 });
}
