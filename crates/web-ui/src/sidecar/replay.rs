//! An open capture's replay, and the requests that take turns on it.

use std::{cell::Cell, pin::pin};

use futures_channel::oneshot;
use futures_util::future::{Either, select};
use rdc_core::{Api, Progress};
use rdc_protocol::{Backend, Command, Device, Note, Reply};

use super::{Connection, Replies, unexpected};
use crate::prelude::*;

/// How long background work waits for the next request of a job that takes several.
const IDLE_MS: i32 = 200;

#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    /// No sidecar replays, and the user does not want the device in this tab to.
    Stopped,
    /// No device replays the capture's API.
    Unsupported,
    /// With what is being done.
    Preparing(&'static str),
    Ready(Device),
    Failed(Failure),
}

#[derive(Clone, Copy)]
pub struct Replay {
    pub status: Signal<Status>,
    /// Of what `Status::Preparing` names, or of a slow request to the `cpu` device.
    pub progress: Signal<Option<Progress>>,
    /// How many requests the `cpu` device has yet to answer.
    pub awaited: Signal<u32>,
    /// Each way in which the replay differs from the captured frame.
    pub notes: Signal<Vec<Note>>,
    /// Rises whenever the edits in force change, which outdates all that replay has answered.
    pub revision: Signal<u32>,
    /// The user's choice of device: an index, or part of a name.
    pub device: Signal<Option<String>>,
    /// Whether a GL window that the frame draws over starts from a guess at its earlier pixels.
    pub guesses_window: Signal<bool>,
    /// Why the sidecar that served the page does not replay.
    pub obstacle: Signal<Option<Failure>>,
    /// Whether the device in this tab is to stand in for the sidecar, once the user has said so.
    pub(super) runs_in_tab: Signal<Option<bool>>,
    /// The line to that device, while it does.
    pub(super) tab: Signal<Option<Connection>>,
    /// The session's own. The sidecar keeps the capture's upload for as long as it is open.
    pub(super) connection: Signal<Option<Connection>>,
    /// While there are any, requests wait.
    pub(super) reservations: Signal<u32>,
    /// A request [in the background](Self::in_background) is waiting for its turn.
    pub(super) has_idler: Signal<bool>,
    /// Dropped when the status changes, when a request is sent, and when a reservation begins or ends.
    waiting: Signal<Vec<oneshot::Sender<()>>>,
}

impl Replay {
    pub(crate) fn new() -> Self {
        Self {
            status: create_signal(Status::Preparing("Connecting")),
            progress: create_signal(None),
            awaited: create_signal(0),
            notes: create_signal(Vec::new()),
            revision: create_signal(0),
            device: create_signal(None),
            guesses_window: create_signal(true),
            obstacle: create_signal(None),
            runs_in_tab: create_signal(None),
            tab: create_signal(None),
            connection: create_signal(None),
            reservations: create_signal(0),
            has_idler: create_signal(false),
            waiting: create_signal(Vec::new()),
        }
    }

    /// Tracks all that outdates replay's answers: its coming and going, and the edits.
    pub fn track(self) {
        self.status.track();
        self.revision.track();
    }

    /// It is tracked.
    pub fn is_ready(self) -> bool {
        self.status.with(|status| matches!(status, Status::Ready(_)))
    }

    /// It is tracked.
    pub fn ready_device(self) -> Option<Device> {
        self.status.with(|status| if let Status::Ready(device) = status { Some(device.clone()) } else { None })
    }

    /// Whether replay is ready on the `cpu` device, here or in the sidecar. It is tracked.
    pub fn is_on_cpu(self) -> bool {
        self.ready_device().is_some_and(|device| device.is_cpu())
    }

    /// Why there is no replay, as a sentence, unless there is one or it is on its way. It is tracked.
    pub fn absence(self) -> Option<String> {
        let obstacle = self.obstacle.get_clone_untracked();
        self.status.with(|status| match status {
            Status::Stopped => Some(match obstacle {
                Some(Failure(cause)) => format!("There is no replay: {cause}. The cpu device is stopped."),
                None => "There is no replay: the cpu device is stopped. The top bar starts it.".into(),
            }),
            Status::Unsupported => Some("Only Vulkan, OpenGL, D3D11 and D3D12 captures can be replayed.".into()),
            Status::Failed(Failure(cause)) => Some(format!("There is no replay: {cause}")),
            Status::Preparing(_) | Status::Ready(_) => None,
        })
    }

