//! Texels of four 8-bit fractions, which most targets have, in one pass over the lanes.

use super::Field;
use crate::{
    LANES, Lanes,
    texture::vector::{clamp, to_float, to_integer},
    vectorised,
};

/// Where red, green, blue and alpha are in the word.
pub type Shifts = [u32; 4];

/// `None` for any other texel.
pub fn shifts_of(fields: [Option<Field>; 4]) -> Option<Shifts> {
    let shift = |channel: u8| {
        let field = fields[usize::from(channel)]?;
        let is_byte = field.encoding == super::Encoding::Unorm && field.bits == 8 && field.word == 0;
        (is_byte && field.source == channel).then_some(field.shift.into())
    };
    Some([shift(0)?, shift(1)?, shift(2)?, shift(3)?])
}

vectorised! {
    pub fn unpack(shifts: Shifts, words: &Lanes, out: &mut [Lanes; 4]) {
        for (out, shift) in out.iter_mut().zip(shifts) {
            out.set_floats(|lane| to_float(words[lane] >> shift & 0xFF) * (1.0 / 255.0));
        }
    }
}

vectorised! {
    /// Only the `changed` bits of each word are set.
    pub fn pack(shifts: Shifts, values: [&Lanes; 4], changed: u32) -> Lanes {
        let mut words = Lanes::ZERO;
        for lane in 0..LANES {
            let fraction = |channel: usize| clamp(values[channel].float(lane), 0.0, 1.0);
            let byte = |channel: usize| to_integer(fraction(channel) * 255.0) << shifts[channel];
            words[lane] = (byte(0) | byte(1) | byte(2) | byte(3)) & changed;
        }
        words
    }
}
