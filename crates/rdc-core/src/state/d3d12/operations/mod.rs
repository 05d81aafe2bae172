//! The clears, copies, uploads and queries of its calls.

mod copies;
mod passes;
mod queries;

use alloc::vec::Vec;

use super::D3d12;
use crate::{
    Capture, Finding,
    api::d3d12::{Call, D3D12_CLEAR_FLAGS},
    frame::ClearColour,
    state::{
        Operation, Place, View,
        d3d::{Area, Operations, Pitches, Subresource},
        operations::Operates,
        usage::Site,
    },
};

impl Operates for D3d12 {
    fn operate(&self, site: &Site, list: &mut Vec<Operation>) -> Result<(), Finding> {
        let call = Call::read(&site.chunk)?;
        let out = &mut Operations { contents: &self.fixed.contents, list };
        self.clears(&call, site.chunk.capture, out)?;
        copies::operate(&call, site.chunk.id, out);
        out.predicate(self.list.condition);

        queries::operate(&call, out);
        writes(&call, out);
        match &call {
            Call::BeginRenderPass(c) => passes::begin(c, out),
            Call::EndRenderPass(_) => passes::end(site, out)?,
            Call::ExecuteBundle(_) if !self.has_run_bundle(site.chunk.index) => {
                let writes = self.list.targets.iter().map(|target| target.view.resource).collect();
                out.push(Operation::Omitted { what: "a bundle whose commands cannot be followed".into(), writes });
            }
            Call::Present(c) => out.present(c.presented_backbuffer),
            Call::CaptureEnd(c) => out.present(c.presented_image),
            _ => {}
        }
        Ok(())
    }
}

impl D3d12 {
    fn clears(&self, call: &Call, capture: &Capture, out: &mut Operations) -> Result<(), Finding> {
        let view = |descriptor, place| self.cleared_view(capture, descriptor, place);
        match call {
            Call::ClearRenderTargetView(c) => {
                let view = view(&c.render_target_view, &c.view_handle)?;
                out.clear(&view, ClearColour::Floats(&c.color_rgba), &c.p_rects);
            }
            Call::ClearDepthStencilView(c) => {
                let depth = c.clear_flags.contains(D3D12_CLEAR_FLAGS::D3D12_CLEAR_FLAG_DEPTH).then_some(c.depth);
                let stencil = c.clear_flags.contains(D3D12_CLEAR_FLAGS::D3D12_CLEAR_FLAG_STENCIL).then_some(c.stencil);
                out.clear_depth_stencil(&view(&c.depth_stencil_view, &c.view_handle)?, depth, stencil, &c.p_rects);
            }
            Call::ClearUnorderedAccessViewUint(c) => {
                let view = View { resource: c.p_resource, ..view(&c.view_cpu_handle, &c.view_handle)? };
                out.clear(&view, ClearColour::Bits(&c.values), &c.p_rects);
            }
            Call::ClearUnorderedAccessViewFloat(c) => {
                let view = View { resource: c.p_resource, ..view(&c.view_cpu_handle, &c.view_handle)? };
                out.clear(&view, ClearColour::Floats(&c.values), &c.p_rects);
            }
            _ => {}
        }
        Ok(())
    }
}

/// The bytes that calls themselves hold.
fn writes(call: &Call, out: &mut Operations) {
    match call {
        Call::WriteBufferImmediate(c) => {
            for it in &c.p_params {
                out.write_word(Place::Buffer { resource: it.dest.buffer, offset: it.dest.offset }, it.value);
            }
        }
        Call::MapDataWrite(c) if !c.mapped_data.is_empty() => match out.contents.texture(c.resource) {
            // Only the capturing driver knows how a texture's mapped bytes lie.
            Some(_) => out.omit("a mapped write to a texture", c.resource),
            None => out.write(c.resource, c.range.begin, c.mapped_data),
        },
        Call::WriteToSubresource(c) => {
            let area = Area::or_whole(c.p_dst_box.as_ref());
            match Subresource::plane(out.contents, c.resource, c.subresource) {
                _ if area.size.contains(&0) => {}
                Some(target) => {
                    let pitches = Pitches { row: c.src_row_pitch, slice: c.src_depth_pitch };
                    out.upload(target.part(area), c.p_src_data, pitches);
                }
                None => out.write(c.resource, area.origin[0].into(), c.p_src_data),
            }
        }
        _ => {}
    }
}
