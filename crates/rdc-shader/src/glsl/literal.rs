//! Numbers as GLSL writes them.

use crate::Scalar;

#[derive(Clone, Copy)]
pub enum Literal {
    Integer { scalar: Scalar, bits: u64 },
    Real { scalar: Scalar, value: f64 },
}

impl Literal {
    pub fn parse(token: &str) -> Option<Self> {
        let token = token.to_ascii_lowercase();
        match token.strip_prefix("0x") {
            Some(digits) => Self::integer(digits, 16),
            None if token.contains(['.', 'e', 'f']) => Self::real(&token),
            None => Self::integer(&token, if token.starts_with('0') { 8 } else { 10 }),
        }
    }

    fn integer(token: &str, radix: u32) -> Option<Self> {
        let digits = token.trim_end_matches(['u', 'l', 's']);
        let scalar = match &token[digits.len()..] {
            "" => Scalar::Int(4),
            "u" => Scalar::Uint(4),
            "l" => Scalar::Int(8),
            "ul" => Scalar::Uint(8),
            "s" => Scalar::Int(2),
            "us" => Scalar::Uint(2),
            _ => return None,
        };
        let bits = u64::from_str_radix(digits, radix).ok()?;
        (scalar.size() == 8 || u32::try_from(bits).is_ok()).then_some(Self::Integer { scalar, bits })
    }

    fn real(token: &str) -> Option<Self> {
        let digits = token.trim_end_matches(['f', 'l', 'h']);
        let scalar = match &token[digits.len()..] {
            "" | "f" => Scalar::Float(4),
            "lf" => Scalar::Float(8),
            "hf" => Scalar::Float(2),
            _ => return None,
        };
        Some(Self::Real { scalar, value: digits.parse().ok()? })
    }
}
