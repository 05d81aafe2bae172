//! A draw's input vertices, as a table, as a wireframe and as files.

mod assembly;
mod bytes;
mod export;
mod lack;
mod table;
pub(crate) mod values;
mod wireframe;

use std::{fmt, ops::Range};

use rdc_core::{
    Capture, ResourceId,
    format::Format,
    frame::Draw,
    state::{self, IndexBuffer, Stage, State, Topology},
};
use serde::{Deserialize, Serialize};

pub(crate) use self::table::window;
use self::values::Values;
pub use self::{
    bytes::{Buffers, Provenance, Replayed, Span},
    export::{Exported, FileFormat, Refusal},
    lack::Lack,
    table::{Numbers, Table},
    wireframe::Wireframe,
};
pub use crate::buffer::{Layout, LayoutError, buffer_rows};
use crate::{
    pipeline,
    shader::{Library, Parameter, little_endian},
};

/// Elements that are nearer than this are read together.
const GAP_BYTES: u64 = 64 << 10;
const ATTRIBUTES: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Attribute {
    pub name: String,
    pub format: Option<Format>,
    /// Null if none is bound.
    pub buffer: ResourceId,
    /// Of its first element.
    pub offset: u64,
    pub stride: u32,
    /// How many instances share an element. `None` if each vertex has its own.
    pub divisor: Option<u32>,
    /// What every vertex gets in place of a buffer's bytes, as text.
    #[serde(default)]
    pub constant: Option<String>,
    /// The offset at which its binding ends, if that is not the buffer's end.
    #[serde(default)]
    pub end: Option<u64>,
}

impl Attribute {
    fn type_name(&self) -> String {
        match self.format {
            _ if self.constant.is_some() => "constant".into(),
            Some(format) => format.to_string(),
            None => "unknown format".into(),
        }
    }

    /// How many of x, y, z and w it has values for.
    fn components(&self) -> usize {
        match self.format {
            _ if self.constant.is_some() => values::AXES.len(),
            Some(format) if !self.buffer.is_null() => values::components(format),
            _ => 0,
        }
    }
}

/// What one draw reads.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    pub attributes: Vec<Attribute>,
    pub topology: Option<Topology>,
    pub draw: Draw,
    index_buffer: Option<IndexBuffer>,
    restart_index: Option<u32>,
    /// The numbers of each attribute's `constant`.
    constants: Vec<Option<Values>>,
}

/// One of a draw's vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Vertex {
    /// With the base vertex added.
    At(i64),
    Restart,
    /// Its index is past the end of the index buffer.
    Missing,
}

impl Vertex {
    fn element(self) -> Option<u64> {
        if let Self::At(index) = self { index.try_into().ok() } else { None }
    }
}

impl fmt::Display for Vertex {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::At(index) => index.fmt(out),
            Self::Restart => out.write_str("restart"),
            Self::Missing => out.write_str("out of range"),
        }
    }
}

impl Mesh {
    /// `inputs` are the vertex shader's, and name the attributes.
    pub fn new(state: &State, draw: Draw, inputs: &[Parameter]) -> Self {
        let attribute = |it: &state::Attribute| {
            let input = inputs.iter().find(|input| input.location == Some(it.location)).map(|input| &*input.name);
            let bound = state.vertex_buffers.iter().find(|buffer| buffer.slot == it.slot && it.constant.is_none());
            let bound = bound.copied().unwrap_or_default();
            Attribute {
                name: it.name.as_deref().or(input).map_or_else(|| format!("location {}", it.location), String::from),
                format: it.format,
                buffer: bound.buffer,
                offset: bound.offset.saturating_add(it.offset.into()),
                stride: bound.stride,
                divisor: it.divisor,
                constant: it.constant.map(pipeline::components),
                end: bound.size.map(|size| bound.offset.saturating_add(size)),
            }
        };
        Self {
            attributes: state.attributes.iter().take(ATTRIBUTES).map(attribute).collect(),
            topology: state.topology.map(|(topology, _)| topology),
            draw,
            index_buffer: state.index_buffer.filter(|indices| draw.is_indexed && matches!(indices.width, 1 | 2 | 4)),
            restart_index: state.restart_index,
            constants: state.attributes.iter().map(|it| it.constant.map(values::of_constant)).collect(),
        }
    }

