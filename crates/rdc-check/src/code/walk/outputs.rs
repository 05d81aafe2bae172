//! An output is a variable whose last write counts, when the shader ends or emits a vertex.

use rdc_shader::{Scalar, Stage, ir::BuiltIn};

use super::{Place, Walk, Word};
use crate::code::graph::{Making, NodeId, Reach};

/// One write to an output slot.
#[derive(Clone, Copy)]
pub(super) struct Output {
    value: NodeId,
    /// The write itself, which has no effect if another replaces it.
    node: NodeId,
    always_runs: bool,
}

impl Walk<'_> {
    pub(super) fn output(&mut self, index: usize, word: Word, place: Place) {
        let (slot, stage) = (&self.shader.outputs[index], self.shader.stage);
        let node = self.graph.add(Making::Other, vec![word.node]);
        if matches!(slot.scalar, Scalar::Float(_)) {
            self.graph.mark_as_float(word.node);
        }
        // A vector is often copied whole to a varying, or to a target that has no alpha, when only part of it matters.
        if slot.built_in == Some(BuiltIn::Position) || stage == Stage::Fragment && slot.component == 0 {
            self.note_read(word, node, place);
        }
        self.is_written[index] = true;
        let always_runs = place.region == 0;
        if always_runs {
            self.outputs[index].clear();
        }
        self.outputs[index].push(Output { value: word.node, node, always_runs });
        // The other invocations of a patch can read it at once.
        if stage == Stage::TessControl {
            self.emit_slot(index, place);
        }
    }

    pub(super) fn emit(&mut self, place: Place) {
        (0..self.outputs.len()).for_each(|index| self.emit_slot(index, place));
    }

    fn emit_slot(&mut self, index: usize, place: Place) {
        let slot = &self.shader.outputs[index];
        let is_position = slot.built_in == Some(BuiltIn::Position);
        let is_colour = self.shader.stage == Stage::Fragment && slot.built_in.is_none();
        let reach = if is_position { Reach::POSITION } else { Reach::USED };
        let writes = std::mem::take(&mut self.outputs[index]);
        match writes[..] {
            [only] if only.always_runs => self.sink(only.node, reach, place),
            _ => writes.iter().for_each(|write| self.graph.mark(write.node, reach)),
        }
        if is_position && slot.component < 2 || is_colour && slot.component < 3 {
            self.graph.shown.extend(writes.iter().map(|write| write.value));
        }
    }
}
