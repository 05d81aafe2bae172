//! The numbers of one vertex attribute, and their text.

use rdc_core::{
    format::{Channel, Format, Value},
    state::Components,
};

use crate::shader::float;

pub const AXES: [char; 4] = ['x', 'y', 'z', 'w'];
const CHANNELS: [Channel; 4] = [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha];

/// The x, y, z and w that a format stores.
pub type Values = [Option<Value>; 4];

/// How many axes there are up to the last that `format` stores.
pub fn components(format: Format) -> usize {
    1 + CHANNELS.iter().rposition(|&channel| format.has(channel)).unwrap_or(0)
}

/// `None` if `bytes` are too few.
pub fn decode(format: Format, bytes: &[u8]) -> Option<Values> {
    let mut values = [None; 4];
    for (channel, value) in format.values(bytes.get(..format.block_bytes() as usize)?) {
        values[CHANNELS.iter().position(|&own| own == channel).unwrap_or(0)] = Some(value);
    }
    Some(values)
}

pub fn of_constant(constant: Components) -> Values {
    let values = match constant {
        Components::Int(numbers) => numbers.map(|number| Value::Signed(number.into())),
        Components::Uint(numbers) => numbers.map(|number| Value::Unsigned(number.into())),
        Components::Double(numbers) => numbers.map(Value::Double),
        other => other.to_f32().map(Value::Float),
    };
    values.map(Some)
}

/// A value that is not stored is 0.
pub fn to_f32(value: Option<Value>) -> f32 {
    value.map_or(0.0, |value| value.as_f64() as f32)
}

/// For a table's cell. A normalised integer is rounded to five places.
pub fn spell(values: &Values) -> String {
    let spell = |&value: &Value| match value {
        Value::Normalised { value, .. } => ((value * 1e5).round() / 1e5).to_string(),
        _ => exact(Some(value)),
    };
    values.iter().flatten().map(spell).collect::<Vec<_>>().join(", ")
}

/// The shortest text that reads back as what a shader reads.
pub fn exact(value: Option<Value>) -> String {
    match value {
        None => String::new(),
        Some(Value::Normalised { value, .. }) => float(value as f32),
        Some(Value::Float(value)) => float(value),
        Some(Value::Double(value)) => float(value),
        Some(integer) => integer.to_string(),
    }
}
