//! Reports what one invocation does, for a debugger.

use rdc_shader::{
    Scalar, SourceLine,
    ir::{Array, Expression, Named, Statement, Value},
};

use crate::texture::Look;

/// Follows one invocation of a program that was [compiled for tracing](super::Program::compile_for_tracing).
pub struct Watch<'a> {
    /// The invocation's lane in its batch, or its index in its workgroup.
    pub lane: usize,
    pub observer: &'a mut dyn FnMut(Event),
}

/// Something that the watched invocation has reached.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event<'a> {
    Line(SourceLine),
    /// A name in the source now holds these words.
    Name {
        name: &'a str,
        scalar: Scalar,
        words: &'a [u32],
    },
    Call {
        function: &'a str,
    },
    Return,
    /// The next access reads zeros, or writes nothing.
    OutOfRange {
        target: Target,
        is_write: bool,
    },
    /// The texels that the next sample, fetch or store touches.
    Look(&'a Look),
    /// A definition has run, or a name or an `if` has been reached.
    Statement {
        /// An index of [`sites`].
        site: u32,
        /// The values that it defines.
        results: &'a [u32],
    },
}

/// Every statement of a body, each before those that it holds.
pub fn sites(body: &[Statement]) -> Vec<&Statement> {
    let mut sites = Vec::new();
    let mut pending: Vec<_> = body.iter().rev().collect();
    while let Some(statement) = pending.pop() {
        sites.push(statement);
        match statement {
            Statement::If { then, otherwise, .. } => pending.extend(then.iter().chain(otherwise).rev()),
            Statement::Block { body, .. } | Statement::Loop { body, .. } => pending.extend(body.iter().rev()),
            _ => {}
        }
    }
    sites
}

/// What an access names. Offsets count bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    Element { array: Array, index: u32 },
    Buffer { resource: u32, element: u32, offset: u32 },
    Shared { offset: u32 },
    Address(u64),
    Texel { resource: u32, element: u32, coordinates: [u32; 3], mip: u32 },
}

/// The place in a program where an [`Event`] can happen.
#[derive(Clone, Debug)]
pub(super) enum Note {
    Line(SourceLine),
    Name(Named),
    Call(Box<str>),
    Return,
    Statement {
        site: u32,
        results: Vec<Value>,
    },
    /// An expression that reaches memory or a texture, and the size of its array if it has one.
    Access {
        expression: Expression,
        array_words: u32,
    },
}

impl Note {
    pub fn visit_operands(&mut self, visit: &mut dyn FnMut(&mut Value)) {
        match self {
            Self::Name(named) => named.words.iter_mut().for_each(visit),
            Self::Statement { results, .. } => results.iter_mut().for_each(visit),
            Self::Access { expression, .. } => expression.visit_operands(visit),
            Self::Line(_) | Self::Call(_) | Self::Return => {}
        }
    }
}
