//! A texture's images during the frame, as far as the program's own uploads decide them.

use alloc::vec::Vec;

use super::{Contents, Image, ImageIndex, Texture, texture::Patch};
use crate::{Blob, Capture, ResourceId, Result, format::Format, frame::Eid};

/// One call's upload to a texture.
#[derive(Clone, Debug)]
pub(super) struct Update {
    pub texture: ResourceId,
    /// The buffer in which the patches' `data` lies. With none, that is in the stream.
    pub buffer: Option<ResourceId>,
    pub patches: Vec<Patch>,
}

impl Texture {
    /// A box with tight rows, in the texture's own format. `None` where planes or aspects are uploaded apart.
    pub(super) fn region(&self, mip: u32, origin: [u32; 3], size: [u32; 3], data: Blob) -> Option<Patch> {
        let is_whole = |format: &Format| format.planes().count() == 1 && !format.has_stencil() && self.samples == 1;
        Some(Patch::tight(mip, origin, size, self.format.filter(is_whole)?, data))
    }
}

/// All of a buffer from `offset` on, as a patch's `data`.
pub(super) fn from_offset(offset: u64) -> Blob {
    Blob { offset, size: u64::MAX - offset }
}

impl Contents {
    /// Whether event `eid` is an upload to a texture, of bytes that the capture holds.
    pub fn is_known_upload(&self, capture: &Capture, texture: ResourceId, eid: Eid) -> bool {
        let Some(update) = self.update_events.get(&(texture, eid)).map(|chunk| &self.updates[chunk]) else {
            return false;
        };
        let is_held =
            |buffer, patch: &Patch| patch.whole().and_then(|all| self.exact(capture, buffer, all, eid)).is_some();
        update.buffer.is_none_or(|buffer| update.patches.iter().all(|patch| is_held(buffer, patch)))
    }

    /// An image at the frame's start, with the [known uploads](Self::is_known_upload) up to event `after` over it.
    /// `None` if the capture holds none of it.
    pub fn image(&self, capture: &Capture, texture: &Texture, index: ImageIndex, after: Eid) -> Result<Option<Image>> {
        let mut image = texture.image(capture, index)?;
        for (&(_, eid), chunk) in self.update_events.range((texture.id, 0)..=(texture.id, after)) {
            let update = &self.updates[chunk];
            for patch in update.patches.iter().filter(|patch| patch.mip == index.mip) {
                let bytes = match (patch.slice(index.layer), update.buffer) {
                    (Some(slice), Some(buffer)) => self.exact(capture, buffer, slice, eid),
                    (Some(slice), None) => Some(capture.bytes(slice)?),
                    (None, _) => None,
                };
                let Some(bytes) = bytes else { continue };
                if image.is_none() {
                    image = texture.blank(index.mip)?;
                }
                if let Some(Image { format, width, bytes: plane, .. }) = &mut image {
                    patch.draw_rows(&bytes, *format, *width, plane);
                }
            }
        }
        Ok(image)
    }

    /// A range of a buffer at an event, unless the GPU may have written it or the capture lacks some.
    fn exact(&self, capture: &Capture, buffer: ResourceId, range: Blob, eid: Eid) -> Option<Vec<u8>> {
        let found = self.buffer_bytes(capture, buffer, range.offset, range.size, eid).ok()?;
        (found.bytes.len() as u64 == range.size && !found.has_gaps && found.stale_since.is_none())
            .then_some(found.bytes)
    }
}
