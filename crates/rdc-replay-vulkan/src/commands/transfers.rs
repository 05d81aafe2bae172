//! Copies, blits, resolves and clears. An image that one writes becomes the event's target.
//!
//! Soundness: every region has been checked against its buffer or image, and the call is on the right side of a pass.

use std::rc::Rc;

use ash::vk::{self, ImageLayout};
use rdc_core::{Chunk, ResourceId, api::vulkan::*};
use rdc_protocol::{Subresource, Targets};
use rdc_replay::{Result, fault, require};

use super::{
    context::Context,
    copy_regions::{check_blit, check_buffer_copy, check_image_copy, check_resolve},
    transfer_images::{Live, Named},
};
use crate::{
    contents::copies,
    driver::CommandBuffer,
    objects::{
        Image,
        lower::{self, Lower},
        transitions::in_layout,
    },
    plan::misrouted,
};

pub struct Transfer(Call);

enum Call {
    CopyBuffer { from: vk::Buffer, to: vk::Buffer, regions: Vec<vk::BufferCopy> },
    UpdateBuffer { buffer: vk::Buffer, offset: u64, bytes: Vec<u8> },
    FillBuffer { buffer: vk::Buffer, offset: u64, size: u64, word: u32 },
    Upload { from: vk::Buffer, to: Live, regions: Vec<vk::BufferImageCopy> },
    Download { from: Live, to: vk::Buffer, regions: Vec<vk::BufferImageCopy> },
    CopyImage { from: Live, to: Live, regions: Vec<vk::ImageCopy> },
    Resolve { from: Live, to: Live, regions: Vec<vk::ImageResolve> },
    Blit { from: Live, to: Live, regions: Vec<vk::ImageBlit>, filter: vk::Filter },
    ClearColour { image: Live, value: vk::ClearColorValue, ranges: Vec<vk::ImageSubresourceRange> },
    ClearDepthStencil { image: Live, value: vk::ClearDepthStencilValue, ranges: Vec<vk::ImageSubresourceRange> },
    ClearAttachments { attachments: Vec<vk::ClearAttachment>, rects: Vec<vk::ClearRect> },
    // Host image copies become copies on the GPU, at their place in the stream and in whatever layout the images have.
    HostUpload(Vec<HostUpload>),
    HostCopy { from: Rc<Image>, to: Rc<Image>, regions: Vec<vk::ImageCopy> },
}

struct HostUpload {
    from: vk::Buffer,
    to: Rc<Image>,
    region: vk::BufferImageCopy,
}

