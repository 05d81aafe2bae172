//! The entries of the log whose bytes are in the stream.

use alloc::vec::Vec;

use super::{Data, Span, Writes};
use crate::{ResourceId, contents::Upload, frame::Eid, range_log::overlap};

impl Writes {
    /// What the CPU wrote to a buffer, itself or through its memory, up to and with event `last`, in order. Before the
    /// frame the event is 0.
    pub(crate) fn uploads(&self, buffer: ResourceId, last: Eid) -> Vec<Upload> {
        let Span { store, range: whole } = self.locate(buffer, 0, u64::MAX);
        let Some(store) = self.stores.get(&store) else { return Vec::new() };
        let mut uploads = Vec::new();
        for entry in store.log.overlapping_while(whole.clone(), |write| write.eid <= last) {
            let part = overlap(&entry.range, &whole);
            if let Data::Bytes(bytes) = entry.value.data
                && let Some(data) = bytes.slice(part.start - entry.range.start, part.end - part.start)
            {
                uploads.push(Upload { eid: entry.value.eid, offset: part.start - whole.start, data });
            }
        }
        uploads.reverse();
        uploads
    }
}
