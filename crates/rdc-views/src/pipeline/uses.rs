//! The uses of resources, with the shaders' reflection to say which bindings count and which can be written.

use rdc_core::{
    Api, Capture,
    frame::Frame,
    state::{Binding, Declaration, DeclaredElements, DescriptorArray, Reflector, Stages, State, Usage},
};

use super::Readers;
use crate::shader::{Library, Resource};

/// Every use of every resource. A binding counts only where a shader reads it, or might.
pub fn usage(capture: &Capture, frame: &Frame, library: &Library) -> Usage {
    Usage::reflected(capture, frame, &mut Readers::new(capture, library))
}

/// The uses by which shaders can write buffers.
pub(crate) fn shader_writes(capture: &Capture, frame: &Frame) -> Usage {
    Usage::shader_writes(capture, frame, &mut Readers::new(capture, &Library::new(capture)))
}

impl Reflector for Readers<'_> {
    fn declaration(&mut self, state: &State, binding: &Binding) -> Option<Declaration> {
        if !self.is_used(state, binding) {
            return None;
        }
        self.follow(state);
        let mut used: Vec<_> = self.declarations(binding).filter(|(resource, _)| resource.is_used).collect();
        if used.is_empty() {
            // GL's driver can find a use where the source shows none.
            used.extend(self.declarations(binding));
        }
        if used.is_empty() || self.is_unreflected(state, binding.stages) {
            return Some(Declaration::unknown(binding));
        }
        let is_read_only = used.iter().all(|(resource, _)| resource.is_read_only);
        let indices = used.iter().map(|&(resource, element)| is_array(resource).then_some(element));
        // A declaration that is no array has no index, and comes first.
        Some(Declaration::new(is_read_only, indices.min().flatten()))
    }

    fn declared_elements(&mut self, state: &State, array: &DescriptorArray) -> Vec<DeclaredElements> {
        self.follow(state);
        if array.space == DescriptorArray::HEAP || self.is_unreflected(state, array.stages) {
            return vec![DeclaredElements::unknown(array)];
        }
        let shaders = state.shaders.iter().zip(self.reflections());
        let visible = shaders.filter(|(shader, _)| array.stages.contains(shader.stage)).filter_map(|(_, it)| it);
        let used = visible.flat_map(|reflection| &reflection.resources).filter(|resource| resource.is_used);
        used.filter_map(|resource| elements(resource, array, self.api())).collect()
    }

    fn has_pointers(&mut self, state: &State) -> bool {
        self.follow(state);
        self.is_unreflected(state, Stages::ALL)
            || self.reflections().flatten().any(|reflection| reflection.has_pointers)
    }
}

impl Readers<'_> {
    /// Whether code in some `stages` does not say what it uses. Ray tracing lists no shaders at all.
    fn is_unreflected(&self, state: &State, stages: Stages) -> bool {
        let mut shaders = state.shaders.iter().zip(self.reflections());
        state.shaders.is_empty()
            || shaders.any(|(shader, reflection)| reflection.is_none() && stages.contains(shader.stage))
    }
}

fn is_array(resource: &Resource) -> bool {
    resource.count != Some(1)
}

/// The elements of an array that a declaration covers. Vulkan's is a binding, and D3D12's a run of registers.
fn elements(resource: &Resource, array: &DescriptorArray, api: Api) -> Option<DeclaredElements> {
    let slot = resource.binding?;
    let fits = match api {
        Api::Vulkan => slot == array.slot,
        _ => array.class.is_none_or(|class| Some(class) == resource.class(api)),
    };
    if !fits || resource.set != array.space {
        return None;
    }
    let start = slot.saturating_sub(array.slot);
    let end = resource.count.map_or(u32::MAX, |count| slot.saturating_add(count).saturating_sub(array.slot));
    let index = is_array(resource).then_some(array.slot.saturating_sub(slot));
    Some(DeclaredElements::new(start..end, Declaration::new(resource.is_read_only, index)))
}
