//! Pipelines. Only those that the frame binds are compiled, and all at once, on every core.

use std::{
    cell::OnceCell,
    rc::Rc,
    sync::{
        atomic::{AtomicUsize, Ordering},
        mpsc,
    },
    thread,
};

use ash::{prelude::VkResult, vk};
use rdc_core::{ResourceId, api::vulkan::*};

use super::{
    device::{Gpu, Owned},
    fault::{Fault, Result, check, missing},
    lower::{Lower, find},
    objects::{Objects, Resolve},
    render_pass::RenderPass,
    shaders::Module,
};

/// Libraries within libraries.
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
        made.map(|made| made[0]).map_err(|(_, error)| error)
    }
}

pub struct Pipeline {
    id: ResourceId,
    recipe: Recipe,
    handle: OnceCell<Owned<vk::Pipeline>>,
    libraries: Vec<Rc<Pipeline>>,
    /// It is compiled after all that are less deep.
    depth: usize,
    pub reads_draw_index: bool,
}

impl Pipeline {
    pub fn handle(&self) -> vk::Pipeline {
        self.handle.get().map(|handle| **handle).unwrap_or_default()
    }

    pub fn is_compute(&self) -> bool {
        matches!(self.recipe, Recipe::Compute(_))
    }

    /// Its libraries have been compiled by now.
    fn linked_recipe(&self) -> Recipe {
        if let Recipe::Graphics(info) = self.recipe
            && let Some(list) = unsafe { find::<vk::PipelineLibraryCreateInfoKHR>(info.p_next) }
        {
            for (at, library) in self.libraries.iter().enumerate().take(list.library_count as usize) {
                unsafe { list.p_libraries.cast_mut().add(at).write(library.handle()) };
            }
        }
        self.recipe
    }
}

impl Pipeline {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        let (mut reads_draw_index, mut libraries) = (false, Vec::new());
        let recipe = if let Some(call) = objects.defined.find::<VkCreateComputePipelines>(id) {
            Recipe::Compute(call.create_info.lower(objects)?)
        } else {
            let captured = &objects.defined.get::<VkCreateGraphicsPipelines>("pipeline", id)?.create_info;
            check_state(objects, captured)?;
            for stage in &captured.p_stages {
                reads_draw_index |= Module::of(objects, stage)?.reads_draw_index;
            }
            for &library in
                captured.next.find::<VkPipelineLibraryCreateInfoKHR>().iter().flat_map(|all| &all.p_libraries)
            {
                libraries.push(objects.pipeline(library)?);
            }
            let info = captured.lower(objects)?;
            if let Some(state) = &captured.p_multisample_state
                && let Some(mask) = state.p_sample_mask
                && let Some(live) = unsafe { info.p_multisample_state.cast_mut().as_mut() }
            {
                live.p_sample_mask = objects.keep(&[objects.gpu.sample_mask(state.rasterization_samples.0, mask), !0]);
            }
            Recipe::Graphics(info)
        };
        reads_draw_index |= libraries.iter().any(|library| library.reads_draw_index);
        let depth = libraries.iter().map(|library| library.depth + 1).max().unwrap_or(0);
        check!(depth <= DEEPEST, "pipeline {id} has libraries more than {DEEPEST} deep");
        Ok(Self { id, recipe, handle: OnceCell::new(), libraries, depth, reads_draw_index })
    }
}

fn check_state(objects: &mut Objects, captured: &VkGraphicsPipelineCreateInfo) -> Result<()> {
    if let Some(pass) = captured.render_pass.non_null() {
        let subpasses = objects.get::<RenderPass>(pass)?.subpasses().len();
        check!((captured.subpass as usize) < subpasses, "a pipeline is for a subpass that its pass lacks");
    }
    let gpu = &objects.gpu;
    if let Some(input) = &captured.p_vertex_input_state {
        input.p_vertex_binding_descriptions.iter().try_for_each(|one| check_vertex_binding(gpu, one.binding))?;
        for one in &input.p_vertex_attribute_descriptions {
            check_attribute(gpu, one.location, one.binding, one.format)?;
        }
    }
    let viewports = captured.p_viewport_state.as_ref().map_or(0, |state| state.viewport_count.max(state.scissor_count));
    let blended = captured.p_color_blend_state.as_ref().map_or(0, |state| state.p_attachments.len());
    if viewports > gpu.limits().max_viewports || blended > gpu.limits().max_color_attachments as usize {
        return Err(missing!("a pipeline with {viewports} viewports and {blended} colour attachments"));
    }
    let (raster, depth) = (captured.p_rasterization_state.as_ref(), captured.p_depth_stencil_state.as_ref());
    let uses = [
        ("depthClamp", raster.is_some_and(|state| state.depth_clamp_enable != 0)),
        ("fillModeNonSolid", raster.is_some_and(|state| state.polygon_mode.0 != 0)),
        ("depthBounds", depth.is_some_and(|state| state.depth_bounds_test_enable != 0)),
        ("logicOp", captured.p_color_blend_state.as_ref().is_some_and(|state| state.logic_op_enable != 0)),
    ];
    uses.iter().filter(|(_, is_used)| *is_used).try_for_each(|(feature, _)| objects.gpu.features.need(feature))
}

