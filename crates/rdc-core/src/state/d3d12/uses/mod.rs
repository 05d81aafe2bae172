//! What the calls of D3D12 read and write, besides what is bound.

mod barriers;
mod passes;
mod transfers;

use super::D3d12;
use crate::{
    Chunk, Finding,
    api::d3d12::{Call, D3D12_CLEAR_FLAGS},
    state::{
        Aspects, Role, View,
        usage::{REST, Recorder, Site, Touches},
    },
};

/// The bytes of a predicate.
const PREDICATE_BYTES: u64 = 8;

impl Touches for D3d12 {
    fn touch(&self, site: &Site, out: &mut Recorder) -> Result<(), Finding> {
        let call = Call::read(&site.chunk)?;
        barriers::touch(&call, out);
        transfers::touch(&call, out);
        self.touch_clears(&call, site, out)?;
        match &call {
            Call::BeginRenderPass(c) => passes::begin(c, out),
            Call::EndRenderPass(_) => passes::end(site, out)?,
            Call::ExecuteIndirect(c) => {
                out.bytes(c.p_argument_buffer, c.argument_buffer_offset, REST, Role::Arguments);
                out.bytes(c.p_count_buffer, c.count_buffer_offset, 4, Role::Arguments);
            }
            Call::ExecuteBundle(c) => out.whole(c.p_bundle, Role::Runs),
            Call::SetPredication(c) => out.bytes(c.p_buffer, c.aligned_buffer_offset, PREDICATE_BYTES, Role::Condition),
            Call::Present(c) => out.whole(c.presented_backbuffer, Role::Present),
            Call::CaptureEnd(c) => out.whole(c.presented_image, Role::Present),
            _ => {}
        }
        Ok(())
    }

    /// Only the command signature says.
    fn can_be_indexed(&self, _: &Chunk) -> bool {
        true
    }
}

impl D3d12 {
    fn touch_clears(&self, call: &Call, site: &Site, out: &mut Recorder) -> Result<(), Finding> {
        let view = |descriptor, place| self.cleared_view(site.chunk.capture, descriptor, place);
        match call {
            Call::ClearRenderTargetView(c) => out.view(&view(&c.render_target_view, &c.view_handle)?, Role::Clear),
            Call::ClearDepthStencilView(c) => {
                let depth = c.clear_flags.contains(D3D12_CLEAR_FLAGS::D3D12_CLEAR_FLAG_DEPTH);
                let stencil = c.clear_flags.contains(D3D12_CLEAR_FLAGS::D3D12_CLEAR_FLAG_STENCIL);
                let aspects = Aspects::depth_stencil(depth, stencil);
                out.depth_view(&view(&c.depth_stencil_view, &c.view_handle)?, aspects, Role::Clear);
            }
            Call::ClearUnorderedAccessViewUint(c) => {
                out.view(&View { resource: c.p_resource, ..view(&c.view_cpu_handle, &c.view_handle)? }, Role::Clear);
            }
            Call::ClearUnorderedAccessViewFloat(c) => {
                out.view(&View { resource: c.p_resource, ..view(&c.view_cpu_handle, &c.view_handle)? }, Role::Clear);
            }
            Call::DiscardResource(c) => match &c.p_region {
                Some(it) => out.subresources(c.p_resource, it.first_subresource, it.num_subresources, Role::Discard),
                None => out.whole(c.p_resource, Role::Discard),
            },
            _ => {}
        }
        Ok(())
    }
}
