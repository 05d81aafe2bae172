//! The functions that integers of every width have.

use super::{Function, Number, Words, boolean, integers::Integers, one_word, select};
use crate::{
    Scalar,
    ir::{Binary, Builder, Unary, Value},
};

const ZERO: Words = [Builder::ZERO; 2];

impl Integers<'_> {
    pub fn apply(&mut self, function: Function, operands: &[Words]) -> Option<Number> {
        if let Some(holds) = self.comparison(function, operands) {
            return Some(boolean(holds));
        }
        if let Some(count) = self.count(function, operands) {
            return Some(Number::new(Scalar::Int(4), count));
        }
        if let Some(words) = self.in_range(function, operands) {
            return Some(Number { scalar: self.scalar, words });
        }
        let words = self.wrapping(function, operands)?;
        Some(self.cut(words))
    }

    fn comparison(&mut self, function: Function, operands: &[Words]) -> Option<Value> {
        Some(match (function, operands) {
            (Function::Equal, &[x, y]) => self.equal(x, y),
            (Function::NotEqual, &[x, y]) => self.not_equal(x, y),
            (Function::Less, &[x, y]) | (Function::Greater, &[y, x]) => self.less(x, y),
            (Function::LessOrEqual, &[x, y]) | (Function::GreaterOrEqual, &[y, x]) => self.less_or_equal(x, y),
            _ => return None,
        })
    }

    fn count(&mut self, function: Function, operands: &[Words]) -> Option<Value> {
        Some(match (function, operands) {
            (Function::BitCount, &[x]) => {
                let unsigned =
                    Integers { builder: self.builder, scalar: Scalar::Uint(self.scalar.size() as u8) }.cut(x);
                let [low, high] = unsigned.words.map(|word| self.builder.unary(Unary::BitCount, word));
                self.builder.binary(Binary::Add, low, high)
            }
            (Function::LowestBit, &[x]) => self.find_bit(Unary::LowestBit, Binary::UnsignedMin, x),
            (Function::HighestBit, &[mut x]) => {
                if self.is_signed() {
                    let sign = self.sign_word(x);
                    x = self.bitwise(Binary::Xor, x, [sign; 2]);
                }
                self.find_bit(Unary::HighestBit, Binary::SignedMax, x)
            }
            _ => return None,
        })
    }

    /// `better` chooses between the places that are found in two words, and passes over -1.
    fn find_bit(&mut self, search: Unary, better: Binary, [low, high]: Words) -> Value {
        let in_low = self.builder.unary(search, low);
        if !self.is_long() {
            return in_low;
        }
        let in_high = self.builder.unary(search, high);
        let in_whole = self.builder.binary_with(Binary::Or, in_high, 32);
        self.builder.binary(better, in_low, in_whole)
    }

    /// The functions whose results always fit the type.
    fn in_range(&mut self, function: Function, operands: &[Words]) -> Option<Words> {
        Some(match (function, operands) {
            (Function::Sign, &[x]) => {
                let low = self.constant(if self.is_signed() { -1 } else { 0 });
                let high = self.constant(1);
                self.clamp(x, low, high)
            }
            (Function::Min, &[x, y]) => self.min(x, y),
            (Function::Max, &[x, y]) => self.max(x, y),
            (Function::Clamp, &[x, low, high]) => self.clamp(x, low, high),
            (Function::And, &[x, y]) => self.bitwise(Binary::And, x, y),
            (Function::Or, &[x, y]) => self.bitwise(Binary::Or, x, y),
            (Function::Xor, &[x, y]) => self.bitwise(Binary::Xor, x, y),
            (Function::ShiftRight, &[x, [count, _]]) => {
                let count = self.shift_count(count);
                self.shift_right(x, count)
            }
            _ => return None,
        })
    }

    fn wrapping(&mut self, function: Function, operands: &[Words]) -> Option<Words> {
        Some(match (function, operands) {
            (Function::Negate, &[x]) => self.subtract(ZERO, x),
            (Function::Not, &[x]) => self.not(x),
            (Function::Abs, &[x]) if self.is_signed() => {
                let negated = self.subtract(ZERO, x);
                self.max(x, negated)
            }
            (Function::Abs, &[x]) => x,
            (Function::BitReverse, &[x]) => self.reverse(x),
            (Function::Add, &[x, y]) => self.add(x, y),
            (Function::Subtract, &[x, y]) => self.subtract(x, y),
            (Function::Multiply, &[x, y]) => self.multiply(x, y),
            (Function::MultiplyHigh, &[x, y]) => self.multiply_high(x, y),
            (Function::Divide, &[x, y]) => self.divide(x, y),
            (Function::Modulo, &[x, y]) if self.is_signed() => self.modulo(x, y),
            (Function::Remainder | Function::Modulo, &[x, y]) => self.remainder(x, y),
            (Function::ShiftLeft, &[x, [count, _]]) => {
                let count = self.shift_count(count);
                self.shift_left(x, count)
            }
            (Function::MultiplyAdd, &[x, y, z]) => {
                let product = self.multiply(x, y);
                self.add(product, z)
            }
            (Function::ExtractBits, &[x, [offset, _], [count, _]]) => self.extract(x, offset, count),
            (Function::InsertBits, &[base, field, [offset, _], [count, _]]) => self.insert(base, field, offset, count),
            _ => return None,
        })
    }

    /// Counts wrap at the width of the type.
    fn shift_count(&mut self, count: Value) -> Value {
        if self.bits() < 32 { self.builder.binary_with(Binary::And, count, self.bits() - 1) } else { count }
    }

    fn reverse(&mut self, x: Words) -> Words {
        let [low, high] = x.map(|word| self.builder.unary(Unary::BitReverse, word));
        match self.bits() {
            32 => one_word(low),
            bits @ ..32 => one_word(self.builder.binary_with(Binary::UnsignedShiftRight, low, 32 - bits)),
            _ => [high, low],
        }
    }

    fn modulo(&mut self, x: Words, y: Words) -> Words {
        let remainder = self.remainder(x, y);
        let differences = self.bitwise(Binary::Xor, remainder, y);
        let signs_differ = self.sign_word(differences);
        let is_left_over = self.not_equal(remainder, ZERO);
        let needs_turning = self.builder.binary(Binary::And, signs_differ, is_left_over);
        let turned = self.add(remainder, y);
        select(self.builder, needs_turning, turned, remainder)
    }

    fn multiply_high(&mut self, x: Words, y: Words) -> Words {
        match self.bits() {
            32 if self.is_signed() => self.bitwise(Binary::SignedMultiplyHigh, x, y),
            32 => self.bitwise(Binary::UnsignedMultiplyHigh, x, y),
            bits @ ..32 => {
                let product = self.multiply(x, y);
                let count = self.builder.constant(bits);
                self.shift_right(product, count)
            }
            _ => self.multiply_high_by_words(x, y),
        }
    }

    /// Long multiplication, with words for digits.
    fn multiply_high_by_words(&mut self, x: Words, y: Words) -> Words {
        let mut partial = |left: Value, right: Value, carried: Value| {
            let product = self.multiply(one_word(left), one_word(right));
            self.add(product, one_word(carried))
        };
        let lowest = partial(x[0], y[0], Builder::ZERO);
        let first_middle = partial(x[1], y[0], lowest[1]);
        let second_middle = partial(x[0], y[1], first_middle[0]);
        let highest = partial(x[1], y[1], first_middle[1]);
        let mut high = self.add(highest, one_word(second_middle[1]));
        // A negative factor was taken as 2⁶⁴ too large.
        for [factor, other] in [[x, y], [y, x]] {
            let is_negative = self.sign_word(factor);
            let excess = select(self.builder, is_negative, other, ZERO);
            high = self.subtract(high, excess);
        }
        high
    }

    /// How many of the working bits a field of `count` leaves over.
    fn spare_bits(&mut self, count: Value) -> Value {
        let all = self.builder.constant(self.working_bits());
        self.builder.binary(Binary::Subtract, all, count)
    }

    fn extract(&mut self, x: Words, offset: Value, count: Value) -> Words {
        let spare = self.spare_bits(count);
        let lowered = self.shift_right(x, offset);
        let raised = self.shift_left(lowered, spare);
        let field = self.shift_right(raised, spare);
        let is_empty = self.builder.binary_with(Binary::Equal, count, 0);
        select(self.builder, is_empty, ZERO, field)
    }

    fn insert(&mut self, base: Words, field: Words, offset: Value, count: Value) -> Words {
        let ones = self.constant(-1);
        let above = self.shift_left(ones, count);
        let low_bits = self.not(above);
        let is_whole = self.builder.binary_with(Binary::Equal, count, self.working_bits());
        let field_bits = select(self.builder, is_whole, ones, low_bits);
        let mask = self.shift_left(field_bits, offset);
        let placed = self.shift_left(field, offset);
        let differences = self.bitwise(Binary::Xor, base, placed);
        let changes = self.bitwise(Binary::And, differences, mask);
        self.bitwise(Binary::Xor, base, changes)
    }
}
