//! A context's whole state, as the capture gives it at the start of the frame and at each switch of context.

mod bindings;
mod fixed_function;

use rdc_core::{api::gl::GLRenderState, meaning::gl::Unpack};
use rdc_protocol::NoteKind;

use crate::objects::{Env, Objects};

/// A part that cannot be bound costs only itself.
pub fn apply(env: &Env, objects: &mut Objects, state: &GLRenderState) {
    if !state.present {
        return;
    }
    let outcomes = [
        bindings::bind_textures(&env.gl, objects, state),
        bindings::bind_buffers(env, objects, state),
        bindings::bind_programs(env, &mut objects.programs, state),
        bindings::bind_framebuffers(env, objects, state),
    ];
    for fault in outcomes.into_iter().filter_map(Result::err) {
        env.note(NoteKind::Suspect, format!("a part of the context's state is left out: {fault}"));
    }
    objects.unpack = Unpack::saved(state);
    fixed_function::apply(&env.gl, state, env.is_es_capture);
}
