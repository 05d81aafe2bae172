//! Makes a draw or a dispatch ready for someone who wants to watch it, and leaves memory as it was.

use rdc_core::{
    frame::Work,
    state::{Operation, Place, State},
};
use rdc_pipeline::{
    Resources,
    draw::{Draw, Workers},
    machine::Access,
};
use rdc_replay::{Result, fault};

use super::{Runner, Turn, bindings::Written, work::check_model};
use crate::{
    memory::{Gaps, Key},
    player::Subject,
    script::{Script, Step, condition_place, counter_place},
    shaders::Linked,
};

/// One draw or dispatch, with the shaders that it is to run. They need not be all of its own.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub step: &'a Step,
    pub state: &'a State,
    pub linked: &'a Linked,
}

/// The keys that a [`Part`] really uses. Its step lists all that is bound.
#[derive(Default)]
pub struct Needs {
    pub keys: Vec<Key>,
    /// Those that its shaders can write.
    pub written: Vec<Key>,
}

#[allow(clippy::large_enum_variant, reason = "only one exists at a time")]
pub enum Ready {
    Draw(Draw),
    Dispatch {
        resources: Resources,
        groups: [u32; 3],
    },
    /// It has no vertices or groups.
    Nothing,
    /// Its condition fails.
    Skipped,
}

pub struct Rehearsal<'a> {
    pub ready: Ready,
    /// What is written to their storage is thrown away.
    pub workers: Workers<'a>,
    /// Those of all that it reads.
    pub gaps: &'a Gaps,
}

impl Runner {
    pub fn needs(&mut self, subject: &Subject, Part { step, state, linked }: Part) -> Needs {
        let mut needs = Needs::default();
        let mut places = Vec::from_iter(state.condition.map(condition_place));
        let mut resources = Vec::new();
        for (shader, program) in linked.stages.iter().zip(linked.programs()) {
            for used in self.used(subject, state, shader, program) {
                let view = &used.binding.view;
                resources.push(view.resource);
                places.extend(counter_place(view));
                if program.access(used.resource) == Access::Writes {
                    needs.written.extend(self.memory.key_of(view.resource));
                }
            }
            if program.address_access() != Access::None {
                resources.extend(subject.addresses.iter().map(|&(_, buffer)| buffer));
            }
        }
        if !state.is_compute {
            resources.extend(state.index_buffer.map(|indices| indices.buffer));
            resources.extend(state.vertex_buffers.iter().map(|vertices| vertices.buffer));
            places.extend(
                state.vertex_buffers.iter().map(|vertices| Place::Recorded { buffer: vertices.buffer, slot: 0 }),
            );
            places.extend(state.redrawn.map(|redrawn| redrawn.primitives));
        }
        needs.keys.extend(resources.into_iter().filter_map(|resource| self.memory.key_of(resource)));
        needs.keys.extend(places.into_iter().filter_map(|place| Some(self.memory.stores.rest(place)?.key)));
        needs.keys.retain(|key| step.inputs.binary_search(key).is_ok());
        if !step.operations.is_empty() {
            needs.keys = step.inputs.to_vec();
        }
        needs.keys.sort_unstable();
        needs.keys.dedup();
        needs
    }

    /// The working version of each of `needed` must be the one just before the step.
    pub fn rehearse<T>(
        &mut self,
        subject: &Subject,
        script: &Script,
        part: Part,
        needed: &[Key],
        watch: impl FnOnce(Rehearsal) -> Result<T>,
    ) -> Result<T> {
        let outputs = needed.iter().filter(|key| part.step.outputs.binary_search(key).is_ok());
        let kept: Vec<_> = outputs.map(|&key| (key, self.memory.share(key))).collect();
        let mut turn = Turn { subject, script, step: part.step, gaps: Gaps::default() };
        let mut written = Written::default();
        let outcome = self.make_ready(&mut turn, part, &mut written).and_then(|ready| {
            self.with_storage(&written, |runner, storage| {
                watch(Rehearsal { ready, workers: Workers { storage, tick: &mut || runner.tick() }, gaps: &turn.gaps })
            })?
        });
        kept.into_iter().for_each(|(key, data)| self.memory.put(key, data));
        outcome
    }

    fn make_ready(
        &mut self,
        turn: &mut Turn,
        Part { step, state, linked }: Part,
        written: &mut Written,
    ) -> Result<Ready> {
        check_model(turn, state)?;
        for operation in step.operations.iter().filter(|it| !matches!(it, Operation::OnlyIf(_))) {
            self.operate(turn, operation)?;
        }
        if let Some(condition) = state.condition
            && !self.passes_condition(turn, condition)?
        {
            return Ok(Ready::Skipped);
        }
        if !state.is_compute {
            let Some(work) = self.arguments(turn, state)? else { return Ok(Ready::Nothing) };
            return self.prepare_draw(turn, state, work, linked, written).map(Ready::Draw);
        }
        let Work::Groups(groups) = state.work else {
            return Err(fault!(Unsupported, "its number of groups is not known"));
        };
        let resources = self.bind(turn, state, linked, written)?.pop().filter(|_| !groups.contains(&0));
        Ok(resources.map_or(Ready::Nothing, |resources| Ready::Dispatch { resources, groups }))
    }
}
