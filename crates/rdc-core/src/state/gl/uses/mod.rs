//! What the calls of GL read and write, besides what is bound.

mod framebuffers;
mod textures;

use super::Gl;
use crate::{
    Chunk, Finding,
    api::gl::{Call, GLenum, Layout},
    state::{
        Role,
        usage::{Commands, Recorder, Site, Touches},
    },
};

impl Touches for Gl {
    fn touch(&self, site: &Site, out: &mut Recorder) -> Result<(), Finding> {
        // These name nothing, and reading one for each of its draws would take quadratic time.
        if let Some(Layout::GlMultiDrawArrays | Layout::GlMultiDrawElements | Layout::GlMultiDrawElementsBaseVertex) =
            Layout::of(site.chunk.id)
        {
            return Ok(());
        }
        let call = Call::read(&site.chunk)?;
        buffers(&call, out);
        self.touch_arguments(&call, site, out);
        self.touch_framebuffers(&call, out);
        self.touch_textures(&call, out);
        Ok(())
    }

    fn can_be_indexed(&self, chunk: &Chunk) -> bool {
        matches!(
            Layout::of(chunk.id),
            Some(
                Layout::GlDrawElementsIndirect
                    | Layout::GlMultiDrawElementsIndirect
                    | Layout::GlMultiDrawElementsIndirectCount
            )
        )
    }
}

impl Gl {
    fn touch_arguments(&self, call: &Call, site: &Site, out: &mut Recorder) {
        let several = |one: Commands, count: i32, stride: i32| one.times(count.max(0) as u32, stride.cast_unsigned());
        let (offset, commands) = match call {
            Call::GlDrawArraysIndirect(c) => (c.offset, Commands::DRAW),
            Call::GlDrawElementsIndirect(c) => (c.offset, Commands::INDEXED_DRAW),
            Call::GlMultiDrawArraysIndirect(c) => (c.offset, several(Commands::DRAW, c.draw_count, c.stride)),
            Call::GlMultiDrawElementsIndirect(c) => (c.offset, several(Commands::INDEXED_DRAW, c.draw_count, c.stride)),
            Call::GlMultiDrawArraysIndirectCount(c) => {
                self.touch_count(c.count_offset, out);
                (c.offset, several(Commands::DRAW, c.max_draw_count, c.stride))
            }
            Call::GlMultiDrawElementsIndirectCount(c) => {
                self.touch_count(c.count_offset, out);
                (c.offset, several(Commands::INDEXED_DRAW, c.max_draw_count, c.stride))
            }
            Call::GlDispatchComputeIndirect(c) => {
                let buffer = self.bindings.buffer(GLenum::GL_DISPATCH_INDIRECT_BUFFER);
                return site.arguments(out, buffer, c.offset, Commands::GROUPS);
            }
            Call::GlDrawTransformFeedback(c) => return out.whole(c.feedback, Role::Arguments),
            Call::GlDrawTransformFeedbackInstanced(c) => return out.whole(c.feedback, Role::Arguments),
            Call::GlDrawTransformFeedbackStream(c) => return out.whole(c.feedback, Role::Arguments),
            Call::GlDrawTransformFeedbackStreamInstanced(c) => return out.whole(c.feedback, Role::Arguments),
            _ => return,
        };
        site.arguments(out, self.bindings.buffer(GLenum::GL_DRAW_INDIRECT_BUFFER), offset, commands);
    }

    fn touch_count(&self, offset: u64, out: &mut Recorder) {
        out.bytes(self.bindings.buffer(GLenum::GL_PARAMETER_BUFFER), offset, 4, Role::Arguments);
    }
}

fn buffers(call: &Call, out: &mut Recorder) {
    macro_rules! query_result {
        ($call:ident, $size:expr) => {{
            out.whole($call.query, Role::CopySource);
            out.bytes($call.buffer, $call.offset, $size, Role::CopyDestination);
        }};
    }
    match call {
        Call::GlNamedBufferDataEXT(c) => out.whole(c.buffer, Role::Upload),
        Call::GlNamedBufferStorageEXT(c) => out.whole(c.buffer, Role::Upload),
        Call::GlNamedBufferSubDataEXT(c) => out.bytes(c.buffer, c.offset, c.size, Role::Upload),
        Call::GlUnmapNamedBufferEXT(c) => out.bytes(c.buffer, c.offset, c.length, Role::Upload),
        Call::GlFlushMappedNamedBufferRangeEXT(c) => {
            out.bytes(c.buffer, c.map_offset.saturating_add(c.offset), c.length, Role::Upload);
        }
        Call::WglDXLockObjectsNV(c) => out.whole(c.resource, Role::Upload),
        Call::GlNamedCopyBufferSubDataEXT(c) => {
            out.bytes(c.read_buffer, c.read_offset, c.size, Role::CopySource);
            out.bytes(c.write_buffer, c.write_offset, c.size, Role::CopyDestination);
        }
        Call::GlClearNamedBufferDataEXT(c) => out.whole(c.buffer, Role::Clear),
        Call::GlClearNamedBufferSubDataEXT(c) => out.bytes(c.buffer, c.offset, c.size, Role::Clear),
        Call::GlInvalidateBufferData(c) => out.whole(c.buffer, Role::Discard),
        Call::GlInvalidateBufferSubData(c) => out.bytes(c.buffer, c.offset, c.length, Role::Discard),
        Call::GlBindBuffer(c) if c.target == GLenum::GL_PIXEL_PACK_BUFFER => out.whole(c.buffer, Role::PixelPack),
        Call::GlGetQueryBufferObjectiv(c) => query_result!(c, 4),
        Call::GlGetQueryBufferObjectuiv(c) => query_result!(c, 4),
        Call::GlGetQueryBufferObjecti64v(c) => query_result!(c, 8),
        Call::GlGetQueryBufferObjectui64v(c) => query_result!(c, 8),
        Call::GlBeginConditionalRender(c) => out.whole(c.query, Role::Condition),
        Call::GlWaitSemaphoreEXT(c) => c.buffers.iter().chain(&c.textures).for_each(|&id| out.whole(id, Role::Barrier)),
        Call::GlSignalSemaphoreEXT(c) => {
            c.buffers.iter().chain(&c.textures).for_each(|&id| out.whole(id, Role::Barrier));
        }
        _ => {}
    }
}
