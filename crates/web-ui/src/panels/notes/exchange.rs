//! Notes on their way into a file, and out of one.

use rdc_session::queries::notes::Locate;
use rdc_views::notes::{self, Error, Notebook, Read};
use web_sys::File;

use super::{Notes, book::Book};
use crate::{
    app::{App, file_button},
    panels::share::Offer,
    prelude::*,
    saving::{self, FileName},
    worker::read_file,
};

pub fn export(notes: Notes, extension: &str, write: impl FnOnce(&Notebook) -> String) {
    let mut notebook = notes.book.notebook.get_clone_untracked();
    // The name of an archive's member has its folders.
    notebook.capture_name = notes.session.name.get_clone_untracked().rsplit(['/', '\\']).next().map(String::from);
    saving::save(notes.session, FileName::new().part("notes"), extension, write(&notebook).as_bytes());
}

pub async fn export_markdown(notes: Notes) -> Result<()> {
    let subjects = notes.book.notebook.with_untracked(|notebook| notebook.notes().keys().copied().collect());
    let located = notes.session.worker().ask(Locate { subjects }).await?;
    export(notes, "md", |notebook| notebook.markdown(&located));
    Ok(())
}

pub async fn import_file(app: App, file: File) -> Result<()> {
    // One byte more shows that the file is too large.
    let text = read_file(&file, 0, notes::MOST_BYTES + 1).await?;
    import(app, Notebook::read(&text), &file.name());
    Ok(())
}

/// Imports the notes in a dropped file or in pasted text, and returns whether it has any.
pub fn receive(app: App, offer: &Offer) -> bool {
    let read = Notebook::read(&offer.text);
    let has_notes = !matches!(read, Err(Error::NotNotes));
    if has_notes {
        import(app, read, offer.file.as_deref().unwrap_or("The pasted text"));
    }
    has_notes
}

/// Notes go to their own capture's book, whether or not that capture is open.
fn import(app: App, read: std::result::Result<Read, Error>, source: &str) {
    let Read { notebook, shortfall, .. } = match read {
        Ok(read) => read,
        Err(cause) => return app.fail(format!("{source}: {cause}").into()),
    };
    let book = Book::of(app, &notebook.capture);
    let outcome = format!("{source}: {}.", book.merge(&notebook));
    let shortfall = shortfall.map(|shortfall| format!(" {shortfall}.")).unwrap_or_default();
    let refusal = book.refusal.get_clone_untracked().map(|Failure(cause)| format!(" They are not saved: {cause}."));
    let outcome = outcome + &shortfall + &refusal.unwrap_or_default();
    let name = text::printable(notebook.capture_name.as_ref().unwrap_or(&notebook.capture));
    let Some(session) = untrack(|| app.session()) else {
        let request = format!("They are on {name}, and will show when you open it.");
        return app.cover(move || imported(app, outcome.clone(), request.clone()));
    };
    let message = match session.fingerprint.with_untracked(|open| *open == notebook.capture) {
        true => outcome,
        false => format!("{outcome} They are on another capture, {name}, and will show when you open that."),
    };
    Notes::of(session).message.set(Some(message));
    app.uncover();
}

fn imported(app: App, outcome: String, request: String) -> View {
    let open = file_button("Open the capture…", move |file| app.open(file)).class("button primary");
    let actions = el("actions").children((open, button("Close", move || app.uncover())));
    let words = tags::p().attr("role", "status").children(format!("{outcome} {request}"));
    tags::main().class("welcome").children((tags::h2().children("Notes imported"), words, actions)).into()
}
