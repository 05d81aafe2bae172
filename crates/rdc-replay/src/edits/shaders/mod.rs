//! From an edited shader's source to code that a device runs.

use rdc_core::{
    Api, Capture,
    state::{self, State},
};
use rdc_protocol::edits::{Diagnostic, Source};
use rdc_views::shader::{Language, Library};

use super::{Code, Refusal};
use crate::{Result, fault};

/// The shader that an edit replaces.
pub struct Original<'a> {
    pub capture: &'a Capture,
    pub library: &'a Library,
    /// That of the first work that runs it.
    pub state: &'a State,
    pub shader: &'a state::Shader,
}

/// The user's compilers.
pub trait Tools {}

pub struct Compiled {
    pub code: Code,
    pub remarks: Vec<Diagnostic>,
}

/// The text from which an edit starts.
pub fn source(original: &Original, _tools: Option<&dyn Tools>) -> Result<Source> {
    let listed = original.library.code_of(original.shader).filter(|listed| listed.language == Language::Glsl);
    let code = listed.ok_or_else(|| fault!(Unsupported, "it has no GLSL"))?.code(original.capture)?;
    Ok(Source::Glsl(String::from_utf8_lossy(&code).into_owned()))
}

pub fn compile(source: &Source, original: &Original, _tools: Option<&dyn Tools>) -> Result<Compiled, Refusal> {
    let code = match (source, original.capture.api()) {
        (Source::Glsl(text), Api::Gl) => {
            Code { language: Language::Glsl, bytes: text.clone().into(), entry_point: None }
        }
        (Source::Binary(bytes), Api::Vulkan) => {
            Code { language: Language::Spirv, bytes: bytes.clone(), entry_point: original.shader.entry_point.clone() }
        }
        _ => return Err(fault!(Unsupported, "this language cannot be compiled for this API").into()),
    };
    Ok(Compiled { code, remarks: Vec::new() })
}
