//! A call's fields as a tree, of which only the wanted rows are made.

use std::{collections::BTreeSet, ops::Range, rc::Rc};

use rdc_core::{
    ResourceId,
    fields::{Field, Shape, Value, Visitor},
    resources::Resources,
};
use rdc_views::{call, text};
use serde::{Deserialize, Serialize};

use super::{Subject, find_chunk};
use crate::{Query, Result, Session};

/// Longer arrays, and deeper fields, begin closed.
const OPEN_LENGTH: u64 = 16;
const OPEN_DEPTH: usize = 6;
const SHOWN_CHARACTERS: usize = 2000;

/// A field's position among its siblings, after those of the fields around it.
pub type FieldPath = Vec<u64>;

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Fields {
    pub subject: Subject,
    /// The fields that the user has opened or closed.
    #[serde(default)]
    pub toggled: BTreeSet<FieldPath>,
    pub rows: Range<u32>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FieldRows {
    /// How many rows the tree has.
    pub count: u32,
    /// The index of the first of `rows`.
    pub first: u32,
    pub rows: Vec<FieldRow>,
    /// Why the fields end early.
    pub fault: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FieldRow {
    pub path: FieldPath,
    /// `None` for a field with nothing inside.
    pub is_open: Option<bool>,
    pub name: String,
    pub value: String,
    pub kind: ValueKind,
    pub type_name: String,
    pub resource: Option<ResourceId>,
    /// In the decompressed frame.
    pub bytes: Range<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ValueKind {
    Number,
    /// An enumerant or a Boolean.
    Keyword,
    Text,
    Other,
}

impl ValueKind {
    fn of(value: &Value) -> Self {
        match value {
            Value::Null | Value::String(None) | Value::Bytes(_) | Value::Resource(_) => Self::Other,
            Value::Enum(..) | Value::Bool(_) => Self::Keyword,
            Value::String(_) | Value::Char(_) => Self::Text,
            _ => Self::Number,
        }
    }
}

impl Query for Fields {
    const NAME: &str = "call.fields";
    type Answer = FieldRows;

    fn answer(self, session: &Session) -> Result<FieldRows> {
        let Some(chunk) = find_chunk(session, self.subject) else { return Ok(FieldRows::default()) };
        let resources = &session.resources();
        let uniform = session.uniform_name(&chunk);
        let mut walk =
            Walk { query: &self, resources, uniform, path: vec![0], parents: Vec::new(), count: 0, rows: Vec::new() };
        let fault = chunk.walk(&mut walk).err().map(|fault| fault.to_string());
        Ok(FieldRows { count: walk.count, first: self.rows.start, rows: walk.rows, fault })
    }
}

struct Walk<'a> {
    query: &'a Fields,
    resources: &'a Resources,
    /// The name of the uniform that the call sets.
    uniform: Option<Rc<str>>,
    /// The path of the next field.
    path: FieldPath,
    parents: Vec<Parent>,
    /// How many rows the tree has so far.
    count: u32,
    rows: Vec<FieldRow>,
}

/// A structure or array around the next field.
struct Parent {
    /// Its index in the answer, if it is there.
    row: Option<usize>,
    is_open: bool,
    /// For a short array of numbers, which all go in its own row, the elements so far.
    inline: Option<Vec<String>>,
}

impl Walk<'_> {
    fn is_shown(&self, field: &Field) -> bool {
        !field.hidden && self.parents.last().is_none_or(|parent| parent.is_open)
    }

    /// Counts a field's row if it is shown. If it is wanted too, makes the row and gives its index in the answer.
    fn add_row(&mut self, field: &Field) -> Option<usize> {
        if !self.is_shown(field) {
            return None;
        }
        let is_wanted = self.query.rows.contains(&self.count);
        self.count += 1;
        if !is_wanted {
            return None;
        }
        self.rows.push(FieldRow {
            path: self.path.clone(),
            is_open: None,
            name: if field.name.is_empty() { format!("[{}]", self.path.last()?) } else { field.name.into() },
            value: String::new(),
            kind: ValueKind::Other,
            type_name: field.type_name.into(),
            resource: None,
            bytes: 0..0,
        });
        Some(self.rows.len() - 1)
    }

    fn advance(&mut self) {
        if let Some(position) = self.path.last_mut() {
            *position += 1;
        }
    }
}

impl Visitor for Walk<'_> {
    fn value(&mut self, field: &Field, value: Value, bytes: Range<u64>) {
        if let Some(inline) = self.parents.last_mut().and_then(|parent| parent.inline.as_mut()) {
            inline.push(call::value(&value, self.resources));
        }
        if let Some(index) = self.add_row(field) {
            let row = &mut self.rows[index];
            row.kind = ValueKind::of(&value);
            row.resource = if let Value::Resource(id) = value { id.non_null() } else { None };
            let text = call::value(&value, self.resources);
            let text = match &self.uniform {
                Some(name) if field.name == call::UNIFORM_LOCATION => format!("{text} ({name})"),
                _ => text,
            };
            row.value = text.chars().take(SHOWN_CHARACTERS).collect();
            row.bytes = bytes;
        }
        self.advance();
    }

    fn enter(&mut self, field: &Field, shape: Shape) -> bool {
        let length = if let Shape::Array { length, .. } = shape { Some(length) } else { None };
        let is_numeric = field.type_name.ends_with("_t") || matches!(field.type_name, "float" | "double");
        let is_inline = is_numeric && length.is_some_and(|length| (1..=OPEN_LENGTH).contains(&length));
        let is_short = length.is_none_or(|length| length <= OPEN_LENGTH);
        let begins_open = !is_inline && is_short && self.path.len() <= OPEN_DEPTH;
        let is_open = self.is_shown(field) && begins_open != self.query.toggled.contains(&self.path);

        let index = self.add_row(field);
        if let Some(row) = index.map(|index| &mut self.rows[index]) {
            row.is_open = (length != Some(0)).then_some(is_open);
            if let Some(length) = length {
                row.type_name = format!("{}[{length}]", row.type_name);
                if !is_open {
                    row.value = format!("{} items", text::count(length));
                }
            }
        }
        let inline = (is_inline && index.is_some()).then(Vec::new);
        let looks_inside = is_open || inline.is_some();
        self.parents.push(Parent { row: index, is_open, inline });
        self.path.push(0);
        looks_inside
    }

    fn leave(&mut self, _: &Field, _: Shape, bytes: Range<u64>) {
        if let Some(Parent { row: Some(index), inline, .. }) = self.parents.pop() {
            let row = &mut self.rows[index];
            row.bytes = bytes;
            if let Some(numbers) = inline {
                row.value = numbers.join(", ");
                row.kind = ValueKind::Number;
            }
        }
        self.path.pop();
        self.advance();
    }
}
