//! What the calls of D3D11 read and write, besides what is bound.

use super::D3d11;
use crate::{
    Chunk, Finding, ResourceId,
    api::d3d11::{Call, D3D11_BOX, D3D11_CLEAR_FLAG, D3D11_MAP, Layout},
    state::{
        Aspects, Role, View,
        usage::{Commands, Extent, Recorder, Site, Touches},
    },
};

impl Touches for D3d11 {
    fn touch(&self, site: &Site, out: &mut Recorder) -> Result<(), Finding> {
        let call = Call::read(&site.chunk)?;
        clears(&call, out);
        transfers(&call, out);
        let mut arguments = |buffer, offset: u32, commands| site.arguments(out, buffer, offset.into(), commands);
        match &call {
            Call::DrawInstancedIndirect(c) => {
                arguments(c.p_buffer_for_args, c.aligned_byte_offset_for_args, Commands::DRAW);
            }
            Call::DrawIndexedInstancedIndirect(c) => {
                arguments(c.p_buffer_for_args, c.aligned_byte_offset_for_args, Commands::INDEXED_DRAW);
            }
            Call::DispatchIndirect(c) => {
                arguments(c.p_buffer_for_args, c.aligned_byte_offset_for_args, Commands::GROUPS);
            }
            Call::Present(_) | Call::CaptureEnd(_) => out.whole(self.fixed.back_buffer(), Role::Present),
            _ => {}
        }
        Ok(())
    }

    fn can_be_indexed(&self, chunk: &Chunk) -> bool {
        !matches!(Layout::of(chunk.id), Some(Layout::DrawAuto | Layout::DrawInstancedIndirect))
    }
}

fn clears(call: &Call, out: &mut Recorder) {
    match call {
        Call::ClearRenderTargetView(c) => out.whole(c.p_render_target_view, Role::Clear),
        Call::ClearUnorderedAccessViewUint(c) => out.whole(c.p_unordered_access_view, Role::Clear),
        Call::ClearUnorderedAccessViewFloat(c) => out.whole(c.p_unordered_access_view, Role::Clear),
        Call::ClearView(c) => out.whole(c.p_view, Role::Clear),
        Call::ClearDepthStencilView(c) => {
            let depth = c.clear_flags.contains(D3D11_CLEAR_FLAG::D3D11_CLEAR_DEPTH);
            let stencil = c.clear_flags.contains(D3D11_CLEAR_FLAG::D3D11_CLEAR_STENCIL);
            out.depth_view(
                &View::of(out.contents, c.p_depth_stencil_view),
                Aspects::depth_stencil(depth, stencil),
                Role::Clear,
            );
        }
        Call::DiscardResource(c) => out.whole(c.p_resource, Role::Discard),
        Call::DiscardView(c) => out.whole(c.p_resource_view, Role::Discard),
        Call::DiscardView1(c) => out.whole(c.p_resource_view, Role::Discard),
        _ => {}
    }
}

fn transfers(call: &Call, out: &mut Recorder) {
    macro_rules! copy_region {
        ($c:ident) => {{
            let source = extent(out, $c.p_src_resource, $c.src_subresource, $c.p_src_box.as_ref());
            let destination = Extent { x: $c.dst_x.into(), z: $c.dst_z, ..source };
            out.subresource($c.p_src_resource, $c.src_subresource, source, Role::CopySource);
            out.subresource($c.p_dst_resource, $c.dst_subresource, destination, Role::CopyDestination);
        }};
    }
    match call {
        Call::CopySubresourceRegion(c) => copy_region!(c),
        Call::CopySubresourceRegion1(c) => copy_region!(c),
        Call::CopyResource(c) => {
            out.whole(c.p_src_resource, Role::CopySource);
            out.whole(c.p_dst_resource, Role::CopyDestination);
        }
        Call::CopyStructureCount(c) => {
            out.whole(c.p_src_view, Role::CopySource);
            out.bytes(c.p_dst_buffer, c.dst_aligned_byte_offset.into(), 4, Role::CopyDestination);
        }
        Call::ResolveSubresource(c) => {
            out.subresource(c.p_src_resource, c.src_subresource, Extent::WHOLE, Role::CopySource);
            out.subresource(c.p_dst_resource, c.dst_subresource, Extent::WHOLE, Role::CopyDestination);
        }
        Call::GenerateMips(c) => {
            let view = out.with_all_slices(View::of(out.contents, c.p_shader_resource_view));
            let smaller = view.mips.map(|mips| mips.saturating_sub(1));
            out.view(&View { mips: Some(1), ..view }, Role::CopySource);
            out.view(&View { mip: view.mip.saturating_add(1), mips: smaller, ..view }, Role::CopyDestination);
        }
        Call::UpdateSubresource(c) => {
            let area = extent(out, c.p_dst_resource, c.dst_subresource, c.p_dst_box.as_ref());
            out.subresource(c.p_dst_resource, c.dst_subresource, area, Role::Upload);
        }
        Call::Unmap(c) if c.map_type == D3D11_MAP::D3D11_MAP_READ => {
            out.subresource(c.p_resource, c.subresource, Extent::WHOLE, Role::CopySource);
        }
        Call::Unmap(c) => {
            let written = Extent { x: c.start.into(), width: c.end.saturating_sub(c.start).into(), ..Extent::WHOLE };
            out.subresource(c.p_resource, c.subresource, written, Role::Upload);
        }
        _ => {}
    }
}

fn extent(out: &Recorder, resource: ResourceId, index: u32, area: Option<&D3D11_BOX>) -> Extent {
    area.map_or_else(|| out.extent_of(resource, index), |it| Extent::between(it.left..it.right, it.front..it.back))
}
