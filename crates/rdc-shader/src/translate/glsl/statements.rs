//! Translates statements.

use super::{
    compiler::Compiler,
    invalid,
    syntax::{Action, Arm, Case, Condition, Expression, Loop, Statement},
    types::INT,
};
use crate::{
    Scalar, Stage,
    ir::{self, Binary, Builder, Label, Result, Unary, Value},
};

/// Whether the statement after another can be reached through it.
#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Continues,
    Leaves,
}

/// Where `break` and `continue` go.
#[derive(Clone, Copy, Default)]
pub struct Exits {
    on_break: Option<Label>,
    on_continue: Option<Label>,
}

impl<'a> Compiler<'a> {
    /// Those that cannot be reached are left out.
    pub fn statements(&mut self, statements: &[Statement<'a>]) -> Result<Flow> {
        for statement in statements {
            if self.statement(statement)? == Flow::Leaves {
                return Ok(Flow::Leaves);
            }
        }
        Ok(Flow::Continues)
    }

    fn statement(&mut self, statement: &Statement<'a>) -> Result<Flow> {
        self.builder.check()?;
        if !matches!(statement.action, Action::Block(_)) {
            self.go_to_line(statement.line);
        }
        self.nested(|compiler| compiler.action(&statement.action))
    }

    fn action(&mut self, action: &Action<'a>) -> Result<Flow> {
        match action {
            Action::Declare(declaration) => self.declare_locals(declaration, false).map(|()| Flow::Continues),
            Action::Evaluate(expression) => self.evaluate(expression).map(|_| Flow::Continues),
            Action::Block(statements) => self.scoped(|compiler| compiler.statements(statements)),
            Action::If { arms, otherwise } => self.choice(arms, otherwise.as_deref()),
            Action::Switch { selector, cases } => self.branching(|compiler| compiler.switch(selector, cases)),
            Action::Loop(repeated) => self.branching(|compiler| compiler.repeat(repeated)),
            Action::Break => self.jump(self.frame.exits.on_break),
            Action::Continue => self.jump(self.frame.exits.on_continue),
            Action::Return(value) => self.return_from_call(value.as_ref()).map(|()| Flow::Leaves),
            Action::Discard if self.stage != Stage::Fragment => invalid("only a fragment can be discarded"),
            Action::Discard => {
                self.builder.effect(ir::Expression::Discard);
                Ok(Flow::Continues)
            }
        }
    }

    fn scoped(&mut self, translate: impl FnOnce(&mut Self) -> Result<Flow>) -> Result<Flow> {
        let mark = self.scopes.open();
        let flow = translate(self)?;
        self.scopes.close(mark);
        Ok(flow)
    }

    /// Translates a loop or a switch, which has its own scope and exits.
    fn branching(&mut self, translate: impl FnOnce(&mut Self) -> Result<Flow>) -> Result<Flow> {
        let exits = self.frame.exits;
        self.frame.open_branches += 1;
        let flow = self.scoped(translate)?;
        self.frame.open_branches -= 1;
        self.frame.exits = exits;
        Ok(flow)
    }

    fn jump(&mut self, label: Option<Label>) -> Result<Flow> {
        let Some(label) = label else { return invalid("`break` or `continue` is outside any loop") };
        self.builder.break_to(label);
        Ok(Flow::Leaves)
    }

    /// The condition of an `if` or a loop.
    fn test(&mut self, condition: &Expression<'a>) -> Result<Value> {
        let holds = self.truth(condition)?;
        self.builder.name_outcome("if", Scalar::Bool, holds);
        Ok(holds)
    }

    /// An arm that a constant rules out is not translated.
    fn choice<'s>(&mut self, arms: &'s [Arm<'a>], mut last: Option<&'s Statement<'a>>) -> Result<Flow> {
        let outer_branches = self.frame.open_branches;
        let mut any_continues = false;
        for arm in arms {
            self.go_to_line(arm.line);
            let condition = self.test(&arm.condition)?;
            match self.builder.known(condition) {
                Some(0) => {}
                Some(_) => {
                    last = Some(&arm.body);
                    break;
                }
                None => {
                    self.builder.begin_if(condition);
                    self.frame.open_branches += 1;
                    any_continues |= self.scoped(|compiler| compiler.statement(&arm.body))? == Flow::Continues;
                    self.builder.begin_else();
                }
            }
        }
        let flow = last.map_or(Ok(Flow::Continues), |last| self.scoped(|compiler| compiler.statement(last)))?;
        for _ in outer_branches..self.frame.open_branches {
            self.builder.end();
        }
        self.frame.open_branches = outer_branches;
        Ok(if any_continues { Flow::Continues } else { flow })
    }

    /// Each case is an `if`, entered by those that match it or that entered the case before and did not leave.
    fn switch(&mut self, selector: &Expression<'a>, cases: &[Case<'a>]) -> Result<Flow> {
        let selector = self.evaluate(selector)?;
        let selector = self.word(&selector, INT)?;
        self.builder.name_outcome("switch", INT, selector);
        let mut matches: Vec<Option<Value>> = Vec::new();
        for case in cases {
            let label = case.label.as_ref().map(|label| self.count(label)).transpose()?;
            matches.push(label.map(|label| self.builder.binary_with(Binary::Equal, selector, label)));
        }
        let any = matches.iter().flatten().fold(Builder::ZERO, |any, &one| self.either(any, one));
        let is_default = self.builder.unary(Unary::Not, any);

        self.frame.exits.on_break = Some(self.builder.begin_block());
        let mut enters = Builder::ZERO;
        for (case, is_match) in cases.iter().zip(matches) {
            enters = self.either(enters, is_match.unwrap_or(is_default));
            if !case.body.is_empty() && self.case(enters, &case.body)? == Flow::Leaves {
                enters = Builder::ZERO;
            }
        }
        self.builder.end();
        Ok(Flow::Continues)
    }

