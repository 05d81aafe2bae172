//! Where a draw's indices and vertices lie in their buffers.

use rdc_core::{
    format::{Channel, Format, Layout},
    state::{Attribute, IndexBuffer, Stage, State, Topology, VertexBuffer},
};
use rdc_replay::Result;

use crate::{
    Work,
    code::VertexInput,
    context::{Context, Facts},
};

/// An attribute that is fetched from a buffer.
pub struct Stream<'a> {
    pub attribute: &'a Attribute,
    pub bound: &'a VertexBuffer,
    /// The bytes of one element.
    pub size: u64,
    /// Its bytes up to the last component that the shader surely uses.
    pub needed: u64,
    /// The bytes from the binding's offset to its end.
    pub available: u64,
}

impl<'a> Stream<'a> {
    pub fn of(facts: &Facts, state: &'a State, input: &VertexInput<'a>) -> Option<Self> {
        let attribute = input.attribute.filter(|attribute| attribute.constant.is_none())?;
        let bound = state.vertex_buffers.iter().find(|bound| bound.slot == attribute.slot)?;
        let rest = facts.buffer_size(bound.buffer)?.saturating_sub(bound.offset);
        let available = rest.min(bound.size.unwrap_or(u64::MAX));
        let format = attribute.format?;
        let needed = leading_bytes(format, input.sure_words).into();
        Some(Self { attribute, bound, size: format.block_bytes().into(), needed, available })
    }

    /// How many whole elements the buffer holds.
    pub fn count(&self) -> u64 {
        self.count_of(self.size)
    }

    /// How many it holds the needed bytes of.
    pub fn usable_count(&self) -> u64 {
        self.count_of(self.needed)
    }

    fn count_of(&self, size: u64) -> u64 {
        let Some(spare) = self.available.checked_sub(u64::from(self.attribute.offset) + size) else { return 0 };
        spare.checked_div(self.bound.stride.into()).map_or(u64::MAX, |more| more + 1)
    }
}

/// The bytes of a format that hold its first components.
fn leading_bytes(format: Format, components: u32) -> u32 {
    let Layout::Plain(fields) = format.layout else { return format.block_bytes() };
    let channels = [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha].into_iter().take(components as usize);
    let ends = channels.filter_map(|channel| fields.find(channel)).map(|it| u32::from(it.offset) + u32::from(it.bits));
    ends.max().unwrap_or(0).div_ceil(8)
}

/// The buffer of an indexed draw.
pub fn index_buffer(work: Work) -> Option<IndexBuffer> {
    work.state.index_buffer.filter(|indices| indices.width > 0 && work.draw().is_some_and(|draw| draw.is_indexed))
}

/// The first `count` indices of a draw, as far as its buffer has them, without those that restart a strip.
pub fn indices(cx: &mut Context, work: Work, count: u32) -> Result<Option<impl Iterator<Item = u32> + use<>>> {
    let Some((bound, draw)) = index_buffer(work).zip(work.draw()) else { return Ok(None) };
    let width = usize::from(bound.width);
    let offset = bound.offset.saturating_add(u64::from(draw.first) * width as u64);
    let size = u64::from(count.min(draw.vertices)) * width as u64;
    let restart = work.state.restart_index;
    Ok(cx.model.bytes(work.eid, bound.buffer, offset, size)?.map(|bytes| {
        let starts = (0..bytes.len() / width).map(move |place| place * width);
        let all = starts.map(move |start| rdc_shader::values::little_endian(&bytes[start..start + width]) as u32);
        all.filter(move |&index| Some(index) != restart)
    }))
}

/// Whether a draw shows nothing unless its vertices are in different places.
pub fn needs_extent(work: Work) -> bool {
    let state = work.state;
    let is_expanded = work.shaders().any(|shader| !matches!(shader.stage, Stage::Vertex | Stage::Fragment));
    let is_rasterised = !state.fixed_function.rasteriser.discard.value && state.feedback.is_none();
    let has_primitives = |(topology, _): (Topology, _)| {
        topology != Topology::Points && work.draw().is_some_and(|draw| topology.primitives(draw.vertices) > 0)
    };
    is_rasterised && !is_expanded && state.topology.is_some_and(has_primitives)
}
