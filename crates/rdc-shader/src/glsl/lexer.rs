//! GLSL as lines of tokens.

use std::{borrow::Cow, ops::Range};

use crate::limits::Budget;

/// A piece of the source, or else what the preprocessor pasted together.
pub type Token<'a> = Cow<'a, str>;

/// The token for a bracket that follows a macro's name with no space, in its definition, and so opens its parameters.
pub const OPEN_PARAMETERS: &str = "#(";

/// The operators of two characters that macros and constant expressions use. Any other is read as two tokens.
const OPERATORS: [&str; 10] = ["##", "&&", "||", "^^", "==", "!=", "<=", ">=", "<<", ">>"];

pub fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

/// Joins each line that ends in a backslash to the next. Empty lines follow, so that later lines keep their numbers.
pub fn join_continued_lines(source: &str) -> String {
    let mut joined = String::with_capacity(source.len());
    let mut newlines_owed = 0;
    for line in source.lines() {
        newlines_owed += 1;
        if let Some(start) = line.strip_suffix('\\') {
            joined.push_str(start);
        } else {
            joined.push_str(line);
            joined.push_str(&"\n".repeat(newlines_owed));
            newlines_owed = 0;
        }
    }
    joined
}

/// Where each token of `source` is, before any preprocessing. HLSL has the same tokens.
pub fn token_spans(source: &str) -> Vec<Range<usize>> {
    let mut lexer = Lexer::new(source);
    let mut spans = Vec::new();
    while let Some(lexeme) = lexer.next_lexeme() {
        if let Lexeme::Token(token) = lexeme {
            let end = source.len() - lexer.rest.len();
            spans.push(end - token.len()..end);
        }
    }
    spans
}

pub struct Lexer<'a> {
    rest: &'a str,
    line_number: u32,
}

/// A run of characters that is read as one.
enum Lexeme<'a> {
    Token(&'a str),
    /// White space or a comment.
    Gap,
    Newline,
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { rest: source, line_number: 0 }
    }

    pub fn is_finished(&self) -> bool {
        self.rest.is_empty()
    }

    /// The number of the next line, from 0.
    pub fn line_number(&self) -> u32 {
        self.line_number
    }

    /// The tokens up to the next newline that is outside a comment. Each costs one from `budget`.
    pub fn next_line(&mut self, budget: &mut Budget) -> Vec<Token<'a>> {
        let mut tokens: Vec<Token> = Vec::new();
        let mut follows_gap = false;
        loop {
            match self.next_lexeme() {
                Some(Lexeme::Gap) => follows_gap = true,
                Some(Lexeme::Token(token)) if budget.try_spend(1) => {
                    let follows_macro_name =
                        matches!(&tokens[..], [hash, define, _] if hash == "#" && define == "define");
                    let opens_parameters = token == "(" && follows_macro_name && !follows_gap;
                    tokens.push(if opens_parameters { OPEN_PARAMETERS } else { token }.into());
                    follows_gap = false;
                }
                Some(Lexeme::Token(_) | Lexeme::Newline) | None => return tokens,
            }
        }
    }

    fn next_lexeme(&mut self) -> Option<Lexeme<'a>> {
        let rest = self.rest;
        let first = rest.chars().next()?;
        Some(if first == '\n' {
            self.advance(1);
            Lexeme::Newline
        } else if let Some(length) = comment_length(rest) {
            self.advance(length);
            Lexeme::Gap
        } else if first.is_whitespace() || first == '\0' {
            self.advance(first.len_utf8());
            Lexeme::Gap
        } else {
            Lexeme::Token(self.advance(token_length(rest, first)))
        })
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        self.line_number += taken.bytes().filter(|&byte| byte == b'\n').count() as u32;
        taken
    }
}

/// The length of the comment that `text` begins with, if any. A line comment ends before its newline.
fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    let inside = text.strip_prefix("/*")?;
    let after = inside.split_once("*/").map_or("", |(_, after)| after);
    Some(text.len() - after.len())
}

fn token_length(text: &str, first: char) -> usize {
    if text.strip_prefix('.').unwrap_or(text).starts_with(|next: char| next.is_ascii_digit()) {
        number_length(text)
    } else if is_in_word(first) {
        text.find(|next| !is_in_word(next)).unwrap_or(text.len())
    } else if OPERATORS.iter().any(|operator| text.starts_with(operator)) {
        2
    } else {
        first.len_utf8()
    }
}

/// A number takes in its point, its suffix and the sign of its exponent.
fn number_length(text: &str) -> usize {
    let is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    let is_in_number = |&(index, next): &(usize, char)| match next {
        '+' | '-' => !is_hexadecimal && text[..index].ends_with(['e', 'E']),
        _ => next == '.' || is_in_word(next),
    };
    text.char_indices().take_while(is_in_number).count()
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
