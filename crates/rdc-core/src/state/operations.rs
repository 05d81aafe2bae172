//! What each event does besides drawing and dispatching. Each API's `operations` module reads its own calls.

use alloc::vec::Vec;

use super::{Operation, States, usage::Site};
use crate::{
    Capture, Finding,
    frame::{Eid, Frame},
};

/// One API's knowledge of its clears, copies and uploads.
pub(super) trait Operates {
    /// Adds the operations of the event that the tracker has just followed.
    fn operate(&self, site: &Site, out: &mut Vec<Operation>) -> Result<(), Finding>;
}

impl States {
    /// What an event does to memory, in order. If it is a draw or a dispatch, that comes after these.
    pub fn operations(&mut self, capture: &Capture, frame: &Frame, eid: Eid) -> Result<Vec<Operation>, Finding> {
        let mut operations = Vec::new();
        if let Some((event, tracker)) = frame.event(eid).zip(self.seek(capture, frame, eid)) {
            let site = Site { frame, eid, part: event.part, chunk: capture.chunk(event.chunk) };
            tracker.operate(&site, &mut operations)?;
        }
        Ok(operations)
    }
}
