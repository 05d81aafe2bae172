//! Direct3D's writes to buffers. Shaders can write one that was created for unordered access or bound for stream output.

use super::{Data, Writes};
use crate::{
    Capture, ResourceId,
    api::{
        d3d11::{self, D3D11_BIND_FLAG},
        d3d12::{self, D3D12_RESOURCE_DIMENSION, D3D12_RESOURCE_FLAGS},
    },
};

pub fn take_11(writes: &mut Writes, capture: &Capture, chunk: u32) -> Option<()> {
    use d3d11::Layout;
    let buffer = |writes: &Writes, id| writes.places.contains_key(&id).then_some(id);
    match Layout::of(capture.chunk_ids()[chunk as usize])? {
        Layout::CreateBuffer => {
            let call: d3d11::CreateBuffer = writes.call(capture, chunk)?;
            create_11(writes, call.p_buffer, &call.p_desc);
            writes.upload(call.p_buffer, 0, call.initial_data);
        }
        Layout::OpenSharedResource => {
            let call: d3d11::OpenSharedResource = writes.call(capture, chunk)?;
            if call.buffer.byte_width > 0 {
                create_11(writes, call.p_resource, &call.buffer);
                writes.upload(call.p_resource, 0, call.buffer_contents);
            }
        }
        Layout::CreateUnorderedAccessView | Layout::CreateUnorderedAccessView1 => {
            let (view, resource) = match d3d11::Call::read(&capture.chunk(chunk)).ok()? {
                d3d11::Call::CreateUnorderedAccessView(call) => (call.p_view, call.p_resource),
                d3d11::Call::CreateUnorderedAccessView1(call) => (call.p_view, call.p_resource),
                _ => return None,
            };
            writes.views.insert(view, buffer(writes, resource)?);
        }
        Layout::ClearUnorderedAccessViewUint | Layout::ClearUnorderedAccessViewFloat | Layout::ClearView => {
            let view = match d3d11::Call::read(&capture.chunk(chunk)).ok()? {
                d3d11::Call::ClearUnorderedAccessViewUint(call) => call.p_unordered_access_view,
                d3d11::Call::ClearUnorderedAccessViewFloat(call) => call.p_unordered_access_view,
                d3d11::Call::ClearView(call) => call.p_view,
                _ => return None,
            };
            writes.write(*writes.views.get(&view)?, 0, u64::MAX, Data::Gpu);
        }
        Layout::UpdateSubresource => {
            let call: d3d11::UpdateSubresource = writes.call(capture, chunk)?;
            let start = call.p_dst_box.filter(|_| call.is_update).map_or(0, |area| area.left);
            let bytes = if call.is_update { call.p_src_data } else { call.contents };
            writes.upload(buffer(writes, call.p_dst_resource)?, start.into(), bytes);
        }
        Layout::Unmap => {
            let call: d3d11::Unmap = writes.call(capture, chunk)?;
            let changed = call.map_written_data.slice(0, call.end.checked_sub(call.start)?.into())?;
            writes.upload(buffer(writes, call.p_resource)?, call.start.into(), changed);
        }
        Layout::CopyResource => {
            let call: d3d11::CopyResource = writes.call(capture, chunk)?;
            writes.copy((buffer(writes, call.p_dst_resource)?, 0), (call.p_src_resource, 0), u64::MAX);
        }
        Layout::CopySubresourceRegion => {
            let call: d3d11::CopySubresourceRegion = writes.call(capture, chunk)?;
            copy_11(writes, (buffer(writes, call.p_dst_resource)?, call.dst_x), call.p_src_resource, call.p_src_box);
        }
        Layout::CopySubresourceRegion1 => {
            let call: d3d11::CopySubresourceRegion1 = writes.call(capture, chunk)?;
            copy_11(writes, (buffer(writes, call.p_dst_resource)?, call.dst_x), call.p_src_resource, call.p_src_box);
        }
        Layout::CopyStructureCount => {
            let call: d3d11::CopyStructureCount = writes.call(capture, chunk)?;
            writes.write(call.p_dst_buffer, call.dst_aligned_byte_offset.into(), 4, Data::Gpu);
        }
        _ => {}
    }
    Some(())
}

