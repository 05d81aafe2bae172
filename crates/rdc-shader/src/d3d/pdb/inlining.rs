//! The lines of an inlined call, which a PDB stores as a little program of changes.

use std::ops::Range;

use crate::d3d::bytes::Bytes;

const END: u32 = 0;
const SET_OFFSET: u32 = 1;
const ADD_TO_OFFSET: u32 = 3;
const SET_LENGTH: u32 = 4;
const ADD_TO_LINE: u32 = 6;
const SET_KIND: u32 = 8;
const ADD_TO_OFFSET_AND_LINE: u32 = 11;
const SET_LENGTH_AND_ADD_TO_OFFSET: u32 = 12;

/// Instructions that come from one line.
pub struct Span {
    pub offsets: Range<u32>,
    /// Counted from the function's first.
    pub line: u32,
    /// Otherwise it is the line of an expression inside a statement.
    pub is_statement: bool,
}

/// `offset` is that of the function that the call is inlined into.
pub fn spans(mut program: Bytes, mut offset: u32) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    let mut line = 0_u32;
    let mut is_statement = true;
    loop {
        let operation = next_number(&mut program);
        let operand = next_number(&mut program);
        let mut length = 0;
        match operation {
            END => return spans,
            SET_OFFSET => offset = operand,
            ADD_TO_OFFSET | SET_LENGTH => offset = offset.wrapping_add(operand),
            ADD_TO_LINE => line = line.wrapping_add_signed(signed(operand)),
            SET_KIND => is_statement = operand == 1,
            ADD_TO_OFFSET_AND_LINE => {
                offset = offset.wrapping_add(operand & 0xf);
                line = line.wrapping_add_signed(signed(operand >> 4));
            }
            SET_LENGTH_AND_ADD_TO_OFFSET => {
                length = operand;
                offset = offset.wrapping_add(next_number(&mut program));
            }
            _ => {}
        }
        let begins = matches!(operation, ADD_TO_OFFSET | ADD_TO_OFFSET_AND_LINE | SET_LENGTH_AND_ADD_TO_OFFSET);
        let open = spans.last_mut().filter(|last| last.offsets.is_empty() && last.is_statement == is_statement);
        if let Some(open) = open.filter(|_| begins || operation == SET_LENGTH) {
            open.offsets.end = offset;
        }
        if begins {
            spans.push(Span { offsets: offset..offset.saturating_add(length), line, is_statement });
        }
    }
}

/// A big-endian number of 1, 2 or 4 bytes, as its first bits say. Past the end it is 0.
fn next_number(bytes: &mut Bytes) -> u32 {
    let (length, mask) = match bytes.0.first() {
        Some(0xc0..) => (4, 0x1fff_ffff),
        Some(0x80..) => (2, 0x3fff),
        _ => (1, 0x7f),
    };
    let number = bytes.take(length).0.iter().fold(0, |number, &byte| number << 8 | u32::from(byte));
    *bytes = bytes.skip(length);
    number & mask
}

/// The lowest bit is the sign.
fn signed(number: u32) -> i32 {
    let magnitude = (number >> 1).cast_signed();
    if number & 1 == 1 { -magnitude } else { magnitude }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_ends_where_the_next_begins_or_by_its_length() {
        let program = [6, 4, 3, 0x81, 0x00, 11, 0x3c, 4, 20, 12, 8, 16, 0];
        let found: Vec<_> = spans(Bytes(&program), 100).into_iter().map(|it| (it.offsets, it.line)).collect();
        assert_eq!(found, [(356..368, 2), (368..388, 1), (404..412, 1)]);
    }
}
