//! The page's end: it keeps the requests, and hands the worker a slice of one at a time.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
};

use rdc_protocol::{Command, Failure as Cause, Reply, Request, Response, counters, decode, edits, encode};
use wasm_bindgen_futures::spawn_local;
use web_sys::File;

use super::{
    MODULE,
    slices::{Load, Outcome, SetEdits, Slice},
};
use crate::{
    prelude::*,
    worker::{FileHandle, Remote},
};

/// A slice ends only between draws. If that of a cancelled request lasts this much longer, its worker is ended.
const STUCK_MS: i32 = 3000;
/// New edits wait only so long. They may take back one that hangs, and they outdate the work in hand.
const EDITS_WAIT_MS: i32 = 700;
const STOPPED: &str = "the cpu device was stopped";

/// Takes each response, encoded.
type Deliver = dyn Fn(&[u8]);

pub struct Queue {
    file: File,
    deliver: Box<Deliver>,
    /// It starts a new worker, with the capture open, after one has crashed. `None` once the queue is closed.
    remote: RefCell<Option<Remote>>,
    guesses_window: Cell<bool>,
    /// The unfinished requests, oldest first.
    waiting: RefCell<VecDeque<Request>>,
    /// The ID of the request whose slice the worker has.
    running: Cell<Option<u32>>,
    /// How many slices have been begun.
    slices: Cell<u32>,
}

impl Queue {
    pub fn start(file: File, deliver: impl Fn(&[u8]) + 'static) -> Rc<Self> {
        Rc::new(Self {
            file,
            deliver: Box::new(deliver),
            remote: RefCell::new(Some(Remote::start(MODULE))),
            guesses_window: Cell::new(true),
            waiting: RefCell::default(),
            running: Cell::new(None),
            slices: Cell::new(0),
        })
    }

    pub fn is_open(&self) -> bool {
        self.remote.borrow().is_some()
    }

    pub fn post(self: &Rc<Self>, request: Request) {
        match request.command {
            Command::Cancel { request } => self.cancel(request),
            Command::SetWindowGuess { enabled } => {
                self.guesses_window.set(enabled);
                self.reply(request.id, Reply::Done);
            }
            _ if sets_edits(&request) => {
                self.end_if_stuck(EDITS_WAIT_MS);
                self.waiting.borrow_mut().push_front(request);
                self.advance();
            }
            _ => {
                self.waiting.borrow_mut().push_back(request);
                self.advance();
            }
        }
    }

    /// Ends the worker at once, and every request with it.
    pub fn close(&self) {
        self.remote.take().inspect(Remote::interrupt);
        for Request { id, .. } in self.waiting.take() {
            self.fail(id, Cause::Cancelled, STOPPED.into());
        }
    }

    /// A running request ends with its slice, because the device gives each note only once.
    fn cancel(self: &Rc<Self>, id: u32) {
        if !self.remove(id) {
            return;
        }
        if self.running.get() != Some(id) {
            return self.fail(id, Cause::Cancelled, "cancelled".into());
        }
        self.end_if_stuck(STUCK_MS);
    }

    /// Ends the worker unless its slice ends in time.
    fn end_if_stuck(self: &Rc<Self>, milliseconds: i32) {
        let Some(id) = self.running.get() else { return };
        let (queue, slice) = (Rc::downgrade(self), self.slices.get());
        spawn_local(async move {
            sleep(milliseconds).await;
            let stuck = queue.upgrade().filter(|queue| queue.running.get() == Some(id) && queue.slices.get() == slice);
            stuck.and_then(|queue| queue.remote.borrow().clone()).inspect(Remote::interrupt);
        });
    }

    /// Gives whether the request was waiting.
    fn remove(&self, id: u32) -> bool {
        let mut waiting = self.waiting.borrow_mut();
        waiting.iter().position(|request| request.id == id).and_then(|at| waiting.remove(at)).is_some()
    }

    /// A request that draws nothing passes those that do, so a slow picture never holds up the choice of the next.
    fn next(&self) -> Option<Request> {
        let draws_nothing = |request: &&Request| {
            use counters::Command::{List, Plan};
            matches!(request.command, Command::Targets { .. } | Command::Counters(List | Plan(_)))
        };
        let waiting = self.waiting.borrow();
        waiting.iter().find(draws_nothing).or(waiting.front()).cloned()
    }

    fn advance(self: &Rc<Self>) {
        let next = self.next().filter(|_| self.running.get().is_none());
        let Some((request, remote)) = next.zip(self.remote.borrow().clone()) else { return };
        self.running.set(Some(request.id));
        self.slices.update(|count| count + 1);
        let queue = self.clone();
        spawn_local(async move {
            let outcome = queue.run(&remote, &request).await;
            queue.running.set(None);
            queue.conclude(request.id, outcome);
            queue.advance();
        });
    }

    async fn run(self: &Rc<Self>, remote: &Remote, request: &Request) -> Result<Outcome> {
        let id = request.id;
        if !self.is_open() {
            return Err(STOPPED.into());
        }
        if let Command::Open { member, .. } = request.command {
            let file = FileHandle(self.file.clone());
            let load = Load { id, file, member, guesses_window: self.guesses_window.get() };
            let queue = self.clone();
            return remote.establish(load, move |progress| queue.reply(id, Reply::Progress(progress))).await;
        }
        let slice = |is_whole| Slice { request: encode(request, &[]).into(), is_whole };
        if sets_edits(request) {
            let outcome = remote.run(SetEdits(slice(true))).await?;
            if is_applied(&outcome) {
                remote.keep(&SetEdits(slice(true)))?;
            }
            return Ok(outcome);
        }
        let outcome = remote.run(slice(false)).await?;
        // From here on the page numbers events as the settled frame does, so any later worker must too.
        if outcome.is_finished && request.command == Command::Settle && self.is_open() {
            remote.establish(slice(true), |_| ()).await?;
        }
        Ok(outcome)
    }

    fn conclude(&self, id: u32, outcome: Result<Outcome>) {
        let is_wanted = self.waiting.borrow().iter().any(|request| request.id == id);
        match outcome {
            Ok(Outcome { responses, is_finished }) => {
                responses.iter().for_each(|response| (self.deliver)(response));
                if is_finished {
                    self.remove(id);
                } else if !is_wanted {
                    self.fail(id, Cause::Cancelled, "cancelled".into());
                }
            }
            Err(Failure(message)) => {
                self.remove(id);
                self.fail(id, Cause::Refused, message);
            }
        }
    }

    fn fail(&self, id: u32, cause: Cause, message: String) {
        self.reply(id, Reply::Failed { cause, message });
    }

    fn reply(&self, id: u32, reply: Reply) {
        (self.deliver)(&encode(&Response { id, reply }, &[]));
    }
}

fn sets_edits(request: &Request) -> bool {
    matches!(request.command, Command::Edits(edits::Command::Set(_)))
}

fn is_applied(outcome: &Outcome) -> bool {
    let last = outcome.responses.last().and_then(|response| decode(response).ok());
    matches!(last, Some((Response { reply: Reply::Edits(edits::Reply::Applied(_)), .. }, _)))
}
