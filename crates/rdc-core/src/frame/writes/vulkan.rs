//! Vulkan's writes to memory. Shaders can write what a storage descriptor or a feedback binding has named.

use alloc::{collections::BTreeMap, vec::Vec};

use super::{Data, Writes, fills::Pattern};
use crate::{
    Capture, ResourceId,
    api::vulkan::{
        self as vk, Layout, VkBufferUsageFlags as Usage, VkDescriptorType as Type, VkQueryResultFlags as Results,
        VkResourceType,
    },
    format::Format,
    frame::footprints::{vulkan_copy, vulkan_query_values},
    meaning::vulkan::transfers::Transfer,
    typed::Read,
};

pub fn take(writes: &mut Writes, capture: &Capture, chunk: u32) -> Option<()> {
    match Layout::of(capture.chunk_ids()[chunk as usize])? {
        Layout::VkCreateBuffer => {
            let call: vk::VkCreateBuffer = writes.call(capture, chunk)?;
            writes.create(call.buffer, call.create_info.size);
        }
        Layout::VkCreateBufferView => {
            let call: vk::VkCreateBufferView = writes.call(capture, chunk)?;
            writes.views.insert(call.view, call.create_info.buffer);
        }
        Layout::VkBindBufferMemory => {
            let call: vk::VkBindBufferMemory = writes.call(capture, chunk)?;
            writes.bind(call.buffer, call.memory, call.memory_offset);
        }
        Layout::VkBindBufferMemory2 => {
            for info in writes.call::<vk::VkBindBufferMemory2>(capture, chunk)?.p_bind_infos {
                writes.bind(info.buffer, info.memory, info.memory_offset);
            }
        }
        Layout::InitialContents => {
            let call: vk::InitialContents = writes.call(capture, chunk)?;
            if call.type_ == VkResourceType::eResDeviceMemory {
                writes.upload(call.id, 0, call.contents);
            }
            for slot in call.bindings {
                expose(writes, slot.type_, slot.resource, slot.offset, slot.range);
            }
        }
        layout => return transfer(writes, capture, chunk, layout).or_else(|| binding(writes, capture, chunk, layout)),
    }
    Some(())
}

fn transfer(writes: &mut Writes, capture: &Capture, chunk: u32, layout: Layout) -> Option<()> {
    match layout {
        Layout::VkUnmapMemory
        | Layout::VkUnmapMemory2
        | Layout::VkFlushMappedMemoryRanges
        | Layout::VkCmdUpdateBuffer
        | Layout::VkCmdFillBuffer
        | Layout::VkCmdWriteBufferMarkerAMD
        | Layout::VkCmdWriteBufferMarker2AMD
        | Layout::VkCmdCopyBuffer
        | Layout::VkCmdCopyBuffer2
        | Layout::VkCmdCopyImageToBuffer
        | Layout::VkCmdCopyImageToBuffer2 => {
            for transfer in Transfer::of(&writes.call_with(capture, chunk, vk::Call::read)?) {
                write(writes, capture, transfer);
            }
        }
        Layout::VkCmdCopyQueryPoolResults => {
            let call: vk::VkCmdCopyQueryPoolResults = writes.call(capture, chunk)?;
            let size = objects(writes, capture).query_bytes(&call);
            writes.write(call.dest_buffer, call.dest_offset, size, Data::Gpu);
        }
        Layout::VkCmdEndTransformFeedbackEXT => {
            let call: vk::VkCmdEndTransformFeedbackEXT = writes.call(capture, chunk)?;
            for (index, buffer) in call.p_counter_buffers.into_iter().enumerate() {
                writes.write(buffer, call.p_counter_buffer_offsets.get(index).copied().unwrap_or(0), 4, Data::Gpu);
            }
        }
        _ => return None,
    }
    Some(())
}

fn write(writes: &mut Writes, capture: &Capture, transfer: Transfer) {
    match transfer {
        Transfer::Mapped { target, data } | Transfer::Update { target, data } => {
            writes.upload(target.resource, target.offset, data);
        }
        Transfer::Fill { target, size, word } => {
            // The rest of a buffer is as many whole words as fit.
            let range = writes.locate(target.resource, target.offset, size).range;
            writes.fill(target.resource, target.offset, (range.end - range.start) / 4 * 4, Some(Pattern::word(word)));
        }
        Transfer::CopyBytes { source, target, size } => {
            writes.copy((target.resource, target.offset), (source.resource, source.offset), size);
        }
        Transfer::Download { source, target, rows } => {
            let format = objects(writes, capture).formats.get(&source.image).copied();
            writes.write(target.resource, target.offset, vulkan_copy(format, &source, rows), Data::Gpu);
        }
        _ => {}
    }
}

