//! A finding: one HTML file with a note and the evidence on show, readable without the capture.

mod evidence;
mod page;
mod snapshot;

use rdc_session::queries::{identity::Identify, notes::Locate};
use rdc_views::notes::{LocatedEvent, Subject};

pub use self::evidence::stage;
use self::{evidence::Evidence, page::Finding};
use crate::{
    panels::share,
    prelude::*,
    saving::{self, FileName},
    sidecar::fetch_file,
    worker::read_file,
};

/// The text of the page's style sheet, once it has been fetched.
#[derive(Clone, Copy)]
struct StyleSheet(Signal<Option<Rc<str>>>);

/// Called once for each capture, when it has opened.
pub fn opened(session: Session) {
    // The page's host may be gone when a finding is saved. If it is gone now, saving says so.
    session.spawn(async move { _ = style_sheet(session).await });
}

/// Has the browser download the file.
pub async fn save(session: Session, note: String) -> Result<()> {
    let style_sheet = style_sheet(session).await?;
    let Some(exhibits) = Evidence::of(session).gather().await? else { return Ok(()) };
    let eid = session.eid.get_untracked();
    let event = describe_event(session, eid).await?;
    let link = share::link_with(session, note.clone()).await?;
    let finding = Finding { session, note, event, link, exhibits, style_sheet };
    saving::save(session, FileName::new().event(eid).part("finding"), "html", untrack(|| finding.html()).as_bytes());
    Ok(())
}

async fn style_sheet(session: Session) -> Result<Rc<str>> {
    let StyleSheet(kept) = session.app.store.shared(|| StyleSheet(create_signal(None)));
    if let Some(text) = kept.get_clone_untracked() {
        return Ok(text);
    }
    let file = fetch_file("style.css", "the page's style sheet").await?;
    let text: Rc<str> = String::from_utf8(read_file(&file, 0, file.size() as u64).await?)?.into();
    kept.set(Some(text.clone()));
    Ok(text)
}

/// A frame with no events has none to describe.
async fn describe_event(session: Session, eid: Eid) -> Result<Option<LocatedEvent>> {
    if eid == 0 {
        return Ok(None);
    }
    let subject = Subject::Event(session.worker().ask(Identify { eid }).await?);
    Ok(session.worker().ask(Locate { subjects: vec![subject] }).await?.pop().and_then(|located| located.event))
}
