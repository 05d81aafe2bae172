//! The settings that each command sets.

use alloc::rc::Rc;

use super::{Entries, Setting, StencilOps, VertexInput, equations, rectangle, sample_locations, shading_rate};
use crate::{
    Problem,
    api::vulkan::{self as vk, Call},
    state::{DepthBias, Stipple},
};

/// Empty for a call that sets none.
pub fn entries(call: &Call) -> Result<Entries, Problem> {
    let viewport = |it: &vk::VkViewport| Setting::Viewport(it.clone());
    let scissor = |it: &vk::VkRect2D| Setting::Scissor(rectangle(it));
    let mut set = Entries::default();
    match call {
        Call::VkCmdSetVertexInputEXT(c) => {
            set.one(Setting::VertexInput(Rc::new(VertexInput::dynamic(c))));
            c.p_vertex_binding_descriptions.iter().for_each(|it| set.at(it.binding, Setting::Stride(it.stride)));
        }
        Call::VkCmdBindVertexBuffers2(c) => set.each(c.first_binding, &c.p_strides, |&it| Setting::Stride(it as u32)),

        Call::VkCmdSetViewport(c) => set.each(c.first_viewport, &c.p_viewports, viewport),
        Call::VkCmdSetViewportWithCount(c) => {
            set.one(Setting::ViewportCount(c.viewport_count));
            set.each(0, &c.p_viewports, viewport);
        }
        Call::VkCmdSetScissor(c) => set.each(c.first_scissor, &c.p_scissors, scissor),
        Call::VkCmdSetScissorWithCount(c) => set.each(0, &c.p_scissors, scissor),
        Call::VkCmdSetDiscardRectangleEXT(c) => {
            set.each(c.first_discard_rectangle, &c.p_discard_rectangles, |it| Setting::DiscardRectangle(rectangle(it)));
        }

        Call::VkCmdSetStencilCompareMask(c) => set.faces(c.face_mask, Setting::StencilReadMask(c.compare_mask)),
        Call::VkCmdSetStencilWriteMask(c) => set.faces(c.face_mask, Setting::StencilWriteMask(c.write_mask)),
        Call::VkCmdSetStencilReference(c) => set.faces(c.face_mask, Setting::StencilReference(c.reference)),
        Call::VkCmdSetStencilOp(c) => {
            let ops =
                StencilOps { function: c.compare_op, fail: c.fail_op, depth_fail: c.depth_fail_op, pass: c.pass_op };
            set.faces(c.face_mask, Setting::StencilOps(ops));
        }

        Call::VkCmdSetColorWriteEnableEXT(c) => {
            set.each(0, &c.p_color_write_enables, |&enable| Setting::ColourWrite(enable != 0));
        }
        Call::VkCmdSetColorBlendEnableEXT(c) => {
            set.each(c.first_attachment, &c.p_color_blend_enables, |&enable| Setting::Blend(enable != 0));
        }
        Call::VkCmdSetColorWriteMaskEXT(c) => {
            set.each(c.first_attachment, &c.p_color_write_masks, |&mask| Setting::WriteMask(mask));
        }
        Call::VkCmdSetColorBlendEquationEXT(c) => {
            set.each(c.first_attachment, &c.p_color_blend_equations, |it| equations!(it));
        }
        Call::VkCmdSetBlendConstants(c) => {
            let constants = c.blend_const.first_chunk().ok_or(Problem::Invalid("it has too few constants"))?;
            set.one(Setting::BlendConstant(*constants));
        }
        _ => single(call).into_iter().for_each(|setting| set.one(setting)),
    }
    Ok(set)
}

impl Entries {
    fn faces(&mut self, faces: vk::VkStencilFaceFlags, setting: Setting) {
        (0..2).filter(|face| faces.0 & 1 << face != 0).for_each(|face| self.at(face, setting.clone()));
    }
}

