//! Uploads to textures, copies into them, and mip generation.
//!
//! # Safety
//!
//! Uploads go through `objects::textures`, which checks them. A copy from the framebuffer passes plain values.

use glow::{self as gl, HasContext};
use rdc_core::{
    Blob,
    api::gl::{GLenum, GlCopyImageSubData, Layout},
};
use rdc_protocol::NoteKind;
use rdc_replay::Result;

use super::Handler;
use crate::{
    contents::{Destination, Writer},
    driver::{
        checks::{fit, fit_all},
        formats::{Pixels, Transfer},
    },
    objects::textures::{Level, Location, copy_texels, face_count, upload, upload_from_buffer},
    plan::calls,
};

/// Where an upload's bytes are.
#[derive(Clone, Copy)]
enum Source {
    Capture(Blob),
    UnpackBuffer { offset: u64 },
}

impl Source {
    fn new(blob: Blob, is_from_buffer: bool, offset: u64) -> Self {
        if is_from_buffer { Self::UnpackBuffer { offset } } else { Self::Capture(blob) }
    }
}

/// Where a call writes, given the origin and the size. Each call has a type of its own, with the same first fields.
macro_rules! destination {
    ($call:ident, $origin:expr, $size:expr) => {
        Destination { texture: $call.texture, target: $call.target.0, level: $call.level, origin: $origin, size: $size }
    };
}

pub fn handler(layout: Layout) -> Option<Handler> {
    calls!(|call, state| match layout {
        GlPixelStorei => state.objects.unpack.set(call.pname, call.param),

        GlTextureImage1DEXT => {
            let to = destination!(call, [0; 3], [call.width, 1, 1]);
            let transfer = Transfer::new(call.format, call.type_);
            upload_level(&mut state.writer(), to, call.internal_format, Some(transfer), call.pixels)?;
        }
        GlTextureImage2DEXT => {
            let to = destination!(call, [0; 3], [call.width, call.height, 1]);
            let transfer = Transfer::new(call.format, call.type_);
            upload_level(&mut state.writer(), to, call.internal_format, Some(transfer), call.pixels)?;
        }
        GlTextureImage3DEXT => {
            let to = destination!(call, [0; 3], [call.width, call.height, call.depth]);
            let transfer = Transfer::new(call.format, call.type_);
            upload_level(&mut state.writer(), to, call.internal_format, Some(transfer), call.pixels)?;
        }
        GlCompressedTextureImage1DEXT => {
            let to = destination!(call, [0; 3], [call.width, 1, 1]);
            upload_level(&mut state.writer(), to, call.internal_format, None, call.pixels)?;
        }
        GlCompressedTextureImage2DEXT => {
            let to = destination!(call, [0; 3], [call.width, call.height, 1]);
            upload_level(&mut state.writer(), to, call.internal_format, None, call.pixels)?;
        }
        GlCompressedTextureImage3DEXT => {
            let to = destination!(call, [0; 3], [call.width, call.height, call.depth]);
            upload_level(&mut state.writer(), to, call.internal_format, None, call.pixels)?;
        }

        GlTextureSubImage1DEXT => {
            let to = destination!(call, [call.xoffset, 0, 0], [call.width, 1, 1]);
            let source = Source::new(call.pixels, call.from_buffer, call.unpack_offset);
            upload_region(&mut state.writer(), to, Some(Transfer::new(call.format, call.type_)), source)?;
        }
        GlTextureSubImage2DEXT => {
            let to = destination!(call, [call.xoffset, call.yoffset, 0], [call.width, call.height, 1]);
            let source = Source::new(call.pixels, call.from_buffer, call.unpack_offset);
            upload_region(&mut state.writer(), to, Some(Transfer::new(call.format, call.type_)), source)?;
        }
        GlTextureSubImage3DEXT => {
            let to =
                destination!(call, [call.xoffset, call.yoffset, call.zoffset], [call.width, call.height, call.depth]);
            let source = Source::new(call.pixels, call.from_buffer, call.unpack_offset);
            upload_region(&mut state.writer(), to, Some(Transfer::new(call.format, call.type_)), source)?;
        }
        GlCompressedTextureSubImage1DEXT => {
            let to = destination!(call, [call.xoffset, 0, 0], [call.width, 1, 1]);
            let source = Source::new(call.pixels, call.from_buffer, call.unpack_offset);
            upload_region(&mut state.writer(), to, None, source)?;
        }
        GlCompressedTextureSubImage2DEXT => {
            let to = destination!(call, [call.xoffset, call.yoffset, 0], [call.width, call.height, 1]);
            let source = Source::new(call.pixels, call.from_buffer, call.unpack_offset);
            upload_region(&mut state.writer(), to, None, source)?;
        }
        GlCompressedTextureSubImage3DEXT => {
            let to =
                destination!(call, [call.xoffset, call.yoffset, call.zoffset], [call.width, call.height, call.depth]);
            let source = Source::new(call.pixels, call.from_buffer, call.unpack_offset);
            upload_region(&mut state.writer(), to, None, source)?;
        }

        GlCopyTextureImage1DEXT => {
            let to = destination!(call, [0; 3], [call.width, 1, 1]);
            define_level(&mut state.writer(), to, call.internal_format, None)?;
            copy_from_framebuffer(&mut state.writer(), to, [call.x, call.y])?;
        }
        GlCopyTextureImage2DEXT => {
            let to = destination!(call, [0; 3], [call.width, call.height, 1]);
            define_level(&mut state.writer(), to, call.internal_format, None)?;
            copy_from_framebuffer(&mut state.writer(), to, [call.x, call.y])?;
        }
        GlCopyTextureSubImage1DEXT => {
            let to = destination!(call, [call.xoffset, 0, 0], [call.width, 1, 1]);
            copy_from_framebuffer(&mut state.writer(), to, [call.x, call.y])?;
        }
        GlCopyTextureSubImage2DEXT => {
            let to = destination!(call, [call.xoffset, call.yoffset, 0], [call.width, call.height, 1]);
            copy_from_framebuffer(&mut state.writer(), to, [call.x, call.y])?;
        }
        GlCopyTextureSubImage3DEXT => {
            let to = destination!(call, [call.xoffset, call.yoffset, call.zoffset], [call.width, call.height, 1]);
            copy_from_framebuffer(&mut state.writer(), to, [call.x, call.y])?;
        }
        GlCopyImageSubData => copy_image(&mut state.writer(), call)?,

        GlGenerateTextureMipmapEXT => {
            state.writer().save_texture(call.texture)?;
            state.objects.textures.edit_as(call.texture, call.target.0)?.generate_mips(&state.env.gl);
        }
    })
}

