//! The loops over lanes that the interpreter inlines.
//!
//! A result is written a few lanes at a time, each after its operands are read. So the compiler need not prove that
//! registers differ, and keeps nothing on the stack. The macros repeat a loop for each kind of operand and each
//! operation, which are then constants.

use rdc_shader::ir::{Binary, Unary};

use super::slow::{slow_binary, slow_unary};
use crate::{
    LANES, Lanes, Mask,
    machine::code::{Operand, Register, ZERO_REGISTER, is_long},
};

/// Runs `$body` with `$name` as a function from the registers and a lane to the operand's word.
macro_rules! with_operand {
    ($scalars:ident, $name:ident, $body:expr) => {
        match $name {
            Operand::Register(register) => {
                let $name = move |registers: &[Lanes], lane: usize| word(registers, register, lane);
                $body
            }
            Operand::Scalar(scalar) => {
                let word = $scalars[usize::from(scalar)];
                let $name = move |_: &[Lanes], _: usize| word;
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
        for run in 0..LANES / RUN {
            let mut words = [0; RUN];
            for index in 0..RUN {
                let $lane = run * RUN + index;
                words[index] = $word;
            }
            $registers[usize::from($to)].0.as_chunks_mut().0[run] = words;
        }
        // Otherwise the last stores of different loops are merged, and then do not vectorise.
        std::hint::black_box(());
    }};
}

pub(super) use set;

/// The lanes that are written at once: whole quads, and one vector.
pub const RUN: usize = if cfg!(target_arch = "x86_64") { 8 } else { 4 };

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
pub fn word(registers: &[Lanes], register: Register, lane: usize) -> u32 {
    registers[usize::from(register)].0[lane]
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
    match from {
        Operand::Register(from) if from == to => {}
        Operand::Register(from) => set!(registers[to], |lane| word(registers, from, lane)),
        // For wasm, plain stores of one word are not vectorised.
        Operand::Scalar(from) => {
            let bits = scalars[usize::from(from)];
            set!(registers[to], |lane| word(registers, ZERO_REGISTER, lane) | bits);
        }
    }
}

#[inline(always)]
pub fn copy_some(registers: &mut [Lanes], scalars: &[u32], to: Register, from: Operand, mask: Mask) {
    let chosen = lanes_from_mask(mask);
    with_operand!(scalars, from, {
        set!(registers[to], |lane| blend(chosen[lane], from(registers, lane), word(registers, to, lane)));
    });
}

#[inline(always)]
pub fn select(registers: &mut [Lanes], scalars: &[u32], to: Register, [condition, then, otherwise]: [Operand; 3]) {
    if let Operand::Scalar(scalar) = condition
        && let bits @ (0 | u32::MAX) = scalars[usize::from(scalar)]
    {
        return copy(registers, scalars, to, if bits == 0 { otherwise } else { then });
    }
    with_operand!(scalars, condition, {
        with_operand!(scalars, then, {
            with_operand!(scalars, otherwise, {
                set!(registers[to], |lane| {
                    blend(condition(registers, lane), then(registers, lane), otherwise(registers, lane))
                });
            });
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
    with_operand!(
        scalars,
        right,
        set!(registers[to], |lane| operation(word(registers, left, lane), right(registers, lane)))
    );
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
    with_operand!(scalars, right, {
        with_operand!(scalars, other, {
            set!(registers[to], |lane| combine(
                multiply(word(registers, left, lane), right(registers, lane)),
                other(registers, lane)
            ));
        });
    });
}

/// Gives the steps that it costs beyond the first, as the next two do.
#[inline(always)]
pub fn unary(registers: &mut [Lanes], operation: Unary, to: Register, from: Register) -> u64 {
    with_constant!(
        operation: Unary[
            FloatNegate FloatAbs Saturate Floor Ceil Truncate RoundEven Fract Sqrt InverseSqrt Exp2 Log2 Sin Cos Not
            BitCount BitReverse FloatToSigned FloatToUnsigned SignedToFloat UnsignedToFloat FloatToHalf HalfToFloat
        ],
        {
            set!(registers[to], |lane| operation.evaluate(word(registers, from, lane)));
            if is_long(operation) { SERIES_STEPS } else { 1 }
        },
        {
            registers[usize::from(to)] = slow_unary(operation, &registers[usize::from(from)]);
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
    with_constant!(
        operation: Binary[
            FloatDivide FloatMin FloatMax FloatEqual FloatNotEqual FloatLess FloatLessOrEqual Add Subtract Multiply
            UnsignedMultiplyHigh UnsignedMin UnsignedMax SignedMin SignedMax And Or Xor ShiftLeft UnsignedShiftRight
            SignedShiftRight Equal NotEqual UnsignedLess UnsignedLessOrEqual SignedLess SignedLessOrEqual
        ],
        with_operand!(scalars, right, {
            set!(registers[to], |lane| operation.evaluate(word(registers, left, lane), right(registers, lane)));
            0
        }),
        {
            let right = with_operand!(scalars, right, Lanes::from_fn(|lane| right(registers, lane)));
            registers[usize::from(to)] = slow_binary(operation, &registers[usize::from(left)], &right);
            LANE_BY_LANE_STEPS
        }
    )
}

#[inline(always)]
pub fn binary_of_scalar(registers: &mut [Lanes], operation: Binary, to: Register, left: u32, right: Register) -> u64 {
    with_constant!(
        operation: Binary[
            FloatSubtract FloatDivide FloatMin FloatMax FloatLess FloatLessOrEqual Subtract ShiftLeft UnsignedShiftRight
            SignedShiftRight UnsignedLess UnsignedLessOrEqual SignedLess SignedLessOrEqual
        ],
        {
            set!(registers[to], |lane| operation.evaluate(left, word(registers, right, lane)));
            0
        },
        {
            registers[usize::from(to)] = slow_binary(operation, &Lanes::splat(left), &registers[usize::from(right)]);
            LANE_BY_LANE_STEPS
        }
    )
}

/// The change to the lane that is `STEP` further in the quad. `KEPT` is the bit of a lane's place that it depends on.
#[inline(always)]
pub fn derivative<const STEP: usize, const KEPT: usize>(registers: &mut [Lanes], to: Register, from: Register) {
    set!(registers[to], |lane| {
        let first = lane & (!3 | KEPT);
        subtract(word(registers, from, first | STEP), word(registers, from, first))
    });
}
