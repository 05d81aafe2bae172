//! Pipelines and shader objects, as they were created.

use alloc::{collections::BTreeMap, rc::Rc, vec::Vec};

use super::{
    layouts::{Layouts, PipelineLayout},
    read_bytes,
    settings::{FRAGMENT_OUTPUT, FRAGMENT_SHADER, PRE_RASTERISATION, PipelineSettings, VERTEX_INPUT},
};
use crate::{
    Capture, Problem, ResourceId,
    api::vulkan::{self as vk, Call, VkGraphicsPipelineLibraryFlagsEXT as Parts},
    state::{Origin, Shader, Stage},
};

#[derive(Default)]
pub struct Pipeline {
    /// By stage.
    pub shaders: Vec<Shader>,
    pub layout: Option<Rc<PipelineLayout>>,
    pub settings: PipelineSettings,
    /// The parts of a graphics pipeline that it has, with those of its libraries.
    parts: Parts,
}

#[derive(Default)]
pub struct Pipelines {
    pub by_id: BTreeMap<ResourceId, Rc<Pipeline>>,
    pub shader_objects: BTreeMap<ResourceId, Shader>,
}

impl Pipelines {
    /// A pipeline with a fault keeps whatever could be read of it.
    pub fn create(&mut self, capture: &Capture, layouts: &Layouts, call: &Call) -> Result<(), Problem> {
        let mut pipeline = Pipeline::default();
        let (id, outcome) = match call {
            Call::VkCreateGraphicsPipelines(c) => {
                pipeline.layout = layouts.of_pipeline(c.create_info.layout).cloned();
                (c.pipeline, self.build_graphics(capture, c, &mut pipeline))
            }
            Call::VkCreateComputePipelines(c) => {
                pipeline.layout = layouts.of_pipeline(c.create_info.layout).cloned();
                (c.pipeline, pipeline.add_shader(capture, c.pipeline, &c.create_info.stage))
            }
            Call::VkCreateRayTracingPipelinesKHR(c) => {
                pipeline.layout = layouts.of_pipeline(c.create_info.layout).cloned();
                (c.pipeline, Ok(()))
            }
            Call::VkCreateShadersEXT(c) => {
                let info = &c.create_info;
                let shader = self.shader_objects.entry(c.shader).or_insert(shader(info.stage, c.shader, &info.p_name)?);
                return specialise(shader, capture, info.p_specialization_info.as_ref());
            }
            _ => return Ok(()),
        };
        self.by_id.insert(id, Rc::new(pipeline));
        outcome
    }

    fn build_graphics(
        &self,
        capture: &Capture,
        call: &vk::VkCreateGraphicsPipelines,
        pipeline: &mut Pipeline,
    ) -> Result<(), Problem> {
        let info = &call.create_info;
        let parts = own_parts(info);
        pipeline.parts = parts;
        let mut outcome = pipeline.settings.add(info, parts);
        for stage in info.p_stages.iter().filter(|it| parts.intersects(part_of(it.stage))) {
            outcome = outcome.and(pipeline.add_shader(capture, call.pipeline, stage));
        }
        for id in libraries(info) {
            match self.by_id.get(id) {
                Some(library) => pipeline.link(library),
                None => outcome = outcome.and(Err(Problem::Invalid("it links a library that the capture lacks"))),
            }
        }
        pipeline.shaders.sort_by_key(|shader| shader.stage);
        pipeline.shaders.dedup_by_key(|shader| shader.stage);
        let tessellates = pipeline.shaders.iter().any(|shader| shader.stage == Stage::TessEvaluation);
        pipeline.settings.finish(tessellates);
        outcome
    }
}

impl Pipeline {
    /// Code that is chained in place of a module goes by the ID of its pipeline.
    fn add_shader(
        &mut self,
        capture: &Capture,
        id: ResourceId,
        info: &vk::VkPipelineShaderStageCreateInfo,
    ) -> Result<(), Problem> {
        let mut shader = shader(info.stage, info.module.non_null().unwrap_or(id), &info.p_name)?;
        let outcome = specialise(&mut shader, capture, info.p_specialization_info.as_ref());
        self.shaders.push(shader);
        outcome
    }

    /// Each part comes from the first library that has it.
    fn link(&mut self, library: &Self) {
        let new_parts = Parts(library.parts.0 & !self.parts.0);
        if new_parts.0 == 0 {
            return;
        }
        self.parts = self.parts | new_parts;
        self.shaders.extend_from_slice(&library.shaders);
        self.settings.link(&library.settings, new_parts);
        self.layout = match (self.layout.take(), &library.layout) {
            (Some(own), Some(other)) => Some(own.joined(other)),
            (own, other) => own.or(other.clone()),
        };
    }
}

fn libraries(info: &vk::VkGraphicsPipelineCreateInfo) -> &[ResourceId] {
    info.next.find::<vk::VkPipelineLibraryCreateInfoKHR>().map_or(&[], |it| &it.p_libraries)
}

/// The parts that `info` itself describes. Unless it names them, a library or a linked pipeline describes none.
fn own_parts(info: &vk::VkGraphicsPipelineCreateInfo) -> Parts {
    if let Some(named) = info.next.find::<vk::VkGraphicsPipelineLibraryCreateInfoEXT>() {
        return named.flags;
    }
    let is_library = match info.next.find::<vk::VkPipelineCreateFlags2CreateInfo>() {
        Some(it) => it.flags.contains(vk::VkPipelineCreateFlags2::VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR),
        None => info.flags.contains(vk::VkPipelineCreateFlags::VK_PIPELINE_CREATE_LIBRARY_BIT_KHR),
    };
    if is_library || !libraries(info).is_empty() {
        Parts(0)
    } else {
        VERTEX_INPUT | PRE_RASTERISATION | FRAGMENT_SHADER | FRAGMENT_OUTPUT
    }
}

fn part_of(stage: vk::VkShaderStageFlags) -> Parts {
    if stage == vk::VkShaderStageFlags::VK_SHADER_STAGE_FRAGMENT_BIT { FRAGMENT_SHADER } else { PRE_RASTERISATION }
}

pub fn stages(flags: vk::VkShaderStageFlags) -> impl Iterator<Item = Stage> {
    use Stage::*;
    let by_bit = [Vertex, TessControl, TessEvaluation, Geometry, Fragment, Compute, Task, Mesh];
    (0..).zip(by_bit).filter(move |(bit, _)| flags.0 & 1 << bit != 0).map(|(_, stage)| stage)
}

pub fn stage(flags: vk::VkShaderStageFlags) -> Result<Stage, Problem> {
    stages(flags).next().ok_or(Problem::Invalid("a shader is for no known stage"))
}

fn shader(flags: vk::VkShaderStageFlags, resource: ResourceId, entry_point: &str) -> Result<Shader, Problem> {
    Ok(Shader { entry_point: Some(entry_point.into()), ..Shader::new(stage(flags)?, resource, Origin::default()) })
}

fn specialise(shader: &mut Shader, capture: &Capture, info: Option<&vk::VkSpecializationInfo>) -> Result<(), Problem> {
    let Some(info) = info else { return Ok(()) };
    let constants = Rc::make_mut(&mut shader.specialisation);
    let mut outcome = Ok(());
    for entry in &info.p_map_entries {
        let Some(blob) = info.p_data.slice(entry.offset.into(), entry.size.min(8)) else {
            outcome = Err(Problem::Invalid("a specialisation constant lies outside its data"));
            continue;
        };
        let bits = read_bytes(capture, blob)?.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        constants.insert(entry.constant_id, bits);
    }
    outcome
}
