//! Measures a frame: one scheduler for every source of counters.

pub mod builtin;
pub mod vendor;

use anyhow::Result;
use rdc_core::{Capture, frame::Frame};
use rdc_protocol::counters::{Command, Reply};

use crate::replay::{Journal, Replay};

/// What a request is answered from.
pub struct Subject<'a> {
    pub capture: &'a Capture,
    pub frame: &'a Frame,
    pub replay: &'a mut dyn Replay,
    pub journal: &'a Journal,
}

/// Gives the final reply. Earlier ones go to `stream`.
pub fn answer(_command: Command, subject: Subject, _stream: &mut dyn FnMut(Reply)) -> Result<Reply> {
    Ok(Reply::List(subject.replay.counters()))
}
