//! Recursive descent, from tokens to the syntax tree.

use super::{
    Place, Result,
    syntax::{Action, Body, Chunk, Declaration, Expr, Field, Payload, Source, Statement, Type},
    tokens::Token,
};
use crate::{Operator, RecordKind};

/// From the loosest binding to the tightest.
const OPERATORS: [&[(&str, Operator)]; 8] = [
    &[("||", Operator::Or)],
    &[("&&", Operator::And)],
    &[
        ("==", Operator::Equal),
        ("!=", Operator::NotEqual),
        ("<", Operator::Less),
        ("<=", Operator::LessOrEqual),
        (">", Operator::Greater),
        (">=", Operator::GreaterOrEqual),
    ],
    &[("|", Operator::BitOr)],
    &[("&", Operator::BitAnd)],
    &[("<<", Operator::ShiftLeft), (">>", Operator::ShiftRight)],
    &[("+", Operator::Add), ("-", Operator::Subtract)],
    &[("*", Operator::Multiply), ("/", Operator::Divide)],
];
const COMPARISONS: usize = 2;

pub fn file(tokens: Vec<(Token, Place)>, source: &mut Source) -> Result<()> {
    let mut parser = Parser { tokens, at: 0 };
    loop {
        parser.skip_separators();
        if *parser.peek() == Token::FileEnd {
            return Ok(());
        } else if parser.eat("chunks") {
            source.chunks.extend(parser.block(Parser::chunk)?);
        } else {
            source.declarations.push(parser.declaration()?);
        }
    }
}

struct Parser {
    tokens: Vec<(Token, Place)>,
    at: usize,
}

impl Parser {
    fn peek(&self) -> &Token {
        &self.tokens[self.at].0
    }

    fn place(&self) -> Place {
        self.tokens[self.at].1.clone()
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        Err(self.place().error(format!("expected {what}, found {:?}", self.peek())))
    }

    /// Steps over this symbol or keyword, if it comes next.
    fn eat(&mut self, text: &str) -> bool {
        let found = match self.peek() {
            Token::Word(word) => word == text,
            Token::Symbol(symbol) => *symbol == text,
            _ => false,
        };
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    fn skip_separators(&mut self) {
        while matches!(self.peek(), Token::LineEnd | Token::Symbol(";")) {
            self.at += 1;
        }
    }

    fn name(&mut self) -> Result<String> {
        let (Token::Word(name) | Token::Quoted(name)) = self.peek().clone() else { return self.expected("a name") };
        self.at += 1;
        Ok(name)
    }

    fn number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let negative = self.eat("-");
        let Token::Number(value) = *self.peek() else { return self.expected("a number") };
        let value = if negative { value.wrapping_neg() } else { value };
        let value = T::try_from(value).or_else(|_| self.expected("a smaller number"))?;
        self.at += 1;
        Ok(value)
    }

