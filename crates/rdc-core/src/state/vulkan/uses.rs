//! What the calls of Vulkan read and write, besides what is bound.

use super::Vulkan;
use crate::api::vulkan::Call;
use crate::{
    Capture, ResourceId,
    state::{Role, usage::Touches},
};
use alloc::vec::Vec;
use core::ops::Range;

impl Touches for Vulkan {
    fn touched(&self, capture: &Capture, chunk: u32) -> Option<Vec<(ResourceId, Role)>> {
        let mapped = |memory, offset: u64, size| self.fixed.uploaded(memory, offset..offset.saturating_add(size));
        Some(match Call::read(&capture.chunk(chunk)).ok()? {
            Call::VkUnmapMemory(c) => mapped(c.memory, c.map_offset, c.map_data.size),
            Call::VkUnmapMemory2(c) => mapped(c.unmap_info.memory, c.map_offset, c.map_data.size),
            Call::VkFlushMappedMemoryRanges(c) => mapped(c.mem_range.memory, c.mem_range.offset, c.map_data.size),
            Call::VkCmdCopyQueryPoolResults(c) => [(c.dest_buffer, Role::CopyDestination)].into(),
            call => self.rendering.touched(&call)?,
        })
    }
}

impl super::Fixed {
    /// A write to mapped memory is one to the buffers in that range.
    fn uploaded(&self, memory: ResourceId, range: Range<u64>) -> Vec<(ResourceId, Role)> {
        let before_end =
            self.buffers.get(&memory).into_iter().flat_map(|all| all.range(..(range.end, ResourceId::NULL)));
        let buffers = before_end.filter(|(_, end)| **end > range.start).map(|((_, buffer), _)| *buffer);
        buffers.chain([memory]).map(|id| (id, Role::Upload)).collect()
    }
}
