//! The languages of shader code, and its source files.

use serde::{Deserialize, Serialize};

use crate::Stage;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
    pub fn name(self) -> &'static str {
        match self {
            Self::Glsl => "GLSL",
            Self::Spirv => "SPIR-V",
            Self::Dxbc => "DXBC",
            Self::Dxil => "DXIL",
            Self::Unknown => "unknown binary",
        }
    }

    /// The file extension that other tools expect of such code.
    pub fn extension(self, stage: Option<Stage>) -> &'static str {
        match (self, stage) {
            (Self::Glsl, Some(Stage::Vertex)) => "vert",
            (Self::Glsl, Some(Stage::TessControl)) => "tesc",
            (Self::Glsl, Some(Stage::TessEvaluation)) => "tese",
            (Self::Glsl, Some(Stage::Geometry)) => "geom",
            (Self::Glsl, Some(Stage::Fragment)) => "frag",
            (Self::Glsl, Some(Stage::Compute)) => "comp",
            (Self::Glsl, _) => "glsl",
            (Self::Spirv, _) => "spv",
            (Self::Dxbc, _) => "dxbc",
            (Self::Dxil, _) => "dxil",
            (Self::Unknown, _) => "bin",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SourceFile {
    /// The path that the compiler recorded. It is not safe to use as a file name.
    pub name: String,
    pub text: String,
}

impl SourceFile {
    pub(crate) fn new(name: String, text: &[u8]) -> Self {
        Self { name, text: String::from_utf8_lossy(text).into_owned() }
    }
}
