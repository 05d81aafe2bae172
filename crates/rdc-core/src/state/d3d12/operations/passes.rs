//! What the edges of a render pass clear and resolve.

use super::copies::Resolve;
use crate::{
    Finding,
    api::d3d12::{
        BeginRenderPass, D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE as Beginning,
        D3D12_RENDER_PASS_ENDING_ACCESS_TYPE as Ending,
    },
    frame::ClearColour,
    state::{
        Aspects,
        d3d::{Area, Operations},
        d3d12::passes::{beginning_in, ended_pass, ending_in},
        usage::Site,
    },
};

pub fn begin(pass: &BeginRenderPass, out: &mut Operations) {
    for it in beginning_in(pass, out.contents) {
        if it.beginning.type_ != Beginning::D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_CLEAR {
            continue;
        }
        // The value is a union, and was stored as a colour unless its own format is one of depth. The other arm is zero.
        let value = &it.beginning.clear.clear_value;
        let depth = value.depth_stencil.depth + value.color[0];
        let stencil = value.depth_stencil.stencil | value.color[1].to_bits() as u8;
        match it.aspects {
            Aspects::DEPTH => out.clear_depth_stencil(&it.view, Some(depth), None, &[]),
            Aspects::STENCIL => out.clear_depth_stencil(&it.view, None, Some(stencil), &[]),
            _ => out.clear(&it.view, ClearColour::Floats(&value.color), &[]),
        }
    }
}

pub fn end(site: &Site, out: &mut Operations) -> Result<(), Finding> {
    let Some(pass) = ended_pass(site)? else { return Ok(()) };
    for attached in ending_in(&pass, out.contents) {
        if attached.ending.type_ != Ending::D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_RESOLVE {
            continue;
        }
        let it = &attached.ending.resolve;
        let resolve =
            Resolve { source: it.p_src_resource, target: it.p_dst_resource, format: it.format, mode: it.resolve_mode };
        for part in &it.p_subresource_parameters {
            // An empty rectangle stands for the whole subresource.
            let area = Some(Area::from(&part.src_rect)).filter(|area| !area.size.contains(&0));
            resolve.part(
                part.src_subresource,
                Area::or_whole(area),
                part.dst_subresource,
                [part.dst_x, part.dst_y],
                out,
            );
        }
    }
    Ok(())
}
