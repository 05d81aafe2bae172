//! What a tool has to say, before it is cut into pages.

use rdc_core::frame::Eid;
use rdc_views::viewpoint::Viewpoint;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Answer {
    /// What stands before the rows, on the first page.
    pub head: Fields,
    pub rows: Option<Rows>,
    /// What to ask next. It is not marked as data, so it cannot be made from a capture's text.
    pub hint: Option<&'static str>,
    pub png: Option<Vec<u8>>,
    /// Where the page shows the same.
    pub view: Viewpoint,
}

#[derive(Clone)]
pub struct Rows {
    pub name: &'static str,
    pub items: Vec<Row>,
    /// The place of the first of `items` among all.
    pub first: usize,
    pub total: usize,
}

#[derive(Clone, Serialize)]
#[serde(untagged)]
pub enum Row {
    Line(String),
    Record(Fields),
}

/// A JSON object that keeps its order, so that what matters is read first, and leaves out what is empty or false.
#[derive(Clone, Default)]
pub struct Fields(pub Vec<(String, Value)>);

impl Fields {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn with(mut self, name: &str, value: impl Serialize) -> Self {
        let value = json!(value);
        let says_something = match &value {
            Value::Null => false,
            Value::Bool(truth) => *truth,
            Value::Number(_) => true,
            Value::String(text) => !text.is_empty(),
            Value::Array(items) => !items.is_empty(),
            Value::Object(fields) => !fields.is_empty(),
        };
        self.0.extend(says_something.then(|| (name.into(), value)));
        self
    }
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl From<String> for Row {
    fn from(line: String) -> Self {
        Self::Line(line)
    }
}

impl From<Fields> for Row {
    fn from(fields: Fields) -> Self {
        Self::Record(fields)
    }
}

impl Answer {
    /// `panel` is where the page shows it.
    pub fn new(panel: &str, head: Fields) -> Self {
        Self { head, rows: None, hint: None, png: None, view: Viewpoint::default() }.setting("panel", panel)
    }

    pub fn rows(self, name: &'static str, all: impl IntoIterator<Item = impl Into<Row>>) -> Self {
        let items: Vec<_> = all.into_iter().map(Into::into).collect();
        Self { rows: Some(Rows { name, total: items.len(), first: 0, items }), ..self }
    }

    /// Says that the rows are only those from `first` on, of a list too long to make whole.
    pub fn part_of(self, first: usize, total: usize) -> Self {
        Self { rows: self.rows.map(|rows| Rows { first, total, ..rows }), ..self }
    }

    pub fn hint(self, hint: &'static str) -> Self {
        Self { hint: Some(hint), ..self }
    }

    pub fn at(mut self, eid: impl Into<Option<Eid>>) -> Self {
        self.view.eid = eid.into();
        self
    }

    /// A setting of the page, as its address has them.
    pub fn setting(mut self, name: &str, value: impl Serialize) -> Self {
        let fields = Fields::new().with(name, value);
        self.view.settings.extend(fields.0);
        self
    }

    pub fn pin(self, pixel: Option<[u32; 2]>) -> Self {
        self.setting("picture.pin", pixel.map(|[x, y]| json!({ "x": x, "y": y })))
    }

    /// Whether any page can be cut from it.
    pub fn has_all_rows(&self) -> bool {
        self.rows.as_ref().is_some_and(|rows| rows.first == 0 && rows.items.len() == rows.total)
    }
}
