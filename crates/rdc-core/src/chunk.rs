//! One recorded call: its header, and the two ways to read its payload.

use alloc::{borrow::Cow, vec::Vec};
use core::ops::Range;

use rdc_calls::{ALIGNMENT, Context, Reader};
use rdc_schema::{Payload, Record};

use crate::{Blob, Capture, Finding, Problem, limits, stream::Stream, typed::Read};

const HAS_CALLSTACK: u32 = 0x1_0000;
const HAS_THREAD: u32 = 0x2_0000;
const HAS_DURATION: u32 = 0x4_0000;
const HAS_TIMESTAMP: u32 = 0x8_0000;
const HAS_LONG_LENGTH: u32 = 0x10_0000;

/// The IDs of the chunks that every API has.
pub mod system {
    /// How the program set the API up.
    pub const DRIVER_INIT: u16 = 1;
    /// Which resources have initial contents.
    pub const INITIAL_CONTENTS_LIST: u16 = 2;
    /// What one resource held when the frame began.
    pub const INITIAL_CONTENTS: u16 = 3;
    /// The last chunk before the frame.
    pub const CAPTURE_BEGIN: u16 = 4;
    /// Holds the frame's number.
    pub const CAPTURE_SCOPE: u16 = 5;
    /// Ends the frame.
    pub const CAPTURE_END: u16 = 6;
}

/// What precedes a chunk's fields.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChunkHeader {
    /// Which call it is. [`Api::chunk_name`](crate::Api::chunk_name) names it.
    pub id: u16,
    /// Where the header begins in the stream.
    pub offset: u64,
    /// The return addresses, as `u64`s. See [`Chunk::callstack`].
    pub callstack: Option<Blob>,
    /// The one that made the call.
    pub thread: Option<u64>,
    /// In ticks of the file's [`TimeBase`](crate::container::TimeBase).
    pub duration: Option<i64>,
    /// When the call began, in the same ticks.
    pub timestamp: Option<u64>,
    /// Where its fields are in the stream.
    pub payload: Range<u64>,
}

impl ChunkHeader {
    /// `None` if the bytes at `offset` cannot be a header.
    pub(crate) fn read(stream: &Stream, offset: u64) -> Option<Self> {
        let mut reader = stream.reader(offset..u64::MAX, Context::default());
        let word = reader.u32();
        if word as u16 == 0 || word >= HAS_LONG_LENGTH << 1 {
            return None;
        }
        let mut header = Self { id: word as u16, offset, ..Self::default() };
        if word & HAS_CALLSTACK != 0 {
            let depth = Some(reader.u32()).filter(|&depth| depth < limits::CALLSTACK_DEPTH)?;
            header.callstack = Some(reader.skip(8 * u64::from(depth)));
        }
        header.thread = (word & HAS_THREAD != 0).then(|| reader.u64());
        header.duration = (word & HAS_DURATION != 0).then(|| reader.u64().cast_signed());
        header.timestamp = (word & HAS_TIMESTAMP != 0).then(|| reader.u64());
        let length = if word & HAS_LONG_LENGTH == 0 { reader.u32().into() } else { reader.u64() };
        // No stream is this long, and sums of offsets stay clear of overflow.
        header.payload = reader.position()..reader.position() + length.min(1 << 60);
        reader.is_sound().then_some(header)
    }

    /// Where the next header should be.
    pub(crate) fn next(&self) -> u64 {
        self.payload.end.next_multiple_of(ALIGNMENT)
    }

    /// Which optional fields it has. Nearly all the headers of one capture agree in these.
    pub(crate) fn shape(&self) -> [bool; 3] {
        [self.thread.is_some(), self.duration.is_some(), self.timestamp.is_some()]
    }
}

/// A chunk of an open [`Capture`]. Its payload is read on demand: by name with [`walk`](Self::walk) or
/// [`children`](Self::children), or into one of the types of [`api`](crate::api) with [`read`](Self::read).
#[derive(Clone)]
pub struct Chunk<'a> {
    /// The one that it is part of.
    pub capture: &'a Capture,
    /// Its place in the stream, from 0.
    pub index: u32,
    /// Which call it is.
    pub id: u16,
    /// Its place, thread and times.
    pub header: ChunkHeader,
}

impl<'a> Chunk<'a> {
    /// See [`Api::chunk_name`](crate::Api::chunk_name).
    pub fn name(&self) -> Cow<'static, str> {
        self.capture.api().chunk_name(self.id)
    }

    /// The return addresses of the call, innermost first.
    pub fn callstack(&self) -> Vec<u64> {
        let bytes = self.header.callstack.and_then(|addresses| self.capture.bytes(addresses).ok()).unwrap_or_default();
        bytes.as_chunks().0.iter().map(|address| u64::from_le_bytes(*address)).collect()
    }

    /// The payload as `T`, which must be this chunk's layout. Fields that a newer RenderDoc appended are passed over.
    pub fn read<T: Read>(&self) -> Result<T, Finding> {
        let mut reader = self.reader();
        let value = T::read(&mut reader);
        self.outcome(reader).map(|()| value)
    }

    /// `None` for a chunk that is known by name only.
    pub(crate) fn layout(&self) -> Result<Option<&'static Record>, Finding> {
        let schema = self.capture.api().schema();
        match schema.chunk(self.id).map(|known| known.payload) {
            Some(Payload::Layout(record)) => Ok(Some(&schema.records[record])),
            _ if !self.capture.api().is_decoded() => Ok(None),
            Some(Payload::Opaque) => Ok(None),
            Some(Payload::Unwritten) | None => Err(self.unknown()),
        }
    }

    pub(crate) fn unknown(&self) -> Finding {
        Problem::UnknownChunk(self.id).in_stream(self.header.offset, Some(self.index))
    }

    pub(crate) fn reader(&self) -> Reader<'a> {
        self.capture.payload_reader(self.index, self.header.payload.clone())
    }

    pub(crate) fn outcome(&self, reader: Reader) -> Result<(), Finding> {
        let unread = |error| Problem::Source(error).in_stream(self.header.offset, Some(self.index));
        self.capture.container().status().check().map_err(unread)?;
        self.capture.stream.outcome(&reader, Some(self.index))
    }
}
