//! Hands the parameters of textures and samplers to the driver.
//!
//! # Safety
//!
//! No parameter has more than four values, and every call that takes a pointer is given four.

use glow::{self as gl, HasContext};
use rdc_core::{
    api::gl::GLenum,
    meaning::gl::{Parameter, SWIZZLES, Value, swizzled},
};

use crate::driver::Gl;

/// Sets it on the texture that is bound to `target`. `format_swizzle` is what that texture's format needs under the
/// program's own swizzle.
pub fn apply_to_texture(gl: &Gl, parameter: Parameter, target: u32, format_swizzle: [GLenum; 4]) {
    let Parameter { name: GLenum(name), value } = parameter;
    match value {
        _ if SWIZZLES.contains(&parameter.name) => {
            let source = swizzled(value.as_symbol(), format_swizzle);
            unsafe { gl.tex_parameter_i32(target, name, source.0.cast_signed()) };
        }
        Value::Floats(values) => unsafe { gl.tex_parameter_f32_slice(target, name, &values) },
        Value::Integers(_) | Value::Unsigned(_) => {
            let values = value.as_integers();
            let applied = unsafe { gl.ext.glTexParameterIiv(target, name, values.as_ptr()) };
            if applied.is_err() {
                unsafe { gl.tex_parameter_i32(target, name, values[0]) };
            }
        }
        Value::Integer(value) => unsafe { gl.tex_parameter_i32(target, name, value) },
    }
}

pub fn apply_to_sampler(gl: &Gl, parameter: Parameter, sampler: gl::Sampler) {
    let Parameter { name: GLenum(name), value } = parameter;
    match value {
        Value::Floats(values) => unsafe { gl.sampler_parameter_f32_slice(sampler, name, &values) },
        Value::Integers(_) | Value::Unsigned(_) => {
            let values = value.as_integers();
            let applied = unsafe { gl.ext.glSamplerParameterIiv(sampler.0.get(), name, values.as_ptr()) };
            if applied.is_err() {
                unsafe { gl.sampler_parameter_i32(sampler, name, values[0]) };
            }
        }
        Value::Integer(value) => unsafe { gl.sampler_parameter_i32(sampler, name, value) },
    }
}
