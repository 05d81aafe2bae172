//! Expressions that wait to be printed where they are used.

use std::mem;

use super::{
    flow::Writer,
    text::{Kind, Text},
};
use crate::{
    disassembly::decompile::{LONGEST_INLINE, statement::Statement},
    ir::{Value, Variable},
};

/// What an expression reads that a statement can change.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    Variable(Variable),
    /// Arrays, outputs, shared memory, and resources that can be written.
    Memory,
}

pub struct Pending {
    text: Text,
    reads: Vec<Place>,
    /// It is only a name, so it can be printed any number of times, and inside any statement.
    is_name: bool,
}

impl Writer<'_> {
    /// The text for one use of a value.
    pub fn take(&mut self, value: Value, wanted: Kind) -> Text {
        if let Some(bits) = self.facts.constant(value) {
            return Text::constant(bits, wanted);
        }
        let uses = self.uses.entry(value).or_default();
        *uses = uses.saturating_sub(1);
        let text = match self.pending.get(&value) {
            Some(pending) => {
                self.reads.extend(&pending.reads);
                pending.text.clone()
            }
            None => Text::primary(self.names.get(&value).map_or("undefined", String::as_str)),
        };
        if *uses == 0 {
            self.pending.remove(&value);
        }
        text.cast(self.facts.kind(value), wanted)
    }

    pub fn take_all(&mut self, values: &[Value], wanted: Kind) -> Vec<Text> {
        values.iter().map(|&value| self.take(value, wanted)).collect()
    }

    /// Takes the text of the expression that has just been made.
    pub fn define(&mut self, value: Value, text: Text, is_name: bool) {
        let reads = mem::take(&mut self.reads);
        let is_shared = self.uses.get(&value).is_some_and(|&uses| uses > 1) && !is_name;
        if is_shared || text.text.len() > LONGEST_INLINE {
            self.declare(value, &text);
        } else if is_name && reads.is_empty() {
            self.names.insert(value, text.text);
        } else {
            self.pending.insert(value, Pending { text, reads, is_name });
        }
    }

    pub fn declare(&mut self, value: Value, text: &Text) {
        let name = self.temporary(self.facts.kind(value).name(), text);
        self.names.insert(value, name);
    }

    /// Gives the name of a new one.
    pub fn temporary(&mut self, type_name: &str, text: &Text) -> String {
        let name = format!("tmp{}", self.temporaries);
        self.temporaries += 1;
        self.statements.push(Statement::Line(format!("{type_name} {name} = {};", text.text)));
        name
    }

    /// Declares whatever reads a place that is about to change. Before control flow, only names can go on waiting.
    pub fn settle(&mut self, changes: &dyn Fn(Place) -> bool, is_before_flow: bool) {
        self.budget.spend(self.pending.len());
        let is_due = |it: &Pending| is_before_flow && !it.is_name || it.reads.iter().copied().any(changes);
        let due: Vec<_> = self.pending.extract_if(.., |_, pending| is_due(pending)).collect();
        for (value, pending) in due {
            self.declare(value, &pending.text);
        }
    }
}
