//! D3D11's events: one for each chunk. A deferred context's chunks already stand where its command list ran.

use super::{
    Draw, Kind, Work,
    builder::{Builder, Step},
    indirect::{Command, Indirect},
};
use crate::api::d3d11::{self as d3d, Layout};

pub fn number(builder: &mut Builder) {
    let is_present = |id| Layout::of(id) == Some(Layout::Present);
    builder.each_chunk(is_present, |builder, chunk, id| {
        let step = Layout::of(id).map_or(Step::Event, |layout| step(builder, chunk, layout));
        builder.step(chunk, &step);
    });
}

fn step(builder: &mut Builder, chunk: u32, layout: Layout) -> Step {
    // The three indirect calls have the same fields.
    let indirect = |command| {
        move |c: d3d::DispatchIndirect| {
            Indirect::single(command, (c.p_buffer_for_args, c.aligned_byte_offset_for_args.into())).into()
        }
    };
    match layout {
        Layout::Draw => builder.work(chunk, Kind::Draw, |c: d3d::Draw| {
            Step::draw(Draw::of(c.vertex_count, 1, c.start_vertex_location, 0))
        }),
        Layout::DrawIndexed => builder.work(chunk, Kind::Draw, |c: d3d::DrawIndexed| {
            Step::draw(Draw::of(c.index_count, 1, c.start_index_location, 0).indexed(c.base_vertex_location))
        }),
        Layout::DrawInstanced => builder.work(chunk, Kind::Draw, |c: d3d::DrawInstanced| {
            let vertices = c.vertex_count_per_instance;
            Step::draw(Draw::of(vertices, c.instance_count, c.start_vertex_location, c.start_instance_location))
        }),
        Layout::DrawIndexedInstanced => builder.work(chunk, Kind::Draw, |c: d3d::DrawIndexedInstanced| {
            let indices = c.index_count_per_instance;
            let draw = Draw::of(indices, c.instance_count, c.start_index_location, c.start_instance_location);
            Step::draw(draw.indexed(c.base_vertex_location))
        }),
        Layout::DrawAuto => Step::Action(Kind::Draw, Work::Unknown),
        Layout::DrawInstancedIndirect => builder.work(chunk, Kind::Draw, indirect(Command::Draw)),
        Layout::DrawIndexedInstancedIndirect => builder.work(chunk, Kind::Draw, indirect(Command::DrawIndexed)),
        Layout::DispatchIndirect => builder.work(chunk, Kind::Dispatch, indirect(Command::Dispatch)),
        Layout::Dispatch => builder.work(chunk, Kind::Dispatch, |c: d3d::Dispatch| {
            Step::dispatch([c.thread_group_count_x, c.thread_group_count_y, c.thread_group_count_z])
        }),
        Layout::ClearRenderTargetView
        | Layout::ClearDepthStencilView
        | Layout::ClearUnorderedAccessViewUint
        | Layout::ClearUnorderedAccessViewFloat
        | Layout::ClearView
        | Layout::DiscardResource
        | Layout::DiscardView
        | Layout::DiscardView1 => Step::of(Kind::Clear),
        Layout::CopyResource
        | Layout::CopySubresourceRegion
        | Layout::CopySubresourceRegion1
        | Layout::CopyStructureCount
        | Layout::ResolveSubresource => Step::of(Kind::Copy),
        Layout::GenerateMips => Step::of(Kind::Other),
        Layout::ExecuteCommandList | Layout::FinishCommandList => Step::of(Kind::Boundary),
        Layout::PushMarker => Step::Push(builder.label(chunk, |call: d3d::PushMarker| call.marker_name)),
        Layout::SetMarker => Step::Marker(builder.label(chunk, |call: d3d::SetMarker| call.marker_name)),
        Layout::PopMarker => Step::Pop,
        Layout::SetCommandAnnotation => Step::Omitted,
        _ => Step::Event,
    }
}
