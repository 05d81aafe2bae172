//! The layouts in which the frame first expects an image's subresources. They stand in where the capture has none.

use std::cell::RefCell;

use ash::vk::{self, ImageLayout};

use super::{
    image::{Image, Slot},
    transitions::Layouts,
};

/// What the calls so far say of the layout that one slot started in.
#[derive(Clone, Copy)]
enum Evidence {
    None,
    /// Bound descriptors name this layout. No shader need read them, so a later call can still say otherwise.
    Described(ImageLayout),
    /// A call has used or changed the layout, so later ones say nothing of the start.
    Settled(ImageLayout),
}

impl Evidence {
    /// `GENERAL` allows every use, so it serves where nothing is known.
    fn layout(self) -> ImageLayout {
        match self {
            Self::None => ImageLayout::GENERAL,
            Self::Described(layout) | Self::Settled(layout) => layout,
        }
    }

    fn described(self, layout: ImageLayout) -> Self {
        match self {
            _ if layout == ImageLayout::UNDEFINED => self,
            Self::None => Self::Described(layout),
            Self::Described(earlier) if earlier != layout => Self::Described(ImageLayout::GENERAL),
            Self::Described(_) | Self::Settled(_) => self,
        }
    }

    fn expected(self, layout: ImageLayout) -> Self {
        match self {
            Self::None | Self::Described(_) if layout != ImageLayout::UNDEFINED => Self::Settled(layout),
            _ => Self::Settled(self.layout()),
        }
    }
}

/// By [`Slot::index`].
pub(super) struct FirstLayouts(RefCell<Vec<Evidence>>);

impl FirstLayouts {
    pub(super) fn new(slots: usize) -> Self {
        Self(RefCell::new(vec![Evidence::None; slots]))
    }
}

impl Image {
    /// Records that a call takes a checked range to be in `layouts`. With `UNDEFINED`, it takes any.
    pub fn expect_layouts(&self, range: vk::ImageSubresourceRange, layouts: Layouts) {
        let mut evidence = self.first_layouts.0.borrow_mut();
        for slot in self.slots(range) {
            evidence[slot.index] = evidence[slot.index].expected(layouts.of(slot));
        }
    }

    /// Records that a bound descriptor has a checked range in `layout`.
    pub fn describe_layout(&self, range: vk::ImageSubresourceRange, layout: ImageLayout) {
        let mut evidence = self.first_layouts.0.borrow_mut();
        for Slot { index, .. } in self.slots(range) {
            evidence[index] = evidence[index].described(layout);
        }
    }

    /// By [`Slot::index`]. They are complete once the frame's calls have been checked.
    pub fn first_layouts(&self) -> Vec<ImageLayout> {
        self.first_layouts.0.borrow().iter().map(|evidence| evidence.layout()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const READING: ImageLayout = ImageLayout::SHADER_READ_ONLY_OPTIMAL;
    const COPYING: ImageLayout = ImageLayout::TRANSFER_SRC_OPTIMAL;

    #[test]
    fn a_call_outranks_descriptors_until_the_layout_has_changed() {
        let described = Evidence::None.described(READING);
        assert_eq!(described.layout(), READING);
        assert_eq!(described.expected(COPYING).layout(), COPYING);
        assert_eq!(described.expected(ImageLayout::UNDEFINED).expected(COPYING).layout(), READING);
        assert_eq!(Evidence::None.expected(COPYING).described(READING).layout(), COPYING);
    }

    #[test]
    fn descriptors_that_disagree_get_the_layout_for_every_use() {
        let both = Evidence::None.described(READING).described(ImageLayout::GENERAL);
        assert_eq!(both.described(READING).layout(), ImageLayout::GENERAL);
    }
}
