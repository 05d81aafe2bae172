//! What pipelines need, other than for their shaders' code.

use ash::vk::{self, BlendFactor, PrimitiveTopology as Topology, ShaderStageFlags as Stages};
use rdc_core::{api::vulkan::*, typed::Chain};

use super::List;
use crate::driver::Need;

pub(super) fn of_graphics(info: &VkGraphicsPipelineCreateInfo) -> Vec<Need> {
    let mut needs = List([of_fixed_state(info), of_pipeline_chain(&info.next)].concat());
    let has_formats = info.next.find::<VkPipelineRenderingCreateInfo>().is_some();
    needs.feature_if(has_formats && info.render_pass.is_null(), "dynamicRendering");
    if let Some(state) = &info.p_vertex_input_state
        && let Some(divisors) = state.next.find::<VkPipelineVertexInputDivisorStateCreateInfo>()
    {
        divisors.p_vertex_binding_divisors.iter().for_each(|binding| divisor(&mut needs, binding.divisor));
    }
    if let Some(state) = &info.p_input_assembly_state
        && state.primitive_restart_enable != vk::FALSE
    {
        restart(&mut needs, Topology::from_raw(state.topology.0.cast_signed()));
    }
    if let Some(state) = &info.p_viewport_state {
        let clip_control = state.next.find::<VkPipelineViewportDepthClipControlCreateInfoEXT>();
        needs.feature_if(clip_control.is_some_and(|link| link.negative_one_to_one != vk::FALSE), "depthClipControl");
    }
    if let Some(state) = &info.p_rasterization_state {
        rasterisation(&mut needs, state);
    }
    if let Some(state) = &info.p_multisample_state {
        let has_locations = state.next.find::<VkPipelineSampleLocationsStateCreateInfoEXT>().is_some();
        needs.extension_if(has_locations, "VK_EXT_sample_locations");
    }
    if let Some(state) = &info.p_color_blend_state {
        needs.feature_if(state.next.find::<VkPipelineColorWriteCreateInfoEXT>().is_some(), "colorWriteEnable");
    }
    needs.0
}

/// What a device must have for a pipeline's fixed state. Replay can do without the rest of [`of_graphics`].
pub fn of_fixed_state(info: &VkGraphicsPipelineCreateInfo) -> Vec<Need> {
    let mut needs = List::default();
    needs.0.extend(info.p_stages.iter().filter_map(|stage| of_stage_kind(stage.stage)));
    if let Some(state) = &info.p_viewport_state {
        needs.feature_if(state.viewport_count.max(state.scissor_count) > 1, "multiViewport");
    }
    if let Some(state) = &info.p_rasterization_state {
        needs.feature_if(state.depth_clamp_enable != vk::FALSE, "depthClamp");
        needs.feature_if(state.polygon_mode != VkPolygonMode::VK_POLYGON_MODE_FILL, "fillModeNonSolid");
    }
    if let Some(state) = &info.p_multisample_state {
        needs.feature_if(state.sample_shading_enable != vk::FALSE, "sampleRateShading");
        needs.feature_if(state.alpha_to_one_enable != vk::FALSE, "alphaToOne");
    }
    if let Some(state) = &info.p_depth_stencil_state {
        needs.feature_if(state.depth_bounds_test_enable != vk::FALSE, "depthBounds");
    }
    if let Some(state) = &info.p_color_blend_state {
        let attachments = &state.p_attachments;
        needs.feature_if(state.logic_op_enable != vk::FALSE, "logicOp");
        needs.feature_if(attachments.iter().any(has_second_source), "dualSrcBlend");
        needs.feature_if(attachments.windows(2).any(|pair| words(&pair[0]) != words(&pair[1])), "independentBlend");
    }
    needs.0
}

/// What the chain of a graphics or a compute pipeline needs.
pub(super) fn of_pipeline_chain(chain: &Chain) -> Vec<Need> {
    let mut needs = List::default();
    needs.feature_if(chain.find::<VkGraphicsPipelineLibraryCreateInfoEXT>().is_some(), "graphicsPipelineLibrary");
    needs.feature_if(chain.find::<VkPipelineCreateFlags2CreateInfo>().is_some(), "maintenance5");
    needs.feature_if(chain.find::<VkPipelineRobustnessCreateInfo>().is_some(), "pipelineRobustness");
    needs.feature_if(chain.find::<VkRenderingAttachmentLocationInfo>().is_some(), "dynamicRenderingLocalRead");
    let rate = chain.find::<VkPipelineFragmentShadingRateStateCreateInfoKHR>().map(|link| &link.fragment_size);
    needs.feature_if(rate.is_some_and(|size| size.width.max(size.height) > 1), "pipelineFragmentShadingRate");
    let has_rectangles = chain.find::<VkPipelineDiscardRectangleStateCreateInfoEXT>().is_some();
    needs.extension_if(has_rectangles, "VK_EXT_discard_rectangles");
    needs.0
}

