//! GL's linked programs, and their uniforms.

use alloc::{collections::BTreeMap, rc::Rc};

use serde::{Serialize, Serializer};

use super::Origin;
use crate::{ResourceId, api::gl::GLenum};

/// A linked GL program, as the capturing driver described it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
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

/// The value of a GL uniform outside any block.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Uniform {
    /// Such as `lights[2].colour`.
    pub name: Rc<str>,
    /// Such as `GL_FLOAT_VEC3`, or `GL_NONE` if the program is not described.
    #[serde(serialize_with = "by_name")]
    pub kind: GLenum,
    /// Every component. Matrices are by column.
    pub values: Rc<[f64]>,
    /// The call that set it.
    pub origin: Origin,
}

fn by_name<S: Serializer>(kind: &GLenum, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(kind)
}
