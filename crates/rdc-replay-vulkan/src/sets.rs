//! Descriptor sets. Updates are played on the CPU while planning, and each state in which the frame binds a set becomes
//! a live set of its own. Those never change, so replay neither waits for an update nor restores one.

use std::{
    collections::{HashMap, hash_map::Entry},
    ops::Range,
    rc::Rc,
};

use ash::vk::{self, DescriptorType as Type};
use rdc_core::{ResourceId, api::vulkan::*};

use super::{
    descriptors::{Slot, Write},
    fault::{Result, check, if_present, invalid, missing},
    objects::Objects,
    plan::{Handlers, Op, handlers},
    set_layouts::{Binding, SetLayout, kind, stretches},
};

/// In all the live sets together.
const MOST_DESCRIPTORS: u64 = 1 << 26;

/// A set as it is at the step that is being planned.
struct Set {
    layout: Rc<SetLayout>,
    bindings: Vec<Binding>,
    /// For each binding, its slots or its inline bytes.
    slots: Vec<Vec<Slot>>,
    inline: Vec<Vec<u8>>,
    live: Option<vk::DescriptorSet>,
}

impl Set {
    fn at_start(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        let info = &objects.defined.get::<VkAllocateDescriptorSets>("descriptor set", id)?.allocate_info;
        let layout = objects.get::<SetLayout>(info.p_set_layouts.first().copied().unwrap_or_default())?;
        let variable = info.next.find::<VkDescriptorSetVariableDescriptorCountAllocateInfo>();
        let variable = variable.and_then(|counts| counts.p_descriptor_counts.first().copied()).unwrap_or(0);
        let mut bindings = layout.bindings.clone();
        bindings
            .iter_mut()
            .filter(|binding| binding.is_variable)
            .for_each(|binding| binding.count = binding.count.min(variable));
        check!(
            total(&bindings) <= MOST_DESCRIPTORS / 4,
            "descriptor set {id} has more than {} descriptors",
            MOST_DESCRIPTORS / 4
        );

        let contents = objects.defined.contents.remove(&id).unwrap_or_default();
        let (bytes, is_typed) = (objects.capture.bytes(contents.inline_data)?, objects.capture.version() >= 0x15);
        let (mut saved, mut slots, mut inline) = (contents.bindings.iter(), Vec::new(), Vec::new());
        // Old releases saved a slot for each number that the layout skips.
        let gaps = bindings.last().map_or(0, |last| last.number as usize + 1 - bindings.len());
        let has_gaps = !is_typed && contents.bindings.len() as u64 == total(&bindings) + gaps as u64;
        let mut next_number = 0;
        for binding in &bindings {
            saved.by_ref().take(if has_gaps { (binding.number - next_number) as usize } else { 0 }).for_each(drop);
            next_number = binding.number + 1;
            let (mut own_slots, mut own_bytes) = (Vec::new(), Vec::new());
            if binding.kind == Type::INLINE_UNIFORM_BLOCK {
                let start = saved.next().map_or(0, |slot| slot.offset.max(slot.inline_data_offset.into()));
                own_bytes.extend(bytes.iter().skip(start as usize).take(binding.count as usize));
                own_bytes.resize(binding.count as usize, 0);
            } else {
                own_slots.extend(saved.by_ref().take(binding.count as usize).map(|slot| {
                    let &DescriptorSetSlot { type_, sampler, resource, image_layout: layout, offset, range, .. } = slot;
                    match type_ {
                        _ if !is_typed => Slot::of(
                            binding.kind,
                            Some(&slot.image_info),
                            Some(&slot.buffer_info),
                            slot.texel_buffer_view,
                        ),
                        VkDescriptorType::VK_DESCRIPTOR_TYPE_MAX_ENUM => Slot::default(),
                        _ => Slot { kind: Some(kind(type_)), sampler, resource, layout, offset, range },
                    }
                }));
                own_slots.resize(binding.count as usize, Slot::default());
            }
            slots.push(own_slots);
            inline.push(own_bytes);
        }
        Ok(Self { layout, bindings, slots, inline, live: None })
    }

    fn write(&mut self, number: u32, first: u32, mut slots: &[Slot], mut bytes: &[u8]) -> Result<()> {
        for (at, range) in stretches(&self.bindings, number, first, slots.len().max(bytes.len()))? {
            if overwrite(&mut self.slots[at], range.clone(), &mut slots)
                | overwrite(&mut self.inline[at], range, &mut bytes)
            {
                self.live = None;
            }
        }
        Ok(())
    }

    fn check_offsets(&self, objects: &Objects, offsets: &[u32]) -> Result<()> {
        let dynamic = self.bindings.iter().zip(&self.slots).filter(|(binding, _)| binding.is_dynamic());
        for (slot, &offset) in dynamic.flat_map(|(_, slots)| slots).zip(offsets) {
            let Ok(buffer) = objects.buffer(slot.resource) else { continue };
            let start = slot.offset.saturating_add(offset.into());
            // Programs get away with a range that runs past the end, as long as their shaders do not.
            buffer.check(start, 0)?;
            objects.note_alignment(offset.into(), slot.alignment(objects.gpu.limits()));
        }
        Ok(())
    }

