//! GLSL source: its reflection, and the little that replay reads and changes in it.
//!
//! ```text
//! source -> lexer -> preprocessor, macros -> statements -> qualifiers, scope, expression -> layout -> reflector
//! ```
//!
//! Only the global declarations are parsed. Of a function, only the names that it uses are read.
//! A source that tests for extensions goes through all of this several times: see `readings`.
//!
//! The compiler in `translate` shares the preprocessor, the readings, the qualifiers and the layouts.

mod agreement;
pub(crate) mod cursor;
mod expression;
pub(crate) mod extensions;
pub(crate) mod layout;
pub(crate) mod lexer;
pub(crate) mod literal;
mod macros;
pub(crate) mod opaque;
pub(crate) mod operations;
pub(crate) mod preprocessor;
pub(crate) mod qualifiers;
pub(crate) mod readings;
mod reflector;
pub(crate) mod scope;
mod statements;
#[cfg(test)]
mod tests;
mod text;
mod value;

use std::rc::Rc;

pub use self::{
    lexer::{is_name, token_spans},
    text::{join_sources, may_read_draw_id, without_external_samplers},
};
use crate::{Reflection, Stage};

/// What is known of the program that a source is linked into.
#[derive(Default)]
pub struct Link {
    /// The sources of the stage's other shaders, whose functions can call those of this one.
    pub same_stage: Vec<String>,
    pub other_stages: Vec<String>,
    /// The uniforms, blocks, inputs and outputs that the driver found in the program.
    pub active_names: Vec<Rc<str>>,
}

pub(crate) fn reflect(source: &str, stage: Option<Stage>) -> Reflection {
    readings::reflect(source, stage, &Link::default())
}

/// The value of a constant expression that names no variable, if that is a whole number from 0 up.
pub fn unsigned_constant(tokens: &[String]) -> Option<u32> {
    let tokens: Vec<lexer::Token> = tokens.iter().map(Into::into).collect();
    expression::evaluate(&tokens, &scope::Scope::default()).unsigned()
}

/// What `source` declares, as a part of one program.
pub fn reflect_linked(source: &str, stage: Stage, link: &Link) -> Reflection {
    readings::reflect(source, Some(stage), link)
}
