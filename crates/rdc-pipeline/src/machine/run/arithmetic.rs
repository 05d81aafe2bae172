//! The loops over lanes that the interpreter inlines.
//!
//! Each result is built whole and then stored. So the compiler need not prove that registers differ, and keeps it in
//! vector registers. The macros repeat a loop for each kind of operand and each operation, which are then constants.
//! A function that takes the operation is no substitute: it is optimised before it is inlined, and goes through memory.

use rdc_shader::ir::{Binary, Unary};

use super::slow::{slow_binary, slow_unary};
use crate::{
    LANES, Lanes, Mask,
    machine::code::{Operand, Register, is_long},
};

/// Runs `$body` with `$name` as a function from a lane to the operand's word.
macro_rules! with_operand {
    ($registers:ident, $scalars:ident, $name:ident, $body:expr) => {
        match $name {
            Operand::Register(register) => {
                let lanes = &$registers[usize::from(register)];
                let $name = move |lane: usize| lanes.0[lane];
                $body
            }
            Operand::Scalar(scalar) => {
                let word = $scalars[usize::from(scalar)];
                let $name = move |_: usize| word;
                $body
            }
        }
    };
}

/// Runs `$body` with `$name` as a constant if it is among those listed, and `$other` if it is not.
macro_rules! with_constant {
    ($name:ident: $kind:ident [$($variant:ident)*], $body:expr, $other:expr) => {
        match $name {
            $($kind::$variant => {
                let $name = $kind::$variant;
                $body
            })*
            _ => $other,
        }
    };
}

/// Sets each lane of a register.
macro_rules! set {
    ($registers:ident[$to:expr], |$lane:ident| $word:expr) => {{
        let mut result = Lanes::ZERO;
        for $lane in 0..LANES {
            result.0[$lane] = $word;
        }
        $registers[usize::from($to)] = result;
    }};
}

pub(super) use set;

/// What an operation costs that is a long series, and one that runs lane by lane.
const SERIES_STEPS: u64 = 8;
pub const LANE_BY_LANE_STEPS: u64 = 48;

/// By the four bits that a mask has for a quad: whether each of its lanes is in it.
const QUAD_TRUTHS: [[u32; 4]; 16] = {
    let mut table = [[0; 4]; 16];
    let mut index = 0;
    while index < 64 {
        let (bits, lane) = (index / 4, index % 4);
        table[bits][lane] = if bits >> lane & 1 != 0 { u32::MAX } else { 0 };
        index += 1;
    }
    table
};

#[inline(always)]
pub fn lanes_from_mask(mask: Mask) -> Lanes {
    let mut lanes = Lanes::ZERO;
    for (index, quad) in lanes.as_chunks_mut().0.iter_mut().enumerate() {
        *quad = QUAD_TRUTHS[(mask >> (4 * index)) as usize % QUAD_TRUTHS.len()];
    }
    lanes
}

#[inline(always)]
pub fn blend(condition: u32, then: u32, otherwise: u32) -> u32 {
    (condition & then) | (!condition & otherwise)
}

#[inline(always)]
pub fn add(left: u32, right: u32) -> u32 {
    Binary::FloatAdd.evaluate(left, right)
}

#[inline(always)]
pub fn subtract(left: u32, right: u32) -> u32 {
    Binary::FloatSubtract.evaluate(left, right)
}

#[inline(always)]
pub fn multiply(left: u32, right: u32) -> u32 {
    Binary::FloatMultiply.evaluate(left, right)
}

#[inline(always)]
pub fn copy(registers: &mut [Lanes], scalars: &[u32], to: Register, from: Operand) {
    if from != Operand::Register(to) {
        with_operand!(registers, scalars, from, set!(registers[to], |lane| from(lane)));
    }
}

#[inline(always)]
pub fn copy_some(registers: &mut [Lanes], scalars: &[u32], to: Register, from: Operand, mask: Mask) {
    let (old, chosen) = (&registers[usize::from(to)], lanes_from_mask(mask));
    with_operand!(registers, scalars, from, set!(registers[to], |lane| blend(chosen[lane], from(lane), old[lane])));
}

#[inline(always)]
pub fn select(registers: &mut [Lanes], scalars: &[u32], to: Register, [condition, then, otherwise]: [Operand; 3]) {
    let condition = match condition {
        Operand::Register(register) => &registers[usize::from(register)],
        Operand::Scalar(scalar) => match scalars[usize::from(scalar)] {
            u32::MAX => return copy(registers, scalars, to, then),
            0 => return copy(registers, scalars, to, otherwise),
            bits => &Lanes::splat(bits),
        },
    };
    with_operand!(registers, scalars, then, {
        with_operand!(registers, scalars, otherwise, {
            set!(registers[to], |lane| blend(condition[lane], then(lane), otherwise(lane)));
        });
    });
}

