//! Copies, resolves, and writes from the CPU.

use crate::{
    api::d3d12::{Call, CopyTextureRegion, D3D12_TEXTURE_COPY_LOCATION, D3D12_TILE_COPY_FLAGS, D3D12ASLocation},
    frame::footprints,
    state::{
        Role::{self, Clear, CopyDestination, CopySource, Upload},
        usage::{Extent, REST, Recorder},
    },
};

pub fn touch(call: &Call, out: &mut Recorder) {
    copies(call, out);
    acceleration_structures(call, out);
    match call {
        Call::WriteBufferImmediate(c) => {
            c.p_params.iter().for_each(|it| out.bytes(it.dest.buffer, it.dest.offset, 4, Clear))
        }
        Call::WriteToSubresource(c) => {
            let area = c.p_dst_box.as_ref().map(|it| Extent::between(it.left..it.right, it.front..it.back));
            out.plane(c.resource, c.subresource, area.unwrap_or(Extent::WHOLE), Upload);
        }
        Call::MapDataWrite(c) => {
            let written = Extent { x: c.range.begin, width: c.mapped_data.size, ..Extent::WHOLE };
            out.plane(c.resource, c.subresource, written, Upload);
            // Other buffers can be placed over the same bytes.
            if let Some((heap, start)) = out.contents.buffer(c.resource).and_then(|buffer| buffer.memory) {
                out.mapped(heap, start.saturating_add(written.x), written.width);
            }
        }
        _ => {}
    }
}

fn copies(call: &Call, out: &mut Recorder) {
    macro_rules! resolve {
        ($c:ident) => {{
            out.plane($c.p_src_resource, $c.src_subresource, Extent::WHOLE, CopySource);
            out.plane($c.p_dst_resource, $c.dst_subresource, Extent::WHOLE, CopyDestination);
        }};
    }
    match call {
        Call::CopyResource(c) => {
            out.whole(c.p_src_resource, CopySource);
            out.whole(c.p_dst_resource, CopyDestination);
        }
        Call::CopyBufferRegion(c) => {
            out.bytes(c.p_src_buffer, c.src_offset, c.num_bytes, CopySource);
            out.bytes(c.p_dst_buffer, c.dst_offset, c.num_bytes, CopyDestination);
        }
        Call::AtomicCopyBuffer(c) => {
            out.bytes(c.p_src_buffer, c.src_offset, footprints::D3D12_ATOMIC_COPY, CopySource);
            out.bytes(c.p_dst_buffer, c.dst_offset, footprints::D3D12_ATOMIC_COPY, CopyDestination);
        }
        Call::CopyTextureRegion(c) => texture_region(c, out),
        Call::CopyTiles(c) => {
            let to_tiles = D3D12_TILE_COPY_FLAGS::D3D12_TILE_COPY_FLAG_LINEAR_BUFFER_TO_SWIZZLED_TILED_RESOURCE;
            let [buffer_role, tiles_role] =
                if c.flags.contains(to_tiles) { [CopySource, CopyDestination] } else { [CopyDestination, CopySource] };
            out.bytes(c.p_buffer, c.buffer_start_offset_in_bytes, footprints::d3d12_tiles(c), buffer_role);
            out.whole(c.p_tiled_resource, tiles_role);
        }
        Call::ResolveSubresource(c) => resolve!(c),
        Call::ResolveSubresourceRegion(c) => resolve!(c),
        Call::ResolveQueryData(c) => {
            let size = footprints::d3d12_queries(c);
            out.whole(c.p_query_heap, CopySource);
            out.bytes(c.p_destination_buffer, c.aligned_destination_buffer_offset, size, CopyDestination);
        }
        _ => {}
    }
}

fn texture_region(call: &CopyTextureRegion, out: &mut Recorder) {
    let source = match &call.p_src_box {
        Some(it) => Extent::between(it.left..it.right, it.front..it.back),
        None if out.contents.buffer(call.src.p_resource).is_some() => {
            Extent { depth: call.src.placed_footprint.footprint.depth, ..Extent::WHOLE }
        }
        None => out.extent_of(call.src.p_resource, call.src.subresource_index),
    };
    location(&call.src, source, CopySource, out);
    location(&call.dst, Extent { z: call.dst_z, ..source }, CopyDestination, out);
}

fn location(it: &D3D12_TEXTURE_COPY_LOCATION, extent: Extent, role: Role, out: &mut Recorder) {
    if out.contents.buffer(it.p_resource).is_some() {
        let placed = &it.placed_footprint;
        out.bytes(it.p_resource, placed.offset, footprints::d3d12_copy(&placed.footprint), role);
    } else {
        out.plane(it.p_resource, it.subresource_index, extent, role);
    }
}

fn acceleration_structures(call: &Call, out: &mut Recorder) {
    let mut structure = |it: &D3D12ASLocation, role| {
        out.whole(it.acc_struct, role);
        out.bytes(it.buffer, it.offset, REST, role);
    };
    match call {
        Call::BuildRaytracingAccelerationStructure(c) => {
            structure(&c.acc_struct_desc.source_acceleration_structure_data, CopySource);
            structure(&c.acc_struct_desc.dest_acceleration_structure_data, CopyDestination);
            let scratch = &c.acc_struct_desc.scratch_acceleration_structure_data;
            for it in c.p_postbuild_info_descs.iter().map(|it| &it.dest_buffer).chain([scratch]) {
                out.bytes(it.buffer, it.offset, REST, CopyDestination);
            }
        }
        Call::CopyRaytracingAccelerationStructure(c) => {
            structure(&c.source_acceleration_structure_data, CopySource);
            structure(&c.dest_acceleration_structure_data, CopyDestination);
        }
        Call::EmitRaytracingAccelerationStructurePostbuildInfo(c) => {
            c.p_source_acceleration_structure_data.iter().for_each(|it| structure(it, CopySource));
            out.bytes(c.p_desc.dest_buffer.buffer, c.p_desc.dest_buffer.offset, REST, CopyDestination);
        }
        _ => {}
    }
}
