//! A shader's own functions, each read when it is first needed, and the choice among overloads.

use std::{
    cell::{Cell, OnceCell},
    collections::{HashMap, HashSet},
    mem,
    rc::Rc,
};

use super::{
    built_ins,
    calls::Argument,
    compiler::Compiler,
    conversions::conversion_cost,
    scopes::Symbol,
    syntax::{Definition, Statement, Writes},
    types::Type,
};
use crate::{SourceLine, glsl::qualifiers::Storage, ir::Result};

#[derive(Default)]
pub struct Functions<'a> {
    overloads: HashMap<&'a str, Vec<Rc<Function<'a>>>>,
    /// In the order of their definitions.
    pub subroutines: Vec<Rc<Function<'a>>>,
}

pub struct Function<'a> {
    pub definition: Definition<'a>,
    pub line: SourceLine,
    /// Whether a call of it is being inlined.
    pub is_active: Cell<bool>,
    signature: OnceCell<Signature>,
    body: OnceCell<Rc<Body<'a>>>,
}

pub struct Signature {
    pub result: Type,
    pub parameters: Vec<Type>,
}

pub struct Body<'a> {
    pub statements: Vec<Statement<'a>>,
    /// The names of the variables that it could change.
    pub changed: HashSet<&'a str>,
}

/// The overload that suits a call best.
pub struct Overload<'a> {
    pub function: Rc<Function<'a>>,
    /// That of the conversions that the call needs.
    pub cost: u32,
}

impl<'a> Functions<'a> {
    pub fn define(&mut self, definition: Definition<'a>, line: SourceLine) {
        let is_active = Cell::new(false);
        let function =
            Rc::new(Function { definition, line, is_active, signature: OnceCell::new(), body: OnceCell::new() });
        if function.definition.is_subroutine {
            self.subroutines.push(function.clone());
        }
        self.overloads.entry(function.definition.name).or_default().push(function);
    }

    pub fn named(&self, name: &str) -> &[Rc<Function<'a>>] {
        self.overloads.get(name).map_or(&[], Vec::as_slice)
    }
}

impl<'a> Compiler<'a> {
    /// GLSL has no recursion, so a function that is active is passed over.
    pub fn best_overload(&mut self, name: &str, arguments: &[Argument]) -> Result<Option<Overload<'a>>> {
        let mut best: Option<Overload> = None;
        for function in self.functions.named(name).to_vec() {
            self.spend(1 + arguments.len())?;
            if function.definition.parameters.len() != arguments.len() || function.is_active.get() {
                continue;
            }
            let types = &self.signature(&function)?.parameters;
            let pairs = function.definition.parameters.iter().zip(types).zip(arguments);
            let costs = pairs.map(|((parameter, of), argument)| match parameter.storage {
                Storage::Out => conversion_cost(of, &argument.datum.of),
                _ => conversion_cost(&argument.datum.of, of),
            });
            let cost = costs.reduce(|sum, cost| Some(sum?.saturating_add(cost?))).unwrap_or(Some(0));
            if let Some(cost) = cost.filter(|&cost| best.as_ref().is_none_or(|best| cost < best.cost)) {
                best = Some(Overload { function, cost });
            }
        }
        Ok(best)
    }

    pub fn signature<'f>(&mut self, function: &'f Function<'a>) -> Result<&'f Signature> {
        if let Some(signature) = function.signature.get() {
            return Ok(signature);
        }
        let caller = mem::replace(&mut self.line, function.line);
        let mark = self.scopes.open_function();
        let result = self.resolve(&function.definition.result)?;
        let mut parameters = Vec::new();
        for parameter in &function.definition.parameters {
            let base = self.resolve(&parameter.of)?;
            parameters.push(self.declared_type(&base, &parameter.declarator)?);
        }
        self.scopes.close(mark);
        self.line = caller;
        Ok(function.signature.get_or_init(|| Signature { result, parameters }))
    }

    /// The current source must be the function's.
    pub fn body(&mut self, function: &Function<'a>) -> Result<Rc<Body<'a>>> {
        if let Some(body) = function.body.get() {
            return Ok(body.clone());
        }
        let mut writes = Writes::default();
        let statements = self.parse(function.definition.body.clone(), |parser| {
            parser.function_body().inspect(|_| writes = mem::take(&mut parser.writes))
        })?;
        let mut changed = writes.assigned;
        for passed in writes.passed {
            if self.may_be_output(passed.function, passed.parameter)? {
                changed.insert(passed.variable);
            }
        }
        Ok(function.body.get_or_init(|| Body { statements, changed }.into()).clone())
    }

    /// Whether a call by this name could write its argument.
    fn may_be_output(&mut self, name: &str, parameter: usize) -> Result<bool> {
        let is_subroutine = matches!(self.scopes.find(name), Some(Symbol::Variable(it)) if it.of.has_opaque());
        let candidates = if is_subroutine { &self.functions.subroutines } else { self.functions.named(name) };
        let mut parameters = candidates.iter().filter_map(|function| function.definition.parameters.get(parameter));
        let is_output = parameters.any(|parameter| parameter.is_output());
        self.spend(candidates.len())?;
        Ok(is_output || built_ins::is_output(name, parameter))
    }
}
