//! One descriptor, from each of the forms in which a capture holds it.

use alloc::vec::Vec;

use crate::{
    ResourceId,
    api::vulkan::{self as vk, VkDescriptorType as Type},
};

/// One descriptor, as the capture names it. The members that its type ignores are zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Descriptor {
    /// `None` until it is written.
    pub kind: Option<Type>,
    /// The layout's immutable sampler takes its place, if there is one.
    pub sampler: ResourceId,
    /// A buffer, a buffer view, an image view or an acceleration structure.
    pub resource: ResourceId,
    /// That of an image.
    pub layout: vk::VkImageLayout,
    /// In a buffer, before any dynamic offset.
    pub offset: u64,
    /// In a buffer. `u64::MAX` is the rest of it.
    pub range: u64,
}

impl Descriptor {
    /// Whether it names neither a resource nor a sampler.
    pub fn is_empty(&self) -> bool {
        self.resource.is_null() && self.sampler.is_null()
    }

    /// Those in the one array that suits the write's type.
    pub(super) fn all_of(write: &vk::VkWriteDescriptorSet) -> Vec<Self> {
        let kind = write.descriptor_type;
        let of_objects = |ids: &[ResourceId]| ids.iter().map(|&id| Self::of_object(kind, id)).collect();
        if is_buffer(kind) {
            write.p_buffer_info.iter().map(|info| Self::of_buffer(kind, info)).collect()
        } else if is_texel_buffer(kind) {
            of_objects(&write.p_texel_buffer_view)
        } else if kind == Type::VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR {
            let structures = write.next.find::<vk::VkWriteDescriptorSetAccelerationStructureKHR>();
            of_objects(structures.map_or(&[], |it| &it.p_acceleration_structures))
        } else {
            write.p_image_info.iter().map(|info| Self::of_image(kind, info)).collect()
        }
    }

    pub(super) fn of_typed_slot(slot: &vk::DescriptorSetSlot) -> Self {
        let &vk::DescriptorSetSlot { type_: kind, sampler, resource, image_layout, offset, range, .. } = slot;
        match kind {
            Type::VK_DESCRIPTOR_TYPE_MAX_ENUM => Self::default(),
            Type::VK_DESCRIPTOR_TYPE_SAMPLER => Self { kind: Some(kind), sampler, ..Self::default() },
            _ => Self { kind: Some(kind), sampler, resource, layout: image_layout, offset, range },
        }
    }

    /// An untyped slot has all three forms, and the two that do not suit `kind` can be stale.
    pub(super) fn of_untyped_slot(slot: &vk::DescriptorSetSlot, kind: Type) -> Self {
        if is_buffer(kind) {
            Self::of_buffer(kind, &slot.buffer_info)
        } else if is_texel_buffer(kind) {
            Self::of_object(kind, slot.texel_buffer_view)
        } else {
            Self::of_image(kind, &slot.image_info)
        }
    }

    fn of_object(kind: Type, resource: ResourceId) -> Self {
        Self { kind: Some(kind), resource, ..Self::default() }
    }

    fn of_buffer(kind: Type, info: &vk::VkDescriptorBufferInfo) -> Self {
        Self { offset: info.offset, range: info.range, ..Self::of_object(kind, info.buffer) }
    }

    fn of_image(kind: Type, info: &vk::VkDescriptorImageInfo) -> Self {
        let sampler = if takes_sampler(kind) { info.sampler } else { ResourceId::NULL };
        if kind == Type::VK_DESCRIPTOR_TYPE_SAMPLER {
            return Self { kind: Some(kind), sampler, ..Self::default() };
        }
        Self { sampler, layout: info.image_layout, ..Self::of_object(kind, info.image_view) }
    }
}

/// Whether descriptors of that type name a range of a buffer.
pub fn is_buffer(kind: Type) -> bool {
    (Type::VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER..=Type::VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC).contains(&kind)
}

/// Whether they name a buffer view.
pub fn is_texel_buffer(kind: Type) -> bool {
    matches!(kind, Type::VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER | Type::VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER)
}

/// Whether they have a sampler.
pub fn takes_sampler(kind: Type) -> bool {
    matches!(kind, Type::VK_DESCRIPTOR_TYPE_SAMPLER | Type::VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)
}
