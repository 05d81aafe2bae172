//! Atomic operations. Work that writes runs on one thread, so each is a plain read and write.

use rdc_shader::ir::{Atomic, AtomicOperation, Binary, Value, Wide};

use super::memory::{join_words, split_words};
use crate::Lanes;

/// Applies one lane's operation to the start of `bytes`, and puts what they held in its lane of `results`.
pub fn apply(atomic: &Atomic, registers: &[Lanes], lane: usize, bytes: &mut [u8], results: &mut [Lanes; 4]) {
    let words = |values: [Value; 2]| values.map(|value| registers[value.0 as usize][lane]);
    let (value, expected) = (words(atomic.value), words(atomic.expected));
    let mut old = [0; 2];
    if !atomic.is_wide
        && let Some(bytes) = bytes.first_chunk_mut()
    {
        old[0] = u32::from_le_bytes(*bytes);
        *bytes = narrow(atomic.operation, old[0], value[0], expected[0]).to_le_bytes();
    } else if let Some(bytes) = bytes.first_chunk_mut() {
        old = split_words(u64::from_le_bytes(*bytes));
        *bytes = wide(atomic.operation, join_words(old), join_words(value), join_words(expected)).to_le_bytes();
    }
    results[0][lane] = old[0];
    results[1][lane] = old[1];
}

fn narrow(operation: AtomicOperation, old: u32, value: u32, expected: u32) -> u32 {
    let operation = match operation {
        AtomicOperation::Add => Binary::Add,
        AtomicOperation::And => Binary::And,
        AtomicOperation::Or => Binary::Or,
        AtomicOperation::Xor => Binary::Xor,
        AtomicOperation::SignedMin => Binary::SignedMin,
        AtomicOperation::SignedMax => Binary::SignedMax,
        AtomicOperation::UnsignedMin => Binary::UnsignedMin,
        AtomicOperation::UnsignedMax => Binary::UnsignedMax,
        AtomicOperation::FloatAdd => Binary::FloatAdd,
        AtomicOperation::FloatMin => Binary::FloatMin,
        AtomicOperation::FloatMax => Binary::FloatMax,
        AtomicOperation::CompareExchange if old != expected => return old,
        AtomicOperation::Exchange | AtomicOperation::CompareExchange => return value,
    };
    operation.evaluate(old, value)
}

fn wide(operation: AtomicOperation, old: u64, value: u64, expected: u64) -> u64 {
    match operation {
        AtomicOperation::Add => old.wrapping_add(value),
        AtomicOperation::And => old & value,
        AtomicOperation::Or => old | value,
        AtomicOperation::Xor => old ^ value,
        AtomicOperation::SignedMin => old.cast_signed().min(value.cast_signed()).cast_unsigned(),
        AtomicOperation::SignedMax => old.cast_signed().max(value.cast_signed()).cast_unsigned(),
        AtomicOperation::UnsignedMin => old.min(value),
        AtomicOperation::UnsignedMax => old.max(value),
        AtomicOperation::FloatAdd => Wide::FloatAdd.evaluate(old, value),
        AtomicOperation::FloatMin => Wide::FloatMin.evaluate(old, value),
        AtomicOperation::FloatMax => Wide::FloatMax.evaluate(old, value),
        AtomicOperation::CompareExchange if old != expected => old,
        AtomicOperation::Exchange | AtomicOperation::CompareExchange => value,
    }
}
