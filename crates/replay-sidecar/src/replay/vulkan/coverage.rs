//! What replay does with each kind of Vulkan chunk.

use rdc_core::api::vulkan::Layout::{self, *};

use super::{
    barriers, bindings, descriptors, draws, objects, passes,
    plan::{Handler, Handlers},
    queries, queues, state, transfers,
};

#[derive(Clone, Copy)]
pub enum Treatment {
    /// It is read before the frame.
    Defines,
    Replayed(Handler),
    /// It is replayed, and the draws after it depend on it.
    SetsState(Handler),
    NoEffect,
    /// A frame that has it is refused, with the name of this feature.
    Unsupported(&'static str),
}

#[rustfmt::skip]
const NO_EFFECT: &[Layout] = &[
    // Replay has its own pools, command buffers and queue, and the events already have secondaries in place.
    VkAllocateCommandBuffers, VkBeginCommandBuffer, VkCmdExecuteCommands, VkCmdSetDeviceMask, VkCreateCommandPool,
    VkCreateDescriptorPool, VkCreatePipelineCache, VkEndCommandBuffer, VkGetDeviceQueue, VkGetDeviceQueue2,
    VkSetDeviceMemoryPriorityEXT,
    // Every batch waits for all the earlier ones, and a wait for an event is a barrier.
    VkCmdResetEvent, VkCmdResetEvent2, VkCmdSetEvent, VkCmdSetEvent2, VkCreateEvent, VkCreateFence, VkCreateSemaphore,
    VkDeviceWaitIdle, VkGetEventStatus, VkGetFenceStatus, VkGetSemaphoreCounterValue, VkQueueWaitIdle, VkResetEvent,
    VkResetFences, VkSetEvent, VkSignalSemaphore, VkWaitForFences, VkWaitSemaphores,
    // Names and labels.
    SetCommandAnnotation, SetQueueAnnotation, SetShaderDebugPath, VkCmdBeginDebugUtilsLabelEXT,
    VkCmdDebugMarkerBeginEXT, VkCmdDebugMarkerEndEXT, VkCmdDebugMarkerInsertEXT, VkCmdEndDebugUtilsLabelEXT,
    VkCmdInsertDebugUtilsLabelEXT, VkDebugMarkerSetObjectNameEXT, VkQueueBeginDebugUtilsLabelEXT,
    VkQueueEndDebugUtilsLabelEXT, VkQueueInsertDebugUtilsLabelEXT, VkSetDebugUtilsObjectNameEXT,
    // The plan works out for itself what the frame writes.
    CaptureScope, DeviceMemoryRefs, ImageRefs, InitialContentsList,
    // It writes only the program's own memory.
    VkCopyImageToMemory,
];

#[rustfmt::skip]
const UNSUPPORTED: &[(&str, &[Layout])] = &[
    ("ray tracing", &[
        VkCmdBuildAccelerationStructuresIndirectKHR, VkCmdBuildAccelerationStructuresKHR,
        VkCmdCopyAccelerationStructureKHR, VkCmdCopyAccelerationStructureToMemoryKHR,
        VkCmdCopyMemoryToAccelerationStructureKHR, VkCmdSetRayTracingPipelineStackSizeKHR, VkCmdTraceRaysIndirect2KHR,
        VkCmdTraceRaysIndirectKHR, VkCmdTraceRaysKHR, VkCmdWriteAccelerationStructuresPropertiesKHR,
        VkCreateAccelerationStructureKHR, VkCreateRayTracingPipelinesKHR,
    ]),
    ("descriptor buffers", &[
        VkCmdBindDescriptorBufferEmbeddedSamplers2EXT, VkCmdBindDescriptorBufferEmbeddedSamplersEXT,
        VkCmdBindDescriptorBuffersEXT, VkCmdSetDescriptorBufferOffsets2EXT, VkCmdSetDescriptorBufferOffsetsEXT,
        VkGetDescriptorEXT,
    ]),
    ("sparse resources", &[VkQueueBindSparse]),
    ("custom resolves", &[VkCmdBeginCustomResolveEXT]),
];

const REPLAYED: [Handlers; 7] =
    [barriers::CALLS, descriptors::CALLS, draws::CALLS, passes::CALLS, queries::CALLS, queues::CALLS, transfers::CALLS];
const STATE: [Handlers; 4] = [bindings::CALLS, state::CALLS, state::PLAIN_CALLS, state::ROW_CALLS];

pub fn treatments() -> impl Iterator<Item = (Layout, Treatment)> {
    let defines = objects::READERS.iter().map(|&(layout, _)| (layout, Treatment::Defines));
    let replayed = REPLAYED.into_iter().flatten().map(|&(layout, handler)| (layout, Treatment::Replayed(handler)));
    let state = STATE.into_iter().flatten().map(|&(layout, handler)| (layout, Treatment::SetsState(handler)));
    let no_effect = NO_EFFECT.iter().map(|&layout| (layout, Treatment::NoEffect));
    let unsupported = UNSUPPORTED
        .iter()
        .flat_map(|&(feature, all)| all.iter().map(move |&layout| (layout, Treatment::Unsupported(feature))));
    defines.chain(replayed).chain(state).chain(no_effect).chain(unsupported)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_chunk_is_replayed_or_has_no_effect_or_is_declared_unsupported() {
        let count = |layout: Layout| treatments().filter(|treated| treated.0 == layout).count();
        let undecided: Vec<_> = Layout::ALL.iter().filter(|&&layout| count(layout) != 1).collect();
        assert!(undecided.is_empty(), "these need exactly one treatment: {undecided:?}");
    }
}
