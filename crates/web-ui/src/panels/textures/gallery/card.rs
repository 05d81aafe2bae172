//! One texture in a gallery.

use rdc_session::queries::textures::Card;
use rdc_views::inventory;
use sycamore::web::tags::HtmlDiv;

use crate::{
    panels::textures::{ImageChoice, Textures, When, pixels::Wanted, thumbnails::Thumbnail},
    prelude::*,
};

/// Twice what is shown, for dense screens.
const SIDE: u32 = 192;

pub fn view(panel: Textures, card: &Card) -> HtmlDiv {
    let Card { name, texture, .. } = card;
    let detail = card.slot.clone().unwrap_or_else(|| format!("{} × {}", texture.width, texture.height));
    let side = if card.is_output { "Output" } else { "Input" };
    let role = card.slot.as_ref().map(|slot| format!("\n{side}: {slot}")).unwrap_or_default();
    el("card")
        .attr("role", "option")
        .attr("data-side", card.slot.as_ref().map(|_| side))
        .title(format!("{name}{role}\n{}\n{}", inventory::shape(texture), inventory::format_name(texture)))
        .children((thumbnail(panel, card), txt("name", name.clone()), txt("muted", detail)))
}

/// Replay draws only those of the event: all the textures would keep it from the viewer.
fn thumbnail(panel: Textures, card: &Card) -> View {
    let mut of = ImageChoice::image_of(card);
    let followed = card.slot.is_some().then(|| panel.follow(move || Some(of)));
    if followed.is_none() {
        let is_enough = |&mip: &u32| card.texture.size(mip)[..2].iter().any(|&side| side >= 2 * SIDE);
        of.mip = (0..card.texture.mips).rfind(is_enough).unwrap_or(0);
    }
    let made = load(move || {
        let when = followed.map_or(Some(When::START), |(_, when)| when.get());
        let thumbnail = |when| Thumbnail { wanted: Wanted { when, of }, side: SIDE, is_target: false };
        let making = when.map(|when| (when, thumbnail(when).picture(panel.session)));
        async move {
            let Some((when, picture)) = making else { return std::future::pending().await };
            Ok((when, picture.await?))
        }
    });
    let is_outdated = move |when: When| {
        let history = followed.and_then(|(history, _)| *history.get()?);
        history.is_some_and(|history| when.is_outdated_by(history))
    };
    let words = move || -> Option<View> {
        let label = match made.outcome.get_clone()?.as_deref() {
            Err(Failure(cause)) => txt("bad", "Failed").title(cause.clone()),
            Ok((_, None)) => txt("muted", "Not stored"),
            Ok((when, _)) if is_outdated(*when) => txt("badge warn", "out of date"),
            Ok((When::START, _)) => txt("badge", "start"),
            Ok((when, _)) => txt("badge", format!("after {}", when.eid())),
        };
        Some(label.into())
    };
    let canvas = picture_canvas(move || made.get()?.1.clone()).css(move || {
        let shape = made.get().and_then(|made| made.1.as_ref().map(|it| f64::from(it.width) / f64::from(it.height)));
        format!("--shape: {}", shape.unwrap_or(1.0))
    });
    el("thumbnail").flag("aria-busy", move || made.is_busy.get()).children((canvas, words)).into()
}
