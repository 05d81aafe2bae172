//! A shader with the text that a debugger shows for it: its source, or else its decompiled view.

mod bytes;
mod declarations;
mod steps;

use self::steps::Steps;
use super::{Source, dxbc, glsl, spirv, translate};
use crate::{
    Language, SourceFile,
    d3d::{container::Container, pdb::Symbols},
    disassembly,
    ir::{Result, Shader},
};

/// A shader whose lines are those of `files`.
#[derive(Clone, Debug)]
pub struct Listed {
    /// It computes what [`translate`] gives, with the same indices. Its lines count from 1, as an editor's do.
    ///
    /// Besides variables, it names what steers: `if` for any condition, `switch` and `return`. DXIL with its source
    /// does not, as its compiler turns conditions round.
    pub shader: Shader,
    pub files: Vec<ListedFile>,
    /// The text is what was compiled, and not a decompiled view.
    pub is_source: bool,
}

pub type ListedFile = SourceFile;

/// As [`translate`], for a debugger.
pub fn listed(source: Source) -> Result<Listed> {
    let mut listed = with_source(source)?.map_or_else(|| decompiled(source), Ok)?;
    declarations::complete(&mut listed.shader, source);
    Ok(listed)
}

/// `None` unless the code has both its source and the lines that lead to it.
fn with_source(source: Source) -> Result<Option<Listed>> {
    let mut files: Vec<_> = source.code.iter().flat_map(|code| crate::sources(source.language, code)).collect();
    let mut shader = match (source.language, source.code) {
        _ if files.is_empty() => return Ok(None),
        (Language::Glsl, _) => glsl::translate(source, true)?,
        (Language::Spirv, [code]) => spirv::listed(code, source, None)?,
        (Language::Dxbc, [code]) => {
            let Some(symbols) = Container::new(code).and_then(|it| it.part(b"SPDB")).and_then(Symbols::read) else {
                return Ok(None);
            };
            dxbc::translate(code, Some(&symbols))?
        }
        _ => translate(source)?,
    };
    for (file, number) in files.iter_mut().zip(1..).filter(|(file, _)| file.name.is_empty()) {
        file.name = format!("source {number}");
    }
    let mut steps = Steps::new(&files);
    steps.tidy(&mut shader.body, None);
    Ok(steps.has_lines.then_some(Listed { shader, files, is_source: true }))
}

fn decompiled(source: Source) -> Result<Listed> {
    let (mut shader, text) = match (source.language, source.code) {
        (Language::Spirv, [code]) => match disassembly::view_spirv(code) {
            Ok((view, text)) => (spirv::listed(code, source, Some(view))?, text),
            // The code can be newer than the decompiler's grammar, and any shader that runs can be printed.
            Err(_) => disassembly::view_ir(translate(source)?, None)?,
        },
        (Language::Dxbc | Language::Dxil, [code]) => disassembly::view_ir(translate(source)?, Some(code))?,
        _ => disassembly::view_ir(translate(source)?, None)?,
    };
    let files = vec![ListedFile { name: "decompiled".into(), text }];
    Steps::new(&files).tidy(&mut shader.body, None);
    Ok(Listed { shader, files, is_source: false })
}
