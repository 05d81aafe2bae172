//! Clears of framebuffers, blits between them, and the present.

use alloc::vec::Vec;

use crate::{
    api::gl::{Call, GLframebufferbitfield, GlBlitNamedFramebuffer},
    state::{Blit, Filter, Operation, TexelBox, View, gl::Gl},
};

impl Gl {
    pub(super) fn operate_on_framebuffers(&self, call: &Call, out: &mut Vec<Operation>) {
        let drawn: Vec<_> = match call {
            Call::Present(_) | Call::CaptureEnd(_) => return out.extend(self.present()),
            Call::GlBlitNamedFramebuffer(c) => self.blits(c),
            _ => {
                let cleared = self.cleared_by(call).into_iter();
                cleared.map(|it| Operation::Clear { target: self.drawn_texels(&it.view), value: it.value }).collect()
            }
        };
        // Conditional rendering holds for clears and blits too.
        out.extend(self.scopes.condition().filter(|_| !drawn.is_empty()).map(Operation::OnlyIf));
        out.extend(drawn);
    }

    /// A context with no window presents nothing.
    fn present(&self) -> Option<Operation> {
        let window = self.contents.texture(self.framebuffers.window)?;
        Some(Operation::Present(TexelBox::of(&View::whole(window.id))))
    }

    fn converts_srgb(&self) -> bool {
        self.settings.fixed().blending.srgb_writes.value
    }

    /// The part of an attachment that the first scissor lets a clear or a blit write.
    fn drawn_texels(&self, view: &View) -> TexelBox {
        let texels = self.texels(view, self.converts_srgb());
        let scissored = self.settings.fixed().viewports.first().filter(|viewport| viewport.scissor_test.value);
        scissored.map_or(texels, |viewport| texels.within(viewport.scissor.value))
    }

    fn blits(&self, call: &GlBlitNamedFramebuffer) -> Vec<Operation> {
        let mut blits = Vec::new();
        // GL refuses to filter depth or stencil, and then copies no colour either.
        if Filter::from(call.filter) != Filter::Nearest
            && call.mask.0 & !GLframebufferbitfield::GL_COLOR_BUFFER_BIT.0 != 0
        {
            return blits;
        }
        for blitted in self.blitted_by(call) {
            let source = &blitted.source;
            blits.extend(blitted.destinations.iter().map(|destination| {
                Operation::Blit(Blit {
                    source: self.texels(source, self.converts_srgb()),
                    target: self.drawn_texels(destination),
                    from: corners([call.src_x0, call.src_y0], [call.src_x1, call.src_y1], source.layer),
                    to: corners([call.dst_x0, call.dst_y0], [call.dst_x1, call.dst_y1], destination.layer),
                    filter: call.filter.into(),
                })
            }));
        }
        blits
    }
}

/// The corners of a rectangle in one layer, as a [`Blit`] has them.
pub(super) fn corners([x0, y0]: [i32; 2], [x1, y1]: [i32; 2], layer: u32) -> [[i32; 3]; 2] {
    let layer = layer.cast_signed();
    [[x0, y0, layer], [x1, y1, layer.saturating_add(1)]]
}
