//! Everything folds on constants, so results are read from the builder and held against the standard library's.

use super::{Function::*, *};
use crate::Stage;

const HALF: Scalar = Scalar::Float(2);
const FLOAT: Scalar = Scalar::Float(4);
const DOUBLE: Scalar = Scalar::Float(8);

fn bits(builder: &Builder, number: Number) -> u64 {
    let [low, high] = number.words.map(|word| u64::from(builder.known(word).expect("a constant")));
    high << 32 | low
}

fn real(builder: &mut Builder, number: Number) -> f64 {
    let double = builder.convert(number, DOUBLE);
    f64::from_bits(bits(builder, double))
}

fn of_floats(scalar: Scalar, function: Function, operands: &[f64]) -> f64 {
    let builder = &mut Builder::new(Stage::Compute);
    let operands: Vec<Number> = operands.iter().map(|&operand| builder.number(scalar, operand)).collect();
    let result = builder.apply(function, &operands).unwrap();
    real(builder, result)
}

fn of_vectors(function: VectorFunction, scalar: Scalar, operands: &[&[f64]]) -> Vec<f64> {
    let builder = &mut Builder::new(Stage::Compute);
    let mut vector = |numbers: &&[f64]| numbers.iter().map(|&number| builder.number(scalar, number)).collect();
    let operands: Vec<Vec<Number>> = operands.iter().map(&mut vector).collect();
    let operands: Vec<&[Number]> = operands.iter().map(Vec::as_slice).collect();
    let results = builder.apply_to_vectors(function, &operands).unwrap();
    results.into_iter().map(|result| real(builder, result)).collect()
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, what: &str) {
    let both_nan = actual.is_nan() && expected.is_nan();
    let is_near = (actual - expected).abs() <= 3e-5 * expected.abs() && expected.is_finite();
    assert!(actual == expected || both_nan || is_near, "{what} is {actual}, and not {expected}");
}

#[test]
fn transcendentals_match_the_standard_library() {
    type Reference = fn(f64) -> f64;
    let functions: [(Function, Reference); 12] = [
        (Exp, f64::exp),
        (Log, f64::ln),
        (Asin, f64::asin),
        (Acos, f64::acos),
        (Atan, f64::atan),
        (Sinh, f64::sinh),
        (Cosh, f64::cosh),
        (Tanh, f64::tanh),
        (Asinh, f64::asinh),
        (Acosh, f64::acosh),
        (Atanh, f64::atanh),
        (InverseSqrt, |x| 1.0 / x.sqrt()),
    ];
    let magnitudes = [0.0, 1e-6, 0.007, 0.009, 0.1, 0.5, 0.99, 1.0, 1.5, 7.0, 80.0, 1e30, f32::INFINITY, f32::NAN];
    let inputs: Vec<f64> = magnitudes.iter().flat_map(|&x| [f64::from(x), f64::from(-x)]).collect();
    for &x in &inputs {
        for (function, reference) in functions {
            let expected = f64::from(reference(x) as f32);
            assert_near(of_floats(FLOAT, function, &[x]), expected, &format!("{function:?}({x})"));
        }
        for &y in inputs.iter().filter(|_| x != 0.0) {
            assert_near(of_floats(FLOAT, Atan2, &[y, x]), y.atan2(x), &format!("atan2({y}, {x})"));
        }
    }
    for [x, y] in [[0.0, 0.0], [0.0, 2.2], [-3.0, 2.0], [-3.0, 3.0], [0.7, 4.0], [9.0, 0.5], [1.7, -5.3], [-1.0, 2.5]] {
        assert_near(of_floats(FLOAT, Pow, &[x, y]), x.powf(y), &format!("pow({x}, {y})"));
    }
    assert_near(of_floats(FLOAT, Tan, &[1.25]), 1.25_f64.tan(), "tan");
    assert_eq!(of_floats(FLOAT, Atan2, &[0.0, 0.0]), 0.0);
}

