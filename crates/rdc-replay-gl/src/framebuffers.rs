//! Framebuffers. Calls edit our record, and the driver's object catches up with it whenever it is bound.

use std::ops::Range;

use super::{
    images::{Image, face_of},
    prelude::*,
};

/// Eight colours, then depth and stencil, as initial contents have them.
pub const SLOTS: usize = 10;
pub const DEPTH: usize = 8;
pub const STENCIL: usize = 9;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Attachment {
    pub image: ResourceId,
    pub level: u32,
    pub layers: Layers,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Layers {
    #[default]
    All,
    One(u32),
    /// The first, and how many.
    Views(u32, u32),
}

#[derive(Clone)]
pub struct Framebuffer {
    pub attachments: [Attachment; SLOTS],
    pub draw_buffers: [u32; 8],
    pub read_buffer: u32,
    /// The size and such of one with no attachments.
    parameters: BTreeMap<u32, i32>,
}

impl Default for Framebuffer {
    fn default() -> Self {
        let (attachments, parameters) = Default::default();
        Self {
            attachments,
            draw_buffers: padded(&[gl::COLOR_ATTACHMENT0]),
            read_buffer: gl::COLOR_ATTACHMENT0,
            parameters,
        }
    }
}

fn padded(buffers: &[u32]) -> [u32; 8] {
    std::array::from_fn(|index| at(buffers, index))
}

impl Framebuffer {
    /// What the draw buffer `index` writes to.
    pub fn colour(&self, index: usize) -> Option<Attachment> {
        let slot = self.draw_buffers.get(index)?.checked_sub(gl::COLOR_ATTACHMENT0)?;
        self.attachments[..DEPTH].get(slot as usize).copied()
    }
}

/// The driver's object, and what it has been given.
struct Live {
    name: gl::Framebuffer,
    given: Framebuffer,
    textures: [Option<gl::Texture>; SLOTS],
}

pub struct Framebuffers {
    pub objects: Store<Framebuffer>,
    /// Null stands for the current window.
    pub draw: ResourceId,
    pub read: ResourceId,
    live: HashMap<ResourceId, Live>,
}

impl Default for Framebuffers {
    fn default() -> Self {
        let (draw, read, live) = Default::default();
        Self { objects: Store::new("framebuffer"), draw, read, live }
    }
}

impl Framebuffers {
    /// Drops the driver's objects that hold a texture, before its name can be used again.
    pub fn forget(&mut self, gl: &Gl, texture: gl::Texture) {
        for (_, live) in self.live.extract_if(|_, live| live.textures.contains(&Some(texture))) {
            unsafe { gl.delete_framebuffer(live.name) };
        }
    }
}

pub fn attachment_point(slot: usize) -> u32 {
    match slot {
        DEPTH => gl::DEPTH_ATTACHMENT,
        STENCIL => gl::STENCIL_ATTACHMENT,
        _ => gl::COLOR_ATTACHMENT0 + slot as u32,
    }
}

fn slots(point: u32) -> Result<Range<usize>> {
    Ok(match point {
        gl::DEPTH_ATTACHMENT => DEPTH..STENCIL,
        gl::STENCIL_ATTACHMENT => STENCIL..SLOTS,
        gl::DEPTH_STENCIL_ATTACHMENT => DEPTH..SLOTS,
        gl::COLOR_ATTACHMENT0..=gl::COLOR_ATTACHMENT7 => {
            let slot = (point - gl::COLOR_ATTACHMENT0) as usize;
            slot..slot + 1
        }
        _ => bail!("there is no attachment {}", GLenum(point)),
    })
}

/// A window's buffers are all its one colour attachment.
fn as_attachment(buffer: u32) -> u32 {
    if (gl::FRONT_LEFT..=gl::FRONT_AND_BACK).contains(&buffer) { gl::COLOR_ATTACHMENT0 } else { buffer }
}

/// Attaches to the framebuffer that is bound to `to`.
pub fn attach(gl: &Gl, to: u32, slot: usize, image: Option<&Image>, level: u32, layers: Layers) -> Result<()> {
    let (point, level) = (attachment_point(slot), fit(level)?);
    unsafe {
        let Some(Image { name, shape, .. }) = image else {
            gl.framebuffer_renderbuffer(to, point, gl::RENDERBUFFER, None);
            return Ok(());
        };
        match (shape.target, layers) {
            (gl::TEXTURE_2D | gl::TEXTURE_2D_MULTISAMPLE | gl::TEXTURE_RECTANGLE, _) => {
                gl.framebuffer_texture_2d(to, point, shape.target, Some(*name), level);
            }
            (gl::TEXTURE_1D, _) | (_, Layers::All) => gl.ext.glFramebufferTexture(to, point, name.0.get(), level)?,
            (gl::TEXTURE_CUBE_MAP, Layers::One(face)) => {
                gl.framebuffer_texture_2d(to, point, shape.target_at(face), Some(*name), level);
            }
            (_, Layers::One(layer)) => gl.framebuffer_texture_layer(to, point, Some(*name), level, fit(layer)?),
            (_, Layers::Views(first, views)) => {
                gl.ext.glFramebufferTextureMultiviewOVR(to, point, name.0.get(), level, fit(first)?, fit(views)?)?;
            }
        }
    }
    Ok(())
}

impl Player {
    pub fn framebuffer(&self, id: ResourceId) -> Result<&Framebuffer> {
        Ok(self.framebuffers.objects.get(self.windows.resolve(id))?)
    }

    /// Brings the driver's object up to date and binds it, without changing our record of what is bound.
    pub fn give_framebuffer(&mut self, to: u32, id: ResourceId) -> Result<()> {
        let (gl, id) = (&*self.gl, self.windows.resolve(id));
        let wanted = self.framebuffers.objects.get(id).inspect_err(|_| unsafe { gl.bind_framebuffer(to, None) })?;
        let live = match self.framebuffers.live.entry(id) {
            Entry::Occupied(live) => live.into_mut(),
            Entry::Vacant(place) => {
                let name = unsafe { gl.create_framebuffer() }.map_err(Error::msg)?;
                place.insert(Live { name, given: Framebuffer::default(), textures: [None; SLOTS] })
            }
        };
        unsafe { gl.bind_framebuffer(to, Some(live.name)) };
        for (slot, attachment) in wanted.attachments.iter().enumerate() {
            let image = self.textures.objects.find(attachment.image).filter(|image| image.shape.target != 0);
            let name = image.map(|image| image.name);
            if name != live.textures[slot] || (name.is_some() && *attachment != live.given.attachments[slot]) {
                attach(gl, to, slot, image, attachment.level, attachment.layers)?;
                (live.textures[slot], live.given.attachments[slot]) = (name, *attachment);
            }
        }
        unsafe {
            if to == gl::DRAW_FRAMEBUFFER && live.given.draw_buffers != wanted.draw_buffers {
                let count = wanted.draw_buffers.iter().rposition(|&buffer| buffer != gl::NONE).unwrap_or(0) + 1;
                gl.draw_buffers(&wanted.draw_buffers[..count]);
                live.given.draw_buffers = wanted.draw_buffers;
            }
            if to == gl::READ_FRAMEBUFFER && live.given.read_buffer != wanted.read_buffer {
                gl.read_buffer(wanted.read_buffer);
                live.given.read_buffer = wanted.read_buffer;
            }
            if live.given.parameters != wanted.parameters {
                for name in live.given.parameters.keys().chain(wanted.parameters.keys()) {
                    gl.ext.glFramebufferParameteri(to, *name, wanted.parameters.get(name).copied().unwrap_or(0))?;
                }
                live.given.parameters.clone_from(&wanted.parameters);
            }
        }
        Ok(())
    }

    pub fn rebind_framebuffers(&mut self) -> Result<()> {
        self.saved.outputs_changed();
        if self.is_in_frame() {
            let read = self.give_framebuffer(gl::READ_FRAMEBUFFER, self.framebuffers.read);
            self.give_framebuffer(gl::DRAW_FRAMEBUFFER, self.framebuffers.draw).and(read)?;
        }
        Ok(())
    }

    /// Runs `work` with other framebuffers bound, once what it draws into is saved.
    pub fn with_framebuffers(&mut self, read: ResourceId, draw: ResourceId, work: impl FnOnce(&Gl)) -> Result<()> {
        self.save_attachments(draw)?;
        if !self.is_drawing() {
            return Ok(());
        }
        let bound =
            self.give_framebuffer(gl::READ_FRAMEBUFFER, read).and(self.give_framebuffer(gl::DRAW_FRAMEBUFFER, draw));
        bound.map(|()| work(&self.gl)).and(self.rebind_framebuffers())
    }

    pub fn save_attachments(&mut self, id: ResourceId) -> Result<()> {
        let attachments = self.framebuffer(id).map(|framebuffer| framebuffer.attachments).unwrap_or_default();
        attachments.into_iter().try_for_each(|attachment| self.save_level(attachment.image, attachment.level))
    }

    pub fn edit_framebuffer(&mut self, id: ResourceId, edit: impl FnOnce(&mut Framebuffer)) -> Result<()> {
        let id = self.windows.resolve(id);
        edit(self.framebuffers.objects.edit(id)?);
        let is_bound =
            [self.framebuffers.draw, self.framebuffers.read].map(|id| self.windows.resolve(id)).contains(&id);
        if is_bound { self.rebind_framebuffers() } else { Ok(()) }
    }

    pub fn set_draw_buffers(&mut self, id: ResourceId, buffers: &[GLenum]) -> Result<()> {
        let buffers: Vec<_> = buffers.iter().take(8).map(|buffer| as_attachment(buffer.0)).collect();
        self.edit_framebuffer(id, |framebuffer| framebuffer.draw_buffers = padded(&buffers))
    }

    pub fn set_read_buffer(&mut self, id: ResourceId, buffer: GLenum) -> Result<()> {
        self.edit_framebuffer(id, |framebuffer| framebuffer.read_buffer = as_attachment(buffer.0))
    }

    fn set_attachment(
        &mut self,
        id: ResourceId,
        point: GLenum,
        image: ResourceId,
        level: i32,
        layers: Layers,
    ) -> Result<()> {
        let (slots, attachment) = (slots(point.0)?, Attachment { image, level: fit(level)?, layers });
        self.edit_framebuffer(id, |framebuffer| framebuffer.attachments[slots].fill(attachment))
    }

    /// Tiled GPUs can multisample on the way into a plain texture. Few others can, and none lets us save the samples.
    pub fn without_implicit_samples(&self, samples: i32) -> i32 {
        if samples > 1 {
            self.journal.note(NoteKind::Pixels, None, "multisampled render-to-texture is replayed with one sample");
        }
        0
    }

    fn attach_views(
        &mut self,
        target: GLenum,
        point: GLenum,
        image: ResourceId,
        level: i32,
        [first, views]: [i32; 2],
    ) -> Result<()> {
        let id = if target.0 == gl::READ_FRAMEBUFFER { self.framebuffers.read } else { self.framebuffers.draw };
        self.set_attachment(id, point, image, level, Layers::Views(fit(first)?, fit(views)?))
    }
}

calls! { |p, c|
    GlGenFramebuffers | GlCreateFramebuffers => p.framebuffers.objects.create_default(c.framebuffer),
    GlBindFramebuffer => {
        if c.target.0 != gl::READ_FRAMEBUFFER {
            p.framebuffers.draw = c.framebuffer;
        }
        if c.target.0 != gl::DRAW_FRAMEBUFFER {
            p.framebuffers.read = c.framebuffer;
        }
        p.rebind_framebuffers()?;
    },
    GlFramebufferReadBufferEXT => p.set_read_buffer(c.framebuffer, c.buffer)?,
    GlFramebufferDrawBufferEXT => p.set_draw_buffers(c.framebuffer, &[c.buffer])?,
    GlFramebufferDrawBuffersEXT => p.set_draw_buffers(c.framebuffer, &c.buffers)?,
    GlNamedFramebufferParameteriEXT => p.edit_framebuffer(c.framebuffer, |framebuffer| {
        framebuffer.parameters.insert(c.pname.0, c.param);
    })?,
    GlNamedFramebufferTextureEXT | GlNamedFramebufferTexture1DEXT => {
        p.set_attachment(c.framebuffer, c.attachment, c.texture, c.level, Layers::All)?;
    },
    GlNamedFramebufferTexture2DEXT => {
        let face = face_of(c.textarget.0).unwrap_or(0);
        p.set_attachment(c.framebuffer, c.attachment, c.texture, c.level, Layers::One(face))?;
    },
    GlFramebufferTexture2DMultisampleEXT => {
        p.without_implicit_samples(c.samples);
        let face = face_of(c.textarget.0).unwrap_or(0);
        p.set_attachment(c.framebuffer, c.attachment, c.texture, c.level, Layers::One(face))?;
    },
    GlNamedFramebufferTexture3DEXT => {
        p.set_attachment(c.framebuffer, c.attachment, c.texture, c.level, Layers::One(fit(c.zoffset)?))?;
    },
    GlNamedFramebufferTextureLayerEXT => {
        p.set_attachment(c.framebuffer, c.attachment, c.texture, c.level, Layers::One(fit(c.layer)?))?;
    },
    GlNamedFramebufferRenderbufferEXT => p.set_attachment(c.framebuffer, c.attachment, c.renderbuffer, 0, Layers::All)?,
    GlFramebufferTextureMultiviewOVR => {
        p.attach_views(c.target, c.attachment, c.texture, c.level, [c.base_view_index, c.num_views])?;
    },
    GlFramebufferTextureMultisampleMultiviewOVR => {
        p.without_implicit_samples(c.samples);
        p.attach_views(c.target, c.attachment, c.texture, c.level, [c.base_view_index, c.num_views])?;
    },
    GlBlitNamedFramebuffer => p.with_framebuffers(c.read_framebuffer, c.draw_framebuffer, |gl| {
        let (mask, filter) = (c.mask.0, c.filter.0);
        gl.blit_framebuffer(c.src_x0, c.src_y0, c.src_x1, c.src_y1, c.dst_x0, c.dst_y0, c.dst_x1, c.dst_y1, mask, filter);
    })?,
}
