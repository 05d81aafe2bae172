//! GLSL's unary and binary operators.

use super::{
    compiler::Compiler,
    conversions::{numeric_of, rank},
    invalid,
    types::{Datum, FLOAT, INT, Type, components},
};
use crate::{
    Numeric, Scalar,
    ir::{Binary, Result, Value, library::Function},
};

/// The types of component that an operation works on.
#[derive(Clone, Copy)]
pub enum Domain {
    Any,
    Arithmetic,
    Real,
}

impl Compiler<'_> {
    pub fn unary(&mut self, operator: &str, operand: Datum) -> Result<Datum> {
        match operator {
            "-" => self.componentwise(Function::Negate, &[operand]),
            "~" => self.componentwise(Function::Not, &[operand]),
            "!" => {
                let truth = self.cast(&operand, Scalar::Bool)?;
                self.componentwise(Function::Not, &[truth])
            }
            _ => Ok(operand),
        }
    }

    /// Any binary operator that evaluates both of its operands.
    pub fn binary(&mut self, operator: &str, left: Datum, right: Datum) -> Result<Datum> {
        let (function, domain) = match operator {
            "==" | "!=" => {
                let is_equal = self.are_equal(left, right)?;
                let is_equal = Datum::of_words(Scalar::Bool, &[is_equal]);
                return if operator == "==" { Ok(is_equal) } else { self.unary("!", is_equal) };
            }
            "<<" => return self.componentwise(Function::ShiftLeft, &[left, right]),
            ">>" => return self.componentwise(Function::ShiftRight, &[left, right]),
            "+" => (Function::Add, Domain::Arithmetic),
            "-" => (Function::Subtract, Domain::Arithmetic),
            "*" => (Function::Multiply, Domain::Arithmetic),
            "/" => (Function::Divide, Domain::Arithmetic),
            "%" => (Function::Remainder, Domain::Arithmetic),
            "<" => (Function::Less, Domain::Arithmetic),
            "<=" => (Function::LessOrEqual, Domain::Arithmetic),
            ">" => (Function::Greater, Domain::Arithmetic),
            ">=" => (Function::GreaterOrEqual, Domain::Arithmetic),
            "&" => (Function::And, Domain::Any),
            "|" => (Function::Or, Domain::Any),
            _ => (Function::Xor, Domain::Any),
        };
        let mut operands = [left, right];
        self.unify(&mut operands, domain)?;
        let [left, right] = [numeric_of(&operands[0])?, numeric_of(&operands[1])?];
        let has_matrix = left.matrix.is_some() || right.matrix.is_some();
        if function == Function::Multiply && has_matrix && left.columns > 1 && right.columns > 1 {
            return self.product(&operands[0], &operands[1]);
        }
        self.componentwise(function, &operands)
    }

    /// Converts operands to the highest type of component among them, or to the usual one of `domain`.
    pub fn unify(&mut self, operands: &mut [Datum], domain: Domain) -> Result<()> {
        let scalars = operands.iter().filter_map(|operand| operand.of.numeric()).map(|numeric| numeric.scalar);
        let Some(highest) = scalars.max_by_key(|&scalar| rank(scalar)) else { return Ok(()) };
        let common = match (domain, highest) {
            (Domain::Real, Scalar::Bool | Scalar::Int(_) | Scalar::Uint(_)) => FLOAT,
            (Domain::Arithmetic, Scalar::Bool) => INT,
            _ => highest,
        };
        for operand in operands.iter_mut().filter(|it| it.of.numeric().is_none_or(|it| it.scalar != common)) {
            *operand = self.cast(operand, common)?;
        }
        Ok(())
    }

    /// Applies a function to each component. A scalar stands for them all, and a longer vector loses its last ones.
    pub fn componentwise(&mut self, function: Function, operands: &[Datum]) -> Result<Datum> {
        let shape = common_shape(operands)?;
        let mut numbers = Vec::with_capacity(components(shape));
        let mut inputs = Vec::with_capacity(operands.len());
        for index in 0..components(shape) {
            inputs.clear();
            inputs.extend(operands.iter().map(|operand| operand.numbers[index % operand.numbers.len()]));
            numbers.push(self.builder.apply(function, &inputs)?);
        }
        Ok(Datum { of: Type::Numeric(Numeric { scalar: numbers[0].scalar, ..shape }), numbers })
    }

    /// Takes each component from `then` where the condition holds. The condition is one bool, or one for each.
    pub fn choose(&mut self, condition: &Datum, then: Datum, otherwise: Datum) -> Result<Datum> {
        let [mut then, otherwise] = self.alike(then, otherwise)?;
        for ((number, other), truth) in
            then.numbers.iter_mut().zip(otherwise.numbers).zip(condition.numbers.iter().cycle())
        {
            *number = self.builder.choose(truth.word(), *number, other);
        }
        Ok(then)
    }

    pub fn are_equal(&mut self, left: Datum, right: Datum) -> Result<Value> {
        let [left, right] = self.alike(left, right)?;
        let mut all = None;
        for (left, right) in left.numbers.into_iter().zip(right.numbers) {
            let one = self.builder.apply(Function::Equal, &[left, right])?.word();
            all = Some(all.map_or(one, |all| self.builder.binary(Binary::And, all, one)));
        }
        all.map_or_else(|| invalid("`void` cannot be compared"), Ok)
    }

    /// Converts two values to one type.
    fn alike(&mut self, left: Datum, right: Datum) -> Result<[Datum; 2]> {
        let mut pair = [left, right];
        if pair[0].of == pair[1].of {
            return Ok(pair);
        }
        self.unify(&mut pair, Domain::Any)?;
        let of = Type::Numeric(common_shape(&pair)?);
        let [left, right] = pair;
        Ok([self.coerce(left, &of)?, self.coerce(right, &of)?])
    }

    /// The product of linear algebra. A vector is a row on the left, and a column on the right.
    fn product(&mut self, left: &Datum, right: &Datum) -> Result<Datum> {
        let [first, second] = [numeric_of(left)?, numeric_of(right)?];
        let inner = if second.matrix.is_some() { second.rows } else { second.columns };
        if first.columns != inner {
            return invalid(format!("`{}` cannot be multiplied by `{}`", left.of, right.of));
        }
        let numbers = self.builder.multiply_matrices(&left.numbers, &right.numbers, inner.into())?;
        if first.matrix.is_none() || second.matrix.is_none() {
            return Ok(Datum::vector(numbers));
        }
        Ok(Datum { of: Type::matrix(first.scalar, second.columns, first.rows), numbers })
    }
}

/// The type of the smallest operand that is no scalar, if there is one.
fn common_shape(operands: &[Datum]) -> Result<Numeric> {
    let [first, others @ ..] = operands else { return invalid("a function is given no arguments") };
    let mut shape = numeric_of(first)?;
    for operand in others {
        let other = numeric_of(operand)?;
        let is_compatible = shape.rows == other.rows && (shape.rows == 1 || shape.columns == other.columns);
        if shape.columns > 1 && other.columns > 1 && !is_compatible {
            return invalid(format!("`{}` cannot be combined with `{}`", Type::Numeric(shape), operand.of));
        }
        if shape.columns == 1 || (2..shape.columns).contains(&other.columns) {
            shape = other;
        }
    }
    Ok(shape)
}
