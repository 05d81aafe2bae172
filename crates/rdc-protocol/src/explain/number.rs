//! A number of any of a shader's types, in JSON that loses neither NaN nor infinity.

use std::fmt;

use rdc_core::format::Value;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

/// In JSON it is a boolean, a number, or one of the strings `NaN`, `Infinity` and `-Infinity`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Number {
    Bool(bool),
    Uint(u64),
    /// One that is not negative is read back as [`Uint`](Self::Uint).
    Int(i64),
    Float(
        #[serde(serialize_with = "write_float", deserialize_with = "read_float")]
        #[cfg_attr(feature = "schema", schemars(schema_with = "float_schema"))]
        f64,
    ),
}

impl Number {
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Bool(truth) => truth.into(),
            Self::Uint(number) => number as f64,
            Self::Int(number) => number as f64,
            Self::Float(number) => number,
        }
    }

    pub fn is_finite(self) -> bool {
        self.to_f64().is_finite()
    }
}

/// The shortest decimal that gives the same 32 bits, so that 0.1 does not show as 0.10000000149011612.
impl From<f32> for Number {
    fn from(number: f32) -> Self {
        Self::Float(number.to_string().parse().unwrap_or(number.into()))
    }
}

impl From<Value> for Number {
    fn from(value: Value) -> Self {
        match value {
            Value::Unsigned(number) => Self::Uint(number),
            Value::Signed(number) => Self::Int(number),
            Value::Float(number) => number.into(),
            Value::Double(number) => Self::Float(number),
            Value::Normalised { value, .. } => (value as f32).into(),
        }
    }
}

/// NaN equals NaN, since a pixel that stays NaN has not changed.
impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Bool(one), Self::Bool(other)) => one == other,
            (Self::Uint(one), Self::Uint(other)) => one == other,
            (Self::Int(one), Self::Int(other)) => one == other,
            (Self::Int(signed), Self::Uint(unsigned)) | (Self::Uint(unsigned), Self::Int(signed)) => {
                i128::from(signed) == unsigned.into()
            }
            (Self::Float(one), Self::Float(other)) => one == other || one.is_nan() && other.is_nan(),
            _ => false,
        }
    }
}

/// A float keeps its point. With a precision, it has at most so many significant digits.
impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Bool(truth) => write!(out, "{truth}"),
            Self::Uint(number) => write!(out, "{number}"),
            Self::Int(number) => write!(out, "{number}"),
            Self::Float(number) => {
                let rounded =
                    out.precision().and_then(|digits| format!("{number:.*e}", digits.max(1) - 1).parse().ok());
                write!(out, "{:?}", rounded.unwrap_or(number))
            }
        }
    }
}

fn write_float<S: Serializer>(&number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    match number {
        f64::INFINITY => serializer.serialize_str("Infinity"),
        f64::NEG_INFINITY => serializer.serialize_str("-Infinity"),
        _ if number.is_nan() => serializer.serialize_str("NaN"),
        _ => serializer.serialize_f64(number),
    }
}

#[cfg(feature = "schema")]
fn float_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"anyOf": [{"type": "number"}, {"enum": ["NaN", "Infinity", "-Infinity"]}]})
}

fn read_float<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Written {
        Finite(f64),
        Named(String),
    }
    match Written::deserialize(deserializer)? {
        Written::Finite(number) => Ok(number),
        Written::Named(name) => name.parse().map_err(D::Error::custom),
    }
}

#[cfg(test)]
mod tests {
    use super::Number;

    #[test]
    fn json_keeps_every_kind() {
        let floats = [0.1, 1.0, f32::NAN, f32::NEG_INFINITY].map(Number::from);
        let numbers = [&floats[..], &[Number::Uint(u64::MAX), Number::Int(-1), Number::Bool(true)]].concat();
        let json = serde_json::to_string(&numbers).unwrap();
        assert_eq!(json, r#"[0.1,1.0,"NaN","-Infinity",18446744073709551615,-1,true]"#);
        assert_eq!(serde_json::from_str::<Vec<Number>>(&json).unwrap(), numbers);
    }

    #[test]
    fn a_precision_counts_significant_digits() {
        let shown = [1.0 / 3.0, 12345.678, 1.234567e-9, 2.0].map(|number: f32| format!("{:.4}", Number::from(number)));
        assert_eq!(shown, ["0.3333", "12350.0", "1.235e-9", "2.0"]);
    }
}
