//! The tab's address and history, which follow the session's [`Viewpoint`].

use rdc_views::viewpoint::Viewpoint;
use wasm_bindgen::JsValue;
use web_sys::Event;

use super::selection::{Anchor, Wanted};
use crate::prelude::*;

/// Safari refuses more than 100 changes of the history in 10 seconds.
const PAUSE_MS: i32 = 120;

#[derive(Clone, Copy)]
pub(super) struct Address {
    /// The session is on screen, so the address is its own.
    is_followed: Signal<bool>,
    /// The address has just been written, and the next change must wait.
    is_resting: Signal<bool>,
}

impl Address {
    pub fn new() -> Self {
        Self { is_followed: create_signal(false), is_resting: create_signal(false) }
    }

    /// Gives whatever `change` changes an entry of its own in the history.
    pub fn add_entry(self, session: Session, change: impl FnOnce()) {
        self.write(session, Entry::Current);
        let was_resting = self.is_resting.replace_silent(true);
        change();
        self.is_resting.set_silent(was_resting);
        self.write(session, Entry::New);
    }

    fn write_soon(self, session: Session) {
        if self.is_resting.replace_silent(true) {
            return;
        }
        session.spawn(async move {
            while self.write(session, Entry::Current) {
                sleep(PAUSE_MS).await;
            }
            self.is_resting.set_silent(false);
        });
    }

    /// Gives whether the address had to change.
    fn write(self, session: Session, entry: Entry) -> bool {
        let fragment = format!("#{}", untrack(|| session.viewpoint()));
        let is_due = self.is_followed.get_untracked() && window().location().hash().is_ok_and(|now| now != fragment);
        if is_due {
            write_history(&fragment, &session.name.get_clone_untracked().into(), entry);
        }
        is_due
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Entry {
    Current,
    New,
}

/// The file's name stays out of the address, which people pass on.
fn write_history(fragment: &str, file_name: &JsValue, entry: Entry) {
    // Browsers refuse changes that come too fast, which costs only that entry.
    _ = window().history().and_then(|history| match entry {
        Entry::Current => history.replace_state_with_url(file_name, "", Some(fragment)),
        Entry::New => history.push_state_with_url(file_name, "", Some(fragment)),
    });
}

/// Starts an entry in the history that names no capture.
pub fn push_address() {
    write_history("#", &JsValue::NULL, Entry::New);
}

/// The name of the file that was open at the current address.
pub fn file_name_in_history() -> Option<String> {
    window().history().ok()?.state().ok()?.as_string()
}

impl Session {
    /// Keeps the address at this session's view, for as long as the current scope lives.
    pub fn hold_address(self) {
        let address = self.address;
        address.is_followed.set_silent(true);
        on_cleanup(move || {
            if address.is_followed.is_alive() {
                address.is_followed.set_silent(false);
            }
        });
        let fragment = window().location().hash().unwrap_or_default();
        let shown = fragment.trim_start_matches('#').parse::<Viewpoint>().ok().and_then(|shown| shown.capture);
        let is_of_another = shown.is_some_and(|shown| self.fingerprint.with_untracked(|own| *own != shown));
        let has_other_name = file_name_in_history().is_some_and(|name| self.name.with_untracked(|own| *own != name));
        address.write(self, if is_of_another || has_other_name { Entry::New } else { Entry::Current });
        create_effect(on((self.place, *self.settings.values, *self.anchor), move || address.write_soon(self)));
        // The sidecar's token is taken out of the address, which leaves that empty.
        listen(&window(), "hashchange", move |_: Event| {
            if window().location().hash().is_ok_and(|fragment| fragment.is_empty()) {
                address.write_soon(self);
            }
        });
        self.follow_identity();
    }

    /// Where IDs depend on replay, the address also names the event by its identity.
    fn follow_identity(self) {
        load(move || {
            let (extent, eid) = (self.extent.get(), self.eid.get());
            async move {
                if (extent.wants_readbacks || extent.is_settled)
                    && untrack(|| self.wanted()).is_none()
                    && let Some(identity) = self.identity().await?
                {
                    self.anchor.set(Some(Anchor { eid, wanted: Wanted::Call(identity) }));
                }
                Ok(())
            }
        });
    }
}
