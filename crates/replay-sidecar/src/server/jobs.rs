//! One connection's work for its replay process: done in order on a thread of its own, unless it is cancelled.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering},
        mpsc,
    },
    time::Duration,
};

use rdc_core::frame::Eid;
use rdc_protocol::{Command, Failure, Reply, Response, edits};
use rdc_replay::Answer;
use tokio::sync::mpsc::Sender;

use super::uploads::Upload;
use crate::worker::{Interest, Listener, Supervisor, Target};

const MOST_WAITING: usize = 4096;
/// Each list can hold large images.
const MOST_WAITING_EDITS: usize = 32;

pub enum Job {
    /// The upload, if it is one, stays on disk for as long as it is replayed.
    Open(Target, Option<Arc<Upload>>),
    Close,
    Ask(Command),
}

impl Job {
    /// The event that the job looks at.
    fn eid(&self) -> Option<Eid> {
        match *self {
            Self::Ask(
                Command::Targets { eid }
                | Command::Texture { eid, .. }
                | Command::Buffer { eid, .. }
                | Command::LeftOutOf { eid, .. }
                | Command::Edits(edits::Command::Original { eid, .. }),
            ) => Some(eid),
            Self::Ask(Command::Explain(ref command)) => Some(command.eid()),
            _ => None,
        }
    }

    fn sets_edits(&self) -> bool {
        matches!(self, Self::Ask(Command::Edits(edits::Command::Set(_))))
    }

    /// Whoever looks at another event, or opens another capture, usually no longer cares about the last.
    fn supersedes(&self, older: &Ticket) -> bool {
        match self {
            Self::Open(..) | Self::Close => true,
            Self::Ask(_) => self.eid().zip(older.eid).is_some_and(|(new, old)| new != old),
        }
    }
}

struct Ticket {
    id: u32,
    /// The event that its job looks at.
    eid: Option<Eid>,
    is_cancelled: AtomicBool,
}

pub struct Jobs {
    queue: mpsc::SyncSender<(Arc<Ticket>, Job)>,
    /// Of unfinished jobs, oldest first.
    tickets: VecDeque<Arc<Ticket>>,
    /// The client's choice: whether a new job cancels those that it supersedes.
    pub is_superseding: bool,
    /// How many lists of edits are in the queue.
    waiting_edits: Arc<AtomicUsize>,
}

impl Jobs {
    /// Responses go to `outbox`, encoded. Once nobody holds its other end, the replay process is ended.
    pub fn start(outbox: Sender<Vec<u8>>, deadline: Duration) -> Self {
        let (queue, jobs) = mpsc::sync_channel(MOST_WAITING);
        let waiting_edits = Arc::new(AtomicUsize::new(0));
        let shared = waiting_edits.clone();
        tokio::task::spawn_blocking(move || work(jobs, &outbox, &shared, deadline));
        Self { queue, tickets: VecDeque::new(), is_superseding: true, waiting_edits }
    }

    /// False if too many are waiting.
    pub fn add(&mut self, id: u32, job: Job) -> bool {
        let is_superseding = self.is_superseding;
        self.cancel_where(|older| is_superseding && job.supersedes(older));

        let ticket = Arc::new(Ticket { id, eid: job.eid(), is_cancelled: AtomicBool::new(false) });
        self.tickets.push_back(ticket.clone());
        let lists = usize::from(job.sets_edits());
        let has_room = self.waiting_edits.fetch_add(lists, Ordering::Relaxed) + lists <= MOST_WAITING_EDITS;
        let is_queued = has_room && self.queue.try_send((ticket, job)).is_ok();
        if !is_queued {
            self.waiting_edits.fetch_sub(lists, Ordering::Relaxed);
        }
        is_queued
    }

    pub fn cancel(&mut self, id: u32) {
        self.cancel_where(|ticket| ticket.id == id);
    }

    /// It also forgets the tickets of finished jobs, which nothing else holds.
    fn cancel_where(&mut self, is_stale: impl Fn(&Ticket) -> bool) {
        self.tickets.retain(|ticket| {
            let is_stale = is_stale(ticket);
            ticket.is_cancelled.store(is_stale, Ordering::Relaxed);
            !is_stale && Arc::strong_count(ticket) > 1
        });
    }
}

fn work(
    jobs: mpsc::Receiver<(Arc<Ticket>, Job)>,
    outbox: &Sender<Vec<u8>>,
    waiting_edits: &AtomicUsize,
    deadline: Duration,
) {
    let mut _upload = None;
    let mut supervisor = Supervisor::new(None, deadline);
    for (ticket, job) in jobs {
        waiting_edits.fetch_sub(job.sets_edits().into(), Ordering::Relaxed);
        let mut client = Client { ticket: &ticket, outbox, waiting_edits };
        // Even if it is cancelled: later requests must not be answered from the capture before.
        if let Job::Open(..) | Job::Close = job {
            supervisor = Supervisor::new(None, deadline);
        }
        let Answer { reply, data } = match job {
            _ if client.interest() != Interest::Waiting => {
                Reply::Failed { cause: Failure::Cancelled, message: "cancelled".into() }.into()
            }
            Job::Open(target, upload) => {
                supervisor = Supervisor::new(Some(target), deadline);
                _upload = upload;
                supervisor.open(&mut client)
            }
            Job::Close => Reply::Done.into(),
            Job::Ask(command) => supervisor.ask(command, &mut client),
        };
        client.send(reply, &data);
    }
}

struct Client<'a> {
    ticket: &'a Ticket,
    outbox: &'a Sender<Vec<u8>>,
    waiting_edits: &'a AtomicUsize,
}

impl Client<'_> {
    fn send(&self, reply: Reply, data: &[u8]) {
        // It fails only when the connection has gone, which `interest` then tells.
        _ = self.outbox.blocking_send(rdc_protocol::encode(&Response { id: self.ticket.id, reply }, data));
    }
}

impl Listener for Client<'_> {
    fn hear(&mut self, reply: Reply) {
        self.send(reply, &[]);
    }

    fn has_newer_edits(&self) -> bool {
        self.waiting_edits.load(Ordering::Relaxed) > 0
    }

    fn interest(&self) -> Interest {
        if self.outbox.is_closed() {
            Interest::Gone
        } else if self.ticket.is_cancelled.load(Ordering::Relaxed) {
            Interest::Cancelled
        } else {
            Interest::Waiting
        }
    }
}
