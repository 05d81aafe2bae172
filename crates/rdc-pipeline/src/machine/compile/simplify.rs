//! Folds constants and applies identities. Each gives the bits that the operations would, but for which NaN they give.

use rdc_shader::ir::{Binary, Expression, Unary, Value};

use super::{
    graph::ZERO,
    numbering::{Numbering, Repeats},
};

const ONE: u32 = 1_f32.to_bits();
const MINUS_ONE: u32 = (-1_f32).to_bits();
pub const MINUS_ZERO: u32 = (-0_f32).to_bits();

pub fn is_commutative(operation: Binary) -> bool {
    use Binary::*;
    matches!(operation, FloatAdd | FloatMultiply | FloatEqual | FloatNotEqual | Equal | NotEqual | And | Or | Xor)
        || matches!(operation, Add | Multiply | UnsignedMin | UnsignedMax | SignedMin | SignedMax)
}

impl Numbering {
    pub fn unary(&mut self, operation: Unary, operand: Value) -> Value {
        use Unary::*;
        if let Some(word) = self.graph.known(operand) {
            return self.constant(operation.evaluate(word));
        }
        match (operation, self.graph.expression(operand)) {
            (Not | FloatNegate, Some(&Expression::Unary(inner, original))) if inner == operation => original,
            (Saturate | FloatAbs | Floor, Some(&Expression::Unary(inner, _))) if inner == operation => operand,
            (FloatAbs, Some(&Expression::Unary(FloatNegate, original))) => self.unary(FloatAbs, original),
            _ => self.add(Expression::Unary(operation, operand), Repeats::InADraw),
        }
    }

    pub fn binary(&mut self, operation: Binary, mut left: Value, mut right: Value) -> Value {
        if let (Some(left), Some(right)) = (self.graph.known(left), self.graph.known(right)) {
            return self.constant(operation.evaluate(left, right));
        }
        // One order lets equal expressions be found, and puts a constant on the right.
        let rank = |value| (self.graph.known(value).is_some(), value);
        if is_commutative(operation) && rank(left) > rank(right) {
            std::mem::swap(&mut left, &mut right);
        }
        let simpler = self.graph.known(right).and_then(|constant| self.with_constant(operation, left, constant));
        let simpler = simpler.or_else(|| self.with_values(operation, left, right));
        simpler.unwrap_or_else(|| self.add(Expression::Binary(operation, left, right), Repeats::InADraw))
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        if let Some(original) = self.operand_of(Unary::Not, condition) {
            return self.select(original, otherwise, then);
        }
        match [condition, then, otherwise].map(|value| self.graph.known(value)) {
            [Some(u32::MAX), ..] => then,
            [Some(0), ..] => otherwise,
            _ if then == otherwise => then,
            [_, _, Some(0)] => self.binary(Binary::And, condition, then),
            [_, Some(u32::MAX), _] => self.binary(Binary::Or, condition, otherwise),
            _ => self.add(Expression::Select { condition, then, otherwise }, Repeats::InADraw),
        }
    }

    /// All ones unless the value is zero.
    pub fn truth(&mut self, value: Value) -> Value {
        self.binary(Binary::NotEqual, value, ZERO)
    }

    pub fn operand_of(&self, operation: Unary, value: Value) -> Option<Value> {
        match *self.graph.expression(value)? {
            Expression::Unary(found, operand) if found == operation => Some(operand),
            _ => None,
        }
    }

    fn binary_with(&mut self, operation: Binary, left: Value, constant: u32) -> Value {
        let right = self.constant(constant);
        self.binary(operation, left, right)
    }

