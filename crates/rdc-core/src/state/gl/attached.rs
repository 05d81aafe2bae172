//! The images that clears, blits and copies reach through a framebuffer.

use alloc::{vec, vec::Vec};

use super::{
    Gl,
    framebuffers::{DEPTH, STENCIL, attachments},
};
use crate::{
    ResourceId,
    api::gl::{Call, GLenum, GLframebufferbitfield as Mask, GlBlitNamedFramebuffer},
    meaning::gl::first_four,
    state::{Aspects, ClearValue, Components, View},
};

/// An image that a clear fills.
pub struct Cleared {
    pub view: View,
    pub value: ClearValue,
}

/// One aspect of a blit.
pub struct Blitted {
    pub source: View,
    pub destinations: Vec<View>,
}

/// What a clear is asked to fill, and with what.
#[derive(Default)]
struct Clear {
    framebuffer: ResourceId,
    /// `None` for every draw buffer.
    draw_buffer: Option<i32>,
    colour: Option<Components>,
    depth: Option<f32>,
    stencil: Option<i32>,
}

impl Gl {
    fn clear_of(&self, call: &Call) -> Option<Clear> {
        let one = |framebuffer, index| Clear { framebuffer, draw_buffer: Some(index), ..Clear::default() };
        let colour = |framebuffer, index, value| Clear { colour: Some(value), ..one(framebuffer, index) };
        Some(match call {
            Call::GlClear(c) => {
                let values = &self.settings.fixed().clear_values;
                let wanted = aspects(c.mask);
                Clear {
                    framebuffer: self.framebuffers.draw,
                    draw_buffer: None,
                    colour: wanted.colour.then_some(Components::Float(values.colour.value)),
                    depth: wanted.depth.then_some(values.depth.value),
                    stencil: wanted.stencil.then_some(values.stencil.value),
                }
            }
            Call::GlClearNamedFramebufferfv(c) if c.buffer == GLenum::GL_DEPTH => {
                Clear { depth: Some(first_four(&c.value)[0]), ..one(c.framebuffer, 0) }
            }
            Call::GlClearNamedFramebufferiv(c) if c.buffer == GLenum::GL_STENCIL => {
                Clear { stencil: Some(first_four(&c.value)[0]), ..one(c.framebuffer, 0) }
            }
            Call::GlClearNamedFramebufferfi(c) => {
                Clear { depth: Some(c.depth), stencil: Some(c.stencil), ..one(c.framebuffer, 0) }
            }
            Call::GlClearNamedFramebufferfv(c) if c.buffer == GLenum::GL_COLOR => {
                colour(c.framebuffer, c.draw_buffer, Components::Float(first_four(&c.value)))
            }
            Call::GlClearNamedFramebufferiv(c) if c.buffer == GLenum::GL_COLOR => {
                colour(c.framebuffer, c.draw_buffer, Components::Int(first_four(&c.value)))
            }
            Call::GlClearNamedFramebufferuiv(c) if c.buffer == GLenum::GL_COLOR => {
                colour(c.framebuffer, c.draw_buffer, Components::Uint(first_four(&c.value)))
            }
            _ => return None,
        })
    }

    /// The images that a call clears. Write masks and rasteriser discard hold for clears too.
    pub(super) fn cleared_by(&self, call: &Call) -> Vec<Cleared> {
        let fixed = self.settings.fixed();
        let mut cleared = Vec::new();
        let Some(clear) = self.clear_of(call).filter(|_| !fixed.rasteriser.discard.value) else { return cleared };
        if self.has_mixed_samples(clear.framebuffer) {
            return cleared;
        }
        let mut fill = |name, value| {
            cleared.extend(self.attached(clear.framebuffer, &[name]).into_iter().map(|view| Cleared { view, value }));
        };

        for (index, &name) in self.draw_buffers(clear.framebuffer).iter().enumerate() {
            let write_mask = fixed.blending.targets.get(index).map_or(0xF, |target| target.write_mask.value);
            let is_named = clear.draw_buffer.is_none_or(|wanted| usize::try_from(wanted) == Ok(index));
            if let Some(value) = clear.colour.filter(|_| is_named && write_mask != 0) {
                fill(name, ClearValue::Colour { value, write_mask });
            }
        }
        if let Some(depth) = clear.depth.filter(|_| fixed.depth_stencil.depth_write.value) {
            fill(DEPTH, ClearValue::Depth(depth));
        }
        let write_mask = fixed.depth_stencil.front.write_mask.value as u8;
        if let Some(stencil) = clear.stencil.filter(|_| write_mask != 0) {
            fill(STENCIL, ClearValue::Stencil { value: stencil as u8, write_mask });
        }
        cleared
    }

    /// A blit leaves out a buffer that either side lacks, and takes the first layer of a layered one.
    pub(super) fn blitted_by(&self, call: &GlBlitNamedFramebuffer) -> Vec<Blitted> {
        let blitted = |aspect: Aspects| {
            let aspect = aspect & aspects(call.mask);
            let source = self.read_images(call.read_framebuffer, aspect).pop()?;
            let names = names(aspect, self.draw_buffers(call.draw_framebuffer));
            let destinations = first_layers(self.attached(call.draw_framebuffer, &names));
            (!destinations.is_empty()).then_some(Blitted { source, destinations })
        };
        [Aspects::COLOUR, Aspects::DEPTH, Aspects::STENCIL].into_iter().filter_map(blitted).collect()
    }

    /// The images that a copy of some aspects reads from a framebuffer.
    pub(super) fn read_images(&self, id: ResourceId, aspects: Aspects) -> Vec<View> {
        let read_buffer = self.framebuffers.get(id).map(|framebuffer| framebuffer.read_buffer);
        first_layers(self.attached(id, &names(aspects, read_buffer.as_slice())))
    }

    /// The images that a framebuffer has under some `names`.
    pub(super) fn attached(&self, id: ResourceId, names: &[GLenum]) -> Vec<View> {
        let Some(framebuffer) = self.framebuffers.get(id) else { return Vec::new() };
        let attachments = names.iter().copied().flat_map(attachments);
        attachments.filter_map(|name| framebuffer.view(&self.contents, name)).collect()
    }

    /// Such a framebuffer is incomplete, and GL refuses to write it.
    fn has_mixed_samples(&self, id: ResourceId) -> bool {
        let attached = self.attached(id, &[self.draw_buffers(id), &[DEPTH, STENCIL]].concat());
        let samples = || attached.iter().filter_map(|view| Some(self.contents.texture(view.resource)?.samples));
        samples().min() != samples().max()
    }

    fn draw_buffers(&self, id: ResourceId) -> &[GLenum] {
        self.framebuffers.get(id).map_or(&[], |framebuffer| &framebuffer.draw_buffers)
    }
}

fn first_layers(views: Vec<View>) -> Vec<View> {
    views.into_iter().map(|view| View { layers: Some(1), ..view }).collect()
}

fn aspects(mask: Mask) -> Aspects {
    Aspects {
        colour: mask.contains(Mask::GL_COLOR_BUFFER_BIT),
        depth: mask.contains(Mask::GL_DEPTH_BUFFER_BIT),
        stencil: mask.contains(Mask::GL_STENCIL_BUFFER_BIT),
    }
}

/// The buffers that hold some aspects, where `colours` are those for colour.
fn names(aspects: Aspects, colours: &[GLenum]) -> Vec<GLenum> {
    let mut names = if aspects.colour { colours.to_vec() } else { vec![] };
    names.extend(aspects.depth.then_some(DEPTH));
    names.extend(aspects.stencil.then_some(STENCIL));
    names
}
