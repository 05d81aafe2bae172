//! Atomic operations on memory and on texels.

use ::spirv::Op;

use super::{Translator, instructions::refusal, items::Item, pointers::Root, types::Type, unsupported, wrong_type};
use crate::{
    ir::{
        Atomic, AtomicOperation, Builder, Expression, Result,
        library::{Function, Number},
    },
    spirv::binary::{Id, Instruction},
};

fn operation(op: Op) -> Option<AtomicOperation> {
    Some(match op {
        Op::AtomicExchange => AtomicOperation::Exchange,
        Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => AtomicOperation::CompareExchange,
        Op::AtomicIAdd | Op::AtomicISub | Op::AtomicIIncrement | Op::AtomicIDecrement => AtomicOperation::Add,
        Op::AtomicSMin => AtomicOperation::SignedMin,
        Op::AtomicUMin => AtomicOperation::UnsignedMin,
        Op::AtomicSMax => AtomicOperation::SignedMax,
        Op::AtomicUMax => AtomicOperation::UnsignedMax,
        Op::AtomicAnd => AtomicOperation::And,
        Op::AtomicOr | Op::AtomicLoad => AtomicOperation::Or,
        Op::AtomicXor => AtomicOperation::Xor,
        Op::AtomicFAddEXT => AtomicOperation::FloatAdd,
        Op::AtomicFMinEXT => AtomicOperation::FloatMin,
        Op::AtomicFMaxEXT => AtomicOperation::FloatMax,
        _ => return None,
    })
}

impl Translator<'_> {
    pub fn atomic(&mut self, op: Op, of: &Type, operands: Instruction) -> Result<Number> {
        let [target, _scope, _semantics, operand, replacement, comparator] = operands.operands();
        let scalar = of.numeric_scalar()?;
        let operation = operation(op).ok_or_else(|| refusal(op as u32))?;
        let mut expected = Number::new(scalar, Builder::ZERO);
        let value = match op {
            Op::AtomicLoad if !matches!(self.item(target)?, Item::TexelPointer(_)) => {
                let pointer = self.pointer(target)?;
                return self.read(&pointer)?.pop().ok_or_else(wrong_type);
            }
            Op::AtomicLoad => expected,
            Op::AtomicIIncrement => self.builder.literal(scalar, 1),
            Op::AtomicIDecrement => self.builder.literal(scalar, u64::MAX),
            Op::AtomicISub => {
                let subtrahend = self.number(operand)?;
                self.builder.apply(Function::Subtract, &[expected, subtrahend])?
            }
            _ if operation == AtomicOperation::CompareExchange => {
                expected = self.number(comparator)?;
                self.number(replacement)?
            }
            _ => self.number(operand)?,
        };
        self.modify(target, operation, value, expected)
    }

    pub fn atomic_store(&mut self, instruction: Instruction) -> Result<()> {
        let [target, _scope, _semantics, value] = instruction.operands();
        let value = self.number(value)?;
        self.modify(target, AtomicOperation::Exchange, value, value).map(drop)
    }

    fn modify(&mut self, target: Id, operation: AtomicOperation, value: Number, expected: Number) -> Result<Number> {
        let scalar = value.scalar;
        if scalar.size() < 4 {
            return Err(unsupported("atomic operations on 16 bits"));
        }
        let is_wide = scalar.size() == 8;
        let atomic = Box::new(Atomic { operation, is_wide, value: value.words, expected: expected.words });
        let expression = if let Item::TexelPointer(texel) = self.item(target)? {
            Expression::TexelAtomic(Box::new(*texel), atomic)
        } else {
            let pointer = self.pointer(target)?;
            let Root::Memory { memory, .. } = pointer.root else { return Err(wrong_type()) };
            Expression::Atomic { memory, offset: self.offset(&pointer), atomic }
        };
        let words = self.builder.values(expression);
        Ok(if is_wide { Number { scalar, words } } else { Number::new(scalar, words[0]) })
    }
}
