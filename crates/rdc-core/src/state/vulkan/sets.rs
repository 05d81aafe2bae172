//! What descriptor sets hold, as writes and copies change it.

use alloc::{collections::BTreeMap, rc::Rc, vec::Vec};
use core::ops::Range;

use super::{layouts::Layouts, read_bytes, sparse::SparseArray};
use crate::{
    Blob, Capture, Problem, ResourceId,
    api::vulkan::{self as vk, Call},
    meaning::vulkan::{Copied, Descriptor, Elements, LayoutBinding, SetLayout, Update, Values},
    state::{Objects, Origin},
};

const MOST_INLINE_BYTES: u64 = 1 << 16;
const TOO_MANY_BYTES: Problem =
    Problem::Limit { what: "bytes of push constants or of an inline block", limit: MOST_INLINE_BYTES };
/// A copy takes a few bytes of a capture, however many descriptors it makes.
const MOST_DESCRIPTORS: u64 = 1 << 24;

/// Push constants, or an inline block, as far as they have been written.
#[derive(Clone, Default)]
pub struct InlineBytes {
    pub bytes: Rc<[u8]>,
    pub origin: Origin,
}

impl InlineBytes {
    pub fn write(&mut self, capture: &Capture, offset: u32, blob: Blob, origin: Origin) -> Result<(), Problem> {
        if blob.size > MOST_INLINE_BYTES {
            return Err(TOO_MANY_BYTES);
        }
        self.patch(offset, &read_bytes(capture, blob)?, origin)
    }

    fn patch(&mut self, offset: u32, new: &[u8], origin: Origin) -> Result<(), Problem> {
        if u64::from(offset) + new.len() as u64 > MOST_INLINE_BYTES {
            return Err(TOO_MANY_BYTES);
        }
        let range = offset as usize..offset as usize + new.len();
        let mut bytes = self.bytes.to_vec();
        bytes.resize(bytes.len().max(range.end), 0);
        bytes[range].copy_from_slice(new);
        *self = Self { bytes: bytes.into(), origin };
        Ok(())
    }
}

/// A descriptor that holds something.
#[derive(Clone, Copy)]
pub struct Written {
    pub descriptor: Descriptor,
    pub origin: Origin,
}

#[derive(Clone, Default)]
pub struct Set {
    /// By their places in the layout.
    descriptors: SparseArray<Written>,
    descriptor_count: u64,
    /// By binding number.
    inline_blocks: BTreeMap<u32, InlineBytes>,
    /// The chunk that last changed the descriptors of each array, by binding number.
    changed_by: BTreeMap<u32, u32>,
}

impl Set {
    /// The elements in `range` that hold something.
    pub fn held(&self, binding: &LayoutBinding, range: Range<u32>) -> impl Iterator<Item = (u32, Written)> + use<'_> {
        let first_place = binding.first_place;
        let [start, end] = [range.start, range.end].map(|element| first_place + u64::from(element.min(binding.count)));
        self.descriptors.range(start..end).map(move |(place, written)| ((place - first_place) as u32, *written))
    }

    pub fn inline_block(&self, binding: &LayoutBinding) -> Option<&InlineBytes> {
        self.inline_blocks.get(&binding.number)
    }

    pub fn changed_by(&self, binding: &LayoutBinding) -> u32 {
        self.changed_by.get(&binding.number).copied().unwrap_or(0)
    }

    /// A faulty write costs only itself.
    pub fn write(
        &mut self,
        capture: &Capture,
        layout: &SetLayout,
        writes: &[vk::VkWriteDescriptorSet],
        origin: Origin,
    ) -> Result<(), Problem> {
        let outcomes = writes.iter().map(|write| self.update(capture, layout.written(write)?, origin));
        outcomes.fold(Ok(()), Result::and)
    }

    fn update(
        &mut self,
        capture: &Capture,
        updates: impl IntoIterator<Item = Update>,
        origin: Origin,
    ) -> Result<(), Problem> {
        let outcomes = updates.into_iter().map(|Update { binding, first, values }| match values {
            Values::Bytes(blob) if blob.is_empty() => Ok(()),
            Values::Bytes(blob) => {
                self.inline_blocks.entry(binding.number).or_default().write(capture, first, blob, origin)
            }
            Values::Descriptors(descriptors) => {
                descriptors
                    .into_iter()
                    .zip(first..=u32::MAX)
                    .for_each(|(it, element)| self.put(&binding, element, it, origin));
                Ok(())
            }
        });
        outcomes.fold(Ok(()), Result::and)
    }

    fn copy(&mut self, from: &Self, Copied { source, destination }: Copied, origin: Origin) -> Result<(), Problem> {
        let Elements { binding, range } = destination;
        if let Some(block) = from.inline_block(&source.binding) {
            let bytes = block.bytes.get(source.range.start as usize..).unwrap_or_default();
            let bytes = &bytes[..bytes.len().min(range.len())];
            return self.inline_blocks.entry(binding.number).or_default().patch(range.start, bytes, origin);
        }
        if binding.is_inline() {
            return Ok(());
        }
        // Only the elements that either side holds can change, and the range can be far longer.
        let mut new: BTreeMap<_, _> =
            self.held(&binding, range.clone()).map(|(element, _)| (element, Descriptor::default())).collect();
        for (element, written) in from.held(&source.binding, source.range.clone()) {
            new.insert(element - source.range.start + range.start, written.descriptor);
        }
        new.into_iter().for_each(|(element, descriptor)| self.put(&binding, element, descriptor, origin));
        Ok(())
    }

    fn put(&mut self, binding: &LayoutBinding, element: u32, descriptor: Descriptor, origin: Origin) {
        let new = (!descriptor.is_empty()).then_some(Written { descriptor, origin });
        let old = self.descriptors.replace(binding.first_place + u64::from(element), new);
        self.descriptor_count = self.descriptor_count + u64::from(new.is_some()) - u64::from(old.is_some());
        if binding.count > 1 && old.map(|it| it.descriptor) != new.map(|it| it.descriptor) {
            self.changed_by.insert(binding.number, origin.chunk);
        }
    }

    fn weight(&self) -> usize {
        self.descriptors.weight() + 64 * (self.inline_blocks.len() + self.changed_by.len())
    }
}

