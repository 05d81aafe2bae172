//! How a device tells the user what it adapted or left out, and that it is still alive.

use std::{
    cell::{Cell, RefCell},
    collections::HashSet,
    time::Duration,
};

use rdc_core::{Progress, frame::Eid};
use rdc_protocol::{Note, NoteKind, Reply};
use web_time::Instant;

use crate::{Fault, Result};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// A frame that goes wrong at every draw has made its point by then.
const MOST_NOTES: usize = 200;

pub struct Journal {
    send: Box<dyn Fn(Reply)>,
    is_cancelled: Box<dyn Fn() -> bool>,
    last_progress: Cell<Instant>,
    noted: RefCell<HashSet<String>>,
}

impl Journal {
    pub fn new(send: impl Fn(Reply) + 'static, is_cancelled: impl Fn() -> bool + 'static) -> Self {
        Self {
            send: Box::new(send),
            is_cancelled: Box::new(is_cancelled),
            last_progress: Cell::new(Instant::now()),
            noted: RefCell::default(),
        }
    }

    /// The same text is passed on once, however often the frame runs.
    pub fn note(&self, kind: NoteKind, eid: Option<Eid>, text: impl Into<String>) {
        let mut noted = self.noted.borrow_mut();
        let mut text = text.into();
        if noted.len() >= MOST_NOTES && !noted.contains(&text) {
            text = format!("there are more notes than these {MOST_NOTES}");
        }
        if noted.insert(text.clone()) {
            (self.send)(Reply::Notes(vec![Note { kind, eid, text }]));
        }
    }

    /// Call it often in long work: a replay that stays silent past its deadline is taken to hang. It is cheap.
    pub fn progress(&self, done: u64, total: u64) {
        if self.last_progress.get().elapsed() >= PROGRESS_INTERVAL {
            self.last_progress.set(Instant::now());
            (self.send)(Reply::Progress(Progress { done, total }));
        }
    }

    pub fn is_cancelled(&self) -> bool {
        (self.is_cancelled)()
    }

    /// Fails once the request is cancelled. Call it where stopping leaves replay in order.
    pub fn check_cancelled(&self) -> Result<()> {
        if self.is_cancelled() { Err(Fault::cancelled()) } else { Ok(()) }
    }
}
