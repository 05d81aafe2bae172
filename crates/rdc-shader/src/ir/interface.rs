//! What a shader takes from the stage before it and gives to the next, and how it asks to be run.

use rdc_core::state::Topology;

use crate::Scalar;

/// One word of an input or an output.
///
/// An input reads the output with the same `component` and the same `built_in`; failing that, the same `location` if
/// both have one; failing that, the same `name`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot {
    /// That of its scalar or vector, as GL's linker knows it: `uv`, `Block.member`, or `bones[2]` for an element of an
    /// array or a column of a matrix. A per-vertex index is left out. On D3D, the semantic with its index: `TEXCOORD0`.
    pub name: String,
    pub built_in: Option<BuiltIn>,
    /// The location, or D3D's register. For a fragment's colour, its target. `None` where GL's linker chooses.
    pub location: Option<u32>,
    /// The word's place in its location or its built-in. A `dvec4` with no location, or at a vertex input, runs to 7.
    pub component: u32,
    /// That of the number which the word is, or is half of.
    pub scalar: Scalar,
    pub interpolation: Interpolation,
    pub sampled_at: SampledAt,
    /// It belongs to the patch, and not to each vertex.
    pub is_patch: bool,
    /// The geometry shader's stream.
    pub stream: u32,
    /// Where the shader itself says that transform feedback records it.
    pub recording: Option<Recording>,
}

impl Slot {
    pub fn new(name: impl Into<String>, scalar: Scalar, component: u32) -> Self {
        Self {
            name: name.into(),
            built_in: None,
            location: None,
            component,
            scalar,
            interpolation: Interpolation::Perspective,
            sampled_at: SampledAt::Centre,
            is_patch: false,
            stream: 0,
            recording: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Perspective,
    Linear,
    /// Integers always are.
    Flat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampledAt {
    Centre,
    Centroid,
    Sample,
}

/// A word's place in a buffer of transform feedback, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recording {
    pub buffer: u32,
    pub offset: u32,
    pub stride: u32,
}

/// With Vulkan's meanings. A front end works out its own language's from them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BuiltIn {
    /// It includes `BaseVertex`.
    VertexIndex,
    /// It includes `BaseInstance`.
    InstanceIndex,
    /// What is added to each index, or the first vertex of a draw with none.
    BaseVertex,
    BaseInstance,
    DrawIndex,
    IsIndexed,
    ViewIndex,

    Position,
    PointSize,
    /// The slot's `component` says which.
    ClipDistance,
    CullDistance,
    Layer,
    ViewportIndex,
    PrimitiveId,

    /// The control point, or the geometry shader's instance.
    InvocationId,
    PatchVertices,
    OuterLevels,
    InnerLevels,
    TessCoordinate,

    /// The column and the row as they are stored, with centres at halves; the depth; and 1 over w.
    FragmentCoordinate,
    IsFrontFacing,
    PointCoordinate,
    SampleId,
    /// Inside the pixel, from 0 to 1. Reading it, or `SampleId`, shades each sample.
    SamplePosition,
    SampleCount,
    SampleMask,
    /// With perspective, unless the slot's `interpolation` says otherwise.
    Barycentrics,
    /// What the colour target at the slot's `location` holds.
    LastColour,
    /// Of the targets, in pixels, as integers.
    TargetSize,
    /// The first viewport's near and far depths.
    DepthRange,

    /// The colour for every target: `gl_FragColor`.
    EveryColour,
    /// The second colour of dual-source blending. D3D gives it as the colour at location 1.
    SecondColour,
    Depth,
    StencilReference,

    GroupId,
    GroupCount,
    LocalId,
    LocalIndex,
    GlobalId,
    /// The invocation's place in its subgroup.
    SubgroupInvocation,
}

/// Each field matters to some stages only.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Modes {
    pub group_size: [u32; 3],
    /// The control points that a patch gets, or the most vertices that a geometry shader emits.
    pub output_vertices: u32,
    /// Of a geometry shader, for each primitive. 0 stands for 1.
    pub invocations: u32,
    /// A geometry shader's: points, a line strip or a triangle strip.
    pub output_topology: Option<Topology>,
    /// Either tessellation stage can state each of these.
    pub domain: Option<Domain>,
    pub spacing: Option<Spacing>,
    /// The order of each triangle's vertices, as the shader's own API means it.
    pub is_clockwise: Option<bool>,
    pub tessellates_to_points: bool,
    pub has_early_tests: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    Isolines,
    Triangles,
    Quads,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    Equal,
    FractionalEven,
    FractionalOdd,
    PowerOfTwo,
}

/// A scalar, vector or matrix among GL's loose uniforms. Its components are packed tightly, a matrix's by column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Uniform {
    /// As GL lists it: `lights[2].colour`, `weights[0]`.
    pub name: String,
    /// Where the code states one.
    pub location: Option<u32>,
    /// A bool is stored as 0 or 1.
    pub scalar: Scalar,
    pub components: u32,
    /// In bytes.
    pub offset: u32,
    /// The words that it has until a call sets it. Empty for zeros.
    pub initial: Vec<u32>,
}
