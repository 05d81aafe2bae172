//! What the calls of GL read and write, besides what is bound.

use super::Gl;
use crate::api::gl::{Call, GLenum};
use crate::{
    Capture, ResourceId,
    state::{Role, usage::Touches},
};
use alloc::{vec, vec::Vec};

impl Touches for Gl {
    fn touched(&self, capture: &Capture, chunk: u32) -> Option<Vec<(ResourceId, Role)>> {
        let arguments = |target| (self.bindings.buffer(target), Role::Arguments);
        let draws = arguments(GLenum::GL_DRAW_INDIRECT_BUFFER);
        Some(match Call::read(&capture.chunk(chunk)).ok()? {
            Call::GlDrawArraysIndirect(_)
            | Call::GlDrawElementsIndirect(_)
            | Call::GlMultiDrawArraysIndirect(_)
            | Call::GlMultiDrawElementsIndirect(_) => vec![draws],
            Call::GlMultiDrawArraysIndirectCount(_) | Call::GlMultiDrawElementsIndirectCount(_) => {
                vec![draws, arguments(GLenum::GL_PARAMETER_BUFFER)]
            }
            Call::GlDispatchComputeIndirect(_) => vec![arguments(GLenum::GL_DISPATCH_INDIRECT_BUFFER)],
            Call::GlClearNamedBufferDataEXT(call) => vec![(call.buffer, Role::Clear)],
            Call::GlClearNamedBufferSubDataEXT(call) => vec![(call.buffer, Role::Clear)],
            call => {
                let uses = self.framebuffers.touched(&call)?;
                uses.into_iter().map(|(id, role)| (self.contents.resolve(id), role)).collect()
            }
        })
    }
}
