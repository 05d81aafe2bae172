//! What every call is replayed with.

use std::{fmt::Display, ops::RangeInclusive, rc::Rc};

use rdc_core::{
    Capture,
    frame::{Eid, Frame},
};
use rdc_protocol::NoteKind;
use rdc_replay::{Fault, Journal, Result};

use crate::driver::{Gl, formats::TexelFormat};

/// The driver, the capture, and the place in it of the call that is being replayed.
pub struct Env {
    pub gl: Rc<Gl>,
    pub capture: Rc<Capture>,
    pub frame: Rc<Frame>,
    pub journal: Rc<Journal>,
    pub is_es_capture: bool,
    pub chunk: u32,
    /// `None` before the frame.
    pub eid: Option<Eid>,
}

impl Env {
    pub fn is_in_frame(&self) -> bool {
        self.eid.is_some()
    }

    /// Notes something at the current event.
    pub fn note(&self, kind: NoteKind, text: impl Into<String>) {
        self.journal.note(kind, self.eid, text);
    }

    /// Notes something of the current call. `predicate` follows the call's name.
    pub fn note_call(&self, kind: NoteKind, predicate: impl Display) {
        let chunk = self.chunk;
        let name = self.capture.api().chunk_name(self.capture.chunk_ids()[chunk as usize]);
        let place = if self.is_in_frame() { String::new() } else { format!(" (chunk {chunk}, before the frame)") };
        self.note(kind, format!("{name}{place} {predicate}"));
    }

    /// Records that the current call's events do not run. A call before the frame has none.
    pub fn leave_out(&self, events: RangeInclusive<Eid>, reason: &Fault) {
        if self.is_in_frame() {
            self.journal.leave_out(events, reason);
        }
    }

    /// Tiled GPUs can multisample on the way into a plain texture. Few others can, and none lets us save the samples.
    pub fn note_implicit_samples(&self, samples: i32) {
        if samples > 1 {
            self.journal.note(NoteKind::Pixels, None, "multisampled render-to-texture is replayed with one sample");
        }
    }

    /// Shows that replay is alive, in work that stays at one event.
    pub fn report_progress(&self) {
        self.journal.progress(self.eid.unwrap_or(0).into(), self.frame.last_eid().into());
    }

    /// As [`TexelFormat::new`], with a note if the format has to be decoded on the CPU.
    pub fn texel_format(&self, requested: u32, upload_type: Option<u32>) -> Result<TexelFormat> {
        let texels = TexelFormat::new(&self.gl, requested, upload_type.filter(|_| self.is_es_capture))?;
        if let Some(format) = texels.decoded_from {
            self.journal.note(NoteKind::Pixels, None, format!("this driver lacks {format}, so rdscope decodes it"));
        }
        Ok(texels)
    }
}
