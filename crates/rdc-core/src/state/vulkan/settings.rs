//! Vulkan's fixed-function state, from a pipeline or from commands.

use crate::{
    api::vulkan::{self as vk, Call, VkDynamicState as Dynamic},
    state::{
        Setting::{self, *},
        Value,
        settings::{EQUATIONS, FACTORS, OUTCOMES, Setter, symbols},
    },
};

/// The settings that a pipeline leaves to commands by naming `state`.
pub fn governed(state: Dynamic) -> &'static [Setting] {
    match state {
        Dynamic::VK_DYNAMIC_STATE_VIEWPORT | Dynamic::VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT => &[Viewport, DepthRange],
        Dynamic::VK_DYNAMIC_STATE_SCISSOR | Dynamic::VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT => &[Scissor],
        Dynamic::VK_DYNAMIC_STATE_LINE_WIDTH => &[LineWidth],
        Dynamic::VK_DYNAMIC_STATE_DEPTH_BIAS => &[DepthBias],
        Dynamic::VK_DYNAMIC_STATE_BLEND_CONSTANTS => &[BlendConstant],
        Dynamic::VK_DYNAMIC_STATE_DEPTH_BOUNDS => &[DepthBounds],
        Dynamic::VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK => &[StencilReadMask],
        Dynamic::VK_DYNAMIC_STATE_STENCIL_WRITE_MASK => &[StencilWriteMask],
        Dynamic::VK_DYNAMIC_STATE_STENCIL_REFERENCE => &[StencilReference],
        Dynamic::VK_DYNAMIC_STATE_CULL_MODE => &[CullMode],
        Dynamic::VK_DYNAMIC_STATE_FRONT_FACE => &[FrontFace],
        Dynamic::VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE => &[DepthTest],
        Dynamic::VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE => &[DepthWrite],
        Dynamic::VK_DYNAMIC_STATE_DEPTH_COMPARE_OP => &[DepthFunction],
        Dynamic::VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE => &[DepthBoundsTest],
        Dynamic::VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE => &[StencilTest],
        Dynamic::VK_DYNAMIC_STATE_STENCIL_OP => &[StencilFunction, StencilFail, StencilDepthFail, StencilPass],
        Dynamic::VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT => &[PatchSize],
        Dynamic::VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE => &[Discard],
        Dynamic::VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE => &[DepthBiasTest],
        Dynamic::VK_DYNAMIC_STATE_LOGIC_OP_EXT => &[LogicOperation],
        Dynamic::VK_DYNAMIC_STATE_LOGIC_OP_ENABLE_EXT => &[LogicTest],
        Dynamic::VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE => &[PrimitiveRestart],
        Dynamic::VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT => &[ColourWrite],
        Dynamic::VK_DYNAMIC_STATE_DEPTH_CLAMP_ENABLE_EXT => &[DepthClamp],
        Dynamic::VK_DYNAMIC_STATE_DEPTH_CLIP_ENABLE_EXT => &[DepthClip],
        Dynamic::VK_DYNAMIC_STATE_POLYGON_MODE_EXT => &[FillMode],
        Dynamic::VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT => &[Samples],
        Dynamic::VK_DYNAMIC_STATE_SAMPLE_MASK_EXT => &[SampleMask],
        Dynamic::VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT => &[AlphaToCoverage],
        Dynamic::VK_DYNAMIC_STATE_ALPHA_TO_ONE_ENABLE_EXT => &[AlphaToOne],
        Dynamic::VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT => &[Blend],
        Dynamic::VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT => {
            &[SourceColour, DestinationColour, ColourOperation, SourceAlpha, DestinationAlpha, AlphaOperation]
        }
        Dynamic::VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT => &[WriteMask],
        Dynamic::VK_DYNAMIC_STATE_CONSERVATIVE_RASTERIZATION_MODE_EXT => &[Conservative],
        Dynamic::VK_DYNAMIC_STATE_PROVOKING_VERTEX_MODE_EXT => &[ProvokingVertex],
        _ => &[],
    }
}

