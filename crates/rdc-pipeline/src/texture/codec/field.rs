//! One channel's bits in a word of a texel, and the number that they stand for.

use rdc_core::format::{self, Channel, Numeric};

use super::floats;
use crate::{
    LANES, Lanes,
    texture::vector::{at_least, clamp, to_float, to_integer},
    vectorised,
};

const HALF_MANTISSA_BITS: u32 = 10;
const SMALL_EXPONENT_BITS: u32 = 5;
const FIXED_ONE: f32 = 65536.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Of up to 16 bits.
    Unorm,
    Snorm,
    /// Of more bits than a float can be rounded to.
    WideUnorm,
    WideSnorm,
    Srgb,
    Uscaled,
    Sscaled,
    Fixed,
    Uint,
    Sint,
    Float,
    Half,
    /// Of 10 or 11 bits.
    Ufloat,
    SharedExponent,
    /// The codec itself reads and writes its two words.
    Double,
}

/// Of a 64-bit channel, the low word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub encoding: Encoding,
    /// Which of the texel's 32-bit words holds it.
    pub word: u8,
    pub shift: u8,
    pub bits: u8,
    /// The shader's channel that is stored in it. Luminance and intensity take red.
    pub source: u8,
}

impl Field {
    /// `None` if it lies across two words.
    pub fn new(field: format::Field, numeric: Numeric, source: u8) -> Option<Self> {
        let encoding = match (numeric, field.bits) {
            _ if field.channel == Channel::Stencil => Encoding::Uint,
            (Numeric::Uint, _) => Encoding::Uint,
            (Numeric::Sint, _) => Encoding::Sint,
            (Numeric::Uscaled, _) => Encoding::Uscaled,
            (Numeric::Sscaled, _) => Encoding::Sscaled,
            (Numeric::Fixed, _) => Encoding::Fixed,
            (Numeric::Float | Numeric::Typeless, 64) => Encoding::Double,
            (Numeric::Float | Numeric::Typeless, 32) => Encoding::Float,
            (Numeric::Float, 16) => Encoding::Half,
            (Numeric::Ufloat, 10 | 11) => Encoding::Ufloat,
            (Numeric::Ufloat, 9) => Encoding::SharedExponent,
            (Numeric::Srgb, 8) if field.channel != Channel::Alpha => Encoding::Srgb,
            (Numeric::Unorm | Numeric::Srgb | Numeric::Typeless, ..=16) => Encoding::Unorm,
            (Numeric::Unorm | Numeric::Srgb | Numeric::Typeless, _) => Encoding::WideUnorm,
            (Numeric::Snorm, 2..=16) => Encoding::Snorm,
            (Numeric::Snorm, 17..) => Encoding::WideSnorm,
            _ => return None,
        };
        let narrowed =
            Self { encoding, word: field.offset / 32, shift: field.offset % 32, bits: field.bits.min(32), source };
        (narrowed.bits > 0 && narrowed.shift + narrowed.bits <= 32).then_some(narrowed)
    }

    /// Whether a shader reads its word as it is.
    #[inline(always)]
    pub fn is_whole_word(self) -> bool {
        self.bits == 32 && matches!(self.encoding, Encoding::Float | Encoding::Uint | Encoding::Sint)
    }

    /// Its bits, all set, at the bottom of a word.
    #[inline(always)]
    pub fn largest(self) -> u32 {
        u32::MAX >> (32 - u32::from(self.bits))
    }

    #[inline(always)]
    pub fn unsigned(self, word: u32) -> u32 {
        word >> self.shift & self.largest()
    }

    #[inline(always)]
    fn signed(self, word: u32) -> i32 {
        (word << (32 - self.shift - self.bits)).cast_signed() >> (32 - self.bits)
    }

    /// What one step of a [`Encoding::Unorm`] is worth. The greatest number of steps gives exactly 1.
    #[inline(always)]
    pub fn step(self) -> f32 {
        1.0 / self.largest() as f32
    }

    /// The nearest value that it can hold, if it has a narrower range than a float.
    pub fn limit(self, float: f32) -> f32 {
        match self.encoding {
            Encoding::Unorm | Encoding::WideUnorm | Encoding::Srgb => clamp(float, 0.0, 1.0),
            Encoding::Snorm | Encoding::WideSnorm => clamp(float, -1.0, 1.0),
            Encoding::Ufloat | Encoding::SharedExponent => at_least(float, 0.0),
            _ => float,
        }
    }
}

