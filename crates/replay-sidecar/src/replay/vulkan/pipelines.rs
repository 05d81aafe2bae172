//! Shaders and pipelines. Only those that the frame binds are compiled, and all at once, on every core.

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
use rdc_core::{Blob, ResourceId, api::vulkan::*};

use super::{
    device::{Destroy, Gpu, Owned},
    fault::{Fault, Result, check, invalid, missing},
    lower::Lower,
    objects::{Object, Objects, Resolve},
    render_pass::RenderPass,
};

/// SPIR-V capabilities, with the features that they need.
const CAPABILITIES: &[(u32, &str)] = &[
    (2, "geometryShader"),
    (3, "tessellationShader"),
    (9, "shaderFloat16"),
    (10, "shaderFloat64"),
    (11, "shaderInt64"),
    (12, "shaderBufferInt64Atomics"),
    (22, "shaderInt16"),
    (27, "shaderStorageImageMultisample"),
    (33, "shaderCullDistance"),
    (39, "shaderInt8"),
    (42, "shaderResourceMinLod"),
    (53, "transformFeedback"),
    (4422, "primitiveFragmentShadingRate"),
    (4433, "storageBuffer16BitAccess"),
    (4436, "storageInputOutput16"),
    (4448, "storageBuffer8BitAccess"),
    (4472, "rayQuery"),
    (5283, "meshShader"),
    (5284, "fragmentShaderBarycentric"),
    (5302, "runtimeDescriptorArray"),
    (5345, "vulkanMemoryModel"),
    (5378, "fragmentShaderPixelInterlock"),
];
const PHYSICAL_ADDRESSES: u32 = 5347;

/// Checks that the device can run some SPIR-V, and says whether it reads `gl_DrawID`.
fn inspect(objects: &Objects, mut words: &[u32]) -> Result<bool> {
    const MAGIC: u32 = 0x0723_0203;
    const CAPABILITY: u32 = 2 << 16 | 17;
    const DRAW_INDEX: [u32; 2] = [11, 4426];
    check!(words.split_off(..5).is_some_and(|header| header[0] == MAGIC), "a shader is not SPIR-V");
    let mut reads_draw_index = false;
    while let Some(&first) = words.first() {
        let instruction = words.split_off(..(first >> 16) as usize).filter(|instruction| !instruction.is_empty());
        match *instruction.ok_or_else(|| invalid!("a shader's SPIR-V is damaged"))? {
            [CAPABILITY, PHYSICAL_ADDRESSES] if !objects.keeps_addresses => {
                return Err(missing!("the captured buffer device addresses, which only the same GPU can restore"));
            }
            [CAPABILITY, capability] => {
                let needed = CAPABILITIES.iter().find(|known| known.0 == capability);
                needed.map_or(Ok(()), |(_, feature)| objects.gpu.features.need(feature))?;
            }
            ref other => reads_draw_index |= matches!(first as u16, 71 | 72) && other.ends_with(&DRAW_INDEX),
        }
    }
    Ok(reads_draw_index)
}

fn words(objects: &Objects, code: Blob) -> Result<Vec<u32>> {
    Ok(objects.capture.bytes(code)?.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect())
}

struct Module {
    handle: Owned<vk::ShaderModule>,
    reads_draw_index: bool,
}

impl Module {
    fn new(objects: &Objects, code: Blob) -> Result<Self> {
        let words = words(objects, code)?;
        let (reads_draw_index, info) = (inspect(objects, &words)?, vk::ShaderModuleCreateInfo::default().code(&words));
        Ok(Self {
            handle: objects.gpu.own(unsafe { objects.gpu.create_shader_module(&info, None) })?,
            reads_draw_index,
        })
    }

    /// A stage's code can be in its chain, with no ID of its own. The code's place in the stream then serves as one.
    fn of(objects: &mut Objects, stage: &VkPipelineShaderStageCreateInfo) -> Result<Rc<Self>> {
        match stage.next.find::<VkShaderModuleCreateInfo>().filter(|_| stage.module.is_null()) {
            Some(inline) => {
                objects.get_or(ResourceId(!inline.p_code.offset), |objects| Self::new(objects, inline.p_code))
            }
            None => objects.get(stage.module),
        }
    }
}

impl Object for Module {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        Self::new(objects, objects.defined.get::<VkCreateShaderModule>("shader module", id)?.create_info.p_code)
    }
}

impl Lower for VkPipelineShaderStageCreateInfo {
    type Live = vk::PipelineShaderStageCreateInfo<'static>;

    fn lower(&self, objects: &mut Objects) -> Result<Self::Live> {
        if let Some(constants) = &self.p_specialization_info {
            let is_inside =
                |entry: &VkSpecializationMapEntry| constants.p_data.slice(entry.offset.into(), entry.size).is_some();
            check!(constants.p_map_entries.iter().all(is_inside), "a specialisation constant lies outside its data");
        }
        Ok(vk::PipelineShaderStageCreateInfo {
            p_next: objects.chain(&self.next)?.cast(),
            flags: vk::PipelineShaderStageCreateFlags::from_raw(self.flags.0),
            stage: self.stage.lower(objects)?,
            module: *Module::of(objects, self)?.handle,
            p_name: objects.text(&self.p_name),
            p_specialization_info: objects.array(self.p_specialization_info.as_slice())?,
            ..Default::default()
        })
    }
}

