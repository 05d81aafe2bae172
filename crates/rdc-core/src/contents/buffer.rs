//! A buffer's size and place, and its bytes at any event.

use alloc::vec::Vec;
use core::ops::Range;

use serde::{Deserialize, Serialize};

use super::Contents;
use crate::{
    Blob, Capture, ResourceId,
    frame::{Certainty, Eid, FindShaderWrites},
};

/// A buffer that the capture creates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Buffer {
    /// As the calls name it.
    pub id: ResourceId,
    /// The largest, if the frame resizes it.
    pub size: u64,
    /// The size of an element of a D3D11 structured buffer, or 0.
    pub stride: u32,
    /// The memory object or heap that it lies in, and where.
    pub memory: Option<(ResourceId, u64)>,
}

/// Part of a buffer at an event, and how far the capture alone can vouch for it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BufferBytes {
    /// Fewer than were asked for, if the buffer ends sooner.
    pub bytes: Vec<u8>,
    /// The capture does not hold some of them. Those are zero.
    pub has_gaps: bool,
    /// The last event at which the GPU may have changed some of them. They are then as they were without it.
    pub stale_since: Option<Eid>,
}

/// Bytes that the program wrote during the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Upload {
    /// The event that writes them.
    pub eid: Eid,
    /// In a buffer. For a texture it is 0.
    pub offset: u64,
    /// The bytes, as the capture stores them.
    pub data: Blob,
}

/// Why a buffer's bytes cannot be given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the bytes are damaged, or over 256 MiB, or behind too many writes")]
pub struct Unreadable;

impl Contents {
    /// At most `size` bytes from `offset`, as they are after the event `eid`. Event 0 is the frame's start.
    ///
    /// A draw or dispatch counts as writing all that it has bound for storage.
    pub fn buffer_bytes(
        &self,
        capture: &Capture,
        id: ResourceId,
        offset: u64,
        size: u64,
        eid: Eid,
    ) -> Result<BufferBytes, Unreadable> {
        self.read(capture, id, offset..offset.saturating_add(size), eid, None)
    }

    /// As [`buffer_bytes`](Self::buffer_bytes), where reflection says what shaders write. `find` is called at most once,
    /// when a read first depends on that.
    pub fn reflected_buffer_bytes(
        &self,
        capture: &Capture,
        id: ResourceId,
        range: Range<u64>,
        eid: Eid,
        find: FindShaderWrites,
    ) -> Result<BufferBytes, Unreadable> {
        self.read(capture, id, range, eid, Some(find))
    }

    /// The bytes alone of [`buffer_bytes`](Self::buffer_bytes). It is quicker, as it never looks at what draws bind.
    pub fn last_known_bytes(
        &self,
        capture: &Capture,
        id: ResourceId,
        range: Range<u64>,
        eid: Eid,
    ) -> Result<Vec<u8>, Unreadable> {
        self.writes.read_bytes(capture, id, self.within(id, range), eid.saturating_add(1)).ok_or(Unreadable)
    }

    /// The last upload, fill or copy to any of a range, up to and with the event `eid`. 0 stands for one before the frame.
    /// What shaders write does not count.
    pub fn last_write(&self, id: ResourceId, range: Range<u64>, eid: Eid) -> Option<Eid> {
        self.writes.last_write(id, range, eid)
    }

    /// The device address that each Vulkan buffer had in the capture, in the order of their IDs.
    ///
    /// A capture holds only the opaque address of a buffer's memory, which is taken to be the real one.
    pub fn addresses(&self) -> impl Iterator<Item = (u64, ResourceId)> {
        self.buffers().filter_map(|buffer| {
            let (memory, offset) = buffer.memory?;
            Some((self.memory_addresses.get(&memory)?.checked_add(offset)?, buffer.id))
        })
    }

    /// The size of a buffer, or of a memory object or heap.
    fn length(&self, id: ResourceId) -> Option<u64> {
        self.buffer(id).map(|buffer| buffer.size).or_else(|| self.memories.get(&id).copied())
    }

    fn within(&self, id: ResourceId, range: Range<u64>) -> Range<u64> {
        let length = self.length(id).unwrap_or(0);
        range.start.min(length)..range.end.min(length)
    }

    fn read(
        &self,
        capture: &Capture,
        id: ResourceId,
        range: Range<u64>,
        eid: Eid,
        find: Option<FindShaderWrites>,
    ) -> Result<BufferBytes, Unreadable> {
        let range = self.within(id, range);
        let held = self.writes.read_reflected(capture, id, range, eid.saturating_add(1), find).ok_or(Unreadable)?;
        let stale_since = match held.certainty {
            Certainty::MaybeWritten(eid) | Certainty::Written(eid) => Some(eid),
            Certainty::Exact | Certainty::Undefined => None,
        };
        let has_gaps = self.length(id).is_none() || held.certainty == Certainty::Undefined;
        Ok(BufferBytes { bytes: held.bytes, has_gaps, stale_since })
    }

    /// What the program wrote to a buffer or texture during the frame, in order.
    pub fn uploads(&self, id: ResourceId) -> impl Iterator<Item = Upload> {
        let of_texture = self.texture_uploads.get(&id).into_iter().flatten().copied();
        self.writes.uploads(id, Eid::MAX).into_iter().filter(|upload| upload.eid > 0).chain(of_texture)
    }
}