pub fn check_vertex_binding(gpu: &Gpu, binding: u32) -> Result<()> {
    let most = gpu.limits().max_vertex_input_bindings;
    if binding < most { Ok(()) } else { Err(missing!("more than {most} vertex buffers")) }
}

pub fn check_attribute(gpu: &Gpu, location: u32, binding: u32, format: VkFormat) -> Result<()> {
    let most = gpu.limits().max_vertex_input_attributes;
    if location >= most {
        return Err(missing!("more than {most} vertex attributes"));
    }
    let offered = gpu.format_features(vk::Format::from_raw(format.0.cast_signed())).buffer_features;
    if !offered.contains(vk::FormatFeatureFlags::VERTEX_BUFFER) {
        return Err(missing!("vertex attributes of {format}"));
    }
    check_vertex_binding(gpu, binding)
}

/// Only libraries are named in other structures. Their handles are filled in once they are compiled.
impl Resolve for vk::Pipeline {
    fn resolve(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        objects.pipeline(id).map(|library| library.handle())
    }
}

impl Objects {
    /// It has no handle until [`Objects::compile`].
    pub fn pipeline(&mut self, id: ResourceId) -> Result<Rc<Pipeline>> {
        let create = |objects: &mut Self| {
            Pipeline::create(objects, id).map(Rc::new).inspect(|made| objects.pipelines.push(made.clone()))
        };
        self.get_or(id, create).map(Rc::unwrap_or_clone)
    }

    /// Compiles the pipelines that the frame binds while `meanwhile` runs, and says which of them failed.
    pub fn compile<T>(&self, meanwhile: impl FnOnce() -> T) -> (T, Vec<Fault>) {
        let (outcome, mut failed) = self.compile_at(0, meanwhile);
        for depth in 1..=DEEPEST {
            if failed.is_empty() {
                failed = self.compile_at(depth, || ()).1;
            }
        }
        (outcome, failed)
    }

    fn compile_at<T>(&self, depth: usize, meanwhile: impl FnOnce() -> T) -> (T, Vec<Fault>) {
        let pipelines: Vec<_> = self.pipelines.iter().filter(|pipeline| pipeline.depth == depth).collect();
        let recipes: Vec<_> = pipelines.iter().map(|pipeline| pipeline.linked_recipe()).collect();
        let (device, next, (send, compiled)) = (&**self.gpu, AtomicUsize::new(0), mpsc::channel());
        let work = |send: mpsc::Sender<_>| {
            let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            turns.map_while(|at| Some((at, recipes.get(at)?.compile(device)))).try_for_each(|made| send.send(made))
        };
        thread::scope(|scope| {
            let threads = thread::available_parallelism().map_or(1, usize::from).min(recipes.len());
            for send in vec![send; threads] {
                // Shader compilers recurse deeply.
                let thread = thread::Builder::new().stack_size(16 << 20).spawn_scoped(scope, || work(send));
                thread.expect("a thread can be started");
            }
            let (outcome, mut failed) = (meanwhile(), Vec::new());
            for (done, (at, made)) in (0..).zip(compiled) {
                self.journal.progress(done, recipes.len() as u64);
                match self.gpu.own(made) {
                    Ok(handle) => _ = pipelines[at].handle.set(handle),
                    Err(fault) => failed.push(missing!("pipeline {}, for which {fault}", pipelines[at].id)),
                }
            }
            (outcome, failed)
        })
    }
}
