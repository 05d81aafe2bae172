//! The pieces of a graphics pipeline's state. A pipeline fixes each, or names it as dynamic and leaves it to commands.

mod commands;
mod pipeline;
mod resolved;

use alloc::{collections::BTreeMap, rc::Rc, vec::Vec};

pub use self::{pipeline::PipelineSettings, resolved::Resolved};
use super::{check_slots, input::VertexInput};
use crate::{
    Problem,
    api::vulkan::{self as vk, Call, VkDynamicState as Dynamic, VkGraphicsPipelineLibraryFlagsEXT as Parts},
    state::{Origin, model},
};

pub const VERTEX_INPUT: Parts = Parts::VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT;
pub const PRE_RASTERISATION: Parts = Parts::VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
pub const FRAGMENT_SHADER: Parts = Parts::VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
pub const FRAGMENT_OUTPUT: Parts = Parts::VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;
const EITHER_SHADER_PART: Parts = Parts(PRE_RASTERISATION.0 | FRAGMENT_SHADER.0);
const EITHER_FRAGMENT_PART: Parts = Parts(FRAGMENT_SHADER.0 | FRAGMENT_OUTPUT.0);

macro_rules! settings {
    ($($parts:ident { $($setting:ident($value:ty) $(= $state:ident)?,)* })*) => {
        #[derive(Clone)]
        enum Setting {
            $($($setting($value),)*)*
        }

        impl Setting {
            /// The parts of a pipeline that can state it.
            fn parts(&self) -> Parts {
                match self {
                    $($(Self::$setting(_) => $parts,)*)*
                }
            }

            /// The dynamic state that governs it.
            fn governor(&self) -> Option<Dynamic> {
                match self {
                    $($($(Self::$setting(_) => Some(Dynamic::$state),)?)*)*
                    _ => None,
                }
            }
        }

        /// The parts of a pipeline that can name a state as dynamic.
        fn parts_of(state: Dynamic) -> Parts {
            match state {
                $($($(Dynamic::$state => $parts,)?)*)*
                _ => Parts(0),
            }
        }
    };
}

