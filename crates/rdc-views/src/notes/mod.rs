//! The user's own bookmarks, notes and names. They are kept beside a capture, never in it. `docs/notes.md` states the
//! format.

mod file;
mod located;
mod markdown;
mod subject;

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

#[cfg(feature = "schema")]
pub use self::file::schema;
pub use file::{Error, MOST_BYTES, Read};
pub use located::{Located, LocatedEvent, locate};
use rdc_core::ResourceId;
pub use subject::{Pixel, Subject};

use crate::share::counted;

/// A name is shown up to so many characters.
pub const LONGEST_NAME: usize = 200;
const BETWEEN_PARAGRAPHS: &str = "\n\n";

/// All that the user has written on one subject.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    pub is_bookmark: bool,
    pub name: String,
    pub text: String,
}

impl Note {
    pub fn is_empty(&self) -> bool {
        !self.is_bookmark && self.name.trim().is_empty() && self.text.trim().is_empty()
    }

    /// The name as it is shown. It is empty if there is none.
    pub fn label(&self) -> String {
        self.name.trim().chars().take(LONGEST_NAME).collect()
    }

    /// Adds what it lacks of `other`, and loses nothing of either. A second merge of the same note changes nothing.
    pub fn merge(&mut self, other: &Self) {
        self.is_bookmark |= other.is_bookmark;
        self.add_text(&other.text);
        let other_name = other.name.trim();
        if self.name.trim().is_empty() {
            self.name.clone_from(&other.name);
        } else if !other_name.is_empty() && other_name != self.name.trim() {
            self.add_text(&format!("Also named: {other_name}"));
        }
    }

    /// Appends the paragraphs that it does not have yet.
    pub fn add_text(&mut self, text: &str) {
        if self.text.trim().is_empty() {
            return text.clone_into(&mut self.text);
        }
        let known: BTreeSet<_> = self.text.split(BETWEEN_PARAGRAPHS).map(str::trim).chain([""]).collect();
        let new: Vec<_> = text.split(BETWEEN_PARAGRAPHS).filter(|it| !known.contains(it.trim())).collect();
        if !new.is_empty() {
            self.text = [self.text.trim_end(), &new.join(BETWEEN_PARAGRAPHS)].join(BETWEEN_PARAGRAPHS);
        }
    }
}

/// The notes on one capture.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notebook {
    /// The capture's [fingerprint](crate::share::fingerprint()).
    pub capture: String,
    /// The name that its file had, to tell people which capture is meant.
    pub capture_name: Option<String>,
    /// None is empty.
    notes: BTreeMap<Subject, Note>,
}

/// What a merge did with the notes that it was given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Merged {
    pub added: Vec<Subject>,
    /// Each had a note, which has gained something.
    pub extended: Vec<Subject>,
    pub unchanged: usize,
}

impl Notebook {
    pub fn new(capture: String) -> Self {
        Self { capture, ..Self::default() }
    }

    pub fn notes(&self) -> &BTreeMap<Subject, Note> {
        &self.notes
    }

    /// It is empty if the subject has none.
    pub fn get(&self, subject: Subject) -> Note {
        self.notes.get(&subject).cloned().unwrap_or_default()
    }

    /// An empty note takes the subject's away.
    pub fn set(&mut self, subject: Subject, note: Note) {
        if note.is_empty() {
            self.notes.remove(&subject);
        } else {
            self.notes.insert(subject, note);
        }
    }

    pub fn merge(&mut self, other: &Self) -> Merged {
        let mut merged = Merged::default();
        for (&subject, theirs) in &other.notes {
            let before = self.get(subject);
            let mut after = before.clone();
            after.merge(theirs);
            if before.is_empty() {
                merged.added.push(subject);
            } else if before != after {
                merged.extended.push(subject);
            } else {
                merged.unchanged += 1;
            }
            self.set(subject, after);
        }
        merged
    }

    pub fn resource_names(&self) -> Vec<(ResourceId, String)> {
        let name = |(subject, note): (&Subject, &Note)| match subject {
            Subject::Resource(id) => Some((*id, note.label())),
            _ => None,
        };
        self.notes.iter().filter_map(name).filter(|(_, name)| !name.is_empty()).collect()
    }
}

impl fmt::Display for Merged {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} added", counted(self.added.len(), "note", "notes"))?;
        if !self.extended.is_empty() {
            write!(out, ", {} merged with yours", self.extended.len())?;
        }
        if self.unchanged > 0 {
            write!(out, ", {} here already", self.unchanged)?;
        }
        Ok(())
    }
}
