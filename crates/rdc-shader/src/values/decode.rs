//! Walks a block's type, and gives each variable in it a value.

use std::ops::Range;

use super::{Constant, Content, NonFinite, Number, join_path, non_finite::Scanner};
use crate::{
    Numeric, Scalar, Shape, Type,
    limits::{self, Budget},
};

const PAST_THE_END: &str = "past the end of the bound range";

/// A scalar, vector or matrix in a block.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Variable<'a> {
    /// The whole name, such as `lights[2].colour`.
    pub path: &'a str,
    pub offset: u64,
    pub numeric: Numeric,
}

/// Gives a variable's numbers, row by row, or the reason that it has none.
pub type Lookup<'a> = dyn Fn(Variable) -> Result<Vec<Number>, &'static str> + 'a;

/// The members of a block that lies in `bytes`.
pub fn decode_bytes(block: &Type, bytes: &[u8]) -> Vec<Constant> {
    let lookup = |variable: Variable| Number::read(variable.numeric, bytes, variable.offset).ok_or(PAST_THE_END);
    Decoder::new(Some(bytes), &lookup).children(block, "", 0)
}

/// The members of a block that is not in memory, such as GL's default block.
pub fn decode(block: &Type, lookup: &Lookup) -> Vec<Constant> {
    Decoder::new(None, lookup).children(block, "", 0)
}

struct Decoder<'a> {
    /// The size of the block's memory, if it has any.
    size: Option<u64>,
    lookup: &'a Lookup<'a>,
    budget: Budget,
    scanner: Scanner<'a>,
}

impl<'a> Decoder<'a> {
    fn new(memory: Option<&'a [u8]>, lookup: &'a Lookup<'a>) -> Self {
        Self {
            size: memory.map(|bytes| bytes.len() as u64),
            lookup,
            budget: Budget::new(limits::CONSTANTS),
            scanner: Scanner::new(memory.unwrap_or_default()),
        }
    }

    /// The elements of an array, or the members of a structure.
    fn children(&mut self, parent: &Type, path: &str, offset: u64) -> Vec<Constant> {
        match &parent.shape {
            Shape::Array { element, length, stride } => self.elements(element, *length, *stride, path, offset),
            _ => self.members(parent, path, offset),
        }
    }

    fn members(&mut self, structure: &Type, path: &str, start: u64) -> Vec<Constant> {
        let mut constants = Vec::new();
        for member in structure.members() {
            if !self.budget.try_spend(1) {
                let left_out = &structure.members()[constants.len()..];
                let bytes = start.saturating_add(member.offset)..start.saturating_add(structure.size);
                let non_finite = self.scanner.members(left_out, start);
                constants.push(unlisted(&member.name, left_out.len() as u64, bytes, non_finite));
                break;
            }
            constants.push(self.constant(&member.name, &member.of, path, start.saturating_add(member.offset)));
        }
        constants
    }

    fn elements(&mut self, element: &Type, length: Option<u32>, stride: u64, path: &str, start: u64) -> Vec<Constant> {
        let bytes_left = self.size.unwrap_or(0).saturating_sub(start);
        let length = length.map_or(bytes_left.div_ceil(stride.max(1)), u64::from);
        let mut constants = Vec::new();
        for index in 0..length {
            let name = format!("[{index}]");
            let offset = start.saturating_add(stride.saturating_mul(index));
            if self.size.is_some_and(|size| offset >= size) {
                constants.push(ellipsis(&name, length - index, Content::Absent));
                break;
            }
            if index >= limits::ELEMENTS || !self.budget.try_spend(1) {
                let bytes = offset..start.saturating_add(stride.saturating_mul(length));
                let non_finite = self.scanner.elements(element, index..length, stride, start);
                constants.push(unlisted(&name, length - index, bytes, non_finite));
                break;
            }
            constants.push(self.constant(&name, element, path, offset));
        }
        constants
    }

