//! Initial contents: what each object held when the frame began.

use api::GLNamespace as Kind;
use rdc_core::format::{Channel, gl_stored_as};

use super::{
    buffers::BufferRange,
    formats::{Pixels, TexelFormat, UNSWIZZLED, image_bytes},
    framebuffers::{Attachment, Layers},
    images::{Backing, Level, Shape, is_multisampled, mip_size},
    painter::{Canvas, Stroke},
    parameters::{Parameter, SRGB_DECODE},
    prelude::*,
    readback::Scratch,
    transfers::Region,
};

/// The parameters that textures and samplers share. Both records have the same members for them.
macro_rules! sampling {
    ($state:ident) => {
        [
            (gl::TEXTURE_MIN_FILTER, symbol($state.min_filter)),
            (gl::TEXTURE_MAG_FILTER, symbol($state.mag_filter)),
            (gl::TEXTURE_WRAP_R, symbol($state.wrap[0])),
            (gl::TEXTURE_WRAP_S, symbol($state.wrap[1])),
            (gl::TEXTURE_WRAP_T, symbol($state.wrap[2])),
            (gl::TEXTURE_COMPARE_FUNC, symbol($state.compare_func)),
            (gl::TEXTURE_COMPARE_MODE, Some(Parameter::symbol($state.compare_mode.0))),
            (gl::TEXTURE_MIN_LOD, Some(Parameter::float($state.min_lod))),
            (gl::TEXTURE_MAX_LOD, Some(Parameter::float($state.max_lod))),
            (gl::TEXTURE_LOD_BIAS, Some(Parameter::float($state.lod_bias))),
            (gl::TEXTURE_BORDER_COLOR, Some(Parameter::Floats($state.border))),
            (gl::TEXTURE_MAX_ANISOTROPY, ($state.max_aniso >= 1.0).then(|| Parameter::float($state.max_aniso))),
        ]
    };
}

/// A parameter that the capturing driver lacked is stored as 0.
fn symbol(value: GLenum) -> Option<Parameter> {
    (value.0 != 0).then(|| Parameter::symbol(value.0))
}

/// ES converts nothing on upload, and an unsized format's texels are stored in one type whatever they were made with.
fn convert_for_es(stored: Pixels, texels: TexelFormat, bytes: &[u8]) -> Result<Option<(Pixels, Vec<u8>)>> {
    let each = bytes.chunks_exact(stored.layout.block_bytes() as usize).flat_map(|texel| stored.layout.values(texel));
    Ok(match (stored.kind, texels.transfer()) {
        (gl::UNSIGNED_BYTE, Some((format, gl::HALF_FLOAT | gl::FLOAT))) => {
            let floats = bytes.iter().flat_map(|&byte| (f32::from(byte) / 255.0).to_ne_bytes());
            Some((Pixels::new(format, gl::FLOAT)?, floats.collect()))
        }
        (gl::FLOAT_32_UNSIGNED_INT_24_8_REV, Some((format, kind @ gl::UNSIGNED_INT_24_8))) => {
            let mut words = Vec::new();
            for (channel, value) in each {
                match (channel, words.last_mut()) {
                    (Channel::Stencil, Some(word)) => *word |= value.as_f64() as u32,
                    _ => words.push(((value.as_f64().clamp(0.0, 1.0) * 16_777_215.0).round() as u32) << 8),
                }
            }
            Some((Pixels::new(format, kind)?, words.into_iter().flat_map(u32::to_ne_bytes).collect()))
        }
        _ => None,
    })
}

impl Player {
    fn fill_buffer(&mut self, id: ResourceId, size: u64, data: Blob) -> Result<()> {
        let buffer = self.buffers.objects.get(id)?;
        if size > buffer.size {
            return self.allocate_buffer(id, size, data, buffer.usage);
        }
        self.write_buffer(id, 0, size, data)
    }

