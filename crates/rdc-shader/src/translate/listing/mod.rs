//! A shader with the text that a debugger shows for it: its source, or else its decompiled view.

mod bytes;

use super::{Source, translate};
use crate::{
    SourceFile,
    ir::{Result, Shader, Statement},
};

/// A shader whose lines are those of `files`.
#[derive(Clone, Debug)]
pub struct Listed {
    /// It computes what [`translate`] gives, with the same indices. Its lines count from 1, as an editor's do.
    pub shader: Shader,
    pub files: Vec<ListedFile>,
    /// The text is what was compiled, and not a decompiled view.
    pub is_source: bool,
}

pub type ListedFile = SourceFile;

/// As [`translate`], for a debugger.
pub fn listed(source: Source) -> Result<Listed> {
    let mut shader = translate(source)?;
    let files: Vec<_> = source.code.iter().flat_map(|code| crate::sources(source.language, code)).collect();
    count_lines_from_one(&mut shader.body);
    Ok(Listed { shader, is_source: !files.is_empty(), files })
}

fn count_lines_from_one(body: &mut [Statement]) {
    for statement in body {
        match statement {
            Statement::Line(line) => line.line = line.line.saturating_add(1),
            Statement::If { then, otherwise, .. } => {
                [then, otherwise].into_iter().for_each(|it| count_lines_from_one(it))
            }
            Statement::Block { body, .. } | Statement::Loop { body, .. } => count_lines_from_one(body),
            _ => {}
        }
    }
}