pub fn translate(context: &mut Context, layout: Layout, chunk: &Chunk) -> Result<Transfer> {
    let call = match layout {
        Layout::VkCmdCopyBuffer => {
            let call: VkCmdCopyBuffer = chunk.read()?;
            let regions = lower::list(context.objects, &call.p_regions)?;
            copy_buffer(context, call.src_buffer, call.dest_buffer, regions)?
        }
        Layout::VkCmdCopyBuffer2 => {
            let call = chunk.read::<VkCmdCopyBuffer2>()?.copy_info;
            let regions = lower::list(context.objects, &call.p_regions)?;
            copy_buffer(context, call.src_buffer, call.dst_buffer, regions)?
        }
        Layout::VkCmdCopyBufferToImage => {
            let call: VkCmdCopyBufferToImage = chunk.read()?;
            let regions = lower::list(context.objects, &call.p_regions)?;
            let to = Named::new(call.dest_image, call.dest_image_layout);
            upload(context, call.src_buffer, to, regions)?
        }
        Layout::VkCmdCopyBufferToImage2 => {
            let call = chunk.read::<VkCmdCopyBufferToImage2>()?.copy_info;
            let regions = lower::list(context.objects, &call.p_regions)?;
            let to = Named::new(call.dst_image, call.dst_image_layout);
            upload(context, call.src_buffer, to, regions)?
        }
        Layout::VkCmdCopyImageToBuffer => {
            let call: VkCmdCopyImageToBuffer = chunk.read()?;
            let regions = lower::list(context.objects, &call.p_regions)?;
            let from = Named::new(call.src_image, call.src_image_layout);
            download(context, from, call.dest_buffer, regions)?
        }
        Layout::VkCmdCopyImageToBuffer2 => {
            let call = chunk.read::<VkCmdCopyImageToBuffer2>()?.copy_info;
            let regions = lower::list(context.objects, &call.p_regions)?;
            let from = Named::new(call.src_image, call.src_image_layout);
            download(context, from, call.dst_buffer, regions)?
        }
        Layout::VkCmdCopyImage => {
            let call: VkCmdCopyImage = chunk.read()?;
            let regions = lower::list(context.objects, &call.p_regions)?;
            let from = Named::new(call.src_image, call.src_image_layout);
            let to = Named::new(call.dest_image, call.dest_image_layout);
            copy_image(context, from, to, regions)?
        }
        Layout::VkCmdCopyImage2 => {
            let call = chunk.read::<VkCmdCopyImage2>()?.copy_info;
            let regions = lower::list(context.objects, &call.p_regions)?;
            let from = Named::new(call.src_image, call.src_image_layout);
            let to = Named::new(call.dst_image, call.dst_image_layout);
            copy_image(context, from, to, regions)?
        }
        Layout::VkCmdResolveImage => {
            let call: VkCmdResolveImage = chunk.read()?;
            let regions = lower::list(context.objects, &call.p_regions)?;
            let from = Named::new(call.src_image, call.src_image_layout);
            let to = Named::new(call.dest_image, call.dest_image_layout);
            resolve(context, from, to, regions)?
        }
        Layout::VkCmdResolveImage2 => {
            let call = chunk.read::<VkCmdResolveImage2>()?.resolve_info;
            let regions = lower::list(context.objects, &call.p_regions)?;
            let from = Named::new(call.src_image, call.src_image_layout);
            let to = Named::new(call.dst_image, call.dst_image_layout);
            resolve(context, from, to, regions)?
        }
        Layout::VkCmdBlitImage => {
            let call: VkCmdBlitImage = chunk.read()?;
            let regions = lower::list(context.objects, &call.p_regions)?;
            let from = Named::new(call.src_image, call.src_image_layout);
            let to = Named::new(call.dest_image, call.dest_image_layout);
            blit(context, from, to, regions, call.filter)?
        }
        Layout::VkCmdBlitImage2 => {
            let call = chunk.read::<VkCmdBlitImage2>()?.blit_info;
            let regions = lower::list(context.objects, &call.p_regions)?;
            let from = Named::new(call.src_image, call.src_image_layout);
            let to = Named::new(call.dst_image, call.dst_image_layout);
            blit(context, from, to, regions, call.filter)?
        }
        Layout::VkCopyMemoryToImage => {
            host_upload(context, &chunk.read::<VkCopyMemoryToImage>()?.copy_memory_to_image_info)?
        }
        Layout::VkCopyImageToImage => {
            host_copy(context, &chunk.read::<VkCopyImageToImage>()?.copy_image_to_image_info)?
        }
        Layout::VkCmdUpdateBuffer => update_buffer(context, &chunk.read()?)?,
        Layout::VkCmdFillBuffer => fill_buffer(context, &chunk.read()?)?,
        Layout::VkCmdClearColorImage => clear_colour(context, &chunk.read()?)?,
        Layout::VkCmdClearDepthStencilImage => clear_depth_stencil(context, &chunk.read()?)?,
        Layout::VkCmdClearAttachments => return clear_attachments(context, &chunk.read()?).map(Transfer),
        _ => return Err(misrouted()),
    };
    context.require_no_pass()?;
    Ok(Transfer(call))
}

