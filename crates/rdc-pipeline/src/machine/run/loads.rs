//! Loads whose offset or memory can differ by lane. Often neither does, and one read serves for all.

use super::{
    Batch,
    arithmetic::{LANE_BY_LANE_STEPS, blend, lanes_from_mask},
    memory::{Memories, is_common, read},
};
use crate::{
    LANES, Lanes, Mask,
    lanes::vectorised,
    lanes_of,
    machine::code::{Loads, Part},
};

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
        // An inactive lane can hold any offset, and would miss the cache or the buffer.
        let (offsets, chosen) = (&registers[usize::from(loads.base)], lanes_from_mask(*mask));
        let base = Lanes::from_fn(|lane| blend(chosen[lane], offsets[lane], offsets[first]));
        if base.iter().fold(0, |differences, offset| differences | (offset ^ base[first])) == 0 {
            for part in &loads.parts {
                let word = read(bytes, base[first].wrapping_add(part.displacement), loads.bytes);
                registers[usize::from(part.to)] = Lanes::splat(word);
            }
            return parts + 2;
        }
        let mut rest = &loads.parts[..];
        while let Some(part) = rest.first() {
            let is_in_row = |other: &&Part| matches!(other.displacement.wrapping_sub(part.displacement), 0 | 4 | 8 | 12);
            let (row, after) = rest.split_at(rest.iter().take_while(is_in_row).count());
            rest = after;
            if loads.bytes == 4 && row.len() > 1 {
                gather_row(bytes, &base, row, registers);
            } else {
                row.iter().for_each(|part| gather(bytes, &base, part, loads.bytes, registers));
            }
        }
        parts * LANE_BY_LANE_STEPS / 4
    }
}

fn gather(bytes: &[u8], base: &Lanes, part: &Part, size: u8, registers: &mut [Lanes]) {
    let offsets = base.iter().map(|base| base.wrapping_add(part.displacement));
    let lanes = registers[usize::from(part.to)].iter_mut().zip(offsets);
    match size {
        4 => lanes.for_each(|(word, offset)| *word = read(bytes, offset, 4)),
        _ => lanes.for_each(|(word, offset)| *word = read(bytes, offset, size)),
    }
}

/// Reads four words for each lane at once, from the first part on, and deals them out to the parts.
#[inline(always)]
fn gather_row(bytes: &[u8], base: &Lanes, parts: &[Part], registers: &mut [Lanes]) {
    let start = parts[0].displacement;
    let mut rows = [[[0; 4]; 4]; LANES];
    for (row, base) in rows.iter_mut().zip(base.iter()) {
        let offset = base.wrapping_add(start);
        match bytes.get(offset as usize..).and_then(<[u8]>::first_chunk::<16>) {
            Some(found) => row.as_flattened_mut().copy_from_slice(found),
            None => *row = row_at_edge(bytes, offset),
        }
    }
    let mut columns = [Lanes::ZERO; 4];
    for (lane, row) in rows.iter().enumerate() {
        for (column, word) in columns.iter_mut().zip(row) {
            column[lane] = u32::from_le_bytes(*word);
        }
    }
    for part in parts {
        registers[usize::from(part.to)] = columns[part.displacement.wrapping_sub(start) as usize / 4];
    }
}

#[cold]
fn row_at_edge(bytes: &[u8], offset: u32) -> [[u8; 4]; 4] {
    [0, 4, 8, 12].map(|displacement| read(bytes, offset.wrapping_add(displacement), 4).to_le_bytes())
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
