//! What a statement computes or does.

use rdc_core::contents::Dimension;

use super::{Array, Binary, Unary, Value, Variable, Wide};

/// Each gives one word unless it says otherwise. What is out of range reads as zero, and is not written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expression {
    Unary(Unary, Value),
    Binary(Binary, Value, Value),
    /// Each bit is `then`'s where `condition` has it set.
    Select {
        condition: Value,
        then: Value,
        otherwise: Value,
    },
    /// Gives two words, the low one first, as its operands have them. A narrower number is in the low one.
    Wide(Wide, [Value; 2], [Value; 2]),

    Get(Variable),
    /// Gives nothing.
    Set(Variable, Value),
    Element {
        array: Array,
        index: Value,
    },
    /// Gives nothing.
    SetElement {
        array: Array,
        index: Value,
        value: Value,
    },

    /// `vertex` chooses among those of a patch or a primitive.
    Input {
        slot: u32,
        vertex: Option<Value>,
    },
    /// A fragment's input, at another place in its pixel.
    Interpolate {
        slot: u32,
        at: SamplePlace,
    },
    /// Gives nothing. Only tessellation control has a `vertex`.
    Output {
        slot: u32,
        vertex: Option<Value>,
        value: Value,
    },
    /// What an invocation of the same patch has written. Only tessellation control has it.
    ReadOutput {
        slot: u32,
        vertex: Option<Value>,
    },

    /// 1, 2 or 4 `bytes`, extended with zeros. `offset` counts bytes, and need not be aligned.
    Load {
        memory: Memory,
        offset: Value,
        bytes: u8,
    },
    /// Gives nothing.
    Store {
        memory: Memory,
        offset: Value,
        bytes: u8,
        value: Value,
    },
    /// Gives the earlier contents, in two words.
    Atomic {
        memory: Memory,
        offset: Value,
        atomic: Box<Atomic>,
    },
    /// In bytes.
    BufferSize(Handle),

    /// Gives four words. A comparison that is no gather has its result in each.
    Sample(Box<Sample>),
    /// Gives the level of detail that sampling would use, and that before it is clamped.
    LevelOfDetail(Box<Sample>),
    /// Gives four words.
    Fetch(Box<Texel>),
    /// Gives nothing.
    StoreTexel(Box<Texel>, [Value; 4]),
    /// Gives the earlier contents, in two words.
    TexelAtomic(Box<Texel>, Box<Atomic>),
    /// Gives six words: the width, height and depth of a mip, then the view's layers (a cube is one), mips and samples.
    /// The width of a texel buffer is its number of texels.
    TextureSize {
        texture: Handle,
        mip: Value,
    },

    /// The change from one column, or row, to the next that is stored after it.
    Derivative {
        axis: Axis,
        is_fine: bool,
        value: Value,
    },
    /// A bit for each active invocation of the subgroup where the value is true.
    Ballot(Value),
    /// The value in another invocation of the subgroup.
    Shuffle {
        value: Value,
        invocation: Value,
    },
    /// Whether the fragment only serves derivatives: it covers nothing, or has been discarded.
    IsHelper,

    /// Gives nothing. The fragment goes on as a helper, but cannot keep a loop going by itself.
    Discard,
    /// Gives nothing. Waits for the rest of the workgroup or patch.
    Barrier,
    /// Gives nothing.
    EmitVertex {
        stream: u32,
    },
    /// Gives nothing.
    EndPrimitive {
        stream: u32,
    },
}

/// The invocations in a subgroup. A ballot of them fits one word.
pub const SUBGROUP_SIZE: u32 = 32;

/// One of [`Shader::resources`](super::Shader::resources).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle {
    pub resource: u32,
    /// Its place in the resource's array, from 0.
    pub element: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    Buffer(Handle),
    /// The four bytes that count the elements of a D3D append, consume or counted buffer.
    Counter(Handle),
    /// The workgroup's.
    Shared,
    /// A buffer's device address, low word first.
    Address([Value; 2]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atomic {
    pub operation: AtomicOperation,
    /// It works on 64 bits. Otherwise the high words are ignored.
    pub is_wide: bool,
    pub value: [Value; 2],
    /// What [`AtomicOperation::CompareExchange`] must find.
    pub expected: [Value; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOperation {
    Add,
    And,
    Or,
    Xor,
    SignedMin,
    SignedMax,
    UnsignedMin,
    UnsignedMax,
    FloatAdd,
    FloatMin,
    FloatMax,
    Exchange,
    CompareExchange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Axis {
    X,
    Y,
}

/// A place in a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SamplePlace {
    Centroid,
    Sample(Value),
    /// From the centre, in pixels, as floats.
    Offset([Value; 2]),
}

/// A filtered look at a texture. Operands that its dimension lacks are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sample {
    pub texture: Handle,
    /// The same as `texture` where the two are combined.
    pub sampler: Handle,
    /// As the shader declares it.
    pub dimension: Dimension,
    /// Floats, after any projection. A cube has a direction.
    pub coordinates: [Value; 3],
    /// A float.
    pub layer: Value,
    pub level: Level,
    /// In texels, as integers.
    pub offset: Option<[Value; 3]>,
    /// What depths are compared with.
    pub reference: Option<Value>,
    pub min_lod: Option<Value>,
    /// Gives this channel of the four texels that a linear filter would read.
    pub gather: Option<u8>,
}

/// How a [`Sample`] finds its level of detail. Stages with no derivatives use an explicit 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    Implicit,
    Bias(Value),
    Explicit(Value),
    Gradients { across: [Value; 3], down: [Value; 3] },
}

/// One texel of a texture or a texel buffer. Operands are integers, and zero where they do not apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texel {
    pub texture: Handle,
    /// The column, the row, and the layer, face or slice. A 1D array has row 0.
    pub coordinates: [Value; 3],
    pub mip: Value,
    pub sample: Value,
}

impl Expression {
    /// How many values it defines.
    pub fn results(&self) -> u32 {
        match self {
            Self::Set(..) | Self::SetElement { .. } | Self::Output { .. } | Self::Store { .. } => 0,
            Self::StoreTexel(..) | Self::Discard | Self::Barrier => 0,
            Self::EmitVertex { .. } | Self::EndPrimitive { .. } => 0,
            Self::Wide(..) | Self::Atomic { .. } | Self::TexelAtomic(..) | Self::LevelOfDetail(_) => 2,
            Self::Sample(_) | Self::Fetch(_) => 4,
            Self::TextureSize { .. } => 6,
            _ => 1,
        }
    }
}
