//! What descriptor sets hold, and how updates change that. Updates are played here, on the CPU.

use std::ops::Range;

use ash::vk::{self, DescriptorType as Type};
use rdc_core::{Capture, ResourceId, api::vulkan::*};
use rdc_replay::{Result, require};

/// The most descriptors in one binding. It also bounds the bindings' numbers, for which some drivers keep a table.
const MOST_DESCRIPTORS: u32 = 1 << 24;
/// The first version of the capture format in which each saved descriptor has its type.
const TYPED_DESCRIPTORS_VERSION: u64 = 0x15;

/// One binding of a descriptor set layout.
#[derive(Clone, Copy)]
pub struct Binding {
    pub number: u32,
    pub kind: Type,
    /// The number of descriptors, or for an inline block of bytes.
    pub count: u32,
    pub has_immutable_samplers: bool,
    pub has_variable_count: bool,
    /// Its descriptors need not all be written.
    pub is_partially_bound: bool,
}

impl Binding {
    /// The bindings of the layout `id`, by number.
    pub fn all_of(id: ResourceId, layout: &VkDescriptorSetLayoutCreateInfo) -> Result<Vec<Self>> {
        let all_flags = binding_flags(layout);
        let mut bindings = Vec::new();
        for (index, captured) in layout.p_bindings.iter().enumerate() {
            let flags = vk::DescriptorBindingFlags::from_raw(all_flags.get(index).map_or(0, |flags| flags.0));
            bindings.push(Self {
                number: captured.binding,
                kind: descriptor_type(captured.descriptor_type),
                count: captured.descriptor_count,
                has_immutable_samplers: !captured.p_immutable_samplers.is_empty(),
                has_variable_count: flags.contains(vk::DescriptorBindingFlags::VARIABLE_DESCRIPTOR_COUNT),
                is_partially_bound: flags.contains(vk::DescriptorBindingFlags::PARTIALLY_BOUND),
            });
        }
        bindings.sort_by_key(|binding| binding.number);
        let is_possible = (all_flags.is_empty() || all_flags.len() == bindings.len())
            && bindings.is_sorted_by(|a, b| a.number < b.number)
            && bindings.iter().all(Self::is_within_limits);
        require!(is_possible, Invalid, "descriptor set layout {id} has impossible bindings");
        Ok(bindings)
    }

    fn is_within_limits(&self) -> bool {
        self.number <= MOST_DESCRIPTORS && (self.has_variable_count || self.count <= MOST_DESCRIPTORS)
    }

    pub fn is_dynamic(&self) -> bool {
        matches!(self.kind, Type::UNIFORM_BUFFER_DYNAMIC | Type::STORAGE_BUFFER_DYNAMIC)
    }
}

pub fn binding_flags(layout: &VkDescriptorSetLayoutCreateInfo) -> &[VkDescriptorBindingFlags] {
    layout.next.find::<VkDescriptorSetLayoutBindingFlagsCreateInfo>().map_or(&[], |info| &info.p_binding_flags)
}

pub fn descriptor_count(bindings: &[Binding]) -> u64 {
    bindings.iter().map(|binding| u64::from(binding.count)).sum()
}

fn descriptor_type(captured: VkDescriptorType) -> Type {
    Type::from_raw(captured.0.cast_signed())
}

pub fn is_buffer(kind: Type) -> bool {
    (Type::UNIFORM_BUFFER..=Type::STORAGE_BUFFER_DYNAMIC).contains(&kind)
}

pub fn is_texel_buffer(kind: Type) -> bool {
    matches!(kind, Type::UNIFORM_TEXEL_BUFFER | Type::STORAGE_TEXEL_BUFFER)
}

/// One descriptor, as the capture names it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Descriptor {
    /// It is `None` until the descriptor is written.
    pub kind: Option<Type>,
    pub sampler: ResourceId,
    /// A buffer, a buffer view or an image view.
    pub resource: ResourceId,
    pub layout: VkImageLayout,
    pub offset: u64,
    pub range: u64,
}

impl Descriptor {
    pub fn all_of(write: &VkWriteDescriptorSet) -> Vec<Self> {
        let kind = descriptor_type(write.descriptor_type);
        let count = write.p_image_info.len().max(write.p_buffer_info.len()).max(write.p_texel_buffer_view.len());
        let descriptor = |index| {
            let texel_view = write.p_texel_buffer_view.get(index).copied().unwrap_or_default();
            Self::new(kind, write.p_image_info.get(index), write.p_buffer_info.get(index), texel_view)
        };
        (0..count).map(descriptor).collect()
    }

    /// Takes whichever of the three forms suits `kind`.
    fn new(
        kind: Type,
        image: Option<&VkDescriptorImageInfo>,
        buffer: Option<&VkDescriptorBufferInfo>,
        texel_view: ResourceId,
    ) -> Self {
        let empty = Self { kind: Some(kind), ..Self::default() };
        if is_texel_buffer(kind) {
            Self { resource: texel_view, ..empty }
        } else if let Some(info) = buffer.filter(|_| is_buffer(kind)) {
            Self { resource: info.buffer, offset: info.offset, range: info.range, ..empty }
        } else if let Some(info) = image {
            Self { sampler: info.sampler, resource: info.image_view, layout: info.image_layout, ..empty }
        } else {
            empty
        }
    }

