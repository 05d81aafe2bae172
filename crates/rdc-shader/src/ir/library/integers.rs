//! The steps that functions of integers are made of. A narrow integer is worked on as a word, and cut at the end.

use super::{Number, Words, constant_words, one_word, select};
use crate::{
    Scalar,
    ir::{Binary, Builder, Value, Wide},
};

pub(super) struct Integers<'a> {
    pub builder: &'a mut Builder,
    pub scalar: Scalar,
}

impl Integers<'_> {
    pub fn is_signed(&self) -> bool {
        matches!(self.scalar, Scalar::Int(_))
    }

    pub fn is_long(&self) -> bool {
        self.scalar.size() == 8
    }

    pub fn bits(&self) -> u32 {
        8 * self.scalar.size().clamp(1, 8)
    }

    /// The bits of the words that it is worked on in.
    pub fn working_bits(&self) -> u32 {
        if self.is_long() { 64 } else { 32 }
    }

    pub fn constant(&mut self, number: i64) -> Words {
        let bits = number.cast_unsigned();
        constant_words(self.builder, if self.is_long() { bits } else { bits & u64::from(u32::MAX) })
    }

    /// Keeps the bits that the type has, and extends them.
    pub fn cut(&mut self, [low, high]: Words) -> Number {
        let spare = 32_u32.saturating_sub(self.bits());
        let words = match spare {
            _ if self.is_long() => [low, high],
            0 => one_word(low),
            _ if self.is_signed() => {
                let raised = self.builder.binary_with(Binary::ShiftLeft, low, spare);
                one_word(self.builder.binary_with(Binary::SignedShiftRight, raised, spare))
            }
            _ => one_word(self.builder.binary_with(Binary::And, low, u32::MAX >> spare)),
        };
        Number { scalar: self.scalar, words }
    }

    pub fn binary(&mut self, word: Binary, long: Wide, x: Words, y: Words) -> Words {
        if self.is_long() { self.builder.wide(long, x, y) } else { one_word(self.builder.binary(word, x[0], y[0])) }
    }

    /// An operation on each word alone.
    pub fn bitwise(&mut self, operation: Binary, x: Words, y: Words) -> Words {
        let low = self.builder.binary(operation, x[0], y[0]);
        if self.is_long() { [low, self.builder.binary(operation, x[1], y[1])] } else { one_word(low) }
    }

    pub fn not(&mut self, x: Words) -> Words {
        let ones = self.constant(-1);
        self.bitwise(Binary::Xor, x, ones)
    }

    pub fn add(&mut self, x: Words, y: Words) -> Words {
        self.binary(Binary::Add, Wide::Add, x, y)
    }

    pub fn subtract(&mut self, x: Words, y: Words) -> Words {
        self.binary(Binary::Subtract, Wide::Subtract, x, y)
    }

    pub fn multiply(&mut self, x: Words, y: Words) -> Words {
        self.binary(Binary::Multiply, Wide::Multiply, x, y)
    }

    pub fn divide(&mut self, x: Words, y: Words) -> Words {
        match self.is_signed() {
            true => self.binary(Binary::SignedDivide, Wide::SignedDivide, x, y),
            false => self.binary(Binary::UnsignedDivide, Wide::UnsignedDivide, x, y),
        }
    }

    pub fn remainder(&mut self, x: Words, y: Words) -> Words {
        match self.is_signed() {
            true => self.binary(Binary::SignedRemainder, Wide::SignedRemainder, x, y),
            false => self.binary(Binary::UnsignedRemainder, Wide::UnsignedRemainder, x, y),
        }
    }

    pub fn shift_left(&mut self, x: Words, count: Value) -> Words {
        self.binary(Binary::ShiftLeft, Wide::ShiftLeft, x, one_word(count))
    }

    pub fn shift_right(&mut self, x: Words, count: Value) -> Words {
        match self.is_signed() {
            true => self.binary(Binary::SignedShiftRight, Wide::SignedShiftRight, x, one_word(count)),
            false => self.binary(Binary::UnsignedShiftRight, Wide::UnsignedShiftRight, x, one_word(count)),
        }
    }

    /// All ones if it is negative, and otherwise zero.
    pub fn sign_word(&mut self, x: Words) -> Value {
        match self.is_signed() {
            true => self.builder.binary_with(Binary::SignedShiftRight, x[usize::from(self.is_long())], 31),
            false => Builder::ZERO,
        }
    }

    pub fn equal(&mut self, x: Words, y: Words) -> Value {
        let [low, high] = self.bitwise(Binary::Equal, x, y);
        if self.is_long() { self.builder.binary(Binary::And, low, high) } else { low }
    }

    pub fn not_equal(&mut self, x: Words, y: Words) -> Value {
        let [low, high] = self.bitwise(Binary::NotEqual, x, y);
        if self.is_long() { self.builder.binary(Binary::Or, low, high) } else { low }
    }

    pub fn less(&mut self, x: Words, y: Words) -> Value {
        match self.is_signed() {
            true => self.binary(Binary::SignedLess, Wide::SignedLess, x, y)[0],
            false => self.binary(Binary::UnsignedLess, Wide::UnsignedLess, x, y)[0],
        }
    }

    pub fn less_or_equal(&mut self, x: Words, y: Words) -> Value {
        if self.is_long() {
            let is_greater = self.less(y, x);
            return self.builder.binary_with(Binary::Xor, is_greater, u32::MAX);
        }
        let operation = if self.is_signed() { Binary::SignedLessOrEqual } else { Binary::UnsignedLessOrEqual };
        self.builder.binary(operation, x[0], y[0])
    }

    pub fn min(&mut self, x: Words, y: Words) -> Words {
        if self.is_long() {
            let is_less = self.less(x, y);
            return select(self.builder, is_less, x, y);
        }
        self.bitwise(if self.is_signed() { Binary::SignedMin } else { Binary::UnsignedMin }, x, y)
    }

    pub fn max(&mut self, x: Words, y: Words) -> Words {
        if self.is_long() {
            let is_less = self.less(x, y);
            return select(self.builder, is_less, y, x);
        }
        self.bitwise(if self.is_signed() { Binary::SignedMax } else { Binary::UnsignedMax }, x, y)
    }

    pub fn clamp(&mut self, x: Words, low: Words, high: Words) -> Words {
        let raised = self.max(x, low);
        self.min(raised, high)
    }
}
