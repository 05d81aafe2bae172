//! The shaders of a capture, and the values that an event gives them.
//!
//! ```text
//! Capture -> Shaders -> code -> Reflection -> constants
//! ```
//!
//! The code itself is read by `rdc-shader`, whose types are re-exported here.

mod constants;
mod library;
mod list;
mod lister;
mod rebinding;
mod uniform_names;
mod uniforms;

pub(crate) use rdc_shader::values::{Number, float, little_endian, spell};
pub use rdc_shader::{
    Doubt, Entry, Ink, Kind, Language, Matrix, Member, Numeric, Packing, Parameter, Reflection, Resource, Scalar,
    Shape, SourceFile, Specialisation, Stage, TextureType, Type, highlight, reflect, sources,
    values::{Constant, Content},
};

pub use self::{
    constants::Block,
    library::Library,
    list::{Shader, Shaders},
    uniform_names::{UniformNames, sets_uniform},
};