/// Gives a mip the size of `to`. `transfer` is that of the upload that goes with it.
fn define_level(writer: &mut Writer, to: Destination, format: GLenum, transfer: Option<Transfer>) -> Result<()> {
    let texels = writer.env.texel_format(format.0, transfer.map(|transfer| transfer.data_type))?;
    let shape = &writer.objects.textures.edit_as(to.texture, to.target)?.shape;
    let [width, height, depth] = shape.reorder(fit_all(to.size)?);
    let depth = if shape.target == gl::TEXTURE_CUBE_MAP { face_count(shape.target) } else { depth };
    writer.define_level(to.texture, fit(to.level)?, Level { size: [width, height, depth], texels })
}

/// `transfer` is `None` for compressed blocks.
fn upload_level(
    writer: &mut Writer,
    to: Destination,
    format: GLenum,
    transfer: Option<Transfer>,
    data: Blob,
) -> Result<()> {
    define_level(writer, to, format, transfer)?;
    if data.is_empty() || to.size.contains(&0) {
        return Ok(());
    }
    upload_region(writer, to, transfer, Source::Capture(data))
}

/// `transfer` is `None` for compressed blocks.
fn upload_region(writer: &mut Writer, to: Destination, transfer: Option<Transfer>, source: Source) -> Result<()> {
    let region = writer.region_to_write(to)?;
    let pixels = transfer.map(Pixels::new).transpose()?;
    let Writer { env, objects, payloads, .. } = writer;
    let texture = objects.textures.records.get(to.texture)?;
    match source {
        Source::Capture(blob) => upload(&env.gl, texture, region, pixels, &payloads.get(env, blob)?),
        Source::UnpackBuffer { offset } => {
            let buffer = objects.buffers.bound_to(gl::PIXEL_UNPACK_BUFFER)?;
            upload_from_buffer(&env.gl, texture, region, pixels, &objects.unpack, buffer, offset)
        }
    }
}

fn copy_from_framebuffer(writer: &mut Writer, to: Destination, [from_x, from_y]: [i32; 2]) -> Result<()> {
    let env = writer.env;
    // Before the frame, initial contents have the result.
    if !env.is_in_frame() {
        return Ok(());
    }
    let region = writer.region_to_write(to)?;
    let texture = writer.objects.textures.records.get(to.texture)?;
    let [.., alpha_source] = texture.shape.level(region.level)?.texels.swizzle;
    if !matches!(alpha_source.0, gl::ALPHA | gl::ONE) {
        env.note(NoteKind::Pixels, "a copy to an alpha or luminance-alpha texture takes red or green for alpha");
    }

    let gl = &env.gl;
    let target = texture.shape.target_at(region.origin[2]);
    let [x, y, z] = to.origin;
    let [width, height, _] = to.size;
    texture.bind_to_edit(gl);
    match texture.shape.dimensions() {
        1 => unsafe { gl.ext.glCopyTexSubImage1D(target, to.level, x, from_x, from_y, width)? },
        2 => unsafe { gl.copy_tex_sub_image_2d(target, to.level, x, y, from_x, from_y, width, height) },
        _ => unsafe { gl.copy_tex_sub_image_3d(target, to.level, x, y, z, from_x, from_y, width, height) },
    }
    Ok(())
}

fn copy_image(writer: &mut Writer, call: &GlCopyImageSubData) -> Result<()> {
    let to_level = fit(call.dst_level)?;
    writer.prepare_level(call.destination, to_level)?;
    let textures = &writer.objects.textures.records;
    let from = Location {
        texture: textures.get(call.source)?,
        level: fit(call.src_level)?,
        origin: fit_all([call.src_x, call.src_y, call.src_z])?,
    };
    let to = Location {
        texture: textures.get(call.destination)?,
        level: to_level,
        origin: fit_all([call.dst_x, call.dst_y, call.dst_z])?,
    };
    copy_texels(&writer.env.gl, from, to, fit_all([call.width, call.height, call.depth])?)
}
