//! Copies, clears, and writes to mapped memory.

use super::{WORD, is_volume, subresources};
use crate::{
    ResourceId,
    api::vulkan::{self as vk, Call},
    frame::footprints::vulkan_copy,
    state::{
        Images,
        Role::{self, Clear, CopyDestination, CopySource},
        usage::{REST, Recorder},
    },
};

// Each of these takes either version of a call's arguments, which differ in the name of the destination.

macro_rules! buffer_to_buffer {
    ($info:expr, $destination:ident, $out:ident) => {
        for it in &$info.p_regions {
            $out.bytes($info.src_buffer, it.src_offset, it.size, CopySource);
            $out.bytes($info.$destination, it.dst_offset, it.size, CopyDestination);
        }
    };
}

macro_rules! image_to_image {
    ($info:expr, $destination:ident, $out:ident) => {
        for it in &$info.p_regions {
            let [from, to] = [&it.src_offset, &it.dst_offset].map(|offset| Slices::at(offset, &it.extent));
            layers($info.src_image, &it.src_subresource, from, CopySource, $out);
            layers($info.$destination, &it.dst_subresource, to, CopyDestination, $out);
        }
    };
}

macro_rules! blit {
    ($info:expr, $destination:ident, $out:ident) => {
        for it in &$info.p_regions {
            layers($info.src_image, &it.src_subresource, Slices::between(&it.src_offsets), CopySource, $out);
            layers($info.$destination, &it.dst_subresource, Slices::between(&it.dst_offsets), CopyDestination, $out);
        }
    };
}

/// The image's side of a copy to or from a buffer or the CPU's memory.
macro_rules! image_side {
    ($info:expr, $image:ident: $role:expr, $out:ident) => {
        for it in &$info.p_regions {
            layers($info.$image, &it.image_subresource, Slices::at(&it.image_offset, &it.image_extent), $role, $out);
        }
    };
}

macro_rules! buffer_and_image {
    ($info:expr, $buffer:ident: $buffer_role:expr, $image:ident: $image_role:expr, $out:ident) => {{
        image_side!($info, $image: $image_role, $out);
        let format = $out.contents.texture($info.$image).and_then(|texture| texture.format);
        for it in &$info.p_regions {
            $out.bytes($info.$buffer, it.buffer_offset, vulkan_copy!(format, it), $buffer_role);
        }
    }};
}

pub fn touch(call: &Call, out: &mut Recorder) {
    copies(call, out);
    acceleration_structures(call, out);
    match call {
        Call::VkUnmapMemory(c) => out.mapped(c.memory, c.map_offset, c.map_data.size),
        Call::VkUnmapMemory2(c) => out.mapped(c.unmap_info.memory, c.map_offset, c.map_data.size),
        Call::VkFlushMappedMemoryRanges(c) => out.mapped(c.mem_range.memory, c.mem_range.offset, c.map_data.size),
        Call::VkCmdUpdateBuffer(c) => out.bytes(c.dest_buffer, c.dest_offset, c.data_size, CopyDestination),
        Call::VkCmdFillBuffer(c) => out.bytes(c.dest_buffer, c.dest_offset, c.fill_size, Clear),
        Call::VkCmdWriteBufferMarkerAMD(c) => out.bytes(c.dst_buffer, c.dst_offset, WORD, Clear),
        Call::VkCmdWriteBufferMarker2AMD(c) => out.bytes(c.dst_buffer, c.dst_offset, WORD, Clear),
        Call::VkCmdClearColorImage(c) => c.p_ranges.iter().for_each(|range| subresources(c.image, range, Clear, out)),
        Call::VkCmdClearDepthStencilImage(c) => {
            c.p_ranges.iter().for_each(|range| subresources(c.image, range, Clear, out));
        }
        Call::VkCmdCopyQueryPoolResults(c) => {
            // A lone query may have any stride.
            let size = if c.query_count > 1 { c.dest_stride.saturating_mul(c.query_count.into()) } else { REST };
            out.whole(c.query_pool, CopySource);
            out.bytes(c.dest_buffer, c.dest_offset, size, CopyDestination);
        }
        _ => {}
    }
}

