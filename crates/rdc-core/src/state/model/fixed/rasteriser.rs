//! From clip space to covered samples.

use alloc::vec::Vec;

use serde::Serialize;

use crate::state::{
    ClipDepth, ClipOrigin, Conservative, CullMode, FillMode, LineMode, ProvokingVertex, Traced, Winding,
};

/// Pixels, from the first row and column of the target. On GL the first row is the lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[allow(missing_docs, reason = "the names say it")]
pub struct Rectangle {
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
}

/// Where clip space lands in the target, as the API states it. On Vulkan the height can be negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[allow(missing_docs, reason = "the names say it")]
pub struct Area {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

/// What is added to a primitive's depth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct DepthBias {
    /// In the least steps of the depth format.
    pub constant: f32,
    /// Times the primitive's greatest slope.
    pub slope: f32,
    /// The limit of the sum, or 0 for none.
    pub clamp: f32,
}

/// A pattern of gaps along lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Stipple {
    /// The pixels for each bit.
    pub factor: u32,
    /// From the lowest bit.
    pub pattern: u16,
}

/// A viewport, with its scissor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Viewport {
    /// Where clip space lands.
    pub area: Traced<Area>,
    /// The depths of the near and the far plane.
    pub depth_range: Traced<[f32; 2]>,
    /// Whether `scissor` applies. On Vulkan and D3D12 it always does.
    pub scissor_test: Traced<bool>,
    /// The pixels that may be drawn.
    pub scissor: Traced<Rectangle>,
}

impl Default for Viewport {
    fn default() -> Self {
        Self {
            area: Traced::implied(Area::default()),
            depth_range: Traced::implied([0.0, 1.0]),
            scissor_test: Traced::implied(true),
            scissor: Traced::implied(Rectangle::default()),
        }
    }
}

/// Clipping, culling, filling and depth bias.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Rasteriser {
    /// Nothing is rasterised.
    pub discard: Traced<bool>,
    /// The geometry shader's stream that is rasterised.
    pub stream: Traced<u32>,
    /// How triangles are drawn.
    pub fill_mode: Traced<FillMode>,
    /// Whether `cull_mode` applies. Only GL has this switch.
    pub culling: Traced<bool>,
    /// The faces that are dropped.
    pub cull_mode: Traced<CullMode>,
    /// How a front face winds in the upright picture.
    pub front_face: Traced<Winding>,
    /// Which edge of clip space is the viewport's first row.
    pub clip_origin: Traced<ClipOrigin>,
    /// The depths that clip space spans.
    pub clip_depth: Traced<ClipDepth>,
    /// A bit for each of the shader's clip distances that applies. Only GL can turn one off.
    pub clip_distances: Traced<u32>,
    /// Primitives are clipped at the near and far planes.
    pub depth_clip: Traced<bool>,
    /// Depths are clamped to the viewport's range.
    pub depth_clamp: Traced<bool>,
    /// `depth_bias` applies to filled triangles.
    pub biases_fills: Traced<bool>,
    /// It applies to triangles that are drawn as lines.
    pub biases_lines: Traced<bool>,
    /// It applies to triangles that are drawn as points.
    pub biases_points: Traced<bool>,
    /// What is added to depths.
    pub depth_bias: Traced<DepthBias>,
    /// The vertex that flat outputs come from.
    pub provoking_vertex: Traced<ProvokingVertex>,
    /// Whether pixels that are partly covered count.
    pub conservative: Traced<Conservative>,
    /// The pixels by which an overestimate grows each primitive further.
    pub extra_overestimation: Traced<f32>,
    /// The rule for the pixels of a line.
    pub line_mode: Traced<LineMode>,
    /// In pixels.
    pub line_width: Traced<f32>,
    /// `None` for solid lines.
    pub line_stipple: Traced<Option<Stipple>>,
    /// The shader's size counts, and not `point_size`.
    pub shader_sets_point_size: Traced<bool>,
    /// In pixels.
    pub point_size: Traced<f32>,
    /// On GL, the size below which multisampled points fade.
    pub point_fade_threshold: Traced<f32>,
    /// A point's coordinates start at its top in the upright picture.
    pub is_point_origin_upper_left: Traced<bool>,
    /// `None` where there is no such test.
    pub discard_rectangles: Traced<Option<DiscardRectangles>>,
}