#[inline(always)]
pub fn apply(
    registers: &mut [Lanes],
    scalars: &[u32],
    to: Register,
    left: Register,
    right: Operand,
    operation: impl Fn(u32, u32) -> u32,
) {
    let left = &registers[usize::from(left)];
    with_operand!(registers, scalars, right, set!(registers[to], |lane| operation(left[lane], right(lane))));
}

#[inline(always)]
pub fn multiply_then(
    registers: &mut [Lanes],
    scalars: &[u32],
    to: Register,
    left: Register,
    [right, other]: [Operand; 2],
    combine: impl Fn(u32, u32) -> u32,
) {
    let left = &registers[usize::from(left)];
    with_operand!(registers, scalars, right, {
        with_operand!(registers, scalars, other, {
            set!(registers[to], |lane| combine(multiply(left[lane], right(lane)), other(lane)));
        });
    });
}

/// Gives the steps that it costs beyond the first, as the next two do.
#[inline(always)]
pub fn unary(registers: &mut [Lanes], operation: Unary, to: Register, from: Register) -> u64 {
    let from = &registers[usize::from(from)];
    with_constant!(
        operation: Unary[
            FloatNegate FloatAbs Saturate Floor Ceil Truncate RoundEven Fract Sqrt InverseSqrt Exp2 Log2 Sin Cos Not
            BitCount BitReverse FloatToSigned FloatToUnsigned SignedToFloat UnsignedToFloat FloatToHalf HalfToFloat
        ],
        {
            set!(registers[to], |lane| operation.evaluate(from[lane]));
            if is_long(operation) { SERIES_STEPS } else { 1 }
        },
        {
            registers[usize::from(to)] = slow_unary(operation, from);
            LANE_BY_LANE_STEPS
        }
    )
}

#[inline(always)]
pub fn binary(
    registers: &mut [Lanes],
    scalars: &[u32],
    operation: Binary,
    to: Register,
    left: Register,
    right: Operand,
) -> u64 {
    let left = &registers[usize::from(left)];
    with_constant!(
        operation: Binary[
            FloatDivide FloatMin FloatMax FloatEqual FloatNotEqual FloatLess FloatLessOrEqual Add Subtract Multiply
            UnsignedMultiplyHigh UnsignedMin UnsignedMax SignedMin SignedMax And Or Xor ShiftLeft UnsignedShiftRight
            SignedShiftRight Equal NotEqual UnsignedLess UnsignedLessOrEqual SignedLess SignedLessOrEqual
        ],
        with_operand!(registers, scalars, right, {
            set!(registers[to], |lane| operation.evaluate(left[lane], right(lane)));
            0
        }),
        {
            let right = with_operand!(registers, scalars, right, Lanes::from_fn(right));
            registers[usize::from(to)] = slow_binary(operation, left, &right);
            LANE_BY_LANE_STEPS
        }
    )
}

#[inline(always)]
pub fn binary_of_scalar(registers: &mut [Lanes], operation: Binary, to: Register, left: u32, right: Register) -> u64 {
    let right = &registers[usize::from(right)];
    with_constant!(
        operation: Binary[
            FloatSubtract FloatDivide FloatMin FloatMax FloatLess FloatLessOrEqual Subtract ShiftLeft UnsignedShiftRight
            SignedShiftRight UnsignedLess UnsignedLessOrEqual SignedLess SignedLessOrEqual
        ],
        {
            set!(registers[to], |lane| operation.evaluate(left, right[lane]));
            0
        },
        {
            registers[usize::from(to)] = slow_binary(operation, &Lanes::splat(left), right);
            LANE_BY_LANE_STEPS
        }
    )
}

/// The change to the lane that is `STEP` further in the quad. `KEPT` is the bit of a lane's place that it depends on.
#[inline(always)]
pub fn derivative<const STEP: usize, const KEPT: usize>(registers: &mut [Lanes], to: Register, from: Register) {
    let from = &registers[usize::from(from)];
    let mut result = Lanes::ZERO;
    for (changes, quad) in result.as_chunks_mut::<4>().0.iter_mut().zip(from.as_chunks::<4>().0) {
        let change = |lane: usize| subtract(quad[lane & KEPT | STEP], quad[lane & KEPT]);
        *changes = [change(0), change(1), change(2), change(3)];
    }
    registers[usize::from(to)] = result;
}
