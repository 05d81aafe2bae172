//! What a set's initial contents, writes and copies put in each of its bindings.

use alloc::vec::Vec;

use super::{Descriptor, Elements, LayoutBinding, SetLayout};
use crate::{Blob, Problem, api::vulkan as vk};

/// The first version of the capture format in which each saved descriptor has its type.
const TYPED_SLOTS_VERSION: u64 = 0x15;
/// A long array is restored in pieces, so that it is not in memory twice.
const SLOTS_IN_AN_UPDATE: usize = 4096;

const MIXED: Problem = Problem::Invalid("it mixes the bytes of an inline block with descriptors");

/// New contents for consecutive elements of one binding.
#[derive(Clone, Debug, PartialEq)]
pub struct Update {
    /// Where they go.
    pub binding: LayoutBinding,
    /// The first element, or the first byte of an inline block.
    pub first: u32,
    /// They suit the binding, and fit in it.
    pub values: Values,
}

/// What an [`Update`] carries.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// One for each element.
    Descriptors(Vec<Descriptor>),
    /// For an inline block.
    Bytes(Blob),
}

/// The part of a copy that stays in one binding on each side. The two are equally long, and of one form.
#[derive(Clone, Debug, PartialEq)]
pub struct Copied {
    /// In the source set.
    pub source: Elements,
    /// In the destination set.
    pub destination: Elements,
}

impl SetLayout {
    /// What a write does. A capture holds an update by template as the writes that it expands to.
    pub fn written(&self, write: &vk::VkWriteDescriptorSet) -> Result<Vec<Update>, Problem> {
        let is_inline = write.descriptor_type == vk::VkDescriptorType::VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
        let block = write.next.find::<vk::VkWriteDescriptorSetInlineUniformBlock>().filter(|_| is_inline);
        let descriptors = Descriptor::all_of(write);
        let count = block.map_or(descriptors.len() as u64, |block| block.p_data.size);

        let mut updates = Vec::new();
        let mut done = 0;
        let places = self.locate(write.dst_binding, write.dst_array_element, count.try_into().unwrap_or(u32::MAX))?;
        for Elements { binding, range } in places {
            let values = match block {
                Some(block) if binding.is_inline() => {
                    Values::Bytes(clipped(block.p_data, done as u64, range.len() as u64))
                }
                None if !binding.is_inline() => Values::Descriptors(descriptors[done..][..range.len()].to_vec()),
                _ => return Err(MIXED),
            };
            done += range.len();
            updates.push(Update { binding, first: range.start, values });
        }
        Ok(updates)
    }

    /// What a copy does, from a set of this layout to one of `destination`.
    pub fn copied(&self, destination: &Self, copy: &vk::VkCopyDescriptorSet) -> Result<Vec<Copied>, Problem> {
        let mut sources = self.locate(copy.src_binding, copy.src_array_element, copy.descriptor_count)?;
        let mut destinations = destination.locate(copy.dst_binding, copy.dst_array_element, copy.descriptor_count)?;
        let mut parts = Vec::new();
        while let (Some(source), Some(destination)) = (sources.last(), destinations.last()) {
            if source.binding.is_inline() != destination.binding.is_inline() {
                return Err(MIXED);
            }
            let count = source.range.len().min(destination.range.len()) as u32;
            if let (Some(source), Some(destination)) =
                (take_last(&mut sources, count), take_last(&mut destinations, count))
            {
                parts.push(Copied { source, destination });
            }
        }
        parts.reverse();
        Ok(parts)
    }

    /// What a set holds when the frame begins, in a capture of that format `version`.
    pub fn saved<'a>(&'a self, version: u64, saved: &'a vk::InitialContents) -> impl Iterator<Item = Update> {
        let has_gap_slots = self.has_gap_slots(version, saved);
        self.bindings().zip(0..).flat_map(move |(binding, index): (LayoutBinding, u32)| {
            let gaps = if has_gap_slots { binding.number - index } else { 0 };
            let start = usize::try_from(binding.first_place + u64::from(gaps)).unwrap_or(usize::MAX);
            let rest = saved.bindings.get(start..).unwrap_or_default();
            let slots = &rest[..rest.len().min(binding.place_count() as usize)];
            slots.chunks(SLOTS_IN_AN_UPDATE).zip((0..=u32::MAX).step_by(SLOTS_IN_AN_UPDATE)).map(
                move |(slots, first)| {
                    let values = match slots {
                        [slot] if binding.is_inline() => {
                            let offset = slot.offset.max(slot.inline_data_offset.into());
                            Values::Bytes(clipped(saved.inline_data, offset, binding.count.into()))
                        }
                        _ if version >= TYPED_SLOTS_VERSION => {
                            Values::Descriptors(slots.iter().map(Descriptor::of_typed_slot).collect())
                        }
                        _ => Values::Descriptors(
                            slots.iter().map(|it| Descriptor::of_untyped_slot(it, binding.kind)).collect(),
                        ),
                    };
                    Update { binding: binding.clone(), first, values }
                },
            )
        })
    }

    /// Whether `saved` has a slot for every descriptor.
    pub fn is_filled_by(&self, saved: &vk::InitialContents) -> bool {
        saved.bindings.len() as u64 >= self.place_count()
    }

    /// Old releases saved a slot for each binding number that the layout skips, and only the total shows it.
    fn has_gap_slots(&self, version: u64, saved: &vk::InitialContents) -> bool {
        let gaps = self.bindings().zip(0..).last().map_or(0, |(last, index): (_, u32)| last.number - index);
        version < TYPED_SLOTS_VERSION && saved.bindings.len() as u64 == self.place_count() + u64::from(gaps)
    }

    fn place_count(&self) -> u64 {
        self.bindings().map(|binding| u64::from(binding.place_count())).sum()
    }
}

/// As much of the range as `blob` has.
fn clipped(blob: Blob, offset: u64, size: u64) -> Blob {
    blob.slice(offset, size.min(blob.size.saturating_sub(offset))).unwrap_or_default()
}

/// Removes `count` elements from the end of the last run, which has as many.
fn take_last(runs: &mut Vec<Elements>, count: u32) -> Option<Elements> {
    let Elements { binding, range } = runs.pop()?;
    let split = range.end - count;
    if split > range.start {
        runs.push(Elements { binding: binding.clone(), range: range.start..split });
    }
    Some(Elements { binding, range: split..range.end })
}
