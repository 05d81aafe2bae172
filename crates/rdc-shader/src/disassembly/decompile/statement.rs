//! Pseudocode as a tree of statements, and its printing.

use std::collections::HashMap;

use crate::{ir::Value, translate::spirv::Site};

const INDENT: &str = "  ";

/// What a line stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mark {
    Spirv(Site),
    /// A statement of the IR, counted from 1 in the order of the text. The function's head is 0.
    Statement(usize),
    /// Such a statement that is an `if`, where the text tests for the opposite of its condition.
    Negation(usize),
    /// The declaration of a value of the IR.
    Value(Value),
    /// Such a declaration that only keeps what a name held, before a statement changes it.
    Copy {
        value: Value,
        before: usize,
    },
}

pub enum Statement {
    Line(String),
    /// Marks the line that is printed next.
    Mark(Mark),
    /// A `return` with no value.
    Return,
    /// A function, a structure or a loop: `head {`, the body, and `end`.
    Braced {
        head: String,
        body: Vec<Statement>,
        end: &'static str,
    },
    If {
        condition: String,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    /// The labels of a case, and the body under them.
    Case {
        labels: Vec<String>,
        body: Vec<Statement>,
    },
}

impl Statement {
    pub fn at(site: Site) -> Self {
        Self::Mark(Mark::Spirv(site))
    }

    pub fn braced(head: String, body: Vec<Self>) -> Self {
        Self::Braced { head, body, end: "}" }
    }
}

pub fn print(statements: &[Statement]) -> String {
    Printer::after(String::new(), statements).text
}

pub struct Printer {
    pub text: String,
    /// The line of each, from 0.
    pub marks: HashMap<Mark, u32>,
    lines: u32,
    depth: usize,
}

impl Printer {
    /// Prints statements after the whole lines of `text`.
    pub fn after(text: String, statements: &[Statement]) -> Self {
        let mut printer = Self { lines: text.lines().count() as u32, text, marks: HashMap::new(), depth: 0 };
        for statement in statements {
            printer.statement(statement);
        }
        printer
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Line(line) => self.line(line),
            Statement::Mark(mark) => _ = self.marks.insert(*mark, self.lines),
            Statement::Return => self.line("return;"),
            Statement::Braced { head, body, end } => {
                self.line(&format!("{head} {{"));
                self.indented(body);
                self.line(end);
            }
            Statement::If { condition, then, otherwise } => {
                self.line(&format!("if ({condition}) {{"));
                self.indented(then);
                if !otherwise.is_empty() {
                    self.line("} else {");
                    self.indented(otherwise);
                }
                self.line("}");
            }
            Statement::Case { labels, body } => {
                for label in labels {
                    self.line(label);
                }
                self.indented(body);
            }
        }
    }

    fn indented(&mut self, statements: &[Statement]) {
        self.depth += 1;
        for statement in statements {
            self.statement(statement);
        }
        self.depth -= 1;
    }

    fn line(&mut self, line: &str) {
        self.text.extend(std::iter::repeat_n(INDENT, self.depth));
        self.text.push_str(line);
        self.text.push('\n');
        // A name in the code can hold any character.
        self.lines += 1 + line.matches('\n').count() as u32;
    }
}
