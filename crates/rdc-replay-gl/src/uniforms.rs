//! Uniforms and block bindings. Locations and block indices belong to the capturing driver, so names carry them over.

use api::UniformType;

use super::{prelude::*, programs::Linked};

/// From captured locations to ours. `None` where they are the same, or where the capture has no names for them.
pub struct Locations(Option<HashMap<i32, gl::UniformLocation>>);

impl Locations {
    pub fn new(gl: &Gl, program: gl::Program, captured: Option<&api::ProgramUniforms>) -> Self {
        let find = |uniform: &api::ProgramUniform, index: usize| {
            let name = up_to_nul(&uniform.name);
            let name = if uniform.is_array { format!("{name}[{index}]") } else { name.into() };
            Some((uniform.elements[index].location, unsafe { gl.get_uniform_location(program, &name) }?))
        };
        Self(captured.map(|captured| {
            let elements = captured.values.iter().flat_map(|it| (0..it.elements.len()).map(move |index| (it, index)));
            elements.filter_map(|(uniform, index)| find(uniform, index)).collect()
        }))
    }

    /// `None` for a uniform that this driver has optimised away.
    fn get(&self, captured: i32) -> Option<gl::UniformLocation> {
        let same = gl::NativeUniformLocation(captured.try_into().ok()?);
        self.0.as_ref().map_or(Some(same), |locations| locations.get(&captured).copied())
    }
}

