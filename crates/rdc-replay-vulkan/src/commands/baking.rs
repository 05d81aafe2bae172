//! Follows the state that this device cannot take from commands, and gives each draw of a template its pipeline.
//!
//! Soundness: a list of arguments lies in the arena, and its items are plain words or the structures of its call.

use std::{collections::BTreeMap, rc::Rc};

use ash::vk::DynamicState as State;
use rdc_core::ResourceId;
use rdc_replay::{Result, fault};

use super::{
    bindings::{BufferRow, Call},
    context::Context,
    dynamic_state::{Arguments, List},
};
use crate::{
    driver::{Location, array_at, formats},
    objects::{
        Objects,
        converted_vertices::{Conversion, ConvertedAttribute},
        lower,
        pipelines::{Attribute, Baked, Pipeline, StateValues, VertexBinding, VertexInput},
    },
};

const EQUATION_WORDS: u32 = 6;
const STENCIL_OP_WORDS: u32 = 4;
const SAMPLE_MASK_WORDS: u32 = 2;

/// What a command buffer has bound and set that baking needs.
#[derive(Default)]
pub struct Unbaked {
    /// The graphics pipeline, if it is a template.
    pub template: Option<Rc<Pipeline>>,
    values: StateValues,
    vertex_input: VertexInput,
    /// By binding.
    strides: BTreeMap<u32, u32>,
    /// The buffer of each binding, and the offset in it.
    vertex_buffers: BTreeMap<u32, (ResourceId, u64)>,
}

/// What a draw binds because its pipeline is a template.
pub struct BakedDraw {
    pub pipeline: Rc<Pipeline>,
    /// They bind converted attributes.
    pub before: Vec<Call>,
    /// They give the program's buffers back to the bindings that those took.
    pub after: Vec<Call>,
}

impl Unbaked {
    pub fn set(&mut self, state: State, arguments: Arguments) {
        let words = |List { items, .. }, count| unsafe { array_at(items.cast::<u32>(), count) };
        match (state, arguments) {
            (State::VIEWPORT_WITH_COUNT | State::SCISSOR_WITH_COUNT, Arguments::List(list)) => {
                self.write(state, 0, &[list.count]);
            }
            (State::SAMPLE_MASK_EXT, Arguments::List(list)) => self.write(state, 0, words(list, SAMPLE_MASK_WORDS)),
            (State::COLOR_BLEND_EQUATION_EXT, Arguments::ListFrom { first, list }) => {
                self.write(state, first * EQUATION_WORDS, words(list, list.count * EQUATION_WORDS));
            }
            (State::STENCIL_OP, Arguments::FiveWords([faces, operations @ ..])) => {
                // The front face has the first bit.
                for face in (0..2).filter(|face| faces >> face & 1 != 0) {
                    self.write(state, face * STENCIL_OP_WORDS, &operations);
                }
            }
            (State::VERTEX_INPUT_EXT, Arguments::TwoLists([bindings, attributes])) => {
                let bindings = unsafe { array_at(bindings.items.cast(), bindings.count) };
                let attributes = unsafe { array_at(attributes.items.cast(), attributes.count) };
                self.vertex_input = VertexInput::of_command(bindings, attributes);
                self.strides.extend(self.vertex_input.bindings.iter().map(|binding| (binding.number, binding.stride)));
            }
            (_, Arguments::Word(word)) => self.write(state, 0, &[word]),
            (_, Arguments::Float(value)) => self.write(state, 0, &[value.to_bits()]),
            (_, Arguments::Stipple { factor, pattern }) => self.write(state, 0, &[factor, pattern.into()]),
            (_, Arguments::List(list)) => self.write(state, 0, words(list, list.count)),
            (_, Arguments::ListFrom { first, list }) => self.write(state, first, words(list, list.count)),
            _ => {}
        }
    }

    fn write(&mut self, state: State, first: u32, new: &[u32]) {
        let words = self.values.entry(state).or_default();
        let range = first as usize..first as usize + new.len();
        words.resize(words.len().max(range.end), 0);
        words[range].copy_from_slice(new);
    }

    /// The call has been checked. `strides` is empty if it gives none.
    pub fn bind_vertex_buffers(&mut self, first: u32, ids: &[ResourceId], offsets: &[u64], strides: &[u64]) {
        self.vertex_buffers.extend((first..).zip(ids.iter().copied().zip(offsets.iter().copied())));
        self.strides.extend((first..).zip(strides.iter().map(|&stride| stride as u32)));
    }

