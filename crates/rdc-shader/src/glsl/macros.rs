//! The preprocessor's macros, and their expansion.

use std::{
    collections::{BTreeMap, HashMap},
    rc::Rc,
};

use super::{
    cursor::{Cursor, split_commas},
    lexer::{OPEN_PARAMETERS, Token, is_name},
};
use crate::{
    limits::{self, Budget},
    names,
};

/// A long token costs one more for each this many bytes, so that the budget bounds time and memory alike.
pub const BYTES_PER_TOKEN: usize = 32;

/// Put before a macro's name inside its own expansion, so that no later scan expands it. No token begins so.
const SEALED: char = '\0';

struct Macro<'a> {
    /// The index of each parameter, by name. `None` unless the macro is like a function.
    parameters: Option<BTreeMap<Token<'a>, usize>>,
    body: Vec<Token<'a>>,
}

impl<'a> Macro<'a> {
    /// `definition` is what follows the name in a `#define`.
    fn parse(definition: &[Token<'a>]) -> Self {
        let mut cursor = Cursor::new(definition);
        let parameters = cursor.eat(OPEN_PARAMETERS).then(|| {
            let names = cursor.take_until(")").iter().filter(|&token| token != ",");
            names.cloned().zip(0..).collect()
        });
        Self { parameters, body: cursor.rest().to_vec() }
    }

    fn parameter_index(&self, token: &str) -> Option<usize> {
        self.parameters.as_ref()?.get(token).copied()
    }

    fn has_paste_at(&self, index: usize) -> bool {
        self.body.get(index).is_some_and(|token| token == "##")
    }
}

pub struct Macros<'a> {
    defined: HashMap<Token<'a>, Rc<Macro<'a>>>,
    /// The macros that are being expanded, none of which expands again.
    active: Vec<Token<'a>>,
    /// The value of `__LINE__`.
    pub line: u32,
    /// The tokens that may still be read from the source or made by macros.
    pub budget: Budget,
}

impl<'a> Macros<'a> {
    pub fn new() -> Self {
        Self { defined: HashMap::new(), active: Vec::new(), line: 0, budget: Budget::new(limits::TOKENS) }
    }

    pub fn define(&mut self, name: Token<'a>, definition: &[Token<'a>]) {
        self.defined.insert(name, Rc::new(Macro::parse(definition)));
    }

    /// Defines one of the compiler's own macros.
    pub fn predefine(&mut self, name: &'static str, value: Token<'a>) {
        self.defined.insert(name.into(), Rc::new(Macro { parameters: None, body: vec![value] }));
    }

    pub fn undefine(&mut self, name: &str) {
        self.defined.remove(name);
    }

    pub fn contains(&self, name: &str) -> bool {
        name == "__LINE__" || self.defined.contains_key(name)
    }

    /// Appends `tokens` to `out`, with their macros expanded.
    pub fn expand(&mut self, tokens: &[Token<'a>], out: &mut Vec<Token<'a>>) {
        let start = out.len();
        self.expand_within(tokens, out, 0);
        for sealed in out[start..].iter_mut().filter(|token| token.starts_with(SEALED)) {
            sealed.to_mut().remove(0);
        }
    }

    fn expand_within(&mut self, tokens: &[Token<'a>], out: &mut Vec<Token<'a>>, depth: usize) {
        let mut cursor = Cursor::new(tokens);
        while let Some(token) = cursor.next_token() {
            let start = out.len();
            let mut is_expanded = self.expand_one(token.clone(), &mut cursor, out, depth);
            // An expansion can end in the name of a macro whose arguments come after it.
            while is_expanded && cursor.peek() == "(" && out.len() > start {
                is_expanded = out.pop().is_some_and(|last| self.expand_one(last, &mut cursor, out, depth));
            }
        }
    }

    /// Appends `token`, or else what it stands for with any arguments at `cursor`. It returns whether it was a macro.
    fn expand_one(
        &mut self,
        token: Token<'a>,
        cursor: &mut Cursor<'_, 'a>,
        out: &mut Vec<Token<'a>>,
        depth: usize,
    ) -> bool {
        let found = if is_name(&token) && depth < limits::DEPTH { self.defined.get(&token) } else { None };
        let invoked = match found {
            Some(_) if self.active.contains(&token) => {
                out.push(format!("{SEALED}{token}").into());
                return false;
            }
            Some(found) if found.parameters.is_none() || cursor.peek() == "(" => found.clone(),
            _ => {
                out.push(if token == "__LINE__" { self.line.to_string().into() } else { token });
                return false;
            }
        };
        let mut arguments = Vec::new();
        if invoked.parameters.is_some() && cursor.eat("(") {
            let list = cursor.take_until(")");
            self.spend(list);
            arguments = split_commas(list);
        }
        if self.spend(&invoked.body) {
            let body = self.substitute(&invoked, &arguments, depth);
            self.active.push(token);
            self.expand_within(&body, out, depth + 1);
            self.active.pop();
        }
        true
    }

    /// The macro's body, with arguments in place of its parameters, and with each `##` carried out.
    fn substitute(&mut self, invoked: &Macro<'a>, arguments: &[&[Token<'a>]], depth: usize) -> Vec<Token<'a>> {
        let mut body = Vec::new();
        let mut has_left_operand = false;
        for (index, token) in invoked.body.iter().enumerate() {
            if invoked.has_paste_at(index) {
                continue;
            }
            let follows_paste = index > 0 && invoked.has_paste_at(index - 1);
            let precedes_paste = invoked.has_paste_at(index + 1);
            let start = body.len();
            match invoked.parameter_index(token).and_then(|parameter| arguments.get(parameter)) {
                Some(argument) if !self.spend(argument) => break,
                // An operand of `##` is not expanded.
                Some(argument) if follows_paste || precedes_paste => body.extend_from_slice(argument),
                Some(argument) => self.expand_within(argument, &mut body, depth + 1),
                None => body.push(token.clone()),
            }
            if follows_paste && has_left_operand {
                paste_to_previous(&mut body, start);
            }
            has_left_operand = body.len() > start || (follows_paste && has_left_operand);
        }
        body
    }

    /// Pays for `tokens`, and says whether any of the budget is left.
    fn spend(&mut self, tokens: &[Token]) -> bool {
        let cost = tokens.iter().map(|token| 1 + token.len() / BYTES_PER_TOKEN).sum();
        self.budget.spend(cost);
        !self.budget.is_spent()
    }
}

/// Joins the token at `index` to the one before, if both are there. An empty argument leaves one out.
fn paste_to_previous(tokens: &mut Vec<Token>, index: usize) {
    if (1..tokens.len()).contains(&index) {
        let right = tokens.remove(index);
        let left = &mut tokens[index - 1];
        *left = [&*left, &right].map(|token| names::truncated(token.trim_start_matches(SEALED))).concat().into();
    }
}
