//! The instructions that compute words from words.

use super::{
    FLOAT, INT, Translator, UINT, ZERO,
    instruction::{Instruction, components},
    invalid,
};
use crate::{
    Scalar,
    d3d::opcodes::Opcode,
    ir::{Axis, Binary, Builder, Expression, Result, Unary, Value},
    translate::d3d::bits,
};

/// The operands of an instruction that works on each component alone. Its destinations come first.
struct Form {
    destinations: usize,
    sources: usize,
    takes: Scalar,
    gives: Scalar,
}

impl Form {
    fn of(opcode: Opcode) -> Option<Self> {
        use Opcode::*;
        let form = |destinations, sources, takes, gives| Self { destinations, sources, takes, gives };
        Some(match opcode {
            Mov | Exp | Log | Frc | Rcp | Rsq | Sqrt | RoundNe | RoundNi | RoundPi | RoundZ => form(1, 1, FLOAT, FLOAT),
            DerivRtx | DerivRtxCoarse | DerivRtxFine => form(1, 1, FLOAT, FLOAT),
            DerivRty | DerivRtyCoarse | DerivRtyFine => form(1, 1, FLOAT, FLOAT),
            Add | Mul | Div | Min | Max => form(1, 2, FLOAT, FLOAT),
            Mad | MovC => form(1, 3, FLOAT, FLOAT),
            SinCos => form(2, 1, FLOAT, FLOAT),
            SwapC => form(2, 3, FLOAT, FLOAT),
            Eq | Ne | Lt | Ge => form(1, 2, FLOAT, UINT),
            FToI => form(1, 1, FLOAT, INT),
            FToU | F32ToF16 => form(1, 1, FLOAT, UINT),
            IToF | UToF | F16ToF32 => form(1, 1, INT, FLOAT),
            INeg | FirstBitHi | FirstBitLo | FirstBitShi => form(1, 1, INT, INT),
            IAdd | IMin | IMax | IShl | IShr => form(1, 2, INT, INT),
            IMad | IBfe => form(1, 3, INT, INT),
            IMul => form(2, 2, INT, INT),
            Not | BfRev | CountBits | CheckAccessFullyMapped => form(1, 1, INT, UINT),
            And | Or | Xor | UMin | UMax | UShr | IEq | INe | ILt | IGe | ULt | UGe => form(1, 2, INT, UINT),
            UMad | UBfe | Msad => form(1, 3, INT, UINT),
            Bfi => form(1, 4, INT, UINT),
            UMul | UDiv | UAddC | USubB => form(2, 2, INT, UINT),
            _ => return None,
        })
    }
}

impl Translator<'_> {
    pub(super) fn component_wise(&mut self, it: &Instruction) -> Result<()> {
        let form = Form::of(it.opcode).ok_or_else(|| invalid(format!("it has the instruction {:?}", it.opcode)))?;
        it.operand(form.destinations + form.sources - 1)?;
        let (destinations, sources) = it.operands.split_at(form.destinations);

        // Every source is read before any destination is written.
        let mut results = [[ZERO; 4]; 2];
        for component in components(destinations.iter().fold(0, |mask, operand| mask | operand.mask)) {
            let mut words = [ZERO; 4];
            for (word, source) in words.iter_mut().zip(&sources[..form.sources]) {
                *word = self.read(source, component, form.takes)?;
            }
            if form.destinations == 1 {
                results[0][component] = one_result(&mut self.builder, it.opcode, words);
            } else {
                [results[0][component], results[1][component]] = two_results(&mut self.builder, it.opcode, words);
            }
        }
        destinations
            .iter()
            .zip(results)
            .try_for_each(|(operand, words)| self.write_result(it, operand, words, form.gives))
    }

    pub(super) fn dot_product(&mut self, it: &Instruction, length: usize) -> Result<()> {
        let left = self.read_vector(it.operand(1)?, length, FLOAT)?;
        let right = self.read_vector(it.operand(2)?, length, FLOAT)?;
        let mut sum = self.builder.binary(Binary::FloatMultiply, left[0], right[0]);
        for component in 1..length {
            let product = self.builder.binary(Binary::FloatMultiply, left[component], right[component]);
            sum = self.builder.binary(Binary::FloatAdd, sum, product);
        }
        self.finish(it, [sum; 4], FLOAT)
    }

    pub(super) fn low_bits_with_sign(&mut self, word: Value, count: u32) -> Value {
        let count = self.builder.constant(count);
        bits::extract_signed(&mut self.builder, count, ZERO, word)
    }
}

fn unary(opcode: Opcode) -> Option<Unary> {
    Some(match opcode {
        Opcode::Exp => Unary::Exp2,
        Opcode::Log => Unary::Log2,
        Opcode::Frc => Unary::Fract,
        Opcode::Rsq => Unary::InverseSqrt,
        Opcode::Sqrt => Unary::Sqrt,
        Opcode::RoundNe => Unary::RoundEven,
        Opcode::RoundNi => Unary::Floor,
        Opcode::RoundPi => Unary::Ceil,
        Opcode::RoundZ => Unary::Truncate,
        Opcode::FToI => Unary::FloatToSigned,
        Opcode::FToU => Unary::FloatToUnsigned,
        Opcode::IToF => Unary::SignedToFloat,
        Opcode::UToF => Unary::UnsignedToFloat,
        Opcode::F16ToF32 => Unary::HalfToFloat,
        Opcode::Not => Unary::Not,
        Opcode::BfRev => Unary::BitReverse,
        Opcode::CountBits => Unary::BitCount,
        Opcode::FirstBitLo => Unary::LowestBit,
        _ => return None,
    })
}

