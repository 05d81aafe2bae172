//! The one form that shaders of every language are run, traced and shown in.
//!
//! A shader is one body of structured statements, with every call inlined. It works on 32-bit words alone: a vector is
//! several, a 64-bit number is two, and true is all ones. Operations have types, and words do not, so a cast is free.
//!
//! A [`Value`] is defined once, and can be used wherever that definition is sure to have run. Whatever differs by the
//! path taken is in a [`Variable`] or an [`Array`]. Those, and outputs, start as zeros.
//!
//! A front end writes through a [`Builder`], which folds constants. [`library`] has the typed arithmetic that the
//! languages share, and [`structure`] nests a graph of jumps.

mod arithmetic;
mod builder;
mod elementary;
mod expression;
mod interface;
pub mod library;
mod operands;
mod statement;
pub mod structure;
mod wide;

pub use self::{
    arithmetic::{Binary, Unary},
    builder::Builder,
    expression::*,
    interface::*,
    statement::*,
    wide::Wide,
};
use crate::{Resource, Stage};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a shader cannot be translated.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It is damaged, or breaks its language's rules.
    #[error("{0}")]
    Invalid(String),
    /// The feature is named as a noun: "ray queries".
    #[error("it uses {0}, which rdscope cannot run")]
    Unsupported(String),
    #[error("it has more than {limit} {what}")]
    TooLarge { what: &'static str, limit: usize },
}

impl Error {
    /// The line of GLSL that the error names, from 1, and the error without it. `#line` does not move it.
    pub fn split_line(&self) -> (Option<u32>, Self) {
        // A place is "line 12", or "line 12 of source 2".
        let number = |place: &str| place.strip_prefix("line ")?.split(' ').next()?.parse().ok();
        let split = match self {
            Self::Invalid(text) => {
                text.split_once(": ").and_then(|(place, fault)| Some((number(place)?, Self::Invalid(fault.into()))))
            }
            Self::Unsupported(text) => text.strip_suffix(')').and_then(|text| {
                let (feature, place) = text.rsplit_once(" (")?;
                Some((number(place)?, Self::Unsupported(feature.into())))
            }),
            Self::TooLarge { .. } => None,
        };
        split.map_or_else(|| (None, self.clone()), |(line, error)| (Some(line), error))
    }
}

/// One entry point, specialised.
#[derive(Clone, Debug)]
pub struct Shader {
    pub stage: Stage,
    pub modes: Modes,
    /// One for each word. [`Expression::Input`] indexes them.
    pub inputs: Vec<Slot>,
    /// One for each word. [`Expression::Output`] indexes them.
    pub outputs: Vec<Slot>,
    /// What a [`Handle`] indexes. Only the fields that [`Resource::element`] reads need be filled.
    pub resources: Vec<Resource>,
    /// GL's uniforms outside any block. They lie in the one resource of [`Kind::Uniforms`](crate::Kind::Uniforms).
    pub uniforms: Vec<Uniform>,
    /// The size of [`Memory::Shared`].
    pub shared_bytes: u32,
    /// By [`Value`]: the bits of each that is a constant. No statement defines those.
    pub constants: Vec<Option<u32>>,
    /// By [`Variable`]: the name of each, which can be empty.
    pub variables: Vec<String>,
    /// By [`Array`].
    pub arrays: Vec<ArrayDeclaration>,
    /// How many [`Label`]s there are.
    pub labels: u32,
    pub body: Vec<Statement>,
    /// What the capturing driver may have done otherwise, each as a clause.
    pub assumptions: Vec<String>,
}

/// Words of one invocation that it indexes as it runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ArrayDeclaration {
    pub name: String,
    pub words: u32,
    /// The contents of a table that is never written.
    pub constant: Option<Vec<u32>>,
}
