//! GL's writes to buffers. Shaders can write one once it has been bound for storage, counters or feedback.

use super::{Data, Writes, fills::Pattern};
use crate::{
    Capture, ResourceId,
    api::gl::{self, GLNamespace, GLenum, Layout},
    format::Format,
    frame::gl::snapshot,
};

pub fn take(writes: &mut Writes, capture: &Capture, chunk: u32) -> Option<()> {
    match Layout::of(capture.chunk_ids()[chunk as usize])? {
        Layout::GlNamedBufferDataEXT | Layout::GlNamedBufferStorageEXT => {
            // They differ only in the meaning of their last field.
            let call: gl::GlNamedBufferDataEXT = writes.call(capture, chunk)?;
            let largest = writes.places.get(&call.buffer).map_or(0, |place| place.size).max(call.size);
            writes.create(call.buffer, largest);
            if call.data.size < largest {
                writes.write(call.buffer, 0, largest, Data::Undefined);
            }
            writes.upload(call.buffer, 0, call.data);
        }
        Layout::GlNamedBufferSubDataEXT => {
            let call: gl::GlNamedBufferSubDataEXT = writes.call(capture, chunk)?;
            writes.upload(call.buffer, call.offset, call.data);
        }
        Layout::GlUnmapNamedBufferEXT => {
            let call: gl::GlUnmapNamedBufferEXT = writes.call(capture, chunk)?;
            let changed = call.data.slice(0, call.diff_end.checked_sub(call.diff_start)?)?;
            writes.upload(call.buffer, call.offset.checked_add(call.diff_start)?, changed);
        }
        Layout::GlFlushMappedNamedBufferRangeEXT => {
            let call: gl::GlFlushMappedNamedBufferRangeEXT = writes.call(capture, chunk)?;
            writes.upload(call.buffer, call.map_offset.checked_add(call.offset)?, call.data);
        }
        Layout::GlNamedCopyBufferSubDataEXT => {
            let call: gl::GlNamedCopyBufferSubDataEXT = writes.call(capture, chunk)?;
            writes.copy((call.write_buffer, call.write_offset), (call.read_buffer, call.read_offset), call.size);
        }
        Layout::GlClearNamedBufferDataEXT => {
            let call: gl::GlClearNamedBufferDataEXT = writes.call(capture, chunk)?;
            writes.fill(call.buffer, 0, u64::MAX, cleared(call.internal_format, call.format, call.type_, call.data));
        }
        Layout::GlClearNamedBufferSubDataEXT => {
            let call: gl::GlClearNamedBufferSubDataEXT = writes.call(capture, chunk)?;
            let pattern = cleared(call.internal_format, call.format, call.type_, call.data);
            writes.fill(call.buffer, call.offset, call.size, pattern);
        }
        layout @ (Layout::GlGetQueryBufferObjectiv
        | Layout::GlGetQueryBufferObjectuiv
        | Layout::GlGetQueryBufferObjecti64v
        | Layout::GlGetQueryBufferObjectui64v) => {
            let call: gl::GlGetQueryBufferObjectiv = writes.call(capture, chunk)?;
            let is_short = matches!(layout, Layout::GlGetQueryBufferObjectiv | Layout::GlGetQueryBufferObjectuiv);
            writes.write(call.buffer, call.offset, if is_short { 4 } else { 8 }, Data::Gpu);
        }
        Layout::InitialContents => {
            let call: gl::InitialContents = writes.call(capture, chunk)?;
            match call.kind {
                GLNamespace::Buffer => {
                    let size = writes.places.get(&call.id).map_or(0, |place| place.size);
                    writes.create(call.id, size.max(call.data.size));
                    writes.upload(call.id, 0, call.data);
                }
                GLNamespace::Texture if !call.texture.buffer.is_null() => {
                    writes.views.insert(call.id, call.texture.buffer);
                }
                _ => call.feedback.buffers.into_iter().for_each(|buffer| writes.expose(buffer)),
            }
        }
        layout => return bindings(writes, capture, chunk, layout),
    }
    Some(())
}

fn bindings(writes: &mut Writes, capture: &Capture, chunk: u32, layout: Layout) -> Option<()> {
    let is_written = |target| {
        [GLenum::GL_SHADER_STORAGE_BUFFER, GLenum::GL_ATOMIC_COUNTER_BUFFER, GLenum::GL_TRANSFORM_FEEDBACK_BUFFER]
            .contains(&target)
    };
    // The calls that bind a range begin like those that bind a whole buffer.
    let exposed: alloc::vec::Vec<ResourceId> = match layout {
        Layout::GlBindBufferBase | Layout::GlBindBufferRange => {
            let call: gl::GlBindBufferBase = writes.call(capture, chunk)?;
            is_written(call.target).then(|| [call.buffer].into())?
        }
        Layout::GlBindBuffersBase | Layout::GlBindBuffersRange => {
            let call: gl::GlBindBuffersBase = writes.call(capture, chunk)?;
            is_written(call.target).then_some(call.buffers)?
        }
        Layout::GlTransformFeedbackBufferBase | Layout::GlTransformFeedbackBufferRange => {
            [writes.call::<gl::GlTransformFeedbackBufferBase>(capture, chunk)?.buffer].into()
        }
        Layout::GlTextureBufferEXT | Layout::GlTextureBufferRangeEXT => {
            let call: gl::GlTextureBufferEXT = writes.call(capture, chunk)?;
            writes.views.insert(call.texture, call.buffer);
            // The texture may already be on an image unit.
            writes.stores.contains_key(&call.texture).then(|| [call.buffer].into())?
        }
        Layout::GlBindImageTexture => [writes.call::<gl::GlBindImageTexture>(capture, chunk)?.texture].into(),
        Layout::GlBindImageTextures => writes.call::<gl::GlBindImageTextures>(capture, chunk)?.textures,
        _ => {
            let state = snapshot(capture, chunk)?;
            let ranges = [state.storage_buffers, state.atomic_counter_buffers, state.feedback_buffers].concat();
            ranges.iter().map(|range| range.buffer).chain(state.images.iter().map(|unit| unit.texture)).collect()
        }
    };
    exposed.into_iter().for_each(|id| writes.expose(id));
    Some(())
}

/// The texel, given as pixels are, in the buffer's format. Zero is the same in every format.
fn cleared(internal_format: GLenum, format: GLenum, kind: GLenum, texel: [u64; 4]) -> Option<Pattern> {
    let converted = || {
        let given = Format::from_gl_pixels(format.0, kind.0)?;
        let bytes = texel.map(u64::to_le_bytes);
        Pattern::converted(Format::from_gl_internal(internal_format.0)?, given, bytes.as_flattened())
    };
    if texel == [0; 4] { Some(Pattern::word(0)) } else { converted() }
}
