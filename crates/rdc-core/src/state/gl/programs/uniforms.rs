//! What a `glUniform` call does to a program.

use alloc::{rc::Rc, vec::Vec};

use super::links::Executable;
use crate::{
    api::gl::{GLenum, GlProgramUniformMatrix, GlProgramUniformVector, UniformType},
    state::{Origin, Uniform, UniformScalar, UniformShape},
};

/// The arguments of a call, with each matrix by column.
pub struct Update {
    location: i32,
    shape: UniformShape,
    elements: Vec<Rc<[f64]>>,
}

impl Update {
    pub fn of_vectors(call: &GlProgramUniformVector) -> Self {
        use UniformScalar::{Double, Float, Int, Uint};
        // The types run through the four scalars for each width in turn.
        let index = call.type_.0.wrapping_sub(UniformType::Vec1f.0) as usize % 16;
        let shape =
            UniformShape { scalar: [Float, Int, Uint, Double][index % 4], columns: 1, rows: index as u8 / 4 + 1 };
        let values = numbers(&call.floats, &call.ints, &call.uints, &call.doubles);
        Self {
            location: call.location,
            shape,
            elements: values.chunks_exact(shape.components()).map(Rc::from).collect(),
        }
    }

    pub fn of_matrices(call: &GlProgramUniformMatrix) -> Self {
        /// Columns and rows, in the order of the types: first for floats, and again for doubles.
        const SIZES: [[u8; 2]; 9] = [[2, 2], [2, 3], [2, 4], [3, 3], [3, 2], [3, 4], [4, 4], [4, 2], [4, 3]];
        let [columns, rows] = SIZES[call.type_.0.wrapping_sub(UniformType::Mat2f.0) as usize % SIZES.len()];
        let scalar = if call.type_ >= UniformType::Mat2d { UniformScalar::Double } else { UniformScalar::Float };
        let shape = UniformShape { scalar, columns, rows };
        let values = numbers(&call.floats, &[], &[], &call.doubles);
        let by_column =
            |matrix: &[f64]| if call.transpose { transposed(matrix, columns.into()) } else { matrix.into() };
        Self {
            location: call.location,
            shape,
            elements: values.chunks_exact(shape.components()).map(by_column).collect(),
        }
    }

    /// GL refuses a call that does not suit its uniform, which then keeps its value.
    fn suits(&self, uniform: &Uniform) -> bool {
        let wanted = uniform.shape();
        let suits_scalar = match wanted.scalar {
            UniformScalar::Bool => self.shape.scalar != UniformScalar::Double,
            UniformScalar::Unit => self.units().is_some(),
            scalar => self.shape.scalar == scalar,
        };
        let suits_count = self.elements.len() == 1 || array_index(&uniform.name).is_some();
        suits_scalar && suits_count && wanted.columns == self.shape.columns && wanted.rows == self.shape.rows
    }

    /// The values, if they could be the units of samplers or images.
    fn units(&self) -> Option<Vec<u32>> {
        let is_int = self.shape == UniformShape { scalar: UniformScalar::Int, columns: 1, rows: 1 };
        let unit = |values: &Rc<[f64]>| (is_int && values[0] >= 0.0).then(|| values[0] as u32);
        self.elements.iter().map(unit).collect()
    }

    /// The elements of an array have consecutive locations.
    fn locations(&self) -> core::ops::Range<i32> {
        self.location..i32::MAX
    }
}

impl Executable {
    pub fn set(&mut self, update: &Update, origin: Origin) {
        if update.location < 0 {
            return;
        }
        let first = self.program.uniforms.get(&update.location).filter(|_| self.program.is_described);
        match first {
            Some(first) if self.is_fully_described() && !update.suits(first) => {}
            Some(_) => self.set_described(update, origin),
            None if self.is_fully_described() => {}
            None => self.set_undescribed(update, origin),
        }
    }

    fn set_described(&mut self, update: &Update, origin: Origin) {
        let uniforms = &mut Rc::make_mut(&mut self.program).uniforms;
        for (location, values) in update.locations().zip(&update.elements) {
            // GL ignores the values past the end of an array.
            let is_in_array =
                |uniform: &&mut Uniform| location == update.location || array_index(&uniform.name) > Some(0);
            let Some(uniform) = uniforms.get_mut(&location).filter(is_in_array) else { break };
            uniform.origin = origin;
            uniform.values = match uniform.shape().scalar {
                UniformScalar::Bool => values.iter().map(|&value| f64::from(value != 0.0)).collect(),
                _ => values.clone(),
            };
        }
    }

    /// Only the shader's code says whether the location is that of a value, or of a sampler or an image.
    fn set_undescribed(&mut self, update: &Update, origin: Origin) {
        if let Some(units) = update.units() {
            Rc::make_mut(&mut self.rebindings).units.extend(update.locations().zip(units));
            if self.program.is_described {
                return;
            }
        }
        let uniforms = &mut Rc::make_mut(&mut self.program).uniforms;
        for (location, values) in update.locations().zip(&update.elements) {
            uniforms
                .insert(location, Uniform { name: "".into(), kind: GLenum::GL_NONE, values: values.clone(), origin });
        }
    }
}

/// A call or a saved value fills only one of these.
pub fn numbers(floats: &[f32], ints: &[i32], uints: &[u32], doubles: &[f64]) -> Vec<f64> {
    let whole = ints.iter().map(|&value| f64::from(value)).chain(uints.iter().map(|&value| value.into()));
    whole.chain(floats.iter().map(|&value| value.into())).chain(doubles.iter().copied()).collect()
}

fn transposed(by_row: &[f64], columns: usize) -> Rc<[f64]> {
    (0..columns).flat_map(|column| by_row.iter().copied().skip(column).step_by(columns)).collect()
}

/// The 2 of `weights[2]`.
fn array_index(name: &str) -> Option<u32> {
    let (_, index) = name.strip_suffix(']')?.rsplit_once('[')?;
    index.parse().ok()
}
