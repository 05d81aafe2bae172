//! Tells a watcher what its invocation does, which texels it touches, and of each access that is out of range.

use rdc_core::contents::{Dimension, TextureKind};
use rdc_shader::ir::{Expression, Handle, Memory, Texel, Value};

use super::{
    Batch, Context,
    general::TEXTURE_STEPS,
    memory::{Memories, join_words},
    textures::{lookup, texels},
};
use crate::{
    LANES, Lanes,
    machine::{
        Event, Target,
        code::{MOST_RESULTS, Operand, Remark},
        trace::Note,
    },
    texture::Look,
};

const CUBE_FACES: u32 = 6;
const REPORT_STEPS: u64 = 2;

/// Gives the steps that it costs.
pub fn report(remark: &Remark, batch: &Batch, context: &mut Context) -> u64 {
    let Context { bound, storage, shared, watch: Some(watch), first_lane, .. } = context else { return 0 };
    let lane = watch.lane.checked_sub(*first_lane);
    let Some(lane) = lane.filter(|&lane| lane < LANES && batch.mask >> lane & 1 != 0) else { return 0 };
    let word = |value: Value| match remark.operands[value.0 as usize] {
        Operand::Register(register) => batch.registers[usize::from(register)][lane],
        Operand::Scalar(scalar) => batch.scalars[usize::from(scalar)],
    };
    let observe = &mut watch.observer;
    match &remark.note {
        Note::Line(line) => observe(Event::Line(*line)),
        Note::Name(named) => {
            let words: Vec<_> = named.words.iter().copied().map(word).collect();
            observe(Event::Name { name: &named.name, scalar: named.scalar, words: &words });
        }
        Note::Call(function) => observe(Event::Call { function }),
        Note::Return => observe(Event::Return),
        Note::Statement { site, results } => {
            let words: [_; MOST_RESULTS] = std::array::from_fn(|index| results.get(index).copied().map_or(0, word));
            observe(Event::Statement { site: *site, results: &words[..results.len()] });
        }
        Note::Access { expression, array_words } => {
            let memories = Memories { resources: bound.resources, storage, shared };
            if let Some(target) = missed_target(expression, *array_words, &word, memories) {
                let reads =
                    matches!(expression, Expression::Element { .. } | Expression::Load { .. } | Expression::Fetch(_));
                observe(Event::OutOfRange { target, is_write: !reads });
            }
            if let Some(look) = look(expression, remark, batch, lane, memories) {
                observe(Event::Look(&look));
                return TEXTURE_STEPS * (1 + look.taps.len() as u64);
            }
        }
    }
    REPORT_STEPS
}

/// A sample's level depends on the other lanes of its quad.
fn look(expression: &Expression, remark: &Remark, batch: &Batch, lane: usize, memories: Memories) -> Option<Look> {
    let lanes = |operand: &Operand| match *operand {
        Operand::Register(register) => batch.registers[usize::from(register)],
        Operand::Scalar(scalar) => Lanes::splat(batch.scalars[usize::from(scalar)]),
    };
    let operands = || remark.operands.iter().map(lanes).collect::<Vec<_>>();
    let chosen = |handle: Handle, operands: &[Lanes]| {
        memories.descriptor(handle.resource, operands[handle.element.0 as usize][lane])
    };
    match expression {
        Expression::Sample(sample) => {
            let operands = operands();
            let sampling = chosen(sample.sampler, &operands).sampling.unwrap_or_default();
            let lookup = lookup(sample, &operands, 0xF);
            chosen(sample.texture, &operands).look_at_sample(&sampling, &lookup, lane, memories.storage)
        }
        Expression::Fetch(texel) | Expression::StoreTexel(texel, _) | Expression::TexelAtomic(texel, _) => {
            let operands = operands();
            chosen(texel.texture, &operands).look_at_texel(&texels(texel, &operands), lane, memories.storage)
        }
        _ => None,
    }
}

fn missed_target(
    expression: &Expression,
    array_words: u32,
    word: &dyn Fn(Value) -> u32,
    memories: Memories,
) -> Option<Target> {
    let (memory, offset, size) = match *expression {
        Expression::Element { array, index } | Expression::SetElement { array, index, .. } => {
            return (word(index) >= array_words).then(|| Target::Element { array, index: word(index) });
        }
        Expression::Fetch(ref texel) | Expression::StoreTexel(ref texel, _) | Expression::TexelAtomic(ref texel, _) => {
            return missed_texel(texel, word, memories);
        }
        Expression::Load { memory, offset, bytes } | Expression::Store { memory, offset, bytes, .. } => {
            (memory, offset, bytes)
        }
        Expression::Atomic { memory, offset, ref atomic } => (memory, offset, if atomic.is_wide { 8 } else { 4 }),
        _ => return None,
    };
    let offset = word(offset);
    let is_outside = u64::from(offset) + u64::from(size) > memories.bytes(&memory, word).len() as u64;
    is_outside.then(|| match memory {
        Memory::Buffer(handle) | Memory::Counter(handle) => {
            Target::Buffer { resource: handle.resource, element: word(handle.element), offset }
        }
        Memory::Shared => Target::Shared { offset },
        Memory::Address(address) => Target::Address(join_words(address.map(word)).wrapping_add(offset.into())),
    })
}

fn missed_texel(texel: &Texel, word: &dyn Fn(Value) -> u32, memories: Memories) -> Option<Target> {
    let (resource, element) = (texel.texture.resource, word(texel.texture.element));
    let (coordinates, mip) = (texel.coordinates.map(word), word(texel.mip));
    let descriptor = memories.descriptor(resource, element);
    let [width, height, depth, layers, mips, samples] = descriptor.size(mip, memories.storage);
    let is_cube = descriptor.texture.as_ref().is_some_and(|view| match view.dimension {
        Some(dimension) => matches!(dimension, Dimension::Cube | Dimension::CubeArray),
        None => {
            view.backing.get(&memories.storage.textures).is_some_and(|texture| texture.shape.kind == TextureKind::Cube)
        }
    });
    let images = depth.max(layers.saturating_mul(if is_cube { CUBE_FACES } else { 1 }));
    let others = [(coordinates[1], height), (coordinates[2], images), (mip, mips), (word(texel.sample), samples)];
    let is_outside = coordinates[0] >= width || others.iter().any(|&(index, count)| index >= count.max(1));
    is_outside.then_some(Target::Texel { resource, element, coordinates, mip })
}
