//! Keeps a replay process going for one capture: starts it when needed, and again after it has crashed or hung.

use std::{
    sync::mpsc::RecvTimeoutError,
    time::{Duration, Instant},
};

use rdc_protocol::{
    CaptureKey, Command, Failure, Reply, Request, Response,
    edits::{self, Edit},
};
use rdc_replay::Answer;

use super::process::Process;
use crate::file::Pinned;

/// How soon a listener's change of mind is noticed.
const TICK: Duration = Duration::from_millis(20);
/// How long edited work may hold up a newer list of edits before it is cancelled, and before its process is ended. So an
/// edit that hangs the driver can be undone.
const CANCEL_EDITED_AFTER: Duration = Duration::from_secs(1);
const END_EDITED_AFTER: Duration = Duration::from_secs(3);

pub struct Target {
    pub file: Pinned,
    pub member: Option<u32>,
    pub device: Option<String>,
    pub guesses_window: bool,
}

pub trait Listener {
    /// Takes each reply but the last.
    fn hear(&mut self, reply: Reply);
    fn interest(&self) -> Interest;

    /// Whether another list of edits waits behind this request.
    fn has_newer_edits(&self) -> bool {
        false
    }
}

/// Whether the client still wants the answer to its request.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interest {
    Waiting,
    /// The client has cancelled this request. The process is kept for its next one.
    Cancelled,
    /// The client has gone, so the process can end.
    Gone,
}

pub struct Supervisor {
    /// The capture to replay. Listing devices needs none.
    target: Option<Target>,
    /// How long the process may stay silent.
    deadline: Duration,
    process: Option<Process>,
    is_open: bool,
    /// The client counts events as in the settled frame, so a new process must too.
    is_settled: bool,
    /// No driver is to blame for a crash.
    is_on_cpu: bool,
    last_id: u32,
    /// The list that is in force, which a new process must get too.
    edits: Vec<Edit>,
    process_has_edits: bool,
    /// Work under `edits` has crashed or hung, so requests that a newer list waits behind are not tried.
    are_edits_suspect: bool,
}

impl Supervisor {
    pub fn new(target: Option<Target>, deadline: Duration) -> Self {
        Self {
            target,
            deadline,
            process: None,
            is_open: false,
            is_settled: false,
            is_on_cpu: false,
            last_id: 0,
            edits: Vec::new(),
            process_has_edits: false,
            are_edits_suspect: false,
        }
    }

    /// Gives `Opened`, or `Failed`.
    pub fn open(&mut self, listener: &mut dyn Listener) -> Answer {
        let Some(Target { member, device, guesses_window, .. }) = &self.target else {
            return failed(Failure::BadRequest, "no capture is open".into());
        };
        let open = Command::Open { capture: CaptureKey(String::new()), member: *member, device: device.clone() };
        let without_guess = (!guesses_window).then_some(Command::SetWindowGuess { enabled: false });
        self.process_has_edits = false;
        let opened = self.exchange(open, listener);
        self.is_open = matches!(opened.reply, Reply::Opened(_));
        self.is_on_cpu = matches!(&opened.reply, Reply::Opened(device) if device.is_cpu());
        if !self.is_open {
            return opened;
        }
        for command in without_guess.into_iter().chain(self.is_settled.then_some(Command::Settle)) {
            let answer = self.exchange(command, listener);
            if matches!(answer.reply, Reply::Failed { .. }) {
                self.stop();
                return answer;
            }
        }
        opened
    }

    pub fn ask(&mut self, command: Command, listener: &mut dyn Listener) -> Answer {
        if self.are_edits_suspect && listener.has_newer_edits() {
            return overtaken();
        }
        if !self.is_open && command != Command::Devices {
            let opened = self.open(listener);
            if !self.is_open {
                return opened;
            }
        }
        let answer = match command {
            Command::Edits(edits::Command::Set(edits)) => self.set_edits(edits, listener),
            command => self.restore_edits(listener).unwrap_or_else(|| self.exchange(command, listener)),
        };
        self.is_settled |= matches!(answer.reply, Reply::Settled(_) | Reply::Counters(_) | Reply::Edits(_));
        self.are_edits_suspect |= self.process.is_none() && !self.edits.is_empty();
        answer
    }

    fn set_edits(&mut self, edits: Vec<Edit>, listener: &mut dyn Listener) -> Answer {
        let answer = self.exchange(Command::Edits(edits::Command::Set(edits.clone())), listener);
        if let Reply::Edits(edits::Reply::Applied(_)) = answer.reply {
            self.edits = edits;
            self.process_has_edits = true;
            self.are_edits_suspect = false;
        }
        answer
    }

