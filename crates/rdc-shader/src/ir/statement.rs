//! Statements, and what they name.

use super::Expression;
use crate::{Scalar, SourceLine};

/// A word that is defined once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub u32);

/// A word of one invocation that can be set again and again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(pub u32);

/// An index of [`Shader::arrays`](super::Shader::arrays).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Array(pub u32);

/// A block or a loop, as a break names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(pub u32);

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    /// Defines [`Expression::results`] values, numbered from `first`.
    Let {
        first: Value,
        expression: Expression,
    },
    If {
        condition: Value,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    /// A return leaves the block of its function, and a `continue` leaves a block that is its loop's body.
    Block {
        label: Label,
        function: Option<Box<str>>,
        body: Vec<Statement>,
    },
    /// Repeats until a break leaves it.
    Loop {
        label: Label,
        body: Vec<Statement>,
    },
    /// Goes to the end of an enclosing block or loop. Invocations that left by different breaks meet there.
    Break(Label),
    /// What follows comes from this line of the source. It has no effect.
    Line(SourceLine),
    /// Says what a name in the source now holds. It has no effect.
    Name(Box<Named>),
}

/// A variable of the source, or a part of one, and its words.
#[derive(Clone, Debug, PartialEq)]
pub struct Named {
    /// Such as `colour`, `light.position` or `r0.xy`.
    pub name: String,
    pub scalar: Scalar,
    pub words: Vec<Value>,
}
