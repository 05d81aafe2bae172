//! The calls that make textures and renderbuffers, give them storage, and bind them.

use super::{
    buffers::BufferRange,
    formats::TexelFormat,
    images::{Backing, Image, Level, Shape, face_of, mip_size},
    parameters::Parameters,
    prelude::*,
};

#[derive(Clone, Copy, Default)]
pub struct ImageUnit {
    pub texture: ResourceId,
    pub level: u32,
    /// `None` binds them all.
    pub layer: Option<u32>,
    pub access: u32,
    pub format: u32,
}

pub struct Textures {
    pub objects: Store<Image>,
    pub active_unit: u32,
    /// By unit and target.
    pub bound: BTreeMap<(u32, u32), ResourceId>,
    pub image_units: BTreeMap<u32, ImageUnit>,
}

impl Default for Textures {
    fn default() -> Self {
        Self { objects: Store::new("texture"), active_unit: 0, bound: BTreeMap::new(), image_units: BTreeMap::new() }
    }
}

/// The kind of texture that a call's target means. An external image was captured as plain texels.
fn kind_of(target: u32) -> u32 {
    match target {
        _ if face_of(target).is_some() => gl::TEXTURE_CUBE_MAP,
        _ if target == GLenum::GL_TEXTURE_EXTERNAL_OES.0 || target == gl::RENDERBUFFER => gl::TEXTURE_2D,
        _ => target,
    }
}

impl Textures {
    /// The texture, to edit. The first call with a target decides its kind for good.
    pub fn typed(&mut self, id: ResourceId, target: u32) -> Result<&mut Image> {
        if self.objects.get(id)?.shape.target == 0 {
            ensure!(target != 0, "texture {id} has never been bound, so it has no kind");
            self.objects.amend(id)?.shape.target = kind_of(target);
        }
        Ok(self.objects.edit(id)?)
    }
}

impl Player {
    pub fn create_texture(&mut self, id: ResourceId, target: u32) -> Result<()> {
        self.textures.objects.create(id, || Image::new(&self.gl, Shape { target, ..Shape::default() }))
    }

    pub fn texel_format(&self, asked: u32, kind: u32) -> Result<TexelFormat> {
        let texels = TexelFormat::new(&self.gl, asked, kind)?;
        if let Some(format) = texels.decoded_from {
            self.journal.note(NoteKind::Pixels, None, format!("this driver lacks {format}, so rdscope decodes it"));
        }
        Ok(texels)
    }

    /// Gives a texture all its storage at once. That takes a new object of the driver's.
    pub fn reshape(&mut self, id: ResourceId, shape: Shape) -> Result<()> {
        if self.textures.objects.get(id)?.shape != shape {
            self.save_image(id)?;
            let fresh = Image::new(&self.gl, shape)?;
            self.replace_image(id, fresh)?;
        }
        Ok(())
    }

    /// As [`reshape`](Self::reshape), for a shape that may have more samples than this driver gives.
    fn reshape_sampled(&mut self, id: ResourceId, mut shape: Shape) -> Result<()> {
        if shape.samples > 0 {
            let (asked, most) = (shape.samples, self.gl.most_samples(shape.level(0)?.texels.internal));
            if asked > most && self.windows.renderer == self.gl.about.name {
                self.note(
                    NoteKind::Pixels,
                    format!("texture {id} has no storage: this GPU refused it {asked} samples in the capture too"),
                );
                shape.is_void = true;
            } else if asked > most {
                self.note(NoteKind::Pixels, format!("targets with {asked} samples have {most} on this device"));
                shape.samples = most;
            }
        }
        self.reshape(id, shape)
    }

    fn replace_image(&mut self, id: ResourceId, fresh: Image) -> Result<()> {
        let image = self.textures.objects.edit(id)?;
        let old = std::mem::replace(image, Image { parameters: image.parameters.clone(), ..fresh });
        for (name, value) in image.parameters.changes_from(&Parameters::default(), image.shape.target) {
            image.give_parameter(&self.gl, name, value);
        }
        // The one that the frame started with stays, as views may share it.
        if self.textures.objects.at_start(id).is_none_or(|start| start.name != old.name) {
            self.framebuffers.forget(&self.gl, old.name);
            old.delete(&self.gl);
        } else {
            for (name, value) in Parameters::default().changes_from(&old.parameters, old.shape.target) {
                old.give_parameter(&self.gl, name, value);
            }
        }
        if self.is_in_frame() {
            let places: Vec<_> =
                self.textures.bound.iter().filter(|entry| *entry.1 == id).map(|entry| *entry.0).collect();
            places.into_iter().try_for_each(|(unit, target)| self.bind_texture(unit, target, id))?;
            self.rebind_framebuffers()?;
        }
        Ok(())
    }

