//! The bit fields of a texel, and the values in them.

use core::fmt;

use half::f16;
use serde::{Deserialize, Serialize};

use super::Numeric;

/// In a video format, red is Cr, green is Y and blue is Cb.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[repr(u8)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are the APIs' own")]
pub enum Channel {
    Red = b'R',
    Green = b'G',
    Blue = b'B',
    /// Red, green and blue at once.
    Luminance = b'L',
    /// All four at once.
    Intensity = b'I',
    Alpha = b'A',
    Depth = b'D',
    Stencil = b'S',
    /// Shared by the other channels.
    Exponent = b'E',
}

impl Channel {
    pub(super) const SHOWN: [Self; 8] =
        [Self::Red, Self::Green, Self::Blue, Self::Luminance, Self::Intensity, Self::Alpha, Self::Depth, Self::Stencil];

    /// As in `R8G8B8A8`.
    pub const fn letter(self) -> char {
        self as u8 as char
    }

    const fn of(letter: u8) -> Self {
        let mut index = 0;
        while index < Self::SHOWN.len() {
            if Self::SHOWN[index] as u8 == letter {
                return Self::SHOWN[index];
            }
            index += 1;
        }
        assert!(letter == b'E', "no channel has this letter");
        Self::Exponent
    }
}

/// One channel's bits in a texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Field {
    /// Which one.
    pub channel: Channel,
    /// In bits, from the lowest.
    pub offset: u8,
    /// How many.
    pub bits: u8,
}

impl Field {
    /// `None` if `texel` ends before the field does.
    pub fn raw(self, texel: &[u8]) -> Option<u64> {
        let (start, bits) = (usize::from(self.offset), usize::from(self.bits.clamp(1, 64)));
        let bytes = texel.get(start / 8..(start + bits).div_ceil(8))?;
        let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        Some((word >> (start % 8)) & (u64::MAX >> (64 - bits)))
    }
}

/// Up to four fields, lowest first. Bits that are in none are unused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Fields {
    fields: [Option<Field>; 4],
    bytes: u8,
}

/// One channel's exact value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Value {
    /// An unsigned integer.
    Unsigned(u64),
    /// A signed integer.
    Signed(i64),
    /// A float of up to 32 bits.
    Float(f32),
    /// A float of 64 bits.
    Double(f64),
    /// What a shader reads, before any sRGB decoding, and the integer that stands for it.
    Normalised {
        /// From 0 to 1, or from -1 to 1.
        value: f64,
        /// The bits, with their sign extended.
        stored: i64,
    },
}

impl Value {
    /// Integers past 2⁵³ are rounded.
    pub fn as_f64(self) -> f64 {
        match self {
            Self::Unsigned(value) => value as f64,
            Self::Signed(value) => value as f64,
            Self::Float(value) => value.into(),
            Self::Double(value) | Self::Normalised { value, .. } => value,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Unsigned(value) => write!(out, "{value}"),
            Self::Signed(value) => write!(out, "{value}"),
            Self::Float(value) => write!(out, "{value:?}"),
            Self::Double(value) => write!(out, "{value:?}"),
            Self::Normalised { value, .. } => write!(out, "{:?}", value as f32),
        }
    }
}

impl Fields {
    pub(super) const EMPTY: Self = Self { fields: [None; 4], bytes: 0 };

    pub(super) const fn parse(text: &str) -> Self {
        let (text, mut parsed) = (text.as_bytes(), Self::EMPTY);
        let (mut at, mut offset) = (0, 0);
        while at < text.len() {
            let (letter, mut bits) = (text[at], 0);
            at += 1;
            while at < text.len() && text[at].is_ascii_digit() {
                bits = bits * 10 + (text[at] - b'0');
                at += 1;
            }
            parsed.push(letter, offset as u8, bits);
            offset += bits as u16;
        }
        parsed
    }

    /// Adds a field above the others. `X` is unused bits.
    pub(super) const fn push(&mut self, letter: u8, offset: u8, bits: u8) {
        self.bytes = (offset as u16 + bits as u16).div_ceil(8) as u8;
        if letter != b'X' {
            let mut free = 0;
            while self.fields[free].is_some() {
                free += 1;
            }
            self.fields[free] = Some(Field { channel: Channel::of(letter), offset, bits });
        }
    }

    /// Of one texel.
    pub fn bytes(&self) -> u32 {
        self.bytes.max(1).into()
    }

    /// In the order in which the format names them.
    pub fn iter(&self) -> impl Iterator<Item = Field> + use<> {
        self.fields.into_iter().flatten()
    }

    /// `None` if the channel is not stored.
    pub fn find(&self, channel: Channel) -> Option<Field> {
        self.iter().find(|field| field.channel == channel)
    }

    /// `None` if `texel` ends before the field does.
    pub fn value(&self, field: Field, numeric: Numeric, texel: &[u8]) -> Option<Value> {
        let (raw, bits) = (field.raw(texel)?, u32::from(field.bits.clamp(1, 64)));
        let (signed, largest) = ((raw << (64 - bits)).cast_signed() >> (64 - bits), u64::MAX >> (64 - bits));
        let half = |bits: u64| Value::Float(f16::from_bits(bits as u16).to_f32());
        Some(match (numeric, bits) {
            _ if field.channel == Channel::Stencil => Value::Unsigned(raw),
            (Numeric::Uint | Numeric::Uscaled, _) => Value::Unsigned(raw),
            (Numeric::Sint | Numeric::Sscaled, _) => Value::Signed(signed),
            (Numeric::Float | Numeric::Typeless, 64) => Value::Double(f64::from_bits(raw)),
            (Numeric::Float | Numeric::Typeless, 32) => Value::Float(f32::from_bits(raw as u32)),
            (Numeric::Float, _) => half(raw),
            // These are halves with no sign and a shorter mantissa.
            (Numeric::Ufloat, 10 | 11) => half(raw << (15 - bits)),
            (Numeric::Ufloat, _) => {
                let exponent = self.find(Channel::Exponent)?.raw(texel)? as u32 & 31;
                Value::Float(raw as f32 * f32::from_bits((exponent + 127 - 15 - 9) << 23))
            }
            (Numeric::Fixed, _) => Value::Double(signed as f64 / 65536.0),
            (Numeric::Snorm, _) => {
                Value::Normalised { value: (signed as f64 / (largest >> 1) as f64).max(-1.0), stored: signed }
            }
            (Numeric::Unorm | Numeric::Srgb | Numeric::Typeless, _) => {
                Value::Normalised { value: raw as f64 / largest as f64, stored: raw.cast_signed() }
            }
        })
    }
}

impl fmt::Display for Fields {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let unused =
            |out: &mut fmt::Formatter, from, to| if to > from { write!(out, "X{}", to - from) } else { Ok(()) };
        let mut end = 0;
        for field in self.iter() {
            unused(out, end, field.offset.into())?;
            write!(out, "{}{}", field.channel.letter(), field.bits)?;
            end = u32::from(field.offset) + u32::from(field.bits);
        }
        unused(out, end, 8 * self.bytes())
    }
}
