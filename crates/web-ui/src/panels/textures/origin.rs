//! The line that says when a picture is from, and whether that is how the selected event leaves it.

use rdc_core::state::Use;
use rdc_session::queries::textures::History;

use super::{Textures, Viewer, When};
use crate::prelude::*;

pub fn view(panel: Textures, history: Loaded<Option<History>>, viewer: Viewer) -> View {
    let Textures { session, prefers_start, .. } = panel;
    let known_history = move || *history.get()?;
    // While a picture is on its way, the line keeps to the one on show.
    let known = create_signal(None);
    create_effect(move || {
        if !history.is_busy.get() && !viewer.is_busy() {
            known.set(viewer.fetched().map(|fetched| Known {
                when: fetched.wanted.when,
                history: known_history(),
                eid: panel.eid.get_untracked(),
            }));
        }
    });
    let is_stale = move || known.get().is_some_and(Known::is_stale);
    // In the line itself, the advice would wrap and so move the picture.
    let advice = move || session.replay.absence().filter(|_| is_stale()).unwrap_or_default();
    let line = tags::p().class("grow").title(advice).children(move || known.get().map(|known| known.words(session)));
    let previous = move || Some(previous_write(session, known_history()?.previous_write?));
    let has_choice = move || session.replay.absence().is_none() || known_history().is_some_and(|it| it.uploaded > 0);
    let start = button("Frame start", move || prefers_start.set(!prefers_start.get()))
        .title("Show textures as they are at the frame's start")
        .flag("aria-pressed", move || prefers_start.get())
        .bool_attr("hidden", move || !has_choice() && !prefers_start.get());
    let trouble = move || history.outcome.get_clone()?.err().map(|cause| failure(&cause));
    let bar = el("toolbar origin").flag("data-stale", is_stale).flag("aria-busy", move || history.is_busy.get());
    (bar.children((line, tags::span().class("if-roomy").children(previous), start)), trouble).into()
}

#[derive(Clone, Copy)]
struct Known {
    when: When,
    history: Option<History>,
    /// The event that `history` goes up to.
    eid: Eid,
}

impl Known {
    fn is_stale(self) -> bool {
        self.history.is_some_and(|history| self.when.is_outdated_by(history))
    }

    fn words(self, session: Session) -> View {
        let Self { when, eid, .. } = self;
        let lead = match when {
            When::START => "From the frame's start.".into(),
            When::Stored(upload) => format!("After the upload at event {upload}, from the capture."),
            When::After(eid) => format!("After event {eid}, from replay."),
        };
        let writer = |verb, write: Use| {
            let link = event_link(session, write.eid, format!("event {}", write.eid));
            View::from((verb, link, format!(" ({}).", write.role.name())))
        };
        let since = self.history.map(|history| match (when, history.last_write) {
            (_, Some(write)) if self.is_stale() => writer(" Out of date: written by ", write),
            (When::After(_), Some(write)) => writer(" Last written by ", write),
            (When::Stored(_), Some(_)) => format!(" No other call writes it up to event {eid}.").into(),
            (_, None) => format!(" No call writes it up to event {eid}.").into(),
        });
        (tags::strong().children(lead), since).into()
    }
}
