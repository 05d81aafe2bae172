//! The session as a [`Viewpoint`], and the tab's address and history, which follow it.

use rdc_session::queries::identity::Find;
use rdc_views::viewpoint::Viewpoint;
use serde_json::Value;
use wasm_bindgen::JsValue;
use web_sys::Event;

use super::{Beside, selection::Anchor};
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
                    && let Some(identity) = self.identity().await?
                {
                    self.anchor.set(Some(Anchor { eid, identity }));
                }
                Ok(())
            }
        });
    }

    /// It is tracked.
    pub fn viewpoint(self) -> Viewpoint {
        let place = self.place.get();
        let mut viewpoint = Viewpoint::default();
        viewpoint.capture = Some(self.fingerprint.get_clone());
        viewpoint.eid = Some(place.eid).filter(|&eid| eid > 0);
        viewpoint.identity = self.known_identity();
        viewpoint.settings = self.settings.values.get_clone();
        viewpoint.settings.insert("panel".into(), place.panel.name().into());
        viewpoint.settings.insert("beside".into(), place.beside.to_string().into());
        viewpoint.settings.extend(place.chunk.map(|chunk| ("chunk".into(), chunk.into())));
        viewpoint
    }

    /// Shows what a viewpoint describes. The error says which part of it this capture lacks; the rest is shown.
    pub async fn restore(self, mut viewpoint: Viewpoint) -> Result<()> {
        let found = match viewpoint.identity {
            Some(identity) => self.worker().ask(Find { identity }).await?,
            None => None,
        };
        let extent = self.extent.get_untracked();
        let eid = found.map(|found| found.eid).or(viewpoint.eid);
        let mut take = |name| viewpoint.settings.remove(name);
        let panel = self.read(take("panel"), |value| Panel::named(value.as_str()?));
        let beside = self.read(take("beside"), |value| value.as_str()?.parse().ok());
        let chunk = self.read(take("chunk"), |value| value.as_u64().filter(|&chunk| chunk < extent.chunks.into()));
        batch(|| {
            self.anchor.set(found.zip(viewpoint.identity).map(|(found, identity)| Anchor { eid: found.eid, identity }));
            self.settings.restore(viewpoint.settings);
            self.step(|place| {
                place.eid = eid.unwrap_or(extent.last_eid);
                place.chunk = chunk.map(|chunk| chunk as u32);
                place.panel = panel.unwrap_or(if eid.is_some() { Panel::Event } else { Panel::Overview });
                place.beside = beside.unwrap_or_else(Beside::remembered);
            });
        });
        let has_no_replay = untrack(|| self.replay.absence().is_some());
        match (eid, found) {
            (_, Some(found)) if !found.is_exact && (has_no_replay || extent.is_settled) => {
                Err("only replay knows of the draw that was selected, so this is the call that makes it".into())
            }
            (Some(eid), None) if !(1..=extent.last_eid).contains(&eid) => {
                Err(format!("the frame has no event {eid}: its last is {}", extent.last_eid).into())
            }
            _ => Ok(()),
        }
    }

    fn read<T>(self, value: Option<Value>, read: impl FnOnce(&Value) -> Option<T>) -> Option<T> {
        let value = value?;
        let known = read(&value);
        if known.is_none() {
            self.pass_over(&value.to_string(), &"this capture has no such panel or chunk");
        }
        known
    }
}