#[test]
fn floats_of_each_width_share_their_functions() {
    let cases: [(Function, &[f64], f64); 13] = [
        (Sign, &[-2.5], -1.0),
        (Fract, &[-2.25], 0.75),
        (RoundEven, &[2.5], 2.0),
        (Saturate, &[f64::NAN], 0.0),
        (Modulo, &[-7.0, 3.0], 2.0),
        (Remainder, &[-7.0, 3.0], -1.0),
        (Step, &[1.0, 1.0], 1.0),
        (Mix, &[2.0, 6.0, 0.25], 3.0),
        (SmoothStep, &[1.0, 5.0, 2.0], 0.15625),
        (Significand, &[-0.1875], -0.75),
        (Exponent, &[-0.1875], -2.0),
        (NotEqual, &[f64::NAN, 1.0], 1.0),
        (GreaterOrEqual, &[f64::NAN, 1.0], 0.0),
    ];
    for scalar in [HALF, FLOAT, DOUBLE] {
        for (function, operands, expected) in cases {
            assert_eq!(of_floats(scalar, function, operands), expected, "{function:?} of {scalar:?}");
        }
    }
    assert_eq!(of_floats(HALF, Add, &[2048.0, 1.0]), 2048.0);
    assert_eq!(of_floats(DOUBLE, Exponent, &[5e-324]), -1073.0);
    assert_eq!(of_floats(DOUBLE, MultiplyAdd, &[0.1, 10.0, -1.0]), 0.1_f64.mul_add(10.0, -1.0));

    let builder = &mut Builder::new(Stage::Compute);
    let operands = [builder.number(DOUBLE, 5e-324), builder.number(Scalar::Int(4), 2090.0)];
    let scaled = builder.apply(Ldexp, &operands).unwrap();
    assert_eq!(real(builder, scaled), 2_f64.powi(1016));
    assert!(builder.apply(Sin, &operands[..1]).is_err() && builder.apply(Add, &operands).is_err());
}

/// What a function gives for integers of `width` bits, before it is cut to them.
fn integer_reference(function: Function, width: u32, x: i128, y: i128) -> Option<i128> {
    let unsigned = x & ((1 << width) - 1);
    Some(match function {
        Abs => x.abs(),
        Sign => x.signum(),
        Not => !x,
        BitCount => unsigned.count_ones().into(),
        LowestBit if x == 0 => -1,
        LowestBit => x.trailing_zeros().into(),
        HighestBit => 127 - i128::from(x.max(!x).leading_zeros()),
        BitReverse => unsigned.reverse_bits() >> (128 - width),
        Subtract => x - y,
        MultiplyHigh => x.wrapping_mul(y) >> width,
        Divide => x.checked_div(y)?,
        Remainder => x.checked_rem(y)?,
        Modulo => (x.checked_rem(y)? + y) % y,
        Min => x.min(y),
        Max => x.max(y),
        ShiftLeft => x << (y as u32 % width),
        ShiftRight => x >> (y as u32 % width),
        LessOrEqual => (x <= y).into(),
        NotEqual => (x != y).into(),
        ExtractBits if x < 0 || y < 0 => return None,
        ExtractBits => (x >> 2) & 31,
        InsertBits => x & !(31 << 2) | (y & 31) << 2,
        _ => return None,
    })
}

#[test]
fn integers_of_each_width_match_wider_arithmetic() {
    let of_one = [Abs, Sign, Not, BitCount, LowestBit, HighestBit, BitReverse, ExtractBits];
    let of_two = [Subtract, MultiplyHigh, Divide, Remainder, Modulo, Min, Max, ShiftLeft, ShiftRight];
    let functions = of_one.into_iter().chain(of_two).chain([LessOrEqual, NotEqual, InsertBits]);
    let patterns = [0, 1, 37, 0x80, 0x8000, 1 << 31, 1 << 40, 1 << 63, 0x9e37_79b9_7f4a_7c15, u64::MAX - 6, u64::MAX];
    let builder = &mut Builder::new(Stage::Compute);
    let field = [2, 5].map(|count| builder.literal(Scalar::Uint(4), count));
    for scalar in [1, 2, 4, 8].into_iter().flat_map(|bytes| [Scalar::Int(bytes), Scalar::Uint(bytes)]) {
        let width = 8 * scalar.size();
        let is_signed = matches!(scalar, Scalar::Int(_));
        let extend = |pattern: u64| match is_signed {
            true => i128::from(pattern) << (128 - width) >> (128 - width),
            false => i128::from(pattern) & ((1 << width) - 1),
        };
        for function in functions.clone() {
            for [x, y] in patterns.into_iter().flat_map(|x| patterns.map(|y| [x, y])) {
                let Some(mut expected) = integer_reference(function, width, extend(x), extend(y)) else { continue };
                let mut operands = vec![builder.literal(scalar, x), builder.literal(scalar, y)];
                operands.truncate(if of_one.contains(&function) { 1 } else { 2 });
                operands.extend(field.iter().filter(|_| matches!(function, ExtractBits | InsertBits)));
                if function == ExtractBits && is_signed {
                    expected = expected << 123 >> 123;
                }
                let actual = builder.apply(function, &operands).unwrap();
                let expected = builder.literal(actual.scalar, expected as u64);
                assert_eq!(bits(builder, actual), bits(builder, expected), "{function:?} of {scalar:?} {x:#x}, {y:#x}");
            }
        }
    }
}

