//! Translates expressions.

use super::{
    built_ins,
    compiler::Compiler,
    conversions::numeric_of,
    invalid,
    places::Place,
    scopes::Symbol,
    syntax::{Expression, Operation, Selector},
    types::{Datum, INT},
};
use crate::{
    Numeric, Scalar,
    glsl::literal::Literal,
    ir::{Builder, Result, Unary, Value},
    limits,
};

impl<'a> Compiler<'a> {
    pub fn evaluate(&mut self, expression: &Expression<'a>) -> Result<Datum> {
        self.nested(|compiler| compiler.evaluate_here(expression))
    }

    /// Where an expression's value is. That of one which names no variable is worked out, and cannot be changed.
    pub fn place(&mut self, expression: &Expression<'a>) -> Result<Place> {
        match expression {
            Expression::Name(name) => self.variable(name),
            Expression::Selection { base, selectors, .. } => self.nested(|compiler| compiler.select(base, selectors)),
            _ => self.evaluate(expression).map(Place::holding),
        }
    }

    pub fn truth(&mut self, condition: &Expression<'a>) -> Result<Value> {
        let datum = self.evaluate(condition)?;
        self.word(&datum, Scalar::Bool)
    }

    /// Converts `datum` and writes it to a place that the source calls `name`. It returns what was written.
    pub fn assign(&mut self, name: &str, place: &Place, datum: Datum) -> Result<Datum> {
        let datum = self.coerce(datum, &place.of)?;
        self.write(place, &datum)?;
        // What a debugger shows of `colour.rgb = …` is `colour`.
        if let Some((vector, (name, _))) = place.vector.as_deref().zip(name.rsplit_once('.')) {
            let whole = self.read(vector)?;
            self.announce(name, &whole)?;
        } else {
            self.announce(name, &datum)?;
        }
        Ok(datum)
    }

    /// Records what a name of the source now holds.
    pub fn announce(&mut self, name: &str, datum: &Datum) -> Result<()> {
        let mut words = datum.words();
        for leaf in self.leaves(name, &datum.of)?.into_iter().take(limits::NAMED_PARTS) {
            let words = words.by_ref().take(leaf.of.words() as usize).collect();
            if let Some(numeric) = leaf.of.numeric() {
                self.builder.name(leaf.name, numeric.scalar, words);
            }
        }
        Ok(())
    }

    fn evaluate_here(&mut self, expression: &Expression<'a>) -> Result<Datum> {
        match expression {
            Expression::Literal(literal) => Ok(self.literal(*literal)),
            Expression::Name(_) | Expression::Selection { .. } => self.place(expression).and_then(|it| self.read(&it)),
            Expression::Call(call) => self.call(call),
            Expression::Unary(operator, operand) => self.evaluate(operand).and_then(|it| self.unary(operator, it)),
            Expression::Step { operator, target, is_postfix } => self.step(&operator[1..], target, *is_postfix),
            Expression::Chain(first, operations) => self.chain(first, operations),
            Expression::Assignment { operator, target, value } => self.assignment(operator, target, value),
            Expression::Conditional { condition, then, otherwise } => self.conditional(condition, then, otherwise),
            Expression::Sequence(parts) => parts.iter().try_fold(Datum::VOID, |_, part| self.evaluate(part)),
            Expression::List(_) => invalid("a list in braces can only be an initialiser"),
        }
    }

    fn literal(&mut self, literal: Literal) -> Datum {
        Datum::vector(vec![match literal {
            Literal::Integer { scalar, bits } => self.builder.literal(scalar, bits),
            Literal::Real { scalar, value } => self.builder.number(scalar, value),
        }])
    }

    pub fn variable(&mut self, name: &'a str) -> Result<Place> {
        match self.scopes.find(name) {
            Some(Symbol::Variable(place)) => Ok(place.clone()),
            Some(Symbol::Type(_)) => invalid(format!("the type `{name}` stands where a value should")),
            None => self.built_in_variable(name),
        }
    }

