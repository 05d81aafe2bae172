//! The parameters of textures, and sampler objects.

use rdc_core::api::gl::Layout;

use super::Handler;
use crate::{
    commands::state::State,
    driver::checks::{binding_points, padded},
    objects::{Env, Objects, parameters::Parameter},
    plan::calls,
};

pub fn handler(layout: Layout) -> Option<Handler> {
    calls!(|call, State { env: Env { gl, .. }, objects: Objects { textures, samplers, .. }, .. }| match layout {
        GlTextureParameteriEXT => {
            let parameter = Parameter::integer(call.pname.0, call.value);
            textures.set_parameter(gl, call.texture, call.target.0, parameter)?;
        }
        GlTextureParameterfEXT => {
            let parameter = Parameter::float(call.pname.0, call.param);
            textures.set_parameter(gl, call.texture, call.target.0, parameter)?;
        }
        GlTextureParameterfvEXT => {
            let parameter = Parameter::floats(call.pname.0, padded(&call.params));
            textures.set_parameter(gl, call.texture, call.target.0, parameter)?;
        }
        GlTextureParameterivEXT => {
            let parameter = Parameter::normalised_integers(call.pname.0, padded(&call.params));
            textures.set_parameter(gl, call.texture, call.target.0, parameter)?;
        }
        GlTextureParameterIivEXT => {
            let parameter = Parameter::integers(call.pname.0, padded(&call.params));
            textures.set_parameter(gl, call.texture, call.target.0, parameter)?;
        }
        GlTextureParameterIuivEXT => {
            let parameter = Parameter::integers(call.pname.0, padded(&call.params).map(u32::cast_signed));
            textures.set_parameter(gl, call.texture, call.target.0, parameter)?;
        }

        GlGenSamplers | GlCreateSamplers => samplers.create(gl, call.sampler)?,
        GlSamplerParameteri =>
            samplers.set_parameter(gl, call.sampler, Parameter::integer(call.pname.0, call.value))?,
        GlSamplerParameterf => samplers.set_parameter(gl, call.sampler, Parameter::float(call.pname.0, call.param))?,
        GlSamplerParameterfv => {
            let parameter = Parameter::floats(call.pname.0, padded(&call.params));
            samplers.set_parameter(gl, call.sampler, parameter)?;
        }
        GlSamplerParameteriv => {
            let parameter = Parameter::normalised_integers(call.pname.0, padded(&call.params));
            samplers.set_parameter(gl, call.sampler, parameter)?;
        }
        GlSamplerParameterIiv => {
            let parameter = Parameter::integers(call.pname.0, padded(&call.params));
            samplers.set_parameter(gl, call.sampler, parameter)?;
        }
        GlSamplerParameterIuiv => {
            let parameter = Parameter::integers(call.pname.0, padded(&call.params).map(u32::cast_signed));
            samplers.set_parameter(gl, call.sampler, parameter)?;
        }
        GlBindSampler => samplers.bind(gl, call.unit, call.sampler),
        GlBindSamplers => {
            for point in binding_points(call.first, call.count)? {
                samplers.bind(gl, point.index, point.of(&call.samplers));
            }
        }
    })
}
