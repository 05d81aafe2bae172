//! GLSL's directives: which lines are compiled, and under which macros.

use std::ops::Range;

use super::{
    expression::evaluate,
    extensions::Extensions,
    lexer::{Lexer, Token, is_name},
    macros::{BYTES_PER_TOKEN, Macros},
    scope::Scope,
};
use crate::{
    Reflection,
    limits::{self, Budget},
    names,
};

/// The tokens that a compiler would parse.
#[derive(Default)]
pub struct Preprocessed<'a> {
    pub tokens: Vec<Token<'a>>,
    /// In order. A line inside round brackets counts as the one that opened them.
    lines: Vec<LineStart>,
}

struct LineStart {
    token: usize,
    line: u32,
}

impl Preprocessed<'_> {
    /// The line of the source that a token came from, from 0.
    pub fn line_of(&self, token: usize) -> u32 {
        let begun = self.lines.partition_point(|start| start.token <= token);
        self.lines[..begun].last().map_or(0, |start| start.line)
    }
}

/// The version, the skipped lines and any notes go into `reflection`.
/// The work is charged to `budget`, which does not limit it.
pub fn run<'a>(
    source: &'a str,
    extensions: &mut Extensions,
    reflection: &mut Reflection,
    budget: &mut Budget,
) -> Preprocessed<'a> {
    let mut preprocessor = Preprocessor::new(extensions, reflection);
    let mut lexer = Lexer::new(source);
    let mut tokens = Vec::new();
    while !lexer.is_finished() && !preprocessor.macros.budget.is_spent() {
        let first_line = lexer.line_number();
        let line = lexer.next_line(&mut tokens, &mut preprocessor.macros.budget);
        let was_live = preprocessor.is_live();
        preprocessor.line(&tokens, line);
        // The directives at either end of a skipped branch are not themselves skipped.
        if !was_live && !preprocessor.is_live() {
            preprocessor.mark_skipped(first_line..lexer.line_number());
        }
    }
    budget.spend(source.len() / BYTES_PER_TOKEN);
    preprocessor.finish(budget)
}

/// The state of an `#if` that is open.
#[derive(Clone, Copy, PartialEq)]
enum Branch {
    /// The current branch is compiled.
    Taken,
    /// No branch has been taken yet.
    Waiting,
    /// An earlier branch was taken, or the whole `#if` is inside a skipped one.
    Passed,
}

struct Preprocessor<'r, 'a> {
    macros: Macros<'a>,
    branches: Vec<Branch>,
    has_version: bool,
    /// The tokens that are yet to be expanded. A macro's arguments can span lines.
    pending: Vec<Token<'a>>,
    /// The round brackets that are open in them.
    open_brackets: usize,
    /// What `#line` has made `__LINE__` exceed the line's place by.
    line_shift: u32,
    output: Preprocessed<'a>,
    extensions: &'r mut Extensions,
    reflection: &'r mut Reflection,
}

impl<'r, 'a> Preprocessor<'r, 'a> {
    fn new(extensions: &'r mut Extensions, reflection: &'r mut Reflection) -> Self {
        let mut macros = Macros::new();
        macros.predefine("__VERSION__", "110".into());
        macros.predefine("__FILE__", "0".into());
        macros.predefine("GL_FRAGMENT_PRECISION_HIGH", "1".into());
        if extensions.is_vulkan {
            macros.predefine("VULKAN", "100".into());
        }
        Self {
            macros,
            branches: Vec::new(),
            has_version: false,
            pending: Vec::new(),
            open_brackets: 0,
            line_shift: 1,
            output: Preprocessed::default(),
            extensions,
            reflection,
        }
    }

