//! Pipeline layouts, descriptor set layouts, and the pools that live sets come from.
//!
//! Soundness: a layout's counts have been checked against our limits or the device's, and a set is allocated only from
//! a pool that was sized for it.

use std::collections::HashMap;

use ash::vk::{self, DescriptorSetLayoutCreateFlags as Flags, DescriptorType as Type};
use rdc_core::{
    ResourceId,
    api::vulkan::*,
    meaning::vulkan::{self as meaning, LayoutBinding},
};
use rdc_replay::{Result, quirks::Quirk, require};

use super::{
    descriptor_limits,
    lower::{Lower, Resolve},
    pushed_sets::can_push,
    store::{Object, Objects},
};
use crate::{
    driver::{OrFault, Owned, array_at},
    plan::{
        descriptors::{checked_layout, descriptor_type},
        fits, needs,
    },
};

const MOST_SETS_IN_A_POOL: u32 = 1024;
/// A set with a larger binding gets a pool of its own.
const LARGEST_POOLED_BINDING: u32 = 256;

pub struct PipelineLayout {
    pub handle: Owned<vk::PipelineLayout>,
    pub set_layouts: Vec<ResourceId>,
}

impl Object for PipelineLayout {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        let captured = &objects.definitions.get::<VkCreatePipelineLayout>("pipeline layout", id)?.create_info;
        let limits = objects.gpu.limits();
        let sets = captured.p_set_layouts.len();
        require!(sets <= limits.max_bound_descriptor_sets as usize, Unsupported, "{sets} descriptor sets at once");
        let most = limits.max_push_constants_size;
        for range in &captured.p_push_constant_ranges {
            require!(fits(range.offset, range.size, most), Unsupported, "more than {most} bytes of push constants");
        }
        let info = captured.lower(objects)?;
        descriptor_limits::note_excess(objects, &captured.p_set_layouts);
        let gpu = &objects.gpu;
        let handle = unsafe { Owned::new(gpu, gpu.create_pipeline_layout(&info, None)) }?;
        Ok(Self { handle, set_layouts: captured.p_set_layouts.clone() })
    }
}

impl Resolve for vk::PipelineLayout {
    fn resolve(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        Ok(*objects.get::<PipelineLayout>(id)?.handle)
    }
}

pub struct SetLayout {
    pub(super) handle: Owned<vk::DescriptorSetLayout>,
    pub captured: meaning::SetLayout,
    pool_flags: vk::DescriptorPoolCreateFlags,
    /// The variable count that all its sets are given, if their own would not do.
    fixed_count: Option<u32>,
}

/// The pools of each layout. A set lasts as long as those that it came from.
#[derive(Default)]
pub struct SetPools(HashMap<vk::DescriptorSetLayout, Vec<Pool>>);

struct Pool {
    handle: Owned<vk::DescriptorPool>,
    spare_sets: u32,
}

impl Object for SetLayout {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        let call = objects.definitions.get::<VkCreateDescriptorSetLayout>("descriptor set layout", id)?;
        let captured = &call.create_info;
        let layout = checked_layout(id, captured)?;
        let traces_rays = layout.bindings().any(|it| descriptor_type(it.kind) == Type::ACCELERATION_STRUCTURE_KHR);
        require!(!traces_rays, Unsupported, "ray tracing, which rdscope does not replay");
        let mut info = captured.lower(objects)?;
        if !can_push(&objects.gpu) {
            info.flags &= !Flags::PUSH_DESCRIPTOR_KHR;
        }
        let fixed_count = fix_variable_count(objects, &layout, &mut info);
        let is_for_buffer = info.flags.contains(Flags::DESCRIPTOR_BUFFER_EXT);
        require!(!is_for_buffer, Unsupported, "descriptor buffers, which rdscope does not replay");

        let gpu = &objects.gpu;
        gpu.features.need_all(needs::of_set_layout(captured))?;
        let mut pool_flags = vk::DescriptorPoolCreateFlags::empty();
        if info.flags.contains(Flags::UPDATE_AFTER_BIND_POOL) {
            pool_flags |= vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND;
        }
        let handle = unsafe { Owned::new(gpu, gpu.create_descriptor_set_layout(&info, None)) }?;
        Ok(Self { handle, captured: layout, pool_flags, fixed_count })
    }
}

