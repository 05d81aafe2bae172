//! Reads and writes single samples, which no copy between a buffer and an image can reach.
//!
//! Shaders work on a twin of the image, whose colour is plain bits, and whole layers are copied between the two.
//!
//! Soundness: each operation runs to its end before it returns, so the one descriptor set is never in use when it is
//! written. The buffers that the shaders index are sized from the same image as their constants.

mod packing;
mod pipelines;
mod temporary;

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use ash::vk::{self, ImageLayout, ImageUsageFlags as Usage, PipelineBindPoint};
use rdc_core::format::{Format, Numeric};
use rdc_replay::{Result, require};

use self::pipelines::{Bindings, Constants, Writer};
pub use self::temporary::Temporary;
use super::copies::{copy_layers, fetch};
use crate::{
    driver::{CommandBuffer, Gpu, Owned, formats},
    objects::{
        Image,
        transitions::{Layouts, in_layout, transition},
    },
};

const GENERAL: ImageLayout = ImageLayout::GENERAL;
/// The width and height of a work group in `read.comp`.
const GROUP_SIDE: u32 = 8;

pub struct SampleAccess {
    gpu: Rc<Gpu>,
    bindings: Bindings,
    writers: RefCell<HashMap<(vk::Format, vk::SampleCountFlags), Rc<Writer>>>,
}

/// One sample of every texel of a layer.
pub struct SamplePlane {
    pub format: Format,
    pub bytes: Vec<u8>,
}

impl SampleAccess {
    pub fn new(gpu: &Rc<Gpu>) -> Result<Self> {
        Ok(Self { gpu: gpu.clone(), bindings: Bindings::new(gpu)?, writers: RefCell::default() })
    }

    /// # Safety
    /// `image` is a multisampled colour image that has `layer`.
    pub(super) unsafe fn resolve(&self, image: &Image, layer: u32) -> Result<Temporary> {
        let resolved = Temporary::single_sampled(image)?;
        let first = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let regions = [vk::ImageResolve::default()
            .src_subresource(first.base_array_layer(layer))
            .dst_subresource(first)
            .extent(image.info.extent)];
        let commands = CommandBuffer::begin(&self.gpu)?;
        transition(&commands, &resolved.image, Layouts::All(GENERAL));
        in_layout(&commands, image, GENERAL, &|| unsafe {
            let destination = *resolved.image.handle;
            self.gpu.cmd_resolve_image(commands.handle(), *image.handle, GENERAL, destination, GENERAL, &regions);
        });
        commands.run()?;
        Ok(resolved)
    }

    /// Depth comes back as floats.
    ///
    /// # Safety
    /// `image` is multisampled, and has `layer`, `sample` and an aspect of the format `aspect`.
    pub(super) unsafe fn read(&self, image: &Image, aspect: Format, layer: u32, sample: u32) -> Result<SamplePlane> {
        let gpu = &self.gpu;
        let twin = Temporary::twin(image, 1, Usage::SAMPLED)?;
        let view = twin.view(formats::aspects(aspect), 0)?;
        let pipeline = pipelines::reader(gpu, &self.bindings, aspect.has_depth())?;

        let format = if aspect.has_depth() { Format::plain("D32", Numeric::Float) } else { aspect };
        let vk::Extent3D { width, height, .. } = image.info.extent;
        let stride = format.block_bytes().div_ceil(4);
        let size = u64::from(width) * u64::from(height) * u64::from(4 * stride);
        let words = fetch(gpu, size, &|commands, host| {
            transition(commands, &twin.image, Layouts::All(GENERAL));
            in_layout(commands, image, GENERAL, &|| unsafe {
                copy_layers(commands, image, layer, &twin.image, GENERAL)
            });
            self.bindings.push(commands, Constants { width, height, stride, sample, stencil_bit: 0 });
            unsafe {
                self.bindings.bind(commands, PipelineBindPoint::COMPUTE, host.buffer, Some(*view));
                gpu.cmd_bind_pipeline(commands.handle(), PipelineBindPoint::COMPUTE, *pipeline);
                gpu.cmd_dispatch(commands.handle(), width.div_ceil(GROUP_SIDE), height.div_ceil(GROUP_SIDE), 1);
            }
        })?;
        let texels = words.chunks(4 * stride as usize).flat_map(|texel| &texel[..format.block_bytes() as usize]);
        Ok(SamplePlane { format, bytes: texels.copied().collect() })
    }

