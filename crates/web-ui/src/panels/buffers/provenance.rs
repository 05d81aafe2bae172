//! Where the bytes behind a table, a wireframe or a saved file come from.

use rdc_views::mesh::Provenance;

use crate::prelude::*;

/// Says where bytes come from, unless the capture simply holds them.
pub fn provenance_notice(session: Session, provenance: &Provenance) -> View {
    let advice = provenance.stale_since.and_then(|_| session.replay.absence()).unwrap_or_default();
    match provenance.caveat() {
        Some(caveat) => notice(format!("{caveat} {advice}")),
        None if provenance.is_replayed => {
            let device = untrack(|| session.replay.ready_device()).map(|device| format!(" on {}", device.name));
            let origin = format!("Read from the replay{}.", device.unwrap_or_default());
            tags::p().class("origin muted").children(origin).into()
        }
        None => View::new(),
    }
}

/// What has to be said of the file that a panel last saved.
#[derive(Clone, Copy)]
pub struct Remarks {
    session: Session,
    text: Signal<Option<String>>,
}

impl Remarks {
    pub fn new(session: Session) -> Self {
        Self { session, text: create_signal(None) }
    }

    /// If the panel has gone meanwhile, they are said under the top bar.
    pub fn set(self, file_name: &str, notes: &[String]) {
        let text = (!notes.is_empty()).then(|| format!("Saved {file_name}. {}", text::printable(&notes.join(" "))));
        match text {
            _ if self.text.is_alive() => self.text.set(text),
            Some(text) => self.session.app.report(text.into()),
            None => {}
        }
    }

    pub fn view(self) -> View {
        let message = move |text| el("message").children((notice(text), dismiss_button(move || self.text.set(None))));
        View::from_dynamic(move || self.text.get_clone().map(|text| View::from(message(text))))
    }
}
