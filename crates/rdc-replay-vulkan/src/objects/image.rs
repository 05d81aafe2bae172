//! A live image, its subresources and their layouts.

use std::{
    cell::{Cell, RefCell},
    ptr,
    rc::Rc,
};

use ash::vk::{self, ImageAspectFlags as Aspect};
use rdc_core::{ResourceId, api::vulkan::VkImageSubresourceRange, format::Format};
use rdc_replay::{Result, fault, require};

use super::first_layouts::FirstLayouts;
use crate::{
    driver::{Gpu, Owned, formats},
    plan::fits,
};

pub struct Image {
    pub id: ResourceId,
    pub handle: Owned<vk::Image>,
    /// What the image was created with, less the chain.
    pub info: vk::ImageCreateInfo<'static>,
    pub format: Format,
    /// The captured format and sample count differ from the live ones where the device needed a stand-in.
    pub captured_format: Format,
    pub captured_samples: u32,
    /// The layout of each [`Slot`] after the commands that are recorded so far.
    pub layouts: RefCell<Vec<vk::ImageLayout>>,
    pub(super) first_layouts: FirstLayouts,
    /// The first step that may write the image.
    pub first_write: Cell<Option<usize>>,
}

/// A subresource that has a layout of its own.
#[derive(Clone, Copy)]
pub struct Slot {
    pub mip: u32,
    pub layer: u32,
    pub aspect: Aspect,
    /// Its place in [`Image::layouts`].
    pub index: usize,
}

/// Stencil has a slot of its own, beside that of colour or depth.
const SLOTS_PER_LAYER: usize = 2;

impl Image {
    /// The image has no memory yet.
    ///
    /// # Safety
    /// The device supports `info`, and its chain is valid.
    pub unsafe fn new(gpu: &Rc<Gpu>, id: ResourceId, info: vk::ImageCreateInfo<'static>) -> Result<Self> {
        let format = formats::describe(info.format).ok_or_else(|| fault!(Invalid, "image {id} has no known format"))?;
        let handle = unsafe { Owned::new(gpu, gpu.create_image(&info, None)) }?;
        let slots = SLOTS_PER_LAYER * info.mip_levels as usize * info.array_layers as usize;
        Ok(Self {
            id,
            handle,
            info: vk::ImageCreateInfo { p_next: ptr::null(), ..info },
            format,
            captured_format: format,
            captured_samples: info.samples.as_raw(),
            layouts: RefCell::new(vec![vk::ImageLayout::UNDEFINED; slots]),
            first_layouts: FirstLayouts::new(slots),
            first_write: Cell::new(None),
        })
    }

    pub fn mark_written(&self, step: usize) {
        if self.first_write.get().is_none() {
            self.first_write.set(Some(step));
        }
    }

    pub fn is_3d(&self) -> bool {
        self.info.image_type == vk::ImageType::TYPE_3D
    }

    pub fn extent(&self, mip: u32) -> vk::Extent3D {
        let vk::Extent3D { width, height, depth } = self.info.extent;
        let [width, height, depth] = [width, height, depth].map(|side| (side >> mip).max(1));
        vk::Extent3D { width, height, depth }
    }

    pub fn whole(&self) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default()
            .aspect_mask(formats::aspects(self.format))
            .level_count(self.info.mip_levels)
            .layer_count(self.info.array_layers)
    }

    /// The aspects that have a layout, of those that a call names. The planes of a colour image share one.
    pub fn layout_aspects(&self, named: Aspect) -> Aspect {
        if self.format.has_colour() { Aspect::COLOR } else { named }
    }

    /// Checks the range of a barrier or a clear, and spells out its counts.
    pub fn check_range(&self, range: &VkImageSubresourceRange) -> Result<vk::ImageSubresourceRange> {
        let mut live = self.check_view_range(range)?;
        if self.is_3d() {
            // The slices share one layout.
            live = live.base_array_layer(0).layer_count(1);
        }
        Ok(live.aspect_mask(self.layout_aspects(live.aspect_mask)))
    }

    /// Checks the range of a view, whose layers can be the slices of a 3D image, and spells out its counts.
    pub fn check_view_range(&self, range: &VkImageSubresourceRange) -> Result<vk::ImageSubresourceRange> {
        let layers = self.info.array_layers.max(self.info.extent.depth);
        Ok(vk::ImageSubresourceRange {
            aspect_mask: Aspect::from_raw(range.aspect_mask.0),
            base_mip_level: range.base_mip_level,
            level_count: self.check_count(range.base_mip_level, range.level_count, self.info.mip_levels)?,
            base_array_layer: range.base_array_layer,
            layer_count: self.check_count(range.base_array_layer, range.layer_count, layers)?,
        })
    }

    fn check_count(&self, first: u32, count: u32, total: u32) -> Result<u32> {
        let count = if count == vk::REMAINING_MIP_LEVELS { total.saturating_sub(first) } else { count };
        require!(count > 0 && fits(first, count, total), Invalid, "image {} has no such mips or layers", self.id);
        Ok(count)
    }

    /// The slots of a range that has been checked, by mip and then by layer.
    pub fn slots(&self, range: vk::ImageSubresourceRange) -> Vec<Slot> {
        let aspects = range.aspect_mask & formats::aspects(self.format);
        let mut slots = Vec::new();
        for mip in range.base_mip_level..range.base_mip_level + range.level_count {
            for layer in range.base_array_layer..range.base_array_layer + range.layer_count {
                let first = SLOTS_PER_LAYER * (mip as usize * self.info.array_layers as usize + layer as usize);
                for aspect in [Aspect::COLOR, Aspect::DEPTH, Aspect::STENCIL] {
                    if aspects.contains(aspect) {
                        let index = first + usize::from(aspect == Aspect::STENCIL);
                        slots.push(Slot { mip, layer, aspect, index });
                    }
                }
            }
        }
        slots
    }
}
