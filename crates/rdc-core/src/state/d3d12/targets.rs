//! The targets that `OMSetRenderTargets` or a render pass binds.

use alloc::vec::Vec;

use super::{
    D3d12,
    descriptors::{Descriptor, describe, view_of},
};
use crate::{
    Capture, Finding,
    api::d3d12::*,
    format::Format,
    state::{Attachment, Origin, Target, View, d3d::TARGETS},
};

impl D3d12 {
    pub(super) fn render_targets(
        &self,
        capture: &Capture,
        call: &OMSetRenderTargets,
        origin: Origin,
    ) -> Result<Vec<Target>, Finding> {
        let depth = call.p_depth_stencil_descriptor.as_ref();
        let mut targets = self.described_targets(&call.p_render_target_descriptors, depth, origin);

        // Old captures name places in heaps instead.
        let handles = &call.render_target_handles;
        let colours = (0..call.num_render_target_descriptors.min(TARGETS)).filter_map(|index| {
            let step = if call.r_ts_single_handle_to_descriptor_range { index } else { 0 };
            Some((Attachment::Colour(index), handles.get((index - step) as usize)?, step))
        });
        let depth = call.depth_stencil_handle.iter().map(|handle| (Attachment::Depth, handle, 0));
        for (attachment, handle, step) in colours.chain(depth) {
            let heap = self.heaps.get(handle.heap);
            if let Some((_, held)) = heap.and_then(|heap| heap.get(handle.index.checked_add(step)?)) {
                targets.push(target(attachment, &self.fixed.descriptors.read(capture, held)?, origin));
            }
        }
        Ok(targets)
    }

    pub(super) fn begin_pass(&mut self, call: &BeginRenderPass, origin: Origin) {
        let depth = call.depth_stencil_descriptor.as_ref();
        let mut targets = self.described_targets(&call.render_target_descriptors, depth, origin);
        if let Some(depth) = targets.iter_mut().find(|target| target.attachment == Attachment::Depth) {
            let has = |flag| call.flags.contains(flag);
            depth.is_depth_read_only |= has(D3D12_RENDER_PASS_FLAGS::D3D12_RENDER_PASS_FLAG_BIND_READ_ONLY_DEPTH);
            depth.is_stencil_read_only |= has(D3D12_RENDER_PASS_FLAGS::D3D12_RENDER_PASS_FLAG_BIND_READ_ONLY_STENCIL);
        }
        for (index, colour) in (0..TARGETS).zip(&call.p_render_targets) {
            let resolved = self.resolve_view(&colour.ending_access);
            targets.extend(resolved.map(|view| Target::new(Attachment::Resolve(index), view, origin)));
        }
        if let Some(it) = &call.p_depth_stencil {
            let resolved = self.resolve_view(&it.depth_ending_access);
            let resolved = resolved.or_else(|| self.resolve_view(&it.stencil_ending_access));
            targets.extend(resolved.map(|view| Target::new(Attachment::DepthResolve, view, origin)));
        }
        self.list.targets = targets;
        self.list.render_pass = Some(origin);
    }

    /// Old captures name a place in a heap, and later ones hold the descriptor.
    pub(super) fn cleared_view(
        &self,
        capture: &Capture,
        descriptor: &D3D12Descriptor,
        place: &D3D12_CPU_DESCRIPTOR_HANDLE,
    ) -> Result<View, Finding> {
        match self.heaps.get(place.heap).and_then(|heap| heap.get(place.index)) {
            Some((_, held)) => Ok(self.fixed.descriptors.read(capture, held)?.view),
            None => Ok(view_of(descriptor, &self.fixed.contents)),
        }
    }

    fn described_targets(
        &self,
        colours: &[D3D12Descriptor],
        depth: Option<&D3D12Descriptor>,
        origin: Origin,
    ) -> Vec<Target> {
        let all = (0..TARGETS).map(Attachment::Colour).zip(colours).chain(depth.map(|it| (Attachment::Depth, it)));
        all.filter_map(|(attachment, it)| Some(target(attachment, &describe(it, &self.fixed.contents)?, origin)))
            .collect()
    }

    /// Where a pass resolves a target to, if it does.
    fn resolve_view(&self, access: &D3D12_RENDER_PASS_ENDING_ACCESS) -> Option<View> {
        let it = &access.resolve;
        let texture = self.fixed.contents.texture(it.p_dst_resource)?;
        let first = texture.numbered(it.p_subresource_parameters.first()?.dst_subresource);
        Some(View {
            format: Format::from_dxgi(it.format.0),
            mip: first.mip,
            mips: Some(1),
            layer: first.layer,
            layers: Some(it.subresource_count),
            ..View::whole(texture.id)
        })
    }
}

fn target(attachment: Attachment, descriptor: &Descriptor, origin: Origin) -> Target {
    Target {
        is_depth_read_only: descriptor.depth_flags.contains(D3D12_DSV_FLAGS::D3D12_DSV_FLAG_READ_ONLY_DEPTH),
        is_stencil_read_only: descriptor.depth_flags.contains(D3D12_DSV_FLAGS::D3D12_DSV_FLAG_READ_ONLY_STENCIL),
        ..Target::new(attachment, descriptor.view, origin)
    }
}
