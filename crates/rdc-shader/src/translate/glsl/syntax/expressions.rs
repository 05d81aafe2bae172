//! Parses expressions.

use super::{Brackets, Call, Expression, Operation, Parser, Selector, Tokens, parser::Passed};
use crate::{
    glsl::{lexer::is_name, literal::Literal, operations::precedence},
    ir::Result,
};

impl<'a> Parser<'a> {
    pub fn expression(&mut self) -> Result<Expression<'a>> {
        let first = self.assignment()?;
        if self.cursor.peek() != "," {
            return Ok(first);
        }
        let mut sequence = vec![first];
        while self.cursor.eat(",") {
            sequence.push(self.assignment()?);
        }
        Ok(Expression::Sequence(sequence))
    }

    /// An expression with no comma outside brackets.
    pub(super) fn assignment(&mut self) -> Result<Expression<'a>> {
        self.nested(|parser| {
            let first = parser.chain(0)?;
            match parser.cursor.peek() {
                "?" => parser.conditional(first),
                "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "<<=" | ">>=" | "&=" | "|=" | "^=" => {
                    let operator = parser.cursor.take().trim_end_matches('=');
                    let target = parser.target(first);
                    Ok(Expression::Assignment { operator, target, value: parser.assignment()?.into() })
                }
                _ => Ok(first),
            }
        })
    }

    pub(super) fn brackets(&mut self) -> Result<Brackets<'a>> {
        let mut brackets = Vec::new();
        while self.cursor.eat("[") {
            brackets.push(self.optional_before("]")?);
        }
        Ok(brackets)
    }

    /// Takes an expression if there is one, and then `end`.
    pub(super) fn optional_before(&mut self, end: &str) -> Result<Option<Expression<'a>>> {
        let expression = if self.cursor.peek() == end { None } else { Some(self.expression()?) };
        self.expect(end)?;
        Ok(expression)
    }

    pub(super) fn expression_before(&mut self, end: &str) -> Result<Expression<'a>> {
        let expression = self.expression()?;
        self.expect(end)?;
        Ok(expression)
    }

    fn conditional(&mut self, condition: Expression<'a>) -> Result<Expression<'a>> {
        self.expect("?")?;
        let then = self.expression_before(":")?.into();
        Ok(Expression::Conditional { condition: condition.into(), then, otherwise: self.assignment()?.into() })
    }

    /// Notes that an expression is written.
    fn target(&mut self, target: Expression<'a>) -> Box<Expression<'a>> {
        self.writes.assigned.extend(target.variable());
        target.into()
    }

    /// Takes only the operators whose precedence is above `floor`.
    fn chain(&mut self, floor: u8) -> Result<Expression<'a>> {
        let first = self.unary()?;
        let mut operations = Vec::new();
        while let Some(precedence) = precedence(self.cursor.peek()).filter(|&precedence| precedence > floor) {
            let operator = self.cursor.take();
            operations.push(Operation { operator, operand: self.nested(|parser| parser.chain(precedence))? });
        }
        Ok(if operations.is_empty() { first } else { Expression::Chain(first.into(), operations) })
    }

    fn unary(&mut self) -> Result<Expression<'a>> {
        let operator = self.cursor.peek();
        if !matches!(operator, "+" | "-" | "!" | "~" | "++" | "--") {
            return self.postfix();
        }
        self.cursor.take();
        let operand = self.nested(Self::unary)?;
        Ok(match operator {
            "++" | "--" => Expression::Step { operator, target: self.target(operand), is_postfix: false },
            _ => Expression::Unary(operator, operand.into()),
        })
    }

    fn postfix(&mut self) -> Result<Expression<'a>> {
        let start = self.cursor.rest();
        let primary = self.primary()?;
        let selected = self.selection(primary, start)?;
        if !matches!(self.cursor.peek(), "++" | "--") {
            return Ok(selected);
        }
        let step = Expression::Step { operator: self.cursor.take(), target: self.target(selected), is_postfix: true };
        self.selection(step, start)
    }

    /// Takes each `[index]`, `.field` and `.length()` after `base`, which began at `start`.
    fn selection(&mut self, base: Expression<'a>, start: Tokens<'a>) -> Result<Expression<'a>> {
        let mut selectors = Vec::new();
        loop {
            if self.cursor.eat("[") {
                selectors.push(Selector::Index(self.expression_before("]")?));
            } else if self.cursor.eat(".") {
                selectors.push(self.field()?);
            } else if selectors.is_empty() {
                return Ok(base);
            } else {
                return Ok(Expression::Selection { base: base.into(), selectors, text: self.taken_since(start) });
            }
        }
    }

    fn field(&mut self) -> Result<Selector<'a>> {
        let name = self.name()?;
        if name == "length" && self.cursor.eat("(") {
            self.expect(")")?;
            return Ok(Selector::Length);
        }
        Ok(Selector::Field(name))
    }

    fn primary(&mut self) -> Result<Expression<'a>> {
        if is_name(self.cursor.peek()) {
            return if self.after_brackets() == "(" { self.call() } else { self.name().map(Expression::Name) };
        }
        if self.cursor.eat("(") {
            return self.expression_before(")");
        }
        if self.cursor.eat("{") {
            return self.list_before("}").map(Expression::List);
        }
        let Some(literal) = Literal::parse(self.cursor.peek()) else { return self.expected("an expression") };
        self.cursor.take();
        Ok(Expression::Literal(literal))
    }

    fn call(&mut self) -> Result<Expression<'a>> {
        let name = self.name()?;
        let brackets = self.brackets()?;
        self.expect("(")?;
        self.cursor.eat("void");
        let arguments = self.list_before(")")?;
        for (parameter, argument) in arguments.iter().enumerate() {
            let passed = argument.variable().map(|variable| Passed { variable, function: name, parameter });
            self.writes.passed.extend(passed);
        }
        Ok(Expression::Call(Call { name, brackets, arguments }))
    }

    /// Expressions between commas, and then `end`. A comma can also follow the last.
    fn list_before(&mut self, end: &str) -> Result<Vec<Expression<'a>>> {
        let mut list = Vec::new();
        while self.cursor.peek() != end {
            list.push(self.assignment()?);
            if !self.cursor.eat(",") {
                break;
            }
        }
        self.expect(end)?;
        Ok(list)
    }
}
