//! Descriptor sets. Updates are played on the CPU while planning, and each state in which the frame binds a set becomes
//! a live set of its own. Those never change, so replay neither waits for an update nor restores one.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
};

use ash::vk::{self, DescriptorType as Type};
use rdc_core::{ResourceId, api::vulkan::*};

use super::{
    buffers::BufferView,
    device::Owned,
    fault::{Fault, Result, check, if_present, invalid, missing},
    images::View,
    lower::{Lower, without_window},
    objects::{Object, Objects, resolves},
    plan::{Handlers, Op, handlers},
};

/// In all the live sets together.
const MOST_DESCRIPTORS: u64 = 1 << 26;
const MOST_SETS_IN_A_POOL: u32 = 1024;

#[derive(Clone, Copy)]
struct Binding {
    number: u32,
    kind: Type,
    /// For an inline block, its bytes.
    count: u32,
    has_samplers: bool,
    is_variable: bool,
}

pub struct SetLayout {
    handle: Owned<vk::DescriptorSetLayout>,
    /// By number.
    bindings: Vec<Binding>,
    pool_flags: vk::DescriptorPoolCreateFlags,
    pools: RefCell<Vec<Owned<vk::DescriptorPool>>>,
    /// The sets that the last pool still has room for.
    spare: Cell<u32>,
}

impl Object for SetLayout {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        let captured = &objects.defined.get::<VkCreateDescriptorSetLayout>("descriptor set layout", id)?.create_info;
        let flags = captured
            .next
            .find::<VkDescriptorSetLayoutBindingFlagsCreateInfo>()
            .map_or(&[][..], |all| &all.p_binding_flags);
        let variable = vk::DescriptorBindingFlags::VARIABLE_DESCRIPTOR_COUNT.as_raw();
        let binding = |(at, binding): (usize, &VkDescriptorSetLayoutBinding)| Binding {
            number: binding.binding,
            kind: kind(binding.descriptor_type),
            count: binding.descriptor_count,
            has_samplers: !binding.p_immutable_samplers.is_empty(),
            is_variable: flags.get(at).is_some_and(|flags| flags.0 & variable != 0),
        };
        let mut bindings: Vec<_> = captured.p_bindings.iter().enumerate().map(binding).collect();
        bindings.sort_by_key(|binding| binding.number);
        if bindings.iter().any(|binding| binding.kind == Type::ACCELERATION_STRUCTURE_KHR) {
            return Err(missing!("ray tracing, which rdscope does not replay"));
        }
        let info = captured.lower(objects)?;
        if info.flags.contains(vk::DescriptorSetLayoutCreateFlags::DESCRIPTOR_BUFFER_EXT) {
            return Err(missing!("descriptor buffers, which rdscope does not replay"));
        }
        if flags.iter().any(|flags| flags.0 != 0) {
            objects.gpu.features.need("descriptorBindingPartiallyBound")?;
        }
        let is_late = info.flags.contains(vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL);
        let pool_flags = if is_late { vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND } else { Default::default() };
        let handle = objects.gpu.own(unsafe { objects.gpu.create_descriptor_set_layout(&info, None) })?;
        Ok(Self { handle, bindings, pool_flags, pools: RefCell::default(), spare: Cell::new(0) })
    }
}

resolves!(DescriptorSetLayout, |layout: SetLayout| *layout.handle);

fn kind(captured: VkDescriptorType) -> Type {
    Type::from_raw(captured.0.cast_signed())
}

impl SetLayout {
    pub fn dynamic_offsets(&self) -> usize {
        let is_dynamic =
            |binding: &&Binding| matches!(binding.kind, Type::UNIFORM_BUFFER_DYNAMIC | Type::STORAGE_BUFFER_DYNAMIC);
        self.bindings.iter().filter(is_dynamic).map(|binding| binding.count as usize).sum()
    }

