//! The calls that make textures and renderbuffers, give them storage, and bind them.

use glow as gl;
use rdc_core::{
    Blob, ResourceId,
    api::gl::{GLenum, Layout, WglDXRegisterObjectNV},
    meaning::gl::{BufferRange, ImageUnit, TextureBinding, unit_number},
};
use rdc_replay::{Result, fault};

use super::Handler;
use crate::{
    commands::state::State,
    contents::Writer,
    driver::checks::{binding_points, fit, fit_all},
    objects::{
        Env, Objects,
        textures::{Shape, is_multisampled, mip_size, texture_target},
    },
    plan::calls,
};

/// The arguments of a `glTextureStorage` call.
struct Storage {
    /// `GL_NONE` if the call has none.
    target: u32,
    levels: i32,
    format: GLenum,
    /// In the call's order of axes.
    size: [i32; 3],
}

/// The arguments of a `glTextureStorage*Multisample` call.
struct MultisampleStorage {
    target: u32,
    samples: i32,
    format: GLenum,
    size: [i32; 3],
    has_fixed_sample_locations: bool,
}

pub fn handler(layout: Layout) -> Option<Handler> {
    storage_handler(layout).or_else(|| binding_handler(layout))
}

fn storage_handler(layout: Layout) -> Option<Handler> {
    calls!(|call, state| match layout {
        GlTextureStorage1DEXT => {
            let size = [call.width, 1, 1];
            let storage = Storage { target: call.target.0, levels: call.levels, format: call.internal_format, size };
            allocate(&mut state.writer(), call.texture, storage)?;
        }
        GlTextureStorage2DEXT => {
            let size = [call.width, call.height, 1];
            let storage = Storage { target: call.target.0, levels: call.levels, format: call.internal_format, size };
            allocate(&mut state.writer(), call.texture, storage)?;
        }
        GlTextureStorage3DEXT => {
            let size = [call.width, call.height, call.depth];
            let storage = Storage { target: call.target.0, levels: call.levels, format: call.internal_format, size };
            allocate(&mut state.writer(), call.texture, storage)?;
        }
        GlTextureStorageMem1DEXT => {
            let size = [call.width, 1, 1];
            let storage = Storage { target: gl::NONE, levels: call.levels, format: call.internal_format, size };
            allocate(&mut state.writer(), call.texture, storage)?;
        }
        GlTextureStorageMem2DEXT => {
            let size = [call.width, call.height, 1];
            let storage = Storage { target: gl::NONE, levels: call.levels, format: call.internal_format, size };
            allocate(&mut state.writer(), call.texture, storage)?;
        }
        GlTextureStorageMem3DEXT => {
            let size = [call.width, call.height, call.depth];
            let storage = Storage { target: gl::NONE, levels: call.levels, format: call.internal_format, size };
            allocate(&mut state.writer(), call.texture, storage)?;
        }
        GlTextureStorage2DMultisampleEXT | GlTextureStorageMem2DMultisampleEXT => {
            let storage = MultisampleStorage {
                target: gl::TEXTURE_2D_MULTISAMPLE,
                samples: call.samples,
                format: call.internal_format,
                size: [call.width, call.height, 1],
                has_fixed_sample_locations: call.fixed_sample_locations,
            };
            allocate_multisampled(&mut state.writer(), call.texture, storage)?;
        }
        GlTextureStorage3DMultisampleEXT | GlTextureStorageMem3DMultisampleEXT => {
            let storage = MultisampleStorage {
                target: gl::TEXTURE_2D_MULTISAMPLE_ARRAY,
                samples: call.samples,
                format: call.internal_format,
                size: [call.width, call.height, call.depth],
                has_fixed_sample_locations: call.fixed_sample_locations,
            };
            allocate_multisampled(&mut state.writer(), call.texture, storage)?;
        }

        GlNamedRenderbufferStorageEXT => {
            let size = [call.width, call.height];
            allocate_renderbuffer(&mut state.writer(), call.renderbuffer, call.internal_format, size, 0)?;
        }
        GlNamedRenderbufferStorageMultisampleEXT => {
            let size = [call.width, call.height];
            allocate_renderbuffer(&mut state.writer(), call.renderbuffer, call.internal_format, size, call.samples)?;
        }
        GlRenderbufferStorageMultisampleEXT => {
            // On ES this call belongs to multisampled render-to-texture.
            let mut samples = call.samples;
            if state.env.is_es_capture {
                state.env.note_implicit_samples(samples);
                samples = 0;
            }
            let size = [call.width, call.height];
            allocate_renderbuffer(&mut state.writer(), call.renderbuffer, call.internal_format, size, samples)?;
        }

        WglDXRegisterObjectNV => allocate_shared(&mut state.writer(), call)?,
        GlTextureView => {
            let view = state.objects.textures.make_view(&state.env, call)?;
            state.objects.replace_texture(&state.env, call.texture, view)?;
        }
    })
}

