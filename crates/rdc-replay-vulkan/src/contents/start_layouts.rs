//! The layouts that images have at the start of the frame.
//!
//! A capture has none for an image that was destroyed during the frame, and no image can be changed to an undefined
//! one. Such a subresource gets the layout that the frame first expects it in.

use std::collections::HashMap;

use ash::vk::ImageLayout;
use rdc_core::{ResourceId, api::vulkan::*};

use crate::{
    objects::{Image, Objects, Slot},
    plan,
};

/// How RenderDoc marks a layout that it does not know.
const FIRST_UNKNOWN_LAYOUT: u32 = 0x7fff_ffff;

/// The layout of each slot, by image.
pub struct StartLayouts(HashMap<ResourceId, Vec<ImageLayout>>);

impl StartLayouts {
    /// It must come after the frame's calls have been checked.
    pub fn read(objects: &Objects) -> Self {
        let begin = &objects.definitions.begin;
        let mut by_image = HashMap::new();
        for (index, &id) in begin.images.iter().enumerate() {
            // An image that could not be made gives its fault to whatever uses it.
            let Ok(image) = objects.image(id) else { continue };
            let layouts = by_image.entry(image.id).or_insert_with(|| image.first_layouts());
            // A capture has one of the two lists, depending on its version.
            for saved in begin.states.get(index).into_iter().flat_map(|state| &state.subresource_states) {
                let mut range = VkImageSubresourceRange::default();
                range.aspect_mask = saved.range.aspect_mask;
                range.base_mip_level = saved.range.base_mip_level;
                range.level_count = saved.range.level_count;
                range.base_array_layer = saved.range.base_array_layer;
                range.layer_count = saved.range.layer_count;
                set(layouts, &image, &range, saved.state.old_layout);
            }
            for saved in begin.old_states.get(index).into_iter().flat_map(|state| &state.subresource_states) {
                set(layouts, &image, &saved.subresource_range, saved.new_layout);
            }
        }
        Self(by_image)
    }

    pub fn take(&mut self, image: &Image) -> Vec<ImageLayout> {
        self.0.remove(&image.id).unwrap_or_else(|| image.first_layouts())
    }
}

fn set(layouts: &mut [ImageLayout], image: &Image, range: &VkImageSubresourceRange, layout: VkImageLayout) {
    let is_known = layout != VkImageLayout::VK_IMAGE_LAYOUT_UNDEFINED && layout.0 < FIRST_UNKNOWN_LAYOUT;
    if is_known && let Ok(range) = image.check_range(range) {
        for Slot { index, .. } in image.slots(range) {
            layouts[index] = image.handle.gpu().layout(plan::image_layout(layout));
        }
    }
}
