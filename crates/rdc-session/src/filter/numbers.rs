//! Numbers as people type them: `0x1f`, `1e-3`, `10k`, `2ms` and `256MiB`.

use super::{
    mistake::{Slip, nearest},
    tokens::Token,
};

/// What a number measures, which decides the units that it can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Count,
    Bytes,
    Seconds,
    /// Any unit will do.
    Unknown,
}

/// Each with its size as a fraction, so that `3ms` is exactly what `0.003` is.
const UNITS: [(&str, Quantity, f64, f64); 15] = [
    ("k", Quantity::Count, 1e3, 1.0),
    ("M", Quantity::Count, 1e6, 1.0),
    ("B", Quantity::Bytes, 1.0, 1.0),
    ("kB", Quantity::Bytes, 1e3, 1.0),
    ("MB", Quantity::Bytes, 1e6, 1.0),
    ("GB", Quantity::Bytes, 1e9, 1.0),
    ("KiB", Quantity::Bytes, (1 << 10) as f64, 1.0),
    ("MiB", Quantity::Bytes, (1 << 20) as f64, 1.0),
    ("GiB", Quantity::Bytes, (1 << 30) as f64, 1.0),
    ("s", Quantity::Seconds, 1.0, 1.0),
    ("ms", Quantity::Seconds, 1.0, 1e3),
    ("us", Quantity::Seconds, 1.0, 1e6),
    ("µs", Quantity::Seconds, 1.0, 1e6),
    ("ns", Quantity::Seconds, 1.0, 1e9),
    ("%", Quantity::Unknown, 1.0, 1.0),
];

/// A number with no unit.
pub fn plain(text: &str) -> Option<f64> {
    let text = text.replace('_', "");
    match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(hex) => u64::from_str_radix(hex, 16).ok().map(|number| number as f64),
        None => text.parse().ok(),
    }
}

/// The number in bytes or seconds, if it has such a unit.
pub fn parse(token: &Token, quantity: Quantity) -> Result<f64, Slip> {
    if let Some(number) = plain(&token.text) {
        return Ok(number);
    }
    let digits = token.text.trim_end_matches(|character: char| character.is_alphabetic() || character == '%');
    let typed = &token.text[digits.len()..];
    let number = plain(digits).ok_or_else(|| token.slip("expected a number here"))?;
    let units = UNITS.iter().filter(|(_, of, ..)| quantity == Quantity::Unknown || *of == quantity);
    if let Some((.., numerator, denominator)) = units.clone().find(|(name, ..)| name.eq_ignore_ascii_case(typed)) {
        return Ok(number * numerator / denominator);
    }
    let names: Vec<_> = units.map(|&(name, ..)| name).collect();
    let slip = token.slip(format!("{typed} is not a unit of this field, which takes {}", names.join(", ")));
    Err(slip.suggest(nearest(typed, names).map(|unit| format!("{digits}{unit}"))))
}

/// The number that people see for a 32-bit float: 0.8, and not 0.800000011920929.
pub fn as_shown(number: f64) -> f64 {
    let narrow = number as f32;
    // Whole numbers in this range may be integers, which are shown with every digit.
    let is_float = number.fract() != 0.0 || number.abs() > u64::MAX as f64;
    if is_float && f64::from(narrow) == number { narrow.to_string().parse().unwrap_or(number) } else { number }
}
