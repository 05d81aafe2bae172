//! What descriptor sets hold, as writes and copies change it.

use alloc::{collections::BTreeMap, rc::Rc};
use core::ops::Range;

use super::{Fixed, inline::InlineBytes, layouts::Layouts, sparse::SparseArray};
use crate::{
    Capture, Problem, ResourceId,
    api::vulkan::{self as vk, Call},
    meaning::vulkan::{Copied, Descriptor, Elements, LayoutBinding, SetLayout, Update, Values},
    state::{LISTED_DESCRIPTORS, Objects, Origin},
};

/// A copy takes a few bytes of a capture, however many descriptors it makes.
const MOST_DESCRIPTORS: u64 = 1 << 24;

/// The call that writes descriptors, and what it can name.
#[derive(Clone, Copy)]
pub struct Writer<'a> {
    pub capture: &'a Capture,
    pub fixed: &'a Fixed,
    pub origin: Origin,
}

impl Writer<'_> {
    /// A set goes on naming objects that have been destroyed, which the capture leaves out.
    fn without_absent_objects(self, mut descriptor: Descriptor) -> Descriptor {
        let Fixed { contents, samplers, .. } = self.fixed;
        let is_present = descriptor.kind == Some(vk::VkDescriptorType::VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR)
            || descriptor.resource.is_null()
            || contents.view(descriptor.resource).is_some()
            || contents.buffer(descriptor.resource).is_some();
        if !is_present {
            descriptor.resource = ResourceId::NULL;
        }
        if !descriptor.sampler.is_null() && !samplers.by_id.contains_key(&descriptor.sampler) {
            descriptor.sampler = ResourceId::NULL;
        }
        descriptor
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
    /// The chunk that last changed the descriptors of each long array, by binding number.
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
        by: Writer,
        layout: &SetLayout,
        writes: &[vk::VkWriteDescriptorSet],
    ) -> Result<(), Problem> {
        first_fault(
            writes.iter().map(|write| first_fault(layout.written(write)?.into_iter().map(|it| self.update(by, it)))),
        )
    }

    fn update(&mut self, by: Writer, Update { binding, first, values }: Update) -> Result<(), Problem> {
        match values {
            Values::Bytes(blob) => {
                self.inline_blocks.entry(binding.number).or_default().write(by.capture, first, blob, by.origin)?;
            }
            Values::Descriptors(descriptors) => {
                for (descriptor, element) in descriptors.into_iter().zip(first..=u32::MAX) {
                    self.put(&binding, element, by.without_absent_objects(descriptor), by.origin);
                }
            }
        }
        Ok(())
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
        if binding.count as usize > LISTED_DESCRIPTORS && old.map(|it| it.descriptor) != new.map(|it| it.descriptor) {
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

    pub fn apply(&mut self, by: Writer, call: &Call) -> Result<(), Problem> {
        match call {
            Call::VkUpdateDescriptorSets(c) => {
                let writes = c.p_descriptor_writes.chunk_by(|a, b| a.dst_set == b.dst_set);
                let written = first_fault(writes.map(|writes| self.write(by, writes[0].dst_set, writes)));
                let copies = c.p_descriptor_copies.iter();
                written.and(first_fault(copies.map(|copy| self.copy(&by.fixed.layouts, copy, by.origin))))
            }
            Call::VkUpdateDescriptorSetWithTemplate(c) => self.write(by, c.descriptor_set, &c.writes),
            Call::InitialContents(saved) => self.restore(by, saved),
            _ => Ok(()),
        }
    }

    fn write(&mut self, by: Writer, id: ResourceId, writes: &[vk::VkWriteDescriptorSet]) -> Result<(), Problem> {
        let Some(layout) = by.fixed.layouts.of_set(id) else { return Ok(()) };
        self.by_id.edit(id).write(by, layout, writes)
    }

    fn restore(&mut self, by: Writer, saved: &vk::InitialContents) -> Result<(), Problem> {
        let Some(layout) = by.fixed.layouts.of_set(saved.id) else { return Ok(()) };
        let set = self.by_id.edit(saved.id);
        first_fault(layout.saved(by.capture.version(), saved).map(|update| set.update(by, update)))?;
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
        let parts = from.copied(to, copy)?;
        let source = self.by_id.get(copy.src_set).cloned().unwrap_or_default();
        let destination = self.by_id.edit(copy.dst_set);
        let count_before = destination.descriptor_count;
        let outcome = parts.into_iter().try_for_each(|part| destination.copy(&source, part, origin));
        self.copied_descriptors = (self.copied_descriptors + destination.descriptor_count).saturating_sub(count_before);
        outcome
    }
}

/// Takes every step, whatever became of those before it.
fn first_fault(outcomes: impl Iterator<Item = Result<(), Problem>>) -> Result<(), Problem> {
    outcomes.reduce(Result::and).unwrap_or(Ok(()))
}
