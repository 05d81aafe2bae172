//! The integer expressions of preprocessor conditions, array lengths and layout qualifiers.

use super::{
    cursor::Cursor,
    lexer::{Token, is_name},
};
use crate::limits;

/// `None` if the tokens are no integer expression, or if `value_of` does not know one of their names.
pub fn evaluate(tokens: &[Token], value_of: &dyn Fn(&str) -> Option<i64>) -> Option<i64> {
    let mut parser = Parser { cursor: Cursor::new(tokens), value_of };
    let value = parser.conditional(0)?;
    parser.cursor.is_empty().then_some(value)
}

struct Parser<'t, 'a> {
    cursor: Cursor<'t, 'a>,
    value_of: &'t dyn Fn(&str) -> Option<i64>,
}

impl Parser<'_, '_> {
    fn conditional(&mut self, depth: usize) -> Option<i64> {
        let condition = self.binary(0, depth)?;
        if !self.cursor.eat("?") {
            return Some(condition);
        }
        let if_true = self.ended_by(":", depth)?;
        let if_false = self.conditional(depth + 1)?;
        Some(if condition != 0 { if_true } else { if_false })
    }

    /// Reads a nested expression, and the token that must follow it.
    fn ended_by(&mut self, end: &str, depth: usize) -> Option<i64> {
        let value = self.conditional(depth + 1)?;
        self.cursor.eat(end).then_some(value)
    }

    /// Takes only the operators whose precedence is above `floor`.
    fn binary(&mut self, floor: u8, depth: usize) -> Option<i64> {
        let mut left = self.unary(depth)?;
        while let Some(operator) = Operator::parse(self.cursor.peek())
            && operator.precedence > floor
        {
            self.cursor.take();
            let right = self.binary(operator.precedence, depth + 1)?;
            left = (operator.apply)(left, right);
        }
        Some(left)
    }

    fn unary(&mut self, depth: usize) -> Option<i64> {
        if depth >= limits::DEPTH {
            return None;
        }
        match self.cursor.take() {
            "(" => self.ended_by(")", depth),
            "+" | "int" | "uint" => self.unary(depth + 1),
            "-" => Some(self.unary(depth + 1)?.wrapping_neg()),
            "~" => Some(!self.unary(depth + 1)?),
            "!" => Some((self.unary(depth + 1)? == 0).into()),
            "min" if self.cursor.eat("(") => self.call(i64::min, depth),
            "max" if self.cursor.eat("(") => self.call(i64::max, depth),
            name if is_name(name) => (self.value_of)(name),
            literal => parse_integer(literal),
        }
    }

    fn call(&mut self, function: fn(i64, i64) -> i64, depth: usize) -> Option<i64> {
        let first = self.ended_by(",", depth)?;
        let second = self.ended_by(")", depth)?;
        Some(function(first, second))
    }
}

fn parse_integer(literal: &str) -> Option<i64> {
    let digits = literal.trim_end_matches(['u', 'U']);
    match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => i64::from_str_radix(&digits[2..], 16).ok(),
        [b'0', ..] => i64::from_str_radix(digits, 8).ok(),
        _ => digits.parse().ok(),
    }
}

struct Operator {
    precedence: u8,
    apply: fn(i64, i64) -> i64,
}

impl Operator {
    fn parse(token: &str) -> Option<Self> {
        Some(match token {
            "||" => Self { precedence: 1, apply: |a, b| (a != 0 || b != 0).into() },
            "&&" => Self { precedence: 2, apply: |a, b| (a != 0 && b != 0).into() },
            "|" => Self { precedence: 3, apply: |a, b| a | b },
            "^" => Self { precedence: 4, apply: |a, b| a ^ b },
            "&" => Self { precedence: 5, apply: |a, b| a & b },
            "==" => Self { precedence: 6, apply: |a, b| (a == b).into() },
            "!=" => Self { precedence: 6, apply: |a, b| (a != b).into() },
            "<" => Self { precedence: 7, apply: |a, b| (a < b).into() },
            ">" => Self { precedence: 7, apply: |a, b| (a > b).into() },
            "<=" => Self { precedence: 7, apply: |a, b| (a <= b).into() },
            ">=" => Self { precedence: 7, apply: |a, b| (a >= b).into() },
            "<<" => Self { precedence: 8, apply: |a, b| a.wrapping_shl(b as u32) },
            ">>" => Self { precedence: 8, apply: |a, b| a.wrapping_shr(b as u32) },
            "+" => Self { precedence: 9, apply: i64::wrapping_add },
            "-" => Self { precedence: 9, apply: i64::wrapping_sub },
            "*" => Self { precedence: 10, apply: i64::wrapping_mul },
            "/" => Self { precedence: 10, apply: |a, b| a.checked_div(b).unwrap_or(0) },
            "%" => Self { precedence: 10, apply: |a, b| a.checked_rem(b).unwrap_or(0) },
            _ => return None,
        })
    }
}
