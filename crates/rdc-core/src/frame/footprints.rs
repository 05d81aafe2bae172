//! How many bytes of a buffer a copy of texels or of query results spans.

use crate::{
    api::{
        d3d12::{CopyTiles, D3D12_QUERY_TYPE, D3D12_SUBRESOURCE_FOOTPRINT, ResolveQueryData},
        vulkan::{VkExtent3D, VkImageAspectFlags, VkImageSubresourceLayers},
    },
    format::Format,
};

/// The wider of the two atomic copies, which share a layout.
pub const D3D12_ATOMIC_COPY: u64 = 8;
const D3D12_TILE: u64 = 64 << 10;

/// For either version of a region of a copy between a buffer and an image of some format.
macro_rules! vulkan_copy {
    ($format:expr, $region:expr) => {
        $crate::frame::footprints::vulkan_texels(
            $format,
            &$region.image_subresource,
            &$region.image_extent,
            [$region.buffer_row_length, $region.buffer_image_height],
        )
    };
}
pub(crate) use vulkan_copy;

/// A row length or image height of 0 is the extent's own. With no format, it is all the rest of the buffer.
pub fn vulkan_texels(
    format: Option<Format>,
    part: &VkImageSubresourceLayers,
    extent: &VkExtent3D,
    [row_length, image_height]: [u32; 2],
) -> u64 {
    let copied = format.and_then(|format| match part.aspect_mask {
        VkImageAspectFlags::VK_IMAGE_ASPECT_DEPTH_BIT => format.depth_aspect(),
        VkImageAspectFlags::VK_IMAGE_ASPECT_STENCIL_BIT => format.stencil_aspect(),
        VkImageAspectFlags::VK_IMAGE_ASPECT_PLANE_1_BIT | VkImageAspectFlags::VK_IMAGE_ASPECT_PLANE_2_BIT => {
            Some(format.planes().last()?.format)
        }
        _ => Some(format.planes().next()?.format),
    });
    let Some(format) = copied else { return u64::MAX };
    let size = [extent.width, extent.height, extent.depth.saturating_mul(part.layer_count)];
    texels(format, size, format.row_bytes(row_length.max(extent.width)), image_height.max(extent.height))
}

pub fn d3d12_copy(it: &D3D12_SUBRESOURCE_FOOTPRINT) -> u64 {
    let size = [it.width, it.height, it.depth];
    Format::from_dxgi(it.format.0).map_or(u64::MAX, |format| texels(format, size, it.row_pitch.into(), it.height))
}

pub fn d3d12_tiles(call: &CopyTiles) -> u64 {
    u64::from(call.tile_region_size.num_tiles) * D3D12_TILE
}

pub fn d3d12_queries(call: &ResolveQueryData) -> u64 {
    let counters = match call.type_ {
        D3D12_QUERY_TYPE::D3D12_QUERY_TYPE_OCCLUSION
        | D3D12_QUERY_TYPE::D3D12_QUERY_TYPE_BINARY_OCCLUSION
        | D3D12_QUERY_TYPE::D3D12_QUERY_TYPE_TIMESTAMP => 1,
        D3D12_QUERY_TYPE::D3D12_QUERY_TYPE_SO_STATISTICS_STREAM0
        | D3D12_QUERY_TYPE::D3D12_QUERY_TYPE_SO_STATISTICS_STREAM1
        | D3D12_QUERY_TYPE::D3D12_QUERY_TYPE_SO_STATISTICS_STREAM2
        | D3D12_QUERY_TYPE::D3D12_QUERY_TYPE_SO_STATISTICS_STREAM3 => 2,
        D3D12_QUERY_TYPE::D3D12_QUERY_TYPE_PIPELINE_STATISTICS => 11,
        D3D12_QUERY_TYPE::D3D12_QUERY_TYPE_PIPELINE_STATISTICS1 => 14,
        _ => return u64::MAX,
    };
    8 * counters * u64::from(call.num_queries)
}

/// From the first texel of a box to its last, where slices are `slice_height` texels apart.
fn texels(format: Format, [width, height, slices]: [u32; 3], row_pitch: u64, slice_height: u32) -> u64 {
    let rows_before_last_slice = u64::from(slices.saturating_sub(1)) * u64::from(format.rows(slice_height));
    let rows_before_last = rows_before_last_slice + u64::from(format.rows(height).saturating_sub(1));
    rows_before_last.saturating_mul(row_pitch).saturating_add(format.row_bytes(width))
}
