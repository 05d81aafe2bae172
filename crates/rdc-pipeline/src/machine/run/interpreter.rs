//! The loop that runs instructions, with the arithmetic and the control flow inline.

use rdc_shader::ir::Axis;

use super::{Batch, Context, Stop, arithmetic::*, arrays, general, memory, remarks, scalars};
use crate::{
    LANES, Lanes, Mask,
    lanes::vectorised,
    machine::{
        code::{Instruction, Operand},
        limits,
    },
    mask_where,
};

vectorised! {
    pub fn interpret(batch: &mut Batch, context: &mut Context) -> Stop {
        let code = &context.bound.program.code;
        let pause_at = context.steps + limits::STEPS_PER_TICK;
        loop {
            let Some(instruction) = run_inline(batch, &code.instructions, &mut context.steps, pause_at) else {
                return Stop::Finished;
            };
            context.steps += match *instruction {
                Instruction::Scalars { start, end } => scalars::run(code, start..end, &mut batch.scalars, context.memories()),
                Instruction::Loads(index) => memory::load(&code.loads[index as usize], batch, context.memories()),
                Instruction::General(index) => general::run(&code.general[index as usize], batch, context),
                Instruction::Remark(index) => remarks::report(&code.remarks[index as usize], batch, context),
                Instruction::Element { to, array, index } => arrays::read(&code.arrays[array as usize], index, to, batch),
                Instruction::SetElement { array, index, from } => {
                    arrays::write(&code.arrays[array as usize], index, from, batch)
                }
                Instruction::Discard => {
                    batch.discard(context.bound.program.needs_quads());
                    if batch.live == 0 {
                        return Stop::Finished;
                    }
                    0
                }
                Instruction::Barrier => return Stop::AtBarrier,
                _ => return Stop::Paused,
            };
        }
    }
}

/// Runs until the program ends, or gives an instruction that needs more than registers, or a `Repeat` after `pause_at`.
#[inline(always)]
fn run_inline<'a>(
    batch: &mut Batch,
    instructions: &'a [Instruction],
    total_steps: &mut u64,
    pause_at: u64,
) -> Option<&'a Instruction> {
    let (registers, scalars, waiting) = (&mut batch.registers[..], &batch.scalars[..], &mut batch.waiting[..]);
    let (mut next, mut mask, mut steps) = (batch.next, batch.mask, *total_steps);
    let stopped_by = loop {
        let Some(instruction) = instructions.get(next) else { break None };
        next += 1;
        steps += 1;
        match *instruction {
            Instruction::Move { to, from } => {
                with_operand!(registers, scalars, from, set!(registers[to], |lane| from(lane)))
            }
            Instruction::MaskedMove { to, from } => {
                let (old, chosen) = (&registers[usize::from(to)], lanes_from_mask(mask));
                with_operand!(
                    registers,
                    scalars,
                    from,
                    set!(registers[to], |lane| blend(chosen[lane], from(lane), old[lane]))
                )
            }
            Instruction::Unary { operation, to, from } => steps += unary(registers, operation, to, from),
            Instruction::Binary { operation, to, left, right } => {
                steps += binary(registers, scalars, operation, to, left, right)
            }
            Instruction::BinaryOfScalar { operation, to, left, right } => {
                steps += binary_of_scalar(registers, operation, to, scalars[usize::from(left)], right);
            }
            Instruction::Add { to, left, right } => {
                let left = &registers[usize::from(left)];
                with_operand!(registers, scalars, right, set!(registers[to], |lane| add(left[lane], right(lane))))
            }
            Instruction::Subtract { to, left, right } => {
                let left = &registers[usize::from(left)];
                with_operand!(registers, scalars, right, set!(registers[to], |lane| subtract(left[lane], right(lane))))
            }
            Instruction::Multiply { to, left, right } => {
                let left = &registers[usize::from(left)];
                with_operand!(registers, scalars, right, set!(registers[to], |lane| multiply(left[lane], right(lane))))
            }
            Instruction::MultiplyAdd { to, left, right, addend } => {
                let left = &registers[usize::from(left)];
                with_operand!(
                    registers,
                    scalars,
                    right,
                    with_operand!(registers, scalars, addend, {
                        set!(registers[to], |lane| add(multiply(left[lane], right(lane)), addend(lane)))
                    })
                )
            }
            Instruction::MultiplySubtract { to, left, right, other, is_reversed } => {
                let left = &registers[usize::from(left)];
                with_operand!(
                    registers,
                    scalars,
                    right,
                    with_operand!(
                        registers,
                        scalars,
                        other,
                        match is_reversed {
                            false =>
                                set!(registers[to], |lane| subtract(multiply(left[lane], right(lane)), other(lane))),
                            true =>
                                set!(registers[to], |lane| subtract(other(lane), multiply(left[lane], right(lane)))),
                        }
                    )
                )
            }
            Instruction::Dot { terms, to, ref left, ref right } => match terms {
                2 => dot::<2>(registers, to, left, right),
                3 => dot::<3>(registers, to, left, right),
                _ => dot::<4>(registers, to, left, right),
            },
            Instruction::ScalarDot { terms, to, ref left, ref right, addend } => match terms {
                2 => scalar_dot::<2>(registers, scalars, to, left, right, addend),
                3 => scalar_dot::<3>(registers, scalars, to, left, right, addend),
                _ => scalar_dot::<4>(registers, scalars, to, left, right, addend),
            },
            Instruction::Select { to, condition, then, otherwise } => {
                with_operand!(
                    registers,
                    scalars,
                    condition,
                    with_operand!(registers, scalars, then, {
                        with_operand!(registers, scalars, otherwise, {
                            set!(registers[to], |lane| blend(condition(lane), then(lane), otherwise(lane)))
                        })
                    })
                )
            }
            Instruction::Derivative { axis, is_fine, to, from } => match (axis, is_fine) {
                (Axis::X, false) => derivative::<1, 0>(registers, to, from),
                (Axis::X, true) => derivative::<1, 2>(registers, to, from),
                (Axis::Y, false) => derivative::<2, 0>(registers, to, from),
                (Axis::Y, true) => derivative::<2, 1>(registers, to, from),
            },

            Instruction::If { condition, is_negated, level, skip } => {
                let holds = match condition {
                    Operand::Scalar(scalar) => Mask::from(scalars[usize::from(scalar)] != 0).wrapping_neg(),
                    Operand::Register(register) => {
                        let lanes = &registers[usize::from(register)];
                        mask_where(|lane| lanes[lane] != 0)
                    }
                };
                let entering = mask & if is_negated { !holds } else { holds };
                if entering == 0 {
                    next = skip as usize;
                } else {
                    waiting[usize::from(level)] = mask & !entering;
                    mask = entering;
                }
            }
            Instruction::Else { level, skip } => {
                std::mem::swap(&mut mask, &mut waiting[usize::from(level)]);
                if mask == 0 {
                    next = skip as usize;
                }
            }
            Instruction::End { level, skip } => {
                mask |= std::mem::take(&mut waiting[usize::from(level)]);
                if mask == 0 {
                    next = skip as usize;
                }
            }
            Instruction::Break { level, skip } => {
                waiting[usize::from(level)] |= std::mem::take(&mut mask);
                next = skip as usize;
            }
            Instruction::Repeat { .. } if mask & !batch.discarded == 0 => mask = 0,
            Instruction::Repeat { start } => {
                next = start as usize;
                if steps > pause_at {
                    break Some(instruction);
                }
            }
            _ => break Some(instruction),
        }
    };
    batch.next = next;
    batch.mask = mask;
    *total_steps = steps;
    stopped_by
}
