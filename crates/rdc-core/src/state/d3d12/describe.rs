//! A command list as a [`State`].

use alloc::rc::Rc;

use super::{
    D3d12,
    pipelines::{Graphics, Pipeline},
    root::{Argument, Root, Value},
    signatures::{Parameter, Register, Signature, Source},
    tables::Window,
};
use crate::{
    Capture, Finding, ResourceId,
    api::d3d12::D3D12_INDEX_BUFFER_STRIP_CUT_VALUE as StripCut,
    state::{d3d::Bound, model::*},
};

impl D3d12 {
    pub(super) fn describe(&self, capture: &Capture, is_compute: bool) -> State {
        let list = &self.list;
        let Bound { id, origin } = list.pipeline;
        let pipeline = self.fixed.pipelines.get(&id);
        let mut state = State { is_compute, condition: list.condition, ..State::default() };
        state.pipeline = id.non_null().map(|id| (id, origin));
        let stages = pipeline.iter().flat_map(|it| &it.stages).filter(|&&it| is_compute == (it == Stage::Compute));
        state.shaders = stages.map(|&stage| Shader::new(stage, id, origin)).collect();

        let root = if is_compute { &list.compute_root } else { &list.graphics_root };
        if let Err(finding) = self.describe_root(capture, root, pipeline, &mut state) {
            state.faults = Rc::new([finding]);
        }
        if !is_compute {
            self.describe_graphics(pipeline.and_then(|it| it.graphics.as_ref()), &mut state);
        }
        let omissions = [
            (Omission::RayTracing, list.traces_rays),
            (Omission::ShadingRate, !is_compute && (list.has_shading_rate || list.has_shading_rate_image)),
            (Omission::IndirectBindings, self.execution.as_ref().is_some_and(|it| it.has_unknown_arguments)),
        ];
        state.omissions.extend(omissions.into_iter().filter_map(|(omission, applies)| applies.then_some(omission)));
        state
    }

    fn describe_graphics(&self, graphics: Option<&Graphics>, state: &mut State) {
        let list = &self.list;
        let origin = list.pipeline.origin;
        // A mesh shader has no input assembler.
        if !state.shaders.iter().any(|shader| shader.stage == Stage::Mesh) {
            list.input.describe(graphics.map(|it| &it.input_layout), origin, state);
            state.restart_index = match list.strip_cut.or(graphics.map(|it| it.strip_cut)) {
                Some(StripCut::D3D12_INDEX_BUFFER_STRIP_CUT_VALUE_0xFFFF) => Some(0xFFFF),
                Some(StripCut::D3D12_INDEX_BUFFER_STRIP_CUT_VALUE_0xFFFFFFFF) => Some(u32::MAX),
                _ => None,
            };
        }
        state.targets = list.targets.clone();
        state.render_pass = list.render_pass.map(|origin| RenderPass { origin, ..RenderPass::default() });

        let mut fixed = list.dynamic.fixed_function(state);
        if let Some(graphics) = graphics {
            graphics.apply(&mut fixed, origin);
            state.feedback = graphics.stream_output.feedback(list.stream_outputs.values().copied().collect());
            self.describe_views(graphics, state);
        }
        fixed.rasteriser.depth_bias = list.depth_bias.unwrap_or(fixed.rasteriser.depth_bias);
        fixed.depth_stencil.bounds = list.depth_bounds.unwrap_or(fixed.depth_stencil.bounds);
        fixed.multisampling.locations = list.sample_locations.clone();
        state.fixed_function = Rc::new(fixed);
    }

    fn describe_views(&self, graphics: &Graphics, state: &mut State) {
        if graphics.view_locations.is_empty() {
            return;
        }
        let declared = (1 << graphics.view_locations.len()) - 1;
        let outside_passes = RenderPass { origin: self.list.pipeline.origin, ..RenderPass::default() };
        let pass = state.render_pass.get_or_insert(outside_passes);
        pass.view_mask = if graphics.masks_views { declared & self.list.view_mask } else { declared };
        state.view_locations.clone_from(&graphics.view_locations);
    }

    fn describe_root(
        &self,
        capture: &Capture,
        root: &Root,
        pipeline: Option<&Pipeline>,
        state: &mut State,
    ) -> Result<(), Finding> {
        if root.signature.is_null() && state.shaders.is_empty() {
            return Ok(());
        }
        let Some(signature) = self.signature(capture, root, pipeline)? else {
            state.omissions.extend(root.signature.non_null().map(|_| Omission::RootSignature));
            return Ok(());
        };
        let mut outcome = Ok(());
        for (&index, argument) in &root.arguments {
            if let Some(parameter) = signature.parameters.get(index as usize) {
                outcome = outcome.and(self.describe_argument(capture, parameter, argument, state));
            }
        }
        state.bindings.extend_from_slice(&signature.static_samplers);

        for &Bound { id, origin } in &self.list.heaps {
            let Some(window) = self.window(id, origin) else { continue };
            let holds_samplers = window.heap.holds_samplers;
            let is_indexed =
                if holds_samplers { signature.indexes_sampler_heap } else { signature.indexes_resource_heap };
            if is_indexed {
                let class = holds_samplers.then_some(Class::Sampler);
                state.arrays.push(Window { class, ..window }.array_from(0));
            }
        }
        outcome
    }

    /// The list's root signature must equal its pipeline's, which therefore stands in for one that the capture lacks.
    fn signature<'a>(
        &'a self,
        capture: &Capture,
        root: &Root,
        pipeline: Option<&'a Pipeline>,
    ) -> Result<Option<&'a Signature>, Finding> {
        let known = |id| self.fixed.root_signatures.get(&id);
        match (known(root.signature).or_else(|| known(pipeline?.root_signature)), pipeline) {
            (None, Some(pipeline)) => pipeline.embedded_signature(capture),
            (found, _) => Ok(found),
        }
    }

    fn describe_argument(
        &self,
        capture: &Capture,
        &Parameter { ref source, stages }: &Parameter,
        &Argument { ref value, origin }: &Argument,
        state: &mut State,
    ) -> Result<(), Finding> {
        let binding =
            |at: &Register, view| Binding { space: at.space, ..Binding::new(at.class, stages, at.slot, view, origin) };
        match (source, value) {
            (Source::Buffer(at), Value::Buffer(view)) if !view.resource.is_null() => {
                state.bindings.push(binding(at, *view));
            }
            (Source::Constants(at), Value::Constants(words)) => {
                let bytes = Some(words.iter().flat_map(|word| word.value.to_le_bytes()).collect());
                let word_origins = Some(words.iter().map(|word| word.origin).collect());
                state.bindings.push(Binding { bytes, word_origins, ..binding(at, View::default()) });
            }
            (Source::Table(ranges), &Value::Table { heap, start }) => {
                for range in ranges {
                    let Some(whole) = self.window(heap, origin) else { break };
                    let Register { class, slot, space } = range.first;
                    let start = start.saturating_add(range.offset);
                    let window = Window { start, count: range.count, class: Some(class), space, slot, stages, ..whole };
                    window.list(capture, state)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// A whole heap, as shaders that index it directly see it.
    fn window(&self, heap_id: ResourceId, origin: Origin) -> Option<Window> {
        Some(Window {
            heap_id,
            heap: self.heaps.get(heap_id)?.clone(),
            cache: self.fixed.descriptors.clone(),
            start: 0,
            count: u32::MAX,
            class: None,
            space: DescriptorArray::HEAP,
            slot: 0,
            stages: Stages::ALL,
            origin,
        })
    }
}
