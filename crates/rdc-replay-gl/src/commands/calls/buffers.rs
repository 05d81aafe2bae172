//! Buffers: their storage, their contents and their bindings.

use glow as gl;
use rdc_core::{
    Blob,
    api::gl::Layout,
    meaning::gl::{BufferRange, VertexEdit},
};

use super::Handler;
use crate::{
    driver::checks::binding_points,
    objects::buffers::{Buffer, IndexedBinding},
    plan::calls,
};

pub fn handler(layout: Layout) -> Option<Handler> {
    calls!(|call, state| match layout {
        GlGenBuffers | GlCreateBuffers => {
            state.objects.buffers.records.create(call.buffer, || Buffer::new(&state.env.gl, gl::STATIC_DRAW))?
        }
        GlNamedBufferDataEXT => state.writer().allocate_buffer(call.buffer, call.size, call.data, call.usage.0)?,
        GlNamedBufferStorageEXT => {
            let is_dynamic = call.flags.0 & (gl::DYNAMIC_STORAGE_BIT | gl::MAP_WRITE_BIT) != 0;
            let usage = if is_dynamic { gl::DYNAMIC_DRAW } else { gl::STATIC_DRAW };
            state.writer().allocate_buffer(call.buffer, call.size, call.data, usage)?;
        }
        GlNamedBufferStorageMemEXT => {
            state.writer().allocate_buffer(call.buffer, call.size, Blob::default(), gl::STATIC_DRAW)?
        }

        GlNamedBufferSubDataEXT => state.writer().write_buffer(call.buffer, call.offset, call.size, call.data)?,
        GlUnmapNamedBufferEXT => {
            // RenderDoc stores only the part of the mapping that changed.
            if call.diff_end > call.diff_start {
                let offset = call.offset.saturating_add(call.diff_start);
                state.writer().write_buffer(call.buffer, offset, call.diff_end - call.diff_start, call.data)?;
            }
        }
        GlFlushMappedNamedBufferRangeEXT => {
            let offset = call.map_offset.saturating_add(call.offset);
            state.writer().write_buffer(call.buffer, offset, call.length, call.data)?;
        }
        GlNamedCopyBufferSubDataEXT => {
            let to = state.writer().buffer_to_write(call.write_buffer, call.write_offset, call.size)?;
            let from = state.objects.buffers.records.get(call.read_buffer)?;
            from.copy_to(&state.env.gl, call.read_offset, &to, call.write_offset, call.size)?;
        }

        GlBindBuffer => {
            if call.target.0 != gl::ELEMENT_ARRAY_BUFFER {
                state.objects.buffers.bound.insert(call.target.0, call.buffer);
            } else if state.env.is_in_frame() {
                let bound = state.objects.vertex_arrays.bound();
                state.objects.edit_vertex_array(&state.env, bound, &[VertexEdit::Indices { buffer: call.buffer }])?;
            }
        }
        GlBindBufferBase => {
            let binding = IndexedBinding { target: call.target.0, index: call.index };
            state.objects.bind_buffer_range(&state.env, binding, BufferRange::whole(call.buffer))?;
        }
        GlBindBufferRange => {
            let binding = IndexedBinding { target: call.target.0, index: call.index };
            let range = BufferRange { buffer: call.buffer, offset: call.offset, size: call.size };
            state.objects.bind_buffer_range(&state.env, binding, range)?;
        }
        GlBindBuffersBase => {
            for point in binding_points(call.first, call.count)? {
                let binding = IndexedBinding { target: call.target.0, index: point.index };
                state.objects.bind_buffer_range(&state.env, binding, BufferRange::whole(point.of(&call.buffers)))?;
            }
        }
        GlBindBuffersRange => {
            for point in binding_points(call.first, call.count)? {
                let binding = IndexedBinding { target: call.target.0, index: point.index };
                let range = BufferRange {
                    buffer: point.of(&call.buffers),
                    offset: point.of(&call.offsets),
                    size: point.of(&call.sizes),
                };
                state.objects.bind_buffer_range(&state.env, binding, range)?;
            }
        }
    })
}
