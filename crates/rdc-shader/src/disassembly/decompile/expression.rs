//! Expressions as text, with brackets only where precedence needs them.

use rspirv::spirv::{Op, Word};

/// How tightly an operator binds, from the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Assignment,
    Conditional,
    LogicalOr,
    LogicalAnd,
    BitwiseOr,
    BitwiseXor,
    BitwiseAnd,
    Equality,
    Comparison,
    Shift,
    Sum,
    Product,
    Unary,
    /// A name, a literal, a call or a member.
    Primary,
}

#[derive(Clone)]
pub struct Expression {
    pub text: String,
    /// The precedence of the outermost operator.
    precedence: Precedence,
    /// The operand, if the expression is a bitcast.
    pub cast_source: Option<Box<CastSource>>,
}

#[derive(Clone)]
pub struct CastSource {
    pub type_id: Word,
    pub value: Expression,
}

impl Expression {
    fn new(text: String, precedence: Precedence) -> Self {
        Self { text, precedence, cast_source: None }
    }

    /// A name, a literal, a call or a member. A negative literal binds as its sign does.
    pub fn primary(text: String) -> Self {
        let precedence = if text.starts_with('-') { Precedence::Unary } else { Precedence::Primary };
        Self::new(text, precedence)
    }

    pub fn unary(sign: &str, operand: Self) -> Self {
        Self::new(format!("{sign}{}", operand.into_primary()), Precedence::Unary)
    }

    /// Operators associate to the left, so an equal one on the right needs brackets.
    pub fn binary(left: Self, operator: BinaryOperator, right: Self) -> Self {
        let BinaryOperator { sign, precedence } = operator;
        let left = left.bracketed_if(|own| own < precedence);
        let right = right.bracketed_if(|own| own <= precedence);
        Self::new(format!("{left} {sign} {right}"), precedence)
    }

    pub fn conditional(operands: [Self; 3]) -> Self {
        let [condition, if_true, if_false] =
            operands.map(|operand| operand.bracketed_if(|own| own <= Precedence::Conditional));
        Self::new(format!("{condition} ? {if_true} : {if_false}"), Precedence::Conditional)
    }

    /// The text, in a form that a member or an index can follow.
    pub fn into_primary(self) -> String {
        self.bracketed_if(|own| own < Precedence::Primary)
    }

    /// The text of the opposite condition.
    pub fn into_negation(self) -> String {
        format!("!{}", self.bracketed_if(|own| own < Precedence::Unary))
    }

    fn bracketed_if(self, is_too_loose: impl Fn(Precedence) -> bool) -> String {
        if is_too_loose(self.precedence) { format!("({})", self.text) } else { self.text }
    }
}

pub fn unary_sign(op: Op) -> Option<&'static str> {
    match op {
        Op::SNegate | Op::FNegate => Some("-"),
        Op::LogicalNot => Some("!"),
        Op::Not => Some("~"),
        _ => None,
    }
}

#[derive(Clone, Copy)]
pub struct BinaryOperator {
    sign: &'static str,
    precedence: Precedence,
}

impl BinaryOperator {
    pub fn of(op: Op) -> Option<Self> {
        use Precedence::*;
        let (sign, precedence) = match op {
            Op::Store | Op::CopyMemory => ("=", Assignment),
            Op::LogicalOr => ("||", LogicalOr),
            Op::LogicalAnd => ("&&", LogicalAnd),
            Op::BitwiseOr => ("|", BitwiseOr),
            Op::BitwiseXor => ("^", BitwiseXor),
            Op::BitwiseAnd => ("&", BitwiseAnd),
            Op::IEqual | Op::FOrdEqual | Op::LogicalEqual => ("==", Equality),
            Op::INotEqual | Op::FOrdNotEqual | Op::FUnordNotEqual | Op::LogicalNotEqual => ("!=", Equality),
            Op::SLessThan | Op::ULessThan | Op::FOrdLessThan => ("<", Comparison),
            Op::SGreaterThan | Op::UGreaterThan | Op::FOrdGreaterThan => (">", Comparison),
            Op::SLessThanEqual | Op::ULessThanEqual | Op::FOrdLessThanEqual => ("<=", Comparison),
            Op::SGreaterThanEqual | Op::UGreaterThanEqual | Op::FOrdGreaterThanEqual => (">=", Comparison),
            Op::ShiftLeftLogical => ("<<", Shift),
            Op::ShiftRightLogical | Op::ShiftRightArithmetic => (">>", Shift),
            Op::IAdd | Op::FAdd => ("+", Sum),
            Op::ISub | Op::FSub => ("-", Sum),
            Op::IMul | Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => ("*", Product),
            Op::VectorTimesMatrix | Op::MatrixTimesVector | Op::MatrixTimesMatrix => ("*", Product),
            Op::SDiv | Op::UDiv | Op::FDiv => ("/", Product),
            Op::UMod | Op::SMod => ("%", Product),
            _ => return None,
        };
        Some(Self { sign, precedence })
    }
}
