//! Reads through a layout's tokens, and knows where each is in the text.

use std::{collections::BTreeMap, ops::Range};

use rdc_shader::glsl::{is_name, token_spans, unsigned_constant};

use super::Fault;

/// The most tokens of a macro. Each can name earlier ones twice, so their lengths can double.
const MACRO_TOKENS: usize = 256;

/// Past the end, every token reads as empty.
pub struct Cursor<'a> {
    text: &'a str,
    spans: Vec<Range<usize>>,
    /// The index of the next token.
    pub at: usize,
    /// What each constant and macro stands for.
    constants: BTreeMap<&'a str, Vec<String>>,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, spans: token_spans(text), at: 0, constants: BTreeMap::new() }
    }

    pub fn token(&self, index: usize) -> &'a str {
        self.spans.get(index).map_or("", |span| &self.text[span.clone()])
    }

    pub fn peek(&self) -> &'a str {
        self.token(self.at)
    }

    pub fn peek_second(&self) -> &'a str {
        self.token(self.at + 1)
    }

    pub fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.at = self.spans.len().min(self.at + 1);
        token
    }

    /// Takes the next token if it is `expected`, and says whether it did.
    pub fn eat(&mut self, expected: &str) -> bool {
        let is_next = self.peek() == expected;
        if is_next {
            self.take();
        }
        is_next
    }

    pub fn expect(&mut self, expected: &str) -> Result<(), Fault> {
        if self.eat(expected) { Ok(()) } else { Err(self.unexpected(&format!("`{expected}`"))) }
    }

    pub fn name(&mut self) -> Result<&'a str, Fault> {
        if is_name(self.peek()) { Ok(self.take()) } else { Err(self.unexpected("a name")) }
    }

    /// Takes one token that is a number, or that stands for one.
    pub fn number(&mut self) -> Result<u32, Fault> {
        // A leading zero does not make an offset octal.
        let value = self.peek().parse().ok().or_else(|| self.evaluate(self.at..self.at + 1));
        let value = value.ok_or_else(|| self.unexpected("a whole number"))?;
        self.take();
        Ok(value)
    }

    /// Takes a constant expression, which runs up to one of `ends`.
    pub fn expression(&mut self, ends: &[&str]) -> Result<u32, Fault> {
        let tokens = self.take_before(ends);
        if tokens.is_empty() {
            return Err(self.unexpected("a whole number"));
        }
        self.evaluate(tokens.clone()).ok_or_else(|| {
            let message = "is no whole number that is known. Write one, or declare it with `const` or `#define`";
            self.fault(tokens.clone(), format!("`{}` {message}", self.source(tokens)))
        })
    }

    /// The tokens before a `;`, or before the first of `ends` that is outside all brackets.
    pub fn before(&self, ends: &[&str]) -> Range<usize> {
        let mut depth = 0_usize;
        for index in self.at..self.spans.len() {
            match self.token(index) {
                token if token == ";" || depth == 0 && ends.contains(&token) => return self.at..index,
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        self.at..self.spans.len()
    }

    pub fn take_before(&mut self, ends: &[&str]) -> Range<usize> {
        let tokens = self.before(ends);
        self.at = tokens.end;
        tokens
    }

    /// Takes the tokens that are on the same line as the last one taken.
    pub fn take_line(&mut self) -> Range<usize> {
        let start = self.at;
        while self.at < self.spans.len() && !self.source(self.at - 1..self.at + 1).contains('\n') {
            self.at += 1;
        }
        start..self.at
    }

    /// A constant that is no whole number is of no use in a layout, so it is a fault only where it is used.
    pub fn define_constant(&mut self, name: &'a str, tokens: Range<usize>) {
        if let Some(value) = self.evaluate(tokens) {
            self.constants.insert(name, vec![value.to_string()]);
        }
    }

    pub fn define_macro(&mut self, name: &'a str, tokens: Range<usize>) {
        if let Some(expanded) = self.expand(tokens) {
            self.constants.insert(name, expanded);
        }
    }

    fn evaluate(&self, tokens: Range<usize>) -> Option<u32> {
        unsigned_constant(&self.expand(tokens)?)
    }

    fn expand(&self, tokens: Range<usize>) -> Option<Vec<String>> {
        let expand = |token: &str| self.constants.get(token).cloned().unwrap_or_else(|| vec![token.into()]);
        let expanded: Vec<_> = tokens.flat_map(|index| expand(self.token(index))).take(MACRO_TOKENS + 1).collect();
        (expanded.len() <= MACRO_TOKENS).then_some(expanded)
    }

    /// The bytes of the text from the first of `tokens` to the last.
    pub fn span(&self, mut tokens: Range<usize>) -> Range<usize> {
        let start = self.spans.get(tokens.start).map_or(self.text.len(), |span| span.start);
        let last = tokens.next_back().and_then(|index| self.spans.get(index));
        start..last.map_or(start, |span| span.end)
    }

    pub fn source(&self, tokens: Range<usize>) -> &'a str {
        &self.text[self.span(tokens)]
    }

    pub fn fault(&self, tokens: Range<usize>, message: impl Into<String>) -> Fault {
        Fault::new(self.text, self.span(tokens), message.into())
    }

    /// A fault at the next token.
    pub fn fault_here(&self, message: impl Into<String>) -> Fault {
        self.fault(self.at..self.at + 1, message)
    }

    pub fn unexpected(&self, expected: &str) -> Fault {
        self.fault_here(match self.peek() {
            "" => format!("the text ends where {expected} should be"),
            token => format!("`{token}` is where {expected} should be"),
        })
    }
}
