//! Bytes as a tree of named values.

use rdc_core::format::{self, Format};
use serde::{Deserialize, Serialize};

use super::{Numeric, Scalar, Shape, Type, limits};

/// A value, or a structure or array of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Constant {
    /// A member's name, or an element's index, such as `[2]`.
    pub name: String,
    pub type_name: String,
    /// In its block, where that is memory.
    pub offset: Option<u64>,
    /// The exact value, with `; ` between the rows of a matrix. Where `values` is empty, it says why.
    pub text: String,
    /// Row by row.
    pub values: Vec<f64>,
    pub members: Vec<Constant>,
}

impl Constant {
    pub(super) fn new(name: &str, type_name: &str, columns: u8, numbers: &[Number]) -> Self {
        let values = numbers.iter().map(|number| number.value).collect();
        Self {
            name: name.into(),
            type_name: type_name.into(),
            text: spell(numbers, columns),
            values,
            ..Self::default()
        }
    }

    /// Each value in `constants` that has no members, under its whole name, such as `lights[2].colour`.
    pub fn leaves(constants: &[Self]) -> Vec<(String, &Self)> {
        fn gather<'a>(parent: &str, constants: &'a [Constant], leaves: &mut Vec<(String, &'a Constant)>) {
            for constant in constants {
                let path = join(parent, &constant.name);
                gather(&path, &constant.members, leaves);
                leaves.extend(constant.members.is_empty().then_some((path, constant)));
            }
        }
        let mut leaves = Vec::new();
        gather("", constants, &mut leaves);
        leaves
    }
}

fn join(parent: &str, name: &str) -> String {
    [parent, if parent.is_empty() || name.starts_with('[') { "" } else { "." }, name].concat()
}

#[derive(Clone, Debug)]
pub(crate) struct Number {
    pub value: f64,
    pub text: String,
}

impl Number {
    pub fn from_bits(scalar: Scalar, bits: u64) -> Self {
        let unused = 64 - 8 * scalar.size();
        let (unsigned, signed) = (bits << unused >> unused, (bits << unused).cast_signed() >> unused);
        let single = |value: f32| (value.into(), float(value));
        let (value, text) = match scalar {
            Scalar::Bool => (f64::from(unsigned != 0), (unsigned != 0).to_string()),
            Scalar::Int(_) => (signed as f64, signed.to_string()),
            Scalar::Uint(_) => (unsigned as f64, unsigned.to_string()),
            Scalar::Address => (unsigned as f64, format!("{unsigned:#x}")),
            Scalar::Float(2) => {
                let half = Format::plain("R16", format::Numeric::Float).values(&bits.to_le_bytes()).next();
                single(half.map_or(0.0, |(_, value)| value.as_f64() as f32))
            }
            Scalar::Float(8) => (f64::from_bits(bits), float(f64::from_bits(bits))),
            Scalar::Float(_) => single(f32::from_bits(bits as u32)),
        };
        Self { value, text }
    }

    /// Row by row. `None` unless all are inside `bytes`.
    pub fn read(numeric: Numeric, bytes: &[u8], offset: u64) -> Option<Vec<Self>> {
        let number = |own: u64| {
            let start = usize::try_from(offset.checked_add(own)?).ok()?;
            Some(Self::from_bits(
                numeric.scalar,
                little_endian(bytes.get(start..)?.get(..numeric.scalar.size() as usize)?),
            ))
        };
        numeric.offsets().map(number).collect()
    }
}

/// Of at most eight bytes.
pub(crate) fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

/// The shortest text that reads back the same, with an exponent where it is very large or small.
pub(crate) fn float(value: impl std::fmt::Debug) -> String {
    format!("{value:?}").trim_end_matches(".0").into()
}

pub(crate) fn spell(numbers: &[Number], columns: u8) -> String {
    let row = |row: &[Number]| row.iter().map(|number| &*number.text).collect::<Vec<_>>().join(", ");
    numbers.chunks(columns.max(1).into()).map(row).collect::<Vec<_>>().join("; ")
}

/// Gives the numbers of a value, from its whole name and its offset, or the reason that it has none.
pub(super) type Lookup<'a> = dyn Fn(&str, u64, Numeric) -> Result<Vec<Number>, &'static str> + 'a;

/// The members of `block`. `size` is that of its memory, if it has any.
pub(super) fn decode(block: &Type, size: Option<u64>, lookup: &Lookup) -> Vec<Constant> {
    Decoder { size, lookup, left: limits::CONSTANTS }.members(block, "", 0)
}

struct Decoder<'a> {
    size: Option<u64>,
    lookup: &'a Lookup<'a>,
    left: usize,
}

impl Decoder<'_> {
    fn members(&mut self, of: &Type, path: &str, offset: u64) -> Vec<Constant> {
        let count = match of.shape {
            Shape::Array { length: Some(length), .. } => length.into(),
            Shape::Array { stride, .. } => self.size.unwrap_or(0).saturating_sub(offset).div_ceil(stride.max(1)),
            _ => of.members().len() as u64,
        };
        let mut members = Vec::new();
        for index in 0..count {
            let (name, own, member) = match &of.shape {
                Shape::Array { element, stride, .. } => {
                    (format!("[{index}]"), stride.saturating_mul(index), &**element)
                }
                _ => {
                    let member = &of.members()[index as usize];
                    (member.name.clone(), member.offset, &member.of)
                }
            };
            let (offset, is_element) = (offset.saturating_add(own), matches!(of.shape, Shape::Array { .. }));
            let reason = match self.size {
                Some(size) if is_element && offset >= size => Some("past the end of the bound range"),
                _ => (self.left == 0 || is_element && index >= limits::ELEMENTS).then_some("not listed"),
            };
            if let Some(reason) = reason {
                members.push(Constant {
                    name,
                    text: format!("{} more, {reason}", count - index),
                    ..Constant::default()
                });
                break;
            }
            self.left -= 1;
            members.push(self.constant(&name, member, &join(path, &name), offset));
        }
        members
    }

    fn constant(&mut self, name: &str, of: &Type, path: &str, offset: u64) -> Constant {
        let mut constant = Constant::new(name, &of.name, 0, &[]);
        match of.shape {
            Shape::Numeric(numeric) => match (self.lookup)(path, offset, numeric) {
                Ok(numbers) => constant = Constant::new(name, &of.name, numeric.columns, &numbers),
                Err(reason) => constant.text = reason.into(),
            },
            Shape::Opaque => return constant,
            _ => constant.members = self.members(of, path, offset),
        }
        Constant { offset: self.size.map(|_| offset), ..constant }
    }
}
