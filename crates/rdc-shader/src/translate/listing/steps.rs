//! Tidies lines and names into the steps that a person expects: one for each time that a line is reached.

use std::{collections::HashMap, mem};

use crate::{
    SourceFile, SourceLine,
    ir::{Expression, Named, Statement, Value, Variable},
};

const LETTERS: &str = "xyzw";

pub struct Steps {
    /// By file.
    line_counts: Vec<usize>,
    pub has_lines: bool,
}

impl Steps {
    pub fn new(files: &[SourceFile]) -> Self {
        Self { line_counts: files.iter().map(|file| file.text.lines().count()).collect(), has_lines: false }
    }

    /// Counts lines from 1, and drops those that are in no file or say nothing new. `current` is the line that every
    /// path is on as it enters `body`, and the result is that as it falls out.
    pub fn tidy(&mut self, body: &mut Vec<Statement>, mut current: Option<SourceLine>) -> Option<SourceLine> {
        let mut names = Vec::new();
        let mut writes = Writes::default();
        for mut statement in mem::take(body) {
            match &mut statement {
                Statement::Let { first, expression } => {
                    writes.note(*first, expression);
                    body.push(statement);
                    continue;
                }
                Statement::Name(named) => {
                    add_name(&mut names, writes.forward(named));
                    continue;
                }
                Statement::Line(line) => {
                    let is_shown = self.line_counts.get(line.file).is_some_and(|&count| (line.line as usize) < count);
                    line.line = line.line.saturating_add(1);
                    if !is_shown || current.replace(*line) == Some(*line) {
                        continue;
                    }
                    self.has_lines = true;
                }
                Statement::If { then, otherwise, .. } => {
                    let ends = [then, otherwise].map(|side| self.tidy(side, current) == current || leaves(side));
                    current = current.filter(|_| ends == [true; 2]);
                }
                Statement::Block { function, body, .. } => {
                    self.tidy(body, current.filter(|_| function.is_none()));
                    current = None;
                }
                Statement::Loop { body, .. } => {
                    // A `for` starts and tests in one step, and then advances and tests in one.
                    let end = self.tidy(body, None);
                    if end == current.take() {
                        drop_first_line(body, end);
                    }
                }
                Statement::Break(_) => {}
            }
            writes = Writes::default();
            body.extend(names.drain(..).map(name_statement));
            body.push(statement);
        }
        body.extend(names.into_iter().map(name_statement));
        current
    }
}

/// What a step has written. A vector is read back to be named whole, but its name must have the very values that were
/// written, as that is how a debugger finds where a later value came from.
#[derive(Default)]
struct Writes {
    variables: HashMap<Variable, Value>,
    read_back: HashMap<Value, Value>,
}

impl Writes {
    fn note(&mut self, first: Value, expression: &Expression) {
        match *expression {
            Expression::Set(variable, value) => _ = self.variables.insert(variable, value),
            Expression::Get(variable) => self.read_back.extend(self.variables.get(&variable).map(|&it| (first, it))),
            _ => {}
        }
    }

    fn forward(&self, named: &Named) -> Named {
        let words = named.words.iter().map(|word| *self.read_back.get(word).unwrap_or(word)).collect();
        Named { words, ..named.clone() }
    }
}

fn leaves(body: &[Statement]) -> bool {
    matches!(body.last(), Some(Statement::Break(_)))
}

/// Drops the line that a loop begins with, if it is `line` and the loop states it again.
fn drop_first_line(body: &mut Vec<Statement>, line: Option<SourceLine>) {
    let is_it = |statement: &Statement| matches!(statement, Statement::Line(own) if Some(*own) == line);
    if body.first().is_some_and(is_it) && body[1..].iter().any(is_it) {
        body.remove(0);
    }
}

/// A vector that is written one component after another is named once.
fn add_name(names: &mut Vec<Named>, named: Named) {
    match names.last_mut() {
        Some(last) if last.name == named.name => *last = named,
        Some(last) if last.scalar == named.scalar && is_next_component(&last.name, &named.name) => {
            last.name.extend(named.name.chars().last());
            last.words.extend(named.words);
        }
        _ => names.push(named),
    }
}

fn is_next_component(joined: &str, next: &str) -> bool {
    let Some(((vector, letters), (other, letter))) = joined.rsplit_once('.').zip(next.rsplit_once('.')) else {
        return false;
    };
    vector == other && letter.len() == 1 && LETTERS.contains(&[letters, letter].concat())
}

fn name_statement(mut named: Named) -> Statement {
    if let Some(vector) = named.name.strip_suffix(".xyzw") {
        named.name.truncate(vector.len());
    }
    Statement::Name(Box::new(named))
}
