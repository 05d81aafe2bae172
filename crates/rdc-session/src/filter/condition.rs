//! A filter whose names have been looked up, and whether an event meets it.

use std::collections::BTreeSet;

use rdc_core::ResourceId;

use super::{fields::Operand, subject::Subject, syntax::Comparison, value::Value};

pub enum Condition {
    Any(Vec<Condition>),
    All(Vec<Condition>),
    Not(Box<Condition>),
    /// By event ID, what was worked out for the whole frame at once.
    Among(Vec<bool>),
    Has(Operand),
    /// Some value of the field fits some pattern.
    Fits(Operand, Vec<Pattern>),
    /// Between two fields. It must hold for each component.
    Compares(Operand, Comparison, Operand),
}

/// Texts are in lower case.
pub enum Pattern {
    Flag(bool),
    Number(Comparison, f64),
    Between(f64, f64),
    Text(String),
    Part(String),
    Resources(BTreeSet<ResourceId>),
}

impl Condition {
    /// Whether it is known to be `truth`. A test of an absent value is neither true nor false, as in SQL, so
    /// `not blend` finds draws, and not every call.
    pub fn is(&self, truth: bool, subject: &Subject) -> bool {
        match self {
            Self::Any(parts) | Self::All(parts) if truth == matches!(self, Self::All(_)) => {
                parts.iter().all(|part| part.is(truth, subject))
            }
            Self::Any(parts) | Self::All(parts) => parts.iter().any(|part| part.is(truth, subject)),
            Self::Not(inner) => inner.is(!truth, subject),
            Self::Among(events) => events[subject.eid as usize] == truth,
            Self::Has(field) => subject.values(field).is_some_and(|values| !values.is_empty()) == truth,
            Self::Fits(field, patterns) => subject.values(field).is_some_and(|values| {
                values.iter().any(|value| patterns.iter().any(|pattern| pattern.fits(value))) == truth
            }),
            Self::Compares(left, comparison, right) => {
                let Some((left, right)) = subject.values(left).zip(subject.values(right)) else { return false };
                let holds = |pair| match pair {
                    (&Value::Number(left), &Value::Number(right)) => comparison.holds(left, right),
                    (left, right) => matches!(comparison, Comparison::Equal) && left == right,
                };
                (left.len() == right.len() && left.iter().zip(&right).all(holds)) == truth
            }
        }
    }

    /// Cheap parts are tested first, so that state is built only for the events that they leave.
    pub fn cost(&self) -> u8 {
        match self {
            Self::Any(parts) | Self::All(parts) => parts.iter().map(Self::cost).max().unwrap_or(0),
            Self::Not(inner) => inner.cost(),
            Self::Among(_) => 0,
            Self::Has(field) | Self::Fits(field, _) => field.cost(),
            Self::Compares(left, _, right) => left.cost().max(right.cost()),
        }
    }
}

impl Pattern {
    fn fits(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Flag(wanted), Value::Flag(flag)) => wanted == flag,
            (Self::Flag(wanted), Value::Number(number)) => *wanted == (*number != 0.0),
            (Self::Number(comparison, bound), Value::Number(number)) => comparison.holds(*number, *bound),
            (Self::Number(comparison, bound), Value::Flag(flag)) => comparison.holds((*flag).into(), *bound),
            (Self::Between(least, most), Value::Number(number)) => (least..=most).contains(&number),
            (Self::Text(wanted), Value::Text(text)) => is_same_text(wanted, text),
            (Self::Part(part), Value::Text(text)) => text.to_lowercase().contains(part),
            (Self::Resources(ids), Value::Resource(id)) => ids.contains(id),
            _ => false,
        }
    }
}

/// `wanted` is in lower case. A D3D call also goes by its name without the interface, as lists show it, and
/// a GL enumerant without its `GL_`.
pub fn is_same_text(wanted: &str, text: &str) -> bool {
    let method = text.split_once("::").filter(|(interface, _)| interface.starts_with("ID")).map(|(_, method)| method);
    let short = method.or_else(|| text.strip_prefix("GL_"));
    text.to_lowercase() == wanted || short.is_some_and(|short| short.eq_ignore_ascii_case(wanted))
}

impl Comparison {
    /// NaN equals NaN here, so that a filter can find one.
    fn holds(self, left: f64, right: f64) -> bool {
        match self {
            Self::Equal => left == right || left.is_nan() && right.is_nan(),
            Self::Less => left < right,
            Self::AtMost => left <= right,
            Self::Greater => left > right,
            Self::AtLeast => left >= right,
        }
    }
}
