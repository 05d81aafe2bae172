//! Pipelines and shader objects, as they were created.

use alloc::{collections::BTreeMap, rc::Rc, vec::Vec};

use super::{Fixed, settings};
use crate::{
    Capture, ResourceId,
    api::vulkan::{self as vk, Call, VkDynamicState, VkVertexInputRate},
    format::Format,
    state::{Attribute, Origin, Setting, Settings, Shader, Stage, slots},
};

#[derive(Default)]
pub struct Pipeline {
    pub shaders: Vec<Shader>,
    pub layout: ResourceId,
    /// Those that are not dynamic.
    pub settings: Settings,
    pub dynamic: Vec<Setting>,
    /// `None` where it is dynamic.
    pub topology: Option<vk::VkPrimitiveTopology>,
    pub input: Option<Rc<Input>>,
    pub has_dynamic_strides: bool,
}

pub struct Input {
    pub attributes: Vec<Attribute>,
    /// By slot.
    pub strides: BTreeMap<u32, u32>,
}

/// The fixed and the dynamic form have the same fields, but for the divisor.
macro_rules! input {
    ($info:expr, $origin:expr, $divisor:expr) => {{
        let buffers =
            &$info.p_vertex_binding_descriptions[..$info.p_vertex_binding_descriptions.len().min(slots(0).len())];
        let attributes = $info.p_vertex_attribute_descriptions.iter().take(slots(0).len()).map(|it| {
            let buffer = buffers.iter().find(|buffer| buffer.binding == it.binding);
            let instanced =
                buffer.filter(|buffer| buffer.input_rate == VkVertexInputRate::VK_VERTEX_INPUT_RATE_INSTANCE);
            Attribute {
                location: it.location,
                name: None,
                slot: it.binding,
                offset: it.offset,
                format: Format::from_vulkan(it.format.0),
                divisor: instanced.map($divisor),
                constant: None,
                origin: $origin,
            }
        });
        let mut attributes: Vec<_> = attributes.collect();
        attributes.sort_by_key(|attribute| attribute.location);
        Input {
            attributes,
            strides: buffers.iter().map(|buffer| (buffer.binding.min(slots(0).end), buffer.stride)).collect(),
        }
    }};
}

impl Input {
    pub fn dynamic(call: &vk::VkCmdSetVertexInputEXT, origin: Origin) -> Self {
        input!(call, origin, |buffer| buffer.divisor)
    }

    fn fixed(info: &vk::VkPipelineVertexInputStateCreateInfo) -> Self {
        let divisors = info.next.find::<vk::VkPipelineVertexInputDivisorStateCreateInfo>();
        let divisor = |slot| divisors?.p_vertex_binding_divisors.iter().find(|it| it.binding == slot);
        input!(info, Origin::default(), |buffer| divisor(buffer.binding).map_or(1, |it| it.divisor))
    }
}

pub fn stages(flags: vk::VkShaderStageFlags) -> impl Iterator<Item = Stage> {
    use Stage::*;
    let by_bit = [Vertex, TessControl, TessEvaluation, Geometry, Fragment, Compute, Task, Mesh];
    (0..).zip(by_bit).filter(move |(bit, _)| flags.0 & 1 << bit != 0).map(|(_, stage)| stage)
}

