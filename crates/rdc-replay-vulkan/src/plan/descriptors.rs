//! What descriptor sets hold. Updates are played here, on the CPU, as `rdc_core::meaning` reads them.

use std::collections::BTreeMap;

use ash::vk;
use rdc_core::{
    Capture, Problem, ResourceId,
    api::vulkan::*,
    meaning::vulkan::{Descriptor, Elements, LayoutBinding, SetLayout, Update, Values},
};
use rdc_replay::{Fault, Result, fault, require};

/// The most descriptors in one binding. It also bounds the bindings' numbers, for which some drivers keep a table.
const MOST_DESCRIPTORS: u32 = 1 << 24;

pub fn invalid(problem: Problem) -> Fault {
    fault!(Invalid, "{problem}")
}

/// The layout `id`, if a driver can be given it.
pub fn checked_layout(id: ResourceId, info: &VkDescriptorSetLayoutCreateInfo) -> Result<SetLayout> {
    let is_within_limits =
        |it: LayoutBinding| it.number <= MOST_DESCRIPTORS && (it.has_variable_count || it.count <= MOST_DESCRIPTORS);
    let layout = SetLayout::new(info).map_err(invalid)?;
    require!(layout.bindings().all(is_within_limits), Invalid, "descriptor set layout {id} has impossible bindings");
    Ok(layout)
}

pub fn descriptor_count(layout: &SetLayout) -> u64 {
    layout.bindings().map(|binding| u64::from(binding.count)).sum()
}

pub fn descriptor_type(captured: VkDescriptorType) -> vk::DescriptorType {
    vk::DescriptorType::from_raw(captured.0.cast_signed())
}

/// What the offsets into a buffer must be multiples of, for descriptors of that type.
pub fn alignment(kind: vk::DescriptorType, limits: &vk::PhysicalDeviceLimits) -> u64 {
    match kind {
        vk::DescriptorType::STORAGE_BUFFER | vk::DescriptorType::STORAGE_BUFFER_DYNAMIC => {
            limits.min_storage_buffer_offset_alignment
        }
        _ => limits.min_uniform_buffer_offset_alignment,
    }
}

/// What a binding holds or a copy carries: descriptors, or for an inline block bytes. The other is empty.
#[derive(Default)]
pub struct Held {
    pub descriptors: Vec<Descriptor>,
    pub bytes: Vec<u8>,
}

pub struct SetContents {
    /// It has any variable count filled in.
    pub layout: SetLayout,
    /// Every binding, by number.
    pub bindings: BTreeMap<u32, Held>,
}

impl SetContents {
    /// What a set held at the start of the frame.
    pub fn from_saved(capture: &Capture, layout: &SetLayout, saved: &InitialContents) -> Result<Self> {
        let blank = |binding: &LayoutBinding| match binding.count as usize {
            size if binding.is_inline() => Held { bytes: vec![0; size], ..Held::default() },
            count => Held { descriptors: vec![Descriptor::default(); count], ..Held::default() },
        };
        let bindings = layout.bindings().map(|binding| (binding.number, blank(&binding))).collect();
        let mut contents = Self { layout: layout.clone(), bindings };
        for update in layout.saved(capture.version(), saved) {
            contents.update(capture, update)?;
        }
        Ok(contents)
    }

    /// Says whether that changed anything.
    pub fn update(&mut self, capture: &Capture, update: Update) -> Result<bool> {
        let new = match update.values {
            Values::Descriptors(descriptors) => Held { descriptors, ..Held::default() },
            Values::Bytes(blob) => Held { bytes: capture.bytes(blob)?, ..Held::default() },
        };
        Ok(self.write(&update.binding, update.first, &new))
    }

    pub fn read(&self, elements: &Elements) -> Held {
        let held = &self.bindings[&elements.binding.number];
        let range = elements.range.start as usize..elements.range.end as usize;
        Held {
            descriptors: held.descriptors.get(range.clone()).unwrap_or_default().to_vec(),
            bytes: held.bytes.get(range).unwrap_or_default().to_vec(),
        }
    }

    /// Writes from element `first`, and says whether that changed anything.
    pub fn write(&mut self, binding: &LayoutBinding, first: u32, new: &Held) -> bool {
        let held = self.bindings.entry(binding.number).or_default();
        overwrite(&mut held.descriptors, first, &new.descriptors) | overwrite(&mut held.bytes, first, &new.bytes)
    }
}

fn overwrite<T: Copy + PartialEq>(all: &mut [T], first: u32, new: &[T]) -> bool {
    match all.get_mut(first as usize..first as usize + new.len()) {
        Some(old) if old != new => {
            old.copy_from_slice(new);
            true
        }
        _ => false,
    }
}
