//! Statements as structured control flow.
//!
//! SPIR-V can break only from the innermost loop or switch. A block that a break leaves is a switch with one case, and
//! a break that goes further sets a flag, which is tested after each construct on the way.

use std::collections::BTreeSet;

use rdc_shader::ir::{Label, Result, Statement, Value};
use rspirv::spirv::{Op, StorageClass};

use super::{Kind, Writer, module::Id};

pub struct Construct {
    label: Label,
    merge: Id,
    /// A variable that is true while a break is on its way here. It is false at all other times.
    flag: Option<Id>,
    /// The places of the outer constructs that breaks inside this one go to.
    escapes: BTreeSet<usize>,
}

impl Writer<'_> {
    pub fn main(&mut self) -> Result<()> {
        let Some((last, initialisers)) = self.shader.body.split_last() else { return Ok(()) };
        self.statements(initialisers)?;
        match last {
            // With no construct, a break from `main` returns.
            Statement::Block { body, .. } => self.statements(body)?,
            _ => self.statement(last)?,
        }
        self.module.end_block(Op::Return, &[]);
        Ok(())
    }

    fn statements(&mut self, statements: &[Statement]) -> Result<()> {
        statements.iter().try_for_each(|it| if self.module.is_unreachable { Ok(()) } else { self.statement(it) })
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        match statement {
            Statement::Let { first, expression } if self.liveness.keeps(*first, expression) => {
                self.define(*first, expression)?;
            }
            Statement::If { condition, then, otherwise } => self.choice(*condition, then, otherwise)?,
            Statement::Block { function: Some(name), body, .. } if body.is_empty() => self.memory_barrier(name),
            Statement::Block { label, body, .. } if self.liveness.targets.contains(label) => {
                self.block(*label, body)?;
            }
            Statement::Block { body, .. } => self.statements(body)?,
            Statement::Loop { label, body } => self.repeat(*label, body)?,
            Statement::Break(label) => self.leave(*label),
            Statement::Line(place) => {
                self.line = Some(place.line + 1);
                self.module.line(place.line + 1);
            }
            Statement::Let { .. } | Statement::Name(_) => {}
        }
        Ok(())
    }

    /// A line's scope ends with its block, so each new one states it again.
    fn begin_block(&mut self, label: Id) {
        self.module.begin_block(label);
        if let Some(line) = self.line {
            self.module.line(line);
        }
    }

    /// Ends a block with a choice of two new ones, and gives those and the one where they meet.
    fn branch(&mut self, condition: Id, has_otherwise: bool) -> [Id; 3] {
        let [then, merge] = [self.module.new_id(), self.module.new_id()];
        let otherwise = if has_otherwise { self.module.new_id() } else { merge };
        self.module.statement(Op::SelectionMerge, &[merge, 0]);
        self.module.end_block(Op::BranchConditional, &[condition, then, otherwise]);
        [then, otherwise, merge]
    }

    fn choice(&mut self, condition: Value, then: &[Statement], otherwise: &[Statement]) -> Result<()> {
        let condition = self.id(condition, Kind::Bool);
        let [first, second, merge] = self.branch(condition, !otherwise.is_empty());
        for (label, body) in [(first, then), (second, otherwise)] {
            if label != merge {
                self.begin_block(label);
                self.statements(body)?;
                self.module.end_block(Op::Branch, &[merge]);
            }
        }
        self.begin_block(merge);
        Ok(())
    }

    fn block(&mut self, label: Label, body: &[Statement]) -> Result<()> {
        let [start, merge, selector] = [self.module.new_id(), self.module.new_id(), self.module.uint(0)];
        self.module.statement(Op::SelectionMerge, &[merge, 0]);
        self.module.end_block(Op::Switch, &[selector, start]);
        self.open(label, start, merge);
        self.statements(body)?;
        self.module.end_block(Op::Branch, &[merge]);
        self.close();
        Ok(())
    }

    fn repeat(&mut self, label: Label, body: &[Statement]) -> Result<()> {
        let [header, start, again, merge] = [(); 4].map(|()| self.module.new_id());
        self.module.end_block(Op::Branch, &[header]);
        self.module.begin_block(header);
        self.module.statement(Op::LoopMerge, &[merge, again, 0]);
        self.module.end_block(Op::Branch, &[start]);
        self.open(label, start, merge);
        self.statements(body)?;
        self.module.end_block(Op::Branch, &[again]);
        self.module.begin_block(again);
        self.module.end_block(Op::Branch, &[header]);
        self.close();
        Ok(())
    }

    fn open(&mut self, label: Label, start: Id, merge: Id) {
        self.constructs.push(Construct { label, merge, flag: None, escapes: BTreeSet::new() });
        self.begin_block(start);
    }

    fn close(&mut self) {
        let Some(closed) = self.constructs.pop() else { return };
        self.begin_block(closed.merge);
        if let Some(flag) = closed.flag {
            self.set_flag(flag, false);
        }
        for target in closed.escapes {
            let flag = self.flag(target);
            let is_leaving = self.module.word(Op::Load, Kind::Bool, &[flag]).id;
            let [then, _, merge] = self.branch(is_leaving, false);
            self.begin_block(then);
            self.leave_towards(target);
            self.begin_block(merge);
        }
    }

    fn leave(&mut self, label: Label) {
        let Some(target) = self.constructs.iter().rposition(|construct| construct.label == label) else {
            return self.module.end_block(Op::Return, &[]);
        };
        if target + 1 < self.constructs.len() {
            let flag = self.flag(target);
            self.set_flag(flag, true);
        }
        self.leave_towards(target);
    }

    /// Leaves the innermost construct.
    fn leave_towards(&mut self, target: usize) {
        let innermost = self.constructs.len() - 1;
        if target < innermost {
            self.constructs[innermost].escapes.insert(target);
        }
        self.module.end_block(Op::Branch, &[self.constructs[innermost].merge]);
    }

    fn flag(&mut self, construct: usize) -> Id {
        *self.constructs[construct].flag.get_or_insert_with(|| {
            let [of, unset] = [self.module.scalar_type(Kind::Bool), self.module.constant(Kind::Bool, 0)];
            self.module.variable(StorageClass::Function, of, Some(unset))
        })
    }

    fn set_flag(&mut self, flag: Id, is_set: bool) {
        let truth = self.module.constant(Kind::Bool, is_set.into());
        self.module.statement(Op::Store, &[flag, truth]);
    }
}
