//! All that touched one pixel, and the way from it back to the geometry that made it.

use rdc_protocol::explain::Spot;

use crate::{panels::textures, prelude::*, session::Beside};

fn spot_of(session: Session) -> Signal<Option<Spot>> {
    session.setting("history.spot", None)
}

/// Shows a pixel's history, beside its picture with the pixel pinned. Back returns.
pub fn open(session: Session, spot: Spot) {
    let [x, y] = spot.pixel;
    session.go(|place| {
        spot_of(session).set(Some(spot));
        ImageView::pin_of(session).set(Some(Pixel { x, y }));
        textures::hold_image(session, spot.image);
        place.select(spot.eid);
        place.panel = Panel::Textures;
        place.beside = Beside::Panel(Panel::History);
    });
}

pub fn view(_: Session) -> View {
    empty("Right-click a pixel in a picture to see its history.")
}
