//! The code that an edit puts in a shader's place.
//!
//! Soundness: it gets the checks and the rewriting of captured code. It also has the entry point that it is run by,
//! uses only descriptors that its layout has, and writes nothing that replay does not restore.

use std::rc::Rc;

use ash::vk::{self, DescriptorType as Type};
use rdc_core::{
    ResourceId,
    api::vulkan::{VkCreatePipelineLayout, VkCreateShadersEXT, VkPushConstantRange},
    state::Stage,
};
use rdc_replay::{FaultKind, Result, edits, fault, require};
use rdc_shader::{
    Entry, Kind, Language, Resource,
    spirv::{Module, addresses},
};

use super::{
    layouts::SetLayout,
    shaders::{Code, ShaderModule, ShaderObject},
    store::{Objects, if_present},
};
use crate::plan::{descriptors::descriptor_type, needs};

const STAGE_FLAGS: [(Stage, vk::ShaderStageFlags); 8] = [
    (Stage::Vertex, vk::ShaderStageFlags::VERTEX),
    (Stage::TessControl, vk::ShaderStageFlags::TESSELLATION_CONTROL),
    (Stage::TessEvaluation, vk::ShaderStageFlags::TESSELLATION_EVALUATION),
    (Stage::Geometry, vk::ShaderStageFlags::GEOMETRY),
    (Stage::Task, vk::ShaderStageFlags::TASK_EXT),
    (Stage::Mesh, vk::ShaderStageFlags::MESH_EXT),
    (Stage::Fragment, vk::ShaderStageFlags::FRAGMENT),
    (Stage::Compute, vk::ShaderStageFlags::COMPUTE),
];
/// As a module's header has them: the newest SPIR-V of Vulkan 1.2, and of later versions.
const SPIRV_1_5: u32 = 0x1_0500;
const SPIRV_1_6: u32 = 0x1_0600;

pub fn stage_of(flag: vk::ShaderStageFlags) -> Option<Stage> {
    STAGE_FLAGS.iter().find(|(_, known)| *known == flag).map(|&(stage, _)| stage)
}

pub struct EditedShader {
    code: Code,
    stage: Stage,
    pub(super) entry_point: String,
    pub(super) module: ShaderModule,
    /// Those that its entry point can reach.
    resources: Vec<Resource>,
}

impl EditedShader {
    pub fn new(objects: &mut Objects, stage: Stage, edit: &edits::Code) -> Result<Rc<Self>> {
        require!(edit.language == Language::Spirv, Unsupported, "Vulkan cannot run {}", edit.language.name());
        let module = Module::parse(&edit.bytes).map_err(|error| fault!(Invalid, "{error}"))?;
        let is_restored = !addresses::writes(module) || objects.addresses.are_written;
        require!(is_restored, Unsupported, "it writes through device addresses, and no captured shader does");
        objects
            .gpu
            .features
            .need_all(needs::of_module(module))
            .map_err(|need| fault!(Unsupported, "it needs {need}, which the device was not opened with"))?;

        let entry =
            Entry { stage: Some(stage), name: edit.entry_point.as_deref().map(String::from), ..Entry::default() };
        let entry_point = module.entry_point_name(&entry);
        let entry_point = entry_point.ok_or_else(|| fault!(Invalid, "it has no such entry point for its stage"))?;
        let mut resources = rdc_shader::reflect(Language::Spirv, &edit.bytes, &entry).resources;
        resources.retain(|resource| resource.is_used);

        let code = Code::of_module(objects, module).map_err(|fault| match fault.kind() {
            FaultKind::Unsupported => fault!(Unsupported, "it needs {fault}"),
            _ => fault,
        })?;
        let newest = if objects.gpu.properties.api_version < vk::API_VERSION_1_3 { SPIRV_1_5 } else { SPIRV_1_6 };
        require!(code.words[1] <= newest, Unsupported, "its version of SPIR-V is too new for this device");
        let module = ShaderModule::of_code(&objects.gpu, &code)?;
        Ok(Rc::new(Self { code, stage, entry_point, module, resources }))
    }

