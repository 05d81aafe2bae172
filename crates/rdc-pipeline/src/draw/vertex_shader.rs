//! Vertex fetch and the vertex shader.

use std::ops::Range;

use rdc_core::state::Components;
use rdc_shader::{
    Scalar,
    ir::{BuiltIn, Slot},
};

use super::{
    AttributeSource, Draw,
    assembly::Assembled,
    vertices::{Context, Kind, Primitives, Shader, Source},
};
use crate::{
    BufferView, LANES, Lanes, Mask, Result, Storage, first_lanes,
    machine::{Active, Program},
    texture::Codec,
};

/// Where each input that a vertex shader reads comes from.
#[derive(Default)]
pub struct VertexInputs<'a> {
    streams: Vec<Stream<'a>>,
    others: Vec<(usize, Supply)>,
}

/// An attribute in a buffer.
struct Stream<'a> {
    location: u32,
    buffer: &'a BufferView,
    stride: u32,
    divisor: Option<u32>,
    codec: Codec,
    /// The shader takes 64-bit numbers, as pairs of words that are not converted.
    is_raw: bool,
    words: Vec<Word>,
}

/// An input that a [`Stream`] fills.
struct Word {
    slot: usize,
    component: u32,
}

#[derive(Clone, Copy)]
enum Supply {
    Constant(u32),
    VertexIndex,
    InstanceIndex,
    ViewIndex,
}

/// What tells the invocations of a batch apart.
struct Invocations {
    /// With the base vertex.
    vertices: Lanes,
    /// From 0.
    instances: Lanes,
    live: Mask,
}

impl<'a> VertexInputs<'a> {
    pub fn new(draw: &'a Draw, program: &Program) -> Result<Self> {
        let mut inputs = Self::default();
        for (slot, input) in program.inputs.iter().enumerate().filter(|&(slot, _)| program.reads_input(slot)) {
            if let Some(built_in) = input.built_in {
                inputs.others.push((slot, built_in_supply(draw, built_in, input.component)));
                continue;
            }
            let attribute = draw.attributes.iter().find(|attribute| Some(attribute.location) == input.location);
            let constant = match attribute.map(|attribute| (attribute.location, &attribute.source)) {
                Some((location, &AttributeSource::Buffer { ref buffer, stride, format, divisor })) => {
                    let word = Word { slot, component: input.component };
                    if let Some(stream) = inputs.streams.iter_mut().find(|stream| stream.location == location) {
                        stream.words.push(word);
                    } else {
                        let codec = Codec::new(format)?;
                        let is_raw = input.scalar.size() == 8;
                        inputs.streams.push(Stream {
                            location,
                            buffer,
                            stride,
                            divisor,
                            codec,
                            is_raw,
                            words: vec![word],
                        });
                    }
                    continue;
                }
                Some((_, &AttributeSource::Constant(components))) => components,
                None if matches!(input.scalar, Scalar::Float(_)) => Components::Float([0.0, 0.0, 0.0, 1.0]),
                None => Components::Uint([0, 0, 0, 1]),
            };
            inputs.others.push((slot, Supply::Constant(constant_word(constant, input))));
        }
        Ok(inputs)
    }

    /// Shades the vertices of some primitives, for each of some instances.
    pub fn run(
        &self,
        shader: &Shader,
        kind: Kind,
        assembled: Assembled,
        instances: Range<u32>,
        context: &mut Context,
    ) -> Result<Primitives> {
        let mut primitives = Primitives::new(kind, &shader.link.columns);
        let total = assembled.indices.len() * instances.len();
        primitives.vertices.reserve(total);
        context.batch.load(&shader.bound);

        let base = base_vertex(context.draw);
        let mut invocations = Invocations { vertices: Lanes::ZERO, instances: Lanes::ZERO, live: 0 };
        for first in (0..total).step_by(LANES) {
            let count = LANES.min(total - first);
            invocations.fill(&assembled.indices, base, instances.start, first..first + count);
            self.fetch(shader, &invocations, context);
            let active = Active { live: invocations.live, helpers: 0 };
            context.batch.run(&shader.bound, active, context.storage, &mut ())?;
            primitives.vertices.push_batch(count, |slot| context.batch.output(&shader.bound, slot))?;
        }
        context.statistics.vertex_invocations += total as u64;

        for (instance, first) in instances.zip((0..).step_by(assembled.indices.len().max(1))) {
            primitives.corners.extend(assembled.corners.iter().map(|corner| first + corner));
            primitives.sources.extend(assembled.sources.iter().map(|&source| Source { instance, ..source }));
        }
        Ok(primitives)
    }

