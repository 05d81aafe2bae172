//! Expressions that wait to be printed where they are used.

use std::mem;

use super::{
    flow::Writer,
    swizzles,
    text::{Kind, LETTERS, Text},
};
use crate::{
    disassembly::decompile::{
        LONGEST_INLINE,
        statement::{Mark, Statement},
    },
    ir::{Named, Value, Variable},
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

/// A temporary that can take another component.
pub struct Vector {
    name: String,
    kind: Kind,
    components: Vec<Value>,
    /// Such as `tmp3.xy = a.xy * b`.
    assignment: String,
}

impl Writer<'_> {
    /// The text for one use of a value.
    pub fn take(&mut self, value: Value, wanted: Kind) -> Text {
        if let Some(bits) = self.facts.constant(value) {
            return Text::constant(bits, wanted);
        }
        // Once its name has been printed, it cannot become a component.
        self.vector.take_if(|vector| vector.components == [value]);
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
        let kind = self.facts.kind(value);
        if self.widen(value, kind, text).is_some() {
            return;
        }
        let name = self.temporary(value, kind.name(), text);
        self.named.push((Mark::Value(value), Named { name: name.clone(), scalar: kind.scalar(), words: vec![value] }));
        self.names.insert(value, name.clone());
        let assignment = format!("{name}.x = {}", text.text);
        self.vector = Some(Vector { name, kind, components: vec![value], assignment });
    }

    /// Makes a value the next component of the last temporary, if their texts differ only in swizzles.
    fn widen(&mut self, value: Value, kind: Kind, text: &Text) -> Option<()> {
        let vector = self.vector.as_mut().filter(|vector| vector.kind == kind)?;
        let letter = LETTERS.get(vector.components.len())?;
        vector.assignment = swizzles::join(&vector.assignment, &format!("{}.{letter} = {}", vector.name, text.text))?;
        vector.components.push(value);
        let Vector { name, components, assignment, .. } = vector;
        let (_, joined) = assignment.split_once(" = ")?;
        *self.statements.last_mut()? =
            Statement::Line(format!("{}{} {name} = {joined};", kind.name(), components.len()));
        self.named.last_mut()?.1.words.push(value);
        self.names.extend(components.iter().zip(LETTERS).map(|(&value, letter)| (value, format!("{name}.{letter}"))));
        self.mark_last(Mark::Value(value));
        Some(())
    }

    /// Gives the name of a new one.
    pub fn temporary(&mut self, first: Value, type_name: &str, text: &Text) -> String {
        let name = format!("tmp{}", self.temporaries);
        self.temporaries += 1;
        self.push(Mark::Value(first), Statement::Line(format!("{type_name} {name} = {};", text.text)));
        name
    }

    /// Declares whatever reads a place that is about to change. Before control flow, only names can go on waiting.
    pub fn settle(&mut self, changes: &dyn Fn(Place) -> bool, is_before_flow: bool) {
        self.budget.spend(self.pending.len());
        let is_due = |it: &Pending| is_before_flow && !it.is_name || it.reads.iter().copied().any(changes);
        let due: Vec<_> = self.pending.extract_if(.., |_, pending| is_due(pending)).collect();
        for (value, pending) in due {
            self.declare(value, &pending.text);
            if pending.is_name {
                self.mark_last(Mark::Copy { value, before: self.count });
            }
        }
    }
}
