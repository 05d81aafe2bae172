//! Parses the statements of a function.

use super::{Action, Arm, Case, Condition, Expression, Loop, Parser, Statement};
use crate::ir::Result;

impl<'a> Parser<'a> {
    /// Takes statements up to the end of the tokens, of a block or of a case.
    fn statements(&mut self) -> Result<Vec<Statement<'a>>> {
        let mut statements = Vec::new();
        while !matches!(self.cursor.peek(), "" | "}" | "case" | "default") {
            statements.push(self.statement()?);
        }
        Ok(statements)
    }

    pub fn function_body(&mut self) -> Result<Vec<Statement<'a>>> {
        let statements = self.statements()?;
        if self.is_finished() { Ok(statements) } else { self.expected("a statement") }
    }

    fn statement(&mut self) -> Result<Statement<'a>> {
        // An attribute such as `[[unroll]]` is only a hint.
        while self.cursor.eat("[") {
            self.cursor.take_until("]");
        }
        Ok(Statement { line: self.line(), action: self.nested(Self::action)? })
    }

    fn action(&mut self) -> Result<Action<'a>> {
        let parse = match self.cursor.peek() {
            "{" => Self::block,
            "if" => Self::choice,
            "switch" => Self::switch,
            "for" => Self::for_loop,
            "while" => Self::while_loop,
            "do" => Self::do_loop,
            "return" => |parser: &mut Self| parser.optional_before(";").map(Action::Return),
            "break" => |parser: &mut Self| parser.expect(";").map(|()| Action::Break),
            "continue" => |parser: &mut Self| parser.expect(";").map(|()| Action::Continue),
            "discard" => |parser: &mut Self| parser.expect(";").map(|()| Action::Discard),
            _ => return self.simple_action(),
        };
        self.cursor.take();
        parse(self)
    }

    /// A declaration or an expression, with its semicolon.
    fn simple_action(&mut self) -> Result<Action<'a>> {
        if self.skip_inert() {
            return Ok(Action::Block(Vec::new()));
        }
        if !self.is_at_declaration() {
            return self.expression_before(";").map(Action::Evaluate);
        }
        let declaration = self.declaration()?;
        // What is left of a function's prototype says nothing that its definition does not.
        if self.cursor.eat("(") {
            self.cursor.take_until(";");
            return Ok(Action::Block(Vec::new()));
        }
        self.expect(";")?;
        Ok(Action::Declare(declaration))
    }

    fn block(&mut self) -> Result<Action<'a>> {
        let statements = self.statements()?;
        self.expect("}")?;
        Ok(Action::Block(statements))
    }

    fn choice(&mut self) -> Result<Action<'a>> {
        let mut arms = Vec::new();
        loop {
            self.expect("(")?;
            arms.push(Arm { line: self.line(), condition: self.expression_before(")")?, body: self.statement()? });
            if !self.cursor.eat("else") {
                return Ok(Action::If { arms, otherwise: None });
            }
            if !self.cursor.eat("if") {
                return Ok(Action::If { arms, otherwise: Some(self.statement()?.into()) });
            }
        }
    }

    fn switch(&mut self) -> Result<Action<'a>> {
        self.expect("(")?;
        let selector = self.expression_before(")")?;
        self.expect("{")?;
        let mut cases = Vec::new();
        while !self.cursor.eat("}") {
            if !self.cursor.eat("default") {
                self.expect("case")?;
            }
            cases.push(Case { label: self.optional_before(":")?, body: self.statements()? });
        }
        Ok(Action::Switch { selector, cases })
    }

    fn for_loop(&mut self) -> Result<Action<'a>> {
        self.expect("(")?;
        let start = Some(self.statement()?);
        let condition = self.condition_before(";")?;
        let step = self.optional_before(")")?;
        Ok(Action::Loop(Loop { start, condition, step, body: self.statement()?, tests_last: false }.into()))
    }

    fn while_loop(&mut self) -> Result<Action<'a>> {
        self.expect("(")?;
        let condition = self.condition_before(")")?;
        Ok(Action::Loop(Loop { start: None, condition, step: None, body: self.statement()?, tests_last: false }.into()))
    }

    fn do_loop(&mut self) -> Result<Action<'a>> {
        let body = self.statement()?;
        self.expect("while")?;
        self.expect("(")?;
        let condition = self.condition_before(")")?;
        self.expect(";")?;
        Ok(Action::Loop(Loop { start: None, condition, step: None, body, tests_last: true }.into()))
    }

    fn condition_before(&mut self, end: &str) -> Result<Option<Condition<'a>>> {
        let line = self.line();
        if !self.is_at_declaration() {
            return Ok(self.optional_before(end)?.map(|test| Condition { line, declaration: None, test }));
        }
        let declaration = self.declaration()?;
        let Some(declarator) = declaration.declarators.first() else { return self.expected("a name") };
        let test = Expression::Name(declarator.name);
        self.expect(end)?;
        Ok(Some(Condition { line, declaration: Some(declaration), test }))
    }
}
