//! How a fragment's colours reach the targets.

use alloc::vec::Vec;

use serde::Serialize;

use crate::state::{BlendFactor, BlendOp, CompareOp, LogicOp, Traced};

/// The alpha test of GL's compatibility profile.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct AlphaTest {
    /// The fragment's alpha is on its left.
    pub function: CompareOp,
    /// From 0 to 1.
    pub reference: f32,
}

/// What all colour targets share, and each one's own.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Blending {
    /// By colour target.
    pub targets: Vec<TargetBlending>,
    /// The colour that the constant factors name.
    pub constant: Traced<[f32; 4]>,
    /// `logic_op` takes the place of blending, for targets that can have it.
    pub logic_test: Traced<bool>,
    /// How the bits are combined.
    pub logic_op: Traced<LogicOp>,
    /// sRGB targets are blended as linear, and encoded. Only GL can turn that off.
    pub srgb_writes: Traced<bool>,
    /// On GL, the driver may dither.
    pub dither: Traced<bool>,
    /// `None` where it is off.
    pub alpha_test: Traced<Option<AlphaTest>>,
}

impl Default for Blending {
    fn default() -> Self {
        Self {
            targets: Vec::new(),
            constant: Traced::implied([0.0; 4]),
            logic_test: Traced::implied(false),
            logic_op: Traced::implied(LogicOp::Copy),
            srgb_writes: Traced::implied(true),
            dither: Traced::implied(false),
            alpha_test: Traced::implied(None),
        }
    }
}

/// The blending of one colour target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct TargetBlending {
    /// Without it, colours replace those in the target.
    pub enabled: Traced<bool>,
    /// For red, green and blue.
    pub colour: Equation,
    /// For alpha.
    pub alpha: Equation,
    /// The channels that may change: red is bit 0, and alpha bit 3.
    pub write_mask: Traced<u8>,
    /// Vulkan's switch for the whole target.
    pub writes: Traced<bool>,
}

impl Default for TargetBlending {
    fn default() -> Self {
        Self {
            enabled: Traced::implied(false),
            colour: Equation::default(),
            alpha: Equation::default(),
            write_mask: Traced::implied(0xF),
            writes: Traced::implied(true),
        }
    }
}

/// Two weighted colours, and how they are combined.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Equation {
    /// The weight of the fragment's.
    pub source: Traced<BlendFactor>,
    /// The weight of the target's.
    pub destination: Traced<BlendFactor>,
    /// How they are combined.
    pub operation: Traced<BlendOp>,
}

impl Default for Equation {
    fn default() -> Self {
        Self {
            source: Traced::implied(BlendFactor::One),
            destination: Traced::implied(BlendFactor::Zero),
            operation: Traced::implied(BlendOp::Add),
        }
    }
}