    /// `size` is in the order of GL's calls.
    pub fn allocate_storage(
        &mut self,
        id: ResourceId,
        target: u32,
        levels: i32,
        format: u32,
        size: [i32; 3],
    ) -> Result<()> {
        let texels = self.texel_format(format, 0)?;
        let shape = &self.textures.typed(id, target)?.shape;
        let shape = Shape::chain(shape.target, texels, shape.reorder(fit_all(size)?), fit(levels)?)?;
        self.reshape(id, shape)
    }

    pub fn allocate_samples(
        &mut self,
        id: ResourceId,
        samples: i32,
        format: u32,
        size: [i32; 3],
        is_array: bool,
        fixed: bool,
    ) -> Result<()> {
        let target = if is_array { gl::TEXTURE_2D_MULTISAMPLE_ARRAY } else { gl::TEXTURE_2D_MULTISAMPLE };
        let shape = Shape::chain(target, self.texel_format(format, 0)?, fit_all(size)?, 1)?;
        self.reshape_sampled(id, Shape { samples: fit(samples.max(1))?, has_fixed_sample_locations: fixed, ..shape })
    }

    fn allocate_renderbuffer(
        &mut self,
        id: ResourceId,
        samples: i32,
        format: u32,
        [width, height]: [i32; 2],
    ) -> Result<()> {
        self.reshape_sampled(id, Shape::flat(self.texel_format(format, 0)?, [fit(width)?, fit(height)?], fit(samples)?))
    }

    /// Gives one mip of a mutable texture its storage, unless it has just that already.
    pub fn define_level(&mut self, id: ResourceId, index: u32, level: Level) -> Result<()> {
        ensure!(index < LEVELS, "a texture cannot have a mip {index}");
        let shape = &self.textures.objects.get(id)?.shape;
        if shape.levels.get(&index) == Some(&level) {
            return Ok(());
        }
        ensure!(!shape.is_immutable, "texture {id} is immutable");
        self.save_image(id)?;
        let image = self.textures.objects.edit(id)?;
        image.allocate_level(&self.gl, index, &level)?;
        if level.size.contains(&0) {
            image.shape.levels.remove(&index);
        } else {
            image.shape.levels.insert(index, level);
        }
        Ok(())
    }

    fn make_view(&mut self, c: &api::GlTextureView) -> Result<()> {
        self.textures.objects.get(c.texture)?;
        let (original, texels) = (self.textures.objects.get(c.original)?, self.texel_format(c.internal_format.0, 0)?);
        let [width, height, depth] = original.shape.level(c.first_level)?.size;
        ensure!(c.first_layer < depth, "texture {} has no layer {}", c.original, c.first_layer);
        let levels = c.levels.min(original.shape.levels.range(c.first_level..).count() as u32);
        let layers = if c.target.0 == gl::TEXTURE_3D { depth } else { c.layers.min(depth - c.first_layer) };
        let chain = Shape::chain(c.target.0, texels, [width, height, layers], levels)?;
        let mut view = Image::new(&self.gl, Shape::default())?;
        view.shape = Shape { target: chain.target, levels: chain.levels, ..original.shape.clone() };
        view.backing = match original.backing {
            Backing::View { of, first_level } => Backing::View { of, first_level: first_level + c.first_level },
            _ => Backing::View { of: c.original, first_level: c.first_level },
        };
        let ([name, of], format) = ([view.name, original.name].map(|name| name.0.get()), texels.internal);
        unsafe {
            self.gl.ext.glTextureView(name, c.target.0, of, format, c.first_level, levels, c.first_layer, c.layers)?
        };
        self.replace_image(c.texture, view)
    }

