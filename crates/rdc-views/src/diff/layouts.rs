//! The calls that a comparison treats specially, by their layouts.

use rdc_core::{
    Api, Capture,
    api::{d3d11::Layout as D3d11, d3d12::Layout as D3d12, gl::Layout as Gl, vulkan::Layout as Vulkan},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallKind {
    /// It takes its counts from a buffer.
    Indirect,
    /// `glClear`, which takes its values from the state.
    StateClear,
    Barrier,
    /// How often it is called depends on timing and on threads, or what it holds is partly undefined.
    Incidental,
    /// It makes an object that never changes, and that says how something is done.
    Description,
}

impl CallKind {
    pub fn of(capture: &Capture, chunk: u32) -> Option<Self> {
        let id = *capture.chunk_ids().get(chunk as usize)?;
        match capture.api() {
            Api::Gl => of_gl(Gl::of(id)?),
            Api::Vulkan => of_vulkan(Vulkan::of(id)?),
            Api::D3d11 => of_d3d11(D3d11::of(id)?),
            Api::D3d12 => of_d3d12(D3d12::of(id)?),
            _ => None,
        }
    }
}

fn of_gl(layout: Gl) -> Option<CallKind> {
    use Gl::*;
    Some(match layout {
        GlDrawArraysIndirect | GlDrawElementsIndirect | GlDispatchComputeIndirect => CallKind::Indirect,
        GlMultiDrawArraysIndirect | GlMultiDrawElementsIndirect => CallKind::Indirect,
        GlMultiDrawArraysIndirectCount | GlMultiDrawElementsIndirectCount => CallKind::Indirect,
        GlClear => CallKind::StateClear,
        GlMemoryBarrier | GlMemoryBarrierByRegion | GlTextureBarrier | GlBlendBarrierKHR => CallKind::Barrier,
        GlClientWaitSync | ContextConfiguration | ImplicitThreadSwitch => CallKind::Incidental,
        _ => return None,
    })
}

fn of_vulkan(layout: Vulkan) -> Option<CallKind> {
    use Vulkan::*;
    Some(match layout {
        VkCmdDrawIndirect | VkCmdDrawIndexedIndirect | VkCmdDispatchIndirect => CallKind::Indirect,
        VkCmdDrawIndirectCount | VkCmdDrawIndexedIndirectCount | VkCmdDrawIndirectByteCountEXT => CallKind::Indirect,
        VkCmdDrawMeshTasksIndirectEXT | VkCmdDrawMeshTasksIndirectCountEXT => CallKind::Indirect,
        VkCmdTraceRaysIndirectKHR | VkCmdTraceRaysIndirect2KHR => CallKind::Indirect,
        VkCmdPipelineBarrier | VkCmdPipelineBarrier2 => CallKind::Barrier,
        VkGetFenceStatus | VkGetEventStatus | VkGetSemaphoreCounterValue => CallKind::Incidental,
        VkCreateGraphicsPipelines | VkCreateComputePipelines | VkCreateRayTracingPipelinesKHR => CallKind::Description,
        VkCreateRenderPass | VkCreateRenderPass2 => CallKind::Description,
        _ => return None,
    })
}

fn of_d3d11(layout: D3d11) -> Option<CallKind> {
    use D3d11::*;
    Some(match layout {
        DrawInstancedIndirect | DrawIndexedInstancedIndirect | DispatchIndirect => CallKind::Indirect,
        Unmap => CallKind::Incidental,
        CreateBlendState | CreateBlendState1 | CreateDepthStencilState | CreateSamplerState => CallKind::Description,
        CreateRasterizerState | CreateRasterizerState1 | CreateRasterizerState2 => CallKind::Description,
        GetClassInstance | CreateClassInstance => CallKind::Description,
        _ => return None,
    })
}

fn of_d3d12(layout: D3d12) -> Option<CallKind> {
    use D3d12::*;
    Some(match layout {
        ExecuteIndirect => CallKind::Indirect,
        ResourceBarrier | Barrier => CallKind::Barrier,
        CreateGraphicsPipelineState | CreateComputePipelineState | CreatePipelineState => CallKind::Description,
        _ => return None,
    })
}
