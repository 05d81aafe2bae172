//! Tells a watcher where its invocation is, and of each access that is out of range.

use rdc_core::contents::{Dimension, TextureKind};
use rdc_shader::ir::{Expression, Memory, Texel, Value};

use super::{
    Batch, Context,
    memory::{Memories, join_words},
};
use crate::{
    LANES,
    machine::{
        Event, Target,
        code::{Operand, Remark},
        trace::Note,
    },
};

const CUBE_FACES: u32 = 6;

/// Gives the steps that it costs.
pub fn report(remark: &Remark, batch: &Batch, context: &mut Context) -> u64 {
    let lane = context.watch.as_ref().and_then(|watch| watch.lane.checked_sub(context.first_lane));
    let Some(lane) = lane.filter(|&lane| lane < LANES && batch.mask >> lane & 1 != 0) else { return 0 };
    let word = |operand: &Operand| match *operand {
        Operand::Register(register) => batch.registers[usize::from(register)][lane],
        Operand::Scalar(scalar) => batch.scalars[usize::from(scalar)],
    };
    let words: Vec<u32> = remark.operands.iter().map(word).collect();
    let event = match &remark.note {
        Note::Line(line) => Some(Event::Line(*line)),
        Note::Name(named) => Some(Event::Name { name: &named.name, scalar: named.scalar, words: &words }),
        Note::Call(function) => Some(Event::Call { function }),
        Note::Return => Some(Event::Return),
        Note::Access { expression, array_words } => {
            let is_write =
                !matches!(expression, Expression::Element { .. } | Expression::Load { .. } | Expression::Fetch(_));
            let target = missed_target(expression, *array_words, &|value| words[value.0 as usize], context.memories());
            target.map(|target| Event::OutOfRange { target, is_write })
        }
    };
    if let (Some(event), Some(watch)) = (event, &mut context.watch) {
        (watch.observer)(event);
    }
    super::arithmetic::LANE_BY_LANE_STEPS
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
