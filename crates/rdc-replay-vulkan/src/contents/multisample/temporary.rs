//! Short-lived images of replay's own.
//!
//! Soundness: each is a variation on a live image that the device has said it supports, bound to memory that it keeps.

use ash::vk::{self, ImageUsageFlags as Usage, MemoryPropertyFlags as Property};
use rdc_replay::{Result, fault};

use crate::{
    driver::{OrFault, Owned, formats, memory},
    objects::Image,
};

pub struct Temporary {
    pub image: Image,
    _memory: Owned<vk::DeviceMemory>,
}

impl Temporary {
    /// An image to resolve one layer of `like` into.
    pub(super) fn single_sampled(like: &Image) -> Result<Self> {
        Self::new(like, like.info.samples(vk::SampleCountFlags::TYPE_1).array_layers(1), Usage::empty())
    }

    /// An image with the samples of `like`, whose colour is unsigned integers of the same size.
    pub(super) fn twin(like: &Image, layers: u32, usage: Usage) -> Result<Self> {
        let format = match like.format.block_bytes() {
            _ if !like.format.has_colour() => like.info.format,
            1 => vk::Format::R8_UINT,
            2 => vk::Format::R16_UINT,
            4 => vk::Format::R32_UINT,
            8 => vk::Format::R32G32_UINT,
            16 => vk::Format::R32G32B32A32_UINT,
            _ => return Err(fault!(Unsupported, "rdscope cannot reach the samples of {}", like.format)),
        };
        Self::new(like, like.info.format(format).array_layers(layers), usage)
    }

    fn new(like: &Image, info: vk::ImageCreateInfo<'static>, usage: Usage) -> Result<Self> {
        let gpu = like.handle.gpu();
        let info = info.flags(vk::ImageCreateFlags::empty()).usage(usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        let Some(info) = formats::supported_image(gpu, info) else {
            return Err(fault!(Unsupported, "the device cannot reach the samples of image {}", like.id));
        };
        let image = unsafe { Image::new(gpu, like.id, info) }?;
        let needs = unsafe { gpu.get_image_memory_requirements(*image.handle) };
        let memory = memory::allocate_temporary(gpu, needs, Property::empty(), Property::DEVICE_LOCAL)?;
        unsafe { gpu.bind_image_memory(*image.handle, *memory, 0) }.or_fault()?;
        Ok(Self { image, _memory: memory })
    }

    /// A view of one layer.
    pub(super) fn view(&self, aspects: vk::ImageAspectFlags, layer: u32) -> Result<Owned<vk::ImageView>> {
        let image = &self.image;
        let gpu = image.handle.gpu();
        let info = vk::ImageViewCreateInfo::default()
            .image(*image.handle)
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(image.info.format)
            .subresource_range(image.whole().aspect_mask(aspects).base_array_layer(layer).layer_count(1));
        unsafe { Owned::new(gpu, gpu.create_image_view(&info, None)) }
    }
}
