//! Each edit of the list, with what it does or why it was rejected.

use rdc_protocol::edits::{Change, Diagnostic, Effect};
use rdc_views::edits::describe;
use wasm_bindgen::JsValue;

use super::{Edits, forms, list::Entry};
use crate::{panels::shaders, prelude::*};

/// So many of a compiler's messages are listed.
const LISTED: usize = 20;

pub fn view(edits: Edits) -> View {
    let ids = create_selector(move || edits.entries().iter().map(|entry| entry.id).collect::<Vec<_>>());
    let row = move |id| row(edits, id);
    tags::ul().class("entries").children(view! { Keyed(list = ids, view = row, key = |id| *id) }).into()
}

/// An edit's description, with the checkbox that turns it off.
pub fn switch(edits: Edits, id: u32) -> View {
    let entry = create_selector(move || edits.entry(id));
    let words = move || entry.get_clone().map(|entry| printable(&describe(&entry.change))).unwrap_or_default();
    let is_on = move || JsValue::from(entry.get_clone().is_some_and(|entry| !entry.is_off));
    let checkbox = tags::input().r#type("checkbox").prop("checked", is_on).on(on::change, move |_| edits.toggle(id));
    tags::label()
        .class("switch")
        .title(words)
        .flag("data-rejected", move || entry.get_clone().is_some_and(|it| edits.applier.rejection(&it).is_some()))
        .children((checkbox, tags::span().children(words)))
        .into()
}

fn row(edits: Edits, id: u32) -> View {
    let is_open = create_signal(false);
    let change = move || match edits.entry(id).as_ref().map(|entry| &*entry.change) {
        Some(&Change::Shader { shader, stage, .. }) => shaders::show_editor(edits.session, shader, stage),
        _ => is_open.set(!is_open.get()),
    };
    let head = el("head").children((
        switch(edits, id),
        button("Change", change).flag("aria-pressed", move || is_open.get()),
        button("✕", move || edits.remove(id)).class("quiet").attr("aria-label", "Remove").title("Remove"),
    ));
    let form = move || is_open.get().then(|| untrack(|| forms::view(edits, id)));
    tags::li().children((head, form, move || edits.entry(id).map(|entry| outcome(edits, &entry)))).into()
}

/// What became of an edit. It is tracked.
pub fn outcome(edits: Edits, entry: &Entry) -> View {
    let effect = edits.applier.effect(entry.id);
    let body: View = match (edits.applier.rejection(entry), effect) {
        (Some(rejection), earlier) => {
            let stand_in = earlier.map(|_| View::from(el("muted").children("Its last good version is in use.")));
            (failure(&rejection.message.into()), diagnostics(&rejection.diagnostics), stand_in).into()
        }
        (None, Some(effect)) => (reach(edits.session, &effect), diagnostics(&effect.remarks)).into(),
        (None, None) if entry.is_off || edits.is_paused.get() => txt("muted", "It is turned off.").into(),
        (None, None) => txt("muted", edits.session.replay.absence().unwrap_or("Applying…".into())).into(),
    };
    el("outcome").children(body).into()
}

fn reach(session: Session, Effect { events, .. }: &Effect) -> View {
    let Some(first) = events.first() else { return txt("warn", "It changes no draw or dispatch.").into() };
    let words = match events.count() {
        1 => "It changes ".into(),
        count => format!("It changes {} events, from ", text::count(count)),
    };
    tags::span().class("muted").children((words, event_link(session, first, format!("event {first}")), ".")).into()
}

fn diagnostics(all: &[Diagnostic]) -> View {
    let line = |Diagnostic { line, is_error, text }: &Diagnostic| -> View {
        let place = line.map(|line| format!("Line {line}: ")).unwrap_or_default();
        el(if *is_error { "mono bad" } else { "mono warn" }).children(place + &printable(text)).into()
    };
    let more =
        (all.len() > LISTED).then(|| View::from(el("muted").children(format!("And {} more", all.len() - LISTED))));
    (all.iter().take(LISTED).map(line).collect::<Vec<_>>(), more).into()
}
