//! A draw's input vertices, as a table and as a wireframe, and any buffer as a table.

mod bytes;
mod table;
mod wireframe;

use std::ops::Range;

use rdc_core::{
    ResourceId,
    format::{Format, Value},
    frame::Draw,
    state::{self, IndexBuffer, State, Topology},
};
use serde::{Deserialize, Serialize};

pub use self::{
    bytes::{Buffers, Provenance, Replayed, Span},
    table::{Layout, LayoutError, Table, buffer_rows},
    wireframe::Wireframe,
};
use crate::{
    pipeline,
    shader::{Parameter, float, little_endian},
};

/// Elements that are nearer than this are read together.
const GAP_BYTES: u64 = 64 << 10;
const ATTRIBUTES: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
}

/// What one draw reads.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    pub attributes: Vec<Attribute>,
    pub topology: Option<Topology>,
    pub draw: Draw,
    index_buffer: Option<IndexBuffer>,
    restart_index: Option<u32>,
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
            }
        };
        Self {
            attributes: state.attributes.iter().take(ATTRIBUTES).map(attribute).collect(),
            topology: state.topology.map(|(topology, _)| topology),
            draw,
            index_buffer: state.index_buffer.filter(|indices| draw.is_indexed && matches!(indices.width, 1 | 2 | 4)),
            restart_index: state.restart_index,
        }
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

    /// Some of the draw's vertices, in the order that it takes them.
    pub fn rows(&self, buffers: Buffers, instance: u32, rows: Range<u64>) -> Table {
        let mut table = Table { length: self.draw.vertices.into(), ..Table::default() };
        let rows = table::window(rows, table.length);
        let vertices = self.vertices(buffers, rows.clone(), &mut table.provenance);
        let index = |vertex: &Vertex| match vertex {
            Vertex::At(index) => index.to_string(),
            Vertex::Restart => "restart".into(),
            Vertex::Missing => "out of range".into(),
        };
        table.columns = ["Vertex", "Index"].map(|title| (title.into(), String::new())).into();
        table.rows = rows.zip(&vertices).map(|(row, vertex)| vec![row.to_string(), index(vertex)]).collect();
        for attribute in &self.attributes {
            if let Some(constant) = &attribute.constant {
                table.columns.push((attribute.name.clone(), "constant".into()));
                table.rows.iter_mut().for_each(|row| row.push(constant.clone()));
                continue;
            }
            let format = attribute.format.map_or("unknown format".into(), |format| format.to_string());
            table.columns.push((attribute.name.clone(), format));
            let (elements, at) = distinct(&vertices);
            let mut texts = vec![None; elements.len()];
            self.read(buffers, attribute, instance, &elements, &mut table.provenance, &mut |at, values| {
                texts[at] = Some(values.iter().flatten().map(spell).collect::<Vec<_>>().join(", "));
            });
            let absent = match attribute.format {
                _ if attribute.buffer.is_null() => "not bound",
                Some(_) => "out of range",
                None => "",
            };
            for (row, at) in table.rows.iter_mut().zip(at) {
                row.push(at.map(|at| texts[at].clone().unwrap_or_else(|| absent.into())).unwrap_or_default());
            }
        }
        table
    }

    fn vertices(&self, buffers: Buffers, rows: Range<u64>, provenance: &mut Provenance) -> Vec<Vertex> {
        let (first, count) = (u64::from(self.draw.first) + rows.start, rows.end - rows.start);
        if !self.draw.is_indexed {
            return (first..first + count).map(|index| Vertex::At(index.cast_signed())).collect();
        }
        let mut vertices = Vec::new();
        if let Some(IndexBuffer { buffer, offset, width, .. }) = self.index_buffer {
            let size = u64::from(width);
            let bytes = buffers.read(buffer, offset.saturating_add(first * size), count * size, provenance);
            vertices.extend(bytes.chunks_exact(width.into()).map(|index| match little_endian(index) as u32 {
                index if Some(index) == self.restart_index => Vertex::Restart,
                index => Vertex::At(i64::from(index) + i64::from(self.draw.base_vertex)),
            }));
        }
        vertices.resize(count as usize, Vertex::Missing);
        vertices
    }

    /// Gives `take` the place in `elements`, which ascend, and the x, y, z and w of each that is inside its buffer.
    fn read(
        &self,
        buffers: Buffers,
        attribute: &Attribute,
        instance: u32,
        elements: &[u64],
        provenance: &mut Provenance,
        take: &mut dyn FnMut(usize, [Option<Value>; 4]),
    ) {
        let Some(format) = attribute.format else { return };
        let shared = attribute.divisor.map(|divisor| instance.checked_div(divisor).unwrap_or(0));
        let shared = shared.map(|step| u64::from(step) + u64::from(self.draw.first_instance));
        let place = |element: u64| {
            shared.unwrap_or(element).saturating_mul(attribute.stride.into()).saturating_add(attribute.offset)
        };
        let (size, mut at) = (format.block_bytes() as usize, 0..);
        for run in elements.chunk_by(|&one, &next| place(next) - place(one) <= GAP_BYTES) {
            let (start, last) = (place(run[0]), place(run[run.len() - 1]));
            let bytes = buffers.read(attribute.buffer, start, last - start + size as u64, provenance);
            for (&element, at) in run.iter().zip(&mut at) {
                let offset = usize::try_from(place(element) - start).ok();
                let Some(own) = offset.and_then(|offset| bytes.get(offset..)?.get(..size)) else { return };
                let mut values = [None; 4];
                for (channel, value) in format.values(own) {
                    values["RGBA".find(channel.letter()).unwrap_or(0)] = Some(value);
                }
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

/// A normalised integer is shown as the shader reads it.
fn spell(value: &Value) -> String {
    match *value {
        Value::Normalised { value, .. } => ((value * 1e5).round() / 1e5).to_string(),
        Value::Float(value) => float(value),
        Value::Double(value) => float(value),
        _ => value.to_string(),
    }
}
