//! Vertex input: the attributes that a pipeline or a command describes, and the buffers that are bound for them.

use alloc::{collections::BTreeMap, vec::Vec};

use super::{check_slots, settings::Resolved};
use crate::{
    Problem, ResourceId,
    api::vulkan::{self as vk, Call, VkVertexInputRate as Rate},
    format::Format,
    meaning::vulkan::{BindIndices, stated_size},
    state::{Attribute, IndexBuffer, Origin, State, VertexBuffer, bind, slots},
};

pub struct VertexInput {
    /// By location.
    attributes: Vec<Attribute>,
    /// Each slot that is described, with its divisor if it is read by instance.
    divisors: BTreeMap<u32, Option<u32>>,
}

impl VertexInput {
    pub fn fixed(info: &vk::VkPipelineVertexInputStateCreateInfo) -> Self {
        let stated = info.next.find::<vk::VkPipelineVertexInputDivisorStateCreateInfo>();
        let stated = stated.into_iter().flat_map(|it| &it.p_vertex_binding_divisors);
        let stated: BTreeMap<_, _> = stated.map(|it| (it.binding, it.divisor)).collect();
        let slots = info.p_vertex_binding_descriptions.iter().map(|it| {
            let instances = stated.get(&it.binding).copied().unwrap_or(1);
            (it.binding, divisor(it.input_rate, instances))
        });
        let attributes = info.p_vertex_attribute_descriptions.iter();
        Self::new(slots.collect(), attributes.map(|it| attribute(it.location, it.binding, it.offset, it.format)))
    }

    pub fn dynamic(call: &vk::VkCmdSetVertexInputEXT) -> Self {
        let slots =
            call.p_vertex_binding_descriptions.iter().map(|it| (it.binding, divisor(it.input_rate, it.divisor)));
        let attributes = call.p_vertex_attribute_descriptions.iter();
        Self::new(slots.collect(), attributes.map(|it| attribute(it.location, it.binding, it.offset, it.format)))
    }

    fn new(divisors: BTreeMap<u32, Option<u32>>, attributes: impl Iterator<Item = Attribute>) -> Self {
        let with_divisor = |it: Attribute| Attribute { divisor: divisors.get(&it.slot).copied().flatten(), ..it };
        let mut attributes: Vec<_> = attributes.take(slots(0).len()).map(with_divisor).collect();
        attributes.sort_by_key(|attribute| attribute.location);
        Self { attributes, divisors }
    }
}

fn divisor(rate: Rate, instances: u32) -> Option<u32> {
    (rate == Rate::VK_VERTEX_INPUT_RATE_INSTANCE).then_some(instances)
}

fn attribute(location: u32, slot: u32, offset: u32, format: vk::VkFormat) -> Attribute {
    Attribute { location, slot, offset, format: Format::from_vulkan(format.0), ..Attribute::default() }
}

/// The index and vertex buffers of a command buffer.
#[derive(Clone, Default)]
pub struct InputBuffers {
    indices: Option<IndexBuffer>,
    /// Their strides are settings.
    vertices: BTreeMap<u32, VertexBuffer>,
}

impl InputBuffers {
    pub fn bind_indices(&mut self, command: BindIndices, origin: Origin) -> Result<(), Problem> {
        let BindIndices { buffer, offset, size, .. } = command;
        let width = command.width()?;
        self.indices = buffer.non_null().map(|buffer| IndexBuffer { buffer, offset, size, width, origin });
        Ok(())
    }

    pub fn apply(&mut self, call: &Call, origin: Origin) -> Result<(), Problem> {
        let (first, ranges) = match call {
            Call::VkCmdBindVertexBuffers(c) => (c.first_binding, ranges(&c.p_buffers, &c.p_offsets, &[])),
            Call::VkCmdBindVertexBuffers2(c) => (c.first_binding, ranges(&c.p_buffers, &c.p_offsets, &c.p_sizes)),
            _ => return Ok(()),
        };
        check_slots(first, ranges.len())?;
        for (slot, BufferRange { buffer, offset, size }) in slots(first).zip(ranges) {
            bind(&mut self.vertices, slot, buffer, VertexBuffer { slot, buffer, offset, size, stride: 0, origin });
        }
        Ok(())
    }

    pub fn describe(&self, settings: &Resolved, state: &mut State) {
        state.topology = settings.topology;
        state.index_buffer = self.indices;
        let restarts = settings.fixed_function.primitive_restart.value;
        state.restart_index = self.indices.filter(|_| restarts).map(IndexBuffer::greatest_index);

        let Some((input, origin)) = &settings.vertex_input else { return };
        state.attributes = input.attributes.iter().map(|it| Attribute { origin: *origin, ..it.clone() }).collect();
        let described = self.vertices.values().filter(|it| input.divisors.contains_key(&it.slot));
        let stride = |slot| settings.strides.get(&slot).copied().unwrap_or(0);
        state.vertex_buffers = described.map(|&it| VertexBuffer { stride: stride(it.slot), ..it }).collect();
    }
}

pub struct BufferRange {
    pub buffer: ResourceId,
    pub offset: u64,
    /// `None` for the rest of the buffer.
    pub size: Option<u64>,
}

/// From the parallel arrays of a command. All but the first can be absent.
pub fn ranges<'a>(
    buffers: &'a [ResourceId],
    offsets: &'a [u64],
    sizes: &'a [u64],
) -> impl ExactSizeIterator<Item = BufferRange> {
    buffers.iter().enumerate().map(|(index, &buffer)| BufferRange {
        buffer,
        offset: offsets.get(index).copied().unwrap_or(0),
        size: sizes.get(index).copied().and_then(stated_size),
    })
}
