//! GLSL's operators and built-in functions, on constants.

use super::value::{Primitive, Value, Vector};

/// The result of an operation that GLSL leaves undefined.
const UNDEFINED: f64 = f64::NAN;

/// How tightly a binary operator binds. `None` for any other token.
pub fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 1,
        "^^" => 2,
        "&&" => 3,
        "|" => 4,
        "^" => 5,
        "&" => 6,
        "==" | "!=" => 7,
        "<" | ">" | "<=" | ">=" => 8,
        "<<" | ">>" => 9,
        "+" | "-" => 10,
        "*" | "/" | "%" => 11,
        _ => return None,
    })
}

pub fn unary(operator: &str, operand: &Value) -> Option<Vector> {
    let operand = operand.vector()?;
    match operator {
        "-" => Vector::combine([operand], None, |[x]| -x),
        "~" => Vector::combine([operand], None, |[x]| -x - 1.0),
        "!" => Vector::combine([operand], Some(Primitive::Bool), |[x]| f64::from(x == 0.0)),
        _ => Some(operand.clone()),
    }
}

pub fn binary(operator: &str, left: &Value, right: &Value) -> Option<Vector> {
    // One operand can decide these, even if the other is not known.
    let truths = [left.truth(), right.truth()];
    match operator {
        "||" if truths.contains(&Some(true)) => boolean(true),
        "&&" if truths.contains(&Some(false)) => boolean(false),
        "||" => boolean(truths[0]? | truths[1]?),
        "&&" => boolean(truths[0]? & truths[1]?),
        "^^" => boolean(truths[0]? ^ truths[1]?),
        _ => arithmetic(operator, left.vector()?, right.vector()?),
    }
}

fn arithmetic(operator: &str, left: &Vector, right: &Vector) -> Option<Vector> {
    let is_whole = left.primitive.is_whole() && right.primitive.is_whole();
    let real = |function: fn(f64, f64) -> f64| Vector::combine([left, right], None, |[x, y]| function(x, y));
    let whole = |function: fn(i64, i64) -> Option<i64>| {
        Vector::combine([left, right], None, |[x, y]| low_word(function(x as i64, y as i64)))
    };
    // A shift has the type of its left operand.
    let shift = |function: fn(i64, u32) -> i64| {
        let count = right.to(left.primitive.max(Primitive::Int))?;
        let shifted = |[x, y]: [f64; 2]| low_word((0.0..32.0).contains(&y).then(|| function(x as i64, y as u32)));
        Vector::combine([left, &count], None, shifted)
    };
    match operator {
        "==" => boolean(!compare(left, right, f64::ne)?.components.contains(&1.0)),
        "!=" => boolean(compare(left, right, f64::ne)?.components.contains(&1.0)),
        "<" => compare(left, right, f64::lt),
        ">" => compare(left, right, f64::gt),
        "<=" => compare(left, right, f64::le),
        ">=" => compare(left, right, f64::ge),
        "+" => real(|x, y| x + y),
        "-" => real(|x, y| x - y),
        "*" if !is_whole => real(|x, y| x * y),
        "/" if !is_whole => real(|x, y| x / y),
        _ if !is_whole => None,
        "*" => whole(|x, y| Some(x.wrapping_mul(y))),
        "/" => whole(i64::checked_div),
        "%" => whole(i64::checked_rem),
        "&" => whole(|x, y| Some(x & y)),
        "|" => whole(|x, y| Some(x | y)),
        "^" => whole(|x, y| Some(x ^ y)),
        "<<" => shift(|x, count| x << count),
        ">>" => shift(|x, count| x >> count),
        _ => None,
    }
}

/// `None` for a function that we do not work out.
pub fn call(function: &str, arguments: &[Value]) -> Option<Vector> {
    match arguments.iter().map(Value::vector).collect::<Option<Vec<_>>>()?[..] {
        [x] => call_with_one(function, x),
        [x, y] => call_with_two(function, x, y),
        [x, y, z] => call_with_three(function, [x, y, z]),
        _ => None,
    }
}

