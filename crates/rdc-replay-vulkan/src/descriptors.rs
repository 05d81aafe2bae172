//! Single descriptors, and the writes that make them live.

use ash::vk::{self, DescriptorType as Type};
use rdc_core::{ResourceId, api::vulkan::*};
use rdc_protocol::NoteKind;

use super::{
    buffers::BufferView,
    device::Owned,
    fault::{Fault, Result, check, missing},
    images::View,
    lower::without_window,
    objects::Objects,
    set_layouts::{Binding, SetLayout, kind, stretches},
};

/// One descriptor, as the capture names it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Slot {
    /// `None` until it is written.
    pub kind: Option<Type>,
    pub sampler: ResourceId,
    pub resource: ResourceId,
    pub layout: VkImageLayout,
    pub offset: u64,
    pub range: u64,
}

impl Slot {
    pub fn of(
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

    pub fn all_of(write: &VkWriteDescriptorSet) -> Vec<Self> {
        let count = write.p_image_info.len().max(write.p_buffer_info.len()).max(write.p_texel_buffer_view.len());
        let texels = |at| write.p_texel_buffer_view.get(at).copied().unwrap_or_default();
        let slot = |at| {
            Self::of(kind(write.descriptor_type), write.p_image_info.get(at), write.p_buffer_info.get(at), texels(at))
        };
        (0..count).map(slot).collect()
    }

    /// What the offsets into its buffer must be multiples of.
    pub fn alignment(&self, limits: &vk::PhysicalDeviceLimits) -> u64 {
        match self.kind {
            Some(Type::STORAGE_BUFFER | Type::STORAGE_BUFFER_DYNAMIC) => limits.min_storage_buffer_offset_alignment,
            _ => limits.min_uniform_buffer_offset_alignment,
        }
    }
}

fn is_buffer(kind: Type) -> bool {
    (Type::UNIFORM_BUFFER..=Type::STORAGE_BUFFER_DYNAMIC).contains(&kind)
}

impl Objects {
    /// Adds the writes for some slots of a binding.
    pub fn write_slots(&mut self, binding: &Binding, first: u32, slots: &[Slot], out: &mut Vec<Write>) -> Result<()> {
        let mut element = first;
        for run in slots.chunk_by(|a, b| a == b) {
            let blank = Slot { kind: run[0].kind.filter(|_| binding.kind == Type::MUTABLE_EXT), ..Slot::default() };
            let written = match self.write_run(binding, run[0], run.len()) {
                Err(Fault::Invalid(cause)) => {
                    self.note(NoteKind::Suspect, format!("a descriptor is left out: {cause}"));
                    self.write_run(binding, blank, run.len())
                }
                Err(Fault::Absent(..)) => self.write_run(binding, blank, run.len()),
                written => written,
            };
            out.extend(written?.map(|write| write.dst_binding(binding.number).dst_array_element(element)));
            element += run.len() as u32;
        }
        Ok(())
    }

    /// A slot that names nothing becomes a null descriptor where it can, so that a shader that reads it does no harm.
    fn write_run(&mut self, binding: &Binding, slot: Slot, count: usize) -> Result<Option<Write>> {
        let (Slot { sampler, resource, layout, offset, range, .. }, features) = (slot, &self.gpu.features);
        let kind = slot.kind.unwrap_or(binding.kind);
        check!(kind == binding.kind || binding.kind == Type::MUTABLE_EXT, "its type is not that of its binding");
        let has_sampler = matches!(kind, Type::SAMPLER | Type::COMBINED_IMAGE_SAMPLER) && !binding.has_samplers;
        let is_possible = match kind {
            Type::SAMPLER => has_sampler,
            _ if !resource.is_null() => true,
            Type::INPUT_ATTACHMENT | Type::INLINE_UNIFORM_BLOCK | Type::MUTABLE_EXT => false,
            _ => features.has("nullDescriptor") && !(binding.has_samplers && features.has("samplerYcbcrConversion")),
        };
        if !is_possible || (slot.kind.is_none() && binding.is_partial) {
            return Ok(None);
        }
        let mut write = Write::default().descriptor_type(kind).descriptor_count(count as u32);
        if is_buffer(kind) {
            let mut info = vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE);
            if let Some(id) = resource.non_null() {
                let buffer = self.buffer(id)?;
                let room = buffer.check(offset, vk::WHOLE_SIZE)?;
                if matches!(kind, Type::STORAGE_BUFFER | Type::STORAGE_BUFFER_DYNAMIC) {
                    buffer.write(offset, room, self.step)?;
                }
                self.note_alignment(offset, slot.alignment(self.gpu.limits()));
                let range = if range == vk::WHOLE_SIZE { range } else { range.min(room) };
                info = vk::DescriptorBufferInfo { buffer: *buffer.handle, offset, range };
            }
            write.p_buffer_info = self.keep(&vec![info; count]);
        } else if matches!(kind, Type::UNIFORM_TEXEL_BUFFER | Type::STORAGE_TEXEL_BUFFER) {
            if kind == Type::STORAGE_TEXEL_BUFFER && !resource.is_null() {
                self.get::<BufferView>(resource)?.buffer.write(0, vk::WHOLE_SIZE, self.step)?;
            }
            let view: vk::BufferView = self.handle(resource)?;
            write.p_texel_buffer_view = self.keep(&vec![view; count]);
        } else {
            if kind == Type::STORAGE_IMAGE && !resource.is_null() {
                let image = &self.get::<View>(resource)?.image;
                if !image.info.usage.contains(vk::ImageUsageFlags::STORAGE) {
                    return Err(missing!("storage images of {}", image.format));
                }
                image.mark_written(self.step);
            }
            let info = vk::DescriptorImageInfo {
                sampler: if has_sampler { self.sampler(sampler)? } else { vk::Sampler::null() },
                image_view: if kind == Type::SAMPLER { vk::ImageView::null() } else { self.handle(resource)? },
                image_layout: without_window(layout),
            };
            write.p_image_info = self.keep(&vec![info; count]);
        }
        Ok(Some(write))
    }

    /// Even a null descriptor needs one.
    fn sampler(&mut self, id: ResourceId) -> Result<vk::Sampler> {
        let plain =
            |objects: &mut Self| objects.gpu.own(unsafe { objects.gpu.create_sampler(&Default::default(), None) });
        if id.is_null() { self.get_or::<Owned<vk::Sampler>>(id, plain).map(|made| **made) } else { self.handle(id) }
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

pub type Write = vk::WriteDescriptorSet<'static>;
