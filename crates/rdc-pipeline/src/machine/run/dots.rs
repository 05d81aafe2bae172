//! Sums of products. The interpreter inlines them.

use super::arithmetic::{add, multiply, set};
use crate::{
    LANES, Lanes,
    machine::code::{Register, Scalar},
};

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
