//! The objects that a snapshot binds. Whatever is bound now and not in the snapshot is unbound.

use std::collections::BTreeMap;

use glow as gl;
use rdc_core::{
    ResourceId,
    api::gl::{self as api, GLRenderState, GLenum},
};
use rdc_replay::Result;

use crate::{
    driver::Gl,
    objects::{
        Env, Objects,
        buffers::{BufferRange, IndexedBinding},
        feedback::FEEDBACK_BINDINGS,
        programs::{Programs, STAGES},
        textures::{ImageUnit, TextureBinding, Textures},
        uniforms::select_subroutines,
        unpack::Unpack,
    },
};

/// Goes on past a fault, and gives the first.
fn try_all<T>(items: impl IntoIterator<Item = T>, mut apply: impl FnMut(T) -> Result<()>) -> Result<()> {
    let mut outcome = Ok(());
    for item in items {
        outcome = outcome.and(apply(item));
    }
    outcome
}

pub fn bind_textures(gl: &Gl, objects: &mut Objects, state: &GLRenderState) -> Result<()> {
    objects.samplers.unbind_all(gl);
    for (unit, &sampler) in (0..).zip(&state.samplers).filter(|(_, sampler)| !sampler.is_null()) {
        objects.samplers.bind(gl, unit, sampler);
    }
    let textures = bind_texture_units(gl, &mut objects.textures, state);
    let images = bind_image_units(gl, &mut objects.textures, state);
    images.and(textures)
}

fn bind_texture_units(gl: &Gl, textures: &mut Textures, state: &GLRenderState) -> Result<()> {
    textures.active_unit = state.active_texture.0.saturating_sub(gl::TEXTURE0);
    let mut wanted: BTreeMap<_, _> = textures.bindings().map(|binding| (binding, ResourceId::NULL)).collect();
    for (target, units) in [
        (gl::TEXTURE_1D, &state.textures_1d),
        (gl::TEXTURE_2D, &state.textures_2d),
        (gl::TEXTURE_3D, &state.textures_3d),
        (gl::TEXTURE_1D_ARRAY, &state.textures_1d_array),
        (gl::TEXTURE_2D_ARRAY, &state.textures_2d_array),
        (gl::TEXTURE_CUBE_MAP_ARRAY, &state.textures_cube_array),
        (gl::TEXTURE_RECTANGLE, &state.textures_rectangle),
        (gl::TEXTURE_BUFFER, &state.textures_buffer),
        (gl::TEXTURE_CUBE_MAP, &state.textures_cube),
        (gl::TEXTURE_2D_MULTISAMPLE, &state.textures_multisample),
        (gl::TEXTURE_2D_MULTISAMPLE_ARRAY, &state.textures_multisample_array),
    ] {
        for (unit, &id) in (0..).zip(units).filter(|(_, id)| !id.is_null()) {
            wanted.insert(TextureBinding { unit, target }, id);
        }
    }
    try_all(wanted, |(binding, id)| textures.bind(gl, binding, id))
}

fn bind_image_units(gl: &Gl, textures: &mut Textures, state: &GLRenderState) -> Result<()> {
    let mut wanted: BTreeMap<_, _> = textures.image_units().keys().map(|&unit| (unit, ImageUnit::default())).collect();
    for (unit, stored) in (0..).zip(&state.images).filter(|(_, stored)| !stored.texture.is_null()) {
        let image = ImageUnit {
            texture: stored.texture,
            level: stored.level,
            layer: (!stored.layered).then_some(stored.layer),
            access: stored.access.0,
            format: stored.format.0,
        };
        wanted.insert(unit, image);
    }
    try_all(wanted, |(unit, image)| textures.bind_image(gl, unit, image))
}

pub fn bind_buffers(env: &Env, objects: &mut Objects, state: &GLRenderState) -> Result<()> {
    objects.buffers.bound = [
        (gl::PIXEL_UNPACK_BUFFER, state.pixel_unpack_buffer),
        (gl::DRAW_INDIRECT_BUFFER, state.draw_indirect_buffer),
        (gl::DISPATCH_INDIRECT_BUFFER, state.dispatch_indirect_buffer),
        (gl::PARAMETER_BUFFER, state.parameter_buffer),
    ]
    .into();
    let vertex_array = objects.vertex_arrays.bind(env, &objects.buffers, state.vertex_array);
    let feedback = objects.feedback.bind(&env.gl, state.feedback);
    let ranges = bind_buffer_ranges(env, objects, state);
    ranges.and(vertex_array).and(feedback)
}

