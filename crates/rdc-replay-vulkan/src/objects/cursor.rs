//! The place in the frame that objects are being made for. Notes and writes are put down to it.

use std::rc::Rc;

use rdc_core::frame::Eid;
use rdc_protocol::NoteKind;
use rdc_replay::Journal;

pub struct Cursor {
    pub journal: Rc<Journal>,
    pub step: usize,
    /// The step's first event. There is none before and after the frame's calls are checked.
    pub eid: Option<Eid>,
}

impl Cursor {
    pub fn note(&self, kind: NoteKind, text: impl Into<String>) {
        self.journal.note(kind, self.eid, text);
    }
}