/// The image that a call writes, which is the event's target from that mip and layer.
fn target(context: &mut Context, id: ResourceId, mip: u32, layer: u32) -> Result<Rc<Image>> {
    let image = context.objects.image(id)?;
    image.mark_written(context.step());
    let target = Subresource { resource: id, mip, layer, ..Subresource::default() };
    context.targets = Rc::new(if image.format.has_colour() {
        Targets { colour: vec![target], depth: None }
    } else {
        Targets { colour: Vec::new(), depth: Some(target) }
    });
    Ok(image)
}

/// The [`target`] of a copy, from the layers of its first region.
fn copy_target(context: &mut Context, id: ResourceId, first: Option<vk::ImageSubresourceLayers>) -> Result<Rc<Image>> {
    let first = first.ok_or_else(|| fault!(Invalid, "it has no regions"))?;
    target(context, id, first.mip_level, first.base_array_layer)
}

/// The [`target`] of a clear, from its first range.
fn clear_target(context: &mut Context, id: ResourceId, ranges: &[VkImageSubresourceRange]) -> Result<Rc<Image>> {
    let first = ranges.first().ok_or_else(|| fault!(Invalid, "it has no ranges"))?;
    target(context, id, first.base_mip_level, first.base_array_layer)
}

fn copy_buffer(context: &Context, from: ResourceId, to: ResourceId, regions: Vec<vk::BufferCopy>) -> Result<Call> {
    let from = context.objects.buffer(from)?;
    let to = context.objects.buffer(to)?;
    for region in &regions {
        // `VK_WHOLE_SIZE` has no special meaning in a copy.
        let size = region.size.min(vk::WHOLE_SIZE - 1);
        from.check(region.src_offset, size)?;
        to.check_write(region.dst_offset, size, context.step())?;
    }
    Ok(Call::CopyBuffer { from: *from.handle, to: *to.handle, regions })
}

fn update_buffer(context: &Context, call: &VkCmdUpdateBuffer) -> Result<Call> {
    let buffer = context.objects.buffer(call.dest_buffer)?;
    let bytes = context.objects.capture.bytes(call.data)?.to_vec();
    buffer.check_write(call.dest_offset, call.data.size, context.step())?;
    Ok(Call::UpdateBuffer { buffer: *buffer.handle, offset: call.dest_offset, bytes })
}

fn fill_buffer(context: &Context, call: &VkCmdFillBuffer) -> Result<Call> {
    let buffer = context.objects.buffer(call.dest_buffer)?;
    buffer.check_write(call.dest_offset, call.fill_size, context.step())?;
    Ok(Call::FillBuffer { buffer: *buffer.handle, offset: call.dest_offset, size: call.fill_size, word: call.data })
}

fn upload(context: &mut Context, from: ResourceId, to: Named, mut regions: Vec<vk::BufferImageCopy>) -> Result<Call> {
    let buffer = context.objects.buffer(from)?;
    let image = copy_target(context, to.id, regions.first().map(|region| region.image_subresource))?;
    for region in &mut regions {
        let size = check_buffer_copy(&image, region)?;
        buffer.check(region.buffer_offset, size)?;
    }
    let to = to.copied(&image, regions.iter().map(|region| region.image_subresource));
    Ok(Call::Upload { from: *buffer.handle, to, regions })
}

fn download(context: &Context, from: Named, to: ResourceId, mut regions: Vec<vk::BufferImageCopy>) -> Result<Call> {
    let image = context.objects.image(from.id)?;
    let buffer = context.objects.buffer(to)?;
    for region in &mut regions {
        let size = check_buffer_copy(&image, region)?;
        buffer.check_write(region.buffer_offset, size, context.step())?;
    }
    let from = from.copied(&image, regions.iter().map(|region| region.image_subresource));
    Ok(Call::Download { from, to: *buffer.handle, regions })
}

