//! One limit of a budget, such as `texture_bytes <= 256 MiB`.

use std::fmt;

use super::mistake::{Mistake, Piece};
use crate::cli::gates::measure::Measure;

const BYTE_UNITS: [(&str, u64); 9] = [
    ("KiB", 1 << 10),
    ("MiB", 1 << 20),
    ("GiB", 1 << 30),
    ("TiB", 1 << 40),
    ("kB", 1_000),
    ("MB", 1_000_000),
    ("GB", 1_000_000_000),
    ("TB", 1_000_000_000_000),
    ("B", 1),
];
const COUNT_UNITS: [(&str, u64); 3] = [("k", 1_000), ("M", 1_000_000), ("G", 1_000_000_000)];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    AtMost,
    Below,
    AtLeast,
    Above,
    Exactly,
}

#[derive(Clone, Copy)]
pub struct Limit {
    pub measure: Measure,
    pub relation: Relation,
    pub amount: u64,
}

impl Relation {
    const ALL: [Self; 5] = [Self::AtMost, Self::Below, Self::AtLeast, Self::Above, Self::Exactly];

    fn sign(self) -> &'static str {
        match self {
            Self::AtMost => "<=",
            Self::Below => "<",
            Self::AtLeast => ">=",
            Self::Above => ">",
            Self::Exactly => "==",
        }
    }

    /// Whether a sign can hold this character.
    pub fn has(character: char) -> bool {
        "<>=!".contains(character)
    }
}

impl Limit {
    /// `bound` is such as `>= 1`. With no sign, its amount is the most that is allowed.
    pub fn parse(measure: Measure, bound: Piece) -> Result<Self, Mistake> {
        let (sign, amount) = bound.trim().split_before(|character| !Relation::has(character));
        let relation = match Relation::ALL.into_iter().find(|relation| relation.sign() == sign.text) {
            Some(relation) => relation,
            None if sign.text.is_empty() => Relation::AtMost,
            None => return Err(sign.mistake("a limit's sign is <=, <, >=, > or ==")),
        };
        Ok(Self { measure, relation, amount: parse_amount(measure, amount.trim())? })
    }

    pub fn allows(self, value: u64) -> bool {
        match self.relation {
            Relation::AtMost => value <= self.amount,
            Relation::Below => value < self.amount,
            Relation::AtLeast => value >= self.amount,
            Relation::Above => value > self.amount,
            Relation::Exactly => value == self.amount,
        }
    }

    /// It is greater for a value that is nearer to breaking the limit, or further past it.
    pub fn strain(self, value: u64) -> u64 {
        match self.relation {
            Relation::AtMost | Relation::Below => value,
            Relation::AtLeast | Relation::Above => u64::MAX - value,
            Relation::Exactly => value.abs_diff(self.amount),
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {} {}", self.measure.name, self.relation.sign(), self.measure.show(self.amount))
    }
}

fn parse_amount(measure: Measure, amount: Piece) -> Result<u64, Mistake> {
    let (number, unit) = amount.split_before(|character| !matches!(character, '0'..='9' | '.' | '_'));
    let digits = number.text.replace('_', "");
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    if whole.is_empty() || fraction.contains('.') {
        return Err(amount.mistake("an amount is needed here, such as 500, 1.5M or 256MiB"));
    }
    let scale = parse_unit(measure, unit.trim())?;
    // `1.000` could be one or a thousand.
    if scale == 1 && digits.contains('.') {
        return Err(amount.mistake("an amount with no unit is a whole number"));
    }
    let scaled = || {
        let product = format!("{whole}{fraction}").parse::<u128>().ok()?.checked_mul(scale.into())?;
        u64::try_from(product / 10_u128.checked_pow(fraction.len().try_into().ok()?)?).ok()
    };
    scaled().ok_or_else(|| amount.mistake("this amount has too many digits"))
}

fn parse_unit(measure: Measure, unit: Piece) -> Result<u64, Mistake> {
    let units = if measure.is_bytes() { &BYTE_UNITS[..] } else { &COUNT_UNITS[..] };
    match units.iter().find(|(name, _)| *name == unit.text) {
        Some(&(_, scale)) => Ok(scale),
        None if unit.text.is_empty() => Ok(1),
        None if unit.text.starts_with(|first: char| first == ',' || first.is_ascii_digit()) => {
            Err(unit.mistake("write thousands as 1000, 1_000 or 1k, and a fraction as 1.5"))
        }
        None => Err(unit.unknown(&format!("unit of {} called", measure.name), units.iter().map(|(name, _)| *name))),
    }
}