pub(super) fn of_stage(stage: &VkPipelineShaderStageCreateInfo) -> Vec<Need> {
    use vk::PipelineShaderStageCreateFlags as Flags;
    let flags = Flags::from_raw(stage.flags.0);
    let has_size = stage.next.find::<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>().is_some();
    let mut needs = List::default();
    needs.feature_if(has_size || flags.contains(Flags::ALLOW_VARYING_SUBGROUP_SIZE), "subgroupSizeControl");
    needs.feature_if(flags.contains(Flags::REQUIRE_FULL_SUBGROUPS), "computeFullSubgroups");
    needs.0
}

pub(super) fn of_stage_kind(stage: VkShaderStageFlags) -> Option<Need> {
    Some(Need::Feature(match Stages::from_raw(stage.0) {
        Stages::TESSELLATION_CONTROL | Stages::TESSELLATION_EVALUATION => "tessellationShader",
        Stages::GEOMETRY => "geometryShader",
        Stages::TASK_EXT => "taskShader",
        Stages::MESH_EXT => "meshShader",
        _ => return None,
    }))
}

pub(super) fn divisor(needs: &mut List, divisor: u32) {
    needs.feature_if(divisor != 1, "vertexAttributeInstanceRateDivisor");
    needs.feature_if(divisor == 0, "vertexAttributeInstanceRateZeroDivisor");
}

fn restart(needs: &mut List, topology: Topology) {
    let lists = [
        Topology::POINT_LIST,
        Topology::LINE_LIST,
        Topology::TRIANGLE_LIST,
        Topology::LINE_LIST_WITH_ADJACENCY,
        Topology::TRIANGLE_LIST_WITH_ADJACENCY,
    ];
    needs.feature_if(lists.contains(&topology), "primitiveTopologyListRestart");
    needs.feature_if(topology == Topology::PATCH_LIST, "primitiveTopologyPatchListRestart");
}

fn rasterisation(needs: &mut List, state: &VkPipelineRasterizationStateCreateInfo) {
    let chain = &state.next;
    needs.feature_if(state.line_width > 1.0, "wideLines");
    needs.feature_if(state.depth_bias_enable != vk::FALSE && state.depth_bias_clamp != 0.0, "depthBiasClamp");
    needs.feature_if(chain.find::<VkPipelineRasterizationDepthClipStateCreateInfoEXT>().is_some(), "depthClipEnable");
    let is_conservative = chain.find::<VkPipelineRasterizationConservativeStateCreateInfoEXT>().is_some();
    needs.extension_if(is_conservative, "VK_EXT_conservative_rasterization");
    if let Some(link) = chain.find::<VkPipelineRasterizationStateStreamCreateInfoEXT>() {
        needs.feature_if(link.rasterization_stream != 0, "geometryStreams");
    }
    if let Some(link) = chain.find::<VkPipelineRasterizationProvokingVertexStateCreateInfoEXT>() {
        let mode = vk::ProvokingVertexModeEXT::from_raw(link.provoking_vertex_mode.0.cast_signed());
        needs.feature_if(mode == vk::ProvokingVertexModeEXT::LAST_VERTEX, "provokingVertexLast");
    }
    if let Some(link) = chain.find::<VkPipelineRasterizationLineStateCreateInfo>() {
        lines(needs, link);
    }
}

fn lines(needs: &mut List, state: &VkPipelineRasterizationLineStateCreateInfo) {
    use vk::LineRasterizationModeKHR as Mode;
    let mode = Mode::from_raw(state.line_rasterization_mode.0.cast_signed());
    needs.feature_if(mode == Mode::RECTANGULAR, "rectangularLines");
    needs.feature_if(mode == Mode::BRESENHAM, "bresenhamLines");
    needs.feature_if(mode == Mode::RECTANGULAR_SMOOTH, "smoothLines");
    if state.stippled_line_enable != vk::FALSE {
        needs.feature_if(mode == Mode::RECTANGULAR || mode == Mode::DEFAULT, "stippledRectangularLines");
        needs.feature_if(mode == Mode::BRESENHAM, "stippledBresenhamLines");
        needs.feature_if(mode == Mode::RECTANGULAR_SMOOTH, "stippledSmoothLines");
    }
}

fn factors(state: &VkPipelineColorBlendAttachmentState) -> [u32; 4] {
    let colour = [state.src_color_blend_factor, state.dst_color_blend_factor];
    let alpha = [state.src_alpha_blend_factor, state.dst_alpha_blend_factor];
    [colour[0].0, colour[1].0, alpha[0].0, alpha[1].0]
}

fn has_second_source(state: &VkPipelineColorBlendAttachmentState) -> bool {
    let second_source = BlendFactor::SRC1_COLOR..=BlendFactor::ONE_MINUS_SRC1_ALPHA;
    let is_second = |factor: u32| second_source.contains(&BlendFactor::from_raw(factor.cast_signed()));
    state.blend_enable != vk::FALSE && factors(state).into_iter().any(is_second)
}

/// All of an attachment's state, in a form that can be compared.
fn words(state: &VkPipelineColorBlendAttachmentState) -> [[u32; 4]; 2] {
    [factors(state), [state.blend_enable, state.color_blend_op.0, state.alpha_blend_op.0, state.color_write_mask.0]]
}
