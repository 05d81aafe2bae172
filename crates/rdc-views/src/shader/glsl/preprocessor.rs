//! GLSL's preprocessor.

use std::{collections::BTreeMap, rc::Rc};

use super::tokens::{self, PARAMETERS, Token, evaluate, length_until, split_commas};
use crate::shader::{Reflection, limits, types::short};

struct Macro<'a> {
    /// The place of each parameter, if it has a list of them.
    parameters: Option<BTreeMap<Token<'a>, usize>>,
    body: Vec<Token<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    /// No branch of this `#if` has been taken yet.
    Waiting,
    Passed,
}

struct Preprocessor<'r, 'a> {
    macros: BTreeMap<Token<'a>, Rc<Macro<'a>>>,
    /// The macros that are being expanded, none of which expands again.
    active: Vec<Token<'a>>,
    branches: Vec<Branch>,
    budget: usize,
    reflection: &'r mut Reflection,
}

pub fn run<'a>(mut source: &'a str, reflection: &mut Reflection) -> Vec<Token<'a>> {
    let (macros, budget) = (BTreeMap::new(), limits::TOKENS);
    let mut this = Preprocessor { macros, active: Vec::new(), branches: Vec::new(), budget, reflection };
    this.set("__VERSION__", "110".into());
    this.set("GL_FRAGMENT_PRECISION_HIGH", "1".into());
    let (mut pending, mut out) = (Vec::new(), Vec::new());
    let mut number = 0;
    while !source.is_empty() && this.budget > 0 {
        let (before, was_live) = (source, this.is_live());
        match &tokens::line(&mut source, &mut this.budget)[..] {
            [hash, directive, rest @ ..] if hash == "#" => {
                if matches!(&**directive, "define" | "undef") && this.is_live() {
                    this.expand(&std::mem::take(&mut pending), &mut out, 0);
                }
                this.directive(directive, rest);
            }
            [hash] if hash == "#" => {}
            line if this.is_live() => pending.extend_from_slice(line),
            _ => {}
        }
        let mut lines = number..number + before[..before.len() - source.len()].matches('\n').count() as u32;
        number = lines.end;
        if !was_live && !this.is_live() {
            let skipped = &mut this.reflection.skipped_lines;
            lines.start = skipped.pop_if(|last| last.end == lines.start).map_or(lines.start, |last| last.start);
            skipped.push(lines);
        }
    }
    this.expand(&pending, &mut out, 0);
    if this.budget == 0 {
        reflection.note("The source has more than 4,000,000 tokens with its macros, and the rest was not read.");
    }
    out
}