    /// Sends a request, once replay is ready. Under [`load`], it is sent again when replay [changes](Self::track).
    pub fn request(self, command: Command) -> impl Future<Output = Result<Replies>> + 'static {
        self.track();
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

    /// Runs a request while replay has nothing else to do. Any other request interrupts it, and it starts again
    /// afterwards. Under [`load`], it also starts again when replay [changes](Self::track).
    pub fn in_background(
        self,
        command: Command,
        mut hear: impl FnMut(Reply, Vec<u8>) + 'static,
    ) -> impl Future<Output = Result<()>> + 'static {
        self.track();
        async move {
            loop {
                while self.is_busy() {
                    self.has_idler.set_silent(true);
                    sleep(IDLE_MS).await;
                }
                let mut replies = untrack(|| self.request(command.clone())).await?;
                let listen = pin!(async {
                    while let Some(reply) = replies.next().await {
                        let (reply, data) = reply?;
                        hear(reply, data);
                    }
                    Ok(())
                });
                if let Either::Left((outcome, _)) = select(listen, self.next_change()).await {
                    return outcome;
                }
            }
        }
    }

    /// As [`ask`](Self::ask), for a request that nobody waits for. The `cpu` device can take long over one, and keeps
    /// its work when it is interrupted, so there it runs [in the background](Self::in_background).
    pub fn ask_when_idle(self, command: Command) -> impl Future<Output = Result<(Reply, Vec<u8>)>> + 'static {
        let is_on_cpu = self.is_on_cpu();
        async move {
            if !is_on_cpu {
                return untrack(|| self.ask(command)).await;
            }
            let last = Rc::new(Cell::new(None));
            let heard = last.clone();
            untrack(|| self.in_background(command, move |reply, data| heard.set(Some((reply, data))))).await?;
            Ok(last.take().ok_or("replay gave no answer")?)
        }
    }

    /// The line to the device that replays.
    pub(super) fn line(self) -> Option<Connection> {
        self.tab.get_clone_untracked().or_else(|| self.connection.get_clone_untracked())
    }

    pub(super) fn is_busy(self) -> bool {
        self.line().is_some_and(|connection| connection.is_busy())
    }

    pub(super) fn next_change(self) -> oneshot::Receiver<()> {
        let (sender, changed) = oneshot::channel();
        self.waiting.update_silent(|waiting| {
            waiting.retain(|sender| !sender.is_canceled());
            waiting.push(sender);
        });
        changed
    }

    fn send(self, command: Command) -> Result<Replies> {
        self.waiting.take_silent();
        match (untrack(|| self.absence()), self.line()) {
            (None, Some(connection)) => {
                let replies = connection.send(command, &[]).noting(self.notes);
                Ok(if untrack(|| self.is_on_cpu()) {
                    replies.reporting(self.progress).counted(self.awaited)
                } else {
                    replies
                })
            }
            (reason, _) => Err(Failure(reason.unwrap_or_default())),
        }
    }

    /// The final reply to a request, with its bulk data.
    pub fn ask(self, command: Command) -> impl Future<Output = Result<(Reply, Vec<u8>)>> + 'static {
        let replies = self.request(command);
        async move { replies.await?.last().await }
    }

    /// The sidecar's devices for captures of `api`. There are none without a connection to it.
    pub async fn devices(self, api: Api) -> Result<Vec<Device>> {
        let connection = self.connection.get_clone_untracked().filter(Connection::is_open);
        let Some(connection) = connection else { return Ok(Vec::new()) };
        self.waiting.take_silent();
        let backend = match api {
            Api::Vulkan => Some(Backend::Vulkan),
            Api::Gl => Some(Backend::Gl),
            _ => None,
        };
        let suits = |device: &Device| device.is_cpu() || Some(device.backend) == backend;
        match connection.send(Command::Devices, &[]).last().await? {
            (Reply::Devices { devices, .. }, _) => Ok(devices.into_iter().filter(suits).collect()),
            (other, _) => Err(unexpected(&other)),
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
