//! Splits source text into tokens.

use std::rc::Rc;

use super::{Place, Result};

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Word(String),
    Quoted(String),
    Number(u64),
    Symbol(&'static str),
    LineEnd,
    FileEnd,
}

/// Longer ones first, so that `<=` is not read as `<`.
const SYMBOLS: [&str; 31] = [
    "->", "==", "!=", "<=", ">=", "&&", "||", "<<", ">>", "{", "}", "[", "]", "(", ")", ";", ",", ":", "?", "=", "<",
    ">", "!", "&", "|", "+", "-", "*", "/", ".", "#",
];

/// The result always ends in [`Token::FileEnd`].
pub fn split(file: &str, text: &str) -> Result<Vec<(Token, Place)>> {
    let mut place = Place { file: Rc::from(file), line: 0 };
    let mut tokens = Vec::new();
    let mut open_parentheses = 0;
    for line in text.lines() {
        place.line += 1;
        let mut rest = line.trim_start();
        while !rest.is_empty() {
            let (token, after) = next(rest).ok_or_else(|| place.error(format!("cannot read `{rest}`")))?;
            match token {
                Token::Symbol("#") => break,
                Token::Symbol("(") => open_parentheses += 1,
                Token::Symbol(")") => open_parentheses -= 1,
                _ => {}
            }
            tokens.push((token, place.clone()));
            rest = after.trim_start();
        }
        if open_parentheses == 0 {
            tokens.push((Token::LineEnd, place.clone()));
        }
    }
    tokens.push((Token::FileEnd, place));
    Ok(tokens)
}

fn next(text: &str) -> Option<(Token, &str)> {
    if let Some(quoted) = text.strip_prefix('"') {
        let (inside, after) = quoted.split_once('"')?;
        return Some((Token::Quoted(inside.into()), after));
    }
    if text.starts_with(|c: char| c.is_ascii_punctuation())
        && let Some(symbol) = SYMBOLS.into_iter().find(|symbol| text.starts_with(symbol))
    {
        return Some((Token::Symbol(symbol), &text[symbol.len()..]));
    }
    let (word, after) =
        text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len()));
    let token = match word.strip_prefix("0x") {
        Some(hex) => Token::Number(u64::from_str_radix(hex, 16).ok()?),
        None if word.chars().next()?.is_ascii_digit() => Token::Number(word.parse().ok()?),
        None => Token::Word(word.into()),
    };
    Some((token, after))
}
