//! What a draw or dispatch reads and writes through its state.

use super::{Aspects, Declaration, Indices, REST, Recorder, Role};
use crate::{
    Api,
    contents::Dimension,
    state::{
        Attachment, Binding, Class, CompareOp, DepthStencil, ImageAccess, State, StencilFace, StencilOp, Target, View,
    },
};

/// The bytes of the count of a D3D12 unordered access view.
const VIEW_COUNTER_BYTES: u64 = 4;
/// The bytes of the filled size of D3D12's stream output.
const FILLED_SIZE_BYTES: u64 = 8;

impl Class {
    /// Whether its slots let shaders write.
    pub(super) fn is_storage(self) -> bool {
        matches!(self, Self::Storage | Self::Image | Self::Counter)
    }
}

impl Recorder<'_> {
    pub(super) fn shaders(&mut self, state: &State) {
        let shaders = state.shaders.iter().flat_map(|shader| [shader.resource, shader.program]);
        for id in shaders.chain(state.pipeline.map(|(id, _)| id)) {
            self.whole(id, Role::Runs);
        }
    }

    pub(super) fn condition(&mut self, state: &State) {
        if let Some(condition) = state.condition {
            self.bytes(condition.resource, condition.offset, condition.width.into(), Role::Condition);
        }
    }

    pub(super) fn vertex_input(&mut self, state: &State, is_indexed: bool) {
        if let Some(indices) = state.index_buffer.filter(|_| is_indexed) {
            self.bytes(indices.buffer, indices.offset, indices.size.unwrap_or(REST), Role::Indices);
        }
        for vertices in &state.vertex_buffers {
            self.bytes(vertices.buffer, vertices.offset, vertices.size.unwrap_or(REST), Role::Vertices);
        }
    }

    pub(super) fn feedback(&mut self, state: &State, api: Api) {
        for buffer in state.feedback.iter().flat_map(|feedback| &feedback.buffers) {
            self.view(&buffer.view, Role::StreamOutput);
            // Vulkan stores its counts only when feedback ends.
            if api != Api::Vulkan {
                self.counter(&buffer.view, FILLED_SIZE_BYTES);
            }
        }
    }

    pub(super) fn binding(&mut self, binding: &Binding, declaration: Declaration, api: Api) {
        let is_read_only = declaration.is_read_only || binding.access == Some(ImageAccess::ReadOnly);
        let role = match binding.class {
            Class::PushConstants | Class::Constants => Role::Constants,
            class if class.is_storage() && !is_read_only => Role::ShaderWrite,
            _ => Role::ShaderRead,
        };
        let can_choose_slices = matches!(binding.view.dimension, Some(Dimension::D2 | Dimension::D2Array))
            || binding.class.is_storage() && api != Api::Vulkan;
        let view = if can_choose_slices { binding.view } else { self.with_all_slices(binding.view) };

        self.indices = declaration.index.map(|first| Indices { first, count: 1 });
        self.view(&view, role);
        self.counter(&view, VIEW_COUNTER_BYTES);
        if let Some(sampler) = &binding.sampler {
            self.whole(sampler.id, Role::Sampler);
        }
        self.indices = None;
    }

    pub(super) fn targets(&mut self, state: &State, api: Api) {
        let fixed = &state.fixed_function;
        if fixed.rasteriser.discard.value {
            return;
        }
        // D3D12's views are not layers: each adds an offset to the one that the shaders choose.
        let view_mask = state.render_pass.filter(|_| api != Api::D3d12).map_or(0, |pass| pass.view_mask);
        for target in &state.targets {
            match target.attachment {
                Attachment::Colour(index) => {
                    let blending = fixed.blending.targets.get(index as usize).copied().unwrap_or_default();
                    if blending.writes.value && blending.write_mask.value != 0 {
                        self.views(&target.view, view_mask, Aspects::COLOUR, Role::ColourTarget);
                    }
                }
                Attachment::Depth | Attachment::Stencil => self.depth_target(target, &fixed.depth_stencil, view_mask),
                Attachment::Resolve(_) | Attachment::DepthResolve => {}
            }
        }
    }

    fn depth_target(&mut self, target: &Target, tests: &DepthStencil, view_mask: u32) {
        let stored = self.depth_aspects(&target.view);
        let has_depth = stored.depth && target.attachment == Attachment::Depth;

        let tests_depth = has_depth && (tests.depth_test.value || tests.bounds_test.value);
        let tests_stencil = stored.stencil && tests.stencil_test.value;
        let writes_depth = has_depth && !target.is_depth_read_only && tests.writes_depth();
        let writes_stencil = tests_stencil && !target.is_stencil_read_only && tests.writes_stencil();

        let written = Aspects::depth_stencil(writes_depth, writes_stencil);
        let only_tested = Aspects::depth_stencil(tests_depth && !writes_depth, tests_stencil && !writes_stencil);
        self.views(&target.view, view_mask, written, Role::DepthTarget);
        self.views(&target.view, view_mask, only_tested, Role::DepthTest);
    }

    /// The layers of a target that multiview draws to, or with a `view_mask` of 0 all of them.
    pub fn views(&mut self, view: &View, view_mask: u32, aspects: Aspects, role: Role) {
        if view_mask == 0 {
            return self.view_aspects(view, aspects, role);
        }
        for index in (0..u32::BITS).filter(|index| view_mask >> index & 1 != 0) {
            let layer = View { layer: view.layer.saturating_add(index), layers: Some(1), ..*view };
            self.view_aspects(&layer, aspects, role);
        }
    }
}

impl DepthStencil {
    fn writes_depth(&self) -> bool {
        self.depth_test.value && self.depth_write.value && self.depth_function.value != CompareOp::Never
    }

    /// Whether the stencil test has an outcome that can come about, and that changes a bit.
    fn writes_stencil(&self) -> bool {
        let depth_can_fail = self.depth_test.value && self.depth_function.value != CompareOp::Always;
        let writes = |face: &StencilFace| {
            let can_fail = face.function.value != CompareOp::Always;
            let can_pass = face.function.value != CompareOp::Never;
            let changes = can_fail && face.fail.value != StencilOp::Keep
                || can_pass && face.pass.value != StencilOp::Keep
                || can_pass && depth_can_fail && face.depth_fail.value != StencilOp::Keep;
            changes && face.write_mask.value & 0xFF != 0
        };
        writes(&self.front) || writes(&self.back)
    }
}
