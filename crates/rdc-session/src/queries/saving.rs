//! What goes into a texture's file: where its images come from, and what the file is called.

use std::rc::Rc;

use rdc_core::{ResourceId, contents::Contents, frame::Eid};
use rdc_protocol::{Aspect, Subresource};
use rdc_views::{
    file_name::FileName,
    texture::{
        Container, Surface,
        file::{Encoding, Whole, index_of},
    },
};
use serde::{Deserialize, Serialize};

use super::textures::Writes;
use crate::{Error, Query, Result, Session};

/// A texture after an event. Event 0 is the frame's start.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PlanTexture {
    /// A texture's, or a view's.
    pub id: ResourceId,
    /// It chooses between a GL window's colour and its depth and stencil.
    pub aspect: Aspect,
    pub eid: Eid,
    pub can_replay: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct TexturePlan {
    pub whole: Whole,
    pub eid: Eid,
    /// Replay or the capture has some of its images.
    pub has_contents: bool,
    /// The last write that its images lack, because they come from the capture.
    pub outdated_by: Option<Eid>,
    is_window_depth: bool,
    name: FileName,
}

impl Query for PlanTexture {
    const NAME: &str = "saving.texture";
    type Answer = TexturePlan;

    fn answer(self, session: &Session) -> Result<TexturePlan> {
        let Self { aspect, eid, can_replay, .. } = self;
        let contents = contents_at(session, eid);
        let id = contents.resolve(self.id);
        let texture = contents.texture(id).ok_or(Error::NoTexture)?;
        let is_window_depth = texture.window_depth.is_some() && aspect != Aspect::Colour;
        let is_uploaded = contents.uploads(id).any(|upload| upload.eid <= eid);
        let is_held = !is_window_depth && (texture.has_contents() || is_uploaded);
        // The capture has the program's own blocks, which a driver may give back decoded.
        let prefers_capture = is_held && texture.stored_format().is_some_and(|format| format.is_compressed());
        let outdated_by = if can_replay && !prefers_capture { None } else { self.unknown_write(session, id)? };
        let is_replayed = can_replay && (!prefers_capture || outdated_by.is_some());

        let outdated_by = outdated_by.filter(|_| !is_replayed);
        let name = FileName::new().resource(id, &session.resources().name(id)).event(eid);
        Ok(TexturePlan {
            whole: if is_replayed { Whole::replayed(texture, aspect) } else { Whole::stored(texture) },
            eid,
            has_contents: is_replayed || is_held,
            outdated_by,
            is_window_depth,
            name: if outdated_by.is_some() { name.part("outdated") } else { name },
        })
    }
}

impl PlanTexture {
    /// The last write up to the event, unless the capture holds the bytes of all.
    fn unknown_write(&self, session: &Session, id: ResourceId) -> Result<Option<Eid>> {
        if self.eid == 0 {
            return Ok(None);
        }
        let history = Writes { id, eid: self.eid, image: None }.answer(session)?;
        Ok(history.last_write.map(|write| write.eid).filter(|&write| write > history.uploaded))
    }
}

impl TexturePlan {
    /// An image from the capture, or `None` if that does not hold it.
    pub fn stored(&self, session: &Session, image: Subresource) -> Result<Option<Surface<'static>>> {
        let contents = contents_at(session, self.eid);
        let texture = contents.texture(self.whole.texture.id).ok_or(Error::NoTexture)?;
        let image = contents.image(session.capture(), texture, index_of(image), self.eid)?;
        Ok(image.map(|image| Surface::of(texture, image)))
    }

    /// The name of the file with all its images.
    pub fn name(&self, encoding: &Encoding) -> FileName {
        let name = self.name.clone().aspect(if self.is_window_depth { Aspect::Depth } else { Aspect::Colour });
        if encoding.flips && encoding.container != Container::Exr { name.part("upright") } else { name }
    }

    /// The name of a file with one image.
    pub fn image_name(&self, image: Subresource) -> FileName {
        self.name.clone().image(&self.whole.texture, image)
    }

    /// What the user should know of any of its files.
    pub fn note(&self) -> Option<String> {
        self.outdated_by.map(|eid| format!("out of date: event {eid} writes it, which only replay can show"))
    }
}

/// The frame's start needs no events, and building those takes time.
pub fn contents_at(session: &Session, eid: Eid) -> Rc<Contents> {
    if eid == 0 { session.initial_contents() } else { session.contents() }
}
