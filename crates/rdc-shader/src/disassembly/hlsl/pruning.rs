//! Drops the work that nothing reads, and the breaks that lead only to where control would go anyway.

use std::{
    collections::{BTreeSet, HashMap},
    mem,
};

use super::facts::{Facts, results};
use crate::{
    ir::{Expression, Label, Statement, Value, Variable},
    limits::Budget,
};

/// The most `else`s that are nested to stand for breaks.
const ELSE_DEPTH: usize = 12;

/// The variables whose contents can still be read.
type Live = BTreeSet<Variable>;

struct Pruner<'a> {
    facts: &'a Facts<'a>,
    budget: &'a mut Budget,
    /// Only the last pass counts them, and the others ask only whether there are any.
    uses: HashMap<Value, usize>,
    /// What is live after each block and loop, and at the start of each loop.
    exits: HashMap<Label, Live>,
    entries: HashMap<Label, Live>,
    has_grown: bool,
    is_last_pass: bool,
}

/// Gives how often each value is used.
pub fn prune(body: &mut Vec<Statement>, facts: &Facts, budget: &mut Budget) -> HashMap<Value, usize> {
    let mut pruner = Pruner {
        facts,
        budget,
        uses: HashMap::new(),
        exits: HashMap::new(),
        entries: HashMap::new(),
        has_grown: true,
        is_last_pass: false,
    };
    while mem::take(&mut pruner.has_grown) && !pruner.budget.is_spent() {
        pruner.sweep(body, &mut Live::new());
    }
    tidy(body, None, 0);
    pruner.is_last_pass = true;
    pruner.uses.clear();
    pruner.sweep(body, &mut Live::new());
    pruner.uses
}

impl Pruner<'_> {
    /// Goes backwards, and gives whether anything is needed.
    fn sweep(&mut self, body: &mut Vec<Statement>, live: &mut Live) -> bool {
        let mut needed: Vec<bool> = body.iter_mut().rev().map(|statement| self.is_needed(statement, live)).collect();
        let is_any_needed = needed.contains(&true);
        if self.is_last_pass {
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
                is_needed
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

/// `exit` is the block whose end comes straight after `body`.
fn tidy(body: &mut Vec<Statement>, exit: Option<Label>, elses: usize) {
    let leaves = |side: &[Statement]| exit.is_some_and(|exit| side.last() == Some(&Statement::Break(exit)));
    let is_early_exit = |statement: &Statement| matches!(statement, Statement::If { then, otherwise, .. } if leaves(then) && otherwise.is_empty());
    if let Some(place) = body.iter().position(is_early_exit).filter(|_| elses < ELSE_DEPTH) {
        let rest = body.split_off(place + 1);
        if let Statement::If { otherwise, .. } = &mut body[place] {
            *otherwise = rest;
        }
    }
    if leaves(body) {
        body.pop();
    }
    let last = body.len().saturating_sub(1);
    for (place, statement) in body.iter_mut().enumerate() {
        let exit = exit.filter(|_| place == last);
        match statement {
            Statement::If { then, otherwise, .. } => {
                tidy(then, exit, elses + 1);
                tidy(otherwise, exit, elses + 1);
            }
            Statement::Block { label, body, .. } => tidy(body, Some(*label), elses),
            Statement::Loop { body, .. } => tidy(body, None, elses),
            _ => {}
        }
    }
}
