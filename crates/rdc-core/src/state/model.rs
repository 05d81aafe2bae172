//! The pipeline at one event, in the same terms for every API.

use alloc::{collections::BTreeMap, rc::Rc, vec::Vec};

use serde::{Deserialize, Serialize};

use super::Settings;
use crate::{Api, ResourceId, api::gl::GLenum, contents::Contents, format::Format, frame::Eid};

/// The call that set a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// 0 for a call before the frame.
    pub eid: Eid,
    /// The index of its chunk.
    pub chunk: u32,
}

/// What a draw would use, or a dispatch. Slots that hold nothing are left out.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct State {
    /// A dispatch has no vertex input, settings or targets.
    pub is_compute: bool,
    /// The pipeline, or GL's program. D3D11 has none.
    pub pipeline: Option<(ResourceId, Origin)>,
    /// In the order of their stages.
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
    /// What the shaders can reach.
    pub bindings: Vec<Binding>,
    /// An array of descriptors was too long to list whole, or they are where only the GPU can find them.
    pub has_unlisted_bindings: bool,
    /// GL's programs in use, with their uniforms.
    pub programs: Vec<Rc<Program>>,
    /// The fixed-function state.
    pub settings: Settings,
    /// The images that a draw writes.
    pub targets: Vec<Target>,
    /// Transform feedback, or stream output.
    pub stream_outputs: Vec<(View, Origin)>,
}

/// A programmable stage of the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are the APIs' own")]
pub enum Stage {
    Vertex,
    TessControl,
    TessEvaluation,
    Geometry,
    Task,
    Mesh,
    Fragment,
    Compute,
}

impl Stage {
    /// In an API's own terms.
    pub fn name_in(self, api: Api) -> &'static str {
        match (api, self) {
            (Api::D3d11 | Api::D3d12, Self::TessControl) => "Hull",
            (Api::D3d11 | Api::D3d12, Self::TessEvaluation) => "Domain",
            (Api::D3d11 | Api::D3d12, Self::Task) => "Amplification",
            (Api::D3d11 | Api::D3d12, Self::Fragment) => "Pixel",
            _ => self.name(),
        }
    }

    /// As people write it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Vertex => "Vertex",
            Self::TessControl => "Tessellation control",
            Self::TessEvaluation => "Tessellation evaluation",
            Self::Geometry => "Geometry",
            Self::Task => "Task",
            Self::Mesh => "Mesh",
            Self::Fragment => "Fragment",
            Self::Compute => "Compute",
        }
    }
}

/// A set of stages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stages(u8);

impl Stages {
    /// Every stage.
    pub const ALL: Self = Self(u8::MAX);

    /// Whether a stage is among them.
    pub fn contains(self, stage: Stage) -> bool {
        self.0 & 1 << stage as u8 != 0
    }
}

impl FromIterator<Stage> for Stages {
    fn from_iter<I: IntoIterator<Item = Stage>>(stages: I) -> Self {
        Self(stages.into_iter().fold(0, |bits, stage| bits | 1 << stage as u8))
    }
}

/// The code that a stage runs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shader {
    /// The one that runs it.
    pub stage: Stage,
    /// The shader or module. For code that is part of a pipeline or of a separable program, that object.
    pub resource: ResourceId,
    /// On GL, the program that it is linked into.
    pub program: ResourceId,
    /// Where the API names one.
    pub entry_point: Option<Rc<str>>,
    /// The bits of each specialisation constant that is set, by ID.
    pub specialisation: Rc<BTreeMap<u32, u64>>,
    /// The call that bound it.
    pub origin: Origin,
}

impl Shader {
    pub(super) fn new(stage: Stage, resource: ResourceId, origin: Origin) -> Self {
        Self { stage, resource, program: ResourceId::NULL, entry_point: None, specialisation: Rc::default(), origin }
    }
}

/// How vertices make primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are the APIs' own")]
pub enum Topology {
    Points,
    Lines,
    LineStrip,
    LineLoop,
    Triangles,
    TriangleStrip,
    /// GL's polygons too.
    TriangleFan,
    Quads,
    QuadStrip,
    LinesAdjacent,
    LineStripAdjacent,
    TrianglesAdjacent,
    TriangleStripAdjacent,
    /// Of so many vertices.
    Patches(u32),
}

impl Topology {
    /// How many primitives so many vertices make, if no index restarts a strip.
    pub fn primitives(self, vertices: u32) -> u32 {
        match self {
            Self::Points => vertices,
            Self::Lines => vertices / 2,
            Self::LineStrip => vertices.saturating_sub(1),
            Self::LineLoop => Some(vertices).filter(|&count| count > 1).unwrap_or(0),
            Self::Triangles => vertices / 3,
            Self::TriangleStrip | Self::TriangleFan => vertices.saturating_sub(2),
            Self::Quads | Self::LinesAdjacent => vertices / 4,
            Self::QuadStrip => vertices.saturating_sub(2) / 2,
            Self::LineStripAdjacent => vertices.saturating_sub(3),
            Self::TrianglesAdjacent => vertices / 6,
            Self::TriangleStripAdjacent => vertices.saturating_sub(4) / 2,
            Self::Patches(size) => vertices.checked_div(size).unwrap_or(0),
        }
    }
}

/// Where an indexed draw finds its indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct IndexBuffer {
    /// The one that holds them.
    pub buffer: ResourceId,
    /// A draw's first index counts from here.
    pub offset: u64,
    /// Bytes in an index. On GL that is the last draw's, or 0.
    pub width: u8,
    /// The call that bound it.
    pub origin: Origin,
}