    /// `bindings` are its own, with any variable count filled in.
    fn allocate(&self, objects: &Objects, bindings: &[Binding]) -> Result<vk::DescriptorSet> {
        let (gpu, mut pools) = (&objects.gpu, self.pools.borrow_mut());
        let variable = bindings.iter().find(|binding| binding.is_variable).map(|binding| [binding.count]);
        if self.spare.get() == 0 {
            let is_small = variable.is_none() && bindings.iter().all(|binding| binding.count <= 256);
            let sets = if is_small { MOST_SETS_IN_A_POOL.min(1 << pools.len().min(16)) } else { 1 };
            let size = |binding: &Binding| vk::DescriptorPoolSize {
                ty: binding.kind,
                // A YCbCr image can take a descriptor for each plane.
                descriptor_count: binding.count.max(4) * sets * if binding.has_samplers { 3 } else { 1 },
            };
            let sizes: Vec<_> = bindings.iter().map(size).collect();
            let blocks = bindings.iter().filter(|binding| binding.kind == Type::INLINE_UNIFORM_BLOCK).count() as u32;
            let mut inline = vk::DescriptorPoolInlineUniformBlockCreateInfo::default()
                .max_inline_uniform_block_bindings(blocks * sets);
            let info = vk::DescriptorPoolCreateInfo::default().flags(self.pool_flags).max_sets(sets).pool_sizes(&sizes);
            let info = if blocks > 0 { info.push_next(&mut inline) } else { info };
            pools.push(gpu.own(unsafe { gpu.create_descriptor_pool(&info, None) })?);
            self.spare.set(sets);
        }
        self.spare.set(self.spare.get() - 1);
        let (layouts, counts) = ([*self.handle], variable.unwrap_or_default());
        let mut counts = vk::DescriptorSetVariableDescriptorCountAllocateInfo::default().descriptor_counts(&counts);
        let info =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pools[pools.len() - 1]).set_layouts(&layouts);
        let info = if variable.is_some() { info.push_next(&mut counts) } else { info };
        Ok(unsafe { gpu.allocate_descriptor_sets(&info) }?[0])
    }
}

/// One descriptor, as the capture names it.
#[derive(Clone, Copy, Default, PartialEq)]
struct Slot {
    /// `None` until it is written.
    kind: Option<Type>,
    sampler: ResourceId,
    resource: ResourceId,
    layout: VkImageLayout,
    offset: u64,
    range: u64,
}

impl Slot {
    fn of(
        kind: Type,
        image: Option<&VkDescriptorImageInfo>,
        buffer: Option<&VkDescriptorBufferInfo>,
        texels: ResourceId,
    ) -> Self {
        let empty = Self { kind: Some(kind), ..Self::default() };
        match (kind, image, buffer) {
            (Type::UNIFORM_TEXEL_BUFFER | Type::STORAGE_TEXEL_BUFFER, ..) => Self { resource: texels, ..empty },
            (_, _, Some(info)) if is_buffer(kind) => {
                Self { resource: info.buffer, offset: info.offset, range: info.range, ..empty }
            }
            (_, Some(info), _) => {
                Self { sampler: info.sampler, resource: info.image_view, layout: info.image_layout, ..empty }
            }
            _ => empty,
        }
    }

    fn all_of(write: &VkWriteDescriptorSet) -> Vec<Self> {
        let count = write.p_image_info.len().max(write.p_buffer_info.len()).max(write.p_texel_buffer_view.len());
        let texels = |at| write.p_texel_buffer_view.get(at).copied().unwrap_or_default();
        let slot = |at| {
            Self::of(kind(write.descriptor_type), write.p_image_info.get(at), write.p_buffer_info.get(at), texels(at))
        };
        (0..count).map(slot).collect()
    }
}

fn is_buffer(kind: Type) -> bool {
    (Type::UNIFORM_BUFFER..=Type::STORAGE_BUFFER_DYNAMIC).contains(&kind)
}

impl Objects {
    /// Adds the writes for some slots of a binding. Those that name nothing which exists stay unwritten.
    fn write_slots(&mut self, binding: &Binding, first: u32, slots: &[Slot], out: &mut Vec<Write>) -> Result<()> {
        let mut element = first;
        for run in slots.chunk_by(|a, b| a == b) {
            let written = match run[0].kind.map(|kind| self.write_run(binding, kind, run)) {
                Some(Err(Fault::Invalid(cause))) => {
                    self.note(rdc_protocol::NoteKind::Suspect, format!("a descriptor is left out: {cause}"));
                    None
                }
                written => written.map(if_present).transpose()?.flatten().flatten(),
            };
            out.extend(written.map(|write| write.dst_binding(binding.number).dst_array_element(element)));
            element += run.len() as u32;
        }
        Ok(())
    }

