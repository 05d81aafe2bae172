//! Reads and writes single samples, which no copy between a buffer and an image can reach.
//!
//! Shaders work on a twin of the image, whose colour is plain bits, and whole images are copied between the two.

use std::{cell::RefCell, collections::HashMap, io::Cursor, rc::Rc};

use ash::vk::{self, ImageLayout, ImageUsageFlags as Usage, ShaderStageFlags as Stages};
use rdc_core::format::{Format, Numeric};

use super::{
    barriers::Scope,
    device::{Gpu, Owned},
    fault::{Result, check, missing},
    formats,
    images::Image,
    memory::HostBuffer,
};

const GENERAL: ImageLayout = ImageLayout::GENERAL;

/// An image of our own, with its memory.
pub struct Temporary {
    pub image: Image,
    _memory: Owned<vk::DeviceMemory>,
}

pub struct Samples {
    gpu: Rc<Gpu>,
    bindings: Bindings,
    writers: RefCell<HashMap<(vk::Format, vk::SampleCountFlags), Rc<Writer>>>,
}

type Writer = (Owned<vk::RenderPass>, Owned<vk::Pipeline>);

/// What both shaders are given: an image, a buffer of words, and five constants.
struct Bindings {
    layout: Owned<vk::PipelineLayout>,
    set: vk::DescriptorSet,
    _owners: (Owned<vk::DescriptorPool>, Owned<vk::DescriptorSetLayout>),
}

impl Bindings {
    fn new(gpu: &Rc<Gpu>) -> Result<Self> {
        let kinds = [vk::DescriptorType::SAMPLED_IMAGE, vk::DescriptorType::STORAGE_BUFFER];
        let binding = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(Stages::ALL);
        let bindings = [0, 1].map(|at| binding.binding(at).descriptor_type(kinds[at as usize]));
        let (sizes, constants) =
            (kinds.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: 1 }), vk::PushConstantRange::default());
        unsafe {
            let set_layout = gpu.own(gpu.create_descriptor_set_layout(
                &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
                None,
            ))?;
            let pool = gpu.own(gpu.create_descriptor_pool(
                &vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes),
                None,
            ))?;
            let (sets, constants) = ([*set_layout], [constants.stage_flags(Stages::ALL).size(20)]);
            let set = gpu.allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pool).set_layouts(&sets),
            )?[0];
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&constants);
            Ok(Self { layout: gpu.own(gpu.create_pipeline_layout(&info, None))?, set, _owners: (pool, set_layout) })
        }
    }

    fn bind(
        &self,
        commands: vk::CommandBuffer,
        point: vk::PipelineBindPoint,
        words: vk::Buffer,
        view: Option<vk::ImageView>,
    ) {
        let (gpu, write) = (&self.layout.gpu, vk::WriteDescriptorSet::default().dst_set(self.set));
        let buffer = [vk::DescriptorBufferInfo::default().buffer(words).range(vk::WHOLE_SIZE)];
        let image = view.map(|view| [vk::DescriptorImageInfo::default().image_view(view).image_layout(GENERAL)]);
        let mut writes =
            vec![write.dst_binding(1).descriptor_type(vk::DescriptorType::STORAGE_BUFFER).buffer_info(&buffer)];
        writes.extend(
            image.as_ref().map(|image| write.descriptor_type(vk::DescriptorType::SAMPLED_IMAGE).image_info(image)),
        );
        unsafe {
            gpu.update_descriptor_sets(&writes, &[]);
            gpu.cmd_bind_descriptor_sets(commands, point, *self.layout, 0, &[self.set], &[]);
        }
    }

    fn push(&self, commands: vk::CommandBuffer, job: [u32; 5]) {
        unsafe {
            self.layout.gpu.cmd_push_constants(
                commands,
                *self.layout,
                Stages::ALL,
                0,
                job.map(u32::to_ne_bytes).as_flattened(),
            )
        };
    }
}

impl Samples {
    pub fn new(gpu: &Rc<Gpu>) -> Result<Self> {
        Ok(Self { gpu: gpu.clone(), bindings: Bindings::new(gpu)?, writers: RefCell::default() })
    }

