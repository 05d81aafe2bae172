//! Resource barriers, and the enhanced ones.

use crate::{
    api::d3d12::{
        Call, D3D12_BARRIER_LAYOUT, D3D12_RESOURCE_BARRIER, D3D12_TEXTURE_BARRIER, D3D12_TEXTURE_BARRIER_FLAGS,
    },
    state::{
        Aspects, Role, View,
        usage::{Extent, Recorder},
    },
};

const ALL_SUBRESOURCES: u32 = u32::MAX;

pub fn touch(call: &Call, out: &mut Recorder) {
    match call {
        Call::ResourceBarrier(c) => c.p_barriers.iter().for_each(|it| resource_barrier(it, out)),
        Call::Barrier(c) => {
            for group in &c.p_barrier_groups {
                group.p_buffer_barriers.iter().for_each(|it| out.whole(it.p_resource, Role::Barrier));
                group.p_texture_barriers.iter().for_each(|it| texture_barrier(it, out));
            }
        }
        _ => {}
    }
}

/// Only the member for the barrier's type was read, and the others name nothing.
fn resource_barrier(it: &D3D12_RESOURCE_BARRIER, out: &mut Recorder) {
    match it.transition.subresource.0 {
        ALL_SUBRESOURCES => out.whole(it.transition.p_resource, Role::Barrier),
        index => out.plane(it.transition.p_resource, index, Extent::WHOLE, Role::Barrier),
    }
    for id in [it.aliasing.p_resource_before, it.aliasing.p_resource_after, it.uav.p_resource] {
        out.whole(id, Role::Barrier);
    }
}

fn texture_barrier(it: &D3D12_TEXTURE_BARRIER, out: &mut Recorder) {
    let range = &it.subresources;
    let mut touch = |role| match (range.num_mip_levels, range.index_or_first_mip_level) {
        (0, ALL_SUBRESOURCES) => out.whole(it.p_resource, role),
        (0, index) => out.plane(it.p_resource, index, Extent::WHOLE, role),
        (mips, mip) => {
            let (layer, layers) = (range.first_array_slice, Some(range.num_array_slices));
            let view = out.with_all_slices(View { mip, mips: Some(mips), layer, layers, ..View::whole(it.p_resource) });
            let has_second_plane = range.first_plane.saturating_add(range.num_planes) > 1;
            out.view_aspects(
                &view,
                Aspects { colour: true, depth: range.first_plane == 0, stencil: has_second_plane },
                role,
            );
        }
    };
    touch(Role::Barrier);
    let is_undefined = |layout| layout == D3D12_BARRIER_LAYOUT::D3D12_BARRIER_LAYOUT_UNDEFINED;
    let is_discard = it.flags.contains(D3D12_TEXTURE_BARRIER_FLAGS::D3D12_TEXTURE_BARRIER_FLAG_DISCARD);
    // With no layout on either side, the barrier only orders accesses.
    if is_discard || is_undefined(it.layout_before) && !is_undefined(it.layout_after) {
        touch(Role::Discard);
    }
}
