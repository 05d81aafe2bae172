//! Any buffer, as hex or as records.

mod chooser;
mod editor;
pub(super) mod provenance;
mod reading;
pub(super) mod rows;
mod saving;
mod viewer;

use rdc_session::queries::buffers::Describe;

use self::reading::{Choices, Entrance};
use crate::prelude::*;

pub fn view(session: Session) -> View {
    let chosen = session.resource_in(Panel::Buffers);
    let described = session.query(move || Describe { eid: session.eid.get(), buffer: chosen.get() });
    let choices = Choices::of(session);
    create_effect(on(described.outcome, move || {
        described.get().and_then(|it| (*it).clone()).inspect(|description| choices.settle_link(description));
    }));
    let reading = create_selector(move || Some(choices.reading(described.get()?.as_ref().as_ref()?)));

    let absence = create_selector(move || match described.outcome.get_clone() {
        None => Some(Ok("")),
        Some(Err(cause)) => Some(Err(cause)),
        Some(Ok(description)) => description.is_none().then_some(Ok("This event has no buffer bound. Choose any.")),
    });
    let viewer = move || match absence.get_clone() {
        Some(Ok(message)) => empty(message),
        Some(Err(cause)) => failure(&cause),
        None => untrack(|| viewer::view(session, reading)),
    };
    split("buffers", Axis::Row, 0.27, chooser::view(session, reading), described.marking(viewer))
}

/// Goes to a buffer's table, from byte `offset`. With an empty `layout`, it has the one that it is bound with there.
pub fn show(session: Session, buffer: ResourceId, layout: &str, offset: u64) {
    let choices = Choices::of(session);
    let entrance = Entrance::Link { buffer, layout: layout.into(), offset };
    session.go_to(Panel::Buffers, |_| choices.enter(buffer, Some(entrance)));
}
