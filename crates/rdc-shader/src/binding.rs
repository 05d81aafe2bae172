//! How each API ties a shader's resources to what is bound.

use rdc_core::{
    Api,
    state::{Binding, Class},
};

use crate::{Kind, Resource, Stage};

impl Resource {
    /// The array element that `binding` fills, if the shader of `stage` reads that binding through this resource.
    pub fn element(&self, api: Api, stage: Stage, binding: &Binding) -> Option<u32> {
        if !binding.stages.contains(stage) {
            return None;
        }
        let element = self.unbounded_element(api, binding)?;
        self.count.is_none_or(|count| element < count).then_some(element)
    }

    /// Where the resource is bound, as its API's programmers say it.
    pub fn slot(&self, api: Api) -> String {
        let Some(binding) = self.binding else { return String::new() };
        match (api, self.set) {
            (Api::Vulkan, set) => format!("set {set}, binding {binding}"),
            (Api::Gl, _) => format!("binding {binding}"),
            (_, 0) => format!("{}{binding}", self.register_class()),
            (_, space) => format!("{}{binding}, space {space}", self.register_class()),
        }
    }

    /// The element that `binding` would fill if the array had no end.
    fn unbounded_element(&self, api: Api, binding: &Binding) -> Option<u32> {
        let class = self.class(api)?;
        if class == Class::PushConstants || binding.class == Class::PushConstants {
            return (class == binding.class).then_some(0);
        }
        if self.set != binding.space {
            return None;
        }
        // Vulkan's classes are not compared, as one descriptor can be read as an image and as a sampler.
        if api == Api::Vulkan {
            return (self.binding == Some(binding.slot)).then_some(binding.element);
        }
        if class != binding.class {
            return None;
        }
        match &binding.name {
            // An array of counters lies in one buffer.
            _ if class == Class::Counter => (binding.slot == self.binding.unwrap_or(0)).then_some(0),
            Some(uniform) if api == Api::Gl && !uniform.is_empty() => self.element_named(uniform),
            _ => self.element_at(binding.slot),
        }
    }

    fn element_at(&self, slot: u32) -> Option<u32> {
        let moved_here = self.moved_elements.iter().find(|&(_, &moved_to)| moved_to == slot);
        let by_default = slot.checked_sub(self.binding.unwrap_or(0));
        moved_here.map(|(&element, _)| element).or(by_default.filter(|it| !self.moved_elements.contains_key(it)))
    }

    /// Makes an element read `slot`, as GL's calls can.
    pub fn rebind(&mut self, element: u32, slot: u32) {
        if self.count == Some(1) {
            self.binding = Some(slot);
        } else {
            self.moved_elements.insert(element, slot);
        }
    }

    /// The class of the bindings that can fill the resource. GL's default block has none.
    pub fn class(&self, api: Api) -> Option<Class> {
        Some(match self.kind {
            Kind::Uniforms => return None,
            Kind::PushConstants => Class::PushConstants,
            Kind::Constants => Class::Constants,
            Kind::Sampler => Class::Sampler,
            Kind::AtomicCounter => Class::Counter,
            Kind::Texture if self.is_storage && matches!(api, Api::Gl | Api::Vulkan) => Class::Image,
            _ if self.is_storage => Class::Storage,
            _ => Class::Resource,
        })
    }

    /// The element that GL calls `uniform`, such as `maps[2]`. A program can move its bindings, so names identify them.
    pub fn element_named(&self, uniform: &str) -> Option<u32> {
        let is_same = without_indices(uniform).eq(without_indices(&self.name));
        if self.lengths.is_empty() {
            return is_same.then(|| last_index(uniform).unwrap_or(0));
        }
        let mut indices = uniform.split(['[', ']']).skip(1).step_by(2).map(|digits| digits.parse().unwrap_or(0));
        let nested = |outer: u32, &length| outer.saturating_mul(length).saturating_add(indices.next().unwrap_or(0));
        is_same.then(|| self.lengths.iter().fold(0, nested))
    }
}

fn without_indices(name: &str) -> impl Iterator<Item = &str> {
    name.split(['[', ']']).step_by(2).filter(|piece| !piece.is_empty())
}

fn last_index(name: &str) -> Option<u32> {
    let digits = name.strip_suffix(']')?.rsplit('[').next()?;
    digits.parse().ok()
}
