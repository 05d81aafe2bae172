//! D3D12's writes to buffers. Shaders can write one that was created for unordered access or bound for stream output.

use super::{
    Data, Writes,
    fills::{ClearColour, Pattern},
};
use crate::{
    Capture, ResourceId,
    api::{
        d3d12::{
            self, Call, D3D12_RESOURCE_DIMENSION, D3D12_RESOURCE_FLAGS, D3D12_TILE_COPY_FLAGS, D3D12Descriptor, Layout,
        },
        dxgi::RECT,
    },
    contents::{ViewDescription, saves_descriptors},
    frame::footprints,
};

pub fn take(writes: &mut Writes, capture: &Capture, chunk: u32) -> Option<()> {
    match Layout::of(capture.chunk_ids()[chunk as usize])? {
        Layout::CreateCommittedResource
        | Layout::CreateCommittedResource1
        | Layout::CreateCommittedResource2
        | Layout::CreateCommittedResource3
        | Layout::CreatePlacedResource
        | Layout::CreatePlacedResource1
        | Layout::CreatePlacedResource2 => {
            let call = writes.call_with(capture, chunk, Call::read)?;
            create(writes, call);
        }
        Layout::InitialContents if saves_descriptors(&capture.chunk(chunk)) => {}
        Layout::InitialContents => {
            let call: d3d12::InitialContents = writes.call(capture, chunk)?;
            if call.type_ == d3d12::D3D12ResourceType::Heap || writes.buffer(call.id).is_some() {
                writes.upload(call.id, 0, call.resource_contents);
            }
        }
        Layout::MapDataWrite => {
            let call: d3d12::MapDataWrite = writes.call(capture, chunk)?;
            writes.upload(writes.buffer(call.resource)?, call.range.begin, call.mapped_data);
        }
        Layout::CopyBufferRegion => {
            let call: d3d12::CopyBufferRegion = writes.call(capture, chunk)?;
            writes.copy((call.p_dst_buffer, call.dst_offset), (call.p_src_buffer, call.src_offset), call.num_bytes);
        }
        Layout::CopyResource => {
            let call: d3d12::CopyResource = writes.call(capture, chunk)?;
            writes.copy((writes.buffer(call.p_dst_resource)?, 0), (call.p_src_resource, 0), u64::MAX);
        }
        Layout::WriteBufferImmediate => {
            for word in writes.call::<d3d12::WriteBufferImmediate>(capture, chunk)?.p_params {
                writes.fill(word.dest.buffer, word.dest.offset, 4, Some(Pattern::word(word.value)));
            }
        }
        Layout::ExecuteBundle => writes.bundles.push(writes.eid),
        Layout::SOSetTargets => {
            for view in writes.call::<d3d12::SOSetTargets>(capture, chunk)?.p_views {
                writes.expose(view.buffer_location.buffer);
                writes.expose(view.buffer_filled_size_location.buffer);
            }
        }
        Layout::ClearUnorderedAccessViewUint => {
            let call: d3d12::ClearUnorderedAccessViewUint = writes.call(capture, chunk)?;
            clear(writes, call.p_resource, &call.view_cpu_handle, ClearColour::Bits(&call.values), &call.p_rects)?;
        }
        Layout::ClearUnorderedAccessViewFloat => {
            let call: d3d12::ClearUnorderedAccessViewFloat = writes.call(capture, chunk)?;
            clear(writes, call.p_resource, &call.view_cpu_handle, ClearColour::Floats(&call.values), &call.p_rects)?;
        }
        layout => return unknown_values(writes, capture, chunk, layout),
    }
    Some(())
}

/// The copies whose bytes only the GPU knows.
fn unknown_values(writes: &mut Writes, capture: &Capture, chunk: u32, layout: Layout) -> Option<()> {
    let (target, offset, size) = match layout {
        Layout::CopyTextureRegion => {
            let target = writes.call::<d3d12::CopyTextureRegion>(capture, chunk)?.dst;
            (
                target.p_resource,
                target.placed_footprint.offset,
                footprints::d3d12_copy(&target.placed_footprint.footprint),
            )
        }
        Layout::AtomicCopyBuffer => {
            let call: d3d12::AtomicCopyBuffer = writes.call(capture, chunk)?;
            (call.p_dst_buffer, call.dst_offset, footprints::D3D12_ATOMIC_COPY)
        }
        Layout::ResolveQueryData => {
            let call: d3d12::ResolveQueryData = writes.call(capture, chunk)?;
            (call.p_destination_buffer, call.aligned_destination_buffer_offset, footprints::d3d12_queries(&call))
        }
        Layout::CopyTiles => {
            let call: d3d12::CopyTiles = writes.call(capture, chunk)?;
            if call.flags.contains(D3D12_TILE_COPY_FLAGS::D3D12_TILE_COPY_FLAG_LINEAR_BUFFER_TO_SWIZZLED_TILED_RESOURCE)
            {
                return None;
            }
            (call.p_buffer, call.buffer_start_offset_in_bytes, footprints::d3d12_tiles(&call))
        }
        _ => return None,
    };
    writes.write(writes.buffer(target)?, offset, size, Data::Gpu);
    Some(())
}

fn clear(
    writes: &mut Writes,
    resource: ResourceId,
    descriptor: &D3D12Descriptor,
    value: ClearColour,
    areas: &[RECT],
) -> Option<()> {
    let buffer = writes.buffer(resource)?;
    let description = ViewDescription::from(&descriptor.uav);
    if description.is_of_buffer() {
        writes.clear_view(&description.view(buffer, None, descriptor.uav.buffer.structure_byte_stride), value, areas);
    } else {
        // Old captures name a place in a heap, and hold no descriptor.
        writes.write(buffer, 0, u64::MAX, Data::Gpu);
    }
    Some(())
}

fn create(writes: &mut Writes, call: Call) {
    macro_rules! parts {
        ($call:ident, $heap:expr) => {
            ($call.p_resource, $call.p_desc.dimension, $call.p_desc.width, $call.p_desc.flags, $heap)
        };
    }
    let (id, dimension, size, flags, heap) = match call {
        Call::CreateCommittedResource(c) => parts!(c, None),
        Call::CreateCommittedResource1(c) => parts!(c, None),
        Call::CreateCommittedResource2(c) => parts!(c, None),
        Call::CreateCommittedResource3(c) => parts!(c, None),
        Call::CreatePlacedResource(c) => parts!(c, Some((c.p_heap, c.heap_offset))),
        Call::CreatePlacedResource1(c) => parts!(c, Some((c.p_heap, c.heap_offset))),
        Call::CreatePlacedResource2(c) => parts!(c, Some((c.p_heap, c.heap_offset))),
        _ => return,
    };
    if dimension == D3D12_RESOURCE_DIMENSION::D3D12_RESOURCE_DIMENSION_BUFFER {
        writes.create(id, size);
        if let Some((heap, offset)) = heap {
            writes.bind(id, heap, offset);
        }
        if flags.contains(D3D12_RESOURCE_FLAGS::D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS) {
            writes.expose(id);
        }
    }
}
