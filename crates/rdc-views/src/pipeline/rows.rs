//! A state's sections, in the order of the pipeline.

use rdc_core::{
    Api, ResourceId,
    contents::Texture,
    state::{Attachment, State, Topology, View},
};

use super::{Named, Readers, Row, Section, Sources, settings};
use crate::inventory::format_name;

impl Sources<'_> {
    pub(super) fn sections(self, state: &State) -> Vec<Section> {
        let mut readers = Readers::new(self.capture, self.library);
        let [resources, samplers] = self.bindings(state, &mut readers);
        let streams = (0..).zip(&state.stream_outputs);
        let streams =
            streams.map(|(at, (view, origin))| self.with_view(Row::new(format!("Buffer {at}"), "", *origin), view));
        let objects = [
            ("Shaders", self.shaders(state)),
            ("Targets", self.targets(state)),
            ("Vertex input", self.vertex_input(state, &mut readers)),
            ("Resources", resources),
            ("Samplers", samplers),
            ("Stream output", streams.collect()),
        ];
        let all = objects.into_iter().chain(settings::sections(state)).filter(|(_, rows)| !rows.is_empty());
        all.map(|(title, rows)| Section { title: title.into(), rows }).collect()
    }

    pub(super) fn named(self, id: ResourceId) -> Option<Named> {
        id.non_null().map(|id| Named { id, name: self.resources.name(id).into() })
    }

    pub(super) fn with_view(self, row: Row, view: &View) -> Row {
        let mut parts = Vec::new();
        let row = if let Some(texture) = self.contents.texture(view.resource) {
            let Texture { width, height, depth, .. } = *texture;
            parts.push(if depth > 1 {
                format!("{width} × {height} × {depth}")
            } else {
                format!("{width} × {height}")
            });
            let reinterpreted = view.format.filter(|&format| Some(format) != texture.format);
            parts.push(reinterpreted.map_or_else(|| format_name(texture), |format| format.to_string()));
            parts.extend((texture.samples > 1).then(|| format!("{} samples", texture.samples)));
            parts.extend((view.mip > 0).then(|| format!("mip {}", view.mip)));
            parts.extend((view.layer > 0).then(|| format!("layer {}", view.layer)));
            row.with([("mip", view.mip.into()), ("layer", view.layer.into())])
        } else if let Some(buffer) = self.contents.buffer(view.resource) {
            let size = view.size.unwrap_or(buffer.size.saturating_sub(view.offset));
            parts.push(format!("{size} bytes at {}", view.offset));
            parts.extend(view.format.map(|format| format.to_string()));
            row.with([("offset", view.offset), ("size", size)])
        } else {
            row
        };
        Row { resource: self.named(view.resource), value: parts.join(", "), ..row }
    }

    fn shaders(self, state: &State) -> Vec<Row> {
        let name = if self.capture.api() == Api::Gl { "Program" } else { "Pipeline" };
        let pipeline =
            state.pipeline.map(|(id, origin)| Row { resource: self.named(id), ..Row::new(name, "", origin) });
        let shaders = state.shaders.iter().map(|shader| Row {
            resource: self.named(shader.resource),
            ..Row::new(
                shader.stage.name_in(self.capture.api()),
                shader.entry_point.as_deref().unwrap_or_default(),
                shader.origin,
            )
        });
        pipeline.into_iter().chain(shaders).collect()
    }

    fn targets(self, state: &State) -> Vec<Row> {
        let rows = state.targets.iter().map(|target| {
            let name = match target.attachment {
                Attachment::Colour(index) => format!("Colour {index}"),
                Attachment::Resolve(index) => format!("Resolve {index}"),
                Attachment::DepthResolve => "Depth resolve".into(),
                Attachment::Stencil => "Stencil".into(),
                _ => "Depth".into(),
            };
            self.with_view(Row::new(name, "", target.origin), &target.view)
        });
        rows.collect()
    }

    fn vertex_input(self, state: &State, readers: &mut Readers) -> Vec<Row> {
        let mut rows =
            Vec::from_iter(state.topology.map(|(it, origin)| Row::new("Topology", topology_name(it), origin)));
        if let Some(it) = state.index_buffer {
            let mut parts = Vec::from_iter((it.width > 0).then(|| format!("{}-bit", 8 * it.width)));
            parts.push(format!("offset {}", it.offset));
            parts.extend(state.restart_index.map(|index| format!("restart at {index:#X}")));
            let row = Row::new("Indices", parts.join(", "), it.origin)
                .with([("offset", it.offset), ("width", it.width.into())]);
            rows.push(Row { resource: self.named(it.buffer), ..row });
        }
        for it in &state.vertex_buffers {
            let row = Row::new(
                format!("Buffer {}", it.slot),
                format!("offset {}, stride {}", it.offset, it.stride),
                it.origin,
            );
            let numbers = [("slot", it.slot.into()), ("offset", it.offset), ("stride", it.stride.into())];
            rows.push(Row { resource: self.named(it.buffer), ..row.with(numbers) });
        }
        for it in &state.attributes {
            let format = it.format.map_or("an unknown format".into(), |format| format.to_string());
            let rate = match it.divisor {
                None => String::new(),
                Some(1) => ", per instance".into(),
                Some(divisor) => format!(", per {divisor} instances"),
            };
            let value = format!("{format} from buffer {} at {}{rate}", it.slot, it.offset);
            let numbers = [("location", it.location.into()), ("slot", it.slot.into()), ("offset", it.offset.into())];
            let shader_name = it.name.as_deref().map(String::from).or_else(|| readers.input(state, it.location));
            let unused = shader_name.is_none()
                && readers.knows_inputs()
                && state.programs.iter().all(|program| program.is_described);
            rows.push(Row {
                shader_name,
                unused,
                ..Row::new(format!("Attribute {}", it.location), value, it.origin).with(numbers)
            });
        }
        rows
    }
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