#[test]
fn conversions_and_casts() {
    let builder = &mut Builder::new(Stage::Compute);
    for (from, number, to, expected) in [
        (FLOAT, -300.7, Scalar::Int(1), -128.0),
        (DOUBLE, 1e12, Scalar::Uint(4), u32::MAX.into()),
        (DOUBLE, -7.9, Scalar::Int(4), -7.0),
        (HALF, -7.5, Scalar::Int(8), -7.0),
        (Scalar::Int(1), -2.0, Scalar::Uint(2), 65534.0),
        (Scalar::Int(4), -2.0, Scalar::Int(8), -2.0),
        (Scalar::Uint(8), 4097.0, HALF, 4096.0),
        (Scalar::Uint(8), 4_294_967_296.0, Scalar::Bool, 1.0),
    ] {
        let number = builder.number(from, number);
        let converted = builder.convert(number, to);
        assert_eq!(real(builder, converted), expected, "{from:?} to {to:?}");
    }
    let long = builder.literal(Scalar::Uint(8), 0xc000_3c00_80ff_7f01);
    for scalar in [Scalar::Int(1), HALF, Scalar::Uint(2), FLOAT] {
        let parts = builder.reinterpret(&[long], scalar).unwrap();
        let last = builder.literal(scalar, 0xc000_3c00_80ff_7f01 >> (64 - 8 * scalar.size()));
        assert_eq!(parts.last(), Some(&last));
        assert!(scalar == HALF || builder.reinterpret(&parts, long.scalar) == Ok(vec![long]));
    }
}

#[test]
fn vectors_and_matrices() {
    use VectorFunction::*;
    assert_eq!(of_vectors(Distance, FLOAT, &[&[1.0, 1.0], &[4.0, 5.0]]), [5.0]);
    assert_eq!(of_vectors(Cross, FLOAT, &[&[1.0, 2.0, 3.0], &[4.0, 5.0, 6.0]]), [-3.0, 6.0, -3.0]);
    assert_eq!(of_vectors(Reflect, FLOAT, &[&[1.0, -1.0], &[0.0, 1.0]]), [1.0, 1.0]);
    assert_eq!(of_vectors(Refract, FLOAT, &[&[0.6, -0.8], &[0.0, 1.0], &[2.0]]), [0.0, 0.0]);
    assert_near(of_vectors(Refract, FLOAT, &[&[0.8, -0.6], &[0.0, 1.0], &[0.75]])[1], -0.8, "refract");
    assert_eq!(of_vectors(Pack(Packed::Snorm4x8), FLOAT, &[&[-2.0, 0.5, 0.0, 1.0]]), [f64::from(0x7f00_4081)]);
    assert_eq!(of_vectors(Pack(Packed::Unorm2x16), FLOAT, &[&[1.0, -1.0]]), [65535.0]);
    assert_eq!(of_vectors(Unpack(Packed::Snorm2x16), Scalar::Uint(4), &[&[f64::from(0x7fff_8000)]]), [-1.0, 1.0]);

    let matrix = [1.0, 0.0, 2.0, -1.0, 3.0, 0.0, 0.0, 5.0, 2.0, 1.0, 4.0, -3.0, 1.0, 0.0, 5.0, 0.0];
    assert_eq!(of_vectors(Determinant, FLOAT, &[&matrix]), [30.0]);
    let builder = &mut Builder::new(Stage::Compute);
    let matrix = matrix.map(|number| builder.number(DOUBLE, number));
    let inverse = builder.apply_to_vectors(Inverse, &[&matrix]).unwrap();
    for (index, entry) in builder.multiply_matrices(&matrix, &inverse, 4).unwrap().into_iter().enumerate() {
        assert!((real(builder, entry) - f64::from(index % 5 == 0)).abs() < 1e-12);
    }
}
