//! Expressions over earlier fields. The interpreter and the typed readers share these operators, so they agree.

use alloc::{boxed::Box, string::String, vec::Vec};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Expr {
    Constant(i64),
    Variable(Variable),
    Field {
        slot: usize,
        /// The members that lead to it. Only the compiler needs them.
        #[serde(skip)]
        path: Vec<String>,
    },
    Binary(Operator, Box<[Expr; 2]>),
    /// `condition ? then : otherwise`
    Choose(Box<[Expr; 3]>),
    In(Box<Expr>, Vec<i64>),
    MipCount(Box<Expr>),
}

/// What a layout can ask about the capture around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Variable {
    Version,
    Release,
    PointerSize,
    Remaining,
    InFrame,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    BitOr,
    BitAnd,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Max,
}

impl Operator {
    /// Never panics: the operands come from the capture.
    #[inline]
    pub fn apply(self, a: i64, b: i64) -> i64 {
        match self {
            Self::Or => (a != 0 || b != 0).into(),
            Self::And => (a != 0 && b != 0).into(),
            Self::Equal => (a == b).into(),
            Self::NotEqual => (a != b).into(),
            Self::Less => (a < b).into(),
            Self::LessOrEqual => (a <= b).into(),
            Self::Greater => (a > b).into(),
            Self::GreaterOrEqual => (a >= b).into(),
            Self::BitOr => a | b,
            Self::BitAnd => a & b,
            Self::ShiftLeft => a.unbounded_shl(b as u32),
            Self::ShiftRight => a.unbounded_shr(b as u32),
            Self::Add => a.saturating_add(b),
            Self::Subtract => a.saturating_sub(b),
            Self::Multiply => a.saturating_mul(b),
            Self::Divide => a.checked_div(b).unwrap_or(0),
            Self::Max => a.max(b),
        }
    }
}

/// The length of a full mip chain whose largest side is `size`.
pub fn mip_count(size: i64) -> i64 {
    i64::from(size.max(1).ilog2()) + 1
}

impl Expr {
    pub fn evaluate(&self, slots: &[i64], variable: &impl Fn(Variable) -> i64) -> i64 {
        let of = |expr: &Self| expr.evaluate(slots, variable);
        match self {
            Self::Constant(value) => *value,
            Self::Variable(name) => variable(*name),
            Self::Field { slot, .. } => slots[*slot],
            Self::Binary(operator, operands) => operator.apply(of(&operands[0]), of(&operands[1])),
            Self::Choose(parts) => of(&parts[if of(&parts[0]) != 0 { 1 } else { 2 }]),
            Self::In(subject, values) => values.contains(&of(subject)).into(),
            Self::MipCount(size) => mip_count(of(size)),
        }
    }
}
