//! A context as a [`State`].

use alloc::{rc::Rc, vec::Vec};

use super::{
    context::{Context, Slot},
    declarations::{Declarations, slots_in},
};
use crate::{
    Capture, ResourceId,
    state::{d3d::StreamOutput, model::*},
};

impl Context {
    pub fn describe(&self, capture: &Capture, is_compute: bool) -> State {
        let mut state = State { is_compute, condition: self.condition, ..State::default() };
        let mut faults = Vec::new();
        for shader in self.shaders.values().filter(|shader| is_compute == (shader.stage == Stage::Compute)) {
            let own = self.bindings.iter().filter(|(slot, _)| slot.stage == shader.stage);
            state.bindings.extend(own.map(|(_, binding)| binding.clone()));
            let mut only_records = false;
            match self.fixed.shaders.get(&shader.resource).map(|code| code.declarations(capture)) {
                Some(Ok(declarations)) if shader.stage == Stage::Geometry && !declarations.is_geometry_program => {
                    only_records = self.stream_output().is_some();
                }
                Some(Ok(declarations)) => self.add_implied(shader, declarations, &mut state.bindings),
                Some(Err(finding)) => faults.push(finding),
                None => {}
            }
            state.shaders.push(Shader { only_records, ..shader.clone() });
        }
        state.faults = faults.into();
        if is_compute {
            return state;
        }
        let layout = self.fixed.input_layouts.get(&self.input_layout.id);
        self.input.describe(layout, self.input_layout.origin, &mut state);
        // The greatest index cuts on every topology, lists included.
        state.restart_index = state.index_buffer.map(IndexBuffer::greatest_index);
        state.fixed_function = Rc::new(self.fixed_function(&state));
        state.feedback = self.stream_output().and_then(|it| it.feedback(self.stream_outputs.clone()));
        state.targets = self.targets.clone();
        state
    }

    /// Adds what `shader` reaches although nothing is bound to that slot of its stage.
    fn add_implied(&self, shader: &Shader, declarations: Declarations, bindings: &mut Vec<Binding>) {
        let stage = shader.stage;
        for index in slots_in(declarations.samplers) {
            let slot = Slot { stage, class: Class::Sampler, index };
            if !self.bindings.contains_key(&slot) {
                let sampler = self.fixed.samplers.get(&ResourceId::NULL).cloned();
                bindings.push(Binding { sampler, ..slot.binding(View::default(), shader.origin) });
            }
        }
        if !matches!(stage, Stage::Fragment | Stage::Compute) {
            for index in slots_in(declarations.storage) {
                let slot = Slot { stage, class: Class::Storage, index };
                let shared = self.bindings.get(&Slot { stage: Stage::Fragment, ..slot });
                bindings.extend(shared.map(|it| slot.binding(it.view, it.origin)));
            }
        }
    }

    fn fixed_function(&self, state: &State) -> FixedFunction {
        let mut fixed = self.dynamic.fixed_function(state);
        if let Some(rasteriser) = self.fixed.rasteriser_states.get(&self.rasteriser_state.id) {
            rasteriser.apply(&mut fixed, self.rasteriser_state.origin);
        }
        if let Some(depth_stencil) = self.fixed.depth_stencil_states.get(&self.depth_stencil_state.id) {
            depth_stencil.apply(&mut fixed, self.depth_stencil_state.origin);
        }
        if let Some(blend) = self.fixed.blend_states.get(&self.blend_state.id) {
            blend.apply(&mut fixed, self.blend_state.origin);
        }
        if let Some(sample_mask) = self.sample_mask {
            fixed.multisampling.sample_mask = sample_mask;
        }
        if let Some((stream_output, shader)) = self.stream_output().zip(self.shaders.get(&Stage::Geometry)) {
            stream_output.apply(&mut fixed, shader.origin);
        }
        fixed
    }

    /// What the geometry shader declares.
    pub fn stream_output(&self) -> Option<&StreamOutput> {
        self.fixed.stream_outputs.get(&self.shaders.get(&Stage::Geometry)?.resource)
    }
}
