//! How a device tells the user what it adapted or left out, and that it is still alive.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, BTreeSet, HashSet},
    time::Duration,
};

use rdc_core::{Progress, frame::Eid};
use rdc_protocol::{LeftOut, Note, NoteKind, Reply};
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
    /// The events that did not run, by reason.
    left_out: RefCell<BTreeMap<String, BTreeSet<Eid>>>,
}

impl Journal {
    pub fn new(send: impl Fn(Reply) + 'static, is_cancelled: impl Fn() -> bool + 'static) -> Self {
        Self {
            send: Box::new(send),
            is_cancelled: Box::new(is_cancelled),
            last_progress: Cell::new(Instant::now()),
            noted: RefCell::default(),
            left_out: RefCell::default(),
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

    /// Says that a window's earlier pixels matter, and whether they were guessed.
    pub fn note_window_guess(&self, is_guessed: bool) {
        let outcome = if is_guessed {
            "replay guesses that they are those of the frame's end (--no-window-guess turns that off)"
        } else {
            "the window starts blank"
        };
        let text = format!("the frame draws over the window's earlier pixels, which the capture lacks, so {outcome}");
        self.note(NoteKind::Pixels, None, text);
    }

    /// Records events that do not run. A [`note`](Self::note) of the cause names only the first.
    pub fn leave_out(&self, events: impl IntoIterator<Item = Eid>, reason: &Fault) {
        let mut left_out = self.left_out.borrow_mut();
        let mut reason = reason.to_string();
        if left_out.len() >= MOST_NOTES && !left_out.contains_key(&reason) {
            reason = format!("replay keeps only its first {MOST_NOTES} reasons");
        }
        left_out.entry(reason).or_default().extend(events);
    }

    /// Takes events off the list, as an edit has changed what they do.
    pub fn forget_left_out(&self, events: &BTreeSet<Eid>) {
        self.left_out.borrow_mut().retain(|_, listed| {
            listed.retain(|eid| !events.contains(eid));
            !listed.is_empty()
        });
    }

    pub(crate) fn left_out(&self) -> Vec<LeftOut> {
        let list = |(reason, events): (&String, &BTreeSet<Eid>)| LeftOut {
            reason: reason.clone(),
            events: events.iter().copied().collect(),
        };
        self.left_out.borrow().iter().map(list).collect()
    }

    /// Gives the events that were left out their IDs in the settled frame.
    pub(crate) fn renumber(&self, settled: impl Fn(Eid) -> Option<Eid>) {
        for events in self.left_out.borrow_mut().values_mut() {
            *events = events.iter().filter_map(|&eid| settled(eid)).collect();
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
