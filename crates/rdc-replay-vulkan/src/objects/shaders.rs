//! Shader modules and shader objects, and what their SPIR-V asks of the device.
//!
//! Soundness: the driver sees only SPIR-V whose instructions have sound lengths, and whose known capabilities it has.
//! The code is not validated further, which is one reason why replay runs in a process of its own.

use std::{ptr, rc::Rc};

use ash::vk;
use rdc_core::{Blob, ResourceId, api::vulkan::*};
use rdc_replay::{Result, fault, require};
use rdc_shader::spirv::{BuiltIn, Capability, Module};

use super::{
    lower::{self, Lower},
    store::{Key, Object, Objects},
};
use crate::{
    driver::{Gpu, Owned},
    plan::needs,
};

/// SPIR-V that this device can run.
pub(super) struct Code {
    pub words: Vec<u32>,
    reads_draw_index: bool,
}

impl Code {
    fn adapt(objects: &mut Objects, captured: Blob) -> Result<Self> {
        let bytes = objects.capture.bytes(captured)?;
        Self::of_module(objects, Module::parse(&bytes).map_err(|error| fault!(Invalid, "{error}"))?)
    }

    pub fn of_module(objects: &mut Objects, module: Module) -> Result<Self> {
        let Objects { gpu, definitions, cursor, addresses, .. } = objects;
        gpu.features.need_all(needs::of_module(module))?;
        needs::portability::check_module(&gpu.features.subset, module)?;
        let has_addresses = module.capabilities().any(|used| used == Capability::PhysicalStorageBufferAddresses);
        let words =
            if has_addresses { addresses.adapt_shader(gpu, definitions, cursor, module)? } else { module.to_words() };
        Ok(Self { words, reads_draw_index: module.declares_built_in(BuiltIn::DrawIndex) })
    }
}

pub struct ShaderModule {
    pub(super) handle: Owned<vk::ShaderModule>,
    pub reads_draw_index: bool,
}

impl ShaderModule {
    /// The module that a stage names, or one for the code in the stage's chain.
    pub fn of_stage(objects: &mut Objects, stage: &VkPipelineShaderStageCreateInfo) -> Result<Rc<Self>> {
        match stage.next.find::<VkShaderModuleCreateInfo>() {
            Some(inline) if stage.module.is_null() => {
                objects.get_or(Key::StreamOffset(inline.p_code.offset), &|objects| Self::new(objects, inline.p_code))
            }
            _ => objects.get(stage.module),
        }
    }

    fn new(objects: &mut Objects, captured: Blob) -> Result<Self> {
        let code = Code::adapt(objects, captured)?;
        Self::of_code(&objects.gpu, &code)
    }

    pub(super) fn of_code(gpu: &Rc<Gpu>, code: &Code) -> Result<Self> {
        let info = vk::ShaderModuleCreateInfo::default().code(&code.words);
        let handle = unsafe { Owned::new(gpu, gpu.create_shader_module(&info, None)) }?;
        Ok(Self { handle, reads_draw_index: code.reads_draw_index })
    }
}

impl Object for ShaderModule {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        let call = objects.definitions.get::<VkCreateShaderModule>("shader module", id)?;
        Self::new(objects, call.create_info.p_code)
    }
}

impl Lower for VkPipelineShaderStageCreateInfo {
    type Live = vk::PipelineShaderStageCreateInfo<'static>;

    fn lower(&self, objects: &mut Objects) -> Result<Self::Live> {
        if let Some(constants) = &self.p_specialization_info {
            for entry in &constants.p_map_entries {
                let is_inside = constants.p_data.slice(entry.offset.into(), entry.size).is_some();
                require!(is_inside, Invalid, "a specialisation constant lies outside its data");
            }
        }
        Ok(vk::PipelineShaderStageCreateInfo {
            p_next: lower::chain(objects, &self.next)?,
            flags: vk::PipelineShaderStageCreateFlags::from_raw(self.flags.0),
            stage: self.stage.lower(objects)?,
            module: *ShaderModule::of_stage(objects, self)?.handle,
            p_name: objects.arena.keep_text(&self.p_name),
            p_specialization_info: lower::array(objects, self.p_specialization_info.as_slice())?,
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
        let captured = &objects.definitions.get::<VkCreateShadersEXT>("shader", id)?.create_info;
        let code = Code::adapt(objects, captured.p_code)?;
        Self::new(objects, captured, &code, &captured.p_name)
    }
}

impl ShaderObject {
    pub(super) fn new(
        objects: &mut Objects,
        captured: &VkShaderCreateInfoEXT,
        code: &Code,
        entry_point: &str,
    ) -> Result<Self> {
        let mut info = captured.lower(objects)?;
        info.p_name = objects.arena.keep_text(entry_point);
        info.p_code = code.words.as_ptr().cast();
        info.code_size = size_of_val(&code.words[..]);
        // The capture has linked shaders one by one.
        info.flags &= !vk::ShaderCreateFlagsEXT::LINK_STAGE;

        let gpu = &objects.gpu;
        let create: vk::PFN_vkCreateShadersEXT = unsafe { gpu.function("vkCreateShadersEXT") }?;
        let mut shader = vk::ShaderEXT::null();
        let outcome = unsafe { create(gpu.handle(), 1, &info, ptr::null(), &mut shader) };
        let handle = unsafe { Owned::new(gpu, outcome.result_with_success(shader)) }?;
        Ok(Self { handle, reads_draw_index: code.reads_draw_index })
    }
}
