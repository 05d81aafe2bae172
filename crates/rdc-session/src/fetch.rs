//! Queries that read buffers, and the fetching of the bytes that the GPU may have written there.

use rdc_core::frame::Eid;
use rdc_protocol::{Command, LeftOut};
use rdc_views::mesh::{Buffers, Replayed, Span};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{Query, Session};

/// Replay is asked this many times, because new indices can lead to further vertices.
const ROUNDS: u32 = 2;

/// The event at which a query reads buffers, with the bytes that replay has given so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct At {
    pub eid: Eid,
    #[serde(default)]
    replayed: Vec<Piece>,
    #[serde(default)]
    pub(crate) revision: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Piece {
    span: Span,
    #[cfg_attr(feature = "schema", schemars(with = "Vec<u8>"))]
    bytes: ByteBuf,
}

impl At {
    pub fn event(eid: Eid) -> Self {
        Self { eid, replayed: Vec::new(), revision: 0 }
    }

    /// `revision` changes with the frame's edits, so that what the session has kept of replay's bytes is read again.
    pub fn in_revision(self, revision: u32) -> Self {
        Self { revision, ..self }
    }

    pub(crate) fn read<T>(self, session: &Session, read: impl FnOnce(Buffers) -> T) -> T {
        let replayed: Vec<Replayed> =
            self.replayed.into_iter().map(|piece| (piece.span, piece.bytes.into_vec())).collect();
        let contents = session.contents();
        let stored = Buffers::for_event(session.capture(), session.frame(), &contents, self.eid);
        read(Buffers { replayed: &replayed, ..stored })
    }
}

/// A query whose answer can be out of date without replay. Such an answer says so itself.
pub trait ReadsBuffers: Query + Clone {
    fn at(&mut self) -> &mut At;

    /// The bytes that replay must read to make `answer` current.
    fn wanted(answer: &Self::Answer) -> Vec<Span>;

    /// Has `answer` say that replay's bytes depend on work that was left out, if it has a place for that.
    fn mark(_answer: &mut Self::Answer, _left_out: Vec<LeftOut>) {}
}

/// Brings a query's answer up to date. The client asks the [`query`](Self::query), reads what is
/// [`wanted`](Self::wanted) from replay, [supplies](Self::supply) it and asks again, until nothing is wanted.
pub struct Fetch<Q> {
    query: Q,
    rounds_left: u32,
}

impl<Q: ReadsBuffers> Fetch<Q> {
    pub fn new(query: Q) -> Self {
        Self { query, rounds_left: ROUNDS }
    }

    /// The query, with all the bytes that have been supplied.
    pub fn query(&self) -> Q {
        self.query.clone()
    }

    /// The bytes to read before asking again. It is empty if `answer` is the final one.
    pub fn wanted(&mut self, answer: &Q::Answer) -> Vec<Span> {
        if self.rounds_left == 0 {
            return Vec::new();
        }
        self.rounds_left -= 1;
        let mut distinct = Vec::new();
        for span in Q::wanted(answer) {
            if !distinct.contains(&span) {
                distinct.push(span);
            }
        }
        distinct
    }

    /// Takes the data of replay's reply to [`read_command`].
    pub fn supply(&mut self, span: Span, bytes: Vec<u8>) {
        self.query.at().replayed.push(Piece { span, bytes: bytes.into() });
    }
}

/// The request that reads a wanted span from replay.
pub fn read_command(span: Span) -> Command {
    Command::Buffer { eid: span.eid, resource: span.buffer, offset: span.offset, size: span.size }
}
