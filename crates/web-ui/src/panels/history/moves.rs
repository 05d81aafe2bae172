//! The ways into a history, and out of it. Each keeps the picture and its pin in step.

use rdc_protocol::{
    Subresource,
    explain::{Invocation, Spot, Touch, TouchKind},
};

use super::Choices;
use crate::{
    panels::{debugger, mesh, textures},
    prelude::*,
    session::Beside,
};

/// Shows a pixel's history, beside its picture with the pixel pinned. Back returns.
pub fn open(session: Session, spot: Spot) {
    let is_arranged = untrack(|| session.shows(Panel::Textures) && session.shows(Panel::History));
    let choices = Choices::of(session);
    session.go(|place| {
        choices.start_at(spot);
        pin(session, spot);
        textures::hold_image(session, spot.image);
        place.select(spot.eid);
        if !is_arranged {
            place.panel = Panel::Textures;
            place.beside = Beside::Panel(Panel::History);
        }
    });
}

/// Shows the history of a pixel of the picture in `panel`, which stays where it is.
pub fn open_beside(session: Session, spot: Spot, panel: Panel) {
    // The overview would give way as soon as a row is selected.
    if panel == Panel::Overview {
        return open(session, spot);
    }
    let choices = Choices::of(session);
    session.go(|place| {
        choices.start_at(spot);
        pin(session, spot);
        if place.panel == panel {
            place.beside = Beside::Panel(Panel::History);
        } else {
            place.panel = Panel::History;
        }
    });
}

/// Takes a history that is in sight along to another mip, layer, sample or aspect of its texture.
pub fn follow_image(session: Session, image: Subresource) {
    let choices = Choices::of(session);
    let is_of_texture = |spot: &Spot| spot.image.resource == image.resource && spot.image != image;
    let Some(spot) = choices.spot.get().filter(is_of_texture).filter(|_| session.shows(Panel::History)) else { return };
    let scale = (f64::from(spot.image.mip) - f64::from(image.mip)).exp2();
    let spot = Spot { image, pixel: spot.pixel.map(|place| (f64::from(place) * scale) as u32), ..spot };
    batch(|| {
        choices.start_at(spot);
        pin(session, spot);
    });
}

/// Selects a spot's event and shows its pixel, as part of a move. The history stays as it is.
pub(super) fn visit(session: Session, spot: Spot, place: &mut Place) {
    let is_elsewhere = Choices::of(session).spot.get().is_some_and(|own| own.image != spot.image);
    if is_elsewhere || session.resource_in(Panel::Textures).get().is_some() {
        textures::hold_image(session, spot.image);
    }
    pin(session, spot);
    place.select(spot.eid);
}

fn pin(session: Session, Spot { pixel: [x, y], .. }: Spot) {
    ImageView::pin_of(session).set(Some(Pixel { x, y }));
}

/// The buttons that lead on from a touch of a spot. Only a fragment has any.
pub(super) fn fragment_buttons(session: Session, spot: Spot, touch: &Touch) -> View {
    let &Touch { eid, kind: TouchKind::Fragment, primitive, instance, .. } = touch else { return View::new() };
    let (layer, sample) = (Some(spot.image.layer), touch.samples.first().copied());
    let invocation = Invocation::Fragment { pixel: spot.pixel, layer, sample, primitive, instance };
    let debug = button("Debug the fragment", move || debugger::open(session, eid, invocation));
    let debug = match touch.output {
        Some(_) => debug.title("Show the values of each line of its shader"),
        None => debug.title("It was rejected before its shader ran").disabled(true),
    };
    let show = move || {
        session.go_to(Panel::Mesh, |place| {
            visit(session, Spot { eid, ..spot }, place);
            mesh::pick_primitive(session, eid, instance.unwrap_or(0), primitive.unwrap_or(0));
        });
    };
    (button("Show the primitive", show).title("Pick it in the Mesh panel"), debug).into()
}
