//! What limits the speed of a draw, a dispatch or a pass.

use rdc_core::frame::Eid;
use serde::{Deserialize, Serialize};

use crate::counters::Summary;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Bounds {
    pub first: Eid,
    pub last: Eid,
    pub limit: Limit,
    /// The answer, with its evidence and the spread of that.
    pub sentence: String,
    /// In seconds, with the user's edits and no others.
    pub time: Summary,
    pub experiments: Vec<Experiment>,
    /// The busiest first. Empty where the hardware tells none.
    pub throughputs: Vec<Throughput>,
    /// The percentage of the time in which the GPU had work, where the hardware tells it.
    #[serde(default)]
    pub busy: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Limit {
    /// Fetching, shading and setting up geometry.
    Vertices,
    /// The instructions of the fragment or compute shader.
    Arithmetic,
    Textures,
    Blending,
    /// Rasterising, testing and writing pixels.
    Fill,
    /// The bandwidth of memory, or of its last cache.
    Memory,
    /// Clears, loads, stores, copies and waits.
    Overhead,
    /// The GPU waits for calls.
    Cpu,
    #[serde(other)]
    Unclear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Trial {
    Skip,
    TinyScissor,
    TrivialFragment,
    TinyTextures,
    NoBlending,
}

impl Trial {
    /// The change, as a noun.
    pub fn label(self) -> &'static str {
        match self {
            Self::Skip => "skipping the work",
            Self::TinyScissor => "a 1 × 1 scissor",
            Self::TrivialFragment => "a trivial fragment shader",
            Self::TinyTextures => "shrinking textures to 1 × 1",
            Self::NoBlending => "turning blending off",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Experiment {
    pub trial: Trial,
    pub saving: Option<Saving>,
    /// Why there is no saving to give.
    pub absent: Option<String>,
}

/// As shares of the time, from 0 to 1. It is negative where the change costs time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Saving {
    pub median: f64,
    /// The true median lies in it, at least 95 times in 100.
    pub interval: [f64; 2],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Throughput {
    /// The counter's.
    pub name: String,
    /// Of the unit's peak.
    pub percent: f64,
    /// What it is a sign of, when it is high.
    pub limit: Limit,
}
