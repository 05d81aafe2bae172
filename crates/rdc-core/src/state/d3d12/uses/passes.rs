//! What the edges of a render pass clear, discard and resolve.

use alloc::vec::Vec;

use super::view_of;
use crate::{
    Finding,
    api::d3d12::{
        BeginRenderPass, D3D12_RENDER_PASS_BEGINNING_ACCESS, D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE as Beginning,
        D3D12_RENDER_PASS_ENDING_ACCESS, D3D12_RENDER_PASS_ENDING_ACCESS_TYPE as Ending,
        D3D12_RENDER_PASS_FLAGS as Flags,
    },
    contents::Contents,
    frame::Kind,
    state::{
        Aspects, Role, View,
        usage::{Extent, Recorder, Site},
    },
};

/// A colour target, or one aspect of the depth target.
struct Attached<'a> {
    view: View,
    aspects: Aspects,
    beginning: &'a D3D12_RENDER_PASS_BEGINNING_ACCESS,
    ending: &'a D3D12_RENDER_PASS_ENDING_ACCESS,
}

impl Attached<'_> {
    fn touch(&self, role: Role, out: &mut Recorder) {
        if self.aspects == Aspects::COLOUR {
            out.view(&self.view, role)
        } else {
            out.depth_view(&self.view, self.aspects, role)
        }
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

pub fn begin(pass: &BeginRenderPass, out: &mut Recorder) {
    if pass.flags.contains(Flags::D3D12_RENDER_PASS_FLAG_RESUMING_PASS) {
        return;
    }
    for it in attached(pass, out.contents) {
        match it.beginning.type_ {
            Beginning::D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_CLEAR => it.touch(Role::Clear, out),
            Beginning::D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_DISCARD => it.touch(Role::Discard, out),
            _ => {}
        }
    }
}

/// The call that began the pass says how it ends.
pub fn end(site: &Site, out: &mut Recorder) -> Result<(), Finding> {
    let actions = site.frame.actions();
    let earlier = &actions[..actions.partition_point(|action| action.eid < site.eid)];
    let edge = earlier.iter().rfind(|action| matches!(action.kind, Kind::BeginPass | Kind::EndPass));
    let Some(begin) = edge.filter(|edge| edge.kind == Kind::BeginPass).and_then(|it| site.frame.event(it.eid)) else {
        return Ok(());
    };
    let pass: BeginRenderPass = site.chunk.capture.chunk(begin.chunk).read()?;
    if pass.flags.contains(Flags::D3D12_RENDER_PASS_FLAG_SUSPENDING_PASS) {
        return Ok(());
    }
    for it in attached(&pass, out.contents) {
        match it.ending.type_ {
            Ending::D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_DISCARD => it.touch(Role::Discard, out),
            Ending::D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_RESOLVE => resolve(&it, out),
            _ => {}
        }
    }
    Ok(())
}

fn resolve(attached: &Attached, out: &mut Recorder) {
    let resolve = &attached.ending.resolve;
    for it in &resolve.p_subresource_parameters {
        out.plane(resolve.p_src_resource, it.src_subresource, Extent::WHOLE, Role::CopySource);
        out.plane(resolve.p_dst_resource, it.dst_subresource, Extent::WHOLE, Role::CopyDestination);
    }
    if resolve.preserve_resolve_source == 0 {
        attached.touch(Role::Discard, out);
    }
}