    pub fn attach_texture_buffer(&mut self, id: ResourceId, internal: u32, range: BufferRange) -> Result<()> {
        self.textures.typed(id, gl::TEXTURE_BUFFER)?.backing = Backing::Buffer { range, internal };
        self.saved.outputs_changed();
        self.give_texture_buffer(id)
    }

    pub fn give_texture_buffer(&self, id: ResourceId) -> Result<()> {
        let image = self.textures.objects.get(id)?;
        let (range, internal) = match image.backing {
            Backing::Buffer { range, internal } => (range, internal),
            _ => (BufferRange::default(), gl::R8),
        };
        image.bind_to_edit(&self.gl);
        let (ext, target, name) = (&self.gl.ext, gl::TEXTURE_BUFFER, self.buffers.raw_name(range.buffer));
        match self.buffers.objects.find(range.buffer) {
            Some(buffer) if range.size > 0 && (range.offset > 0 || range.size < buffer.size) => {
                buffer.holds(range.offset, range.size)?;
                unsafe { ext.glTexBufferRange(target, internal, name, fit(range.offset)?, fit(range.size)?)? }
            }
            _ => unsafe { ext.glTexBuffer(target, internal, name)? },
        }
        Ok(())
    }

    pub fn bind_texture(&mut self, unit: u32, target: u32, id: ResourceId) -> Result<()> {
        let (target, spare) = (kind_of(target), self.gl.limits.spare_unit);
        if self.textures.objects.find(id).is_some_and(|image| image.shape.target == 0) {
            self.textures.typed(id, target)?;
        }
        let name = self.textures.objects.find(id).map(|image| image.name);
        if name.is_some() {
            ensure!(unit < spare, "this device has {spare} texture units to give, and the call needs unit {unit}");
            self.textures.bound.insert((unit, target), id);
        } else if self.textures.bound.remove(&(unit, target)).is_none() {
            return Ok(());
        }
        unsafe {
            self.gl.active_texture(gl::TEXTURE0 + unit);
            self.gl.bind_texture(target, name);
        }
        Ok(())
    }

    /// Binds a texture to its own target. Null clears them all.
    fn bind_texture_unit(&mut self, unit: u32, id: ResourceId) -> Result<()> {
        if let Some(image) = self.textures.objects.find(id) {
            return self.bind_texture(unit, image.shape.target, id);
        }
        let targets: Vec<_> = self.textures.bound.range((unit, 0)..=(unit, u32::MAX)).map(|(key, _)| key.1).collect();
        targets.into_iter().try_for_each(|target| self.bind_texture(unit, target, ResourceId::NULL))
    }

    pub fn bind_image(&mut self, unit: u32, bound: ImageUnit) -> Result<()> {
        self.saved.outputs_changed();
        let Some(image) = self.textures.objects.find(bound.texture) else {
            self.textures.image_units.remove(&unit);
            unsafe { self.gl.bind_image_texture(unit, None, 0, false, 0, gl::READ_ONLY, gl::RGBA8) };
            return Ok(());
        };
        let ImageUnit { level, layer, access, format, .. } = bound;
        let (level, is_layered, layer) = (fit(level)?, layer.is_none(), fit(layer.unwrap_or(0))?);
        unsafe { self.gl.bind_image_texture(unit, Some(image.name), level, is_layered, layer, access, format) };
        self.textures.image_units.insert(unit, bound);
        Ok(())
    }

    fn register_shared(&mut self, c: &api::WglDXRegisterObjectNV) -> Result<()> {
        let (id, format, target) = (c.resource, c.internal_format.0, kind_of(c.target.0));
        if matches!(target, 0 | gl::TEXTURE_BUFFER) {
            return self.allocate_buffer(id, c.width.into(), Blob::default(), gl::STATIC_DRAW);
        }
        let size = mip_size(target, [c.width, c.height, if target == gl::TEXTURE_3D { c.depth } else { c.layers }], 0);
        let shape = Shape::chain(target, self.texel_format(format, 0)?, size, c.mips.max(1))?;
        let samples = if super::images::is_multisampled(target) { c.samples } else { 0 };
        self.reshape_sampled(id, Shape { samples, has_fixed_sample_locations: true, ..shape })
    }
}

