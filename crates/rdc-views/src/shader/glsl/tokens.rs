//! GLSL as lines of tokens, and the integer expressions of its conditions and array sizes.

use std::borrow::Cow;

use crate::shader::limits;

pub type Token<'a> = Cow<'a, str>;

const OPERATORS: [&str; 9] = ["##", "&&", "||", "==", "!=", "<=", ">=", "<<", ">>"];

/// Stands for a bracket that follows a macro's name with no space, in its definition.
pub const PARAMETERS: &str = "#(";

pub fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

/// Empty lines follow each joined one, so that the others keep their numbers.
pub fn join_continued_lines(source: &str) -> String {
    let (mut joined, mut held) = (String::with_capacity(source.len()), 0);
    for line in source.lines() {
        held += 1;
        match line.strip_suffix('\\') {
            Some(start) => joined.push_str(start),
            None => joined.extend([line, &"\n".repeat(std::mem::take(&mut held))]),
        }
    }
    joined
}

/// Takes one line from `rest`, without its comments.
pub fn line<'a>(rest: &mut &'a str, budget: &mut usize) -> Vec<Token<'a>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut is_adjacent = false;
    while let Some(first) = rest.chars().next() {
        let until = |end: &str, kept| rest[2..].find(end).map_or(rest.len(), |at| at + 2 + kept);
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '.' && first.is_ascii_digit();
        let (length, is_token) = match first {
            '/' if rest.starts_with("//") => (until("\n", 0), false),
            '/' if rest.starts_with("/*") => (until("*/", 2), false),
            _ if is_word(first) => (rest.find(|c| !is_word(c)).unwrap_or(rest.len()), true),
            _ if OPERATORS.iter().any(|operator| rest.starts_with(operator)) => (2, true),
            _ => (first.len_utf8(), !first.is_whitespace() && first != '\0'),
        };
        let token;
        (token, *rest) = rest.split_at(length);
        if first == '\n' || is_token && *budget == 0 {
            break;
        }
        if is_token {
            *budget -= 1;
            let opens_parameters = token == "(" && is_adjacent && tokens.len() == 3 && tokens[..2] == ["#", "define"];
            tokens.push(if opens_parameters { PARAMETERS } else { token }.into());
        }
        is_adjacent = is_token;
    }
    tokens
}

/// `None` if it is no integer expression, or `value_of` does not know one of its names.
pub fn evaluate(tokens: &[Token], value_of: &dyn Fn(&str) -> Option<i64>) -> Option<i64> {
    let mut expression = Expression { tokens, value_of };
    expression.conditional(0).filter(|_| expression.tokens.is_empty())
}

struct Expression<'t, 'a> {
    tokens: &'t [Token<'a>],
    value_of: &'t dyn Fn(&str) -> Option<i64>,
}

impl Expression<'_, '_> {
    fn eat(&mut self, token: &str) -> Option<()> {
        self.tokens.first().filter(|first| *first == token)?;
        self.tokens = &self.tokens[1..];
        Some(())
    }

    fn conditional(&mut self, depth: usize) -> Option<i64> {
        let condition = self.binary(0, depth)?;
        if self.eat("?").is_none() {
            return Some(condition);
        }
        let then = self.conditional(depth + 1)?;
        self.eat(":")?;
        let otherwise = self.conditional(depth + 1)?;
        Some(if condition == 0 { otherwise } else { then })
    }

    /// Takes the operators that bind tighter than `floor`.
    fn binary(&mut self, floor: u8, depth: usize) -> Option<i64> {
        let mut left = self.unary(depth)?;
        while let Some((rank, apply)) = self.tokens.first().and_then(|token| operator(token))
            && rank > floor
        {
            self.tokens = &self.tokens[1..];
            left = apply(left, self.binary(rank, depth + 1)?);
        }
        Some(left)
    }

    fn unary(&mut self, depth: usize) -> Option<i64> {
        let (token, rest) = self.tokens.split_first().filter(|_| depth < limits::DEPTH)?;
        self.tokens = rest;
        match &**token {
            "(" => self.conditional(depth + 1).filter(|_| self.eat(")").is_some()),
            "+" | "int" | "uint" => self.unary(depth + 1),
            "-" => Some(self.unary(depth + 1)?.wrapping_neg()),
            "~" => Some(!self.unary(depth + 1)?),
            "!" => Some((self.unary(depth + 1)? == 0).into()),
            name @ ("min" | "max") if self.eat("(").is_some() => {
                let first = self.conditional(depth + 1).filter(|_| self.eat(",").is_some())?;
                let second = self.conditional(depth + 1).filter(|_| self.eat(")").is_some())?;
                Some(if name == "min" { first.min(second) } else { first.max(second) })
            }
            name if is_name(name) => (self.value_of)(name),
            number => match number.trim_end_matches(['u', 'U']) {
                hex if hex.starts_with("0x") || hex.starts_with("0X") => i64::from_str_radix(&hex[2..], 16).ok(),
                digits => i64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }).ok(),
            },
        }
    }
}

type Operation = fn(i64, i64) -> i64;

fn operator(token: &str) -> Option<(u8, Operation)> {
    Some(match token {
        "||" => (1, |a, b| (a != 0 || b != 0).into()),
        "&&" => (2, |a, b| (a != 0 && b != 0).into()),
        "|" => (3, |a, b| a | b),
        "^" => (4, |a, b| a ^ b),
        "&" => (5, |a, b| a & b),
        "==" => (6, |a, b| (a == b).into()),
        "!=" => (6, |a, b| (a != b).into()),
        "<" => (7, |a, b| (a < b).into()),
        ">" => (7, |a, b| (a > b).into()),
        "<=" => (7, |a, b| (a <= b).into()),
        ">=" => (7, |a, b| (a >= b).into()),
        "<<" => (8, |a, b| a.wrapping_shl(b as u32)),
        ">>" => (8, |a, b| a.wrapping_shr(b as u32)),
        "+" => (9, i64::wrapping_add),
        "-" => (9, i64::wrapping_sub),
        "*" => (10, i64::wrapping_mul),
        "/" => (10, |a, b| a.checked_div(b).unwrap_or(0)),
        "%" => (10, |a, b| a.checked_rem(b).unwrap_or(0)),
        _ => return None,
    })
}

/// How many tokens there are before the first of `ends` that is outside all brackets.
pub fn length_until(tokens: &[Token], ends: &[&str]) -> usize {
    let mut depth = 0_usize;
    let is_end = |token: &Token| {
        let is_end = depth == 0 && ends.contains(&&**token);
        match &**token {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_end
    };
    tokens.iter().position(is_end).unwrap_or(tokens.len())
}

/// The pieces between the commas that are outside all brackets.
pub fn split_commas<'t, 'a>(mut tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut pieces = Vec::new();
    loop {
        let (piece, rest) = tokens.split_at(length_until(tokens, &[","]));
        pieces.push(piece);
        let Some(rest) = rest.get(1..) else { return pieces };
        tokens = rest;
    }
}
