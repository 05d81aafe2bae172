//! View objects: a part of a texture or buffer, and how it is read.

use serde::{Deserialize, Serialize};

use crate::{ResourceId, format::Format};

/// A part of a texture or buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct View {
    /// The texture or buffer.
    pub resource: ResourceId,
    /// `None` where it is the resource's own.
    pub format: Option<Format>,
    /// 0 is the largest.
    pub first_mip: u32,
    /// How many, from the first.
    pub mips: u32,
    /// Cube faces and the slices of a 3D target count as layers.
    pub first_layer: u32,
    /// How many, from the first.
    pub layers: u32,
    /// In a buffer, in bytes.
    pub offset: u64,
    /// In a buffer, in bytes.
    pub size: u64,
    /// `None` for a buffer, and where it is the texture's own.
    #[serde(default)]
    pub dimension: Option<Dimension>,
    /// The part of each texel that is seen.
    #[serde(default)]
    pub aspect: Aspect,
    /// Where a shader's channels come from.
    #[serde(default)]
    pub swizzle: Swizzle,
}

/// How a view addresses its texture. Whether it is multisampled is the texture's matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are the APIs' own")]
pub enum Dimension {
    D1,
    D1Array,
    D2,
    D2Array,
    D3,
    Cube,
    CubeArray,
    /// GL's 2D texture whose coordinates count texels.
    Rectangle,
}

/// A part of each texel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Aspect {
    /// A colour, or depth and stencil together.
    #[default]
    All,
    /// Depth alone.
    Depth,
    /// Stencil alone.
    Stencil,
    /// One plane of a YCbCr image, from 0.
    Plane(u8),
}

/// The sources of a shader's red, green, blue and alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Swizzle(pub [SwizzleSource; 4]);

impl Default for Swizzle {
    fn default() -> Self {
        Self([SwizzleSource::Red, SwizzleSource::Green, SwizzleSource::Blue, SwizzleSource::Alpha])
    }
}

/// A channel of the texel, or a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "the names are the APIs' own")]
pub enum SwizzleSource {
    Red,
    Green,
    Blue,
    Alpha,
    Zero,
    One,
}
