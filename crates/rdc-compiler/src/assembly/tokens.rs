//! SPIR-V assembly as statements of tokens.

use std::{iter::Peekable, str::Chars};

use rdc_shader::ir;

use crate::{Error, Result, invalid};

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    /// Without its `%`.
    Id(String),
    Text(String),
    Word(String),
}

pub struct Statement {
    /// From 1.
    pub line: u32,
    pub tokens: Vec<Token>,
}

struct Lexer<'a> {
    rest: Peekable<Chars<'a>>,
    line: u32,
}

/// A statement is a line, but for the newlines in its strings.
pub fn statements(text: &str) -> Result<Vec<Statement>> {
    let mut lexer = Lexer { rest: text.chars().peekable(), line: 1 };
    let mut statements = Vec::new();
    while lexer.rest.peek().is_some() {
        let line = lexer.line;
        let tokens = lexer.tokens().map_err(|fault| Error { line: Some(line), fault })?;
        statements.extend((!tokens.is_empty()).then_some(Statement { line, tokens }));
    }
    Ok(statements)
}

impl Lexer<'_> {
    fn next(&mut self) -> Option<char> {
        self.rest.next().inspect(|&character| self.line += u32::from(character == '\n'))
    }

    fn take_while(&mut self, holds: impl Fn(char) -> bool) -> String {
        std::iter::from_fn(|| self.rest.next_if(|&character| holds(character))).collect()
    }

    fn tokens(&mut self) -> ir::Result<Vec<Token>> {
        let is_in_word = |character: char| !character.is_whitespace() && character != ';';
        let mut tokens = Vec::new();
        while let Some(first) = self.next().filter(|&character| character != '\n') {
            match first {
                ';' => _ = self.take_while(|character| character != '\n'),
                '"' => tokens.push(Token::Text(self.string()?)),
                '%' => tokens.push(Token::Id(self.take_while(is_in_word))),
                _ if first.is_whitespace() => {}
                _ => tokens.push(Token::Word(format!("{first}{}", self.take_while(is_in_word)))),
            }
        }
        Ok(tokens)
    }

    /// The disassembly writes Rust's escapes, and `spirv-dis` a part of them.
    fn string(&mut self) -> ir::Result<String> {
        let mut text = String::new();
        loop {
            text.push(match self.next() {
                None => return invalid("a string has no end"),
                Some('"') => return Ok(text),
                Some('\\') => self.escaped().map_or_else(|| invalid("a string has a wrong escape"), Ok)?,
                Some(character) => character,
            });
        }
    }

    fn escaped(&mut self) -> Option<char> {
        Some(match self.next()? {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'u' if self.rest.next_if_eq(&'{').is_some() => {
                let digits = self.take_while(|digit| digit.is_ascii_hexdigit());
                self.rest.next_if_eq(&'}')?;
                char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
            }
            character => character,
        })
    }
}
