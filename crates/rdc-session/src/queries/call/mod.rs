//! One call: where it stands in the frame, its fields and its bytes.

mod fields;

use std::ops::Range;

use rdc_core::{
    Blob, Chunk,
    frame::{Eid, Kind},
};
use rdc_views::{
    extras::{self, DebugMessage, Modules},
    text,
};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

pub use self::fields::{FieldPath, FieldRow, FieldRows, Fields, ValueKind};
use super::events::{Subject, first_event};
use crate::{Error, Query, Result, Session};

/// The chunk behind an event, or a chunk that was chosen by itself.
fn find_chunk(session: &Session, subject: Subject) -> Option<Chunk<'_>> {
    let index = match subject {
        Subject::Event(eid) => session.frame().event(eid)?.chunk,
        Subject::Chunk(index) => index,
    };
    (index < session.capture().chunk_count()).then(|| session.capture().chunk(index))
}

fn require_chunk(session: &Session, subject: Subject) -> Result<Chunk<'_>> {
    find_chunk(session, subject).ok_or_else(|| match subject {
        Subject::Event(_) if session.frame().events().is_empty() => Error::NoEvents,
        Subject::Event(eid) => session.missing_event(eid),
        Subject::Chunk(index) => Error::NoChunk(index),
    })
}

/// Where a chunk lies in the decompressed frame, with its header.
fn byte_range(chunk: &Chunk) -> Range<u64> {
    chunk.header.offset..chunk.header.payload.end.min(chunk.capture.stream_size())
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Describe {
    pub subject: Subject,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Call {
    /// For a chunk that was chosen by itself, its first event.
    pub eid: Option<Eid>,
    /// The last event inside the call.
    pub last: Option<Eid>,
    pub name: String,
    /// The pass, regions and groups around the call, outermost first.
    pub ancestors: Vec<Ancestor>,
    pub is_provisional: bool,
    pub is_draw: bool,
    pub chunk: u32,
    pub chunk_id: u16,
    /// In the decompressed frame.
    pub bytes: Range<u64>,
    pub thread: Option<u64>,
    /// Seconds since RenderDoc was loaded.
    pub began: Option<f64>,
    /// In seconds.
    pub cpu_time: Option<f64>,
    pub callstack: Vec<String>,
    pub messages: Vec<DebugMessage>,
    pub bookmark: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Ancestor {
    pub eid: Eid,
    pub name: String,
}

impl Query for Describe {
    const NAME: &str = "call.describe";
    type Answer = Call;

    fn answer(self, session: &Session) -> Result<Call> {
        let frame = session.frame();
        let chunk = require_chunk(session, self.subject)?;
        let (eid, name) = match self.subject {
            Subject::Event(eid) => (Some(eid), printable_name(session, eid)),
            Subject::Chunk(index) => (first_event(session, index), chunk.name().into()),
        };
        let clock = session.capture().container().header.time_base;
        Ok(Call {
            eid,
            last: eid.map(|eid| frame.action(eid).map_or(eid, |action| action.last)),
            name,
            ancestors: eid.map(|eid| ancestors(session, eid)).unwrap_or_default(),
            is_provisional: eid.is_some_and(|eid| session.is_provisional(eid)),
            is_draw: eid.and_then(|eid| frame.action(eid)).is_some_and(|action| action.kind == Kind::Draw),
            chunk: chunk.index,
            chunk_id: chunk.id,
            bytes: byte_range(&chunk),
            thread: chunk.header.thread,
            began: chunk.header.timestamp.filter(|&ticks| ticks > 0).map(|ticks| clock.time(ticks)),
            cpu_time: chunk.header.duration.filter(|&ticks| ticks >= 0).map(|ticks| clock.duration(ticks)),
            callstack: callstack(session, &chunk),
            messages: extras::debug_messages(&chunk),
            bookmark: eid.and_then(|eid| session.bookmark(eid)),
        })
    }
}

fn printable_name(session: &Session, eid: Eid) -> String {
    text::printable(&session.event_name(eid)).to_string()
}

fn ancestors(session: &Session, eid: Eid) -> Vec<Ancestor> {
    let actions = session.frame().ancestors(eid);
    let mut ancestors: Vec<_> =
        actions.map(|action| Ancestor { eid: action.eid, name: printable_name(session, action.eid) }).collect();
    ancestors.extend(session.pass_at(eid).map(|pass| Ancestor { eid: *pass.events.start(), name: pass.name }));
    ancestors.sort_by_key(|ancestor| ancestor.eid);
    ancestors
}

/// Without a readable list of modules, each frame is a bare address.
fn callstack(session: &Session, chunk: &Chunk) -> Vec<String> {
    let modules = || session.cached(|| Modules::read(session.capture().container()).unwrap_or_default());
    chunk.callstack().into_iter().map(|address| modules().locate(address)).collect()
}

/// A range of bytes from the start of a chunk's header, as far as the chunk goes.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Bytes {
    pub subject: Subject,
    pub range: Range<u64>,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Excerpt {
    /// In the decompressed frame.
    pub offset: u64,
    #[cfg_attr(feature = "schema", schemars(with = "Vec<u8>"))]
    pub bytes: ByteBuf,
}

impl Query for Bytes {
    const NAME: &str = "call.bytes";
    type Answer = Excerpt;

    fn answer(self, session: &Session) -> Result<Excerpt> {
        let chunk = find_chunk(session, self.subject).map_or(0..0, |chunk| byte_range(&chunk));
        let in_frame = |position: u64| chunk.start.saturating_add(position).min(chunk.end);
        let offset = in_frame(self.range.start);
        let size = in_frame(self.range.end).saturating_sub(offset);
        Ok(Excerpt { offset, bytes: session.capture().bytes(Blob { offset, size })?.into() })
    }
}
