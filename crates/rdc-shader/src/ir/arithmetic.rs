//! The operations on words. What each means is stated once, here: folding and the `cpu` device both call `evaluate`.
//!
//! No case is undefined, and none depends on the machine. Each is free of branches, so that loops over it vectorise.

use super::elementary::{self, ROUNDER};

pub(super) const SIGN: u32 = 1 << 31;
/// The least float that is too large for a signed word.
const SIGNED_END: f32 = 2_147_483_648.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    FloatNegate,
    FloatAbs,
    /// To the range from 0 to 1. NaN becomes 0.
    Saturate,
    Floor,
    Ceil,
    Truncate,
    RoundEven,
    Fract,
    Sqrt,
    InverseSqrt,
    Exp2,
    Log2,
    Sin,
    Cos,
    Not,
    BitCount,
    BitReverse,
    /// The place of the lowest bit that is set, or -1.
    LowestBit,
    /// The place of the highest, or -1.
    HighestBit,
    /// It saturates, and NaN becomes 0.
    FloatToSigned,
    FloatToUnsigned,
    SignedToFloat,
    UnsignedToFloat,
    /// Into the low 16 bits.
    FloatToHalf,
    /// From the low 16 bits.
    HalfToFloat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    FloatAdd,
    FloatSubtract,
    FloatMultiply,
    FloatDivide,
    /// A number wins over NaN.
    FloatMin,
    FloatMax,
    FloatEqual,
    /// The only comparison that is true of NaN.
    FloatNotEqual,
    FloatLess,
    FloatLessOrEqual,
    Add,
    Subtract,
    Multiply,
    UnsignedMultiplyHigh,
    SignedMultiplyHigh,
    /// A quotient or a remainder by zero is all ones, as on D3D.
    UnsignedDivide,
    SignedDivide,
    UnsignedRemainder,
    /// With the sign of the dividend.
    SignedRemainder,
    UnsignedMin,
    UnsignedMax,
    SignedMin,
    SignedMax,
    And,
    Or,
    Xor,
    /// Only the low five bits of a shift count.
    ShiftLeft,
    UnsignedShiftRight,
    SignedShiftRight,
    Equal,
    NotEqual,
    UnsignedLess,
    UnsignedLessOrEqual,
    SignedLess,
    SignedLessOrEqual,
}

#[inline(always)]
pub(super) fn truth(holds: bool) -> u32 {
    u32::from(holds).wrapping_neg()
}

/// The low 32 bits of the whole part of a float that is no further than 2³² from zero. On x86, a cast does not vectorise.
#[inline(always)]
fn whole_part(float: f32) -> u32 {
    let whole = float.trunc();
    let high = whole * (1.0 / 65536.0) + ROUNDER;
    let low = whole - (high - ROUNDER) * 65536.0 + ROUNDER;
    (high.to_bits() << 16).wrapping_add(low.to_bits()).wrapping_sub(ROUNDER.to_bits())
}

