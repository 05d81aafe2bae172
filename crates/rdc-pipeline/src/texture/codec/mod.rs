//! Between the bytes of a plain format and a shader's words.

mod bytes;
mod field;
mod floats;
#[cfg(test)]
mod tests;
mod words;

use rdc_core::format::{Channel, Format, Layout};

pub(super) use self::{
    field::{Encoding, Field, unpack},
    words::{NOWHERE, word_at},
};
use super::vector::{ONE, mask_where, sign_of};
use crate::{Error, Lanes, Mask, Result, vectorised};

const ALPHA: usize = 3;

/// Turns the texels or vertex attributes of a plain format into a shader's words, and back.
///
/// Depth is red. Stencil is green beside a depth, and red alone.
#[derive(Clone, Debug)]
pub struct Codec {
    pub format: Format,
    /// For red, green, blue and alpha.
    pub(super) fields: [Option<Field>; 4],
    pub(super) texel_bytes: u32,
    pub(super) is_integer: bool,
    /// How many words a texel has, if each is just what a shader reads. Otherwise 0.
    whole_words: u8,
    /// Its channels have 64 bits.
    is_wide: bool,
    /// If it has four 8-bit fractions.
    byte_shifts: Option<bytes::Shifts>,
    /// The format has bits that the codec must leave as they are.
    is_partial: bool,
}

impl Codec {
    /// It is cheap.
    pub fn new(format: Format) -> Result<Self> {
        let unsupported = || Error::Unsupported(format!("single texels of {format}"));
        let Layout::Plain(stored) = format.layout else { return Err(unsupported()) };
        let mut fields = [None; 4];
        let mut is_wide = false;
        for field in stored.iter() {
            let channels = match field.channel {
                Channel::Stencil if format.has_depth() => 1..2,
                Channel::Red | Channel::Depth | Channel::Stencil => 0..1,
                Channel::Green => 1..2,
                Channel::Blue => 2..3,
                Channel::Alpha => 3..4,
                Channel::Luminance => 0..3,
                Channel::Intensity => 0..4,
                _ => continue,
            };
            let narrowed = Field::new(field, format.numeric, channels.start as u8).ok_or_else(unsupported)?;
            fields[channels].fill(Some(narrowed));
            is_wide |= field.bits > 32;
        }
        let is_whole = |field: &&Field| field.is_whole_word() && field.word == field.source;
        let count = fields.iter().flatten().filter(is_whole).count();
        let whole_words = if stored.bytes() as usize == 4 * count { count as u8 } else { 0 };
        let is_integer = format.is_integer();
        Ok(Self {
            format,
            fields,
            texel_bytes: stored.bytes(),
            is_integer,
            whole_words,
            is_wide,
            byte_shifts: bytes::shifts_of(fields),
            is_partial: false,
        })
    }

    /// For the depth or the stencil of a format, as red.
    pub(crate) fn of_aspect(format: Format, aspect: Channel) -> Result<Self> {
        let whole = Self::new(format)?;
        let field = whole.fields[usize::from(aspect == Channel::Stencil && format.has_depth())];
        let fields = [field.map(|field| Field { source: 0, ..field }), None, None, None];
        Ok(Self { fields, is_partial: format.has_depth() && format.has_stencil(), ..whole })
    }

    /// Whether each byte of a texel is a fraction on its own, or is unused.
    pub(crate) fn has_linear_bytes(&self) -> bool {
        self.fields.iter().flatten().all(|field| field.encoding == Encoding::Unorm && field.bits == 8)
    }

    /// A shader's 1.
    pub(super) fn one(&self) -> u32 {
        if self.is_integer { 1 } else { ONE }
    }

    /// What a channel reads as if the format lacks it.
    pub(super) fn missing(&self, channel: usize) -> u32 {
        if channel == ALPHA { self.one() } else { 0 }
    }

