//! The objects that a snapshot binds. Whatever is bound now and not in the snapshot is unbound.

use std::collections::BTreeMap;

use glow as gl;
use rdc_core::{
    ResourceId,
    api::gl::{GLRenderState, GLenum},
    meaning::gl::{
        BufferRange, ImageUnit, saved_buffers, saved_images, saved_ranges, saved_samplers, saved_textures, unit_number,
    },
};
use rdc_replay::Result;

use crate::{
    driver::Gl,
    objects::{
        Env, Objects,
        buffers::IndexedBinding,
        programs::{Programs, STAGES},
        textures::Textures,
        uniforms::select_subroutines,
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
    for (unit, sampler) in saved_samplers(state) {
        objects.samplers.bind(gl, unit, sampler);
    }
    let textures = bind_texture_units(gl, &mut objects.textures, state);
    let images = bind_image_units(gl, &mut objects.textures, state);
    images.and(textures)
}

fn bind_texture_units(gl: &Gl, textures: &mut Textures, state: &GLRenderState) -> Result<()> {
    textures.active_unit = unit_number(state.active_texture);
    let mut wanted: BTreeMap<_, _> = textures.bindings().map(|binding| (binding, ResourceId::NULL)).collect();
    wanted.extend(saved_textures(state));
    try_all(wanted, |(binding, id)| textures.bind(gl, binding, id))
}

fn bind_image_units(gl: &Gl, textures: &mut Textures, state: &GLRenderState) -> Result<()> {
    let mut wanted: BTreeMap<_, _> = textures.image_units().keys().map(|&unit| (unit, ImageUnit::default())).collect();
    wanted.extend(saved_images(state));
    try_all(wanted, |(unit, image)| textures.bind_image(gl, unit, image))
}

pub fn bind_buffers(env: &Env, objects: &mut Objects, state: &GLRenderState) -> Result<()> {
    objects.buffers.bound = saved_buffers(state).map(|(target, buffer)| (target.0, buffer)).collect();
    let vertex_array = objects.vertex_arrays.bind(env, &objects.buffers, state.vertex_array);
    let feedback = objects.feedback.bind(&env.gl, state.feedback);
    let ranges = bind_buffer_ranges(env, objects, state);
    ranges.and(vertex_array).and(feedback)
}

fn bind_buffer_ranges(env: &Env, objects: &mut Objects, state: &GLRenderState) -> Result<()> {
    let bound = objects.buffers.indexed_bindings();
    let mut wanted: BTreeMap<_, _> = bound.map(|binding| (binding, BufferRange::default())).collect();
    for target in [gl::ATOMIC_COUNTER_BUFFER, gl::SHADER_STORAGE_BUFFER, gl::UNIFORM_BUFFER] {
        let bound = saved_ranges(state, GLenum(target)).filter(|(_, range)| !range.buffer.is_null());
        wanted.extend(bound.map(|(index, range)| (IndexedBinding { target, index }, range)));
    }
    // `bound` has none of these, so the empty ones are wanted too.
    let target = gl::TRANSFORM_FEEDBACK_BUFFER;
    wanted.extend(saved_ranges(state, GLenum(target)).map(|(index, range)| (IndexedBinding { target, index }, range)));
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
