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

    fn read(
        &self,
        capture: &Capture,
        id: ResourceId,
        range: Range<u64>,
        eid: Eid,
        find: Option<FindShaderWrites>,
    ) -> Result<BufferBytes, Unreadable> {
        let length = self.buffer(id).map(|buffer| buffer.size).or_else(|| self.memories.get(&id).copied());
        let [start, end] = [range.start, range.end].map(|at| at.min(length.unwrap_or(0)));
        let held =
            self.writes.read_reflected(capture, id, start..end, eid.saturating_add(1), find).ok_or(Unreadable)?;
        let stale_since = match held.certainty {
            Certainty::MaybeWritten(eid) | Certainty::Written(eid) => Some(eid),
            Certainty::Exact | Certainty::Undefined => None,
        };
        let has_gaps = length.is_none() || held.certainty == Certainty::Undefined;
        Ok(BufferBytes { bytes: held.bytes, has_gaps, stale_since })
    }

    /// What the program wrote to a buffer or texture during the frame, in order.
    pub fn uploads(&self, id: ResourceId) -> impl Iterator<Item = Upload> {
        let of_texture = self.texture_uploads.get(&id).into_iter().flatten().copied();
        self.writes.uploads(id, Eid::MAX).into_iter().filter(|upload| upload.eid > 0).chain(of_texture)
    }
}
