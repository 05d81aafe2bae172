//! D3D12's events. As on Vulkan, a command takes an ID at each submission. A bundle is one event.

use alloc::collections::BTreeMap;

use super::{
    Draw, Kind, Part, Work,
    builder::{Builder, Step},
    indirect::{Command, Indirect, Signature},
    recordings::Recordings,
};
use crate::{
    Api, Capture, ResourceId,
    api::d3d12::{self as d3d, Call, D3D12_INDIRECT_ARGUMENT_TYPE as Argument, Layout},
};

/// Each command signature, with its stride.
type Signatures = BTreeMap<ResourceId, (Signature, u32)>;

pub fn number(builder: &mut Builder) {
    let mut recordings = Recordings::new(Api::D3d12, "ID3D12GraphicsCommandList");
    let signatures = signatures(builder.capture);
    let is_present = |id| Layout::of(id) == Some(Layout::Present);
    builder.each_chunk(is_present, |builder, chunk, id| match Layout::of(id) {
        Some(Layout::Reset) => {
            if let Some(call) = builder.read::<d3d::Reset>(chunk) {
                recordings.begin(chunk, [call.command_list, call.baked_command_list]);
            }
        }
        Some(Layout::Close) => recordings.end(builder, chunk),
        Some(Layout::ExecuteCommandLists) => {
            builder.event(chunk, Part::Batch(0));
            for list in builder.read::<d3d::ExecuteCommandLists>(chunk).unwrap_or_default().pp_command_lists {
                recordings.submit(builder, chunk, list);
            }
        }
        layout => {
            let step = layout.map_or(Step::Event, |layout| step(builder, &signatures, chunk, layout));
            if recordings.is_command(id) {
                recordings.record(builder, chunk, step);
            } else {
                builder.step(chunk, &step);
            }
        }
    });
}

fn step(builder: &mut Builder, signatures: &Signatures, chunk: u32, layout: Layout) -> Step {
    // Markers on lists and queues have the same fields.
    let text = |call: d3d::ListBeginEvent| call.marker_text;
    match layout {
        Layout::DrawInstanced => builder.work(chunk, Kind::Draw, |c| Step::draw(draw(&c))),
        Layout::DrawIndexedInstanced => builder.work(chunk, Kind::Draw, |c| Step::draw(indexed_draw(&c))),
        Layout::Dispatch => builder.work(chunk, Kind::Dispatch, |c| Step::Action(Kind::Dispatch, groups(&c))),
        // The two kinds of dispatch have the same fields.
        Layout::DispatchMesh => builder.work(chunk, Kind::Draw, |c| Step::Action(Kind::Draw, groups(&c))),
        Layout::DispatchRays => builder.work(chunk, Kind::Dispatch, |c| Step::Action(Kind::Dispatch, rays(&c))),
        Layout::ExecuteIndirect => builder.work(chunk, Kind::Other, |c: d3d::ExecuteIndirect| {
            let (signature, stride) = signatures.get(&c.p_command_signature).cloned().unwrap_or_default();
            let arguments = (c.p_argument_buffer, c.argument_buffer_offset);
            let call = Indirect::execute(signature, arguments, c.max_command_count, stride);
            if c.p_count_buffer.is_null() { call } else { call.counted((c.p_count_buffer, c.count_buffer_offset)) }
                .into()
        }),
        Layout::ClearRenderTargetView
        | Layout::ClearDepthStencilView
        | Layout::ClearUnorderedAccessViewUint
        | Layout::ClearUnorderedAccessViewFloat
        | Layout::DiscardResource => Step::of(Kind::Clear),
        Layout::CopyBufferRegion
        | Layout::CopyTextureRegion
        | Layout::CopyResource
        | Layout::CopyTiles
        | Layout::AtomicCopyBuffer
        | Layout::ResolveSubresource
        | Layout::ResolveSubresourceRegion
        | Layout::ResolveQueryData
        | Layout::EmitRaytracingAccelerationStructurePostbuildInfo => Step::of(Kind::Copy),
        Layout::ExecuteBundle
        | Layout::BuildRaytracingAccelerationStructure
        | Layout::CopyRaytracingAccelerationStructure => Step::of(Kind::Other),
        Layout::BeginRenderPass => Step::of(Kind::BeginPass),
        Layout::EndRenderPass => Step::of(Kind::EndPass),
        Layout::ListBeginEvent | Layout::QueueBeginEvent => Step::Push(builder.label(chunk, text)),
        Layout::ListSetMarker | Layout::QueueSetMarker => Step::Marker(builder.label(chunk, text)),
        Layout::ListEndEvent | Layout::QueueEndEvent => Step::Pop,
        Layout::SetCommandAnnotation | Layout::SetQueueAnnotation => Step::Omitted,
        _ => Step::Event,
    }
}

