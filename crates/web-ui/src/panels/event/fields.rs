//! A call's fields as a tree, of which only the rows in sight leave the worker.

use std::{collections::BTreeSet, ops::Range};

use rdc_core::{
    fields::{Field, Shape, Value, Visitor},
    resources::Resources,
};
use rdc_views::call;
use web_sys::KeyboardEvent;

use super::{Call, Selection};
use crate::prelude::*;

/// Longer arrays, and deeper fields, begin closed.
const OPEN_LENGTH: u64 = 16;
const OPEN_DEPTH: usize = 6;
const SHOWN_CHARACTERS: usize = 2000;

/// A field's place among its siblings, and so on up.
type Path = Vec<u64>;

#[derive(Serialize, Deserialize)]
pub struct Fields {
    selection: Selection,
    /// The fields that the user has opened or closed.
    toggled: BTreeSet<Path>,
    wanted: Range<u32>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Flattened {
    count: u32,
    /// The index of the first of `rows`.
    first: u32,
    rows: Vec<Row>,
    fault: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Row {
    path: Path,
    is_open: Option<bool>,
    name: String,
    value: String,
    /// The value's class in the style sheet.
    class: String,
    type_name: String,
    resource: Option<ResourceId>,
    bytes: Range<u64>,
}

impl Query for Fields {
    type Answer = Flattened;

    fn answer(self, open: &Open) -> Result<Flattened> {
        let Some(chunk) = self.selection.find(open) else { return Ok(Flattened::default()) };
        let resources = &open.resources();
        let mut walk = Walk { query: &self, resources, path: vec![0], around: Vec::new(), out: Flattened::default() };
        let fault = chunk.walk(&mut walk).err();
        Ok(Flattened { first: self.wanted.start, fault: fault.map(|fault| fault.to_string()), ..walk.out })
    }
}

struct Walk<'a> {
    query: &'a Fields,
    resources: &'a Resources,
    /// Of the next field.
    path: Path,
    around: Vec<Around>,
    out: Flattened,
}

struct Around {
    /// Its index in the answer, if it is there.
    row: Option<usize>,
    is_open: bool,
    /// The elements so far of a few numbers that share their array's row.
    inline: Option<Vec<String>>,
}

impl Walk<'_> {
    /// Counts a field's row if it shows, and makes it if it is wanted.
    fn row(&mut self, field: &Field) -> Option<&mut Row> {
        if field.hidden || self.around.last().is_some_and(|parent| !parent.is_open) {
            return None;
        }
        self.out.count += 1;
        if !self.query.wanted.contains(&(self.out.count - 1)) {
            return None;
        }
        self.out.rows.push(Row {
            path: self.path.clone(),
            is_open: None,
            name: if field.name.is_empty() { format!("[{}]", self.path.last()?) } else { field.name.into() },
            value: String::new(),
            class: "muted".into(),
            type_name: field.type_name.into(),
            resource: None,
            bytes: 0..0,
        });
        self.out.rows.last_mut()
    }

    fn advance(&mut self) {
        self.path.last_mut().into_iter().for_each(|position| *position += 1);
    }
}

