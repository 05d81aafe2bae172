//! Copies, blits, resolves and clears. Every region is checked against its buffer or image.

use std::rc::Rc;

use ash::vk::{self, ImageLayout};
use rdc_core::{ResourceId, api::vulkan::*, format::Plane};
use rdc_protocol::{Subresource, Targets};

use super::{
    fault::{Result, check, fits, invalid},
    formats,
    images::Image,
    lower::{Lower, without_window},
    plan::{Command, Handlers, Op, Planner, Work, command, handlers},
};

/// An image, in the layout that the call gives for it.
type Named = (ResourceId, VkImageLayout);

impl Image {
    /// Spells out the count of layers, and gives the part of the image that they name, with its size.
    fn check_layers(&self, layers: &mut vk::ImageSubresourceLayers) -> Result<(Plane, [u32; 3])> {
        if layers.layer_count == vk::REMAINING_ARRAY_LAYERS {
            layers.layer_count = self.info.array_layers.saturating_sub(layers.base_array_layer);
        }
        let has_layers =
            layers.layer_count > 0 && fits(layers.base_array_layer, layers.layer_count, self.info.array_layers);
        check!(has_layers && layers.mip_level < self.info.mip_levels, "image {} has no such mip or layers", self.id);
        let part = formats::parts(self.format).into_iter().find(|(aspect, _)| layers.aspect_mask.contains(*aspect));
        let (_, plane) = part.ok_or_else(|| invalid!("image {} has no such aspect", self.id))?;
        let extent = self.extent(layers.mip_level);
        let [width, height] = plane.size(extent.width, extent.height);
        Ok((plane, [width, height, extent.depth]))
    }

    /// A box may run on to the end of the last block.
    pub fn check_box(
        &self,
        layers: &mut vk::ImageSubresourceLayers,
        at: vk::Offset3D,
        size: [u32; 3],
    ) -> Result<Plane> {
        let (plane, room) = self.check_layers(layers)?;
        let [across, down] = plane.format.block_size();
        let room = [room[0].next_multiple_of(across), room[1].next_multiple_of(down), room[2]];
        let is_inside =
            (0..3).all(|axis| u32::try_from([at.x, at.y, at.z][axis]).is_ok_and(|at| fits(at, size[axis], room[axis])));
        check!(is_inside, "a region of {size:?} texels does not fit in the {room:?} of image {}", self.id);
        Ok(plane)
    }

    /// Gives the bytes that the region spans in its buffer.
    fn check_texels(&self, region: &mut vk::BufferImageCopy) -> Result<u64> {
        let vk::Extent3D { width, height, depth } = region.image_extent;
        let format = self.check_box(&mut region.image_subresource, region.image_offset, [width, height, depth])?.format;
        let is_stencil = region.image_subresource.aspect_mask == vk::ImageAspectFlags::STENCIL;
        check!(
            is_stencil || self.format == self.captured_format,
            "image {} has another format on this device",
            self.id
        );
        check!(width > 0 && height > 0 && depth > 0, "a region is empty");
        check!(self.captured_samples == 1, "image {} is multisampled", self.id);
        let pitch = format.row_bytes(region.buffer_row_length.max(width));
        let slices = u64::from(depth) * u64::from(region.image_subresource.layer_count);
        let rows = (slices - 1).saturating_mul(format.rows(region.buffer_image_height.max(height)).into());
        let rows = rows.saturating_add((format.rows(height) - 1).into());
        Ok(rows.saturating_mul(pitch).saturating_add(format.row_bytes(width)).min(u64::MAX - 1))
    }
}

/// Checks both ends of a copy between images. Slices of a 3D image can go to layers, and blocks to texels.
fn check_copy(from: &Image, to: &Image, region: &mut vk::ImageCopy) -> Result<()> {
    let vk::Extent3D { width, height, depth } = region.extent;
    let depth = |image: &Image| if image.is_3d() { depth } else { 1 };
    let source = from.check_box(&mut region.src_subresource, region.src_offset, [width, height, depth(from)])?.format;
    let destination = to.check_layers(&mut region.dst_subresource)?.0.format;
    check!(
        source.block_bytes() == destination.block_bytes(),
        "the texels of images {} and {} differ in size",
        from.id,
        to.id
    );
    check!(from.info.samples == to.info.samples, "images {} and {} differ in samples", from.id, to.id);
    let scale = |side: u32, axis: usize| {
        side.div_ceil(source.block_size()[axis]).saturating_mul(destination.block_size()[axis])
    };
    to.check_box(&mut region.dst_subresource, region.dst_offset, [scale(width, 0), scale(height, 1), depth(to)])
        .map(drop)
}

