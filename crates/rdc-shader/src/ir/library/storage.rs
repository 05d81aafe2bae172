//! The bits that numbers have in memory: loads, stores, casts and packing.

use super::{Function, Number, Packed, Words, boolean, integers::Integers, one_word};
use crate::{
    Scalar,
    ir::{Binary, Builder, Error, Expression, Memory, Result, Unary, Value},
};

const FLOAT: Scalar = Scalar::Float(4);

impl Builder {
    /// The same bits as numbers of another type. The first is the lowest. It is free between integers of one word.
    pub fn reinterpret(&mut self, numbers: &[Number], to: Scalar) -> Result<Vec<Number>> {
        let bytes: usize = numbers.iter().map(|number| number.scalar.size() as usize).sum();
        let mut sizes = numbers.iter().map(|number| number.scalar.size()).chain([to.size()]);
        let piece_bytes = sizes.clone().fold(4, u32::min);
        if !sizes.all(|size| matches!(size, 1 | 2 | 4 | 8)) || !bytes.is_multiple_of(to.size() as usize) {
            return Err(Error::Invalid(format!("it casts {bytes} bytes to {to:?}")));
        }
        let mut pieces = Vec::new();
        for &number in numbers {
            let words = to_bits(self, number);
            let offsets = (0..number.scalar.size()).step_by(piece_bytes as usize);
            pieces.extend(offsets.map(|offset| lowered(self, words[offset as usize / 4], offset % 4)));
        }
        let groups = pieces.chunks((to.size() / piece_bytes) as usize);
        Ok(groups.map(|group| join(self, group, to)).collect())
    }

    /// Reads a number as buffers hold it: a half in 16 bits, a bool in 32.
    pub fn load(&mut self, memory: Memory, offset: Value, scalar: Scalar) -> Number {
        let mut words = one_word(self.value(Expression::Load { memory, offset, bytes: scalar.size().min(4) as u8 }));
        if scalar.size() == 8 {
            let offset = self.binary_with(Binary::Add, offset, 4);
            words[1] = self.value(Expression::Load { memory, offset, bytes: 4 });
        }
        from_bits(self, scalar, words)
    }

    pub fn store(&mut self, memory: Memory, offset: Value, number: Number) {
        let [low, high] = to_bits(self, number);
        self.effect(Expression::Store { memory, offset, bytes: number.scalar.size().min(4) as u8, value: low });
        if number.scalar.size() == 8 {
            let offset = self.binary_with(Binary::Add, offset, 4);
            self.effect(Expression::Store { memory, offset, bytes: 4, value: high });
        }
    }
}

/// Bits beyond the type's size are ignored.
pub(super) fn from_bits(builder: &mut Builder, scalar: Scalar, words: Words) -> Number {
    match scalar {
        Scalar::Bool => boolean(builder.binary_with(Binary::NotEqual, words[0], 0)),
        Scalar::Float(2) => Number::new(scalar, builder.unary(Unary::HalfToFloat, words[0])),
        _ => Integers { builder, scalar }.cut(words),
    }
}

/// Bits beyond the type's size can be anything.
fn to_bits(builder: &mut Builder, number: Number) -> Words {
    match number.scalar {
        Scalar::Bool => one_word(builder.binary_with(Binary::And, number.word(), 1)),
        Scalar::Float(2) => one_word(builder.unary(Unary::FloatToHalf, number.word())),
        _ => number.words,
    }
}

fn lowered(builder: &mut Builder, word: Value, bytes: u32) -> Value {
    if bytes == 0 { word } else { builder.binary_with(Binary::UnsignedShiftRight, word, 8 * bytes) }
}

/// One number from the low bits of pieces of one size.
fn join(builder: &mut Builder, pieces: &[Value], scalar: Scalar) -> Number {
    let bits = 8 * scalar.size() / pieces.len() as u32;
    let mut words = [Builder::ZERO; 2];
    for (index, &piece) in (0..).zip(pieces) {
        let word = &mut words[(index * bits / 32) as usize];
        let shift = index * bits % 32;
        if shift == 0 {
            *word = piece;
        } else {
            let below = builder.binary_with(Binary::And, *word, (1 << shift) - 1);
            let placed = builder.binary_with(Binary::ShiftLeft, piece, shift);
            *word = builder.binary(Binary::Or, below, placed);
        }
    }
    from_bits(builder, scalar, words)
}

impl Packed {
    fn field(self) -> Scalar {
        match self {
            Self::Unorm4x8 => Scalar::Uint(1),
            Self::Snorm4x8 => Scalar::Int(1),
            Self::Unorm2x16 => Scalar::Uint(2),
            Self::Snorm2x16 => Scalar::Int(2),
            Self::Half2x16 => Scalar::Float(2),
        }
    }

    /// The integer that stands for 1.
    fn scale(self) -> Option<f64> {
        match self {
            Self::Unorm4x8 => Some(u8::MAX.into()),
            Self::Snorm4x8 => Some(i8::MAX.into()),
            Self::Unorm2x16 => Some(u16::MAX.into()),
            Self::Snorm2x16 => Some(i16::MAX.into()),
            Self::Half2x16 => None,
        }
    }

    pub(super) fn pack(self, builder: &mut Builder, floats: &[Number]) -> Result<Vec<Number>> {
        let mut fields = Vec::new();
        for &float in floats {
            let mut field = builder.convert(float, FLOAT);
            if let Some(scale) = self.scale() {
                let [least, greatest, scale] = [-1.0, 1.0, scale].map(|number| builder.number(FLOAT, number));
                let clamped = builder.apply(Function::Clamp, &[field, least, greatest])?;
                let scaled = builder.apply(Function::Multiply, &[clamped, scale])?;
                field = builder.apply(Function::RoundEven, &[scaled])?;
            }
            fields.push(builder.convert(field, self.field()));
        }
        builder.reinterpret(&fields, Scalar::Uint(4))
    }

    pub(super) fn unpack(self, builder: &mut Builder, word: Number) -> Result<Vec<Number>> {
        let mut floats = builder.reinterpret(&[word], self.field())?;
        for float in &mut floats {
            *float = builder.convert(*float, FLOAT);
            if let Some(scale) = self.scale() {
                let scale = builder.number(FLOAT, scale);
                *float = builder.apply(Function::Divide, &[*float, scale])?;
            }
            if let Scalar::Int(_) = self.field() {
                let least = builder.number(FLOAT, -1.0);
                *float = builder.apply(Function::Max, &[*float, least])?;
            }
        }
        Ok(floats)
    }
}
