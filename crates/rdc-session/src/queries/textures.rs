//! Which textures there are, which of them an event uses, and their pixels.

use std::{cell::RefCell, cmp::Reverse, collections::BTreeMap};

use rdc_core::{
    ResourceId,
    contents::{ImageIndex, Texture},
    format::Format,
    frame::{Eid, Kind},
    state::{Attachment, Role, State, Usage, Use, View},
};
use rdc_protocol::{Aspect, Subresource, Texels};
use rdc_views::{
    pipeline::Readers,
    texture::{self, Display, Surface},
};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{Error, Query, Result, Session};

/// A texture in a list.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub name: String,
    pub texture: Texture,
    pub has_contents: bool,
    /// The image to show first.
    pub part: Subresource,
    /// How the event uses the texture.
    pub slot: Option<String>,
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
        })
    }
}

/// Every texture: those with contents first, and then the largest.
#[derive(Serialize, Deserialize)]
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

/// The textures that an event writes, and then those that it reads. For a call that does no work, those that are bound.
#[derive(Serialize, Deserialize)]
pub struct ListUsed {
    pub eid: Eid,
}

impl Query for ListUsed {
    const NAME: &str = "textures.used";
    type Answer = Vec<Card>;

    fn answer(self, session: &Session) -> Result<Vec<Card>> {
        let kind = session.frame().action(self.eid).map(|action| action.kind);
        let runs_shaders = matches!(kind, Some(Kind::Draw | Kind::Dispatch));
        if !runs_shaders {
            let named = self.named_by_call(session);
            if !named.is_empty() {
                return Ok(named);
            }
        }
        Ok(session.state(self.eid).map(|state| self.bound(session, &state, runs_shaders)).unwrap_or_default())
    }
}

impl ListUsed {
    /// The textures among the call's own arguments, as those of a copy or a clear.
    fn named_by_call(&self, session: &Session) -> Vec<Card> {
        let usage = session.usage();
        let contents = session.contents();
        let mut used: Vec<_> = contents
            .textures()
            .filter_map(|texture| Some((texture.id, role_at(&usage, texture.id, self.eid)?)))
            .collect();
        used.sort_by_key(|(_, role)| !role.is_write());
        let card = |(id, role): (_, Role)| Some(Card { slot: Some(role.name().into()), ..Card::of(session, id)? });
        used.into_iter().filter_map(card).collect()
    }

    /// The targets, and then the bindings. With `only_read`, a binding counts only if a shader reads it.
    fn bound(&self, session: &Session, state: &State, only_read: bool) -> Vec<Card> {
        let mut cards: Vec<Card> = Vec::new();
        let mut add = |view: &View, slot: String, aspect| {
            let part = Subresource { resource: view.resource, mip: view.mip, layer: view.layer, sample: None, aspect };
            if cards.iter().all(|card| card.part != part) {
                cards.extend(Card::of(session, view.resource).map(|card| Card { part, slot: Some(slot), ..card }));
            }
        };
        for target in state.targets.iter() {
            match target.attachment {
                Attachment::Colour(index) => add(&target.view, format!("colour {index}"), Aspect::Colour),
                Attachment::Resolve(index) => add(&target.view, format!("resolve {index}"), Aspect::Colour),
                Attachment::Stencil => add(&target.view, "stencil".into(), Aspect::Stencil),
                _ => add(&target.view, "depth".into(), Aspect::Depth),
            }
        }
        let usage = session.usage();
        let library = session.library();
        let mut readers = Readers::new(session.capture(), &library);
        for binding in state.bindings.iter() {
            if !only_read || role_at(&usage, binding.view.resource, self.eid).is_some() {
                let slot = readers.name(state, binding).unwrap_or_else(|| format!("binding {}", binding.slot));
                add(&binding.view, slot, Aspect::Colour);
            }
        }
        cards
    }
}

/// The last way in which an event uses a resource.
fn role_at(usage: &Usage, id: ResourceId, eid: Eid) -> Option<Role> {
    let uses = usage.uses(id);
    let last = uses[..uses.partition_point(|used| used.eid <= eid)].last()?;
    (last.eid == eid).then_some(last.role)
}

/// The texture that an ID stands for.
#[derive(Serialize, Deserialize)]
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

/// What has written a texture, up to and with an event.
#[derive(Serialize, Deserialize)]
pub struct Writes {
    pub id: ResourceId,
    pub eid: Eid,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct History {
    pub last_write: Option<Use>,
    /// The last write before the event itself.
    pub previous_write: Option<Use>,
    /// The last event up to which every write is an upload that the capture holds, or 0.
    pub uploaded: Eid,
}

/// For each texture, its first writes, as far as they are uploads that the capture holds.
#[derive(Default)]
struct KnownUploads(RefCell<BTreeMap<ResourceId, Vec<Eid>>>);

impl Query for Writes {
    const NAME: &str = "textures.writes";
    type Answer = History;

    fn answer(self, session: &Session) -> Result<History> {
        let Self { id, eid } = self;
        let usage = session.usage();
        let contents = session.contents();
        let known = session.cached(KnownUploads::default);
        let mut known = known.0.borrow_mut();
        let uploads = known.entry(id).or_insert_with(|| {
            let writes = usage.uses(id).iter().filter(|used| used.role.is_write()).map(|used| used.eid);
            writes.take_while(|&write| contents.is_known_upload(session.capture(), id, write)).collect()
        });
        Ok(History {
            last_write: usage.previous_write(id, eid.saturating_add(1)),
            previous_write: usage.previous_write(id, eid),
            uploaded: uploads.iter().copied().rfind(|&upload| upload <= eid).unwrap_or(0),
        })
    }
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
    /// An image that replay has read. `None` if its format is not known.
    pub fn replayed(texels: Texels, bytes: Vec<u8>) -> Option<Self> {
        let Texels { format, width, height, is_bottom_up, .. } = texels;
        Some(Self { format: Format::from_vulkan(format)?, width, height, is_bottom_up, bytes: bytes.into() })
    }

    pub fn surface(&self) -> Surface<'_> {
        let Self { format, width, height, is_bottom_up, .. } = *self;
        Surface { format, width, height, is_bottom_up, bytes: self.bytes[..].into() }
    }
}

/// A [`texture::Picture`] whose bytes travel in one piece: eight bits a channel, top row first.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    pub rgba: ByteBuf,
}

impl From<texture::Picture> for Picture {
    fn from(picture: texture::Picture) -> Self {
        Self { width: picture.width, height: picture.height, rgba: picture.rgba.into() }
    }
}

/// An image as the capture holds it at the frame's start, with the uploads up to and with an event.
#[derive(Serialize, Deserialize)]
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

/// The least and the greatest value in the displayed channels of uncompressed pixels.
#[derive(Serialize, Deserialize)]
pub struct Extremes {
    pub pixels: Pixels,
    pub display: Display,
}

impl Query for Extremes {
    const NAME: &str = "textures.extremes";
    type Answer = Option<[f64; 2]>;

    fn answer(self, _: &Session) -> Result<Self::Answer> {
        Ok(self.pixels.surface().extremes(&self.display)?)
    }
}