    fn fetch(&self, shader: &Shader, invocations: &Invocations, context: &mut Context) {
        let first_instance = context.draw.work.first_instance;
        let mut channels = [Lanes::ZERO; 4];
        for stream in &self.streams {
            let offsets = stream.offsets(invocations, first_instance);
            if !stream.is_raw {
                stream.codec.decode(stream.buffer.bytes(context.storage), &offsets, invocations.live, &mut channels);
            }
            for word in &stream.words {
                let Some(input) = context.batch.input(&shader.bound, word.slot) else { continue };
                match channels.get(word.component as usize) {
                    Some(channel) if !stream.is_raw => *input = *channel,
                    _ => *input = stream.raw_words(&offsets, word.component, context.storage),
                }
            }
        }
        for &(slot, supply) in &self.others {
            let Some(input) = context.batch.input(&shader.bound, slot) else { continue };
            *input = match supply {
                Supply::Constant(word) => Lanes::splat(word),
                Supply::VertexIndex => invocations.vertices,
                Supply::InstanceIndex => {
                    Lanes::from_fn(|lane| invocations.instances[lane].wrapping_add(first_instance))
                }
                Supply::ViewIndex => Lanes::splat(context.view),
            };
        }
    }
}

impl Invocations {
    /// `range` counts through `indices` once for each instance.
    fn fill(&mut self, indices: &[u32], base: u32, first_instance: u32, range: Range<usize>) {
        let mut lane = 0;
        while lane < range.len() {
            let instance = (range.start + lane) / indices.len();
            let rest = &indices[(range.start + lane) % indices.len()..];
            let end = range.len().min(lane + rest.len());
            for (vertex, index) in self.vertices[lane..end].iter_mut().zip(rest) {
                *vertex = index.wrapping_add(base);
            }
            self.instances[lane..end].fill(first_instance + instance as u32);
            lane = end;
        }
        self.live = first_lanes(range.len());
    }
}

impl Stream<'_> {
    /// One that would overflow is out of every buffer's range.
    fn offsets(&self, invocations: &Invocations, first_instance: u32) -> Lanes {
        let elements = match self.divisor {
            None => invocations.vertices,
            Some(divisor) => Lanes::from_fn(|lane| {
                first_instance.wrapping_add(invocations.instances[lane].checked_div(divisor).unwrap_or(0))
            }),
        };
        let last = u32::MAX.checked_div(self.stride).unwrap_or(u32::MAX);
        Lanes::from_fn(|lane| if elements[lane] > last { u32::MAX } else { elements[lane].wrapping_mul(self.stride) })
    }

    fn raw_words(&self, offsets: &Lanes, component: u32, storage: &Storage) -> Lanes {
        let bytes = self.buffer.bytes(storage);
        let size = self.codec.format.block_bytes() as usize;
        Lanes::from_fn(|lane| {
            let element = bytes.get(offsets[lane] as usize..).and_then(|rest| rest.get(..size)).unwrap_or_default();
            element.as_chunks().0.get(component as usize).map_or(0, |&word| u32::from_le_bytes(word))
        })
    }
}

fn base_vertex(draw: &Draw) -> u32 {
    if draw.work.is_indexed { draw.work.base_vertex.cast_unsigned() } else { draw.work.first }
}

fn built_in_supply(draw: &Draw, built_in: BuiltIn, component: u32) -> Supply {
    Supply::Constant(match built_in {
        BuiltIn::VertexIndex => return Supply::VertexIndex,
        BuiltIn::InstanceIndex => return Supply::InstanceIndex,
        BuiltIn::ViewIndex => return Supply::ViewIndex,
        BuiltIn::BaseVertex => base_vertex(draw),
        BuiltIn::BaseInstance => draw.work.first_instance,
        BuiltIn::DrawIndex => draw.draw_index,
        BuiltIn::IsIndexed => u32::from(draw.work.is_indexed).wrapping_neg(),
        BuiltIn::DepthRange => depth_range(draw, component as usize),
        _ => 0,
    })
}

/// A word of [`BuiltIn::DepthRange`].
pub fn depth_range(draw: &Draw, component: usize) -> u32 {
    let viewport = draw.fixed_function.viewports.first();
    viewport.and_then(|viewport| viewport.depth_range.value.get(component)).map_or(0, |depth| depth.to_bits())
}

fn constant_word(components: Components, input: &Slot) -> u32 {
    let component = input.component as usize;
    if input.scalar.size() == 8 {
        let numbers = match components {
            Components::Double(numbers) => numbers.map(f64::to_bits),
            Components::Int(numbers) => numbers.map(|number| i64::from(number).cast_unsigned()),
            Components::Uint(numbers) => numbers.map(u64::from),
            _ => components.to_f32().map(|number| f64::from(number).to_bits()),
        };
        return numbers.get(component / 2).map_or(0, |number| (number >> (32 * (component % 2))) as u32);
    }
    let words = match components {
        Components::Int(numbers) => numbers.map(i32::cast_unsigned),
        Components::Uint(numbers) => numbers,
        _ => components.to_f32().map(f32::to_bits),
    };
    words.get(component).copied().unwrap_or(0)
}