    fn either(&mut self, left: Value, right: Value) -> Value {
        if left == Builder::ZERO { right } else { self.builder.binary(Binary::Or, left, right) }
    }

    fn case(&mut self, enters: Value, body: &[Statement<'a>]) -> Result<Flow> {
        self.builder.begin_if(enters);
        let mut flow = Flow::Continues;
        for statement in body {
            if let Action::Declare(declaration) = &statement.action {
                self.go_to_line(statement.line);
                self.declare_locals(declaration, true)?;
            } else if flow == Flow::Continues {
                flow = self.statement(statement)?;
            }
        }
        self.builder.end();
        Ok(flow)
    }

    fn repeat(&mut self, repeated: &Loop<'a>) -> Result<Flow> {
        let line = self.line.line;
        self.statements(repeated.start.as_slice())?;
        let exit = self.builder.begin_loop();
        if repeated.tests_last || repeated.condition.is_none() {
            self.go_to_line(line);
        } else {
            self.leave_unless(repeated.condition.as_ref(), exit)?;
        }
        self.frame.exits = Exits { on_break: Some(exit), on_continue: Some(self.builder.begin_block()) };
        self.scoped(|compiler| compiler.statement(&repeated.body))?;
        self.builder.end();
        if let Some(step) = &repeated.step {
            self.go_to_line(line);
            self.evaluate(step)?;
        }
        if repeated.tests_last {
            self.leave_unless(repeated.condition.as_ref(), exit)?;
        }
        self.builder.end();
        Ok(Flow::Continues)
    }

    fn leave_unless(&mut self, condition: Option<&Condition<'a>>, exit: Label) -> Result<()> {
        let Some(condition) = condition else { return Ok(()) };
        self.go_to_line(condition.line);
        if let Some(declaration) = &condition.declaration {
            self.declare_locals(declaration, false)?;
        }
        let holds = self.test(&condition.test)?;
        let fails = self.builder.unary(Unary::Not, holds);
        self.builder.break_if(fails, exit);
        Ok(())
    }
}
