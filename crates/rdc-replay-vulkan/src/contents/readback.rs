//! Reads images and buffers, and leaves them as they were.
//!
//! Soundness: a request's range or subresource is checked first, and each copy goes to a buffer that was sized for it.

use ash::vk::{self, ImageLayout};
use rdc_core::format::Format;
use rdc_protocol::{Aspect, Subresource, Texels};
use rdc_replay::{Result, fault, require};

use super::{copies::fetch, multisample::SampleAccess};
use crate::{
    driver::formats::{self, Part},
    objects::{Buffer, Image, transitions},
};

/// Gives fewer than `size` bytes where the buffer ends sooner.
pub fn read_buffer(buffer: &Buffer, offset: u64, size: u64) -> Result<Vec<u8>> {
    let size = size.min(buffer.size.saturating_sub(offset));
    if size == 0 {
        return Ok(Vec::new());
    }
    fetch(buffer.handle.gpu(), size, &|commands, host| unsafe { commands.copy(buffer.at(offset), host, size) })
}

pub fn read_image(samples: &SampleAccess, image: &Image, of: Subresource) -> Result<rdc_replay::Image> {
    let Subresource { resource: id, mip, layer, sample, .. } = of;
    require!(mip < image.info.mip_levels, BadRequest, "image {id} has no mip {mip}");
    let vk::Extent3D { width, height, depth } = image.extent(mip);
    require!(layer < depth.max(image.info.array_layers), BadRequest, "image {id} has no layer {layer}");
    let count = image.info.samples.as_raw();
    require!(sample.is_none_or(|sample| sample < count), BadRequest, "image {id} has {count} samples");
    let format = aspect_format(image.format, of.aspect);
    let mut format = format.ok_or_else(|| fault!(BadRequest, "image {id} has no such aspect"))?;

    let bytes = if count == 1 {
        read_texels(image, format, mip, layer)?
    } else if sample.is_none() && format.has_colour() {
        let resolved = unsafe { samples.resolve(image, layer) }?;
        read_texels(&resolved.image, format, 0, 0)?
    } else {
        let read = unsafe { samples.read(image, format, layer, sample.unwrap_or(0)) }?;
        format = read.format;
        read.bytes
    };
    let format = format.to_vulkan().unwrap_or(image.info.format.as_raw().cast_unsigned());
    Ok(rdc_replay::Image { texels: Texels { of, format, width, height, is_bottom_up: false }, bytes })
}

/// Colour is the default, so of an image that has none it means the first aspect.
fn aspect_format(format: Format, aspect: Aspect) -> Option<Format> {
    match aspect {
        Aspect::Colour if format.has_colour() => Some(format),
        Aspect::Colour => format.depth_aspect().or(format.stencil_aspect()),
        Aspect::Depth => format.depth_aspect(),
        Aspect::Stencil => format.stencil_aspect(),
    }
}

/// `format` is that of the aspect to read. For a 3D image, `layer` is a slice.
fn read_texels(image: &Image, format: Format, mip: u32, layer: u32) -> Result<Vec<u8>> {
    let extent = image.extent(mip);
    let base_array_layer = if image.is_3d() { 0 } else { layer };
    let z = if image.is_3d() { layer as i32 } else { 0 };
    let mut regions = Vec::new();
    let mut size = 0;
    for Part { aspect, plane } in formats::parts(format) {
        let [width, height] = plane.size(extent.width, extent.height);
        let layers =
            vk::ImageSubresourceLayers { aspect_mask: aspect, mip_level: mip, base_array_layer, layer_count: 1 };
        let region = vk::BufferImageCopy::default()
            .buffer_offset(size)
            .image_subresource(layers)
            .image_offset(vk::Offset3D { x: 0, y: 0, z })
            .image_extent(vk::Extent3D { width, height, depth: 1 });
        regions.push(region);
        size += plane.format.row_bytes(width) * u64::from(plane.format.rows(height));
    }
    let gpu = image.handle.gpu();
    let layout = ImageLayout::TRANSFER_SRC_OPTIMAL;
    fetch(gpu, size, &|commands, host| {
        transitions::in_layout(commands, image, layout, &|| unsafe {
            gpu.cmd_copy_image_to_buffer(commands.handle(), *image.handle, layout, host.buffer, &regions);
        });
    })
}
