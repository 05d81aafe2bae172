//! Brings a capture's replay up in the sidecar, and again after a lost connection or a change of device.

use rdc_protocol::{CaptureKey, Command, Device, Reply};
use rdc_session::queries::identity::Renumber;

use super::{Connection, Link, Replay, Status, longer_pause, unexpected, upload::upload};
use crate::prelude::*;

const REFUSED: &str = "the sidecar takes no more connections. Close some of its tabs";

impl Replay {
    pub(crate) fn attach(self, session: Session) {
        if !session.extent.get_untracked().can_replay() {
            return self.set(Status::Unsupported);
        }
        let guesses_window = session.setting("replay.guesses_window", true);
        copy_changes(guesses_window, self.guesses_window);
        copy_changes(self.guesses_window, guesses_window);
        let key = create_signal(None);
        create_effect(move || match session.app.sidecar.link.get_clone() {
            _ if session.desk.is_shelved.get() => {
                self.begin("Waiting");
                self.let_go();
            }
            Link::Absent => {}
            Link::Connecting => self.begin("Connecting"),
            Link::Lost(failure) => self.obstacle.set(Some(failure)),
            Link::Up(_) => {
                self.device.track();
                self.guesses_window.track();
                self.begin("Connecting");
                spawn_local_scoped(self.stay_up(session, key));
            }
        });
        self.stand_in(session);
    }

    /// Takes replay back from the device in this tab, if that has it.
    fn begin(self, step: &'static str) {
        self.obstacle.set(None);
        self.set(Status::Preparing(step));
    }

    /// Ends the replay, which frees the GPU's memory. The connection stays, and with it the upload.
    fn let_go(self) {
        if let Some(connection) = self.connection.get_clone_untracked() {
            // It fails only with its connection, which ends the replay too.
            spawn_local_scoped(async move { _ = connection.send(Command::Close, &[]).last().await });
        }
    }

    async fn stay_up(self, session: Session, key: Signal<Option<CaptureKey>>) {
        let mut pause = 0;
        loop {
            let failure = match self.connect(session).await {
                Some(connection) => {
                    match self.prepare(session, &connection, key).await {
                        Ok(device) => {
                            pause = 0;
                            self.set(Status::Ready(device));
                        }
                        Err(failure) => self.obstacle.set(Some(failure)),
                    }
                    connection.closed().await
                }
                // Were the sidecar gone, the page's own link would have been lost, which ends this task.
                None => REFUSED.into(),
            };
            self.obstacle.set(Some(failure));
            pause = longer_pause(pause);
            sleep(pause).await;
        }
    }

    async fn connect(self, session: Session) -> Option<Connection> {
        if !self.connection.get_clone_untracked().is_some_and(|connection| connection.is_open()) {
            self.connection.set(session.app.sidecar.connect().await.ok());
        }
        self.connection.get_clone_untracked()
    }

    async fn prepare(
        self,
        session: Session,
        connection: &Connection,
        key: Signal<Option<CaptureKey>>,
    ) -> Result<Device> {
        self.begin("Sending the capture");
        let file = session.file.get_clone_untracked();
        let capture = match session.app.sidecar.key_of(&file) {
            Some(served) => served,
            None => upload(connection, &file, key, self.progress).await?,
        };
        self.set(Status::Preparing("Preparing the replay"));
        self.open(session, connection, capture, self.device.get_clone_untracked()).await
    }

    /// Opens the capture on a device, and settles its frame.
    pub(super) async fn open(
        self,
        session: Session,
        connection: &Connection,
        capture: CaptureKey,
        device: Option<String>,
    ) -> Result<Device> {
        self.notes.set(Vec::new());
        self.follow(connection, Command::SetWindowGuess { enabled: self.guesses_window.get_untracked() }).await?;
        let open = Command::Open { capture, member: session.member, device };
        let device = match self.follow(connection, open).await? {
            Reply::Opened(device) => device,
            other => return Err(unexpected(&other)),
        };
        // Every replay settles for itself, but the page's own frame needs it only once.
        let extent = session.extent.get_untracked();
        if extent.wants_readbacks || extent.is_settled {
            match self.follow(connection, Command::Settle).await? {
                Reply::Settled(found) if !extent.is_settled => session.settle(found).await?,
                Reply::Settled(_) => (),
                other => return Err(unexpected(&other)),
            }
            self.renumber_notes(session).await?;
        }
        Ok(device)
    }

    /// The notes that came before replay settled the frame have provisional IDs.
    async fn renumber_notes(self, session: Session) -> Result<()> {
        let mut notes = self.notes.get_clone_untracked();
        let provisional: Vec<_> = notes.iter().filter_map(|note| note.eid).collect();
        if provisional.is_empty() {
            return Ok(());
        }
        let settled = session.worker().ask(Renumber { provisional }).await?;
        for (eid, settled) in notes.iter_mut().filter_map(|note| note.eid.as_mut()).zip(settled) {
            *eid = settled;
        }
        self.notes.set(notes);
        Ok(())
    }

    /// The final reply, with the progress before it shown.
    async fn follow(self, connection: &Connection, command: Command) -> Result<Reply> {
        Ok(connection.send(command, &[]).noting(self.notes).reporting(self.progress).last().await?.0)
    }
}

fn copy_changes(from: Signal<bool>, to: Signal<bool>) {
    create_effect(move || {
        if from.get() != to.get_untracked() {
            to.set(from.get());
        }
    });
}
