//! What replay does with each kind of Vulkan chunk.

use rdc_core::api::vulkan::Layout::{self, *};
use rdc_replay::{Fault, fault};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Treatment {
    /// The chunk is read before the frame, into the definitions.
    Defines,
    Replayed(Subject),
    NoEffect,
    /// The call is left out, because rdscope cannot read this argument of it.
    Unreadable(&'static str),
    /// A frame that has the call is refused, with the name of this feature.
    Unsupported(&'static str),
}

/// The part of replay that reads a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Barrier,
    Binding,
    DescriptorUpdate,
    Dispatch,
    Draw,
    DynamicState,
    /// A submission is a call of its own only when it has no batches.
    EmptySubmission,
    MappedWrite,
    Pass,
    Present,
    Query,
    /// The start or the end of transform feedback or conditional rendering.
    Region,
    Transfer,
}

/// Gives `None` for a chunk that rdscope does not know.
pub fn treatment(chunk_id: u16) -> Option<Treatment> {
    match chunk_id {
        // These came after RenderDoc v1.45, and their layouts are not known.
        1237 => Some(Treatment::NoEffect),
        1238 => Some(Treatment::Unreadable("depth bias")),
        1239..=1260 => Some(Treatment::Unsupported("VK_KHR_device_address_commands")),
        _ => Layout::of(chunk_id).and_then(treatment_of_layout),
    }
}

/// The fault for a call that [`treatment`] sends to a subject which does not read it. A test holds that none is.
pub fn misrouted() -> Fault {
    fault!(Unsupported, "a call that rdscope lists as replayed, and does not read")
}

#[rustfmt::skip]
fn treatment_of_layout(layout: Layout) -> Option<Treatment> {
    Some(match layout {
        CaptureBegin | DriverInit | InitialContents | VkAllocateDescriptorSets | VkAllocateMemory | VkBindBufferMemory
        | VkBindBufferMemory2 | VkBindImageMemory | VkBindImageMemory2 | VkCreateBuffer | VkCreateBufferView
        | VkCreateComputePipelines | VkCreateDescriptorSetLayout | VkCreateDescriptorUpdateTemplate | VkCreateDevice
        | VkCreateFramebuffer | VkCreateGraphicsPipelines | VkCreateImage | VkCreateImageView | VkCreatePipelineLayout
        | VkCreateQueryPool | VkCreateRenderPass | VkCreateRenderPass2 | VkCreateSampler
        | VkCreateSamplerYcbcrConversion | VkCreateShaderModule | VkCreateShadersEXT | VkCreateSwapchainKHR
        | VkEnumeratePhysicalDevices | VkGetSwapchainImagesKHR => Treatment::Defines,

        VkCmdPipelineBarrier | VkCmdPipelineBarrier2 | VkCmdWaitEvents | VkCmdWaitEvents2 | VkTransitionImageLayout
        => Treatment::Replayed(Subject::Barrier),

        VkCmdBindDescriptorSets | VkCmdBindDescriptorSets2 | VkCmdBindIndexBuffer | VkCmdBindIndexBuffer2
        | VkCmdBindPipeline | VkCmdBindShadersEXT | VkCmdBindTransformFeedbackBuffersEXT | VkCmdBindVertexBuffers
        | VkCmdBindVertexBuffers2 | VkCmdPushConstants | VkCmdPushConstants2 | VkCmdPushDescriptorSet
        | VkCmdPushDescriptorSet2 | VkCmdPushDescriptorSetWithTemplate | VkCmdPushDescriptorSetWithTemplate2
        => Treatment::Replayed(Subject::Binding),

        VkUpdateDescriptorSetWithTemplate | VkUpdateDescriptorSets => Treatment::Replayed(Subject::DescriptorUpdate),

        VkCmdDispatch | VkCmdDispatchBase | VkCmdDispatchIndirect => Treatment::Replayed(Subject::Dispatch),

        VkCmdDraw | VkCmdDrawIndexed | VkCmdDrawIndexedIndirect | VkCmdDrawIndexedIndirectCount | VkCmdDrawIndirect
        | VkCmdDrawIndirectByteCountEXT | VkCmdDrawIndirectCount | VkCmdDrawMeshTasksEXT
        | VkCmdDrawMeshTasksIndirectCountEXT | VkCmdDrawMeshTasksIndirectEXT => Treatment::Replayed(Subject::Draw),

        VkCmdSetAlphaToCoverageEnableEXT | VkCmdSetAlphaToOneEnableEXT | VkCmdSetAttachmentFeedbackLoopEnableEXT
        | VkCmdSetBlendConstants | VkCmdSetColorBlendEnableEXT | VkCmdSetColorBlendEquationEXT
        | VkCmdSetColorWriteEnableEXT | VkCmdSetColorWriteMaskEXT | VkCmdSetConservativeRasterizationModeEXT
        | VkCmdSetCullMode | VkCmdSetDepthBias | VkCmdSetDepthBiasEnable | VkCmdSetDepthBounds
        | VkCmdSetDepthBoundsTestEnable | VkCmdSetDepthClampEnableEXT | VkCmdSetDepthClipEnableEXT
        | VkCmdSetDepthClipNegativeOneToOneEXT | VkCmdSetDepthCompareOp | VkCmdSetDepthTestEnable
        | VkCmdSetDepthWriteEnable | VkCmdSetDiscardRectangleEXT | VkCmdSetExtraPrimitiveOverestimationSizeEXT
        | VkCmdSetFragmentShadingRateKHR | VkCmdSetFrontFace | VkCmdSetLineRasterizationModeEXT | VkCmdSetLineStipple
        | VkCmdSetLineStippleEnableEXT | VkCmdSetLineWidth | VkCmdSetLogicOpEXT | VkCmdSetLogicOpEnableEXT
        | VkCmdSetPatchControlPointsEXT | VkCmdSetPolygonModeEXT | VkCmdSetPrimitiveRestartEnable
        | VkCmdSetPrimitiveTopology | VkCmdSetProvokingVertexModeEXT | VkCmdSetRasterizationSamplesEXT
        | VkCmdSetRasterizationStreamEXT | VkCmdSetRasterizerDiscardEnable | VkCmdSetRenderingAttachmentLocations
        | VkCmdSetRenderingInputAttachmentIndices | VkCmdSetSampleLocationsEXT | VkCmdSetSampleLocationsEnableEXT
        | VkCmdSetSampleMaskEXT | VkCmdSetScissor | VkCmdSetScissorWithCount | VkCmdSetStencilCompareMask
        | VkCmdSetStencilOp | VkCmdSetStencilReference | VkCmdSetStencilTestEnable | VkCmdSetStencilWriteMask
        | VkCmdSetTessellationDomainOriginEXT | VkCmdSetVertexInputEXT | VkCmdSetViewport | VkCmdSetViewportWithCount
        => Treatment::Replayed(Subject::DynamicState),

        VkFlushMappedMemoryRanges | VkUnmapMemory | VkUnmapMemory2 => Treatment::Replayed(Subject::MappedWrite),

        VkCmdBeginRenderPass | VkCmdBeginRenderPass2 | VkCmdBeginRendering | VkCmdEndRenderPass | VkCmdEndRenderPass2
        | VkCmdEndRendering | VkCmdEndRendering2EXT | VkCmdNextSubpass | VkCmdNextSubpass2
        => Treatment::Replayed(Subject::Pass),

        CaptureEnd | VkQueuePresentKHR => Treatment::Replayed(Subject::Present),

        VkCmdBeginQuery | VkCmdBeginQueryIndexedEXT | VkCmdCopyQueryPoolResults | VkCmdEndQuery
        | VkCmdEndQueryIndexedEXT | VkCmdResetQueryPool | VkCmdWriteBufferMarker2AMD | VkCmdWriteBufferMarkerAMD
        | VkCmdWriteTimestamp | VkCmdWriteTimestamp2 | VkResetQueryPool => Treatment::Replayed(Subject::Query),

        VkCmdBeginConditionalRenderingEXT | VkCmdBeginTransformFeedbackEXT | VkCmdEndConditionalRenderingEXT
        | VkCmdEndTransformFeedbackEXT => Treatment::Replayed(Subject::Region),

        VkQueueSubmit | VkQueueSubmit2 => Treatment::Replayed(Subject::EmptySubmission),

        VkCmdBlitImage | VkCmdBlitImage2 | VkCmdClearAttachments | VkCmdClearColorImage | VkCmdClearDepthStencilImage
        | VkCmdCopyBuffer | VkCmdCopyBuffer2 | VkCmdCopyBufferToImage | VkCmdCopyBufferToImage2 | VkCmdCopyImage
        | VkCmdCopyImage2 | VkCmdCopyImageToBuffer | VkCmdCopyImageToBuffer2 | VkCmdFillBuffer | VkCmdResolveImage
        | VkCmdResolveImage2 | VkCmdUpdateBuffer | VkCopyImageToImage | VkCopyMemoryToImage
        => Treatment::Replayed(Subject::Transfer),

        // Replay has its own pools, command buffers and queue, and the events already have secondaries in place.
        VkAllocateCommandBuffers | VkBeginCommandBuffer | VkCmdExecuteCommands | VkCmdSetDeviceMask
        | VkCreateCommandPool | VkCreateDescriptorPool | VkCreatePipelineCache | VkEndCommandBuffer | VkGetDeviceQueue
        | VkGetDeviceQueue2 | VkSetDeviceMemoryPriorityEXT => Treatment::NoEffect,
        // Every batch waits for all the earlier ones, and a wait for an event is a barrier.
        VkCmdResetEvent | VkCmdResetEvent2 | VkCmdSetEvent | VkCmdSetEvent2 | VkCreateEvent | VkCreateFence
        | VkCreateSemaphore | VkDeviceWaitIdle | VkGetEventStatus | VkGetFenceStatus | VkGetSemaphoreCounterValue
        | VkQueueWaitIdle | VkResetEvent | VkResetFences | VkSetEvent | VkSignalSemaphore | VkWaitForFences
        | VkWaitSemaphores => Treatment::NoEffect,
        // Names and labels.
        SetCommandAnnotation | SetQueueAnnotation | SetShaderDebugPath | VkCmdBeginDebugUtilsLabelEXT
        | VkCmdDebugMarkerBeginEXT | VkCmdDebugMarkerEndEXT | VkCmdDebugMarkerInsertEXT | VkCmdEndDebugUtilsLabelEXT
        | VkCmdInsertDebugUtilsLabelEXT | VkDebugMarkerSetObjectNameEXT | VkQueueBeginDebugUtilsLabelEXT
        | VkQueueEndDebugUtilsLabelEXT | VkQueueInsertDebugUtilsLabelEXT | VkSetDebugUtilsObjectNameEXT
        => Treatment::NoEffect,
        // Replay works out for itself what the frame writes.
        CaptureScope | DeviceMemoryRefs | ImageRefs | InitialContentsList => Treatment::NoEffect,
        // It writes only the program's own memory.
        VkCopyImageToMemory => Treatment::NoEffect,

        VkCmdBuildAccelerationStructuresIndirectKHR | VkCmdBuildAccelerationStructuresKHR
        | VkCmdCopyAccelerationStructureKHR | VkCmdCopyAccelerationStructureToMemoryKHR
        | VkCmdCopyMemoryToAccelerationStructureKHR | VkCmdSetRayTracingPipelineStackSizeKHR
        | VkCmdTraceRaysIndirect2KHR | VkCmdTraceRaysIndirectKHR | VkCmdTraceRaysKHR
        | VkCmdWriteAccelerationStructuresPropertiesKHR | VkCreateAccelerationStructureKHR
        | VkCreateRayTracingPipelinesKHR => Treatment::Unsupported("ray tracing"),
        VkCmdBindDescriptorBufferEmbeddedSamplers2EXT | VkCmdBindDescriptorBufferEmbeddedSamplersEXT
        | VkCmdBindDescriptorBuffersEXT | VkCmdSetDescriptorBufferOffsets2EXT | VkCmdSetDescriptorBufferOffsetsEXT
        | VkGetDescriptorEXT => Treatment::Unsupported("descriptor buffers"),
        VkQueueBindSparse => Treatment::Unsupported("sparse resources"),
        VkCmdBeginCustomResolveEXT => Treatment::Unsupported("custom resolves"),

        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use rdc_core::Api;
    use rdc_schema::Payload;

    use super::*;

    #[test]
    fn every_chunk_is_replayed_or_has_no_effect_or_is_declared_unsupported() {
        let mut written =
            Api::Vulkan.schema().chunks.iter().filter(|chunk| !matches!(chunk.payload, Payload::Unwritten));
        let undecided = written.find(|chunk| treatment(chunk.id).is_none());
        assert_eq!(undecided.map(|chunk| &chunk.name), None);
    }
}