    /// `run` holds equal slots.
    fn write_run(&mut self, binding: &Binding, kind: Type, run: &[Slot]) -> Result<Option<Write>> {
        let Slot { sampler, resource, layout, offset, range, .. } = run[0];
        check!(kind == binding.kind || binding.kind == Type::MUTABLE_EXT, "its type is not that of its binding");
        let has_sampler = matches!(kind, Type::SAMPLER | Type::COMBINED_IMAGE_SAMPLER) && !binding.has_samplers;
        let is_empty = match kind {
            Type::SAMPLER => !has_sampler,
            _ => resource.is_null() && (kind == Type::INPUT_ATTACHMENT || !self.gpu.features.has("nullDescriptor")),
        };
        if is_empty || (has_sampler && sampler.is_null()) {
            return Ok(None);
        }
        let mut write = Write::default().descriptor_type(kind).descriptor_count(run.len() as u32);
        if is_buffer(kind) {
            let mut info = vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE);
            if let Some(id) = resource.non_null() {
                let (buffer, limits) = (self.buffer(id)?, self.gpu.limits());
                let range = range.min(buffer.check(offset, vk::WHOLE_SIZE)?);
                if matches!(kind, Type::STORAGE_BUFFER | Type::STORAGE_BUFFER_DYNAMIC) {
                    buffer.write(offset, vk::WHOLE_SIZE, self.step)?;
                    self.note_alignment(offset, limits.min_storage_buffer_offset_alignment);
                } else {
                    self.note_alignment(offset, limits.min_uniform_buffer_offset_alignment);
                }
                let range = if run[0].range == vk::WHOLE_SIZE { vk::WHOLE_SIZE } else { range };
                info = vk::DescriptorBufferInfo { buffer: *buffer.handle, offset, range };
            }
            write.p_buffer_info = self.keep(&vec![info; run.len()]);
        } else if matches!(kind, Type::UNIFORM_TEXEL_BUFFER | Type::STORAGE_TEXEL_BUFFER) {
            if kind == Type::STORAGE_TEXEL_BUFFER && !resource.is_null() {
                self.get::<BufferView>(resource)?.buffer.write(0, vk::WHOLE_SIZE, self.step)?;
            }
            let view: vk::BufferView = self.handle(resource)?;
            write.p_texel_buffer_view = self.keep(&vec![view; run.len()]);
        } else {
            if kind == Type::STORAGE_IMAGE && !resource.is_null() {
                self.get::<View>(resource)?.image.mark_written(self.step);
            }
            let info = vk::DescriptorImageInfo {
                sampler: if has_sampler { self.handle(sampler)? } else { vk::Sampler::null() },
                image_view: if kind == Type::SAMPLER { vk::ImageView::null() } else { self.handle(resource)? },
                image_layout: without_window(layout),
            };
            write.p_image_info = self.keep(&vec![info; run.len()]);
        }
        Ok(Some(write))
    }

    /// The live form of push descriptors.
    pub fn pushed(&mut self, layout: &SetLayout, writes: &[VkWriteDescriptorSet]) -> Result<Vec<Write>> {
        let mut live = Vec::new();
        for write in writes {
            let slots = Slot::all_of(write);
            let mut slots = &slots[..];
            for (at, range) in stretches(&layout.bindings, write.dst_binding, write.dst_array_element, slots.len())? {
                let part = slots.split_off(..range.len()).unwrap_or_default();
                self.write_slots(&layout.bindings[at], range.start as u32, part, &mut live)?;
            }
        }
        Ok(live)
    }
}

type Write = vk::WriteDescriptorSet<'static>;

/// Where `count` descriptors go, as indices into `bindings` and their elements. They can run on into later bindings.
fn stretches(
    bindings: &[Binding],
    number: u32,
    first: u32,
    mut count: usize,
) -> Result<Vec<(usize, std::ops::Range<usize>)>> {
    let (mut found, mut skipped) = (Vec::new(), first as usize);
    for (at, binding) in bindings.iter().enumerate().skip(bindings.partition_point(|binding| binding.number < number)) {
        if count == 0 {
            break;
        }
        let start = skipped.min(binding.count as usize);
        let taken = count.min(binding.count as usize - start);
        found.push((at, start..start + taken));
        (skipped, count) = (skipped - start, count - taken);
    }
    check!(count == 0, "it names descriptors past the end of their set");
    Ok(found)
}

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
        for binding in &bindings {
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
fn overwrite<T: Copy + PartialEq>(old: &mut [T], range: std::ops::Range<usize>, new: &mut &[T]) -> bool {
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
        if !self.by_id.contains_key(&id) {
            self.by_id.insert(id, Set::at_start(objects, id)?);
        }
        self.by_id.get_mut(&id).ok_or_else(|| invalid!("there is no descriptor set {id}"))
    }

    /// The live set that holds what `id` holds now.
    pub fn live(&mut self, objects: &mut Objects, id: ResourceId) -> Result<(vk::DescriptorSet, Rc<SetLayout>)> {
        let spent = self.descriptors;
        let set = self.get(objects, id)?;
        let (live, added) = match set.live {
            Some(live) => (live, 0),
            None if spent > MOST_DESCRIPTORS => {
                return Err(missing!("room for more than {MOST_DESCRIPTORS} descriptors"));
            }
            None => (*set.live.insert(set.realise(objects)?), total(&set.bindings)),
        };
        let layout = set.layout.clone();
        self.descriptors += added;
        Ok((live, layout))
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
