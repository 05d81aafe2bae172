//! The files of a shader: its code, and each text that the page shows of it.

use anyhow::Result;
use rdc_core::Api;
use rdc_disassembly::Notation;
use rdc_views::shader::{self, Entry, Language, Shader, SourceFile, TextKind};

use super::Extraction;
use crate::cli::saving::Saved;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum ShaderForm {
    /// What the program gave the API: GLSL, or a binary
    Code,
    /// GLSL, or the source files that a binary holds
    Source,
    /// Of SPIR-V, DXBC and DXIL
    Disassembly,
    /// DXBC's disassembly, with the names of variables in place of registers
    Named,
    /// SPIR-V, DXBC and DXIL as pseudocode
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
        let Shader { resource, language, stage, .. } = *shader;
        let save =
            |name, extension, bytes: &[u8]| self.folder.save_bytes(name, &format!("{sibling}{extension}"), bytes);
        let save_text = |kind: TextKind, text: &str| {
            save(kind.name(self.name(resource), language), kind.extension(language, stage), text.as_bytes())
        };
        let save_listing = |kind, notation| match rdc_disassembly::list(code, notation, &Entry::default()) {
            Ok(listing) => save_text(kind, &listing.text),
            Err(error) => Ok(Saved::failed(error)),
        };
        let saved = match (form, language) {
            (ShaderForm::Code, _) => save(self.name(resource), shader.extension(), code)?,
            (ShaderForm::Source, _) => match &shader::sources(language, code)[..] {
                [] => Saved::skipped("the shader does not hold its source"),
                files => {
                    let save_source = |(index, file): (usize, &SourceFile)| {
                        save_text(TextKind::Source { index, path: &file.name }, &file.text)
                    };
                    return files.iter().enumerate().map(save_source).collect();
                }
            },
            (ShaderForm::Disassembly, Language::Spirv | Language::Dxbc | Language::Dxil) => {
                save_listing(TextKind::Disassembly, Notation::Registers)?
            }
            (ShaderForm::Disassembly, _) => Saved::skipped("only SPIR-V, DXBC and DXIL are disassembled"),
            (ShaderForm::Named, Language::Dxbc) => save_listing(TextKind::Named, Notation::Named)?,
            (ShaderForm::Named, _) => Saved::skipped("only DXBC has a second disassembly with names"),
            (ShaderForm::Decompiled, Language::Spirv | Language::Dxbc | Language::Dxil) => {
                save_listing(TextKind::Decompiled, Notation::Pseudocode)?
            }
            (ShaderForm::Decompiled, _) => Saved::skipped("only SPIR-V, DXBC and DXIL are decompiled"),
        };
        Ok(vec![saved])
    }
}
