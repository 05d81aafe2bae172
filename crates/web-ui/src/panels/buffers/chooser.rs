//! The list of the event's bound buffers, and then of all.

use rdc_session::queries::buffers::{self, BoundBuffer, Buffer, ListBound};

use super::reading::{Choices, Entrance, Reading};
use crate::prelude::*;

const ALL: &str = "All buffers";

#[derive(Clone, PartialEq)]
enum Entry {
    Title(String),
    /// Under [`ALL`] it has no role.
    Buffer {
        buffer: Buffer,
        role: Option<String>,
    },
}

pub fn view(session: Session, reading: ReadSignal<Option<Reading>>) -> View {
    let choices = Choices::of(session);
    let filter = session.setting("buffers.filter", String::new());
    let all = session.query(|| buffers::List);
    let bound = session.query(move || ListBound { eid: session.eid.get() });

    let listed = create_memo(move || {
        let entries = all.get().unwrap_or_default().iter().map(|it| Entry::of(it, None)).collect();
        Rc::new(titled(ALL.into(), entries, &filter.get_clone()))
    });
    let at_event = create_memo(move || {
        let entry = |BoundBuffer { buffer, role }: &BoundBuffer| Entry::of(buffer, Some(role));
        let entries = bound.get().unwrap_or_default().iter().map(entry).collect();
        Rc::new(titled(format!("Bound at event {}", session.eid.get()), entries, &filter.get_clone()))
    });
    let entry = move |row: u32| {
        let (first, rest) = (at_event.get_clone(), listed.get_clone());
        first.get(row as usize).or_else(|| rest.get(row as usize - first.len())).cloned()
    };

    let list = List::new(move || (at_event.get_clone().len() + listed.get_clone().len()) as u32);
    let list = list.keep_place(session.setting("buffers.list_scroll", 0)).on_pick(move |row, is_click| {
        let Some(Entry::Buffer { buffer, role }) = entry(row) else { return };
        let entrance = role.map(|role| Entrance::Role { buffer: buffer.id, role });
        let enter = |_: &mut Place| choices.enter(buffer.id, entrance);
        session.go_or_step(is_click, enter);
    });
    let shown = create_selector(move || reading.get_clone().map(|it| Entry::of(&it.buffer, it.role.as_ref())));
    create_effect(move || {
        let (first, rest) = (at_event.get_clone(), listed.get_clone());
        let Some(shown) = shown.get_clone() else { return list.cursor.set(None) };
        let rows = || (0..).zip(first.iter().chain(rest.iter()));
        // A bound buffer is there twice, and the cursor must be able to pass both.
        let is_listed = |entry: &Entry| matches!(entry, Entry::Buffer { role: None, .. }) && entry.id() == shown.id();
        let kept = rows().find(|&(row, entry)| Some(row) == list.cursor.get_untracked() && is_listed(entry));
        let found = kept.or_else(|| rows().find(|&(_, entry)| *entry == shown || is_listed(entry)));
        list.cursor.set(found.map(|(row, _)| row));
    });

    let status = move || match [
        all.outcome.get_clone().and_then(Result::err),
        bound.outcome.get_clone().and_then(Result::err),
    ] {
        [Some(cause), _] | [_, Some(cause)] => failure(&cause),
        _ if list.count.get() > 0 || all.get().is_none() => View::new(),
        _ if filter.with(|filter| filter.trim().is_empty()) => empty("The capture has no buffers."),
        _ => empty("No buffer matches."),
    };
    let toolbar = el("toolbar").children(search_box("Filter the buffers", filter).class("grow"));
    let rows = list.view("Buffers", move |row| entry(row).map(Entry::view));
    el("stack chooser").children((toolbar, status, all.marking(bound.marking(rows)))).into()
}

/// The entries that match, under their title. With none, there is no title.
fn titled(title: String, mut entries: Vec<Entry>, filter: &str) -> Vec<Entry> {
    let words = text::Words::of(filter);
    entries.retain(|entry| match entry {
        Entry::Buffer { buffer, role } => {
            let texts = [&title, &buffer.name, role.as_deref().unwrap_or_default()];
            words.are_in(&texts) || filter.trim().parse() == Ok(buffer.id.0)
        }
        Entry::Title(_) => false,
    });
    if !entries.is_empty() {
        entries.insert(0, Entry::Title(title));
    }
    entries
}

impl Entry {
    fn of(buffer: &Buffer, role: Option<&String>) -> Self {
        Self::Buffer { buffer: buffer.clone(), role: role.cloned() }
    }

    fn id(&self) -> Option<ResourceId> {
        if let Self::Buffer { buffer, .. } = self { Some(buffer.id) } else { None }
    }

    fn view(self) -> View {
        match self {
            Self::Title(title) => txt("title", title).into(),
            Self::Buffer { buffer, role } => {
                let name = txt("name", printable(&buffer.name)).title(format!("Resource {}", buffer.id));
                let role = printable(&role.unwrap_or_default());
                (name, txt("role muted grow", role.clone()).title(role), txt("muted", text::bytes(buffer.size))).into()
            }
        }
    }
}