    fn block<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect("{")?;
        let mut items = Vec::new();
        loop {
            self.skip_separators();
            if self.eat("}") {
                return Ok(items);
            }
            items.push(item(self)?);
        }
    }

    fn chunk(&mut self) -> Result<Chunk> {
        let (place, id, name) = (self.place(), self.number()?, self.name()?);
        let payload = if self.eat("->") {
            Payload::Layout(self.name()?)
        } else if self.eat("unwritten") {
            Payload::Unwritten
        } else if self.eat("opaque") {
            Payload::Opaque
        } else {
            Payload::Layout(name.clone())
        };
        Ok(Chunk { place, id, name, payload })
    }

    fn declaration(&mut self) -> Result<Declaration> {
        let (place, keyword, ident) = (self.place(), self.name()?, self.name()?);
        let shown = if matches!(self.peek(), Token::Quoted(_)) { self.name()? } else { ident.clone() };
        let body = match keyword.as_str() {
            "layout" => self.record(RecordKind::Layout, Vec::new())?,
            "union" => self.record(RecordKind::Union, Vec::new())?,
            "struct" if self.eat(":") => {
                let structure_types = self.list()?;
                self.record(RecordKind::Chained, structure_types)?
            }
            "struct" => self.record(RecordKind::Struct, Vec::new())?,
            "enum" | "flags" => Body::Enum {
                is_flags: keyword == "flags",
                number: self.name()?,
                constants: self.block(|parser| Ok((parser.name()?, parser.number()?)))?,
            },
            "handle" => Body::Handle,
            "alias" => Body::Alias(self.expect("=").and_then(|()| self.ty())?),
            "fields" => Body::Fields(self.statements()?),
            _ => return Err(place.error(format!("`{keyword}` begins no declaration"))),
        };
        Ok(Declaration { place, ident, shown, body })
    }

    fn record(&mut self, kind: RecordKind, structure_types: Vec<Expr>) -> Result<Body> {
        Ok(Body::Record { kind, structure_types, statements: self.statements()? })
    }

    fn statements(&mut self) -> Result<Vec<Statement>> {
        self.block(Self::statement)
    }

    fn statement(&mut self) -> Result<Statement> {
        let place = self.place();
        let action = if self.eat("if") {
            self.conditional()?
        } else if self.eat("switch") {
            self.switch()?
        } else if self.eat("repeat") {
            Action::Repeat(self.expr()?, self.statements()?)
        } else if self.eat("group") {
            Action::Group { name: self.name()?, type_name: self.name()?, body: self.statements()? }
        } else if self.eat("use") {
            Action::Use(self.name()?)
        } else if self.eat("unknown") {
            Action::Unknown(self.name()?)
        } else {
            Action::Field(self.field()?)
        };
        Ok(Statement { place, action })
    }

    fn conditional(&mut self) -> Result<Action> {
        let (condition, then) = (self.expr()?, self.statements()?);
        self.skip_separators();
        let otherwise = match self.eat("else") {
            true if *self.peek() == Token::Symbol("{") => self.statements()?,
            true => vec![self.statement()?],
            false => Vec::new(),
        };
        Ok(Action::If(condition, then, otherwise))
    }

    fn switch(&mut self) -> Result<Action> {
        let (subject, mut cases, mut otherwise) = (self.expr()?, Vec::new(), Vec::new());
        self.block(|parser| {
            if parser.eat("else") {
                otherwise = parser.statements()?;
            } else {
                cases.push((parser.list()?, parser.statements()?));
            }
            Ok(())
        })?;
        Ok(Action::Switch { subject, cases, otherwise })
    }

    fn field(&mut self) -> Result<Field> {
        let (name, mut ty) = (self.name()?, self.ty()?);
        if self.eat("=") {
            ty = Type::Computed(Box::new(ty), self.expr()?);
        }
        let mut field = Field { member: name.clone(), name, ty, hidden: false, key: false, creates: None };
        while !matches!(self.peek(), Token::LineEnd | Token::Symbol(";" | "}")) {
            if self.eat("hidden") {
                field.hidden = true;
            } else if self.eat("key") {
                field.key = true;
            } else if self.eat("as") {
                field.member = self.name()?;
            } else if self.eat("new") {
                field.creates = Some(self.name()?);
            } else {
                return self.expected("an attribute or the end of the field");
            }
        }
        Ok(field)
    }

    fn ty(&mut self) -> Result<Type> {
        let ty = if self.eat("[") {
            let element = self.ty()?;
            let fixed = if self.eat(";") { Some(self.number()?) } else { None };
            self.expect("]")?;
            Type::Array(Box::new(element), fixed)
        } else if self.eat("raw") {
            let [size] = self.arguments()?;
            Type::Raw(size)
        } else {
            Type::Named(self.name()?)
        };
        Ok(if self.eat("?") { Type::Nullable(Box::new(ty)) } else { ty })
    }

    fn list(&mut self) -> Result<Vec<Expr>> {
        let mut items = vec![self.expr()?];
        while self.eat(",") {
            items.push(self.expr()?);
        }
        Ok(items)
    }

    fn parenthesised(&mut self) -> Result<Vec<Expr>> {
        self.expect("(")?;
        let items = self.list()?;
        self.expect(")")?;
        Ok(items)
    }

    fn arguments<const N: usize>(&mut self) -> Result<[Expr; N]> {
        self.parenthesised()?.try_into().map_err(|_| self.place().error(format!("expected {N} arguments")))
    }

    fn expr(&mut self) -> Result<Expr> {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let then = self.expr()?;
        self.expect(":")?;
        Ok(Expr::Choose(Box::new([condition, then, self.expr()?])))
    }

    fn binary(&mut self, level: usize) -> Result<Expr> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand() };
        let mut left = self.binary(level + 1)?;
        if level == COMPARISONS && self.eat("in") {
            return Ok(Expr::In(Box::new(left), self.parenthesised()?));
        }
        while let Some((_, operator)) = operators.iter().find(|(symbol, _)| self.eat(symbol)) {
            left = Expr::Binary(*operator, Box::new([left, self.binary(level + 1)?]));
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expr> {
        self.skip_separators();
        if self.eat("!") {
            return Ok(Expr::Binary(Operator::Equal, Box::new([self.operand()?, Expr::Number(0)])));
        }
        match self.peek() {
            Token::Number(_) | Token::Symbol("-") => return Ok(Expr::Number(self.number::<u64>()?.cast_signed())),
            Token::Symbol("(") => return self.arguments().map(|[inner]| inner),
            _ => {}
        }
        let mut path = vec![self.name()?];
        if *self.peek() == Token::Symbol("(") {
            return match path[0].as_str() {
                // An array's value in an expression is its length.
                "len" => self.arguments().map(|[array]| array),
                "max" => Ok(Expr::Binary(Operator::Max, Box::new(self.arguments()?))),
                "mip_count" => self.arguments().map(|[size]| Expr::MipCount(Box::new(size))),
                other => Err(self.place().error(format!("there is no function `{other}`"))),
            };
        }
        while self.eat(".") {
            path.push(self.name()?);
        }
        Ok(Expr::Path(path))
    }
}
