//! The user's own bookmarks, notes and names.
//!
//! ```text
//! storage <- Book, one for each fingerprint <- Notes, one for each session -> marks, the editor and the panel
//! ```

mod banners;
mod book;
mod editor;
mod exchange;
mod keys;
mod list;
mod marks;
mod placed;
mod shown;
mod storage;

use rdc_protocol::Subresource;
use rdc_session::queries::identity::Identify;
use rdc_views::notes::{Located, Pixel, Subject};

use self::{editor::Editor, placed::Notes, shown::Shown};
pub use self::{exchange::receive, list::view, marks::event_mark};
use crate::prelude::*;

/// What a note can be about, in the terms of the page. It is stored as a [`Subject`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Event(Eid),
    Resource(ResourceId),
    /// A pixel as an event leaves it, counted from the picture's top left corner.
    Pixel {
        eid: Eid,
        image: Subresource,
        x: u32,
        y: u32,
    },
}

impl Topic {
    /// `None` unless the frame has the subject's very event.
    fn of(located: &Located) -> Option<Self> {
        let eid = located.event.as_ref().filter(|event| event.is_exact).map(|event| event.eid);
        match located.subject {
            Subject::Resource(id) => Some(Self::Resource(id)),
            Subject::Pixel(_, Pixel { image, x, y }) => Some(Self::Pixel { eid: eid?, image, x, y }),
            _ => eid.map(Self::Event),
        }
    }

    fn pixel(self) -> Option<Pixel> {
        if let Self::Pixel { image, x, y, .. } = self { Some(Pixel { image, x, y }) } else { None }
    }

    async fn subject(self, session: Session) -> Result<Subject> {
        let identify = async |eid| session.worker().ask(Identify { eid }).await;
        Ok(match self {
            Self::Event(eid) => Subject::Event(identify(eid).await?),
            Self::Resource(id) => Subject::Resource(id),
            // Event 0 is the frame's start, and a note must stand on a call.
            Self::Pixel { eid, image, x, y } => Subject::Pixel(identify(eid.max(1)).await?, Pixel { image, x, y }),
        })
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Event(_) => "event",
            Self::Resource(_) => "resource",
            Self::Pixel { .. } => "pixel",
        }
    }
}

/// Called once for each capture, when it has opened.
pub fn opened(session: Session) {
    Notes::of(session);
}

/// What notes add to the workspace, whichever panel is on show: their messages, their keys and their editor.
pub fn attach(session: Session) -> View {
    let notes = Notes::of(session);
    (banners::view(notes), keys::view(notes), Editor::of(notes).view()).into()
}

/// The bookmark's star and the button that edits a topic's name and note, for a heading or a toolbar. While they are
/// on the page, the topic is [on show](on_show).
pub fn controls(session: Session, topic: impl Fn() -> Option<Topic> + 'static) -> View {
    let notes = Notes::of(session);
    let topic = create_selector(topic);
    Shown::of(session).add(topic);
    let note = create_selector(move || topic.get().map(|topic| notes.on(topic)).unwrap_or_default());
    let noun = move || topic.get().map_or("", Topic::noun);

    let is_bookmark = move || note.with(|note| note.is_bookmark);
    let toggle = move || topic.get().into_iter().for_each(|topic| notes.toggle_bookmark(topic));
    let star = button(move || if is_bookmark() { "★" } else { "☆" }, toggle)
        .class("quiet star")
        .attr("aria-label", "Bookmark")
        .attr("title", move || format!("Bookmark this {}", noun()))
        .flag("aria-pressed", is_bookmark);

    let edit = move || topic.get().into_iter().for_each(|topic| Editor::of(notes).open(topic));
    let words = move || {
        let note = note.get_clone();
        // A resource's name is in its heading already.
        let name = if matches!(topic.get(), Some(Topic::Resource(_))) { String::new() } else { note.label() };
        [name.as_str(), note.text.trim()].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
    };
    let hint = move || Some(words()).filter(|it| !it.is_empty()).unwrap_or(format!("Name or note this {}", noun()));
    let edit = button(("✎", tags::span().class("words").children(words)), edit)
        .class("quiet edit")
        .attr("aria-label", "Name and note")
        .attr("title", hint);
    let controls = tags::span().class("note-controls").bool_attr("hidden", move || topic.get().is_none());
    controls.children((star, edit)).into()
}

/// The text of the user's notes on the pinned pixel, the selected event and the resource on show. It is tracked.
pub fn on_show(session: Session) -> String {
    let notes = Notes::of(session);
    let texts = shown::subjects(notes).into_iter().map(|subject| notes.book.get(subject).text.trim().to_owned());
    texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// Adds a note that came with a link to the selected event's own.
pub fn keep(session: Session, text: String) {
    session.attempt(async move {
        let event = session.identity().await?.ok_or("this frame has no event to keep the note on")?;
        Notes::of(session).book.change(Subject::Event(event), |note| note.add_text(&text));
        Ok(())
    });
}

/// Saves the notes and the panels that are on show.
fn finding_button(session: Session) -> tags::HtmlButton {
    let save = move || session.attempt(crate::finding::save(session, untrack(|| on_show(session))));
    button("Save finding", save).title("Write one HTML file with the notes and the panels on show")
}
