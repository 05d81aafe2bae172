//! Fixed-function state and vertex input, as facts.

use rdc_core::{
    Api,
    frame::{Draw, Eid, Work},
    state::{Attachment, Attribute, Entry, Group, Sampler, Setting, State, Value, VertexBuffer},
};

use super::{
    data::{Data, Range},
    digest::digest,
    facts::{Behind, Fact},
};
use crate::pipeline::{affects_sampling, components, has_effect, topology_name};

/// A setting, and whether the others let it do anything.
pub struct Weighed<'a> {
    entry: &'a Entry,
    has_effect: bool,
}

impl Weighed<'_> {
    pub fn fact(&self, prefix: &str) -> Fact {
        let Entry { setting, index, value, .. } = *self.entry;
        let place = match (setting.group(), index) {
            (Group::StencilFace, 0) => " (front)".to_owned(),
            (Group::StencilFace, _) => " (back)".to_owned(),
            (_, 0) => String::new(),
            (_, index) => format!(" [{index}]"),
        };
        let fact = Fact::new(format!("{prefix}{}{place}", setting.name()), value.to_string());
        if self.has_effect { fact } else { Fact { digest: 0, ..fact }.with(Behind::Inert) }
    }
}

/// Stands for the settings, and is quicker to make than their facts.
pub fn key(settings: &[Weighed]) -> u64 {
    let bits = |value| match value {
        Value::Numbers(numbers, count) => digest((numbers, count)),
        Value::Symbol(symbol) => symbol.number.into(),
        Value::Flag(is_on) => is_on.into(),
        Value::Integer(number) => number.cast_unsigned(),
        Value::Mask(bits) => bits.into(),
        Value::Channels(bits) => bits.into(),
        other => digest(other.to_string()),
    };
    let key =
        |Weighed { entry, has_effect }: &Weighed| (entry.setting as u16, entry.index, bits(entry.value), *has_effect);
    digest(settings.iter().map(key).collect::<Vec<_>>())
}

pub fn of_sampler(sampler: &Sampler) -> Vec<Weighed<'_>> {
    let entries = sampler.settings.entries().iter();
    entries.map(|entry| Weighed { entry, has_effect: affects_sampling(&sampler.sampling, entry.setting) }).collect()
}

/// Stands for what a sampler does.
pub fn sampler_key(sampler: &Sampler) -> u64 {
    let mut settings = of_sampler(sampler);
    settings.retain(|it| it.has_effect);
    key(&settings)
}

pub fn of_draw(state: &State) -> Vec<Weighed<'_>> {
    let entries = reaching_targets(state).filter(|entry| entry.setting.group() != Group::Clearing);
    entries.map(|entry| Weighed { entry, has_effect: has_effect(state, entry) }).collect()
}

/// What decides the result of `glClear`.
pub fn of_clear(state: &State) -> Vec<Weighed<'_>> {
    use Setting::*;
    let applies = |setting: Setting| {
        matches!(setting, ScissorTest | Scissor | WriteMask | Discard) || setting.group() == Group::Clearing
    };
    let entries = reaching_targets(state).filter(|entry| applies(entry.setting));
    entries.map(|entry| Weighed { entry, has_effect: has_effect(state, entry) }).collect()
}

/// All settings but the blending of absent targets, and viewports that repeat the first, as one GL call sets them all.
fn reaching_targets(state: &State) -> impl Iterator<Item = &Entry> {
    state.settings.entries().iter().filter(|entry| match entry.setting.group() {
        Group::TargetBlending => state.targets.iter().any(|it| it.attachment == Attachment::Colour(entry.index.into())),
        Group::Viewport => entry.index == 0 || state.settings.get(entry.setting, 0) != Some(entry.value),
        _ => true,
    })
}

/// How vertices are fetched and joined.
pub fn vertex_layout(state: &State, api: Api) -> Vec<Fact> {
    let attributes = state.attributes.iter().map(|attribute| {
        let name = attribute
            .name
            .as_ref()
            .map_or(format!("Attribute {}", attribute.location), |name| format!("Attribute {name}"));
        Fact::new(name, source(state, attribute))
    });
    // On GL it is an argument of the draw.
    let topology = state.topology.filter(|_| api != Api::Gl).map(|it| Fact::new("Topology", topology_name(it.0)));
    attributes.chain(topology).collect()
}

