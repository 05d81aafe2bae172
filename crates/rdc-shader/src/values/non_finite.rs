//! Finds NaN and infinity among constants, also in those that are too many to list.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Constant, number::float_at};
use crate::{Member, Shape, Type, limits::Budget};

/// A block's type can repeat its bytes without end. A sound one takes fewer steps than this for each.
const STEPS_PER_BYTE: usize = 2;

/// Which of the floats that are no numbers some constants hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NonFinite {
    pub has_nan: bool,
    pub has_infinity: bool,
}

impl NonFinite {
    /// Their members count, listed or not.
    pub fn among(constants: &[Constant]) -> Self {
        let of_constant = |it: &Constant| {
            let own = it.values.iter().copied().map(Self::of).fold(it.unlisted_non_finite, Self::or);
            own.or(Self::among(&it.members))
        };
        constants.iter().map(of_constant).fold(Self::default(), Self::or)
    }

    fn of(value: f64) -> Self {
        Self { has_nan: value.is_nan(), has_infinity: value.is_infinite() }
    }

    fn or(self, other: Self) -> Self {
        Self { has_nan: self.has_nan || other.has_nan, has_infinity: self.has_infinity || other.has_infinity }
    }
}

/// Reads the floats in a block's memory, and gives them no names or text.
pub(super) struct Scanner<'a> {
    bytes: &'a [u8],
    budget: Budget,
}

impl<'a> Scanner<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, budget: Budget::new(bytes.len().saturating_mul(STEPS_PER_BYTE)) }
    }

    /// Some members of the structure at `start`.
    pub fn members(&mut self, members: &[Member], start: u64) -> NonFinite {
        self.values(members.iter().map(|member| (&member.of, start.saturating_add(member.offset))))
    }

    /// Some elements of the array at `start`.
    pub fn elements(&mut self, element: &Type, indices: Range<u64>, stride: u64, start: u64) -> NonFinite {
        let size = self.bytes.len() as u64;
        let offsets = indices.map(|index| start.saturating_add(stride.saturating_mul(index)));
        self.values(offsets.take_while(|&offset| offset < size).map(|offset| (element, offset)))
    }

    /// Each value is given as its type and its offset.
    fn values<'t>(&mut self, values: impl Iterator<Item = (&'t Type, u64)>) -> NonFinite {
        let mut found = NonFinite::default();
        for (of, offset) in values {
            if !self.budget.try_spend(1) {
                break;
            }
            found = found.or(self.value(of, offset));
        }
        found
    }

    fn value(&mut self, of: &Type, offset: u64) -> NonFinite {
        match &of.shape {
            Shape::Numeric(numeric) => {
                let read = |inner: u64| float_at(numeric.scalar, self.bytes, offset.saturating_add(inner));
                numeric.offsets().filter_map(read).map(NonFinite::of).fold(NonFinite::default(), NonFinite::or)
            }
            Shape::Array { element, length, stride } => {
                self.elements(element, 0..length.map_or(u64::MAX, u64::from), *stride, offset)
            }
            _ => self.members(of.members(), offset),
        }
    }
}
