//! All that a call can read or change.

use super::edits::Edits;
use crate::{
    contents::{Blitter, Payloads, Saved, Writer},
    objects::{Env, Objects},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RunMode {
    /// Asks for the driver's errors the first time that an event runs, and can be cancelled.
    Checked,
    /// Links programs and saves what will be written, but draws nothing.
    WarmUp,
    /// Does nothing but replay.
    Measured,
}

pub struct State {
    pub env: Env,
    pub mode: RunMode,
    pub objects: Objects,
    pub saved: Saved,
    pub payloads: Payloads,
    pub blitter: Blitter,
    /// `None` for the frame as it was captured.
    pub edits: Option<Edits>,
}

impl State {
    pub fn new(env: Env, objects: Objects) -> Self {
        Self {
            env,
            mode: RunMode::Checked,
            objects,
            saved: Saved::default(),
            payloads: Payloads::default(),
            blitter: Blitter::default(),
            edits: None,
        }
    }

    pub fn writer(&mut self) -> Writer<'_> {
        Writer { env: &self.env, objects: &mut self.objects, saved: &mut self.saved, payloads: &mut self.payloads }
    }

    /// Whether draws, dispatches, clears and blits go to the driver.
    pub fn is_drawing(&self) -> bool {
        self.env.is_in_frame() && self.mode != RunMode::WarmUp && !self.objects.queries.suppresses_drawing()
    }

    /// Whether the program's own queries go to the driver.
    pub fn is_querying(&self) -> bool {
        self.env.is_in_frame() && self.mode == RunMode::Checked && self.objects.queries.is_any_consumed()
    }
}
