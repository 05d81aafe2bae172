//! Reads buffers and images as they are after an event.

use rdc_core::{
    Api, ResourceId,
    contents::{self, ImageIndex},
    frame::Eid,
};
use rdc_protocol::{Aspect, Subresource, Texels};
use rdc_replay::{Fault, Image, Result, fault};

use crate::{memory::Key, pipeline_fault, player::Player};

impl Player {
    pub fn read_buffer(&mut self, buffer: ResourceId, offset: u64, size: u64, eid: Eid) -> Result<Vec<u8>> {
        let span = self.runner.memory.stores.span(buffer, offset, Some(size));
        let span = span.ok_or_else(|| Fault::absent("buffer", buffer))?;
        let bytes = self.bring(span.key, eid)?.bytes(span.key)?;
        Ok(bytes[span.within(bytes)].to_vec())
    }

    pub fn read_texture(&mut self, of: Subresource, eid: Eid) -> Result<Image> {
        let of = Subresource { resource: self.runner.memory.contents.resolve(of.resource), ..of };
        self.bring(Key::Texture(of.resource), eid)?;
        self.working_image(of)
    }

    pub fn working_image(&mut self, of: Subresource) -> Result<Image> {
        let index = ImageIndex { mip: of.mip, layer: of.layer, sample: of.sample.unwrap_or(0) };
        let aspect = match of.aspect {
            Aspect::Colour => contents::Aspect::All,
            Aspect::Depth => contents::Aspect::Depth,
            Aspect::Stencil => contents::Aspect::Stencil,
        };
        let texture = self.runner.memory.texture(of.resource)?;
        // A typeless texture that has not been drawn into yet is stored as colour.
        let aspect =
            if aspect == contents::Aspect::Depth && texture.depth.is_none() { Default::default() } else { aspect };
        let surface = texture.read_back(index, aspect, of.sample.is_none()).map_err(pipeline_fault)?;
        let format =
            surface.format.to_vulkan().ok_or_else(|| fault!(Unsupported, "{} cannot be sent", surface.format))?;
        let is_bottom_up = self.subject.capture.api() == Api::Gl;
        let texels = Texels { of, format, width: surface.width, height: surface.height, is_bottom_up };
        Ok(Image { texels, bytes: surface.bytes.into_owned() })
    }
}