/// `None` unless the call draws or dispatches by arguments of its own.
pub fn direct_work(call: &Call) -> Option<(Kind, Work)> {
    Some(match call {
        Call::DrawInstanced(c) => (Kind::Draw, Work::Draw(draw(c))),
        Call::DrawIndexedInstanced(c) => (Kind::Draw, Work::Draw(indexed_draw(c))),
        Call::Dispatch(c) => (Kind::Dispatch, groups(c)),
        Call::DispatchMesh(c) => {
            (Kind::Draw, Work::Groups([c.thread_group_count_x, c.thread_group_count_y, c.thread_group_count_z]))
        }
        Call::DispatchRays(c) => (Kind::Dispatch, rays(c)),
        _ => return None,
    })
}

fn draw(c: &d3d::DrawInstanced) -> Draw {
    Draw::of(c.vertex_count_per_instance, c.instance_count, c.start_vertex_location, c.start_instance_location)
}

fn indexed_draw(c: &d3d::DrawIndexedInstanced) -> Draw {
    let draw =
        Draw::of(c.index_count_per_instance, c.instance_count, c.start_index_location, c.start_instance_location);
    draw.indexed(c.base_vertex_location)
}

fn groups(c: &d3d::Dispatch) -> Work {
    Work::Groups([c.thread_group_count_x, c.thread_group_count_y, c.thread_group_count_z])
}

fn rays(c: &d3d::DispatchRays) -> Work {
    Work::Groups([c.p_desc.width, c.p_desc.height, c.p_desc.depth])
}

fn signatures(capture: &Capture) -> Signatures {
    let chunks = capture.chunks_where(|id| Layout::of(id) == Some(Layout::CreateCommandSignature));
    let calls = chunks.filter_map(|chunk| chunk.read::<d3d::CreateCommandSignature>().ok());
    calls.map(|call| (call.p_command_signature, (signature(&call.p_desc), call.p_desc.byte_stride))).collect()
}

pub fn signature(description: &d3d::D3D12_COMMAND_SIGNATURE_DESC) -> Signature {
    let mut offset = 0;
    let arguments = description.p_argument_descs.iter().map(|argument| {
        // The draw or dispatch comes last, so its own size moves nothing.
        let (size, command) = match argument.type_ {
            Argument::D3D12_INDIRECT_ARGUMENT_TYPE_DRAW => (0, Some(Command::Draw)),
            Argument::D3D12_INDIRECT_ARGUMENT_TYPE_DRAW_INDEXED => (0, Some(Command::DrawIndexed)),
            Argument::D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH => (0, Some(Command::Dispatch)),
            Argument::D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH_MESH => (0, Some(Command::Mesh)),
            Argument::D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH_RAYS => (0, Some(Command::Rays)),
            Argument::D3D12_INDIRECT_ARGUMENT_TYPE_VERTEX_BUFFER_VIEW
            | Argument::D3D12_INDIRECT_ARGUMENT_TYPE_INDEX_BUFFER_VIEW => (16, None),
            Argument::D3D12_INDIRECT_ARGUMENT_TYPE_CONSTANT => (argument.constants.saturating_mul(4), None),
            Argument::D3D12_INDIRECT_ARGUMENT_TYPE_INCREMENTING_CONSTANT => (0, None),
            _ => (8, None),
        };
        let at: u32 = offset;
        offset = at.saturating_add(size);
        (at.into(), command)
    });
    arguments.collect()
}