    fn temporary(&self, like: &Image, info: vk::ImageCreateInfo<'static>, usage: Usage) -> Result<Temporary> {
        let info = info.flags(Default::default()).usage(usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        let info = self
            .gpu
            .supported_form(info)
            .ok_or_else(|| missing!("the device cannot reach the samples of image {}", like.id))?;
        let image = Image::new(&self.gpu, like.id, info)?;
        let needs = unsafe { self.gpu.get_image_memory_requirements(*image.handle) };
        let memory = self.gpu.borrow_memory(needs, Default::default(), vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
        unsafe { self.gpu.bind_image_memory(*image.handle, *memory, 0) }?;
        Ok(Temporary { image, _memory: memory })
    }

    fn twin(&self, image: &Image, layers: u32, usage: Usage) -> Result<Temporary> {
        let format = match image.format.block_bytes() {
            _ if !image.format.has_colour() => image.info.format,
            1 => vk::Format::R8_UINT,
            2 => vk::Format::R16_UINT,
            4 => vk::Format::R32_UINT,
            8 => vk::Format::R32G32_UINT,
            16 => vk::Format::R32G32B32A32_UINT,
            _ => return Err(missing!("rdscope cannot reach the samples of {}", image.format)),
        };
        self.temporary(image, image.info.format(format).array_layers(layers), usage)
    }

    fn view(&self, image: &Image, aspects: vk::ImageAspectFlags, layer: u32) -> Result<Owned<vk::ImageView>> {
        let range = image.whole().aspect_mask(aspects).base_array_layer(layer).layer_count(1);
        let info = vk::ImageViewCreateInfo::default().image(*image.handle).view_type(vk::ImageViewType::TYPE_2D);
        self.gpu
            .own(unsafe { self.gpu.create_image_view(&info.format(image.info.format).subresource_range(range), None) })
    }

    fn module(&self, code: &[u8]) -> Result<Owned<vk::ShaderModule>> {
        let code = ash::util::read_spv(&mut Cursor::new(code)).expect("our own shaders are SPIR-V");
        self.gpu.own(unsafe { self.gpu.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None) })
    }

    pub fn resolve(&self, image: &Image, layer: u32) -> Result<Temporary> {
        let info = image.info.samples(vk::SampleCountFlags::TYPE_1).array_layers(1);
        let (gpu, resolved, commands) = (&self.gpu, self.temporary(image, info, Usage::empty())?, self.gpu.commands()?);
        let first = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let region = vk::ImageResolve::default()
            .src_subresource(first.base_array_layer(layer))
            .dst_subresource(first)
            .extent(info.extent);
        gpu.transition(commands.handle, &resolved.image, |_| GENERAL);
        gpu.in_layout(commands.handle, image, GENERAL, || unsafe {
            gpu.cmd_resolve_image(commands.handle, *image.handle, GENERAL, *resolved.image.handle, GENERAL, &[region]);
        });
        commands.run().map(|()| resolved)
    }

    /// `format` is that of the aspect to read. Depth comes back as floats.
    pub fn read(&self, image: &Image, format: Format, layer: u32, sample: u32) -> Result<(Format, Vec<u8>)> {
        let (gpu, twin, bindings) = (&self.gpu, self.twin(image, 1, Usage::SAMPLED)?, &self.bindings);
        let view = self.view(&twin.image, formats::aspects(format), 0)?;
        let (format, code): (_, &[u8]) = match format.has_depth() {
            true => (Format::plain("D32", Numeric::Float), include_bytes!("shaders/read-depth.spv")),
            false => (format, include_bytes!("shaders/read-bits.spv")),
        };
        let module = self.module(code)?;
        let info =
            vk::ComputePipelineCreateInfo::default().stage(stage(Stages::COMPUTE, *module)).layout(*bindings.layout);
        let made = unsafe { gpu.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
        let pipeline = gpu.own(made.map(|made| made[0]).map_err(|(_, error)| error))?;

        let (vk::Extent3D { width, height, .. }, stride) = (image.info.extent, format.block_bytes().div_ceil(4));
        let words = gpu.fetch(u64::from(width) * u64::from(height) * u64::from(4 * stride), |commands, host| {
            gpu.transition(commands, &twin.image, |_| GENERAL);
            gpu.in_layout(commands, image, GENERAL, || {
                gpu.copy_image(commands, (image, GENERAL, layer), (&twin.image, GENERAL), 1)
            });
            bindings.bind(commands, vk::PipelineBindPoint::COMPUTE, host, Some(*view));
            bindings.push(commands, [width, height, stride, sample, 0]);
            unsafe {
                gpu.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, *pipeline);
                gpu.cmd_dispatch(commands, width.div_ceil(8), height.div_ceil(8), 1);
            }
        })?;
        let texels = words.chunks(4 * stride as usize).flat_map(|texel| &texel[..format.block_bytes() as usize]);
        Ok((format, texels.copied().collect()))
    }

    /// A twin that holds an image's saved contents. Those have each layer's samples one after another, as whole images.
    pub fn write(&self, image: &Image, saved: &[u8]) -> Result<Temporary> {
        let (gpu, layers, has_colour) = (&self.gpu, image.info.array_layers, image.format.has_colour());
        if !gpu.features.has("sampleRateShading") {
            return Err(missing!("the device lacks the feature sampleRateShading"));
        }
        let (words, stride) = self.words(image, saved)?;
        let twin = self.twin(
            image,
            layers,
            if has_colour { Usage::COLOR_ATTACHMENT } else { Usage::DEPTH_STENCIL_ATTACHMENT },
        )?;
        let (bindings, commands, writer) = (&self.bindings, gpu.commands()?, self.writer(&twin.image)?);
        let ((pass, pipeline), handle) = ((*writer.0, *writer.1), commands.handle);
        let (vk::Extent3D { width, height, .. }, point) = (image.info.extent, vk::PipelineBindPoint::GRAPHICS);
        let (area, mut targets) = (vk::Extent2D { width, height }.into(), Vec::new());
        gpu.transition(handle, &twin.image, |_| GENERAL);
        bindings.bind(handle, point, *words.handle, None);
        for layer in 0..layers {
            let view = self.view(&twin.image, twin.image.whole().aspect_mask, layer)?;
            let (views, clear) = ([*view], [vk::ClearValue::default()]);
            let info = vk::FramebufferCreateInfo::default()
                .render_pass(pass)
                .attachments(&views)
                .width(width)
                .height(height)
                .layers(1);
            let framebuffer = gpu.own(unsafe { gpu.create_framebuffer(&info, None) })?;
            let begin =
                vk::RenderPassBeginInfo::default().render_pass(pass).framebuffer(*framebuffer).render_area(area);
            unsafe {
                gpu.cmd_begin_render_pass(handle, &begin.clear_values(&clear), vk::SubpassContents::INLINE);
                gpu.cmd_bind_pipeline(handle, point, pipeline);
                // A shader cannot write stencil, so each bit takes a draw.
                for bit in [0].into_iter().chain((0..8).map(|bit| 1 << bit).filter(|_| image.format.has_stencil())) {
                    bindings.push(handle, [width, height, stride, layer * image.info.samples.as_raw(), bit]);
                    gpu.cmd_set_stencil_write_mask(handle, vk::StencilFaceFlags::FRONT_AND_BACK, bit);
                    gpu.cmd_draw(handle, 3, 1, 0, 0);
                }
                gpu.cmd_end_render_pass(handle);
            }
            gpu.barrier(handle, Scope::EVERYTHING);
            targets.push((framebuffer, view));
        }
        commands.run()?;
        Ok(twin)
    }

    /// The words of each live sample, and how many there are: a colour's bits, or a float of depth and then stencil.
    fn words(&self, image: &Image, saved: &[u8]) -> Result<(HostBuffer, u32)> {
        let (format, then, now) =
            (image.captured_format, image.captured_samples as usize, image.info.samples.as_raw() as usize);
        let depth = format.depth_aspect();
        // Stencil follows depth in each texel, which is padded to a power of two.
        let depth_bytes =
            depth.map_or(
                0,
                |depth| if depth.numeric == Numeric::Float { 4 } else { 2 + usize::from(depth.block_bytes() > 2) },
            );
        let (size, stride) = match format.has_colour() {
            true => (format.block_bytes() as usize, format.block_bytes().div_ceil(4)),
            false => ((depth_bytes + usize::from(format.has_stencil())).next_power_of_two(), 2),
        };
        let (texels, layers) =
            (image.info.extent.width as usize * image.info.extent.height as usize, image.info.array_layers as usize);
        check!(saved.len() / (texels * size) / layers >= then, "the capture has too few bytes for it");
        let mut words = HostBuffer::new(&self.gpu, (layers * now * texels) as u64 * u64::from(4 * stride))?;
        let sources = (0..layers * now).map(|at| at / now * then + at % now * then / now);
        let sources = sources.flat_map(|at| saved[at * texels * size..][..texels * size].chunks(size));
        for (to, from) in words.bytes().chunks_mut(4 * stride as usize).zip(sources) {
            to.fill(0);
            if format.has_colour() {
                to[..size].copy_from_slice(from);
            } else {
                let value =
                    depth.map_or(0.0, |depth| formats::depth_value(depth, &from[..depth.block_bytes() as usize]));
                to[..4].copy_from_slice(&value.to_le_bytes());
                to[4] = from.get(depth_bytes).copied().unwrap_or(0);
            }
        }
        Ok((words, stride))
    }

    fn writer(&self, twin: &Image) -> Result<Rc<Writer>> {
        let (mut writers, key) = (self.writers.borrow_mut(), (twin.info.format, twin.info.samples));
        if let Some(known) = writers.get(&key) {
            return Ok(known.clone());
        }
        let pass = self.pass(twin)?;
        let pipeline = self.pipeline(twin, *pass, *self.bindings.layout)?;
        Ok(writers.entry(key).or_insert(Rc::new((pass, pipeline))).clone())
    }

    fn pass(&self, image: &Image) -> Result<Owned<vk::RenderPass>> {
        let own = vk::AttachmentDescription::default().format(image.info.format).samples(image.info.samples);
        let own = own.load_op(vk::AttachmentLoadOp::CLEAR).stencil_load_op(vk::AttachmentLoadOp::CLEAR);
        let (own, used) =
            ([own.initial_layout(GENERAL).final_layout(GENERAL)], [vk::AttachmentReference::default().layout(GENERAL)]);
        let subpass = vk::SubpassDescription::default();
        let subpass = [if image.format.has_colour() {
            subpass.color_attachments(&used)
        } else {
            subpass.depth_stencil_attachment(&used[0])
        }];
        self.gpu.own(unsafe {
            self.gpu
                .create_render_pass(&vk::RenderPassCreateInfo::default().attachments(&own).subpasses(&subpass), None)
        })
    }

    fn pipeline(&self, image: &Image, pass: vk::RenderPass, layout: vk::PipelineLayout) -> Result<Owned<vk::Pipeline>> {
        let (vertex, fragment) =
            (self.module(include_bytes!("shaders/cover.spv"))?, self.module(include_bytes!("shaders/write.spv"))?);
        let stages = [stage(Stages::VERTEX, *vertex), stage(Stages::FRAGMENT, *fragment)];
        let vk::Extent3D { width, height, .. } = image.info.extent;
        let viewport = [vk::Viewport::default().width(width as f32).height(height as f32).max_depth(1.0)];
        let scissor = [vk::Extent2D { width, height }.into()];
        let viewports = vk::PipelineViewportStateCreateInfo::default().viewports(&viewport).scissors(&scissor);
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(image.info.samples);
        let samples = samples.sample_shading_enable(true).min_sample_shading(1.0);
        let stencil = vk::StencilOpState::default()
            .pass_op(vk::StencilOp::REPLACE)
            .compare_op(vk::CompareOp::ALWAYS)
            .reference(0xff);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default().depth_test_enable(true).depth_write_enable(true);
        let depth =
            depth.depth_compare_op(vk::CompareOp::ALWAYS).stencil_test_enable(true).front(stencil).back(stencil);
        let written =
            [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend =
            vk::PipelineColorBlendStateCreateInfo::default().attachments(&written[..image.format.has_colour().into()]);
        let dynamic =
            vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&[vk::DynamicState::STENCIL_WRITE_MASK]);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .layout(layout)
            .render_pass(pass)
            .dynamic_state(&dynamic);
        let info = info.vertex_input_state(&input).input_assembly_state(&assembly).viewport_state(&viewports);
        let info = info
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend);
        let made = unsafe { self.gpu.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
        self.gpu.own(made.map(|made| made[0]).map_err(|(_, error)| error))
    }
}

fn stage(stage: Stages, module: vk::ShaderModule) -> vk::PipelineShaderStageCreateInfo<'static> {
    vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main")
}
