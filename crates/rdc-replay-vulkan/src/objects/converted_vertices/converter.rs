//! The compute pipeline that converts vertex attributes, and the formats that it reads.
//!
//! Soundness: every structure is built here, from constants. The shader is our own.

use std::{io::Cursor, rc::Rc};

use ash::vk::{self, DescriptorType as Type, ShaderStageFlags as Stages};
use rdc_core::format::{Channel, Field, Layout, Numeric};
use rdc_replay::Result;

use crate::driver::{CommandBuffer, Gpu, OrFault, Owned, formats};

/// The size of a work group in `convert.comp`.
const GROUP_SIZE: u32 = 64;
/// Every device allows this many. The shader loops over any further vertices.
const MOST_GROUPS: u32 = 65535;
/// In the order of the shader's constants.
const NUMERICS: [Numeric; 8] = [
    Numeric::Unorm,
    Numeric::Snorm,
    Numeric::Uscaled,
    Numeric::Sscaled,
    Numeric::Uint,
    Numeric::Sint,
    Numeric::Float,
    Numeric::Ufloat,
];

/// A format that the shader reads. Those of 32 bits a component need no converting, and wider ones would not fit.
pub struct Convertible {
    pub fields: Vec<Field>,
    /// Its place in [`NUMERICS`].
    pub numeric: u32,
    pub bytes: u32,
}

impl Convertible {
    pub fn new(format: vk::Format) -> Option<Self> {
        let format = formats::describe(format)?;
        let Layout::Plain(all) = format.layout else { return None };
        let channels = [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha];
        let fields: Vec<_> = channels.into_iter().map_while(|channel| all.find(channel)).collect();
        let is_whole = !fields.is_empty() && fields.len() == all.iter().count();
        let numeric = NUMERICS.iter().position(|&numeric| numeric == format.numeric)? as u32;
        (is_whole && fields.iter().all(|field| field.bits <= 16)).then(|| Self { fields, numeric, bytes: all.bytes() })
    }

    /// Every device takes it for vertices.
    pub fn converted_format(&self) -> vk::Format {
        use vk::Format as F;
        let formats = match NUMERICS[self.numeric as usize] {
            Numeric::Uint => [F::R32_UINT, F::R32G32_UINT, F::R32G32B32_UINT, F::R32G32B32A32_UINT],
            Numeric::Sint => [F::R32_SINT, F::R32G32_SINT, F::R32G32B32_SINT, F::R32G32B32A32_SINT],
            _ => [F::R32_SFLOAT, F::R32G32_SFLOAT, F::R32G32B32_SFLOAT, F::R32G32B32A32_SFLOAT],
        };
        formats[self.fields.len() - 1]
    }
}

pub struct Converter {
    pipeline: Owned<vk::Pipeline>,
    layout: Owned<vk::PipelineLayout>,
    set_layout: Owned<vk::DescriptorSetLayout>,
}

/// The descriptor set of one conversion.
pub struct BufferSet {
    handle: vk::DescriptorSet,
    _pool: Owned<vk::DescriptorPool>,
}

impl Converter {
    pub fn new(gpu: &Rc<Gpu>) -> Result<Self> {
        let binding = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(Stages::COMPUTE);
        let bindings = [binding.descriptor_type(Type::STORAGE_BUFFER)];
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let set_layout = unsafe { Owned::new(gpu, gpu.create_descriptor_set_layout(&info, None)) }?;
        let set_layouts = [*set_layout];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts);
        let layout = unsafe { Owned::new(gpu, gpu.create_pipeline_layout(&info, None)) }?;

        let words = ash::util::read_spv(&mut Cursor::new(include_bytes!("convert.spv"))).expect("our shader is SPIR-V");
        let info = vk::ShaderModuleCreateInfo::default().code(&words);
        let module = unsafe { Owned::new(gpu, gpu.create_shader_module(&info, None)) }?;
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(Stages::COMPUTE).module(*module).name(c"main");
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(*layout);
        let made = unsafe { gpu.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
        let pipeline = unsafe { Owned::new(gpu, made.map(|pipelines| pipelines[0]).map_err(|(_, error)| error)) }?;
        Ok(Self { pipeline, layout, set_layout })
    }

    /// # Safety
    /// `buffer` is a storage buffer that has memory, and that outlives the set.
    pub unsafe fn set_for(&self, buffer: vk::Buffer) -> Result<BufferSet> {
        let gpu = self.pipeline.gpu();
        let sizes = [vk::DescriptorPoolSize { ty: Type::STORAGE_BUFFER, descriptor_count: 1 }];
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        let pool = unsafe { Owned::new(gpu, gpu.create_descriptor_pool(&info, None)) }?;
        let set_layouts = [*self.set_layout];
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pool).set_layouts(&set_layouts);
        let handle = unsafe { gpu.allocate_descriptor_sets(&info) }.or_fault()?[0];

        let whole = [vk::DescriptorBufferInfo::default().buffer(buffer).range(vk::WHOLE_SIZE)];
        let write = vk::WriteDescriptorSet::default().dst_set(handle).descriptor_type(Type::STORAGE_BUFFER);
        unsafe { gpu.update_descriptor_sets(&[write.buffer_info(&whole)], &[]) };
        Ok(BufferSet { handle, _pool: pool })
    }

    pub fn dispatch(&self, commands: &CommandBuffer, set: &BufferSet, vertices: u32) {
        let (gpu, handle, point) = (commands.gpu(), commands.handle(), vk::PipelineBindPoint::COMPUTE);
        unsafe {
            gpu.cmd_bind_pipeline(handle, point, *self.pipeline);
            gpu.cmd_bind_descriptor_sets(handle, point, *self.layout, 0, &[set.handle], &[]);
            gpu.cmd_dispatch(handle, vertices.div_ceil(GROUP_SIZE).min(MOST_GROUPS), 1, 1);
        }
    }
}
