//! Uniforms and block bindings. Locations and block indices belong to the capturing driver, so names carry them over.
//!
//! # Safety
//!
//! Values are cut to the length that the count and the type call for before the driver sees them, and a call that holds
//! fewer is a fault. Each name is cut at its first NUL.

use std::collections::HashMap;

use glow::{self as gl, HasContext};
use rdc_core::api::gl::{ProgramBinding, ProgramUniformValue, ProgramUniforms};
use rdc_replay::{Fault, Result, fault};

use crate::driver::{
    Gl,
    checks::{first_values, fit, up_to_nul},
};

/// The size of a GLSL type. A vector is one column.
#[derive(Clone, Copy)]
pub struct Dimensions {
    pub columns: u32,
    pub rows: u32,
}

impl Dimensions {
    pub const fn new(columns: u32, rows: u32) -> Self {
        Self { columns, rows }
    }

    /// Takes a type such as `GL_FLOAT_MAT2x3`. Samplers and images are scalars.
    pub fn of_type(glsl_type: u32) -> Self {
        match glsl_type {
            gl::FLOAT_VEC2 | gl::DOUBLE_VEC2 | gl::INT_VEC2 | gl::UNSIGNED_INT_VEC2 | gl::BOOL_VEC2 => Self::new(1, 2),
            gl::FLOAT_VEC3 | gl::DOUBLE_VEC3 | gl::INT_VEC3 | gl::UNSIGNED_INT_VEC3 | gl::BOOL_VEC3 => Self::new(1, 3),
            gl::FLOAT_VEC4 | gl::DOUBLE_VEC4 | gl::INT_VEC4 | gl::UNSIGNED_INT_VEC4 | gl::BOOL_VEC4 => Self::new(1, 4),
            gl::FLOAT_MAT2 | gl::DOUBLE_MAT2 => Self::new(2, 2),
            gl::FLOAT_MAT2x3 | gl::DOUBLE_MAT2x3 => Self::new(2, 3),
            gl::FLOAT_MAT2x4 | gl::DOUBLE_MAT2x4 => Self::new(2, 4),
            gl::FLOAT_MAT3x2 | gl::DOUBLE_MAT3x2 => Self::new(3, 2),
            gl::FLOAT_MAT3 | gl::DOUBLE_MAT3 => Self::new(3, 3),
            gl::FLOAT_MAT3x4 | gl::DOUBLE_MAT3x4 => Self::new(3, 4),
            gl::FLOAT_MAT4x2 | gl::DOUBLE_MAT4x2 => Self::new(4, 2),
            gl::FLOAT_MAT4x3 | gl::DOUBLE_MAT4x3 => Self::new(4, 3),
            gl::FLOAT_MAT4 | gl::DOUBLE_MAT4 => Self::new(4, 4),
            _ => Self::new(1, 1),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Values<'a> {
    Floats(&'a [f32]),
    Signed(&'a [i32]),
    Unsigned(&'a [u32]),
    Doubles(&'a [f64]),
}

/// The arguments of a `glUniform` call.
#[derive(Clone, Copy)]
pub struct Update<'a> {
    /// As the capturing driver numbered it.
    pub location: i32,
    pub dimensions: Dimensions,
    /// The number of array elements.
    pub count: i32,
    pub transpose: bool,
    pub values: Values<'a>,
}

#[derive(Clone, Copy)]
pub enum BlockKind {
    Uniform,
    Storage,
}

impl BlockKind {
    /// The blocks of this kind that initial contents list, by index.
    pub fn listed_in(self, captured: &ProgramUniforms) -> &[ProgramBinding] {
        match self {
            Self::Uniform => &captured.uniform_blocks,
            Self::Storage => &captured.storage_blocks,
        }
    }
}

/// A block as the capture knows it.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub kind: BlockKind,
    pub index: u32,
    /// Empty if the capture lacks it.
    pub name: &'a str,
}

/// The uniforms of one linked program.
pub struct Uniforms {
    program: gl::Program,
    is_spirv: bool,
    /// From captured locations to ours. `None` where they are the same, or where the capture has no names for them.
    locations: Option<HashMap<i32, gl::UniformLocation>>,
}

impl Uniforms {
    pub fn new(gl: &Gl, program: gl::Program, is_spirv: bool, captured: Option<&ProgramUniforms>) -> Self {
        let locations = captured.filter(|_| !is_spirv).map(|captured| map_locations(gl, program, captured));
        Self { program, is_spirv, locations }
    }

    /// For an edited program that the capture does not describe: its calls use the locations that `original` has.
    pub fn carried_over(gl: &Gl, program: gl::Program, original: gl::Program) -> Self {
        let count = unsafe { gl.get_active_uniforms(original) };
        let mut locations = HashMap::new();
        for uniform in (0..count).filter_map(|index| unsafe { gl.get_active_uniform(original, index) }) {
            for element in 0..uniform.size {
                let array = uniform.name.strip_suffix("[0]");
                let name = array.map_or_else(|| uniform.name.clone(), |array| format!("{array}[{element}]"));
                let [theirs, ours] = [original, program].map(|it| unsafe { gl.get_uniform_location(it, &name) });
                locations.extend(theirs.map(|theirs| theirs.0.cast_signed()).zip(ours));
            }
        }
        Self { program, is_spirv: false, locations: Some(locations) }
    }

    /// The frame can set a uniform at the location that its shader states, even if only an edit makes it active.
    pub fn add_stated_locations(&mut self, stated: impl Iterator<Item = u32>) {
        let Some(locations) = &mut self.locations else { return };
        for location in stated {
            locations.entry(location.cast_signed()).or_insert(gl::NativeUniformLocation(location));
        }
    }

    /// `None` for a uniform that this driver has optimised away.
    pub fn location(&self, captured: i32) -> Option<gl::UniformLocation> {
        let same = gl::NativeUniformLocation(captured.try_into().ok()?);
        match &self.locations {
            Some(locations) => locations.get(&captured).copied(),
            None => Some(same),
        }
    }

    pub fn set(&self, gl: &Gl, update: Update) -> Result<()> {
        let Some(location) = self.location(update.location) else { return Ok(()) };
        let Dimensions { columns, rows } = update.dimensions;
        let needed = fit::<u64, _>(update.count)? * u64::from(columns * rows);
        let uniform = Uniform { gl, program: self.program, location, columns, rows, transpose: update.transpose };
        match update.values {
            Values::Floats(values) => uniform.set_floats(first_values(values, needed)?),
            Values::Signed(values) => uniform.set_signed(first_values(values, needed)?),
            Values::Unsigned(values) => uniform.set_unsigned(first_values(values, needed)?),
            Values::Doubles(values) => uniform.set_doubles(first_values(values, needed)?),
        }
    }

    /// Sets every uniform and block binding as the frame found it.
    ///
    /// Some cannot be set, such as image units and storage bindings on ES. Their shaders state them, so faults and the
    /// driver's errors are dropped.
    pub fn set_all(&self, gl: &Gl, captured: &ProgramUniforms) {
        for element in captured.values.iter().flat_map(|uniform| &uniform.elements) {
            self.set_captured(gl, element).ok();
        }
        if !self.is_spirv {
            for kind in [BlockKind::Uniform, BlockKind::Storage] {
                for (index, ProgramBinding { name, binding, .. }) in (0..).zip(kind.listed_in(captured)) {
                    self.bind_block(gl, Block { kind, index, name }, binding.cast_unsigned()).ok();
                }
            }
        }
        gl.ext.take_error();
    }

    fn set_captured(&self, gl: &Gl, element: &ProgramUniformValue) -> Result<()> {
        let old_floats = floats_from_pairs(&element.float_pairs);
        let old_doubles = doubles_from_halves(&element.double_halves);
        let values = match element {
            _ if !element.floats.is_empty() => Values::Floats(&element.floats),
            _ if !old_floats.is_empty() => Values::Floats(&old_floats),
            _ if !element.doubles.is_empty() => Values::Doubles(&element.doubles),
            _ if !old_doubles.is_empty() => Values::Doubles(&old_doubles),
            _ if !element.uints.is_empty() => Values::Unsigned(&element.uints),
            _ => Values::Signed(&element.ints),
        };
        let dimensions = Dimensions::of_type(element.kind.0);
        self.set(gl, Update { location: element.location, dimensions, count: 1, transpose: false, values })
    }

    pub fn bind_block(&self, gl: &Gl, block: Block, binding: u32) -> Result<()> {
        let name = up_to_nul(block.name);
        let index = match block.kind {
            _ if name.is_empty() || self.is_spirv => Some(block.index),
            BlockKind::Uniform => unsafe { gl.get_uniform_block_index(self.program, name) },
            BlockKind::Storage => unsafe { gl.get_shader_storage_block_index(self.program, name) },
        };
        // This driver may have optimised the block away.
        let Some(index) = index else { return Ok(()) };
        match block.kind {
            BlockKind::Uniform => unsafe { gl.uniform_block_binding(self.program, index, binding) },
            BlockKind::Storage => unsafe { gl.ext.glShaderStorageBlockBinding(self.program.0.get(), index, binding) }?,
        }
        Ok(())
    }
}

fn map_locations(gl: &Gl, program: gl::Program, captured: &ProgramUniforms) -> HashMap<i32, gl::UniformLocation> {
    let mut locations = HashMap::new();
    for uniform in &captured.values {
        let name = up_to_nul(&uniform.name);
        for (index, element) in uniform.elements.iter().enumerate() {
            let name = if uniform.is_array { format!("{name}[{index}]") } else { name.into() };
            if let Some(ours) = unsafe { gl.get_uniform_location(program, &name) } {
                locations.insert(element.location, ours);
            }
        }
    }
    locations
}

/// Before frame version 0x1C, the bytes of floats were stored as doubles.
fn floats_from_pairs(pairs: &[f64]) -> Vec<f32> {
    let words = pairs.iter().map(|pair| pair.to_bits()).flat_map(|bits| [bits as u32, (bits >> 32) as u32]);
    words.map(f32::from_bits).collect()
}

/// Before frame version 0x1C, the first half of the bytes of doubles were stored as floats. The rest are lost.
fn doubles_from_halves(halves: &[f32]) -> Vec<f64> {
    let join = |[low, high]: &[f32; 2]| f64::from_bits(u64::from(high.to_bits()) << 32 | u64::from(low.to_bits()));
    let (pairs, _) = halves.as_chunks();
    let mut doubles: Vec<_> = pairs.iter().map(join).collect();
    doubles.resize(halves.len(), 0.0);
    doubles
}

pub fn select_subroutines(gl: &Gl, stage: u32, count: i32, indices: &[u32]) -> Result<()> {
    let indices = first_values(indices, fit(count)?)?;
    unsafe { gl.ext.glUniformSubroutinesuiv(stage, count, indices.as_ptr()) }
}

/// One uniform on the driver. Each setter takes its count of array elements from the length of `values`.
struct Uniform<'a> {
    gl: &'a Gl,
    program: gl::Program,
    location: gl::UniformLocation,
    columns: u32,
    rows: u32,
    transpose: bool,
}

fn no_such_type() -> Fault {
    fault!(Invalid, "no uniform has that type")
}

impl Uniform<'_> {
    fn set_floats(&self, values: &[f32]) -> Result<()> {
        let Self { gl, program, transpose, .. } = *self;
        let location = Some(&self.location);
        unsafe {
            match (self.columns, self.rows) {
                (1, 1) => gl.program_uniform_1_f32_slice(program, location, values),
                (1, 2) => gl.program_uniform_2_f32_slice(program, location, values),
                (1, 3) => gl.program_uniform_3_f32_slice(program, location, values),
                (1, 4) => gl.program_uniform_4_f32_slice(program, location, values),
                (2, 2) => gl.program_uniform_matrix_2_f32_slice(program, location, transpose, values),
                (2, 3) => gl.program_uniform_matrix_2x3_f32_slice(program, location, transpose, values),
                (2, 4) => gl.program_uniform_matrix_2x4_f32_slice(program, location, transpose, values),
                (3, 2) => gl.program_uniform_matrix_3x2_f32_slice(program, location, transpose, values),
                (3, 3) => gl.program_uniform_matrix_3_f32_slice(program, location, transpose, values),
                (3, 4) => gl.program_uniform_matrix_3x4_f32_slice(program, location, transpose, values),
                (4, 2) => gl.program_uniform_matrix_4x2_f32_slice(program, location, transpose, values),
                (4, 3) => gl.program_uniform_matrix_4x3_f32_slice(program, location, transpose, values),
                (4, 4) => gl.program_uniform_matrix_4_f32_slice(program, location, transpose, values),
                _ => return Err(no_such_type()),
            }
        }
        Ok(())
    }

    fn set_signed(&self, values: &[i32]) -> Result<()> {
        let Self { gl, program, .. } = *self;
        let location = Some(&self.location);
        unsafe {
            match (self.columns, self.rows) {
                (1, 1) => gl.program_uniform_1_i32_slice(program, location, values),
                (1, 2) => gl.program_uniform_2_i32_slice(program, location, values),
                (1, 3) => gl.program_uniform_3_i32_slice(program, location, values),
                (1, 4) => gl.program_uniform_4_i32_slice(program, location, values),
                _ => return Err(no_such_type()),
            }
        }
        Ok(())
    }

    fn set_unsigned(&self, values: &[u32]) -> Result<()> {
        let Self { gl, program, .. } = *self;
        let location = Some(&self.location);
        unsafe {
            match (self.columns, self.rows) {
                (1, 1) => gl.program_uniform_1_u32_slice(program, location, values),
                (1, 2) => gl.program_uniform_2_u32_slice(program, location, values),
                (1, 3) => gl.program_uniform_3_u32_slice(program, location, values),
                (1, 4) => gl.program_uniform_4_u32_slice(program, location, values),
                _ => return Err(no_such_type()),
            }
        }
        Ok(())
    }

    fn set_doubles(&self, values: &[f64]) -> Result<()> {
        let ext = &self.gl.ext;
        let program = self.program.0.get();
        let location = self.location.0;
        let transpose = self.transpose;
        let count = fit(values.len() / (self.columns * self.rows) as usize)?;
        let values = values.as_ptr();
        unsafe {
            match (self.columns, self.rows) {
                (1, 1) => ext.glProgramUniform1dv(program, location, count, values),
                (1, 2) => ext.glProgramUniform2dv(program, location, count, values),
                (1, 3) => ext.glProgramUniform3dv(program, location, count, values),
                (1, 4) => ext.glProgramUniform4dv(program, location, count, values),
                (2, 2) => ext.glProgramUniformMatrix2dv(program, location, count, transpose, values),
                (2, 3) => ext.glProgramUniformMatrix2x3dv(program, location, count, transpose, values),
                (2, 4) => ext.glProgramUniformMatrix2x4dv(program, location, count, transpose, values),
                (3, 2) => ext.glProgramUniformMatrix3x2dv(program, location, count, transpose, values),
                (3, 3) => ext.glProgramUniformMatrix3dv(program, location, count, transpose, values),
                (3, 4) => ext.glProgramUniformMatrix3x4dv(program, location, count, transpose, values),
                (4, 2) => ext.glProgramUniformMatrix4x2dv(program, location, count, transpose, values),
                (4, 3) => ext.glProgramUniformMatrix4x3dv(program, location, count, transpose, values),
                (4, 4) => ext.glProgramUniformMatrix4dv(program, location, count, transpose, values),
                _ => Err(no_such_type()),
            }
        }
    }
}