impl Default for Rasteriser {
    fn default() -> Self {
        Self {
            discard: Traced::implied(false),
            stream: Traced::implied(0),
            fill_mode: Traced::implied(FillMode::Fill),
            culling: Traced::implied(true),
            cull_mode: Traced::implied(CullMode::None),
            front_face: Traced::implied(Winding::CounterClockwise),
            clip_origin: Traced::implied(ClipOrigin::NegativeY),
            clip_depth: Traced::implied(ClipDepth::ZeroToOne),
            clip_distances: Traced::implied(u32::MAX),
            depth_clip: Traced::implied(true),
            depth_clamp: Traced::implied(false),
            biases_fills: Traced::implied(false),
            biases_lines: Traced::implied(false),
            biases_points: Traced::implied(false),
            depth_bias: Traced::implied(DepthBias::default()),
            provoking_vertex: Traced::implied(ProvokingVertex::First),
            conservative: Traced::implied(Conservative::Off),
            extra_overestimation: Traced::implied(0.0),
            line_mode: Traced::implied(LineMode::Default),
            line_width: Traced::implied(1.0),
            line_stipple: Traced::implied(None),
            shader_sets_point_size: Traced::implied(false),
            point_size: Traced::implied(1.0),
            point_fade_threshold: Traced::implied(1.0),
            is_point_origin_upper_left: Traced::implied(true),
            discard_rectangles: Traced::implied(None),
        }
    }
}

/// Vulkan's rectangles that keep or drop fragments.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DiscardRectangles {
    /// Fragments inside any are kept, and not dropped.
    pub keeps_inside: bool,
    /// In the target's pixels.
    pub rectangles: Vec<Rectangle>,
}

/// GL's fixed share of samples.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Coverage {
    /// From 0 to 1.
    pub value: f32,
    /// The other samples are the ones that are kept.
    pub is_inverted: bool,
}

/// Sample positions of the program's own.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SampleLocations {
    /// The width and height, in pixels, after which they repeat.
    pub grid: [u32; 2],
    /// Inside a pixel, from 0 to 1: each sample of the grid's first pixel, then of the next in its row.
    pub positions: Vec<[f32; 2]>,
}

/// Samples and coverage.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Multisampling {
    /// GL's and D3D's switch. On D3D it only chooses how lines are drawn.
    pub enabled: Traced<bool>,
    /// How many are rasterised. `None` for as many as the targets have.
    pub samples: Traced<Option<u32>>,
    /// Fragments are shaded for single samples.
    pub sample_shading: Traced<bool>,
    /// The least share of samples that are then shaded on their own.
    pub min_sample_shading: Traced<f32>,
    /// Whether `sample_mask` applies. Only GL has this switch.
    pub mask_test: Traced<bool>,
    /// A bit for each sample that may be written.
    pub sample_mask: Traced<u32>,
    /// `None` where it is off.
    pub coverage: Traced<Option<Coverage>>,
    /// The first output's alpha decides a share of the samples.
    pub alpha_to_coverage: Traced<bool>,
    /// Its alpha then becomes 1.
    pub alpha_to_one: Traced<bool>,
    /// `None` for the standard ones.
    pub locations: Traced<Option<SampleLocations>>,
}

impl Default for Multisampling {
    fn default() -> Self {
        Self {
            enabled: Traced::implied(true),
            samples: Traced::implied(None),
            sample_shading: Traced::implied(false),
            min_sample_shading: Traced::implied(0.0),
            mask_test: Traced::implied(true),
            sample_mask: Traced::implied(u32::MAX),
            coverage: Traced::implied(None),
            alpha_to_coverage: Traced::implied(false),
            alpha_to_one: Traced::implied(false),
            locations: Traced::implied(None),
        }
    }
}
