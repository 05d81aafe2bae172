//! Descriptor sets. Each state in which the frame binds a set becomes a live set of its own. Those never change, so
//! replay neither waits for an update nor restores one.
//!
//! Soundness: a live set is written once, before any command uses it, and only within the bindings of its layout.

use std::{
    collections::{HashMap, hash_map::Entry},
    rc::Rc,
};

use ash::vk;
use rdc_core::{
    ResourceId,
    api::vulkan::*,
    meaning::vulkan::{Copied, DynamicOffsets},
};
use rdc_replay::{Result, require};

use super::{
    descriptors::{self, Write},
    layouts::SetLayout,
    store::{Objects, if_present},
};
use crate::plan::descriptors::{SetContents, alignment, descriptor_count, descriptor_type, invalid};

/// The most descriptors in all the live sets together, and in one.
const MOST_DESCRIPTORS: u64 = 1 << 26;
const MOST_DESCRIPTORS_IN_A_SET: u64 = MOST_DESCRIPTORS / 4;

/// The captured sets, as they are at the cursor.
#[derive(Default)]
pub struct Sets {
    by_id: HashMap<ResourceId, Set>,
    live_descriptors: u64,
}

pub struct BoundSet {
    pub handle: vk::DescriptorSet,
    pub dynamic_offsets: Vec<u32>,
}

impl Sets {
    /// Gives the live set that holds what `id` holds now, and takes as many `offsets` as it needs.
    pub fn bind(&mut self, objects: &mut Objects, id: ResourceId, offsets: &mut DynamicOffsets) -> Result<BoundSet> {
        let has_room = self.live_descriptors <= MOST_DESCRIPTORS;
        let set = self.get(objects, id)?;
        let mut added = 0;
        let handle = match set.live {
            Some(handle) => handle,
            None => {
                require!(has_room, Unsupported, "room for more than {MOST_DESCRIPTORS} descriptors");
                added = descriptor_count(&set.contents.layout);
                set.make_live(objects)?
            }
        };
        let offsets = offsets.take(&set.contents.layout).map_err(invalid)?;
        set.check_offsets(objects, offsets)?;
        self.live_descriptors += added;
        Ok(BoundSet { handle, dynamic_offsets: offsets.to_vec() })
    }

    pub fn write(&mut self, objects: &mut Objects, id: ResourceId, write: &VkWriteDescriptorSet) -> Result<()> {
        let Some(set) = if_present(self.get(objects, id))? else { return Ok(()) };
        for update in set.contents.layout.written(write).map_err(invalid)? {
            if set.contents.update(&objects.capture, update)? {
                set.live = None;
            }
        }
        Ok(())
    }

    pub fn copy(&mut self, objects: &mut Objects, copy: &VkCopyDescriptorSet) -> Result<()> {
        let Some(source) = if_present(self.get(objects, copy.src_set))? else { return Ok(()) };
        let source_layout = source.contents.layout.clone();
        let Some(destination) = if_present(self.get(objects, copy.dst_set))? else { return Ok(()) };
        for Copied { source, destination } in
            source_layout.copied(&destination.contents.layout, copy).map_err(invalid)?
        {
            let held = self.get(objects, copy.src_set)?.contents.read(&source);
            let set = self.get(objects, copy.dst_set)?;
            if set.contents.write(&destination.binding, destination.range.start, &held) {
                set.live = None;
            }
        }
        Ok(())
    }

    fn get(&mut self, objects: &mut Objects, id: ResourceId) -> Result<&mut Set> {
        Ok(match self.by_id.entry(id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Set::at_start(objects, id)?),
        })
    }
}

struct Set {
    layout: Rc<SetLayout>,
    contents: SetContents,
    /// The live set that has those contents, once they have been bound.
    live: Option<vk::DescriptorSet>,
}

impl Set {
    fn at_start(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        let info = &objects.definitions.get::<VkAllocateDescriptorSets>("descriptor set", id)?.allocate_info;
        let layout = objects.get::<SetLayout>(info.p_set_layouts.first().copied().unwrap_or_default())?;
        let allocated = layout.captured.allocated(info);
        require!(
            descriptor_count(&allocated) <= MOST_DESCRIPTORS_IN_A_SET,
            Invalid,
            "descriptor set {id} has more than {MOST_DESCRIPTORS_IN_A_SET} descriptors"
        );
        // The saved descriptors can be large, and are read only once.
        let saved = objects.definitions.contents.remove(&id).unwrap_or_default();
        let contents = SetContents::from_saved(&objects.capture, &allocated, &saved)?;
        Ok(Self { layout, contents, live: None })
    }

    fn check_offsets(&self, objects: &Objects, offsets: &[u32]) -> Result<()> {
        for (binding, held) in self.contents.layout.bindings().zip(self.contents.bindings.values()) {
            let alignment = alignment(descriptor_type(binding.kind), objects.gpu.limits());
            for (descriptor, &offset) in held.descriptors.iter().zip(binding.dynamic_offsets(offsets)) {
                // A descriptor with no buffer was left blank.
                let Ok(buffer) = objects.buffer(descriptor.resource) else { continue };
                // Programs get away with a range that runs past the end, as long as their shaders do not.
                buffer.check(descriptor.offset.saturating_add(offset.into()), 0)?;
                objects.cursor.note_if_misaligned(offset.into(), alignment);
            }
        }
        Ok(())
    }

    fn make_live(&mut self, objects: &mut Objects) -> Result<vk::DescriptorSet> {
        let bindings: Vec<_> = self.contents.layout.bindings().collect();
        let set = self.layout.allocate(&bindings)?;
        let mut writes = Vec::new();
        for (binding, values) in bindings.iter().zip(self.contents.bindings.values()) {
            writes.extend(descriptors::writes(objects, binding, 0, &values.descriptors)?);
            if !values.bytes.is_empty() {
                let block = vk::WriteDescriptorSetInlineUniformBlock::default().data(&values.bytes);
                let mut write = Write::default()
                    .dst_binding(binding.number)
                    .descriptor_type(descriptor_type(binding.kind))
                    .descriptor_count(binding.count);
                write.p_next = objects.arena.keep(&[block]).cast();
                writes.push(write);
            }
        }
        for write in &mut writes {
            write.dst_set = set;
        }
        if !writes.is_empty() {
            unsafe { objects.gpu.update_descriptor_sets(&writes, &[]) };
        }
        self.live = Some(set);
        Ok(set)
    }
}
