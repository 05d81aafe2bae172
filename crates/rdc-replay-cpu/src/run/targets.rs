//! What a draw's state attaches.

use rdc_core::{
    ResourceId,
    contents::Aspect,
    state::{self, State, Target},
};
use rdc_pipeline::{
    draw::{Attachment, Framebuffer},
    texture::Texture,
};
use rdc_replay::Result;

/// A framebuffer, with IDs in place of its textures.
#[derive(Default, PartialEq)]
pub struct Targets {
    pub textures: Vec<ResourceId>,
    colour: Vec<Option<Attachment>>,
    pub depth: Option<Attachment>,
    pub stencil: Option<Attachment>,
}

impl Targets {
    /// `prepare` makes a texture ready to be written as depth or as colour, and tells whether it has depth, and stencil.
    pub fn of(state: &State, mut prepare: impl FnMut(ResourceId, bool) -> Result<[bool; 2]>) -> Result<Self> {
        let mut targets = Self::default();
        for target in &state.targets {
            match target.attachment {
                state::Attachment::Colour(index) => {
                    prepare(target.view.resource, false)?;
                    let index = index as usize;
                    targets.colour.resize(targets.colour.len().max(index + 1), None);
                    targets.colour[index] = targets.attach(target, false);
                }
                state::Attachment::Depth | state::Attachment::Stencil => {
                    let [has_depth, has_stencil] = prepare(target.view.resource, true)?;
                    let is_depth = target.attachment == state::Attachment::Depth;
                    if is_depth && has_depth && target.view.aspect != Aspect::Stencil {
                        targets.depth = targets.attach(target, target.is_depth_read_only);
                    }
                    if has_stencil && target.view.aspect != Aspect::Depth {
                        targets.stencil = targets.attach(target, target.is_stencil_read_only);
                    }
                }
                _ => {}
            }
        }
        Ok(targets)
    }

    fn attach(&mut self, target: &Target, is_read_only: bool) -> Option<Attachment> {
        let view = &target.view;
        let texture = self.textures.iter().position(|&id| id == view.resource).unwrap_or_else(|| {
            self.textures.push(view.resource);
            self.textures.len() - 1
        });
        let plane = if let Aspect::Plane(plane) = view.aspect { plane } else { 0 };
        let layers = view.layer..view.layer.saturating_add(view.layers.unwrap_or(u32::MAX));
        Some(Attachment { texture, format: view.format, plane, mip: view.mip, layers, is_read_only })
    }

    pub fn framebuffer(&self, textures: Vec<Texture>) -> Framebuffer {
        Framebuffer {
            textures,
            colour: self.colour.clone(),
            depth: self.depth.clone(),
            stencil: self.stencil.clone(),
            has_foreign_depths: false,
        }
    }
}
