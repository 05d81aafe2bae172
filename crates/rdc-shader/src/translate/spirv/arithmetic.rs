//! Arithmetic, comparisons and conversions. In SPIR-V the instruction, and not the type, says whether there is a sign.

use ::spirv::Op;

use super::{Translator, instructions::refusal, types::Type, wrong_type};
use crate::{
    Scalar,
    ir::{
        Axis, Binary, Expression, Result, Unary,
        library::{Function, Number, VectorFunction},
    },
    spirv::binary::Instruction,
};

/// How an instruction reads its integers.
#[derive(Clone, Copy)]
pub enum Sign {
    Signed,
    Unsigned,
    /// It makes no difference, so long as they agree.
    Either,
}

/// A function of each component: the library's name for it, its sign and its number of operands.
pub type Componentwise = (Function, Sign, usize);

fn componentwise(op: Op) -> Option<Componentwise> {
    use {self::Sign::*, Function::*};
    Some(match op {
        Op::SNegate | Op::FNegate => (Negate, Signed, 1),
        Op::Not | Op::LogicalNot => (Not, Either, 1),
        Op::IsNan => (IsNan, Either, 1),
        Op::IsInf => (IsInfinite, Either, 1),
        Op::BitReverse => (BitReverse, Either, 1),
        Op::BitCount => (BitCount, Unsigned, 1),
        Op::IAdd | Op::FAdd => (Add, Either, 2),
        Op::ISub | Op::FSub => (Subtract, Either, 2),
        Op::IMul | Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => (Multiply, Either, 2),
        Op::UDiv => (Divide, Unsigned, 2),
        Op::SDiv | Op::FDiv => (Divide, Signed, 2),
        Op::UMod => (Remainder, Unsigned, 2),
        Op::SRem | Op::FRem => (Remainder, Signed, 2),
        Op::SMod | Op::FMod => (Modulo, Signed, 2),
        Op::BitwiseAnd | Op::LogicalAnd => (And, Either, 2),
        Op::BitwiseOr | Op::LogicalOr => (Or, Either, 2),
        Op::BitwiseXor => (Xor, Either, 2),
        Op::ShiftLeftLogical => (ShiftLeft, Either, 2),
        Op::ShiftRightLogical => (ShiftRight, Unsigned, 2),
        Op::ShiftRightArithmetic => (ShiftRight, Signed, 2),
        Op::IEqual | Op::LogicalEqual | Op::FOrdEqual => (Equal, Either, 2),
        Op::INotEqual | Op::LogicalNotEqual | Op::FUnordNotEqual => (NotEqual, Either, 2),
        Op::ULessThan => (Less, Unsigned, 2),
        Op::SLessThan | Op::FOrdLessThan => (Less, Signed, 2),
        Op::ULessThanEqual => (LessOrEqual, Unsigned, 2),
        Op::SLessThanEqual | Op::FOrdLessThanEqual => (LessOrEqual, Signed, 2),
        Op::UGreaterThan => (Greater, Unsigned, 2),
        Op::SGreaterThan | Op::FOrdGreaterThan => (Greater, Signed, 2),
        Op::UGreaterThanEqual => (GreaterOrEqual, Unsigned, 2),
        Op::SGreaterThanEqual | Op::FOrdGreaterThanEqual => (GreaterOrEqual, Signed, 2),
        Op::FmaKHR => (MultiplyAdd, Either, 3),
        Op::BitFieldSExtract => (ExtractBits, Signed, 3),
        Op::BitFieldUExtract => (ExtractBits, Unsigned, 3),
        Op::BitFieldInsert => (InsertBits, Either, 4),
        _ => return None,
    })
}

/// The comparison that is true just where an unordered one is false.
fn opposite(op: Op) -> Option<Op> {
    Some(match op {
        Op::FUnordEqual => Op::FOrdNotEqual,
        Op::FUnordLessThan => Op::FOrdGreaterThanEqual,
        Op::FUnordLessThanEqual => Op::FOrdGreaterThan,
        Op::FUnordGreaterThan => Op::FOrdLessThanEqual,
        Op::FUnordGreaterThanEqual => Op::FOrdLessThan,
        _ => return None,
    })
}

