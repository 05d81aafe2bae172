//! The values that an event gives a shader, under the shader's own names.

use std::collections::BTreeMap;

use rdc_core::{
    Api, ResourceId,
    state::{self, Binding, Program, State},
};
use rdc_shader::{
    Kind, Numeric, Packing, Resource, Scalar, Shape, Specialisation, Type, limits,
    values::{self, Constant, Number, Variable},
};
use serde::{Deserialize, Serialize};

use super::Library;
use crate::mesh::{Buffers, Provenance};

/// A uniform buffer, or another group of constants.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Block {
    pub name: String,
    /// Where the block is bound, such as `set 0, binding 1`, `b2` or `push constants`.
    pub slot: String,
    /// The buffer that holds the block, and the block's offset in it.
    pub buffer: Option<(ResourceId, u64)>,
    pub constants: Vec<Constant>,
    /// What has to be said beside the values: that they may be out of date, or that their offsets are assumed.
    pub caveats: Vec<String>,
    pub provenance: Provenance,
}

impl Library {
    /// The constants of one of the shaders of `state`. [`Buffers::for_event`] gives the buffers that go with it.
    pub fn constants(&self, buffers: Buffers, state: &State, shader: &state::Shader) -> Vec<Block> {
        let Some(reflection) = self.reflection(buffers.capture, shader) else { return Vec::new() };
        let api = buffers.capture.api();
        let mut blocks = Vec::new();
        for resource in reflection.resources.iter().filter(|resource| has_constants(resource)).take(limits::BLOCKS) {
            let Some(contents) = &resource.contents else { continue };
            let empty = Block { name: resource.name.clone(), slot: resource.slot(api), ..Block::default() };
            if resource.kind == Kind::Uniforms {
                let program = state.programs.iter().find(|program| program.id == shader.program);
                blocks.extend(program.map(|program| empty.with_uniforms(contents, program)));
                continue;
            }
            let element_of = |binding| Some((resource.element(api, shader.stage, binding)?, binding));
            let bindings: BTreeMap<_, _> = state.bindings.iter().filter_map(element_of).collect();
            if bindings.is_empty() && resource.is_used {
                blocks.push(empty.unbound(state));
                continue;
            }
            let room = limits::BLOCKS.saturating_sub(blocks.len());
            for (element, binding) in bindings.into_iter().take(room) {
                let mut block = empty.clone();
                if resource.count != Some(1) {
                    block.name += &format!("[{element}]");
                }
                if resource.kind == Kind::PushConstants {
                    block.slot = "push constants".into();
                } else if api == Api::Gl {
                    // A GL program can move a block from the binding that its source states.
                    block.slot = format!("binding {}", binding.slot);
                }
                blocks.push(block.with_memory(resource.packing, contents, binding, buffers));
            }
        }
        blocks.extend(Block::of_specialisation(&reflection.specialisation));
        blocks
    }
}

fn has_constants(resource: &Resource) -> bool {
    matches!(resource.kind, Kind::Constants | Kind::PushConstants | Kind::Uniforms)
}

impl Block {
    fn unbound(mut self, state: &State) -> Self {
        self.caveats.push(if state.has_unlisted_bindings {
            "Nothing is bound here, or it is among the descriptors that are not listed.".into()
        } else {
            "Nothing is bound here.".into()
        });
        self
    }

    /// Reads the values from the memory that `binding` gives.
    fn with_memory(mut self, packing: Packing, contents: &Type, binding: &Binding, buffers: Buffers) -> Self {
        let view = binding.view;
        let size = bytes_needed(contents).min(view.size.unwrap_or(u64::MAX)).min(limits::BLOCK_BYTES);
        let bytes = match &binding.bytes {
            Some(inline) => inline.to_vec(),
            None => buffers.read(view.resource, view.offset, size, &mut self.provenance),
        };
        self.buffer = view.resource.non_null().map(|buffer| (buffer, view.offset));
        self.constants = values::decode_bytes(contents, &bytes);
        self.caveats.extend(self.provenance.caveat());
        self.caveats.extend(packing_caveat(packing).map(String::from));
        self
    }

    /// Takes the values from a GL program. Those that the capture does not name are listed last, by location.
    fn with_uniforms(mut self, contents: &Type, program: &Program) -> Self {
        if program.is_described {
            self.constants = named_uniforms(contents, program);
        } else {
            let caveat = "The capture does not name this program's uniforms, and holds only those that the frame sets.";
            self.caveats.push(caveat.into());
        }
        let unnamed = program.uniforms.iter().filter(|(_, uniform)| uniform.name.is_empty());
        for (location, uniform) in unnamed.take(limits::CONSTANTS) {
            let numbers: Vec<_> =
                uniform.values.iter().map(|&value| Number::from_value(Scalar::Float(8), value)).collect();
            self.constants.push(Constant::new(&format!("location {location}"), "", u8::MAX, &numbers));
        }
        self
    }

    /// `None` if there are no constants.
    fn of_specialisation(constants: &[Specialisation]) -> Option<Self> {
        let constants: Vec<_> = constants.iter().take(limits::CONSTANTS).map(specialisation_constant).collect();
        (!constants.is_empty()).then(|| Self { name: "Specialisation".into(), constants, ..Self::default() })
    }
}

/// A block that ends in an array with no length takes all that is bound.
fn bytes_needed(block: &Type) -> u64 {
    match block.members().last() {
        Some(last) if matches!(last.of.shape, Shape::Array { length: None, .. }) => u64::MAX,
        _ => block.size,
    }
}

fn packing_caveat(packing: Packing) -> Option<&'static str> {
    match packing {
        Packing::Assumed => Some("The driver chooses this block's offsets. They are assumed to be std140's."),
        Packing::Unknown => Some("The shader does not name this block's members, so it is shown as floats."),
        _ => None,
    }
}

/// GL gives each uniform's value under its whole name, such as `lights[2].colour`, and column by column.
fn named_uniforms(contents: &Type, program: &Program) -> Vec<Constant> {
    let by_name: BTreeMap<_, _> = program.uniforms.values().map(|uniform| (&*uniform.name, &uniform.values)).collect();
    values::decode(contents, &|Variable { path, numeric, .. }| {
        // The first element of an array can go by the array's name.
        let found = by_name.get(path).or_else(|| by_name.get(path.strip_suffix("[0]")?));
        let by_column = found.ok_or("not active")?;
        let mut numbers = Vec::new();
        for row in 0..usize::from(numeric.rows) {
            for column in 0..usize::from(numeric.columns) {
                let value = by_column.get(column * usize::from(numeric.rows) + row).ok_or("not in the capture")?;
                numbers.push(Number::from_value(numeric.scalar, *value));
            }
        }
        Ok(numbers)
    })
}

fn specialisation_constant(declared: &Specialisation) -> Constant {
    let type_name = Numeric::vector(declared.scalar, 1).glsl_name();
    let number = Number::from_bits(declared.scalar, declared.bits);
    let mut constant = Constant::new(&declared.name, &type_name, 1, &[number]);
    if declared.is_default {
        constant.text += " (default)";
    }
    constant
}
