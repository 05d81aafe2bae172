//! Descriptor set layouts, and the pools that their live sets come from.

use std::{
    cell::{Cell, RefCell},
    ops::Range,
};

use ash::vk::{self, DescriptorType as Type};
use rdc_core::{ResourceId, api::vulkan::*};

use super::{
    device::Owned,
    fault::{Result, check, missing},
    lower::Lower,
    objects::{Object, Objects, resolves},
};

/// In one binding. It also bounds their numbers, for which some drivers keep a table.
const MOST_DESCRIPTORS: u32 = 1 << 24;
const MOST_SETS_IN_A_POOL: u32 = 1024;

#[derive(Clone, Copy)]
pub struct Binding {
    pub number: u32,
    pub kind: Type,
    /// For an inline block, its bytes.
    pub count: u32,
    pub has_samplers: bool,
    pub is_variable: bool,
    /// Its descriptors need not all be written.
    pub is_partial: bool,
}

impl Binding {
    pub fn is_dynamic(&self) -> bool {
        matches!(self.kind, Type::UNIFORM_BUFFER_DYNAMIC | Type::STORAGE_BUFFER_DYNAMIC)
    }
}

pub struct SetLayout {
    handle: Owned<vk::DescriptorSetLayout>,
    /// By number.
    pub bindings: Vec<Binding>,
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
        let has = |at: usize, flag: vk::DescriptorBindingFlags| {
            flags.get(at).is_some_and(|flags| flags.0 & flag.as_raw() != 0)
        };
        let binding = |(at, binding): (usize, &VkDescriptorSetLayoutBinding)| Binding {
            number: binding.binding,
            kind: kind(binding.descriptor_type),
            count: binding.descriptor_count,
            has_samplers: !binding.p_immutable_samplers.is_empty(),
            is_variable: has(at, vk::DescriptorBindingFlags::VARIABLE_DESCRIPTOR_COUNT),
            is_partial: has(at, vk::DescriptorBindingFlags::PARTIALLY_BOUND),
        };
        let mut bindings: Vec<_> = captured.p_bindings.iter().enumerate().map(binding).collect();
        bindings.sort_by_key(|binding| binding.number);
        let is_sound = (flags.is_empty() || flags.len() == bindings.len())
            && bindings.is_sorted_by(|a, b| a.number < b.number)
            && bindings
                .iter()
                .all(|one| one.number.max(if one.is_variable { 0 } else { one.count }) <= MOST_DESCRIPTORS);
        check!(is_sound, "descriptor set layout {id} has impossible bindings");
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

pub fn kind(captured: VkDescriptorType) -> Type {
    Type::from_raw(captured.0.cast_signed())
}

impl SetLayout {
    pub fn dynamic_offsets(&self) -> usize {
        self.bindings.iter().filter(|binding| binding.is_dynamic()).map(|binding| binding.count as usize).sum()
    }

    /// `bindings` are its own, with any variable count filled in.
    pub fn allocate(&self, objects: &Objects, bindings: &[Binding]) -> Result<vk::DescriptorSet> {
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

/// Where `count` descriptors go, as indices into `bindings` and their elements. They can run on into later bindings.
pub fn stretches(
    bindings: &[Binding],
    number: u32,
    first: u32,
    mut count: usize,
) -> Result<Vec<(usize, Range<usize>)>> {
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
