//! Dynamic state.

use ash::vk;
use rdc_core::api::vulkan::*;

use super::{
    fault::{check, fits, invalid},
    lower::Lower,
    pipelines::{check_attribute, check_vertex_binding},
    plan::{Handlers, Op, command, handlers},
};

/// Calls whose arguments go to the driver one for one. One in brackets says which state the call sets.
macro_rules! plain {
    ($($layout:ident => $function:ident($([$which:ident],)? $($field:ident),*),)*) => {
        handlers! { plan; $($layout(call) => Op::state(
            (Layout::$layout, $(call.$which)?),
            command!(plan, $function($(call.$which.lower(plan.objects)?,)? $(call.$field.lower(plan.objects)?),*)),
        ),)* }
    };
}

pub const PLAIN_CALLS: Handlers = plain! {
    VkCmdSetLineWidth => PFN_vkCmdSetLineWidth(line_width),
    VkCmdSetDepthBias => PFN_vkCmdSetDepthBias(depth_bias, depth_bias_clamp, slope_scaled_depth_bias),
    VkCmdSetDepthBounds => PFN_vkCmdSetDepthBounds(min_depth_bounds, max_depth_bounds),
    VkCmdSetStencilCompareMask => PFN_vkCmdSetStencilCompareMask([face_mask], compare_mask),
    VkCmdSetStencilWriteMask => PFN_vkCmdSetStencilWriteMask([face_mask], write_mask),
    VkCmdSetStencilReference => PFN_vkCmdSetStencilReference([face_mask], reference),
    VkCmdSetLineStipple => PFN_vkCmdSetLineStippleKHR(line_stipple_factor, line_stipple_pattern),
    VkCmdSetCullMode => PFN_vkCmdSetCullMode(cull_mode),
    VkCmdSetFrontFace => PFN_vkCmdSetFrontFace(front_face),
    VkCmdSetPrimitiveTopology => PFN_vkCmdSetPrimitiveTopology(primitive_topology),
    VkCmdSetDepthTestEnable => PFN_vkCmdSetDepthTestEnable(depth_test_enable),
    VkCmdSetDepthWriteEnable => PFN_vkCmdSetDepthWriteEnable(depth_write_enable),
    VkCmdSetDepthCompareOp => PFN_vkCmdSetDepthCompareOp(depth_compare_op),
    VkCmdSetDepthBoundsTestEnable => PFN_vkCmdSetDepthBoundsTestEnable(depth_bounds_test_enable),
    VkCmdSetStencilTestEnable => PFN_vkCmdSetStencilTestEnable(stencil_test_enable),
    VkCmdSetStencilOp => PFN_vkCmdSetStencilOp([face_mask], fail_op, pass_op, depth_fail_op, compare_op),
    VkCmdSetDepthBiasEnable => PFN_vkCmdSetDepthBiasEnable(depth_bias_enable),
    VkCmdSetLogicOpEXT => PFN_vkCmdSetLogicOpEXT(logic_op),
    VkCmdSetPatchControlPointsEXT => PFN_vkCmdSetPatchControlPointsEXT(patch_control_points),
    VkCmdSetPrimitiveRestartEnable => PFN_vkCmdSetPrimitiveRestartEnable(primitive_restart_enable),
    VkCmdSetRasterizerDiscardEnable => PFN_vkCmdSetRasterizerDiscardEnable(rasterizer_discard_enable),
    VkCmdSetAttachmentFeedbackLoopEnableEXT => PFN_vkCmdSetAttachmentFeedbackLoopEnableEXT(aspect_mask),
    VkCmdSetAlphaToCoverageEnableEXT => PFN_vkCmdSetAlphaToCoverageEnableEXT(alpha_to_coverage_enable),
    VkCmdSetAlphaToOneEnableEXT => PFN_vkCmdSetAlphaToOneEnableEXT(alpha_to_one_enable),
    VkCmdSetConservativeRasterizationModeEXT =>
        PFN_vkCmdSetConservativeRasterizationModeEXT(conservative_rasterization_mode),
    VkCmdSetDepthClampEnableEXT => PFN_vkCmdSetDepthClampEnableEXT(depth_clamp_enable),
    VkCmdSetDepthClipEnableEXT => PFN_vkCmdSetDepthClipEnableEXT(depth_clip_enable),
    VkCmdSetDepthClipNegativeOneToOneEXT => PFN_vkCmdSetDepthClipNegativeOneToOneEXT(negative_one_to_one),
    VkCmdSetExtraPrimitiveOverestimationSizeEXT =>
        PFN_vkCmdSetExtraPrimitiveOverestimationSizeEXT(extra_primitive_overestimation_size),
    VkCmdSetLineRasterizationModeEXT => PFN_vkCmdSetLineRasterizationModeEXT(line_rasterization_mode),
    VkCmdSetLineStippleEnableEXT => PFN_vkCmdSetLineStippleEnableEXT(stippled_line_enable),
    VkCmdSetLogicOpEnableEXT => PFN_vkCmdSetLogicOpEnableEXT(logic_op_enable),
    VkCmdSetPolygonModeEXT => PFN_vkCmdSetPolygonModeEXT(polygon_mode),
    VkCmdSetProvokingVertexModeEXT => PFN_vkCmdSetProvokingVertexModeEXT(provoking_vertex_mode),
    VkCmdSetRasterizationSamplesEXT => PFN_vkCmdSetRasterizationSamplesEXT(rasterization_samples),
    VkCmdSetRasterizationStreamEXT => PFN_vkCmdSetRasterizationStreamEXT(rasterization_stream),
    VkCmdSetSampleLocationsEnableEXT => PFN_vkCmdSetSampleLocationsEnableEXT(sample_locations_enable),
    VkCmdSetTessellationDomainOriginEXT => PFN_vkCmdSetTessellationDomainOriginEXT(domain_origin),
};

