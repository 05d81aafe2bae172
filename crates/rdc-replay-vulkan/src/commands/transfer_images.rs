//! The images that a copy or a clear names, with the layouts that it takes them to be in.

use ash::vk::{self, ImageLayout};
use rdc_core::{ResourceId, api::vulkan::VkImageLayout};

use crate::{
    objects::{Image, transitions::Layouts},
    plan::image_layout,
};

/// A captured image, in the layout that a call gives for it.
#[derive(Clone, Copy)]
pub struct Named {
    pub id: ResourceId,
    layout: ImageLayout,
}

/// A live image, in the layout that a call gives for it.
#[derive(Clone, Copy)]
pub struct Live {
    pub handle: vk::Image,
    pub layout: ImageLayout,
}

impl Named {
    pub fn new(id: ResourceId, layout: VkImageLayout) -> Self {
        Self { id, layout: image_layout(layout) }
    }

    /// The image as a copy uses it, at the checked layers of its regions.
    pub fn copied(self, image: &Image, regions: impl Iterator<Item = vk::ImageSubresourceLayers>) -> Live {
        let ranges = regions.map(|layers| vk::ImageSubresourceRange {
            aspect_mask: image.layout_aspects(layers.aspect_mask),
            base_mip_level: layers.mip_level,
            level_count: 1,
            base_array_layer: layers.base_array_layer,
            layer_count: layers.layer_count,
        });
        self.live(image, ranges)
    }

    /// The image as a call uses it, in checked ranges.
    pub fn live(self, image: &Image, ranges: impl Iterator<Item = vk::ImageSubresourceRange>) -> Live {
        for range in ranges {
            image.expect_layouts(range, Layouts::All(self.layout));
        }
        Live { handle: *image.handle, layout: self.layout }
    }
}
