//! The writes that make descriptors live. What a shader could write through one counts as written.

use ash::vk::{self, DescriptorType as Type};
use rdc_core::api::vulkan::VkWriteDescriptorSet;
use rdc_protocol::NoteKind;
use rdc_replay::{FaultKind, Result, require};

use super::{
    layouts::SetLayout,
    lower, mirrors, samplers,
    store::Objects,
    views::{BufferView, ImageView},
};
use crate::{
    driver::Gpu,
    plan::{
        self,
        descriptors::{Binding, Descriptor, Elements, is_buffer, is_texel_buffer, locate},
    },
};

/// It names no set yet. Its arrays lie in the arena.
pub type Write = vk::WriteDescriptorSet<'static>;

/// The live form of push descriptors.
pub fn pushed(objects: &mut Objects, layout: &SetLayout, captured: &[VkWriteDescriptorSet]) -> Result<Vec<Write>> {
    let mut live = Vec::new();
    for write in captured {
        let descriptors = Descriptor::all_of(write);
        let mut rest = &descriptors[..];
        let places = locate(&layout.bindings, write.dst_binding, write.dst_array_element, descriptors.len())?;
        for Elements { binding, range } in places {
            let part = rest.split_off(..range.len()).unwrap_or_default();
            live.extend(writes(objects, &layout.bindings[binding], range.start as u32, part)?);
        }
    }
    Ok(live)
}

/// The writes for the elements of a binding from `first`. A descriptor that is faulty or absent is left blank.
pub(super) fn writes(
    objects: &mut Objects,
    binding: &Binding,
    first: u32,
    descriptors: &[Descriptor],
) -> Result<Vec<Write>> {
    let mut writes = Vec::new();
    let mut element = first;
    for run in descriptors.chunk_by(|a, b| a == b) {
        let write = match repeated_write(objects, binding, run[0], run.len()) {
            Err(fault) if matches!(fault.kind(), FaultKind::Invalid | FaultKind::Absent) => {
                if fault.kind() == FaultKind::Invalid {
                    objects.cursor.note(NoteKind::Suspect, format!("a descriptor is left out: {fault}"));
                }
                let kind = run[0].kind.filter(|_| binding.kind == Type::MUTABLE_EXT);
                repeated_write(objects, binding, Descriptor { kind, ..Descriptor::default() }, run.len())?
            }
            outcome => outcome?,
        };
        if let Some(write) = write {
            writes.push(write.dst_binding(binding.number).dst_array_element(element));
        }
        element += run.len() as u32;
    }
    Ok(writes)
}

/// Writes one descriptor to `count` elements, unless they are better left unwritten.
fn repeated_write(
    objects: &mut Objects,
    binding: &Binding,
    descriptor: Descriptor,
    count: usize,
) -> Result<Option<Write>> {
    let kind = descriptor.kind.unwrap_or(binding.kind);
    require!(kind == binding.kind || binding.kind == Type::MUTABLE_EXT, Invalid, "its type is not that of its binding");
    let is_writable = match kind {
        Type::SAMPLER => !binding.has_immutable_samplers,
        _ => !descriptor.resource.is_null() || can_be_null(&objects.gpu, binding, kind),
    };
    if !is_writable || (descriptor.kind.is_none() && binding.is_partially_bound) {
        return Ok(None);
    }
    let mut write = Write::default().descriptor_type(kind).descriptor_count(count as u32);
    if is_buffer(kind) {
        let info = buffer_info(objects, kind, descriptor)?;
        write.p_buffer_info = objects.arena.keep(&vec![info; count]);
    } else if is_texel_buffer(kind) {
        let view = texel_view(objects, kind, descriptor)?;
        write.p_texel_buffer_view = objects.arena.keep(&vec![view; count]);
    } else {
        let info = image_info(objects, binding, kind, descriptor)?;
        write.p_image_info = objects.arena.keep(&vec![info; count]);
    }
    Ok(Some(write))
}

/// A descriptor that names nothing becomes a null one where it can, so that a shader that reads it does no harm.
fn can_be_null(gpu: &Gpu, binding: &Binding, kind: Type) -> bool {
    if matches!(kind, Type::INPUT_ATTACHMENT | Type::INLINE_UNIFORM_BLOCK | Type::MUTABLE_EXT) {
        return false;
    }
    let may_convert_ycbcr = binding.has_immutable_samplers && gpu.features.has("samplerYcbcrConversion");
    gpu.features.has("nullDescriptor") && !may_convert_ycbcr
}

fn buffer_info(objects: &mut Objects, kind: Type, descriptor: Descriptor) -> Result<vk::DescriptorBufferInfo> {
    let Descriptor { resource, offset, range, .. } = descriptor;
    if resource.is_null() {
        return Ok(vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE));
    }
    let buffer = objects.buffer(resource)?;
    let room = buffer.check(offset, vk::WHOLE_SIZE)?;
    if matches!(kind, Type::STORAGE_BUFFER | Type::STORAGE_BUFFER_DYNAMIC) {
        buffer.check_write(offset, room, objects.cursor.step)?;
    }
    let alignment = descriptor.alignment(objects.gpu.limits());
    let start = mirrors::aligned(objects, &buffer, offset, alignment)?;
    let range = if range == vk::WHOLE_SIZE { range } else { range.min(room) };
    Ok(vk::DescriptorBufferInfo { buffer: start.buffer, offset: start.offset, range })
}

fn texel_view(objects: &mut Objects, kind: Type, descriptor: Descriptor) -> Result<vk::BufferView> {
    if kind == Type::STORAGE_TEXEL_BUFFER && !descriptor.resource.is_null() {
        let view = objects.get::<BufferView>(descriptor.resource)?;
        view.buffer.mark_written(objects.cursor.step);
    }
    lower::handle(objects, descriptor.resource)
}

fn image_info(
    objects: &mut Objects,
    binding: &Binding,
    kind: Type,
    descriptor: Descriptor,
) -> Result<vk::DescriptorImageInfo> {
    if kind == Type::STORAGE_IMAGE && !descriptor.resource.is_null() {
        let image = &objects.get::<ImageView>(descriptor.resource)?.image;
        let has_storage = image.info.usage.contains(vk::ImageUsageFlags::STORAGE);
        require!(has_storage, Unsupported, "storage images of {}", image.format);
        image.mark_written(objects.cursor.step);
    }
    let mut info = vk::DescriptorImageInfo::default().image_layout(plan::image_layout(descriptor.layout));
    if matches!(kind, Type::SAMPLER | Type::COMBINED_IMAGE_SAMPLER) && !binding.has_immutable_samplers {
        info.sampler = samplers::or_default(objects, descriptor.sampler)?;
    }
    if kind != Type::SAMPLER {
        info.image_view = lower::handle(objects, descriptor.resource)?;
        if let Some(view) = descriptor.resource.non_null() {
            let view = objects.get::<ImageView>(view)?;
            view.image.describe_layout(view.described_range, info.image_layout);
        }
    }
    Ok(info)
}
