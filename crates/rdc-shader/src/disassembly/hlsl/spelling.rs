//! HLSL's operators and functions for the IR's operations.

use super::text::{Kind, Precedence};
use crate::ir::{Binary, Unary};

/// How an operation is written. `Any` stands for integers with or without a sign.
pub struct Spelling {
    pub symbol: &'static str,
    /// `None` for a function.
    pub precedence: Option<Precedence>,
    pub operand: Kind,
    pub result: Kind,
}

const fn function(symbol: &'static str, operand: Kind, result: Kind) -> Spelling {
    Spelling { symbol, precedence: None, operand, result }
}

const fn operator(symbol: &'static str, precedence: Precedence, operand: Kind) -> Spelling {
    let result = if matches!(precedence, Precedence::Comparison) { Kind::Bool } else { operand };
    Spelling { symbol, precedence: Some(precedence), operand, result }
}

pub fn unary(operation: Unary) -> Spelling {
    use Kind::{Float, Int, Uint};
    let of_floats = |symbol| function(symbol, Float, Float);
    match operation {
        Unary::FloatNegate => operator("-", Precedence::Prefix, Float),
        Unary::FloatAbs => of_floats("abs"),
        Unary::Saturate => of_floats("saturate"),
        Unary::Floor => of_floats("floor"),
        Unary::Ceil => of_floats("ceil"),
        Unary::Truncate => of_floats("trunc"),
        Unary::RoundEven => of_floats("round"),
        Unary::Fract => of_floats("frac"),
        Unary::Sqrt => of_floats("sqrt"),
        Unary::InverseSqrt => of_floats("rsqrt"),
        Unary::Exp2 => of_floats("exp2"),
        Unary::Log2 => of_floats("log2"),
        Unary::Sin => of_floats("sin"),
        Unary::Cos => of_floats("cos"),
        Unary::Not => operator("~", Precedence::Prefix, Uint),
        Unary::BitCount => function("countbits", Uint, Uint),
        Unary::BitReverse => function("reversebits", Uint, Uint),
        Unary::LowestBit => function("firstbitlow", Uint, Int),
        Unary::HighestBit => function("firstbithigh", Uint, Int),
        Unary::FloatToSigned => function("int", Float, Int),
        Unary::FloatToUnsigned => function("uint", Float, Uint),
        Unary::SignedToFloat => function("float", Int, Float),
        Unary::UnsignedToFloat => function("float", Uint, Float),
        Unary::FloatToHalf => function("f32tof16", Float, Uint),
        Unary::HalfToFloat => function("f16tof32", Uint, Float),
    }
}

pub fn binary(operation: Binary) -> Spelling {
    use {Kind::*, Precedence::*};
    match operation {
        Binary::FloatAdd => operator("+", Sum, Float),
        Binary::FloatSubtract => operator("-", Sum, Float),
        Binary::FloatMultiply => operator("*", Product, Float),
        Binary::FloatDivide => operator("/", Product, Float),
        Binary::FloatMin => function("min", Float, Float),
        Binary::FloatMax => function("max", Float, Float),
        Binary::FloatEqual => operator("==", Comparison, Float),
        Binary::FloatNotEqual => operator("!=", Comparison, Float),
        Binary::FloatLess => operator("<", Comparison, Float),
        Binary::FloatLessOrEqual => operator("<=", Comparison, Float),
        Binary::Add => operator("+", Sum, Any),
        Binary::Subtract => operator("-", Sum, Any),
        Binary::Multiply => operator("*", Product, Any),
        Binary::UnsignedMultiplyHigh => function("mulhi", Uint, Uint),
        Binary::SignedMultiplyHigh => function("mulhi", Int, Int),
        Binary::UnsignedDivide => operator("/", Product, Uint),
        Binary::SignedDivide => operator("/", Product, Int),
        Binary::UnsignedRemainder => operator("%", Product, Uint),
        Binary::SignedRemainder => operator("%", Product, Int),
        Binary::UnsignedMin => function("min", Uint, Uint),
        Binary::UnsignedMax => function("max", Uint, Uint),
        Binary::SignedMin => function("min", Int, Int),
        Binary::SignedMax => function("max", Int, Int),
        Binary::And => operator("&", Bitwise, Any),
        Binary::Or => operator("|", Bitwise, Any),
        Binary::Xor => operator("^", Bitwise, Any),
        Binary::ShiftLeft => operator("<<", Bitwise, Any),
        Binary::UnsignedShiftRight => operator(">>", Bitwise, Uint),
        Binary::SignedShiftRight => operator(">>", Bitwise, Int),
        Binary::Equal => operator("==", Comparison, Any),
        Binary::NotEqual => operator("!=", Comparison, Any),
        Binary::UnsignedLess => operator("<", Comparison, Uint),
        Binary::UnsignedLessOrEqual => operator("<=", Comparison, Uint),
        Binary::SignedLess => operator("<", Comparison, Int),
        Binary::SignedLessOrEqual => operator("<=", Comparison, Int),
    }
}