fn call_with_one(function: &str, x: &Vector) -> Option<Vector> {
    let each = |result: Primitive, function: fn(f64) -> f64| Vector::combine([x], Some(result), |[x]| function(x));
    let real = |function| each(x.primitive.max(Primitive::Float), function);
    match function {
        "abs" => each(x.primitive, f64::abs),
        "sign" => each(x.primitive, |x| if x == 0.0 { 0.0 } else { x.signum() }),
        "floor" => real(f64::floor),
        "ceil" => real(f64::ceil),
        "trunc" => real(f64::trunc),
        // The driver chooses which way a half goes.
        "round" => real(|x| if x.fract().abs() == 0.5 { UNDEFINED } else { x.round() }),
        "roundEven" => real(f64::round_ties_even),
        "fract" => real(|x| x - x.floor()),
        "sqrt" => real(f64::sqrt),
        "inversesqrt" => real(|x| x.sqrt().recip()),
        "exp" => real(f64::exp),
        "exp2" => real(f64::exp2),
        "log" => real(f64::ln),
        "log2" => real(f64::log2),
        "radians" => real(f64::to_radians),
        "degrees" => real(f64::to_degrees),
        "sin" => real(f64::sin),
        "cos" => real(f64::cos),
        "length" => call_with_one("sqrt", &call_with_two("dot", x, x)?),
        "any" => boolean(x.components.contains(&1.0)),
        "all" => boolean(!x.components.contains(&0.0)),
        "not" => each(Primitive::Bool, |x| f64::from(x == 0.0)),
        "bitCount" => each(Primitive::Int, |x| (x as i64 as u32).count_ones().into()),
        "findLSB" => each(Primitive::Int, |x| if x == 0.0 { -1.0 } else { (x as i64).trailing_zeros().into() }),
        // For a negative number it finds the highest bit that is clear.
        "findMSB" => each(Primitive::Int, |x| (x.max(-x - 1.0) as u32).checked_ilog2().map_or(-1.0, f64::from)),
        _ => None,
    }
}

fn call_with_two(function: &str, x: &Vector, y: &Vector) -> Option<Vector> {
    let real = x.primitive.max(y.primitive).max(Primitive::Float);
    match function {
        "min" => Vector::combine([x, y], None, |[x, y]| x.min(y)),
        "max" => Vector::combine([x, y], None, |[x, y]| x.max(y)),
        "pow" => Vector::combine([x, y], Some(real), |[x, y]| if x < 0.0 { UNDEFINED } else { x.powf(y) }),
        "mod" => Vector::combine([x, y], Some(real), |[x, y]| x - y * (x / y).floor()),
        "step" => Vector::combine([x, y], Some(real), |[edge, x]| f64::from(x >= edge)),
        "dot" => Vector::new(real, [Vector::combine([x, y], Some(real), |[x, y]| x * y)?.components.iter().sum()]),
        "equal" => compare(x, y, f64::eq),
        "notEqual" => compare(x, y, f64::ne),
        "lessThan" => compare(x, y, f64::lt),
        "lessThanEqual" => compare(x, y, f64::le),
        "greaterThan" => compare(x, y, f64::gt),
        "greaterThanEqual" => compare(x, y, f64::ge),
        _ => None,
    }
}

fn call_with_three(function: &str, arguments: [&Vector; 3]) -> Option<Vector> {
    match function {
        "clamp" => Vector::combine(arguments, None, |[x, low, high]| x.max(low).min(high)),
        "mix" => Vector::combine(arguments, None, |[x, y, share]| x * (1.0 - share) + y * share),
        _ => None,
    }
}

fn compare(left: &Vector, right: &Vector, holds: fn(&f64, &f64) -> bool) -> Option<Vector> {
    Vector::combine([left, right], Some(Primitive::Bool), |[x, y]| f64::from(holds(&x, &y)))
}

fn boolean(value: bool) -> Option<Vector> {
    Vector::new(Primitive::Bool, [f64::from(value)])
}

/// The 32 bits that an integer operation keeps.
fn low_word(result: Option<i64>) -> f64 {
    result.map_or(UNDEFINED, |result| f64::from(result as u32))
}
