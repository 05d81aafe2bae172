//! Sharing: the panel that makes a link, and the screen that shows one.

mod making;
mod offers;
mod received;
mod summary;

pub use offers::{Offer, offer_address, offer_file, offer_text};
pub use received::{mismatch as banner, opened, receive};

use self::making::Choices;
use crate::prelude::*;

pub fn view(session: Session) -> View {
    making::view(session)
}

/// What sharing puts in the page's top bar.
pub fn toolbar(session: Session) -> View {
    // From now on it follows the panel in front.
    Choices::of(session);
    let share = button("Share", move || session.go(|place| place.panel = Panel::Share));
    let share = share.class("share-button").title("Make a link that carries this capture's summary");
    share.into()
}
