//! The notes on one capture, kept in step with the browser's storage and so with other tabs.

use std::collections::{BTreeMap, BTreeSet};

use rdc_views::notes::{Merged, Note, Notebook, Subject};
use web_sys::Event;

use super::storage::{Storage, Unreadable};
use crate::{app::App, prelude::*};

/// Another tab's import comes as an event for each note, and one reading serves them all.
const PAUSE_MS: i32 = 30;
const IN_THE_WAY: &str = "a stored note that cannot be read has the same subject, and is not overwritten";

#[derive(Clone, Copy)]
pub struct Book {
    pub notebook: Signal<Notebook>,
    /// The subjects whose latest change is only in this tab.
    unsaved: Signal<BTreeSet<Subject>>,
    /// Why there are any.
    pub refusal: Signal<Option<Failure>>,
    pub unreadable: Signal<Vec<Unreadable>>,
}

impl Book {
    /// It lasts as long as the page, so unsaved notes outlive their capture's session.
    pub fn of(app: App, fingerprint: &str) -> Self {
        let books = app.store.shared(|| create_signal(BTreeMap::<String, Self>::new()));
        books.with_untracked(|books| books.get(fingerprint).copied()).unwrap_or_else(|| {
            let book = app.store.run(|| Self::new(app, fingerprint));
            books.update_silent(|books| books.insert(fingerprint.into(), book));
            book
        })
    }

    fn new(app: App, fingerprint: &str) -> Self {
        let book = Self {
            notebook: create_signal(Notebook::new(fingerprint.into())),
            unsaved: create_signal(BTreeSet::new()),
            refusal: create_signal(None),
            unreadable: create_signal(Vec::new()),
        };
        let is_due = create_signal(false);
        listen(&window(), "storage", move |_: Event| {
            if !is_due.replace_silent(true) {
                app.spawn(async move {
                    sleep(PAUSE_MS).await;
                    is_due.set_silent(false);
                    book.load();
                });
            }
        });
        book.load();
        book
    }

    /// It is tracked.
    pub fn get(self, subject: Subject) -> Note {
        self.notebook.with(|notebook| notebook.get(subject))
    }

    /// Changes a note as it is stored now, which another tab may just have changed.
    pub fn change(self, subject: Subject, change: impl FnOnce(&mut Note)) {
        let is_saved = !self.unsaved.with_untracked(|unsaved| unsaved.contains(&subject));
        let stored = self.storage().ok().filter(|_| is_saved).and_then(|storage| storage.read(subject).ok());
        let mut note = stored.unwrap_or_else(|| untrack(|| self.get(subject)));
        change(&mut note);
        self.notebook.update(|notebook| notebook.set(subject, note));
        self.save([subject]);
    }

    pub fn merge(self, other: &Notebook) -> Merged {
        self.load();
        let merged = self.notebook.update(|notebook| notebook.merge(other));
        self.save(merged.added.iter().chain(&merged.extended).copied());
        merged
    }

    /// Takes the stored values that cannot be read out of the browser.
    pub fn discard_unreadable(self) -> Result<()> {
        let storage = self.storage()?;
        self.unreadable.get_clone_untracked().iter().try_for_each(|unreadable| storage.discard(unreadable))?;
        self.load();
        self.save([]);
        Ok(())
    }

    /// Stores the notes on `changed`, and tries again those that were refused before.
    pub fn save(self, changed: impl IntoIterator<Item = Subject>) {
        let mut unsaved = self.unsaved.take_silent();
        unsaved.extend(changed);
        let refusal = self.write(&mut unsaved).err().filter(|_| !unsaved.is_empty());
        self.unsaved.set_silent(unsaved);
        replace_if_changed(self.refusal, refusal);
    }

    /// Takes each subject that it has stored out of `unsaved`.
    fn write(self, unsaved: &mut BTreeSet<Subject>) -> Result<()> {
        let storage = self.storage()?;
        let mut due: Vec<_> = unsaved.iter().copied().collect();
        // Deleting makes room, so it goes first.
        self.notebook.with_untracked(|notebook| due.sort_by_key(|subject| notebook.notes().contains_key(subject)));
        for subject in due {
            let note = untrack(|| self.get(subject));
            match storage.read(subject) {
                Ok(_) => storage.write(subject, note)?,
                Err(_) if note.is_empty() => (),
                Err(_) => continue,
            }
            unsaved.remove(&subject);
        }
        if unsaved.is_empty() { Ok(()) } else { Err(IN_THE_WAY.into()) }
    }

    fn load(self) {
        // A browser that refuses has no notes to lose, and the first change tells of its refusal.
        let Ok(storage) = self.storage() else { return };
        let mut notebook = Notebook::new(self.fingerprint());
        let mut unreadable = Vec::new();
        for stored in storage.read_all() {
            match stored {
                Ok(stored) => _ = notebook.merge(&stored),
                Err(stored) => unreadable.push(stored),
            }
        }
        for subject in self.unsaved.get_clone_untracked() {
            notebook.set(subject, untrack(|| self.get(subject)));
        }
        replace_if_changed(self.notebook, notebook);
        replace_if_changed(self.unreadable, unreadable);
    }

    fn fingerprint(self) -> String {
        self.notebook.with_untracked(|notebook| notebook.capture.clone())
    }

    fn storage(self) -> Result<Storage> {
        Storage::open(self.fingerprint())
    }
}

pub fn replace_if_changed<T: PartialEq>(signal: Signal<T>, value: T) {
    if signal.with_untracked(|current| *current != value) {
        signal.set(value);
    }
}
