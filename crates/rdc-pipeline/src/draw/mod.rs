//! Draws, from vertices to targets.
//!
//! ```text
//! by chunk: assembly -> vertex_fetch -> vertex_shader -> tessellation -> geometry_shader -> feedback
//!           -> viewport -> clipper -> setup, lines, points -> bins
//! by band:  edges -> rasteriser -> depth_stencil -> queue
//!           -> interpolation -> fragment_shader -> shaded -> depth_stencil -> blend -> colour
//! ```
//!
//! Work goes in rounds. Threads first take chunks of primitives as far as the bins, which list the primitives that
//! touch each band of rows. Then each takes a band through all the round's chunks in order, and alone holds its rows.
//! Chunks and bands have fixed sizes, so nothing depends on the number of threads. A [`plan`] holds all that is worked
//! out once for a draw.

mod advanced_blend;
mod assembly;
mod binned;
mod bins;
mod blend;
mod built_ins;
mod chunk;
mod clipper;
mod colour;
mod depth_stencil;
mod edges;
mod feedback;
mod foreign;
mod fragment_shader;
mod geometry_shader;
pub mod inspect;
mod interface;
mod interpolation;
mod invocations;
mod limits;
mod lines;
mod link;
mod plan;
mod points;
mod quad;
mod quads;
mod queue;
mod rasteriser;
mod rules;
mod samples;
mod schedule;
mod setup;
mod shaded;
mod shape;
mod stencil;
pub mod tally;
mod targets;
mod tessellation;
#[cfg(test)]
mod tests;
mod vertex_fetch;
mod vertex_shader;
mod vertices;
mod viewport;
mod workers;

use std::sync::Arc;

use rdc_core::{
    Api,
    format::Format,
    frame,
    state::{FeedbackOutput, FixedFunction, Rectangle, Topology, ViewLocation},
};

use self::{interface::Interface, link::Link};
pub use self::{
    schedule::{run, run_tallied},
    workers::Workers,
};
use crate::{BufferView, Resources, machine::Program, texture::Texture};

/// A draw's shaders, compiled and linked.
pub struct Pipeline {
    /// In the order of their stages.
    pub programs: Vec<Program>,
    /// By program.
    links: Vec<Link>,
    /// By the stream that is rasterised.
    interfaces: Vec<Interface>,
}

impl Pipeline {
    /// Whether its fragment shader reads what the colour targets hold.
    pub fn fetches_targets(&self) -> bool {
        self.interfaces.iter().any(|interface| interface.fetched_targets() != 0)
    }
}

/// What, besides its shaders, decides which of a pipeline's outputs matter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Wanted {
    /// A bit for each colour output that can reach a target. On D3D, dual-source blending needs the second.
    pub colours: u8,
    /// The first output's alpha counts even with no target: for coverage, or for GL's alpha test.
    pub alpha: bool,
    /// Every output of the last vertex stage: they are recorded, or shown.
    pub all_vertex_outputs: bool,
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
    /// Another device drew the depths. A draw that is watched then takes a depth that only rounding separates from
    /// one as equal to it.
    pub has_foreign_depths: bool,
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

impl std::ops::AddAssign for Statistics {
    fn add_assign(&mut self, other: Self) {
        self.input_vertices += other.input_vertices;
        self.input_primitives += other.input_primitives;
        self.vertex_invocations += other.vertex_invocations;
        self.control_patches += other.control_patches;
        self.evaluation_invocations += other.evaluation_invocations;
        self.geometry_invocations += other.geometry_invocations;
        self.geometry_primitives += other.geometry_primitives;
        self.generated_primitives += other.generated_primitives;
        self.recorded_primitives += other.recorded_primitives;
        self.clipper_inputs += other.clipper_inputs;
        self.clipper_outputs += other.clipper_outputs;
        self.fragment_invocations += other.fragment_invocations;
        self.samples_passed += other.samples_passed;
    }
}
