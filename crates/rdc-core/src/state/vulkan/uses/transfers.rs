//! Copies, clears, and writes to mapped memory.

use super::subresources;
use crate::{
    ResourceId,
    api::vulkan::{self as vk, Call},
    frame::footprints::vulkan_copy,
    meaning::vulkan::transfers::{Rows, Texels, Transfer},
    state::{
        Images,
        Role::{self, Clear, CopyDestination, CopySource},
        TexelBox,
        usage::{REST, Recorder},
        vulkan::operations::texel_box,
    },
};

pub fn touch(call: &Call, out: &mut Recorder) {
    Transfer::of(call).into_iter().for_each(|it| transfer(it, out));
    acceleration_structures(call, out);
    match call {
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

fn transfer(transfer: Transfer, out: &mut Recorder) {
    match transfer {
        Transfer::Mapped { target, data } => out.mapped(target.resource, target.offset, data.size),
        Transfer::Update { target, data } => out.bytes(target.resource, target.offset, data.size, CopyDestination),
        Transfer::Fill { target, size, .. } => out.bytes(target.resource, target.offset, size, Clear),
        Transfer::CopyBytes { source, target, size } => {
            out.bytes(source.resource, source.offset, size, CopySource);
            out.bytes(target.resource, target.offset, size, CopyDestination);
        }
        Transfer::CopyTexels { source, target }
        | Transfer::Resolve { source, target }
        | Transfer::Blit { source, target, .. } => {
            images(&source, CopySource, out);
            images(&target, CopyDestination, out);
        }
        Transfer::Upload { source, rows, target } => {
            out.bytes(source.resource, source.offset, packed_size(&target, rows, out), CopySource);
            images(&target, CopyDestination, out);
        }
        Transfer::Download { source, target, rows } => {
            images(&source, CopySource, out);
            out.bytes(target.resource, target.offset, packed_size(&source, rows, out), CopyDestination);
        }
        Transfer::HostUpload { target, .. } => images(&target, CopyDestination, out),
        Transfer::HostDownload { source } => images(&source, CopySource, out),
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

fn packed_size(texels: &Texels, rows: Rows, out: &Recorder) -> u64 {
    vulkan_copy(out.contents.texture(texels.image).and_then(|texture| texture.format), texels, rows)
}

fn images(texels: &Texels, role: Role, out: &mut Recorder) {
    let TexelBox { origin: [.., layer], size: [.., layers], mip, .. } = texel_box(out.contents, texels);
    out.images(texels.image, Images { layer, layers, aspects: texels.aspects.into(), ..Images::in_mip(mip) }, role);
}
