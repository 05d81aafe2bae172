//! The steps that functions of floats are made of. A half is worked on as a float, and rounded once, at the end.

use super::{Number, Words, constant_words, one_word, select};
use crate::{
    Scalar,
    ir::{Binary, Builder, Unary, Value, Wide, arithmetic::SIGN},
};

pub(super) struct Floats<'a> {
    pub builder: &'a mut Builder,
    pub scalar: Scalar,
}

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Words(Words),
    Constant(f64),
}

impl From<Words> for Operand {
    fn from(words: Words) -> Self {
        Self::Words(words)
    }
}

impl From<f64> for Operand {
    fn from(constant: f64) -> Self {
        Self::Constant(constant)
    }
}

impl Floats<'_> {
    pub fn is_double(&self) -> bool {
        self.scalar.size() == 8
    }

    /// The index of the word that has the sign and the exponent.
    pub fn top(&self) -> usize {
        self.is_double().into()
    }

    pub fn words(&mut self, operand: impl Into<Operand>) -> Words {
        match operand.into() {
            Operand::Words(words) => words,
            Operand::Constant(number) if self.is_double() => constant_words(self.builder, number.to_bits()),
            Operand::Constant(number) => one_word(self.builder.float(number as f32)),
        }
    }

    /// The value of a constant that is no double.
    pub fn known(&self, x: Words) -> Option<f32> {
        self.builder.known(x[0]).filter(|_| !self.is_double()).map(f32::from_bits)
    }

    /// A result, at the precision of the type.
    pub fn rounded(&mut self, mut words: Words) -> Number {
        if self.scalar.size() == 2 {
            let half = self.builder.unary(Unary::FloatToHalf, words[0]);
            words[0] = self.builder.unary(Unary::HalfToFloat, half);
        }
        Number { scalar: self.scalar, words }
    }

    /// An operation that doubles lack.
    pub fn single(&mut self, operation: Unary, x: Words) -> Words {
        one_word(self.builder.unary(operation, x[0]))
    }

    pub fn unary(&mut self, single: Unary, double: Wide, x: Words) -> Words {
        if self.is_double() { self.builder.wide(double, x, [Builder::ZERO; 2]) } else { self.single(single, x) }
    }

    fn binary(&mut self, single: Binary, double: Wide, x: Operand, y: Operand) -> Words {
        let x = self.words(x);
        let y = self.words(y);
        if self.is_double() {
            self.builder.wide(double, x, y)
        } else {
            one_word(self.builder.binary(single, x[0], y[0]))
        }
    }

    pub fn add(&mut self, x: Words, y: impl Into<Operand>) -> Words {
        self.binary(Binary::FloatAdd, Wide::FloatAdd, x.into(), y.into())
    }

    pub fn subtract(&mut self, x: impl Into<Operand>, y: Words) -> Words {
        self.binary(Binary::FloatSubtract, Wide::FloatSubtract, x.into(), y.into())
    }

    pub fn multiply(&mut self, x: Words, y: impl Into<Operand>) -> Words {
        self.binary(Binary::FloatMultiply, Wide::FloatMultiply, x.into(), y.into())
    }

    pub fn divide(&mut self, x: impl Into<Operand>, y: Words) -> Words {
        self.binary(Binary::FloatDivide, Wide::FloatDivide, x.into(), y.into())
    }

    pub fn min(&mut self, x: Words, y: impl Into<Operand>) -> Words {
        self.binary(Binary::FloatMin, Wide::FloatMin, x.into(), y.into())
    }

    pub fn max(&mut self, x: Words, y: impl Into<Operand>) -> Words {
        self.binary(Binary::FloatMax, Wide::FloatMax, x.into(), y.into())
    }

    pub fn equal(&mut self, x: Words, y: impl Into<Operand>) -> Value {
        self.binary(Binary::FloatEqual, Wide::FloatEqual, x.into(), y.into())[0]
    }

    pub fn not_equal(&mut self, x: Words, y: Words) -> Value {
        if !self.is_double() {
            return self.builder.binary(Binary::FloatNotEqual, x[0], y[0]);
        }
        let is_equal = self.equal(x, y);
        self.builder.unary(Unary::Not, is_equal)
    }

    pub fn less(&mut self, x: impl Into<Operand>, y: impl Into<Operand>) -> Value {
        self.binary(Binary::FloatLess, Wide::FloatLess, x.into(), y.into())[0]
    }

    pub fn less_or_equal(&mut self, x: Words, y: Words) -> Value {
        self.binary(Binary::FloatLessOrEqual, Wide::FloatLessOrEqual, x.into(), y.into())[0]
    }

    pub fn select(&mut self, condition: Value, then: impl Into<Operand>, otherwise: impl Into<Operand>) -> Words {
        let then = self.words(then);
        let otherwise = self.words(otherwise);
        select(self.builder, condition, then, otherwise)
    }

    pub fn negate(&mut self, mut x: Words) -> Words {
        x[self.top()] = self.builder.unary(Unary::FloatNegate, x[self.top()]);
        x
    }

    pub fn abs(&mut self, mut x: Words) -> Words {
        x[self.top()] = self.builder.unary(Unary::FloatAbs, x[self.top()]);
        x
    }

    /// Gives the sign of `signed` to a number that is not negative.
    pub fn with_sign_of(&mut self, mut magnitude: Words, signed: Words) -> Words {
        let sign = self.builder.binary_with(Binary::And, signed[self.top()], SIGN);
        magnitude[self.top()] = self.builder.binary(Binary::Or, magnitude[self.top()], sign);
        magnitude
    }

    pub fn floor(&mut self, x: Words) -> Words {
        self.unary(Unary::Floor, Wide::Floor, x)
    }

    pub fn truncate(&mut self, x: Words) -> Words {
        self.unary(Unary::Truncate, Wide::Truncate, x)
    }

    pub fn sqrt(&mut self, x: Words) -> Words {
        self.unary(Unary::Sqrt, Wide::Sqrt, x)
    }

    pub fn saturate(&mut self, x: Words) -> Words {
        if !self.is_double() {
            return self.single(Unary::Saturate, x);
        }
        let positive = self.max(x, 0.0);
        self.min(positive, 1.0)
    }
}
