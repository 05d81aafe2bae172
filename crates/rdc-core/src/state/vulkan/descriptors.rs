//! Lists what the bound descriptor sets hold, as the model's bindings and arrays.

use alloc::{boxed::Box, rc::Rc};
use core::ops::Range;

use super::{
    Fixed,
    inline::InlineBytes,
    layouts::PipelineLayout,
    pipelines::stages,
    points::Point,
    sets::{Set, Sets, Written},
};
use crate::{
    Capture,
    api::vulkan::VkDescriptorType as Type,
    meaning::vulkan::{Descriptor, LayoutBinding, is_buffer, stated_size},
    state::{
        ArrayVersion, Binding, Class, DescriptorArray, Descriptors, Elements, LISTED_DESCRIPTORS, Origin, Stages,
        State, View,
    },
};

/// With no pipeline layout, every stage may read them.
pub fn push_constants(constants: &InlineBytes, layout: Option<&PipelineLayout>) -> Option<Binding> {
    if layout.is_some_and(|layout| layout.pushed_stages.0 == 0) {
        return None;
    }
    let stages = layout.map_or(Stages::ALL, |layout| stages(layout.pushed_stages).collect());
    let binding = Binding::new(Class::PushConstants, stages, 0, View::default(), constants.origin);
    Some(constants.bound_as(binding))
}

/// With no pipeline layout, every set that is bound is listed.
pub fn describe(fixed: &Rc<Fixed>, sets: &Sets, point: &Point, layout: Option<&PipelineLayout>, state: &mut State) {
    for (&space, bound) in point.sets.range(..layout.map_or(u32::MAX, |layout| layout.sets.len() as u32)) {
        let set = bound.pushed.as_ref().or(sets.get(bound.id)).cloned().unwrap_or_default();
        let is_disturbed = !bound.serves(layout, space);
        for binding in bound.layout.bindings() {
            let version = ArrayVersion { owner: bound.id, start: binding.number, written_by: set.changed_by(&binding) };
            let array = Array {
                fixed: fixed.clone(),
                set: set.clone(),
                stages: stages(binding.stages).collect(),
                binding,
                space,
                dynamic_offsets: bound.dynamic_offsets.clone(),
                is_disturbed,
                bound_by: bound.origin,
            };
            array.describe(version, state);
        }
    }
}

/// One binding of a bound set, as it is at one event.
struct Array {
    fixed: Rc<Fixed>,
    set: Rc<Set>,
    binding: LayoutBinding,
    stages: Stages,
    space: u32,
    /// Those of the whole set.
    dynamic_offsets: Rc<[u32]>,
    is_disturbed: bool,
    bound_by: Origin,
}

impl Array {
    fn describe(self, version: ArrayVersion, state: &mut State) {
        if self.binding.is_inline() {
            let block = self.set.inline_block(&self.binding);
            let bound = block.map(|it| it.bound_as(self.binding_of(Class::Constants, View::default(), it.origin)));
            state.bindings.extend(bound);
            return;
        }
        // An array's version knows nothing of dynamic offsets, so every element that has one is listed.
        let most = LISTED_DESCRIPTORS.max(self.binding.dynamic_offsets(&self.dynamic_offsets).len());
        let mut held = self.held(0..self.binding.count);
        state.bindings.extend(held.by_ref().take(most).map(|(element, written)| self.element(element, written)));
        let Some((first_unlisted, _)) = held.next() else { return };
        drop(held);
        state.arrays.push(DescriptorArray {
            class: (self.binding.kind != Type::VK_DESCRIPTOR_TYPE_MUTABLE_EXT).then(|| class(self.binding.kind)),
            stages: self.stages,
            space: self.space,
            slot: self.binding.number,
            elements: first_unlisted..self.binding.count,
            version,
            descriptors: Rc::new(self),
        });
    }

    /// Immutable samplers that stand alone are never written, and are always there.
    fn held(&self, range: Range<u32>) -> impl Iterator<Item = (u32, Written)> {
        let kind = self.binding.kind;
        let is_immutable = kind == Type::VK_DESCRIPTOR_TYPE_SAMPLER && self.binding.has_immutable_samplers();
        let written = (!is_immutable).then(|| self.set.held(&self.binding, range.clone()));
        let immutable = is_immutable.then(|| range.start..range.end.min(self.binding.immutable_samplers.len() as u32));
        let descriptor = Descriptor { kind: Some(kind), ..Descriptor::default() };
        let unwritten = move |element| (element, Written { descriptor, origin: Origin::default() });
        written.into_iter().flatten().chain(immutable.into_iter().flatten().map(unwritten))
    }

    fn element(&self, element: u32, Written { descriptor, origin }: Written) -> Binding {
        let Descriptor { resource, offset, range, .. } = descriptor;
        let kind = descriptor.kind.unwrap_or(self.binding.kind);
        let samplers = &self.fixed.samplers;
        let view = if is_buffer(kind) {
            let dynamic = self.binding.dynamic_offsets(&self.dynamic_offsets).get(element as usize).copied();
            let offset = offset.saturating_add(dynamic.unwrap_or(0).into());
            View { offset, size: stated_size(range), ..View::whole(resource) }
        } else {
            let min_lod = samplers.min_lods.get(&resource).copied().unwrap_or(0.0);
            View { min_lod, ..View::of(&self.fixed.contents, resource) }
        };
        let sampler = self.binding.immutable_samplers.get(element as usize).unwrap_or(&descriptor.sampler);
        Binding { element, sampler: samplers.by_id.get(sampler).cloned(), ..self.binding_of(class(kind), view, origin) }
    }

    /// A descriptor from before the frame is put down to the call that bound its set.
    fn binding_of(&self, class: Class, view: View, written_by: Origin) -> Binding {
        let origin = if written_by.eid > 0 { written_by } else { self.bound_by };
        let binding = Binding::new(class, self.stages, self.binding.number, view, origin);
        Binding { space: self.space, is_disturbed: self.is_disturbed, ..binding }
    }
}

impl Descriptors for Array {
    fn elements<'a>(&'a self, _: &'a Capture, range: Range<u32>) -> Elements<'a> {
        Box::new(self.held(range).map(|(element, written)| Ok(self.element(element, written))))
    }
}

fn class(kind: Type) -> Class {
    match kind {
        Type::VK_DESCRIPTOR_TYPE_SAMPLER => Class::Sampler,
        Type::VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER | Type::VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC => Class::Constants,
        Type::VK_DESCRIPTOR_TYPE_STORAGE_BUFFER | Type::VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC => Class::Storage,
        Type::VK_DESCRIPTOR_TYPE_STORAGE_IMAGE | Type::VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER => Class::Image,
        _ => Class::Resource,
    }
}
