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

    /// Notes an offset into a buffer that this device does not allow. Moving the buffer would not mend it.
    pub fn note_if_misaligned(&self, offset: u64, alignment: u64) {
        if !offset.is_multiple_of(alignment.max(1)) {
            let text =
                format!("the frame binds buffers at offsets that this device needs to be multiples of {alignment}");
            self.note(NoteKind::Pixels, text);
        }
    }
}