    /// A twin of `image` that holds its `saved` contents.
    pub(super) fn twin_with(&self, image: &Image, saved: &[u8]) -> Result<Temporary> {
        let gpu = &self.gpu;
        require!(gpu.features.has("sampleRateShading"), Unsupported, "the device lacks the feature sampleRateShading");
        let packed = packing::pack(image, saved)?;
        let usage = if image.format.has_colour() { Usage::COLOR_ATTACHMENT } else { Usage::DEPTH_STENCIL_ATTACHMENT };
        let twin = Temporary::twin(image, image.info.array_layers, usage)?;
        let writer = self.writer(&twin.image)?;

        let commands = CommandBuffer::begin(gpu)?;
        transition(&commands, &twin.image, Layouts::All(GENERAL));
        unsafe { self.bindings.bind(&commands, PipelineBindPoint::GRAPHICS, packed.words.start().buffer, None) };
        let mut targets = Vec::new();
        for layer in 0..image.info.array_layers {
            targets.push(self.draw_layer(&commands, &writer, &twin, layer, packed.stride)?);
            commands.full_barrier();
        }
        commands.run()?;
        Ok(twin)
    }

    fn draw_layer(
        &self,
        commands: &CommandBuffer,
        writer: &Writer,
        twin: &Temporary,
        layer: u32,
        stride: u32,
    ) -> Result<Target> {
        let gpu = &self.gpu;
        let image = &twin.image;
        let vk::Extent3D { width, height, .. } = image.info.extent;
        let view = twin.view(formats::aspects(image.format), layer)?;
        let views = [*view];
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(*writer.pass)
            .attachments(&views)
            .width(width)
            .height(height)
            .layers(1);
        let framebuffer = unsafe { Owned::new(gpu, gpu.create_framebuffer(&info, None)) }?;

        let area = vk::Rect2D::from(vk::Extent2D { width, height });
        let viewport = vk::Viewport::default().width(width as f32).height(height as f32).max_depth(1.0);
        let clears = [vk::ClearValue::default()];
        let begin = vk::RenderPassBeginInfo::default()
            .render_pass(*writer.pass)
            .framebuffer(*framebuffer)
            .render_area(area)
            .clear_values(&clears);
        // A shader cannot write stencil, so after the first draw each bit takes one of its own.
        let stencil_bits: &[u32] = if image.format.has_stencil() { &[0, 1, 2, 4, 8, 16, 32, 64, 128] } else { &[0] };
        let sample = layer * image.info.samples.as_raw();
        let handle = commands.handle();
        unsafe {
            gpu.cmd_begin_render_pass(handle, &begin, vk::SubpassContents::INLINE);
            gpu.cmd_bind_pipeline(handle, PipelineBindPoint::GRAPHICS, *writer.pipeline);
            gpu.cmd_set_viewport(handle, 0, &[viewport]);
            gpu.cmd_set_scissor(handle, 0, &[area]);
            for &stencil_bit in stencil_bits {
                self.bindings.push(commands, Constants { width, height, stride, sample, stencil_bit });
                gpu.cmd_set_stencil_write_mask(handle, vk::StencilFaceFlags::FRONT_AND_BACK, stencil_bit);
                gpu.cmd_draw(handle, 3, 1, 0, 0);
            }
            gpu.cmd_end_render_pass(handle);
        }
        Ok(Target { _framebuffer: framebuffer, _view: view })
    }

    fn writer(&self, twin: &Image) -> Result<Rc<Writer>> {
        let mut writers = self.writers.borrow_mut();
        let key = (twin.info.format, twin.info.samples);
        if let Some(known) = writers.get(&key) {
            return Ok(known.clone());
        }
        let writer = Rc::new(Writer::new(&self.gpu, &self.bindings, twin)?);
        writers.insert(key, writer.clone());
        Ok(writer)
    }
}

/// What a layer is drawn through. It must stay until the commands have run.
struct Target {
    _framebuffer: Owned<vk::Framebuffer>,
    _view: Owned<vk::ImageView>,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        driver::{self, Instance},
        plan::Definitions,
    };

    #[test]
    fn images_of_one_format_and_two_sizes_both_get_all_their_samples() -> Result<()> {
        let gpu = Gpu::open(Instance::new(driver::load()?, 0)?, None, Definitions::default().requested(), &[])?;
        let samples = SampleAccess::new(&gpu)?;
        for side in [2, 8] {
            let info = vk::ImageCreateInfo::default()
                .image_type(vk::ImageType::TYPE_2D)
                .format(vk::Format::R8_UINT)
                .extent(vk::Extent3D { width: side, height: side, depth: 1 })
                .mip_levels(1)
                .array_layers(1)
                .samples(vk::SampleCountFlags::TYPE_4)
                .usage(Usage::COLOR_ATTACHMENT);
            let image = unsafe { Image::new(&gpu, Default::default(), info) }?;
            let texels = (side * side) as usize;
            let saved: Vec<u8> = (0..=255).take(4 * texels).collect();
            let twin = samples.twin_with(&image, &saved)?;
            let last_sample = unsafe { samples.read(&twin.image, image.format, 0, 3) }?;
            assert_eq!(last_sample.bytes, saved[3 * texels..]);
        }
        Ok(())
    }
}
