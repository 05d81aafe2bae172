//! Statements: assignments, branches, loops and blocks.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    mem,
};

use super::{
    declarations,
    facts::{self, Facts},
    pending::{Pending, Place, Vector},
    pruning::has_effect,
    swizzles,
    text::{Kind, Text},
};
use crate::{
    disassembly::decompile::statement::{Mark, Statement},
    ir::{self, Expression, Label, Named, Value},
    limits::Budget,
};

pub struct Writer<'a> {
    pub facts: &'a Facts<'a>,
    pub budget: Budget,
    /// The uses of each value that are still to be printed.
    pub uses: HashMap<Value, usize>,
    pub pending: BTreeMap<Value, Pending>,
    /// Those of temporaries, inputs and constants, which never change.
    pub names: HashMap<Value, String>,
    pub temporaries: usize,
    /// What the expression that is being made reads.
    pub reads: Vec<Place>,
    /// Those of the innermost open statement.
    pub statements: Vec<Statement>,
    /// What each marked line assigns.
    pub named: Vec<(Mark, Named)>,
    /// The temporary that the last statement declares, which the next can widen.
    pub vector: Option<Vector>,
    /// The statements of the IR that have been met.
    pub count: usize,
    jumps: Jumps,
    /// The labels that a break has named.
    named_labels: HashSet<Label>,
}

/// The labels that HLSL's own jumps reach.
#[derive(Clone, Copy, Default)]
struct Jumps {
    function: Option<Label>,
    innermost_loop: Option<Label>,
    loop_body: Option<Label>,
}

impl<'a> Writer<'a> {
    pub fn new(facts: &'a Facts, uses: HashMap<Value, usize>, budget: Budget) -> Self {
        Self {
            facts,
            budget,
            uses,
            pending: BTreeMap::new(),
            names: HashMap::new(),
            temporaries: 0,
            reads: Vec::new(),
            statements: Vec::new(),
            named: Vec::new(),
            vector: None,
            count: 0,
            jumps: Jumps::default(),
            named_labels: HashSet::new(),
        }
    }

    pub fn function(&mut self, body: &[ir::Statement]) -> Vec<Statement> {
        self.jumps.function = closing_block(body);
        self.statements = declarations::locals(self.facts, body);
        self.write(body);
        mem::take(&mut self.statements)
    }

    fn write(&mut self, body: &[ir::Statement]) {
        for statement in body {
            if self.budget.is_spent() {
                return;
            }
            self.count += 1;
            match statement {
                ir::Statement::Let { first, expression } if has_effect(expression) => self.effect(*first, expression),
                ir::Statement::Let { first, expression } if self.is_used(*first, expression) => {
                    self.evaluate(*first, expression)
                }
                ir::Statement::If { condition, then, otherwise } => self.branch(*condition, then, otherwise),
                ir::Statement::Block { label, body, .. } => self.block(*label, body),
                ir::Statement::Loop { label, body } => self.repeat(*label, body),
                ir::Statement::Break(label) => self.leave(*label),
                ir::Statement::Let { .. } | ir::Statement::Line(_) | ir::Statement::Name(_) => {}
            }
        }
    }

    fn is_used(&self, first: Value, expression: &Expression) -> bool {
        facts::results(first, expression).any(|value| self.uses.contains_key(&value))
    }

    /// Adds a statement whose line is marked.
    pub fn push(&mut self, mark: Mark, statement: Statement) {
        self.vector = None;
        self.statements.extend([Statement::Mark(mark), statement]);
    }

    /// Marks the line of the last statement, which is one line.
    pub fn mark_last(&mut self, mark: Mark) {
        self.statements.insert(self.statements.len().saturating_sub(1), Statement::Mark(mark));
    }

    /// Declares what cannot wait through statements that may run any number of times.
    fn settle_before(&mut self, bodies: &[&[ir::Statement]]) {
        let mut changed = HashSet::new();
        for body in bodies {
            facts::walk(body, &mut |_, expression| {
                self.budget.spend(1);
                changed.extend(changed_by(expression));
            });
        }
        self.reads.clear();
        self.settle(&|place| changed.contains(&place), true);
    }

