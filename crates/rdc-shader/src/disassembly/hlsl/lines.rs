//! Puts the view's lines and names into the body that it was printed from, for a debugger.

use std::{
    collections::{HashMap, HashSet},
    mem,
};

use super::facts::results;
use crate::{
    Scalar, SourceLine,
    disassembly::decompile::statement::Mark,
    ir::{Expression, Named, Statement, Unary, Value},
};

pub struct Annotator<'a> {
    lines: HashMap<Mark, u32>,
    /// What each line assigns.
    names: HashMap<u32, Vec<Named>>,
    /// By statement: the values that are declared just before it, though they were read earlier.
    copies: HashMap<usize, Vec<Use>>,
    copied: HashSet<Value>,
    constants: &'a mut Vec<Option<u32>>,
    /// The statements that have been met, counted as the writer counts them.
    count: usize,
}

/// Expressions with no branch among them.
#[derive(Default)]
struct Run {
    expressions: Vec<Placed>,
    /// Its lines that stand for no expression: copies, and the condition of an `if` that follows.
    uses: Vec<Use>,
}

struct Use {
    value: Value,
    line: u32,
}

/// A statement, and the line that shows it, if it has one of its own.
struct Placed {
    statement: Statement,
    line: Option<u32>,
}

impl<'a> Annotator<'a> {
    pub fn new(lines: HashMap<Mark, u32>, named: Vec<(Mark, Named)>, constants: &'a mut Vec<Option<u32>>) -> Self {
        let mut names: HashMap<u32, Vec<Named>> = HashMap::new();
        for (mark, named) in named {
            if let Some(&line) = lines.get(&mark) {
                names.entry(line).or_default().push(named);
            }
        }
        let mut copies: HashMap<usize, Vec<Use>> = HashMap::new();
        for (&mark, &line) in &lines {
            if let Mark::Copy { value, before } = mark {
                copies.entry(before).or_default().push(Use { value, line });
            }
        }
        let copied = copies.values().flatten().map(|copy| copy.value).collect();
        Self { lines, names, copies, copied, constants, count: 0 }
    }

    pub fn function(&mut self, body: Vec<Statement>) -> Vec<Statement> {
        let mut body = self.annotate(body);
        let head = self.lines.get(&Mark::Statement(0)).copied().map(line_statement);
        match &mut body[..] {
            [Statement::Block { function: Some(_), body, .. }] => drop(body.splice(..0, head)),
            _ => drop(body.splice(..0, head)),
        }
        body
    }

    fn annotate(&mut self, body: Vec<Statement>) -> Vec<Statement> {
        let mut out = Vec::new();
        let mut run = Run::default();
        for mut statement in body {
            self.count += 1;
            let number = self.count;
            let mut line = self.lines.get(&Mark::Statement(number)).copied();
            run.uses.extend(self.copies.remove(&number).unwrap_or_default());
            match &mut statement {
                Statement::Let { first, expression } => {
                    let declared = results(*first, expression).next().filter(|value| !self.copied.contains(value));
                    let declared = declared.and_then(|value| self.lines.get(&Mark::Value(value)));
                    run.expressions.push(Placed { line: line.or(declared.copied()), statement });
                    continue;
                }
                Statement::If { condition, then, otherwise } => {
                    let condition = *condition;
                    *then = self.annotate(mem::take(then));
                    *otherwise = self.annotate(mem::take(otherwise));
                    run.uses.extend(line.take().map(|line| Use { value: condition, line }));
                    self.finish_run(mem::take(&mut run), &mut out);
                    self.name_condition(condition, number, &mut out);
                }
                Statement::Block { body, .. } | Statement::Loop { body, .. } => {
                    *body = self.annotate(mem::take(body));
                    body.splice(..0, line.take().map(line_statement));
                }
                _ => {}
            }
            self.finish_run(mem::take(&mut run), &mut out);
            out.extend(line.map(line_statement));
            out.push(statement);
        }
        self.finish_run(run, &mut out);
        out
    }

    /// Writes a run of expressions in the order of their lines. The view shows a value where it is first used, and only
    /// where that means the same, so it is made there.
    fn finish_run(&mut self, Run { mut expressions, uses }: Run, out: &mut Vec<Statement>) {
        let mut shown: Vec<u32> =
            expressions.iter().filter_map(|it| it.line).chain(uses.iter().map(|it| it.line)).collect();
        shown.sort_unstable();
        shown.dedup();
        let mut first_uses = HashMap::new();
        uses.iter().for_each(|it| note_use(&mut first_uses, it.value, it.line));
        for Placed { statement, line } in expressions.iter_mut().rev() {
            let Statement::Let { first, expression } = statement else { continue };
            let uses = results(*first, expression).filter_map(|value| first_uses.get(&value).copied());
            *line = uses.chain(*line).min();
            if let Some(line) = *line {
                expression.visit_operands(&mut |value| note_use(&mut first_uses, *value, line));
            }
        }
        expressions.sort_by_key(|it| it.line.unwrap_or(u32::MAX));
        let mut run = expressions.into_iter().peekable();
        for line in shown {
            out.push(line_statement(line));
            while let Some(placed) = run.next_if(|it| it.line == Some(line)) {
                out.push(placed.statement);
            }
            let names = self.names.remove(&line).unwrap_or_default();
            out.extend(names.into_iter().map(|named| Statement::Name(Box::new(named))));
        }
        out.extend(run.map(|it| it.statement));
    }

    fn name_condition(&mut self, mut condition: Value, number: usize, out: &mut Vec<Statement>) {
        if self.lines.contains_key(&Mark::Negation(number)) {
            let first = Value(self.constants.len() as u32);
            self.constants.push(None);
            out.push(Statement::Let { first, expression: Expression::Unary(Unary::Not, condition) });
            condition = first;
        }
        out.push(Statement::Name(Box::new(Named { name: "if".into(), scalar: Scalar::Bool, words: vec![condition] })));
    }
}

fn note_use(first_uses: &mut HashMap<Value, u32>, value: Value, line: u32) {
    first_uses.entry(value).and_modify(|first| *first = line.min(*first)).or_insert(line);
}

fn line_statement(line: u32) -> Statement {
    Statement::Line(SourceLine { file: 0, line })
}
