//! Brings the device to the list of edits: at each change, and whenever a replay begins.

use rdc_protocol::{
    Command, Reply,
    edits::{self, Effect, Rejection},
};
use rdc_views::edits::{MOST_BYTES, to_json};

use super::list::Entry;
use crate::{
    prelude::*,
    sidecar::{Replay, Reservation, unexpected},
};

/// The whole frame is run only once the user has paused, so that pictures go first.
const PAUSE_MS: i32 = 500;

#[derive(Clone, Copy)]
pub struct Applier {
    /// What the device has. For an entry that was rejected, that is its last good version.
    pub in_force: Signal<Vec<InForce>>,
    pub is_busy: Signal<bool>,
    /// The whole frame has yet to be run with the edits, which may hang or crash it.
    pub is_unproven: Signal<bool>,
    /// Why replay fails with the edits, where no one of them is known to be at fault.
    pub trouble: Signal<Option<Failure>>,
    rejected: Signal<Vec<(Entry, Rejection)>>,
    /// A list was sent, and no answer says whether the device took it.
    is_in_doubt: Signal<bool>,
    retries: Signal<u32>,
    replay: Replay,
}

#[derive(Clone, PartialEq)]
pub struct InForce {
    pub entry: Entry,
    pub effect: Effect,
}

impl Applier {
    pub fn new(replay: Replay) -> Self {
        Self {
            in_force: create_signal(Vec::new()),
            is_busy: create_signal(false),
            is_unproven: create_signal(false),
            trouble: create_signal(None),
            rejected: create_signal(Vec::new()),
            is_in_doubt: create_signal(false),
            retries: create_signal(0),
            replay,
        }
    }

    /// A newer list ends the wait for an older one, so an edit that hangs can be taken back.
    pub fn follow(self, wanted: ReadSignal<Vec<Entry>>) {
        create_effect(on((wanted, self.retries, self.replay.status), move || {
            let is_ready = self.replay.is_ready();
            self.is_busy.set(is_ready);
            self.trouble.set(None);
            if !is_ready {
                return spawn_local_scoped(async move { self.forget() });
            }
            // No view gets a picture of the frame without its edits meanwhile.
            let reservation = self.replay.reserve();
            spawn_local_scoped(async move {
                let outcome = self.apply(&reservation, &wanted.get_clone_untracked()).await;
                drop(reservation);
                self.is_busy.set(false);
                let outcome = if outcome.is_ok() { self.prove().await } else { outcome };
                self.trouble.set(outcome.err());
            });
        }));
    }

    /// Sends the edits that were rejected again, as the user may have installed a tool since.
    pub fn retry(self) {
        if !self.rejected.take().is_empty() {
            self.retries.update(|retries| *retries += 1);
        }
    }

    /// It is tracked.
    pub fn rejection(self, entry: &Entry) -> Option<Rejection> {
        self.rejected.with(|all| all.iter().find(|(own, _)| own == entry).map(|(_, rejection)| rejection.clone()))
    }

    /// What an entry does, or its last good version. It is tracked.
    pub fn effect(self, id: u32) -> Option<Effect> {
        self.in_force.with(|all| all.iter().find(|own| own.entry.id == id).map(|own| own.effect.clone()))
    }

    /// The next replay begins with no edits, and may take those that this one rejected.
    fn forget(self) {
        self.is_in_doubt.set(false);
        self.rejected.take();
        if !self.in_force.with(Vec::is_empty) {
            self.publish(Vec::new());
        }
    }

    fn publish(self, in_force: Vec<InForce>) {
        batch(|| {
            self.in_force.set(in_force);
            self.replay.revision.update(|revision| *revision += 1);
        });
    }

    /// Sends the list again without each edit that is rejected, until the device takes it.
    async fn apply(self, device: &Reservation, wanted: &[Entry]) -> Result<()> {
        // Another edit can mend the one that a rejection names, as two stages must match. One that names none may have crashed.
        self.rejected.update(|all| all.retain(|(entry, rejection)| rejection.edit.is_none() && wanted.contains(entry)));
        let mut is_one_by_one = false;
        loop {
            let good: Vec<_> = self.in_force.get_clone().into_iter().map(|own| own.entry).collect();
            let list = self.candidates(wanted, &good, is_one_by_one);
            if list == good && !self.is_in_doubt.get() {
                return Ok(());
            }
            let rejection = match self.send(device, &list).await {
                Ok(()) => continue,
                Err(rejection) => rejection,
            };
            let new: Vec<_> = list.iter().filter(|entry| !good.contains(entry)).collect();
            match (rejection.edit.and_then(|index| list.get(index as usize)), &new[..]) {
                (Some(entry), _) | (None, &[entry]) => self.rejected.update(|all| all.push((entry.clone(), rejection))),
                (None, []) => return Err(rejection.message.into()),
                (None, _) => is_one_by_one = true,
            }
        }
    }

    /// `wanted`, with its version among `good` for each edit that is rejected, or that must wait for its turn.
    fn candidates(self, wanted: &[Entry], good: &[Entry], is_one_by_one: bool) -> Vec<Entry> {
        let is_allowed = |entry: &&Entry| self.rejection(entry).is_none();
        let first_new = wanted.iter().filter(is_allowed).find(|entry| !good.contains(entry));
        let version = |entry: &Entry| {
            let new = Some(entry).filter(is_allowed).filter(|&entry| !is_one_by_one || Some(entry) == first_new);
            new.or_else(|| good.iter().filter(is_allowed).find(|old| old.id == entry.id)).cloned()
        };
        wanted.iter().filter_map(version).collect()
    }

    async fn send(self, device: &Reservation, list: &[Entry]) -> std::result::Result<(), Rejection> {
        let unattributed = |Failure(message)| Rejection { edit: None, message, diagnostics: Vec::new() };
        let edits: Vec<_> = list.iter().map(Entry::edit).collect();
        // The sidecar would close the connection.
        if to_json(&edits).len() as u64 > MOST_BYTES {
            let limit = text::bytes(MOST_BYTES);
            return Err(unattributed(format!("with it, the edits would take more than {limit}").into()));
        }
        self.is_unproven.set(true);
        let was_in_doubt = self.is_in_doubt.replace(true);
        let replies = device.request(Command::Edits(edits::Command::Set(edits))).map_err(unattributed)?;
        match replies.last().await.map_err(unattributed)?.0 {
            Reply::Edits(edits::Reply::Applied(effects)) if effects.len() == list.len() => {
                self.is_in_doubt.set(false);
                let in_force = list.iter().cloned().zip(effects).map(|(entry, effect)| InForce { entry, effect });
                self.publish(in_force.collect());
                Ok(())
            }
            Reply::Edits(edits::Reply::Rejected(rejection)) => {
                self.is_in_doubt.set(was_in_doubt);
                Err(rejection)
            }
            other => Err(unattributed(unexpected(&other))),
        }
    }

    /// Runs the frame to its end.
    async fn prove(self) -> Result<()> {
        if self.is_unproven.get() && !self.in_force.with(Vec::is_empty) {
            sleep(PAUSE_MS).await;
            self.replay.ask_when_idle(Command::LeftOut).await?;
        }
        self.is_unproven.set(false);
        Ok(())
    }
}
