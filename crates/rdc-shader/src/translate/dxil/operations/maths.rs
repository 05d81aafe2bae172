//! Operations on numbers alone.

use super::{Call, FLOAT, Translator, UINT, signed, unsigned};
use crate::{
    Scalar,
    ir::{
        Binary, Builder, Result, Unary,
        library::{Function, Number, VectorFunction},
    },
    translate::d3d::bits,
};

/// The operations that are one of the library's functions, on all their arguments.
fn function(name: &str) -> Option<Function> {
    Some(match name {
        "FAbs" => Function::Abs,
        "Saturate" => Function::Saturate,
        "IsNaN" => Function::IsNan,
        "IsInf" => Function::IsInfinite,
        "Cos" => Function::Cos,
        "Sin" => Function::Sin,
        "Tan" => Function::Tan,
        "Acos" => Function::Acos,
        "Asin" => Function::Asin,
        "Atan" => Function::Atan,
        "Hcos" => Function::Cosh,
        "Hsin" => Function::Sinh,
        "Htan" => Function::Tanh,
        "Exp" => Function::Exp2,
        "Log" => Function::Log2,
        "Frc" => Function::Fract,
        "Sqrt" => Function::Sqrt,
        "Rsqrt" => Function::InverseSqrt,
        "Round_ne" => Function::RoundEven,
        "Round_ni" => Function::Floor,
        "Round_pi" => Function::Ceil,
        "Round_z" => Function::Truncate,
        "Bfrev" => Function::BitReverse,
        "Countbits" => Function::BitCount,
        "FirstbitLo" => Function::LowestBit,
        "FMax" | "IMax" | "UMax" => Function::Max,
        "FMin" | "IMin" | "UMin" => Function::Min,
        "FMad" | "Fma" | "IMad" | "UMad" => Function::MultiplyAdd,
        _ => return None,
    })
}

/// Whether an operation takes its integers as signed.
fn is_signed(name: &str) -> bool {
    matches!(name, "IMax" | "IMin" | "IMul" | "Ibfe" | "FirstbitSHi")
}

impl Translator<'_> {
    pub(super) fn maths(&mut self, call: &mut Call) -> Result<Vec<Number>> {
        let builder = &mut self.builder;
        let is_signed = is_signed(call.name);
        let mut arguments = |call: &mut Call| -> Result<Vec<Number>> {
            Ok(call.remaining()?.into_iter().map(|it| if is_signed { signed(builder, it) } else { it }).collect())
        };
        if let Some(function) = function(call.name) {
            let operands = arguments(call)?;
            return Ok(vec![builder.apply(function, &operands)?]);
        }
        match call.name {
            "IMul" | "UMul" => {
                let factors = arguments(call)?;
                [Function::MultiplyHigh, Function::Multiply].map(|it| builder.apply(it, &factors)).into_iter().collect()
            }
            "UDiv" => {
                let operands = call.remaining()?;
                [Function::Divide, Function::Remainder].map(|it| builder.apply(it, &operands)).into_iter().collect()
            }
            "UAddc" | "USubb" => with_carry(builder, call),
            "IsFinite" | "IsNormal" => Ok(vec![classify(builder, call)?]),
            "FirstbitHi" | "FirstbitSHi" => {
                let operands = arguments(call)?;
                leading_bits(builder, &operands)
            }
            "Ibfe" | "Ubfe" | "Bfi" => {
                let operands = arguments(call)?;
                bit_field(builder, operands)
            }
            "Dot2" | "Dot3" | "Dot4" => {
                let operands = call.remaining()?;
                Ok(vec![dot(builder, &operands)?])
            }
            "Dot2AddHalf" | "Dot4AddI8Packed" | "Dot4AddU8Packed" => accumulate_dot(builder, call),
            "Msad" => {
                let [reference, source, sum] = call.words()?;
                Ok(unsigned(&[bits::masked_differences(builder, reference, source, sum)]))
            }
            _ => self.conversion(call),
        }
    }

    fn conversion(&mut self, call: &mut Call) -> Result<Vec<Number>> {
        let builder = &mut self.builder;
        match call.name {
            name if name.starts_with("Bitcast") || matches!(name, "MakeDouble" | "SplitDouble") => {
                builder.reinterpret(&call.remaining()?, call.scalar())
            }
            "LegacyF32ToF16" => Ok(unsigned(&[bits::half_towards_zero(builder, call.word()?)])),
            "LegacyF16ToF32" => Ok(vec![Number::new(FLOAT, builder.unary(Unary::HalfToFloat, call.word()?))]),
            "LegacyDoubleToFloat" | "LegacyDoubleToUInt32" => call.numbers(1),
            "LegacyDoubleToSInt32" => Ok(vec![builder.convert(call.number()?, Scalar::Int(4))]),
            "Unpack4x8" => {
                let byte = call.choice(&[Scalar::Uint(1), Scalar::Int(1)])?;
                builder.reinterpret(&call.numbers(1)?, byte)
            }
            "Pack4x8" => pack(builder, call),
            _ => self.stage_operation(call),
        }
    }
}

