//! Shaders' files, and the languages that their names stand for.

use rdc_protocol::edits::Source;
use rdc_shader::{Language, Stage};

use crate::share::decode;

const SPIRV_MAGIC: [u8; 4] = 0x0723_0203_u32.to_le_bytes();

/// The extension by which editors, and [`read_source`], know the language.
pub fn extension_of(source: &Source, stage: Stage) -> &'static str {
    match source {
        Source::Glsl(_) => Language::Glsl.extension(Some(stage)),
        Source::Hlsl(_) => "hlsl",
        Source::Slang(_) => "slang",
        Source::SpirvAssembly(_) => "spvasm",
        _ => "bin",
    }
}

/// A binary is known by its first bytes. Text is GLSL unless its extension says otherwise.
pub fn read_source(extension: &str, file: &[u8]) -> Source {
    if file.starts_with(&SPIRV_MAGIC) || file.starts_with(b"DXBC") {
        return Source::Binary(file.to_vec());
    }
    let text = decode(file).characters.into_owned();
    match &*extension.to_ascii_lowercase() {
        "hlsl" | "hlsli" | "fx" => Source::Hlsl(text),
        "slang" => Source::Slang(text),
        "spvasm" => Source::SpirvAssembly(text),
        _ => Source::Glsl(text),
    }
}
