//! One edit, as a user states it.

use rdc_core::{ResourceId, state::Stage};
use serde::{Deserialize, Serialize};

use super::{Events, Source, source::base64_bytes};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Edit {
    #[serde(default, skip_serializing_if = "std::ops::Not::not", rename = "off")]
    pub is_off: bool,
    #[serde(flatten)]
    pub change: Change,
}

impl From<Change> for Edit {
    fn from(change: Change) -> Self {
        Self { is_off: false, change }
    }
}

/// Where two edits change the same thing, the later one wins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", tag = "kind", deny_unknown_fields)]
#[non_exhaustive]
pub enum Change {
    /// The draws and dispatches among `events` do not run.
    Skip { events: Events },
    /// No other draw runs that shares a target with a draw among `events`.
    Isolate { events: Events },
    /// The work that runs `shader` sees other numbers in a constant. The buffer that holds it stays as it is.
    Constant {
        shader: ResourceId,
        /// The block's name, or its slot if it has none. It is needed where two blocks have such a constant.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        block: Option<String>,
        /// The whole name of a scalar, vector or matrix, such as `lights[2].colour`.
        name: String,
        /// Row by row, as constants are shown.
        values: Vec<f64>,
        /// By default, the whole frame.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        events: Option<Events>,
    },
    /// The draws among `events` get other fixed-function state.
    State { events: Events, set: StateChange },
    /// Shaders that sample `texture` get `with` in its place.
    Texture { texture: ResourceId, with: Substitute },
    /// All work that runs `shader` runs `source` in its place.
    Shader {
        shader: ResourceId,
        /// It is needed where the shader has code for several.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        stage: Option<Stage>,
        source: Source,
    },
}

/// Each field that is `None` stays as it was captured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct StateChange {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth_test: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth_write: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth_function: Option<Comparison>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stencil_test: Option<bool>,
    /// For both faces.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stencil_function: Option<Comparison>,
    /// For both faces.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stencil_reference: Option<u8>,
    /// For every colour target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blend: Option<Blend>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cull: Option<Cull>,
    /// For every viewport.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scissor: Option<Scissor>,
    /// For every colour target. Red is bit 0, and alpha bit 3.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub write_mask: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    Never,
    Less,
    Equal,
    LessOrEqual,
    Greater,
    NotEqual,
    GreaterOrEqual,
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Blend {
    Off,
    Alpha,
    Premultiplied,
    Additive,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Cull {
    None,
    Front,
    Back,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Scissor {
    Off,
    /// Left, top, width and height, in the upright picture.
    Rectangle([u32; 4]),
}

/// What is sampled in a texture's place. Every layer, face and slice holds the same image.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Substitute {
    Checker,
    /// Each mip is one colour.
    MipColours,
    /// One texel: red, green, blue and alpha.
    Colour([u8; 4]),
    /// A PNG or a JPEG.
    File {
        /// It is only shown.
        name: String,
        #[serde(with = "base64_bytes")]
        #[cfg_attr(feature = "schema", schemars(with = "String"))]
        bytes: Vec<u8>,
    },
}