    fn with_constant(&mut self, operation: Binary, left: Value, constant: u32) -> Option<Value> {
        use Binary::*;
        let is_boolean = self.graph[left].is_boolean;
        let (base, addend) = self.split_sum(left);
        Some(match (operation, constant) {
            (FloatMultiply | FloatDivide, ONE) | (FloatAdd, MINUS_ZERO) | (FloatSubtract, 0) => left,
            (Add | Or | Xor | ShiftLeft | UnsignedShiftRight | SignedShiftRight, 0) => left,
            (Multiply | SignedDivide, 1) | (And, u32::MAX) => left,
            (Multiply | And, 0) | (Or, u32::MAX) => self.constant(constant),
            (FloatMultiply, MINUS_ONE) => self.unary(Unary::FloatNegate, left),
            (FloatDivide, _) => self.binary_with(FloatMultiply, left, exact_reciprocal(constant)?),
            (Xor, u32::MAX) => self.unary(Unary::Not, left),
            (NotEqual, 0) | (Equal, u32::MAX) if is_boolean => left,
            (Equal, 0) | (NotEqual, u32::MAX) if is_boolean => self.unary(Unary::Not, left),
            (NotEqual, 0) => self.boolean_behind(left)?,
            (Subtract, _) => self.binary_with(Add, left, constant.wrapping_neg()),
            // Constants move to the outside of an offset, where a load takes them as its displacement.
            (Add, _) if addend != 0 => self.binary_with(Add, base, addend.wrapping_add(constant)),
            (Multiply | ShiftLeft, _) if addend != 0 => {
                let scaled = self.binary_with(operation, base, constant);
                self.binary_with(Add, scaled, operation.evaluate(addend, constant))
            }
            (Multiply, _) if constant.is_power_of_two() => self.binary_with(ShiftLeft, left, constant.ilog2()),
            (UnsignedDivide, _) if constant.is_power_of_two() => {
                self.binary_with(UnsignedShiftRight, left, constant.ilog2())
            }
            (UnsignedRemainder, _) if constant.is_power_of_two() => self.binary_with(And, left, constant - 1),
            _ => return None,
        })
    }

    fn with_values(&mut self, operation: Binary, left: Value, right: Value) -> Option<Value> {
        use Binary::*;
        let negated = [left, right].map(|value| self.operand_of(Unary::FloatNegate, value));
        Some(match (operation, negated) {
            (And | Or, _) if left == right => left,
            (Xor | Subtract | NotEqual, _) if left == right => ZERO,
            (FloatAdd, [_, Some(right)]) => self.binary(FloatSubtract, left, right),
            (FloatAdd, [Some(left), _]) => self.binary(FloatSubtract, right, left),
            (FloatSubtract, [_, Some(right)]) => self.binary(FloatAdd, left, right),
            (FloatMultiply, [Some(left), Some(right)]) => self.binary(FloatMultiply, left, right),
            (FloatMultiply, [Some(left), None]) if self.graph.is_invariant(right) => {
                self.negated_product(left, right)?
            }
            (FloatMultiply, [None, Some(right)]) if self.graph.is_invariant(left) => {
                self.negated_product(right, left)?
            }
            (Add, _) if self.graph.known(right).is_none() => {
                let ((left, first), (right, second)) = (self.split_sum(left), self.split_sum(right));
                if first == 0 && second == 0 {
                    return None;
                }
                let sum = self.binary(Add, left, right);
                self.binary_with(Add, sum, first.wrapping_add(second))
            }
            _ => return None,
        })
    }

    /// Moves a negation to the factor that is computed once for a draw.
    fn negated_product(&mut self, varying: Value, invariant: Value) -> Option<Value> {
        if self.graph.is_invariant(varying) {
            return None;
        }
        let negated = self.unary(Unary::FloatNegate, invariant);
        Some(self.binary(Binary::FloatMultiply, varying, negated))
    }

    /// The boolean that chooses between a constant and zero.
    fn boolean_behind(&self, value: Value) -> Option<Value> {
        let &Expression::Binary(Binary::And, left, right) = self.graph.expression(value)? else { return None };
        (self.graph[left].is_boolean && self.graph.known(right)? != 0).then_some(left)
    }
}

/// Only a power of two has one.
fn exact_reciprocal(bits: u32) -> Option<u32> {
    let reciprocal = f32::from_bits(bits).recip();
    let has_no_fraction = bits.trailing_zeros() >= f32::MANTISSA_DIGITS - 1;
    (has_no_fraction && reciprocal.is_normal()).then(|| reciprocal.to_bits())
}
