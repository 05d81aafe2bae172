//! The selected call: where it stands, its fields and bytes, and the target as it leaves it.

mod fields;
mod hex;
pub mod target;

use std::ops::Range;

use rdc_core::Chunk;
use rdc_views::{
    events,
    extras::{self, DebugMessage, Modules},
};

use crate::{panels::profiler, prelude::*};

pub fn register(registry: &mut Registry) {
    registry.query::<Selection>().query::<fields::Fields>().query::<hex::Bytes>().query::<target::Names>();
}

/// Each part of the panel asks by this, so that none waits for another's answer.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct Selection {
    eid: Eid,
    chunk: Option<u32>,
}

impl Selection {
    fn find(self, open: &Open) -> Option<Chunk<'static>> {
        let index = self.chunk.or_else(|| Some(open.frame.event(self.eid)?.chunk))?;
        (index < open.capture.chunk_count()).then(|| open.capture.chunk(index))
    }
}

/// Where it lies in the decompressed frame, header and all.
fn extent(chunk: &Chunk) -> Range<u64> {
    chunk.header.offset..chunk.header.payload.end.min(chunk.capture.stream_size())
}

#[derive(Serialize, Deserialize)]
struct Call {
    /// Of a chunk that was chosen by itself, its first event.
    eid: Option<Eid>,
    /// The last event inside it.
    last: Option<Eid>,
    name: String,
    /// The pass, regions and groups around it, outermost first.
    path: Vec<(Eid, String)>,
    is_provisional: bool,
    chunk: u32,
    chunk_id: u16,
    bytes: Range<u64>,
    thread: Option<u64>,
    /// In seconds: since RenderDoc was loaded, and how long the call took.
    began: Option<f64>,
    cpu_time: Option<f64>,
    callstack: Vec<String>,
    messages: Vec<DebugMessage>,
    bookmark: Option<String>,
}

impl Query for Selection {
    type Answer = Call;

    fn answer(self, open: &Open) -> Result<Call> {
        let (capture, frame, container) = (open.capture, open.frame, open.capture.container());
        let chunk = self.find(open).ok_or("this frame has no events. Choose a chunk")?;
        let first_event =
            || (1..).zip(frame.events()).find(|(_, event)| event.chunk == chunk.index).map(|(eid, _)| eid);
        let eid = if self.chunk.is_some() { first_event() } else { Some(self.eid) };
        let name = |eid| text::printable(&events::name(capture, frame, eid).unwrap_or_default()).to_string();
        let mut path: Vec<_> = frame.ancestors(eid.unwrap_or(0)).map(|around| (around.eid, name(around.eid))).collect();
        let pass = eid.and_then(|eid| open.pass_at(eid));
        path.extend(pass.map(|pass| (*pass.events.start(), pass.name)));
        path.sort_by_key(|(eid, _)| *eid);
        let (clock, header) = (container.header.time_base, &chunk.header);
        let modules = || open.cached(|| Modules::read(container).unwrap_or_default());
        Ok(Call {
            eid,
            last: eid.map(|eid| frame.action(eid).map_or(eid, |action| action.last)),
            name: if self.chunk.is_some() { chunk.name().into() } else { name(self.eid) },
            path,
            is_provisional: frame.provisional_after().zip(eid).is_some_and(|(first, eid)| eid > first),
            chunk: chunk.index,
            chunk_id: chunk.id,
            bytes: extent(&chunk),
            thread: header.thread,
            began: header.timestamp.filter(|&ticks| ticks > 0).map(|ticks| clock.time(ticks)),
            cpu_time: header.duration.filter(|&ticks| ticks >= 0).map(|ticks| clock.duration(ticks)),
            callstack: chunk.callstack().into_iter().map(|address| modules().locate(address)).collect(),
            messages: extras::debug_messages(&chunk),
            bookmark: eid.and_then(|eid| open.bookmark(eid)),
        })
    }
}

pub fn view(session: Session) -> View {
    let selection =
        create_selector(move || session.place.with(|place| Selection { eid: place.eid, chunk: place.chunk }));
    let call = session.query(move || selection.get());
    let has_replay = create_selector(move || session.replay.absence().is_none());
    let body = move || {
        let has_replay = has_replay.get();
        untrack(|| {
            let marked = create_signal(0..0);
            let side =
                (el("counters").children(profiler::details(session)), hex::view(session, selection, call, *marked));
            let data = split("call", Axis::Row, 0.64, fields::view(session, selection, call, marked), side);
            if has_replay {
                let after =
                    create_selector(move || call.get().map(|call| call.last.unwrap_or(session.eid.get_untracked())));
                split("target", Axis::Column, 0.55, target::view(session, after), data)
            } else {
                (data, el("absence").children(move || session.replay.absence().unwrap_or_default())).into()
            }
        })
    };
    (call.view(move |call| heading(session, &call)), body).into()
}

fn heading(session: Session, call: &Call) -> View {
    let crumb =
        |(eid, name): &(Eid, String)| View::from((event_link(session, *eid, name.clone()), txt("muted", " › ")));
    let number = call.eid.map(|eid| event_link(session, eid, txt("badge", format!("EID {eid}"))));
    let path: Vec<_> = call.path.iter().map(crumb).collect();
    let title = tags::h2().children((number, path, tags::strong().children(call.name.clone())));
    let details = [
        Some(format!("Chunk {}", call.chunk)),
        Some(text::bytes(call.bytes.end.saturating_sub(call.bytes.start))),
        call.thread.map(|thread| format!("thread {thread}")),
        call.began.map(|seconds| format!("at {seconds:.6} s")),
        call.cpu_time.map(|seconds| format!("CPU time {}", text::seconds(seconds))),
    ];
    let details = tags::p().class("muted").children(details.into_iter().flatten().collect::<Vec<_>>().join(" · "));
    let provisional = "An earlier call's number of draws is known only to the GPU, so this ID may rise on replay.";
    let notices = (call.is_provisional.then(|| provisional.to_owned()).into_iter())
        .chain(call.bookmark.iter().map(|note| format!("★ Bookmark {note}")))
        .chain(call.messages.iter().map(|it| format!("Debug message ({}, {}): {}", it.severity, it.category, it.text)));
    let callstack = (!call.callstack.is_empty()).then(|| {
        let frames = tags::pre().children(call.callstack.join("\n"));
        View::from(tags::details().children((tags::summary().children("Callstack"), frames)))
    });
    el("heading").children((title, details, callstack, notices.map(notice).collect::<Vec<_>>())).into()
}