fn create_11(writes: &mut Writes, buffer: ResourceId, description: &d3d11::D3D11_BUFFER_DESC) {
    writes.create(buffer, description.byte_width.into());
    let written = D3D11_BIND_FLAG::D3D11_BIND_UNORDERED_ACCESS
        | D3D11_BIND_FLAG::D3D11_BIND_STREAM_OUTPUT
        | D3D11_BIND_FLAG::D3D11_BIND_RENDER_TARGET;
    if description.bind_flags.intersects(written) {
        writes.expose(buffer);
    }
}

fn copy_11(writes: &mut Writes, (target, at): (ResourceId, u32), source: ResourceId, area: Option<d3d11::D3D11_BOX>) {
    let (start, size) = area.map_or((0, u32::MAX), |area| (area.left, area.right.saturating_sub(area.left)));
    writes.copy((target, at.into()), (source, start.into()), size.into());
}

pub fn take_12(writes: &mut Writes, capture: &Capture, chunk: u32) -> Option<()> {
    use d3d12::Layout;
    let buffer = |writes: &Writes, id| writes.places.contains_key(&id).then_some(id);
    match Layout::of(capture.chunk_ids()[chunk as usize])? {
        Layout::CreateCommittedResource
        | Layout::CreateCommittedResource1
        | Layout::CreateCommittedResource2
        | Layout::CreateCommittedResource3
        | Layout::CreatePlacedResource
        | Layout::CreatePlacedResource1
        | Layout::CreatePlacedResource2 => create_12(writes, d3d12::Call::read(&capture.chunk(chunk)).ok()?),
        Layout::InitialContents if crate::contents::saves_descriptors(&capture.chunk(chunk)) => {}
        Layout::InitialContents => {
            let call: d3d12::InitialContents = writes.call(capture, chunk)?;
            if call.type_ == d3d12::D3D12ResourceType::Heap || buffer(writes, call.id).is_some() {
                writes.upload(call.id, 0, call.resource_contents);
            }
        }
        Layout::MapDataWrite => {
            let call: d3d12::MapDataWrite = writes.call(capture, chunk)?;
            writes.upload(buffer(writes, call.resource)?, call.range.begin, call.mapped_data);
        }
        Layout::CopyBufferRegion => {
            let call: d3d12::CopyBufferRegion = writes.call(capture, chunk)?;
            writes.copy((call.p_dst_buffer, call.dst_offset), (call.p_src_buffer, call.src_offset), call.num_bytes);
        }
        Layout::CopyResource => {
            let call: d3d12::CopyResource = writes.call(capture, chunk)?;
            writes.copy((buffer(writes, call.p_dst_resource)?, 0), (call.p_src_resource, 0), u64::MAX);
        }
        Layout::WriteBufferImmediate => {
            for word in writes.call::<d3d12::WriteBufferImmediate>(capture, chunk)?.p_params {
                writes.write(word.dest.buffer, word.dest.offset, 4, Data::Fill(word.value));
            }
        }
        Layout::SOSetTargets => {
            for view in writes.call::<d3d12::SOSetTargets>(capture, chunk)?.p_views {
                writes.expose(view.buffer_location.buffer);
                writes.expose(view.buffer_filled_size_location.buffer);
            }
        }
        layout => {
            let target = match layout {
                Layout::CopyTextureRegion => writes.call::<d3d12::CopyTextureRegion>(capture, chunk)?.dst.p_resource,
                Layout::AtomicCopyBuffer => writes.call::<d3d12::AtomicCopyBuffer>(capture, chunk)?.p_dst_buffer,
                Layout::ResolveQueryData => {
                    writes.call::<d3d12::ResolveQueryData>(capture, chunk)?.p_destination_buffer
                }
                Layout::ClearUnorderedAccessViewUint | Layout::ClearUnorderedAccessViewFloat => {
                    writes.call::<d3d12::ClearUnorderedAccessViewUint>(capture, chunk)?.p_resource
                }
                _ => return None,
            };
            writes.write(buffer(writes, target)?, 0, u64::MAX, Data::Gpu);
        }
    }
    Some(())
}

fn create_12(writes: &mut Writes, call: d3d12::Call) {
    use d3d12::Call;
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
