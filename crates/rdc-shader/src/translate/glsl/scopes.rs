//! What each name stands for.

use std::collections::HashMap;

use super::{places::Place, types::Type};

#[derive(Clone)]
pub enum Symbol {
    Variable(Place),
    Type(Type),
}

#[derive(Default)]
pub struct Scopes<'a> {
    globals: HashMap<&'a str, Symbol>,
    /// The innermost meaning of each name is last.
    locals: HashMap<&'a str, Vec<Local>>,
    /// The locals' names, in the order of their declarations.
    declared: Vec<&'a str>,
    /// The number of calls that are being inlined. A function does not see its callers' locals.
    calls: usize,
}

struct Local {
    call: usize,
    symbol: Symbol,
}

/// Where a scope began.
#[derive(Clone, Copy)]
pub struct Mark {
    declared: usize,
    calls: usize,
}

impl<'a> Scopes<'a> {
    pub fn find(&self, name: &str) -> Option<&Symbol> {
        let local = self.locals.get(name).and_then(|meanings| meanings.last()).filter(|it| it.call == self.calls);
        local.map(|local| &local.symbol).or_else(|| self.globals.get(name))
    }

    /// Declares a name in the innermost scope.
    pub fn declare(&mut self, name: &'a str, symbol: Symbol) {
        if self.calls == 0 {
            return self.declare_global(name, symbol);
        }
        self.locals.entry(name).or_default().push(Local { call: self.calls, symbol });
        self.declared.push(name);
    }

    pub fn declare_global(&mut self, name: &'a str, symbol: Symbol) {
        self.globals.insert(name, symbol);
    }

    pub fn open(&self) -> Mark {
        Mark { declared: self.declared.len(), calls: self.calls }
    }

    pub fn open_function(&mut self) -> Mark {
        let mark = self.open();
        self.calls += 1;
        mark
    }

    pub fn close(&mut self, mark: Mark) {
        for name in self.declared.drain(mark.declared..) {
            self.locals.get_mut(name).and_then(Vec::pop);
        }
        self.calls = mark.calls;
    }
}