/// The sets that have been written to.
#[derive(Clone, Default)]
pub struct Sets {
    by_id: Objects<Set>,
    /// How many more descriptors they hold through copies.
    copied_descriptors: u64,
}

impl Sets {
    pub fn get(&self, id: ResourceId) -> Option<&Rc<Set>> {
        self.by_id.get(id)
    }

    pub fn weight(&self) -> usize {
        self.by_id.weight(Set::weight)
    }

    pub fn apply(&mut self, capture: &Capture, layouts: &Layouts, call: &Call, origin: Origin) -> Result<(), Problem> {
        let mut write = |id, writes| match layouts.of_set(id) {
            Some(layout) => self.by_id.edit(id).write(capture, layout, writes, origin),
            None => Ok(()),
        };
        match call {
            Call::VkUpdateDescriptorSets(c) => {
                let writes = c.p_descriptor_writes.chunk_by(|a, b| a.dst_set == b.dst_set);
                let outcome = writes.map(|writes| write(writes[0].dst_set, writes)).fold(Ok(()), Result::and);
                c.p_descriptor_copies.iter().map(|copy| self.copy(layouts, copy, origin)).fold(outcome, Result::and)
            }
            Call::VkUpdateDescriptorSetWithTemplate(c) => write(c.descriptor_set, &c.writes),
            Call::InitialContents(saved) => self.restore(capture, layouts, saved, origin),
            _ => Ok(()),
        }
    }

    fn restore(
        &mut self,
        capture: &Capture,
        layouts: &Layouts,
        saved: &vk::InitialContents,
        origin: Origin,
    ) -> Result<(), Problem> {
        let Some(layout) = layouts.of_set(saved.id) else { return Ok(()) };
        self.by_id.edit(saved.id).update(capture, layout.saved(capture.version(), saved), origin)?;
        if !layout.is_filled_by(saved) {
            return Err(Problem::Invalid("a set was saved with fewer descriptors than its layout has"));
        }
        Ok(())
    }

    fn copy(&mut self, layouts: &Layouts, copy: &vk::VkCopyDescriptorSet, origin: Origin) -> Result<(), Problem> {
        let (Some(from), Some(to)) = (layouts.of_set(copy.src_set), layouts.of_set(copy.dst_set)) else {
            return Ok(());
        };
        if self.copied_descriptors > MOST_DESCRIPTORS {
            return Err(Problem::Limit { what: "copied descriptors", limit: MOST_DESCRIPTORS });
        }
        let parts: Vec<_> = from.copied(to, copy)?;
        let source = self.by_id.get(copy.src_set).cloned().unwrap_or_default();
        let destination = self.by_id.edit(copy.dst_set);
        let count_before = destination.descriptor_count;
        let outcome = parts.into_iter().try_for_each(|part| destination.copy(&source, part, origin));
        self.copied_descriptors = (self.copied_descriptors + destination.descriptor_count).saturating_sub(count_before);
        outcome
    }
}
