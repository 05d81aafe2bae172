//! Vertex fetch: the attributes and built-ins that a vertex shader reads.

use rdc_core::state::Components;
use rdc_shader::{
    Scalar,
    ir::{BuiltIn, Slot},
};

use super::{
    AttributeSource, Draw,
    vertices::{Context, Shader},
};
use crate::{BufferView, Lanes, Mask, Result, machine::Program, texture::Codec, vectorised};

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
    component: usize,
}

#[derive(Clone, Copy)]
enum Supply {
    Constant(u32),
    VertexIndex,
    InstanceIndex,
    ViewIndex,
}

/// What tells the invocations of a batch apart.
pub struct Invocations {
    /// With the base vertex.
    pub vertices: Lanes,
    /// From 0.
    pub instances: Lanes,
    pub live: Mask,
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
                    let word = Word { slot, component: input.component as usize };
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
}

vectorised! {
    pub fn fetch(
        inputs: &VertexInputs,
        shader: &Shader,
        invocations: &Invocations,
        channels: &mut [Lanes; 4],
        context: &mut Context,
    ) {
        let first_instance = context.draw.work.first_instance;
        for stream in &inputs.streams {
            let offsets = stream.offsets(invocations, first_instance);
            let bytes = stream.buffer.bytes(context.storage);
            if !stream.is_raw {
                stream.codec.decode(bytes, &offsets, invocations.live, channels);
            }
            for word in &stream.words {
                let Some(input) = context.batch.input(&shader.bound, word.slot) else { continue };
                match channels.get(word.component) {
                    Some(channel) if !stream.is_raw => *input = *channel,
                    _ => *input = stream.raw_words(bytes, &offsets, word.component),
                }
            }
        }
        let instances = &invocations.instances;
        for &(slot, supply) in &inputs.others {
            let Some(input) = context.batch.input(&shader.bound, slot) else { continue };
            *input = match supply {
                Supply::Constant(word) => Lanes::splat(word),
                Supply::VertexIndex => invocations.vertices,
                Supply::InstanceIndex => Lanes::from_fn(|lane| instances[lane].wrapping_add(first_instance)),
                Supply::ViewIndex => Lanes::splat(context.view),
            };
        }
    }
}

impl Stream<'_> {
    /// One that would overflow is out of every buffer's range.
    #[inline(always)]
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

    fn raw_words(&self, bytes: &[u8], offsets: &Lanes, component: usize) -> Lanes {
        let size = self.codec.format.block_bytes() as usize;
        Lanes::from_fn(|lane| {
            let element = bytes.get(offsets[lane] as usize..).and_then(|rest| rest.get(..size)).unwrap_or_default();
            element.as_chunks().0.get(component).map_or(0, |&word| u32::from_le_bytes(word))
        })
    }
}

pub fn base_vertex(draw: &Draw) -> u32 {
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
