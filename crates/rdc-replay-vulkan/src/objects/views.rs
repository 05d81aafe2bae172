//! Views of buffers and images.
//!
//! Soundness: a view's range has been checked against its resource, which the view keeps.

use std::{ops::Range, rc::Rc};

use ash::vk;
use rdc_core::{ResourceId, api::vulkan::*};
use rdc_protocol::Subresource;
use rdc_replay::{Result, require};

use super::{
    buffer::Buffer,
    image::Image,
    lower::{Lower, Resolve},
    mirrors,
    store::{Object, Objects},
};
use crate::{
    driver::{Owned, formats},
    plan::needs::portability,
};

pub struct BufferView {
    pub handle: Owned<vk::BufferView>,
    pub buffer: Rc<Buffer>,
    pub bytes: Range<u64>,
}

impl Object for BufferView {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        let captured = &objects.definitions.get::<VkCreateBufferView>("buffer view", id)?.create_info;
        let buffer = objects.buffer(captured.buffer)?;
        let size = buffer.check(captured.offset, captured.range)?;
        require!(size > 0, Invalid, "buffer view {id} is empty");
        let alignment = objects.gpu.limits().min_texel_buffer_offset_alignment;
        let start = mirrors::aligned(objects, &buffer, captured.offset, alignment)?;
        let info = vk::BufferViewCreateInfo::default()
            .buffer(start.buffer)
            .format(vk::Format::from_raw(captured.format.0.cast_signed()))
            .offset(start.offset)
            .range(captured.range);
        let gpu = &objects.gpu;
        let handle = unsafe { Owned::new(gpu, gpu.create_buffer_view(&info, None)) }?;
        Ok(Self { handle, buffer, bytes: captured.offset..captured.offset + size })
    }
}

impl Resolve for vk::BufferView {
    fn resolve(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        Ok(*objects.get::<BufferView>(id)?.handle)
    }
}

pub struct ImageView {
    pub handle: Owned<vk::ImageView>,
    pub image: Rc<Image>,
    /// What the view covers as an attachment: every aspect, and all the slices of a 3D image.
    pub range: vk::ImageSubresourceRange,
    /// What the view covers in a descriptor: the same, but only the aspects that it names.
    pub described_range: vk::ImageSubresourceRange,
    /// Its first mip and layer, as the user names them.
    pub first: Subresource,
    pub layers: u32,
    pub kind: vk::ImageViewType,
    pub format: vk::Format,
}

impl Object for ImageView {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        let captured = &objects.definitions.get::<VkCreateImageView>("image view", id)?.create_info;
        let image = objects.image(captured.image)?;
        let info = captured.lower(objects)?.flags(vk::ImageViewCreateFlags::empty());
        let viewed = image.check_view_range(&captured.subresource_range)?;
        let is_alike =
            formats::describe(info.format).is_some_and(|own| own.block_bytes() == image.format.block_bytes());
        let is_planar = image.format.planes().count() > 1;
        require!(is_alike || is_planar, Invalid, "image view {id} has texels of another size than its image");
        portability::check_view(&objects.gpu.features.subset, captured, image.captured_format, image.is_3d())?;

        let first = Subresource {
            resource: captured.image,
            mip: viewed.base_mip_level,
            layer: viewed.base_array_layer,
            ..Subresource::default()
        };
        let mut range = viewed.aspect_mask(formats::aspects(image.format));
        if image.is_3d() {
            range = range.base_array_layer(0).layer_count(1);
        }
        let described_range = range.aspect_mask(image.layout_aspects(viewed.aspect_mask));
        let gpu = &objects.gpu;
        let handle = unsafe { Owned::new(gpu, gpu.create_image_view(&info, None)) }?;
        Ok(Self {
            handle,
            image,
            range,
            described_range,
            first,
            layers: viewed.layer_count,
            kind: info.view_type,
            format: info.format,
        })
    }
}

impl Resolve for vk::ImageView {
    fn resolve(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        Ok(*objects.get::<ImageView>(id)?.handle)
    }
}
