//! Makes SPIR-V of an edited shader, with no other tool.
//!
//! ```text
//! GLSL -> rdc_shader::translate::vulkan_glsl -> IR -> emit -> SPIR-V 1.0
//! SPIR-V assembly -> assembly -> SPIR-V
//! ```
//!
//! naga's GLSL front end has no combined samplers, geometry or tessellation, and glslang is C++, which the page cannot
//! link. Our own front end already reads real programs' GLSL for the `cpu` device, so only the writing is new.

mod assembly;
mod emit;
mod liveness;
mod soundness;

use rdc_shader::{Entry, ir, translate};

pub use self::{assembly::assemble, liveness::Liveness, soundness::check};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{fault}")]
#[non_exhaustive]
pub struct Error {
    /// From 1, whatever `#line` says.
    pub line: Option<u32>,
    pub fault: ir::Error,
}

impl From<ir::Error> for Error {
    fn from(error: ir::Error) -> Self {
        let (line, fault) = error.split_line();
        Self { line, fault }
    }
}

#[non_exhaustive]
pub struct Compiled {
    /// Its entry point is `main`.
    pub spirv: Vec<u8>,
    /// Its specialisation constants have the entry's values, and a pipeline can no longer set them.
    pub is_specialised: bool,
}

/// Compiles GLSL for Vulkan. The module holds the text and its lines, for the debugger.
pub fn compile_glsl(text: &str, entry: &Entry) -> Result<Compiled> {
    let (shader, declarations) = translate::vulkan_glsl(text, entry)?;
    let words = emit::module(shader, &declarations, text)?;
    Ok(Compiled { spirv: bytes_of(&words), is_specialised: declarations.fixed_constants.is_some() })
}

fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// A string as an instruction holds it: with a NUL, and padded to whole words.
fn string_words(text: &str) -> Vec<u32> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((text.len() + 1).next_multiple_of(4), 0);
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn invalid<T>(fault: impl Into<String>) -> ir::Result<T> {
    Err(ir::Error::Invalid(fault.into()))
}

fn unsupported<T>(feature: impl Into<String>) -> ir::Result<T> {
    Err(ir::Error::Unsupported(feature.into()))
}
