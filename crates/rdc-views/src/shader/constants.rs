//! The values that an event gives a shader, under the shader's own names.

use std::collections::BTreeMap;

use rdc_core::{
    ResourceId,
    state::{self, Binding, Program, State},
};
use serde::{Deserialize, Serialize};

use super::{
    Constant, Kind, Library, Number, Numeric, Packing, Resource, Scalar, Shape, Specialisation, Type, limits,
    values::decode,
};
use crate::mesh::{Buffers, Provenance};

/// A uniform buffer, or another group of constants.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Block {
    pub name: String,
    /// Such as `set 0, binding 1`, `b2` or `push constants`.
    pub slot: String,
    /// The buffer that holds it, and where.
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
        let (api, mut blocks) = (buffers.capture.api(), Vec::new());
        let has_constants = |it: &&Resource| matches!(it.kind, Kind::Constants | Kind::PushConstants | Kind::Uniforms);
        for resource in reflection.resources.iter().filter(has_constants).take(limits::BLOCKS) {
            let Some(contents) = &resource.contents else { continue };
            let block = Block { name: resource.name.clone(), slot: resource.slot(api), ..Block::default() };
            if resource.kind == Kind::Uniforms {
                let program = state.programs.iter().find(|program| program.id == shader.program);
                blocks.extend(program.map(|program| uniforms(block, contents, program)));
                continue;
            }
            let element = |binding| Some((resource.element(api, shader.stage, binding)?, binding));
            let bound: BTreeMap<_, _> = state.bindings.iter().filter_map(element).collect();
            if bound.is_empty() && resource.is_used {
                let caveat = match state.has_unlisted_bindings {
                    true => "Nothing is bound here, or it is among the descriptors that are not listed.",
                    false => "Nothing is bound here.",
                };
                blocks.push(Block { caveats: vec![caveat.into()], ..block.clone() });
            }
            for (element, binding) in bound.into_iter().take(limits::BLOCKS.saturating_sub(blocks.len())) {
                let mut block = block.clone();
                if resource.count != Some(1) {
                    block.name += &format!("[{element}]");
                }
                if resource.kind == Kind::PushConstants {
                    block.slot = "push constants".into();
                } else if api == rdc_core::Api::Gl {
                    block.slot = format!("binding {}", binding.slot);
                }
                blocks.push(in_memory(block, resource.packing, contents, binding, buffers));
            }
        }
        blocks.extend(specialisation(&reflection.specialisation));
        blocks
    }
}

fn in_memory(mut block: Block, packing: Packing, contents: &Type, binding: &Binding, buffers: Buffers) -> Block {
    let view = binding.view;
    let is_open = |of: &Type| matches!(of.shape, Shape::Array { length: None, .. });
    let size = if contents.members().last().is_some_and(|last| is_open(&last.of)) { u64::MAX } else { contents.size };
    let size = size.min(view.size.unwrap_or(u64::MAX)).min(limits::BLOCK_BYTES);
    let bytes = match &binding.bytes {
        Some(bytes) => bytes.to_vec(),
        None => buffers.read(view.resource, view.offset, size, &mut block.provenance),
    };
    block.buffer = view.resource.non_null().map(|buffer| (buffer, view.offset));
    block.constants = decode(contents, Some(bytes.len() as u64), &|_, offset, numeric| {
        Number::read(numeric, &bytes, offset).ok_or("past the end of the bound range")
    });
    block.caveats.extend(block.provenance.caveat());
    block.caveats.extend(match packing {
        Packing::Assumed => Some("The driver chooses this block's offsets. They are assumed to be std140's.".into()),
        Packing::Unknown => Some("The shader does not name this block's members, so it is shown as floats.".into()),
        _ => None,
    });
    block
}

/// GL gives each uniform's value under its whole name, such as `lights[2].colour`.
fn uniforms(block: Block, contents: &Type, program: &Program) -> Block {
    let unnamed = program.uniforms.iter().filter(|(_, uniform)| uniform.name.is_empty());
    let by_location = unnamed.take(limits::CONSTANTS).map(|(location, uniform)| {
        let numbers: Vec<_> = uniform.values.iter().map(|&value| number(Scalar::Float(8), value)).collect();
        Constant::new(&format!("location {location}"), "", u8::MAX, &numbers)
    });
    if !program.is_described {
        let caveat = "The capture does not name this program's uniforms, and holds only those that the frame sets.";
        return Block { constants: by_location.collect(), caveats: vec![caveat.into()], ..block };
    }
    let by_name: BTreeMap<_, _> = program.uniforms.values().map(|uniform| (&*uniform.name, &uniform.values)).collect();
    let lookup = |name: &str, _, of: Numeric| {
        let values = by_name.get(name).or_else(|| by_name.get(name.strip_suffix("[0]")?)).ok_or("not active")?;
        let (rows, columns) = (usize::from(of.rows), usize::from(of.columns));
        let by_row = (0..rows * columns).map(|at| values.get(at % columns * rows + at / columns));
        by_row.map(|value| value.map(|&value| number(of.scalar, value)).ok_or("not in the capture")).collect()
    };
    Block { constants: decode(contents, None, &lookup).into_iter().chain(by_location).collect(), ..block }
}

fn number(scalar: Scalar, value: f64) -> Number {
    let bits = match scalar {
        Scalar::Float(8) => value.to_bits(),
        Scalar::Float(_) => return Number::from_bits(Scalar::Float(4), (value as f32).to_bits().into()),
        Scalar::Bool => (value != 0.0).into(),
        _ => (value as i64).cast_unsigned(),
    };
    Number::from_bits(scalar, bits)
}

fn specialisation(constants: &[Specialisation]) -> Option<Block> {
    let constant = |it: &Specialisation| {
        let type_name = Numeric::vector(it.scalar, 1).glsl_name();
        let mut constant = Constant::new(&it.name, &type_name, 1, &[Number::from_bits(it.scalar, it.bits)]);
        constant.text += if it.is_default { " (default)" } else { "" };
        constant
    };
    let constants: Vec<_> = constants.iter().take(limits::CONSTANTS).map(constant).collect();
    (!constants.is_empty()).then(|| Block { name: "Specialisation".into(), constants, ..Block::default() })
}