    fn select(&mut self, base: &Expression<'a>, selectors: &[Selector<'a>]) -> Result<Place> {
        let base = self.place(base)?;
        self.spend(selectors.len())?;
        selectors.iter().try_fold(base, |place, selector| match selector {
            Selector::Field(name) => self.field(place, name),
            Selector::Length => self.length(&place).map(Place::holding),
            Selector::Index(index) => self.index(place, index),
        })
    }

    pub fn index(&mut self, place: Place, index: &Expression<'a>) -> Result<Place> {
        let index = self.evaluate(index)?;
        let index = self.word(&index, INT)?;
        self.element(place, index)
    }

    fn step(&mut self, operator: &str, target: &Expression<'a>, is_postfix: bool) -> Result<Datum> {
        let place = self.place(target)?;
        let before = self.read(&place)?;
        let one = self.builder.number(numeric_of(&before)?.scalar, 1.0);
        let after = self.binary(operator, before.clone(), Datum::vector(vec![one]))?;
        let after = self.assign(&target.text(), &place, after)?;
        Ok(if is_postfix { before } else { after })
    }

    fn assignment(&mut self, operator: &str, target: &Expression<'a>, value: &Expression<'a>) -> Result<Datum> {
        let place = self.place(target)?;
        let datum = if operator.is_empty() {
            self.initial_value(value, &place.of)?
        } else {
            let right = self.evaluate(value)?;
            let left = self.read(&place)?;
            self.binary(operator, left, right)?
        };
        self.assign(&target.text(), &place, datum)
    }

    fn chain(&mut self, first: &Expression<'a>, operations: &[Operation<'a>]) -> Result<Datum> {
        let first = self.evaluate(first)?;
        operations.iter().try_fold(first, |left, Operation { operator, operand }| match *operator {
            "&&" | "||" => self.short_circuit(&operator[1..], &left, operand),
            _ => self.evaluate(operand).and_then(|right| self.binary(operator, left, right)),
        })
    }

    /// `operator` is `&` or `|`.
    fn short_circuit(&mut self, operator: &str, left: &Datum, right: &Expression<'a>) -> Result<Datum> {
        let left = self.cast(left, Scalar::Bool)?;
        let is_needed = match left.numbers[..] {
            [truth] if operator == "&" => truth.word(),
            [truth] => self.builder.unary(Unary::Not, truth.word()),
            // NVIDIA's compiler takes vectors too, and then evaluates both.
            _ => self.builder.constant(u32::MAX),
        };
        if is_needed == Builder::ZERO {
            return Ok(left);
        }
        let right = self.evaluate_if(is_needed, right)?;
        let right = self.cast(&right, Scalar::Bool)?;
        self.binary(operator, left, right)
    }

    fn conditional(
        &mut self,
        condition: &Expression<'a>,
        then: &Expression<'a>,
        otherwise: &Expression<'a>,
    ) -> Result<Datum> {
        let holds = self.truth(condition)?;
        let fails = self.builder.unary(Unary::Not, holds);
        let then = self.evaluate_if(holds, then)?;
        let otherwise = self.evaluate_if(fails, otherwise)?;
        self.choose(&Datum::of_words(Scalar::Bool, &[holds]), then, otherwise)
    }

    /// The value of an expression where `condition` holds. Elsewhere it has no effect, and its value means nothing.
    fn evaluate_if(&mut self, condition: Value, expression: &Expression<'a>) -> Result<Datum> {
        if self.builder.known(condition) == Some(u32::MAX) || self.is_plain(expression)? {
            return self.evaluate(expression);
        }
        self.builder.begin_if(condition);
        let datum = self.evaluate(expression)?;
        let result = self.local("", datum.of.clone())?;
        self.write(&result, &datum)?;
        self.builder.end();
        self.read(&result)
    }

    /// Whether an expression is mere arithmetic, which costs less to evaluate than to branch round.
    fn is_plain(&mut self, expression: &Expression<'a>) -> Result<bool> {
        let mut pending = vec![expression];
        while let Some(expression) = pending.pop() {
            self.spend(1)?;
            match expression {
                Expression::Literal(_) | Expression::Name(_) => {}
                Expression::Step { .. } | Expression::Assignment { .. } => return Ok(false),
                Expression::Call(call) => {
                    let is_arithmetic = built_ins::is_arithmetic(call.name) || Numeric::named(call.name).is_some();
                    if !is_arithmetic || !self.functions.named(call.name).is_empty() {
                        return Ok(false);
                    }
                    pending.extend(&call.arguments);
                }
                Expression::Selection { base, selectors, .. } => {
                    pending.push(base);
                    for selector in selectors {
                        if let Selector::Index(index) = selector {
                            pending.push(index);
                        }
                    }
                }
                Expression::Unary(_, operand) => pending.push(operand),
                Expression::Chain(first, operations) => {
                    pending.push(first);
                    pending.extend(operations.iter().map(|operation| &operation.operand));
                }
                Expression::Conditional { condition, then, otherwise } => {
                    pending.extend([&**condition, then, otherwise])
                }
                Expression::Sequence(parts) | Expression::List(parts) => pending.extend(parts),
            }
        }
        Ok(true)
    }
}