    /// Reads each lane at its offset in bytes. sRGB becomes linear, missing channels are 0, 0, 0 and 1, and a texel that
    /// is out of range has zeros in those that it has. 64-bit channels are narrowed.
    pub fn decode(&self, bytes: &[u8], offsets: &Lanes, mask: Mask, out: &mut [Lanes; 4]) {
        if self.whole_words > 0 {
            (self.whole_words.into()..4).for_each(|channel| out[channel] = Lanes::splat(self.missing(channel)));
            return words::gather_whole(bytes, self.whole_words, offsets, mask, out);
        }
        let mask = mask & self.in_range(bytes, offsets);
        let gather = |word: u8, words: &mut Lanes| {
            words::gather(bytes.get(4 * usize::from(word)..).unwrap_or_default(), offsets, mask, words);
        };
        let mut words = Lanes::ZERO;
        if let Some(shifts) = self.byte_shifts {
            gather(0, &mut words);
            return bytes::unpack(shifts, &words, out);
        }
        let mut gathered = None;
        for (channel, out) in out.iter_mut().enumerate() {
            let Some(field) = self.fields[channel] else {
                *out = Lanes::splat(self.missing(channel));
                continue;
            };
            if gathered.replace(field.word) != Some(field.word) {
                gather(field.word, &mut words);
            }
            unpack(field, &words, out);
            if field.encoding == Encoding::Double {
                let low = *out;
                gather(field.word + 1, &mut words);
                out.set_floats(|lane| f64::from_bits(u64::from(words[lane]) << 32 | u64::from(low[lane])) as f32);
            }
        }
    }

    /// Writes each lane of `mask`, in order, at its offset. Red is bit 0 of `write_mask`.
    pub fn encode(&self, values: [&Lanes; 4], write_mask: u8, offsets: &Lanes, mask: Mask, bytes: &mut [u8]) {
        let mask = mask & self.in_range(bytes, offsets);
        if let Some(shifts) = self.byte_shifts {
            let changed =
                (0..4).fold(0, |bits, channel| bits | (u32::from(write_mask >> channel & 1) * 0xFF) << shifts[channel]);
            return words::scatter(&bytes::pack(shifts, values, changed), 4, changed, offsets, mask, bytes);
        }
        let own = self.fields.iter().zip(0..).filter_map(|(field, channel)| field.filter(|it| it.source == channel));
        let is_written = |field: &Field| write_mask >> field.source & 1 != 0;
        let keeps_nothing = !self.is_partial && own.clone().all(|field| is_written(&field));
        for word in 0..self.texel_bytes.div_ceil(4) as u8 {
            let mut words = Lanes::ZERO;
            let mut changed = if keeps_nothing { u32::MAX } else { 0 };
            let is_here = |field: &Field| field.word == word || self.is_wide && field.word + 1 == word;
            for field in own.clone().filter(is_written).filter(is_here) {
                changed |= pack(field, word, values, &mut words);
            }
            let start = 4 * usize::from(word);
            if let Some(bytes) = bytes.get_mut(start..).filter(|_| changed != 0) {
                words::scatter(&words, self.texel_bytes as usize - start, changed, offsets, mask, bytes);
            }
        }
    }

    /// The lanes whose whole texel is there.
    fn in_range(&self, bytes: &[u8], offsets: &Lanes) -> Mask {
        let last = bytes.len().checked_sub(self.texel_bytes as usize);
        last.map_or(0, |last| up_to(offsets, last.min(NOWHERE as usize - 1) as u32))
    }
}

vectorised! {
    fn up_to(offsets: &Lanes, last: u32) -> Mask {
        mask_where(|lane| offsets[lane] <= last)
    }
}

/// Adds a field's share of one word, and gives the bits that it has set or cleared.
fn pack(field: Field, word: u8, values: [&Lanes; 4], words: &mut Lanes) -> u32 {
    let own = values[usize::from(field.source)];
    let is_high = word != field.word;
    match field.encoding {
        Encoding::Double => words.set(|lane| (f64::from(own.float(lane)).to_bits() >> (32 * u8::from(is_high))) as u32),
        Encoding::Sint if is_high => words.set(|lane| sign_of(own[lane])),
        _ if is_high => {}
        Encoding::SharedExponent => {
            words.set(|lane| floats::to_shared([0, 1, 2].map(|channel| values[channel].float(lane))));
            return u32::MAX;
        }
        _ => field::pack(field, own, words),
    }
    field.largest() << field.shift
}
