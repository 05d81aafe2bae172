//! A capture's notes in one session: on the events as they are numbered now, and in the worker's names for resources.

use rdc_session::queries::notes::Locate;
use rdc_views::notes::{Located, Note, Notebook, Subject};

use super::{
    Topic,
    book::{Book, replace_if_changed},
    marks::{self, Mark},
};
use crate::{prelude::*, worker::NameResources};

/// New names have every query asked again, so they wait for a pause in the typing.
const NAMING_PAUSE_MS: i32 = 400;

#[derive(Clone, Copy)]
pub struct Notes {
    pub session: Session,
    pub book: Book,
    pub located: Loaded<Vec<Located>>,
    /// The notes that can be brought back, the latest last.
    pub deleted: Signal<Vec<(Subject, Note)>>,
    /// What the user's last request came to.
    pub message: Signal<Option<String>>,
}

impl Notes {
    pub fn of(session: Session) -> Self {
        session.shared(|| {
            let book = Book::of(session.app, &session.fingerprint.get_clone());
            let subjects = create_selector(move || book.notebook.with(|it| it.notes().keys().copied().collect()));
            let located = load(move || {
                let subjects: Vec<_> = subjects.get_clone();
                let asked = (!subjects.is_empty()).then(|| session.ask(Locate { subjects }));
                async move { if let Some(asked) = asked { asked.await } else { Ok(Vec::new()) } }
            });
            let notes =
                Self { session, book, located, deleted: create_signal(Vec::new()), message: create_signal(None) };
            notes.mark_events();
            notes.name_resources();
            notes
        })
    }

    /// The subject of a topic that has a note. It is tracked.
    pub fn subject_of(self, topic: Topic) -> Option<Subject> {
        let located = self.located.get()?;
        located.iter().find(|located| Topic::of(located) == Some(topic)).map(|located| located.subject)
    }

    /// It is tracked.
    pub fn on(self, topic: Topic) -> Note {
        self.subject_of(topic).map(|subject| self.book.get(subject)).unwrap_or_default()
    }

    pub fn toggle_bookmark(self, topic: Topic) {
        self.session.attempt(async move {
            self.book.change(topic.subject(self.session).await?, |note| note.is_bookmark = !note.is_bookmark);
            Ok(())
        });
    }

    pub fn delete(self, subject: Subject) {
        let mut deleted = Note::default();
        self.book.change(subject, |note| std::mem::swap(note, &mut deleted));
        if !deleted.is_empty() {
            self.deleted.update(|all| all.push((subject, deleted)));
        }
    }

    /// Brings back the note that was deleted last, beside whatever has been written on its subject since.
    pub fn undo(self) {
        if let Some((subject, deleted)) = self.deleted.update(Vec::pop) {
            self.book.change(subject, |note| note.merge(&deleted));
        }
    }

    fn mark_events(self) {
        let marks = marks::of(self.session);
        create_effect(move || {
            let located = self.located.get().unwrap_or_default();
            let by_event = located.chunk_by(|a, b| a.eid() == b.eid());
            let current = self.book.notebook.with(|notebook| by_event.filter_map(|it| mark(it, notebook)).collect());
            replace_if_changed(marks, current);
        });
    }

    fn name_resources(self) {
        let session = self.session;
        let names = create_selector(move || self.book.notebook.with(Notebook::resource_names));
        let mut is_first = true;
        create_effect(move || {
            let names = names.get_clone();
            let is_opening = std::mem::take(&mut is_first);
            if is_opening && names.is_empty() {
                return;
            }
            spawn_local_scoped(async move {
                if !is_opening {
                    sleep(NAMING_PAUSE_MS).await;
                }
                match session.worker().establish_anew(NameResources(names)).await {
                    Ok(()) => session.extent.set(session.extent.get_untracked()),
                    Err(cause) => session.app.report(cause),
                }
            });
        });
    }
}

/// One mark for the notes at one event: on the call, on its pixels, and on its draws that only replay knows.
fn mark(located: &[Located], notebook: &Notebook) -> Option<Mark> {
    let eid = located.first()?.eid()?;
    let notes = located.iter().filter_map(|located| Some((located, notebook.notes().get(&located.subject)?)));
    let own = notes.clone().find(|(located, _)| Topic::of(located) == Some(Topic::Event(eid)));
    let name = own.map(|(_, note)| note.label()).unwrap_or_default();
    let is_bookmark = notes.clone().any(|(_, note)| note.is_bookmark);
    let has_text = notes.clone().any(|(_, note)| !note.text.trim().is_empty());
    let parts = [
        is_bookmark.then_some("★"),
        (has_text || !is_bookmark && name.is_empty()).then_some("✎"),
        (!name.is_empty()).then_some(&name),
    ];
    let line = |(located, note): (&Located, &Note)| {
        let parts = [&located.title(), located.caveat().unwrap_or_default(), &note.label(), note.text.trim()];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
    };
    let hints: Vec<_> = notes.map(line).collect();
    let label = parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
    (!hints.is_empty()).then(|| Mark { eid, label, hint: hints.join("\n\n") })
}
