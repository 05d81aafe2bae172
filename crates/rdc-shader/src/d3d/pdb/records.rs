//! The framing that a PDB's symbols, types and tables of lines share.

use std::iter;

use crate::d3d::bytes::Bytes;

#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub kind: u32,
    pub data: Bytes<'a>,
}

/// Symbols or types. Each has 16 bits of length, which do not count themselves, and 16 of kind.
pub fn records(mut rest: Bytes<'_>) -> impl Iterator<Item = Record<'_>> {
    iter::from_fn(move || {
        let length = half(rest, 0).checked_sub(2)?;
        let record = Record { kind: half(rest, 2), data: rest.skip(4).take(length) };
        rest = rest.skip(4 + length);
        Some(record)
    })
}

/// The tables that follow a module's symbols. Each has a word of kind and one of length.
pub fn subsections(mut rest: Bytes<'_>) -> impl Iterator<Item = Record<'_>> {
    iter::from_fn(move || {
        let [kind, length] = rest.words();
        let record = (!rest.is_empty()).then(|| Record { kind, data: rest.skip(8).take(length) });
        rest = rest.skip(8).skip_words(length.div_ceil(4));
        record
    })
}

/// The 16 bits at an offset in bytes.
pub fn half(bytes: Bytes, offset: u32) -> u32 {
    bytes.skip(offset).0.first_chunk().map_or(0, |half| u16::from_le_bytes(*half).into())
}

/// What follows the string that `bytes` begins with.
pub fn after_string(bytes: Bytes<'_>) -> Bytes<'_> {
    Bytes(bytes.0.splitn(2, |&byte| byte == 0).nth(1).unwrap_or_default())
}
