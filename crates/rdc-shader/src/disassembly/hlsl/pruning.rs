//! Drops the work that nothing reads.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    mem,
};

use super::{
    breaks,
    facts::{Facts, results},
};
use crate::{
    ir::{Expression, Label, Statement, Value, Variable},
    limits::Budget,
};

/// The variables whose contents can still be read.
type Live = BTreeSet<Variable>;

struct Pruner<'a> {
    facts: &'a Facts<'a>,
    budget: &'a mut Budget,
    /// Only the last pass counts them, and the others ask only whether there are any.
    uses: HashMap<Value, usize>,
    /// Every value that is read, even on the way to an offset, which is not printed. The body must still run.
    read: HashSet<Value>,
    /// What is live after each block and loop, and at the start of each loop.
    exits: HashMap<Label, Live>,
    entries: HashMap<Label, Live>,
    has_grown: bool,
    is_dropping: bool,
}

/// Gives how often each value is used.
pub fn prune(body: &mut Vec<Statement>, facts: &Facts, budget: &mut Budget) -> HashMap<Value, usize> {
    let mut pruner = Pruner {
        facts,
        budget,
        uses: HashMap::new(),
        read: HashSet::new(),
        exits: HashMap::new(),
        entries: HashMap::new(),
        has_grown: true,
        is_dropping: false,
    };
    while mem::take(&mut pruner.has_grown) && !pruner.budget.is_spent() {
        pruner.sweep(body, &mut Live::new());
    }
    // What is dropped lets breaks go, and what they leave empty is dropped in turn.
    pruner.is_dropping = true;
    pruner.sweep(body, &mut Live::new());
    breaks::tidy(body);
    pruner.uses.clear();
    pruner.read.clear();
    pruner.sweep(body, &mut Live::new());
    pruner.uses
}

impl Pruner<'_> {
    /// Goes backwards, and gives whether anything is needed.
    fn sweep(&mut self, body: &mut Vec<Statement>, live: &mut Live) -> bool {
        let mut needed: Vec<bool> = body.iter_mut().rev().map(|statement| self.is_needed(statement, live)).collect();
        let is_any_needed = needed.contains(&true);
        if self.is_dropping {
            body.retain(|_| needed.pop() == Some(true));
        }
        is_any_needed
    }

    fn is_needed(&mut self, statement: &mut Statement, live: &mut Live) -> bool {
        if !self.budget.try_spend(1) {
            return false;
        }
        match statement {
            Statement::Let { first, expression } => {
                let is_needed = match *expression {
                    Expression::Set(variable, _) => live.remove(&variable),
                    _ => has_effect(expression) || results(*first, expression).any(|it| self.uses.contains_key(&it)),
                };
                if is_needed {
                    live.extend(if let Expression::Get(variable) = *expression { Some(variable) } else { None });
                    self.facts.operands(expression).into_iter().for_each(|value| self.count(value));
                }
                let must_run = is_needed || results(*first, expression).any(|value| self.read.contains(&value));
                if must_run {
                    expression.visit_operands(&mut |value| _ = self.read.insert(*value));
                }
                must_run
            }
            Statement::If { condition, then, otherwise } => {
                let mut other_live = self.copy(live);
                let is_needed = self.sweep(then, live) | self.sweep(otherwise, &mut other_live);
                live.append(&mut other_live);
                if is_needed {
                    self.count(*condition);
                }
                is_needed
            }
            Statement::Block { label, body, .. } => {
                let after = self.copy(live);
                self.exits.insert(*label, after);
                self.sweep(body, live)
            }
            Statement::Loop { label, body } => {
                let again = self.entries.remove(label).unwrap_or_default();
                let known = again.len();
                self.exits.insert(*label, mem::replace(live, again));
                self.sweep(body, live);
                self.has_grown |= live.len() > known;
                let entry = self.copy(live);
                self.entries.insert(*label, entry);
                true
            }
            Statement::Break(label) => {
                *live = self.exits.get(label).cloned().unwrap_or_default();
                self.budget.spend(live.len());
                true
            }
            Statement::Line(_) | Statement::Name(_) => false,
        }
    }

    fn count(&mut self, value: Value) {
        *self.uses.entry(value).or_default() += 1;
    }

    fn copy(&mut self, live: &Live) -> Live {
        self.budget.spend(live.len());
        live.clone()
    }
}

pub fn has_effect(expression: &Expression) -> bool {
    expression.results() == 0 || matches!(expression, Expression::Atomic { .. } | Expression::TexelAtomic(..))
}
