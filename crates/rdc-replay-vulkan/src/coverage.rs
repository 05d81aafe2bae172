//! What replay does with each kind of Vulkan chunk.

use std::{collections::HashMap, ops::RangeInclusive};

use rdc_core::{
    Api,
    api::vulkan::Layout::{self, *},
};

use super::{
    barriers, bindings, draws,
    fault::invalid,
    objects, passes,
    plan::{Handler, Handlers},
    queries, queues, sets, state, transfers,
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

/// The chunks after RenderDoc v1.45, whose layouts are not known.
const OPAQUE: [(RangeInclusive<u16>, Treatment); 3] = [
    (1237..=1237, Treatment::NoEffect),
    (1238..=1238, Treatment::Replayed(|_, _| Err(invalid!("rdscope cannot read its depth bias")))),
    (1239..=1260, Treatment::Unsupported("VK_KHR_device_address_commands")),
];

const REPLAYED: [Handlers; 7] =
    [barriers::CALLS, sets::CALLS, draws::CALLS, passes::CALLS, queries::CALLS, queues::CALLS, transfers::CALLS];
const STATE: [Handlers; 4] = [bindings::CALLS, state::CALLS, state::PLAIN_CALLS, state::ROW_CALLS];

/// By the ID of the chunk.
pub fn treatments() -> HashMap<u16, Treatment> {
    let known: HashMap<_, _> = by_layout().collect();
    let chunks = Api::Vulkan.schema().chunks.iter();
    let decoded = chunks.filter_map(|chunk| Some((chunk.id, *known.get(&Layout::of(chunk.id)?)?)));
    decoded.chain(OPAQUE.into_iter().flat_map(|(ids, treatment)| ids.map(move |id| (id, treatment)))).collect()
}

fn by_layout() -> impl Iterator<Item = (Layout, Treatment)> {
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
        let (treated, mut chunks) = (treatments(), Api::Vulkan.schema().chunks.iter());
        let undecided =
            chunks.find(|chunk| !treated.contains_key(&chunk.id) && format!("{:?}", chunk.payload) != "Unwritten");
        assert_eq!(undecided.map(|chunk| &chunk.name), None);
        assert_eq!(by_layout().count(), Layout::ALL.len(), "a layout has two treatments");
    }
}
