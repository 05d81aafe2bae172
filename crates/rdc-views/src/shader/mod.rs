//! The shaders of a capture, and the values that an event gives them.
//!
//! ```text
//! Capture -> Shaders -> code -> Reflection -> constants -> history -> rows
//! ```
//!
//! The code itself is read by `rdc-shader`, whose types are re-exported here.

pub(crate) mod colour;
mod constants;
mod decoded;
mod history;
mod library;
mod list;
mod lister;
mod rebinding;
pub mod rows;
mod text_file;
mod uniform_names;
mod uniforms;

pub(crate) use rdc_shader::values::{Number, float, little_endian, spell};
pub use rdc_shader::{
    Doubt, Entry, EntryPoint, Ink, Kind, Language, Matrix, Member, Numeric, Packing, Parameter, Reflection, Resource,
    Scalar, Shape, SourceFile, SourceLine, Specialisation, Stage, TextureType, Type, entry_points, highlight, reflect,
    sources,
    values::{Constant, Content},
};

pub use self::{
    constants::{Block, Blocks},
    history::ShaderConstants,
    library::Library,
    list::{Shader, Shaders},
    text_file::TextKind,
    uniform_names::{UniformNames, sets_uniform},
};
