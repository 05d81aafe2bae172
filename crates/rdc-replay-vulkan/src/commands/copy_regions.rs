//! Checks the regions of copies, blits and resolves against their images. Each check spells out the count of layers.

use ash::vk;
use rdc_core::format::Format;
use rdc_replay::{Result, fault, require};

use crate::{driver::formats, objects::Image, plan::fits};

/// One aspect or plane of a mip.
struct Surface {
    format: Format,
    extent: vk::Extent3D,
}

fn check_layers(image: &Image, layers: &mut vk::ImageSubresourceLayers) -> Result<Surface> {
    if layers.layer_count == vk::REMAINING_ARRAY_LAYERS {
        layers.layer_count = image.info.array_layers.saturating_sub(layers.base_array_layer);
    }
    let has_layers =
        layers.layer_count > 0 && fits(layers.base_array_layer, layers.layer_count, image.info.array_layers);
    let has_mip = layers.mip_level < image.info.mip_levels;
    require!(has_layers && has_mip, Invalid, "image {} has no such mip or layers", image.id);
    let part = formats::parts(image.format).into_iter().find(|part| layers.aspect_mask.contains(part.aspect));
    let plane = part.ok_or_else(|| fault!(Invalid, "image {} has no such aspect", image.id))?.plane;
    let whole = image.extent(layers.mip_level);
    let [width, height] = plane.size(whole.width, whole.height);
    Ok(Surface { format: plane.format, extent: vk::Extent3D { width, height, ..whole } })
}

/// Gives the format of the box's texels. A box may run on to the end of the last block.
fn check_box(
    image: &Image,
    layers: &mut vk::ImageSubresourceLayers,
    offset: vk::Offset3D,
    extent: vk::Extent3D,
) -> Result<Format> {
    let surface = check_layers(image, layers)?;
    let [block_width, block_height] = surface.format.block_size();
    let vk::Extent3D { width, height, depth } = surface.extent;
    let room = [width.next_multiple_of(block_width), height.next_multiple_of(block_height), depth];
    let start = [offset.x, offset.y, offset.z];
    let size = [extent.width, extent.height, extent.depth];
    let is_inside =
        (0..3).all(|axis| u32::try_from(start[axis]).is_ok_and(|start| fits(start, size[axis], room[axis])));
    require!(is_inside, Invalid, "a region of {size:?} texels does not fit in the {room:?} of image {}", image.id);
    Ok(surface.format)
}

/// Checks the image's end of a copy to or from a buffer, and gives the bytes that the region spans in the buffer.
pub fn check_buffer_copy(image: &Image, region: &mut vk::BufferImageCopy) -> Result<u64> {
    let format = check_box(image, &mut region.image_subresource, region.image_offset, region.image_extent)?;
    let is_stencil = region.image_subresource.aspect_mask == vk::ImageAspectFlags::STENCIL;
    let has_captured_format = is_stencil || image.format == image.captured_format;
    require!(has_captured_format, Invalid, "image {} has another format on this device", image.id);
    let vk::Extent3D { width, height, depth } = region.image_extent;
    require!(width > 0 && height > 0 && depth > 0, Invalid, "a region is empty");
    require!(image.captured_samples == 1, Invalid, "image {} is multisampled", image.id);

    let pitch = format.row_bytes(region.buffer_row_length.max(width));
    let rows_per_slice = format.rows(region.buffer_image_height.max(height));
    let slices = u64::from(depth) * u64::from(region.image_subresource.layer_count);
    let last_slice_row = (slices - 1).saturating_mul(rows_per_slice.into());
    let last_row = last_slice_row.saturating_add((format.rows(height) - 1).into());
    let bytes = last_row.saturating_mul(pitch).saturating_add(format.row_bytes(width));
    Ok(bytes.min(vk::WHOLE_SIZE - 1))
}

/// Slices of a 3D image can go to layers, and blocks to texels.
pub fn check_image_copy(from: &Image, to: &Image, region: &mut vk::ImageCopy) -> Result<()> {
    let vk::Extent3D { width, height, depth } = region.extent;
    let depth_in = |image: &Image| if image.is_3d() { depth } else { 1 };
    let read = vk::Extent3D { width, height, depth: depth_in(from) };
    let source = check_box(from, &mut region.src_subresource, region.src_offset, read)?;
    let destination = check_layers(to, &mut region.dst_subresource)?.format;
    let is_alike = source.block_bytes() == destination.block_bytes();
    require!(is_alike, Invalid, "the texels of images {} and {} differ in size", from.id, to.id);
    require!(from.info.samples == to.info.samples, Invalid, "images {} and {} differ in samples", from.id, to.id);

    let scaled = |side: u32, axis: usize| {
        side.div_ceil(source.block_size()[axis]).saturating_mul(destination.block_size()[axis])
    };
    let written = vk::Extent3D { width: scaled(width, 0), height: scaled(height, 1), depth: depth_in(to) };
    check_box(to, &mut region.dst_subresource, region.dst_offset, written)?;
    Ok(())
}

pub fn check_resolve(from: &Image, to: &Image, region: &mut vk::ImageResolve) -> Result<()> {
    check_box(from, &mut region.src_subresource, region.src_offset, region.extent)?;
    check_box(to, &mut region.dst_subresource, region.dst_offset, region.extent)?;
    Ok(())
}

pub fn check_blit(from: &Image, to: &Image, region: &mut vk::ImageBlit) -> Result<()> {
    let point = vk::Extent3D::default();
    for corner in 0..2 {
        check_box(from, &mut region.src_subresource, region.src_offsets[corner], point)?;
        check_box(to, &mut region.dst_subresource, region.dst_offsets[corner], point)?;
    }
    Ok(())
}
