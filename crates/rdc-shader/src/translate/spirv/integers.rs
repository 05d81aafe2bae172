//! The integer instructions that the library has no function for: carries, extended products and dot products.

use ::spirv::Op;

use super::{
    Translator,
    arithmetic::{Sign, integer},
    types::Type,
};
use crate::{
    Scalar,
    ir::{
        Result,
        library::{Function, Number},
    },
    spirv::binary::{Id, Instruction},
};

impl Translator<'_> {
    /// The low parts, and then the carries, the borrows or the high parts.
    pub fn with_overflow(&mut self, op: Op, of: &Type, operands: Instruction) -> Result<Vec<Number>> {
        let (half, _) = of.part(0)?;
        let low = match op {
            Op::IAddCarry => Function::Add,
            Op::ISubBorrow => Function::Subtract,
            _ => Function::Multiply,
        };
        let mut results = self.apply_to_each((low, Sign::Either, 2), half, operands)?;
        results.extend(self.each(half, operands, 2, &|this, pair| match op {
            Op::IAddCarry => {
                let sum = this.apply(Function::Add, Sign::Unsigned, pair)?;
                this.apply(Function::Less, Sign::Unsigned, &[sum, pair[0]])
            }
            Op::ISubBorrow => this.apply(Function::Less, Sign::Unsigned, pair),
            Op::UMulExtended => this.apply(Function::MultiplyHigh, Sign::Unsigned, pair),
            _ => this.apply(Function::MultiplyHigh, Sign::Signed, pair),
        })?);
        Ok(results)
    }

    pub fn integer_dot(&mut self, op: Op, of: &Type, operands: Instruction) -> Result<Number> {
        let is_signed = !matches!(op, Op::UDot | Op::UDotAccSat);
        let scalar = integer(of.numeric_scalar()?, is_signed);
        let left = self.dot_operand(operands.operand(0), is_signed, scalar)?;
        let right = self.dot_operand(operands.operand(1), matches!(op, Op::SDot | Op::SDotAccSat), scalar)?;
        let mut sum = self.builder.literal(scalar, 0);
        for (left, right) in left.into_iter().zip(right) {
            let product = self.builder.apply(Function::Multiply, &[left, right])?;
            sum = self.builder.apply(Function::Add, &[sum, product])?;
        }
        if op >= Op::SDotAccSat {
            let accumulator = self.number(operands.operand(2))?;
            let accumulator = self.builder.convert(accumulator, scalar);
            sum = self.saturating_add(sum, accumulator, is_signed)?;
        }
        Ok(self.builder.convert(sum, of.numeric_scalar()?))
    }

    /// A scalar is four packed bytes.
    fn dot_operand(&mut self, id: Id, is_signed: bool, to: Scalar) -> Result<Vec<Number>> {
        let numbers = self.numbers(id)?;
        let numbers =
            if numbers.len() == 1 { self.builder.reinterpret(&numbers, Scalar::Uint(1))? } else { numbers.to_vec() };
        let widen = |number| {
            let number = self.with_sign(number, is_signed);
            self.builder.convert(number, to)
        };
        Ok(numbers.into_iter().map(widen).collect())
    }

    /// `right` is first held within what `left` leaves room for.
    fn saturating_add(&mut self, left: Number, right: Number, is_signed: bool) -> Result<Number> {
        let builder = &mut self.builder;
        let highest = u64::MAX >> (64 - 8 * left.scalar.size() + u32::from(is_signed));
        let [zero, lowest, highest] = [0, !highest, highest].map(|bits| builder.literal(left.scalar, bits));
        let [below, above] =
            [builder.apply(Function::Min, &[left, zero])?, builder.apply(Function::Max, &[left, zero])?];
        let least = builder.apply(Function::Subtract, &[if is_signed { lowest } else { zero }, below])?;
        let most = builder.apply(Function::Subtract, &[highest, above])?;
        let right = builder.apply(Function::Clamp, &[right, least, most])?;
        builder.apply(Function::Add, &[left, right])
    }
}
