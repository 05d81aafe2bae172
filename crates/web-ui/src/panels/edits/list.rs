//! One capture's list of edits, with its undo.

use rdc_protocol::edits::{Change, Edit};

use super::{applying::Applier, storage::Storage};
use crate::prelude::*;

const UNDO_STEPS: usize = 100;

#[derive(Clone, Copy)]
pub struct Edits {
    pub session: Session,
    /// All are off, whatever each says.
    pub is_paused: Signal<bool>,
    /// What has just happened to the list, if the user did not do it by hand.
    pub message: Signal<Option<String>>,
    pub applier: Applier,
    pub storage: Storage,
    entries: Signal<Vec<Entry>>,
    earlier: Signal<Vec<Vec<Entry>>>,
    undone: Signal<Vec<Vec<Entry>>>,
    last_id: Signal<u32>,
}

#[derive(Clone, PartialEq)]
pub struct Entry {
    /// It stays the same while the edit is changed.
    pub id: u32,
    pub is_off: bool,
    pub change: Rc<Change>,
}

impl Entry {
    pub fn edit(&self) -> Edit {
        Edit { is_off: self.is_off, change: Change::clone(&self.change) }
    }
}

impl Edits {
    pub fn of(session: Session) -> Self {
        session.shared(|| {
            let edits = Self {
                session,
                is_paused: create_signal(false),
                message: create_signal(None),
                applier: Applier::new(session.replay),
                storage: Storage::new(session),
                entries: create_signal(Vec::new()),
                earlier: create_signal(Vec::new()),
                undone: create_signal(Vec::new()),
                last_id: create_signal(0),
            };
            edits.storage.keep(edits);
            // Restoring the stored list is nothing to undo.
            edits.earlier.take();
            edits.applier.follow(create_selector(move || edits.wanted()));
            edits
        })
    }

    /// It is tracked, as are the other questions.
    pub fn entries(self) -> Vec<Entry> {
        self.entries.get_clone()
    }

    pub fn entry(self, id: u32) -> Option<Entry> {
        self.entries().into_iter().find(|entry| entry.id == id)
    }

    /// The last that matches, which is the one that wins.
    pub fn find(self, is_wanted: impl Fn(&Change) -> bool) -> Option<Entry> {
        self.entries().into_iter().rfind(|entry| is_wanted(&entry.change))
    }

    /// Those that are turned on.
    pub fn wanted(self) -> Vec<Entry> {
        self.entries().into_iter().filter(|entry| !entry.is_off && !self.is_paused.get()).collect()
    }

    pub fn to_json(self) -> String {
        rdc_views::edits::to_json(&self.entries().iter().map(Entry::edit).collect::<Vec<_>>())
    }

    pub fn can_undo(self) -> bool {
        !self.earlier.with(Vec::is_empty)
    }

    pub fn can_redo(self) -> bool {
        !self.undone.with(Vec::is_empty)
    }

    /// Puts `change` in the place of the entry `id`, or else at the end. The user wants to see it, so it is turned on.
    pub fn put(self, id: Option<u32>, change: Change) {
        let entry = Entry { id: id.unwrap_or_else(|| self.new_id()), is_off: false, change: Rc::new(change) };
        if self.entries.with_untracked(|entries| entries.contains(&entry)) {
            self.applier.retry();
        }
        batch(|| {
            self.is_paused.set(false);
            self.change(|entries| match entries.iter_mut().find(|old| old.id == entry.id) {
                Some(old) => *old = entry,
                None => entries.push(entry),
            });
        });
    }

    pub fn remove(self, id: u32) {
        self.change(|entries| entries.retain(|entry| entry.id != id));
    }

    pub fn toggle(self, id: u32) {
        self.change(|entries| entries.iter_mut().filter(|entry| entry.id == id).for_each(|entry| entry.is_off ^= true));
    }

    pub fn set_all(self, edits: Vec<Edit>) {
        let entry = |Edit { is_off, change }| Entry { id: self.new_id(), is_off, change: Rc::new(change) };
        let all = edits.into_iter().map(entry).collect();
        self.change(|entries| *entries = all);
    }

    pub fn undo(self) {
        self.travel(self.earlier, self.undone);
    }

    pub fn redo(self) {
        self.travel(self.undone, self.earlier);
    }

    fn travel(self, from: Signal<Vec<Vec<Entry>>>, to: Signal<Vec<Vec<Entry>>>) {
        batch(|| {
            if let Some(entries) = from.update(Vec::pop) {
                let left = self.entries.replace(entries);
                to.update(|lists| lists.push(left));
                self.message.set(None);
            }
        });
    }

    /// One step of undo.
    fn change(self, change: impl FnOnce(&mut Vec<Entry>)) {
        let before = self.entries.get_clone_untracked();
        let mut after = before.clone();
        change(&mut after);
        if after == before {
            return;
        }
        batch(|| {
            self.earlier.update(|lists| {
                lists.push(before);
                lists.drain(..lists.len().saturating_sub(UNDO_STEPS));
            });
            self.undone.take();
            self.message.set(None);
            self.entries.set(after);
        });
    }

    fn new_id(self) -> u32 {
        self.last_id.update_silent(|id| *id += 1);
        self.last_id.get_untracked()
    }
}
