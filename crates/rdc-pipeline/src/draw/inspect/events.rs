//! What an inspection reports.

use rdc_shader::Stage;

use crate::draw::Fate;

/// The assembled primitive that something comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    pub view: u32,
    pub instance: u32,
    pub primitive: u32,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A primitive leaves a stage. Each of its vertices has a word for each of the stage's outputs.
    Shaded {
        origin: Origin,
        stage: Stage,
        vertices: Vec<Vec<u32>>,
    },
    /// A primitive of the last vertex stage has been set up. It is missed if it lies outside the focus's pixels.
    SetUp {
        origin: Origin,
        fate: Fate,
    },
    Fragment(Fragment),
}

/// One covered sample.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fragment {
    pub origin: Origin,
    pub pixel: [u32; 2],
    pub layer: u32,
    pub sample: u32,
    pub is_front: bool,
    /// A word for each of the fragment shader's outputs.
    pub outputs: Vec<u32>,
    /// The shader's, or else the primitive's.
    pub depth: f32,
    /// `None` if it passed.
    pub rejection: Option<Rejection>,
    pub before: Stored,
    pub after: Stored,
}

/// The first step that dropped a fragment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rejection {
    Discard,
    AlphaTest,
    /// The shader's sample mask, or alpha to coverage.
    Coverage,
    DepthBounds,
    Stencil,
    Depth,
}

/// What the targets hold at one sample.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stored {
    /// By target, as the draw's shader would read them.
    pub colours: Vec<Option<[u32; 4]>>,
    pub depth: Option<f32>,
    pub stencil: Option<u8>,
}