fn copies(call: &Call, out: &mut Recorder) {
    match call {
        Call::VkCmdCopyBuffer(c) => buffer_to_buffer!(c, dest_buffer, out),
        Call::VkCmdCopyBuffer2(c) => buffer_to_buffer!(c.copy_info, dst_buffer, out),
        Call::VkCmdCopyImage(c) => image_to_image!(c, dest_image, out),
        Call::VkCmdCopyImage2(c) => image_to_image!(c.copy_info, dst_image, out),
        Call::VkCmdResolveImage(c) => image_to_image!(c, dest_image, out),
        Call::VkCmdResolveImage2(c) => image_to_image!(c.resolve_info, dst_image, out),
        Call::VkCopyImageToImage(c) => image_to_image!(c.copy_image_to_image_info, dst_image, out),
        Call::VkCmdBlitImage(c) => blit!(c, dest_image, out),
        Call::VkCmdBlitImage2(c) => blit!(c.blit_info, dst_image, out),
        Call::VkCmdCopyBufferToImage(c) => {
            buffer_and_image!(c, src_buffer: CopySource, dest_image: CopyDestination, out);
        }
        Call::VkCmdCopyBufferToImage2(c) => {
            buffer_and_image!(c.copy_info, src_buffer: CopySource, dst_image: CopyDestination, out);
        }
        Call::VkCmdCopyImageToBuffer(c) => {
            buffer_and_image!(c, dest_buffer: CopyDestination, src_image: CopySource, out);
        }
        Call::VkCmdCopyImageToBuffer2(c) => {
            buffer_and_image!(c.copy_info, dst_buffer: CopyDestination, src_image: CopySource, out);
        }
        Call::VkCopyImageToMemory(c) => image_side!(c.copy_image_to_memory_info, src_image: CopySource, out),
        Call::VkCopyMemoryToImage(c) => image_side!(c.copy_memory_to_image_info, dst_image: CopyDestination, out),
        _ => {}
    }
}

fn acceleration_structures(call: &Call, out: &mut Recorder) {
    let mut copy = |source, destination| {
        out.whole(source, CopySource);
        out.whole(destination, CopyDestination);
    };
    let build = |it: &vk::VkAccelerationStructureBuildGeometryInfoKHR| {
        copy(it.src_acceleration_structure, it.dst_acceleration_structure);
    };
    match call {
        Call::VkCmdBuildAccelerationStructuresKHR(c) => c.p_infos.iter().for_each(build),
        Call::VkCmdBuildAccelerationStructuresIndirectKHR(c) => c.p_infos.iter().for_each(build),
        Call::VkCmdCopyAccelerationStructureKHR(c) => copy(c.info.src, c.info.dst),
        Call::VkCmdCopyAccelerationStructureToMemoryKHR(c) => copy(c.info.src, ResourceId::NULL),
        Call::VkCmdCopyMemoryToAccelerationStructureKHR(c) => copy(ResourceId::NULL, c.info.dst),
        _ => {}
    }
}

/// The slices that a region has if its image is a volume.
#[derive(Clone, Copy)]
struct Slices {
    first: u32,
    count: u32,
}

impl Slices {
    fn at(offset: &vk::VkOffset3D, extent: &vk::VkExtent3D) -> Self {
        Self { first: offset.z.cast_unsigned(), count: extent.depth }
    }

    fn between(corners: &[vk::VkOffset3D]) -> Self {
        let [one, other] = corners else { return Self { first: 0, count: u32::MAX } };
        Self { first: one.z.min(other.z).cast_unsigned(), count: one.z.abs_diff(other.z) }
    }
}

fn layers(image: ResourceId, part: &vk::VkImageSubresourceLayers, slices: Slices, role: Role, out: &mut Recorder) {
    let layers = Slices { first: part.base_array_layer, count: part.layer_count };
    let Slices { first, count } = if is_volume(image, out) { slices } else { layers };
    let images =
        Images { layer: first, layers: count, aspects: part.aspect_mask.into(), ..Images::in_mip(part.mip_level) };
    out.images(image, images, role);
}
