//! The lines under the top bar that tell of notes: what is not saved, what cannot be read, and what can be undone.

use rdc_views::notes::Notebook;

use super::{Notes, exchange};
use crate::{
    prelude::*,
    saving::{self, FileName},
};

pub fn view(notes: Notes) -> View {
    let message = move || {
        let words = notes.message.get_clone()?;
        Some(line("status", words, dismiss_button(move || notes.message.set(None))))
    };
    (move || unsaved(notes), unreadable(notes), move || deleted(notes), message).into()
}

fn line(role: &'static str, words: String, actions: impl Into<View>) -> View {
    el("notice note-banner").attr("role", role).children((txt("grow", words), actions.into())).into()
}

fn unsaved(notes: Notes) -> Option<View> {
    let Failure(cause) = notes.book.refusal.get_clone()?;
    let words = format!("Your latest notes are not saved, and will go with this tab: {cause}.");
    let export = button("Export", move || exchange::export(notes, "json", Notebook::json));
    Some(line("alert", words, (export, button("Try again", move || notes.book.save([])))))
}

fn unreadable(notes: Notes) -> View {
    let Notes { session, book, .. } = notes;
    let is_dismissed = create_signal(false);
    let download = move || {
        let values: Vec<_> = book.unreadable.get_clone().into_iter().map(|it| it.value).collect();
        saving::save(session, FileName::new().part("unread notes"), "txt", values.join("\n").as_bytes());
    };
    // Nothing is lost: what leaves the browser is in the file.
    let remove = move || {
        download();
        book.discard_unreadable().unwrap_or_else(|cause| session.app.report(cause));
    };
    View::from_dynamic(move || {
        let all = book.unreadable.get_clone();
        let first = all.first().filter(|_| !is_dismissed.get())?;
        let words =
            format!("{} of the stored notes cannot be read, and will be left alone: {}.", all.len(), first.cause);
        let actions = (button("Move to a file", remove), dismiss_button(move || is_dismissed.set(true)));
        Some(line("alert", words, actions))
    })
}

fn deleted(notes: Notes) -> Option<View> {
    let words = match notes.deleted.with(Vec::len) {
        0 => return None,
        1 => "A note was deleted.".into(),
        count => format!("{count} notes were deleted."),
    };
    let dismiss = dismiss_button(move || notes.deleted.set(Vec::new()));
    Some(line("status", words, (button("Undo", move || notes.undo()), dismiss)))
}