impl<'a> Preprocessor<'_, 'a> {
    fn is_live(&self) -> bool {
        self.branches.last().is_none_or(|&branch| branch == Branch::Taken)
    }

    fn set(&mut self, name: &'a str, value: Token<'a>) {
        self.macros.insert(name.into(), Rc::new(Macro { parameters: None, body: vec![value] }));
    }

    fn directive(&mut self, directive: &str, rest: &[Token<'a>]) {
        match (directive, rest) {
            ("if" | "ifdef" | "ifndef", _) => {
                let branch = if self.is_live() { self.branch(directive, rest) } else { Branch::Passed };
                self.branches.push(branch);
            }
            ("elif" | "else", _) => {
                let Some(before) = self.branches.pop() else { return };
                let branch = if before == Branch::Waiting { self.branch(directive, rest) } else { Branch::Passed };
                self.branches.push(branch);
            }
            ("endif", _) => _ = self.branches.pop(),
            _ if !self.is_live() => {}
            ("define", [name, rest @ ..]) => _ = self.macros.insert(name.clone(), Rc::new(define(rest))),
            ("undef", [name, ..]) => _ = self.macros.remove(name),
            ("version", [number, profile @ ..]) if self.reflection.facts.is_empty() => {
                let is_es = number == "100" || profile == ["es"];
                self.set("__VERSION__", number.clone());
                self.set(if is_es { "GL_ES" } else { "GL_core_profile" }, "1".into());
                self.reflection.facts.push(("Version", short(&format!("GLSL {}", rest.join(" "))).into()));
            }
            ("include", _) => self.reflection.note("What the source includes was not read."),
            _ => {}
        }
    }

    fn branch(&mut self, directive: &str, rest: &[Token<'a>]) -> Branch {
        let is_taken = match (directive, rest) {
            ("else", _) => true,
            ("ifdef", [name, ..]) => self.is_defined(name),
            ("ifndef", [name, ..]) => !self.is_defined(name),
            _ => self.condition(rest),
        };
        if is_taken { Branch::Taken } else { Branch::Waiting }
    }

    /// The driver defines a macro for each of its extensions, and the capture does not list them.
    fn is_defined(&mut self, name: &str) -> bool {
        if self.macros.contains_key(name) {
            return true;
        }
        let Some((vendor, _)) = name.strip_prefix("GL_").and_then(|name| name.split_once('_')) else { return false };
        if vendor.chars().all(|c| c.is_ascii_uppercase()) {
            self.reflection
                .note("The source tests for extensions. Those of Khronos are taken to be there, and no others.");
        }
        ["KHR", "EXT", if self.macros.contains_key("GL_ES") { "OES" } else { "ARB" }].contains(&vendor)
    }

    fn condition(&mut self, mut rest: &[Token<'a>]) -> bool {
        let mut plain = Vec::new();
        while let Some(first) = rest.first() {
            let (name, length) = match rest {
                [defined, open, name, _, ..] if defined == "defined" && open == "(" => (Some(name), 4),
                [defined, name, ..] if defined == "defined" => (Some(name), 2),
                [name, ..] if name.starts_with("GL_") && !self.macros.contains_key(name) => (Some(name), 1),
                _ => (None, 1),
            };
            plain.push(name.map_or_else(|| first.clone(), |name| if self.is_defined(name) { "1" } else { "0" }.into()));
            rest = &rest[length..];
        }
        let mut expanded = Vec::new();
        self.expand(&plain, &mut expanded, 0);
        evaluate(&expanded, &|_| Some(0)).is_some_and(|value| value != 0)
    }

    /// Long tokens cost more, so that the budget bounds time and memory alike.
    fn spend(&mut self, tokens: &[Token]) -> bool {
        self.budget = self.budget.saturating_sub(tokens.iter().map(|token| 1 + token.len() / 32).sum());
        self.budget > 0
    }

    fn expand(&mut self, mut rest: &[Token<'a>], out: &mut Vec<Token<'a>>, depth: usize) {
        while let Some((name, after)) = rest.split_first() {
            rest = after;
            let is_called = rest.first().is_some_and(|next| next == "(");
            let found = self.macros.get(name).filter(|found| is_called || found.parameters.is_none());
            let Some(found) = found.filter(|_| depth < limits::DEPTH && !self.active.contains(name)).cloned() else {
                out.push(name.clone());
                continue;
            };
            let mut arguments = Vec::new();
            if found.parameters.is_some() {
                let (list, after) = rest[1..].split_at(length_until(&rest[1..], &[")"]));
                (arguments, rest) = (split_commas(list), after.get(1..).unwrap_or_default());
                self.spend(list);
            }
            if self.spend(&found.body) {
                let body = self.substitute(&found, &arguments, depth);
                self.active.push(name.clone());
                self.expand(&body, out, depth + 1);
                self.active.pop();
            }
        }
    }

    fn substitute(&mut self, found: &Macro<'a>, arguments: &[&[Token<'a>]], depth: usize) -> Vec<Token<'a>> {
        let is_paste = |at: usize| found.body.get(at).is_some_and(|token| token == "##");
        let mut body: Vec<Token> = Vec::new();
        for (at, token) in found.body.iter().enumerate().filter(|&(at, _)| !is_paste(at)) {
            let argument = found.parameters.as_ref().and_then(|parameters| arguments.get(*parameters.get(token)?));
            let (follows_paste, start) = (is_paste(at.wrapping_sub(1)), body.len());
            match argument {
                Some(argument) if !self.spend(argument) => break,
                Some(argument) if follows_paste || is_paste(at + 1) => body.extend_from_slice(argument),
                Some(argument) => self.expand(argument, &mut body, depth + 1),
                None => body.push(token.clone()),
            }
            if follows_paste && (1..body.len()).contains(&start) {
                let right = body.remove(start);
                body[start - 1] = [short(&body[start - 1]), short(&right)].concat().into();
            }
        }
        body
    }
}

fn define<'a>(rest: &[Token<'a>]) -> Macro<'a> {
    match rest {
        [open, rest @ ..] if open == PARAMETERS => {
            let (list, body) = rest.split_at(length_until(rest, &[")"]));
            let parameters = list.iter().filter(|&token| token != ",").cloned().zip(0..).collect();
            Macro { parameters: Some(parameters), body: body.get(1..).unwrap_or_default().to_vec() }
        }
        _ => Macro { parameters: None, body: rest.to_vec() },
    }
}
