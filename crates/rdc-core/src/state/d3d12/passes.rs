//! The targets of a render pass, and what it does to each at its two edges.

use alloc::vec::Vec;

use super::descriptors::view_of;
use crate::{
    Finding,
    api::d3d12::{
        BeginRenderPass, D3D12_RENDER_PASS_BEGINNING_ACCESS, D3D12_RENDER_PASS_ENDING_ACCESS,
        D3D12_RENDER_PASS_FLAGS as Flags,
    },
    contents::Contents,
    frame::Kind,
    state::{Aspects, View, usage::Site},
};

/// A colour target, or one aspect of the depth target.
pub struct Attached<'a> {
    pub view: View,
    pub aspects: Aspects,
    pub beginning: &'a D3D12_RENDER_PASS_BEGINNING_ACCESS,
    pub ending: &'a D3D12_RENDER_PASS_ENDING_ACCESS,
}

/// The targets whose beginnings take effect: none in a pass that resumes another.
pub fn beginning_in<'a>(pass: &'a BeginRenderPass, contents: &Contents) -> Vec<Attached<'a>> {
    if pass.flags.contains(Flags::D3D12_RENDER_PASS_FLAG_RESUMING_PASS) { Vec::new() } else { attached(pass, contents) }
}

/// The targets whose endings take effect: none in a pass that is suspended.
pub fn ending_in<'a>(pass: &'a BeginRenderPass, contents: &Contents) -> Vec<Attached<'a>> {
    if pass.flags.contains(Flags::D3D12_RENDER_PASS_FLAG_SUSPENDING_PASS) {
        Vec::new()
    } else {
        attached(pass, contents)
    }
}

fn attached<'a>(pass: &'a BeginRenderPass, contents: &Contents) -> Vec<Attached<'a>> {
    let mut attached = Vec::new();
    for (it, descriptor) in pass.p_render_targets.iter().zip(&pass.render_target_descriptors) {
        let (beginning, ending) = (&it.beginning_access, &it.ending_access);
        attached.push(Attached { view: view_of(descriptor, contents), aspects: Aspects::COLOUR, beginning, ending });
    }
    if let Some((it, descriptor)) = pass.p_depth_stencil.as_ref().zip(pass.depth_stencil_descriptor.as_ref()) {
        let aspect =
            |aspects, beginning, ending| Attached { view: view_of(descriptor, contents), aspects, beginning, ending };
        attached.push(aspect(Aspects::DEPTH, &it.depth_beginning_access, &it.depth_ending_access));
        attached.push(aspect(Aspects::STENCIL, &it.stencil_beginning_access, &it.stencil_ending_access));
    }
    attached
}

/// The call that began the pass which an event ends. That one says how it ends.
pub fn ended_pass(site: &Site) -> Result<Option<BeginRenderPass>, Finding> {
    let actions = site.frame.actions();
    let earlier = &actions[..actions.partition_point(|action| action.eid < site.eid)];
    let edge = earlier.iter().rfind(|action| matches!(action.kind, Kind::BeginPass | Kind::EndPass));
    let begin = edge.filter(|edge| edge.kind == Kind::BeginPass).and_then(|it| site.frame.event(it.eid));
    begin.map(|begin| site.chunk.capture.chunk(begin.chunk).read()).transpose()
}
