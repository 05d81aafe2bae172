//! Edits as a device takes them: checked against the frame, compiled, and with every name looked up.

use std::{collections::BTreeMap, rc::Rc};

use rdc_core::{
    ResourceId,
    frame::Eid,
    state::{BlendFactor, Class, CompareOp, CullMode, Rectangle, Stage, Stages},
};
use rdc_protocol::edits::{Diagnostic, Events};
use rdc_views::shader::Language;

use crate::Fault;

/// The default changes nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Patches {
    /// Each is a draw or a dispatch of the settled frame.
    pub events: BTreeMap<Eid, Patch>,
    /// What is sampled in place of a texture, through any view of it. Draws into it and copies of it are as before.
    /// Each such texture has one sample, and colours that shaders read as floats.
    pub textures: BTreeMap<ResourceId, Rc<StandIn>>,
    /// By a shader's resource and stage, as the draw model has them.
    pub shaders: BTreeMap<(ResourceId, Stage), Rc<Code>>,
    /// The work that runs each of `shaders`.
    pub shader_users: BTreeMap<(ResourceId, Stage), Events>,
}

/// It lasts for its one event.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Patch {
    pub is_skipped: bool,
    pub overrides: Overrides,
    /// In order.
    pub constants: Vec<ConstantPatch>,
}

/// Each field that is `None` stays as it was captured. The others hold for both faces, and every target and viewport.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overrides {
    pub depth_test: Option<bool>,
    pub depth_write: Option<bool>,
    pub depth_function: Option<CompareOp>,
    pub stencil_test: Option<bool>,
    pub stencil_function: Option<CompareOp>,
    pub stencil_reference: Option<u32>,
    pub blending: Option<Blending>,
    pub cull_mode: Option<CullMode>,
    /// In the API's own coordinates, and within the targets and the render area.
    pub scissor: Option<Rectangle>,
    pub write_mask: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blending {
    Off,
    /// The weighted colours are added. Each pair is the source's factor, and the destination's.
    Add {
        colour: [BlendFactor; 2],
        alpha: [BlendFactor; 2],
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum ConstantPatch {
    /// The event reads a copy of what a slot holds, with some bytes changed.
    Bytes {
        slot: Slot,
        /// From the start of the bound range. The bytes end within that.
        offset: u64,
        bytes: Vec<u8>,
    },
    /// A GL uniform outside any block, under the location that it has in the capture.
    Uniform {
        program: ResourceId,
        location: i32,
        /// Column by column.
        values: Rc<[f64]>,
    },
}

/// Identifies one of a state's bindings: a uniform buffer, or push or root constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub class: Class,
    pub stages: Stages,
    pub space: u32,
    pub slot: u32,
    pub element: u32,
}

/// The image of every layer, face and slice of a substitute texture. A 1D texture takes each mip's first row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StandIn {
    pub width: u32,
    pub height: u32,
    /// Down to one texel. Each is RGBA with 8 bits to a channel, in tight rows as the API stores them.
    pub mips: Vec<Vec<u8>>,
    pub is_srgb: bool,
}

/// Code that the device runs as it is: GLSL on GL, SPIR-V on Vulkan and on GL, and DXBC or DXIL on D3D.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code {
    pub language: Language,
    pub bytes: Vec<u8>,
    /// Where the language names one.
    pub entry_point: Option<Rc<str>>,
}

/// Why a device does not take some patches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub culprit: Option<Culprit>,
    pub fault: Fault,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Culprit {
    Event(Eid),
    Texture(ResourceId),
    Shader(ResourceId, Stage),
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        Self { culprit: None, fault, diagnostics: Vec::new() }
    }
}