    /// Gives a new process the list that is in force. An answer is a failure.
    fn restore_edits(&mut self, listener: &mut dyn Listener) -> Option<Answer> {
        if self.process_has_edits || self.edits.is_empty() {
            return None;
        }
        match self.set_edits(self.edits.clone(), listener).reply {
            Reply::Edits(edits::Reply::Rejected(rejection)) => {
                Some(failed(Failure::Refused, format!("the edits no longer apply: {}", rejection.message)))
            }
            Reply::Edits(_) => None,
            failure => Some(failure.into()),
        }
    }

    fn exchange(&mut self, command: Command, listener: &mut dyn Listener) -> Answer {
        let file = self.target.as_ref().map(|target| &target.file);
        if let Some(Err(error)) = file.map(Pinned::check) {
            return failed(Failure::Refused, format!("the capture cannot be replayed: {error}. Open it again"));
        }
        let path = file.map(|file| file.path.as_path());
        let mut process = match self.process.take().map_or_else(|| Process::start(path), Ok) {
            Ok(process) => process,
            Err(error) => return failed(Failure::Refused, format!("the replay process cannot be started: {error}")),
        };
        let was_open = std::mem::take(&mut self.is_open);
        self.last_id = self.last_id % u32::MAX + 1;
        let is_edited = self.process_has_edits && !self.edits.is_empty()
            || matches!(command, Command::Edits(edits::Command::Set(_)));
        let mut overtaken_at = None;
        process.send(&Request { id: self.last_id, command });

        let mut heard = Instant::now();
        let mut has_sent_cancel = false;
        loop {
            if is_edited && listener.has_newer_edits() {
                overtaken_at.get_or_insert_with(Instant::now);
            }
            let interest = match (listener.interest(), overtaken_at.map(|at| at.elapsed())) {
                (_, Some(waited)) if waited > END_EDITED_AFTER => return overtaken(),
                (Interest::Waiting, Some(waited)) if waited > CANCEL_EDITED_AFTER => Interest::Cancelled,
                (interest, _) => interest,
            };
            match interest {
                Interest::Gone => return failed(Failure::Cancelled, "cancelled".into()),
                Interest::Cancelled if !has_sent_cancel => {
                    has_sent_cancel = true;
                    process.send(&Request { id: 0, command: Command::Cancel { request: self.last_id } });
                }
                Interest::Cancelled | Interest::Waiting => {}
            }
            let bytes = match process.receive(TICK) {
                Ok(Ok(bytes)) => bytes,
                Ok(Err(error)) => return self.crashed(&error.to_string()),
                Err(RecvTimeoutError::Timeout) if heard.elapsed() < self.deadline => continue,
                Err(RecvTimeoutError::Timeout) => return hung(self.deadline),
                Err(RecvTimeoutError::Disconnected) => return self.crashed(&process.post_mortem()),
            };
            match rdc_protocol::decode(&bytes) {
                Ok((Response { reply, .. }, data)) if reply.is_final() => {
                    self.process = Some(process);
                    self.is_open = was_open;
                    return Answer { reply, data: data.to_vec() };
                }
                Ok((Response { reply, .. }, _)) => listener.hear(reply),
                Err(error) => return self.crashed(&error.to_string()),
            }
            heard = Instant::now();
        }
    }

    fn crashed(&self, how: &str) -> Answer {
        let advice = match self.is_on_cpu {
            _ if !self.edits.is_empty() => "An edit may be the cause: turn the last one off",
            true => "The cpu device has a fault, or ran out of memory",
            false => "The GPU driver is the usual cause: try a newer one, or another device, such as cpu",
        };
        failed(Failure::Crashed, format!("the replay process crashed ({how}). {advice}"))
    }

    /// Ends the process. The next request starts another.
    pub fn stop(&mut self) {
        self.process = None;
        self.is_open = false;
    }
}

fn failed(cause: Failure, message: String) -> Answer {
    Reply::Failed { cause, message }.into()
}

fn overtaken() -> Answer {
    failed(Failure::Cancelled, "cancelled, as the edits have changed".into())
}

fn hung(deadline: Duration) -> Answer {
    let advice = "If the frame is only slow, raise --deadline";
    failed(Failure::Crashed, format!("the replay process hung: it was ended after {deadline:?} of silence. {advice}"))
}