impl Visitor for Walk<'_> {
    fn value(&mut self, field: &Field, value: Value, bytes: Range<u64>) {
        let resources = self.resources;
        if let Some(inline) = self.around.last_mut().and_then(|parent| parent.inline.as_mut()) {
            inline.push(call::value(&value, resources));
        }
        if let Some(row) = self.row(field) {
            row.class = match value {
                Value::Null | Value::String(None) | Value::Bytes(_) | Value::Resource(_) => "muted",
                Value::Enum(..) | Value::Bool(_) => "keyword",
                Value::String(_) | Value::Char(_) => "string",
                _ => "numeral",
            }
            .into();
            row.resource = if let Value::Resource(id) = value { Some(id).filter(|id| !id.is_null()) } else { None };
            row.value = call::value(&value, resources).chars().take(SHOWN_CHARACTERS).collect();
            row.bytes = bytes;
        }
        self.advance();
    }

    fn enter(&mut self, field: &Field, shape: Shape) -> bool {
        let length = if let Shape::Array { length, .. } = shape { Some(length) } else { None };
        let is_numeric = field.type_name.ends_with("_t") || matches!(field.type_name, "float" | "double");
        let is_inline = is_numeric && length.is_some_and(|length| (1..=OPEN_LENGTH).contains(&length));
        let begins_open =
            !is_inline && length.is_none_or(|length| length <= OPEN_LENGTH) && self.path.len() <= OPEN_DEPTH;
        let shows = !field.hidden && self.around.last().is_none_or(|parent| parent.is_open);
        let is_open = shows && begins_open != self.query.toggled.contains(&self.path);
        let is_wanted = self.row(field).map(|row| {
            row.is_open = Some(is_open).filter(|_| length != Some(0));
            length.inspect(|length| row.type_name = format!("{}[{length}]", row.type_name));
            row.value =
                length.filter(|_| !is_open).map_or(String::new(), |length| format!("{} items", text::count(length)));
        });
        let row = is_wanted.map(|()| self.out.rows.len() - 1);
        let inline = (is_inline && row.is_some()).then(Vec::new);
        let looks_inside = is_open || inline.is_some();
        self.around.push(Around { row, is_open, inline });
        self.path.push(0);
        looks_inside
    }

    fn leave(&mut self, _: &Field, _: Shape, bytes: Range<u64>) {
        if let Some(Around { row: Some(row), inline, .. }) = self.around.pop() {
            let row = &mut self.out.rows[row];
            row.bytes = bytes;
            if let Some(numbers) = inline {
                (row.value, row.class) = (numbers.join(", "), "numeral".into());
            }
        }
        self.path.pop();
        self.advance();
    }
}

/// Sets `marked` to the bytes of the field that the user picks.
pub(super) fn view(
    session: Session,
    selection: ReadSignal<Selection>,
    call: Loaded<Call>,
    marked: Signal<Range<u64>>,
) -> View {
    // What is open stays open from one call to the next of its kind.
    let layout = create_selector(move || call.get().map(|call| call.chunk_id));
    let (toggled, count) = (create_signal(BTreeSet::<Path>::new()), create_signal(0));
    let list = List::new(move || count.get());
    let wanted = list.wanted();
    let fields = session.query(move || Fields {
        selection: selection.get(),
        toggled: toggled.get_clone(),
        wanted: wanted.get_clone(),
    });
    create_effect(move || count.set(fields.get().map_or(0, |fields| fields.count)));
    let row = move |index: u32| fields.get().and_then(|it| it.rows.get(index.checked_sub(it.first)? as usize).cloned());
    create_effect(on(layout, move || {
        if !toggled.with(BTreeSet::is_empty) {
            toggled.take();
        }
        list.cursor.set(None);
        list.reveal(0);
    }));
    let picked = create_selector(move || list.cursor.get().and_then(row).map_or(0..0, |row| row.bytes));
    create_effect(move || marked.set(picked.get_clone()));

    let toggle = move |path: &Path| toggled.update(|toggled| _ = toggled.remove(path) || toggled.insert(path.clone()));
    let key = move |event: KeyboardEvent| {
        let Some(row) = list.cursor.get().and_then(row) else { return };
        if let ("ArrowRight", Some(false)) | ("ArrowLeft", Some(true)) = (event.key().as_str(), row.is_open) {
            event.prevent_default();
            toggle(&row.path);
        }
    };
    let cells = move |Row { path, is_open, name, value, class, type_name, resource, .. }| -> Vec<View> {
        let shown = text::printable(&value).to_string();
        let value = match resource {
            Some(resource) => resource_link(session, resource, shown),
            None => tags::span().class(class).title(value).children(shown).into(),
        };
        let twisty = twisty(path.len() as u32 - 1, is_open, move || toggle(&path));
        let titled = |class, text: String| txt(class, text.clone()).title(text);
        vec![(twisty, titled("", name)).into(), value, titled("muted", type_name).into()]
    };
    let columns = [("Field", "minmax(130px, 4fr)"), ("Value", "minmax(130px, 5fr)"), ("Type", "minmax(0, 2fr)")];
    let columns = columns.map(|(title, width)| Column::text(title, width)).into();
    let tree = table(list, "Fields", columns, None, move |index| row(index).map(cells).unwrap_or_default());
    let fault = move || fields.get()?.fault.clone().map(|fault| failure(&Failure(fault)));
    fields.marking((tree.on(on::keydown, key), fault))
}
