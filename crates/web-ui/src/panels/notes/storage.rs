//! One capture's notes in the browser's storage.
//!
//! Each note is a file of notes by itself, under a key of its own. So two tabs never write over each other's notes, and
//! damage costs one note.

use rdc_views::notes::{Error, Note, Notebook, Read, Subject};

use crate::prelude::*;

pub struct Storage {
    browser: web_sys::Storage,
    capture: String,
}

/// A stored value that is damaged, or from a newer release.
#[derive(Clone, PartialEq)]
pub struct Unreadable {
    key: String,
    pub value: String,
    pub cause: String,
}

impl Storage {
    pub fn open(capture: String) -> Result<Self> {
        Ok(Self { browser: browser_storage()?, capture })
    }

    pub fn read_all(&self) -> Vec<std::result::Result<Notebook, Unreadable>> {
        let prefix = self.prefix();
        let keys = (0..self.browser.length().unwrap_or(0)).filter_map(|index| self.browser.key(index).ok()?);
        keys.filter(|key| key.starts_with(&prefix)).map(|key| self.read_key(key)).collect()
    }

    /// It is empty if none is stored.
    pub fn read(&self, subject: Subject) -> std::result::Result<Note, Unreadable> {
        Ok(self.read_key(self.key(subject))?.get(subject))
    }

    /// An empty note takes the stored one away.
    pub fn write(&self, subject: Subject, note: Note) -> Result<()> {
        if note.is_empty() {
            return self.browser.remove_item(&self.key(subject)).map_err(storage_refusal);
        }
        let mut notebook = Notebook::new(self.capture.clone());
        notebook.set(subject, note);
        self.browser.set_item(&self.key(subject), &notebook.json()).map_err(storage_refusal)
    }

    pub fn discard(&self, unreadable: &Unreadable) -> Result<()> {
        self.browser.remove_item(&unreadable.key).map_err(storage_refusal)
    }

    fn prefix(&self) -> String {
        format!("rdscope.notes.{}.", self.capture)
    }

    fn key(&self, subject: Subject) -> String {
        self.prefix() + &subject.key()
    }

    fn read_key(&self, key: String) -> std::result::Result<Notebook, Unreadable> {
        let Ok(Some(value)) = self.browser.get_item(&key) else { return Ok(Notebook::default()) };
        let is_in_place = |notebook: &Notebook| notebook.notes().keys().all(|&subject| self.key(subject) == key);
        let cause = match Notebook::read(value.as_bytes()) {
            Ok(Read { shortfall: Some(shortfall), .. }) => Error::Damaged(shortfall),
            Ok(Read { notebook, .. }) if is_in_place(&notebook) => return Ok(notebook),
            Ok(_) | Err(Error::NotNotes) => Error::Damaged("they are not as rdscope stores them".into()),
            Err(cause) => cause,
        };
        Err(Unreadable { key, value, cause: cause.to_string() })
    }
}
