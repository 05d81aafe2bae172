//! An open capture's replay in the sidecar, and the requests that take turns on it.

use std::pin::pin;

use futures_channel::oneshot;
use futures_util::future::{Either, select};
use rdc_core::{Api, Progress};
use rdc_protocol::{Backend, Command, Device, Note, Reply, Subresource, Targets, Texels};

use super::{Connection, Replies, unexpected};
use crate::prelude::*;

/// How long background work waits for the next request of a job that takes several.
const IDLE_MS: i32 = 200;

#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    NoSidecar,
    /// The capture's API is not one that the sidecar replays.
    Unsupported,
    /// With what is being done.
    Preparing(&'static str),
    Ready(Device),
    Failed(Failure),
}

#[derive(Clone, Copy)]
pub struct Replay {
    pub status: Signal<Status>,
    /// Of what `Status::Preparing` names.
    pub progress: Signal<Option<Progress>>,
    /// Each way in which the replay differs from the captured frame.
    pub notes: Signal<Vec<Note>>,
    /// The user's choice of device: an index, or part of a name.
    pub device: Signal<Option<String>>,
    /// Whether a GL window that the frame draws over starts from a guess at its earlier pixels.
    pub guesses_window: Signal<bool>,
    /// The session's own. The sidecar keeps the capture's upload for as long as it is open.
    pub(super) connection: Signal<Option<Connection>>,
    /// While there are any, requests wait.
    reservations: Signal<u32>,
    /// Dropped when the status changes, when a request is sent, and when a reservation begins or ends.
    waiting: Signal<Vec<oneshot::Sender<()>>>,
}

impl Replay {
    pub(crate) fn new() -> Self {
        Self {
            status: create_signal(Status::NoSidecar),
            progress: create_signal(None),
            notes: create_signal(Vec::new()),
            device: create_signal(None),
            guesses_window: create_signal(true),
            connection: create_signal(None),
            reservations: create_signal(0),
            waiting: create_signal(Vec::new()),
        }
    }

    /// It is tracked.
    pub fn is_ready(self) -> bool {
        self.status.with(|status| matches!(status, Status::Ready(_)))
    }

    /// Why there is no replay, as a sentence, unless there is one or it is on its way. It is tracked.
    pub fn absence(self) -> Option<String> {
        self.status.with(|status| match status {
            Status::NoSidecar => Some(
                "Replay needs the sidecar: start rdscope on this machine, and open the address that it prints.".into(),
            ),
            Status::Unsupported => Some("Only Vulkan, OpenGL and OpenGL ES captures can be replayed.".into()),
            Status::Failed(Failure(cause)) => Some(format!("There is no replay: {cause}")),
            Status::Preparing(_) | Status::Ready(_) => None,
        })
    }

    /// Sends a request, once replay is ready. Under [`load`], it is sent again when replay comes or goes.
    pub fn request(self, command: Command) -> impl Future<Output = Result<Replies>> + 'static {
        self.status.track();
        async move {
            while self.status.with_untracked(|status| matches!(status, Status::Preparing(_)))
                || self.reservations.get_untracked() > 0
            {
                _ = self.next_change().await;
            }
            self.send(command)
        }
    }

    /// Holds back every other request, so that a measurement has the device to itself.
    pub fn reserve(self) -> Reservation {
        self.reservations.update_silent(|count| *count += 1);
        self.waiting.take_silent();
        Reservation(self)
    }

    /// Runs an endless request while replay has nothing else to do. Any other request interrupts it, and it starts
    /// again afterwards. Under [`load`], it also starts again when replay comes or goes.
    pub fn in_background(
        self,
        command: Command,
        mut hear: impl FnMut(Reply) + 'static,
    ) -> impl Future<Output = Result<()>> + 'static {
        self.status.track();
        async move {
            loop {
                while self.is_busy() {
                    sleep(IDLE_MS).await;
                }
                let mut replies = untrack(|| self.request(command.clone())).await?;
                let listen = pin!(async {
                    while let Some(reply) = replies.next().await {
                        hear(reply?.0);
                    }
                    Ok(())
                });
                if let Either::Left((outcome, _)) = select(listen, self.next_change()).await {
                    return outcome;
                }
            }
        }
    }

    fn is_busy(self) -> bool {
        self.connection.with_untracked(|connection| connection.as_ref().is_some_and(Connection::is_busy))
    }

    fn next_change(self) -> oneshot::Receiver<()> {
        let (sender, changed) = oneshot::channel();
        self.waiting.update_silent(|waiting| {
            waiting.retain(|sender| !sender.is_canceled());
            waiting.push(sender);
        });
        changed
    }

    fn send(self, command: Command) -> Result<Replies> {
        self.waiting.take_silent();
        match (untrack(|| self.absence()), self.connection.get_clone_untracked()) {
            (None, Some(connection)) => Ok(connection.send(command, &[]).noting(self.notes)),
            (reason, _) => Err(Failure(reason.unwrap_or_default())),
        }
    }

    /// The final reply to a request, with its bulk data.
    pub fn ask(self, command: Command) -> impl Future<Output = Result<(Reply, Vec<u8>)>> + 'static {
        let replies = self.request(command);
        async move { replies.await?.last().await }
    }

    /// Those for captures of `api`. It needs a connection, but no replay.
    pub async fn devices(self, api: Api) -> Result<Vec<Device>> {
        let connection = self.connection.get_clone_untracked().ok_or("there is no sidecar")?;
        self.waiting.take_silent();
        let backend = if api == Api::Vulkan { Backend::Vulkan } else { Backend::Gl };
        match connection.send(Command::Devices, &[]).last().await? {
            (Reply::Devices { devices, .. }, _) => Ok(devices.into_iter().filter(|it| it.backend == backend).collect()),
            (other, _) => Err(unexpected(&other)),
        }
    }

    pub fn targets(self, eid: Eid) -> impl Future<Output = Result<Targets>> + 'static {
        let reply = self.ask(Command::Targets { eid });
        async move {
            match reply.await? {
                (Reply::Targets(targets), _) => Ok(targets),
                (other, _) => Err(unexpected(&other)),
            }
        }
    }

    /// A texture after an event: `of`, or the event's first target.
    pub fn texture(
        self,
        eid: Eid,
        of: Option<Subresource>,
    ) -> impl Future<Output = Result<(Texels, Vec<u8>)>> + 'static {
        let reply = self.ask(Command::Texture { eid, of });
        async move {
            match reply.await? {
                (Reply::Texels(texels), bytes) => Ok((texels, bytes)),
                (other, _) => Err(unexpected(&other)),
            }
        }
    }

    pub(super) fn set(self, status: Status) {
        self.progress.set(None);
        self.waiting.take_silent();
        if self.status.with_untracked(|current| *current != status) {
            self.status.set(status);
        }
    }
}

/// The sole use of a replay, until it is dropped.
pub struct Reservation(Replay);

impl Reservation {
    /// It is answered after the requests that were sent before the reservation.
    pub fn request(&self, command: Command) -> Result<Replies> {
        self.0.send(command)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        if self.0.reservations.is_alive() {
            self.0.reservations.update_silent(|count| *count -= 1);
            self.0.waiting.take_silent();
        }
    }
}
