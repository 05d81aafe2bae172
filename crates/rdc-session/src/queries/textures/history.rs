//! What has written a texture, or one image of it.

use std::{cell::RefCell, collections::BTreeMap};

use rdc_core::{
    ResourceId,
    contents::Texture,
    frame::Eid,
    state::{Aspects, Images, Region, Role, Use},
};
use rdc_protocol::{Aspect, Subresource};
use serde::{Deserialize, Serialize};

use crate::{Query, Result, Session};

/// What has written a texture, up to and with an event.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Writes {
    pub id: ResourceId,
    pub eid: Eid,
    /// Only writes to this mip, layer and aspect count. With none, those to any do.
    #[serde(default)]
    pub image: Option<Subresource>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct History {
    pub last_write: Option<Use>,
    /// The last write before the event itself.
    pub previous_write: Option<Use>,
    /// The last event up to which every write is an upload that the capture holds, or 0.
    pub uploaded: Eid,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Subject {
    id: ResourceId,
    /// `None` for all of them.
    images: Option<Images>,
}

/// For each subject, its first writes, as far as they are uploads that the capture holds.
#[derive(Default)]
struct KnownUploads(RefCell<BTreeMap<Subject, Vec<Eid>>>);

impl Query for Writes {
    const NAME: &str = "textures.writes";
    type Answer = History;

    fn answer(self, session: &Session) -> Result<History> {
        let images = self.image.zip(session.contents().texture(self.id)).map(|(image, texture)| images(image, texture));
        let subject = Subject { id: self.id, images };
        let known = session.lasting.get(KnownUploads::default);
        let mut known = known.0.borrow_mut();
        let uploads = known.entry(subject).or_insert_with(|| subject.known_uploads(session));
        let write_before = |eid| session.usage().previous_write_to(self.id, eid, |region| subject.is_in(region));
        Ok(History {
            last_write: write_before(self.eid.saturating_add(1)),
            previous_write: write_before(self.eid),
            uploaded: uploads.iter().copied().rfind(|&upload| upload <= self.eid).unwrap_or(0),
        })
    }
}

impl Subject {
    fn is_in(self, region: Region) -> bool {
        self.images.is_none_or(|images| region.has_any(images))
    }

    /// A discard does not end them: it leaves any contents right, and comes before most of Vulkan's uploads.
    fn known_uploads(self, session: &Session) -> Vec<Eid> {
        let contents = session.contents();
        let accesses = session.usage().accesses(self.id).into_iter();
        let writes = accesses.filter(|it| it.role.is_write() && it.role != Role::Discard && self.is_in(it.region));
        let mut writes: Vec<_> = writes.map(|it| it.eid).collect();
        writes.dedup();
        writes.into_iter().take_while(|&eid| contents.is_known_upload(session.capture(), self.id, eid)).collect()
    }
}

fn images(image: Subresource, texture: &Texture) -> Images {
    let own = Aspects::of(texture);
    let aspects = match image.aspect {
        Aspect::Stencil if own.stencil => Aspects::STENCIL,
        Aspect::Depth if own.depth => Aspects::DEPTH,
        _ if own.colour => Aspects::COLOUR,
        _ if own.depth => Aspects::DEPTH,
        _ => Aspects::STENCIL,
    };
    Images::one(image.mip, image.layer, aspects)
}