calls! { |p, c|
    GlGenTextures => p.create_texture(c.texture, 0)?,
    GlCreateTextures => p.create_texture(c.texture, kind_of(c.target.0))?,
    GlGenRenderbuffers | GlCreateRenderbuffers => p.create_texture(c.renderbuffer, gl::TEXTURE_2D)?,

    GlTextureStorage1DEXT => p.allocate_storage(c.texture, c.target.0, c.levels, c.internal_format.0, [c.width, 1, 1])?,
    GlTextureStorage2DEXT => {
        p.allocate_storage(c.texture, c.target.0, c.levels, c.internal_format.0, [c.width, c.height, 1])?;
    },
    GlTextureStorage3DEXT => {
        p.allocate_storage(c.texture, c.target.0, c.levels, c.internal_format.0, [c.width, c.height, c.depth])?;
    },
    GlTextureStorageMem1DEXT => p.allocate_storage(c.texture, 0, c.levels, c.internal_format.0, [c.width, 1, 1])?,
    GlTextureStorageMem2DEXT => p.allocate_storage(c.texture, 0, c.levels, c.internal_format.0, [c.width, c.height, 1])?,
    GlTextureStorageMem3DEXT => {
        p.allocate_storage(c.texture, 0, c.levels, c.internal_format.0, [c.width, c.height, c.depth])?;
    },
    GlTextureStorage2DMultisampleEXT | GlTextureStorageMem2DMultisampleEXT => {
        let size = [c.width, c.height, 1];
        p.allocate_samples(c.texture, c.samples, c.internal_format.0, size, false, c.fixed_sample_locations)?;
    },
    GlTextureStorage3DMultisampleEXT | GlTextureStorageMem3DMultisampleEXT => {
        let size = [c.width, c.height, c.depth];
        p.allocate_samples(c.texture, c.samples, c.internal_format.0, size, true, c.fixed_sample_locations)?;
    },
    GlNamedRenderbufferStorageEXT => p.allocate_renderbuffer(c.renderbuffer, 0, c.internal_format.0, [c.width, c.height])?,
    GlNamedRenderbufferStorageMultisampleEXT => {
        p.allocate_renderbuffer(c.renderbuffer, c.samples, c.internal_format.0, [c.width, c.height])?;
    },
    GlRenderbufferStorageMultisampleEXT => {
        let samples = if p.is_es_capture { p.without_implicit_samples(c.samples) } else { c.samples };
        p.allocate_renderbuffer(c.renderbuffer, samples, c.internal_format.0, [c.width, c.height])?;
    },
    WglDXRegisterObjectNV => p.register_shared(c)?,
    GlTextureView => p.make_view(c)?,
    GlTextureBufferEXT => p.attach_texture_buffer(c.texture, c.internal_format.0, BufferRange::whole(c.buffer))?,
    GlTextureBufferRangeEXT => {
        let range = BufferRange { buffer: c.buffer, offset: c.offset, size: c.size };
        p.attach_texture_buffer(c.texture, c.internal_format.0, range)?;
    },

    GlActiveTexture => p.textures.active_unit = c.unit.0.wrapping_sub(gl::TEXTURE0),
    GlBindTexture => p.bind_texture(p.textures.active_unit, c.target.0, c.texture)?,
    GlBindMultiTextureEXT => p.bind_texture(c.unit.0.wrapping_sub(gl::TEXTURE0), c.target.0, c.texture)?,
    GlBindTextureUnit => p.bind_texture_unit(c.unit, c.texture)?,
    GlBindTextures => for (i, unit) in binding_points(c.first, c.count)? {
        p.bind_texture_unit(unit, at(&c.textures, i))?;
    },
    GlBindImageTexture => {
        let (level, layer) = (fit(c.level)?, if c.layered { None } else { Some(fit(c.layer)?) });
        p.bind_image(c.unit, ImageUnit { texture: c.texture, level, layer, access: c.access.0, format: c.format.0 })?;
    },
    GlBindImageTextures => for (i, unit) in binding_points(c.first, c.count)? {
        let texture = at(&c.textures, i);
        let format = p.textures.objects.find(texture).map_or(0, |image| match image.backing {
            Backing::Buffer { internal, .. } => internal,
            _ => image.shape.levels.get(&0).map_or(0, |level| level.texels.internal),
        });
        p.bind_image(unit, ImageUnit { texture, level: 0, layer: None, access: gl::READ_WRITE, format })?;
    },
}
