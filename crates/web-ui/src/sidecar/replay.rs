//! The open capture's replay in the sidecar: brought up by itself, and again after a lost connection.

use futures_channel::oneshot;
use rdc_core::{Api, Progress};
use rdc_protocol::{Backend, CaptureKey, Command, Device, Note, Reply, Subresource, Targets, Texels};

use super::{Connection, Link, Replies, unexpected, upload::upload};
use crate::prelude::*;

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
    connection: Signal<Option<Connection>>,
    /// While there are any, requests wait.
    reservations: Signal<u32>,
    /// Dropped when the status changes, and when a reservation ends.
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

    pub(crate) fn attach(self, session: Session) {
        if !session.extent.get_untracked().can_replay() {
            return self.set(Status::Unsupported);
        }
        let key = create_signal(None);
        create_effect(move || match session.app.sidecar.link.get_clone() {
            _ if session.desk.is_shelved.get() => {
                self.connection.set(None);
                self.set(Status::Preparing("Waiting"));
            }
            Link::Absent => self.set(Status::NoSidecar),
            Link::Connecting => self.set(Status::Preparing("Connecting")),
            Link::Lost(failure) => self.set(Status::Failed(failure)),
            Link::Up(_) => {
                self.device.track();
                self.guesses_window.track();
                self.set(Status::Preparing("Sending the capture"));
                spawn_local_scoped(async move {
                    self.set(self.prepare(session, key).await.map_or_else(Status::Failed, Status::Ready));
                });
            }
        });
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
                let (sender, changed) = oneshot::channel();
                self.waiting.update_silent(|waiting| {
                    waiting.retain(|sender| !sender.is_canceled());
                    waiting.push(sender);
                });
                let _ = changed.await;
            }
            self.send(command)
        }
    }

    /// Holds back every other request, so that a measurement has the device to itself.
    pub fn reserve(self) -> Reservation {
        self.reservations.update_silent(|count| *count += 1);
        Reservation(self)
    }

    fn send(self, command: Command) -> Result<Replies> {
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

    async fn prepare(self, session: Session, key: Signal<Option<CaptureKey>>) -> Result<Device> {
        // A connection replays one capture, and its replay ends with it.
        self.connection.set(None);
        let connection = &session.app.sidecar.connect().await?;
        self.connection.set(Some(connection.clone()));
        let file = session.file.get_clone_untracked();
        let capture = match session.app.sidecar.key_of(&file) {
            Some(served) => served,
            None => upload(connection, &file, key, self.progress).await?,
        };
        self.set(Status::Preparing("Preparing the replay"));
        self.notes.set(Vec::new());
        self.follow(connection, Command::SetWindowGuess { enabled: self.guesses_window.get_untracked() }).await?;
        let open = Command::Open { capture, member: session.member, device: self.device.get_clone_untracked() };
        let device = match self.follow(connection, open).await? {
            Reply::Opened(device) => device,
            other => return Err(unexpected(&other)),
        };
        // Every connection settles for itself, but the page's own frame needs it only once.
        let extent = session.extent.get_untracked();
        if extent.wants_readbacks || extent.is_settled {
            match self.follow(connection, Command::Settle).await? {
                Reply::Settled(found) if !extent.is_settled => session.settle(found).await?,
                Reply::Settled(_) => (),
                other => return Err(unexpected(&other)),
            }
        }
        Ok(device)
    }

    /// The final reply, with the progress before it shown.
    async fn follow(self, connection: &Connection, command: Command) -> Result<Reply> {
        let mut replies = connection.send(command, &[]).noting(self.notes);
        let mut last = Reply::Done;
        while let Some(reply) = replies.next().await {
            last = reply?.0;
            if let Reply::Progress(progress) = last {
                self.progress.set(Some(progress));
            }
        }
        Ok(last)
    }

    fn set(self, status: Status) {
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