impl Planner<'_> {
    fn transfer(&self, command: Command) -> Result<Op> {
        self.outside_pass()?;
        Ok(Op::Work(Work::Other, command))
    }

    /// Makes it the event's target, too.
    fn written(&mut self, id: ResourceId, mip: u32, layer: u32) -> Result<Rc<Image>> {
        let image = self.objects.image(id)?;
        image.mark_written(self.objects.step);
        let target = Subresource { resource: id, mip, layer, ..Subresource::default() };
        let (colour, depth) = if image.format.has_colour() { (vec![target], None) } else { (Vec::new(), Some(target)) };
        self.targets = Rc::new(Targets { colour, depth });
        Ok(image)
    }

    fn written_layers(&mut self, id: ResourceId, first: Option<vk::ImageSubresourceLayers>) -> Result<Rc<Image>> {
        let first = first.ok_or_else(|| invalid!("it has no regions"))?;
        self.written(id, first.mip_level, first.base_array_layer)
    }

    fn copy_buffer(
        &mut self,
        from: ResourceId,
        to: ResourceId,
        regions: &[impl Lower<Live = vk::BufferCopy>],
    ) -> Result<Op> {
        let (from, to, regions) = (self.objects.buffer(from)?, self.objects.buffer(to)?, self.objects.list(regions)?);
        for region in &regions {
            let size = region.size.min(u64::MAX - 1);
            from.check(region.src_offset, size)?;
            to.write(region.dst_offset, size, self.objects.step)?;
        }
        let (count, regions) = (regions.len() as u32, self.objects.keep(&regions));
        self.transfer(command!(self, PFN_vkCmdCopyBuffer(*from.handle, *to.handle, count, regions)))
    }

    fn upload(
        &mut self,
        from: ResourceId,
        to: Named,
        regions: &[impl Lower<Live = vk::BufferImageCopy>],
    ) -> Result<Op> {
        let (buffer, mut regions) = (self.objects.buffer(from)?, self.objects.list(regions)?);
        let image = self.written_layers(to.0, regions.first().map(|region| region.image_subresource))?;
        for region in &mut regions {
            buffer.check(region.buffer_offset, image.check_texels(region)?)?;
        }
        let (layout, count, regions) = (without_window(to.1), regions.len() as u32, self.objects.keep(&regions));
        self.transfer(command!(self, PFN_vkCmdCopyBufferToImage(*buffer.handle, *image.handle, layout, count, regions)))
    }

    fn download(
        &mut self,
        from: Named,
        to: ResourceId,
        regions: &[impl Lower<Live = vk::BufferImageCopy>],
    ) -> Result<Op> {
        let (image, buffer, mut regions) =
            (self.objects.image(from.0)?, self.objects.buffer(to)?, self.objects.list(regions)?);
        for region in &mut regions {
            buffer.write(region.buffer_offset, image.check_texels(region)?, self.objects.step)?;
        }
        let (layout, count, regions) = (without_window(from.1), regions.len() as u32, self.objects.keep(&regions));
        self.transfer(command!(self, PFN_vkCmdCopyImageToBuffer(*image.handle, layout, *buffer.handle, count, regions)))
    }

    fn image_copies(
        &mut self,
        from: ResourceId,
        to: ResourceId,
        regions: &mut [vk::ImageCopy],
    ) -> Result<[Rc<Image>; 2]> {
        let (from, to) =
            (self.objects.image(from)?, self.written_layers(to, regions.first().map(|region| region.dst_subresource))?);
        regions.iter_mut().try_for_each(|region| check_copy(&from, &to, region))?;
        Ok([from, to])
    }

    fn copy_image(&mut self, from: Named, to: Named, regions: &[impl Lower<Live = vk::ImageCopy>]) -> Result<Op> {
        let mut regions = self.objects.list(regions)?;
        let [source, destination] = self.image_copies(from.0, to.0, &mut regions)?.map(|image| *image.handle);
        let (from, to, count) = (without_window(from.1), without_window(to.1), regions.len() as u32);
        self.transfer(command!(
            self,
            PFN_vkCmdCopyImage(source, from, destination, to, count, self.objects.keep(&regions))
        ))
    }

    fn resolve(&mut self, from: Named, to: Named, regions: &[impl Lower<Live = vk::ImageResolve>]) -> Result<Op> {
        let mut regions = self.objects.list(regions)?;
        let source = self.objects.image(from.0)?;
        let destination = self.written_layers(to.0, regions.first().map(|region| region.dst_subresource))?;
        let is_alike = source.format.block_bytes() == destination.format.block_bytes();
        check!(is_alike && destination.captured_samples == 1, "image {} cannot be resolved to image {}", from.0, to.0);
        for region in &mut regions {
            let size = [region.extent.width, region.extent.height, region.extent.depth];
            source.check_box(&mut region.src_subresource, region.src_offset, size)?;
            destination.check_box(&mut region.dst_subresource, region.dst_offset, size)?;
        }
        let (from, to, count, regions) =
            (without_window(from.1), without_window(to.1), regions.len() as u32, self.objects.keep(&regions));
        self.transfer(command!(
            self,
            PFN_vkCmdResolveImage(*source.handle, from, *destination.handle, to, count, regions)
        ))
    }

    fn blit(
        &mut self,
        from: Named,
        to: Named,
        regions: &[impl Lower<Live = vk::ImageBlit>],
        filter: VkFilter,
    ) -> Result<Op> {
        let mut regions = self.objects.list(regions)?;
        let source = self.objects.image(from.0)?;
        let destination = self.written_layers(to.0, regions.first().map(|region| region.dst_subresource))?;
        for region in &mut regions {
            for corner in 0..2 {
                source.check_box(&mut region.src_subresource, region.src_offsets[corner], [0; 3])?;
                destination.check_box(&mut region.dst_subresource, region.dst_offsets[corner], [0; 3])?;
            }
        }
        let (from, to, count, regions) =
            (without_window(from.1), without_window(to.1), regions.len() as u32, self.objects.keep(&regions));
        let filter = filter.lower(self.objects)?;
        self.transfer(command!(
            self,
            PFN_vkCmdBlitImage(*source.handle, from, *destination.handle, to, count, regions, filter)
        ))
    }

    fn cleared(
        &mut self,
        id: ResourceId,
        ranges: &[VkImageSubresourceRange],
    ) -> Result<(vk::Image, u32, *mut vk::ImageSubresourceRange)> {
        let first = ranges.first().ok_or_else(|| invalid!("it has no ranges"))?;
        let image = self.written(id, first.base_mip_level, first.base_array_layer)?;
        let ranges = ranges.iter().map(|range| image.range(range)).collect::<Result<Vec<_>>>()?;
        Ok((*image.handle, ranges.len() as u32, self.objects.keep(&ranges)))
    }

    /// Host image copies become copies on the GPU, at their place in the stream.
    fn upload_from_host(&mut self, info: &VkCopyMemoryToImageInfo) -> Result<Op> {
        check!(info.flags.0 == 0, "its bytes are in the capturing driver's own layout");
        let mut copies = Vec::new();
        for part in &info.p_regions {
            let mut region = vk::BufferImageCopy::default()
                .buffer_row_length(part.memory_row_length)
                .buffer_image_height(part.memory_image_height);
            region.image_subresource = part.image_subresource.lower(self.objects)?;
            (region.image_offset, region.image_extent) =
                (part.image_offset.lower(self.objects)?, part.image_extent.lower(self.objects)?);
            let image = self.written_layers(info.dst_image, Some(region.image_subresource))?;
            check!(image.check_texels(&mut region)? <= part.p_host_pointer.size, "it has too few bytes for its region");
            let (buffer, offset) = self.staging.add_blob(&self.objects.capture, part.p_host_pointer)?;
            copies.push((image, buffer, region.buffer_offset(offset)));
        }
        let gpu = self.objects.gpu.clone();
        self.transfer(Box::new(move |commands| {
            copies.iter().for_each(|(image, buffer, region)| gpu.upload(commands, *buffer, image, &[*region]))
        }))
    }

    fn copy_on_host(&mut self, info: &VkCopyImageToImageInfo) -> Result<Op> {
        let mut regions = self.objects.list(&info.p_regions)?;
        let ([from, to], gpu) =
            (self.image_copies(info.src_image, info.dst_image, &mut regions)?, self.objects.gpu.clone());
        let general = ImageLayout::GENERAL;
        self.transfer(Box::new(move |commands| {
            let copy = || unsafe { gpu.cmd_copy_image(commands, *from.handle, general, *to.handle, general, &regions) };
            gpu.in_layout(commands, &from, general, || gpu.in_layout(commands, &to, general, copy));
        }))
    }
}

