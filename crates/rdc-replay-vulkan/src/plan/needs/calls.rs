//! What the frame's calls need.

use ash::vk;
use rdc_core::{Capture, api::vulkan::*};
use rdc_replay::Result;

use super::{List, pipelines};
use crate::{
    driver::Need::{self, Extension, Feature},
    plan::Draw,
};

/// What a call needs, whatever its arguments are. Some calls are replayed in an older form, which needs nothing.
pub(super) fn of_function(layout: Layout) -> Option<Need> {
    Some(match layout {
        Layout::VkCmdBeginConditionalRenderingEXT => Feature("conditionalRendering"),
        Layout::VkCmdBeginRendering => Feature("dynamicRendering"),
        Layout::VkCmdBeginQueryIndexedEXT => Extension("VK_EXT_transform_feedback"),
        Layout::VkCmdBeginTransformFeedbackEXT
        | Layout::VkCmdBindTransformFeedbackBuffersEXT
        | Layout::VkCmdDrawIndirectByteCountEXT => Feature("transformFeedback"),
        Layout::VkCmdBindIndexBuffer2 => Feature("maintenance5"),
        Layout::VkCmdBindShadersEXT => Feature("shaderObject"),
        Layout::VkCmdDrawIndexedIndirectCount | Layout::VkCmdDrawIndirectCount => Feature("drawIndirectCount"),
        Layout::VkCmdDrawMeshTasksEXT
        | Layout::VkCmdDrawMeshTasksIndirectCountEXT
        | Layout::VkCmdDrawMeshTasksIndirectEXT => Feature("meshShader"),
        // These bring layouts that the older barriers can only use with the feature.
        Layout::VkCmdPipelineBarrier2 | Layout::VkCmdWaitEvents2 => Feature("synchronization2"),
        Layout::VkCmdPushDescriptorSet
        | Layout::VkCmdPushDescriptorSet2
        | Layout::VkCmdPushDescriptorSetWithTemplate
        | Layout::VkCmdPushDescriptorSetWithTemplate2 => Extension("VK_KHR_push_descriptor"),
        Layout::VkCmdSetAttachmentFeedbackLoopEnableEXT => Feature("attachmentFeedbackLoopDynamicState"),

        Layout::VkCmdSetDiscardRectangleEXT => Extension("VK_EXT_discard_rectangles"),
        Layout::VkCmdSetFragmentShadingRateKHR => Extension("VK_KHR_fragment_shading_rate"),

        Layout::VkCmdSetRenderingAttachmentLocations | Layout::VkCmdSetRenderingInputAttachmentIndices => {
            Feature("dynamicRenderingLocalRead")
        }
        Layout::VkCmdSetSampleLocationsEXT => Extension("VK_EXT_sample_locations"),
        Layout::VkCmdWriteBufferMarker2AMD | Layout::VkCmdWriteBufferMarkerAMD => Extension("VK_AMD_buffer_marker"),
        _ => return None,
    })
}

/// What a call needs for the values that it is given. Its chunk is read only if they can matter.
pub(super) fn of_arguments(layout: Layout, capture: &Capture, index: u32) -> Result<Vec<Need>> {
    let chunk = || capture.chunk(index);
    let mut needs = List::default();
    match layout {
        Layout::VkCmdBeginRendering => rendering(&mut needs, &chunk().read::<VkCmdBeginRendering>()?.p_rendering_info),
        Layout::VkCmdBindIndexBuffer => indices(&mut needs, chunk().read::<VkCmdBindIndexBuffer>()?.index_type),
        Layout::VkCmdBindIndexBuffer2 => indices(&mut needs, chunk().read::<VkCmdBindIndexBuffer2>()?.index_type),
        Layout::VkCmdDrawIndexedIndirect | Layout::VkCmdDrawIndirect | Layout::VkCmdDrawMeshTasksIndirectEXT => {
            let is_multi = matches!(Draw::read(layout, &chunk())?, Draw::Indirect(draw) if draw.draw_count > 1);
            needs.feature_if(is_multi, "multiDrawIndirect");
        }
        Layout::VkCmdSetAlphaToOneEnableEXT => {
            let call: VkCmdSetAlphaToOneEnableEXT = chunk().read()?;
            needs.feature_if(call.alpha_to_one_enable != vk::FALSE, "alphaToOne");
        }
        Layout::VkCmdSetDepthBias => {
            let call: VkCmdSetDepthBias = chunk().read()?;
            needs.feature_if(call.depth_bias_clamp != 0.0, "depthBiasClamp");
        }
        Layout::VkCmdSetDepthBoundsTestEnable => {
            let call: VkCmdSetDepthBoundsTestEnable = chunk().read()?;
            needs.feature_if(call.depth_bounds_test_enable != vk::FALSE, "depthBounds");
        }
        Layout::VkCmdSetDepthClampEnableEXT => {
            let call: VkCmdSetDepthClampEnableEXT = chunk().read()?;
            needs.feature_if(call.depth_clamp_enable != vk::FALSE, "depthClamp");
        }
        Layout::VkCmdSetLineWidth => {
            let call: VkCmdSetLineWidth = chunk().read()?;
            needs.feature_if(call.line_width > 1.0, "wideLines");
        }
        Layout::VkCmdSetLogicOpEnableEXT => {
            let call: VkCmdSetLogicOpEnableEXT = chunk().read()?;
            needs.feature_if(call.logic_op_enable != vk::FALSE, "logicOp");
        }
        Layout::VkCmdSetPolygonModeEXT => {
            let call: VkCmdSetPolygonModeEXT = chunk().read()?;
            needs.feature_if(call.polygon_mode != VkPolygonMode::VK_POLYGON_MODE_FILL, "fillModeNonSolid");
        }
        Layout::VkCmdSetVertexInputEXT => {
            for binding in chunk().read::<VkCmdSetVertexInputEXT>()?.p_vertex_binding_descriptions {
                if binding.input_rate == VkVertexInputRate::VK_VERTEX_INPUT_RATE_INSTANCE {
                    pipelines::divisor(&mut needs, binding.divisor);
                }
            }
        }
        Layout::VkCmdSetViewport => {
            let call: VkCmdSetViewport = chunk().read()?;
            needs.feature_if(call.first_viewport > 0 || call.p_viewports.len() > 1, "multiViewport");
        }
        Layout::VkCmdSetViewportWithCount => {
            let call: VkCmdSetViewportWithCount = chunk().read()?;
            needs.feature_if(call.p_viewports.len() > 1, "multiViewport");
        }
        _ => {}
    }
    Ok(needs.0)
}

fn indices(needs: &mut List, kind: VkIndexType) {
    needs.feature_if(kind.0.cast_signed() == vk::IndexType::UINT8_KHR.as_raw(), "indexTypeUint8");
}

fn rendering(needs: &mut List, info: &VkRenderingInfo) {
    needs.feature_if(info.view_mask != 0, "multiview");
    for attachment in info.p_color_attachments.iter().chain(&info.p_depth_attachment).chain(&info.p_stencil_attachment)
    {
        super::resources::load_op(needs, attachment.load_op);
    }
}
