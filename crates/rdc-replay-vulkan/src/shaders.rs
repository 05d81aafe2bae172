//! Shader modules and shader objects, and what their SPIR-V asks of the device.

use std::rc::Rc;

use ash::vk;
use rdc_core::{Blob, ResourceId, api::vulkan::*};

use super::{
    device::{Destroy, Gpu, Owned},
    fault::{Result, check},
    lower::Lower,
    objects::{Object, Objects},
    spirv::{self, op},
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

/// SPIR-V that this device can run.
struct Code {
    words: Vec<u32>,
    reads_draw_index: bool,
}

impl Code {
    fn new(objects: &mut Objects, code: Blob) -> Result<Self> {
        const DRAW_INDEX: [u32; 2] = [11, 4426];
        let bytes = objects.capture.bytes(code)?;
        let words: Vec<_> = bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect();
        let (features, mut reads_draw_index, mut has_pointers) = (&objects.gpu.features, false, false);
        for instruction in spirv::instructions(&words)? {
            match (spirv::opcode(instruction), &instruction[1..]) {
                (op::CAPABILITY, &[PHYSICAL_ADDRESSES]) => has_pointers = true,
                (op::CAPABILITY, &[capability]) => {
                    let needed = CAPABILITIES.iter().find(|known| known.0 == capability);
                    needed.map_or(Ok(()), |(_, feature)| features.need(feature))?;
                }
                (op::EXTENSION, name) => features.need_for_shader(&spirv::text(name))?,
                (op::DECORATE | op::MEMBER_DECORATE, operands) => reads_draw_index |= operands.ends_with(&DRAW_INDEX),
                _ => {}
            }
        }
        Ok(Self { words: if has_pointers { objects.with_live_pointers(words)? } else { words }, reads_draw_index })
    }
}

pub struct Module {
    handle: Owned<vk::ShaderModule>,
    pub reads_draw_index: bool,
}

impl Module {
    fn new(objects: &mut Objects, code: Blob) -> Result<Self> {
        let Code { words, reads_draw_index } = Code::new(objects, code)?;
        let info = vk::ShaderModuleCreateInfo::default().code(&words);
        Ok(Self {
            handle: objects.gpu.own(unsafe { objects.gpu.create_shader_module(&info, None) })?,
            reads_draw_index,
        })
    }

    /// A stage's code can be in its chain, with no ID of its own. The code's place in the stream then serves as one.
    pub fn of(objects: &mut Objects, stage: &VkPipelineShaderStageCreateInfo) -> Result<Rc<Self>> {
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
        let code = objects.defined.get::<VkCreateShaderModule>("shader module", id)?.create_info.p_code;
        Self::new(objects, code)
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
        let Code { words, reads_draw_index } = Code::new(objects, captured.p_code)?;
        let (mut info, mut handle) = (captured.lower(objects)?, vk::ShaderEXT::null());
        (info.p_code, info.code_size) = (words.as_ptr().cast(), size_of_val(&words[..]));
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