impl IndexBuffer {
    pub(super) fn greatest_index(self) -> u32 {
        ((1_u64 << (8 * self.width)) - 1) as u32
    }
}

/// A buffer that is bound to a slot of the vertex input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct VertexBuffer {
    /// What an [`Attribute`] calls it.
    pub slot: u32,
    /// The one that is bound.
    pub buffer: ResourceId,
    /// Of the first vertex, in bytes.
    pub offset: u64,
    /// 0 means that every vertex reads the same bytes.
    pub stride: u32,
    /// The call that bound it.
    pub origin: Origin,
}

/// An input of the vertex shader, and where it comes from.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Attribute {
    /// On D3D, its place in the input layout.
    pub location: u32,
    /// On GL, the program's name for it. On D3D, the semantic with its index, such as `TEXCOORD1`.
    pub name: Option<Rc<str>>,
    /// That of its [`VertexBuffer`].
    pub slot: u32,
    /// In bytes, from the start of a vertex.
    pub offset: u32,
    /// `None` for one that is not known.
    pub format: Option<Format>,
    /// How many instances share an element. `None` if each vertex has its own.
    pub divisor: Option<u32>,
    /// The call that described it.
    pub origin: Origin,
}

/// Part of a buffer or of a texture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// The view object, where the API has one.
    pub id: ResourceId,
    /// The buffer or texture. For a GL window, its framebuffer.
    pub resource: ResourceId,
    /// `None` for the resource's own.
    pub format: Option<Format>,
    /// In a buffer, in bytes.
    pub offset: u64,
    /// `None` for the rest of a buffer, and for a texture.
    pub size: Option<u64>,
    /// The first, of a texture.
    pub mip: u32,
    /// The first, of a texture.
    pub layer: u32,
}

impl View {
    pub(super) fn whole(resource: ResourceId) -> Self {
        Self { resource, ..Self::default() }
    }

    /// A view object. Any other ID stands for the whole of itself.
    pub(super) fn of(contents: &Contents, id: ResourceId) -> Self {
        contents.view(id).map_or(Self::whole(id), |view| {
            let size = if contents.buffer(view.resource).is_some() { view.size } else { 0 };
            let range = Self::range(view.resource, view.offset, size);
            Self { id, format: view.format, mip: view.first_mip, layer: view.first_layer, ..range }
        })
    }

    pub(super) fn range(resource: ResourceId, offset: u64, size: u64) -> Self {
        Self { offset, size: Some(size).filter(|size| !matches!(*size, 0 | u64::MAX)), ..Self::whole(resource) }
    }
}

/// What a slot is for. On GL and D3D each class has slots of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Class {
    /// Vulkan's push constants.
    PushConstants,
    /// A uniform or constant buffer, or root constants: D3D's `b`.
    Constants,
    /// What shaders only read: a texture, a texel buffer, or D3D's `t`.
    Resource,
    /// A storage buffer, or D3D's `u`.
    Storage,
    /// A storage image or storage texel buffer of GL or Vulkan.
    Image,
    /// GL's atomic counters.
    Counter,
    /// A sampler alone: D3D's `s`.
    Sampler,
}

/// A resource or sampler that shaders can reach.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Binding {
    /// What the slot is for.
    pub class: Class,
    /// The stages that can see it.
    pub stages: Stages,
    /// The descriptor set or register space.
    pub space: u32,
    /// The binding, register or unit.
    pub slot: u32,
    /// On Vulkan, its place in the binding's array.
    pub element: u32,
    /// On GL, the uniform or block that reads this slot.
    pub name: Option<Rc<str>>,
    /// A dynamic offset is included.
    pub view: View,
    /// Alone, or combined with the view.
    pub sampler: Option<Sampler>,
    /// Push constants from offset 0, root constants, or an inline uniform block.
    pub bytes: Option<Rc<[u8]>>,
    /// The call that bound it.
    pub origin: Origin,
}

impl Binding {
    pub(super) fn new(class: Class, stages: Stages, slot: u32, view: View, origin: Origin) -> Self {
        Self { class, stages, space: 0, slot, element: 0, name: None, view, sampler: None, bytes: None, origin }
    }
}

/// How a texture is filtered and addressed.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sampler {
    /// Null for a GL texture's own parameters, and on D3D12.
    pub id: ResourceId,
    /// Those of [`Group::Sampler`](super::Group::Sampler).
    pub settings: Rc<Settings>,
}

/// The part that a [`Target`] plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Target {
    /// The part that it plays.
    pub attachment: Attachment,
    /// The image, with its mip and layer.
    pub view: View,
    /// The call that bound it.
    pub origin: Origin,
}

/// A linked GL program, as the capturing driver described it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Program {
    /// As the calls name it.
    pub id: ResourceId,
    /// By location. Each element of an array has its own.
    pub uniforms: BTreeMap<i32, Uniform>,
    /// The binding of each block, by name.
    pub uniform_blocks: BTreeMap<Rc<str>, u32>,
    /// The same, for storage blocks.
    pub storage_blocks: BTreeMap<Rc<str>, u32>,
    /// The name of each vertex input, by location.
    pub inputs: BTreeMap<u32, Rc<str>>,
    /// False if the capture lacks the driver's description. Then uniforms have no names, and only the frame's are known.
    pub is_described: bool,
}

/// The value of a GL uniform outside any block.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Uniform {
    /// Such as `lights[2].colour`.
    pub name: Rc<str>,
    /// Such as `GL_FLOAT_VEC3`, or `GL_NONE` if the program is not described.
    pub kind: GLenum,
    /// Every component. Matrices are by column.
    pub values: Rc<[f64]>,
    /// The call that set it.
    pub origin: Origin,
}