    /// With the names that the state's vertex shader gives the attributes.
    pub fn reflected(capture: &Capture, library: &Library, state: &State, draw: Draw) -> Self {
        let shader = state.shaders.iter().find(|shader| shader.stage == Stage::Vertex);
        let reflection = shader.and_then(|shader| library.reflection(capture, shader));
        Self::new(state, draw, &reflection.unwrap_or_default().inputs)
    }

    pub fn index_buffer(&self) -> Option<IndexBuffer> {
        self.index_buffer
    }

    /// The attribute that most likely holds positions.
    pub fn position(&self) -> Option<usize> {
        let rank = |it: &Attribute| {
            let name = it.name.to_ascii_lowercase();
            (it.buffer.is_null(), it.divisor.is_some(), !name.contains("pos"))
        };
        (0..self.attributes.len()).min_by_key(|&index| rank(&self.attributes[index]))
    }

    fn vertices(&self, buffers: Buffers, rows: Range<u64>, provenance: &mut Provenance) -> Vec<Vertex> {
        let (first, count) = (u64::from(self.draw.first) + rows.start, rows.end - rows.start);
        if !self.draw.is_indexed {
            return (first..first + count).map(|index| Vertex::At(index.cast_signed())).collect();
        }
        let mut vertices = Vec::new();
        if let Some(IndexBuffer { buffer, offset, size, width, .. }) = self.index_buffer {
            let skipped = first * u64::from(width);
            let bound = size.map_or(u64::MAX, |size| size.saturating_sub(skipped));
            let wanted = bound.min(count * u64::from(width));
            let bytes = buffers.read(buffer, offset.saturating_add(skipped), wanted, provenance);
            vertices.extend(bytes.chunks_exact(width.into()).map(|index| match little_endian(index) as u32 {
                index if Some(index) == self.restart_index => Vertex::Restart,
                index => Vertex::At(i64::from(index) + i64::from(self.draw.base_vertex)),
            }));
        }
        vertices.resize(count as usize, Vertex::Missing);
        vertices
    }

    /// Gives `take` the place in `elements`, which ascend, and an attribute's values for each that it has.
    fn read(
        &self,
        buffers: Buffers,
        attribute: usize,
        instance: u32,
        elements: &[u64],
        provenance: &mut Provenance,
        take: &mut dyn FnMut(usize, Values),
    ) {
        let constant = self.constants.get(attribute).copied().flatten();
        let attribute = &self.attributes[attribute];
        if let Some(constant) = constant.filter(|_| attribute.constant.is_some()) {
            return (0..elements.len()).for_each(|at| take(at, constant));
        }
        let Some(format) = attribute.format else { return };
        let shared = attribute.divisor.map(|divisor| instance.checked_div(divisor).unwrap_or(0));
        let shared = shared.map(|step| u64::from(step) + u64::from(self.draw.first_instance));
        let place = |element: u64| {
            shared.unwrap_or(element).saturating_mul(attribute.stride.into()).saturating_add(attribute.offset)
        };
        let mut at = 0..;
        for run in elements.chunk_by(|&one, &next| place(next) - place(one) <= GAP_BYTES) {
            let (start, last) = (place(run[0]), place(run[run.len() - 1]));
            let end = last.saturating_add(format.block_bytes().into()).min(attribute.end.unwrap_or(u64::MAX));
            let bytes = buffers.read(attribute.buffer, start, end.saturating_sub(start), provenance);
            for (&element, at) in run.iter().zip(&mut at) {
                let offset = usize::try_from(place(element) - start).ok();
                let Some(values) = offset.and_then(|offset| values::decode(format, bytes.get(offset..)?)) else {
                    return;
                };
                take(at, values);
            }
        }
    }
}

/// The elements that `vertices` use, ascending, and the place of each vertex among them.
fn distinct(vertices: &[Vertex]) -> (Vec<u64>, Vec<Option<usize>>) {
    let mut elements: Vec<_> = vertices.iter().filter_map(|vertex| vertex.element()).collect();
    elements.sort_unstable();
    elements.dedup();
    let places = vertices.iter().map(|vertex| elements.binary_search(&vertex.element()?).ok()).collect();
    (elements, places)
}
