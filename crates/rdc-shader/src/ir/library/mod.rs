//! Typed arithmetic, and the functions that the languages share, as methods of the [`Builder`].
#![allow(unused_variables)]

use super::{Builder, Result, Value};
use crate::Scalar;

/// A scalar of any type.
///
/// An integer of 8 or 16 bits is extended to a word, by its sign if it has one. A half is a float that has been rounded
/// to a half's precision. Only 64-bit types use the second word, and otherwise it is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub scalar: Scalar,
    pub words: [Value; 2],
}

impl Number {
    pub fn new(scalar: Scalar, word: Value) -> Self {
        Self { scalar, words: [word, Builder::ZERO] }
    }

    /// Its first word, which is all of it unless it has 64 bits.
    pub fn word(self) -> Value {
        self.words[0]
    }

    /// The one or two words that it has.
    pub fn used_words(&self) -> &[Value] {
        &self.words[..if self.scalar.size() == 8 { 2 } else { 1 }]
    }
}

/// A function of scalars, with GLSL's meaning and order of operands.
///
/// The first operand's type chooses between float, signed, unsigned and logical forms, and is the result's unless that
/// is a bool. Counts, offsets and exponents can be of any integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Negate,
    Not,
    Abs,
    Sign,
    Saturate,
    Floor,
    Ceil,
    Truncate,
    RoundEven,
    Fract,
    Sqrt,
    InverseSqrt,
    Exp,
    Exp2,
    Log,
    Log2,
    Radians,
    Degrees,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    IsNan,
    IsInfinite,
    /// These three give an `Int(4)`. The highest bit of a negative number is its highest zero.
    BitCount,
    LowestBit,
    HighestBit,
    BitReverse,
    /// The two results of `frexp`. The exponent is an `Int(4)`.
    Significand,
    Exponent,

    Add,
    Subtract,
    Multiply,
    MultiplyHigh,
    Divide,
    /// With the sign of the dividend.
    Remainder,
    /// With the sign of the divisor.
    Modulo,
    Min,
    Max,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Equal,
    /// The only comparison that is true of NaN.
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Pow,
    Atan2,
    Step,
    Ldexp,

    Clamp,
    Mix,
    SmoothStep,
    MultiplyAdd,
    ExtractBits,
    InsertBits,
}

/// A function of whole vectors. A scalar is a vector of one, and a matrix is its columns, one after another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorFunction {
    Dot,
    Length,
    Distance,
    Normalise,
    Cross,
    Reflect,
    Refract,
    FaceForward,
    Determinant,
    Inverse,
    Any,
    All,
    Pack(Packed),
    Unpack(Packed),
}

/// Floats in one word, the first lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packed {
    Unorm4x8,
    Snorm4x8,
    Unorm2x16,
    Snorm2x16,
    Half2x16,
}

/// The active invocations of a subgroup whose values are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Among {
    All,
    /// Those up to and with this one.
    Inclusive,
    /// Those before this one.
    Exclusive,
    /// Those in the same run of so many.
    Cluster(u32),
}

impl Builder {
    /// A constant, from the bits that it has in memory. A bool is true unless they are 0.
    pub fn literal(&mut self, scalar: Scalar, bits: u64) -> Number {
        todo!()
    }

    /// A constant of any type that is nearest to `number`.
    pub fn number(&mut self, scalar: Scalar, number: f64) -> Number {
        todo!()
    }

    /// Fails if the number or the types of the operands do not suit the function.
    pub fn apply(&mut self, function: Function, operands: &[Number]) -> Result<Number> {
        todo!()
    }

    pub fn apply_to_vectors(&mut self, function: VectorFunction, operands: &[&[Number]]) -> Result<Vec<Number>> {
        todo!()
    }

    /// The product of two matrices by columns, where `left` has `inner` columns and `right` has as many rows.
    pub fn multiply_matrices(&mut self, left: &[Number], right: &[Number], inner: usize) -> Result<Vec<Number>> {
        todo!()
    }

    pub fn choose(&mut self, condition: Value, then: Number, otherwise: Number) -> Number {
        todo!()
    }

    /// The same value in another type, as GLSL's constructors give it.
    pub fn convert(&mut self, number: Number, to: Scalar) -> Number {
        todo!()
    }

    /// The same bits as numbers of another type. The first is the lowest. It is free between integers of one word.
    pub fn reinterpret(&mut self, numbers: &[Number], to: Scalar) -> Result<Vec<Number>> {
        todo!()
    }

    /// Reads a number as buffers hold it: a half in 16 bits, a bool in 32.
    pub fn load(&mut self, memory: super::Memory, offset: Value, scalar: Scalar) -> Number {
        todo!()
    }

    pub fn store(&mut self, memory: super::Memory, offset: Value, number: Number) {
        todo!()
    }

    /// An input that is a built-in, which is declared at its first use.
    pub fn built_in(&mut self, built_in: super::BuiltIn, component: u32) -> Value {
        todo!()
    }

    /// Combines a number over a subgroup, by `Add`, `Multiply`, `Min`, `Max`, `And`, `Or` or `Xor`.
    pub fn fold_subgroup(&mut self, function: Function, among: Among, number: Number) -> Result<Number> {
        todo!()
    }

    /// A number as another invocation of the subgroup has it.
    pub fn shuffle(&mut self, number: Number, invocation: Value) -> Number {
        todo!()
    }

    /// The lowest active invocation of the subgroup.
    pub fn first_invocation(&mut self) -> Value {
        todo!()
    }

    /// The standard place of a sample, from the corner of a pixel with so many, as floats.
    pub fn sample_position(&mut self, samples: Value, sample: Value) -> [Value; 2] {
        todo!()
    }
}
