//! Saves whatever the frame is about to write for the first time, and puts it back before the next run.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, btree_map, hash_map},
    mem,
    ops::Range,
};

use glow as gl;
use rdc_core::{ResourceId, meaning::gl::BufferRange};
use rdc_replay::Result;

use crate::{
    driver::Gl,
    objects::{
        Objects,
        buffers::Buffer,
        textures::{Backing, Location, Shape, Texture, TextureKey, copy_texels},
    },
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Mip {
    texture: TextureKey,
    level: u32,
}

/// Copies on the GPU of contents as the frame found them. Each is made once. Nothing is saved before the frame.
#[derive(Default)]
pub struct Saved {
    buffers: HashMap<ResourceId, Buffer>,
    mips: BTreeMap<Mip, Texture>,
    /// For each buffer, a range that holds all that this run has written.
    written_bytes: HashMap<ResourceId, Range<u64>>,
    written_mips: BTreeSet<Mip>,
    /// All that a draw could write with the present bindings counts as written already.
    covers_outputs: bool,
}

impl Saved {
    pub fn save_bytes(&mut self, gl: &Gl, objects: &Objects, id: ResourceId, bytes: Range<u64>) -> Result<()> {
        let Some(start) = objects.buffers.records.at_start(id).filter(|start| start.size > 0) else { return Ok(()) };
        if let hash_map::Entry::Vacant(place) = self.buffers.entry(id) {
            let mut copy = Buffer::new(gl, gl::STATIC_COPY)?;
            copy.allocate(gl, start.size, &[])?;
            start.copy_to(gl, 0, &copy, 0, start.size)?;
            place.insert(copy);
        }
        let bytes = bytes.start.min(start.size)..bytes.end.min(start.size);
        let written = self.written_bytes.entry(id).or_insert(bytes.clone());
        written.start = written.start.min(bytes.start);
        written.end = written.end.max(bytes.end);
        Ok(())
    }

    /// Whether this run may have written to a buffer by now.
    pub fn is_written(&self, buffer: ResourceId) -> bool {
        self.written_bytes.contains_key(&buffer)
    }

    pub fn save_range(&mut self, gl: &Gl, objects: &Objects, range: BufferRange) -> Result<()> {
        let end = if range.size == 0 { u64::MAX } else { range.offset.saturating_add(range.size) };
        self.save_bytes(gl, objects, range.buffer, range.offset..end)
    }

    /// Of a view or a buffer texture, it saves the storage that is behind it.
    pub fn save_level(&mut self, gl: &Gl, objects: &Objects, texture: TextureKey, level: u32) -> Result<()> {
        let textures = &objects.textures.records;
        let mip = match textures.find(texture).map(|texture| texture.backing) {
            Some(Backing::Buffer { range, .. }) => return self.save_range(gl, objects, range),
            Some(Backing::View { original, first_level }) => {
                Mip { texture: original.into(), level: level.saturating_add(first_level) }
            }
            Some(Backing::Own) | None => Mip { texture, level },
        };
        let Some(start) = textures.at_start(mip.texture).filter(|start| !start.shape.is_refused) else { return Ok(()) };
        let Some(&storage) = start.shape.levels.get(&mip.level) else { return Ok(()) };
        if let btree_map::Entry::Vacant(place) = self.mips.entry(mip) {
            let copy = Texture::new(gl, Shape { levels: BTreeMap::from([(0, storage)]), ..start.shape.clone() })?;
            // The copy changes parameters for a moment, and must put back those that the driver has now.
            let source = Texture { parameters: textures.get(mip.texture)?.parameters.clone(), ..start.clone() };
            copy_texels(gl, Location::start_of(&source, mip.level), Location::start_of(&copy, 0), storage.size)?;
            place.insert(copy);
        }
        self.written_mips.insert(mip);
        Ok(())
    }

    /// Saves every mip, for a call that may also give the texture new ones.
    pub fn save_texture(&mut self, gl: &Gl, objects: &Objects, id: ResourceId) -> Result<()> {
        self.covers_outputs = false;
        for &level in objects.textures.records.get(id)?.shape.levels.keys() {
            self.save_level(gl, objects, id.into(), level)?;
        }
        Ok(())
    }

    pub fn save_attachments(&mut self, gl: &Gl, objects: &Objects, framebuffer: ResourceId) -> Result<()> {
        let Some(framebuffer) = objects.framebuffers.find(framebuffer) else { return Ok(()) };
        for attachment in &framebuffer.attachments {
            self.save_level(gl, objects, attachment.texture, attachment.level)?;
        }
        Ok(())
    }

    /// Saves all that a draw, a dispatch or a clear could write.
    pub fn save_outputs(&mut self, gl: &Gl, objects: &mut Objects) -> Result<()> {
        let have_changed = objects.take_output_changes();
        if self.covers_outputs && !have_changed {
            return Ok(());
        }
        self.covers_outputs = true;
        self.save_attachments(gl, objects, objects.framebuffers.draw)?;
        for image in objects.textures.image_units().values().filter(|image| image.access.0 != gl::READ_ONLY) {
            self.save_level(gl, objects, image.texture.into(), image.level)?;
        }
        for range in objects.buffers.writable_ranges() {
            self.save_range(gl, objects, range)?;
        }
        Ok(())
    }

    /// Makes what a window holds now its starting contents.
    pub fn keep_window(&mut self, gl: &Gl, window: ResourceId) {
        for texture in [TextureKey::Resource(window), TextureKey::WindowDepth(window)] {
            let mip = Mip { texture, level: 0 };
            self.written_mips.remove(&mip);
            if let Some(copy) = self.mips.remove(&mip) {
                copy.delete(gl);
            }
        }
    }

    /// Puts back what this run has written. `objects` have been rolled back, so each has its first storage.
    pub fn restore(&mut self, gl: &Gl, objects: &Objects) -> Result<()> {
        self.covers_outputs = false;
        for (id, Range { start, end }) in self.written_bytes.drain() {
            let buffer = objects.buffers.records.get(id)?;
            self.buffers[&id].copy_to(gl, start, buffer, start, end - start)?;
        }
        for mip in mem::take(&mut self.written_mips) {
            let copy = &self.mips[&mip];
            let texture = objects.textures.records.get(mip.texture)?;
            let size = copy.shape.level(0)?.size;
            copy_texels(gl, Location::start_of(copy, 0), Location::start_of(texture, mip.level), size)?;
        }
        Ok(())
    }
}