    fn fill_texture(&mut self, id: ResourceId, state: &api::TextureStateInitialData, images: &[Blob]) -> Result<()> {
        let (asked, target) = (state.internal_format.0, self.textures.typed(id, state.target.0)?.shape.target);
        if asked == gl::NONE {
            return Ok(());
        }
        if target == gl::TEXTURE_BUFFER {
            let (offset, size) = (state.buffer_offset.into(), state.buffer_size.into());
            let room = self.buffers.objects.find(state.buffer).map_or(0, |buffer| buffer.size.saturating_sub(offset));
            return self.attach_texture_buffer(
                id,
                asked,
                BufferRange { buffer: state.buffer, offset, size: room.min(size) },
            );
        }
        let mut parameters = vec![(gl::DEPTH_STENCIL_TEXTURE_MODE, symbol(state.depth_mode))];
        if state.swizzle.iter().any(|source| source.0 != gl::ZERO) {
            parameters.extend((gl::TEXTURE_SWIZZLE_R..).zip(state.swizzle.map(|it| Some(Parameter::symbol(it.0)))));
        }
        if !is_multisampled(target) {
            parameters.extend(sampling!(state));
            parameters.extend([
                (SRGB_DECODE, symbol(state.srgb_decode)),
                (gl::TEXTURE_CUBE_MAP_SEAMLESS, Some(Parameter::Integer(state.seamless))),
                (gl::TEXTURE_BASE_LEVEL, Some(Parameter::Integer(state.base_level))),
                (gl::TEXTURE_MAX_LEVEL, Some(Parameter::Integer(state.max_level))),
            ]);
        }
        for (name, value) in parameters {
            let has_no_mips =
                target == gl::TEXTURE_RECTANGLE && (gl::TEXTURE_MIN_LOD..=gl::TEXTURE_MAX_LEVEL).contains(&name);
            value
                .filter(|_| !has_no_mips)
                .map_or(Ok(()), |value| self.set_texture_parameter(id, target, name, value))?;
        }
        if images.is_empty() {
            return Ok(());
        }

        // The calls before the frame include those that gave it another shape during the frame.
        let shape = &self.textures.objects.get(id)?.shape;
        let (top, is_immutable) = (shape.reorder([state.width, state.height, state.depth]), shape.is_immutable);
        let known = shape.levels.values().map(|level| level.texels).find(|texels| texels.asked == asked);
        let texels = known.map_or_else(|| self.texel_format(asked, 0), Ok)?;
        let faces = if target == gl::TEXTURE_CUBE_MAP { 6 } else { 1 };
        for (level, blobs) in (0..).zip(images.chunks(faces)) {
            let size = mip_size(target, top, level);
            if !is_immutable {
                self.define_level(id, level, Level { size, texels })?;
            }
            for (face, &blob) in (0..).zip(blobs) {
                let region = Region { level, origin: [0, 0, face], size: [size[0], size[1], size[2] / faces as u32] };
                self.fill_region(id, region, asked, state.samples, blob)?;
            }
        }
        Ok(())
    }

    fn fill_region(&mut self, id: ResourceId, region: Region, asked: u32, samples: u32, blob: Blob) -> Result<()> {
        let bytes = self.bytes(blob, 0)?;
        let image = self.textures.objects.edit(id)?;
        if image.shape.is_void {
            return Ok(());
        }
        image.is_filled = true;
        let (gl, texels) = (&*self.gl, image.shape.level(region.level)?.texels);
        let stored = gl_stored_as(asked).map(|(format, kind)| Pixels::new(format, kind)).transpose()?;
        let converted =
            stored.filter(|_| gl.is_es).map_or(Ok(None), |stored| convert_for_es(stored, texels, &bytes))?;
        let (pixels, bytes) = converted.as_ref().map_or((stored, &bytes[..]), |(pixels, bytes)| (Some(*pixels), bytes));
        if !is_multisampled(image.shape.target) {
            return image.upload(gl, region, pixels, bytes);
        }

        // Each sample is stored as a layer, and has to be drawn in.
        let ([width, height, layers], format) = (region.size, texels.format);
        let flat = Scratch::new(gl, Shape::flat(TexelFormat { swizzle: UNSWIZZLED, ..texels }, [width, height], 0))?;
        let whole = Region { size: [width, height, 1], ..region };
        let stride = image_bytes(pixels.map_or(format, |pixels| pixels.layout), whole.size)?;
        let mut planes = bytes.chunks(fit(stride.max(1))?);
        let strokes = [
            (format.has_colour(), Stroke::Colour),
            (format.has_depth(), Stroke::Depth),
            (format.has_stencil(), Stroke::Stencil),
        ];
        for layer in 0..layers {
            let canvas = Canvas::new(gl, image, layer)?;
            canvas.clear();
            for sample in 0..samples.clamp(1, 32) {
                flat.1.upload(gl, whole, pixels, planes.next().unwrap_or_default())?;
                unsafe { gl.ext.glSampleMaski(0, 1 << sample)? };
                gl.set_enabled(gl::SAMPLE_MASK, true);
                let mut wanted = strokes.iter().filter(|stroke| stroke.0);
                let painted = wanted.try_for_each(|stroke| self.painter.paint(&canvas, &flat.1, 0, stroke.1));
                gl.set_enabled(gl::SAMPLE_MASK, false);
                painted?;
            }
        }
        Ok(())
    }

