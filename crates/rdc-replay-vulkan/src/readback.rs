//! Reads images and buffers, and leaves them as they were.

use std::rc::Rc;

use ash::vk::{self, ImageAspectFlags, ImageLayout};
use rdc_protocol::{Aspect, Subresource, Texels};

use super::{
    barriers::Scope,
    buffers::Buffer,
    device::Gpu,
    fault::{Result, check, invalid},
    formats,
    images::Image,
    memory::HostBuffer,
    multisample::Samples,
};

impl Gpu {
    /// Runs `record`, and gives the `size` bytes that it puts in the buffer.
    pub fn fetch(self: &Rc<Self>, size: u64, record: impl FnOnce(vk::CommandBuffer, vk::Buffer)) -> Result<Vec<u8>> {
        let (mut host, commands) = (HostBuffer::new(self, size)?, self.commands()?);
        self.barrier(commands.handle, Scope::EVERYTHING);
        record(commands.handle, *host.handle);
        self.barrier(commands.handle, Scope::BEFORE_HOST);
        commands.run()?;
        Ok(host.bytes().to_vec())
    }

    pub fn read_buffer(self: &Rc<Self>, buffer: &Buffer, offset: u64, size: u64) -> Result<Vec<u8>> {
        match size.min(buffer.size.saturating_sub(offset)) {
            0 => Ok(Vec::new()),
            size => self.fetch(size, |commands, host| self.copy(commands, buffer.at(offset), (host, 0), size)),
        }
    }

    pub fn read_image(self: &Rc<Self>, samples: &Samples, image: &Image, of: Subresource) -> Result<(Texels, Vec<u8>)> {
        check!(of.mip < image.info.mip_levels, "image {} has no mip {}", of.resource, of.mip);
        let vk::Extent3D { width, height, depth } = image.extent(of.mip);
        check!(of.layer < depth.max(image.info.array_layers), "image {} has no layer {}", of.resource, of.layer);
        let count = image.info.samples.as_raw();
        check!(of.sample.is_none_or(|sample| sample < count), "image {} has {count} samples", of.resource);
        let format = match of.aspect {
            Aspect::Colour if image.format.has_colour() => Some(image.format),
            Aspect::Colour => image.format.depth_aspect().or(image.format.stencil_aspect()),
            Aspect::Depth => image.format.depth_aspect(),
            Aspect::Stencil => image.format.stencil_aspect(),
        };
        let format = format.ok_or_else(|| invalid!("image {} has no such aspect", of.resource))?;
        let (format, bytes) = match (count, of.sample) {
            (1, _) => (format, self.read_texels(image, format, of.mip, of.layer)?),
            (_, None) if format.has_colour() => {
                (format, self.read_texels(&samples.resolve(image, of.layer)?.image, format, 0, 0)?)
            }
            (_, sample) => samples.read(image, format, of.layer, sample.unwrap_or(0))?,
        };
        let format = format.to_vulkan().unwrap_or(image.info.format.as_raw().cast_unsigned());
        Ok((Texels { of, format, width, height, is_bottom_up: false }, bytes))
    }

    /// `format` is that of the aspect to read.
    fn read_texels(
        self: &Rc<Self>,
        image: &Image,
        format: rdc_core::format::Format,
        mip: u32,
        layer: u32,
    ) -> Result<Vec<u8>> {
        let (whole, (layer, z)) = (image.extent(mip), if image.is_3d() { (0, layer) } else { (layer, 0) });
        let (mut regions, mut size) = (Vec::new(), 0);
        for (aspect, plane) in formats::parts(format) {
            let [width, height] = plane.size(whole.width, whole.height);
            let layers = vk::ImageSubresourceLayers {
                aspect_mask: aspect,
                mip_level: mip,
                base_array_layer: layer,
                layer_count: 1,
            };
            let region = vk::BufferImageCopy::default().buffer_offset(size).image_subresource(layers);
            regions.push(region.image_offset(vk::Offset3D { x: 0, y: 0, z: z as i32 }).image_extent(vk::Extent3D {
                width,
                height,
                depth: 1,
            }));
            size += plane.format.row_bytes(width) * u64::from(plane.format.rows(height));
        }
        let layout = ImageLayout::TRANSFER_SRC_OPTIMAL;
        self.fetch(size, |commands, host| {
            self.in_layout(commands, image, layout, || unsafe {
                self.cmd_copy_image_to_buffer(commands, *image.handle, layout, host, &regions)
            });
        })
    }

    /// Copies layers of the first mip, from a layer of one image to the first of another.
    pub fn copy_image(
        &self,
        commands: vk::CommandBuffer,
        from: (&Image, ImageLayout, u32),
        to: (&Image, ImageLayout),
        layers: u32,
    ) {
        let aspects: ImageAspectFlags = formats::aspects(to.0.format);
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(aspects).layer_count(layers);
        let region = vk::ImageCopy::default().src_subresource(layers.base_array_layer(from.2)).dst_subresource(layers);
        unsafe {
            self.cmd_copy_image(
                commands,
                *from.0.handle,
                from.1,
                *to.0.handle,
                to.1,
                &[region.extent(to.0.info.extent)],
            )
        };
    }
}
