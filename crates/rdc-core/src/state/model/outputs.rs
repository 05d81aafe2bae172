//! What a draw writes: its targets, and the buffers that record its vertices.

use alloc::{rc::Rc, vec::Vec};

use serde::Serialize;

use super::{Origin, Rectangle, View};
use crate::ResourceId;

/// The part that a [`Target`] plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Attachment {
    /// By the fragment shader's output.
    Colour(u32),
    /// With its stencil, if that is the same image.
    Depth,
    /// A stencil image that is not the depth's.
    Stencil,
    /// Where a colour target is resolved to.
    Resolve(u32),
    /// Where the depth target is resolved to.
    DepthResolve,
}

/// An image that draws write to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Target {
    /// The part that it plays.
    pub attachment: Attachment,
    /// The image, with its mip and layer.
    pub view: View,
    /// Its view or layout forbids writing depth.
    pub is_depth_read_only: bool,
    /// Its view or layout forbids writing stencil.
    pub is_stencil_read_only: bool,
    /// The call that bound it.
    pub origin: Origin,
}

impl Target {
    pub(crate) fn new(attachment: Attachment, view: View, origin: Origin) -> Self {
        Self { attachment, view, is_depth_read_only: false, is_stencil_read_only: false, origin }
    }
}

/// What a render pass, dynamic rendering or a GL framebuffer says besides its targets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RenderPass {
    /// Vulkan's render pass object, or null.
    pub id: ResourceId,
    /// Null where there is no such object.
    pub framebuffer: ResourceId,
    /// From 0.
    pub subpass: u32,
    /// Vulkan's render area, or the default size of a GL framebuffer with no attachments.
    pub area: Option<Rectangle>,
    /// The layers that multiview draws to, or 0 without multiview.
    pub view_mask: u32,
    /// The call that began or bound it.
    pub origin: Origin,
}

/// What one view adds to the viewport and the layer that its shaders choose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ViewLocation {
    /// An index of [`FixedFunction::viewports`](super::FixedFunction::viewports).
    pub viewport: u32,
    /// Of the targets.
    pub layer: u32,
}

/// Transform feedback, or stream output.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Feedback {
    /// By slot.
    pub buffers: Vec<FeedbackBuffer>,
    /// What is recorded, in order. Empty where the shader itself declares it.
    pub outputs: Rc<[FeedbackOutput]>,
    /// By slot, where the API states them.
    pub strides: Rc<[u32]>,
}

/// A buffer that records vertices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FeedbackBuffer {
    /// What a [`FeedbackOutput`] calls it.
    pub slot: u32,
    /// The bytes that may be written. Its `counter` is where Vulkan and D3D12 keep how many have been.
    pub view: View,
    /// Recording goes on from where it last stopped, and not from the view's start.
    pub appends: bool,
    /// The call that bound it.
    pub origin: Origin,
}

/// An output of the last vertex stage that is recorded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FeedbackOutput {
    /// GL's varying, or D3D's semantic with its index. `None` leaves a gap.
    pub name: Option<Rc<str>>,
    /// That of its [`FeedbackBuffer`].
    pub slot: u32,
    /// The geometry shader's stream.
    pub stream: u32,
    /// The first that is recorded.
    pub component: u8,
    /// How many. `None` for the whole output.
    pub components: Option<u8>,
}
