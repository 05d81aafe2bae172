//! What touched a pixel, and where its value came from.

use std::fmt;

use rdc_core::frame::Eid;
use serde::{Deserialize, Serialize};

use super::{Number, Spot};
use crate::Aspect;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct History {
    pub spot: Spot,
    /// How many each pixel of the image has.
    pub samples: u32,
    /// In order.
    pub touches: Vec<Touch>,
    /// What the user should know of the list as a whole.
    pub notes: Vec<String>,
}

impl History {
    /// The touch whose work is seen in the pixel: the last that changed it, or else the last that passed. One that only
    /// adds a little light to it does not count.
    pub fn visible(&self) -> Option<&Touch> {
        let mut passed = self.touches.iter().rev().filter(|touch| touch.passed || touch.gpu_after.is_some());
        let is_seen = |touch: &&Touch| match touch.kind {
            TouchKind::Fragment => touch.before.differs(touch.result(), self.spot.image.aspect) && !touch.adds_little(),
            // A clear of a depth and stencil image can leave either alone.
            TouchKind::Clear
                if touch.after.depth.is_some() && touch.after.stencil.is_some() && touch.after.colour.is_none() =>
            {
                touch.before.differs(touch.result(), self.spot.image.aspect)
            }
            _ => true,
        };
        passed.clone().find(is_seen).or_else(|| passed.next())
    }
}

/// One fragment, or one event that has none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Touch {
    pub eid: Eid,
    pub kind: TouchKind,
    /// The ID of the primitive that the draw assembled, counted from 0 in each instance.
    pub primitive: Option<u32>,
    /// Counted from 0 in the draw.
    pub instance: Option<u32>,
    pub is_front: Option<bool>,
    /// Blending keeps all that the pixel held, and adds to it.
    pub is_additive: bool,
    /// Those that it stands for, if the image is multisampled.
    pub samples: Vec<u32>,
    pub passed: bool,
    pub rejection: Option<Rejection>,
    /// What the fragment shader gave, with the fragment's depth.
    pub output: Option<Contents>,
    pub before: Contents,
    pub after: Contents,
    /// What the GPU left after this event, where that differs from `after` by more than rounding.
    pub gpu_after: Option<Contents>,
    /// What a copy, a blit, a resolve or a mip read for this pixel.
    pub source: Option<Spot>,
    /// Why it cannot be explained, or may be wrong.
    pub note: Option<String>,
}

impl Touch {
    /// The pixel as the replay device left it.
    pub fn result(&self) -> &Contents {
        self.gpu_after.as_ref().unwrap_or(&self.after)
    }

    fn adds_little(&self) -> bool {
        let light = |contents: &Contents| contents.colour.iter().flatten().take(3).map(|it| it.to_f64()).sum::<f64>();
        self.is_additive && light(self.result()) < 1.5 * light(&self.before)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TouchKind {
    Fragment,
    Clear,
    Upload,
    Copy,
    Blit,
    Resolve,
    Mips,
    /// A dispatch or a draw changed it through a storage image.
    Store,
    /// Only its values are known. The note says why.
    #[default]
    #[serde(other)]
    Unexplained,
}

impl TouchKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Fragment => "fragment",
            Self::Clear => "clear",
            Self::Upload => "upload",
            Self::Copy => "copy",
            Self::Blit => "blit",
            Self::Resolve => "resolve",
            Self::Mips => "mip generation",
            Self::Store => "shader store",
            Self::Unexplained => "unexplained",
        }
    }
}

/// One sample. A colour is as it is stored, so sRGB is not decoded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Contents {
    /// Red, green, blue and alpha, as far as the format has them.
    pub colour: Option<Vec<Number>>,
    pub depth: Option<Number>,
    pub stencil: Option<u8>,
}

impl Contents {
    /// Whether two differ in what a picture of an aspect shows.
    pub fn differs(&self, other: &Self, aspect: Aspect) -> bool {
        match aspect {
            Aspect::Stencil => self.stencil != other.stencil,
            Aspect::Colour if self.colour.is_some() => self.colour != other.colour,
            _ => self.depth != other.depth,
        }
    }
}

/// With a precision, numbers have at most so many significant digits.
impl fmt::Display for Contents {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let digits = out.precision();
        let spell = |number: &Number| digits.map_or_else(|| number.to_string(), |digits| format!("{number:.digits$}"));
        let colour = self.colour.as_ref().map(|colour| colour.iter().map(spell).collect::<Vec<_>>().join(" "));
        let depth = self.depth.map(|depth| format!("depth {depth}"));
        let stencil = self.stencil.map(|stencil| format!("stencil {stencil}"));
        out.write_str(&[colour, depth, stencil].into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

/// The first test that a fragment failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Rejection {
    pub test: Test,
    pub comparison: Option<Comparison>,
}

impl fmt::Display for Rejection {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.test.label())?;
        let Some(Comparison { left, operator, right }) = &self.comparison else { return Ok(()) };
        write!(out, ": {left} {operator} {right} is false")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Test {
    RasteriserDiscard,
    Culling,
    Scissor,
    SampleMask,
    /// By the near or the far plane, or by a clip distance.
    Clipping,
    Discard,
    Alpha,
    /// The shader's sample mask, or alpha to coverage.
    Coverage,
    DepthBounds,
    Stencil,
    Depth,
}

impl Test {
    pub fn label(self) -> &'static str {
        match self {
            Self::RasteriserDiscard => "rasterisation is off",
            Self::Culling => "its face is culled",
            Self::Scissor => "outside the scissor",
            Self::SampleMask => "not in the sample mask",
            Self::Clipping => "clipped by depth or a clip distance",
            Self::Discard => "the shader discards it",
            Self::Alpha => "alpha test",
            Self::Coverage => "the shader's mask or alpha drops the sample",
            Self::DepthBounds => "depth bounds test",
            Self::Stencil => "stencil test",
            Self::Depth => "depth test",
        }
    }
}

/// What had to hold. For depth and stencil, `left` is the fragment's value and `right` the stored one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Comparison {
    pub left: Number,
    /// `<`, `<=`, `==`, `!=`, `>=`, `>` or `never`.
    pub operator: String,
    pub right: Number,
}

/// A step on the way from a pixel back to what made it. Each after the first is at a texel that the one before read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Hop {
    pub spot: Spot,
    /// What is seen there. `None` if the pixel is as the frame began.
    pub touch: Option<Touch>,
    /// The texels that it read of images which the frame had written, the likeliest origin first.
    pub reads: Vec<Spot>,
}
