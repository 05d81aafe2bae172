//! Which textures there are, which of them an event uses, and their pixels.

mod develop;
mod history;
mod used;

use std::cmp::Reverse;

use rdc_core::{
    ResourceId,
    contents::{ImageIndex, Texture},
    format::Format,
    frame::Eid,
};
use rdc_protocol::Subresource;
use rdc_views::texture::{self, Display, Surface};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

pub use self::{
    develop::{Convert, Develop, Developed, Exposure, Look, Range, Video},
    history::{History, Writes},
    used::{ListTargets, ListUsed},
};
use crate::{Error, Query, Result, Session};

/// A texture in a list.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Card {
    pub name: String,
    pub texture: Texture,
    pub has_contents: bool,
    /// The image to show first.
    pub part: Subresource,
    /// How the event uses the texture.
    pub slot: Option<String>,
    /// The event draws into it, or can write it in another way.
    pub is_output: bool,
}

impl Card {
    /// `id` is a texture's, or a view's.
    fn of(session: &Session, id: ResourceId) -> Option<Self> {
        let contents = session.contents();
        let texture = contents.texture(contents.resolve(id))?;
        let view = contents.view(id).copied().unwrap_or_default();
        Some(Self {
            name: session.resources().name(texture.id).into(),
            texture: texture.clone(),
            has_contents: texture.has_contents(),
            part: Subresource {
                resource: texture.id,
                mip: view.first_mip,
                layer: view.first_layer,
                ..Default::default()
            },
            slot: None,
            is_output: false,
        })
    }

    /// For a texture that replay has, though the call that made it could not be read.
    fn unknown(session: &Session, id: ResourceId) -> Self {
        let mut texture = Texture::default();
        texture.id = id;
        let name = session.resources().name(id).into();
        let part = Subresource { resource: id, ..Default::default() };
        Self { name, texture, has_contents: false, part, slot: None, is_output: false }
    }
}

/// Every texture: those with contents first, and then the largest.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct List;

impl Query for List {
    const NAME: &str = "textures.list";
    type Answer = Vec<Card>;

    fn answer(self, session: &Session) -> Result<Vec<Card>> {
        let contents = session.contents();
        let mut cards: Vec<_> = contents.textures().filter_map(|texture| Card::of(session, texture.id)).collect();
        cards.sort_by_cached_key(|card| Reverse((card.has_contents, card.texture.bytes())));
        Ok(cards)
    }
}

/// The texture that an ID stands for.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Describe {
    pub id: ResourceId,
}

impl Query for Describe {
    const NAME: &str = "textures.describe";
    type Answer = Option<Card>;

    fn answer(self, session: &Session) -> Result<Option<Card>> {
        Ok(Card::of(session, self.id))
    }
}

/// A [`Surface`] whose bytes travel in one piece.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Pixels {
    pub format: Format,
    pub width: u32,
    pub height: u32,
    pub is_bottom_up: bool,
    #[cfg_attr(feature = "schema", schemars(with = "Vec<u8>"))]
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

/// A [`texture::Picture`] whose bytes travel in one piece: eight bits a channel, top row first.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    #[cfg_attr(feature = "schema", schemars(with = "Vec<u8>"))]
    pub rgba: ByteBuf,
}

impl Picture {
    /// A pixel's RGBA, or `None` outside the picture.
    pub fn colour(&self, x: u32, y: u32) -> Option<[u8; 4]> {
        let index = (x < self.width && y < self.height).then(|| y as usize * self.width as usize + x as usize)?;
        self.rgba.as_chunks().0.get(index).copied()
    }
}

impl From<texture::Picture> for Picture {
    fn from(picture: texture::Picture) -> Self {
        Self { width: picture.width, height: picture.height, rgba: picture.rgba.into() }
    }
}

/// An image as the capture holds it at the frame's start, with the uploads up to and with an event.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Stored {
    pub id: ResourceId,
    pub image: ImageIndex,
    pub eid: Eid,
}

impl Query for Stored {
    const NAME: &str = "textures.stored";
    /// `None` if the capture does not hold the image.
    type Answer = Option<Pixels>;

    fn answer(self, session: &Session) -> Result<Option<Pixels>> {
        let contents = session.contents();
        let texture = contents.texture(self.id).ok_or(Error::NoTexture)?;
        let image = contents.image(session.capture(), texture, self.image, self.eid)?;
        Ok(image.map(|image| Surface::of(texture, image).into()))
    }
}

/// Uncompressed pixels as a picture.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Draw {
    pub pixels: Pixels,
    pub display: Display,
}

impl Query for Draw {
    const NAME: &str = "textures.draw";
    type Answer = Picture;

    fn answer(self, _: &Session) -> Result<Picture> {
        Ok(self.pixels.surface().picture(&self.display)?.into())
    }
}
