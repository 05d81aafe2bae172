//! A filter's tokens as a tree. No name is looked up here.
//!
//! ```text
//! any  = all { "or" all }
//! all  = term { "and" term }
//! term = "not" term | "(" any ")" | "has" FIELD | QUOTED | FIELD [ OPERATOR VALUE | ["not"] "in" set ]
//! set  = item | "(" item { "," item } ")"
//! item = VALUE [ ".." VALUE ]
//! ```

use super::{
    limits,
    mistake::{Slip, nearest},
    tokens::{Form, Token, tokens},
};

const NOT: &[&str] = &["not", "!"];
const AND: &[&str] = &["and", "&&"];
const OR: &[&str] = &["or", "||"];
pub const COMPARISONS: &[&str] = &["==", "=", "!=", "<", "<=", ">", ">=", "~", "!~"];

pub enum Tree {
    Any(Vec<Tree>),
    All(Vec<Tree>),
    Not(Box<Tree>),
    Words(Token),
    Has(Token),
    /// A field by itself.
    Flag(Token),
    /// Some value of the field stands in one of the relations.
    Test {
        field: Token,
        operator: Token,
        relations: Vec<Relation>,
    },
}

pub enum Relation {
    Compares(Comparison, Token),
    Contains(Token),
    /// With both ends.
    Between(Token, Token),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Tree {
    fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { Self::Not(self.into()) } else { self }
    }
}

pub fn parse(text: &str) -> Result<Tree, Slip> {
    if text.len() > limits::LENGTH {
        return Err(Slip::new(limits::LENGTH..text.len(), format!("a filter has at most {} bytes", limits::LENGTH)));
    }
    let tokens = tokens(text);
    if let Some(token) = tokens.iter().find(|token| token.form == Form::Unclosed) {
        return Err(token.slip("this quote is never closed"));
    }
    let mut parser = Parser { tokens: &tokens, tests: 0 };
    let tree = parser.any(0)?;
    if parser.peek().form == Form::End { Ok(tree) } else { Err(parser.stray("`and`, `or` or the end")) }
}

struct Parser<'a> {
    /// Those that are left. [`Form::End`] always is.
    tokens: &'a [Token],
    tests: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &'a Token {
        &self.tokens[0]
    }

    fn take_if(&mut self, is_wanted: impl Fn(&Token) -> bool) -> Option<Token> {
        let (token, rest) = self.tokens.split_first().filter(|(token, _)| is_wanted(token))?;
        self.tokens = rest;
        Some(token.clone())
    }

    fn take(&mut self, spellings: &[&str]) -> bool {
        self.take_if(|token| token.is(spellings)).is_some()
    }

    fn expected(&self, what: &str) -> Slip {
        self.peek().slip(format!("expected {what} here"))
    }

    /// The mistake of a token that follows a whole test.
    fn stray(&self, expected: &str) -> Slip {
        let token = self.peek();
        let keyword = nearest(&token.text, ["and", "or", "in", "contains", "&&", "||"]);
        match keyword.filter(|keyword| !token.is(&[keyword])) {
            None if token.form == Form::Word => token.slip(format!("expected {expected} here. Quote text with spaces")),
            keyword => self.expected(expected).suggest(keyword),
        }
    }

    fn any(&mut self, depth: usize) -> Result<Tree, Slip> {
        self.joined(OR, Tree::Any, |parser| parser.joined(AND, Tree::All, |parser| parser.term(depth)))
    }

    fn joined(
        &mut self,
        joint: &[&str],
        join: fn(Vec<Tree>) -> Tree,
        part: impl Fn(&mut Self) -> Result<Tree, Slip>,
    ) -> Result<Tree, Slip> {
        let mut parts = vec![part(self)?];
        while self.take(joint) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts) })
    }

    fn term(&mut self, depth: usize) -> Result<Tree, Slip> {
        if depth > limits::NESTING {
            return Err(self.peek().slip(format!("a filter is nested at most {} deep", limits::NESTING)));
        }
        if self.take(NOT) {
            return Ok(Tree::Not(self.term(depth + 1)?.into()));
        }
        if self.take(&["("]) {
            let tree = self.any(depth + 1)?;
            return if self.take(&[")"]) { Ok(tree) } else { Err(self.stray("`and`, `or` or `)`")) };
        }
        self.tests += 1;
        if self.tests > limits::TESTS {
            return Err(self.peek().slip(format!("a filter has at most {} tests. `in` takes a list", limits::TESTS)));
        }
        if let Some(words) = self.take_if(|token| token.form == Form::Quoted) {
            return Ok(Tree::Words(words));
        }
        if self.take(&["has"]) { self.field().map(Tree::Has) } else { self.test() }
    }

    fn field(&mut self) -> Result<Token, Slip> {
        let is_name = |token: &Token| token.form == Form::Word && !token.is(AND) && !token.is(OR);
        self.take_if(is_name).ok_or_else(|| self.expected("a field"))
    }

    fn value(&mut self) -> Result<Token, Slip> {
        let is_value =
            |token: &Token| matches!(token.form, Form::Word | Form::Quoted) && !token.is(AND) && !token.is(OR);
        self.take_if(is_value).ok_or_else(|| self.expected("a value"))
    }

    fn test(&mut self) -> Result<Tree, Slip> {
        let field = self.field()?;
        let has_not = self.take(&["not"]);
        let is_operator = |token: &Token| token.is(&["in", "contains"]) || !has_not && token.is(COMPARISONS);
        let Some(operator) = self.take_if(is_operator) else {
            return if has_not { Err(self.expected("`in` or `contains`")) } else { Ok(Tree::Flag(field)) };
        };
        let relations = match &*operator.text.to_lowercase() {
            "in" => self.set()?,
            "~" | "!~" | "contains" => vec![Relation::Contains(self.value()?)],
            "<" => vec![Relation::Compares(Comparison::Less, self.value()?)],
            "<=" => vec![Relation::Compares(Comparison::AtMost, self.value()?)],
            ">" => vec![Relation::Compares(Comparison::Greater, self.value()?)],
            ">=" => vec![Relation::Compares(Comparison::AtLeast, self.value()?)],
            _ => vec![self.item()?],
        };
        let is_negated = has_not || operator.is(&["!=", "!~"]);
        Ok(Tree::Test { field, operator, relations }.negated_if(is_negated))
    }

    fn set(&mut self) -> Result<Vec<Relation>, Slip> {
        if !self.take(&["("]) {
            return Ok(vec![self.item()?]);
        }
        let mut items = vec![self.item()?];
        while self.take(&[","]) {
            items.push(self.item()?);
        }
        if self.take(&[")"]) { Ok(items) } else { Err(self.expected("`,` or `)`")) }
    }

    fn item(&mut self) -> Result<Relation, Slip> {
        let first = self.value()?;
        Ok(match self.take(&[".."]) {
            true => Relation::Between(first, self.value()?),
            false => Relation::Compares(Comparison::Equal, first),
        })
    }
}
