//! The parser's place in the tokens.

use std::{collections::HashSet, ops::Range};

use super::Tokens;
use crate::{
    glsl::{cursor::Cursor, lexer::is_name, preprocessor::Preprocessed},
    ir::Result,
    limits, names,
    translate::glsl::{invalid, within},
};

pub struct Parser<'a> {
    pub(super) cursor: Cursor<'a, 'a>,
    source: &'a Preprocessed<'a>,
    /// The place in `source` where the cursor's tokens end.
    end: usize,
    depth: usize,
    pub writes: Writes<'a>,
}

/// The variables that the code so far could change.
#[derive(Default)]
pub struct Writes<'a> {
    pub assigned: HashSet<&'a str>,
    /// These change only if the function's parameter is an output.
    pub passed: Vec<Passed<'a>>,
}

pub struct Passed<'a> {
    pub variable: &'a str,
    pub function: &'a str,
    pub parameter: usize,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a Preprocessed<'a>, range: Range<usize>) -> Self {
        Self { end: range.end, ..Self::of_tokens(source, &source.tokens[range]) }
    }

    /// For tokens whose lines do not matter.
    pub fn of_tokens(source: &'a Preprocessed<'a>, tokens: Tokens<'a>) -> Self {
        Self { cursor: Cursor::new(tokens), source, end: tokens.len(), depth: 0, writes: Writes::default() }
    }

    pub fn is_finished(&self) -> bool {
        self.cursor.is_empty()
    }

    /// The line of the next token.
    pub fn line(&self) -> u32 {
        self.source.line_of(self.position())
    }

    pub(super) fn position(&self) -> usize {
        self.end - self.cursor.rest().len()
    }

    /// The tokens that have been taken since `start` was the rest.
    pub(super) fn taken_since(&self, start: Tokens<'a>) -> Tokens<'a> {
        &start[..start.len() - self.cursor.rest().len()]
    }

    /// The token after the next name and any square brackets.
    pub(super) fn after_brackets(&self) -> &'a str {
        let mut ahead = Cursor::new(self.cursor.rest());
        ahead.take();
        while ahead.eat("[") {
            ahead.take_until("]");
        }
        ahead.peek()
    }

    pub(super) fn expect(&mut self, token: &str) -> Result<()> {
        if self.cursor.eat(token) { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    pub(super) fn name(&mut self) -> Result<&'a str> {
        if is_name(self.cursor.peek()) { Ok(names::truncated(self.cursor.take())) } else { self.expected("a name") }
    }

    pub(super) fn expected<T>(&self, what: &str) -> Result<T> {
        match names::truncated(self.cursor.peek()) {
            "" => invalid(format!("{what} is missing")),
            found => invalid(format!("`{found}` stands where {what} should")),
        }
    }

    /// Parses something that can hold its own kind.
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        within(self.depth, limits::GLSL_NESTING, "levels of nesting")?;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }
}
