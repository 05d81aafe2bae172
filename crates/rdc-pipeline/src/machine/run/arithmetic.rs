//! The loops over lanes that the interpreter inlines.
//!
//! Each result is built whole and then stored. So the compiler need not prove that registers differ, and keeps it in
//! vector registers. The macros repeat a loop for each kind of operand and each operation, which are then constants.

use rdc_shader::ir::{Binary, Unary};

use crate::{
    LANES, Lanes, Mask,
    machine::code::{Operand, Register, Scalar},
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

pub(super) use {set, with_operand};

/// What an operation costs that is a long series, and one that runs lane by lane.
const SERIES_STEPS: u64 = 8;
pub const LANE_BY_LANE_STEPS: u64 = 48;

#[inline(always)]
pub fn lanes_from_mask(mask: Mask) -> Lanes {
    let mut lanes = Lanes::ZERO;
    for (half, bits) in [mask as u32, (mask >> 32) as u32].into_iter().enumerate() {
        for bit in 0..32 {
            lanes.0[half * 32 + bit] = u32::from(bits & (1 << bit) != 0).wrapping_neg();
        }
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
            use Unary::*;
            if matches!(operation, Exp2 | Log2 | Sin | Cos | InverseSqrt | FloatToHalf | HalfToFloat) { SERIES_STEPS } else { 1 }
        },
        {
            registers[usize::from(to)] = unary_by_lane(operation, from);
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
            registers[usize::from(to)] = binary_by_lane(operation, left, &right);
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
            UnsignedLess UnsignedLessOrEqual SignedLess SignedLessOrEqual
        ],
        {
            set!(registers[to], |lane| operation.evaluate(left, right[lane]));
            0
        },
        {
            registers[usize::from(to)] = binary_by_lane(operation, &Lanes::splat(left), right);
            LANE_BY_LANE_STEPS
        }
    )
}

#[inline(never)]
fn unary_by_lane(operation: Unary, from: &Lanes) -> Lanes {
    Lanes::from_fn(|lane| operation.evaluate(from[lane]))
}

#[inline(never)]
fn binary_by_lane(operation: Binary, left: &Lanes, right: &Lanes) -> Lanes {
    with_constant!(
        operation: Binary[UnsignedDivide SignedDivide UnsignedRemainder SignedRemainder],
        Lanes::from_fn(|lane| operation.evaluate(left[lane], right[lane])),
        Lanes::from_fn(|lane| operation.evaluate(left[lane], right[lane]))
    )
}

#[inline(always)]
pub fn dot<const TERMS: usize>(registers: &mut [Lanes], to: Register, left: &[Register; 4], right: &[Register; 4]) {
    let (left, right) = (factors::<TERMS>(registers, left), factors::<TERMS>(registers, right));
    set!(registers[to], |lane| sum_of::<TERMS>(|term| multiply(left[term][lane], right[term][lane])));
}

#[inline(always)]
pub fn scalar_dot<const TERMS: usize>(
    registers: &mut [Lanes],
    scalars: &[u32],
    to: Register,
    left: &[Register; 4],
    right: &[Scalar; 4],
    addend: Scalar,
) {
    let (left, addend) = (factors::<TERMS>(registers, left), scalars[usize::from(addend)]);
    let mut words = [0; TERMS];
    for term in 0..TERMS {
        words[term] = scalars[usize::from(right[term])];
    }
    set!(registers[to], |lane| add(sum_of::<TERMS>(|term| multiply(left[term][lane], words[term])), addend));
}

#[inline(always)]
fn factors<'a, const TERMS: usize>(registers: &'a [Lanes], indices: &[Register; 4]) -> [&'a Lanes; TERMS] {
    let mut factors = [&Lanes::ZERO; TERMS];
    for term in 0..TERMS {
        factors[term] = &registers[usize::from(indices[term])];
    }
    factors
}

#[inline(always)]
fn sum_of<const TERMS: usize>(product: impl Fn(usize) -> u32) -> u32 {
    let mut sum = product(0);
    for term in 1..TERMS {
        sum = add(sum, product(term));
    }
    sum
}

/// The change to the lane that is `STEP` further in the quad. `KEPT` is the bit of a lane's place that it depends on.
#[inline(always)]
pub fn derivative<const STEP: usize, const KEPT: usize>(registers: &mut [Lanes], to: Register, from: Register) {
    let from = &registers[usize::from(from)];
    set!(registers[to], |lane| {
        let first = lane & (!3 | KEPT);
        subtract(from[first | STEP], from[first])
    });
}
