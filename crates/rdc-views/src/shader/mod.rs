//! Shaders of every API: their code, what they declare, and the values that an event gives them.
//!
//! ```text
//! Capture -> Shaders -> code -> spirv | d3d | glsl -> Reflection -> constants
//! ```
//!
//! All of this runs beside the open capture, so no input makes it panic, and its work is bounded by `limits`.
//! Disassembly is the job of the `rdc-disassembly` crate.

mod constants;
mod d3d;
mod glsl;
mod highlight;
mod library;
mod limits;
mod list;
mod reflection;
mod spirv;
mod types;
mod values;

pub use rdc_core::state::Stage;
use serde::{Deserialize, Serialize};

pub(crate) use self::values::{Number, float, little_endian, spell};
pub use self::{
    constants::Block,
    highlight::{Ink, highlight},
    library::Library,
    list::{Shader, Shaders},
    reflection::{Entry, Kind, Packing, Parameter, Reflection, Resource, Specialisation},
    types::{Matrix, Member, Numeric, Scalar, Shape, Type},
    values::Constant,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Language {
    Glsl,
    Spirv,
    Dxbc,
    Dxil,
    /// A driver's own binary, or damaged code.
    Unknown,
}

impl Language {
    fn of_binary(code: &[u8]) -> Self {
        if spirv::is_module(code) { Self::Spirv } else { d3d::language(code) }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Glsl => "GLSL",
            Self::Spirv => "SPIR-V",
            Self::Dxbc => "DXBC",
            Self::Dxil => "DXIL",
            Self::Unknown => "unknown binary",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceFile {
    /// As the compiler knew it. It is no safe file name.
    pub name: String,
    pub text: String,
}

impl SourceFile {
    fn new(name: String, text: &[u8]) -> Self {
        Self { name, text: String::from_utf8_lossy(text).into_owned() }
    }
}

/// GLSL itself, or the source that a compiler embedded in a binary.
pub fn sources(language: Language, code: &[u8]) -> Vec<SourceFile> {
    match language {
        Language::Glsl => vec![SourceFile::new(String::new(), code)],
        Language::Spirv => spirv::sources(code),
        Language::Dxbc | Language::Dxil => d3d::sources(code),
        Language::Unknown => Vec::new(),
    }
}

/// What `code` declares. Damage costs only what it touches, and is told in [`Reflection::notes`].
pub fn reflect(language: Language, code: &[u8], entry: &Entry) -> Reflection {
    match language {
        Language::Glsl => glsl::reflect(&String::from_utf8_lossy(code), entry.stage),
        Language::Spirv => spirv::reflect(code, entry),
        Language::Dxbc | Language::Dxil => d3d::reflect(code),
        Language::Unknown => {
            Reflection { notes: vec!["The code is not GLSL, SPIR-V, DXBC or DXIL.".into()], ..Reflection::default() }
        }
    }
}
