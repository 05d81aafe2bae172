//! The input assembler.

use alloc::{collections::BTreeMap, format, vec::Vec};

use super::{from_each, is_on};
use crate::{
    ResourceId,
    api::{
        d3d11::D3D11_INPUT_ELEMENT_DESC,
        d3d12::D3D12_INPUT_ELEMENT_DESC,
        dxgi::{D3D_PRIMITIVE_TOPOLOGY, DXGI_FORMAT},
    },
    format::Format,
    state::{bind, model::*, slots},
};

/// The offset of an element that follows the last of its slot.
const APPEND_ALIGNED: u32 = u32::MAX;

#[derive(Clone, Default)]
pub struct Input {
    topology: Option<(Topology, Origin)>,
    pub index_buffer: Option<IndexBuffer>,
    pub vertex_buffers: BTreeMap<u32, VertexBuffer>,
}

impl Input {
    pub fn set_topology(&mut self, kind: D3D_PRIMITIVE_TOPOLOGY, origin: Origin) {
        use Topology::*;
        let topology = match kind.0 as usize {
            at @ 1..=6 => Some([Points, Lines, LineStrip, Triangles, TriangleStrip, TriangleFan][at - 1]),
            at @ 10..=13 => Some([LinesAdjacent, LineStripAdjacent, TrianglesAdjacent, TriangleStripAdjacent][at - 10]),
            33..=64 => Some(Patches(kind.0 - 32)),
            _ => None,
        };
        self.topology = topology.map(|topology| (topology, origin));
    }

    pub fn set_indices(
        &mut self,
        buffer: ResourceId,
        offset: u64,
        size: Option<u64>,
        format: DXGI_FORMAT,
        origin: Origin,
    ) {
        let width = if format == DXGI_FORMAT::DXGI_FORMAT_R32_UINT { 4 } else { 2 };
        self.index_buffer = buffer.non_null().map(|buffer| IndexBuffer { buffer, offset, size, width, origin });
    }

    pub fn set_vertices(&mut self, vertices: VertexBuffer) {
        bind(&mut self.vertex_buffers, vertices.slot, vertices.buffer, vertices);
    }

    /// `origin` is the call that bound `layout`.
    pub fn describe(&self, layout: Option<&InputLayout>, origin: Origin, state: &mut State) {
        let attributes = layout.map_or(&[][..], |layout| &layout.0);
        let is_read = |buffer: &VertexBuffer| attributes.iter().any(|attribute| attribute.slot == buffer.slot);
        state.attributes = attributes.iter().map(|attribute| Attribute { origin, ..attribute.clone() }).collect();
        state.vertex_buffers = self.vertex_buffers.values().copied().filter(is_read).collect();
        state.topology = self.topology;
        state.index_buffer = self.index_buffer;
    }
}

pub struct InputLayout(Vec<Attribute>);

impl InputLayout {
    pub fn new(elements: impl Iterator<Item = impl Into<Attribute>>) -> Self {
        let mut ends = BTreeMap::<u32, u32>::new();
        let mut attributes = Vec::new();
        for (location, element) in slots(0).zip(elements) {
            let mut attribute = Attribute { location, ..element.into() };
            let size = attribute.format.map_or(0, Format::block_bytes);
            let end = ends.entry(attribute.slot).or_default();
            if attribute.offset == APPEND_ALIGNED {
                attribute.offset = end.checked_next_multiple_of(size.clamp(1, 4)).unwrap_or(u32::MAX);
            }
            *end = attribute.offset.saturating_add(size);
            attributes.push(attribute);
        }
        Self(attributes)
    }
}

from_each! { Attribute:
    |it: D3D11_INPUT_ELEMENT_DESC, D3D12_INPUT_ELEMENT_DESC| Self {
        name: Some(format!("{}{}", it.semantic_name, it.semantic_index).into()),
        slot: it.input_slot,
        offset: it.aligned_byte_offset,
        format: Format::from_dxgi(it.format.0),
        divisor: is_on(it.input_slot_class).then_some(it.instance_data_step_rate),
        ..Self::default()
    };
}
