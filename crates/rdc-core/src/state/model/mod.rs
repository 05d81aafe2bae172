//! The pipeline at one event, in the same terms for every API: all that it takes to run a draw or a dispatch.

mod arrays;
mod bindings;
mod fixed;
mod input;
mod operations;
mod origin;
mod outputs;
mod programs;
mod samplers;
mod shaders;
mod terms;
mod views;

use alloc::{rc::Rc, vec::Vec};

use serde::Serialize;

pub use self::{
    arrays::*, bindings::*, fixed::*, input::*, operations::*, origin::*, outputs::*, programs::*, samplers::*,
    shaders::*, terms::*, views::*,
};
use super::Settings;
use crate::{Finding, ResourceId, frame::Work};

/// What a draw would use, or a dispatch. Slots that hold nothing are left out.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct State {
    /// A dispatch has no vertex input, fixed function or targets.
    pub is_compute: bool,
    /// The event's own vertices or groups.
    pub work: Work,
    /// The draw's place in its multi-draw, which shaders read as the draw ID.
    pub draw_index: u32,
    /// Where a GL draw takes its size from, if that is what transform feedback recorded.
    #[serde(skip)]
    pub redrawn: Option<Redrawn>,
    /// The ID of a dispatch's first group.
    pub first_group: [u32; 3],
    /// What decides whether the work runs at all.
    pub condition: Option<Condition>,
    /// The pipeline, or GL's program. D3D11 has none.
    pub pipeline: Option<(ResourceId, Origin)>,
    /// In the order of their stages. GL can link several shaders into one stage.
    pub shaders: Vec<Shader>,
    /// `None` until a call sets one.
    pub topology: Option<(Topology, Origin)>,
    /// The index that starts a new strip.
    pub restart_index: Option<u32>,
    /// `None` if none is bound.
    pub index_buffer: Option<IndexBuffer>,
    /// Those that an attribute reads.
    pub vertex_buffers: Vec<VertexBuffer>,
    /// The vertex shader's inputs.
    pub attributes: Vec<Attribute>,
    /// What the shaders can reach, but for the elements that `arrays` holds.
    pub bindings: Vec<Binding>,
    /// The rest of each array of descriptors that is too long to list, and heaps that shaders index directly.
    pub arrays: Vec<DescriptorArray>,
    /// `bindings` is not all: there are `arrays`, or descriptors where only the GPU can find them.
    pub has_unlisted_bindings: bool,
    /// GL's slots that the program reads, and that hold nothing that it can use.
    pub unsupplied: Vec<Unsupplied>,
    /// GL's programs in use, with their uniforms.
    pub programs: Vec<Rc<Program>>,
    /// Everything between the shaders and the targets.
    pub fixed_function: Rc<FixedFunction>,
    /// `fixed_function` as named values, in the API's own words.
    #[serde(skip)]
    pub settings: Settings,
    /// The images that a draw writes.
    pub targets: Vec<Target>,
    /// The render pass that the draw is in, where the API has them.
    pub render_pass: Option<RenderPass>,
    /// Where each view of D3D12's view instancing goes. With any, only those in the pass's `view_mask` are drawn.
    pub view_locations: Vec<ViewLocation>,
    /// Transform feedback, or stream output, while it records.
    pub feedback: Option<Feedback>,
    /// The buffers of `feedback`.
    #[serde(skip)]
    pub stream_outputs: Vec<(View, Origin)>,
    /// What the draw uses and this model does not hold.
    pub omissions: Vec<Omission>,
    /// The earlier calls that could not be read. What they set is missing here.
    #[serde(skip)]
    pub faults: Rc<[Finding]>,
}

/// Conditional rendering, or predication.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Condition {
    /// The query or predicate, or the buffer that holds the value.
    pub resource: ResourceId,
    /// In a buffer, in bytes.
    pub offset: u64,
    /// The bytes of the value in a buffer, or 0 for a query.
    pub width: u8,
    /// The work runs if the value is zero, and not otherwise.
    pub runs_if_zero: bool,
    /// The call that began it.
    pub origin: Origin,
}

/// A feature that a draw uses and that its [`State`] does not describe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Omission {
    /// Vulkan's descriptors in buffers, whose bytes only the capturing driver understands.
    DescriptorBuffers,
    /// Old GL's alpha test, stipples, and smooth points and polygons.
    LegacyRasterisation,
    /// The shaders and tables of a ray tracing pipeline.
    RayTracing,
    /// A variable shading rate, or a fragment density map.
    ShadingRate,
    /// A Vulkan sampler that converts YCbCr.
    YcbcrConversion,
    /// Bindings that the arguments of D3D12's `ExecuteIndirect` change, where only the GPU knows those arguments.
    IndirectBindings,
    /// The root signature, which the capture does not hold.
    RootSignature,
    /// Vulkan's dynamic rendering renumbers its input attachments.
    RemappedAttachments,
    /// The commands of an `ExecuteIndirect` inside a D3D12 bundle, which have no events.
    BundledIndirect,
}

impl Omission {
    /// Whether the shaders may reach resources that the state does not list.
    pub fn hides_bindings(self) -> bool {
        matches!(self, Self::DescriptorBuffers | Self::IndirectBindings | Self::RootSignature)
    }
}
