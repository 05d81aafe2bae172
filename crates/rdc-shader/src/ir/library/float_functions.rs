//! The functions that floats of every width have.

use std::f64::consts::PI;

use super::{Function, Number, Words, boolean, floats::Floats};
use crate::{
    Scalar,
    ir::{Binary, Builder, Unary, Value, Wide},
};

/// Scaling by this power of two makes any denormal normal.
const DENORMAL_SHIFT: u32 = 64;
/// 2²⁷ + 1, which splits a double into halves whose products are exact.
const SPLITTER: f64 = 134_217_729.0;

/// Where the top word of a float has its exponent.
struct ExponentField {
    shift: u32,
    bias: u32,
}

impl ExponentField {
    fn all_ones(&self) -> u32 {
        2 * self.bias + 1
    }
}

/// The results of `frexp`.
struct Parts {
    significand: Words,
    exponent: Value,
}

impl Floats<'_> {
    pub fn apply(&mut self, function: Function, operands: &[Words]) -> Option<Number> {
        if let (Function::Exponent, &[x]) = (function, operands) {
            return Some(Number::new(Scalar::Int(4), self.parts(x).exponent));
        }
        if let Some(holds) = self.predicate(function, operands) {
            return Some(boolean(holds));
        }
        if let Some(words) = self.exact(function, operands) {
            return Some(Number { scalar: self.scalar, words });
        }
        let words = self.algebraic(function, operands).or_else(|| self.transcendental(function, operands))?;
        Some(self.rounded(words))
    }

    fn predicate(&mut self, function: Function, operands: &[Words]) -> Option<Value> {
        Some(match (function, operands) {
            (Function::IsNan, &[x]) => self.not_equal(x, x),
            (Function::IsInfinite, &[x]) => {
                let magnitude = self.abs(x);
                self.equal(magnitude, f64::INFINITY)
            }
            (Function::Equal, &[x, y]) => self.equal(x, y),
            (Function::NotEqual, &[x, y]) => self.not_equal(x, y),
            (Function::Less, &[x, y]) | (Function::Greater, &[y, x]) => self.less(x, y),
            (Function::LessOrEqual, &[x, y]) | (Function::GreaterOrEqual, &[y, x]) => self.less_or_equal(x, y),
            _ => return None,
        })
    }

    /// The functions whose results need no rounding.
    fn exact(&mut self, function: Function, operands: &[Words]) -> Option<Words> {
        Some(match (function, operands) {
            (Function::Negate, &[x]) => self.negate(x),
            (Function::Abs, &[x]) => self.abs(x),
            (Function::Sign, &[x]) => {
                let is_negative = self.less(x, 0.0);
                let is_positive = self.less(0.0, x);
                let otherwise = self.select(is_negative, -1.0, 0.0);
                self.select(is_positive, 1.0, otherwise)
            }
            (Function::Saturate, &[x]) => self.saturate(x),
            (Function::Floor, &[x]) => self.floor(x),
            (Function::Ceil, &[x]) => self.unary(Unary::Ceil, Wide::Ceil, x),
            (Function::Truncate, &[x]) => self.truncate(x),
            (Function::RoundEven, &[x]) => self.unary(Unary::RoundEven, Wide::RoundEven, x),
            (Function::Significand, &[x]) => self.parts(x).significand,
            (Function::Min, &[x, y]) => self.min(x, y),
            (Function::Max, &[x, y]) => self.max(x, y),
            (Function::Step, &[edge, x]) => {
                let is_below = self.less(x, edge);
                self.select(is_below, 0.0, 1.0)
            }
            (Function::Clamp, &[x, low, high]) if self.known(low) == Some(0.0) && self.known(high) == Some(1.0) => {
                self.saturate(x)
            }
            (Function::Clamp, &[x, low, high]) => {
                let raised = self.max(x, low);
                self.min(raised, high)
            }
            _ => return None,
        })
    }

    fn algebraic(&mut self, function: Function, operands: &[Words]) -> Option<Words> {
        Some(match (function, operands) {
            (Function::Fract, &[x]) if self.is_double() => {
                let whole = self.floor(x);
                self.subtract(x, whole)
            }
            (Function::Fract, &[x]) => self.single(Unary::Fract, x),
            (Function::Sqrt, &[x]) => self.sqrt(x),
            (Function::InverseSqrt, &[x]) if self.is_double() => {
                let root = self.sqrt(x);
                self.divide(1.0, root)
            }
            (Function::InverseSqrt, &[x]) => self.single(Unary::InverseSqrt, x),
            (Function::Radians, &[x]) => self.multiply(x, PI / 180.0),
            (Function::Degrees, &[x]) => self.multiply(x, 180.0 / PI),
            (Function::Add, &[x, y]) => self.add(x, y),
            (Function::Subtract, &[x, y]) => self.subtract(x, y),
            (Function::Multiply, &[x, y]) => self.multiply(x, y),
            (Function::Divide, &[x, y]) => self.divide(x, y),
            (Function::Remainder | Function::Modulo, &[x, y]) => {
                let quotient = self.divide(x, y);
                let whole = if function == Function::Modulo { self.floor(quotient) } else { self.truncate(quotient) };
                let multiple = self.multiply(y, whole);
                self.subtract(x, multiple)
            }
            (Function::Ldexp, &[x, [exponent, _]]) => self.scale(x, exponent),
            (Function::Mix, &[x, y, share]) => {
                let rest = self.subtract(1.0, share);
                let first = self.multiply(x, rest);
                let second = self.multiply(y, share);
                self.add(first, second)
            }
            (Function::SmoothStep, &[low, high, x]) => self.smooth_step(low, high, x),
            (Function::MultiplyAdd, &[x, y, z]) if self.is_double() => self.fused_multiply_add(x, y, z),
            (Function::MultiplyAdd, &[x, y, z]) => {
                let product = self.multiply(x, y);
                self.add(product, z)
            }
            _ => return None,
        })
    }

    fn smooth_step(&mut self, low: Words, high: Words, x: Words) -> Words {
        let above = self.subtract(x, low);
        let range = self.subtract(high, low);
        let ratio = self.divide(above, range);
        let share = self.saturate(ratio);
        let square = self.multiply(share, share);
        let twice = self.add(share, share);
        let factor = self.subtract(3.0, twice);
        self.multiply(square, factor)
    }

    /// D3D requires the product of doubles to be unrounded. Dekker's and Knuth's methods find what each step loses.
    fn fused_multiply_add(&mut self, x: Words, y: Words, z: Words) -> Words {
        let product = self.multiply(x, y);
        let [x_high, x_low] = self.split(x);
        let [y_high, y_low] = self.split(y);
        let mut lost = self.negate(product);
        for [left, right] in [[x_high, y_high], [x_high, y_low], [x_low, y_high], [x_low, y_low]] {
            let term = self.multiply(left, right);
            lost = self.add(lost, term);
        }
        let sum = self.add(product, z);
        let kept_of_z = self.subtract(sum, product);
        let kept_of_product = self.subtract(sum, kept_of_z);
        for [whole, kept] in [[product, kept_of_product], [z, kept_of_z]] {
            let term = self.subtract(whole, kept);
            lost = self.add(lost, term);
        }
        let corrected = self.add(sum, lost);
        let has_overflowed = self.not_equal(corrected, corrected);
        self.select(has_overflowed, sum, corrected)
    }

    fn split(&mut self, x: Words) -> [Words; 2] {
        let scaled = self.multiply(x, SPLITTER);
        let excess = self.subtract(scaled, x);
        let high = self.subtract(scaled, excess);
        [high, self.subtract(x, high)]
    }

    fn exponent_field(&self) -> ExponentField {
        if self.is_double() { ExponentField { shift: 20, bias: 1023 } } else { ExponentField { shift: 23, bias: 127 } }
    }

    /// Multiplies by a power of two. Three normal powers reach from the least number to the greatest.
    fn scale(&mut self, mut x: Words, mut exponent: Value) -> Words {
        let field = self.exponent_field();
        for _ in 0..3 {
            let capped = self.builder.binary_with(Binary::SignedMin, exponent, field.bias);
            let step = self.builder.binary_with(Binary::SignedMax, capped, 1_u32.wrapping_sub(field.bias));
            let biased = self.builder.binary_with(Binary::Add, step, field.bias);
            let mut power = [Builder::ZERO; 2];
            power[self.top()] = self.builder.binary_with(Binary::ShiftLeft, biased, field.shift);
            x = self.multiply(x, power);
            exponent = self.builder.binary(Binary::Subtract, exponent, step);
        }
        x
    }

    /// Zero, infinity and NaN are their own significands.
    fn parts(&mut self, x: Words) -> Parts {
        let field = self.exponent_field();
        let magnitude = self.abs(x);
        let is_small = self.less(magnitude, 1.0);
        let raised = self.multiply(x, 2_f64.powi(DENORMAL_SHIFT.cast_signed()));
        let mut normal = self.select(is_small, raised, x);
        let top = normal[self.top()];

        let shifted = self.builder.binary_with(Binary::UnsignedShiftRight, top, field.shift);
        let biased = self.builder.binary_with(Binary::And, shifted, field.all_ones());
        let unbiased = self.builder.binary_with(Binary::Subtract, biased, field.bias - 1);
        let raised_by = self.builder.binary_with(Binary::And, is_small, DENORMAL_SHIFT);
        let exponent = self.builder.binary(Binary::Subtract, unbiased, raised_by);

        let rest = self.builder.binary_with(Binary::And, top, !(field.all_ones() << field.shift));
        normal[self.top()] = self.builder.binary_with(Binary::Or, rest, (field.bias - 1) << field.shift);

        let rank = self.builder.binary_with(Binary::Subtract, biased, 1);
        let is_ordinary = self.builder.binary_with(Binary::UnsignedLess, rank, field.all_ones() - 1);
        Parts {
            significand: self.select(is_ordinary, normal, x),
            exponent: self.builder.binary(Binary::And, is_ordinary, exponent),
        }
    }
}
