//! The layout of a buffer's records, from declarations in GLSL or HLSL.
//!
//! ```text
//! text -> cursor -> parser, qualifiers, members, types -> place -> Layout
//! ```
//!
//! Reflection reads whole shaders, and passes over what it does not need. This reads a few declarations, and stops at
//! the first thing that it does not understand.

mod cursor;
mod flat;
mod members;
mod parser;
mod place;
mod qualifiers;
mod types;

use std::{ops::Range, str::FromStr};

use serde::{Deserialize, Serialize};

use super::{Rules, field::Field};

/// The most fields that a table shows side by side.
const COLUMNS: usize = 256;
const FIELDS: usize = 16_384;
const RECORD_BYTES: u64 = 64 << 10;
/// The nesting of structures and arrays.
const DEPTH: usize = 16;
const TEXT_BYTES: usize = 128 << 10;
pub(super) const HEX_BYTES: u64 = 16;

/// The fields of a record. With none, it is 16 bytes of hex.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The fields before the array whose elements are the records.
    pub(super) head: Vec<Field>,
    /// The name of that array.
    pub(super) array: String,
    /// The offset of the first record.
    pub(super) start: u64,
    /// Their offsets count from the record's start.
    pub(super) fields: Vec<Field>,
    pub(super) stride: u64,
    /// `None` where the records run to the buffer's end.
    pub(super) count: Option<u32>,
    rules: Rules,
}

/// What a table's rows are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Form {
    Records,
    Fields,
    Hex,
}

/// What cannot be read in a layout's text, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
#[non_exhaustive]
pub struct Fault {
    pub message: String,
    /// In bytes.
    pub span: Range<usize>,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    is_too_large: bool,
}

impl Fault {
    fn new(text: &str, span: Range<usize>, message: String) -> Self {
        let before = &text[..span.start];
        let line = 1 + before.matches('\n').count();
        let column = 1 + before.chars().rev().take_while(|&character| character != '\n').count();
        Self { message, span, line, column, is_too_large: false }
    }

    fn too_large(text: &str, span: Range<usize>) -> Self {
        Self { is_too_large: true, ..Self::new(text, span, LayoutError::TooLarge.to_string()) }
    }
}

/// A [`Fault`] without its place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LayoutError {
    #[error("`{0}` is not understood. Write fields such as `vec3 position; uint id @16; stride 32`")]
    Field(String),
    #[error("a record can have at most 16,384 fields, in 65,536 bytes")]
    TooLarge,
}

impl Layout {
    /// Reads the language that `docs/geometry.md` describes. `rules` replace those that the text states or implies.
    pub fn read(text: &str, rules: Option<Rules>) -> Result<Self, Fault> {
        if text.len() > TEXT_BYTES {
            let span = text.floor_char_boundary(TEXT_BYTES)..text.len();
            return Err(Fault::new(text, span, "a layout's text can have at most 128 KiB".into()));
        }
        let mut record = parser::parse(text)?;
        record.rules = rules.unwrap_or(record.rules);
        place::place(text, &record)
    }

    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The bytes from one record to the next.
    pub fn stride(&self) -> u64 {
        self.stride
    }

    /// The form that is `wanted`, if the layout can have it, and otherwise the one that suits it.
    pub fn form(&self, wanted: Option<Form>) -> Form {
        match wanted {
            _ if self.fields.is_empty() => Form::Hex,
            Some(Form::Records) | None if self.fields.len() > COLUMNS => Form::Fields,
            Some(form) => form,
            None if self.count == Some(1) => Form::Fields,
            None => Form::Records,
        }
    }

    pub(super) fn hex() -> Self {
        Self {
            head: Vec::new(),
            array: String::new(),
            start: 0,
            fields: Vec::new(),
            stride: HEX_BYTES,
            count: None,
            rules: Rules::Tight,
        }
    }
}

impl FromStr for Layout {
    type Err = LayoutError;

    /// As [`read`](Self::read), which also says where a fault is.
    fn from_str(text: &str) -> Result<Self, LayoutError> {
        Self::read(text, None).map_err(|fault| {
            if fault.is_too_large {
                return LayoutError::TooLarge;
            }
            let start = text[..fault.span.start].rfind(';').map_or(0, |semicolon| semicolon + 1);
            LayoutError::Field(text[start..].split(';').next().unwrap_or_default().trim().into())
        })
    }
}
