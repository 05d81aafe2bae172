//! Gathers a texture's images, and has the decoders' worker make a file of them.

use rdc_core::Progress;
use rdc_protocol::Subresource;
use rdc_session::queries::{
    saving::{PlanTexture, TexturePlan},
    textures::{Convert, Draw, Pixels, Stored},
};
use rdc_views::texture::file::{Options, Range, from_replay, index_of};

use super::{ShownTexture, full_name, save};
use crate::{
    jobs::{
        self,
        files::{HeldImage, WritePng, WriteTexture, Written},
        textures::{Decompress, EncodePng},
    },
    prelude::*,
    sidecar::Image,
};

const NOT_HELD: &str = "the capture does not hold its contents";

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Png,
    /// A PNG of the viewer's picture.
    Shown,
    Whole(Options),
}

/// Downloads the file, and gives what the user should know of it.
pub(super) async fn write(
    session: Session,
    shown: ShownTexture,
    kind: Kind,
    progress: Signal<Option<Progress>>,
) -> Result<Vec<String>> {
    let ShownTexture { of, eid, is_replayed, display, .. } = shown;
    let plan = session.ask(PlanTexture { id: of.resource, aspect: of.aspect, eid, can_replay: is_replayed }).await?;
    if !plan.has_contents {
        return Err(NOT_HELD.into());
    }
    match kind {
        Kind::Png => {
            let pixels = read_shown(session, &plan, shown).await?;
            let image = HeldImage::new(of, &pixels.surface())?;
            // Depth and stencil seldom span their stored range.
            let range = match display.range {
                _ if pixels.format.has_colour() => Range::Stored,
                Some(ends) => Range::Between(ends),
                None => Range::Fit,
            };
            Ok(hand_over(session, jobs::run(WritePng { plan, image, range }).await?, "png"))
        }
        Kind::Shown => {
            let pixels = jobs::run(Decompress(read_shown(session, &plan, shown).await?)).await?;
            let png = jobs::run(EncodePng(session.ask(Draw { pixels, display }).await?)).await?;
            save(session, plan.image_name(of).part("shown"), "png", &png);
            Ok(Vec::new())
        }
        Kind::Whole(options) => {
            let images = read_all(session, &plan, progress).await?;
            let note = plan.note();
            let written = jobs::run(WriteTexture { plan, options, images }).await?;
            Ok(note.into_iter().chain(hand_over(session, written, options.container.extension())).collect())
        }
    }
}

fn hand_over(session: Session, Written { file, name, notes }: Written, extension: &str) -> Vec<String> {
    download_blob(&full_name(session, name, extension), &file.0);
    notes
}

async fn read_all(session: Session, plan: &TexturePlan, progress: Signal<Option<Progress>>) -> Result<Vec<HeldImage>> {
    plan.whole.check_size()?;
    let reads: Vec<_> = plan.whole.reads().collect();
    let total = reads.len() as u64;
    let mut images = Vec::new();
    for (done, of) in (1..).zip(reads) {
        if let Some(pixels) = read(session, plan, of).await? {
            images.push(HeldImage::new(of, &pixels.surface())?);
        }
        progress.set((done < total).then_some(Progress { done, total }));
    }
    Ok(images)
}

/// Video comes in the colours that the viewer gives it.
async fn read_shown(session: Session, plan: &TexturePlan, shown: ShownTexture) -> Result<Pixels> {
    let pixels = read(session, plan, shown.of).await?.ok_or(NOT_HELD)?;
    match plan.whole.texture.ycbcr.zip(shown.conversion) {
        Some((ycbcr, conversion)) => session.ask(Convert { pixels, ycbcr, conversion }).await,
        None => Ok(pixels),
    }
}

/// `None` if the capture does not hold the image.
async fn read(session: Session, plan: &TexturePlan, of: Subresource) -> Result<Option<Pixels>> {
    let texture = &plan.whole.texture;
    if !plan.whole.is_replayed {
        return session.ask(Stored { id: texture.id, image: index_of(of), eid: plan.eid }).await;
    }
    let Image { texels, bytes } = session.replay.texture(plan.eid, of, |_, _| ()).await?;
    Ok(Some(from_replay(texture, texels, bytes)?.into()))
}
