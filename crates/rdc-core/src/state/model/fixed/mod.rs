//! Everything between the shaders and the targets. Each value holds for every API: one that an API lacks is implied.

mod blending;
mod depth_stencil;
mod rasteriser;

use alloc::vec::Vec;

use serde::Serialize;

pub use self::{blending::*, depth_stencil::*, rasteriser::*};
use super::Traced;

/// The fixed-function state of a draw.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FixedFunction {
    /// Whether an index can start a new strip. [`State::restart_index`](super::State::restart_index) says which.
    pub primitive_restart: Traced<bool>,
    /// Patches, and their levels.
    pub tessellation: Tessellation,
    /// By index. On GL, an index past the last is the same as the first.
    pub viewports: Vec<Viewport>,
    /// Clipping, culling, filling and depth bias.
    pub rasteriser: Rasteriser,
    /// Samples and coverage.
    pub multisampling: Multisampling,
    /// The depth and stencil tests.
    pub depth_stencil: DepthStencil,
    /// How colours reach the targets.
    pub blending: Blending,
    /// What `glClear` writes.
    pub clear_values: ClearValues,
}

/// What the tessellator is told from outside the shaders.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Tessellation {
    /// The vertices in a patch.
    pub patch_size: Traced<u32>,
    /// On GL, the levels of a program with no control shader.
    pub inner_levels: Traced<[f32; 2]>,
    /// The same, for the edges.
    pub outer_levels: Traced<[f32; 4]>,
    /// The domain's origin is at the lower left, as on GL, and not the upper left.
    pub is_domain_lower_left: Traced<bool>,
}

impl Default for Tessellation {
    fn default() -> Self {
        Self {
            patch_size: Traced::implied(0),
            inner_levels: Traced::implied([1.0; 2]),
            outer_levels: Traced::implied([1.0; 4]),
            is_domain_lower_left: Traced::implied(false),
        }
    }
}

/// GL's clear values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ClearValues {
    /// Red, green, blue and alpha.
    pub colour: Traced<[f32; 4]>,
    /// From 0 to 1.
    pub depth: Traced<f32>,
    /// Only its low 8 bits count.
    pub stencil: Traced<i32>,
}

impl Default for ClearValues {
    fn default() -> Self {
        Self { colour: Traced::implied([0.0; 4]), depth: Traced::implied(1.0), stencil: Traced::implied(0) }
    }
}
