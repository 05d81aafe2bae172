//! A link whose capture is open: its note and its measurements stay at hand, also after a reload.

use rdc_views::share::{self, Form, Summary};

use super::{received, summary};
use crate::{panels::notes, prelude::*};

/// The tab keeps the last link that led into a capture.
const STORED_AS: &str = "rdscope.received";

#[derive(Clone, Copy)]
pub(super) struct Received {
    pub summary: Signal<Option<Rc<Summary>>>,
    /// A link that is awaited, and is of another capture.
    pub mismatch: Signal<Option<Rc<Summary>>>,
}

impl Received {
    pub fn of(session: Session) -> Self {
        session.shared(|| Self { summary: create_signal(None), mismatch: create_signal(None) })
    }
}

pub(super) fn shows_received(session: Session) -> Signal<bool> {
    session.setting("share.received", false)
}

fn is_note_dismissed(session: Session) -> Signal<bool> {
    session.setting("share.dismissed", false)
}

pub(super) fn hold(session: Session, summary: Rc<Summary>) -> Result<()> {
    let (link, _) = summary.link(&"http://localhost/".parse()?, Form::Long);
    Received::of(session).summary.set(Some(summary));
    is_note_dismissed(session).set(false);
    // A tab that keeps nothing only needs the link again after a reload.
    if let Ok(Some(storage)) = window().session_storage() {
        // If this link does not fit, the last one must not stand in for it.
        _ = storage.remove_item(STORED_AS);
        _ = storage.set_item(STORED_AS, &link);
    }
    Ok(())
}

pub(super) fn recall(session: Session) {
    let link = window().session_storage().ok().flatten().and_then(|storage| storage.get_item(STORED_AS).ok()?);
    let summary = link.and_then(|link| share::open(&link).ok());
    let own = summary.filter(|summary| session.fingerprint.with_untracked(|own| *own == summary.fingerprint));
    Received::of(session).summary.set(own.map(Rc::new));
}

/// The link's note, or the warning that this is not its capture.
pub fn banner(session: Session) -> View {
    let (received, is_dismissed) = (Received::of(session), is_note_dismissed(session));
    let warning = move || received.mismatch.get_clone().map(|summary| received::warning(session, summary));
    let note = move || {
        let summary = received.summary.get_clone().filter(|_| !is_dismissed.get())?;
        let note = summary.note().map(str::to_owned);
        let measured = summary.measured_on.as_ref().map(|device| {
            let show = move || session.go_to(Panel::Share, |_| shows_received(session).set(true));
            View::from(link(format!("Its measurements, from {}", text::printable(device)), show))
        });
        if note.is_none() && measured.is_none() {
            return None;
        }
        let own = summary.clone();
        let back = link("Its view", move || session.attempt(received::restore(session, own.clone())));
        let keep = summary.note().map(|_| keep_link(session, summary.clone(), is_dismissed));
        let words = txt("grow note", note.map(|note| summary::note_text(&note)).unwrap_or_default());
        let parts = (txt("muted", "From the link"), words, back, measured, keep);
        Some(View::from(el("link-note").children((parts, dismiss_button(move || is_dismissed.set(true))))))
    };
    (warning, note).into()
}

/// Puts the note among the reader's own, on the event that it came with.
fn keep_link(session: Session, summary: Rc<Summary>, is_dismissed: Signal<bool>) -> View {
    let keep = move || {
        let summary = summary.clone();
        session.attempt(async move {
            let restored = received::restore(session, summary.clone()).await;
            notes::keep(session, summary.note().unwrap_or_default().into());
            is_dismissed.set(true);
            restored
        });
    };
    link("Keep the note", keep).into()
}

/// The measurements of the link that was opened, if it has any. It is tracked.
pub fn measurements(session: Session) -> Option<View> {
    let summary = Received::of(session).summary.get_clone()?;
    let device = printable(summary.measured_on.as_ref()?);
    let origin = notice(format!("These measurements came with the link. They are from {device}."));
    Some((origin, untrack(|| summary::measurements(summary, Some(session)))).into())
}
