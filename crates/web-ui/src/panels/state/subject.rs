//! The event whose state is on show: the selected one, or one that runs the selected chunk.

use rdc_session::queries::state::{ChunkEvents, EventsOf};

use crate::prelude::*;

#[derive(Clone, Copy)]
pub struct Subject {
    /// For a chunk that no event runs, the event that was selected before.
    pub eid: ReadSignal<Eid>,
    session: Session,
    chunk: Loaded<Option<ChunkEvents>>,
}

impl Subject {
    pub fn of(session: Session) -> Self {
        let index = create_selector(move || session.place.get().chunk);
        let chunk = load(move || {
            let asked = index.get().map(|chunk| session.ask(EventsOf { chunk, eid: session.eid.get() }));
            async move { Ok(if let Some(asked) = asked { Some(asked.await?) } else { None }) }
        });
        let of_chunk = move || index.get().and_then(|_| (*chunk.get()?).as_ref()?.shown);
        Self { eid: create_selector(move || of_chunk().unwrap_or_else(|| session.eid.get())), session, chunk }
    }

    /// It is tracked.
    pub fn has_event(self) -> bool {
        self.chunk.get().is_none_or(|chunk| (*chunk).as_ref().is_none_or(|chunk| chunk.shown.is_some()))
    }

    /// Says so if the selected chunk has no event, or several.
    pub fn chunk_note(self) -> View {
        self.chunk.marking(move || match self.chunk.outcome.get_clone()? {
            Ok(chunk) => {
                (*chunk).as_ref().filter(|chunk| chunk.count != 1).map(|chunk| untrack(|| self.describe(chunk)))
            }
            Err(cause) => Some(failure(&cause)),
        })
    }

    fn describe(self, chunk: &ChunkEvents) -> View {
        let session = self.session;
        let title = format!("Chunk {}, {}, ", chunk.chunk, chunk.name);
        if chunk.count == 0 {
            let eid = session.eid.get();
            let back = (eid > 0).then(|| event_link(session, eid, format!("Show event {eid}")));
            return empty((title, "is no event of the frame, so it has no state. ", back));
        }
        let event = |&eid: &Eid| -> View {
            if chunk.shown == Some(eid) {
                return (" ", tags::b().children(eid.to_string())).into();
            }
            (" ", link(eid.to_string(), move || session.go(|place| place.eid = eid))).into()
        };
        let events: Vec<_> = chunk.nearby.iter().map(event).collect();
        let are_all = events.len() == chunk.count as usize;
        let count =
            format!("is {} events{}:", text::count(chunk.count.into()), if are_all { "" } else { ", among them" });
        notice((title, count, events))
    }
}