fn viewports(set: &mut Setter, first: u32, all: &[vk::VkViewport]) {
    set.each(Viewport, first, all.iter().map(|it| Value::numbers(&[it.x, it.y, it.width, it.height])));
    set.each(DepthRange, first, all.iter().map(|it| Value::numbers(&[it.min_depth, it.max_depth])));
}

fn scissors(set: &mut Setter, first: u32, all: &[vk::VkRect2D]) {
    let sides =
        |it: &vk::VkRect2D| [it.offset.x as f32, it.offset.y as f32, it.extent.width as f32, it.extent.height as f32];
    set.each(Scissor, first, all.iter().map(|it| Value::numbers(&sides(it))));
}

fn faces(set: &mut Setter, faces: vk::VkStencilFaceFlags, values: &[(Setting, Value)]) {
    (0..2).filter(|face| faces.0 & 1 << face != 0).for_each(|face| set.at(face, values.iter().copied()));
}

macro_rules! equation {
    ($set:ident, $index:expr, $it:ident) => {
        let colour = [$it.src_color_blend_factor, $it.dst_color_blend_factor];
        $set.at(
            $index,
            symbols(FACTORS, [colour[0], colour[1], $it.src_alpha_blend_factor, $it.dst_alpha_blend_factor]),
        );
        $set.at($index, symbols(EQUATIONS, [$it.color_blend_op, $it.alpha_blend_op]));
    };
}

pub fn create(set: &mut Setter, info: &vk::VkGraphicsPipelineCreateInfo) {
    set.all(info.p_input_assembly_state.iter().map(|it| (PrimitiveRestart, Value::flag(it.primitive_restart_enable))));
    set.all(info.p_tessellation_state.iter().map(|it| (PatchSize, Value::Integer(it.patch_control_points.into()))));
    if let Some(it) = &info.p_viewport_state {
        viewports(set, 0, &it.p_viewports);
        scissors(set, 0, &it.p_scissors);
    }
    if let Some(it) = &info.p_rasterization_state {
        set.all([
            (Discard, Value::flag(it.rasterizer_discard_enable)),
            (FillMode, Value::symbol(it.polygon_mode)),
            (CullMode, Value::symbol(it.cull_mode)),
            (FrontFace, Value::symbol(it.front_face)),
            (DepthClamp, Value::flag(it.depth_clamp_enable)),
            (DepthBiasTest, Value::flag(it.depth_bias_enable)),
            (
                DepthBias,
                Value::numbers(&[it.depth_bias_constant_factor, it.depth_bias_slope_factor, it.depth_bias_clamp]),
            ),
            (LineWidth, Value::numbers(&[it.line_width])),
        ]);
        let clip = it.next.find::<vk::VkPipelineRasterizationDepthClipStateCreateInfoEXT>();
        set.all(clip.map(|it| (DepthClip, Value::flag(it.depth_clip_enable))));
        let conservative = it.next.find::<vk::VkPipelineRasterizationConservativeStateCreateInfoEXT>();
        set.all(conservative.map(|it| (Conservative, Value::symbol(it.conservative_rasterization_mode))));
        let provoking = it.next.find::<vk::VkPipelineRasterizationProvokingVertexStateCreateInfoEXT>();
        set.all(provoking.map(|it| (ProvokingVertex, Value::symbol(it.provoking_vertex_mode))));
    }
    if let Some(it) = &info.p_multisample_state {
        set.all([
            (Samples, Value::Integer(it.rasterization_samples.0.into())),
            (SampleShading, Value::flag(it.sample_shading_enable)),
            (SampleMask, Value::Mask(it.p_sample_mask.unwrap_or(u32::MAX))),
            (AlphaToCoverage, Value::flag(it.alpha_to_coverage_enable)),
            (AlphaToOne, Value::flag(it.alpha_to_one_enable)),
        ]);
    }
    if let Some(it) = &info.p_depth_stencil_state {
        set.all([
            (DepthTest, Value::flag(it.depth_test_enable)),
            (DepthWrite, Value::flag(it.depth_write_enable)),
            (DepthFunction, Value::symbol(it.depth_compare_op)),
            (DepthBoundsTest, Value::flag(it.depth_bounds_test_enable)),
            (DepthBounds, Value::numbers(&[it.min_depth_bounds, it.max_depth_bounds])),
            (StencilTest, Value::flag(it.stencil_test_enable)),
        ]);
        for (index, face) in [&it.front, &it.back].into_iter().enumerate() {
            set.at(index, symbols(OUTCOMES, [face.fail_op, face.depth_fail_op, face.pass_op]));
            set.at(
                index,
                [
                    (StencilFunction, Value::symbol(face.compare_op)),
                    (StencilReference, Value::Integer(face.reference.into())),
                ],
            );
            set.at(
                index,
                [(StencilReadMask, Value::Mask(face.compare_mask)), (StencilWriteMask, Value::Mask(face.write_mask))],
            );
        }
    }
    if let Some(it) = &info.p_color_blend_state {
        set.all([
            (LogicTest, Value::flag(it.logic_op_enable)),
            (LogicOperation, Value::symbol(it.logic_op)),
            (BlendConstant, Value::numbers(&it.blend_constants)),
        ]);
        for (index, target) in it.p_attachments.iter().enumerate() {
            set.at(
                index,
                [
                    (Blend, Value::flag(target.blend_enable)),
                    (WriteMask, Value::Channels(target.color_write_mask.0 as u8)),
                ],
            );
            equation!(set, index, target);
        }
        if let Some(writes) = it.next.find::<vk::VkPipelineColorWriteCreateInfoEXT>() {
            set.each(ColourWrite, 0, writes.p_color_write_enables.iter().copied().map(Value::flag));
        }
    }
}

