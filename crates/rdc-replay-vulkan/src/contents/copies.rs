//! Replay's own copies to images and from the GPU.

use std::rc::Rc;

use ash::vk::{self, ImageLayout};
use rdc_replay::Result;

use crate::{
    driver::{CommandBuffer, Dependency, Gpu, HostBuffer, Location, formats},
    objects::{Image, transitions},
};

/// Runs what `record` records after all earlier work, and gives the `size` bytes that it puts at the location.
pub fn fetch(gpu: &Rc<Gpu>, size: u64, record: &dyn Fn(&CommandBuffer, Location)) -> Result<Vec<u8>> {
    let mut host = HostBuffer::new(gpu, size)?;
    let commands = CommandBuffer::begin(gpu)?;
    commands.full_barrier();
    record(&commands, host.start());
    commands.barrier(Dependency::BEFORE_HOST_READ);
    commands.run()?;
    Ok(host.bytes().to_vec())
}

/// Copies texels into an image that may be in any layout.
///
/// # Safety
/// Each region lies inside `from` and `image`, and both live until the copy has run.
pub unsafe fn upload(commands: &CommandBuffer, from: vk::Buffer, image: &Image, regions: &[vk::BufferImageCopy]) {
    let layout = ImageLayout::TRANSFER_DST_OPTIMAL;
    transitions::in_layout(commands, image, layout, &|| unsafe {
        commands.gpu().cmd_copy_buffer_to_image(commands.handle(), from, *image.handle, layout, regions);
    });
}

/// Fills the first mip of `to` from as many layers of `from`, which is in the layout `GENERAL`.
///
/// # Safety
/// The images have the same extent, samples and size of texel, and `from` has those layers.
pub(super) unsafe fn copy_layers(
    commands: &CommandBuffer,
    from: &Image,
    first_layer: u32,
    to: &Image,
    to_layout: ImageLayout,
) {
    let layers = vk::ImageSubresourceLayers::default()
        .aspect_mask(formats::aspects(to.format))
        .layer_count(to.info.array_layers);
    let region = vk::ImageCopy::default()
        .src_subresource(layers.base_array_layer(first_layer))
        .dst_subresource(layers)
        .extent(to.info.extent);
    let gpu = commands.gpu();
    unsafe {
        gpu.cmd_copy_image(commands.handle(), *from.handle, ImageLayout::GENERAL, *to.handle, to_layout, &[region])
    };
}
