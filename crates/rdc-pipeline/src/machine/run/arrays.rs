//! Reads and writes the arrays of each invocation. Both give the steps that they cost.

use super::{
    Batch,
    arithmetic::{LANE_BY_LANE_STEPS, blend, lanes_from_mask},
    memory::like_first,
};
use crate::{
    Lanes,
    lanes::vectorised,
    lanes_of,
    machine::code::{ArrayLayout, Operand, Register},
};

enum Indices<'a> {
    Common(usize),
    ByLane(&'a Lanes),
}

fn indices<'a>(index: Operand, registers: &'a [Lanes], scalars: &[u32], mask: crate::Mask) -> Indices<'a> {
    match index {
        Operand::Scalar(scalar) => Indices::Common(scalars[usize::from(scalar)] as usize),
        Operand::Register(register) => {
            let lanes = &registers[usize::from(register)];
            match lanes_of(mask).next() {
                Some(first) if like_first(lanes, mask) == mask => Indices::Common(lanes[first] as usize),
                _ => Indices::ByLane(lanes),
            }
        }
    }
}

vectorised! {
    pub fn read(layout: &ArrayLayout, index: Operand, to: Register, batch: &mut Batch) -> u64 {
        let indices = indices(index, &batch.registers, &batch.scalars, batch.mask);
        let steps = if matches!(indices, Indices::Common(_)) { 2 } else { LANE_BY_LANE_STEPS / 2 };
        batch.registers[usize::from(to)] = match (layout, indices) {
            (ArrayLayout::Constant(table), Indices::Common(index)) => Lanes::splat(table.get(index).copied().unwrap_or(0)),
            (ArrayLayout::Constant(table), Indices::ByLane(indices)) => {
                Lanes::from_fn(|lane| table.get(indices[lane] as usize).copied().unwrap_or(0))
            }
            (ArrayLayout::Private(words), Indices::Common(index)) => {
                *batch.arrays[words.clone()].get(index).unwrap_or(&Lanes::ZERO)
            }
            (ArrayLayout::Private(words), Indices::ByLane(indices)) => {
                let array = &batch.arrays[words.clone()];
                Lanes::from_fn(|lane| array.get(indices[lane] as usize).map_or(0, |element| element[lane]))
            }
        };
        steps
    }
}

vectorised! {
    pub fn write(layout: &ArrayLayout, index: Operand, from: Register, batch: &mut Batch) -> u64 {
        let ArrayLayout::Private(words) = layout else { return 0 };
        let (array, from) = (&mut batch.arrays[words.clone()], &batch.registers[usize::from(from)]);
        match indices(index, &batch.registers, &batch.scalars, batch.mask) {
            Indices::Common(index) => {
                if let Some(element) = array.get_mut(index) {
                    let chosen = lanes_from_mask(batch.mask);
                    *element = Lanes::from_fn(|lane| blend(chosen[lane], from[lane], element[lane]));
                }
                3
            }
            Indices::ByLane(indices) => {
                for lane in lanes_of(batch.mask) {
                    if let Some(element) = array.get_mut(indices[lane] as usize) {
                        element[lane] = from[lane];
                    }
                }
                LANE_BY_LANE_STEPS / 2
            }
        }
    }
}
