//! Edits of uniforms outside any block.
//!
//! # Safety
//!
//! A uniform is read one element at a time, into room for the largest that there is. Each property that is asked
//! for has one value.

use std::ptr;

use glow::{self as gl, HasContext};
use rdc_core::ResourceId;
use rdc_replay::{Result, edits::ConstantPatch, require};

use super::Change;
use crate::{
    driver::{Gl, checks::padded},
    objects::{
        Env,
        programs::Programs,
        uniforms::{Dimensions, Uniforms, Update, Values},
    },
};

/// Those of a 4 × 4 matrix.
const MOST_COMPONENTS: usize = 16;

pub struct UniformValue {
    program: ResourceId,
    /// As the capturing driver numbered it.
    location: i32,
    dimensions: Dimensions,
    components: Components,
}

enum Components {
    Floats([f32; MOST_COMPONENTS]),
    Signed([i32; MOST_COMPONENTS]),
    Unsigned([u32; MOST_COMPONENTS]),
    Doubles([f64; MOST_COMPONENTS]),
}

/// Pairs each edited uniform with its present value. One that this driver has optimised away has no effect to change.
pub fn changes(env: &Env, programs: &Programs, constants: &[ConstantPatch]) -> Result<Vec<Change<UniformValue>>> {
    let mut changes = Vec::new();
    for constant in constants {
        let &ConstantPatch::Uniform { program, location, ref values } = constant else { continue };
        let Some(linked) = programs.linked(env, program) else { continue };
        let Some((ours, glsl_type)) = describe(&env.gl, linked.name, &linked.uniforms, location) else { continue };
        let dimensions = Dimensions::of_type(glsl_type);
        let count = dimensions.columns * dimensions.rows;
        require!(values.len() == count as usize, BadRequest, "an edit gives {} of a uniform's {count}", values.len());

        let original = Components::read(&env.gl, linked.name, ours, glsl_type)?;
        let edited = original.with(values);
        let value = |components| UniformValue { program, location, dimensions, components };
        changes.push(Change { edited: value(edited), original: value(original) });
    }
    Ok(changes)
}

/// Our location for a captured one, and the type that is there.
fn describe(gl: &Gl, program: gl::Program, uniforms: &Uniforms, captured: i32) -> Option<(gl::UniformLocation, u32)> {
    let ours = uniforms.location(captured)?;
    let count = unsafe { gl.get_active_uniforms(program) };
    (0..count).find_map(|index| {
        let [first, length, glsl_type] =
            properties(gl, program, index, [gl::LOCATION, gl::ARRAY_SIZE, gl::TYPE]).ok()?;
        let element = ours.0.checked_sub(first.try_into().ok()?)?;
        (element < length.max(1).cast_unsigned()).then_some((ours, glsl_type.cast_unsigned()))
    })
}

/// glow's form of this call gives the driver no room for its answers.
fn properties(gl: &Gl, program: gl::Program, uniform: u32, names: [u32; 3]) -> Result<[i32; 3]> {
    let mut values = [0; 3];
    let (names, length) = (names.as_ptr(), ptr::null_mut());
    unsafe {
        gl.ext.glGetProgramResourceiv(program.0.get(), gl::UNIFORM, uniform, 3, names, 3, length, values.as_mut_ptr())
    }?;
    Ok(values)
}

impl Components {
    fn read(gl: &Gl, program: gl::Program, location: gl::UniformLocation, glsl_type: u32) -> Result<Self> {
        let mut components = match glsl_type {
            gl::FLOAT
            | gl::FLOAT_VEC2..=gl::FLOAT_VEC4
            | gl::FLOAT_MAT2..=gl::FLOAT_MAT4
            | gl::FLOAT_MAT2x3..=gl::FLOAT_MAT4x3 => Self::Floats([0.0; _]),
            gl::DOUBLE | gl::DOUBLE_VEC2..=gl::DOUBLE_VEC4 | gl::DOUBLE_MAT2..=gl::DOUBLE_MAT4x3 => {
                Self::Doubles([0.0; _])
            }
            gl::UNSIGNED_INT | gl::UNSIGNED_INT_VEC2..=gl::UNSIGNED_INT_VEC4 => Self::Unsigned([0; _]),
            _ => Self::Signed([0; _]),
        };
        match &mut components {
            Self::Floats(room) => unsafe { gl.get_uniform_f32(program, &location, room) },
            Self::Signed(room) => unsafe { gl.get_uniform_i32(program, &location, room) },
            Self::Unsigned(room) => unsafe { gl.get_uniform_u32(program, &location, room) },
            Self::Doubles(room) => unsafe { gl.ext.glGetUniformdv(program.0.get(), location.0, room.as_mut_ptr()) }?,
        }
        Ok(components)
    }

    /// Other numbers of the same type.
    fn with(&self, values: &[f64]) -> Self {
        let values: [f64; MOST_COMPONENTS] = padded(values);
        match self {
            Self::Floats(_) => Self::Floats(values.map(|value| value as f32)),
            Self::Signed(_) => Self::Signed(values.map(|value| value as i32)),
            Self::Unsigned(_) => Self::Unsigned(values.map(|value| value as u32)),
            Self::Doubles(_) => Self::Doubles(values),
        }
    }
}

impl UniformValue {
    pub fn apply(&self, env: &Env, programs: &Programs) -> Result<()> {
        let Self { program, location, dimensions, .. } = *self;
        let Some(linked) = programs.linked(env, program) else { return Ok(()) };
        let values = match &self.components {
            Components::Floats(values) => Values::Floats(values),
            Components::Signed(values) => Values::Signed(values),
            Components::Unsigned(values) => Values::Unsigned(values),
            Components::Doubles(values) => Values::Doubles(values),
        };
        linked.uniforms.set(&env.gl, Update { location, dimensions, count: 1, transpose: false, values })
    }
}
