//! The writes that make descriptors live. What a shader could write through one counts as written.

use ash::vk::{self, DescriptorType as Type};
use rdc_core::{
    api::vulkan::VkWriteDescriptorSet,
    meaning::vulkan::{Descriptor, LayoutBinding, Update, Values, is_buffer, is_texel_buffer},
};
use rdc_protocol::NoteKind;
use rdc_replay::{FaultKind, Result, fault, require};

use super::{
    layouts::SetLayout,
    lower::{self, Lower},
    mirrors, samplers,
    store::Objects,
    views::{BufferView, ImageView},
};
use crate::{
    driver::Gpu,
    plan::descriptors::{alignment, descriptor_type, invalid},
};

/// It names no set yet. Its arrays lie in the arena.
pub type Write = vk::WriteDescriptorSet<'static>;

/// The live form of push descriptors.
pub fn pushed(objects: &mut Objects, layout: &SetLayout, captured: &[VkWriteDescriptorSet]) -> Result<Vec<Write>> {
    let mut live = Vec::new();
    for write in captured {
        for Update { binding, first, values } in layout.captured.written(write).map_err(invalid)? {
            let Values::Descriptors(descriptors) = values else {
                return Err(fault!(Invalid, "it pushes an inline block"));
            };
            live.extend(writes(objects, &binding, first, &descriptors)?);
        }
    }
    Ok(live)
}

/// The writes for the elements of a binding from `first`. A descriptor that is faulty or absent is left blank.
pub(super) fn writes(
    objects: &mut Objects,
    binding: &LayoutBinding,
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
                let kind = run[0].kind.filter(|_| is_mutable(binding));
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
    binding: &LayoutBinding,
    descriptor: Descriptor,
    count: usize,
) -> Result<Option<Write>> {
    let captured = descriptor.kind.unwrap_or(binding.kind);
    require!(captured == binding.kind || is_mutable(binding), Invalid, "its type is not that of its binding");
    let kind = descriptor_type(captured);
    let is_writable = match kind {
        Type::SAMPLER => !binding.has_immutable_samplers(),
        _ => !descriptor.resource.is_null() || can_be_null(&objects.gpu, binding, kind),
    };
    if !is_writable || (descriptor.kind.is_none() && binding.is_partially_bound) {
        return Ok(None);
    }
    let mut write = Write::default().descriptor_type(kind).descriptor_count(count as u32);
    if is_buffer(captured) {
        let info = buffer_info(objects, kind, descriptor)?;
        write.p_buffer_info = objects.arena.keep(&vec![info; count]);
    } else if is_texel_buffer(captured) {
        let view = texel_view(objects, kind, descriptor)?;
        write.p_texel_buffer_view = objects.arena.keep(&vec![view; count]);
    } else {
        let info = image_info(objects, binding, kind, descriptor)?;
        write.p_image_info = objects.arena.keep(&vec![info; count]);
    }
    Ok(Some(write))
}

fn is_mutable(binding: &LayoutBinding) -> bool {
    descriptor_type(binding.kind) == Type::MUTABLE_EXT
}

/// A descriptor that names nothing becomes a null one where it can, so that a shader that reads it does no harm.
fn can_be_null(gpu: &Gpu, binding: &LayoutBinding, kind: Type) -> bool {
    if matches!(kind, Type::INPUT_ATTACHMENT | Type::INLINE_UNIFORM_BLOCK | Type::MUTABLE_EXT) {
        return false;
    }
    let may_convert_ycbcr = binding.has_immutable_samplers() && gpu.features.has("samplerYcbcrConversion");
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
    let alignment = alignment(kind, objects.gpu.limits());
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
    binding: &LayoutBinding,
    kind: Type,
    descriptor: Descriptor,
) -> Result<vk::DescriptorImageInfo> {
    if kind == Type::STORAGE_IMAGE && !descriptor.resource.is_null() {
        let image = &objects.get::<ImageView>(descriptor.resource)?.image;
        let has_storage = image.info.usage.contains(vk::ImageUsageFlags::STORAGE);
        require!(has_storage, Unsupported, "storage images of {}", image.format);
        image.mark_written(objects.cursor.step);
    }
    let mut info = vk::DescriptorImageInfo::default().image_layout(descriptor.layout.lower(objects)?);
    if matches!(kind, Type::SAMPLER | Type::COMBINED_IMAGE_SAMPLER) && !binding.has_immutable_samplers() {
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
