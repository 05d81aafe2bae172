//! Changes of image layout. Each starts from the layout that the image is known to have, whatever the capture says.
//!
//! Soundness: a barrier names only slots that [`Image::layouts`] has, of an image that is borrowed while it is added.

use std::mem;

use ash::vk::{self, ImageAspectFlags as Aspect, ImageLayout};

use super::image::{Image, Slot};
use crate::driver::{CommandBuffer, Dependency};

/// The layouts to give some slots. `UNDEFINED` leaves a slot as it is.
#[derive(Clone, Copy)]
pub enum Layouts<'a> {
    All(ImageLayout),
    ByAspect(AspectLayouts),
    /// By [`Slot::index`].
    BySlot(&'a [ImageLayout]),
}

#[derive(Clone, Copy)]
pub struct AspectLayouts {
    /// The layout of colour or depth.
    pub main: ImageLayout,
    pub stencil: ImageLayout,
}

impl Layouts<'_> {
    pub(super) fn of(self, slot: Slot) -> ImageLayout {
        match self {
            Self::All(layout) => layout,
            Self::ByAspect(layouts) if slot.aspect == Aspect::STENCIL => layouts.stencil,
            Self::ByAspect(layouts) => layouts.main,
            Self::BySlot(layouts) => layouts[slot.index],
        }
    }
}

/// Layers of one mip that change alike.
struct Change {
    range: vk::ImageSubresourceRange,
    old: ImageLayout,
    new: ImageLayout,
}

impl Change {
    fn is_like(&self, other: &Self) -> bool {
        self.old == other.old && self.new == other.new && self.range.base_mip_level == other.range.base_mip_level
    }
}

/// The changes of one barrier.
#[derive(Default)]
pub struct Transitions(Vec<vk::ImageMemoryBarrier<'static>>);

impl Transitions {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The image counts as changed from now on. `range` has been checked.
    pub fn add(&mut self, image: &Image, range: vk::ImageSubresourceRange, to: Layouts) {
        for Change { mut range, old, new } in change_layouts(image, range, to) {
            if image.is_3d() {
                range.layer_count = vk::REMAINING_ARRAY_LAYERS;
            }
            let barrier = vk::ImageMemoryBarrier::default()
                .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                .image(*image.handle)
                .subresource_range(range)
                .old_layout(old)
                .new_layout(new);
            self.0.push(barrier);
        }
    }

    pub fn record(mut self, commands: &CommandBuffer, dependency: Dependency) {
        unsafe { commands.image_barrier(dependency, &mut self.0) };
    }
}

/// Takes note of a change that needs no barrier, because a render pass makes it.
pub fn assume(image: &Image, range: vk::ImageSubresourceRange, to: Layouts) {
    change_layouts(image, range, to);
}

/// Records a full barrier that changes the layouts of a whole image.
pub fn transition(commands: &CommandBuffer, image: &Image, to: Layouts) {
    let mut transitions = Transitions::default();
    transitions.add(image, image.whole(), to);
    transitions.record(commands, Dependency::EVERYTHING);
}

/// Records `work` while an image is in `layout`, and then puts the image back as it was.
pub fn in_layout(commands: &CommandBuffer, image: &Image, layout: ImageLayout, work: &dyn Fn()) {
    let before = image.layouts.borrow().clone();
    transition(commands, image, Layouts::All(layout));
    work();
    transition(commands, image, Layouts::BySlot(&before));
}

/// Sets [`Image::layouts`], and gives what changed in as few ranges as it can.
fn change_layouts(image: &Image, range: vk::ImageSubresourceRange, to: Layouts) -> Vec<Change> {
    let mut layouts = image.layouts.borrow_mut();
    let mut changes: Vec<Change> = Vec::new();
    for slot in image.slots(range) {
        let new = to.of(slot);
        if new == ImageLayout::UNDEFINED || new == layouts[slot.index] {
            continue;
        }
        let old = mem::replace(&mut layouts[slot.index], new);
        let range = vk::ImageSubresourceRange {
            aspect_mask: slot.aspect,
            base_mip_level: slot.mip,
            level_count: 1,
            base_array_layer: slot.layer,
            layer_count: 1,
        };
        let change = Change { range, old, new };
        match changes.last_mut() {
            // Without `separateDepthStencilLayouts`, depth and stencil must change in one barrier.
            Some(last) if last.is_like(&change) && last.range.base_array_layer == slot.layer => {
                last.range.aspect_mask |= slot.aspect;
            }
            _ => changes.push(change),
        }
    }
    changes.dedup_by(|next, last| {
        let is_next_layer = last.is_like(next)
            && next.range.aspect_mask == last.range.aspect_mask
            && next.range.base_array_layer == last.range.base_array_layer + last.range.layer_count;
        if is_next_layer {
            last.range.layer_count += 1;
        }
        is_next_layer
    });
    changes
}
