//! Pipelines. Only those that the frame binds are compiled, and all at once, on every core.
//!
//! Soundness: a recipe was converted by [`Lower`] and checked against the device's limits.

mod baking;
mod compiling;
mod fixed_state;
mod inspected;
mod lines;
mod variants;

use std::{cell::OnceCell, rc::Rc};

use ash::{prelude::VkResult, vk};
use rdc_core::{ResourceId, api::vulkan::*};
use rdc_replay::{Result, fault, require};

use self::compiling::compile;
pub use self::{
    baking::{
        Attribute, Baked, BakedPipelines, LackingStates, PassForRendering, StateValues, VertexBinding, VertexInput,
    },
    compiling::compile_all,
    fixed_state::Settings,
    inspected::Inspected,
    lines::line_width,
    variants::{Replacement, ShaderKey, VariantMaker, Variants},
};
use super::{
    converted_vertices::Convertible,
    lower::{Lower, Resolve},
    render_pass::RenderPass,
    shaders::ShaderModule,
    store::{Object, Objects},
};
use crate::{
    driver::{Gpu, Owned, find_in_chain, formats},
    plan::needs,
};

/// The most libraries within libraries.
const DEEPEST: usize = 16;

#[derive(Clone, Copy)]
enum Recipe {
    Graphics(vk::GraphicsPipelineCreateInfo<'static>),
    Compute(vk::ComputePipelineCreateInfo<'static>),
}

impl Recipe {
    fn compile(self, device: &ash::Device) -> VkResult<vk::Pipeline> {
        let cache = vk::PipelineCache::null();
        let made = match self {
            Self::Graphics(info) => unsafe { device.create_graphics_pipelines(cache, &[info], None) },
            Self::Compute(info) => unsafe { device.create_compute_pipelines(cache, &[info], None) },
        };
        made.map(|pipelines| pipelines[0]).map_err(|(_, error)| error)
    }
}

pub struct Pipeline {
    pub id: ResourceId,
    recipe: Recipe,
    handle: OnceCell<Owned<vk::Pipeline>>,
    libraries: Vec<Rc<Pipeline>>,
    /// How many levels of libraries it has. It is compiled after all that have fewer.
    depth: usize,
    pub reads_draw_index: bool,
    /// It is never compiled or bound: see [`baking`].
    pub is_template: bool,
    /// What was added to its template, if it has one.
    baked: Option<Baked>,
    /// Only a variant has one. The recipe of any other lies in the arena of [`Objects`].
    _backing: Option<variants::Backing>,
}

impl Pipeline {
    /// The handle is null until [`compile_all`] has run.
    pub fn handle(&self) -> vk::Pipeline {
        self.handle.get().map(|handle| **handle).unwrap_or_default()
    }

    pub fn bind_point(&self) -> vk::PipelineBindPoint {
        match self.recipe {
            Recipe::Graphics(_) => vk::PipelineBindPoint::GRAPHICS,
            Recipe::Compute(_) => vk::PipelineBindPoint::COMPUTE,
        }
    }

    fn new(id: ResourceId, recipe: Recipe) -> Self {
        Self {
            id,
            recipe,
            handle: OnceCell::new(),
            libraries: Vec::new(),
            depth: 0,
            reads_draw_index: false,
            is_template: false,
            baked: None,
            _backing: None,
        }
    }

    fn graphics(objects: &mut Objects, id: ResourceId, captured: &VkGraphicsPipelineCreateInfo) -> Result<Self> {
        check_state(objects, captured)?;
        let mut reads_draw_index = false;
        for stage in &captured.p_stages {
            reads_draw_index |= ShaderModule::of_stage(objects, stage)?.reads_draw_index;
        }
        let mut libraries = Vec::new();
        if let Some(list) = captured.next.find::<VkPipelineLibraryCreateInfoKHR>() {
            for &library in &list.p_libraries {
                libraries.push(objects.get::<Self>(library)?);
            }
        }
        reads_draw_index |= libraries.iter().any(|library| library.reads_draw_index);

        let info = captured.lower(objects)?;
        if let Some(state) = &captured.p_multisample_state
            && let Some(mask) = state.p_sample_mask
            && let Some(live) = unsafe { info.p_multisample_state.cast_mut().as_mut() }
        {
            let mask = formats::sample_mask(&objects.gpu, state.rasterization_samples.0, mask);
            live.p_sample_mask = objects.arena.keep(&[mask, u32::MAX]);
        }
        unsafe { fixed_state::keep_stencil_state(objects, &info) };
        let depth = libraries.iter().map(|library| library.depth + 1).max().unwrap_or(0);
        require!(depth <= DEEPEST, Invalid, "pipeline {id} has libraries more than {DEEPEST} deep");
        let pipeline = Self { libraries, depth, reads_draw_index, ..Self::new(id, Recipe::Graphics(info)) };
        let is_template = pipeline.needs_baking(objects);
        if !is_template {
            unsafe { lines::drop_lacking_modes(objects, &info) };
        }
        Ok(Self { is_template, ..pipeline })
    }

    /// Fills in the handles of its libraries, which have been compiled by now.
    fn link_libraries(&self) {
        if let Recipe::Graphics(info) = self.recipe
            && let Some(list) = unsafe { find_in_chain::<vk::PipelineLibraryCreateInfoKHR>(info.p_next) }
        {
            for (index, library) in self.libraries.iter().enumerate().take(list.library_count as usize) {
                unsafe { list.p_libraries.cast_mut().add(index).write(library.handle()) };
            }
        }
    }
}

impl Object for Pipeline {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        if let Some(call) = objects.definitions.find::<VkCreateComputePipelines>(id) {
            return Ok(Self::new(id, Recipe::Compute(call.create_info.lower(objects)?)));
        }
        let call = objects.definitions.get::<VkCreateGraphicsPipelines>("pipeline", id)?;
        Self::graphics(objects, id, &call.create_info)
    }
}

/// Only libraries are named in other structures, and `link_libraries` mends their handles.
impl Resolve for vk::Pipeline {
    fn resolve(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        Ok(objects.get::<Pipeline>(id)?.handle())
    }
}

fn check_state(objects: &mut Objects, captured: &VkGraphicsPipelineCreateInfo) -> Result<()> {
    if let Some(pass) = captured.render_pass.non_null() {
        let subpasses = objects.get::<RenderPass>(pass)?.subpasses().len();
        require!((captured.subpass as usize) < subpasses, Invalid, "a pipeline is for a subpass that its pass lacks");
    }
    let gpu = &objects.gpu;
    if let Some(input) = &captured.p_vertex_input_state {
        for binding in &input.p_vertex_binding_descriptions {
            check_vertex_binding(gpu, binding.binding)?;
        }
        for attribute in &input.p_vertex_attribute_descriptions {
            check_vertex_attribute(gpu, attribute.location, attribute.binding, attribute.format)?;
        }
    }

    let viewports = captured.p_viewport_state.as_ref().map_or(0, |state| state.viewport_count.max(state.scissor_count));
    let blended = captured.p_color_blend_state.as_ref().map_or(0, |state| state.p_attachments.len());
    if viewports > gpu.limits().max_viewports || blended > gpu.limits().max_color_attachments as usize {
        return Err(fault!(Unsupported, "a pipeline with {viewports} viewports and {blended} colour attachments"));
    }
    needs::portability::check_pipeline(&gpu.features.subset, captured)?;
    gpu.features.need_all(needs::of_fixed_state(captured))
}

pub fn check_vertex_binding(gpu: &Gpu, binding: u32) -> Result<()> {
    let most = gpu.limits().max_vertex_input_bindings;
    require!(binding < most, Unsupported, "more than {most} vertex buffers");
    Ok(())
}

pub fn check_vertex_attribute(gpu: &Gpu, location: u32, binding: u32, format: VkFormat) -> Result<()> {
    let most = gpu.limits().max_vertex_input_attributes;
    require!(location < most, Unsupported, "more than {most} vertex attributes");
    let live = vk::Format::from_raw(format.0.cast_signed());
    require!(
        formats::is_vertex_format(gpu, live) || Convertible::new(live).is_some(),
        Unsupported,
        "vertex attributes of {format}"
    );
    check_vertex_binding(gpu, binding)
}
