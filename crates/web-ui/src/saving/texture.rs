//! The menu that saves the texture in a viewer.

use rdc_core::contents::ImageIndex;
use rdc_protocol::Subresource;
use rdc_session::queries::textures::{Describe, Draw, Pixels, Stored};
use rdc_views::texture::Display;

use super::{FileName, save};
use crate::{
    jobs::{
        self,
        textures::{Decompress, EncodePng},
    },
    prelude::*,
};

/// What a viewer has on show.
#[derive(Clone, Copy, PartialEq)]
pub struct ShownTexture {
    pub of: Subresource,
    /// The event after which it is shown. From the capture, it has the uploads up to there, and 0 is the frame's start.
    pub eid: Eid,
    /// It comes from replay, and not from the capture.
    pub is_replayed: bool,
    pub display: Display,
}

/// `shown` is tracked. The button is disabled while it gives nothing.
pub fn texture_button(session: Session, shown: impl Fn() -> Option<ShownTexture> + 'static) -> View {
    let shown = create_selector(shown);
    let items = move || {
        let item = |shown| MenuItem::new("PNG, as shown", move || session.attempt(save_shown(session, shown)));
        shown.get_untracked().map(item).into_iter().collect()
    };
    menu_if("Save", move || shown.get().is_some(), items)
}

async fn save_shown(session: Session, ShownTexture { of, eid, is_replayed, display }: ShownTexture) -> Result<()> {
    let card = session.ask(Describe { id: of.resource }).await?.ok_or("this is no texture")?;
    let pixels = if is_replayed {
        let (texels, bytes) = session.replay.texture(eid, Some(of)).await?;
        Pixels::replayed(texels, bytes).ok_or("replay gave a format that is not known")?
    } else {
        let image = ImageIndex { mip: of.mip, layer: of.layer, sample: of.sample.unwrap_or(0) };
        session.ask(Stored { id: of.resource, image, eid }).await?.ok_or("the capture does not hold this image")?
    };
    let pixels = jobs::run(Decompress(pixels)).await?;
    let png = jobs::run(EncodePng(session.ask(Draw { pixels, display }).await?)).await?;
    let name = FileName::new().resource(of.resource, &card.name).event(eid).image(&card.texture, of);
    save(session, name.part("shown"), "png", &png);
    Ok(())
}
