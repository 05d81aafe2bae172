//! D3D's instructions on the bits of a word. Only five bits count of a field's width and offset.

use crate::ir::{Binary, Builder, Unary, Value};

/// `ubfe`.
pub fn extract(builder: &mut Builder, width: Value, offset: Value, word: Value) -> Value {
    let shifted = builder.binary(Binary::UnsignedShiftRight, word, offset);
    let field = low_ones(builder, width);
    builder.binary(Binary::And, shifted, field)
}

/// `ibfe`.
pub fn extract_signed(builder: &mut Builder, width: Value, offset: Value, word: Value) -> Value {
    let shifted = builder.binary(Binary::SignedShiftRight, word, offset);
    let field = low_ones(builder, width);
    let bits = builder.binary(Binary::And, shifted, field);
    let spare = builder.binary(Binary::Subtract, Builder::ZERO, width);
    let at_top = builder.binary(Binary::ShiftLeft, bits, spare);
    builder.binary(Binary::SignedShiftRight, at_top, spare)
}

/// `bfi`.
pub fn insert(builder: &mut Builder, width: Value, offset: Value, bits: Value, base: Value) -> Value {
    let field = low_ones(builder, width);
    let field = builder.binary(Binary::ShiftLeft, field, offset);
    let bits = builder.binary(Binary::ShiftLeft, bits, offset);
    let differences = builder.binary(Binary::Xor, bits, base);
    let flips = builder.binary(Binary::And, differences, field);
    builder.binary(Binary::Xor, base, flips)
}

fn low_ones(builder: &mut Builder, count: Value) -> Value {
    let one = builder.constant(1);
    let next = builder.binary(Binary::ShiftLeft, one, count);
    builder.binary(Binary::Subtract, next, one)
}

/// `firstbit_hi`: how many zeros are above the highest bit that is set, or -1.
pub fn first_from_top(builder: &mut Builder, word: Value) -> Value {
    let place = builder.unary(Unary::HighestBit, word);
    let from_top = builder.binary_with(Binary::Xor, place, 31);
    let is_zero = builder.binary(Binary::Equal, word, Builder::ZERO);
    builder.binary(Binary::Or, from_top, is_zero)
}

/// `firstbit_shi`.
pub fn first_unlike_sign(builder: &mut Builder, word: Value) -> Value {
    let sign = builder.binary_with(Binary::SignedShiftRight, word, 31);
    let unlike = builder.binary(Binary::Xor, word, sign);
    first_from_top(builder, unlike)
}

/// `f32tof16`. D3D narrows floats towards zero, so a finite number stays finite.
pub fn half_towards_zero(builder: &mut Builder, float: Value) -> Value {
    let nearest = builder.unary(Unary::FloatToHalf, float);
    let widened = builder.unary(Unary::HalfToFloat, nearest);
    let [before, after] = [float, widened].map(|it| builder.unary(Unary::FloatAbs, it));
    // True is -1, which steps to the next half towards zero.
    let has_grown = builder.binary(Binary::FloatLess, before, after);
    builder.binary(Binary::Add, nearest, has_grown)
}

/// `msad`: adds to `sum` how far each byte of `source` is from that of `reference`, where that is not zero.
pub fn masked_differences(builder: &mut Builder, reference: Value, source: Value, sum: Value) -> Value {
    let width = builder.constant(8);
    let mut total = Builder::ZERO;
    for offset in [0, 8, 16, 24] {
        let offset = builder.constant(offset);
        let [reference, source] = [reference, source].map(|word| extract(builder, width, offset, word));
        let greater = builder.binary(Binary::UnsignedMax, reference, source);
        let lesser = builder.binary(Binary::UnsignedMin, reference, source);
        let difference = builder.binary(Binary::Subtract, greater, lesser);
        let counts = builder.binary(Binary::NotEqual, reference, Builder::ZERO);
        let counted = builder.binary(Binary::And, difference, counts);
        total = builder.binary(Binary::Add, total, counted);
    }
    // The sum saturates.
    let room = builder.unary(Unary::Not, sum);
    let total = builder.binary(Binary::UnsignedMin, total, room);
    builder.binary(Binary::Add, sum, total)
}
