//! Writes to buffers and textures. Each is checked against our record, and what it destroys is saved first.

use std::rc::Rc;

use rdc_core::{Blob, ResourceId};
use rdc_protocol::NoteKind;
use rdc_replay::{Result, require};

use super::{Payloads, Saved};
use crate::{
    driver::checks::{MOST_OBJECT_BYTES, check_payload, check_range, fit, fit_all},
    objects::{
        Env, Objects,
        buffers::Buffer,
        textures::{Level, Region, Shape, Texture, face_of},
    },
};

pub struct Writer<'a> {
    pub env: &'a Env,
    pub objects: &'a mut Objects,
    pub saved: &'a mut Saved,
    pub payloads: &'a mut Payloads,
}

/// Where a call writes in a texture, in the call's own numbers and order of axes.
#[derive(Clone, Copy)]
pub struct Destination {
    pub texture: ResourceId,
    /// `GL_NONE` if the call has none.
    pub target: u32,
    pub level: i32,
    pub origin: [i32; 3],
    pub size: [i32; 3],
}

impl Writer<'_> {
    /// The bytes of a blob, which must have at least `needed`.
    fn payload(&mut self, blob: Blob, needed: u64) -> Result<Rc<Vec<u8>>> {
        check_payload(blob.size, needed)?;
        self.payloads.get(self.env, blob)
    }

    /// Gives a buffer new storage. `data` is empty, or fills it.
    pub fn allocate_buffer(&mut self, id: ResourceId, size: u64, data: Blob, usage: u32) -> Result<()> {
        let gl = &self.env.gl;
        require!(
            size <= MOST_OBJECT_BYTES,
            Unsupported,
            "a buffer of {size} bytes is past the limit of {MOST_OBJECT_BYTES}"
        );
        let bytes = if data.is_empty() { Rc::default() } else { self.payload(data, size)? };
        let most = gl.limits.buffer_bytes;
        if size > most {
            let text = format!("buffer {id} is cut to the {most} bytes that this driver can reach");
            self.env.note(NoteKind::Suspect, text);
        }
        self.saved.save_bytes(gl, self.objects, id, 0..u64::MAX)?;
        let buffer = self.objects.buffers.records.edit(id)?;
        buffer.usage = usage;
        buffer.allocate(gl, size.min(most), &bytes)
    }

    /// The buffer, once a range of it is ready to be written.
    pub fn buffer_to_write(&mut self, id: ResourceId, offset: u64, size: u64) -> Result<Buffer> {
        let buffer = self.objects.buffers.records.get(id)?.clone();
        check_range(offset, size, buffer.size, format_args!("buffer {id}"))?;
        self.saved.save_bytes(&self.env.gl, self.objects, id, offset..offset + size)?;
        Ok(buffer)
    }

    pub fn write_buffer(&mut self, id: ResourceId, offset: u64, size: u64, data: Blob) -> Result<()> {
        let buffer = self.buffer_to_write(id, offset, size)?;
        let bytes = self.payload(data, size)?;
        buffer.write(&self.env.gl, offset, &bytes[..size as usize])
    }

    /// Gives a texture all its storage at once, unless it has just that already.
    pub fn allocate_texture(&mut self, id: ResourceId, shape: Shape) -> Result<()> {
        let shape = self.objects.textures.limit_samples(self.env, id, shape)?;
        if self.objects.textures.records.get(id)?.shape == shape {
            return Ok(());
        }
        self.save_texture(id)?;
        // Immutable storage cannot be replaced, so this takes a new object of the driver's.
        let fresh = Texture::new(&self.env.gl, shape)?;
        self.objects.replace_texture(self.env, id, fresh)
    }

    /// Gives one mip of a mutable texture its storage, unless it has just that already.
    pub fn define_level(&mut self, id: ResourceId, index: u32, level: Level) -> Result<()> {
        if !self.objects.textures.is_new_level(id, index, &level)? {
            return Ok(());
        }
        self.save_texture(id)?;
        self.objects.textures.records.edit(id)?.define_level(&self.env.gl, index, level)
    }

    /// The region of a texture that `to` names, once it is ready to be written.
    pub fn region_to_write(&mut self, to: Destination) -> Result<Region> {
        let texture = self.objects.textures.edit_as(to.texture, to.target)?;
        let mut origin = texture.shape.reorder(fit_all(to.origin)?);
        if let Some(face) = face_of(to.target) {
            origin[2] = face;
        }
        let size = texture.shape.reorder(fit_all(to.size)?);
        let level = fit(to.level)?;
        let checked = texture.shape.level(level)?.check_box(origin, size);
        checked.map_err(|fault| fault.about(format!("texture {}", to.texture)))?;
        self.prepare_level(to.texture, level)?;
        Ok(Region { level, origin, size })
    }

    /// Makes a mip ready for a write that the caller checks.
    pub fn prepare_level(&mut self, id: ResourceId, level: u32) -> Result<()> {
        self.objects.textures.records.edit(id)?.is_filled = true;
        self.saved.save_level(&self.env.gl, self.objects, id.into(), level)
    }

    pub fn save_texture(&mut self, id: ResourceId) -> Result<()> {
        self.saved.save_texture(&self.env.gl, self.objects, id)
    }
}
