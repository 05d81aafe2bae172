//! The selected call: where it stands, its fields and bytes, and the target as it leaves it.

mod fields;
mod hex;
pub mod target;

use rdc_session::queries::call::{Ancestor, Call, Describe};

use crate::{panels::profiler, prelude::*};

pub fn view(session: Session) -> View {
    // Each part of the panel asks by the subject, so that none waits for another's answer.
    let subject = create_selector(move || session.place.get().subject());
    let call = session.query(move || Describe { subject: subject.get() });
    let has_replay = create_selector(move || session.replay.absence().is_none());
    let body = move || {
        let has_replay = has_replay.get();
        untrack(|| {
            let marked = create_signal(0..0);
            let side =
                (el("counters").children(profiler::details(session)), hex::view(session, subject, call, *marked));
            let data = split("call", Axis::Row, 0.64, fields::view(session, subject, call, marked), side);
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
        |Ancestor { eid, name }: &Ancestor| View::from((event_link(session, *eid, name.clone()), txt("muted", " › ")));
    let number = call.eid.map(|eid| event_link(session, eid, txt("badge", format!("EID {eid}"))));
    let path: Vec<_> = call.ancestors.iter().map(crumb).collect();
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
