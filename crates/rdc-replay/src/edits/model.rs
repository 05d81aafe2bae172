//! Applies patches to the draw model, for a device that runs it.

use std::rc::Rc;

use rdc_core::{
    frame::Eid,
    state::{Binding, BlendFactor, BlendOp, Equation, FixedFunction, State, Traced},
};

use super::{Blending, ConstantPatch, Overrides, Patches, Slot};

impl Patches {
    pub fn skips(&self, eid: Eid) -> bool {
        self.events.get(&eid).is_some_and(|patch| patch.is_skipped)
    }

    /// Changes all that a state holds itself. Shaders' code, textures and the contents of buffers lie outside it.
    pub fn apply(&self, eid: Eid, state: &mut State) {
        for shader in &mut state.shaders {
            if let Some(code) = self.shaders.get(&(shader.resource, shader.stage)) {
                shader.entry_point.clone_from(&code.entry_point);
            }
        }
        let Some(patch) = self.events.get(&eid) else { return };
        if patch.overrides != Overrides::default() && !state.is_compute {
            patch.overrides.apply(Rc::make_mut(&mut state.fixed_function));
        }
        for binding in &mut state.bindings {
            if let Some(mut bytes) = binding.bytes.clone().filter(|_| self.changes_constants(eid, binding)) {
                self.change_constants(eid, binding, Rc::make_mut(&mut bytes));
                binding.bytes = Some(bytes);
            }
        }
        for constant in &patch.constants {
            if let ConstantPatch::Uniform { program, location, values } = constant
                && let Some(program) = state.programs.iter_mut().find(|it| it.id == *program)
                && let Some(uniform) = Rc::make_mut(program).uniforms.get_mut(location)
            {
                uniform.values = values.clone();
            }
        }
    }

    pub fn changes_constants(&self, eid: Eid, binding: &Binding) -> bool {
        self.writes(eid, binding).next().is_some()
    }

    /// `bound` is a copy of the binding's bytes, from the start of its range.
    pub fn change_constants(&self, eid: Eid, binding: &Binding, bound: &mut [u8]) {
        for (offset, bytes) in self.writes(eid, binding) {
            let from = usize::try_from(offset).ok().and_then(|offset| bound.get_mut(offset..));
            from.into_iter().flatten().zip(bytes).for_each(|(old, new)| *old = *new);
        }
    }

    fn writes(&self, eid: Eid, binding: &Binding) -> impl Iterator<Item = (u64, &[u8])> {
        let wanted = Slot::of(binding);
        self.events.get(&eid).into_iter().flat_map(|patch| &patch.constants).filter_map(move |patch| match patch {
            ConstantPatch::Bytes { slot, offset, bytes } if *slot == wanted => Some((*offset, &bytes[..])),
            _ => None,
        })
    }
}

impl Slot {
    pub fn of(binding: &Binding) -> Self {
        let Binding { class, stages, space, slot, element, .. } = *binding;
        Self { class, stages, space, slot, element }
    }
}

impl Overrides {
    fn apply(&self, fixed: &mut FixedFunction) {
        let tests = &mut fixed.depth_stencil;
        set(&mut tests.depth_test, self.depth_test);
        set(&mut tests.depth_write, self.depth_write);
        set(&mut tests.depth_function, self.depth_function);
        set(&mut tests.stencil_test, self.stencil_test);
        for face in [&mut tests.front, &mut tests.back] {
            set(&mut face.function, self.stencil_function);
            set(&mut face.reference, self.stencil_reference);
        }
        set(&mut fixed.rasteriser.cull_mode, self.cull_mode);
        set(&mut fixed.rasteriser.culling, self.cull_mode.map(|_| true));
        for viewport in &mut fixed.viewports {
            set(&mut viewport.scissor, self.scissor);
            set(&mut viewport.scissor_test, self.scissor.map(|_| true));
        }
        set(&mut fixed.blending.logic_test, self.blending.map(|_| false));
        for target in &mut fixed.blending.targets {
            set(&mut target.write_mask, self.write_mask);
            set(&mut target.writes, self.write_mask.map(|_| true));
            set(&mut target.enabled, self.blending.map(|blending| blending != Blending::Off));
            if let Some(Blending::Add { colour, alpha }) = self.blending {
                add(&mut target.colour, colour);
                add(&mut target.alpha, alpha);
            }
        }
    }
}

fn add(equation: &mut Equation, [source, destination]: [BlendFactor; 2]) {
    set(&mut equation.source, Some(source));
    set(&mut equation.destination, Some(destination));
    set(&mut equation.operation, Some(BlendOp::Add));
}

/// No call has set an edited value.
fn set<T>(setting: &mut Traced<T>, value: Option<T>) {
    if let Some(value) = value {
        *setting = Traced { value, origin: None };
    }
}
