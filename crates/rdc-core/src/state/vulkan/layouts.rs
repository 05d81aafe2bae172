//! The layouts of descriptor sets and of pipelines, and which pipeline layouts are compatible.

use alloc::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    vec::Vec,
};

use super::check_slots;
use crate::{
    Problem, ResourceId,
    api::vulkan::{self as vk, Call, VkShaderStageFlags},
    meaning::vulkan::{BindPoints, PushPoints, SetLayout},
};

#[derive(Default)]
pub struct Layouts {
    set_layouts: BTreeMap<ResourceId, SetLayout>,
    pipeline_layouts: BTreeMap<ResourceId, Rc<PipelineLayout>>,
    /// The layout of each set.
    sets: BTreeMap<ResourceId, SetLayout>,
    template_points: BTreeMap<ResourceId, BindPoints>,
}

impl Layouts {
    pub fn create(&mut self, call: &Call) -> Result<(), Problem> {
        match call {
            Call::VkCreateDescriptorSetLayout(c) => {
                self.set_layouts.insert(c.set_layout, SetLayout::new(&c.create_info)?);
            }
            Call::VkCreatePipelineLayout(c) => {
                check_slots(0, c.create_info.p_set_layouts.len())?;
                let layout = PipelineLayout::new(&c.create_info, &self.set_layouts);
                self.pipeline_layouts.insert(c.pipeline_layout, Rc::new(layout));
            }
            Call::VkAllocateDescriptorSets(c) => {
                let layout = c.allocate_info.p_set_layouts.first().and_then(|id| self.set_layouts.get(id));
                let layout = layout.ok_or(Problem::Invalid("it allocates a descriptor set of an unknown layout"))?;
                self.sets.insert(c.descriptor_set, layout.allocated(&c.allocate_info));
            }
            Call::VkCreateDescriptorUpdateTemplate(c) => {
                self.template_points.insert(c.descriptor_update_template, c.create_info.pipeline_bind_point.into());
            }
            _ => {}
        }
        Ok(())
    }

    /// `None` is no fault: a capture leaves out the sets that its frame does not use, and keeps the calls on them.
    pub fn of_set(&self, set: ResourceId) -> Option<&SetLayout> {
        self.sets.get(&set)
    }

    pub fn of_pipeline(&self, layout: ResourceId) -> Option<&Rc<PipelineLayout>> {
        self.pipeline_layouts.get(&layout)
    }

    pub fn points(&self, points: PushPoints) -> Result<BindPoints, Problem> {
        match points {
            PushPoints::Named(points) => Ok(points),
            PushPoints::OfTemplate(id) => {
                self.template_points.get(&id).copied().ok_or(Problem::Invalid("it names an unknown update template"))
            }
        }
    }
}

#[derive(Clone, Default)]
pub struct PipelineLayout {
    /// That of a library can leave some out.
    pub sets: Vec<Option<SetLayout>>,
    /// Those that have push constants.
    pub pushed_stages: VkShaderStageFlags,
    push_ranges: Rc<BTreeSet<PushRange>>,
    has_independent_sets: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PushRange {
    stages: VkShaderStageFlags,
    offset: u32,
    size: u32,
}

impl PipelineLayout {
    fn new(info: &vk::VkPipelineLayoutCreateInfo, set_layouts: &BTreeMap<ResourceId, SetLayout>) -> Self {
        let ranges = info.p_push_constant_ranges.iter();
        let range =
            |it: &vk::VkPushConstantRange| PushRange { stages: it.stage_flags, offset: it.offset, size: it.size };
        let independent = vk::VkPipelineLayoutCreateFlags::VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT;
        Self {
            sets: info.p_set_layouts.iter().map(|id| set_layouts.get(id).cloned()).collect(),
            pushed_stages: ranges.clone().fold(VkShaderStageFlags(0), |all, range| all | range.stage_flags),
            push_ranges: Rc::new(ranges.map(range).collect()),
            has_independent_sets: info.flags.contains(independent),
        }
    }

    pub fn set(&self, index: u32) -> Option<&SetLayout> {
        self.sets.get(index as usize)?.as_ref()
    }

    /// With the sets that only a library's layout has.
    pub fn joined(mut self: Rc<Self>, library: &Self) -> Rc<Self> {
        for (index, set) in (0..).zip(&library.sets) {
            if set.is_some() && self.set(index).is_none() {
                let sets = &mut Rc::make_mut(&mut self).sets;
                sets.resize(sets.len().max(library.sets.len()), None);
                sets[index as usize].clone_from(set);
            }
        }
        self
    }

    /// Whether a set that was bound at `index` with one serves the other. A set that either leaves out suits any.
    pub fn is_compatible_for(&self, other: &Self, index: u32) -> bool {
        if core::ptr::eq(self, other) {
            return true;
        }
        let is_alike = |index| self.set(index).zip(other.set(index)).is_none_or(|(a, b)| a.is_compatible(b));
        if self.has_independent_sets || other.has_independent_sets {
            return is_alike(index);
        }
        self.push_ranges == other.push_ranges && (0..=index).all(is_alike)
    }
}
