//! Sums of products. The interpreter inlines them.

use super::arithmetic::{RUN, add, multiply, set, word};
use crate::{
    LANES, Lanes,
    machine::code::{Register, Scalar},
};

#[inline(always)]
pub fn dot<const TERMS: usize>(registers: &mut [Lanes], to: Register, left: [Register; 4], right: [Register; 4]) {
    set!(registers[to], |lane| {
        sum_of::<TERMS>(|term| multiply(word(registers, left[term], lane), word(registers, right[term], lane)))
    });
}

#[inline(always)]
pub fn scalar_dot<const TERMS: usize>(
    registers: &mut [Lanes],
    scalars: &[u32],
    to: Register,
    left: [Register; 4],
    right: [Scalar; 4],
    addend: Scalar,
) {
    let addend = scalars[usize::from(addend)];
    let mut factors = [0; 4];
    for term in 0..TERMS {
        factors[term] = scalars[usize::from(right[term])];
    }
    set!(registers[to], |lane| {
        add(sum_of::<TERMS>(|term| multiply(word(registers, left[term], lane), factors[term])), addend)
    });
}

#[inline(always)]
fn sum_of<const TERMS: usize>(product: impl Fn(usize) -> u32) -> u32 {
    let two = add(product(0), product(1));
    let three = if TERMS > 2 { add(two, product(2)) } else { two };
    if TERMS > 3 { add(three, product(3)) } else { three }
}
