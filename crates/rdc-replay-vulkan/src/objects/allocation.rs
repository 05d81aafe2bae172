//! The map from a captured allocation to wherever its bytes now lie.

use std::{ops::Range, rc::Rc};

use ash::vk;

use super::{buffer::Extent, image::Image};

#[derive(Default)]
pub struct Allocation {
    /// They are in order, and apart.
    pub(super) extents: Vec<Rc<Extent>>,
    /// Buffers that this device could not keep where they overlapped others.
    pub(super) moved: Vec<Rc<Extent>>,
    pub linear_images: Vec<LinearImage>,
}

/// The part of a captured range that lies in one extent.
pub struct Overlap<'a> {
    pub extent: &'a Rc<Extent>,
    pub captured: Range<u64>,
}

impl Allocation {
    pub fn extents(&self) -> impl Iterator<Item = &Rc<Extent>> {
        self.extents.iter().chain(&self.moved)
    }

    pub fn overlaps(&self, range: Range<u64>) -> Vec<Overlap<'_>> {
        let first = self.extents.partition_point(|extent| extent.captured.end <= range.start);
        let near = self.extents[first..].iter().take_while(|extent| extent.captured.start < range.end);
        let mut overlaps = Vec::new();
        for extent in near.chain(&self.moved) {
            let captured = extent.captured.start.max(range.start)..extent.captured.end.min(range.end);
            if !captured.is_empty() {
                overlaps.push(Overlap { extent, captured });
            }
        }
        overlaps
    }
}

/// An image that the CPU could write through a mapping.
pub struct LinearImage {
    pub image: Rc<Image>,
    /// Where its first row lay in the captured memory.
    pub offset: u64,
    /// Our guess at the distance between its rows there.
    pub pitch: u64,
}

impl LinearImage {
    pub const PITCH_NOTE: &str = "the row pitch of linear images is not in the capture, so it is a guess";

    /// The copies that give the image a range of its captured memory, which begins at `staged` in their buffer.
    pub fn row_copies(&self, captured: Range<u64>, staged: u64) -> Vec<vk::BufferImageCopy> {
        (0..self.image.info.extent.height).filter_map(|y| self.row_copy(y, &captured, staged)).collect()
    }

    /// Only whole texels are copied.
    fn row_copy(&self, y: u32, captured: &Range<u64>, staged: u64) -> Option<vk::BufferImageCopy> {
        let texel_bytes = u64::from(self.image.format.block_bytes());
        let row_start = self.offset.checked_add(u64::from(y) * self.pitch)?;
        let left = captured.start.saturating_sub(row_start).div_ceil(texel_bytes);
        let right = (captured.end.checked_sub(row_start)? / texel_bytes).min(self.image.info.extent.width.into());
        if right <= left {
            return None;
        }
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let copy = vk::BufferImageCopy::default()
            .buffer_offset(staged + row_start + left * texel_bytes - captured.start)
            .image_subresource(layers)
            .image_offset(vk::Offset3D { x: left as i32, y: y as i32, z: 0 })
            .image_extent(vk::Extent3D { width: (right - left) as u32, height: 1, depth: 1 });
        Some(copy)
    }
}