vectorised! {
    /// From the words that hold a field to what a shader reads.
    pub fn unpack(field: Field, words: &Lanes, out: &mut Lanes) {
        let unsigned = |lane: usize| field.unsigned(words[lane]);
        let signed = |lane: usize| field.signed(words[lane]);
        let largest = field.largest();
        match field.encoding {
            Encoding::Unorm => out.set_floats(|lane| to_float(unsigned(lane)) * field.step()),
            Encoding::WideUnorm => out.set_floats(|lane| (f64::from(unsigned(lane)) / f64::from(largest)) as f32),
            Encoding::Snorm | Encoding::WideSnorm => {
                let step = 1.0 / (largest >> 1) as f32;
                out.set_floats(|lane| at_least(signed(lane) as f32 * step, -1.0));
            }
            Encoding::Srgb => out.set_floats(|lane| floats::LINEAR_OF_SRGB[usize::from((words[lane] >> field.shift) as u8)]),
            Encoding::Uscaled => out.set_floats(|lane| unsigned(lane) as f32),
            Encoding::Sscaled => out.set_floats(|lane| signed(lane) as f32),
            Encoding::Fixed => out.set_floats(|lane| signed(lane) as f32 / FIXED_ONE),
            Encoding::Uint | Encoding::Float | Encoding::Double => out.set(unsigned),
            Encoding::Sint => out.set(|lane| signed(lane).cast_unsigned()),
            Encoding::Half => out.set(|lane| {
                let half = words[lane] >> field.shift;
                floats::from_small(half & 0x7FFF, HALF_MANTISSA_BITS) | (half & 0x8000) << 16
            }),
            Encoding::Ufloat => out.set(|lane| floats::from_small(unsigned(lane), u32::from(field.bits) - SMALL_EXPONENT_BITS)),
            Encoding::SharedExponent => out.set_floats(|lane| floats::from_shared(unsigned(lane), words[lane])),
        }
    }
}

vectorised! {
    /// Adds a field to words whose bits are still zero there. Each value is clamped to what the field holds.
    pub fn pack(field: Field, values: &Lanes, words: &mut Lanes) {
        let float = |lane: usize| values.float(lane);
        let signed_fraction = |lane: usize| if float(lane).is_nan() { 0.0 } else { clamp(float(lane), -1.0, 1.0) };
        let largest = field.largest();
        let most = (largest >> 1).cast_signed();
        let within_signed = |integer: i32| integer.min(most).max(!most).cast_unsigned();
        match field.encoding {
            Encoding::Unorm => insert(field, words, |lane| to_integer(clamp(float(lane), 0.0, 1.0) * largest as f32)),
            Encoding::Snorm => insert(field, words, |lane| to_integer(signed_fraction(lane) * most as f32)),
            Encoding::WideUnorm => {
                insert(field, words, |lane| (f64::from(clamp(float(lane), 0.0, 1.0)) * f64::from(largest) + 0.5) as u32);
            }
            Encoding::WideSnorm => {
                insert(field, words, |lane| within_signed((f64::from(signed_fraction(lane)) * f64::from(most)).round() as i32));
            }
            Encoding::Srgb => insert(field, words, |lane| floats::srgb_byte(float(lane))),
            Encoding::Uscaled => insert(field, words, |lane| (float(lane) as u32).min(largest)),
            Encoding::Sscaled => insert(field, words, |lane| within_signed(float(lane) as i32)),
            Encoding::Fixed => insert(field, words, |lane| within_signed((float(lane) * FIXED_ONE) as i32)),
            Encoding::Uint | Encoding::Float => insert(field, words, |lane| values[lane].min(largest)),
            Encoding::Sint => insert(field, words, |lane| within_signed(values[lane].cast_signed())),
            Encoding::Half => insert(field, words, |lane| {
                floats::to_small(float(lane).abs(), HALF_MANTISSA_BITS) | values[lane] >> 16 & 0x8000
            }),
            Encoding::Ufloat => insert(field, words, |lane| {
                let positive = if float(lane) <= 0.0 { 0.0 } else { float(lane) };
                floats::to_small(positive, u32::from(field.bits) - SMALL_EXPONENT_BITS)
            }),
            // These depend on more than one value, or fill more than one word.
            Encoding::SharedExponent | Encoding::Double => {}
        }
    }
}

#[inline(always)]
fn insert(field: Field, words: &mut Lanes, bits: impl Fn(usize) -> u32) {
    for lane in 0..LANES {
        words[lane] |= (bits(lane) & field.largest()) << field.shift;
    }
}
