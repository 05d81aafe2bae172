//! Typed arithmetic, and the functions that the languages share, as methods of the [`Builder`].
//!
//! Each function is written once for all widths, over the few steps that `floats` and `integers` have for each width.

mod conversion;
mod float_functions;
mod floats;
mod integer_functions;
mod integers;
mod invocations;
mod storage;
#[cfg(test)]
mod tests;
mod transcendental;
mod vectors;

pub use self::invocations::SAMPLE_POSITIONS;
use self::{floats::Floats, integers::Integers};
use super::{Binary, Builder, Error, Result, Unary, Value};
use crate::Scalar;

/// The words of a [`Number`] whose type is known.
type Words = [Value; 2];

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
    /// Those before this one that have a bit in a mask. All that share a mask have the same one.
    ExclusiveIn(Value),
}

impl Function {
    /// How many operands it takes that are of one type. The rest are counts, offsets and exponents.
    fn like_operands(self) -> usize {
        match self {
            Self::ShiftLeft | Self::ShiftRight | Self::Ldexp | Self::ExtractBits => 1,
            Self::InsertBits => 2,
            _ => usize::MAX,
        }
    }
}

impl Builder {
    /// Fails if the number or the types of the operands do not suit the function.
    ///
    /// Integers of one size can differ in their signs. A `Mix` by a bool chooses, whatever the type.
    pub fn apply(&mut self, function: Function, operands: &[Number]) -> Result<Number> {
        let result = match (function, operands) {
            (Function::Mix, &[otherwise, then, Number { scalar: Scalar::Bool, words }]) => {
                Some(self.choose(words[0], then, otherwise))
            }
            _ => apply(self, function, operands),
        };
        result.ok_or_else(|| {
            let types: Vec<Scalar> = operands.iter().map(|operand| operand.scalar).collect();
            Error::Invalid(format!("it applies {function:?} to {types:?}"))
        })
    }

    pub fn choose(&mut self, condition: Value, then: Number, otherwise: Number) -> Number {
        Number { scalar: then.scalar, words: select(self, condition, then.words, otherwise.words) }
    }
}

fn apply(builder: &mut Builder, function: Function, operands: &[Number]) -> Option<Number> {
    let scalar = operands.first()?.scalar;
    let mut words = [[Builder::ZERO; 2]; 4];
    let words = words.get_mut(..operands.len())?;
    for (index, &operand) in operands.iter().enumerate() {
        let is_like = index < function.like_operands();
        let differs_in_sign =
            is_integer(scalar) && is_integer(operand.scalar) && operand.scalar.size() == scalar.size();
        words[index] = match is_like {
            true if operand.scalar == scalar || differs_in_sign => builder.convert(operand, scalar).words,
            false if is_integer(operand.scalar) => one_word(operand.word()),
            _ => return None,
        };
    }
    match scalar {
        Scalar::Bool => logical(builder, function, words).map(boolean),
        Scalar::Float(_) => Floats { builder, scalar }.apply(function, words),
        _ => Integers { builder, scalar }.apply(function, words),
    }
}

fn logical(builder: &mut Builder, function: Function, operands: &[Words]) -> Option<Value> {
    Some(match (function, operands) {
        (Function::Not, &[[x, _]]) => builder.unary(Unary::Not, x),
        (Function::And, &[[x, _], [y, _]]) => builder.binary(Binary::And, x, y),
        (Function::Or, &[[x, _], [y, _]]) => builder.binary(Binary::Or, x, y),
        (Function::Xor | Function::NotEqual, &[[x, _], [y, _]]) => builder.binary(Binary::Xor, x, y),
        (Function::Equal, &[[x, _], [y, _]]) => builder.binary(Binary::Equal, x, y),
        _ => return None,
    })
}

fn is_integer(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::Int(_) | Scalar::Uint(_) | Scalar::Address)
}

fn boolean(word: Value) -> Number {
    Number::new(Scalar::Bool, word)
}

fn one_word(word: Value) -> Words {
    [word, Builder::ZERO]
}

fn constant_words(builder: &mut Builder, bits: u64) -> Words {
    [builder.constant(bits as u32), builder.constant((bits >> 32) as u32)]
}

fn select(builder: &mut Builder, condition: Value, then: Words, otherwise: Words) -> Words {
    [0, 1].map(|index| builder.select(condition, then[index], otherwise[index]))
}
