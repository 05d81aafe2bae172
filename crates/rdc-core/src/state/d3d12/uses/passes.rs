//! What the edges of a render pass clear, discard and resolve.

use crate::{
    Finding,
    api::d3d12::{
        BeginRenderPass, D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE as Beginning,
        D3D12_RENDER_PASS_ENDING_ACCESS_TYPE as Ending,
    },
    state::{
        Aspects, Role,
        d3d12::passes::{Attached, beginning_in, ended_pass, ending_in},
        usage::{Extent, Recorder, Site},
    },
};

impl Attached<'_> {
    fn touch(&self, role: Role, out: &mut Recorder) {
        if self.aspects == Aspects::COLOUR {
            out.view(&self.view, role)
        } else {
            out.depth_view(&self.view, self.aspects, role)
        }
    }
}

pub fn begin(pass: &BeginRenderPass, out: &mut Recorder) {
    for it in beginning_in(pass, out.contents) {
        match it.beginning.type_ {
            Beginning::D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_CLEAR => it.touch(Role::Clear, out),
            Beginning::D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_DISCARD => it.touch(Role::Discard, out),
            _ => {}
        }
    }
}

pub fn end(site: &Site, out: &mut Recorder) -> Result<(), Finding> {
    let Some(pass) = ended_pass(site)? else { return Ok(()) };
    for it in ending_in(&pass, out.contents) {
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
