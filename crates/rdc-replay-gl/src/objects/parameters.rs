//! The parameters of textures and samplers.
//!
//! # Safety
//!
//! No parameter has more than four values, and every call that takes a pointer is given four.

use std::collections::BTreeMap;

use glow::{self as gl, HasContext};
use rdc_core::api::gl::GLenum;

use crate::driver::{Gl, formats::UNSWIZZLED};

pub const SRGB_DECODE: u32 = GLenum::GL_TEXTURE_SRGB_DECODE_EXT.0;
pub const SWIZZLES: [u32; 4] =
    [gl::TEXTURE_SWIZZLE_R, gl::TEXTURE_SWIZZLE_G, gl::TEXTURE_SWIZZLE_B, gl::TEXTURE_SWIZZLE_A];

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    Integer(i32),
    Floats([f32; 4]),
    /// The border of an integer texture, signed or not, or a whole swizzle.
    Integers([i32; 4]),
}

impl Value {
    pub fn float(value: f32) -> Self {
        Self::Floats([value, 0.0, 0.0, 0.0])
    }

    pub fn symbol(value: u32) -> Self {
        Self::Integer(value.cast_signed())
    }

    pub fn as_integer(self) -> i32 {
        match self {
            Self::Integer(value) | Self::Integers([value, ..]) => value,
            Self::Floats([value, ..]) => value as i32,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: u32,
    pub value: Value,
}

impl Parameter {
    pub fn integer(name: u32, value: i32) -> Self {
        Self { name, value: Value::Integer(value) }
    }

    pub fn symbol(name: u32, value: u32) -> Self {
        Self { name, value: Value::symbol(value) }
    }

    pub fn float(name: u32, value: f32) -> Self {
        Self { name, value: Value::float(value) }
    }

    pub fn floats(name: u32, values: [f32; 4]) -> Self {
        Self { name, value: Value::Floats(values) }
    }

    /// As the `Iiv` and `Iuiv` calls set it. Only a border and a whole swizzle have four values.
    pub fn integers(name: u32, values: [i32; 4]) -> Self {
        match name {
            gl::TEXTURE_BORDER_COLOR | gl::TEXTURE_SWIZZLE_RGBA => Self { name, value: Value::Integers(values) },
            _ => Self::integer(name, values[0]),
        }
    }

    /// As the `iv` calls set it, which take a border as normalised.
    pub fn normalised_integers(name: u32, values: [i32; 4]) -> Self {
        match name {
            gl::TEXTURE_BORDER_COLOR => Self::floats(name, values.map(|value| value as f32 / i32::MAX as f32)),
            _ => Self::integers(name, values),
        }
    }

    /// Sets it on the texture that is bound to `target`. `format_swizzle` is what that texture's format needs under
    /// the program's own swizzle.
    pub fn apply_to_texture(self, gl: &Gl, target: u32, format_swizzle: [u32; 4]) {
        let Self { name, value } = self;
        match value {
            _ if SWIZZLES.contains(&name) => {
                let source = value.as_integer().cast_unsigned();
                let channel = UNSWIZZLED.iter().position(|&channel| channel == source);
                let source = channel.map_or(source, |channel| format_swizzle[channel]);
                unsafe { gl.tex_parameter_i32(target, name, source.cast_signed()) };
            }
            Value::Floats(values) => unsafe { gl.tex_parameter_f32_slice(target, name, &values) },
            Value::Integers(values) => {
                let applied = unsafe { gl.ext.glTexParameterIiv(target, name, values.as_ptr()) };
                if applied.is_err() {
                    unsafe { gl.tex_parameter_i32(target, name, values[0]) };
                }
            }
            Value::Integer(value) => unsafe { gl.tex_parameter_i32(target, name, value) },
        }
    }

    pub fn apply_to_sampler(self, gl: &Gl, sampler: gl::Sampler) {
        let Self { name, value } = self;
        match value {
            Value::Floats(values) => unsafe { gl.sampler_parameter_f32_slice(sampler, name, &values) },
            Value::Integers(values) => {
                let applied = unsafe { gl.ext.glSamplerParameterIiv(sampler.0.get(), name, values.as_ptr()) };
                if applied.is_err() {
                    unsafe { gl.sampler_parameter_i32(sampler, name, values[0]) };
                }
            }
            Value::Integer(value) => unsafe { gl.sampler_parameter_i32(sampler, name, value) },
        }
    }
}

/// The parameters that have been set on one object. The others have GL's defaults, which depend on a texture's target.
/// A sampler's target is `GL_NONE`.
#[derive(Clone, Default)]
pub struct Parameters(BTreeMap<u32, Value>);

impl Parameters {
    pub fn get(&self, name: u32, target: u32) -> Parameter {
        let value = self.0.get(&name).copied().unwrap_or_else(|| default_value(name, target));
        Parameter { name, value }
    }

    /// Gives whether that changes the parameter.
    pub fn set(&mut self, Parameter { name, value }: Parameter, target: u32) -> bool {
        let is_change = self.get(name, target).value != value;
        if is_change {
            self.0.insert(name, value);
        }
        is_change
    }

    /// What must be set to turn `other` into these.
    pub fn changes_from(&self, other: &Self, target: u32) -> Vec<Parameter> {
        let names = self.0.keys().chain(other.0.keys());
        let wanted = names.map(|&name| self.get(name, target));
        wanted.filter(|wanted| other.get(wanted.name, target).value != wanted.value).collect()
    }
}

fn default_value(name: u32, target: u32) -> Value {
    let is_rectangle = target == gl::TEXTURE_RECTANGLE;
    match name {
        gl::TEXTURE_MIN_FILTER if !is_rectangle => Value::symbol(gl::NEAREST_MIPMAP_LINEAR),
        gl::TEXTURE_MIN_FILTER | gl::TEXTURE_MAG_FILTER => Value::symbol(gl::LINEAR),
        gl::TEXTURE_WRAP_S | gl::TEXTURE_WRAP_T | gl::TEXTURE_WRAP_R => {
            Value::symbol(if is_rectangle { gl::CLAMP_TO_EDGE } else { gl::REPEAT })
        }
        gl::TEXTURE_SWIZZLE_R => Value::symbol(gl::RED),
        gl::TEXTURE_SWIZZLE_G => Value::symbol(gl::GREEN),
        gl::TEXTURE_SWIZZLE_B => Value::symbol(gl::BLUE),
        gl::TEXTURE_SWIZZLE_A => Value::symbol(gl::ALPHA),
        gl::TEXTURE_COMPARE_FUNC => Value::symbol(gl::LEQUAL),
        gl::DEPTH_STENCIL_TEXTURE_MODE => Value::symbol(gl::DEPTH_COMPONENT),
        SRGB_DECODE => Value::symbol(GLenum::GL_DECODE_EXT.0),
        gl::TEXTURE_MAX_LEVEL => Value::Integer(1000),
        gl::TEXTURE_MIN_LOD => Value::float(-1000.0),
        gl::TEXTURE_MAX_LOD => Value::float(1000.0),
        gl::TEXTURE_MAX_ANISOTROPY => Value::float(1.0),
        gl::TEXTURE_BORDER_COLOR | gl::TEXTURE_LOD_BIAS => Value::Floats([0.0; 4]),
        _ => Value::Integer(0),
    }
}
