//! What the program did outside command buffers: its submissions, and its writes through mappings.

use rdc_core::{Blob, Chunk, ResourceId, api::vulkan::*};
use rdc_replay::Result;

use super::coverage::misrouted;

/// One batch of a submission.
pub struct Batch {
    pub queue: ResourceId,
    pub waits: Vec<SemaphoreValue>,
    pub signals: Vec<SemaphoreValue>,
}

pub struct SemaphoreValue {
    pub semaphore: ResourceId,
    /// It is 0 for a binary semaphore.
    pub value: u64,
}

impl Batch {
    pub fn read(submission: &Chunk, index: usize) -> Result<Self> {
        if Layout::of(submission.id) == Some(Layout::VkQueueSubmit2) {
            let call: VkQueueSubmit2 = submission.read()?;
            let batch = call.p_submits.into_iter().nth(index).unwrap_or_default();
            return Ok(Self {
                queue: call.queue,
                waits: from_infos(&batch.p_wait_semaphore_infos),
                signals: from_infos(&batch.p_signal_semaphore_infos),
            });
        }
        let call: VkQueueSubmit = submission.read()?;
        let batch = call.p_submits.into_iter().nth(index).unwrap_or_default();
        let values = batch.next.find::<VkTimelineSemaphoreSubmitInfo>().cloned().unwrap_or_default();
        Ok(Self {
            queue: call.queue,
            waits: from_lists(&batch.p_wait_semaphores, &values.p_wait_semaphore_values),
            signals: from_lists(&batch.p_signal_semaphores, &values.p_signal_semaphore_values),
        })
    }
}

fn from_infos(infos: &[VkSemaphoreSubmitInfo]) -> Vec<SemaphoreValue> {
    infos.iter().map(|info| SemaphoreValue { semaphore: info.semaphore, value: info.value }).collect()
}

fn from_lists(semaphores: &[ResourceId], values: &[u64]) -> Vec<SemaphoreValue> {
    semaphores.iter().zip(values).map(|(&semaphore, &value)| SemaphoreValue { semaphore, value }).collect()
}

/// Bytes that the CPU wrote to an allocation.
pub struct MappedWrite {
    pub memory: ResourceId,
    pub offset: u64,
    pub bytes: Blob,
}

impl MappedWrite {
    pub fn read(layout: Layout, chunk: &Chunk) -> Result<Self> {
        Ok(match layout {
            Layout::VkUnmapMemory => {
                let call: VkUnmapMemory = chunk.read()?;
                Self { memory: call.memory, offset: call.map_offset, bytes: call.map_data }
            }
            Layout::VkUnmapMemory2 => {
                let call: VkUnmapMemory2 = chunk.read()?;
                Self { memory: call.unmap_info.memory, offset: call.map_offset, bytes: call.map_data }
            }
            Layout::VkFlushMappedMemoryRanges => {
                let call: VkFlushMappedMemoryRanges = chunk.read()?;
                Self { memory: call.mem_range.memory, offset: call.mem_range.offset, bytes: call.map_data }
            }
            _ => return Err(misrouted()),
        })
    }
}
