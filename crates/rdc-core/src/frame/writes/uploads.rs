//! The entries of the log whose bytes are in the stream.

use super::{Data, Writes};
use crate::{ResourceId, contents::Upload};

impl Writes {
    /// What the CPU wrote to a buffer, itself or through its memory, in order. Before the frame the event is 0.
    pub(crate) fn uploads(&self, buffer: ResourceId) -> impl Iterator<Item = Upload> {
        let (store, whole) = self.locate(buffer, 0, u64::MAX);
        self.stores.get(&store).into_iter().flat_map(|store| &store.log).filter_map(move |write| {
            let (start, end) = (write.range.start.max(whole.start), write.range.end.min(whole.end));
            let (Data::Bytes(bytes), true) = (write.data, start < end) else { return None };
            let data = bytes.slice(start - write.range.start, end - start)?;
            Some(Upload { eid: write.eid, offset: start - whole.start, data })
        })
    }
}
