//! How many bytes of a buffer a copy of texels or of query results spans.

use crate::{
    api::{
        d3d12::{CopyTiles, D3D12_QUERY_TYPE, D3D12_SUBRESOURCE_FOOTPRINT, ResolveQueryData},
        vulkan::{VkQueryPoolCreateInfo, VkQueryType},
    },
    format::Format,
    meaning::vulkan::transfers::{Rows, Texels},
};

/// The wider of the two atomic copies, which share a layout.
pub const D3D12_ATOMIC_COPY: u64 = 8;
const D3D12_TILE: u64 = 64 << 10;

/// `format` is the image's. With none, it is all the rest of the buffer.
pub fn vulkan_copy(format: Option<Format>, region: &Texels, rows: Rows) -> u64 {
    let Some(format) = format.and_then(|format| region.copied_format(format)) else { return u64::MAX };
    let [width, height, depth] = region.size();
    texels(format, [width, height, depth.saturating_mul(region.layers)], format.row_bytes(rows.length), rows.per_slice)
}

/// How many values each query of a pool has. `None` where only the driver knows.
pub fn vulkan_query_values(pool: &VkQueryPoolCreateInfo) -> Option<u64> {
    match pool.query_type {
        VkQueryType::VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR => None,
        VkQueryType::VK_QUERY_TYPE_PIPELINE_STATISTICS => Some(pool.pipeline_statistics.0.count_ones().into()),
        VkQueryType::VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT => Some(2),
        _ => Some(1),
    }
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
