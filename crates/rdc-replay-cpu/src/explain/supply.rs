//! Gets the contents that some work starts from: from the GPU if there is one, and else by running what made them.

use std::sync::Arc;

use rdc_core::{
    ResourceId,
    contents::{self, ImageIndex},
    format::Format,
    frame::Eid,
};
use rdc_pipeline::texture::Texture;
use rdc_protocol::{Aspect, Subresource};
use rdc_replay::{Fault, FaultKind, Image, Replay, Result, fault};
use rdc_views::texture::Surface;

use super::Explainer;
use crate::{
    memory::{Data, Key, blank_texture},
    pipeline_fault,
};

impl Explainer<'_> {
    /// Makes the working version of each key the one that it has just after `eid`.
    pub fn bring(&mut self, keys: &[Key], eid: Eid) -> Result<()> {
        if self.gpu.is_some() {
            let versions = keys.iter().map(|&key| self.player.script.version_after(key, eid)).collect();
            self.player.runner.memory.pin(versions);
            keys.iter().try_for_each(|&key| self.borrow(key, eid))?;
        }
        self.player.bring_all(keys, eid)
    }

    pub fn texture(&mut self, id: ResourceId, eid: Eid) -> Result<Arc<Texture>> {
        self.bring(&[Key::Texture(id)], eid)?;
        self.player.runner.memory.texture(id).cloned()
    }

    /// Zeros, in the shape that a texture has after `eid`.
    pub fn blank(&mut self, id: ResourceId, eid: Eid) -> Result<Texture> {
        if self.player.script.is_respecified(id) {
            let shape = self.player.bring(Key::Texture(id), eid)?.texture(id)?.shape;
            return Texture::new(shape).map_err(pipeline_fault);
        }
        let declared = self.player.runner.memory.contents.texture(id).ok_or_else(|| Fault::absent("texture", id))?;
        blank_texture(self.player.subject.capture.api(), declared)
    }

    /// An image as the replay device shows it.
    pub fn picture(&mut self, of: Subresource, eid: Eid) -> Result<Surface<'static>> {
        surface(match &mut self.gpu {
            Some(gpu) => read(*gpu, of, eid)?,
            None => self.player.read_texture(of, eid)?,
        })
    }

    /// Takes a version from the GPU, if a draw or a dispatch has a part in it. What the GPU cannot give is left to the CPU.
    fn borrow(&mut self, key: Key, eid: Eid) -> Result<()> {
        let (script, memory) = (&self.player.script, &self.player.runner.memory);
        let version = script.version_after(key, eid);
        if !script.needs_work(version, |version| memory.holds(version)) {
            return Ok(());
        }
        let borrowed = match key {
            Key::Texture(id) => self.borrow_texture(id, eid).map(|texture| Data::Texture(Arc::new(texture))),
            Key::Store(index) => match (memory.stores.get(index).buffer, &mut self.gpu) {
                (Some(buffer), Some(gpu)) => (gpu.run_to(eid))
                    .and_then(|()| gpu.read_buffer(buffer, 0, u64::MAX))
                    .map(|bytes| Data::Bytes(Arc::new(bytes))),
                _ => return Ok(()),
            },
            Key::Hidden(_) => return Ok(()),
        };
        match borrowed {
            Ok(data) => self.player.runner.memory.adopt(version, data),
            Err(fault) if matches!(fault.kind(), FaultKind::Cancelled | FaultKind::Driver) => return Err(fault),
            Err(_) => {}
        }
        Ok(())
    }

    fn borrow_texture(&mut self, id: ResourceId, eid: Eid) -> Result<Texture> {
        let mut texture = self.blank(id, eid)?;
        let declared_mips = self.player.runner.memory.contents.texture(id).map_or(1, |declared| declared.mips);
        for mip in 0..texture.shape.mips.min(declared_mips) {
            for layer in 0..texture.shape.extent(mip)[2] {
                self.copy_from_gpu(
                    Subresource { resource: id, mip, layer, ..Default::default() },
                    eid,
                    None,
                    &mut texture,
                )?;
            }
        }
        Ok(texture)
    }

    /// Reads every sample and aspect of an image, or of one `pixel` of it.
    pub fn copy_from_gpu(
        &mut self,
        of: Subresource,
        eid: Eid,
        pixel: Option<[u32; 2]>,
        to: &mut Texture,
    ) -> Result<()> {
        let Some(gpu) = &mut self.gpu else { return Ok(()) };
        let aspects = [
            (!to.colour.is_empty()).then_some((Aspect::Colour, contents::Aspect::All)),
            to.depth.is_some().then_some((Aspect::Depth, contents::Aspect::Depth)),
            to.stencil.is_some().then_some((Aspect::Stencil, contents::Aspect::Stencil)),
        ];
        let samples = to.shape.samples;
        for (aspect, stored_aspect) in aspects.into_iter().flatten() {
            for sample in 0..samples {
                let image = read(*gpu, Subresource { aspect, sample: (samples > 1).then_some(sample), ..of }, eid)?;
                let whole = surface(image)?;
                let part = pixel.map(|pixel| one_texel(&whole, pixel)).transpose()?;
                let index = ImageIndex { mip: of.mip, layer: of.layer, sample };
                to.write_back(index, stored_aspect, pixel.unwrap_or_default(), part.as_ref().unwrap_or(&whole))
                    .map_err(pipeline_fault)?;
            }
        }
        Ok(())
    }
}

fn read(gpu: &mut dyn Replay, of: Subresource, eid: Eid) -> Result<Image> {
    gpu.run_to(eid)?;
    gpu.read_texture(of)
}

fn surface(Image { texels, bytes }: Image) -> Result<Surface<'static>> {
    let unknown = || fault!(Unsupported, "the format of texture {} is not known", texels.of.resource);
    let format = Format::from_vulkan(texels.format).ok_or_else(unknown)?;
    Ok(Surface {
        format,
        width: texels.width,
        height: texels.height,
        bytes: bytes.into(),
        is_bottom_up: texels.is_bottom_up,
    })
}

fn one_texel<'a>(whole: &'a Surface, [x, y]: [u32; 2]) -> Result<Surface<'a>> {
    let size = whole.format.block_bytes() as usize;
    let start = (y as usize * whole.width as usize + x as usize) * size;
    let bytes = whole.bytes.get(start..start + size).filter(|_| whole.format.block_size() == [1, 1]);
    let bytes = bytes.ok_or_else(|| fault!(Unsupported, "a texel of {} cannot be read alone", whole.format))?;
    Ok(Surface { width: 1, height: 1, bytes: bytes.into(), ..*whole })
}
