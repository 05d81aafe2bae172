//! The states that a pipeline can either fix or leave to a command, where not every device has that command.

use ash::vk::{DynamicState as State, GraphicsPipelineLibraryFlagsEXT as Part};
use rdc_core::api::vulkan::Layout::{self, *};

use crate::driver::Need::{self, Extension, Feature};

const INPUT: Part = Part::VERTEX_INPUT_INTERFACE;
const GEOMETRY: Part = Part::PRE_RASTERIZATION_SHADERS;
const FRAGMENT: Part = Part::FRAGMENT_SHADER;
const OUTPUT: Part = Part::FRAGMENT_OUTPUT_INTERFACE;

const EXTENDED: Need = Extension("VK_EXT_extended_dynamic_state");
const EXTENDED_2: Need = Extension("VK_EXT_extended_dynamic_state2");

pub struct OptionalState {
    pub state: State,
    /// The command that sets it.
    pub call: Layout,
    /// The pipeline library that has a say in it.
    pub part: Part,
    /// What a device must have for the command.
    pub need: Need,
}

const fn row(state: State, call: Layout, part: Part, need: Need) -> OptionalState {
    OptionalState { state, call, part, need }
}

#[rustfmt::skip]
pub const OPTIONAL_STATES: &[OptionalState] = &[
    row(State::CULL_MODE, VkCmdSetCullMode, GEOMETRY, EXTENDED),
    row(State::DEPTH_BOUNDS_TEST_ENABLE, VkCmdSetDepthBoundsTestEnable, FRAGMENT, EXTENDED),
    row(State::DEPTH_COMPARE_OP, VkCmdSetDepthCompareOp, FRAGMENT, EXTENDED),
    row(State::DEPTH_TEST_ENABLE, VkCmdSetDepthTestEnable, FRAGMENT, EXTENDED),
    row(State::DEPTH_WRITE_ENABLE, VkCmdSetDepthWriteEnable, FRAGMENT, EXTENDED),
    row(State::FRONT_FACE, VkCmdSetFrontFace, GEOMETRY, EXTENDED),
    row(State::PRIMITIVE_TOPOLOGY, VkCmdSetPrimitiveTopology, INPUT, EXTENDED),
    row(State::SCISSOR_WITH_COUNT, VkCmdSetScissorWithCount, GEOMETRY, EXTENDED),
    row(State::STENCIL_OP, VkCmdSetStencilOp, FRAGMENT, EXTENDED),
    row(State::STENCIL_TEST_ENABLE, VkCmdSetStencilTestEnable, FRAGMENT, EXTENDED),
    row(State::VERTEX_INPUT_BINDING_STRIDE, VkCmdBindVertexBuffers2, INPUT, EXTENDED),
    row(State::VIEWPORT_WITH_COUNT, VkCmdSetViewportWithCount, GEOMETRY, EXTENDED),

    row(State::DEPTH_BIAS_ENABLE, VkCmdSetDepthBiasEnable, GEOMETRY, EXTENDED_2),
    row(State::PRIMITIVE_RESTART_ENABLE, VkCmdSetPrimitiveRestartEnable, INPUT, EXTENDED_2),
    row(State::RASTERIZER_DISCARD_ENABLE, VkCmdSetRasterizerDiscardEnable, GEOMETRY, EXTENDED_2),
    row(State::LOGIC_OP_EXT, VkCmdSetLogicOpEXT, OUTPUT, Feature("extendedDynamicState2LogicOp")),
    row(State::PATCH_CONTROL_POINTS_EXT, VkCmdSetPatchControlPointsEXT, GEOMETRY,
        Feature("extendedDynamicState2PatchControlPoints")),

    row(State::COLOR_WRITE_ENABLE_EXT, VkCmdSetColorWriteEnableEXT, OUTPUT, Feature("colorWriteEnable")),
    row(State::LINE_STIPPLE_KHR, VkCmdSetLineStipple, GEOMETRY, Extension("VK_KHR_line_rasterization")),
    row(State::VERTEX_INPUT_EXT, VkCmdSetVertexInputEXT, INPUT, Feature("vertexInputDynamicState")),

    row(State::ALPHA_TO_COVERAGE_ENABLE_EXT, VkCmdSetAlphaToCoverageEnableEXT, OUTPUT,
        Feature("extendedDynamicState3AlphaToCoverageEnable")),
    row(State::ALPHA_TO_ONE_ENABLE_EXT, VkCmdSetAlphaToOneEnableEXT, OUTPUT,
        Feature("extendedDynamicState3AlphaToOneEnable")),
    row(State::COLOR_BLEND_ENABLE_EXT, VkCmdSetColorBlendEnableEXT, OUTPUT,
        Feature("extendedDynamicState3ColorBlendEnable")),
    row(State::COLOR_BLEND_EQUATION_EXT, VkCmdSetColorBlendEquationEXT, OUTPUT,
        Feature("extendedDynamicState3ColorBlendEquation")),
    row(State::COLOR_WRITE_MASK_EXT, VkCmdSetColorWriteMaskEXT, OUTPUT,
        Feature("extendedDynamicState3ColorWriteMask")),
    row(State::CONSERVATIVE_RASTERIZATION_MODE_EXT, VkCmdSetConservativeRasterizationModeEXT, GEOMETRY,
        Feature("extendedDynamicState3ConservativeRasterizationMode")),
    row(State::DEPTH_CLAMP_ENABLE_EXT, VkCmdSetDepthClampEnableEXT, GEOMETRY,
        Feature("extendedDynamicState3DepthClampEnable")),
    row(State::DEPTH_CLIP_ENABLE_EXT, VkCmdSetDepthClipEnableEXT, GEOMETRY,
        Feature("extendedDynamicState3DepthClipEnable")),
    row(State::DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT, VkCmdSetDepthClipNegativeOneToOneEXT, GEOMETRY,
        Feature("extendedDynamicState3DepthClipNegativeOneToOne")),
    row(State::EXTRA_PRIMITIVE_OVERESTIMATION_SIZE_EXT, VkCmdSetExtraPrimitiveOverestimationSizeEXT, GEOMETRY,
        Feature("extendedDynamicState3ExtraPrimitiveOverestimationSize")),
    row(State::LINE_RASTERIZATION_MODE_EXT, VkCmdSetLineRasterizationModeEXT, GEOMETRY,
        Feature("extendedDynamicState3LineRasterizationMode")),
    row(State::LINE_STIPPLE_ENABLE_EXT, VkCmdSetLineStippleEnableEXT, GEOMETRY,
        Feature("extendedDynamicState3LineStippleEnable")),
    row(State::LOGIC_OP_ENABLE_EXT, VkCmdSetLogicOpEnableEXT, OUTPUT,
        Feature("extendedDynamicState3LogicOpEnable")),
    row(State::POLYGON_MODE_EXT, VkCmdSetPolygonModeEXT, GEOMETRY,
        Feature("extendedDynamicState3PolygonMode")),
    row(State::PROVOKING_VERTEX_MODE_EXT, VkCmdSetProvokingVertexModeEXT, GEOMETRY,
        Feature("extendedDynamicState3ProvokingVertexMode")),
    row(State::RASTERIZATION_SAMPLES_EXT, VkCmdSetRasterizationSamplesEXT, OUTPUT,
        Feature("extendedDynamicState3RasterizationSamples")),
    row(State::RASTERIZATION_STREAM_EXT, VkCmdSetRasterizationStreamEXT, GEOMETRY,
        Feature("extendedDynamicState3RasterizationStream")),
    row(State::SAMPLE_LOCATIONS_ENABLE_EXT, VkCmdSetSampleLocationsEnableEXT, OUTPUT,
        Feature("extendedDynamicState3SampleLocationsEnable")),
    row(State::SAMPLE_MASK_EXT, VkCmdSetSampleMaskEXT, OUTPUT,
        Feature("extendedDynamicState3SampleMask")),
    row(State::TESSELLATION_DOMAIN_ORIGIN_EXT, VkCmdSetTessellationDomainOriginEXT, GEOMETRY,
        Feature("extendedDynamicState3TessellationDomainOrigin")),
];

impl OptionalState {
    pub fn set_by(call: Layout) -> Option<&'static Self> {
        OPTIONAL_STATES.iter().find(|row| row.call == call)
    }
}

/// The library that has a say in an optional state, or in one that an edit can set.
pub fn part_with(state: State) -> Part {
    match OPTIONAL_STATES.iter().find(|row| row.state == state) {
        Some(row) => row.part,
        None if state == State::SCISSOR => GEOMETRY,
        None => FRAGMENT,
    }
}