fn with_carry(builder: &mut Builder, call: &mut Call) -> Result<Vec<Number>> {
    let [x, y] = call.words()?;
    let is_sum = call.name == "UAddc";
    let result = builder.binary(if is_sum { Binary::Add } else { Binary::Subtract }, x, y);
    let carry = builder.binary(Binary::UnsignedLess, if is_sum { result } else { x }, y);
    Ok(vec![Number::new(UINT, result), Number::new(Scalar::Bool, carry)])
}

fn classify(builder: &mut Builder, call: &mut Call) -> Result<Number> {
    let magnitude = builder.apply(Function::Abs, &call.numbers(1)?)?;
    let infinity = builder.number(magnitude.scalar, f64::INFINITY);
    let is_finite = builder.apply(Function::Less, &[magnitude, infinity])?;
    if call.name == "IsFinite" {
        return Ok(is_finite);
    }
    let least = if magnitude.scalar.size() == 2 { half::f16::MIN_POSITIVE.to_f32_const() } else { f32::MIN_POSITIVE };
    let least = builder.number(magnitude.scalar, least.into());
    let is_large = builder.apply(Function::GreaterOrEqual, &[magnitude, least])?;
    builder.apply(Function::And, &[is_finite, is_large])
}

/// D3D counts from the top.
fn leading_bits(builder: &mut Builder, operands: &[Number]) -> Result<Vec<Number>> {
    let place = builder.apply(Function::HighestBit, operands)?.word();
    let from_top = builder.binary_with(Binary::Xor, place, 8 * operands[0].scalar.size() - 1);
    let is_missing = builder.binary_with(Binary::SignedLess, place, 0);
    Ok(unsigned(&[builder.binary(Binary::Or, from_top, is_missing)]))
}

/// The arguments are those of the library's functions, in reverse. Counts wrap at the width of the type.
fn bit_field(builder: &mut Builder, mut operands: Vec<Number>) -> Result<Vec<Number>> {
    for count in operands.iter_mut().take(2) {
        *count = Number::new(UINT, builder.binary_with(Binary::And, count.word(), 8 * count.scalar.size() - 1));
    }
    operands.reverse();
    let function = if operands.len() == 4 { Function::InsertBits } else { Function::ExtractBits };
    Ok(vec![builder.apply(function, &operands)?])
}

/// The product of the first half of the operands and the second.
fn dot(builder: &mut Builder, operands: &[Number]) -> Result<Number> {
    let (x, y) = operands.split_at(operands.len() / 2);
    Ok(builder.apply_to_vectors(VectorFunction::Dot, &[x, y])?[0])
}

fn accumulate_dot(builder: &mut Builder, call: &mut Call) -> Result<Vec<Number>> {
    let sum = call.number()?;
    let operands = call.remaining()?;
    let narrow = match call.name {
        "Dot4AddI8Packed" => builder.reinterpret(&operands, Scalar::Int(1))?,
        "Dot4AddU8Packed" => builder.reinterpret(&operands, Scalar::Uint(1))?,
        _ => operands,
    };
    let wide: Vec<Number> = narrow.into_iter().map(|number| builder.convert(number, sum.scalar)).collect();
    let product = dot(builder, &wide)?;
    Ok(vec![builder.apply(Function::Add, &[sum, product])?])
}

fn pack(builder: &mut Builder, call: &mut Call) -> Result<Vec<Number>> {
    let range = call.choice(&[None, Some([0.0, 255.0]), Some([-128.0, 127.0])])?;
    let mut bytes = Vec::new();
    for number in call.numbers(4)? {
        let mut number = signed(builder, number);
        if let Some(range) = range {
            let [least, greatest] = range.map(|limit| builder.number(number.scalar, limit));
            number = builder.apply(Function::Clamp, &[number, least, greatest])?;
        }
        bytes.push(builder.convert(number, Scalar::Uint(1)));
    }
    builder.reinterpret(&bytes, UINT)
}
