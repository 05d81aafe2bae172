//! One capture's edits in the browser's storage, as the file that **Save edits** writes. Tabs share them.

use web_sys::Event;

use super::Edits;
use crate::{
    prelude::*,
    saving::{self, FileName},
};

/// Why the stored list is to come back turned off.
const PAUSED: &str = "paused";
const UNPROVEN: &str = "unproven";

#[derive(Clone, Copy)]
pub struct Storage {
    session: Session,
    /// Why the list is not stored.
    refusal: Signal<Option<Failure>>,
    /// It is never overwritten.
    unreadable: Signal<Option<Unreadable>>,
}

/// A stored list that is damaged, or from a newer release.
#[derive(Clone)]
struct Unreadable {
    text: String,
    cause: String,
}

impl Storage {
    pub fn new(session: Session) -> Self {
        Self { session, refusal: create_signal(None), unreadable: create_signal(None) }
    }

    /// Restores the list, and stores each change to it.
    pub fn keep(self, edits: Edits) {
        self.restore(edits);
        if let Some(reason) = self.read("held").filter(|_| !edits.entries().is_empty()) {
            edits.is_paused.set(true);
            let words = "These edits are off, since replay had not finished the frame with them when they were left.";
            edits.message.set((reason == UNPROVEN).then(|| words.into()));
        }
        create_effect(move || {
            let list = stored_form(edits);
            if self.unreadable.with(Option::is_none) {
                self.refusal.set(self.write("list", list.as_deref()).err().filter(|_| list.is_some()));
            }
        });
        create_effect(move || {
            let unproven = edits.applier.is_unproven.get().then_some(UNPROVEN);
            let reason = edits.is_paused.get().then_some(PAUSED).or(unproven);
            // A browser that refuses this refuses the list too, which is reported.
            _ = self.write("held", reason.filter(|_| !edits.entries().is_empty()));
        });
        listen(&window(), "storage", move |event: Event| {
            let key = js_sys::Reflect::get(&event, &"key".into()).ok().and_then(|key| key.as_string());
            if key == Some(self.key("list")) && self.read("list") != stored_form(edits) {
                self.restore(edits);
            }
        });
    }

    fn restore(self, edits: Edits) {
        let Some(text) = self.read("list") else { return edits.set_all(Vec::new()) };
        match rdc_views::edits::from_json(text.as_bytes()) {
            Ok(list) => edits.set_all(list),
            Err(cause) => self.unreadable.set(Some(Unreadable { text, cause: cause.to_string() })),
        }
    }

    /// A line that says why the list is not stored, while that is so.
    pub fn view(self) -> View {
        let line = |words: String, action: View| {
            View::from(el("notice note-banner").attr("role", "alert").children((txt("grow", words), action)))
        };
        View::from_dynamic(move || {
            if let Some(Unreadable { text, cause }) = self.unreadable.get_clone() {
                let remove = move || {
                    saving::save(self.session, FileName::new().part("unread edits"), "txt", text.as_bytes());
                    self.unreadable.set(None);
                };
                let words = format!("The stored edits cannot be read, and no new ones are stored over them: {cause}.");
                return Some(line(words, button("Move to a file", remove).into()));
            }
            let Failure(cause) = self.refusal.get_clone()?;
            let save = button("Save edits", move || super::exchange::save(Edits::of(self.session)));
            Some(line(format!("Your latest edits are not stored, and will go with this tab: {cause}."), save.into()))
        })
    }

    fn key(self, part: &str) -> String {
        format!("rdscope.edits.{}.{part}", self.session.fingerprint.get_clone_untracked())
    }

    fn read(self, part: &str) -> Option<String> {
        browser_storage().ok()?.get_item(&self.key(part)).ok()?
    }

    fn write(self, part: &str, value: Option<&str>) -> Result<()> {
        let (storage, key) = (browser_storage()?, self.key(part));
        value.map_or_else(|| storage.remove_item(&key), |value| storage.set_item(&key, value)).map_err(storage_refusal)
    }
}

fn stored_form(edits: Edits) -> Option<String> {
    (!edits.entries().is_empty()).then(|| edits.to_json())
}
