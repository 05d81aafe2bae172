//! The operations on specialisation constants that the lengths of arrays are made with.

use ::spirv::Op;

use super::declarations::Declarations;
use crate::spirv::binary::Instruction;

/// The value of an `OpSpecConstantOp`. `None` unless it is an operation on booleans or 32-bit integers.
pub fn evaluate(declarations: &Declarations, instruction: Instruction) -> Option<u32> {
    let [result_type, _result, opcode, first, second, third] = instruction.operands();
    declarations.scalar(result_type).filter(|scalar| scalar.size() == 4)?;
    let value = |id| u32::try_from(declarations.constant(id)?).ok();
    match Op::from_u32(opcode)? {
        Op::SNegate => Some(value(first)?.wrapping_neg()),
        Op::Not => Some(!value(first)?),
        Op::LogicalNot => Some((value(first)? == 0).into()),
        Op::Select => value(if value(first)? != 0 { second } else { third }),
        op => binary(op, value(first)?, value(second)?),
    }
}

fn binary(op: Op, left: u32, right: u32) -> Option<u32> {
    let signed_left = left.cast_signed();
    let signed_right = right.cast_signed();
    Some(match op {
        Op::IAdd => left.wrapping_add(right),
        Op::ISub => left.wrapping_sub(right),
        Op::IMul => left.wrapping_mul(right),
        Op::UDiv => left.checked_div(right)?,
        Op::UMod => left.checked_rem(right)?,
        Op::SDiv => signed_left.checked_div(signed_right)?.cast_unsigned(),
        Op::SRem => signed_left.checked_rem(signed_right)?.cast_unsigned(),
        Op::SMod if signed_right > 0 => signed_left.rem_euclid(signed_right).cast_unsigned(),
        Op::ShiftLeftLogical => left.checked_shl(right)?,
        Op::ShiftRightLogical => left.checked_shr(right)?,
        Op::ShiftRightArithmetic => signed_left.checked_shr(right)?.cast_unsigned(),
        Op::BitwiseAnd => left & right,
        Op::BitwiseOr => left | right,
        Op::BitwiseXor => left ^ right,
        Op::LogicalAnd => (left != 0 && right != 0).into(),
        Op::LogicalOr => (left != 0 || right != 0).into(),
        Op::IEqual | Op::LogicalEqual => (left == right).into(),
        Op::INotEqual | Op::LogicalNotEqual => (left != right).into(),
        Op::ULessThan => (left < right).into(),
        Op::ULessThanEqual => (left <= right).into(),
        Op::UGreaterThan => (left > right).into(),
        Op::UGreaterThanEqual => (left >= right).into(),
        Op::SLessThan => (signed_left < signed_right).into(),
        Op::SLessThanEqual => (signed_left <= signed_right).into(),
        Op::SGreaterThan => (signed_left > signed_right).into(),
        Op::SGreaterThanEqual => (signed_left >= signed_right).into(),
        _ => return None,
    })
}
