//! The clears, copies, uploads and queries of its calls.

mod counts;

use alloc::vec::Vec;

pub use self::counts::Counts;
use super::D3d11;
use crate::{
    Finding, ResourceId,
    api::d3d11::{Call, D3D11_BOX, D3D11_CLEAR_FLAG, Unmap, UpdateSubresource},
    format::Format,
    frame::ClearColour,
    state::{
        Operation, Place, ResolveMode, TexelBox,
        d3d::{Area, Operations, Pitches, Subresource},
        operations::Operates,
        usage::Site,
    },
};

impl Operates for D3d11 {
    fn operate(&self, site: &Site, list: &mut Vec<Operation>) -> Result<(), Finding> {
        let call = Call::read(&site.chunk)?;
        let out = &mut Operations { contents: &self.fixed.contents, list };
        self.clears(&call, out);
        self.transfers(&call, out);
        out.predicate(self.context.condition);

        self.counts(&call, out);
        match &call {
            Call::Unmap(c) => unmap(c, out),
            Call::Present(_) | Call::CaptureEnd(_) => out.present(self.fixed.back_buffer()),
            _ => {}
        }
        if site.eid == 1 {
            self.fixed.counts.start_frame(out);
        }
        Ok(())
    }
}

impl D3d11 {
    fn clears(&self, call: &Call, out: &mut Operations) {
        let view = |id| self.fixed.view(id);
        match call {
            Call::ClearRenderTargetView(c) => {
                out.clear(&view(c.p_render_target_view), ClearColour::Floats(&c.color_rgba), &[]);
            }
            Call::ClearUnorderedAccessViewUint(c) => {
                out.clear(&view(c.p_unordered_access_view), ClearColour::Bits(&c.values), &[]);
            }
            // The runtime drops the call for a view of anything but floats or fractions.
            Call::ClearUnorderedAccessViewFloat(c) if out.holds_floats(&view(c.p_unordered_access_view)) => {
                out.clear(&view(c.p_unordered_access_view), ClearColour::Floats(&c.values), &[]);
            }
            Call::ClearView(c) => out.clear(&view(c.p_view), ClearColour::Floats(&c.color_rgba), &c.p_rect),
            Call::ClearDepthStencilView(c) => {
                let depth = c.clear_flags.contains(D3D11_CLEAR_FLAG::D3D11_CLEAR_DEPTH).then_some(c.depth);
                let stencil = c.clear_flags.contains(D3D11_CLEAR_FLAG::D3D11_CLEAR_STENCIL).then_some(c.stencil);
                out.clear_depth_stencil(&view(c.p_depth_stencil_view), depth, stencil, &[]);
            }
            _ => {}
        }
    }

    fn transfers(&self, call: &Call, out: &mut Operations) {
        macro_rules! copy_region {
            ($c:ident) => {{
                let source = Numbered { id: $c.p_src_resource, index: $c.src_subresource };
                let target = Numbered { id: $c.p_dst_resource, index: $c.dst_subresource };
                copy_region(source, $c.p_src_box.as_ref(), target, [$c.dst_x, $c.dst_y, $c.dst_z], out);
            }};
        }
        match call {
            Call::CopySubresourceRegion(c) => copy_region!(c),
            Call::CopySubresourceRegion1(c) => copy_region!(c),
            Call::CopyResource(c) => out.copy_resource(c.p_src_resource, c.p_dst_resource),
            Call::CopyStructureCount(c) => {
                let target = Place::Buffer { resource: c.p_dst_buffer, offset: c.dst_aligned_byte_offset.into() };
                out.copy_bytes(Place::ViewCounter(c.p_src_view), target, 4);
            }
            Call::ResolveSubresource(c) => {
                let source = Subresource::whole(out.contents, c.p_src_resource, c.src_subresource);
                let target = Subresource::whole(out.contents, c.p_dst_resource, c.dst_subresource);
                if let Some((source, target)) = source.zip(target) {
                    out.resolve(source, target, Format::from_dxgi(c.format.0), ResolveMode::Average);
                }
            }
            Call::GenerateMips(c) if !c.p_shader_resource_view.is_null() => {
                let view = self.fixed.view(c.p_shader_resource_view).with_all_slices(out.contents);
                out.push(Operation::GenerateMips { base: TexelBox::of(&view), mips: view.mips.unwrap_or(u32::MAX) });
            }
            Call::UpdateSubresource(c) => update(c, out),
            _ => {}
        }
    }
}

/// A subresource of a texture, or a buffer.
#[derive(Clone, Copy)]
struct Numbered {
    id: ResourceId,
    index: u32,
}

fn copy_region(source: Numbered, area: Option<&D3D11_BOX>, target: Numbered, origin: [u32; 3], out: &mut Operations) {
    let area = Area::or_whole(area);
    if area.size.contains(&0) {
        return;
    }
    match [source, target].map(|it| Subresource::whole(out.contents, it.id, it.index)) {
        [Some(source), Some(target)] => {
            let target = target.part(Area::from_origin(origin)).texels;
            out.push(Operation::Copy { source: source.part(area).texels, target });
        }
        _ => {
            let source = Place::Buffer { resource: source.id, offset: area.origin[0].into() };
            out.copy_bytes(
                source,
                Place::Buffer { resource: target.id, offset: origin[0].into() },
                area.size[0].into(),
            );
        }
    }
}

fn update(call: &UpdateSubresource, out: &mut Operations) {
    let area = Area::or_whole(call.p_dst_box.as_ref());
    match Subresource::whole(out.contents, call.p_dst_resource, call.dst_subresource) {
        _ if area.size.contains(&0) => {}
        Some(target) => {
            let pitches = Pitches { row: call.src_row_pitch, slice: call.src_depth_pitch };
            out.upload(target.part(area), call.p_src_data, pitches);
        }
        None => out.write(call.p_dst_resource, area.origin[0].into(), call.p_src_data),
    }
}

/// RenderDoc keeps only the bytes that changed.
fn unmap(call: &Unmap, out: &mut Operations) {
    let changed = call.map_written_data.slice(0, call.end.saturating_sub(call.start).into());
    let Some(changed) = changed.filter(|bytes| !bytes.is_empty()) else { return };
    match Subresource::whole(out.contents, call.p_resource, call.subresource) {
        Some(target) => out.write_mapped(target, call.start.into(), changed),
        None => out.write(call.p_resource, call.start.into(), changed),
    }
}