fn copy_image(context: &mut Context, from: Named, to: Named, mut regions: Vec<vk::ImageCopy>) -> Result<Call> {
    let source = context.objects.image(from.id)?;
    let destination = copy_target(context, to.id, regions.first().map(|region| region.dst_subresource))?;
    for region in &mut regions {
        check_image_copy(&source, &destination, region)?;
    }
    let from = from.copied(&source, regions.iter().map(|region| region.src_subresource));
    let to = to.copied(&destination, regions.iter().map(|region| region.dst_subresource));
    Ok(Call::CopyImage { from, to, regions })
}

fn resolve(context: &mut Context, from: Named, to: Named, mut regions: Vec<vk::ImageResolve>) -> Result<Call> {
    let source = context.objects.image(from.id)?;
    let destination = copy_target(context, to.id, regions.first().map(|region| region.dst_subresource))?;
    let is_possible =
        source.format.block_bytes() == destination.format.block_bytes() && destination.captured_samples == 1;
    require!(is_possible, Invalid, "image {} cannot be resolved to image {}", from.id, to.id);
    for region in &mut regions {
        check_resolve(&source, &destination, region)?;
    }
    let from = from.copied(&source, regions.iter().map(|region| region.src_subresource));
    let to = to.copied(&destination, regions.iter().map(|region| region.dst_subresource));
    Ok(Call::Resolve { from, to, regions })
}

fn blit(
    context: &mut Context,
    from: Named,
    to: Named,
    mut regions: Vec<vk::ImageBlit>,
    filter: VkFilter,
) -> Result<Call> {
    let source = context.objects.image(from.id)?;
    let destination = copy_target(context, to.id, regions.first().map(|region| region.dst_subresource))?;
    for region in &mut regions {
        check_blit(&source, &destination, region)?;
    }
    let filter = filter.lower(context.objects)?;
    let from = from.copied(&source, regions.iter().map(|region| region.src_subresource));
    let to = to.copied(&destination, regions.iter().map(|region| region.dst_subresource));
    Ok(Call::Blit { from, to, regions, filter })
}

fn check_ranges(image: &Image, ranges: &[VkImageSubresourceRange]) -> Result<Vec<vk::ImageSubresourceRange>> {
    ranges.iter().map(|range| image.check_range(range)).collect()
}

fn clear_colour(context: &mut Context, call: &VkCmdClearColorImage) -> Result<Call> {
    let image = clear_target(context, call.image, &call.p_ranges)?;
    let ranges = check_ranges(&image, &call.p_ranges)?;
    Ok(Call::ClearColour {
        image: Named::new(call.image, call.image_layout).live(&image, ranges.iter().copied()),
        value: call.color.lower(context.objects)?,
        ranges,
    })
}

fn clear_depth_stencil(context: &mut Context, call: &VkCmdClearDepthStencilImage) -> Result<Call> {
    let image = clear_target(context, call.image, &call.p_ranges)?;
    let ranges = check_ranges(&image, &call.p_ranges)?;
    Ok(Call::ClearDepthStencil {
        image: Named::new(call.image, call.image_layout).live(&image, ranges.iter().copied()),
        value: vk::ClearDepthStencilValue { depth: call.depth_stencil.depth, stencil: call.depth_stencil.stencil },
        ranges,
    })
}

fn clear_attachments(context: &mut Context, call: &VkCmdClearAttachments) -> Result<Call> {
    let attachments = lower::list(context.objects, &call.p_attachments)?;
    let rects = lower::list(context.objects, &call.p_rects)?;
    let pass = &context.require_pass()?.pass;
    require!(rects.iter().all(|rect| pass.holds(rect)), Invalid, "it clears outside the pass's attachments");
    let most = context.objects.gpu.limits().max_color_attachments;
    for attachment in attachments.iter().filter(|attachment| attachment.aspect_mask == vk::ImageAspectFlags::COLOR) {
        require!(attachment.color_attachment < most, Invalid, "it clears no attachment");
    }
    Ok(Call::ClearAttachments { attachments, rects })
}

