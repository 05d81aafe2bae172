//! Vertex input in one form, whether a pipeline or a command gave it.
//!
//! Soundness: the structures that are read here were converted into an arena, and each count is that of its array.

use ash::vk;

use crate::driver::{Arena, array_at, find_in_chain};

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct VertexInput {
    pub bindings: Vec<VertexBinding>,
    pub attributes: Vec<Attribute>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct VertexBinding {
    pub number: u32,
    pub stride: u32,
    pub rate: vk::VertexInputRate,
    pub divisor: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Attribute {
    pub location: u32,
    pub binding: u32,
    pub format: vk::Format,
    pub offset: u32,
}

impl VertexInput {
    pub fn of_command(
        bindings: &[vk::VertexInputBindingDescription2EXT],
        attributes: &[vk::VertexInputAttributeDescription2EXT],
    ) -> Self {
        let binding = |it: &vk::VertexInputBindingDescription2EXT| {
            let divisor = if it.input_rate == vk::VertexInputRate::INSTANCE { it.divisor } else { 1 };
            VertexBinding { number: it.binding, stride: it.stride, rate: it.input_rate, divisor }
        };
        let attribute = |&vk::VertexInputAttributeDescription2EXT { location, binding, format, offset, .. }| {
            Attribute { location, binding, format, offset }
        };
        Self {
            bindings: bindings.iter().map(binding).collect(),
            attributes: attributes.iter().map(attribute).collect(),
        }
    }

    /// # Safety
    /// `info` was converted from the capture.
    pub(super) unsafe fn of_recipe(info: &vk::GraphicsPipelineCreateInfo) -> Option<Self> {
        let state = unsafe { info.p_vertex_input_state.as_ref() }?;
        let bindings = unsafe { array_at(state.p_vertex_binding_descriptions, state.vertex_binding_description_count) };
        let attributes =
            unsafe { array_at(state.p_vertex_attribute_descriptions, state.vertex_attribute_description_count) };
        let link = unsafe { find_in_chain::<vk::PipelineVertexInputDivisorStateCreateInfoKHR>(state.p_next) };
        let link = link.unwrap_or_default();
        let divisors = unsafe { array_at(link.p_vertex_binding_divisors, link.vertex_binding_divisor_count) };

        let binding = |it: &vk::VertexInputBindingDescription| {
            let divisor = divisors.iter().find(|given| given.binding == it.binding).map_or(1, |given| given.divisor);
            VertexBinding { number: it.binding, stride: it.stride, rate: it.input_rate, divisor }
        };
        let attribute = |&vk::VertexInputAttributeDescription { location, binding, format, offset }| Attribute {
            location,
            binding,
            format,
            offset,
        };
        let bindings = bindings.iter().map(binding).collect();
        Some(Self { bindings, attributes: attributes.iter().map(attribute).collect() })
    }

    pub(super) fn to_state(&self, arena: &Arena) -> vk::PipelineVertexInputStateCreateInfo<'static> {
        let mut bindings = Vec::new();
        let mut divisors = Vec::new();
        for &VertexBinding { number: binding, stride, rate, divisor } in &self.bindings {
            bindings.push(vk::VertexInputBindingDescription { binding, stride, input_rate: rate });
            if divisor != 1 {
                divisors.push(vk::VertexInputBindingDivisorDescriptionKHR { binding, divisor });
            }
        }
        let attribute = |&Attribute { location, binding, format, offset }| vk::VertexInputAttributeDescription {
            location,
            binding,
            format,
            offset,
        };
        let attributes: Vec<_> = self.attributes.iter().map(attribute).collect();
        let link = (!divisors.is_empty()).then(|| vk::PipelineVertexInputDivisorStateCreateInfoKHR {
            vertex_binding_divisor_count: divisors.len() as u32,
            p_vertex_binding_divisors: arena.keep(&divisors),
            ..Default::default()
        });
        vk::PipelineVertexInputStateCreateInfo {
            p_next: arena.keep(link.as_slice()).cast(),
            vertex_binding_description_count: bindings.len() as u32,
            p_vertex_binding_descriptions: arena.keep(&bindings),
            vertex_attribute_description_count: attributes.len() as u32,
            p_vertex_attribute_descriptions: arena.keep(&attributes),
            ..Default::default()
        }
    }
}
