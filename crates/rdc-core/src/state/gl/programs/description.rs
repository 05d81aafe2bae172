//! A program as the capturing driver described it: its active variables, and their values when the frame began.

use alloc::{collections::BTreeMap, format, rc::Rc, vec::Vec};

use super::{links::Executable, uniforms::numbers};
use crate::{
    api::gl::{InitialContents, ProgramBinding, ProgramUniform, ProgramUniformValue},
    state::{Origin, Program, Uniform},
};

/// The first frame version that stores floats as floats, and doubles as doubles.
const RIGHT_WIDTHS: u64 = 0x1C;

pub fn apply(executable: &mut Executable, saved: &InitialContents, origin: Origin, version: u64) {
    let program = Program {
        id: saved.id,
        uniforms: uniforms(&saved.uniforms.values, origin, version),
        uniform_blocks: bound(&saved.uniforms.uniform_blocks).collect(),
        storage_blocks: bound(&saved.uniforms.storage_blocks).collect(),
        inputs: bound(&saved.inputs).map(|(name, location)| (location, name)).collect(),
        outputs: bound(&saved.outputs).collect(),
        is_described: true,
    };
    let uniforms = program.uniforms.values().map(|uniform| &uniform.name);
    let blocks = program.uniform_blocks.keys().chain(program.storage_blocks.keys());
    let variables = program.inputs.values().chain(program.outputs.keys());
    Rc::make_mut(&mut executable.link).active_names = uniforms.chain(blocks).chain(variables).cloned().collect();
    executable.uniform_block_names = names(&saved.uniforms.uniform_blocks);
    executable.storage_block_names = names(&saved.uniforms.storage_blocks);
    executable.program = Rc::new(program);
}

fn names(blocks: &[ProgramBinding]) -> Rc<[Rc<str>]> {
    blocks.iter().map(|block| block.name.as_str().into()).collect()
}

/// Each name with its binding or location. A built-in variable has none.
fn bound(bindings: &[ProgramBinding]) -> impl Iterator<Item = (Rc<str>, u32)> {
    bindings.iter().filter(|it| it.binding >= 0).map(|it| (it.name.as_str().into(), it.binding.cast_unsigned()))
}

fn uniforms(saved: &[ProgramUniform], origin: Origin, version: u64) -> BTreeMap<i32, Uniform> {
    let mut uniforms = BTreeMap::new();
    for variable in saved {
        for (index, element) in variable.elements.iter().enumerate().filter(|(_, element)| element.location >= 0) {
            let name = if variable.is_array { format!("{}[{index}]", variable.name) } else { variable.name.clone() };
            let mut uniform = Uniform { name: name.into(), kind: element.kind, values: Rc::default(), origin };
            uniform.values = values(element, version).into_iter().take(uniform.shape().components()).collect();
            uniforms.insert(element.location, uniform);
        }
    }
    uniforms
}

fn values(saved: &ProgramUniformValue, version: u64) -> Vec<f64> {
    let mut values = numbers(&saved.floats, &saved.ints, &saved.uints, &saved.doubles);
    if version < RIGHT_WIDTHS {
        let pairs = saved.float_pairs.iter().map(|pair| pair.to_bits());
        let floats = pairs.flat_map(|bits| [bits as u32, (bits >> 32) as u32]).map(f32::from_bits);
        values.extend(floats.map(f64::from));
        // Only the first half of the doubles' bytes were kept.
        let (halves, _) = saved.double_halves.as_chunks();
        let join = |[low, high]: &[f32; 2]| u64::from(high.to_bits()) << 32 | u64::from(low.to_bits());
        values.extend(halves.iter().map(join).map(f64::from_bits));
    }
    values
}
