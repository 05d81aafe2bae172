//! All that one invocation of a shader did.

use rdc_core::ResourceId;
use serde::{Deserialize, Serialize};

use super::{Number, Spot};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Invocation {
    /// What is `None` is that of the draw's last fragment there which passed, or else of its last.
    Fragment {
        pixel: [u32; 2],
        /// Of the target's texture. By default, the first that is attached.
        layer: Option<u32>,
        sample: Option<u32>,
        primitive: Option<u32>,
        instance: Option<u32>,
    },
    /// `vertex` is a place in the draw: a row of its mesh.
    Vertex { vertex: u32, instance: u32, view: Option<u32> },
    /// By its global ID.
    Thread([u32; 3]),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// With nothing left to a default.
    pub invocation: Invocation,
    pub shader: ResourceId,
    pub outputs: Vec<Output>,
    pub is_discarded: bool,
    /// In the order of their steps.
    pub warnings: Vec<Warning>,
    /// Why it is cut short, or may be wrong.
    pub notes: Vec<String>,
    pub listing: Listing,
    /// The names of those that steps are in.
    pub functions: Vec<String>,
    /// Each time that a line was reached, in order.
    pub steps: Vec<Step>,
    /// Each value that was named or read, in order.
    pub entries: Vec<Entry>,
}

/// The text that steps refer to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Listing {
    /// Otherwise it is decompiled.
    pub is_source: bool,
    pub files: Vec<File>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct File {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Output {
    pub name: String,
    pub value: Vec<Number>,
    /// The entry that last wrote it.
    pub entry: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Step {
    /// An index of [`Listing::files`].
    pub file: u32,
    /// From 1.
    pub line: u32,
    /// An index of [`Trace::functions`].
    pub function: u32,
    /// The calls that are under way. 0 in the entry point.
    pub depth: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Entry {
    /// An index of [`Trace::steps`].
    pub step: u32,
    pub kind: EntryKind,
    pub name: String,
    pub value: Vec<Number>,
    /// The earlier entries that its value was computed from.
    pub from: Vec<u32>,
    /// Its place in the shader, which is the same in every turn of a loop and every invocation. `None` for one that
    /// cannot be painted.
    pub site: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lookup: Option<Box<Lookup>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EntryKind {
    Variable,
    Input,
    Output,
    /// A read of a uniform, or of a block of constants.
    Constant,
    /// A read of other memory.
    Load,
    Store,
    /// A sample or a fetch. It has a `lookup`.
    Texture,
}

/// One look at a texture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Lookup {
    /// `None` if nothing is bound.
    pub texture: Option<ResourceId>,
    pub coordinates: Vec<Number>,
    /// The mip that it used, counted from the texture's largest. A fraction blends two.
    pub level: Number,
    /// What depths were compared with.
    pub reference: Option<Number>,
    /// The heaviest first.
    pub texels: Vec<Texel>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Texel {
    /// Its event is the one before the draw.
    pub spot: Spot,
    pub weight: f32,
    pub value: Vec<Number>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Warning {
    pub kind: WarningKind,
    pub text: String,
    /// An index of [`Trace::steps`].
    pub step: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WarningKind {
    NotFinite,
    NeverWritten,
    OutOfRange,
}

/// Its data is upright rows of four little-endian floats a pixel, and then a byte a pixel: 1 where it has a value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Painted {
    pub name: String,
    /// How many of the four mean something.
    pub components: u32,
    pub width: u32,
    pub height: u32,
    /// Why it may be wrong.
    #[serde(default)]
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct UsedDescriptor {
    /// The array's name in the shader.
    pub name: String,
    /// The set or the register space, and the binding or the register, as the state has them.
    pub space: u32,
    pub slot: u32,
    pub element: u32,
    /// `None` if it holds nothing, or only a sampler.
    pub resource: Option<ResourceId>,
    pub is_written: bool,
}
