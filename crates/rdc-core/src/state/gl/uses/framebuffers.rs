//! The calls that reach images through a framebuffer.

use crate::{
    ResourceId,
    api::gl::{Call, GLenum},
    state::{Aspects, Role, gl::Gl, usage::Recorder},
};

impl Gl {
    pub(super) fn touch_framebuffers(&self, call: &Call, out: &mut Recorder) {
        self.cleared_by(call).iter().for_each(|cleared| out.view(&cleared.view, Role::Clear));
        let mut discard = |id, names: &[GLenum]| {
            self.attached(id, names).iter().for_each(|view| out.view(view, Role::Discard));
        };
        match call {
            Call::GlInvalidateNamedFramebufferData(c) => discard(c.framebuffer, &c.attachments),
            Call::GlInvalidateNamedFramebufferSubData(c) => discard(c.framebuffer, &c.attachments),
            Call::GlBlitNamedFramebuffer(c) => {
                for blitted in self.blitted_by(c) {
                    out.view(&blitted.source, Role::CopySource);
                    blitted.destinations.iter().for_each(|view| out.view(view, Role::CopyDestination));
                }
            }
            Call::Present(_) | Call::CaptureEnd(_) => out.whole(self.framebuffers.window, Role::Present),
            _ => {}
        }
    }

    /// Records the source of a copy from the read framebuffer to a texture, whose format chooses the buffer.
    pub(super) fn touch_read_buffer(&self, destination: ResourceId, out: &mut Recorder) {
        let format = self.contents.texture(self.contents.resolve(destination)).and_then(|texture| texture.format);
        let wanted = format.map_or(Aspects::COLOUR, Aspects::of_format);
        for view in self.read_images(self.framebuffers.read, wanted) {
            out.view(&view, Role::CopySource);
        }
    }
}
