//! The buffers that a draw's vertices come from, and those that record them.

use rdc_core::{
    Api,
    frame::{self, Work},
    state::{self, Place, Redrawn, State},
};
use rdc_pipeline::{
    BufferView, Storage,
    draw::{Attribute, AttributeSource, Feedback, FeedbackBuffer, Indices},
};
use rdc_replay::{Fault, Result, fault, require};

use super::{Runner, Turn, bindings::Written};
use crate::{script::filled_place, shaders::Linked};

impl Runner {
    /// `None` for a draw of nothing.
    pub(super) fn arguments(&mut self, turn: &mut Turn, state: &State) -> Result<Option<frame::Draw>> {
        Ok(Some(self.any_arguments(turn, state)?).filter(|work| work.vertices > 0 && work.instances > 0))
    }

    /// Those that only a GPU knew are the vertices that an earlier draw recorded.
    fn any_arguments(&mut self, turn: &mut Turn, state: &State) -> Result<frame::Draw> {
        if let Some(Redrawn { primitives, corners, stream, instances, .. }) = state.redrawn {
            require!(stream == 0, Unsupported, "the cpu device cannot draw what stream {stream} recorded");
            let vertices = (read_number(&self.read_place(turn, primitives)?, 4) as u32).saturating_mul(corners);
            return Ok(frame::Draw { vertices, instances, ..frame::Draw::default() });
        }
        match (state.work, state.vertex_buffers.first()) {
            (Work::Draw(arguments), _) => Ok(arguments),
            (Work::Groups(_), _) => Err(fault!(Unsupported, "the cpu device cannot run mesh shaders")),
            _ if !turn.subject.frame.wanted().is_empty() => Err(Fault::consequence()),
            (_, Some(recorded)) if recorded.stride > 0 => {
                let filled =
                    read_number(&self.read_place(turn, Place::Recorded { buffer: recorded.buffer, slot: 0 })?, 4);
                let vertices = (filled.saturating_sub(recorded.offset) / u64::from(recorded.stride)) as u32;
                Ok(frame::Draw { vertices, instances: 1, ..frame::Draw::default() })
            }
            _ => Err(fault!(Unsupported, "its number of vertices is not known")),
        }
    }

    pub(super) fn indices(&mut self, turn: &mut Turn, state: &State, written: &Written) -> Result<Indices> {
        let bound = state.index_buffer.ok_or_else(|| fault!(Invalid, "it is indexed, and no index buffer is bound"))?;
        require!(bound.width != 0, Invalid, "its type of index is not one that the API has");
        let buffer = self.buffer_view(turn, bound.buffer, bound.offset, bound.size, written)?;
        Ok(Indices { buffer: buffer.ok_or_else(|| Fault::absent("buffer", bound.buffer))?, width: bound.width })
    }

    pub(super) fn attributes(
        &mut self,
        turn: &mut Turn,
        state: &State,
        linked: &Linked,
        written: &Written,
    ) -> Result<Vec<Attribute>> {
        let mut attributes = Vec::new();
        for attribute in &state.attributes {
            if let Some(location) = linked.input_location(turn.subject.capture.api(), attribute) {
                attributes
                    .push(Attribute { location, source: self.attribute_source(turn, state, attribute, written)? });
            }
        }
        Ok(attributes)
    }

    fn attribute_source(
        &mut self,
        turn: &mut Turn,
        state: &State,
        attribute: &state::Attribute,
        written: &Written,
    ) -> Result<AttributeSource> {
        if let Some(constant) = attribute.constant {
            return Ok(AttributeSource::Constant(constant));
        }
        let unknown = || fault!(Unsupported, "the format of attribute {} is not known", attribute.location);
        let format = attribute.format.ok_or_else(unknown)?;
        let bound = state.vertex_buffers.iter().find(|bound| bound.slot == attribute.slot).copied().unwrap_or_default();
        let offset = bound.offset.saturating_add(attribute.offset.into());
        let size = bound.size.map(|size| size.saturating_sub(attribute.offset.into()));
        let buffer = self.buffer_view(turn, bound.buffer, offset, size, written)?;
        let buffer = buffer.unwrap_or_else(|| BufferView::of(Vec::new()));
        Ok(AttributeSource::Buffer { buffer, stride: bound.stride, format, divisor: attribute.divisor })
    }

    /// It adds the buffers and their counts to `written`.
    pub(super) fn feedback(
        &mut self,
        turn: &mut Turn,
        feedback: &state::Feedback,
        written: &mut Written,
    ) -> Result<Feedback> {
        let api = turn.subject.capture.api();
        let mut buffers = Vec::new();
        for bound in &feedback.buffers {
            let view = &bound.view;
            // D3D11 counts from the start of the buffer, since a later binding can append.
            let offset = if api == Api::D3d11 { 0 } else { view.offset };
            let span = self.memory.stores.span(view.resource, offset, view.size);
            let span = span.ok_or_else(|| Fault::absent("buffer", view.resource))?;
            let count = self.span_at(filled_place(api, bound))?;
            written.add(span.key);
            written.add(count.key);
            let buffer = self.lend(turn, span, written)?;
            buffers.push(FeedbackBuffer { slot: bound.slot, buffer, filled: self.lend(turn, count, written)? });
        }
        let outputs = feedback.outputs.iter().map(Into::into).collect();
        Ok(Feedback { buffers, outputs, strides: feedback.strides.to_vec() })
    }
}

/// The number in the first `width` bytes of a view that is not lent.
pub fn read_number(view: &BufferView, width: usize) -> u64 {
    let none = Storage::default();
    view.bytes(&none).iter().take(width).rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}
