//! What the calls of D3D12 read and write, besides what is bound.

use super::D3d12;
use crate::api::d3d12::Call;
use crate::{
    Capture, ResourceId,
    state::{Role, usage::Touches},
};
use alloc::vec::Vec;

impl Touches for D3d12 {
    fn touched(&self, capture: &Capture, chunk: u32) -> Option<Vec<(ResourceId, Role)>> {
        use crate::api::d3d12::D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE as Access;
        let Call::BeginRenderPass(c) = Call::read(&capture.chunk(chunk)).ok()? else { return None };
        let colours = c.p_render_targets.iter().map(|it| it.beginning_access.type_).zip(&c.render_target_descriptors);
        let depth = c
            .p_depth_stencil
            .as_ref()
            .map(|it| it.depth_beginning_access.type_)
            .zip(c.depth_stencil_descriptor.as_ref());
        let cleared =
            colours.chain(depth).filter(|(access, _)| *access == Access::D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_CLEAR);
        Some(cleared.map(|(_, it)| (it.resource, Role::Clear)).collect())
    }
}
