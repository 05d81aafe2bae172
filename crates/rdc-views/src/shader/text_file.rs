//! The files that a shader's texts are saved as.

use super::{Language, Stage};
use crate::file_name::FileName;

/// One of the texts that can be shown of a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextKind<'a> {
    /// One of its source files, with the path that the compiler recorded.
    Source {
        index: usize,
        path: &'a str,
    },
    Decompiled,
    Disassembly,
    /// A disassembly in which DXBC's operands have names.
    Named,
}

impl TextKind<'_> {
    /// The shader's `name`, with what tells this text from its others.
    pub fn name(self, name: FileName, language: Language) -> FileName {
        match self {
            Self::Source { index, path } if language != Language::Glsl => {
                name.part(&format!("file{index}")).part(path.rsplit(['/', '\\']).next().unwrap_or(path))
            }
            Self::Decompiled => name.part("decompiled"),
            Self::Named if language != Language::Spirv => name.part("named"),
            _ => name,
        }
    }

    /// It is never the recorded path's own, which could make the system run the file.
    pub fn extension(self, language: Language, stage: Option<Stage>) -> &'static str {
        match (self, language) {
            (Self::Source { .. }, Language::Glsl) => language.extension(stage),
            (Self::Source { path, .. }, Language::Spirv) if !path.ends_with(".hlsl") && !path.ends_with(".hlsli") => {
                "glsl"
            }
            (Self::Source { .. }, _) => "hlsl",
            (Self::Decompiled, _) => "txt",
            (_, Language::Spirv) => "spvasm",
            _ => "asm",
        }
    }
}