/// The setting of a command that has only one, with no index.
fn single(call: &Call) -> Option<Setting> {
    Some(match call {
        Call::VkCmdSetPrimitiveTopology(c) => Setting::Topology(c.primitive_topology),
        Call::VkCmdSetPrimitiveRestartEnable(c) => Setting::PrimitiveRestart(c.primitive_restart_enable != 0),
        Call::VkCmdSetPatchControlPointsEXT(c) => Setting::PatchSize(c.patch_control_points),
        Call::VkCmdSetTessellationDomainOriginEXT(c) => Setting::DomainOrigin(c.domain_origin),

        Call::VkCmdSetDepthClipNegativeOneToOneEXT(c) => Setting::NegativeOneToOne(c.negative_one_to_one != 0),
        Call::VkCmdSetRasterizerDiscardEnable(c) => Setting::Discard(c.rasterizer_discard_enable != 0),
        Call::VkCmdSetRasterizationStreamEXT(c) => Setting::Stream(c.rasterization_stream),
        Call::VkCmdSetPolygonModeEXT(c) => Setting::FillMode(c.polygon_mode),
        Call::VkCmdSetCullMode(c) => Setting::CullMode(c.cull_mode),
        Call::VkCmdSetFrontFace(c) => Setting::FrontFace(c.front_face),
        Call::VkCmdSetDepthClampEnableEXT(c) => Setting::DepthClamp(c.depth_clamp_enable != 0),
        Call::VkCmdSetDepthClipEnableEXT(c) => Setting::DepthClip(c.depth_clip_enable != 0),
        Call::VkCmdSetDepthBiasEnable(c) => Setting::DepthBiasEnable(c.depth_bias_enable != 0),
        Call::VkCmdSetDepthBias(c) => Setting::DepthBias(DepthBias {
            constant: c.depth_bias,
            slope: c.slope_scaled_depth_bias,
            clamp: c.depth_bias_clamp,
        }),
        Call::VkCmdSetProvokingVertexModeEXT(c) => Setting::ProvokingVertex(c.provoking_vertex_mode),
        Call::VkCmdSetConservativeRasterizationModeEXT(c) => Setting::Conservative(c.conservative_rasterization_mode),
        Call::VkCmdSetExtraPrimitiveOverestimationSizeEXT(c) => {
            Setting::ExtraOverestimation(c.extra_primitive_overestimation_size)
        }
        Call::VkCmdSetLineRasterizationModeEXT(c) => Setting::LineMode(c.line_rasterization_mode),
        Call::VkCmdSetLineWidth(c) => Setting::LineWidth(c.line_width),
        Call::VkCmdSetLineStippleEnableEXT(c) => Setting::StippleEnable(c.stippled_line_enable != 0),
        Call::VkCmdSetLineStipple(c) => {
            Setting::Stipple(Stipple { factor: c.line_stipple_factor, pattern: c.line_stipple_pattern })
        }
        Call::VkCmdSetFragmentShadingRateKHR(c) => {
            shading_rate(&c.p_fragment_size.clone().unwrap_or_default(), &c.combiner_ops)
        }

        Call::VkCmdSetRasterizationSamplesEXT(c) => Setting::Samples(c.rasterization_samples.0),
        Call::VkCmdSetSampleMaskEXT(c) => Setting::SampleMask(c.p_sample_mask.first().copied().unwrap_or(u32::MAX)),
        Call::VkCmdSetAlphaToCoverageEnableEXT(c) => Setting::AlphaToCoverage(c.alpha_to_coverage_enable != 0),
        Call::VkCmdSetAlphaToOneEnableEXT(c) => Setting::AlphaToOne(c.alpha_to_one_enable != 0),
        Call::VkCmdSetSampleLocationsEnableEXT(c) => Setting::SampleLocationsEnable(c.sample_locations_enable != 0),
        Call::VkCmdSetSampleLocationsEXT(c) => sample_locations(&c.p_sample_locations_info),

        Call::VkCmdSetDepthTestEnable(c) => Setting::DepthTest(c.depth_test_enable != 0),
        Call::VkCmdSetDepthWriteEnable(c) => Setting::DepthWrite(c.depth_write_enable != 0),
        Call::VkCmdSetDepthCompareOp(c) => Setting::DepthFunction(c.depth_compare_op),
        Call::VkCmdSetDepthBoundsTestEnable(c) => Setting::BoundsTest(c.depth_bounds_test_enable != 0),
        Call::VkCmdSetDepthBounds(c) => Setting::Bounds([c.min_depth_bounds, c.max_depth_bounds]),
        Call::VkCmdSetStencilTestEnable(c) => Setting::StencilTest(c.stencil_test_enable != 0),

        Call::VkCmdSetLogicOpEnableEXT(c) => Setting::LogicTest(c.logic_op_enable != 0),
        Call::VkCmdSetLogicOpEXT(c) => Setting::LogicOp(c.logic_op),
        _ => return None,
    })
}
