//! D3D11's writes to buffers. Shaders can write one that was created for unordered access, stream output or drawing.

use alloc::collections::BTreeMap;

use super::{Data, Writes, fills::ClearColour};
use crate::{
    Capture, ResourceId,
    api::d3d11::{self, Call, D3D11_BIND_FLAG, Layout},
    contents::{View, ViewDescription},
};

/// What it takes to follow a clear.
#[derive(Default)]
pub struct Objects {
    /// Of structured buffers.
    strides: BTreeMap<ResourceId, u32>,
    /// The views through which buffers can be written.
    views: BTreeMap<ResourceId, View>,
}

pub fn take(writes: &mut Writes, capture: &Capture, chunk: u32) -> Option<()> {
    match Layout::of(capture.chunk_ids()[chunk as usize])? {
        Layout::CreateBuffer => {
            let call: d3d11::CreateBuffer = writes.call(capture, chunk)?;
            create(writes, call.p_buffer, &call.p_desc);
            writes.upload(call.p_buffer, 0, call.initial_data);
        }
        Layout::OpenSharedResource => {
            let call: d3d11::OpenSharedResource = writes.call(capture, chunk)?;
            if call.buffer.byte_width > 0 {
                create(writes, call.p_resource, &call.buffer);
                writes.upload(call.p_resource, 0, call.buffer_contents);
            }
        }
        Layout::CreateUnorderedAccessView
        | Layout::CreateUnorderedAccessView1
        | Layout::CreateRenderTargetView
        | Layout::CreateRenderTargetView1 => {
            let call = writes.call_with(capture, chunk, Call::read)?;
            create_view(writes, call)?;
        }
        Layout::ClearUnorderedAccessViewUint
        | Layout::ClearUnorderedAccessViewFloat
        | Layout::ClearRenderTargetView
        | Layout::ClearView => {
            let call = writes.call_with(capture, chunk, Call::read)?;
            clear(writes, &call)?;
        }
        Layout::UpdateSubresource => {
            let call: d3d11::UpdateSubresource = writes.call(capture, chunk)?;
            let start = call.p_dst_box.filter(|_| call.is_update).map_or(0, |area| area.left);
            let bytes = if call.is_update { call.p_src_data } else { call.contents };
            writes.upload(writes.buffer(call.p_dst_resource)?, start.into(), bytes);
        }
        Layout::Unmap => {
            let call: d3d11::Unmap = writes.call(capture, chunk)?;
            let changed = call.map_written_data.slice(0, call.end.checked_sub(call.start)?.into())?;
            writes.upload(writes.buffer(call.p_resource)?, call.start.into(), changed);
        }
        Layout::CopyResource => {
            let call: d3d11::CopyResource = writes.call(capture, chunk)?;
            writes.copy((writes.buffer(call.p_dst_resource)?, 0), (call.p_src_resource, 0), u64::MAX);
        }
        Layout::CopySubresourceRegion => {
            let call: d3d11::CopySubresourceRegion = writes.call(capture, chunk)?;
            copy(writes, (writes.buffer(call.p_dst_resource)?, call.dst_x), call.p_src_resource, call.p_src_box);
        }
        Layout::CopySubresourceRegion1 => {
            let call: d3d11::CopySubresourceRegion1 = writes.call(capture, chunk)?;
            copy(writes, (writes.buffer(call.p_dst_resource)?, call.dst_x), call.p_src_resource, call.p_src_box);
        }
        Layout::CopyStructureCount => {
            let call: d3d11::CopyStructureCount = writes.call(capture, chunk)?;
            writes.write(call.p_dst_buffer, call.dst_aligned_byte_offset.into(), 4, Data::Gpu);
        }
        _ => {}
    }
    Some(())
}

fn create(writes: &mut Writes, buffer: ResourceId, description: &d3d11::D3D11_BUFFER_DESC) {
    writes.create(buffer, description.byte_width.into());
    if description.structure_byte_stride > 0 {
        writes.d3d11.strides.insert(buffer, description.structure_byte_stride);
    }
    let written = D3D11_BIND_FLAG::D3D11_BIND_UNORDERED_ACCESS
        | D3D11_BIND_FLAG::D3D11_BIND_STREAM_OUTPUT
        | D3D11_BIND_FLAG::D3D11_BIND_RENDER_TARGET;
    if description.bind_flags.intersects(written) {
        writes.expose(buffer);
    }
}

fn create_view(writes: &mut Writes, call: Call) -> Option<()> {
    let (id, resource, description): (_, _, ViewDescription) = match call {
        Call::CreateUnorderedAccessView(c) => (c.p_view, c.p_resource, (&c.p_desc.unwrap_or_default()).into()),
        Call::CreateUnorderedAccessView1(c) => (c.p_view, c.p_resource, (&c.p_desc.unwrap_or_default()).into()),
        Call::CreateRenderTargetView(c) => (c.p_view, c.p_resource, (&c.p_desc.unwrap_or_default()).into()),
        Call::CreateRenderTargetView1(c) => (c.p_view, c.p_resource, (&c.p_desc.unwrap_or_default()).into()),
        _ => return None,
    };
    let stride = writes.d3d11.strides.get(&resource).copied().unwrap_or(0);
    let view = description.view(writes.buffer(resource)?, None, stride);
    writes.d3d11.views.insert(id, view);
    Some(())
}

fn clear(writes: &mut Writes, call: &Call) -> Option<()> {
    let (id, value, areas) = match call {
        Call::ClearUnorderedAccessViewUint(c) => (c.p_unordered_access_view, ClearColour::Bits(&c.values), &[][..]),
        Call::ClearUnorderedAccessViewFloat(c) => (c.p_unordered_access_view, ClearColour::Floats(&c.values), &[][..]),
        Call::ClearRenderTargetView(c) => (c.p_render_target_view, ClearColour::Floats(&c.color_rgba), &[][..]),
        Call::ClearView(c) => (c.p_view, ClearColour::Floats(&c.color_rgba), &c.p_rect[..]),
        _ => return None,
    };
    let view = *writes.d3d11.views.get(&id)?;
    writes.clear_view(&view, value, areas);
    Some(())
}

fn copy(writes: &mut Writes, (target, at): (ResourceId, u32), source: ResourceId, area: Option<d3d11::D3D11_BOX>) {
    let (start, size) = area.map_or((0, u32::MAX), |area| (area.left, area.right.saturating_sub(area.left)));
    writes.copy((target, at.into()), (source, start.into()), size.into());
}
