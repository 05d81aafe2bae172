//! The calls that reach images through a framebuffer.

use alloc::{vec, vec::Vec};

use crate::{
    ResourceId,
    api::gl::{Call, GLenum, GLframebufferbitfield as Mask},
    state::{
        Aspects, FixedFunction, Role, Tracker, View,
        gl::{
            Gl,
            framebuffers::{DEPTH, Framebuffer, STENCIL, attachments},
        },
        usage::{Recorder, Site},
    },
};

/// What a clear is asked to fill.
#[derive(Clone, Copy)]
struct Cleared {
    aspects: Aspects,
    /// `None` for every draw buffer.
    draw_buffer: Option<i32>,
}

impl Cleared {
    fn buffer(buffer: GLenum, draw_buffer: i32) -> Self {
        let aspects = match buffer {
            GLenum::GL_DEPTH => Aspects::DEPTH,
            GLenum::GL_STENCIL => Aspects::STENCIL,
            GLenum::GL_DEPTH_STENCIL => Aspects::DEPTH | Aspects::STENCIL,
            _ => Aspects::COLOUR,
        };
        Self { aspects, draw_buffer: Some(draw_buffer) }
    }

    /// The buffers that it fills. Write masks hold for clears too.
    fn names(self, framebuffer: &Framebuffer, fixed: &FixedFunction) -> Vec<GLenum> {
        if fixed.rasteriser.discard.value {
            return Vec::new();
        }
        let is_filled = |index: usize| {
            let is_masked = fixed.blending.targets.get(index).is_some_and(|it| it.write_mask.value == 0);
            !is_masked && self.draw_buffer.is_none_or(|wanted| usize::try_from(wanted) == Ok(index))
        };
        let colours = framebuffer.draw_buffers.iter().enumerate().filter(|&(index, _)| is_filled(index));
        let colours: Vec<_> = colours.map(|(_, &name)| name).collect();
        let tests = &fixed.depth_stencil;
        let unmasked =
            Aspects { colour: true, depth: tests.depth_write.value, stencil: tests.front.write_mask.value & 0xFF != 0 };
        names(self.aspects & unmasked, &colours)
    }
}

impl Gl {
    pub(super) fn touch_framebuffers(&self, call: &Call, site: &Site, out: &mut Recorder) {
        let mut clear = |id, cleared: Cleared| {
            let state = self.state(site.chunk.capture, false);
            self.touch_attached(id, |it| cleared.names(it, &state.fixed_function), Role::Clear, out);
        };
        match call {
            Call::GlClear(c) => clear(self.framebuffers.draw, Cleared { aspects: aspects(c.mask), draw_buffer: None }),
            Call::GlClearNamedFramebufferfv(c) => clear(c.framebuffer, Cleared::buffer(c.buffer, c.draw_buffer)),
            Call::GlClearNamedFramebufferiv(c) => clear(c.framebuffer, Cleared::buffer(c.buffer, c.draw_buffer)),
            Call::GlClearNamedFramebufferuiv(c) => clear(c.framebuffer, Cleared::buffer(c.buffer, c.draw_buffer)),
            Call::GlClearNamedFramebufferfi(c) => clear(c.framebuffer, Cleared::buffer(c.buffer, c.draw_buffer)),
            Call::GlInvalidateNamedFramebufferData(c) => {
                self.touch_attached(c.framebuffer, |_| c.attachments.clone(), Role::Discard, out);
            }
            Call::GlInvalidateNamedFramebufferSubData(c) => {
                self.touch_attached(c.framebuffer, |_| c.attachments.clone(), Role::Discard, out);
            }
            Call::GlBlitNamedFramebuffer(c) => self.touch_blit(c.read_framebuffer, c.draw_framebuffer, c.mask, out),
            Call::Present(_) | Call::CaptureEnd(_) => out.whole(self.framebuffers.window, Role::Present),
            _ => {}
        }
    }

    /// A blit leaves out a buffer that either side lacks, and takes the first layer of a layered one.
    fn touch_blit(&self, read: ResourceId, draw: ResourceId, mask: Mask, out: &mut Recorder) {
        for aspect in [Aspects::COLOUR, Aspects::DEPTH, Aspects::STENCIL].map(|aspect| aspect & aspects(mask)) {
            let sources = self.attached(read, |it| names(aspect, &[it.read_buffer]));
            let destinations = self.attached(draw, |it| names(aspect, &it.draw_buffers));
            if sources.is_empty() || destinations.is_empty() {
                continue;
            }
            for (views, role) in [(sources, Role::CopySource), (destinations, Role::CopyDestination)] {
                views.into_iter().for_each(|view| out.view(&View { layers: Some(1), ..view }, role));
            }
        }
    }

    /// Records the source of a copy from the read framebuffer to a texture, whose format chooses the buffer.
    pub(super) fn touch_read_buffer(&self, destination: ResourceId, out: &mut Recorder) {
        let format = self.contents.texture(self.contents.resolve(destination)).and_then(|texture| texture.format);
        let wanted = format.map_or(Aspects::COLOUR, Aspects::of_format);
        for view in self.attached(self.framebuffers.read, |it| names(wanted, &[it.read_buffer])) {
            out.view(&View { layers: Some(1), ..view }, Role::CopySource);
        }
    }

    fn touch_attached(
        &self,
        id: ResourceId,
        names: impl FnOnce(&Framebuffer) -> Vec<GLenum>,
        role: Role,
        out: &mut Recorder,
    ) {
        self.attached(id, names).iter().for_each(|view| out.view(view, role));
    }

    /// The images that a framebuffer has under some `names`.
    fn attached(&self, id: ResourceId, names: impl FnOnce(&Framebuffer) -> Vec<GLenum>) -> Vec<View> {
        let Some(framebuffer) = self.framebuffers.get(id) else { return Vec::new() };
        let attachments = names(framebuffer).into_iter().flat_map(attachments);
        attachments.filter_map(|name| framebuffer.view(&self.contents, name)).collect()
    }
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