impl Unary {
    #[inline(always)]
    pub fn evaluate(self, word: u32) -> u32 {
        let float = f32::from_bits(word);
        match self {
            Self::FloatNegate => word ^ SIGN,
            Self::FloatAbs => word & !SIGN,
            Self::Saturate => {
                let positive = if float > 0.0 { float } else { 0.0 };
                if positive < 1.0 { positive } else { 1.0 }.to_bits()
            }
            Self::Floor => float.floor().to_bits(),
            Self::Ceil => float.ceil().to_bits(),
            Self::Truncate => float.trunc().to_bits(),
            Self::RoundEven => float.round_ties_even().to_bits(),
            Self::Fract => (float - float.floor()).to_bits(),
            Self::Sqrt => float.sqrt().to_bits(),
            Self::InverseSqrt => (1.0 / float.sqrt()).to_bits(),
            Self::Exp2 => elementary::exp2(float).to_bits(),
            Self::Log2 => elementary::log2(float).to_bits(),
            Self::Sin => elementary::sin(float).to_bits(),
            Self::Cos => elementary::cos(float).to_bits(),
            Self::Not => !word,
            Self::BitCount => word.count_ones(),
            Self::BitReverse => word.reverse_bits(),
            Self::LowestBit => word.trailing_zeros() | truth(word == 0),
            Self::HighestBit => 31_u32.wrapping_sub(word.leading_zeros()),
            Self::FloatToSigned => {
                let saturated = float.clamp(-SIGNED_END, SIGNED_END);
                whole_part(saturated).wrapping_add(truth(float >= SIGNED_END)) & truth(!float.is_nan())
            }
            Self::FloatToUnsigned => (whole_part(float) | truth(float >= 2.0 * SIGNED_END)) & truth(float > 0.0),
            Self::SignedToFloat => (word.cast_signed() as f32).to_bits(),
            Self::UnsignedToFloat => (word as f32).to_bits(),
            Self::FloatToHalf => half::f16::from_f32_const(float).to_bits().into(),
            Self::HalfToFloat => half::f16::from_bits(word as u16).to_f32_const().to_bits(),
        }
    }
}

impl Binary {
    #[inline(always)]
    pub fn evaluate(self, left: u32, right: u32) -> u32 {
        let [x, y] = [f32::from_bits(left), f32::from_bits(right)];
        let [i, j] = [left.cast_signed(), right.cast_signed()];
        match self {
            Self::FloatAdd => (x + y).to_bits(),
            Self::FloatSubtract => (x - y).to_bits(),
            Self::FloatMultiply => (x * y).to_bits(),
            Self::FloatDivide => (x / y).to_bits(),
            Self::FloatMin => if (x < y) | y.is_nan() { x } else { y }.to_bits(),
            Self::FloatMax => if (x > y) | y.is_nan() { x } else { y }.to_bits(),
            Self::FloatEqual => truth(x == y),
            Self::FloatNotEqual => truth(x != y),
            Self::FloatLess => truth(x < y),
            Self::FloatLessOrEqual => truth(x <= y),
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::UnsignedMultiplyHigh => ((u64::from(left) * u64::from(right)) >> 32) as u32,
            Self::SignedMultiplyHigh => ((i64::from(i) * i64::from(j)) >> 32) as u32,
            Self::UnsignedDivide => left.checked_div(right).unwrap_or(u32::MAX),
            Self::SignedDivide => if j == 0 { -1 } else { i.wrapping_div(j) }.cast_unsigned(),
            Self::UnsignedRemainder => left.checked_rem(right).unwrap_or(u32::MAX),
            Self::SignedRemainder => if j == 0 { -1 } else { i.wrapping_rem(j) }.cast_unsigned(),
            Self::UnsignedMin => left.min(right),
            Self::UnsignedMax => left.max(right),
            Self::SignedMin => i.min(j).cast_unsigned(),
            Self::SignedMax => i.max(j).cast_unsigned(),
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::ShiftLeft => left.wrapping_shl(right),
            Self::UnsignedShiftRight => left.wrapping_shr(right),
            Self::SignedShiftRight => i.wrapping_shr(right).cast_unsigned(),
            Self::Equal => truth(left == right),
            Self::NotEqual => truth(left != right),
            Self::UnsignedLess => truth(left < right),
            Self::UnsignedLessOrEqual => truth(left <= right),
            Self::SignedLess => truth(i < j),
            Self::SignedLessOrEqual => truth(i <= j),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_become_integers_as_casts_make_them() {
        let edges = (0..512_u32).flat_map(|exponent| [exponent << 23, (exponent << 23).wrapping_sub(1)]);
        for word in (0..=u32::MAX).step_by(40_009).chain(edges) {
            let float = f32::from_bits(word);
            assert_eq!(Unary::FloatToSigned.evaluate(word).cast_signed(), float as i32, "{float}");
            assert_eq!(Unary::FloatToUnsigned.evaluate(word), float as u32, "{float}");
        }
    }
}
