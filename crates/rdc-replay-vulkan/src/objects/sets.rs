//! Descriptor sets. Each state in which the frame binds a set becomes a live set of its own. Those never change, so
//! replay neither waits for an update nor restores one.
//!
//! Soundness: a live set is written once, before any command uses it, and only within the bindings of its layout.

use std::{
    borrow::Cow,
    collections::{HashMap, hash_map::Entry},
    rc::Rc,
};

use ash::vk;
use rdc_core::{
    ResourceId,
    api::vulkan::*,
    meaning::vulkan::{self as meaning, Copied, DynamicOffsets},
};
use rdc_replay::{Result, require};

use super::{
    descriptors::{self, Write},
    layouts::{SetLayout, SetPools},
    mirrors::{self, MirroredRange},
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

#[derive(Clone)]
pub struct BoundSet {
    pub live: Rc<LiveSet>,
    pub dynamic_offsets: Vec<u32>,
    pub mirrored: Rc<[MirroredRange]>,
}

pub struct LiveSet {
    pub handle: vk::DescriptorSet,
    /// All that it holds, from which an edit makes another like it.
    pub writes: Vec<Write>,
    layout: Rc<SetLayout>,
    /// The layout's bindings, with any variable count filled in.
    allocated: meaning::SetLayout,
}

impl LiveSet {
    fn new(
        pools: &mut SetPools,
        layout: &Rc<SetLayout>,
        allocated: &meaning::SetLayout,
        mut writes: Vec<Write>,
    ) -> Result<Rc<Self>> {
        let handle = layout.allocate(pools, allocated.bindings().collect())?;
        for write in &mut writes {
            write.dst_set = handle;
        }
        if !writes.is_empty() {
            unsafe { layout.handle.gpu().update_descriptor_sets(&writes, &[]) };
        }
        Ok(Rc::new(Self { handle, writes, layout: layout.clone(), allocated: allocated.clone() }))
    }

    /// Another set of the same layout. `writes` are its own, with other buffers, views or inline bytes.
    pub fn with_writes(&self, pools: &mut SetPools, writes: Vec<Write>) -> Result<Rc<Self>> {
        Self::new(pools, &self.layout, &self.allocated, writes)
    }

    /// The place of an element's dynamic offset among those of the set, if it takes one.
    pub fn dynamic_place(&self, number: u32, element: u32) -> Option<usize> {
        let dynamic = self.allocated.bindings().filter(|binding| binding.is_dynamic());
        let mut places = dynamic.flat_map(|binding| (0..binding.count).map(move |element| (binding.number, element)));
        places.position(|place| place == (number, element))
    }
}

impl Sets {
    /// Gives the live set that holds what `id` holds now, and takes as many `offsets` as it needs.
    pub fn bind(&mut self, objects: &mut Objects, id: ResourceId, offsets: &mut DynamicOffsets) -> Result<BoundSet> {
        let has_room = self.live_descriptors <= MOST_DESCRIPTORS;
        let set = self.get(objects, id)?;
        let offsets = offsets.take(&set.contents.layout).map_err(invalid)?;
        let are_aligned = set.check_offsets(objects, offsets)?;
        if are_aligned && let Some(live) = &set.live {
            return Ok(BoundSet { dynamic_offsets: offsets.to_vec(), ..live.clone() });
        }
        require!(has_room, Unsupported, "room for more than {MOST_DESCRIPTORS} descriptors");
        let added = descriptor_count(&set.contents.layout);
        let bound = if are_aligned {
            let live = set.live.insert(set.make_live(objects, &[])?);
            BoundSet { dynamic_offsets: offsets.to_vec(), ..live.clone() }
        } else {
            // Only a descriptor can lead to a mirror, so this call gets a set with its offsets in the descriptors.
            set.make_live(objects, offsets)?
        };
        self.live_descriptors += added;
        Ok(bound)
    }

    /// A live set that is none of the capture's.
    pub(super) fn add_own(
        &mut self,
        objects: &mut Objects,
        layout: &Rc<SetLayout>,
        writes: Vec<Write>,
    ) -> Result<Rc<LiveSet>> {
        self.live_descriptors += descriptor_count(&layout.captured);
        let has_room = self.live_descriptors <= MOST_DESCRIPTORS;
        require!(has_room, Unsupported, "room for more than {MOST_DESCRIPTORS} descriptors");
        LiveSet::new(&mut objects.set_pools, layout, &layout.captured, writes)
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
    live: Option<BoundSet>,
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

    /// Says whether the device allows all the dynamic descriptors' offsets.
    fn check_offsets(&self, objects: &Objects, offsets: &[u32]) -> Result<bool> {
        let mut are_aligned = true;
        for (binding, held) in self.contents.layout.bindings().zip(self.contents.bindings.values()) {
            let alignment = alignment(descriptor_type(binding.kind), objects.gpu.limits());
            for (descriptor, &offset) in held.descriptors.iter().zip(binding.dynamic_offsets(offsets)) {
                // A descriptor with no buffer was left blank.
                let Ok(buffer) = objects.buffer(descriptor.resource) else { continue };
                // Programs get away with a range that runs past the end, as long as their shaders do not.
                buffer.check(descriptor.offset.saturating_add(offset.into()), 0)?;
                are_aligned &= [descriptor.offset, offset.into()].iter().all(|offset| offset.is_multiple_of(alignment));
            }
        }
        Ok(are_aligned)
    }

    /// The dynamic descriptors are moved on by `offsets`, if there are any, so the set is bound with zeros.
    fn make_live(&self, objects: &mut Objects, offsets: &[u32]) -> Result<BoundSet> {
        let mut writes = Vec::new();
        let mut mirrored = Vec::new();
        for (binding, values) in self.contents.layout.bindings().zip(self.contents.bindings.values()) {
            let mut held = Cow::from(&values.descriptors);
            if binding.is_dynamic() {
                for (descriptor, &offset) in held.to_mut().iter_mut().zip(binding.dynamic_offsets(offsets)) {
                    descriptor.offset = descriptor.offset.saturating_add(offset.into());
                }
            }
            writes.extend(descriptors::writes(objects, &binding, 0, &held)?);
            mirrored.extend(mirrors::ranges(objects, &held)?);
            if !values.bytes.is_empty() {
                let mut block = vk::WriteDescriptorSetInlineUniformBlock::default().data(&values.bytes);
                block.p_data = objects.arena.keep_bytes(&values.bytes);
                let mut write = Write::default()
                    .dst_binding(binding.number)
                    .descriptor_type(descriptor_type(binding.kind))
                    .descriptor_count(binding.count);
                write.p_next = objects.arena.keep(&[block]).cast();
                writes.push(write);
            }
        }
        let live = LiveSet::new(&mut objects.set_pools, &self.layout, &self.contents.layout, writes)?;
        Ok(BoundSet { live, dynamic_offsets: vec![0; offsets.len()], mirrored: mirrored.into() })
    }
}