pub fn apply(set: &mut Setter, call: &Call) {
    match call {
        Call::VkCmdSetViewport(c) => viewports(set, c.first_viewport, &c.p_viewports),
        Call::VkCmdSetScissor(c) => scissors(set, c.first_scissor, &c.p_scissors),
        Call::VkCmdSetViewportWithCount(c) => {
            set.clear(&[Viewport, DepthRange]);
            viewports(set, 0, &c.p_viewports);
        }
        Call::VkCmdSetScissorWithCount(c) => {
            set.clear(&[Scissor]);
            scissors(set, 0, &c.p_scissors);
        }
        Call::VkCmdSetStencilCompareMask(c) => {
            faces(set, c.face_mask, &[(StencilReadMask, Value::Mask(c.compare_mask))])
        }
        Call::VkCmdSetStencilWriteMask(c) => faces(set, c.face_mask, &[(StencilWriteMask, Value::Mask(c.write_mask))]),
        Call::VkCmdSetStencilReference(c) => {
            faces(set, c.face_mask, &[(StencilReference, Value::Integer(c.reference.into()))])
        }
        Call::VkCmdSetStencilOp(c) => {
            faces(set, c.face_mask, &symbols(OUTCOMES, [c.fail_op, c.depth_fail_op, c.pass_op]));
            faces(set, c.face_mask, &[(StencilFunction, Value::symbol(c.compare_op))]);
        }
        Call::VkCmdSetColorWriteEnableEXT(c) => {
            set.each(ColourWrite, 0, c.p_color_write_enables.iter().copied().map(Value::flag))
        }
        Call::VkCmdSetColorBlendEnableEXT(c) => {
            set.each(Blend, c.first_attachment, c.p_color_blend_enables.iter().copied().map(Value::flag));
        }
        Call::VkCmdSetColorWriteMaskEXT(c) => {
            set.each(
                WriteMask,
                c.first_attachment,
                c.p_color_write_masks.iter().map(|mask| Value::Channels(mask.0 as u8)),
            );
        }
        Call::VkCmdSetColorBlendEquationEXT(c) => {
            for (index, target) in crate::state::slots(c.first_attachment).zip(&c.p_color_blend_equations) {
                equation!(set, index as usize, target);
            }
        }
        _ => set.all(single(call)),
    }
}

