//! The operations on 64 bits. Those that work on each word alone, such as `and`, need none.

use super::arithmetic::truth;

/// Each is like its namesake on words. One with a single operand ignores its second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wide {
    FloatAdd,
    FloatSubtract,
    FloatMultiply,
    FloatDivide,
    FloatMin,
    FloatMax,
    FloatEqual,
    FloatLess,
    FloatLessOrEqual,
    Floor,
    Ceil,
    Truncate,
    RoundEven,
    Sqrt,
    Add,
    Subtract,
    Multiply,
    UnsignedDivide,
    SignedDivide,
    UnsignedRemainder,
    SignedRemainder,
    ShiftLeft,
    UnsignedShiftRight,
    SignedShiftRight,
    UnsignedLess,
    SignedLess,
    FloatToDouble,
    DoubleToFloat,
    DoubleToSigned,
    DoubleToUnsigned,
    SignedToDouble,
    UnsignedToDouble,
}

impl Wide {
    #[inline]
    pub fn evaluate(self, left: u64, right: u64) -> u64 {
        let [x, y] = [f64::from_bits(left), f64::from_bits(right)];
        let [i, j] = [left.cast_signed(), right.cast_signed()];
        match self {
            Self::FloatAdd => (x + y).to_bits(),
            Self::FloatSubtract => (x - y).to_bits(),
            Self::FloatMultiply => (x * y).to_bits(),
            Self::FloatDivide => (x / y).to_bits(),
            Self::FloatMin => {
                if x < y || y.is_nan() {
                    left
                } else {
                    right
                }
            }
            Self::FloatMax => {
                if x > y || y.is_nan() {
                    left
                } else {
                    right
                }
            }
            Self::FloatEqual => truth(x == y).into(),
            Self::FloatLess => truth(x < y).into(),
            Self::FloatLessOrEqual => truth(x <= y).into(),
            Self::Floor => x.floor().to_bits(),
            Self::Ceil => x.ceil().to_bits(),
            Self::Truncate => x.trunc().to_bits(),
            Self::RoundEven => x.round_ties_even().to_bits(),
            Self::Sqrt => x.sqrt().to_bits(),
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::UnsignedDivide => left.checked_div(right).unwrap_or(u64::MAX),
            Self::SignedDivide => if j == 0 { -1 } else { i.wrapping_div(j) }.cast_unsigned(),
            Self::UnsignedRemainder => left.checked_rem(right).unwrap_or(u64::MAX),
            Self::SignedRemainder => if j == 0 { -1 } else { i.wrapping_rem(j) }.cast_unsigned(),
            Self::ShiftLeft => left.wrapping_shl(right as u32),
            Self::UnsignedShiftRight => left.wrapping_shr(right as u32),
            Self::SignedShiftRight => i.wrapping_shr(right as u32).cast_unsigned(),
            Self::UnsignedLess => truth(left < right).into(),
            Self::SignedLess => truth(i < j).into(),
            Self::FloatToDouble => f64::from(f32::from_bits(left as u32)).to_bits(),
            Self::DoubleToFloat => (x as f32).to_bits().into(),
            Self::DoubleToSigned => (x as i64).cast_unsigned(),
            Self::DoubleToUnsigned => x as u64,
            Self::SignedToDouble => (i as f64).to_bits(),
            Self::UnsignedToDouble => (left as f64).to_bits(),
        }
    }
}
