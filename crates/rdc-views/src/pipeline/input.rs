//! The rows of the vertex input.

use rdc_core::{
    Api,
    state::{Attribute, Components, IndexBuffer, State, Topology, VertexBuffer},
};

use super::{Readers, Row, Sources};
use crate::shader::Parameter;

impl Sources<'_> {
    pub(super) fn vertex_input(self, state: &State, readers: &Readers, with_needs: bool) -> Vec<Row> {
        let topology = state.topology.map(|(topology, origin)| Row::new("Topology", topology_name(topology), origin));
        let mut rows = Vec::from_iter(topology);
        rows.extend(state.index_buffer.map(|indices| self.indices(indices, state.restart_index)));
        rows.extend(state.vertex_buffers.iter().map(|buffer| self.vertices(buffer)));

        let inputs = readers.vertex_inputs();
        let attributes: Vec<_> = state.attributes.iter().map(|it| self.attribute(state, it, inputs)).collect();
        if with_needs {
            let read = state.attributes.iter().zip(&attributes).filter(|(_, row)| !row.unused);
            rows.extend(null_buffers(state, read.map(|(attribute, _)| attribute)));
        }
        rows.extend(attributes);
        // A GL input always has an array or a constant.
        if with_needs && self.capture.api() != Api::Gl {
            rows.extend(self.unfed_inputs(state, inputs.unwrap_or_default()));
        }
        rows
    }

    fn indices(self, indices: IndexBuffer, restart_index: Option<u32>) -> Row {
        let mut parts = Vec::from_iter((indices.width > 0).then(|| format!("{}-bit", 8 * u32::from(indices.width))));
        parts.push(format!("offset {}", indices.offset));
        parts.extend(indices.size.map(|size| format!("{size} bytes")));
        parts.extend(restart_index.map(|index| format!("restart at {index:#X}")));
        let row = Row::new("Indices", parts.join(", "), indices.origin);
        let numbers = [("offset", indices.offset), ("width", indices.width.into())];
        Row { resource: self.named(indices.buffer), ..row.with(numbers) }
    }

    fn vertices(self, it: &VertexBuffer) -> Row {
        let size = it.size.map(|size| format!(", {size} bytes")).unwrap_or_default();
        let value = format!("offset {}, stride {}{size}", it.offset, it.stride);
        let row = Row::new(format!("Buffer {}", it.slot), value, it.origin);
        let numbers = [("slot", it.slot.into()), ("offset", it.offset), ("stride", it.stride.into())];
        Row { resource: self.named(it.buffer), ..row.with(numbers) }
    }

    /// `inputs` is `None` where the vertex shader's are not known.
    fn attribute(self, state: &State, it: &Attribute, inputs: Option<&[Parameter]>) -> Row {
        let row = match it.constant {
            Some(constant) => Row::new("", format!("the constant {}", components(constant)), it.origin),
            None => Row::new("", fetched(it), it.origin).with([("slot", it.slot.into()), ("offset", it.offset.into())]),
        };
        let input = inputs.unwrap_or_default().iter().find(|input| self.feeds(state, it, input));
        // GL's driver has named the inputs that its program reads, and its linker may have chosen their locations.
        let unused = match self.capture.api() {
            Api::Gl => it.name.is_none() && input.is_none() && state.programs.iter().all(|it| it.is_described),
            _ => inputs.is_some() && input.is_none(),
        };
        let shader_name = it.name.as_deref().or(input.map(|input| &*input.name)).map(String::from);
        let name = format!("Attribute {}", it.location);
        Row { name, shader_name, unused, ..row.with([("location", it.location.into())]) }
    }

    /// D3D matches by semantic, in any case, and the others by location.
    fn feeds(self, state: &State, attribute: &Attribute, input: &Parameter) -> bool {
        match self.capture.api() {
            Api::D3d11 | Api::D3d12 => attribute.name.as_deref().is_some_and(|name| is_semantic(name, &input.name)),
            _ => first_location(state, input).is_some_and(|first| {
                attribute.location.checked_sub(first).is_some_and(|further| further <= input.further_locations)
            }),
        }
    }

    fn unfed_inputs(self, state: &State, inputs: &[Parameter]) -> Vec<Row> {
        let origin = state.shaders.first().map(|shader| shader.origin).unwrap_or_default();
        let is_fed = |input: &Parameter| state.attributes.iter().any(|attribute| self.feeds(state, attribute, input));
        let row = |input: &Parameter| Row {
            shader_name: Some(input.name.clone()),
            problem: Some("The vertex shader declares it, and no attribute supplies it.".into()),
            ..Row::new(format!("Input {}", input.location.unwrap_or_default()), "none", origin)
        };
        inputs.iter().filter(|input| !input.is_built_in && !is_fed(input)).map(row).collect()
    }
}