fn binary(opcode: Opcode) -> Option<Binary> {
    Some(match opcode {
        Opcode::Add => Binary::FloatAdd,
        Opcode::Mul => Binary::FloatMultiply,
        Opcode::Div => Binary::FloatDivide,
        Opcode::Min => Binary::FloatMin,
        Opcode::Max => Binary::FloatMax,
        Opcode::Eq => Binary::FloatEqual,
        Opcode::Ne => Binary::FloatNotEqual,
        Opcode::Lt => Binary::FloatLess,
        Opcode::IAdd => Binary::Add,
        Opcode::IMin => Binary::SignedMin,
        Opcode::IMax => Binary::SignedMax,
        Opcode::UMin => Binary::UnsignedMin,
        Opcode::UMax => Binary::UnsignedMax,
        Opcode::IShl => Binary::ShiftLeft,
        Opcode::IShr => Binary::SignedShiftRight,
        Opcode::UShr => Binary::UnsignedShiftRight,
        Opcode::And => Binary::And,
        Opcode::Or => Binary::Or,
        Opcode::Xor => Binary::Xor,
        Opcode::IEq => Binary::Equal,
        Opcode::INe => Binary::NotEqual,
        Opcode::ILt => Binary::SignedLess,
        Opcode::ULt => Binary::UnsignedLess,
        _ => return None,
    })
}

fn one_result(builder: &mut Builder, opcode: Opcode, [a, b, c, d]: [Value; 4]) -> Value {
    use Opcode::*;
    if let Some(operation) = unary(opcode) {
        return builder.unary(operation, a);
    }
    if let Some(operation) = binary(opcode) {
        return builder.binary(operation, a, b);
    }
    match opcode {
        Ge => builder.binary(Binary::FloatLessOrEqual, b, a),
        IGe => builder.binary(Binary::SignedLessOrEqual, b, a),
        UGe => builder.binary(Binary::UnsignedLessOrEqual, b, a),
        INeg => builder.binary(Binary::Subtract, ZERO, a),
        Rcp => {
            let one = builder.float(1.0);
            builder.binary(Binary::FloatDivide, one, a)
        }
        Mad => {
            let product = builder.binary(Binary::FloatMultiply, a, b);
            builder.binary(Binary::FloatAdd, product, c)
        }
        IMad | UMad => {
            let product = builder.binary(Binary::Multiply, a, b);
            builder.binary(Binary::Add, product, c)
        }
        MovC => {
            let condition = builder.binary(Binary::NotEqual, a, ZERO);
            builder.select(condition, b, c)
        }
        DerivRtx | DerivRtxCoarse | DerivRtxFine => {
            builder.value(Expression::Derivative { axis: Axis::X, is_fine: opcode == DerivRtxFine, value: a })
        }
        DerivRty | DerivRtyCoarse | DerivRtyFine => {
            builder.value(Expression::Derivative { axis: Axis::Y, is_fine: opcode == DerivRtyFine, value: a })
        }
        F32ToF16 => bits::half_towards_zero(builder, a),
        FirstBitHi => bits::first_from_top(builder, a),
        FirstBitShi => bits::first_unlike_sign(builder, a),
        UBfe => bits::extract(builder, a, b, c),
        IBfe => bits::extract_signed(builder, a, b, c),
        Bfi => bits::insert(builder, a, b, c, d),
        Msad => bits::masked_differences(builder, a, b, c),
        // A move, or the check of a status, which is true or false already.
        _ => a,
    }
}

fn two_results(builder: &mut Builder, opcode: Opcode, [a, b, c, _]: [Value; 4]) -> [Value; 2] {
    let mut both = |operations: [Binary; 2]| operations.map(|operation| builder.binary(operation, a, b));
    match opcode {
        Opcode::IMul => both([Binary::SignedMultiplyHigh, Binary::Multiply]),
        Opcode::UMul => both([Binary::UnsignedMultiplyHigh, Binary::Multiply]),
        Opcode::UDiv => both([Binary::UnsignedDivide, Binary::UnsignedRemainder]),
        Opcode::USubB => {
            let [difference, borrows] = both([Binary::Subtract, Binary::UnsignedLess]);
            [difference, builder.binary_with(Binary::And, borrows, 1)]
        }
        Opcode::UAddC => {
            let sum = builder.binary(Binary::Add, a, b);
            let carries = builder.binary(Binary::UnsignedLess, sum, a);
            [sum, builder.binary_with(Binary::And, carries, 1)]
        }
        Opcode::SwapC => {
            let swaps = builder.binary(Binary::NotEqual, a, ZERO);
            [builder.select(swaps, c, b), builder.select(swaps, b, c)]
        }
        _ => [builder.unary(Unary::Sin, a), builder.unary(Unary::Cos, a)],
    }
}
