//! Gathers what each API's chunks create and fill.

use alloc::{collections::BTreeMap, vec::Vec};

use super::{
    Buffer, Contents, Texture, Upload, View, Ycbcr,
    residents::{Placement, Residents},
    texture::Patch,
    updates::Update,
};
use crate::{
    Blob, Capture, Chunk, Finding, ResourceId,
    finding::record,
    format::{Format, Numeric},
    frame::Frame,
};

#[derive(Default)]
pub(super) struct Scan {
    pub contents: Contents,
    pub in_frame: bool,
    chunk: u32,
    /// The frame's uploads to textures, by chunk.
    uploads: BTreeMap<u32, (ResourceId, Blob)>,
    placements: Vec<Placement>,
    /// The bytes of memory that each linear texture takes.
    linear_sizes: BTreeMap<ResourceId, u64>,
}

/// Reads a chunk as the type that a handler takes, and calls the handler. Chunks with other layouts are not read.
macro_rules! handlers {
    ($capture:expr, $scan:ident, |$call:ident| { $($($layout:ident)|+ => $body:expr),* $(,)? }) => {
        $scan.each(
            $capture,
            |id| matches!(Layout::of(id), Some($($(Layout::$layout)|+)|*)),
            |$scan, chunk| {
                match Layout::of(chunk.id) {
                    $($(Some(Layout::$layout) => {
                        let $call: $layout = chunk.read()?;
                        $body;
                    })+)*
                    _ => {}
                }
                Ok(())
            },
        )
    };
}
pub(super) use handlers;

impl Scan {
    pub fn each(
        &mut self,
        capture: &Capture,
        wanted: fn(u16) -> bool,
        mut handle: impl FnMut(&mut Self, &Chunk) -> Result<(), Finding>,
    ) {
        for chunk in capture.chunks_where(wanted) {
            (self.chunk, self.in_frame) = (chunk.index, capture.frame_chunks().contains(&chunk.index));
            if let Err(finding) = handle(self, &chunk) {
                record(&mut self.contents.findings, finding);
            }
        }
    }

    /// A texture keeps the shape that it has at the frame's start, if it has one then.
    pub fn texture(&mut self, texture: Texture) {
        if !(self.in_frame && self.contents.textures.contains_key(&texture.id)) {
            self.contents.textures.insert(texture.id, texture.within_limits());
        }
    }

    /// The texture to fill, unless the frame has begun.
    pub fn at_start(&mut self, id: ResourceId) -> Option<&mut Texture> {
        self.contents.textures.get_mut(&id).filter(|_| !self.in_frame)
    }

    /// An upload to a texture.
    pub fn patch(&mut self, id: ResourceId, data: Blob, patch: impl FnOnce(&Texture) -> Option<Patch>) {
        if self.in_frame {
            self.upload(id, data);
            self.update(id, None, |texture| [patch(texture)]);
        } else if let Some(texture) = self.at_start(id)
            && let Some(patch) = patch(texture)
        {
            texture.add(patch);
        }
    }

    /// Follows a command that uploads to a texture, if all its patches can be made. They lie in `buffer`, or in the stream.
    pub fn update<P: IntoIterator<Item = Option<Patch>>>(
        &mut self,
        id: ResourceId,
        buffer: Option<ResourceId>,
        patches: impl FnOnce(&Texture) -> P,
    ) {
        let Some(texture) = self.contents.texture(id) else { return };
        let is_compressed = texture.stored_format().map(Format::is_compressed);
        let fits = |patch: &Patch| patch.whole().is_some() && Some(patch.format.is_compressed()) == is_compressed;
        if let Some(patches) = patches(texture).into_iter().map(|patch| patch.filter(fits)).collect::<Option<Vec<_>>>()
        {
            self.contents.updates.insert(self.chunk, Update { texture: id, buffer, patches });
        }
    }

    pub fn buffer(&mut self, id: ResourceId, size: u64) {
        let buffer = self.contents.buffers.entry(id).or_insert(Buffer { id, size, stride: 0, memory: None });
        buffer.size = if self.in_frame { buffer.size.max(size) } else { size };
    }

    pub fn memory(&mut self, id: ResourceId, size: u64) {
        self.contents.memories.insert(id, size);
    }

    /// Notes a texture whose texels the CPU can write through a mapping. It takes at least its tight size.
    pub fn linear(&mut self, id: ResourceId, size: u64) {
        self.linear_sizes.insert(id, size.max(self.contents.size(id).unwrap_or(0)));
    }

    pub fn bind(&mut self, id: ResourceId, memory: ResourceId, offset: u64) {
        self.placements.extend(memory.non_null().map(|memory| Placement { id, memory, offset }));
        if let Some(buffer) = self.contents.buffers.get_mut(&id) {
            buffer.memory = Some((memory, offset));
        }
    }

    /// Counts that reach past the resource's end mean all the rest.
    pub fn view(&mut self, id: ResourceId, mut view: View) {
        if let Some(inner) = self.contents.view(view.resource) {
            view.resource = inner.resource;
            view.first_mip = view.first_mip.saturating_add(inner.first_mip);
            view.first_layer = view.first_layer.saturating_add(inner.first_layer);
        }
        if let Some(texture) = self.contents.textures.get_mut(&view.resource) {
            view.mips = view.mips.min(texture.mips.saturating_sub(view.first_mip));
            view.layers = view.layers.min(texture.slices(0).saturating_sub(view.first_layer));
            (view.offset, view.size) = (0, 0);
            texture.read_as = texture.read_as.or(view.format.map(|format| format.numeric));
            texture.read_as.take_if(|numeric| *numeric == Numeric::Typeless);
        } else if let Some(buffer) = self.contents.buffer(view.resource) {
            let size = view.size.min(buffer.size.saturating_sub(view.offset));
            view = View { resource: view.resource, format: view.format, offset: view.offset, size, ..View::default() };
        }
        self.contents.views.insert(id, view);
    }

    /// Notes how a view converts a texture's colours, unless an earlier one has said.
    pub fn conversion(&mut self, id: ResourceId, ycbcr: Ycbcr) {
        if let Some(texture) = self.contents.textures.get_mut(&id) {
            texture.ycbcr = texture.ycbcr.filter(|known| known.stated.is_some()).or(Some(ycbcr));
        }
    }

    /// Notes an upload during the frame, if it is to a texture.
    pub fn upload(&mut self, id: ResourceId, data: Blob) {
        if self.in_frame && !data.is_empty() && self.contents.textures.contains_key(&id) {
            self.uploads.insert(self.chunk, (id, data));
        }
    }

    pub fn finish(mut self, frame: &Frame) -> Contents {
        for (eid, event) in (1..).zip(frame.events()) {
            if let Some(update) = self.contents.updates.get(&event.chunk) {
                self.contents.update_events.insert((update.texture, eid), event.chunk);
            }
            if let Some(&(id, data)) = self.uploads.get(&event.chunk) {
                self.contents.texture_uploads.entry(id).or_default().push(Upload { eid, offset: 0, data });
            }
        }
        let buffer_size = |id| self.contents.buffer(id).map(|buffer| buffer.size);
        let residents = Residents::new(self.placements, |id| buffer_size(id).or(self.linear_sizes.get(&id).copied()));
        Contents { residents, ..self.contents }
    }
}
