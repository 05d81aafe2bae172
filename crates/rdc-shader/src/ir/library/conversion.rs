//! Constants, and the same value in another type.

use half::f16;

use super::{Number, Words, boolean, constant_words, floats::Floats, integers::Integers, one_word, storage};
use crate::{
    Scalar,
    ir::{Builder, Unary, Wide},
};

const ZERO: Words = [Builder::ZERO; 2];

impl Builder {
    /// A constant, from the bits that it has in memory. A bool is true unless they are 0.
    pub fn literal(&mut self, scalar: Scalar, bits: u64) -> Number {
        let words = constant_words(self, if scalar == Scalar::Bool { (bits != 0).into() } else { bits });
        storage::from_bits(self, scalar, words)
    }

    /// A constant of any type that is nearest to `number`.
    pub fn number(&mut self, scalar: Scalar, number: f64) -> Number {
        let bits = match scalar {
            Scalar::Bool => (number != 0.0).into(),
            Scalar::Float(2) => f16::from_f64_const(number).to_bits().into(),
            Scalar::Float(8) => number.to_bits(),
            Scalar::Float(_) => (number as f32).to_bits().into(),
            _ => {
                let [least, greatest] = range(scalar);
                (number.round_ties_even() as i128).clamp(least, greatest) as u64
            }
        };
        self.literal(scalar, bits)
    }

    /// The same value in another type, as GLSL's constructors give it. A float saturates an integer.
    pub fn convert(&mut self, number: Number, to: Scalar) -> Number {
        let Number { scalar, words } = number;
        match (scalar, to) {
            _ if scalar == to => number,
            (Scalar::Float(_), Scalar::Bool) => boolean(Floats { builder: self, scalar }.not_equal(words, ZERO)),
            (_, Scalar::Bool) => boolean(Integers { builder: self, scalar }.not_equal(words, ZERO)),
            (Scalar::Bool, _) => {
                let one = self.number(to, 1.0);
                self.choose(number.word(), one, Number::new(to, Self::ZERO))
            }
            (Scalar::Float(_), Scalar::Float(_)) => between_floats(self, number, to),
            (Scalar::Float(_), _) => float_to_integer(self, number, to),
            (_, Scalar::Float(_)) => integer_to_float(self, number, to),
            _ => between_integers(self, number, to),
        }
    }
}

/// The least and the greatest of an integer type.
fn range(scalar: Scalar) -> [i128; 2] {
    let count = 1_i128 << (8 * scalar.size().clamp(1, 8));
    if matches!(scalar, Scalar::Int(_)) { [-count / 2, count / 2 - 1] } else { [0, count - 1] }
}

/// The integer type of so many bytes that has a sign if `scalar` has.
fn resized(scalar: Scalar, bytes: u8) -> Scalar {
    if matches!(scalar, Scalar::Int(_)) { Scalar::Int(bytes) } else { Scalar::Uint(bytes) }
}

fn between_integers(builder: &mut Builder, number: Number, to: Scalar) -> Number {
    let mut words = number.words;
    if to.size() == 8 && number.scalar.size() < 8 {
        words[1] = Integers { builder, scalar: number.scalar }.sign_word(words);
    }
    Integers { builder, scalar: to }.cut(words)
}

fn between_floats(builder: &mut Builder, number: Number, to: Scalar) -> Number {
    let words = match (number.scalar.size(), to.size()) {
        (_, 8) => builder.wide(Wide::FloatToDouble, number.words, ZERO),
        (8, _) => one_word(builder.wide(Wide::DoubleToFloat, number.words, ZERO)[0]),
        _ => number.words,
    };
    Floats { builder, scalar: to }.rounded(words)
}

fn integer_to_float(builder: &mut Builder, number: Number, to: Scalar) -> Number {
    let is_signed = matches!(number.scalar, Scalar::Int(_));
    let float = if number.scalar.size() == 8 || to.size() == 8 {
        let long = builder.convert(number, resized(number.scalar, 8));
        let operation = if is_signed { Wide::SignedToDouble } else { Wide::UnsignedToDouble };
        Number { scalar: Scalar::Float(8), words: builder.wide(operation, long.words, ZERO) }
    } else {
        let operation = if is_signed { Unary::SignedToFloat } else { Unary::UnsignedToFloat };
        Number::new(Scalar::Float(4), builder.unary(operation, number.word()))
    };
    builder.convert(float, to)
}

fn float_to_integer(builder: &mut Builder, number: Number, to: Scalar) -> Number {
    let is_signed = matches!(to, Scalar::Int(_));
    let Number { scalar, mut words } = if number.scalar.size() == 8 || to.size() == 8 {
        let double = builder.convert(number, Scalar::Float(8));
        let operation = if is_signed { Wide::DoubleToSigned } else { Wide::DoubleToUnsigned };
        Number { scalar: resized(to, 8), words: builder.wide(operation, double.words, ZERO) }
    } else {
        let operation = if is_signed { Unary::FloatToSigned } else { Unary::FloatToUnsigned };
        Number::new(resized(to, 4), builder.unary(operation, number.word()))
    };
    if to.size() < scalar.size() {
        let mut integers = Integers { builder, scalar };
        let [least, greatest] = range(to).map(|limit| integers.constant(limit as i64));
        words = one_word(integers.clamp(words, least, greatest)[0]);
    }
    Number { scalar: to, words }
}
