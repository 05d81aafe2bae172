//! The parameters of textures, and sampler objects.

use rdc_core::{
    api::gl::{Call, Layout},
    meaning::gl::{Owner, parameter_set_by},
};
use rdc_replay::{Result, fault};

use super::Handler;
use crate::{
    commands::state::State,
    driver::checks::binding_points,
    objects::{Env, Objects},
    plan::calls,
};

pub fn handler(layout: Layout) -> Option<Handler> {
    match layout {
        Layout::GlTextureParameteriEXT
        | Layout::GlTextureParameterfEXT
        | Layout::GlTextureParameterivEXT
        | Layout::GlTextureParameterfvEXT
        | Layout::GlTextureParameterIivEXT
        | Layout::GlTextureParameterIuivEXT
        | Layout::GlSamplerParameteri
        | Layout::GlSamplerParameterf
        | Layout::GlSamplerParameteriv
        | Layout::GlSamplerParameterfv
        | Layout::GlSamplerParameterIiv
        | Layout::GlSamplerParameterIuiv => Some(set_parameter),
        _ => sampler_handler(layout),
    }
}

fn set_parameter(call: &Call, State { env, objects, .. }: &mut State) -> Result<()> {
    let (owner, parameter) = parameter_set_by(call).ok_or_else(|| fault!(Invalid, "it sets no parameter"))?;
    match owner {
        Owner::Texture { id, target } => objects.textures.set_parameter(&env.gl, id, target.0, parameter),
        Owner::Sampler(id) => objects.samplers.set_parameter(&env.gl, id, parameter),
    }
}

fn sampler_handler(layout: Layout) -> Option<Handler> {
    calls!(|call, State { env: Env { gl, .. }, objects: Objects { samplers, .. }, .. }| match layout {
        GlGenSamplers | GlCreateSamplers => samplers.create(gl, call.sampler)?,
        GlBindSampler => samplers.bind(gl, call.unit, call.sampler),
        GlBindSamplers => {
            for point in binding_points(call.first, call.count)? {
                samplers.bind(gl, point.index, point.of(&call.samplers));
            }
        }
    })
}
