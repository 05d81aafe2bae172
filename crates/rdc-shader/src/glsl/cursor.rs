//! Reads through tokens, with an eye on their brackets.

use super::lexer::Token;

/// The tokens that are still to be read. Past the end, every token reads as empty.
pub struct Cursor<'t, 'a> {
    rest: &'t [Token<'a>],
}

impl<'t, 'a> Cursor<'t, 'a> {
    pub fn new(tokens: &'t [Token<'a>]) -> Self {
        Self { rest: tokens }
    }

    pub fn rest(&self) -> &'t [Token<'a>] {
        self.rest
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn peek(&self) -> &'t str {
        self.rest.first().map_or("", |token| token)
    }

    pub fn peek_second(&self) -> &'t str {
        self.rest.get(1).map_or("", |token| token)
    }

    pub fn next_token(&mut self) -> Option<&'t Token<'a>> {
        self.rest.split_off_first()
    }

    pub fn take(&mut self) -> &'t str {
        self.next_token().map_or("", |token| token)
    }

    /// Takes the next token if it is `expected`, and says whether it did.
    pub fn eat(&mut self, expected: &str) -> bool {
        let is_next = self.peek() == expected;
        if is_next {
            self.take();
        }
        is_next
    }

    /// Takes the tokens before the first of `ends` that is outside all brackets.
    pub fn take_before(&mut self, ends: &[&str]) -> &'t [Token<'a>] {
        let (taken, rest) = self.rest.split_at(length_before(self.rest, ends));
        self.rest = rest;
        taken
    }

    /// Takes the tokens before the first `end` that is outside all brackets, and drops that `end`.
    pub fn take_until(&mut self, end: &str) -> &'t [Token<'a>] {
        let taken = self.take_before(&[end]);
        self.take();
        taken
    }
}

fn length_before(tokens: &[Token], ends: &[&str]) -> usize {
    let mut depth = 0_usize;
    for (index, token) in tokens.iter().enumerate() {
        match &**token {
            token if depth == 0 && ends.contains(&token) => return index,
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    tokens.len()
}

/// The pieces between the commas that are outside all brackets.
pub fn split_commas<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut cursor = Cursor::new(tokens);
    let mut pieces = vec![cursor.take_before(&[","])];
    while cursor.eat(",") {
        pieces.push(cursor.take_before(&[","]));
    }
    pieces
}
