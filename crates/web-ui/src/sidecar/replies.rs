//! The replies to one request.

use futures_channel::mpsc;
use futures_util::StreamExt;
use rdc_core::Progress;
use rdc_protocol::{Note, Reply};

use super::connection::{Connection, LOST};
use crate::prelude::*;

/// The replies to one request, each with its bulk data. Dropping it before the last cancels the request.
pub struct Replies {
    connection: Connection,
    id: u32,
    receiver: mpsc::UnboundedReceiver<(Reply, Vec<u8>)>,
    is_done: bool,
    notes: Option<Signal<Vec<Note>>>,
    progress: Option<Signal<Option<Progress>>>,
    has_reported: bool,
    awaited: Option<Signal<u32>>,
}

impl Replies {
    pub(super) fn new(connection: Connection, id: u32, receiver: mpsc::UnboundedReceiver<(Reply, Vec<u8>)>) -> Self {
        Self {
            connection,
            id,
            receiver,
            is_done: false,
            notes: None,
            progress: None,
            has_reported: false,
            awaited: None,
        }
    }

    /// `None` after the final reply. A `Failed` reply and a lost connection are errors.
    pub async fn next(&mut self) -> Option<Result<(Reply, Vec<u8>)>> {
        if self.is_done {
            return None;
        }
        let received = self.receiver.next().await;
        self.is_done = received.as_ref().is_none_or(|(reply, _)| reply.is_final());
        Some(match received {
            None => Err(LOST.into()),
            Some((Reply::Failed { message, .. }, _)) => Err(Failure(message)),
            Some(reply) => {
                self.keep_notes(&reply.0);
                if let Reply::Progress(progress) = reply.0 {
                    self.show_progress(progress);
                }
                Ok(reply)
            }
        })
    }

    /// The final reply.
    pub async fn last(mut self) -> Result<(Reply, Vec<u8>)> {
        loop {
            let reply = self.next().await.ok_or(LOST)??;
            if self.is_done {
                return Ok(reply);
            }
        }
    }

    /// Adds the notes among the replies to `notes`.
    pub fn noting(mut self, notes: Signal<Vec<Note>>) -> Self {
        self.notes = Some(notes);
        self
    }

    /// Has `progress` show how far the request has come, until this is dropped.
    pub fn reporting(mut self, progress: Signal<Option<Progress>>) -> Self {
        self.progress = Some(progress);
        self
    }

    /// Counts the request among `awaited`, until this is dropped.
    pub fn counted(mut self, awaited: Signal<u32>) -> Self {
        later(awaited, |count| *count += 1);
        self.awaited = Some(awaited);
        self
    }

    fn show_progress(&mut self, at: Progress) {
        if let Some(progress) = self.progress.filter(|progress| progress.is_alive()) {
            self.has_reported = true;
            progress.set(Some(at));
        }
    }

    fn keep_notes(&self, reply: &Reply) {
        if let (Reply::Notes(new), Some(notes)) = (reply, self.notes.filter(|notes| notes.is_alive())) {
            notes.update(|notes| {
                let unseen: Vec<_> = new.iter().filter(|note| !notes.contains(note)).cloned().collect();
                notes.extend(unseen);
            });
        }
    }
}

impl Drop for Replies {
    fn drop(&mut self) {
        if let Some(progress) = self.progress.filter(|_| self.has_reported) {
            later(progress, |progress| *progress = None);
        }
        if let Some(awaited) = self.awaited {
            later(awaited, |count| *count -= 1);
        }
        if self.is_done {
            return;
        }
        self.connection.cancel(self.id);
        // A device gives each note once, so those of a cancelled request must still be heard.
        if let Some(notes) = self.notes {
            let receiver = std::mem::replace(&mut self.receiver, mpsc::unbounded().1);
            let connection = self.connection.clone();
            let mut rest = Self::new(connection, self.id, receiver).noting(notes);
            wasm_bindgen_futures::spawn_local(async move { while rest.next().await.is_some() {} });
        }
    }
}

/// Changes a signal soon. A request can begin or end while signals are being updated, when none may be set.
fn later<T>(signal: Signal<T>, change: fn(&mut T)) {
    wasm_bindgen_futures::spawn_local(async move {
        if signal.is_alive() {
            signal.update(change);
        }
    });
}
