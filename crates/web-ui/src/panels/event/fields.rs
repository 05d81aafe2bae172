//! A call's fields as a tree, of which only the rows in sight are asked for.

use std::{collections::BTreeSet, ops::Range};

use rdc_session::queries::{
    call::{Call, FieldPath, FieldRow, Fields, ValueKind},
    events::Subject,
};
use web_sys::KeyboardEvent;

use crate::{prelude::*, session::Recent};

/// Sets `marked` to the bytes of the field that the user picks.
pub(super) fn view(
    session: Session,
    subject: ReadSignal<Subject>,
    call: Loaded<Call>,
    marked: Signal<Range<u64>>,
) -> View {
    // Each kind of call keeps its own open rows.
    let layout = create_selector(move || call.get().map(|call| call.chunk_id));
    let by_layout = Recent::<u16, BTreeSet<FieldPath>>::of(session, "event.toggled");
    let toggled = create_selector(move || layout.get().map(|layout| by_layout.get(layout)).unwrap_or_default());
    let count = create_signal(0);
    let list = List::new(move || count.get()).keep_place(session.setting("event.field_row", 0));
    let wanted = list.wanted();
    let fields = session.query(move || Fields {
        subject: subject.get(),
        toggled: toggled.get_clone(),
        rows: wanted.get_clone(),
    });
    create_effect(move || count.set(fields.get().map_or(0, |fields| fields.count)));
    let row = move |index: u32| fields.get().and_then(|it| it.rows.get(index.checked_sub(it.first)? as usize).cloned());
    create_effect(on(layout, move || list.cursor.set(None)));
    let picked = create_selector(move || list.cursor.get().and_then(row).map_or(0..0, |row| row.bytes));
    create_effect(move || marked.set(picked.get_clone()));

    let toggle = move |path: &FieldPath| {
        if let Some(layout) = layout.get() {
            by_layout.update(layout, |toggled| _ = toggled.remove(path) || toggled.insert(path.clone()));
        }
    };
    let key = move |event: KeyboardEvent| {
        let Some(row) = list.cursor.get().and_then(row) else { return };
        if let ("ArrowRight", Some(false)) | ("ArrowLeft", Some(true)) = (event.key().as_str(), row.is_open) {
            event.prevent_default();
            toggle(&row.path);
        }
    };
    let cells = move |FieldRow { path, is_open, name, value, kind, type_name, resource, .. }| -> Vec<View> {
        let shown = printable(&value);
        let value = match resource {
            Some(resource) => resource_link(session, resource, shown),
            None => tags::span().class(class(kind)).title(value).children(shown).into(),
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

fn class(kind: ValueKind) -> &'static str {
    match kind {
        ValueKind::Number => "numeral",
        ValueKind::Keyword => "keyword",
        ValueKind::Text => "string",
        ValueKind::Other => "muted",
    }
}
