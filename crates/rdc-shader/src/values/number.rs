//! One scalar, as a number and as exact text.

use std::fmt::Debug;

use half::f16;

use crate::{Numeric, Scalar};

#[derive(Clone, Debug)]
pub struct Number {
    /// The nearest `f64`, which can differ from a 64-bit integer.
    pub value: f64,
    /// The exact value.
    pub text: String,
}

impl Number {
    /// Bits above the scalar's width are ignored.
    pub fn from_bits(scalar: Scalar, bits: u64) -> Self {
        let unused_bits = 64 - 8 * scalar.size().clamp(1, 8);
        let left_aligned = bits << unused_bits;
        let unsigned = left_aligned >> unused_bits;
        let signed = left_aligned.cast_signed() >> unused_bits;
        match scalar {
            Scalar::Bool => Self { value: f64::from(unsigned != 0), text: (unsigned != 0).to_string() },
            Scalar::Int(_) => Self { value: signed as f64, text: signed.to_string() },
            Scalar::Uint(_) => Self { value: unsigned as f64, text: unsigned.to_string() },
            Scalar::Address => Self { value: unsigned as f64, text: format!("{unsigned:#x}") },
            Scalar::Float(2) => Self::from_f32(f16::from_bits(bits as u16).to_f32()),
            Scalar::Float(8) => Self::from_f64(f64::from_bits(bits)),
            Scalar::Float(_) => Self::from_f32(f32::from_bits(bits as u32)),
        }
    }

    /// `value`, converted to `scalar`.
    pub fn from_value(scalar: Scalar, value: f64) -> Self {
        match scalar {
            Scalar::Float(8) => Self::from_f64(value),
            Scalar::Float(_) => Self::from_f32(value as f32),
            Scalar::Bool => Self::from_bits(scalar, (value != 0.0).into()),
            Scalar::Int(_) | Scalar::Uint(_) | Scalar::Address => {
                Self::from_bits(scalar, (value as i64).cast_unsigned())
            }
        }
    }

    /// The numbers of the value at `offset`, row by row. `None` unless all are inside `bytes`.
    pub fn read(numeric: Numeric, bytes: &[u8], offset: u64) -> Option<Vec<Self>> {
        let read_one = |inner_offset: u64| {
            let bits = bits_at(numeric.scalar, bytes, offset.checked_add(inner_offset)?)?;
            Some(Self::from_bits(numeric.scalar, bits))
        };
        numeric.offsets().map(read_one).collect()
    }

    fn from_f32(value: f32) -> Self {
        Self { value: value.into(), text: float(value) }
    }

    fn from_f64(value: f64) -> Self {
        Self { value, text: float(value) }
    }
}

fn bits_at(scalar: Scalar, bytes: &[u8], offset: u64) -> Option<u64> {
    let own_bytes = bytes.get(usize::try_from(offset).ok()?..)?.get(..scalar.size() as usize)?;
    Some(little_endian(own_bytes))
}

/// `None` unless the scalar is a float, and inside `bytes`.
pub(super) fn float_at(scalar: Scalar, bytes: &[u8], offset: u64) -> Option<f64> {
    let bits = bits_at(scalar, bytes, offset)?;
    match scalar {
        Scalar::Float(2) => Some(f16::from_bits(bits as u16).to_f64()),
        Scalar::Float(8) => Some(f64::from_bits(bits)),
        Scalar::Float(_) => Some(f32::from_bits(bits as u32).into()),
        _ => None,
    }
}

/// The unsigned integer in at most eight bytes.
pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// The shortest text that reads back as the same float, with an exponent where it is very large or small.
pub fn float(value: impl Debug) -> String {
    format!("{value:?}").trim_end_matches(".0").into()
}

/// `numbers` in rows of `columns`, such as `1, 0; 0, 1`.
pub fn spell(numbers: &[Number], columns: u8) -> String {
    let spell_row = |row: &[Number]| row.iter().map(|number| &*number.text).collect::<Vec<_>>().join(", ");
    let rows = numbers.chunks(columns.max(1).into());
    rows.map(spell_row).collect::<Vec<_>>().join("; ")
}
