//! GLSL to the IR: desktop 1.10 to 4.60, and ES 1.00 to 3.20.
//!
//! ```text
//! sources -> crate::glsl's preprocessor -> syntax -> globals -> statements, expressions, calls -> Builder
//! ```
//!
//! A driver has accepted every captured shader. So all versions are read as one language, with the conversions
//! that only NVIDIA's compiler allows, and what is checked is only what could not otherwise be run.
//!
//! The parser is our own, and not `glsl-lang`. That crate brings a second preprocessor, which could disagree with the
//! inspector's about extensions, and generated tables that are slow to build. It also parses every function, and most
//! of a real source is a library that `main` never reaches. Here a body is parsed when it is first called.
//!
//! Types are checked, constants folded and calls inlined in one walk over the syntax. An expression gives either a
//! `Datum`, which is numbers, or a `Place`, which says where they are.

mod access;
mod arrays;
mod built_ins;
mod calls;
mod compiler;
mod conversions;
mod declarations;
mod expressions;
mod functions;
mod globals;
mod operators;
mod places;
mod scopes;
mod statements;
mod syntax;
#[cfg(test)]
mod tests;
mod types;
pub mod vulkan;

use self::compiler::Compiler;
use super::Source;
use crate::{
    Entry, Stage,
    glsl::{Link, lexer, readings},
    ir::{Error, Result, Shader},
};

pub fn translate(source: Source, is_listed: bool) -> Result<Shader> {
    let stage = stage_of(source.entry)?;
    if source.code.is_empty() {
        return invalid(NO_CODE);
    }
    let texts: Vec<_> = source.code.iter().map(|code| String::from_utf8_lossy(code)).collect();
    let texts: Vec<_> = texts.iter().map(|text| lexer::join_continued_lines(text)).collect();
    let link = Link { active_names: source.active_names.to_vec(), ..Link::default() };
    readings::compile(&texts, stage, &link, &|sources| Compiler::run(sources, stage, &source, is_listed))
}

const NO_CODE: &str = "it has no stage, or no source";

fn stage_of(entry: &Entry) -> Result<Stage> {
    match entry.stage {
        Some(Stage::Task | Stage::Mesh) => unsupported("mesh shading"),
        stage => stage.map_or_else(|| invalid(NO_CODE), Ok),
    }
}

fn invalid<T>(fault: impl Into<String>) -> Result<T> {
    Err(Error::Invalid(fault.into()))
}

fn unsupported<T>(feature: impl Into<String>) -> Result<T> {
    Err(Error::Unsupported(feature.into()))
}

/// Fails if `count` is over the limit.
fn within(count: usize, limit: usize, what: &'static str) -> Result<()> {
    if count > limit { Err(Error::TooLarge { what, limit }) } else { Ok(()) }
}
