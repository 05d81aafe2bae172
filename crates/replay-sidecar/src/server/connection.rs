//! One WebSocket: reads its requests, answers those about uploads, and queues the rest for its replay process.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
    time::Duration,
};

use futures_util::{SinkExt, StreamExt};
use rdc_protocol::{CaptureKey, Command, Failure, MAX_REQUEST_BYTES, Reply, Request, Response, VERSION, edits};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::{mpsc, oneshot},
    time::{sleep, timeout},
};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Error, Message,
        protocol::{CloseFrame, frame::coding::CloseCode},
    },
};

use super::{
    Shared,
    door::Door,
    jobs::{Job, Jobs},
    served::ServedFile,
    uploads::Upload,
    watch::Watch,
};
use crate::{file::Pinned, settings, worker::Target};

/// A connection that breaks leaves its uploads for this long, so that the page can resume.
const RESUME_WINDOW: Duration = Duration::from_secs(30);
/// A page works on one capture, or compares two.
const UPLOADS_KEPT: usize = 2;
const MOST_WATCHES: usize = 16;

pub async fn serve(
    mut socket: WebSocketStream<impl AsyncRead + AsyncWrite + Unpin>,
    shared: Arc<Shared>,
    door: Arc<Door>,
) {
    // A short queue makes a slow client slow its replay process down.
    let (outbox, mut responses) = mpsc::channel(2);
    let deadline = shared.deadline;
    let mut connection = Connection {
        jobs: Jobs::start(outbox.clone(), deadline),
        outbox,
        watches: BTreeMap::new(),
        shared,
        door,
        is_greeted: false,
        guesses_window: true,
        uploads: VecDeque::new(),
    };

    let may_resume = loop {
        let response = tokio::select! {
            Some(response) = responses.recv() => response,
            message = socket.next() => match message {
                Some(Ok(Message::Close(_))) => break false,
                Some(Ok(Message::Binary(bytes))) => match connection.take(&bytes) {
                    Some(response) => rdc_protocol::encode(&response, &[]),
                    None => continue,
                },
                Some(Ok(Message::Text(_))) => rdc_protocol::encode(&Response { id: 0, reply: bad("messages must be binary") }, &[]),
                Some(Ok(_)) => continue,
                Some(Err(Error::Capacity(_))) => {
                    let reason = format!("a message may have at most {MAX_REQUEST_BYTES} bytes").into();
                    _ = timeout(deadline, socket.close(Some(CloseFrame { code: CloseCode::Size, reason }))).await;
                    break false;
                }
                Some(Err(_)) | None => break true,
            },
        };
        if !matches!(timeout(deadline, socket.send(Message::binary(response))).await, Ok(Ok(()))) {
            break true;
        }
    };

    let uploads = std::mem::take(&mut connection.uploads);
    drop((connection, responses));
    if may_resume {
        tokio::spawn(async move {
            sleep(RESUME_WINDOW).await;
            drop(uploads);
        });
    } else {
        drop(uploads);
        // Sends the answer to the client's close.
        _ = timeout(deadline, socket.flush()).await;
    }
}

struct Connection {
    shared: Arc<Shared>,
    door: Arc<Door>,
    jobs: Jobs,
    outbox: mpsc::Sender<Vec<u8>>,
    /// By request. Dropping one ends its watch.
    watches: BTreeMap<u32, oneshot::Sender<()>>,
    is_greeted: bool,
    /// The client's choice, for the captures that it opens.
    guesses_window: bool,
    /// Those that it keeps alive, the newest first.
    uploads: VecDeque<Arc<Upload>>,
}

impl Connection {
    /// `None` if the answer will come from the replay process.
    fn take(&mut self, message: &[u8]) -> Option<Response> {
        #[derive(serde::Deserialize)]
        struct OnlyId {
            id: u32,
        }
        match rdc_protocol::decode(message) {
            Ok((Request { id, command }, data)) => self
                .answer(id, command, data)
                .unwrap_or_else(|failure| Some(*failure))
                .map(|reply| Response { id, reply }),
            Err(error) => {
                let id = rdc_protocol::decode(message).map_or(0, |(OnlyId { id }, _)| id);
                Some(Response { id, reply: bad(&format!("{error:.300}")) })
            }
        }
    }

