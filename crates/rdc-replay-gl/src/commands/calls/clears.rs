//! Clears of framebuffers, textures and buffers.
//!
//! # Safety
//!
//! A clear reads one value through its pointer. That is padded to four components, or stored with room for the widest
//! texel.

use glow::{self as gl, HasContext};
use rdc_core::{ResourceId, api::gl::Layout};
use rdc_replay::Result;

use super::{Handler, framebuffers::with_framebuffers};
use crate::{
    commands::state::State,
    contents::{Destination, Writer},
    driver::{
        Gl,
        checks::{fit, padded},
        formats::{Pixels, Transfer},
    },
    plan::calls,
};

/// The value that a texture or a buffer is filled with.
struct Texel<'a> {
    transfer: Transfer,
    bytes: &'a [u64; 4],
}

pub fn handler(layout: Layout) -> Option<Handler> {
    calls!(|call, state| match layout {
        GlClear => {
            state.saved.save_outputs(&state.env.gl, &mut state.objects)?;
            if state.is_drawing() {
                unsafe { state.env.gl.clear(call.mask.0) };
            }
        }
        GlClearNamedFramebufferfv => clear_framebuffer(state, call.framebuffer, |gl| unsafe {
            gl.clear_buffer_f32_slice(call.buffer.0, call.draw_buffer.cast_unsigned(), &padded::<_, 4>(&call.value));
        })?,
        GlClearNamedFramebufferiv => clear_framebuffer(state, call.framebuffer, |gl| unsafe {
            gl.clear_buffer_i32_slice(call.buffer.0, call.draw_buffer.cast_unsigned(), &padded::<_, 4>(&call.value));
        })?,
        GlClearNamedFramebufferuiv => clear_framebuffer(state, call.framebuffer, |gl| unsafe {
            gl.clear_buffer_u32_slice(call.buffer.0, call.draw_buffer.cast_unsigned(), &padded::<_, 4>(&call.value));
        })?,
        GlClearNamedFramebufferfi => clear_framebuffer(state, call.framebuffer, |gl| unsafe {
            gl.clear_buffer_depth_stencil(call.buffer.0, call.draw_buffer.cast_unsigned(), call.depth, call.stencil);
        })?,

        GlClearTexImage => {
            let shape = &state.objects.textures.records.get(call.texture)?.shape;
            let size = shape.to_arguments(shape.level(fit(call.level)?)?.size);
            let to = Destination { texture: call.texture, target: gl::NONE, level: call.level, origin: [0; 3], size };
            let texel = Texel { transfer: Transfer::new(call.format, call.type_), bytes: &call.data };
            clear_texture(&mut state.writer(), to, texel)?;
        }
        GlClearTexSubImage => {
            let origin = [call.xoffset, call.yoffset, call.zoffset];
            let size = [call.width, call.height, call.depth];
            let to = Destination { texture: call.texture, target: gl::NONE, level: call.level, origin, size };
            let texel = Texel { transfer: Transfer::new(call.format, call.type_), bytes: &call.data };
            clear_texture(&mut state.writer(), to, texel)?;
        }

        GlClearNamedBufferDataEXT => {
            let size = state.objects.buffers.records.get(call.buffer)?.size;
            let texel = Texel { transfer: Transfer::new(call.format, call.type_), bytes: &call.data };
            clear_buffer(&mut state.writer(), call.buffer, 0, size, call.internal_format.0, texel)?;
        }
        GlClearNamedBufferSubDataEXT => {
            let texel = Texel { transfer: Transfer::new(call.format, call.type_), bytes: &call.data };
            clear_buffer(&mut state.writer(), call.buffer, call.offset, call.size, call.internal_format.0, texel)?;
        }
    })
}

fn clear_framebuffer(state: &mut State, id: ResourceId, clear: impl FnOnce(&Gl)) -> Result<()> {
    with_framebuffers(state, id, id, clear)
}

fn clear_texture(writer: &mut Writer, to: Destination, texel: Texel) -> Result<()> {
    let Pixels { format, data_type, .. } = Pixels::new(texel.transfer)?;
    writer.region_to_write(to)?;
    let name = writer.objects.textures.records.get(to.texture)?.name.0.get();
    let [x, y, z] = to.origin;
    let [width, height, depth] = to.size;
    let data = texel.bytes.as_ptr().cast();
    let ext = &writer.env.gl.ext;
    unsafe { ext.glClearTexSubImage(name, to.level, x, y, z, width, height, depth, format, data_type, data) }
}

fn clear_buffer(
    writer: &mut Writer,
    id: ResourceId,
    offset: u64,
    size: u64,
    internal: u32,
    texel: Texel,
) -> Result<()> {
    let buffer = writer.buffer_to_write(id, offset, size)?;
    let Transfer { format, data_type } = texel.transfer;
    let data = texel.bytes.as_ptr().cast();
    let target = gl::COPY_WRITE_BUFFER;
    let gl = &writer.env.gl;
    unsafe {
        gl.bind_buffer(target, Some(buffer.name));
        gl.ext.glClearBufferSubData(target, internal, fit(offset)?, fit(size)?, format, data_type, data)
    }
}
