//! Powers, logarithms, and circular and hyperbolic functions. No language has them for doubles.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};

use super::{Function, Words, floats::Floats};
use crate::ir::Unary;

/// `atan(x) / x` by powers of x², the highest first, for x from 0 to 1.
const ARCTANGENT: [f64; 9] = [
    0.002_866_225_7,
    -0.016_165_736_7,
    0.042_909_613_8,
    -0.075_289_64,
    0.106_562_639_3,
    -0.142_088_994_4,
    0.199_935_508_5,
    -0.333_331_452_8,
    1.0,
];
/// `acos(x) / √(1 - x)` by powers of x, the highest first, for x from 0 to 1.
const ARCCOSINE: [f64; 8] = [
    -0.001_262_491_1,
    0.006_670_090_1,
    -0.017_088_125_6,
    0.030_891_881,
    -0.050_174_304_6,
    0.088_978_987_4,
    -0.214_598_801_6,
    FRAC_PI_2,
];
/// Below this, an odd function whose slope is 1 is nearer to its operand than its formula comes.
const NEARLY_ZERO: f64 = 1.0 / 128.0;

impl Floats<'_> {
    pub fn transcendental(&mut self, function: Function, operands: &[Words]) -> Option<Words> {
        Some(match (function, operands) {
            _ if self.is_double() => return None,
            (Function::Exp, &[x]) => {
                let exponent = self.multiply(x, LOG2_E);
                self.single(Unary::Exp2, exponent)
            }
            (Function::Exp2, &[x]) => self.single(Unary::Exp2, x),
            (Function::Log, &[x]) => self.log(x),
            (Function::Log2, &[x]) => self.single(Unary::Log2, x),
            (Function::Pow, &[x, y]) => self.pow(x, y),
            (Function::Sin, &[x]) => self.single(Unary::Sin, x),
            (Function::Cos, &[x]) => self.single(Unary::Cos, x),
            (Function::Tan, &[x]) => {
                let sine = self.single(Unary::Sin, x);
                let cosine = self.single(Unary::Cos, x);
                self.divide(sine, cosine)
            }
            (Function::Asin, &[x]) => self.odd(x, Self::asin),
            (Function::Acos, &[x]) => {
                let magnitude = self.abs(x);
                let angle = self.acos(magnitude);
                self.mirror_if_negative(angle, x)
            }
            (Function::Atan, &[x]) => self.odd(x, Self::atan),
            (Function::Atan2, &[y, x]) => self.atan2(y, x),
            (Function::Sinh, &[x]) => self.odd(x, Self::sinh),
            (Function::Cosh, &[x]) => {
                let magnitude = self.abs(x);
                let [rising, falling] = self.half_exponentials(magnitude);
                self.add(rising, falling)
            }
            (Function::Tanh, &[x]) => self.odd(x, Self::tanh),
            (Function::Asinh, &[x]) => self.odd(x, Self::asinh),
            (Function::Acosh, &[x]) => self.acosh(x),
            (Function::Atanh, &[x]) => self.odd(x, Self::atanh),
            _ => return None,
        })
    }

    fn log(&mut self, x: Words) -> Words {
        let logarithm = self.single(Unary::Log2, x);
        self.multiply(logarithm, LN_2)
    }

    /// Drivers multiply out the smallest constant powers, and programs rely on that for negative numbers.
    fn pow(&mut self, x: Words, y: Words) -> Words {
        match self.known(y) {
            Some(0.5) => self.sqrt(x),
            Some(1.0) => x,
            Some(2.0) => self.multiply(x, x),
            Some(3.0) => {
                let square = self.multiply(x, x);
                self.multiply(square, x)
            }
            Some(4.0) => {
                let square = self.multiply(x, x);
                self.multiply(square, square)
            }
            _ => {
                let logarithm = self.single(Unary::Log2, x);
                let exponent = self.multiply(logarithm, y);
                let power = self.single(Unary::Exp2, exponent);
                let is_zeroth = self.equal(y, 0.0);
                self.select(is_zeroth, 1.0, power)
            }
        }
    }

    fn polynomial(&mut self, x: Words, coefficients: &[f64]) -> Words {
        let highest = self.words(coefficients[0]);
        coefficients[1..].iter().fold(highest, |sum, &coefficient| {
            let product = self.multiply(sum, x);
            self.add(product, coefficient)
        })
    }

    /// An odd function with a slope of 1 at zero, from its formula for positive numbers.
    fn odd(&mut self, x: Words, formula: fn(&mut Self, Words) -> Words) -> Words {
        let magnitude = self.abs(x);
        let result = formula(self, magnitude);
        let signed = self.with_sign_of(result, x);
        let is_nearly_zero = self.less(magnitude, NEARLY_ZERO);
        self.select(is_nearly_zero, x, signed)
    }

    /// Moves an angle to the second quadrant if `x` is negative.
    fn mirror_if_negative(&mut self, angle: Words, x: Words) -> Words {
        let is_negative = self.less(x, 0.0);
        let mirrored = self.subtract(PI, angle);
        self.select(is_negative, mirrored, angle)
    }

    fn acos(&mut self, x: Words) -> Words {
        let rest = self.subtract(1.0, x);
        let root = self.sqrt(rest);
        let series = self.polynomial(x, &ARCCOSINE);
        self.multiply(root, series)
    }

    fn asin(&mut self, x: Words) -> Words {
        let complement = self.acos(x);
        self.subtract(FRAC_PI_2, complement)
    }

    fn atan(&mut self, x: Words) -> Words {
        let one = self.words(1.0);
        self.first_quadrant(x, one)
    }

    fn atan2(&mut self, y: Words, x: Words) -> Words {
        let rise = self.abs(y);
        let run = self.abs(x);
        let angle = self.first_quadrant(rise, run);
        let upper = self.mirror_if_negative(angle, x);
        self.with_sign_of(upper, y)
    }

    fn first_quadrant(&mut self, rise: Words, run: Words) -> Words {
        let is_steep = self.less(run, rise);
        let shorter = self.select(is_steep, run, rise);
        let longer = self.select(is_steep, rise, run);
        let quotient = self.divide(shorter, longer);
        // Two zeros have a slope of 0, and two infinities one of 1.
        let is_diagonal = self.equal(rise, run);
        let is_flat = self.equal(rise, 0.0);
        let diagonal = self.select(is_flat, 0.0, 1.0);
        let slope = self.select(is_diagonal, diagonal, quotient);

        let square = self.multiply(slope, slope);
        let series = self.polynomial(square, &ARCTANGENT);
        let angle = self.multiply(slope, series);
        let complement = self.subtract(FRAC_PI_2, angle);
        self.select(is_steep, complement, angle)
    }

    /// Half of `exp(x)` and half of `exp(-x)`.
    fn half_exponentials(&mut self, x: Words) -> [Words; 2] {
        let exponent = self.multiply(x, LOG2_E);
        let lowered = self.add(exponent, -1.0);
        let rising = self.single(Unary::Exp2, lowered);
        [rising, self.divide(0.25, rising)]
    }

    fn sinh(&mut self, x: Words) -> Words {
        let [rising, falling] = self.half_exponentials(x);
        self.subtract(rising, falling)
    }

    /// This form gives 1 where the exponential overflows.
    fn tanh(&mut self, x: Words) -> Words {
        let exponent = self.multiply(x, 2.0 * LOG2_E);
        let power = self.single(Unary::Exp2, exponent);
        let divisor = self.add(power, 1.0);
        let shortfall = self.divide(2.0, divisor);
        self.subtract(1.0, shortfall)
    }

    fn asinh(&mut self, x: Words) -> Words {
        let square = self.multiply(x, x);
        let sum = self.add(square, 1.0);
        let root = self.sqrt(sum);
        // The bound stands in where the square overflows.
        let bound = self.add(x, 1.0);
        let hypotenuse = self.min(root, bound);
        let power = self.add(x, hypotenuse);
        self.log(power)
    }

    fn acosh(&mut self, x: Words) -> Words {
        let [below, above] = [-1.0, 1.0].map(|step| {
            let sum = self.add(x, step);
            self.sqrt(sum)
        });
        let root = self.multiply(below, above);
        let power = self.add(x, root);
        self.log(power)
    }

    fn atanh(&mut self, x: Words) -> Words {
        let above = self.add(x, 1.0);
        let below = self.subtract(1.0, x);
        let ratio = self.divide(above, below);
        let logarithm = self.single(Unary::Log2, ratio);
        self.multiply(logarithm, LN_2 / 2.0)
    }
}
