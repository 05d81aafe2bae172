//! Gets an image from the capture or from replay.

use rdc_core::contents::Texture;
use rdc_protocol::{Aspect, Subresource};
use rdc_session::queries::textures::{History, Pixels, Stored};
use rdc_views::texture::file::{from_replay, index_of};

use crate::{
    jobs::{self, textures::Decompress},
    prelude::*,
    sidecar::Image,
};

/// When a picture is from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum When {
    /// As the capture holds it at the frame's start, with the uploads up to an event.
    Stored(Eid),
    /// From replay.
    After(Eid),
}

impl When {
    pub const START: Self = Self::Stored(0);

    pub fn eid(self) -> Eid {
        let (Self::Stored(eid) | Self::After(eid)) = self;
        eid
    }

    pub fn is_replayed(self) -> bool {
        matches!(self, Self::After(_))
    }

    /// Whether the texture has been written since.
    pub fn is_outdated_by(self, history: History) -> bool {
        matches!(self, Self::Stored(eid) if history.last_write.is_some_and(|write| write.eid > eid))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Wanted {
    pub when: When,
    pub of: Subresource,
}

pub fn of_replay(texture: &Texture, Image { texels, bytes }: Image) -> Result<Pixels> {
    Ok(from_replay(texture, texels, bytes)?.into())
}

/// Decompressed. `replayed` is the request for an image from replay. `None` if the capture does not hold it.
pub fn fetch(
    session: Session,
    texture: Texture,
    Wanted { when, of }: Wanted,
    replayed: Option<impl Future<Output = Result<Image>> + 'static>,
) -> impl Future<Output = Result<Option<Pixels>>> + 'static {
    let stored = session.ask(Stored { id: of.resource, image: index_of(of), eid: when.eid() });
    async move {
        let pixels = match replayed {
            Some(image) => Some(of_replay(&texture, image.await?)?),
            // A window's depth and stencil are never stored.
            None => stored.await?.filter(|pixels| of.aspect == Aspect::Colour || !pixels.format.has_colour()),
        };
        match pixels {
            Some(pixels) if pixels.format.is_compressed() => jobs::run(Decompress(pixels)).await.map(Some),
            plain => Ok(plain),
        }
    }
}
