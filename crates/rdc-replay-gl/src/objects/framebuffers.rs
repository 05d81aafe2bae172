//! Framebuffers. Calls edit our record, and the driver's object catches up with it whenever it is bound.
//!
//! # Safety
//!
//! The calls here pass names, enums and numbers, and the draw buffers as a slice.

use std::{
    collections::{BTreeMap, HashMap, hash_map::Entry},
    ops::Range,
};

use glow::{self as gl, HasContext};
use rdc_core::{ResourceId, api::gl::GLenum, format::Format};
use rdc_replay::{Result, fault};

use super::{
    Env,
    store::Store,
    textures::{Texture, TextureKey, Textures},
    windows::Windows,
};
use crate::driver::{
    Gl,
    checks::{fit, padded},
    refused,
};

/// Attachments are in slots, in the order of initial contents: eight colours, then depth and stencil.
pub const SLOTS: usize = 10;
const COLOUR_SLOTS: usize = 8;
const DEPTH: usize = 8;
const STENCIL: usize = 9;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Attachment {
    pub texture: TextureKey,
    pub level: u32,
    pub layers: Layers,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Layers {
    #[default]
    All,
    One(u32),
    Views {
        first: u32,
        count: u32,
    },
}

impl Layers {
    pub fn first(self) -> u32 {
        match self {
            Self::All => 0,
            Self::One(first) | Self::Views { first, .. } => first,
        }
    }
}

/// The slots that an attachment point such as `GL_DEPTH_STENCIL_ATTACHMENT` names.
pub fn slots_of_point(point: u32) -> Result<Range<usize>> {
    match point {
        gl::DEPTH_ATTACHMENT => Ok(DEPTH..STENCIL),
        gl::STENCIL_ATTACHMENT => Ok(STENCIL..SLOTS),
        gl::DEPTH_STENCIL_ATTACHMENT => Ok(DEPTH..SLOTS),
        gl::COLOR_ATTACHMENT0..=gl::COLOR_ATTACHMENT7 => {
            let slot = (point - gl::COLOR_ATTACHMENT0) as usize;
            Ok(slot..slot + 1)
        }
        _ => Err(fault!(Invalid, "there is no attachment {}", GLenum(point))),
    }
}

/// The slots that a lone texture of this format takes.
pub(super) fn slots_of_format(format: Format) -> impl Iterator<Item = usize> {
    let colour = format.has_colour().then_some(0);
    let depth = format.has_depth().then_some(DEPTH);
    let stencil = format.has_stencil().then_some(STENCIL);
    [colour, depth, stencil].into_iter().flatten()
}

fn point_of_slot(slot: usize) -> u32 {
    match slot {
        DEPTH => gl::DEPTH_ATTACHMENT,
        STENCIL => gl::STENCIL_ATTACHMENT,
        _ => gl::COLOR_ATTACHMENT0 + slot as u32,
    }
}

/// A window's buffers are all its one colour attachment.
fn as_attachment(GLenum(buffer): GLenum) -> u32 {
    if (gl::FRONT_LEFT..=gl::FRONT_AND_BACK).contains(&buffer) { gl::COLOR_ATTACHMENT0 } else { buffer }
}

/// Attaches a texture to the framebuffer that is bound to `binding`.
pub(super) fn attach(gl: &Gl, binding: u32, slot: usize, texture: &Texture, level: u32, layers: Layers) -> Result<()> {
    let Texture { name, ref shape, .. } = *texture;
    let point = point_of_slot(slot);
    let level = fit(level)?;
    match (shape.target, layers) {
        (gl::TEXTURE_2D | gl::TEXTURE_2D_MULTISAMPLE | gl::TEXTURE_RECTANGLE, _) => unsafe {
            gl.framebuffer_texture_2d(binding, point, shape.target, Some(name), level);
        },
        (gl::TEXTURE_1D, _) | (_, Layers::All) => unsafe {
            gl.ext.glFramebufferTexture(binding, point, name.0.get(), level)?;
        },
        (gl::TEXTURE_CUBE_MAP, Layers::One(face)) => unsafe {
            gl.framebuffer_texture_2d(binding, point, shape.target_at(face), Some(name), level);
        },
        (_, Layers::One(layer)) => unsafe {
            gl.framebuffer_texture_layer(binding, point, Some(name), level, fit(layer)?);
        },
        (_, Layers::Views { first, count }) => unsafe {
            gl.ext.glFramebufferTextureMultiviewOVR(binding, point, name.0.get(), level, fit(first)?, fit(count)?)?;
        },
    }
    Ok(())
}

#[derive(Clone)]
pub struct Framebuffer {
    pub attachments: [Attachment; SLOTS],
    draw_buffers: [u32; COLOUR_SLOTS],
    read_buffer: u32,
    /// The size and such of one with no attachments, by the parameter's name.
    parameters: BTreeMap<u32, i32>,
}

impl Default for Framebuffer {
    fn default() -> Self {
        Self {
            attachments: [Attachment::default(); SLOTS],
            draw_buffers: padded(&[gl::COLOR_ATTACHMENT0]),
            read_buffer: gl::COLOR_ATTACHMENT0,
            parameters: BTreeMap::new(),
        }
    }
}

impl Framebuffer {
    /// What a draw writes to: in the order of the draw buffers, then depth and stencil.
    pub fn outputs(&self) -> Vec<Attachment> {
        let slots = self.draw_buffers.iter().filter_map(|buffer| buffer.checked_sub(gl::COLOR_ATTACHMENT0));
        let colours = slots.map(|slot| slot as usize).filter(|&slot| slot < COLOUR_SLOTS);
        colours.chain([DEPTH, STENCIL]).map(|slot| self.attachments[slot]).collect()
    }

    pub fn set_draw_buffers(&mut self, buffers: &[GLenum]) {
        let buffers: [GLenum; COLOUR_SLOTS] = padded(buffers);
        self.draw_buffers = buffers.map(as_attachment);
    }

    pub fn set_read_buffer(&mut self, buffer: GLenum) {
        self.read_buffer = as_attachment(buffer);
    }

    pub fn set_parameter(&mut self, name: u32, value: i32) {
        self.parameters.insert(name, value);
    }
}

/// The driver's object, and what it has been given.
struct DriverFramebuffer {
    name: gl::Framebuffer,
    applied: Framebuffer,
    /// The driver's textures that are attached. A texture's ID can come to stand for another.
    textures: [Option<gl::Texture>; SLOTS],
}

impl DriverFramebuffer {
    fn new(gl: &Gl) -> Result<Self> {
        let name = unsafe { gl.create_framebuffer() }.map_err(refused)?;
        Ok(Self { name, applied: Framebuffer::default(), textures: [None; SLOTS] })
    }

    /// Binds it to `binding`, and makes it match `wanted`.
    fn bind_as(&mut self, gl: &Gl, binding: u32, wanted: &Framebuffer, textures: &Textures) -> Result<()> {
        unsafe { gl.bind_framebuffer(binding, Some(self.name)) };
        for (slot, &attachment) in wanted.attachments.iter().enumerate() {
            self.apply_attachment(gl, binding, slot, attachment, textures)?;
        }

        let applied = &mut self.applied;
        if binding == gl::DRAW_FRAMEBUFFER && applied.draw_buffers != wanted.draw_buffers {
            let last = wanted.draw_buffers.iter().rposition(|&buffer| buffer != gl::NONE).unwrap_or(0);
            unsafe { gl.draw_buffers(&wanted.draw_buffers[..=last]) };
            applied.draw_buffers = wanted.draw_buffers;
        }
        if binding == gl::READ_FRAMEBUFFER && applied.read_buffer != wanted.read_buffer {
            unsafe { gl.read_buffer(wanted.read_buffer) };
            applied.read_buffer = wanted.read_buffer;
        }
        if applied.parameters != wanted.parameters {
            for name in applied.parameters.keys().chain(wanted.parameters.keys()) {
                let value = wanted.parameters.get(name).copied().unwrap_or(0);
                unsafe { gl.ext.glFramebufferParameteri(binding, *name, value) }?;
            }
            applied.parameters.clone_from(&wanted.parameters);
        }
        Ok(())
    }

    fn apply_attachment(
        &mut self,
        gl: &Gl,
        binding: u32,
        slot: usize,
        attachment: Attachment,
        textures: &Textures,
    ) -> Result<()> {
        let texture = textures.records.find(attachment.texture).filter(|texture| texture.shape.target != gl::NONE);
        let name = texture.map(|texture| texture.name);
        if name == self.textures[slot] && (name.is_none() || attachment == self.applied.attachments[slot]) {
            return Ok(());
        }
        match texture {
            Some(texture) => attach(gl, binding, slot, texture, attachment.level, attachment.layers)?,
            None => unsafe { gl.framebuffer_renderbuffer(binding, point_of_slot(slot), gl::RENDERBUFFER, None) },
        }
        self.textures[slot] = name;
        self.applied.attachments[slot] = attachment;
        Ok(())
    }
}

/// Every method takes a null ID for the current window, and so do `draw` and `read`.
pub struct Framebuffers {
    pub records: Store<Framebuffer>,
    pub windows: Windows,
    pub draw: ResourceId,
    pub read: ResourceId,
    on_driver: HashMap<ResourceId, DriverFramebuffer>,
    pub(super) has_new_outputs: bool,
}

impl Framebuffers {
    pub(super) fn new(windows: Windows) -> Self {
        Self {
            records: Store::new("framebuffer"),
            windows,
            draw: ResourceId::NULL,
            read: ResourceId::NULL,
            on_driver: HashMap::new(),
            has_new_outputs: false,
        }
    }

    pub fn find(&self, id: ResourceId) -> Option<&Framebuffer> {
        self.records.find(self.windows.resolve(id))
    }

    pub(super) fn edit(&mut self, id: ResourceId) -> Result<&mut Framebuffer> {
        self.records.edit(self.windows.resolve(id))
    }

    pub(super) fn is_bound(&self, id: ResourceId) -> bool {
        let id = self.windows.resolve(id);
        id == self.windows.resolve(self.draw) || id == self.windows.resolve(self.read)
    }

    /// Makes the driver's bindings, and the objects that they hold, match our record.
    pub fn rebind(&mut self, env: &Env, textures: &Textures) -> Result<()> {
        self.has_new_outputs = true;
        if env.is_in_frame() { self.bind_on_driver(&env.gl, textures, self.read, self.draw) } else { Ok(()) }
    }

    /// Binds two framebuffers without changing our record of what is bound. A fault in one does not stop the other.
    pub fn bind_on_driver(&mut self, gl: &Gl, textures: &Textures, read: ResourceId, draw: ResourceId) -> Result<()> {
        let read = self.bind_one(gl, textures, gl::READ_FRAMEBUFFER, read);
        let draw = self.bind_one(gl, textures, gl::DRAW_FRAMEBUFFER, draw);
        draw.and(read)
    }

    fn bind_one(&mut self, gl: &Gl, textures: &Textures, binding: u32, id: ResourceId) -> Result<()> {
        let id = self.windows.resolve(id);
        // Otherwise the frame would go on drawing into the framebuffer that was bound before.
        let wanted = self.records.get(id).inspect_err(|_| unsafe { gl.bind_framebuffer(binding, None) })?;
        let object = match self.on_driver.entry(id) {
            Entry::Occupied(object) => object.into_mut(),
            Entry::Vacant(place) => place.insert(DriverFramebuffer::new(gl)?),
        };
        object.bind_as(gl, binding, wanted, textures)
    }

    /// Drops the driver's objects that hold a texture, before its name can be used again.
    pub(super) fn forget(&mut self, gl: &Gl, texture: gl::Texture) {
        for (_, object) in self.on_driver.extract_if(|_, object| object.textures.contains(&Some(texture))) {
            unsafe { gl.delete_framebuffer(object.name) };
        }
    }

    pub(super) fn roll_back(&mut self) {
        self.records.roll_back();
        self.windows.rewind();
    }
}