pub struct ShaderObject {
    pub handle: Owned<vk::ShaderEXT>,
    pub reads_draw_index: bool,
}

impl Object for ShaderObject {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        let captured = &objects.defined.get::<VkCreateShadersEXT>("shader", id)?.create_info;
        let reads_draw_index = inspect(objects, &words(objects, captured.p_code)?)?;
        let (mut info, mut handle) = (captured.lower(objects)?, vk::ShaderEXT::null());
        // The capture has them one by one.
        info.flags &= !vk::ShaderCreateFlagsEXT::LINK_STAGE;
        let create: vk::PFN_vkCreateShadersEXT = unsafe { objects.gpu.function("vkCreateShadersEXT") }?;
        let outcome = unsafe { create(objects.gpu.handle(), 1, &info, std::ptr::null(), &mut handle) };
        Ok(Self { handle: objects.gpu.own(outcome.result_with_success(handle))?, reads_draw_index })
    }
}

impl Destroy for vk::ShaderEXT {
    unsafe fn destroy(self, gpu: &Gpu) {
        if let Ok(destroy) = unsafe { gpu.function::<vk::PFN_vkDestroyShaderEXT>("vkDestroyShaderEXT") } {
            unsafe { destroy(gpu.handle(), self, std::ptr::null()) };
        }
    }
}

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
    pub is_queued: std::cell::Cell<bool>,
    pub reads_draw_index: bool,
}

impl Pipeline {
    pub fn handle(&self) -> vk::Pipeline {
        self.handle.get().map(|handle| **handle).unwrap_or_default()
    }

    pub fn is_compute(&self) -> bool {
        matches!(self.recipe, Recipe::Compute(_))
    }

    fn finish(&self, gpu: &Rc<Gpu>, made: VkResult<vk::Pipeline>) -> Result<()> {
        let handle = gpu.own(made).map_err(|fault| missing!("pipeline {}: {fault}", self.id))?;
        self.handle.get_or_init(|| handle);
        Ok(())
    }
}

impl Object for Pipeline {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        let mut reads_draw_index = false;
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
                reads_draw_index |= objects.get::<Self>(library)?.reads_draw_index;
            }
            Recipe::Graphics(captured.lower(objects)?)
        };
        Ok(Self { id, recipe, handle: OnceCell::new(), is_queued: false.into(), reads_draw_index })
    }
}

fn check_state(objects: &mut Objects, captured: &VkGraphicsPipelineCreateInfo) -> Result<()> {
    if let Some(pass) = captured.render_pass.non_null() {
        let subpasses = objects.get::<RenderPass>(pass)?.subpasses().len();
        check!((captured.subpass as usize) < subpasses, "a pipeline is for a subpass that its pass lacks");
    }
    let (raster, depth) = (captured.p_rasterization_state.as_ref(), captured.p_depth_stencil_state.as_ref());
    let uses = [
        ("depthClamp", raster.is_some_and(|state| state.depth_clamp_enable != 0)),
        ("fillModeNonSolid", raster.is_some_and(|state| state.polygon_mode.0 != 0)),
        ("depthBounds", depth.is_some_and(|state| state.depth_bounds_test_enable != 0)),
        ("logicOp", captured.p_color_blend_state.as_ref().is_some_and(|state| state.logic_op_enable != 0)),
        ("multiViewport", captured.p_viewport_state.as_ref().is_some_and(|state| state.viewport_count > 1)),
    ];
    uses.iter().filter(|(_, is_used)| *is_used).try_for_each(|(feature, _)| objects.gpu.features.need(feature))
}

/// Only libraries are named in other structures, and those cannot wait.
impl Resolve for vk::Pipeline {
    fn resolve(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        let library = objects.get::<Pipeline>(id)?;
        if library.handle.get().is_none() {
            library.finish(&objects.gpu, library.recipe.compile(&objects.gpu))?;
        }
        Ok(library.handle())
    }
}

impl Objects {
    /// Compiles the pipelines that the frame binds while `meanwhile` runs, and says which of them failed.
    pub fn compile<T>(&self, meanwhile: impl FnOnce() -> T) -> (T, Vec<Fault>) {
        let recipes: Vec<_> = self.uncompiled.iter().map(|pipeline| pipeline.recipe).collect();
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
            let outcome = meanwhile();
            let failed = (0..).zip(compiled).filter_map(|(done, (at, made))| {
                self.journal.pulse(done, recipes.len() as u64);
                self.uncompiled[at].finish(&self.gpu, made).err()
            });
            (outcome, failed.collect())
        })
    }
}