    fn answer(&mut self, id: u32, command: Command, data: &[u8]) -> Result<Option<Reply>, Box<Reply>> {
        let job = match command {
            Command::Hello { version: VERSION } => {
                self.is_greeted = true;
                let latest = self.door.served.as_ref().map(ServedFile::latest).transpose().map_err(refused)?;
                let served = latest.map(|version| version.served);
                return Ok(Some(Reply::Welcome { version: VERSION, served, share_base: settings::stored_base() }));
            }
            Command::Hello { version } => Err(bad(&format!("this sidecar speaks protocol {VERSION}, not {version}")))?,
            _ if !self.is_greeted => Err(bad("the first request must be `hello`"))?,
            Command::Cancel { request } => {
                self.jobs.cancel(request);
                self.watches.remove(&request);
                return Ok(Some(Reply::Done));
            }
            Command::SetSuperseding { enabled } => {
                self.jobs.is_superseding = enabled;
                return Ok(Some(Reply::Done));
            }
            Command::SetWindowGuess { enabled } => {
                self.guesses_window = enabled;
                return Ok(Some(Reply::Done));
            }
            Command::SetShareBase { base } => {
                settings::store_base(base.as_deref()).map_err(refused)?;
                return Ok(Some(Reply::Done));
            }
            Command::Upload { size, resume } => {
                let resumed =
                    resume.and_then(|key| self.shared.uploads.find(&key)).filter(|upload| upload.size == size);
                self.uploads.retain(|kept| resumed.as_ref().is_none_or(|resumed| resumed.key != kept.key));
                self.uploads.truncate(UPLOADS_KEPT - 1);
                let upload = resumed.map_or_else(|| self.shared.uploads.begin(size), Ok).map_err(refused)?;
                self.uploads.push_front(upload.clone());
                return Ok(Some(stored(&upload)));
            }
            Command::Piece { capture, offset } => {
                let upload = self.upload(&capture)?;
                upload.require_next(offset, data).map_err(refused)?;
                if let Err(error) = upload.append(data) {
                    self.discard(&capture);
                    return Err(refused(error).into());
                }
                return Ok(Some(stored(&upload)));
            }
            Command::Discard { capture } => {
                self.discard(&capture);
                return Ok(Some(Reply::Done));
            }
            Command::Open { capture, member, device } => {
                let guesses_window = self.guesses_window;
                let served = self.door.served.as_ref().and_then(|served| served.find(&capture));
                match served {
                    Some(file) => Job::Open(Target { file, member, device, guesses_window }, None),
                    None => {
                        let upload = self.whole_upload(&capture)?;
                        let file = Pinned::new(upload.path()).map_err(|error| refused(error.into()))?;
                        Job::Open(Target { file, member, device, guesses_window }, Some(upload))
                    }
                }
            }
            Command::Edits(edits::Command::Watch { shader, stage, source }) => {
                let own = self.shared.shader_files.iter().find(|it| it.is_for(shader, stage));
                let watch = own.map_or_else(
                    || Watch::of_copy(shader, stage, &source),
                    |it| Ok(Watch::of_own_file(it.path.clone())),
                );
                self.watch(id, watch.map_err(|error| refused(error.into()))?)?;
                return Ok(None);
            }
            Command::Close => Job::Close,
            command => Job::Ask(command),
        };
        Ok((!self.jobs.add(id, job)).then(|| bad("too many requests are waiting")))
    }

    fn watch(&mut self, id: u32, watch: Watch) -> Result<(), Box<Reply>> {
        self.watches.retain(|_, stop| !stop.is_closed());
        if self.watches.len() >= MOST_WATCHES {
            Err(bad(&format!("at most {MOST_WATCHES} files are watched at once")))?;
        }
        let (stop, stopped) = oneshot::channel();
        self.watches.insert(id, stop);
        tokio::spawn(watch.run(id, self.outbox.clone(), stopped));
        Ok(())
    }

    fn discard(&mut self, key: &CaptureKey) {
        self.uploads.retain(|kept| kept.key != *key);
        self.shared.uploads.discard(key);
    }

    fn whole_upload(&self, key: &CaptureKey) -> Result<Arc<Upload>, Box<Reply>> {
        let upload = self.upload(key)?;
        if upload.stored() < upload.size {
            Err(bad(&format!("only {} of the capture's {} bytes have arrived", upload.stored(), upload.size)))?;
        }
        Ok(upload)
    }

    fn upload(&self, key: &CaptureKey) -> Result<Arc<Upload>, Box<Reply>> {
        let message = "the sidecar does not have that capture. Upload it again".into();
        Ok(self.shared.uploads.find(key).ok_or(Reply::Failed { cause: Failure::UnknownCapture, message })?)
    }
}

fn stored(upload: &Upload) -> Reply {
    Reply::Stored { capture: upload.key.clone(), size: upload.stored() }
}

fn bad(message: &str) -> Reply {
    Reply::Failed { cause: Failure::BadRequest, message: message.into() }
}

fn refused(error: anyhow::Error) -> Reply {
    Reply::Failed { cause: Failure::Refused, message: format!("{error:#}") }
}
