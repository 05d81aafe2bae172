//! The bindings of a descriptor set, and the order of their elements.

use alloc::{rc::Rc, vec::Vec};
use core::ops::Range;

use super::takes_sampler;
use crate::{
    Problem, ResourceId,
    api::vulkan::{self as vk, VkDescriptorBindingFlags as Flags, VkDescriptorType as Type},
};

/// One binding of a [`SetLayout`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LayoutBinding {
    /// What shaders and updates call it.
    pub number: u32,
    /// In a mutable binding, each descriptor has its own.
    pub kind: Type,
    /// Its descriptors, or the bytes of an inline block.
    pub count: u32,
    /// The stages that can see it.
    pub stages: vk::VkShaderStageFlags,
    /// By element. They take the place of any sampler that is written.
    pub immutable_samplers: Rc<[ResourceId]>,
    /// Each set is given its own `count`, up to the layout's.
    pub has_variable_count: bool,
    /// Its descriptors need not all be written.
    pub is_partially_bound: bool,
    /// The place of element 0 among all the set's descriptors. An inline block takes one place.
    pub first_place: u64,
    first_dynamic_offset: usize,
}

impl LayoutBinding {
    /// Whether each element takes an offset when the set is bound.
    pub fn is_dynamic(&self) -> bool {
        matches!(
            self.kind,
            Type::VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC | Type::VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC
        )
    }

    /// Whether it holds bytes, and not descriptors.
    pub fn is_inline(&self) -> bool {
        self.kind == Type::VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK
    }

    /// Whether the layout supplies its samplers.
    pub fn has_immutable_samplers(&self) -> bool {
        !self.immutable_samplers.is_empty()
    }

    /// The offsets of its elements, out of those of its whole set. They run by binding number, then by element.
    pub fn dynamic_offsets<'a>(&self, of_set: &'a [u32]) -> &'a [u32] {
        let rest = of_set.get(self.first_dynamic_offset..).unwrap_or_default();
        &rest[..rest.len().min(self.dynamic_offset_count())]
    }

    pub(super) fn place_count(&self) -> u32 {
        if self.is_inline() { self.count.min(1) } else { self.count }
    }

    fn dynamic_offset_count(&self) -> usize {
        if self.is_dynamic() { self.count as usize } else { 0 }
    }
}

/// Consecutive elements of one binding, or bytes of one inline block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Elements {
    /// Where they are.
    pub binding: LayoutBinding,
    /// It is within the binding's count.
    pub range: Range<u32>,
}

/// A descriptor set layout, or that of one set. Clones share their bindings.
#[derive(Clone, Debug, Default)]
pub struct SetLayout {
    bindings: Rc<[LayoutBinding]>,
    /// `None` until a set is allocated.
    variable_count: Option<u32>,
}

impl SetLayout {
    /// Fails if its bindings contradict each other.
    pub fn new(info: &vk::VkDescriptorSetLayoutCreateInfo) -> Result<Self, Problem> {
        let all_flags = binding_flags(info);
        if !all_flags.is_empty() && all_flags.len() != info.p_bindings.len() {
            return Err(Problem::Invalid("a descriptor set layout has flags for another number of bindings"));
        }
        let binding = |(index, captured): (usize, &vk::VkDescriptorSetLayoutBinding)| {
            let flags = all_flags.get(index).copied().unwrap_or_default();
            let samplers =
                if takes_sampler(captured.descriptor_type) { &captured.p_immutable_samplers[..] } else { &[] };
            LayoutBinding {
                number: captured.binding,
                kind: captured.descriptor_type,
                count: captured.descriptor_count,
                stages: captured.stage_flags,
                immutable_samplers: samplers.into(),
                has_variable_count: flags.contains(Flags::VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT),
                is_partially_bound: flags.contains(Flags::VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT),
                first_place: 0,
                first_dynamic_offset: 0,
            }
        };
        let mut bindings: Vec<_> = info.p_bindings.iter().enumerate().map(binding).collect();
        bindings.sort_unstable_by_key(|binding| binding.number);
        if !bindings.is_sorted_by(|a, b| a.number < b.number) {
            return Err(Problem::Invalid("a descriptor set layout has two bindings with one number"));
        }

        let mut places = 0;
        let mut dynamic_offsets = 0_usize;
        for binding in &mut bindings {
            binding.first_place = places;
            binding.first_dynamic_offset = dynamic_offsets;
            places += u64::from(binding.place_count());
            dynamic_offsets = dynamic_offsets.saturating_add(binding.dynamic_offset_count());
        }
        Ok(Self { bindings: bindings.into(), variable_count: None })
    }

    /// The layout of the set that `info` allocates, which has any variable count filled in.
    pub fn allocated(&self, info: &vk::VkDescriptorSetAllocateInfo) -> Self {
        let counts = info.next.find::<vk::VkDescriptorSetVariableDescriptorCountAllocateInfo>();
        let count = counts.and_then(|counts| counts.p_descriptor_counts.first().copied());
        Self { bindings: self.bindings.clone(), variable_count: Some(count.unwrap_or(0)) }
    }

    /// In the order of their numbers.
    pub fn bindings(&self) -> impl Iterator<Item = LayoutBinding> {
        self.bindings_from(0)
    }

    fn bindings_from(&self, number: u32) -> impl Iterator<Item = LayoutBinding> {
        let first = self.bindings.partition_point(|binding| binding.number < number);
        self.bindings[first..].iter().map(|binding| {
            let most = self.variable_count.filter(|_| binding.has_variable_count).unwrap_or(u32::MAX);
            LayoutBinding { count: binding.count.min(most), ..binding.clone() }
        })
    }

    /// How many a set takes when it is bound.
    pub fn dynamic_offset_count(&self) -> usize {
        self.bindings.last().map_or(0, |last| last.first_dynamic_offset.saturating_add(last.dynamic_offset_count()))
    }

    /// Whether a set of one can stand for a set of the other. Immutable samplers are taken to be alike.
    pub fn is_compatible(&self, other: &Self) -> bool {
        let is_present = |binding: &&LayoutBinding| binding.count > 0;
        let definition = |it: &LayoutBinding| (it.number, it.kind, it.count, it.stages, it.has_immutable_samplers());
        let [ours, theirs] = [self, other].map(|layout| layout.bindings.iter().filter(is_present).map(definition));
        Rc::ptr_eq(&self.bindings, &other.bindings) || ours.eq(theirs)
    }

    /// Where `count` elements lie, from element `first` of the binding `number`. They can run on into later bindings.
    pub fn locate(&self, number: u32, first: u32, count: u32) -> Result<Vec<Elements>, Problem> {
        let mut found = Vec::new();
        let mut to_skip = first;
        let mut to_take = count;
        let mut bindings = self.bindings_from(number);
        while to_take > 0 {
            let binding = bindings.next().ok_or(Problem::Invalid("it names descriptors past the end of their set"))?;
            let start = to_skip.min(binding.count);
            let taken = to_take.min(binding.count - start);
            to_skip -= start;
            to_take -= taken;
            if taken > 0 {
                found.push(Elements { binding, range: start..start + taken });
            }
        }
        Ok(found)
    }
}

/// In the order in which `info` lists its bindings, or none.
pub fn binding_flags(info: &vk::VkDescriptorSetLayoutCreateInfo) -> &[Flags] {
    info.next.find::<vk::VkDescriptorSetLayoutBindingFlagsCreateInfo>().map_or(&[], |flags| &flags.p_binding_flags)
}
