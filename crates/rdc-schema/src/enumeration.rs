//! Enums and flags, and how their values are spelled.

use alloc::{string::String, vec::Vec};
use core::fmt;

use serde::{Deserialize, Serialize};

use crate::Number;

#[derive(Debug, Serialize, Deserialize)]
pub struct Enum {
    /// The name in the schema's source. Only the compiler needs it.
    #[serde(skip)]
    pub ident: String,
    /// The name that exports show.
    pub name: String,
    pub number: Number,
    pub is_flags: bool,
    /// Sorted by value. Of several names for one value, the preferred one is first.
    pub constants: Vec<(u64, String)>,
}

impl Enum {
    pub fn name_of(&self, value: u64) -> Option<&str> {
        let (found, name) = self.constants.get(self.constants.partition_point(|constant| constant.0 < value))?;
        (*found == value).then_some(name)
    }

    /// `NAME`, or `A | B` for flags. Whatever has no name is a number.
    pub fn spell(&self, value: u64) -> impl fmt::Display {
        fmt::from_fn(move |out| match self.name_of(value) {
            Some(name) => out.write_str(name),
            None if self.is_flags && value != 0 => self.spell_bits(value, out),
            None if matches!(self.number, Number::Signed(_)) => write!(out, "{}", value.cast_signed()),
            None => write!(out, "{value}"),
        })
    }

    fn spell_bits(&self, value: u64, out: &mut fmt::Formatter) -> fmt::Result {
        let mut unnamed = Number::Unsigned(self.number.width()).widen(value);
        let mut separator = "";
        for (bit, name) in &self.constants {
            if bit.is_power_of_two() && unnamed & bit != 0 {
                write!(out, "{separator}{name}")?;
                unnamed &= !bit;
                separator = " | ";
            }
        }
        if unnamed == 0 { Ok(()) } else { write!(out, "{separator}{unnamed:#x}") }
    }
}