    fn from_typed(slot: &DescriptorSetSlot) -> Self {
        if slot.type_ == VkDescriptorType::VK_DESCRIPTOR_TYPE_MAX_ENUM {
            return Self::default();
        }
        Self {
            kind: Some(descriptor_type(slot.type_)),
            sampler: slot.sampler,
            resource: slot.resource,
            layout: slot.image_layout,
            offset: slot.offset,
            range: slot.range,
        }
    }

    fn from_untyped(slot: &DescriptorSetSlot, kind: Type) -> Self {
        Self::new(kind, Some(&slot.image_info), Some(&slot.buffer_info), slot.texel_buffer_view)
    }

    /// What the offsets into its buffer must be multiples of.
    pub fn alignment(&self, limits: &vk::PhysicalDeviceLimits) -> u64 {
        match self.kind {
            Some(Type::STORAGE_BUFFER | Type::STORAGE_BUFFER_DYNAMIC) => limits.min_storage_buffer_offset_alignment,
            _ => limits.min_uniform_buffer_offset_alignment,
        }
    }
}

/// Consecutive elements of one binding.
pub struct Elements {
    /// An index into the set's bindings.
    pub binding: usize,
    pub range: Range<usize>,
}

/// Where `count` descriptors lie, from element `first` of the binding `number`. They can run on into later bindings.
pub fn locate(bindings: &[Binding], number: u32, first: u32, count: usize) -> Result<Vec<Elements>> {
    let mut found = Vec::new();
    let mut to_skip = first as usize;
    let mut to_take = count;
    let first_binding = bindings.partition_point(|binding| binding.number < number);
    for (index, binding) in bindings.iter().enumerate().skip(first_binding) {
        if to_take == 0 {
            break;
        }
        let start = to_skip.min(binding.count as usize);
        let taken = to_take.min(binding.count as usize - start);
        found.push(Elements { binding: index, range: start..start + taken });
        to_skip -= start;
        to_take -= taken;
    }
    require!(to_take == 0, Invalid, "it names descriptors past the end of their set");
    Ok(found)
}

/// What a binding holds or an update carries: descriptors, or for an inline block bytes.
#[derive(Default)]
pub struct Values {
    pub descriptors: Vec<Descriptor>,
    pub bytes: Vec<u8>,
}

pub struct SetContents {
    /// The layout's bindings, with any variable count filled in.
    pub bindings: Vec<Binding>,
    /// What each binding holds.
    pub values: Vec<Values>,
}

impl SetContents {
    /// What a set held at the start of the frame.
    pub fn from_saved(capture: &Capture, bindings: Vec<Binding>, saved: &InitialContents) -> Result<Self> {
        let inline_data = capture.bytes(saved.inline_data)?;
        let is_typed = capture.version() >= TYPED_DESCRIPTORS_VERSION;
        // Old releases saved a slot for each number that the layout skips.
        let gaps = bindings.last().map_or(0, |last| last.number as usize + 1 - bindings.len());
        let has_gaps = !is_typed && saved.bindings.len() as u64 == descriptor_count(&bindings) + gaps as u64;

        let mut slots = saved.bindings.iter();
        let mut next_number = 0;
        let mut all_values = Vec::new();
        for binding in &bindings {
            if has_gaps {
                slots.by_ref().take((binding.number - next_number) as usize).for_each(drop);
            }
            next_number = binding.number + 1;

            let count = binding.count as usize;
            let mut values = Values::default();
            if binding.kind == Type::INLINE_UNIFORM_BLOCK {
                let start = slots.next().map_or(0, |slot| slot.offset.max(slot.inline_data_offset.into()));
                values.bytes.extend(inline_data.iter().skip(start as usize).take(count));
                values.bytes.resize(count, 0);
            } else {
                values.descriptors.extend(slots.by_ref().take(count).map(|slot| {
                    if is_typed { Descriptor::from_typed(slot) } else { Descriptor::from_untyped(slot, binding.kind) }
                }));
                values.descriptors.resize(count, Descriptor::default());
            }
            all_values.push(values);
        }
        Ok(Self { bindings, values: all_values })
    }

    /// Reads `count` elements, from element `first` of the binding `number`.
    pub fn read(&self, number: u32, first: u32, count: u32) -> Result<Values> {
        let mut read = Values::default();
        for Elements { binding, range } in locate(&self.bindings, number, first, count as usize)? {
            let held = &self.values[binding];
            read.descriptors.extend_from_slice(held.descriptors.get(range.clone()).unwrap_or_default());
            read.bytes.extend_from_slice(held.bytes.get(range).unwrap_or_default());
        }
        Ok(read)
    }

    /// Writes from element `first` of the binding `number`, and says whether that changed anything.
    pub fn write(&mut self, number: u32, first: u32, new: &Values) -> Result<bool> {
        let mut descriptors = &new.descriptors[..];
        let mut bytes = &new.bytes[..];
        let mut is_changed = false;
        for Elements { binding, range } in locate(&self.bindings, number, first, descriptors.len().max(bytes.len()))? {
            let held = &mut self.values[binding];
            is_changed |= overwrite(&mut held.descriptors, range.clone(), &mut descriptors);
            is_changed |= overwrite(&mut held.bytes, range, &mut bytes);
        }
        Ok(is_changed)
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
