//! Draws, from vertices to targets.

mod feedback;
mod geometry_shader;
mod limits;
mod link;
mod tessellation;
mod vertices;

use std::sync::Arc;

use rdc_core::{
    Api,
    format::Format,
    frame,
    state::{FeedbackOutput, FixedFunction, Rectangle, Topology, ViewLocation},
};
use rdc_shader::ir;

use crate::{BufferView, Resources, Result, Storage, Tick, machine::Program, texture::Texture};

/// A draw's shaders, compiled and linked.
pub struct Pipeline {
    /// In the order of their stages.
    pub programs: Vec<Program>,
}

/// What, besides its shaders, decides which of a pipeline's outputs matter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Wanted {
    /// A bit for each colour output that can reach a target.
    pub colours: u8,
    /// The first output's alpha counts even with no target: for coverage, or for GL's alpha test.
    pub alpha: bool,
    /// Every output of the last vertex stage: they are recorded, or shown.
    pub all_vertex_outputs: bool,
}

impl Pipeline {
    /// `shaders` are in the order of their stages. Each vertex input and fragment colour has a location.
    pub fn link(shaders: &[&ir::Shader], wanted: Wanted) -> Result<Self> {
        todo!()
    }
}

/// All that one draw needs but its targets.
#[derive(Clone)]
pub struct Draw {
    /// Whose rules it follows.
    pub api: Api,
    pub pipeline: Arc<Pipeline>,
    /// For each of the pipeline's programs.
    pub resources: Vec<Resources>,
    pub work: frame::Draw,
    pub draw_index: u32,
    pub topology: Topology,
    pub restart_index: Option<u32>,
    pub indices: Option<Indices>,
    /// An input that has none reads as 0, 0, 0 and 1.
    pub attributes: Vec<Attribute>,
    pub fixed_function: Arc<FixedFunction>,
    /// Vulkan's render area, or the size of a framebuffer with no targets.
    pub area: Option<Rectangle>,
    /// 0 without multiview.
    pub view_mask: u32,
    pub view_locations: Vec<ViewLocation>,
    pub feedback: Option<Feedback>,
}

#[derive(Clone)]
pub struct Indices {
    pub buffer: BufferView,
    /// In bytes.
    pub width: u8,
}

#[derive(Clone)]
pub struct Attribute {
    /// That of the vertex shader's slots which it fills.
    pub location: u32,
    pub source: AttributeSource,
}

#[derive(Clone)]
pub enum AttributeSource {
    /// `buffer` starts at the first vertex's attribute.
    Buffer {
        buffer: BufferView,
        stride: u32,
        format: Format,
        divisor: Option<u32>,
    },
    Constant(rdc_core::state::Components),
}

/// Transform feedback, or stream output. Its buffers are in the [`Storage`].
#[derive(Clone)]
pub struct Feedback {
    pub buffers: Vec<FeedbackBuffer>,
    /// Empty where the shader's slots say what is recorded.
    pub outputs: Vec<Recorded>,
    /// By slot, where the API states them.
    pub strides: Vec<u32>,
}

#[derive(Clone)]
pub struct FeedbackBuffer {
    pub slot: u32,
    pub buffer: BufferView,
    /// Four bytes: how many of `buffer`'s have been written. The draw goes on from there, and updates them.
    pub filled: BufferView,
}

/// A [`FeedbackOutput`] that threads can share.
#[derive(Clone)]
pub struct Recorded {
    pub name: Option<String>,
    pub slot: u32,
    pub stream: u32,
    pub component: u8,
    pub components: Option<u8>,
}

impl From<&FeedbackOutput> for Recorded {
    fn from(output: &FeedbackOutput) -> Self {
        let FeedbackOutput { slot, stream, component, components, .. } = *output;
        Self { name: output.name.as_deref().map(Into::into), slot, stream, component, components }
    }
}

/// What a run of draws writes. Several attachments can be parts of one texture.
#[derive(Default)]
pub struct Framebuffer {
    pub textures: Vec<Texture>,
    /// By the fragment shader's output.
    pub colour: Vec<Option<Attachment>>,
    pub depth: Option<Attachment>,
    pub stencil: Option<Attachment>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attachment {
    /// An index of [`Framebuffer::textures`].
    pub texture: usize,
    /// Of a colour: `None` for the texture's own. It is sRGB whatever a draw's `srgb_writes` says.
    pub format: Option<Format>,
    /// Of a video format.
    pub plane: u8,
    pub mip: u32,
    /// Or slices. It can reach past the texture.
    pub layers: std::ops::Range<u32>,
    pub is_read_only: bool,
}

/// What a draw did, as a GPU's pipeline statistics count it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    pub input_vertices: u64,
    pub input_primitives: u64,
    pub vertex_invocations: u64,
    pub control_patches: u64,
    pub evaluation_invocations: u64,
    pub geometry_invocations: u64,
    pub geometry_primitives: u64,
    /// Those that leave the last vertex stage.
    pub generated_primitives: u64,
    pub recorded_primitives: u64,
    pub clipper_inputs: u64,
    pub clipper_outputs: u64,
    /// Helpers are not counted.
    pub fragment_invocations: u64,
    pub samples_passed: u64,
}

/// Runs draws in order, and gives the outcome of each. One that fails costs only itself.
///
/// A draw that needs `storage` comes alone.
pub fn run(
    draws: &[Draw],
    framebuffer: &mut Framebuffer,
    storage: &mut Storage,
    tick: Tick,
) -> Vec<Result<Statistics>> {
    todo!()
}
