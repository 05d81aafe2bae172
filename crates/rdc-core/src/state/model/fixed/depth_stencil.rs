//! The depth and stencil tests.

use serde::Serialize;

use crate::state::{CompareOp, StencilOp, Traced};

/// The tests. Each passes where there is no target for it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DepthStencil {
    /// Without it, depth is not written either.
    pub depth_test: Traced<bool>,
    /// Samples that pass store their depth.
    pub depth_write: Traced<bool>,
    /// The fragment's depth is on its left.
    pub depth_function: Traced<CompareOp>,
    /// Whether `bounds` apply.
    pub bounds_test: Traced<bool>,
    /// The least and greatest stored depth at which a sample is kept.
    pub bounds: Traced<[f32; 2]>,
    /// Without it, stencil is not written either.
    pub stencil_test: Traced<bool>,
    /// For front faces, points and lines.
    pub front: StencilFace,
    /// For back faces.
    pub back: StencilFace,
}

impl Default for DepthStencil {
    fn default() -> Self {
        Self {
            depth_test: Traced::implied(false),
            depth_write: Traced::implied(false),
            depth_function: Traced::implied(CompareOp::Less),
            bounds_test: Traced::implied(false),
            bounds: Traced::implied([0.0, 1.0]),
            stencil_test: Traced::implied(false),
            front: StencilFace::default(),
            back: StencilFace::default(),
        }
    }
}

/// The stencil test of one face.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct StencilFace {
    /// The reference is on its left.
    pub function: Traced<CompareOp>,
    /// What the stored value is compared with, or replaced by.
    pub reference: Traced<u32>,
    /// The bits that are compared.
    pub read_mask: Traced<u32>,
    /// The bits that may change.
    pub write_mask: Traced<u32>,
    /// Where the stencil test fails.
    pub fail: Traced<StencilOp>,
    /// Where it passes and the depth test fails.
    pub depth_fail: Traced<StencilOp>,
    /// Where both pass.
    pub pass: Traced<StencilOp>,
}

impl Default for StencilFace {
    fn default() -> Self {
        Self {
            function: Traced::implied(CompareOp::Always),
            reference: Traced::implied(0),
            read_mask: Traced::implied(0xFF),
            write_mask: Traced::implied(0xFF),
            fail: Traced::implied(StencilOp::Keep),
            depth_fail: Traced::implied(StencilOp::Keep),
            pass: Traced::implied(StencilOp::Keep),
        }
    }
}