    fn finish(mut self, budget: &mut Budget) -> Preprocessed<'a> {
        self.expand_pending();
        budget.spend(limits::TOKENS - self.macros.budget.left());
        if self.macros.budget.is_spent() {
            self.reflection.note(limits::TOO_MANY_TOKENS);
        }
        self.output
    }

    fn is_live(&self) -> bool {
        self.branches.last().is_none_or(|&branch| branch == Branch::Taken)
    }

    fn mark_skipped(&mut self, lines: Range<u32>) {
        match self.reflection.skipped_lines.last_mut() {
            Some(last) if last.end == lines.start => last.end = lines.end,
            _ => self.reflection.skipped_lines.push(lines),
        }
    }

    fn expand_pending(&mut self) {
        self.macros.expand(&self.pending, &mut self.output.tokens);
        self.pending.clear();
    }

    fn line(&mut self, tokens: &[Token<'a>], line: u32) {
        match tokens {
            [hash, directive, number, ..] if hash == "#" && directive == "line" && self.is_live() => {
                self.line_shift = number.parse().map_or(self.line_shift, |next: u32| next.wrapping_sub(line + 1));
            }
            [hash, directive, arguments @ ..] if hash == "#" => self.directive(directive, arguments),
            [hash] if hash == "#" => {}
            [_, ..] if self.is_live() => self.code(tokens, line),
            _ => {}
        }
    }

    fn code(&mut self, tokens: &[Token<'a>], line: u32) {
        if self.open_brackets == 0 && tokens.first().is_some_and(|first| first != "(") {
            self.expand_pending();
            self.output.lines.push(LineStart { token: self.output.tokens.len(), line });
            self.macros.line = line.wrapping_add(self.line_shift);
        }
        for token in tokens {
            match &**token {
                "(" => self.open_brackets += 1,
                ")" => self.open_brackets = self.open_brackets.saturating_sub(1),
                _ => {}
            }
        }
        self.pending.extend_from_slice(tokens);
    }

    fn directive(&mut self, directive: &str, arguments: &[Token<'a>]) {
        match (directive, arguments) {
            ("if" | "ifdef" | "ifndef", _) => self.begin_branch(self.is_live(), directive, arguments),
            ("elif" | "else", _) => {
                if let Some(previous) = self.branches.pop() {
                    self.begin_branch(previous == Branch::Waiting, directive, arguments);
                }
            }
            ("endif", _) => {
                self.branches.pop();
            }
            _ if !self.is_live() => {}
            ("define", [name, definition @ ..]) => {
                self.expand_pending();
                self.macros.define(name.clone(), definition);
            }
            ("undef", [name, ..]) => {
                self.expand_pending();
                self.macros.undefine(name);
            }
            ("version", [number, profile @ ..]) if !self.has_version => {
                let is_es = number == "100" || profile == ["es"];
                self.has_version = true;
                self.macros.predefine("__VERSION__", number.clone());
                self.macros.predefine(if is_es { "GL_ES" } else { "GL_core_profile" }, "1".into());
                if profile == ["compatibility"] {
                    self.macros.predefine("GL_compatibility_profile", "1".into());
                }
                let version = format!("GLSL {}", arguments.join(" "));
                self.reflection.add_fact("Version", names::truncated(&version).into());
            }
            ("extension", [name, _colon, behaviour]) if behaviour == "require" => self.extensions.require(name),
            ("error", _) => self.extensions.is_impossible = true,
            ("include", _) => {
                self.reflection.has_includes = true;
                self.reflection.note("What the source includes was not read.");
            }
            _ => {}
        }
    }

    fn begin_branch(&mut self, can_be_taken: bool, directive: &str, arguments: &[Token<'a>]) {
        if !can_be_taken {
            self.branches.push(Branch::Passed);
            return;
        }
        let is_taken = match (directive, arguments) {
            ("else", _) => true,
            ("ifdef", [name, ..]) => self.is_defined(name),
            ("ifndef", [name, ..]) => !self.is_defined(name),
            _ => self.holds(arguments),
        };
        self.branches.push(if is_taken { Branch::Taken } else { Branch::Waiting });
    }

    fn is_defined(&mut self, name: &str) -> bool {
        self.macros.contains(name) || self.extensions.is_defined(name, self.macros.contains("GL_ES"))
    }

    fn holds(&mut self, condition: &[Token<'a>]) -> bool {
        let resolved = self.resolve_defined(condition);
        let mut expanded = Vec::new();
        self.macros.expand(&resolved, &mut expanded);
        let mut resolved = self.resolve_defined(&expanded);
        // An extension's macro is 1. Any other name that is left counts as 0.
        for name in resolved.iter_mut().filter(|token| is_name(token)) {
            *name = digit(self.extensions.is_defined(name, self.macros.contains("GL_ES")));
        }
        evaluate(&resolved, &Scope::default()).truth() == Some(true)
    }

    /// Puts 1 or 0 in place of each `defined NAME`.
    fn resolve_defined(&mut self, mut rest: &[Token<'a>]) -> Vec<Token<'a>> {
        let mut resolved = Vec::new();
        loop {
            let (name, after) = match rest {
                [defined, open, name, _close, after @ ..] if defined == "defined" && open == "(" => (name, after),
                [defined, name, after @ ..] if defined == "defined" => (name, after),
                [other, after @ ..] => {
                    resolved.push(other.clone());
                    rest = after;
                    continue;
                }
                [] => return resolved,
            };
            resolved.push(digit(self.is_defined(name)));
            rest = after;
        }
    }
}

fn digit(truth: bool) -> Token<'static> {
    if truth { "1" } else { "0" }.into()
}