fn single(call: &Call) -> Option<(Setting, Value)> {
    Some(match call {
        Call::VkCmdSetLineWidth(c) => (LineWidth, Value::numbers(&[c.line_width])),
        Call::VkCmdSetDepthBias(c) => {
            (DepthBias, Value::numbers(&[c.depth_bias, c.slope_scaled_depth_bias, c.depth_bias_clamp]))
        }
        Call::VkCmdSetBlendConstants(c) => (BlendConstant, Value::numbers(&c.blend_const)),
        Call::VkCmdSetDepthBounds(c) => (DepthBounds, Value::numbers(&[c.min_depth_bounds, c.max_depth_bounds])),
        Call::VkCmdSetCullMode(c) => (CullMode, Value::symbol(c.cull_mode)),
        Call::VkCmdSetFrontFace(c) => (FrontFace, Value::symbol(c.front_face)),
        Call::VkCmdSetDepthTestEnable(c) => (DepthTest, Value::flag(c.depth_test_enable)),
        Call::VkCmdSetDepthWriteEnable(c) => (DepthWrite, Value::flag(c.depth_write_enable)),
        Call::VkCmdSetDepthCompareOp(c) => (DepthFunction, Value::symbol(c.depth_compare_op)),
        Call::VkCmdSetDepthBoundsTestEnable(c) => (DepthBoundsTest, Value::flag(c.depth_bounds_test_enable)),
        Call::VkCmdSetStencilTestEnable(c) => (StencilTest, Value::flag(c.stencil_test_enable)),
        Call::VkCmdSetDepthBiasEnable(c) => (DepthBiasTest, Value::flag(c.depth_bias_enable)),
        Call::VkCmdSetLogicOpEXT(c) => (LogicOperation, Value::symbol(c.logic_op)),
        Call::VkCmdSetLogicOpEnableEXT(c) => (LogicTest, Value::flag(c.logic_op_enable)),
        Call::VkCmdSetPatchControlPointsEXT(c) => (PatchSize, Value::Integer(c.patch_control_points.into())),
        Call::VkCmdSetPrimitiveRestartEnable(c) => (PrimitiveRestart, Value::flag(c.primitive_restart_enable)),
        Call::VkCmdSetRasterizerDiscardEnable(c) => (Discard, Value::flag(c.rasterizer_discard_enable)),
        Call::VkCmdSetAlphaToCoverageEnableEXT(c) => (AlphaToCoverage, Value::flag(c.alpha_to_coverage_enable)),
        Call::VkCmdSetAlphaToOneEnableEXT(c) => (AlphaToOne, Value::flag(c.alpha_to_one_enable)),
        Call::VkCmdSetConservativeRasterizationModeEXT(c) => {
            (Conservative, Value::symbol(c.conservative_rasterization_mode))
        }
        Call::VkCmdSetDepthClampEnableEXT(c) => (DepthClamp, Value::flag(c.depth_clamp_enable)),
        Call::VkCmdSetDepthClipEnableEXT(c) => (DepthClip, Value::flag(c.depth_clip_enable)),
        Call::VkCmdSetPolygonModeEXT(c) => (FillMode, Value::symbol(c.polygon_mode)),
        Call::VkCmdSetProvokingVertexModeEXT(c) => (ProvokingVertex, Value::symbol(c.provoking_vertex_mode)),
        Call::VkCmdSetRasterizationSamplesEXT(c) => (Samples, Value::Integer(c.rasterization_samples.0.into())),
        Call::VkCmdSetSampleMaskEXT(c) => (SampleMask, Value::Mask(*c.p_sample_mask.first()?)),
        _ => return None,
    })
}
