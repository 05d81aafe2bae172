//! The pipelines that read and write samples, and what their shaders are given.
//!
//! Soundness: every structure is built here, from constants and from an image that the device supports. The shaders are
//! our own, and `shaders/compile` makes them.

use std::{io::Cursor, rc::Rc};

use ash::vk::{self, DescriptorType, ImageLayout, ShaderStageFlags as Stages};
use rdc_replay::Result;

use crate::{
    driver::{CommandBuffer, Gpu, OrFault, Owned},
    objects::Image,
};

const IMAGE_BINDING: u32 = 0;
const WORDS_BINDING: u32 = 1;

/// The push constants of both shaders.
pub struct Constants {
    pub width: u32,
    pub height: u32,
    /// The words of one sample in the buffer.
    pub stride: u32,
    /// The sample to read, or the buffer's first plane of the layer to write.
    pub sample: u32,
    /// If it is not 0, only the samples whose stencil has this bit are drawn.
    pub stencil_bit: u32,
}

/// What both shaders are given: an image, a buffer of words, and the [`Constants`].
pub struct Bindings {
    layout: Owned<vk::PipelineLayout>,
    set: vk::DescriptorSet,
    _pool: Owned<vk::DescriptorPool>,
    _set_layout: Owned<vk::DescriptorSetLayout>,
}

impl Bindings {
    pub fn new(gpu: &Rc<Gpu>) -> Result<Self> {
        let binding = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(Stages::ALL);
        let bindings = [
            binding.binding(IMAGE_BINDING).descriptor_type(DescriptorType::SAMPLED_IMAGE),
            binding.binding(WORDS_BINDING).descriptor_type(DescriptorType::STORAGE_BUFFER),
        ];
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let set_layout = unsafe { Owned::new(gpu, gpu.create_descriptor_set_layout(&info, None)) }?;

        let sizes = bindings.map(|binding| vk::DescriptorPoolSize { ty: binding.descriptor_type, descriptor_count: 1 });
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        let pool = unsafe { Owned::new(gpu, gpu.create_descriptor_pool(&info, None)) }?;

        let set_layouts = [*set_layout];
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pool).set_layouts(&set_layouts);
        let set = unsafe { gpu.allocate_descriptor_sets(&info) }.or_fault()?[0];

        let constants = [vk::PushConstantRange::default().stage_flags(Stages::ALL).size(size_of::<Constants>() as u32)];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts).push_constant_ranges(&constants);
        let layout = unsafe { Owned::new(gpu, gpu.create_pipeline_layout(&info, None)) }?;
        Ok(Self { layout, set, _pool: pool, _set_layout: set_layout })
    }

    /// Writes the set, and binds it.
    ///
    /// # Safety
    /// No other commands that use the set are still to run, and `words` and `view` live until these have.
    pub unsafe fn bind(
        &self,
        commands: &CommandBuffer,
        point: vk::PipelineBindPoint,
        words: vk::Buffer,
        view: Option<vk::ImageView>,
    ) {
        let write = vk::WriteDescriptorSet::default().dst_set(self.set);
        let buffer = [vk::DescriptorBufferInfo::default().buffer(words).range(vk::WHOLE_SIZE)];
        let mut writes =
            vec![write.dst_binding(WORDS_BINDING).descriptor_type(DescriptorType::STORAGE_BUFFER).buffer_info(&buffer)];
        let image =
            view.map(|view| [vk::DescriptorImageInfo::default().image_view(view).image_layout(ImageLayout::GENERAL)]);
        if let Some(image) = &image {
            writes.push(
                write.dst_binding(IMAGE_BINDING).descriptor_type(DescriptorType::SAMPLED_IMAGE).image_info(image),
            );
        }
        let gpu = commands.gpu();
        unsafe { gpu.update_descriptor_sets(&writes, &[]) };
        unsafe { gpu.cmd_bind_descriptor_sets(commands.handle(), point, *self.layout, 0, &[self.set], &[]) };
    }

    pub fn push(&self, commands: &CommandBuffer, constants: Constants) {
        let Constants { width, height, stride, sample, stencil_bit } = constants;
        let words = [width, height, stride, sample, stencil_bit].map(u32::to_ne_bytes);
        unsafe {
            commands.gpu().cmd_push_constants(commands.handle(), *self.layout, Stages::ALL, 0, words.as_flattened())
        };
    }
}

