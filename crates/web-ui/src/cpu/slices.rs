//! The worker's end: it holds the capture a second time, with the device, and runs one slice of a request at a time.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    time::Duration,
};

use rdc_core::Progress;
use rdc_protocol::{Command, Failure as Cause, Reply, Request, Response, counters, decode, encode};
use rdc_replay::{Answer, FaultKind, Journal, Replay, Service, Setup};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use web_time::Instant;

use crate::worker::{self, FileHandle, Job, Registry, Result};

/// How long a new request, or a cancellation, waits for the one that is running.
const SLICE: Duration = Duration::from_millis(100);
/// An explanation, or an original picture, starts again after each slice, with only some of its work kept. So each slice
/// has twice as long as the last.
const FIRST_EXPLAINING_SLICE: Duration = Duration::from_millis(500);
/// A quicker request shows no picture so far, so stepping does not flicker.
const PICTURE_INTERVAL: Duration = Duration::from_millis(300);
/// A picture so far takes the page some 10 ns a byte to show. Several times as long passes before the next.
const WORK_PER_BYTE: Duration = Duration::from_nanos(60);

type OpenDevice = fn(Setup) -> rdc_replay::Result<Box<dyn Replay>>;

thread_local! {
    static OPEN_DEVICE: Cell<Option<OpenDevice>> = const { Cell::new(None) };
    static HOST: RefCell<Option<Host>> = const { RefCell::new(None) };
}

/// The device is given here so that only its own module links it.
pub fn register(registry: &mut Registry, open_device: OpenDevice) {
    OPEN_DEVICE.set(Some(open_device));
    registry.job::<Load>().job::<Slice>().job::<SetEdits>();
}

/// The responses that a job gave, encoded.
#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub responses: Vec<ByteBuf>,
    /// The last of them is the request's final one.
    pub is_finished: bool,
}

/// Answers an `Open`.
#[derive(Serialize, Deserialize)]
pub struct Load {
    pub id: u32,
    pub file: FileHandle,
    pub member: Option<u32>,
    pub guesses_window: bool,
}

impl Job for Load {
    const NAME: &str = "load";
    type Answer = Outcome;

    async fn run(self) -> Result<Outcome> {
        let capture = worker::index_capture(self.file, self.member).await?;
        let replies = Replies::default();
        let deadline = Rc::new(Cell::new(None));
        let journal = journal(replies.clone(), deadline.clone());
        let open_device = OPEN_DEVICE.get().expect("it is set with the jobs");
        let mut service = Service::open(Rc::new(capture), None, Rc::new(journal), open_device)?;
        service.answer(Command::SetWindowGuess { enabled: self.guesses_window }, &mut |_| ())?;
        replies.borrow_mut().push(Reply::Opened(service.device()).into());
        let mut host = Host { service, replies, deadline, running: Running::new(self.id) };
        let outcome = host.outcome();
        HOST.set(Some(host));
        Ok(outcome)
    }
}

/// Works on a request, which is sent again until it is finished.
#[derive(Serialize, Deserialize)]
pub struct Slice {
    /// Encoded.
    pub request: ByteBuf,
    /// It runs to its end, however long that takes.
    pub is_whole: bool,
}

impl Job for Slice {
    const NAME: &str = "slice";
    type Answer = Outcome;

    async fn run(self) -> Result<Outcome> {
        let (request, _) = decode(&self.request)?;
        HOST.with_borrow_mut(|host| Ok(host.as_mut().ok_or("no capture is open")?.work(request, self.is_whole)))
    }
}

/// The slice that gives the device its edits. A worker's history holds only the latest.
#[derive(Serialize, Deserialize)]
pub struct SetEdits(pub Slice);

impl Job for SetEdits {
    const NAME: &str = "set_edits";
    type Answer = Outcome;

    async fn run(self) -> Result<Outcome> {
        self.0.run().await
    }
}

type Replies = Rc<RefCell<Vec<Answer>>>;
type Deadline = Rc<Cell<Option<Instant>>>;

fn journal(replies: Replies, deadline: Deadline) -> Journal {
    Journal::new(
        move |reply| replies.borrow_mut().push(reply.into()),
        move || deadline.get().is_some_and(|deadline| Instant::now() >= deadline),
    )
}

struct Host {
    service: Service,
    /// Those of the running slice.
    replies: Replies,
    /// From then on, the journal tells the device that it is cancelled.
    deadline: Deadline,
    running: Running,
}

/// What lasts from one slice of a request to the next.
struct Running {
    id: u32,
    picture_is_due: Instant,
    /// The most work that a slice has had ahead of it.
    total: u64,
    explaining_slice: Duration,
}

impl Running {
    fn new(id: u32) -> Self {
        Self {
            id,
            picture_is_due: Instant::now() + PICTURE_INTERVAL,
            total: 0,
            explaining_slice: FIRST_EXPLAINING_SLICE,
        }
    }

    /// Each slice counts only the work that is left.
    fn overall(&mut self, slice: Progress) -> Progress {
        self.total = self.total.max(slice.total);
        Progress { done: self.total - slice.total.saturating_sub(slice.done), total: self.total }
    }
}

impl Host {
    fn work(&mut self, Request { id, command }: Request, is_whole: bool) -> Outcome {
        if self.running.id != id {
            self.running = Running::new(id);
        }
        let starts_again = matches!(command, Command::Explain(_) | Command::Edits(_));
        let slice = if starts_again { self.running.explaining_slice } else { SLICE };
        self.running.explaining_slice = slice.saturating_mul(2).max(FIRST_EXPLAINING_SLICE);
        self.deadline.set(Instant::now().checked_add(slice).filter(|_| !is_whole));
        let wants_picture = matches!(command, Command::Texture { .. });
        let last = match self.answer(command) {
            Ok(answer) => Some(answer),
            Err(fault) if fault.kind() == FaultKind::Cancelled => {
                wants_picture.then(|| self.picture_so_far()).flatten()
            }
            Err(fault) => Some(Reply::Failed { cause: Cause::Refused, message: fault.to_string() }.into()),
        };
        self.replies.borrow_mut().extend(last);
        self.outcome()
    }

    fn answer(&mut self, command: Command) -> rdc_replay::Result<Answer> {
        let stream = &mut |reply: Reply| self.replies.borrow_mut().push(reply.into());
        // A measurement cannot go on where it stopped, but it is quick once the device has run every event.
        if let Command::Counters(counters::Command::Measure(_)) = command {
            self.service.answer(Command::Settle, stream)?;
            self.service.answer(Command::LeftOut, stream)?;
            self.deadline.set(None);
        }
        self.service.answer(command, stream)
    }

    fn picture_so_far(&mut self) -> Option<Answer> {
        let began = Instant::now();
        if began < self.running.picture_is_due {
            return None;
        }
        let picture = self.service.picture_so_far()?;
        self.running.picture_is_due = began + PICTURE_INTERVAL.max(WORK_PER_BYTE * picture.data.len() as u32);
        Some(picture)
    }

    fn outcome(&mut self) -> Outcome {
        let replies = self.replies.take();
        let is_finished = replies.last().is_some_and(|last| last.reply.is_final());
        let encoded = |Answer { mut reply, data }| {
            if let Reply::Progress(progress) = &mut reply {
                *progress = self.running.overall(*progress);
            }
            ByteBuf::from(encode(&Response { id: self.running.id, reply }, &data))
        };
        Outcome { responses: replies.into_iter().map(encoded).collect(), is_finished }
    }
}
