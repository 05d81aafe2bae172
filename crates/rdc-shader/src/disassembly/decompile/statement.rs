//! Pseudocode as a tree of statements, and its printing.

const INDENT: &str = "  ";

pub enum Statement {
    Line(String),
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
    pub fn braced(head: String, body: Vec<Self>) -> Self {
        Self::Braced { head, body, end: "}" }
    }
}

pub fn print(statements: &[Statement]) -> String {
    let mut printer = Printer::default();
    for statement in statements {
        printer.statement(statement);
    }
    printer.text
}

#[derive(Default)]
struct Printer {
    text: String,
    depth: usize,
}

impl Printer {
    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Line(line) => self.line(line),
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
    }
}