// Under the part of a pipeline that holds it: each setting, its value, and the dynamic state that governs it.
settings! {
    VERTEX_INPUT {
        VertexInput(Rc<VertexInput>) = VK_DYNAMIC_STATE_VERTEX_INPUT_EXT,
        Stride(u32) = VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE,
        Topology(vk::VkPrimitiveTopology) = VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY,
        PrimitiveRestart(bool) = VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE,
    }
    PRE_RASTERISATION {
        PatchSize(u32) = VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT,
        DomainOrigin(vk::VkTessellationDomainOrigin) = VK_DYNAMIC_STATE_TESSELLATION_DOMAIN_ORIGIN_EXT,
        ViewportCount(u32) = VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT,
        Viewport(vk::VkViewport) = VK_DYNAMIC_STATE_VIEWPORT,
        Scissor(model::Rectangle) = VK_DYNAMIC_STATE_SCISSOR,
        NegativeOneToOne(bool) = VK_DYNAMIC_STATE_DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT,
        Discard(bool) = VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE,
        Stream(u32) = VK_DYNAMIC_STATE_RASTERIZATION_STREAM_EXT,
        FillMode(vk::VkPolygonMode) = VK_DYNAMIC_STATE_POLYGON_MODE_EXT,
        CullMode(vk::VkCullModeFlags) = VK_DYNAMIC_STATE_CULL_MODE,
        FrontFace(vk::VkFrontFace) = VK_DYNAMIC_STATE_FRONT_FACE,
        DepthClamp(bool) = VK_DYNAMIC_STATE_DEPTH_CLAMP_ENABLE_EXT,
        DepthClip(bool) = VK_DYNAMIC_STATE_DEPTH_CLIP_ENABLE_EXT,
        DepthBiasEnable(bool) = VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE,
        DepthBias(model::DepthBias) = VK_DYNAMIC_STATE_DEPTH_BIAS,
        ProvokingVertex(vk::VkProvokingVertexModeEXT) = VK_DYNAMIC_STATE_PROVOKING_VERTEX_MODE_EXT,
        Conservative(vk::VkConservativeRasterizationModeEXT) = VK_DYNAMIC_STATE_CONSERVATIVE_RASTERIZATION_MODE_EXT,
        ExtraOverestimation(f32) = VK_DYNAMIC_STATE_EXTRA_PRIMITIVE_OVERESTIMATION_SIZE_EXT,
        LineMode(vk::VkLineRasterizationMode) = VK_DYNAMIC_STATE_LINE_RASTERIZATION_MODE_EXT,
        LineWidth(f32) = VK_DYNAMIC_STATE_LINE_WIDTH,
        StippleEnable(bool) = VK_DYNAMIC_STATE_LINE_STIPPLE_ENABLE_EXT,
        Stipple(model::Stipple) = VK_DYNAMIC_STATE_LINE_STIPPLE,
        DiscardRectangleCount(u32),
        DiscardRectangleMode(vk::VkDiscardRectangleModeEXT) = VK_DYNAMIC_STATE_DISCARD_RECTANGLE_MODE_EXT,
        DiscardRectangle(model::Rectangle) = VK_DYNAMIC_STATE_DISCARD_RECTANGLE_EXT,
    }
    EITHER_SHADER_PART {
        VariesShadingRate(bool) = VK_DYNAMIC_STATE_FRAGMENT_SHADING_RATE_KHR,
    }
    EITHER_FRAGMENT_PART {
        Samples(u32) = VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT,
        SampleShading(bool),
        MinSampleShading(f32),
        SampleMask(u32) = VK_DYNAMIC_STATE_SAMPLE_MASK_EXT,
        AlphaToCoverage(bool) = VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT,
        AlphaToOne(bool) = VK_DYNAMIC_STATE_ALPHA_TO_ONE_ENABLE_EXT,
        SampleLocationsEnable(bool) = VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_ENABLE_EXT,
        SampleLocations(Rc<model::SampleLocations>) = VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_EXT,
    }
    FRAGMENT_SHADER {
        DepthTest(bool) = VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE,
        DepthWrite(bool) = VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE,
        DepthFunction(vk::VkCompareOp) = VK_DYNAMIC_STATE_DEPTH_COMPARE_OP,
        BoundsTest(bool) = VK_DYNAMIC_STATE_DEPTH_BOUNDS_TEST_ENABLE,
        Bounds([f32; 2]) = VK_DYNAMIC_STATE_DEPTH_BOUNDS,
        StencilTest(bool) = VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE,
        StencilOps(StencilOps) = VK_DYNAMIC_STATE_STENCIL_OP,
        StencilReference(u32) = VK_DYNAMIC_STATE_STENCIL_REFERENCE,
        StencilReadMask(u32) = VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK,
        StencilWriteMask(u32) = VK_DYNAMIC_STATE_STENCIL_WRITE_MASK,
    }
    FRAGMENT_OUTPUT {
        LogicTest(bool) = VK_DYNAMIC_STATE_LOGIC_OP_ENABLE_EXT,
        LogicOp(vk::VkLogicOp) = VK_DYNAMIC_STATE_LOGIC_OP_EXT,
        BlendConstant([f32; 4]) = VK_DYNAMIC_STATE_BLEND_CONSTANTS,
        Blend(bool) = VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT,
        Equations(Equations) = VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT,
        WriteMask(vk::VkColorComponentFlags) = VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT,
        ColourWrite(bool) = VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT,
    }
}

/// The further dynamic state that naming one brings with it.
fn implied_by(state: Dynamic) -> Option<Dynamic> {
    match state {
        Dynamic::VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT => Some(Dynamic::VK_DYNAMIC_STATE_VIEWPORT),
        Dynamic::VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT => Some(Dynamic::VK_DYNAMIC_STATE_SCISSOR),
        Dynamic::VK_DYNAMIC_STATE_VERTEX_INPUT_EXT => Some(Dynamic::VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE),
        _ => None,
    }
}

