//! The memory, formats and alignments that buffers, images and descriptors must keep to.

use std::ffi::c_void;

use ash::vk;

use super::intercept::{Callbacks, Commands, fakes};
use crate::driver::array_at;

const ALIGNMENT: u64 = 4096;
const HOST_MEMORY: u32 = 2;

fakes! { fake, next;
    fn vkGetBufferMemoryRequirements(device: vk::Device, buffer: vk::Buffer, out: *mut vk::MemoryRequirements) {
        next(device, buffer, out);
        if fake.is_discrete {
            *out = (*out).alignment(ALIGNMENT).memory_type_bits(0b111);
        }
    }

    fn vkGetImageMemoryRequirements(device: vk::Device, image: vk::Image, out: *mut vk::MemoryRequirements) {
        next(device, image, out);
        if fake.is_discrete {
            *out = (*out).alignment(16 * ALIGNMENT).memory_type_bits(0b10);
        }
    }

    fn vkAllocateMemory(
        device: vk::Device,
        info: *const vk::MemoryAllocateInfo,
        callbacks: Callbacks,
        out: *mut vk::DeviceMemory,
    ) -> vk::Result {
        let outcome = next(device, &(*info).memory_type_index(0), callbacks, out);
        fake.seen.memory_types.insert(*out, (*info).memory_type_index);
        outcome
    }

    fn vkMapMemory(
        device: vk::Device,
        memory: vk::DeviceMemory,
        offset: u64,
        size: u64,
        flags: u32,
        out: *mut *mut c_void,
    ) -> vk::Result {
        fake.require(
            !fake.is_discrete || fake.seen.memory_types[&memory] == HOST_MEMORY,
            "the host cannot see that memory",
        );
        next(device, memory, offset, size, flags, out)
    }

    fn vkBindBufferMemory(device: vk::Device, buffer: vk::Buffer, memory: vk::DeviceMemory, offset: u64) -> vk::Result {
        fake.require(!fake.is_discrete || offset.is_multiple_of(ALIGNMENT), "a buffer is not aligned");
        next(device, buffer, memory, offset)
    }

    fn vkBindImageMemory(device: vk::Device, image: vk::Image, memory: vk::DeviceMemory, offset: u64) -> vk::Result {
        let suits = offset.is_multiple_of(16 * ALIGNMENT) && fake.seen.memory_types[&memory] == 1;
        fake.require(!fake.is_discrete || suits, "an image's memory does not suit it");
        next(device, image, memory, offset)
    }

    fn vkCreateImage(
        device: vk::Device,
        info: *const vk::ImageCreateInfo,
        callbacks: Callbacks,
        out: *mut vk::Image,
    ) -> vk::Result {
        fake.require(!fake.lacking_formats.contains(&(*info).format), "the device lacks that format");
        fake.require(
            fake.sample_counts.is_none_or(|counts| counts.contains((*info).samples)),
            "the device lacks that sample count",
        );
        next(device, info, callbacks, out)
    }

    fn vkCreateBufferView(
        device: vk::Device,
        info: *const vk::BufferViewCreateInfo,
        callbacks: Callbacks,
        out: *mut vk::BufferView,
    ) -> vk::Result {
        fake.require_aligned((*info).offset);
        next(device, info, callbacks, out)
    }

    fn vkUpdateDescriptorSets(
        device: vk::Device,
        count: u32,
        writes: *const vk::WriteDescriptorSet,
        copy_count: u32,
        copies: *const c_void,
    ) {
        for write in array_at(writes, count) {
            for buffer in array_at(write.p_buffer_info, write.descriptor_count) {
                fake.require_aligned(buffer.offset);
            }
        }
        next(device, count, writes, copy_count, copies)
    }

    fn vkCmdBindDescriptorSets(
        commands: Commands,
        point: u32,
        layout: vk::PipelineLayout,
        first: u32,
        count: u32,
        sets: *const vk::DescriptorSet,
        offset_count: u32,
        offsets: *const u32,
    ) {
        for &offset in array_at(offsets, offset_count) {
            fake.require_aligned(offset.into());
        }
        next(commands, point, layout, first, count, sets, offset_count, offsets)
    }
}