    fn realise(&self, objects: &mut Objects) -> Result<vk::DescriptorSet> {
        let (set, mut writes) = (self.layout.allocate(objects, &self.bindings)?, Vec::new());
        for ((binding, slots), bytes) in self.bindings.iter().zip(&self.slots).zip(&self.inline) {
            objects.write_slots(binding, 0, slots, &mut writes)?;
            if !bytes.is_empty() {
                let block = vk::WriteDescriptorSetInlineUniformBlock::default().data(bytes);
                let write = Write::default().dst_binding(binding.number).descriptor_type(binding.kind);
                writes.push(Write { p_next: objects.keep(&[block]).cast(), ..write.descriptor_count(binding.count) });
            }
        }
        writes.iter_mut().for_each(|write| write.dst_set = set);
        if !writes.is_empty() {
            unsafe { objects.gpu.update_descriptor_sets(&writes, &[]) };
        }
        Ok(set)
    }
}

/// Takes a range's worth from `new`, and says whether that changed anything.
fn overwrite<T: Copy + PartialEq>(old: &mut [T], range: Range<usize>, new: &mut &[T]) -> bool {
    match (new.split_off(..range.len()), old.get_mut(range)) {
        (Some(new), Some(old)) if old != new => {
            old.copy_from_slice(new);
            true
        }
        _ => false,
    }
}

fn total(bindings: &[Binding]) -> u64 {
    bindings.iter().map(|binding| u64::from(binding.count)).sum()
}

#[derive(Default)]
pub struct Sets {
    by_id: HashMap<ResourceId, Set>,
    descriptors: u64,
}

impl Sets {
    fn get(&mut self, objects: &mut Objects, id: ResourceId) -> Result<&mut Set> {
        Ok(match self.by_id.entry(id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Set::at_start(objects, id)?),
        })
    }

    /// Gives the live set that holds what `id` holds now, and takes its dynamic offsets.
    pub fn bind<'a>(
        &mut self,
        objects: &mut Objects,
        id: ResourceId,
        offsets: &mut &'a [u32],
    ) -> Result<(vk::DescriptorSet, &'a [u32])> {
        let spent = self.descriptors;
        let set = self.get(objects, id)?;
        let (live, added) = match set.live {
            Some(live) => (live, 0),
            None if spent > MOST_DESCRIPTORS => {
                return Err(missing!("room for more than {MOST_DESCRIPTORS} descriptors"));
            }
            None => (*set.live.insert(set.realise(objects)?), total(&set.bindings)),
        };
        let own = offsets
            .split_off(..set.layout.dynamic_offsets())
            .ok_or_else(|| invalid!("it has too few dynamic offsets"))?;
        set.check_offsets(objects, own)?;
        self.descriptors += added;
        Ok((live, own))
    }

    fn write(&mut self, objects: &mut Objects, id: ResourceId, write: &VkWriteDescriptorSet) -> Result<()> {
        let block = write.next.find::<VkWriteDescriptorSetInlineUniformBlock>().map(|block| block.p_data);
        let bytes = objects.capture.bytes(block.unwrap_or_default())?;
        let Some(set) = if_present(self.get(objects, id))? else { return Ok(()) };
        set.write(write.dst_binding, write.dst_array_element, &Slot::all_of(write), &bytes)
    }

    fn copy(&mut self, objects: &mut Objects, copy: &VkCopyDescriptorSet) -> Result<()> {
        let Some(from) = if_present(self.get(objects, copy.src_set))? else { return Ok(()) };
        let (mut slots, mut bytes) = (Vec::new(), Vec::new());
        for (at, range) in
            stretches(&from.bindings, copy.src_binding, copy.src_array_element, copy.descriptor_count as usize)?
        {
            slots.extend_from_slice(from.slots[at].get(range.clone()).unwrap_or_default());
            bytes.extend_from_slice(from.inline[at].get(range).unwrap_or_default());
        }
        let Some(to) = if_present(self.get(objects, copy.dst_set))? else { return Ok(()) };
        to.write(copy.dst_binding, copy.dst_array_element, &slots, &bytes)
    }
}

pub const CALLS: Handlers = handlers! { plan;
    VkUpdateDescriptorSets(call) => {
        call.p_descriptor_writes.iter().try_for_each(|write| plan.sets.write(plan.objects, write.dst_set, write))?;
        call.p_descriptor_copies.iter().try_for_each(|copy| plan.sets.copy(plan.objects, copy))?;
        Op::None
    },
    VkUpdateDescriptorSetWithTemplate(call) => {
        call.writes.iter().try_for_each(|write| plan.sets.write(plan.objects, call.descriptor_set, write))?;
        Op::None
    },
};