    /// Gives `None` where the draw has no vertex input, or the device takes it from a command.
    fn vertex_input_for(&self, objects: &Objects, template: &Pipeline) -> Option<VertexInput> {
        let is_dynamic = |state| template.is_dynamic(state) == Some(true);
        let mut input = if is_dynamic(State::VERTEX_INPUT_EXT) {
            objects.lacking_states.contains(State::VERTEX_INPUT_EXT).then(|| self.vertex_input.clone())?
        } else {
            template.vertex_input()?
        };
        if is_dynamic(State::VERTEX_INPUT_EXT) || is_dynamic(State::VERTEX_INPUT_BINDING_STRIDE) {
            for binding in &mut input.bindings {
                binding.stride = self.strides.get(&binding.number).copied().unwrap_or(binding.stride);
            }
        }
        Some(input)
    }
}

impl BakedDraw {
    /// Gives `None` unless the bound pipeline is a template.
    pub fn new(context: &mut Context) -> Result<Option<Self>> {
        let Some(template) = context.bound.unbaked.template.clone() else { return Ok(None) };
        let open = context.require_pass()?.clone();
        let Context { objects, bound, baked_pipelines, .. } = context;
        let unbaked = &bound.unbaked;

        let mut vertex_input = unbaked.vertex_input_for(objects, &template);
        let (mut before, mut after) = (Vec::new(), Vec::new());
        if let Some(input) = &mut vertex_input {
            for Moved { number, start, conversion } in convert_attributes(objects, unbaked, input)? {
                open.pass.conversions.borrow_mut().insert(Rc::as_ptr(&conversion), conversion);
                before.push(Call::Vertices(BufferRow::single(number, start)));
                if let Some(&(id, offset)) = unbaked.vertex_buffers.get(&number) {
                    let start = Location { buffer: lower::handle(objects, id)?, offset };
                    after.push(Call::Vertices(BufferRow::single(number, start)));
                }
            }
        }
        let mut values = unbaked.values.clone();
        values.retain(|&state, _| template.is_dynamic(state) == Some(true));
        let baked = Baked { values, vertex_input, colour_count: open.colour_count(), pass: open.pass.for_rendering };
        Ok(Some(Self { pipeline: baked_pipelines.get(objects, &template, baked)?, before, after }))
    }
}

/// A binding that has taken a converted attribute.
struct Moved {
    number: u32,
    start: Location,
    conversion: Rc<Conversion>,
}

/// Moves each attribute whose format the device lacks to a binding of its own, from the highest down.
fn convert_attributes(objects: &mut Objects, unbaked: &Unbaked, input: &mut VertexInput) -> Result<Vec<Moved>> {
    let mut moved = Vec::new();
    for attribute in &mut input.attributes {
        let Attribute { location, binding: old_number, format, offset } = *attribute;
        if formats::is_vertex_format(&objects.gpu, format) {
            continue;
        }
        let old = input.bindings.iter().copied().find(|binding| binding.number == old_number);
        let bound = unbaked.vertex_buffers.get(&old_number).filter(|(id, _)| !id.is_null());
        let (Some(old), Some(&(id, start))) = (old, bound) else {
            return Err(fault!(Invalid, "its attribute {location} has no vertex buffer"));
        };
        let source = objects.buffer(id)?;
        let ConvertedAttribute { conversion, start, stride, format } =
            ConvertedAttribute::new(objects, &source, start + u64::from(offset), old.stride, format)?;

        let most = objects.gpu.limits().max_vertex_input_bindings;
        let number = (0..most).rfind(|&number| input.bindings.iter().all(|binding| binding.number != number));
        let number = number.ok_or_else(|| fault!(Unsupported, "more than {most} vertex buffers"))?;
        input.bindings.push(VertexBinding { number, stride, ..old });
        *attribute = Attribute { location, binding: number, format, offset: 0 };
        moved.push(Moved { number, start, conversion });
    }
    Ok(moved)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_for_some_rows_or_one_face_leave_the_others() {
        let mut unbaked = Unbaked::default();
        let equations = [[1_u32; 6], [2; 6], [3; 6]];
        let from = |first, rows: &[[u32; 6]]| Arguments::ListFrom {
            first,
            list: List { count: rows.len() as u32, items: rows.as_ptr().cast() },
        };
        unbaked.set(State::COLOR_BLEND_EQUATION_EXT, from(0, &equations));
        unbaked.set(State::COLOR_BLEND_EQUATION_EXT, from(1, &equations[..1]));
        assert_eq!(unbaked.values[&State::COLOR_BLEND_EQUATION_EXT], [[1; 6], [1; 6], [3; 6]].as_flattened());

        let [both, back] =
            [ash::vk::StencilFaceFlags::FRONT_AND_BACK, ash::vk::StencilFaceFlags::BACK].map(|it| it.as_raw());
        unbaked.set(State::STENCIL_OP, Arguments::FiveWords([both, 1, 2, 3, 4]));
        unbaked.set(State::STENCIL_OP, Arguments::FiveWords([back, 5, 6, 7, 0]));
        assert_eq!(unbaked.values[&State::STENCIL_OP], [1, 2, 3, 4, 5, 6, 7, 0]);
    }
}
