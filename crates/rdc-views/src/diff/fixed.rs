//! Fixed-function state and vertex input, as facts.

use rdc_core::{
    Api,
    frame::{Draw, Eid, Work},
    state::{Entry, Group, Setting, Settings, State, Value, VertexBuffer},
};

use super::{
    data::{Data, Range},
    facts::{Behind, Fact, digest},
};

/// Stands for the values, and is quicker to make than their facts.
pub fn key(settings: &Settings) -> u64 {
    let bits = |value| match value {
        Value::Numbers(numbers, _) => digest(numbers.map(f32::to_bits)),
        Value::Symbol(symbol) => symbol.number.into(),
        Value::Flag(is_on) => is_on.into(),
        Value::Integer(number) => number.cast_unsigned(),
        other => digest(other.to_string()),
    };
    digest(settings.entries().iter().map(|it| (it.setting as u16, it.index, bits(it.value))).collect::<Vec<_>>())
}

pub fn settings(settings: &Settings, prefix: &str, is_wanted: impl Fn(&Entry) -> bool) -> Vec<Fact> {
    let fact = |entry: &Entry| {
        let place = match (entry.setting.group(), entry.index) {
            (Group::StencilFace, 0) => " (front)".to_owned(),
            (Group::StencilFace, _) => " (back)".to_owned(),
            (_, 0) => String::new(),
            (_, index) => format!(" [{index}]"),
        };
        let fact = Fact::new(format!("{prefix}{}{place}", entry.setting.name()), entry.value.to_string());
        if is_inert(settings, entry) { Fact { digest: 0, ..fact }.with(Behind::Inert) } else { fact }
    };
    // One GL call sets every viewport.
    let is_echo = |it: &Entry| {
        it.setting.group() == Group::Viewport && it.index > 0 && settings.get(it.setting, 0) == Some(it.value)
    };
    settings.entries().iter().filter(|entry| is_wanted(entry) && !is_echo(entry)).map(fact).collect()
}

pub fn applies_to_draw(setting: Setting) -> bool {
    !matches!(setting, Setting::ClearColour | Setting::ClearDepth | Setting::ClearStencil)
}

/// On GL, these decide what a clear does.
pub fn applies_to_clear(setting: Setting) -> bool {
    use Setting::*;
    matches!(setting, ScissorTest | Scissor | WriteMask) || !applies_to_draw(setting)
}

fn is_inert(settings: &Settings, entry: &Entry) -> bool {
    use Setting::*;
    let (switch, index) = match entry.setting {
        SourceColour | DestinationColour | ColourOperation | SourceAlpha | DestinationAlpha | AlphaOperation => {
            (Blend, entry.index)
        }
        Scissor => (ScissorTest, entry.index),
        CullMode => (Culling, 0),
        DepthBias => (DepthBiasTest, 0),
        DepthWrite | DepthFunction => (DepthTest, 0),
        DepthBounds => (DepthBoundsTest, 0),
        LogicOperation => (LogicTest, 0),
        CompareFunction => (Compare, 0),
        other if other.group() == Group::StencilFace => (StencilTest, 0),
        _ => return false,
    };
    settings.get(switch, index) == Some(Value::Flag(false))
}

/// How vertices are fetched and joined.
pub fn vertex_layout(state: &State, api: Api) -> Vec<Fact> {
    let attributes = state.attributes.iter().map(|attribute| {
        let stride = state.vertex_buffers.iter().find(|it| it.slot == attribute.slot).map_or(0, |it| it.stride);
        let format = attribute.format.map_or("unknown format".to_owned(), |format| format.to_string());
        let divisor = attribute.divisor.map(|divisor| format!(", divisor {divisor}")).unwrap_or_default();
        let name = attribute
            .name
            .as_ref()
            .map_or(format!("Attribute {}", attribute.location), |name| format!("Attribute {name}"));
        Fact::new(name, format!("{format} at {}, stride {stride}{divisor}", attribute.offset))
    });
    // On GL it is an argument of the draw.
    let topology = state.topology.filter(|_| api != Api::Gl).map(|it| Fact::new("Topology", format!("{:?}", it.0)));
    attributes.chain(topology).collect()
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
    let attributes = || state.attributes.iter().filter(|attribute| attribute.slot == buffer.slot);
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
    Some(Range { buffer: buffer.buffer, offset: buffer.offset.saturating_add(skipped), size, indices: None })
}
