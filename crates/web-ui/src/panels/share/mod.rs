//! Sharing: the panel that makes a link, and what the reader of one sees.

mod held;
mod layout;
mod making;
mod offers;
mod received;
mod summary;

pub use held::{banner, measurements};
pub use layout::{Layout, is_evidence};
pub use making::link_with;
pub use offers::{Offer, offer_address, offer_file, offer_text};
pub use received::{opened, receive};

use crate::prelude::*;

pub fn view(session: Session) -> View {
    let shows_received = held::shows_received(session);
    let received = held::Received::of(session);
    View::from_dynamic(move || {
        let Some(summary) = received.summary.get_clone() else { return untrack(|| making::view(session)) };
        let sides = vec![(false, "Your link".into()), (true, "The link that you opened".into())];
        let body = move || match shows_received.get() {
            true => untrack(|| summary::view(summary.clone(), Some(session))),
            false => untrack(|| making::view(session)),
        };
        (el("toolbar").children(untrack(|| tabs(sides, shows_received))), body).into()
    })
}

/// What sharing puts in the page's top bar.
pub fn toolbar(session: Session) -> View {
    // From now on it follows the panels.
    Layout::of(session);
    let shows_received = held::shows_received(session);
    let share = button("Share", move || session.go_to(Panel::Share, |_| shows_received.set(false)));
    share.class("share-button").title("Make a link to this view, or save it as a finding").into()
}