fn binding(writes: &mut Writes, capture: &Capture, chunk: u32, layout: Layout) -> Option<()> {
    let updates = match layout {
        Layout::VkCmdBindTransformFeedbackBuffersEXT => {
            let call: vk::VkCmdBindTransformFeedbackBuffersEXT = writes.call(capture, chunk)?;
            call.p_buffers.into_iter().for_each(|buffer| writes.expose(buffer));
            return Some(());
        }
        Layout::VkUpdateDescriptorSets => {
            writes.call::<vk::VkUpdateDescriptorSets>(capture, chunk)?.p_descriptor_writes
        }
        Layout::VkUpdateDescriptorSetWithTemplate => {
            writes.call::<vk::VkUpdateDescriptorSetWithTemplate>(capture, chunk)?.writes
        }
        Layout::VkCmdPushDescriptorSet => {
            writes.call::<vk::VkCmdPushDescriptorSet>(capture, chunk)?.p_descriptor_writes
        }
        Layout::VkCmdPushDescriptorSet2 => {
            writes.call::<vk::VkCmdPushDescriptorSet2>(capture, chunk)?.push_descriptor_set_info.p_descriptor_writes
        }
        Layout::VkCmdPushDescriptorSetWithTemplate => {
            writes.call::<vk::VkCmdPushDescriptorSetWithTemplate>(capture, chunk)?.writes
        }
        Layout::VkCmdPushDescriptorSetWithTemplate2 => {
            writes.call::<vk::VkCmdPushDescriptorSetWithTemplate2>(capture, chunk)?.writes
        }
        _ => return None,
    };
    for update in updates {
        let views = update.p_texel_buffer_view.iter().map(|&view| (view, 0, 0));
        for (id, offset, size) in
            update.p_buffer_info.iter().map(|info| (info.buffer, info.offset, info.range)).chain(views)
        {
            expose(writes, update.descriptor_type, id, offset, size);
        }
    }
    Some(())
}

fn expose(writes: &mut Writes, kind: Type, id: ResourceId, offset: u64, size: u64) {
    match kind {
        Type::VK_DESCRIPTOR_TYPE_STORAGE_BUFFER => writes.expose_range(id, offset, size),
        Type::VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC | Type::VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER => {
            writes.expose(id)
        }
        _ => {}
    }
}

/// Exposes, by their usage, the buffers that shaders can reach with no descriptor that names them.
pub fn expose_unbound(writes: &mut Writes, capture: &Capture) {
    let devices: Vec<vk::VkCreateDevice> = all(writes, capture, Layout::VkCreateDevice);
    let has_pointers = devices.iter().map(|call| &call.create_info.next).any(|chain| {
        chain.find::<vk::VkPhysicalDeviceVulkan12Features>().is_some_and(|it| it.buffer_device_address != 0)
            || chain.find::<vk::VkPhysicalDeviceBufferDeviceAddressFeatures>().is_some()
            || chain.find::<vk::VkPhysicalDeviceBufferDeviceAddressFeaturesEXT>().is_some()
    });
    // Descriptor buffers hold addresses, and the descriptors of old captures have no type.
    let has_descriptor_buffers =
        capture.chunk_ids().iter().any(|&id| Layout::of(id) == Some(Layout::VkGetDescriptorEXT));
    let is_untyped = capture.version() < 0x15 || has_descriptor_buffers;
    if !has_pointers && !is_untyped {
        return;
    }
    let storage = Usage::VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | Usage::VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT;
    for call in all::<vk::VkCreateBuffer>(writes, capture, Layout::VkCreateBuffer) {
        let wide = call.create_info.next.find::<vk::VkBufferUsageFlags2CreateInfo>();
        let usage = wide.map_or(call.create_info.usage, |info| Usage(info.usage.0 as u32));
        if has_pointers && usage.contains(Usage::VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) {
            writes.expose_address(call.buffer);
        } else if is_untyped && usage.intersects(storage) {
            writes.expose(call.buffer);
        }
    }
}

/// Every call with one layout.
fn all<T: Read>(writes: &mut Writes, capture: &Capture, layout: Layout) -> Vec<T> {
    let chunks = capture.chunks_where(move |id| Layout::of(id) == Some(layout));
    chunks.filter_map(|chunk| writes.call(capture, chunk.index)).collect()
}

/// What it takes to know how many bytes the GPU copies to a buffer.
pub struct Objects {
    /// Of images.
    formats: BTreeMap<ResourceId, Format>,
    /// How many values a query of each pool has, where that is known.
    query_values: BTreeMap<ResourceId, u64>,
}

fn objects<'a>(writes: &'a mut Writes, capture: &Capture) -> &'a Objects {
    let objects = writes.vulkan.take().unwrap_or_else(|| Objects::read(writes, capture));
    writes.vulkan.insert(objects)
}

impl Objects {
    fn read(writes: &mut Writes, capture: &Capture) -> Self {
        let format = |call: vk::VkCreateImage| Some((call.image, Format::from_vulkan(call.create_info.format.0)?));
        let values = |call: vk::VkCreateQueryPool| Some((call.query_pool, vulkan_query_values(&call.create_info)?));
        Self {
            formats: all(writes, capture, Layout::VkCreateImage).into_iter().filter_map(format).collect(),
            query_values: all(writes, capture, Layout::VkCreateQueryPool).into_iter().filter_map(values).collect(),
        }
    }

    /// From the first query's first value to the last's last.
    fn query_bytes(&self, call: &vk::VkCmdCopyQueryPoolResults) -> u64 {
        let Some(last) = call.query_count.checked_sub(1) else { return 0 };
        let Some(values) = self.query_values.get(&call.query_pool) else { return u64::MAX };
        let status = Results::VK_QUERY_RESULT_WITH_AVAILABILITY_BIT | Results::VK_QUERY_RESULT_WITH_STATUS_BIT_KHR;
        let width = if call.flags.contains(Results::VK_QUERY_RESULT_64_BIT) { 8 } else { 4 };
        let one = width * (values + u64::from(call.flags.intersects(status)));
        call.dest_stride.saturating_mul(last.into()).saturating_add(one)
    }
}