fn bind_buffer_ranges(env: &Env, objects: &mut Objects, state: &GLRenderState) -> Result<()> {
    let range =
        |stored: &api::BufferRange| BufferRange { buffer: stored.buffer, offset: stored.start, size: stored.size };
    let bound = objects.buffers.indexed_bindings();
    let mut wanted: BTreeMap<_, _> = bound.map(|binding| (binding, BufferRange::default())).collect();
    for (target, ranges) in [
        (gl::ATOMIC_COUNTER_BUFFER, &state.atomic_counter_buffers),
        (gl::SHADER_STORAGE_BUFFER, &state.storage_buffers),
        (gl::UNIFORM_BUFFER, &state.uniform_buffers),
    ] {
        for (index, stored) in (0..).zip(ranges).filter(|(_, stored)| !stored.buffer.is_null()) {
            wanted.insert(IndexedBinding { target, index }, range(stored));
        }
    }
    // Any other feedback object has initial contents of its own.
    if state.feedback.is_null() {
        for (index, stored) in (0..).zip(&state.feedback_buffers).take(FEEDBACK_BINDINGS) {
            wanted.insert(IndexedBinding { target: gl::TRANSFORM_FEEDBACK_BUFFER, index }, range(stored));
        }
    }
    try_all(wanted, |(binding, range)| objects.bind_buffer_range(env, binding, range))
}

pub fn bind_programs(env: &Env, programs: &mut Programs, state: &GLRenderState) -> Result<()> {
    programs.use_program(env, state.program);
    programs.bind_pipeline(env, state.pipeline)?;
    let selections = STAGES.iter().zip(&state.subroutines).filter(|(_, selected)| selected.count > 0);
    try_all(selections, |(stage, selected)| {
        select_subroutines(&env.gl, stage.shader_type, selected.count, &selected.indices)
    })
}

pub fn bind_framebuffers(env: &Env, objects: &mut Objects, state: &GLRenderState) -> Result<()> {
    objects.framebuffers.read = state.read_framebuffer;
    objects.framebuffers.draw = state.draw_framebuffer;
    if objects.framebuffers.windows.has_current() {
        objects.edit_framebuffer(env, ResourceId::NULL, |window| {
            window.set_draw_buffers(&state.draw_buffers[..1]);
            window.set_read_buffer(GLenum(gl::BACK));
        })?;
    }
    objects.rebind_framebuffers(env)
}

pub fn set_unpack(unpack: &mut Unpack, state: &GLRenderState) {
    unpack.reset();
    unpack.set(gl::UNPACK_SWAP_BYTES, state.unpack_swap_bytes);
    unpack.set(gl::UNPACK_ROW_LENGTH, state.unpack_row_length);
    unpack.set(gl::UNPACK_IMAGE_HEIGHT, state.unpack_image_height);
    unpack.set(gl::UNPACK_SKIP_PIXELS, state.unpack_skip_pixels);
    unpack.set(gl::UNPACK_SKIP_ROWS, state.unpack_skip_rows);
    unpack.set(gl::UNPACK_SKIP_IMAGES, state.unpack_skip_images);
    unpack.set(gl::UNPACK_ALIGNMENT, state.unpack_alignment);
    unpack.set(gl::UNPACK_COMPRESSED_BLOCK_WIDTH, state.unpack_compressed_block_width);
    unpack.set(gl::UNPACK_COMPRESSED_BLOCK_HEIGHT, state.unpack_compressed_block_height);
    unpack.set(gl::UNPACK_COMPRESSED_BLOCK_DEPTH, state.unpack_compressed_block_depth);
    unpack.set(gl::UNPACK_COMPRESSED_BLOCK_SIZE, state.unpack_compressed_block_size);
}
