//! GL's writes to buffers. Shaders can write one once it has been bound for storage, counters or feedback.

use super::{Data, Writes};
use crate::{
    Capture, ResourceId,
    api::gl::{self, Call, GLNamespace, GLenum, Layout},
    frame::gl::snapshot,
    meaning::gl::{BufferContent, BufferWrite},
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
        layout if BufferWrite::is_made_by(layout) => {
            let call = writes.call_with(capture, chunk, Call::read)?;
            let BufferWrite { buffer, offset, size, content } = BufferWrite::of(&call)?;
            match content {
                BufferContent::Stored(bytes) => writes.upload(buffer, offset, bytes),
                BufferContent::Copied { buffer: source, offset: from } => {
                    writes.copy((buffer, offset), (source, from), size);
                }
                BufferContent::Filled(pattern) => writes.fill(buffer, offset, size, pattern),
                BufferContent::Queried { .. } => writes.write(buffer, offset, size, Data::Gpu),
            }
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
