//! GLSL as lines of tokens.

use std::{borrow::Cow, iter, ops::Range};

use crate::limits::Budget;

/// A piece of the source, or else what the preprocessor pasted together.
pub type Token<'a> = Cow<'a, str>;

/// The token for a bracket that follows a macro's name with no space, in its definition, and so opens its parameters.
pub const OPEN_PARAMETERS: &str = "#(";

pub fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

/// Joins each line that ends in a backslash to the next. Empty lines follow, so that later lines keep their numbers.
pub fn join_continued_lines(source: &str) -> Cow<'_, str> {
    if !source.contains('\\') {
        return source.into();
    }
    let mut joined = String::with_capacity(source.len());
    let mut newlines_owed = 0;
    for line in source.lines() {
        newlines_owed += 1;
        if let Some(start) = line.strip_suffix('\\') {
            joined.push_str(start);
        } else {
            joined.push_str(line);
            joined.extend(iter::repeat_n('\n', newlines_owed));
            newlines_owed = 0;
        }
    }
    joined.into()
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

    /// Fills `tokens` with those up to the next newline that is outside a comment. Each costs one from `budget`.
    /// It returns the number of the line that the first is on.
    pub fn next_line(&mut self, tokens: &mut Vec<Token<'a>>, budget: &mut Budget) -> u32 {
        tokens.clear();
        let mut line = self.line_number;
        let mut follows_gap = false;
        loop {
            match self.next_lexeme() {
                Some(Lexeme::Gap) if tokens.is_empty() => line = self.line_number,
                Some(Lexeme::Gap) => follows_gap = true,
                Some(Lexeme::Token(token)) if budget.try_spend(1) => {
                    let follows_macro_name =
                        matches!(&tokens[..], [hash, define, _] if hash == "#" && define == "define");
                    let opens_parameters = token == "(" && follows_macro_name && !follows_gap;
                    tokens.push(if opens_parameters { OPEN_PARAMETERS } else { token }.into());
                    follows_gap = false;
                }
                Some(Lexeme::Token(_) | Lexeme::Newline) | None => return line,
            }
        }
    }

    fn next_lexeme(&mut self) -> Option<Lexeme<'a>> {
        let rest = self.rest;
        let first = rest.chars().next()?;
        Some(if first == '\n' {
            self.advance(1);
            self.line_number += 1;
            Lexeme::Newline
        } else if let Some(length) = comment_length(rest) {
            self.line_number += self.advance(length).bytes().filter(|&byte| byte == b'\n').count() as u32;
            Lexeme::Gap
        } else if is_gap(first) {
            self.rest = rest.trim_start_matches(is_gap);
            Lexeme::Gap
        } else {
            Lexeme::Token(self.advance(token_length(rest, first)))
        })
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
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

/// White space within a line. A NUL and a byte order mark count too.
fn is_gap(character: char) -> bool {
    character != '\n' && (character.is_whitespace() || matches!(character, '\0' | '\u{feff}'))
}

fn token_length(text: &str, first: char) -> usize {
    match text.as_bytes() {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => number_length(text),
        bytes if is_in_word(first) => bytes.iter().take_while(|&&byte| is_in_word(byte.into())).count(),
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [b'=' | b'!' | b'<' | b'>' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=', ..] => 2,
        [sign @ (b'#' | b'&' | b'|' | b'^' | b'<' | b'>' | b'+' | b'-'), next, ..] if sign == next => 2,
        _ => first.len_utf8(),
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
