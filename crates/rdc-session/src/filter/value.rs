//! What a field holds at one event.

use std::fmt;

use rdc_core::ResourceId;
use serde::{Deserialize, Serialize};

use crate::{Session, queries::Named};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Flag(bool),
    Number(f64),
    Text(String),
    Resource(ResourceId),
}

/// `None` where the field is absent: it does not apply to the event, or is not known. A draw with no textures has an
/// empty list of them.
pub type Values = Option<Vec<Value>>;

pub fn flag(flag: bool) -> Values {
    Some(vec![Value::Flag(flag)])
}

pub fn number(number: impl Into<f64>) -> Values {
    Some(vec![Value::Number(number.into())])
}

pub fn text(text: impl Into<String>) -> Values {
    Some(vec![Value::Text(text.into())])
}

/// Each once, without the null one.
pub fn resources(ids: impl IntoIterator<Item = ResourceId>) -> Values {
    let mut values = Vec::new();
    for value in ids.into_iter().filter_map(ResourceId::non_null).map(Value::Resource) {
        if !values.contains(&value) {
            values.push(value);
        }
    }
    Some(values)
}

/// A field's value in a row of results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
#[non_exhaustive]
pub enum Cell {
    Absent,
    Flag(bool),
    Integer(i64),
    Float(f64),
    Text(String),
    /// It comes before `Resource`, which serde would also read from a sequence.
    List(Vec<Cell>),
    Resource(Named),
}

impl Cell {
    /// `is_list` keeps a list of one value, or of none, a list.
    pub(super) fn of(session: &Session, values: Values, is_list: bool) -> Self {
        let Some(values) = values else { return Self::Absent };
        let mut cells: Vec<_> = values.into_iter().map(|value| Self::of_value(session, value)).collect();
        if is_list || cells.len() > 1 { Self::List(cells) } else { cells.pop().unwrap_or(Self::Absent) }
    }

    fn of_value(session: &Session, value: Value) -> Self {
        match value {
            Value::Flag(flag) => Self::Flag(flag),
            // JSON has no such numbers.
            Value::Number(number) if !number.is_finite() => Self::Text(number.to_string()),
            Value::Number(number) if number as i64 as f64 == number => Self::Integer(number as i64),
            Value::Number(number) => Self::Float(number),
            Value::Text(text) => Self::Text(text),
            Value::Resource(id) => Self::Resource(Named::of(session, id)),
        }
    }

    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Integer(integer) => Some(integer as f64),
            Self::Float(float) => Some(float),
            _ => None,
        }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Absent => Ok(()),
            Self::Flag(flag) => flag.fmt(out),
            Self::Integer(integer) => integer.fmt(out),
            Self::Float(float) => float.fmt(out),
            Self::Text(text) => text.fmt(out),
            Self::Resource(resource) => resource.name.fmt(out),
            Self::List(cells) => cells.iter().map(Self::to_string).collect::<Vec<_>>().join(", ").fmt(out),
        }
    }
}
