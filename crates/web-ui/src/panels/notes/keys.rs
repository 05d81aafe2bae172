//! The keys for notes, which work in every panel.

use std::collections::BTreeSet;

use rdc_session::queries::overview::ReadExtras;

use super::{Editor, Notes, Shown, Topic};
use crate::prelude::*;

pub fn view(notes: Notes) -> View {
    let session = notes.session;
    let event = move || Topic::Event(session.eid.get());
    let pixel = move || Shown::of(session).present().into_iter().find(|topic| topic.pixel().is_some());
    let buttons = (
        button("", move || notes.toggle_bookmark(event())).attr("data-key", "b"),
        button("", move || Editor::of(notes).open(pixel().unwrap_or_else(event))).attr("data-key", "n"),
        button("", move || session.attempt(step(notes, Direction::Earlier))).attr("data-key", ","),
        button("", move || session.attempt(step(notes, Direction::Later))).attr("data-key", "."),
    );
    el("note-keys").bool_attr("hidden", true).children(buttons).into()
}

enum Direction {
    Earlier,
    Later,
}

/// Selects the next bookmarked event, the user's or RenderDoc's. After the last comes the first.
async fn step(notes: Notes, direction: Direction) -> Result<()> {
    let session = notes.session;
    let extras = session.worker().ask(ReadExtras).await?;
    let located = notes.located.get().unwrap_or_default();
    let own = located.iter().filter(|it| notes.book.get(it.subject).is_bookmark).filter_map(|it| it.eid());
    let in_frame = 1..=session.extent.get().last_eid;
    let captured = extras.bookmarks.iter().map(|bookmark| bookmark.eid).filter(|eid| in_frame.contains(eid));
    let marked: BTreeSet<_> = own.chain(captured).collect();
    let from = session.eid.get();
    let next = match direction {
        Direction::Earlier => marked.range(..from).next_back().or(marked.last()),
        Direction::Later => marked.range(from + 1..).next().or(marked.first()),
    };
    match next {
        Some(&eid) => session.select_event(eid),
        None => notes.message.set(Some("No event has a bookmark. Press b to give the selected one a star.".into())),
    }
    Ok(())
}
