//! The code of an edited shader, and what a compiler says of it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Source {
    Glsl(String),
    Hlsl(String),
    Slang(String),
    SpirvAssembly(String),
    /// SPIR-V, DXBC or DXIL.
    Binary(
        #[serde(with = "base64_bytes")]
        #[cfg_attr(feature = "schema", schemars(with = "String"))]
        Vec<u8>,
    ),
}

impl Source {
    /// `None` for a binary.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Glsl(text) | Self::Hlsl(text) | Self::Slang(text) | Self::SpirvAssembly(text) => Some(text),
            Self::Binary(_) => None,
        }
    }

    /// Other text in the same language. A binary stays as it is.
    pub fn with_text(&self, text: String) -> Self {
        match self {
            Self::Glsl(_) => Self::Glsl(text),
            Self::Hlsl(_) => Self::Hlsl(text),
            Self::Slang(_) => Self::Slang(text),
            Self::SpirvAssembly(_) => Self::SpirvAssembly(text),
            Self::Binary(_) => self.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Diagnostic {
    /// A line of the source as the user sees it, from 1, whatever its `#line` directives say.
    pub line: Option<u32>,
    pub is_error: bool,
    pub text: String,
}

pub(super) mod base64_bytes {
    use data_encoding::BASE64;
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64.encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        BASE64.decode(String::deserialize(deserializer)?.as_bytes()).map_err(D::Error::custom)
    }
}
