//! A filter's text as words, quoted texts and symbols.

use super::mistake::{Slip, Span};

/// Each comes before any that it begins with.
const SYMBOLS: [&str; 18] =
    ["==", "!=", "<=", ">=", "!~", "&&", "||", "..", "=", "<", ">", "~", "!", "(", ")", ",", "&", "|"];

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub form: Form,
    /// Without quotes and escapes.
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A name, a keyword or a number.
    Word,
    Quoted,
    /// A quote that is never closed, with the rest of the text.
    Unclosed,
    Symbol,
    End,
}

impl Token {
    /// Whether it is one of some symbols or keywords.
    pub fn is(&self, spellings: &[&str]) -> bool {
        matches!(self.form, Form::Word | Form::Symbol) && spellings.iter().any(|it| it.eq_ignore_ascii_case(&self.text))
    }

    pub fn slip(&self, message: impl Into<String>) -> Slip {
        Slip::new(self.span.clone(), message)
    }
}

/// The last is always [`Form::End`].
pub fn tokens(text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let (form, content, length) = if matches!(first, '"' | '\'') {
            quoted(rest, first)
        } else if let Some(symbol) = symbol_at(rest) {
            (Form::Symbol, symbol.into(), symbol.len())
        } else {
            let ends = |&(at, character): &(usize, char)| character.is_whitespace() || symbol_at(&rest[at..]).is_some();
            let length = rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at);
            (Form::Word, rest[..length].into(), length)
        };
        let start = text.len() - rest.len();
        tokens.push(Token { form, text: content, span: start..start + length });
        rest = rest[length..].trim_start();
    }
    tokens.push(Token { form: Form::End, text: String::new(), span: text.len()..text.len() });
    tokens
}

fn symbol_at(text: &str) -> Option<&'static str> {
    SYMBOLS.into_iter().find(|symbol| text.starts_with(symbol))
}

/// `text` begins with `quote`. A backslash escapes only that and itself, so a Windows path needs no escapes.
fn quoted(text: &str, quote: char) -> (Form, String, usize) {
    let mut content = String::new();
    let mut characters = text.char_indices().skip(1).peekable();
    while let Some((at, character)) = characters.next() {
        if character == quote {
            return (Form::Quoted, content, at + 1);
        }
        let escaped = characters.next_if(|&(_, next)| character == '\\' && (next == quote || next == '\\'));
        content.push(escaped.map_or(character, |(_, next)| next));
    }
    (Form::Unclosed, content, text.len())
}

/// A name as a filter must spell it.
pub fn spell(name: &str) -> String {
    let is_word = name.starts_with(char::is_alphabetic) && name.chars().all(|it| it.is_alphanumeric() || it == '_');
    if is_word { name.into() } else { format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"")) }
}
