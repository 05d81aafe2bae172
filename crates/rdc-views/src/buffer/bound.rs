//! The buffers that an event has bound, each with the layout that it is read under there.

use rdc_core::{
    Capture, ResourceId,
    contents::Contents,
    format::{self, Format},
    frame::{Draw, Work},
    state::{Binding, Class, Stage, State, View},
};
use serde::{Deserialize, Serialize};

use super::declaration;
use crate::{
    mesh::{Attribute, Mesh},
    shader::{Library, Packing, Resource},
    text::identifier,
};

/// A buffer in one of its roles at an event.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Bound {
    pub buffer: ResourceId,
    /// Such as `indices`, or `Material, fragment constants`.
    pub role: String,
    pub offset: u64,
    /// The text of a [`Layout`](super::Layout). It is empty where nothing declares one, or none was asked for.
    pub layout: String,
}

/// The vertex buffers, the index buffer, and then what the shaders can reach. Only `laid_out` gets its layouts.
pub fn bound(
    capture: &Capture,
    library: &Library,
    contents: &Contents,
    state: &State,
    laid_out: Option<ResourceId>,
) -> Vec<Bound> {
    let draw = if let Work::Draw(draw) = state.work { draw } else { Draw { is_indexed: true, ..Draw::default() } };
    let mesh = Mesh::reflected(capture, library, state, draw);
    let mut all = vertex_buffers(&mesh.attributes);
    all.extend(mesh.index_buffer().map(|indices| Bound {
        buffer: indices.buffer,
        role: "indices".into(),
        offset: indices.offset,
        layout: format!("uint{}_t index;", 8 * indices.width),
    }));

    let reflect = |shader| library.reflection(capture, shader);
    let reflections: Vec<_> = state.shaders.iter().filter_map(|it| Some((it.stage, reflect(it)?))).collect();
    for binding in state.bindings.iter().filter(|binding| contents.buffer(binding.view.resource).is_some()) {
        let resources = reflections.iter().flat_map(|(stage, all)| all.resources.iter().map(move |it| (*stage, it)));
        let declarations = resources.filter_map(|(stage, resource)| {
            Some(Declared { stage, resource, element: resource.element(capture.api(), stage, binding)? })
        });
        let declared = declarations.min_by_key(|declared| !declared.resource.is_used);
        let buffer = binding.view.resource;
        let layout = (laid_out == Some(buffer)).then(|| layout(&binding.view, declared.map(|it| it.resource)));
        let role = role(capture, binding, declared);
        all.push(Bound { buffer, role, offset: binding.view.offset, layout: layout.unwrap_or_default() });
    }

    all.extend(state.feedback.iter().flat_map(|feedback| &feedback.buffers).map(|it| Bound {
        buffer: it.view.resource,
        role: format!("stream output {}", it.slot),
        offset: it.view.offset,
        layout: String::new(),
    }));
    all.retain(|it| contents.buffer(it.buffer).is_some());
    all
}

/// A shader's declaration of a binding.
#[derive(Clone, Copy)]
struct Declared<'a> {
    stage: Stage,
    resource: &'a Resource,
    element: u32,
}

fn role(capture: &Capture, binding: &Binding, declared: Option<Declared>) -> String {
    let class = match binding.class {
        Class::Constants => "constants",
        Class::Storage | Class::Image => "storage",
        Class::Counter => "counters",
        _ => "resource",
    };
    let Some(Declared { stage, resource, element }) = declared else {
        return format!("{class} {}, which no shader declares", binding.slot);
    };
    let index = if resource.count == Some(1) { String::new() } else { format!("[{element}]") };
    format!("{}{index}, {} {class}", resource.label(), stage.name_in(capture.api()).to_lowercase())
}

/// What the shader declares, or else what the view says of its elements.
fn layout(view: &View, declared: Option<&Resource>) -> String {
    let known = declared.filter(|it| it.packing != Packing::Unknown).and_then(|it| it.contents.as_ref());
    match (known.filter(|block| !block.members().is_empty()), view.stride, view.format) {
        (Some(block), _, _) => declaration(block),
        (_, Some(stride @ 4..), _) => format!("uint words[{}];\nstride {stride};", stride / 4),
        (_, _, Some(Format { numeric: format::Numeric::Typeless, .. })) => "uint word;".into(),
        (_, _, Some(format)) => format!("{format} texel;"),
        _ if declared.is_some_and(|it| it.packing == Packing::Unknown) => "float4 register;".into(),
        _ => String::new(),
    }
}

/// One for each run of attributes that are interleaved. GL gives each a binding of its own, so slots do not tell.
fn vertex_buffers(attributes: &[Attribute]) -> Vec<Bound> {
    let stream = |it: &Attribute| (it.buffer, it.stride, it.divisor);
    let mut sorted: Vec<_> = attributes.iter().filter(|it| !it.buffer.is_null()).collect();
    sorted.sort_by_key(|it| (stream(it), it.offset));
    let mut rest = &sorted[..];
    let mut all = Vec::new();
    while let Some(&first) = rest.first() {
        let is_beside = |it: &&&Attribute| stream(it) == stream(first) && it.offset - first.offset < it.stride.into();
        let (run, later) = rest.split_at(rest.iter().take_while(is_beside).count().max(1));
        all.push(interleaved(first, run));
        rest = later;
    }
    all
}

fn interleaved(first: &Attribute, run: &[&Attribute]) -> Bound {
    let line = |it: &&Attribute| match it.format {
        Some(format) => format!("{format} {} @{};", identifier(&it.name), it.offset - first.offset),
        None => format!("// {}: its format is not known", identifier(&it.name)),
    };
    let stride = (first.stride > 0).then(|| format!("stride {};", first.stride));
    let names: Vec<_> = run.iter().map(|it| &*it.name).collect();
    let rate = if first.divisor.is_some() { "instances" } else { "vertices" };
    Bound {
        buffer: first.buffer,
        role: format!("{rate}: {}", names.join(", ")),
        offset: first.offset,
        layout: run.iter().map(line).chain(stride).collect::<Vec<_>>().join("\n"),
    }
}