    /// What is defined inside and used after is declared inside.
    fn nested(&mut self, body: &[ir::Statement]) -> Vec<Statement> {
        let outer = mem::take(&mut self.statements);
        self.vector = None;
        self.write(body);
        self.settle(&|_| false, true);
        self.vector = None;
        mem::replace(&mut self.statements, outer)
    }

    fn branch(&mut self, condition: Value, then: &[ir::Statement], otherwise: &[ir::Statement]) {
        let number = self.count;
        let mut condition = self.take(condition, Kind::Bool);
        self.settle_before(&[then, otherwise]);
        let (mut then, mut otherwise) = (self.nested(then), self.nested(otherwise));
        if then.is_empty() {
            condition = Text::opposite(&condition);
            mem::swap(&mut then, &mut otherwise);
            self.statements.push(Statement::Mark(Mark::Negation(number)));
        }
        self.push(Mark::Statement(number), Statement::If { condition: condition.text, then, otherwise });
    }

    fn block(&mut self, label: Label, body: &[ir::Statement]) {
        self.settle_before(&[body]);
        let body = self.nested(body);
        match self.named_labels.contains(&label) {
            true => self.statements.push(Statement::braced(format!("label{}:", label.0), body)),
            false => self.statements.extend(body),
        }
    }

    fn repeat(&mut self, label: Label, body: &[ir::Statement]) {
        let mark = Mark::Statement(self.count);
        self.settle_before(&[body]);
        let outer = self.jumps;
        self.jumps = Jumps { innermost_loop: Some(label), loop_body: closing_block(body), ..outer };
        let body = self.nested(body);
        self.jumps = outer;
        let name = if self.named_labels.contains(&label) { format!("label{}: ", label.0) } else { String::new() };
        self.push(mark, Statement::braced(format!("{name}while (true)"), body));
    }

    fn leave(&mut self, label: Label) {
        self.settle(&|_| false, true);
        let jump = match Some(label) {
            target if target == self.jumps.function => Statement::Return,
            target if target == self.jumps.innermost_loop => Statement::Line("break;".into()),
            target if target == self.jumps.loop_body => Statement::Line("continue;".into()),
            _ => {
                self.named_labels.insert(label);
                Statement::Line(format!("break label{};", label.0))
            }
        };
        self.push(Mark::Statement(self.count), jump);
    }

    fn effect(&mut self, first: Value, expression: &Expression) {
        let text = self.effect_text(expression);
        self.reads.clear();
        self.settle(&|place| changed_by(expression) == Some(place), false);
        if self.is_used(first, expression) {
            return self.declare_results(first, expression, &text);
        }
        let mark = Mark::Statement(self.count);
        self.name_target(mark, expression, &text);
        let line = text.text + ";";
        if let (Expression::Output { vertex: None, .. } | Expression::Set(..), Some(Statement::Line(last))) =
            (expression, self.statements.last_mut())
            && let Some(joined) = swizzles::join(last, &line)
        {
            *last = joined;
            self.mark_last(mark);
        } else {
            self.push(mark, Statement::Line(line));
        }
    }

    /// Names what an assignment writes, unless that is memory or an output, whose stores a debugger shows anyway.
    fn name_target(&mut self, mark: Mark, expression: &Expression, assignment: &Text) {
        let (value, kind) = match *expression {
            Expression::Set(variable, value) => (value, self.facts.variable_kind(variable)),
            Expression::SetElement { value, .. } => (value, Kind::Any),
            _ => return,
        };
        let name = assignment.text.split(" = ").next().unwrap_or_default().into();
        let scalar = if kind == Kind::Any { self.facts.scalar(value) } else { kind.scalar() };
        self.named.push((mark, Named { name, scalar, words: vec![value] }));
    }
}

/// The block that a body ends with, if it does.
fn closing_block(body: &[ir::Statement]) -> Option<Label> {
    if let Some(&ir::Statement::Block { label, .. }) = body.last() { Some(label) } else { None }
}

fn changed_by(expression: &Expression) -> Option<Place> {
    match *expression {
        Expression::Set(variable, _) => Some(Place::Variable(variable)),
        _ => has_effect(expression).then_some(Place::Memory),
    }
}