pub const CALLS: Handlers = handlers! { plan;
    VkCmdCopyBuffer(c) => plan.copy_buffer(c.src_buffer, c.dest_buffer, &c.p_regions)?,
    VkCmdCopyBuffer2(VkCmdCopyBuffer2 { copy_info: c, .. }) => plan.copy_buffer(c.src_buffer, c.dst_buffer, &c.p_regions)?,
    VkCmdCopyBufferToImage(c) => plan.upload(c.src_buffer, (c.dest_image, c.dest_image_layout), &c.p_regions)?,
    VkCmdCopyBufferToImage2(VkCmdCopyBufferToImage2 { copy_info: c, .. }) => {
        plan.upload(c.src_buffer, (c.dst_image, c.dst_image_layout), &c.p_regions)?
    },
    VkCmdCopyImageToBuffer(c) => plan.download((c.src_image, c.src_image_layout), c.dest_buffer, &c.p_regions)?,
    VkCmdCopyImageToBuffer2(VkCmdCopyImageToBuffer2 { copy_info: c, .. }) => {
        plan.download((c.src_image, c.src_image_layout), c.dst_buffer, &c.p_regions)?
    },
    VkCmdCopyImage(c) => {
        plan.copy_image((c.src_image, c.src_image_layout), (c.dest_image, c.dest_image_layout), &c.p_regions)?
    },
    VkCmdCopyImage2(VkCmdCopyImage2 { copy_info: c, .. }) => {
        plan.copy_image((c.src_image, c.src_image_layout), (c.dst_image, c.dst_image_layout), &c.p_regions)?
    },
    VkCmdResolveImage(c) => {
        plan.resolve((c.src_image, c.src_image_layout), (c.dest_image, c.dest_image_layout), &c.p_regions)?
    },
    VkCmdResolveImage2(VkCmdResolveImage2 { resolve_info: c, .. }) => {
        plan.resolve((c.src_image, c.src_image_layout), (c.dst_image, c.dst_image_layout), &c.p_regions)?
    },
    VkCmdBlitImage(c) => {
        plan.blit((c.src_image, c.src_image_layout), (c.dest_image, c.dest_image_layout), &c.p_regions, c.filter)?
    },
    VkCmdBlitImage2(VkCmdBlitImage2 { blit_info: c, .. }) => {
        plan.blit((c.src_image, c.src_image_layout), (c.dst_image, c.dst_image_layout), &c.p_regions, c.filter)?
    },
    VkCopyMemoryToImage(c) => plan.upload_from_host(&c.copy_memory_to_image_info)?,
    VkCopyImageToImage(c) => plan.copy_on_host(&c.copy_image_to_image_info)?,
    VkCmdUpdateBuffer(c) => {
        let (buffer, bytes) = (plan.objects.buffer(c.dest_buffer)?, plan.objects.bytes(c.data)?.cast());
        let size = buffer.write(c.dest_offset, c.data.size, plan.objects.step)?;
        plan.transfer(command!(plan, PFN_vkCmdUpdateBuffer(*buffer.handle, c.dest_offset, size, bytes)))?
    },
    VkCmdFillBuffer(c) => {
        let buffer = plan.objects.buffer(c.dest_buffer)?;
        buffer.write(c.dest_offset, c.fill_size, plan.objects.step)?;
        plan.transfer(command!(plan, PFN_vkCmdFillBuffer(*buffer.handle, c.dest_offset, c.fill_size, c.data)))?
    },
    VkCmdClearColorImage(c) => {
        let ((image, count, ranges), layout) = (plan.cleared(c.image, &c.p_ranges)?, without_window(c.image_layout));
        let colour = plan.objects.array(&[c.color])?;
        plan.transfer(command!(plan, PFN_vkCmdClearColorImage(image, layout, colour, count, ranges)))?
    },
    VkCmdClearDepthStencilImage(c) => {
        let ((image, count, ranges), layout) = (plan.cleared(c.image, &c.p_ranges)?, without_window(c.image_layout));
        let value = vk::ClearDepthStencilValue { depth: c.depth_stencil.depth, stencil: c.depth_stencil.stencil };
        let value = plan.objects.keep(&[value]);
        plan.transfer(command!(plan, PFN_vkCmdClearDepthStencilImage(image, layout, value, count, ranges)))?
    },
    VkCmdClearAttachments(c) => {
        let (pass, rects) = (plan.in_pass()?, plan.objects.list(&c.p_rects)?);
        check!(rects.iter().all(|clear| pass.holds(clear)), "it clears outside the pass's attachments");
        let most = plan.objects.gpu.limits().max_color_attachments;
        check!(c.p_attachments.iter().all(|one| one.aspect_mask.0 != 1 || one.color_attachment < most), "it clears no attachment");
        let (count, attachments) = (c.p_attachments.len() as u32, plan.objects.array(&c.p_attachments)?);
        let (areas, rects) = (rects.len() as u32, plan.objects.keep(&rects));
        Op::Work(Work::Other, command!(plan, PFN_vkCmdClearAttachments(count, attachments, areas, rects)))
    },
};

impl super::device::Gpu {
    /// Copies texels into an image that may be in any layout.
    pub fn upload(
        &self,
        commands: vk::CommandBuffer,
        from: vk::Buffer,
        image: &Image,
        regions: &[vk::BufferImageCopy],
    ) {
        let layout = ImageLayout::TRANSFER_DST_OPTIMAL;
        self.in_layout(commands, image, layout, || unsafe {
            self.cmd_copy_buffer_to_image(commands, from, *image.handle, layout, regions)
        });
    }
}