    pub fn reads_draw_index(&self) -> bool {
        self.module.reads_draw_index
    }

    /// The indices of the descriptor sets that must be bound for it.
    pub fn sets(&self) -> impl Iterator<Item = u32> {
        self.resources.iter().filter(|resource| resource.kind != Kind::PushConstants).map(|resource| resource.set)
    }

    /// Makes it into a shader object like `id`.
    pub fn object_like(&self, objects: &mut Objects, id: ResourceId) -> Result<ShaderObject> {
        let captured = &objects.definitions.get::<VkCreateShadersEXT>("shader", id)?.create_info;
        self.check_fit(objects, &captured.p_set_layouts, &captured.p_push_constant_ranges)?;
        let (made, _arena) =
            objects.with_own_arena(|objects| ShaderObject::new(objects, captured, &self.code, &self.entry_point));
        made
    }

    pub(super) fn check_layout(&self, objects: &mut Objects, id: ResourceId) -> Result<()> {
        let layout = &objects.definitions.get::<VkCreatePipelineLayout>("pipeline layout", id)?.create_info;
        self.check_fit(objects, &layout.p_set_layouts, &layout.p_push_constant_ranges)
    }

    fn check_fit(&self, objects: &mut Objects, sets: &[ResourceId], pushed: &[VkPushConstantRange]) -> Result<()> {
        let sees = |stages: u32| STAGE_FLAGS.iter().any(|(it, flag)| *it == self.stage && stages & flag.as_raw() != 0);
        for resource in &self.resources {
            if resource.kind == Kind::PushConstants {
                let has_range = pushed.iter().any(|range| sees(range.stage_flags.0));
                require!(has_range, Invalid, "it reads push constants, which its layout does not give this stage");
                continue;
            }
            let set = sets.get(resource.set as usize).copied().unwrap_or_default();
            let has_binding = if_present(objects.get::<SetLayout>(set))?.is_some_and(|layout| {
                layout.captured.bindings().any(|binding| {
                    Some(binding.number) == resource.binding
                        && sees(binding.stages.0)
                        && resource.count.unwrap_or(1) <= binding.count
                        && serves(descriptor_type(binding.kind), resource)
                })
            });
            let Resource { name, type_name, .. } = resource;
            let slot = resource.slot(rdc_core::Api::Vulkan);
            require!(has_binding, Invalid, "its layout has nothing for {type_name} {name}, at {slot}");
        }
        Ok(())
    }
}

/// Whether a shader can use such a descriptor as the resource.
fn serves(kind: Type, resource: &Resource) -> bool {
    let is_texture = resource.kind == Kind::Texture;
    let has_dimension = resource.texture.is_some_and(|texture| texture.dimension.is_some());
    match kind {
        Type::SAMPLER => resource.kind == Kind::Sampler,
        Type::COMBINED_IMAGE_SAMPLER => resource.kind == Kind::Sampler || (has_dimension && !resource.is_storage),
        Type::SAMPLED_IMAGE => has_dimension && !resource.is_storage,
        Type::STORAGE_IMAGE => has_dimension && resource.is_storage,
        Type::UNIFORM_TEXEL_BUFFER | Type::STORAGE_TEXEL_BUFFER | Type::INPUT_ATTACHMENT => {
            is_texture && !has_dimension
        }
        Type::UNIFORM_BUFFER | Type::UNIFORM_BUFFER_DYNAMIC | Type::INLINE_UNIFORM_BLOCK => {
            resource.kind == Kind::Constants
        }
        Type::STORAGE_BUFFER | Type::STORAGE_BUFFER_DYNAMIC => resource.kind == Kind::Buffer,
        _ => kind == Type::MUTABLE_EXT,
    }
}
