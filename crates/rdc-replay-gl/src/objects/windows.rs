//! Each context's default framebuffer, which textures of ours stand in for.

use std::collections::HashMap;

use rdc_core::ResourceId;
use rdc_protocol::NoteKind;
use rdc_replay::Result;

use super::{
    Env,
    framebuffers::{Framebuffer, slots_of_format},
    render_target::RenderTarget,
    textures::{Shape, Texture, TextureKey, Textures},
};
use crate::plan::{Window, WindowList};

/// A window goes by the ID of its framebuffer.
pub struct Windows {
    /// For each window, whether its first row is its top.
    is_flipped: HashMap<ResourceId, bool>,
    first: ResourceId,
    current: ResourceId,
    /// In old captures, the other IDs of the one default framebuffer.
    aliases: HashMap<ResourceId, ResourceId>,
}

impl Windows {
    pub(super) fn new(list: &WindowList) -> Self {
        Self {
            is_flipped: list.all.iter().map(|(&id, window)| (id, window.is_flipped)).collect(),
            first: list.first,
            current: list.first,
            aliases: HashMap::new(),
        }
    }

    /// The window that the frame starts with.
    pub fn first(&self) -> ResourceId {
        self.first
    }

    pub fn has_current(&self) -> bool {
        !self.current.is_null()
    }

    /// The ID under which a framebuffer is kept. A null ID is the current window.
    pub(super) fn resolve(&self, framebuffer: ResourceId) -> ResourceId {
        match framebuffer.non_null() {
            Some(id) => self.aliases.get(&id).copied().unwrap_or(id),
            None => self.current,
        }
    }

    /// The window that a framebuffer's ID names, if it names one.
    pub fn find(&self, framebuffer: ResourceId) -> Option<ResourceId> {
        let id = self.resolve(framebuffer);
        self.is_flipped.contains_key(&id).then_some(id)
    }

    pub fn is_flipped(&self, id: ResourceId) -> bool {
        self.is_flipped.get(&id) == Some(&true)
    }

    pub fn alias_first(&mut self, alias: ResourceId) {
        if !alias.is_null() {
            self.aliases.insert(alias, self.first);
        }
    }

    /// A context with no window leaves the current one as it is.
    pub fn switch_to(&mut self, window: ResourceId) {
        if !window.is_null() {
            self.current = window;
        }
    }

    pub(super) fn rewind(&mut self) {
        self.current = self.first;
    }
}

/// Makes a window's textures, and gives its framebuffer. Its earlier pixels were not captured, so it starts cleared.
pub(super) fn create(env: &Env, textures: &mut Textures, window: &Window) -> Result<Framebuffer> {
    let most = env.gl.limits.colour_samples;
    if window.samples > most {
        env.note(NoteKind::Pixels, format!("the window has {most} samples here, not {}", window.samples));
    }
    let samples = if window.samples > 1 { window.samples.min(most) } else { 0 };

    let mut framebuffer = Framebuffer::default();
    let mut add = |key: TextureKey, format: u32| -> Result<()> {
        let texels = env.texel_format(format, None)?;
        let mut texture = Texture::new(&env.gl, Shape::flat(texels, window.size, samples))?;
        RenderTarget::new(&env.gl, &texture, 0)?.clear();
        texture.is_filled = true;
        for slot in slots_of_format(texels.format) {
            framebuffer.attachments[slot].texture = key;
        }
        textures.records.create(key, || Ok(texture))
    };
    add(TextureKey::Resource(window.framebuffer), window.colour_format)?;
    if let Some(format) = window.depth_format {
        add(TextureKey::WindowDepth(window.framebuffer), format)?;
    }
    env.gl.check()?;
    Ok(framebuffer)
}
