//! The selected call: where it stands, its fields and bytes, and the target as it leaves it.

mod fields;
mod hex;
pub mod target;

use rdc_session::queries::call::{Ancestor, Call, Describe};
use web_sys::MouseEvent;

use crate::{
    panels::{
        notes::{self, Topic},
        profiler,
    },
    prelude::*,
};

pub fn view(session: Session) -> View {
    // Each part of the panel asks by the subject, so that none waits for another's answer.
    let subject = create_selector(move || session.place.get().subject());
    let call = session.query(move || Describe { subject: subject.get() });
    let has_replay = create_selector(move || session.replay.absence().is_none());
    let body = move || {
        let has_replay = has_replay.get();
        untrack(|| {
            let marked = create_signal(0..0);
            let counters = scroller("counters", session.setting("event.counters_scroll", 0));
            let side = (counters.children(profiler::details(session)), hex::view(session, subject, call, *marked));
            let data = split("call", Axis::Row, 0.64, fields::view(session, subject, call, marked), side);
            if has_replay {
                let after =
                    create_selector(move || call.get().map(|call| call.last.unwrap_or(session.eid.get_untracked())));
                split("target", Axis::Column, 0.6, target::view(session, Panel::Event, after), data)
            } else {
                (data, el("absence").children(move || session.replay.absence().unwrap_or_default())).into()
            }
        })
    };
    let topic = move || Some(Topic::Event(call.get()?.eid?));
    let heading = (call.view(move |call| heading(session, &call)), notes::controls(session, topic));
    (el("call-heading").children(heading), body).into()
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
        let is_open = session.setting("event.callstack", false);
        let toggle = move |event: MouseEvent| {
            event.prevent_default();
            is_open.set(!is_open.get());
        };
        let summary = tags::summary().on(on::click, toggle).children("Callstack");
        View::from(tags::details().bool_attr("open", move || is_open.get()).children((summary, frames)))
    });
    el("heading").children((title, details, callstack, notices.map(notice).collect::<Vec<_>>())).into()
}