fn host_upload(context: &mut Context, info: &VkCopyMemoryToImageInfo) -> Result<Call> {
    require!(info.flags.0 == 0, Invalid, "its bytes are in the capturing driver's own layout");
    let mut uploads = Vec::new();
    for captured in &info.p_regions {
        let mut region = vk::BufferImageCopy::default()
            .buffer_row_length(captured.memory_row_length)
            .buffer_image_height(captured.memory_image_height)
            .image_subresource(captured.image_subresource.lower(context.objects)?)
            .image_offset(captured.image_offset.lower(context.objects)?)
            .image_extent(captured.image_extent.lower(context.objects)?);
        let image = copy_target(context, info.dst_image, Some(region.image_subresource))?;
        let size = check_buffer_copy(&image, &mut region)?;
        require!(size <= captured.p_host_pointer.size, Invalid, "it has too few bytes for its region");
        let staged = context.staging.add_blob(&context.objects.capture, captured.p_host_pointer)?;
        uploads.push(HostUpload { from: staged.buffer, to: image, region: region.buffer_offset(staged.offset) });
    }
    Ok(Call::HostUpload(uploads))
}

fn host_copy(context: &mut Context, info: &VkCopyImageToImageInfo) -> Result<Call> {
    let mut regions = lower::list(context.objects, &info.p_regions)?;
    let from = context.objects.image(info.src_image)?;
    let to = copy_target(context, info.dst_image, regions.first().map(|region| region.dst_subresource))?;
    for region in &mut regions {
        check_image_copy(&from, &to, region)?;
    }
    Ok(Call::HostCopy { from, to, regions })
}

impl Transfer {
    pub fn record(&self, commands: &CommandBuffer) {
        let gpu = commands.gpu();
        let handle = commands.handle();
        match &self.0 {
            Call::CopyBuffer { from, to, regions } => unsafe {
                gpu.cmd_copy_buffer(handle, *from, *to, regions);
            },
            Call::UpdateBuffer { buffer, offset, bytes } => unsafe {
                gpu.cmd_update_buffer(handle, *buffer, *offset, bytes);
            },
            Call::FillBuffer { buffer, offset, size, word } => unsafe {
                gpu.cmd_fill_buffer(handle, *buffer, *offset, *size, *word);
            },
            Call::Upload { from, to, regions } => unsafe {
                gpu.cmd_copy_buffer_to_image(handle, *from, to.handle, to.layout, regions);
            },
            Call::Download { from, to, regions } => unsafe {
                gpu.cmd_copy_image_to_buffer(handle, from.handle, from.layout, *to, regions);
            },
            Call::CopyImage { from, to, regions } => unsafe {
                gpu.cmd_copy_image(handle, from.handle, from.layout, to.handle, to.layout, regions);
            },
            Call::Resolve { from, to, regions } => unsafe {
                gpu.cmd_resolve_image(handle, from.handle, from.layout, to.handle, to.layout, regions);
            },
            Call::Blit { from, to, regions, filter } => unsafe {
                gpu.cmd_blit_image(handle, from.handle, from.layout, to.handle, to.layout, regions, *filter);
            },
            Call::ClearColour { image, value, ranges } => unsafe {
                gpu.cmd_clear_color_image(handle, image.handle, image.layout, value, ranges);
            },
            Call::ClearDepthStencil { image, value, ranges } => unsafe {
                gpu.cmd_clear_depth_stencil_image(handle, image.handle, image.layout, value, ranges);
            },
            Call::ClearAttachments { attachments, rects } => unsafe {
                gpu.cmd_clear_attachments(handle, attachments, rects);
            },
            Call::HostUpload(uploads) => {
                for HostUpload { from, to, region } in uploads {
                    unsafe { copies::upload(commands, *from, to, &[*region]) };
                }
            }
            Call::HostCopy { from, to, regions } => {
                let general = ImageLayout::GENERAL;
                let copy =
                    || unsafe { gpu.cmd_copy_image(handle, *from.handle, general, *to.handle, general, regions) };
                in_layout(commands, from, general, &|| in_layout(commands, to, general, &copy));
            }
        }
    }
}