impl Translator<'_> {
    pub fn arithmetic(&mut self, op: Op, of: &Type, operands: Instruction) -> Result<Vec<Number>> {
        if let Some(function) = componentwise(op) {
            return self.apply_to_each(function, of, operands);
        }
        if let Some(opposite) = opposite(op) {
            let results = self.arithmetic(opposite, of, operands)?;
            return results.into_iter().map(|result| self.builder.apply(Function::Not, &[result])).collect();
        }
        let [first, second] = operands.operands();
        match op {
            Op::FOrdNotEqual => self.each(of, operands, 2, &|this, pair| {
                let sides = [this.builder.apply(Function::Less, pair)?, this.builder.apply(Function::Greater, pair)?];
                this.builder.apply(Function::Or, &sides)
            }),
            Op::ConvertSToF | Op::SConvert | Op::FConvert => {
                self.each(of, operands, 1, &|this, it| Ok(this.signed(it[0])))
            }
            Op::ConvertUToF | Op::UConvert | Op::ConvertPtrToU | Op::ConvertUToPtr => {
                self.each(of, operands, 1, &|this, it| Ok(this.with_sign(it[0], false)))
            }
            Op::ConvertFToS | Op::ConvertFToU => {
                let scalar = integer(of.numeric_scalar()?, op == Op::ConvertFToS);
                self.each(of, operands, 1, &|this, it| Ok(this.builder.convert(it[0], scalar)))
            }
            Op::QuantizeToF16 => {
                self.each(of, operands, 1, &|this, it| Ok(this.builder.convert(it[0], Scalar::Float(2))))
            }
            Op::Bitcast => {
                let numbers = self.numbers(first)?;
                self.builder.reinterpret(&numbers, of.numeric_scalar()?)
            }
            Op::Any => self.apply_to_vectors(VectorFunction::Any, operands),
            Op::All => self.apply_to_vectors(VectorFunction::All, operands),
            Op::Dot => self.apply_to_vectors(VectorFunction::Dot, operands),
            Op::VectorTimesMatrix | Op::MatrixTimesVector | Op::MatrixTimesMatrix | Op::OuterProduct => {
                let [left, right] = [self.numbers(first)?, self.numbers(second)?];
                let inner = match op {
                    Op::VectorTimesMatrix => left.len(),
                    Op::MatrixTimesVector => right.len(),
                    Op::MatrixTimesMatrix => right.len() / of.parts().max(1) as usize,
                    _ => 1,
                };
                if left.len().max(right.len()) > 16 {
                    return Err(wrong_type());
                }
                self.builder.multiply_matrices(&left, &right, inner)
            }
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => {
                self.with_overflow(op, of, operands)
            }
            _ if (Op::SDot..=Op::SUDotAccSat).contains(&op) => Ok(vec![self.integer_dot(op, of, operands)?]),
            _ => Err(refusal(op as u32)),
        }
    }

    /// Works out each component of type `of` from those of `count` operands. A scalar operand serves every component.
    pub fn each(
        &mut self,
        of: &Type,
        operands: Instruction,
        count: usize,
        function: &dyn Fn(&mut Self, &[Number]) -> Result<Number>,
    ) -> Result<Vec<Number>> {
        let scalar = of.numeric_scalar()?;
        let lists = (0..count).map(|index| self.numbers(operands.operand(index))).collect::<Result<Vec<_>>>()?;
        let mut components = Vec::with_capacity(count);
        let mut results = Vec::with_capacity(of.numbers as usize);
        for index in 0..of.numbers as usize {
            components.clear();
            for list in &lists {
                components.push(*list.get(index).or(list.first()).ok_or_else(wrong_type)?);
            }
            let result = function(self, &components)?;
            results.push(self.builder.convert(result, scalar));
        }
        Ok(results)
    }

    pub fn apply_to_each(&mut self, what: Componentwise, of: &Type, operands: Instruction) -> Result<Vec<Number>> {
        let (function, sign, count) = what;
        self.each(of, operands, count, &|this, numbers| this.apply(function, sign, numbers))
    }

    pub fn apply(&mut self, function: Function, sign: Sign, numbers: &[Number]) -> Result<Number> {
        let is_signed = match sign {
            Sign::Signed => true,
            Sign::Unsigned => false,
            Sign::Either => matches!(numbers, [Number { scalar: Scalar::Int(_), .. }, ..]),
        };
        if numbers.iter().all(|number| integer(number.scalar, is_signed) == number.scalar) {
            return self.builder.apply(function, numbers);
        }
        let numbers: Vec<_> = numbers.iter().map(|&number| self.with_sign(number, is_signed)).collect();
        self.builder.apply(function, &numbers)
    }

    pub fn apply_to_vectors(&mut self, function: VectorFunction, operands: Instruction) -> Result<Vec<Number>> {
        let vectors = operands.operands_from(0).map(|id| self.numbers(id)).collect::<Result<Vec<_>>>()?;
        self.builder.apply_to_vectors(function, &vectors.iter().map(|vector| &**vector).collect::<Vec<_>>())
    }

    pub fn signed(&mut self, number: Number) -> Number {
        self.with_sign(number, true)
    }

    /// What is no integer stays as it is.
    pub fn with_sign(&mut self, number: Number, is_signed: bool) -> Number {
        self.builder.convert(number, integer(number.scalar, is_signed))
    }

    pub fn derivative(&mut self, op: Op, of: &Type, operands: Instruction) -> Result<Vec<Number>> {
        let is_fine = matches!(op, Op::DPdxFine | Op::DPdyFine | Op::FwidthFine);
        self.each(of, operands, 1, &|this, it| {
            let builder = &mut this.builder;
            let mut along = |axis| builder.value(Expression::Derivative { axis, is_fine, value: it[0].word() });
            let word = match op {
                Op::DPdx | Op::DPdxFine | Op::DPdxCoarse => along(Axis::X),
                Op::DPdy | Op::DPdyFine | Op::DPdyCoarse => along(Axis::Y),
                _ => {
                    let [across, down] = [along(Axis::X), along(Axis::Y)].map(|it| builder.unary(Unary::FloatAbs, it));
                    builder.binary(Binary::FloatAdd, across, down)
                }
            };
            Ok(Number::new(Scalar::Float(4), word))
        })
    }
}

/// An integer type with or without a sign. Any other stays as it is.
pub fn integer(scalar: Scalar, is_signed: bool) -> Scalar {
    match scalar {
        Scalar::Int(bytes) | Scalar::Uint(bytes) if is_signed => Scalar::Int(bytes),
        Scalar::Int(bytes) => Scalar::Uint(bytes),
        _ => scalar,
    }
}
