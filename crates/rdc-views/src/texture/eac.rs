//! EAC blocks. `texture2ddecoder` keeps 8 of their 11 bits, and reads the indices in the wrong byte order.

/// The negative half of each row of the specification's table. The other half is each entry's complement.
const MODIFIERS: [[i8; 4]; 16] = [
    [-3, -6, -9, -15],
    [-3, -7, -10, -13],
    [-2, -5, -8, -13],
    [-2, -4, -6, -13],
    [-3, -6, -8, -12],
    [-3, -7, -9, -11],
    [-4, -7, -8, -11],
    [-3, -5, -8, -11],
    [-2, -6, -8, -10],
    [-2, -5, -8, -10],
    [-2, -4, -8, -10],
    [-2, -5, -7, -10],
    [-3, -4, -7, -10],
    [-1, -2, -3, -10],
    [-4, -6, -8, -9],
    [-3, -5, -7, -9],
];

/// Each texel's modifier, row by row. The block has them column by column, from its top bit down.
fn modifiers(block: &[u8]) -> [i32; 16] {
    let indices = block[2..8].iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    std::array::from_fn(|texel| {
        let index = (indices >> (45 - 3 * (texel % 4 * 4 + texel / 4))) as usize & 7;
        let negative = MODIFIERS[usize::from(block[1] & 15)][index % 4];
        i32::from(if index < 4 { negative } else { !negative })
    })
}

pub fn alpha(block: &[u8]) -> [u8; 16] {
    modifiers(block).map(|modifier| (i32::from(block[0]) + modifier * i32::from(block[1] >> 4)).clamp(0, 255) as u8)
}

/// Eleven bits, widened to sixteen.
pub fn channel(block: &[u8], is_signed: bool) -> [u16; 16] {
    let multiplier = (8 * i32::from(block[1] >> 4)).max(1);
    modifiers(block).map(|modifier| {
        if is_signed {
            let value = (8 * i32::from(block[0].cast_signed().max(-127)) + modifier * multiplier).clamp(-1023, 1023);
            (value.signum() * (value.abs() << 5 | value.abs() >> 5)) as u16
        } else {
            let value = (8 * i32::from(block[0]) + 4 + modifier * multiplier).clamp(0, 2047);
            (value << 5 | value >> 6) as u16
        }
    })
}
