//! Shader code, apart from the capture that holds it.
//!
//! ```text
//! code -> glsl | spirv | d3d -> Reflection, Type -> values
//!                spirv       -> a rewritten module, for replay
//!                spirv | d3d -> disassembly
//! code -> translate -> ir, which the `cpu` device runs
//! ```
//!
//! Each language has one reader, which knows nothing of the others. Reflection runs beside the open capture, so no
//! input makes it panic, and [`limits`] bounds its work.
//!
//! The `disassembly` feature adds the module of that name, which rests on third-party decoders.

mod binding;
pub mod containment;
mod d3d;
#[cfg(feature = "disassembly")]
pub mod disassembly;
mod entry_point;
pub mod glsl;
mod highlight;
pub mod ir;
mod language;
pub mod limits;
mod locations;
mod names;
mod numeric;
pub mod placement;
mod reflection;
mod resource;
pub mod spirv;
pub mod translate;
mod types;
pub mod values;

pub use rdc_core::state::Stage;

pub use self::{
    entry_point::{EntryPoint, SourceLine, entry_points},
    highlight::{Ink, highlight},
    language::{Language, SourceFile},
    numeric::{Matrix, Numeric, Scalar},
    reflection::{Entry, Parameter, Reflection, Specialisation},
    resource::{Kind, Packing, Resource, TextureType, axes},
    types::{Doubt, Member, Shape, Type},
};

/// The language of a binary, by its magic number and its parts.
pub fn language(code: &[u8]) -> Language {
    if spirv::has_magic(code) { Language::Spirv } else { d3d::language(code) }
}

/// The stage that a binary is for. `None` for a library, for ray tracing, and for entry points of several stages.
pub fn stage(language: Language, code: &[u8]) -> Option<Stage> {
    match language {
        Language::Spirv => spirv::stage(code),
        Language::Dxbc | Language::Dxil => d3d::stage(code),
        Language::Glsl | Language::Unknown => None,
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

/// The macros that the compiler of a binary's [`sources`] was given, each as `NAME` or `NAME=VALUE`.
pub fn defines(language: Language, code: &[u8]) -> Vec<String> {
    match language {
        Language::Spirv => spirv::defines(code),
        Language::Dxbc | Language::Dxil => d3d::defines(code),
        Language::Glsl | Language::Unknown => Vec::new(),
    }
}

/// What `code` declares. Damage costs only what it touches, and is told in [`Reflection::notes`].
pub fn reflect(language: Language, code: &[u8], entry: &Entry) -> Reflection {
    match language {
        Language::Glsl | Language::Spirv => reflect_for_gl(language, code, entry),
        Language::Dxbc | Language::Dxil => d3d::reflect(code),
        Language::Unknown => Reflection::unreadable("The code is not GLSL, SPIR-V, DXBC or DXIL."),
    }
}

/// As [`reflect`], for GL's languages alone, so that a caller need not link D3D's readers.
pub fn reflect_for_gl(language: Language, code: &[u8], entry: &Entry) -> Reflection {
    match language {
        Language::Glsl => glsl::reflect(&String::from_utf8_lossy(code), entry.stage),
        Language::Spirv => spirv::reflect(code, entry),
        _ => Reflection::unreadable("The code is not GLSL or SPIR-V."),
    }
}
