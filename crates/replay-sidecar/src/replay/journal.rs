//! How a back end tells the user what it adapted or left out, and that it is still alive.

use std::{
    cell::{Cell, RefCell},
    collections::HashSet,
    time::{Duration, Instant},
};

use rdc_core::{Progress, frame::Eid};
use rdc_protocol::{Note, NoteKind, Reply};

const PULSE: Duration = Duration::from_millis(100);
/// A frame that goes wrong at every draw has made its point by then.
const MOST_NOTES: usize = 200;

#[derive(Debug, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

pub struct Journal {
    send: Box<dyn Fn(Reply)>,
    is_cancelled: Box<dyn Fn() -> bool>,
    last_pulse: Cell<Instant>,
    noted: RefCell<HashSet<String>>,
}

impl Journal {
    pub fn new(send: impl Fn(Reply) + 'static, is_cancelled: impl Fn() -> bool + 'static) -> Self {
        let last_pulse = Cell::new(Instant::now());
        Self { send: Box::new(send), is_cancelled: Box::new(is_cancelled), last_pulse, noted: RefCell::default() }
    }

    /// The same text is passed on once, however often the frame runs.
    pub fn note(&self, kind: NoteKind, eid: Option<Eid>, text: impl Into<String>) {
        let (mut noted, mut text) = (self.noted.borrow_mut(), text.into());
        if noted.len() >= MOST_NOTES && !noted.contains(&text) {
            text = format!("there are more notes than these {MOST_NOTES}");
        }
        if noted.insert(text.clone()) {
            (self.send)(Reply::Notes(vec![Note { kind, eid, text }]));
        }
    }

    /// Call it often in long work: a worker that stays silent past the deadline is taken to hang. It is cheap.
    pub fn pulse(&self, done: u64, total: u64) {
        if self.last_pulse.get().elapsed() >= PULSE {
            self.last_pulse.set(Instant::now());
            (self.send)(Reply::Progress(Progress { done, total }));
        }
    }

    /// Fails once the request is cancelled or superseded. Call it where stopping leaves replay in order.
    pub fn go_on(&self) -> Result<(), Cancelled> {
        if (self.is_cancelled)() { Err(Cancelled) } else { Ok(()) }
    }
}