    /// A driver may hand out storage with anything in it, and two runs would differ.
    pub fn clear_unfilled_images(&self) {
        let unfilled =
            self.textures.objects.all().filter(|(_, image)| !image.is_filled && image.backing == Backing::Own);
        for (_, image) in unfilled {
            for (&index, level) in &image.shape.levels {
                let Some((format, kind)) = level.texels.transfer() else { continue };
                let ([w, h, d], name) = (image.shape.reorder(level.size).map(u32::cast_signed), image.name.0.get());
                let (index, zeros) = (index.cast_signed(), std::ptr::null());
                unsafe { self.gl.ext.glClearTexSubImage(name, index, 0, 0, 0, w, h, d, format, kind, zeros) }.ok();
            }
        }
        self.gl.ext.take_error();
    }

    fn fill_framebuffer(&mut self, id: ResourceId, state: &api::FramebufferInitialData) -> Result<()> {
        for (slot, stored) in state.attachments.iter().enumerate().take(super::framebuffers::SLOTS) {
            self.without_implicit_samples(stored.samples);
            let layers = match stored {
                _ if stored.views > 1 => Layers::Views(fit(stored.first_view)?, fit(stored.views)?),
                _ if stored.layered => Layers::All,
                _ => Layers::One(fit(stored.layer)?),
            };
            let attachment = Attachment { image: stored.object, level: fit(stored.level)?, layers };
            self.edit_framebuffer(id, |framebuffer| framebuffer.attachments[slot] = attachment)?;
        }
        self.set_draw_buffers(id, &state.draw_buffers)?;
        self.set_read_buffer(id, state.read_buffer)
    }

    fn fill_sampler(&mut self, id: ResourceId, state: &api::SamplerInitialData) -> Result<()> {
        const FIRST_WITH_ANISOTROPY: u64 = 0x23;
        let is_known = |name| name != gl::TEXTURE_MAX_ANISOTROPY || self.capture.version() >= FIRST_WITH_ANISOTROPY;
        let known: Vec<_> = sampling!(state).into_iter().filter(|(name, _)| is_known(*name)).collect();
        known
            .into_iter()
            .try_for_each(|(name, value)| value.map_or(Ok(()), |it| self.set_sampler_parameter(id, name, it)))
    }

    /// What Direct3D left in a shared object.
    fn fill_shared(&mut self, c: &api::WglDXLockObjectsNV) -> Result<()> {
        if c.target.0 == gl::NONE {
            return self.write_buffer(c.resource, 0, c.length.into(), c.contents);
        }
        self.save_image(c.resource)?;
        let faces = if c.target.0 == gl::TEXTURE_CUBE_MAP { 6 } else { 1 };
        for (index, &blob) in (0..).zip(&c.images) {
            let shape = &self.textures.objects.get(c.resource)?.shape;
            ensure!(shape.samples == 0, "multisampled textures shared with Direct3D are not supported");
            let [width, height, depth] = shape.level(index / faces)?.size;
            let region =
                Region { level: index / faces, origin: [0, 0, index % faces], size: [width, height, depth / faces] };
            self.fill_region(c.resource, region, c.internal_format.0, 1, blob)?;
        }
        Ok(())
    }
}

calls! { |p, c|
    InitialContents => match c.kind {
        _ if p.is_in_frame() => bail!("initial contents belong before the frame"),
        Kind::Buffer => p.fill_buffer(c.id, c.size.into(), c.data)?,
        Kind::Texture if c.texture.target.0 != gl::NONE => p.fill_texture(c.id, &c.texture, &c.images)?,
        Kind::Program => p.programs.objects.edit(c.id)?.start = Some(Rc::new((**c).clone())),
        Kind::Sampler if c.sampler.valid => p.fill_sampler(c.id, &c.sampler)?,
        Kind::Framebuffer if c.framebuffer.valid => p.fill_framebuffer(c.id, &c.framebuffer)?,
        Kind::VertexArray if c.vertex_array.valid => p.fill_vertex_array(c.id, &c.vertex_array)?,
        Kind::ProgramPipeline if c.pipeline.valid => *p.programs.pipelines.edit(c.id)? = c.pipeline.programs,
        Kind::TransformFeedback if c.feedback.valid => {
            let api::FeedbackInitialData { buffers, offsets, sizes, .. } = c.feedback;
            let range = |i: usize| BufferRange { buffer: buffers[i], offset: offsets[i], size: sizes[i] };
            p.feedback.objects.edit(c.id)?.ranges = std::array::from_fn(range);
        }
        _ => {}
    },
    WglDXLockObjectsNV => p.fill_shared(c)?,
}
