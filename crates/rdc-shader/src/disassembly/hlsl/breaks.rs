//! Turns breaks into what people write: `else`, a loop's own `break`, or nothing.

use std::collections::HashMap;

use crate::ir::{Label, Statement};

/// The most `else`s that are nested to stand for breaks.
const ELSE_DEPTH: usize = 12;

#[derive(Default)]
struct Tidier {
    /// Each block that ends where an outer one does, and that one.
    outer_blocks: HashMap<Label, Label>,
    /// Each block that ends where an open loop does, and that loop.
    inner_loops: HashMap<Label, Label>,
}

pub fn tidy(body: &mut Vec<Statement>) {
    Tidier::default().tidy(body, None, 0);
}

impl Tidier {
    fn target(&self, label: Label) -> Label {
        let outer = self.outer_blocks.get(&label).unwrap_or(&label);
        *self.inner_loops.get(outer).unwrap_or(outer)
    }

    fn leaves(&self, body: &[Statement], exit: Option<Label>) -> bool {
        matches!(body.last(), Some(&Statement::Break(label)) if exit == Some(self.target(label)))
    }

    /// `exit` is the block whose end comes straight after `body`.
    fn tidy(&mut self, body: &mut Vec<Statement>, exit: Option<Label>, depth: usize) {
        if depth < ELSE_DEPTH {
            self.make_else(body, exit);
        }
        if self.leaves(body, exit) {
            body.pop();
        }
        let last = body.len().saturating_sub(1);
        for (place, statement) in body.iter_mut().enumerate() {
            let exit = exit.filter(|_| place == last);
            match statement {
                Statement::If { then, otherwise, .. } => {
                    self.tidy(then, exit, depth + 1);
                    self.tidy(otherwise, exit, depth + 1);
                }
                Statement::Block { label, body, .. } => {
                    self.outer_blocks.extend(exit.map(|outer| (*label, outer)));
                    self.tidy(body, exit.or(Some(*label)), depth);
                }
                Statement::Loop { label, body } => {
                    self.inner_loops.extend(exit.map(|block| (block, *label)));
                    self.tidy(body, None, depth);
                    if let Some(block) = exit {
                        self.inner_loops.remove(&block);
                    }
                }
                Statement::Break(label) => *label = self.target(*label),
                _ => {}
            }
        }
    }

    /// What follows an `if` that always leaves is its `else`.
    fn make_else(&self, body: &mut Vec<Statement>, exit: Option<Label>) {
        let is_early_exit = |statement: &Statement| match statement {
            Statement::If { then, otherwise, .. } => self.leaves(then, exit) && otherwise.is_empty(),
            _ => false,
        };
        let Some(place) = body.iter().position(is_early_exit) else { return };
        let rest = body.split_off(place + 1);
        if let Statement::If { otherwise, .. } = &mut body[place] {
            *otherwise = rest;
        }
    }
}
