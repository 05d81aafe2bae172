//! A call and its fields as text, with enums and resources by name.

use std::{fmt::Write, ops::Range};

use rdc_core::{
    Chunk,
    fields::{Field, Shape, Value, Visitor},
    resources::Resources,
};

use crate::text;

/// The field of `glUniform*` that says which uniform it sets.
pub const UNIFORM_LOCATION: &str = "location";

const SUMMARY_CHARACTERS: usize = 160;
const SUMMARY_ELEMENTS: u64 = 4;

/// One value on its own. A string is given whole, without quotes.
pub fn value(value: &Value, resources: &Resources) -> String {
    match value {
        Value::Null | Value::String(None) => "null".into(),
        Value::Bool(value) => value.to_string(),
        Value::Char(value) => format!("{:?}", char::from(*value)),
        Value::Unsigned(value, _) => value.to_string(),
        Value::Signed(value, _) => value.to_string(),
        Value::Float(value) => format!("{value:?}"),
        Value::Double(value) => format!("{value:?}"),
        Value::Address(value) => format!("{value:#x}"),
        Value::Resource(id) => resources.name(*id).into_owned(),
        Value::Enum(value, names) => names.spell(*value).to_string(),
        Value::String(Some(text)) => text.clone(),
        Value::Bytes(blob) => text::bytes(blob.size),
    }
}

/// The arguments that matter most, on one short line: `GL_TRIANGLES, 36`.
pub fn arguments(chunk: &Chunk, resources: &Resources) -> String {
    arguments_with_uniform(chunk, resources, None)
}

/// As [`arguments`], with the name of the uniform that the call sets in place of its location.
pub fn arguments_with_uniform(chunk: &Chunk, resources: &Resources, uniform: Option<&str>) -> String {
    let mut summary = Summary { resources, uniform, text: String::new(), open: Vec::new() };
    // What was read before a fault is still worth showing.
    _ = chunk.walk(&mut summary);
    let mut text = text::printable(&summary.text).to_string();
    if let Some((end, _)) = text.char_indices().nth(SUMMARY_CHARACTERS) {
        text.replace_range(end.., "…");
    }
    text
}

struct Summary<'a> {
    resources: &'a Resources,
    uniform: Option<&'a str>,
    text: String,
    /// For each open field, whether it is shown, and how many elements it has had.
    open: Vec<(bool, u64)>,
}

impl Summary<'_> {
    /// Begins `field` if it belongs in the summary.
    fn admit(&mut self, field: &Field) -> bool {
        let is_wanted = match self.open.last_mut() {
            Some((_, elements)) if field.name.is_empty() => {
                *elements += 1;
                *elements <= SUMMARY_ELEMENTS
            }
            _ => field.key,
        };
        let is_admitted = is_wanted && self.text.len() <= 4 * SUMMARY_CHARACTERS;
        if is_admitted && !self.text.is_empty() && !self.text.ends_with(['[', ' ']) {
            self.text += ", ";
        }
        is_admitted
    }
}

impl Visitor for Summary<'_> {
    fn value(&mut self, field: &Field, found: Value, _: Range<u64>) {
        if self.admit(field) {
            _ = match (&found, self.uniform) {
                (_, Some(name)) if field.name == UNIFORM_LOCATION => self.text.write_str(name),
                (Value::String(Some(text)), _) => write!(self.text, "\"{text:.SUMMARY_CHARACTERS$}\""),
                _ => self.text.write_str(&value(&found, self.resources)),
            };
        }
    }

    fn enter(&mut self, field: &Field, shape: Shape) -> bool {
        let is_shown = self.admit(field);
        self.open.push((is_shown, 0));
        if is_shown && matches!(shape, Shape::Array { .. }) {
            self.text.push('[');
        }
        is_shown
    }

    fn leave(&mut self, _: &Field, shape: Shape, _: Range<u64>) {
        if self.open.pop().is_some_and(|(is_shown, _)| is_shown) {
            // A structure with no key fields leaves only its separator.
            self.text.truncate(self.text.trim_end_matches(", ").len());
            match shape {
                Shape::Array { length, .. } if length > 0 && self.text.ends_with('[') => {
                    _ = write!(self.text, "{length} items]")
                }
                Shape::Array { length, .. } => self.text += if length > SUMMARY_ELEMENTS { ", …]" } else { "]" },
                Shape::Struct | Shape::Union => {}
            }
        }
    }
}