/// GL's linker can choose it, and the driver then names only the first location of a matrix or an array.
fn first_location(state: &State, input: &Parameter) -> Option<u32> {
    let is_named = |name: &str| name.strip_suffix("[0]").unwrap_or(name) == input.name;
    let named = state.attributes.iter().find(|attribute| attribute.name.as_deref().is_some_and(is_named));
    named.map(|attribute| attribute.location).or(input.location)
}

/// An index of 0 may be left out of a semantic.
fn is_semantic(attribute: &str, input: &str) -> bool {
    attribute.eq_ignore_ascii_case(input) || attribute.eq_ignore_ascii_case(&format!("{input}0"))
}

/// A row for each slot that `attributes` read and that holds no buffer.
fn null_buffers<'a>(state: &State, attributes: impl Iterator<Item = &'a Attribute>) -> Vec<Row> {
    let is_bound = |slot| state.vertex_buffers.iter().any(|it| it.slot == slot && !it.buffer.is_null());
    let mut unfed: Vec<_> = attributes.filter(|it| it.constant.is_none() && !is_bound(it.slot)).collect();
    unfed.sort_by_key(|attribute| attribute.slot);
    unfed.dedup_by_key(|attribute| attribute.slot);
    let row = |it: &Attribute| Row {
        problem: Some(format!("Attribute {} reads it, and no buffer is bound.", it.location)),
        ..Row::new(format!("Buffer {}", it.slot), "none", it.origin).with([("slot", it.slot.into())])
    };
    unfed.into_iter().map(row).collect()
}

fn fetched(attribute: &Attribute) -> String {
    let format = attribute.format.map_or("an unknown format".into(), |format| format.to_string());
    let rate = match attribute.divisor {
        None => String::new(),
        Some(0) => ", the same for every instance".into(),
        Some(1) => ", per instance".into(),
        Some(divisor) => format!(", per {divisor} instances"),
    };
    format!("{format} from buffer {} at {}{rate}", attribute.slot, attribute.offset)
}

pub(crate) fn components(components: Components) -> String {
    let texts = match components {
        Components::Int(numbers) => numbers.map(|number| number.to_string()),
        Components::Uint(numbers) => numbers.map(|number| number.to_string()),
        Components::Double(numbers) => numbers.map(crate::shader::float),
        other => other.to_f32().map(crate::shader::float),
    };
    texts.join(", ")
}

pub fn topology_name(topology: Topology) -> String {
    let name = match topology {
        Topology::Points => "points",
        Topology::Lines => "lines",
        Topology::LineStrip => "line strip",
        Topology::LineLoop => "line loop",
        Topology::Triangles => "triangles",
        Topology::TriangleStrip => "triangle strip",
        Topology::TriangleFan => "triangle fan",
        Topology::Quads => "quads",
        Topology::QuadStrip => "quad strip",
        Topology::LinesAdjacent => "lines with adjacency",
        Topology::LineStripAdjacent => "line strip with adjacency",
        Topology::TrianglesAdjacent => "triangles with adjacency",
        Topology::TriangleStripAdjacent => "triangle strip with adjacency",
        Topology::Patches(size) => return format!("patches of {size}"),
        other => return format!("{other:?}"),
    };
    name.into()
}
