//! Gets an image from the capture or from replay, and has it drawn off the page's thread.

use rdc_core::{contents::ImageIndex, format::Format};
use rdc_protocol::{Aspect, Subresource};
use rdc_views::texture::{Display, Surface};

use crate::{
    jobs::{self, textures::Decompress},
    prelude::*,
};

pub fn register(registry: &mut Registry) {
    registry.query::<Stored>().query::<Draw>().query::<Extremes>();
}

/// A [`Surface`] whose bytes travel in one piece.
#[derive(Clone, Serialize, Deserialize)]
pub struct Pixels {
    pub format: Format,
    pub width: u32,
    pub height: u32,
    pub is_bottom_up: bool,
    bytes: ByteBuf,
}

impl From<Surface<'_>> for Pixels {
    fn from(Surface { format, width, height, bytes, is_bottom_up }: Surface) -> Self {
        Self { format, width, height, is_bottom_up, bytes: bytes.into_owned().into() }
    }
}

impl Pixels {
    pub fn surface(&self) -> Surface<'_> {
        let Self { format, width, height, is_bottom_up, .. } = *self;
        Surface { format, width, height, is_bottom_up, bytes: self.bytes[..].into() }
    }
}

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
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Wanted {
    pub when: When,
    pub of: Subresource,
}

/// Decompressed. `None` if the capture does not hold it.
pub fn fetch(session: Session, Wanted { when, of }: Wanted) -> impl Future<Output = Result<Option<Pixels>>> + 'static {
    let index = ImageIndex { mip: of.mip, layer: of.layer, sample: of.sample.unwrap_or(0) };
    let (When::Stored(eid) | When::After(eid)) = when;
    let stored = session.ask(Stored(of.resource, index, eid));
    let replayed = if let When::After(eid) = when { Some(session.replay.texture(eid, Some(of))) } else { None };
    async move {
        let pixels = match replayed {
            Some(reply) => {
                let (texels, bytes) = reply.await?;
                let format = Format::from_vulkan(texels.format).ok_or("replay gave a format that is not known")?;
                let (width, height, is_bottom_up) = (texels.width, texels.height, texels.is_bottom_up);
                Some(Pixels { format, width, height, is_bottom_up, bytes: bytes.into() })
            }
            // A window's depth and stencil are never stored.
            None => stored.await?.filter(|pixels| of.aspect == Aspect::Colour || !pixels.format.has_colour()),
        };
        match pixels {
            Some(pixels) if pixels.format.is_compressed() => jobs::run(Decompress(pixels)).await.map(Some),
            plain => Ok(plain),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Stored(ResourceId, ImageIndex, Eid);

impl Query for Stored {
    type Answer = Option<Pixels>;

    fn answer(self, open: &Open) -> Result<Option<Pixels>> {
        let contents = open.contents();
        let texture = contents.texture(self.0).ok_or("there is no such texture")?;
        Ok(contents.image(open.capture, texture, self.1, self.2)?.map(|image| Surface::of(texture, image).into()))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Draw(pub Pixels, pub Display);

impl Query for Draw {
    type Answer = Picture;

    fn answer(self, _: &Open) -> Result<Picture> {
        let picture = self.0.surface().picture(&self.1)?;
        Ok(Picture { width: picture.width, height: picture.height, rgba: picture.rgba.into() })
    }
}

#[derive(Serialize, Deserialize)]
pub struct Extremes(pub Pixels, pub Display);

impl Query for Extremes {
    type Answer = Option<[f64; 2]>;

    fn answer(self, _: &Open) -> Result<Self::Answer> {
        Ok(self.0.surface().extremes(&self.1)?)
    }
}