pub fn create(fixed: &mut Fixed, capture: &Capture, call: &Call) {
    let shaders = |pipeline, stages: &[vk::VkPipelineShaderStageCreateInfo]| -> Vec<_> {
        let shader = |it: &vk::VkPipelineShaderStageCreateInfo| {
            shader(
                capture,
                it.stage,
                it.module.non_null().unwrap_or(pipeline),
                &it.p_name,
                it.p_specialization_info.as_ref(),
            )
        };
        stages.iter().filter_map(shader).collect()
    };
    let (id, pipeline) = match call {
        Call::VkCreateGraphicsPipelines(c) => {
            (c.pipeline, graphics(fixed, &c.create_info, shaders(c.pipeline, &c.create_info.p_stages)))
        }
        Call::VkCreateComputePipelines(c) => {
            let shaders = shaders(c.pipeline, core::slice::from_ref(&c.create_info.stage));
            (c.pipeline, Pipeline { shaders, layout: c.create_info.layout, ..Pipeline::default() })
        }
        Call::VkCreateRayTracingPipelinesKHR(c) => {
            (c.pipeline, Pipeline { layout: c.create_info.layout, ..Pipeline::default() })
        }
        Call::VkCreateShadersEXT(c) => {
            let info = &c.create_info;
            let shader = shader(capture, info.stage, c.shader, &info.p_name, info.p_specialization_info.as_ref());
            return fixed.shader_objects.extend(shader.map(|shader| (c.shader, shader)));
        }
        _ => return,
    };
    fixed.pipelines.insert(id, pipeline);
}

fn shader(
    capture: &Capture,
    stage: vk::VkShaderStageFlags,
    resource: ResourceId,
    entry_point: &str,
    constants: Option<&vk::VkSpecializationInfo>,
) -> Option<Shader> {
    let values = constants.iter().flat_map(|info| info.p_map_entries.iter().map(|entry| (info.p_data, entry)));
    let values = values.filter_map(|(data, entry)| {
        let bytes = capture.bytes(data.slice(entry.offset.into(), entry.size.min(8))?).ok()?;
        Some((entry.constant_id, bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))))
    });
    let plain = Shader::new(stages(stage).next()?, resource, Origin::default());
    Some(Shader { entry_point: Some(entry_point.into()), specialisation: Rc::new(values.collect()), ..plain })
}

fn graphics(fixed: &Fixed, info: &vk::VkGraphicsPipelineCreateInfo, shaders: Vec<Shader>) -> Pipeline {
    let dynamic = info.p_dynamic_state.as_ref().map_or(&[][..], |state| &state.p_dynamic_states);
    let is_fixed = |state| !dynamic.contains(&state);
    let assembly =
        info.p_input_assembly_state.as_ref().filter(|_| is_fixed(VkDynamicState::VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY));
    let input =
        info.p_vertex_input_state.as_ref().filter(|_| is_fixed(VkDynamicState::VK_DYNAMIC_STATE_VERTEX_INPUT_EXT));
    let mut pipeline = Pipeline {
        shaders,
        layout: info.layout,
        settings: Settings::default(),
        dynamic: dynamic.iter().flat_map(|&state| settings::governed(state)).copied().collect(),
        topology: assembly.map(|state| state.topology),
        input: input.map(|state| Rc::new(Input::fixed(state))),
        has_dynamic_strides: !is_fixed(VkDynamicState::VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE),
    };
    settings::create(&mut pipeline.settings.by(Origin::default()), info);

    // A pipeline has four parts, so no more libraries than that.
    let libraries = info.next.find::<vk::VkPipelineLibraryCreateInfoKHR>().into_iter().flat_map(|it| &it.p_libraries);
    for library in libraries.take(4).filter_map(|id| fixed.pipelines.get(id)) {
        pipeline.shaders.extend_from_slice(&library.shaders);
        pipeline.layout = pipeline.layout.non_null().unwrap_or(library.layout);
        pipeline.settings.by(Origin::default()).copy(&library.settings);
        pipeline.dynamic.extend(&library.dynamic);
        pipeline.topology = library.topology.or(pipeline.topology);
        pipeline.input = library.input.clone().or(pipeline.input);
        pipeline.has_dynamic_strides |= library.has_dynamic_strides;
    }
    pipeline.shaders.sort_by_key(|shader| shader.stage);
    pipeline.shaders.dedup_by_key(|shader| shader.stage);
    pipeline.dynamic.sort_unstable();
    pipeline.dynamic.dedup();
    pipeline.settings.retain(|setting| !pipeline.dynamic.contains(&setting));
    pipeline
}
