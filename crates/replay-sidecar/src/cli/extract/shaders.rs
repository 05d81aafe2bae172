//! The files of a shader: its code, and each text that the page shows of it.

use anyhow::Result;
use rdc_core::Api;
use rdc_views::shader::{self, Language, Shader, SourceFile};

use super::Extraction;
use crate::cli::saving::Saved;

/// A source file keeps one of these. Any other could make the system run it.
const SOURCE_EXTENSIONS: [&str; 13] =
    ["glsl", "vert", "tesc", "tese", "geom", "frag", "comp", "hlsl", "hlsli", "fx", "h", "slang", "wgsl"];

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum ShaderForm {
    /// What the program gave the API: GLSL, or a binary
    Code,
    /// GLSL, or the source files that a binary holds
    Source,
    /// Of SPIR-V and DXBC
    Disassembly,
    /// SPIR-V as pseudocode
    Decompiled,
}

impl Extraction<'_> {
    /// The shaders of one resource: the versions of a GL shader object, or the stages of a pipeline that holds its own.
    pub(super) fn shaders(&mut self, siblings: &[Shader]) -> Result<()> {
        for (place, shader) in siblings.iter().enumerate() {
            let sibling = match shader.stage {
                _ if siblings.len() == 1 => String::new(),
                _ if self.session.capture().api() == Api::Gl => format!("v{}.", place + 1),
                Some(stage) => format!("{place}-{stage:?}.").to_lowercase(),
                None => format!("{place}."),
            };
            let code = match shader.code(self.session.capture()) {
                Ok(code) => code,
                Err(error) => {
                    self.record(shader.resource, "shader", Saved::failed(error));
                    continue;
                }
            };
            for &form in &self.args.shader_form {
                for saved in self.shader_files(shader, &code, form, &sibling)? {
                    self.record(shader.resource, "shader", saved);
                }
            }
        }
        Ok(())
    }

    /// `sibling` tells the shader from others of its resource, and goes before the extension.
    fn shader_files(&self, shader: &Shader, code: &[u8], form: ShaderForm, sibling: &str) -> Result<Vec<Saved>> {
        let save = |parts: &[&str], extension: &str, bytes: &[u8]| {
            let name = parts.iter().fold(self.name(shader.resource), |name, part| name.part(part));
            self.folder.save_bytes(name, &format!("{sibling}{extension}"), bytes)
        };
        let save_text = |part, extension, text: Result<String, rdc_disassembly::Error>| match text {
            Ok(text) => save(&[part], extension, text.as_bytes()),
            Err(error) => Ok(Saved::failed(error)),
        };
        let saved = match (form, shader.language) {
            (ShaderForm::Code, _) | (ShaderForm::Source, Language::Glsl) => save(&[], shader.extension(), code)?,
            (ShaderForm::Source, language) => match &shader::sources(language, code)[..] {
                [] => Saved::skipped("the shader does not hold its source"),
                files => {
                    let save_source = |(number, file): (u32, &SourceFile)| {
                        let (stem, extension) = stem_and_extension(&file.name);
                        save(&[&format!("source{number}"), stem], extension, file.text.as_bytes())
                    };
                    return (1..).zip(files).map(save_source).collect();
                }
            },
            (ShaderForm::Disassembly, Language::Spirv) => {
                save_text("disassembly", "spvasm", rdc_disassembly::disassemble(code))?
            }
            (ShaderForm::Disassembly, Language::Dxbc) => {
                save_text("disassembly", "asm", rdc_disassembly::disassemble(code))?
            }
            (ShaderForm::Disassembly, _) => Saved::skipped("only SPIR-V and DXBC are disassembled"),
            (ShaderForm::Decompiled, Language::Spirv) => {
                save_text("decompiled", "txt", rdc_disassembly::decompile(code))?
            }
            (ShaderForm::Decompiled, _) => Saved::skipped("only SPIR-V is decompiled"),
        };
        Ok(vec![saved])
    }
}

fn stem_and_extension(path: &str) -> (&str, &str) {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.rsplit_once('.').filter(|(_, extension)| SOURCE_EXTENSIONS.contains(extension)).unwrap_or((name, "txt"))
}