#[derive(Clone, Copy)]
struct StencilOps {
    function: vk::VkCompareOp,
    fail: vk::VkStencilOp,
    depth_fail: vk::VkStencilOp,
    pass: vk::VkStencilOp,
}

#[derive(Clone, Copy)]
struct Equations {
    colour: Equation,
    alpha: Equation,
}

#[derive(Clone, Copy)]
struct Equation {
    source: vk::VkBlendFactor,
    destination: vk::VkBlendFactor,
    operation: vk::VkBlendOp,
}

/// A pipeline and a command state them in two structures with the same fields.
macro_rules! equations {
    ($it:ident) => {
        Setting::Equations(super::Equations {
            colour: super::Equation {
                source: $it.src_color_blend_factor,
                destination: $it.dst_color_blend_factor,
                operation: $it.color_blend_op,
            },
            alpha: super::Equation {
                source: $it.src_alpha_blend_factor,
                destination: $it.dst_alpha_blend_factor,
                operation: $it.alpha_blend_op,
            },
        })
    };
}
use equations;

#[derive(Clone)]
struct Entry {
    /// The viewport, rectangle, vertex buffer or colour target. Of stencil, the front face is 0 and the back 1.
    index: u32,
    setting: Setting,
}

/// What one call sets.
#[derive(Default)]
struct Entries(Vec<Entry>);

impl Entries {
    fn one(&mut self, setting: Setting) {
        self.at(0, setting);
    }

    fn at(&mut self, index: u32, setting: Setting) {
        self.0.push(Entry { index, setting });
    }

    /// Sets one index after another.
    fn each<T>(&mut self, first: u32, values: &[T], setting: impl Fn(&T) -> Setting) {
        (first..=u32::MAX).zip(values).for_each(|(index, value)| self.at(index, setting(value)));
    }

    /// Drops the indices that no device has.
    fn check(&mut self) -> Result<(), Problem> {
        let outcome = self.0.iter().try_for_each(|entry| check_slots(entry.index, 1));
        self.0.retain(|entry| check_slots(entry.index, 1).is_ok());
        outcome
    }
}

/// What a command buffer has set, by dynamic state and index.
#[derive(Clone, Default)]
pub struct DynamicSettings(BTreeMap<(Dynamic, u32), (Setting, Origin)>);

impl DynamicSettings {
    /// Says whether the call set anything.
    pub fn apply(&mut self, call: &Call, origin: Origin) -> Result<bool, Problem> {
        let mut entries = commands::entries(call)?;
        entries.check()?;
        let is_changed = !entries.0.is_empty();
        for Entry { index, setting } in entries.0 {
            self.0.extend(setting.governor().map(|state| ((state, index), (setting, origin))));
        }
        Ok(is_changed)
    }
}

fn rectangle(it: &vk::VkRect2D) -> model::Rectangle {
    model::Rectangle { x: it.offset.x, y: it.offset.y, width: it.extent.width, height: it.extent.height }
}

fn sample_locations(info: &vk::VkSampleLocationsInfoEXT) -> Setting {
    Setting::SampleLocations(Rc::new(model::SampleLocations {
        grid: [info.sample_location_grid_size.width, info.sample_location_grid_size.height],
        positions: info.p_sample_locations.iter().map(|it| [it.x, it.y]).collect(),
    }))
}

/// A combiner that does not keep the pipeline's rate lets a primitive or an attachment choose another.
fn shading_rate(size: &vk::VkExtent2D, combiners: &[vk::VkFragmentShadingRateCombinerOpKHR]) -> Setting {
    let keep = vk::VkFragmentShadingRateCombinerOpKHR::VK_FRAGMENT_SHADING_RATE_COMBINER_OP_KEEP_KHR;
    let is_combined = combiners.iter().take(2).any(|&combiner| combiner != keep);
    Setting::VariesShadingRate(size.width > 1 || size.height > 1 || is_combined)
}
