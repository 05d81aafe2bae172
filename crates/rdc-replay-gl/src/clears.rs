//! Clears of framebuffers, textures and buffers.

use super::{formats::Pixels, prelude::*, transfers::Destination};

/// One texel, with room for the widest.
struct Texel<'a>(GLenum, GLenum, &'a [u64; 4]);

impl Player {
    fn clear_framebuffer(&mut self, id: ResourceId, clear: impl FnOnce(&Gl)) -> Result<()> {
        self.with_framebuffers(id, id, clear)
    }

    fn clear_texture(&mut self, to: Destination, Texel(format, kind, texel): Texel) -> Result<()> {
        let Pixels { format, kind, .. } = Pixels::new(format.0, kind.0)?;
        self.region_to_write(&to)?;
        let (name, [x, y, z], [w, h, d]) = (self.textures.objects.get(to.texture)?.name.0.get(), to.origin, to.size);
        Ok(unsafe {
            self.gl.ext.glClearTexSubImage(name, to.level, x, y, z, w, h, d, format, kind, texel.as_ptr().cast())
        }?)
    }

    fn clear_buffer(&mut self, id: ResourceId, internal: GLenum, offset: u64, size: u64, texel: Texel) -> Result<()> {
        let (buffer, target) = (self.buffer_to_write(id, offset, size)?, gl::COPY_WRITE_BUFFER);
        let (Texel(GLenum(format), GLenum(kind), texel), offset, size) = (texel, fit(offset)?, fit(size)?);
        unsafe {
            self.gl.bind_buffer(target, Some(buffer.name));
            Ok(self.gl.ext.glClearBufferSubData(
                target,
                internal.0,
                offset,
                size,
                format,
                kind,
                texel.as_ptr().cast(),
            )?)
        }
    }
}

calls! { |p, c|
    GlClear => {
        p.save_outputs()?;
        if p.is_drawing() {
            p.gl.clear(c.mask.0);
        }
    },
    GlClearNamedFramebufferfv => p.clear_framebuffer(c.framebuffer, |gl| {
        gl.clear_buffer_f32_slice(c.buffer.0, c.draw_buffer.cast_unsigned(), &four(&c.value));
    })?,
    GlClearNamedFramebufferiv => p.clear_framebuffer(c.framebuffer, |gl| {
        gl.clear_buffer_i32_slice(c.buffer.0, c.draw_buffer.cast_unsigned(), &four(&c.value));
    })?,
    GlClearNamedFramebufferuiv => p.clear_framebuffer(c.framebuffer, |gl| {
        gl.clear_buffer_u32_slice(c.buffer.0, c.draw_buffer.cast_unsigned(), &four(&c.value));
    })?,
    GlClearNamedFramebufferfi => p.clear_framebuffer(c.framebuffer, |gl| {
        gl.clear_buffer_depth_stencil(c.buffer.0, c.draw_buffer.cast_unsigned(), c.depth, c.stencil);
    })?,
    GlClearTexImage => {
        let shape = &p.textures.objects.get(c.texture)?.shape;
        let size = shape.reorder(shape.level(fit(c.level)?)?.size).map(u32::cast_signed);
        let to = Destination { texture: c.texture, target: 0, level: c.level, origin: [0; 3], size };
        p.clear_texture(to, Texel(c.format, c.type_, &c.data))?;
    },
    GlClearTexSubImage => {
        let (origin, size) = ([c.xoffset, c.yoffset, c.zoffset], [c.width, c.height, c.depth]);
        let to = Destination { texture: c.texture, target: 0, level: c.level, origin, size };
        p.clear_texture(to, Texel(c.format, c.type_, &c.data))?;
    },
    GlClearNamedBufferDataEXT => {
        let size = p.buffers.objects.get(c.buffer)?.size;
        p.clear_buffer(c.buffer, c.internal_format, 0, size, Texel(c.format, c.type_, &c.data))?;
    },
    GlClearNamedBufferSubDataEXT => {
        p.clear_buffer(c.buffer, c.internal_format, c.offset, c.size, Texel(c.format, c.type_, &c.data))?;
    },
}