/// Calls that set a row of things, of which the device has as many as a limit says.
macro_rules! rows {
    ($($layout:ident => $function:ident($($first:ident)?; $items:ident) $limit:ident,)*) => {
        handlers! { plan; $($layout(call) => {
            let (count, most) = (call.$items.len() as u32, plan.objects.gpu.limits().$limit);
            check!(fits(0_u32 $(| call.$first)?, count, most), "it sets more than the {most} that the device has");
            let command = command!(plan, $function($(call.$first,)? count, plan.objects.array(&call.$items)?));
            Op::state((Layout::$layout, count, $(call.$first)?), command)
        },)* }
    };
}

pub const ROW_CALLS: Handlers = rows! {
    VkCmdSetViewport => PFN_vkCmdSetViewport(first_viewport; p_viewports) max_viewports,
    VkCmdSetScissor => PFN_vkCmdSetScissor(first_scissor; p_scissors) max_viewports,
    VkCmdSetViewportWithCount => PFN_vkCmdSetViewportWithCount(; p_viewports) max_viewports,
    VkCmdSetScissorWithCount => PFN_vkCmdSetScissorWithCount(; p_scissors) max_viewports,
    VkCmdSetDiscardRectangleEXT =>
        PFN_vkCmdSetDiscardRectangleEXT(first_discard_rectangle; p_discard_rectangles) max_viewports,
    VkCmdSetColorWriteEnableEXT => PFN_vkCmdSetColorWriteEnableEXT(; p_color_write_enables) max_color_attachments,
    VkCmdSetColorBlendEnableEXT =>
        PFN_vkCmdSetColorBlendEnableEXT(first_attachment; p_color_blend_enables) max_color_attachments,
    VkCmdSetColorBlendEquationEXT =>
        PFN_vkCmdSetColorBlendEquationEXT(first_attachment; p_color_blend_equations) max_color_attachments,
    VkCmdSetColorWriteMaskEXT =>
        PFN_vkCmdSetColorWriteMaskEXT(first_attachment; p_color_write_masks) max_color_attachments,
};

pub const CALLS: Handlers = handlers! { plan;
    VkCmdSetBlendConstants(call) => {
        let constants: [f32; 4] = *call.blend_const.first_chunk().ok_or_else(|| invalid!("it has too few constants"))?;
        let command = command!(plan, PFN_vkCmdSetBlendConstants(plan.objects.keep(&[constants])));
        Op::state(Layout::VkCmdSetBlendConstants, command)
    },
    VkCmdSetSampleLocationsEXT(call) => {
        let command = command!(plan, PFN_vkCmdSetSampleLocationsEXT(plan.objects.array(&[call.p_sample_locations_info])?));
        Op::state(Layout::VkCmdSetSampleLocationsEXT, command)
    },
    VkCmdSetSampleMaskEXT(call) => {
        let [low, high] = [0, 1].map(|word| call.p_sample_mask.get(word).copied().unwrap_or(u32::MAX));
        let mask = [plan.objects.gpu.sample_mask(call.samples.0, low), high];
        let (samples, mask) = (call.samples.lower(plan.objects)?, plan.objects.keep(&mask));
        let command = command!(plan, PFN_vkCmdSetSampleMaskEXT(samples, mask));
        Op::state(Layout::VkCmdSetSampleMaskEXT, command)
    },
    VkCmdSetVertexInputEXT(call) => {
        let (bindings, attributes) = (&call.p_vertex_binding_descriptions, &call.p_vertex_attribute_descriptions);
        bindings.iter().try_for_each(|one| check_vertex_binding(&plan.objects.gpu, one.binding))?;
        for one in attributes {
            check_attribute(&plan.objects.gpu, one.location, one.binding, one.format)?;
        }
        let counts = [bindings.len() as u32, attributes.len() as u32];
        let (bindings, attributes) = (plan.objects.array(bindings)?, plan.objects.array(attributes)?);
        let command = command!(plan, PFN_vkCmdSetVertexInputEXT(counts[0], bindings, counts[1], attributes));
        Op::state(Layout::VkCmdSetVertexInputEXT, command)
    },
    VkCmdSetFragmentShadingRateKHR(call) => {
        let operations = plan.objects.list(&call.combiner_ops)?;
        let operations: [vk::FragmentShadingRateCombinerOpKHR; 2] = operations.first_chunk().copied().unwrap_or_default();
        let size = plan.objects.array(&[call.p_fragment_size.unwrap_or_default()])?;
        let command = command!(plan, PFN_vkCmdSetFragmentShadingRateKHR(size, plan.objects.keep(&[operations])));
        Op::state(Layout::VkCmdSetFragmentShadingRateKHR, command)
    },
    VkCmdSetRenderingAttachmentLocations(call) => {
        let info = plan.objects.array(&[call.p_location_info])?;
        plan.in_pass()?.is_resumable.set(false);
        Op::Plain(command!(plan, PFN_vkCmdSetRenderingAttachmentLocationsKHR(info)))
    },
    VkCmdSetRenderingInputAttachmentIndices(call) => {
        let info = plan.objects.array(&[call.p_input_attachment_index_info])?;
        plan.in_pass()?.is_resumable.set(false);
        Op::Plain(command!(plan, PFN_vkCmdSetRenderingInputAttachmentIndicesKHR(info)))
    },
};
