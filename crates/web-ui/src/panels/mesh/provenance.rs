//! Where the bytes behind a table or a wireframe come from.

use rdc_views::mesh::Provenance;

use crate::prelude::*;

/// Says where bytes come from, unless the capture simply holds them.
pub fn provenance_notice(session: Session, provenance: &Provenance) -> View {
    let advice = provenance.stale_since.and_then(|_| session.replay.absence()).unwrap_or_default();
    match provenance.caveat() {
        Some(caveat) => notice(format!("{caveat} {advice}")),
        None if provenance.is_replayed => tags::p().class("origin muted").children("Read from the replay.").into(),
        None => View::new(),
    }
}
