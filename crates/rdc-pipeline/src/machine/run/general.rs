//! Runs the expressions that have no instruction of their own.

use rdc_shader::ir::{Expression, SUBGROUP_SIZE, SamplePlace, Value};

use super::{
    Batch, Context,
    arithmetic::{LANE_BY_LANE_STEPS, lanes_from_mask},
    atomics,
    memory::{self, join_words, split_words},
    scalars::evaluate_alone,
    textures::{Reader, choices, texels},
};
use crate::{
    LANES, Lanes, lanes_of,
    machine::{PixelPlace, code::General},
    mask_of,
};

pub const TEXTURE_STEPS: u64 = 200;

/// Gives the steps that it costs.
pub fn run(general: &General, batch: &mut Batch, context: &mut Context) -> u64 {
    if let Expression::BufferSize(_) | Expression::TextureSize { .. } = general.expression {
        query(general, batch, context);
        return TEXTURE_STEPS;
    }
    let steps = evaluate(general, batch, context);
    for (to, result) in general.results.iter().zip(&batch.results.0) {
        if let Some(to) = *to {
            batch.registers[usize::from(to)] = *result;
        }
    }
    steps
}

/// Where results wait until every operand has been read.
pub struct Results(pub [Lanes; 4]);

impl Default for Results {
    fn default() -> Self {
        Self([Lanes::ZERO; 4])
    }
}

fn query(general: &General, batch: &mut Batch, context: &Context) {
    for lane in lanes_of(batch.mask) {
        let words =
            evaluate_alone(&general.expression, &|value| batch.registers[value.0 as usize][lane], context.memories());
        for (to, word) in general.results.iter().zip(words) {
            if let Some(to) = *to {
                batch.registers[usize::from(to)][lane] = word;
            }
        }
    }
}

fn evaluate(general: &General, batch: &mut Batch, context: &mut Context) -> u64 {
    let (registers, results) = (&batch.registers[..], &mut batch.results.0);
    let (mask, writers) = (batch.mask, batch.mask & batch.live);
    let lanes = |value: Value| &registers[value.0 as usize];
    let resources = context.bound.resources;
    match general.expression {
        Expression::Sample(ref sample) => {
            let channels =
                (0..4).filter(|&channel| general.results[channel].is_some()).map(|channel| 1 << channel).sum();
            let mut reader = Reader { registers, mask, memories: context.memories(), results };
            return reader.sample(sample, channels) * TEXTURE_STEPS;
        }
        Expression::LevelOfDetail(ref sample) => {
            return Reader { registers, mask, memories: context.memories(), results }.level_of_detail(sample)
                * TEXTURE_STEPS;
        }
        Expression::Fetch(ref texel) => {
            return Reader { registers, mask, memories: context.memories(), results }.fetch(texel) * TEXTURE_STEPS / 2;
        }
        Expression::StoreTexel(ref texel, values) => {
            for choice in choices(texel.texture, registers, writers, resources) {
                choice.descriptor.store(&texels(texel, registers), values.map(lanes), choice.mask, context.storage);
                context.steps += TEXTURE_STEPS;
            }
        }
        Expression::TexelAtomic(ref texel, ref atomic) => {
            results.fill(Lanes::ZERO);
            let texels = texels(texel, registers);
            for lane in lanes_of(writers) {
                let descriptor =
                    memory::descriptor(resources, texel.texture.resource, lanes(texel.texture.element)[lane]);
                atomics::apply(atomic, registers, lane, descriptor.texel_mut(&texels, lane, context.storage), results);
            }
            return 2 * TEXTURE_STEPS;
        }

        Expression::Store { ref memory, offset, bytes: size, value } => {
            let (offsets, words) = (lanes(offset), lanes(value));
            context.for_each_writer(memory, registers, writers, |lane, bytes| {
                memory::write(bytes, offsets[lane], size, words[lane]);
            });
        }
        Expression::Atomic { ref memory, offset, ref atomic } => {
            results.fill(Lanes::ZERO);
            context.for_each_writer(memory, registers, writers, |lane, bytes| {
                let bytes = bytes.get_mut(lanes(offset)[lane] as usize..).unwrap_or_default();
                atomics::apply(atomic, registers, lane, bytes, results);
            });
            return 2 * LANE_BY_LANE_STEPS;
        }
        Expression::Wide(operation, left, right) => {
            let (left, right) = (left.map(lanes), right.map(lanes));
            for lane in 0..LANES {
                let bits = |[low, high]: [&Lanes; 2]| join_words([low[lane], high[lane]]);
                [results[0][lane], results[1][lane]] = split_words(operation.evaluate(bits(left), bits(right)));
            }
        }

        Expression::Ballot(value) => {
            let votes = split_words(mask_of(lanes(value)) & mask);
            results[0] = Lanes::from_fn(|lane| votes[lane / SUBGROUP_SIZE as usize]);
        }
        Expression::Shuffle { value, invocation } => {
            results[0] = Lanes::from_fn(|lane| {
                let invocation = lanes(invocation)[lane];
                let source = lane - lane % SUBGROUP_SIZE as usize + (invocation % SUBGROUP_SIZE) as usize;
                if invocation < SUBGROUP_SIZE && mask >> source & 1 != 0 { lanes(value)[source] } else { 0 }
            });
        }
        Expression::IsHelper => results[0] = lanes_from_mask(!batch.live),

        Expression::Input { slot, vertex: Some(vertex) } => {
            results[0] = context.host.vertex_input(slot as usize, lanes(vertex))
        }
        Expression::Interpolate { slot, at } => {
            let at = match at {
                SamplePlace::Centroid => PixelPlace::Centroid,
                SamplePlace::Sample(sample) => PixelPlace::Sample(lanes(sample)),
                SamplePlace::Offset(offset) => PixelPlace::Offset(offset.map(lanes)),
            };
            results[0] = context.host.interpolate(slot as usize, at);
        }
        Expression::Output { slot, vertex, value } => {
            context.host.write_patch(slot as usize, vertex.map(lanes), lanes(value), writers);
        }
        Expression::ReadOutput { slot, vertex } => {
            results[0] = context.host.read_patch(slot as usize, vertex.map(lanes))
        }
        Expression::EmitVertex { stream } => {
            let outputs = &context.bound.program.code.outputs;
            let output =
                |slot: usize| outputs.get(slot).map_or(&Lanes::ZERO, |&register| &registers[usize::from(register)]);
            context.host.emit_vertex(stream, writers, &output);
            return TEXTURE_STEPS;
        }
        Expression::EndPrimitive { stream } => context.host.end_primitive(stream, writers),
        _ => {}
    }
    LANE_BY_LANE_STEPS
}
