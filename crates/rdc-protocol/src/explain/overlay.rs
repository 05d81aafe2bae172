//! Pictures that say something of each pixel of a target.

use serde::{Deserialize, Serialize};

use crate::Subresource;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum OverlayKind {
    Outline,
    Wireframe,
    Changed,
    Depth,
    Stencil,
    Culling,
    Viewport,
    Nan,
    Range,
    TriangleSize,
    Overdraw,
    PassOverdraw,
    QuadOverdraw,
    PassQuadOverdraw,
    /// It needs times, which [`Command::Cost`](super::Command::Cost) brings.
    Cost,
}

impl OverlayKind {
    pub const ALL: &[Self] = &[
        Self::Outline,
        Self::Wireframe,
        Self::Changed,
        Self::Depth,
        Self::Stencil,
        Self::Culling,
        Self::Viewport,
        Self::Nan,
        Self::Range,
        Self::TriangleSize,
        Self::Overdraw,
        Self::PassOverdraw,
        Self::QuadOverdraw,
        Self::PassQuadOverdraw,
        Self::Cost,
    ];

    /// As JSON and the command line spell it.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    pub fn label(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Outline => ("outline", "Outline of the draw"),
            Self::Wireframe => ("wireframe", "Wireframe"),
            Self::Changed => ("changed", "Changed pixels"),
            Self::Depth => ("depth", "Depth test"),
            Self::Stencil => ("stencil", "Stencil test"),
            Self::Culling => ("culling", "Culling"),
            Self::Viewport => ("viewport", "Viewport and scissor"),
            Self::Nan => ("nan", "NaN and infinity"),
            Self::Range => ("range", "Values outside 0 to 1"),
            Self::TriangleSize => ("triangle-size", "Triangle size"),
            Self::Overdraw => ("overdraw", "Overdraw of the draw"),
            Self::PassOverdraw => ("pass-overdraw", "Overdraw of the pass"),
            Self::QuadOverdraw => ("quad-overdraw", "Quad overdraw of the draw"),
            Self::PassQuadOverdraw => ("pass-quad-overdraw", "Quad overdraw of the pass"),
            Self::Cost => ("cost", "Measured GPU time"),
        }
    }
}

/// Its data has a byte for each pixel, in upright rows: an index of `legend` from 1, or 0 where it says nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Overlay {
    pub kind: OverlayKind,
    pub image: Subresource,
    pub width: u32,
    pub height: u32,
    pub legend: Vec<Class>,
    /// What is laid over the pixels that have no class, so that the others stand out.
    pub veil: [u8; 4],
    /// Why it is empty, or may be wrong.
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Class {
    pub label: String,
    /// sRGB, with an alpha that is not premultiplied.
    pub colour: [u8; 4],
    pub pixels: u64,
}

impl Overlay {
    /// The colour that is laid over a pixel of a class.
    pub fn colour(&self, class: u8) -> [u8; 4] {
        let listed = usize::from(class).checked_sub(1).and_then(|index| self.legend.get(index));
        listed.map_or(self.veil, |class| class.colour)
    }

    /// Lays it over an upright picture of the same size, which becomes opaque.
    pub fn lay_over(&self, classes: &[u8], rgba: &mut [u8]) {
        for (pixel, &class) in rgba.as_chunks_mut::<4>().0.iter_mut().zip(classes) {
            let over = self.colour(class).map(u16::from);
            let mix =
                |channel: usize| ((over[channel] * over[3] + u16::from(pixel[channel]) * (255 - over[3])) / 255) as u8;
            *pixel = [mix(0), mix(1), mix(2), 255];
        }
    }
}
