//! Loads whose offset or memory can differ by lane. Often neither does, and one read serves for all.

use super::{
    Batch,
    arithmetic::LANE_BY_LANE_STEPS,
    memory::{Memories, is_common, read},
};
use crate::{LANES, Lanes, Mask, lanes::vectorised, lanes_of, machine::code::Loads, mask_where};

vectorised! {
    /// Gives the steps that it costs.
    pub fn run(loads: &Loads, batch: &mut Batch, memories: Memories) -> u64 {
        let Batch { registers, scalars, mask, .. } = batch;
        let Some(first) = lanes_of(*mask).next() else { return 0 };
        let parts = loads.parts.len() as u64;
        let bytes = if loads.is_memory_scalar {
            memories.bytes(&loads.memory, |value| scalars[value.0 as usize])
        } else if is_common(&loads.memory, registers, *mask) {
            memories.bytes(&loads.memory, |value| registers[value.0 as usize][first])
        } else {
            load_by_lane(loads, registers, *mask, memories);
            return (parts + 2) * LANE_BY_LANE_STEPS;
        };
        let base = registers[usize::from(loads.base)];
        if mask_where(|lane| base[lane] != base[first]) & *mask == 0 {
            for part in &loads.parts {
                let word = read(bytes, base[first].wrapping_add(part.displacement), loads.bytes);
                registers[usize::from(part.to)] = Lanes::splat(word);
            }
            return parts + 2;
        }
        let are_aligned = loads.bytes == 4 && base.iter().fold(0, |bits, base| bits | base) % 4 == 0;
        for part in &loads.parts {
            let offsets = Lanes::from_fn(|lane| base[lane].wrapping_add(part.displacement));
            let to = &mut registers[usize::from(part.to)];
            if are_aligned && part.displacement % 4 == 0 {
                gather_words(bytes.as_chunks().0, &offsets, to);
            } else {
                *to = Lanes::from_fn(|lane| read(bytes, offsets[lane], loads.bytes));
            }
        }
        parts * LANE_BY_LANE_STEPS / 4
    }
}

/// Clamps each index and then clears the lanes that were out of range, which needs no branch.
#[inline(always)]
fn gather_words(words: &[[u8; 4]], offsets: &Lanes, to: &mut Lanes) {
    let Some(last) = words.len().checked_sub(1) else { return *to = Lanes::ZERO };
    for lane in 0..LANES {
        to[lane] = u32::from_le_bytes(words[(offsets[lane] as usize / 4).min(last)]);
    }
    let last = u32::try_from(last).unwrap_or(u32::MAX);
    for lane in 0..LANES {
        to[lane] &= u32::from(offsets[lane] / 4 <= last).wrapping_neg();
    }
}

fn load_by_lane(loads: &Loads, registers: &mut [Lanes], mask: Mask, memories: Memories) {
    for lane in lanes_of(mask) {
        let bytes = memories.bytes(&loads.memory, |value| registers[value.0 as usize][lane]);
        let base = registers[usize::from(loads.base)][lane];
        for part in &loads.parts {
            registers[usize::from(part.to)][lane] = read(bytes, base.wrapping_add(part.displacement), loads.bytes);
        }
    }
}
