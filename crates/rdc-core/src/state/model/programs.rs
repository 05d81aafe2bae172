//! GL's linked programs, and their uniforms.

use alloc::{collections::BTreeMap, rc::Rc, vec::Vec};

use serde::{Serialize, Serializer};

use super::{Class, Origin, Shader};
use crate::{ResourceId, api::gl::GLenum};

/// A linked GL program, as the capturing driver described it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
    /// The colour target of each fragment output, by name, where the capture says.
    pub outputs: BTreeMap<Rc<str>, u32>,
    /// False if the capture lacks the driver's description. Then uniforms have no names, and only the frame's are known.
    pub is_described: bool,
}

/// What one link of a GL program put together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Link {
    /// The chunk of the call.
    pub chunk: u32,
    /// Those of every stage, as they had last been compiled.
    pub shaders: Vec<Shader>,
    /// The uniforms, blocks, inputs and outputs that the capturing driver found in them.
    pub active_names: Vec<Rc<str>>,
    /// The locations that `glBindAttribLocation` had given to names, which need not be in the shaders.
    pub bound_inputs: BTreeMap<Rc<str>, u32>,
    /// The outputs that had been bound as the second colour of dual-source blending.
    pub second_colours: Vec<Rc<str>>,
}

/// The units and block bindings that calls have set in a GL program whose description does not list them: one from
/// SPIR-V, or one with no description. Only its code says which of its variables they belong to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Rebindings {
    /// The unit at each location that may be a sampler's or an image's.
    pub units: BTreeMap<i32, u32>,
    /// In the order of their last calls.
    pub blocks: Vec<BlockBinding>,
}

/// The binding that a call gave a block.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct BlockBinding {
    /// [`Class::Constants`] or [`Class::Storage`].
    pub class: Class,
    /// The block, as the capturing driver numbered those of its class.
    pub index: u32,
    /// The block's name, where the capture has it.
    pub name: Option<Rc<str>>,
    /// The slot that it reads.
    pub binding: u32,
}

/// The value of a GL uniform outside any block.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Uniform {
    /// Such as `lights[2].colour`.
    pub name: Rc<str>,
    /// Such as `GL_FLOAT_VEC3`, or `GL_NONE` if the program is not described.
    #[serde(serialize_with = "by_name")]
    #[cfg_attr(feature = "schema", schemars(with = "alloc::string::String"))]
    pub kind: GLenum,
    /// Every component. Matrices are by column.
    pub values: Rc<[f64]>,
    /// The call that set it.
    pub origin: Origin,
}

impl Uniform {
    /// What its `kind` is made of.
    pub fn shape(&self) -> UniformShape {
        use UniformScalar::{Bool, Double, Float, Int, Uint, Unit};
        let shape = |scalar, columns, rows| UniformShape { scalar, columns, rows };
        match self.kind {
            GLenum::GL_FLOAT => shape(Float, 1, 1),
            GLenum::GL_FLOAT_VEC2 => shape(Float, 1, 2),
            GLenum::GL_FLOAT_VEC3 => shape(Float, 1, 3),
            GLenum::GL_FLOAT_VEC4 => shape(Float, 1, 4),
            GLenum::GL_DOUBLE => shape(Double, 1, 1),
            GLenum::GL_DOUBLE_VEC2 => shape(Double, 1, 2),
            GLenum::GL_DOUBLE_VEC3 => shape(Double, 1, 3),
            GLenum::GL_DOUBLE_VEC4 => shape(Double, 1, 4),
            GLenum::GL_INT => shape(Int, 1, 1),
            GLenum::GL_INT_VEC2 => shape(Int, 1, 2),
            GLenum::GL_INT_VEC3 => shape(Int, 1, 3),
            GLenum::GL_INT_VEC4 => shape(Int, 1, 4),
            GLenum::GL_UNSIGNED_INT => shape(Uint, 1, 1),
            GLenum::GL_UNSIGNED_INT_VEC2 => shape(Uint, 1, 2),
            GLenum::GL_UNSIGNED_INT_VEC3 => shape(Uint, 1, 3),
            GLenum::GL_UNSIGNED_INT_VEC4 => shape(Uint, 1, 4),
            GLenum::GL_BOOL => shape(Bool, 1, 1),
            GLenum::GL_BOOL_VEC2 => shape(Bool, 1, 2),
            GLenum::GL_BOOL_VEC3 => shape(Bool, 1, 3),
            GLenum::GL_BOOL_VEC4 => shape(Bool, 1, 4),
            GLenum::GL_FLOAT_MAT2 => shape(Float, 2, 2),
            GLenum::GL_FLOAT_MAT2x3 => shape(Float, 2, 3),
            GLenum::GL_FLOAT_MAT2x4 => shape(Float, 2, 4),
            GLenum::GL_FLOAT_MAT3x2 => shape(Float, 3, 2),
            GLenum::GL_FLOAT_MAT3 => shape(Float, 3, 3),
            GLenum::GL_FLOAT_MAT3x4 => shape(Float, 3, 4),
            GLenum::GL_FLOAT_MAT4x2 => shape(Float, 4, 2),
            GLenum::GL_FLOAT_MAT4x3 => shape(Float, 4, 3),
            GLenum::GL_FLOAT_MAT4 => shape(Float, 4, 4),
            GLenum::GL_DOUBLE_MAT2 => shape(Double, 2, 2),
            GLenum::GL_DOUBLE_MAT2x3 => shape(Double, 2, 3),
            GLenum::GL_DOUBLE_MAT2x4 => shape(Double, 2, 4),
            GLenum::GL_DOUBLE_MAT3x2 => shape(Double, 3, 2),
            GLenum::GL_DOUBLE_MAT3 => shape(Double, 3, 3),
            GLenum::GL_DOUBLE_MAT3x4 => shape(Double, 3, 4),
            GLenum::GL_DOUBLE_MAT4x2 => shape(Double, 4, 2),
            GLenum::GL_DOUBLE_MAT4x3 => shape(Double, 4, 3),
            GLenum::GL_DOUBLE_MAT4 => shape(Double, 4, 4),
            _ => shape(Unit, 1, 1),
        }
    }
}

/// The type of a GL uniform. A vector is one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UniformShape {
    /// The type of each component.
    pub scalar: UniformScalar,
    /// From 1 to 4.
    pub columns: u8,
    /// From 1 to 4.
    pub rows: u8,
}

impl UniformShape {
    /// How many numbers it holds.
    pub fn components(self) -> usize {
        usize::from(self.columns) * usize::from(self.rows)
    }
}

/// The type of a GL uniform's components.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are GLSL's own")]
pub enum UniformScalar {
    Float,
    Double,
    Int,
    Uint,
    Bool,
    /// The unit of a sampler or an image.
    Unit,
}

fn by_name<S: Serializer>(kind: &GLenum, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(kind)
}