fn source(state: &State, attribute: &Attribute) -> String {
    if let Some(constant) = attribute.constant {
        return format!("the constant {}", components(constant));
    }
    let stride = state.vertex_buffers.iter().find(|it| it.slot == attribute.slot).map_or(0, |it| it.stride);
    let format = attribute.format.map_or("unknown format".to_owned(), |format| format.to_string());
    let divisor = attribute.divisor.map(|divisor| format!(", divisor {divisor}")).unwrap_or_default();
    format!("{format} at {}, stride {stride}{divisor}", attribute.offset)
}

/// The indices and the vertices that a draw reads.
pub fn geometry(state: &State, work: Work, data: &mut Data, eid: Eid) -> Vec<Fact> {
    let draw = match work {
        Work::Draw(draw) => Some(draw),
        Work::Unknown => None,
        _ => return Vec::new(),
    };
    let (mut facts, mut vertices) = (Vec::new(), draw.map(|draw| (draw.first.into(), draw.vertices.into())));
    if let Some(indices) = state.index_buffer.filter(|_| draw.is_none_or(|draw| draw.is_indexed)) {
        let width = u64::from(indices.width);
        let (skipped, size) = vertices.map_or((0, u64::MAX), |(first, count)| (first * width, count * width));
        let form = Some((indices.width, state.restart_index));
        let size = size.min(indices.size.map_or(u64::MAX, |bound| bound.saturating_sub(skipped)));
        let range =
            Range { buffer: indices.buffer, offset: indices.offset.saturating_add(skipped), size, indices: form };
        let fact = data.buffer("Indices".into(), range, eid);
        facts.push(Fact {
            digest: digest((fact.digest, form)),
            shown: format!("{}, {}-bit", fact.shown, 8 * width),
            ..fact
        });
        vertices = draw.map(|draw| {
            let Some((least, most)) = data.read(range, eid).and_then(|read| read.indices) else { return (0, 0) };
            (u64::from(least).saturating_add_signed(draw.base_vertex.into()), u64::from(most - least) + 1)
        });
    }
    for buffer in &state.vertex_buffers {
        if let Some(range) = vertex_range(state, buffer, draw.zip(vertices)) {
            facts.push(data.buffer(format!("Vertex buffer {}", buffer.slot), range, eid));
        }
    }
    let chosen = |fact: Fact| if matches!(fact.behind, Behind::Nothing) { fact.with(Behind::Chosen) } else { fact };
    facts.into_iter().map(chosen).collect()
}

/// `None` if no attribute reads the buffer. A draw comes with its first vertex and their number, unless only the GPU knows.
fn vertex_range(state: &State, buffer: &VertexBuffer, draw: Option<(Draw, (u64, u64))>) -> Option<Range> {
    let attributes = || state.attributes.iter().filter(|it| it.slot == buffer.slot && it.constant.is_none());
    let ends = attributes().map(|it| u64::from(it.offset) + it.format.map_or(0, |format| format.block_bytes().into()));
    let (element, stride) = (ends.max()?, u64::from(buffer.stride));
    let (skipped, size) = draw.map_or((0, u64::MAX), |(draw, vertices)| {
        let (first, count) = attributes().find_map(|attribute| attribute.divisor).map_or(vertices, |divisor| {
            (draw.first_instance.into(), if divisor == 0 { 1 } else { draw.instances.div_ceil(divisor).into() })
        });
        (
            first.saturating_mul(stride),
            count.checked_sub(1).map_or(0, |last: u64| (last * stride).saturating_add(element)),
        )
    });
    let size = size.min(buffer.size.map_or(u64::MAX, |bound| bound.saturating_sub(skipped)));
    Some(Range { buffer: buffer.buffer, offset: buffer.offset.saturating_add(skipped), size, indices: None })
}