/// Works round [`Quirk::VariableCountIsOverrun`]: the layout allows only the most that any set of the capture has, which
/// keeps like layouts compatible. Gives that count.
fn fix_variable_count(
    objects: &Objects,
    layout: &meaning::SetLayout,
    info: &mut vk::DescriptorSetLayoutCreateInfo,
) -> Option<u32> {
    let variable = layout.bindings().find(|binding| binding.has_variable_count && !binding.is_inline());
    let variable = variable.filter(|_| objects.gpu.quirks.has(Quirk::VariableCountIsOverrun))?;
    let mut most = 1;
    for call in objects.definitions.all::<VkAllocateDescriptorSets>() {
        let link = call.allocate_info.next.find::<VkDescriptorSetVariableDescriptorCountAllocateInfo>();
        most = link.iter().flat_map(|link| &link.p_descriptor_counts).copied().fold(most, u32::max);
    }
    let count = variable.count.min(most);
    let mut bindings = unsafe { array_at(info.p_bindings, info.binding_count) }.to_vec();
    bindings.iter_mut().find(|binding| binding.binding == variable.number)?.descriptor_count = count;
    info.p_bindings = objects.arena.keep(&bindings);
    Some(count)
}

impl Resolve for vk::DescriptorSetLayout {
    fn resolve(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        Ok(*objects.get::<SetLayout>(id)?.handle)
    }
}

impl SetLayout {
    pub(super) fn updates_after_bind(&self) -> bool {
        self.pool_flags.contains(vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND)
    }

    /// `bindings` are the layout's own, with any variable count filled in.
    pub(super) fn allocate(&self, pools: &mut SetPools, mut bindings: Vec<LayoutBinding>) -> Result<vk::DescriptorSet> {
        for binding in bindings.iter_mut().filter(|binding| binding.has_variable_count) {
            binding.count = self.fixed_count.unwrap_or(binding.count);
        }
        let pools = pools.0.entry(*self.handle).or_default();
        if pools.last().is_none_or(|pool| pool.spare_sets == 0) {
            let pool = self.create_pool(&bindings, pools.len())?;
            pools.push(pool);
        }
        let pool = pools.last_mut().expect("there is a pool by now");
        pool.spare_sets -= 1;

        let layouts = [*self.handle];
        let mut info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pool.handle).set_layouts(&layouts);
        let variable = bindings.iter().find(|binding| binding.has_variable_count).map(|binding| binding.count);
        let mut counts =
            vk::DescriptorSetVariableDescriptorCountAllocateInfo::default().descriptor_counts(variable.as_slice());
        if variable.is_some() {
            info = info.push_next(&mut counts);
        }
        Ok(unsafe { self.handle.gpu().allocate_descriptor_sets(&info) }.or_fault()?[0])
    }

    /// Each pool holds twice as many sets as the one before.
    fn create_pool(&self, bindings: &[LayoutBinding], earlier_pools: usize) -> Result<Pool> {
        let is_small =
            bindings.iter().all(|binding| !binding.has_variable_count && binding.count <= LARGEST_POOLED_BINDING);
        let sets = if is_small { MOST_SETS_IN_A_POOL.min(1 << earlier_pools.min(16)) } else { 1 };
        let mut sizes = Vec::new();
        for binding in bindings {
            // A YCbCr image can take a descriptor for each plane.
            let planes = if binding.has_immutable_samplers() { 3 } else { 1 };
            let descriptor_count = binding.count.max(4) * sets * planes;
            sizes.push(vk::DescriptorPoolSize { ty: descriptor_type(binding.kind), descriptor_count });
        }
        let mut info = vk::DescriptorPoolCreateInfo::default().flags(self.pool_flags).max_sets(sets).pool_sizes(&sizes);
        let blocks = bindings.iter().filter(|binding| binding.is_inline()).count() as u32;
        let mut inline =
            vk::DescriptorPoolInlineUniformBlockCreateInfo::default().max_inline_uniform_block_bindings(blocks * sets);
        if blocks > 0 {
            info = info.push_next(&mut inline);
        }
        let gpu = self.handle.gpu();
        let handle = unsafe { Owned::new(gpu, gpu.create_descriptor_pool(&info, None)) }?;
        Ok(Pool { handle, spare_sets: sets })
    }
}
