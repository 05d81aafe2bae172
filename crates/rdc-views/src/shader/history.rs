//! An event's constants beside those of the previous action: what changed, what it was, and which event set it.

use std::{cell::LazyCell, collections::BTreeMap, ops::Range};

use rdc_core::{
    frame::Eid,
    state::{Stage, State, States},
};
use serde::{Deserialize, Serialize};

use super::{Block, Blocks, Constant, Content};
use crate::{
    mesh::{Buffers, Replayed, Span},
    pipeline::{Sources, previous_action},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ShaderConstants {
    pub stage: Stage,
    pub blocks: Vec<Block>,
}

impl ShaderConstants {
    /// What replay has to read to make the values, and those that they are compared with, current.
    pub fn wanted(&self) -> impl Iterator<Item = Span> {
        self.blocks.iter().flat_map(|block| &block.provenance.wanted).copied()
    }
}

impl Sources<'_> {
    /// The constants of every stage after an event, compared with the same action as its [report](Self::report).
    pub fn constants(self, states: &mut States, eid: Eid, replayed: &[Replayed], read: Blocks) -> Vec<ShaderConstants> {
        let Self { capture, frame, contents, .. } = self;
        let Some(state) = states.at(capture, frame, eid) else { return Vec::new() };
        let buffers_at = |eid| Buffers { replayed, ..Buffers::for_event(capture, frame, contents, eid) };
        let before = previous_action(frame, &state, eid)
            .and_then(|eid| Some(self.stage_by_stage(&states.at(capture, frame, eid)?, buffers_at(eid), read)));
        let mut shaders = self.stage_by_stage(&state, buffers_at(eid), read);
        for ShaderConstants { stage, blocks } in &mut shaders {
            for block in blocks {
                block.trace_writes(buffers_at(eid));
                if let Some(before) = &before {
                    block.compare(counterpart(before, *stage, block).unwrap_or(&Block::default()));
                }
            }
        }
        shaders
    }

    fn stage_by_stage(self, state: &State, buffers: Buffers, read: Blocks) -> Vec<ShaderConstants> {
        let mut stages: Vec<_> = state.shaders.iter().map(|shader| shader.stage).collect();
        stages.dedup();
        let of_stage =
            |stage| ShaderConstants { stage, blocks: self.library.stage_blocks(buffers, state, stage, read) };
        stages.into_iter().map(of_stage).collect()
    }
}

/// The previous action's block with the same name, or else in the same slot. The same stage's comes first.
fn counterpart<'a>(before: &'a [ShaderConstants], stage: Stage, block: &Block) -> Option<&'a Block> {
    let all = before.iter().flat_map(|shader| shader.blocks.iter().map(|old| (shader.stage, old)));
    let alike = all.filter(|(_, old)| old.name == block.name || !block.slot.is_empty() && old.slot == block.slot);
    let unlikeness = |&(of, old): &(Stage, &Block)| (old.name != block.name, of != stage, old.slot != block.slot);
    alike.min_by_key(unlikeness).map(|(_, old)| old)
}

/// Gives each value the event that `set_at` finds for its path, and each array or structure the last of its members'.
pub(super) fn trace(constants: &mut [Constant], parent: &str, set_at: &dyn Fn(&str, &Constant) -> Option<Eid>) {
    for constant in constants {
        let path = constant.path_in(parent);
        trace(&mut constant.members, &path, set_at);
        constant.set_at = if constant.values.is_empty() {
            constant.members.iter().filter_map(|member| member.set_at).max()
        } else {
            set_at(&path, constant)
        };
    }
}

impl Block {
    /// Nothing is said of bytes that a shader may have written.
    fn trace_writes(&mut self, buffers: Buffers) {
        let is_known = self.provenance.stale_since.is_none() && !self.provenance.is_replayed;
        let Some((buffer, start)) = self.buffer.filter(|_| is_known) else { return };
        trace(&mut self.constants, "", &|_, constant| {
            let range = start.saturating_add(constant.bytes.start)..start.saturating_add(constant.bytes.end);
            buffers.contents.last_write(buffer, range, buffers.eid)
        });
    }

    fn compare(&mut self, old: &Self) {
        mark(&mut self.constants, &old.constants, Memory { now: &self.bytes, before: &old.bytes });
        self.provenance.wanted.extend(&old.provenance.wanted);
        let stale = |block: &Self| block.provenance.stale_since.map(|eid| (block.buffer, eid));
        self.may_have_changed = stale(self) != stale(old);
        if let Some(eid) = old.provenance.stale_since.filter(|_| self.may_have_changed) {
            let cause = format!("the GPU may have written their buffer at event {eid}");
            self.caveats.push(format!("The values that these are compared with may be out of date: {cause}."));
        }
    }
}

/// A block's bytes at both actions.
#[derive(Clone, Copy)]
struct Memory<'a> {
    now: &'a [u8],
    before: &'a [u8],
}

fn mark(constants: &mut [Constant], before: &[Constant], memory: Memory) {
    let by_name = LazyCell::new(|| before.iter().map(|old| (&*old.name, old)).collect::<BTreeMap<_, _>>());
    for (place, constant) in constants.iter_mut().enumerate() {
        let in_place = before.get(place).filter(|old| old.name == constant.name);
        let old = in_place.or_else(|| by_name.get(&*constant.name).copied());
        if !constant.members.is_empty() {
            mark(&mut constant.members, old.map_or(&[], |old| &old.members), memory);
            constant.changed = constant.members.iter().any(|member| member.changed);
        } else if constant.content == Content::Unlisted {
            let old_bytes = old.map(|old| part(memory.before, &old.bytes));
            constant.changed = old_bytes != Some(part(memory.now, &constant.bytes));
        } else if let Some(old) = old.filter(|old| !old.values.is_empty()) {
            // The text is exact, which the values of 64-bit integers are not, and in it NaN equals NaN.
            constant.changed = constant.text != old.text;
            constant.was = constant.changed.then(|| old.text.clone());
            constant.previous_values = if constant.changed { old.values.clone() } else { Vec::new() };
        } else {
            constant.changed = !constant.values.is_empty();
        }
    }
}

/// As much of a range as there is.
fn part<'a>(bytes: &'a [u8], range: &Range<u64>) -> &'a [u8] {
    let within = |offset: u64| offset.min(bytes.len() as u64) as usize;
    bytes.get(within(range.start)..within(range.end)).unwrap_or_default()
}
