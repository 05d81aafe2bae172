//! The line under the top bar that says that the frame is edited.

use super::{Edits, entries};
use crate::prelude::*;

/// So many edits are spelt out.
const SPELT_OUT: usize = 8;

pub fn view(session: Session) -> View {
    let edits = Edits::of(session);
    let is_empty = create_selector(move || edits.entries().is_empty());
    let bar = el("edit-bar")
        .attr("role", "region")
        .attr("aria-label", "Edits in use")
        .flag("aria-busy", move || edits.applier.is_busy.get())
        .flag("data-paused", move || edits.is_paused.get())
        .bool_attr("hidden", move || is_empty.get())
        .children(move || (!is_empty.get()).then(|| untrack(|| parts(edits))));
    (bar, edits.storage.view(), move || trouble(edits), move || message(edits)).into()
}

fn parts(edits: Edits) -> View {
    let Edits { session, applier, .. } = edits;
    let show_panel = move || session.go_to(Panel::Edits, |_| ());
    let title = move || {
        let count = text::counted(edits.entries().len() as u64, "edit", "edits");
        match (edits.is_paused.get(), session.replay.absence()) {
            (true, _) => format!("{count}, all off"),
            (false, Some(_)) => format!("{count}, waiting for a replay"),
            (false, None) => count,
        }
    };
    let rejected = move || {
        let count = edits.entries().iter().filter(|entry| applier.rejection(entry).is_some()).count();
        (count > 0).then(|| View::from(link(format!("{count} rejected"), show_panel).class("badge bad")))
    };
    let latest = create_selector(move || Vec::from_iter(edits.entries().iter().rev().take(SPELT_OUT).map(|it| it.id)));
    let chip = move |id| untrack(|| entries::switch(edits, id));
    let chips = move || latest.get_clone().into_iter().map(chip).collect::<Vec<_>>();
    let pause = button("All off", move || edits.is_paused.set(!edits.is_paused.get()))
        .attr("data-key", "a")
        .title("Show the frame as it was captured, or with its edits again (a)")
        .flag("aria-pressed", move || edits.is_paused.get());
    let undo =
        button("Undo", move || edits.undo()).attr("data-key", "z").title("Undo the last change to the edits (z)");

    (
        link(title, show_panel).class("count"),
        rejected,
        el("chips grow").children(chips),
        pause,
        undo.disabled(move || !edits.can_undo()),
        button("Compare", show_panel).title("Compare pictures and GPU times with the original's"),
    )
        .into()
}

fn trouble(edits: Edits) -> Option<View> {
    let Failure(cause) = edits.applier.trouble.get_clone()?;
    Some(failure(&format!("replay fails with these edits: {cause}. Undo the last one, or turn them off.").into()))
}

fn message(edits: Edits) -> Option<View> {
    let parts = (txt("grow", edits.message.get_clone()?), dismiss_button(move || edits.message.set(None)));
    Some(el("notice note-banner").attr("role", "status").children(parts).into())
}
