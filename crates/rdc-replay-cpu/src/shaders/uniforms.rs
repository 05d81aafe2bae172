//! Packs the values of GL's loose uniforms as a translated shader reads them.

use std::collections::BTreeMap;

use rdc_core::{
    ResourceId,
    state::{Program, State},
};
use rdc_shader::{Language, Scalar, ir};

#[derive(Clone, Default)]
pub struct Uniforms {
    program: ResourceId,
    /// The bytes before any call has set a value.
    initial: Vec<u8>,
    /// Those that the program has.
    located: Vec<Located>,
}

#[derive(Clone)]
struct Located {
    location: i32,
    scalar: Scalar,
    components: usize,
    offset: usize,
}

impl Uniforms {
    pub fn new(shader: &ir::Shader, program: Option<&Program>, language: Language) -> Self {
        let Some(program) = program else { return Self::default() };
        let by_name: BTreeMap<&str, i32> = program.uniforms.iter().map(|(&at, it)| (&*it.name, at)).collect();
        // An array's first element can go by the array's name, and SPIR-V need not name anything.
        let named = |name: &str| by_name.get(name).or_else(|| by_name.get(name.strip_suffix("[0]")?)).copied();
        let is_named = program.is_described && language == Language::Glsl;

        let mut uniforms = Self { program: program.id, ..Self::default() };
        for uniform in &shader.uniforms {
            let ir::Uniform { scalar, components, offset, .. } = *uniform;
            let (components, offset) = (components as usize, offset as usize);
            let end = offset + components * scalar.size().max(4) as usize;
            uniforms.initial.resize(uniforms.initial.len().max(end), 0);
            for (bytes, word) in uniforms.initial[offset..end].as_chunks_mut().0.iter_mut().zip(&uniform.initial) {
                *bytes = word.to_le_bytes();
            }
            let location = if is_named { named(&uniform.name) } else { uniform.location.map(u32::cast_signed) };
            uniforms.located.extend(location.map(|location| Located { location, scalar, components, offset }));
        }
        uniforms
    }

    pub fn pack(&self, state: &State) -> Vec<u8> {
        let mut bytes = self.initial.clone();
        let Some(program) = state.programs.iter().find(|program| program.id == self.program) else { return bytes };
        for &Located { location, scalar, components, offset } in &self.located {
            let Some(uniform) = program.uniforms.get(&location) else { continue };
            let size = scalar.size().max(4) as usize;
            for (out, &value) in bytes[offset..].chunks_exact_mut(size).zip(uniform.values.iter().take(components)) {
                out.copy_from_slice(&bits_of(scalar, value).to_le_bytes()[..size]);
            }
        }
        bytes
    }
}

fn bits_of(scalar: Scalar, value: f64) -> u64 {
    match scalar {
        Scalar::Float(8) => value.to_bits(),
        Scalar::Float(_) => (value as f32).to_bits().into(),
        Scalar::Bool => (value != 0.0).into(),
        _ => (value as i64).cast_unsigned(),
    }
}
