//! A PDB's types, as far as they name the numbers in a variable; and the names of its functions.

use super::records::{Record, after_string, half, records};
use crate::{
    Scalar,
    d3d::bytes::Bytes,
    limits::{self, Budget},
    names,
};

/// CodeView's kinds of record.
mod leaf {
    pub const MODIFIER: u32 = 0x1001;
    pub const BASE_CLASS: u32 = 0x1400;
    pub const CLASS: u32 = 0x1504;
    pub const STRUCTURE: u32 = 0x1505;
    pub const ALIAS: u32 = 0x150a;
    pub const MEMBER: u32 = 0x150d;
    pub const STRIDED_ARRAY: u32 = 0x1516;
    pub const HLSL_MODIFIER: u32 = 0x1518;
    pub const VECTOR: u32 = 0x151b;
    pub const MATRIX: u32 = 0x151c;
    /// A number from this up says how wide the real one is.
    pub const WIDE_NUMBER: u32 = 0x8000;
}

const WORD_BYTES: u32 = 4;

/// A stream of types, or of the IDs of functions.
pub struct Types<'a> {
    /// Lower indices are the language's own types.
    first: u32,
    records: Vec<Record<'a>>,
}

/// One number of a variable.
pub struct Number {
    /// Such as `input.uv`.
    pub vector: String,
    /// Its place in that, and how many there are.
    pub component: u32,
    pub components: u32,
    pub scalar: Scalar,
}

struct Member<'a> {
    name: Bytes<'a>,
    offset: u32,
    of: u32,
}

impl<'a> Types<'a> {
    pub fn read(stream: Bytes<'a>) -> Self {
        let [_version, header_bytes, first] = stream.words();
        Self { first, records: records(stream.skip(header_bytes)).take(limits::DECLARATIONS).collect() }
    }

    fn get(&self, index: u32) -> Option<Record<'a>> {
        self.records.get(index.checked_sub(self.first)? as usize).copied()
    }

    pub fn function_name(&self, id: u32) -> String {
        self.get(id).map(|record| record.data.name_at(8)).unwrap_or_default()
    }

    /// The number at `offset` in a variable. `None` unless it fills one word.
    pub fn number(&self, variable: &str, mut of: u32, mut offset: u32, budget: &mut Budget) -> Option<Number> {
        let mut name = variable.to_owned();
        let mut components = 1;
        for _ in 0..limits::DEPTH {
            let Some(Record { kind, data }) = self.get(of) else {
                let number = Number {
                    vector: names::truncated(&name).into(),
                    component: offset / WORD_BYTES,
                    components,
                    scalar: scalar(of)?,
                };
                return (number.component < components.min(4)).then_some(number);
            };
            budget.try_spend(1).then_some(())?;
            of = data.word(0);
            match kind {
                leaf::MODIFIER | leaf::HLSL_MODIFIER | leaf::ALIAS => {}
                leaf::VECTOR => components = data.word(1),
                leaf::STRIDED_ARRAY => {
                    name += &format!("[{}]", offset.checked_div(data.word(2))?);
                    offset %= data.word(2);
                }
                leaf::MATRIX => {
                    let [_element, rows, columns, stride, flags] = data.words();
                    let is_row_major = flags & 1 == 1;
                    name += &format!("{}[{}]", if is_row_major { "" } else { ".col" }, offset.checked_div(stride)?);
                    offset %= stride;
                    components = if is_row_major { columns } else { rows };
                }
                leaf::CLASS | leaf::STRUCTURE => {
                    let members = members(self.get(data.word(1))?.data).take_while(|_| budget.try_spend(1));
                    let member = members.take_while(|member| member.offset <= offset).last()?;
                    if !member.name.is_empty() {
                        name += &format!(".{}", member.name.name_at(0));
                    }
                    offset -= member.offset;
                    of = member.of;
                }
                _ => return None,
            }
        }
        None
    }
}

/// The base and the data of a structure, which come before its methods.
fn members(mut rest: Bytes<'_>) -> impl Iterator<Item = Member<'_>> {
    std::iter::from_fn(move || {
        let kind = half(rest, 0);
        let offset = half(rest, 8);
        if !matches!(kind, leaf::MEMBER | leaf::BASE_CLASS) || offset >= leaf::WIDE_NUMBER {
            return None;
        }
        let name = if kind == leaf::MEMBER { rest.skip(10) } else { Bytes::default() };
        let member = Member { name, offset, of: rest.word(1) };
        let length = if kind == leaf::MEMBER { rest.len() - after_string(name).len() } else { 10 };
        rest = rest.skip_words(length.div_ceil(4) as u32);
        Some(member)
    })
}

/// Minimum precision runs at full precision.
fn scalar(index: u32) -> Option<Scalar> {
    match index {
        0x40 | 0x45 | 0x46 => Some(Scalar::Float(4)),
        0x62 => Some(Scalar::Bool),
        0x72 | 0x74 => Some(Scalar::Int(4)),
        0x73 | 0x75 => Some(Scalar::Uint(4)),
        _ => None,
    }
}
