//! GLSL's syntax tree, and its parser. The parser needs no table of names.
//!
//! Runs of operators, of selections and of `else if` are lists, so that only real nesting makes the tree deep.

mod declarations;
mod expressions;
mod parser;
mod statements;

use std::ops::Range;

pub use self::parser::{Parser, Writes};
use crate::glsl::{lexer::Token, literal::Literal, qualifiers::Storage};

/// A run of tokens. Qualifiers stay so until they are needed, as they can hold constant expressions.
pub type Tokens<'a> = &'a [Token<'a>];

/// What each pair of square brackets holds, if anything.
pub type Brackets<'a> = Vec<Option<Expression<'a>>>;

/// An operator is its token.
pub enum Expression<'a> {
    Literal(Literal),
    Name(&'a str),
    Selection {
        base: Box<Self>,
        selectors: Vec<Selector<'a>>,
        text: Tokens<'a>,
    },
    Call(Call<'a>),
    Unary(&'a str, Box<Self>),
    /// `++` or `--`.
    Step {
        operator: &'a str,
        target: Box<Self>,
        is_postfix: bool,
    },
    /// Binary operators, which apply from left to right.
    Chain(Box<Self>, Vec<Operation<'a>>),
    /// The operator is that of a compound assignment without its `=`, and otherwise empty.
    Assignment {
        operator: &'a str,
        target: Box<Self>,
        value: Box<Self>,
    },
    Conditional {
        condition: Box<Self>,
        then: Box<Self>,
        otherwise: Box<Self>,
    },
    /// The comma operator.
    Sequence(Vec<Self>),
    /// An initialiser in braces.
    List(Vec<Self>),
}

impl<'a> Expression<'a> {
    /// The variable that it is, or is a part of.
    fn variable(&self) -> Option<&'a str> {
        match self {
            Self::Name(name) => Some(name),
            Self::Selection { base, .. } => base.variable(),
            _ => None,
        }
    }

    /// A variable or a part of one, as the source writes it. Empty for anything else.
    pub fn text(&self) -> String {
        match self {
            Self::Name(name) => (*name).into(),
            Self::Selection { text, .. } => text.concat(),
            _ => String::new(),
        }
    }
}

pub enum Selector<'a> {
    Index(Expression<'a>),
    /// A member or a swizzle.
    Field(&'a str),
    /// `.length()`.
    Length,
}

pub struct Operation<'a> {
    pub operator: &'a str,
    pub operand: Expression<'a>,
}

/// A call of a function, a constructor or a subroutine.
pub struct Call<'a> {
    pub name: &'a str,
    /// The lengths of an array that is constructed, or the index of a subroutine uniform.
    pub brackets: Brackets<'a>,
    pub arguments: Vec<Expression<'a>>,
}

pub struct Statement<'a> {
    pub line: u32,
    pub action: Action<'a>,
}

pub enum Action<'a> {
    Declare(Declaration<'a>),
    Evaluate(Expression<'a>),
    Block(Vec<Statement<'a>>),
    If { arms: Vec<Arm<'a>>, otherwise: Option<Box<Statement<'a>>> },
    Switch { selector: Expression<'a>, cases: Vec<Case<'a>> },
    Loop(Box<Loop<'a>>),
    Break,
    Continue,
    Discard,
    Return(Option<Expression<'a>>),
}

/// An `if` or an `else if`.
pub struct Arm<'a> {
    pub line: u32,
    pub condition: Expression<'a>,
    pub body: Statement<'a>,
}

pub struct Case<'a> {
    /// `None` for `default`.
    pub label: Option<Expression<'a>>,
    pub body: Vec<Statement<'a>>,
}

pub struct Loop<'a> {
    pub start: Option<Statement<'a>>,
    pub condition: Option<Condition<'a>>,
    pub step: Option<Expression<'a>>,
    pub body: Statement<'a>,
    /// Whether it is a `do`.
    pub tests_last: bool,
}

/// A loop's condition, which can declare the variable that it tests.
pub struct Condition<'a> {
    pub line: u32,
    pub declaration: Option<Declaration<'a>>,
    pub test: Expression<'a>,
}

pub struct Declaration<'a> {
    pub qualifiers: Tokens<'a>,
    pub of: TypeName<'a>,
    pub declarators: Vec<Declarator<'a>>,
}

pub struct TypeName<'a> {
    pub name: &'a str,
    /// Those of a structure or a block that is defined here.
    pub members: Option<Vec<Declaration<'a>>>,
    pub lengths: Brackets<'a>,
}

#[derive(Default)]
pub struct Declarator<'a> {
    pub name: &'a str,
    pub lengths: Brackets<'a>,
    pub initialiser: Option<Expression<'a>>,
}

/// A statement outside all functions.
pub enum Global<'a> {
    /// Qualifiers alone, as in `layout(triangles) in;`.
    Defaults(Tokens<'a>),
    Variables(Declaration<'a>),
    /// An interface block. Its declarator, if it has one, is the instance.
    Block(Declaration<'a>),
    SubroutineType(&'a str),
    Function(Definition<'a>),
}

pub struct Definition<'a> {
    pub qualifiers: Tokens<'a>,
    pub is_subroutine: bool,
    pub result: TypeName<'a>,
    pub name: &'a str,
    pub parameters: Vec<Parameter<'a>>,
    /// The tokens between its braces, which have not been parsed.
    pub body: Range<usize>,
}

pub struct Parameter<'a> {
    pub storage: Storage,
    pub of: TypeName<'a>,
    pub declarator: Declarator<'a>,
}

impl Parameter<'_> {
    pub fn is_output(&self) -> bool {
        matches!(self.storage, Storage::Out | Storage::InOut)
    }
}
