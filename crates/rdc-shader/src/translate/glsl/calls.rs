//! Calls, which are all inlined.

use std::{mem, rc::Rc};

use super::{
    compiler::Compiler,
    functions::{Body, Function},
    invalid,
    places::Place,
    scopes::Symbol,
    statements::Exits,
    syntax::{Call, Expression, Parameter},
    types::{Datum, Type},
};
use crate::{
    glsl::qualifiers::Storage,
    ir::{Label, Result},
};

/// The call that is being inlined. Outside all functions it is the default.
#[derive(Default)]
pub struct Frame<'a> {
    pub exits: Exits,
    /// The `if`s, loops and switches that are open.
    pub open_branches: usize,
    body: Option<Rc<Body<'a>>>,
    returns: Option<Returns>,
}

struct Returns {
    label: Label,
    of: Type,
    /// Where the result is, once a `return` has been met.
    result: Option<Place>,
}

impl Frame<'_> {
    pub fn can_change(&self, variable: &str) -> bool {
        self.body.as_ref().is_none_or(|body| body.changed.contains(variable))
    }
}

pub struct Argument<'e> {
    pub datum: Datum,
    /// `None` unless it is a variable or a part of one.
    pub place: Option<Place>,
    expression: &'e Expression<'e>,
}

impl<'a> Compiler<'a> {
    pub fn call(&mut self, call: &Call<'a>) -> Result<Datum> {
        let arguments: Vec<_> = call.arguments.iter().map(|it| self.argument(it)).collect::<Result<_>>()?;
        let overload = self.best_overload(call.name, &arguments)?;
        match overload {
            Some(exact) if exact.cost == 0 => self.inline(&exact.function, &arguments),
            // A shader can overload a built-in function, whose own forms then come before any conversion.
            // An error there only says that none of them fits.
            Some(inexact) => match self.call_built_in(call.name, &arguments) {
                Ok(Some(result)) => Ok(result),
                Ok(None) | Err(_) => self.inline(&inexact.function, &arguments),
            },
            None => self.call_other(call, arguments),
        }
    }

    /// Calls a constructor, a built-in function or a subroutine.
    fn call_other(&mut self, call: &Call<'a>, arguments: Vec<Argument>) -> Result<Datum> {
        if let Some(base) = self.named_type(call.name) {
            let of = self.with_lengths(base, &call.brackets)?;
            return self.construct(&of, arguments.into_iter().map(|argument| argument.datum).collect());
        }
        if let Some(result) = self.call_subroutine(call, &arguments)? {
            return Ok(result);
        }
        if let Some(result) = self.call_built_in(call.name, &arguments)? {
            return Ok(result);
        }
        let types: Vec<_> = arguments.iter().take(16).map(|argument| argument.datum.of.to_string()).collect();
        invalid(format!("there is no function `{}({})`", call.name, types.join(", ")))
    }

    fn argument<'e>(&mut self, expression: &'e Expression<'a>) -> Result<Argument<'e>> {
        if !matches!(expression, Expression::Name(_) | Expression::Selection { .. }) {
            return Ok(Argument { datum: self.evaluate(expression)?, place: None, expression });
        }
        let place = self.place(expression)?;
        Ok(Argument { datum: self.read(&place)?, place: Some(place), expression })
    }

    /// Gives a value to the argument of an output parameter.
    pub fn write_back(&mut self, argument: &Argument, datum: Datum) -> Result<()> {
        let Some(place) = &argument.place else { return invalid("an output's argument is no variable") };
        self.assign(&argument.expression.text(), place, datum).map(drop)
    }

    pub fn inline(&mut self, function: &Function<'a>, arguments: &[Argument]) -> Result<Datum> {
        let definition = &function.definition;
        if definition.parameters.len() != arguments.len() || function.is_active.replace(true) {
            return invalid(format!("`{}` calls itself, or is given the wrong arguments", definition.name));
        }
        let signature = self.signature(function)?;
        let caller_line = mem::replace(&mut self.line, function.line);
        let mark = self.scopes.open_function();
        let body = self.body(function)?;
        let label = self.builder.begin_function(definition.name);
        let returns = Some(Returns { label, of: signature.result.clone(), result: None });
        let caller = mem::replace(&mut self.frame, Frame { body: Some(body.clone()), returns, ..Frame::default() });

        self.go_to_line(function.line.line);
        let mut parameters = Vec::new();
        for ((parameter, of), argument) in definition.parameters.iter().zip(&signature.parameters).zip(arguments) {
            parameters.push(self.bind(parameter, of, argument)?);
        }
        self.nested(|compiler| compiler.statements(&body.statements))?;

        self.builder.end();
        let callee = mem::replace(&mut self.frame, caller);
        self.scopes.close(mark);
        function.is_active.set(false);
        self.line = caller_line;
        // The rest of the caller's line follows, and nothing calls `main`.
        if definition.name != "main" {
            self.builder.line(caller_line);
        }
        self.copy_out(&definition.parameters, &parameters, arguments)?;
        match callee.returns.and_then(|returns| returns.result) {
            Some(result) => self.read(&result),
            None => self.local("", signature.result.clone()).and_then(|unset| self.read(&unset)),
        }
    }

    /// An `out` parameter starts as its argument too. Drivers' inlining has that effect, and programs rely on it.
    fn bind(&mut self, parameter: &Parameter<'a>, of: &Type, argument: &Argument) -> Result<Place> {
        let name = parameter.declarator.name;
        let place = if parameter.storage == Storage::Out && argument.datum.of != *of {
            self.local(name, of.clone())?
        } else if parameter.storage == Storage::Out {
            let place = self.local(name, of.clone())?;
            self.write(&place, &argument.datum)?;
            place
        } else {
            let datum = self.coerce(argument.datum.clone(), of)?;
            self.initialised(name, datum, parameter.is_output() || self.frame.can_change(name))?
        };
        self.scopes.declare(name, Symbol::Variable(place.clone()));
        Ok(place)
    }

    fn copy_out(&mut self, parameters: &[Parameter], places: &[Place], arguments: &[Argument]) -> Result<()> {
        for ((parameter, place), argument) in parameters.iter().zip(places).zip(arguments) {
            if parameter.is_output() {
                let datum = self.read(place)?;
                self.write_back(argument, datum)?;
            }
        }
        Ok(())
    }

    pub fn return_from_call(&mut self, value: Option<&Expression<'a>>) -> Result<()> {
        let Some(Returns { label, of, result }) = self.frame.returns.take() else {
            return invalid("`return` is outside any function");
        };
        let is_at_end = self.frame.open_branches == 0;
        let datum = value.map_or(Ok(Datum::VOID), |value| self.initial_value(value, &of))?;
        if self.builder.is_listed {
            self.announce("return", &datum)?;
        }
        let result = match result {
            // The only `return` that can be reached needs no storage.
            None if is_at_end && datum.of == of => Place::holding(datum),
            earlier => {
                let place = earlier.map_or_else(|| self.local("", of.clone()), Ok)?;
                self.write(&place, &datum)?;
                place
            }
        };
        if !is_at_end {
            self.builder.break_to(label);
        }
        self.frame.returns = Some(Returns { label, of, result: Some(result) });
        Ok(())
    }
}