fn binding_handler(layout: Layout) -> Option<Handler> {
    calls!(|call, State { env: Env { gl, .. }, objects: Objects { textures, buffers, .. }, .. }| match layout {
        GlGenTextures => textures.create(gl, call.texture, gl::NONE)?,
        GlCreateTextures => textures.create(gl, call.texture, texture_target(call.target.0))?,
        GlGenRenderbuffers | GlCreateRenderbuffers => textures.create(gl, call.renderbuffer, gl::TEXTURE_2D)?,

        GlTextureBufferEXT => {
            let range = BufferRange::whole(call.buffer);
            textures.attach_buffer(gl, buffers, call.texture, call.internal_format.0, range)?;
        }
        GlTextureBufferRangeEXT => {
            let range = BufferRange { buffer: call.buffer, offset: call.offset, size: call.size };
            textures.attach_buffer(gl, buffers, call.texture, call.internal_format.0, range)?;
        }

        GlActiveTexture => textures.active_unit = unit_number(call.unit),
        GlBindTexture => {
            let binding = TextureBinding { unit: textures.active_unit, target: call.target };
            textures.bind(gl, binding, call.texture)?;
        }
        GlBindMultiTextureEXT => {
            let binding = TextureBinding { unit: unit_number(call.unit), target: call.target };
            textures.bind(gl, binding, call.texture)?;
        }
        GlBindTextureUnit => textures.bind_to_unit(gl, call.unit, call.texture)?,
        GlBindTextures => {
            for point in binding_points(call.first, call.count)? {
                textures.bind_to_unit(gl, point.index, point.of(&call.textures))?;
            }
        }

        GlBindImageTexture => {
            let image = ImageUnit::bound_by(call).ok_or_else(|| fault!(Invalid, "its level or layer is negative"))?;
            textures.bind_image(gl, call.unit, image)?;
        }
        GlBindImageTextures => {
            for point in binding_points(call.first, call.count)? {
                textures.bind_whole_image(gl, point.index, point.of(&call.textures))?;
            }
        }
    })
}

fn allocate(writer: &mut Writer, id: ResourceId, storage: Storage) -> Result<()> {
    let texels = writer.env.texel_format(storage.format.0, None)?;
    let old = &writer.objects.textures.edit_as(id, storage.target)?.shape;
    let size = old.reorder(fit_all(storage.size)?);
    let shape = Shape::mip_chain(old.target, texels, size, fit(storage.levels)?)?;
    writer.allocate_texture(id, shape)
}

fn allocate_multisampled(writer: &mut Writer, id: ResourceId, storage: MultisampleStorage) -> Result<()> {
    let texels = writer.env.texel_format(storage.format.0, None)?;
    let mut shape = Shape::mip_chain(storage.target, texels, fit_all(storage.size)?, 1)?;
    shape.samples = fit(storage.samples.max(1))?;
    shape.has_fixed_sample_locations = storage.has_fixed_sample_locations;
    writer.allocate_texture(id, shape)
}

fn allocate_renderbuffer(
    writer: &mut Writer,
    id: ResourceId,
    format: GLenum,
    [width, height]: [i32; 2],
    samples: i32,
) -> Result<()> {
    let texels = writer.env.texel_format(format.0, None)?;
    let shape = Shape::flat(texels, [fit(width)?, fit(height)?], fit(samples)?);
    writer.allocate_texture(id, shape)
}

/// Gives storage of its own to a buffer or a texture that was shared with Direct3D.
fn allocate_shared(writer: &mut Writer, call: &WglDXRegisterObjectNV) -> Result<()> {
    let target = texture_target(call.target.0);
    if matches!(target, gl::NONE | gl::TEXTURE_BUFFER) {
        return writer.allocate_buffer(call.resource, call.width.into(), Blob::default(), gl::STATIC_DRAW);
    }
    let depth = if target == gl::TEXTURE_3D { call.depth } else { call.layers };
    let size = mip_size(target, [call.width, call.height, depth], 0);
    let texels = writer.env.texel_format(call.internal_format.0, None)?;
    let mut shape = Shape::mip_chain(target, texels, size, call.mips.max(1))?;
    shape.samples = if is_multisampled(target) { call.samples } else { 0 };
    shape.has_fixed_sample_locations = true;
    writer.allocate_texture(call.resource, shape)
}