    fn constant(&mut self, name: &str, of: &Type, parent_path: &str, offset: u64) -> Constant {
        let path = join_path(parent_path, name);
        let bare = Constant::new(name, &of.name, 0, &[]);
        let constant = match of.shape {
            Shape::Opaque => {
                let Some(doubt) = of.doubt() else { return bare };
                return Constant { text: doubt.text().into(), content: Content::Unsettled, ..bare };
            }
            Shape::Numeric(numeric) => match (self.lookup)(Variable { path: &path, offset, numeric }) {
                Ok(numbers) => Constant {
                    content: if numeric.scalar == Scalar::Address { Content::Address } else { Content::Value },
                    numeric: Some(numeric),
                    ..Constant::new(name, &of.name, numeric.columns, &numbers)
                },
                Err(reason) => Constant { text: reason.into(), content: Content::Absent, ..bare },
            },
            Shape::Array { .. } | Shape::Struct(_) => Constant { members: self.children(of, &path, offset), ..bare },
        };
        let bytes = offset..offset.saturating_add(of.size);
        Constant { offset: self.size.is_some().then_some(offset), bytes, ..constant }
    }
}

/// The row that stands for `count` members or elements that are left out, under the name of the first.
fn ellipsis(name: &str, count: u64, content: Content) -> Constant {
    let reason = if content == Content::Unlisted { "not listed" } else { PAST_THE_END };
    Constant { name: name.into(), text: format!("{count} more, {reason}"), content, ..Constant::default() }
}

fn unlisted(name: &str, count: u64, bytes: Range<u64>, unlisted_non_finite: NonFinite) -> Constant {
    Constant { bytes, unlisted_non_finite, ..ellipsis(name, count, Content::Unlisted) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Member;

    /// A block that holds one array of `scalar`.
    fn decode_array(scalar: Scalar, length: Option<u32>, bytes: &[u8]) -> Vec<Constant> {
        let element = Type::numeric("scalar", Numeric::vector(scalar, 1));
        let array = Type::array(element, length, scalar.size().into());
        let block = Type::structure("Block", vec![Member { name: "a".into(), offset: 0, of: array }]);
        decode_bytes(&block, bytes)
    }

    /// Each leaf of such a block, as `name = text`.
    fn leaves(scalar: Scalar, length: Option<u32>, bytes: &[u8]) -> Vec<String> {
        let constants = decode_array(scalar, length, bytes);
        Constant::leaves(&constants).iter().map(|(name, constant)| format!("{name} = {}", constant.text)).collect()
    }

    #[test]
    fn an_array_stops_at_the_end_of_its_bytes() {
        let halves = leaves(Scalar::Float(2), Some(5), &[0, 0x3e, 0]);
        assert_eq!(
            halves,
            ["a[0] = 1.5".into(), format!("a[1] = {PAST_THE_END}"), format!("a[2] = 3 more, {PAST_THE_END}")]
        );
        assert_eq!(leaves(Scalar::Int(1), None, &[0xff, 2]), ["a[0] = -1", "a[1] = 2"]);
    }

    #[test]
    fn a_long_array_says_how_much_is_left_out() {
        assert_eq!(leaves(Scalar::Uint(1), None, &[0; 1030]).last().unwrap(), "a[1024] = 6 more, not listed");
    }

    #[test]
    fn a_nan_is_found_among_the_floats_that_are_left_out() {
        let mut floats = vec![1.0_f32; 2000];
        floats[1999] = f32::NAN;
        let bytes: Vec<_> = floats.into_iter().flat_map(f32::to_le_bytes).collect();
        let found = |scalar, length| NonFinite::among(&decode_array(scalar, length, &bytes));
        assert_eq!(found(Scalar::Float(4), None), NonFinite { has_nan: true, has_infinity: false });
        assert_eq!(found(Scalar::Float(4), Some(1999)), NonFinite::default());
        assert_eq!(found(Scalar::Uint(4), None), NonFinite::default());
    }
}
