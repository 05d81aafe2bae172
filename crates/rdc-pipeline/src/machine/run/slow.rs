//! The arithmetic that is too long or too rare to inline.

use rdc_shader::ir::{Binary, Unary};

use crate::{LANES, Lanes, lanes::vectorised};

#[inline(never)]
pub fn slow_unary(operation: Unary, from: &Lanes) -> Lanes {
    Lanes::from_fn(|lane| operation.evaluate(from[lane]))
}

vectorised! {
    pub fn slow_binary(operation: Binary, left: &Lanes, right: &Lanes) -> Lanes {
        use Binary::*;
        let (mut differences, mut signs) = (0, right[0]);
        for lane in 0..LANES {
            differences |= right[lane] ^ right[0];
            signs |= left[lane];
        }
        let is_unsigned = matches!(operation, UnsignedDivide | UnsignedRemainder) || signs.cast_signed() >= 0;
        let divisor = Divisor::new(right[0]).filter(|_| differences == 0 && is_unsigned);
        match (operation, divisor) {
            (UnsignedDivide | SignedDivide, Some(divisor)) => Lanes::from_fn(|lane| divisor.quotient(left[lane])),
            (UnsignedRemainder | SignedRemainder, Some(divisor)) => {
                Lanes::from_fn(|lane| left[lane] - divisor.quotient(left[lane]) * divisor.word)
            }
            _ => Lanes::from_fn(|lane| operation.evaluate(left[lane], right[lane])),
        }
    }
}

/// Divides by multiplying, as processors have no vector division of integers.
#[derive(Clone, Copy)]
struct Divisor {
    word: u32,
    reciprocal: u32,
}

impl Divisor {
    fn new(word: u32) -> Option<Self> {
        Some(Self { word, reciprocal: u32::MAX.checked_div(word)? })
    }

    #[inline(always)]
    fn quotient(self, dividend: u32) -> u32 {
        // The estimate is right, or one too small.
        let estimate = Binary::UnsignedMultiplyHigh.evaluate(dividend, self.reciprocal);
        estimate + u32::from(dividend - estimate * self.word >= self.word)
    }
}
