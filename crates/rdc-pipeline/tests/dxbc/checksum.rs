//! The container's checksum, which rdscope ignores and vkd3d does not: MD5, with padding of its own.

use std::ops::Range;

const PLACE: Range<usize> = 4..20;
const ROTATIONS: [[u32; 4]; 4] = [[7, 12, 17, 22], [5, 9, 14, 20], [4, 11, 16, 23], [6, 10, 15, 21]];

pub fn sign(container: &mut [u8]) {
    let mut message = container[PLACE.end..].to_vec();
    let bits = 8 * message.len() as u32;
    let rest = message.len() % 64;
    message.push(0x80);
    if rest >= 56 {
        message.resize(message.len().next_multiple_of(64), 0);
    }
    let last_block = message.len() / 64 * 64;
    message.splice(last_block..last_block, bits.to_le_bytes());
    message.resize(last_block + 60, 0);
    message.extend((bits >> 2 | 1).to_le_bytes());

    let start = [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476];
    let digest = message.as_chunks().0.iter().fold(start, add_block);
    container[PLACE].copy_from_slice(digest.map(u32::to_le_bytes).as_flattened());
}

fn add_block(state: [u32; 4], block: &[u8; 64]) -> [u32; 4] {
    let mut next = state;
    for step in 0..64 {
        let [a, b, c, d] = next;
        let (mixed, word) = match step / 16 {
            0 => (b & c | !b & d, step),
            1 => (d & b | !d & c, 5 * step + 1),
            2 => (b ^ c ^ d, 3 * step + 5),
            _ => (c ^ (b | !d), 7 * step),
        };
        let word = u32::from_le_bytes(block.as_chunks().0[word % 16]);
        let sine = ((step as f64 + 1.0).sin().abs() * 2_f64.powi(32)) as u32;
        let sum = [mixed, word, sine].into_iter().fold(a, u32::wrapping_add);
        next = [d, b.wrapping_add(sum.rotate_left(ROTATIONS[step / 16][step % 4])), b, c];
    }
    std::array::from_fn(|index| state[index].wrapping_add(next[index]))
}