/// The compute pipeline that copies one sample of each texel to the buffer.
pub fn reader(gpu: &Rc<Gpu>, bindings: &Bindings, reads_depth: bool) -> Result<Owned<vk::Pipeline>> {
    let code: &[u8] =
        if reads_depth { include_bytes!("shaders/read-depth.spv") } else { include_bytes!("shaders/read-bits.spv") };
    let shader = module(gpu, code)?;
    let info = vk::ComputePipelineCreateInfo::default().stage(stage(Stages::COMPUTE, *shader)).layout(*bindings.layout);
    let made = unsafe { gpu.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
    unsafe { Owned::new(gpu, made.map(|pipelines| pipelines[0]).map_err(|(_, error)| error)) }
}

/// The pass and pipeline that draw every sample of a layer from the buffer.
pub struct Writer {
    pub pass: Owned<vk::RenderPass>,
    pub pipeline: Owned<vk::Pipeline>,
}

impl Writer {
    pub fn new(gpu: &Rc<Gpu>, bindings: &Bindings, target: &Image) -> Result<Self> {
        let pass = writing_pass(gpu, target)?;
        let pipeline = writing_pipeline(gpu, bindings, target, *pass)?;
        Ok(Self { pass, pipeline })
    }
}

fn writing_pass(gpu: &Rc<Gpu>, target: &Image) -> Result<Owned<vk::RenderPass>> {
    let attachments = [vk::AttachmentDescription::default()
        .format(target.info.format)
        .samples(target.info.samples)
        .load_op(vk::AttachmentLoadOp::CLEAR)
        .stencil_load_op(vk::AttachmentLoadOp::CLEAR)
        .initial_layout(ImageLayout::GENERAL)
        .final_layout(ImageLayout::GENERAL)];
    let references = [vk::AttachmentReference::default().layout(ImageLayout::GENERAL)];
    let subpass = if target.format.has_colour() {
        vk::SubpassDescription::default().color_attachments(&references)
    } else {
        vk::SubpassDescription::default().depth_stencil_attachment(&references[0])
    };
    let subpasses = [subpass];
    let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
    unsafe { Owned::new(gpu, gpu.create_render_pass(&info, None)) }
}

fn writing_pipeline(
    gpu: &Rc<Gpu>,
    bindings: &Bindings,
    target: &Image,
    pass: vk::RenderPass,
) -> Result<Owned<vk::Pipeline>> {
    let vertex = module(gpu, include_bytes!("shaders/cover.spv"))?;
    let fragment = module(gpu, include_bytes!("shaders/write.spv"))?;
    let stages = [stage(Stages::VERTEX, *vertex), stage(Stages::FRAGMENT, *fragment)];

    let input = vk::PipelineVertexInputStateCreateInfo::default();
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(target.info.samples)
        .sample_shading_enable(true)
        .min_sample_shading(1.0);
    let stencil =
        vk::StencilOpState::default().pass_op(vk::StencilOp::REPLACE).compare_op(vk::CompareOp::ALWAYS).reference(0xff);
    let depth_stencil = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(true)
        .depth_write_enable(true)
        .depth_compare_op(vk::CompareOp::ALWAYS)
        .stencil_test_enable(true)
        .front(stencil)
        .back(stencil);
    let colour = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
    let blended: &[_] = if target.format.has_colour() { &colour } else { &[] };
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(blended);
    // The pipeline serves images of any size.
    let dynamic_states = [vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR, vk::DynamicState::STENCIL_WRITE_MASK];
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic_states);

    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&rasterization)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth_stencil)
        .color_blend_state(&blend)
        .dynamic_state(&dynamic)
        .layout(*bindings.layout)
        .render_pass(pass);
    let made = unsafe { gpu.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
    unsafe { Owned::new(gpu, made.map(|pipelines| pipelines[0]).map_err(|(_, error)| error)) }
}

fn module(gpu: &Rc<Gpu>, code: &[u8]) -> Result<Owned<vk::ShaderModule>> {
    let words = ash::util::read_spv(&mut Cursor::new(code)).expect("our own shaders are SPIR-V");
    let info = vk::ShaderModuleCreateInfo::default().code(&words);
    unsafe { Owned::new(gpu, gpu.create_shader_module(&info, None)) }
}

fn stage(stage: Stages, module: vk::ShaderModule) -> vk::PipelineShaderStageCreateInfo<'static> {
    vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main")
}
