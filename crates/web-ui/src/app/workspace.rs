//! The screen of an open capture: the top bar, the frame's list and the panels.

use super::{messages, panes, top_bar};
use crate::{
    later::{self, Later},
    navigator,
    prelude::*,
};

/// Marks a session whose later parts have been started.
#[derive(Clone)]
struct Started;

pub fn view(session: Session) -> View {
    document().set_title(&format!("{} – rdscope", session.name.get_clone()));
    // The address is this capture's from now on, so it asks for no other.
    session.app.awaited.set_silent(None);
    session.hold_address();
    session.shared(|| {
        session.spawn(async move { Later::fetch().await.into_iter().for_each(|later| (later.opened)(session)) });
        Started
    });
    let body = fixed_split("main", Axis::Row, 0.3, navigator::view(session), panes::view(session));
    let banners = (messages::problem(session.app), later::extra(move |later| (later.banners)(session)));
    (top_bar::view(session), banners, tags::main().class("workspace").children(body)).into()
}
