//! Which textures there are, and which of them an event uses.

use std::{cell::RefCell, collections::BTreeMap};

use rdc_core::{
    contents::Texture,
    frame::Kind,
    state::{Attachment, Role, Usage, Use},
};
use rdc_protocol::{Aspect, Subresource};
use rdc_views::pipeline::Readers;

use super::pixels::When;
use crate::prelude::*;

pub fn register(registry: &mut Registry) {
    registry.query::<AllTextures>().query::<UsedTextures>().query::<Describe>().query::<GetHistory>();
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub name: String,
    pub texture: Texture,
    pub has_contents: bool,
    /// The image to show first.
    pub part: Subresource,
    /// How the event uses it.
    pub slot: Option<String>,
}

impl Card {
    fn of(open: &Open, id: ResourceId) -> Option<Self> {
        let contents = open.contents();
        let (texture, view) = (contents.texture(contents.resolve(id))?, contents.view(id).copied().unwrap_or_default());
        let part =
            Subresource { resource: texture.id, mip: view.first_mip, layer: view.first_layer, ..Default::default() };
        let name = open.resources().name(texture.id).into();
        Some(Self { name, texture: texture.clone(), has_contents: texture.has_contents(), part, slot: None })
    }
}

/// Those with contents first, and then the largest.
#[derive(Serialize, Deserialize)]
pub struct AllTextures;

impl Query for AllTextures {
    type Answer = Vec<Card>;

    fn answer(self, open: &Open) -> Result<Vec<Card>> {
        let mut cards: Vec<_> = open.contents().textures().filter_map(|texture| Card::of(open, texture.id)).collect();
        cards.sort_by_cached_key(|card| std::cmp::Reverse((card.has_contents, card.texture.bytes())));
        Ok(cards)
    }
}

/// What an event writes, and then what it reads. For a call that does no work, what is bound.
#[derive(Serialize, Deserialize)]
pub struct UsedTextures(pub Eid);

impl Query for UsedTextures {
    type Answer = Vec<Card>;

    fn answer(self, open: &Open) -> Result<Vec<Card>> {
        let (eid, usage, contents) = (self.0, open.usage(), open.contents());
        let kind = open.frame.action(eid).map(|action| action.kind);
        let runs_shaders = matches!(kind, Some(Kind::Draw | Kind::Dispatch));
        let card = |id, slot| Some(Card { slot: Some(slot), ..Card::of(open, id)? });

        let used = contents.textures().filter_map(|texture| Some((role_at(&usage, texture.id, eid)?, texture.id)));
        let mut used: Vec<_> = used.filter(|_| !runs_shaders).collect();
        used.sort_by_key(|(role, _)| !role.is_write());
        let mut cards: Vec<_> = used.into_iter().filter_map(|(role, id)| card(id, role.name().into())).collect();
        let Some(state) = open.state(eid).filter(|_| cards.is_empty()) else { return Ok(cards) };

        let targets = state.targets.iter().map(|target| match target.attachment {
            Attachment::Colour(index) => (&target.view, format!("colour {index}"), Aspect::Colour),
            Attachment::Resolve(index) => (&target.view, format!("resolve {index}"), Aspect::Colour),
            Attachment::Stencil => (&target.view, "stencil".into(), Aspect::Stencil),
            _ => (&target.view, "depth".into(), Aspect::Depth),
        });
        let read = state
            .bindings
            .iter()
            .filter(|binding| !runs_shaders || role_at(&usage, binding.view.resource, eid).is_some());
        let library = open.library();
        let mut readers = Readers::new(open.capture, &library);
        let read = read.map(|binding| {
            let slot = readers.name(&state, binding).unwrap_or_else(|| format!("binding {}", binding.slot));
            (&binding.view, slot, Aspect::Colour)
        });
        for (view, slot, aspect) in targets.chain(read) {
            let part = Subresource { resource: view.resource, mip: view.mip, layer: view.layer, sample: None, aspect };
            if cards.iter().all(|card| card.part != part) {
                cards.extend(card(view.resource, slot).map(|card| Card { part, ..card }));
            }
        }
        Ok(cards)
    }
}

fn role_at(usage: &Usage, id: ResourceId, eid: Eid) -> Option<Role> {
    let uses = usage.uses(id);
    uses[..uses.partition_point(|it| it.eid <= eid)].last().filter(|it| it.eid == eid).map(|it| it.role)
}

/// The texture that an ID stands for.
#[derive(Serialize, Deserialize)]
pub struct Describe(pub ResourceId);

impl Query for Describe {
    type Answer = Option<Card>;

    fn answer(self, open: &Open) -> Result<Option<Card>> {
        Ok(Card::of(open, self.0))
    }
}

#[derive(Serialize, Deserialize)]
pub struct GetHistory(pub ResourceId, pub Eid);

/// What has written a texture, up to and with an event.
#[derive(Clone, Copy, Serialize, Deserialize)]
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

impl Query for GetHistory {
    type Answer = History;

    fn answer(self, open: &Open) -> Result<History> {
        let (Self(id, eid), usage, contents, known) =
            (self, open.usage(), open.contents(), open.cached(KnownUploads::default));
        let mut known = known.0.borrow_mut();
        let uploads = known.entry(id).or_insert_with(|| {
            let writes = usage.uses(id).iter().filter(|it| it.role.is_write()).map(|it| it.eid);
            writes.take_while(|&eid| contents.is_known_upload(open.capture, id, eid)).collect()
        });
        Ok(History {
            last_write: usage.previous_write(id, eid.saturating_add(1)),
            previous_write: usage.previous_write(id, eid),
            uploaded: uploads.iter().copied().rfind(|&upload| upload <= eid).unwrap_or(0),
        })
    }
}

impl History {
    /// Whether the event leaves the texture other than a picture from `when` shows it.
    pub fn outdates(self, when: When) -> bool {
        matches!(when, When::Stored(eid) if self.last_write.is_some_and(|write| write.eid > eid))
    }
}