#[derive(Clone, Copy)]
enum Values<'a> {
    Floats(&'a [f32]),
    Signed(&'a [i32]),
    Unsigned(&'a [u32]),
    Doubles(&'a [f64]),
}

use Values::*;

/// Columns and rows, in the order of RenderDoc's `UniformType`.
const MATRICES: [[u32; 2]; 9] = [[2, 2], [2, 3], [2, 4], [3, 3], [3, 2], [3, 4], [4, 4], [4, 2], [4, 3]];

/// The columns and rows of a GLSL type, if it is a matrix.
pub fn matrix_shape(kind: u32) -> Option<[u32; 2]> {
    const IN_GL_ORDER: [[u32; 2]; 9] = [[2, 2], [3, 3], [4, 4], [2, 3], [2, 4], [3, 2], [3, 4], [4, 2], [4, 3]];
    let index = match kind {
        gl::FLOAT_MAT2..=gl::FLOAT_MAT4 => kind - gl::FLOAT_MAT2,
        gl::FLOAT_MAT2x3..=gl::FLOAT_MAT4x3 => kind - gl::FLOAT_MAT2x3 + 3,
        gl::DOUBLE_MAT2..=gl::DOUBLE_MAT4x3 => kind - gl::DOUBLE_MAT2,
        _ => return None,
    };
    Some(IN_GL_ORDER[index as usize])
}

fn shape_of(kind: u32) -> [u32; 2] {
    let vectors = [gl::FLOAT_VEC2, gl::INT_VEC2, gl::UNSIGNED_INT_VEC2, gl::BOOL_VEC2, gl::DOUBLE_VEC2];
    let rows = vectors.into_iter().find_map(|first| kind.checked_sub(first).filter(|&more| more < 3));
    matrix_shape(kind).unwrap_or([1, rows.map_or(1, |more| more + 2)])
}

/// Before frame version 0x1C, the bytes of floats were stored as doubles, and half of those of doubles as floats.
fn unswapped(value: &api::ProgramUniformValue) -> (Vec<f32>, Vec<f64>) {
    let floats = value.float_pairs.iter().flat_map(|pair| [0, 32].map(|shift| (pair.to_bits() >> shift) as u32));
    let join = |[low, high]: &[f32; 2]| f64::from_bits(u64::from(high.to_bits()) << 32 | u64::from(low.to_bits()));
    let mut doubles: Vec<_> = value.double_halves.as_chunks().0.iter().map(join).collect();
    doubles.resize(value.double_halves.len(), 0.0);
    (floats.map(f32::from_bits).collect(), doubles)
}

impl Linked {
    fn set(&self, gl: &Gl, location: i32, shape: [u32; 2], count: i32, transpose: bool, values: Values) -> Result<()> {
        let Some(location) = self.locations.get(location) else { return Ok(()) };
        let (p, at, needed) = (self.name, Some(&location), fit::<u64, _>(count)? * u64::from(shape[0] * shape[1]));
        let (ext, name, place) = (&gl.ext, p.0.get(), location.0);
        let values = match values {
            Floats(values) => Floats(first(values, needed)?),
            Signed(values) => Signed(first(values, needed)?),
            Unsigned(values) => Unsigned(first(values, needed)?),
            Doubles(values) => Doubles(first(values, needed)?),
        };
        unsafe {
            match (values, shape) {
                (Floats(v), [1, 1]) => gl.program_uniform_1_f32_slice(p, at, v),
                (Floats(v), [1, 2]) => gl.program_uniform_2_f32_slice(p, at, v),
                (Floats(v), [1, 3]) => gl.program_uniform_3_f32_slice(p, at, v),
                (Floats(v), [1, 4]) => gl.program_uniform_4_f32_slice(p, at, v),
                (Floats(v), [2, 2]) => gl.program_uniform_matrix_2_f32_slice(p, at, transpose, v),
                (Floats(v), [2, 3]) => gl.program_uniform_matrix_2x3_f32_slice(p, at, transpose, v),
                (Floats(v), [2, 4]) => gl.program_uniform_matrix_2x4_f32_slice(p, at, transpose, v),
                (Floats(v), [3, 2]) => gl.program_uniform_matrix_3x2_f32_slice(p, at, transpose, v),
                (Floats(v), [3, 3]) => gl.program_uniform_matrix_3_f32_slice(p, at, transpose, v),
                (Floats(v), [3, 4]) => gl.program_uniform_matrix_3x4_f32_slice(p, at, transpose, v),
                (Floats(v), [4, 2]) => gl.program_uniform_matrix_4x2_f32_slice(p, at, transpose, v),
                (Floats(v), [4, 3]) => gl.program_uniform_matrix_4x3_f32_slice(p, at, transpose, v),
                (Floats(v), [4, 4]) => gl.program_uniform_matrix_4_f32_slice(p, at, transpose, v),
                (Signed(v), [1, 1]) => gl.program_uniform_1_i32_slice(p, at, v),
                (Signed(v), [1, 2]) => gl.program_uniform_2_i32_slice(p, at, v),
                (Signed(v), [1, 3]) => gl.program_uniform_3_i32_slice(p, at, v),
                (Signed(v), [1, 4]) => gl.program_uniform_4_i32_slice(p, at, v),
                (Unsigned(v), [1, 1]) => gl.program_uniform_1_u32_slice(p, at, v),
                (Unsigned(v), [1, 2]) => gl.program_uniform_2_u32_slice(p, at, v),
                (Unsigned(v), [1, 3]) => gl.program_uniform_3_u32_slice(p, at, v),
                (Unsigned(v), [1, 4]) => gl.program_uniform_4_u32_slice(p, at, v),
                (Doubles(v), [1, 1]) => ext.glProgramUniform1dv(name, place, count, v.as_ptr())?,
                (Doubles(v), [1, 2]) => ext.glProgramUniform2dv(name, place, count, v.as_ptr())?,
                (Doubles(v), [1, 3]) => ext.glProgramUniform3dv(name, place, count, v.as_ptr())?,
                (Doubles(v), [1, 4]) => ext.glProgramUniform4dv(name, place, count, v.as_ptr())?,
                (Doubles(v), [2, 2]) => ext.glProgramUniformMatrix2dv(name, place, count, transpose, v.as_ptr())?,
                (Doubles(v), [2, 3]) => ext.glProgramUniformMatrix2x3dv(name, place, count, transpose, v.as_ptr())?,
                (Doubles(v), [2, 4]) => ext.glProgramUniformMatrix2x4dv(name, place, count, transpose, v.as_ptr())?,
                (Doubles(v), [3, 2]) => ext.glProgramUniformMatrix3x2dv(name, place, count, transpose, v.as_ptr())?,
                (Doubles(v), [3, 3]) => ext.glProgramUniformMatrix3dv(name, place, count, transpose, v.as_ptr())?,
                (Doubles(v), [3, 4]) => ext.glProgramUniformMatrix3x4dv(name, place, count, transpose, v.as_ptr())?,
                (Doubles(v), [4, 2]) => ext.glProgramUniformMatrix4x2dv(name, place, count, transpose, v.as_ptr())?,
                (Doubles(v), [4, 3]) => ext.glProgramUniformMatrix4x3dv(name, place, count, transpose, v.as_ptr())?,
                (Doubles(v), [4, 4]) => ext.glProgramUniformMatrix4dv(name, place, count, transpose, v.as_ptr())?,
                _ => bail!("no uniform has that type"),
            }
        }
        Ok(())
    }

    /// Sets every uniform and block binding as the frame found it.
    pub fn set_all(&self, gl: &Gl, uniforms: &api::ProgramUniforms) {
        for value in uniforms.values.iter().flat_map(|uniform| &uniform.elements) {
            let (old_floats, old_doubles) = unswapped(value);
            let floats = [&value.floats, &old_floats].into_iter().find(|it| !it.is_empty()).map(|it| Floats(it));
            let doubles = [&value.doubles, &old_doubles].into_iter().find(|it| !it.is_empty()).map(|it| Doubles(it));
            let integers = if value.uints.is_empty() { Signed(&value.ints) } else { Unsigned(&value.uints) };
            self.set(gl, value.location, shape_of(value.kind.0), 1, false, floats.or(doubles).unwrap_or(integers)).ok();
        }
        for (blocks, is_storage) in [(&uniforms.uniform_blocks, false), (&uniforms.storage_blocks, true)] {
            for (index, block) in (0..).zip(blocks).filter(|_| !self.is_spirv) {
                self.bind_block(gl, is_storage, index, &block.name, block.binding.cast_unsigned()).ok();
            }
        }
        // Some cannot be set, such as image units and storage bindings on ES. Their shaders state them.
        gl.ext.take_error();
    }

    fn bind_block(&self, gl: &Gl, is_storage: bool, captured: u32, name: &str, binding: u32) -> Result<()> {
        unsafe {
            let index = match (up_to_nul(name), is_storage) {
                (name, _) if name.is_empty() || self.is_spirv => Some(captured),
                (name, false) => gl.get_uniform_block_index(self.name, name),
                (name, true) => gl.get_shader_storage_block_index(self.name, name),
            };
            match index {
                Some(index) if is_storage => gl.ext.glShaderStorageBlockBinding(self.name.0.get(), index, binding)?,
                Some(index) => gl.uniform_block_binding(self.name, index, binding),
                None => {}
            }
        }
        Ok(())
    }
}

impl Player {
    /// The program, to set a uniform of. Before the frame there is none: initial contents have the last word.
    fn program_to_set(&mut self, id: ResourceId) -> Option<Rc<Linked>> {
        (self.is_in_frame() && self.programs.objects.edit(id).is_ok()).then(|| self.linked(id))?
    }

    fn set_block_binding(
        &mut self,
        id: ResourceId,
        is_storage: bool,
        index: u32,
        name: &str,
        binding: u32,
    ) -> Result<()> {
        let Some(linked) = self.program_to_set(id) else { return Ok(()) };
        // Old captures name a block only in the initial contents, which list them by index.
        let start = self.programs.objects.get(id)?.start.as_ref().map(|start| &start.uniforms);
        let listed =
            start.and_then(|it| if is_storage { &it.storage_blocks } else { &it.uniform_blocks }.get(index as usize));
        let name = listed.filter(|_| name.is_empty()).map_or(name, |block| &block.name);
        linked.bind_block(&self.gl, is_storage, index, name, binding)
    }
}

pub fn select_subroutines(gl: &Gl, stage: u32, count: i32, indices: &[u32]) -> Result<()> {
    Ok(unsafe { gl.ext.glUniformSubroutinesuiv(stage, count, first(indices, fit(count)?)?.as_ptr()) }?)
}

calls! { |p, c|
    GlProgramUniformVector => if let Some(linked) = p.program_to_set(c.program) {
        let index = c.type_.0.wrapping_sub(UniformType::Vec1f.0);
        let values = [Floats(&c.floats), Signed(&c.ints), Unsigned(&c.uints), Doubles(&c.doubles)][index as usize % 4];
        linked.set(&p.gl, c.location, [1, index / 4 + 1], c.count, false, values)?;
    },
    GlProgramUniformMatrix => if let Some(linked) = p.program_to_set(c.program) {
        let shape = MATRICES[c.type_.0.wrapping_sub(UniformType::Mat2f.0) as usize % MATRICES.len()];
        let values = if c.type_ >= UniformType::Mat2d { Doubles(&c.doubles) } else { Floats(&c.floats) };
        linked.set(&p.gl, c.location, shape, c.count, c.transpose, values)?;
    },
    GlUniformSubroutinesuiv => select_subroutines(&p.gl, c.stage.0, c.count, &c.indices)?,
    GlUniformBlockBinding => p.set_block_binding(c.program, false, c.index, &c.name, c.binding)?,
    GlShaderStorageBlockBinding => p.set_block_binding(c.program, true, c.index, &c.name, c.binding)?,
}
