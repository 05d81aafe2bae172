//! Buffers at the selected event: from the capture, and from replay where the GPU may have written them.

use rdc_protocol::Command;
use rdc_views::mesh::{Buffers, Provenance, Replayed, Span};

use crate::{prelude::*, sidecar::Status};

/// New indices can lead to further vertices.
const ROUNDS: usize = 2;

/// The part of a query that says which bytes it reads.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct At {
    pub eid: Eid,
    replayed: Vec<(Span, ByteBuf)>,
}

impl At {
    pub fn read<T>(self, open: &Open, read: impl FnOnce(Buffers) -> T) -> T {
        let replayed: Vec<Replayed> = self.replayed.into_iter().map(|(span, bytes)| (span, bytes.into_vec())).collect();
        read(Buffers {
            replayed: &replayed,
            ..Buffers::for_event(open.capture, open.frame, &open.contents(), self.eid)
        })
    }
}

/// Asks the worker, and asks again with replay's bytes if its answer `wanted` any. If replay fails, the answer stands,
/// and says itself that it may be out of date.
pub fn ask_current<Q: Query>(
    session: Session,
    eid: Eid,
    query: impl Fn(At) -> Q + 'static,
    wanted: fn(&Q::Answer) -> Vec<Span>,
) -> impl Future<Output = Result<Q::Answer>> + 'static {
    let can_replay = session.replay.status.with(|status| matches!(status, Status::Ready(_)));
    let mut at = At { eid, replayed: Vec::new() };
    let first = session.ask(query(at.clone()));
    async move {
        let mut answer = first.await?;
        for _ in 0..ROUNDS {
            let spans = wanted(&answer);
            if spans.is_empty() || !can_replay {
                break;
            }
            for span in spans {
                let Span { buffer: resource, eid, offset, size } = span;
                let reply = untrack(|| session.replay.ask(Command::Buffer { eid, resource, offset, size }));
                let Ok((_, bytes)) = reply.await else { return Ok(answer) };
                at.replayed.push((span, ByteBuf::from(bytes)));
            }
            answer = session.worker().ask(query(at.clone())).await?;
        }
        Ok(answer)
    }
}

/// Says where bytes come from, unless the capture simply holds them.
pub fn provenance_notice(session: Session, provenance: &Provenance) -> View {
    let advice = provenance.stale_since.and_then(|_| session.replay.absence()).unwrap_or_default();
    match provenance.caveat() {
        Some(caveat) => notice(format!("{caveat} {advice}")),
        None if provenance.is_replayed => tags::p().class("origin muted").children("Read from the replay.").into(),
        None => View::new(),
    }
}
