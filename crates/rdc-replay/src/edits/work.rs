//! The frame's draws and dispatches, by what they use.

use std::collections::BTreeMap;

use rdc_core::{
    Capture, ResourceId,
    frame::{Eid, Frame, Kind},
    state::{Class, Stage, State, States},
};

use crate::Journal;

/// The state of each draw and dispatch that an event of a settled frame runs. Only a D3D12 bundle has several.
pub fn captured_work(capture: &Capture, frame: &Frame, states: &mut States, eid: Eid) -> Vec<State> {
    if frame.action(eid).is_some_and(|action| matches!(action.kind, Kind::Draw | Kind::Dispatch)) {
        states.model_at(capture, frame, eid).into_iter().collect()
    } else {
        states.bundled_work(capture, frame, eid)
    }
}

/// Every list of events is in order.
#[derive(Default)]
pub struct WorkIndex {
    pub all: Vec<Eid>,
    pub draws: Vec<Eid>,
    pub by_shader: BTreeMap<(ResourceId, Stage), Vec<Eid>>,
    /// By each texture that is bound for sampling, outside the longest arrays of descriptors.
    pub by_sampled: BTreeMap<ResourceId, Vec<Eid>>,
    pub by_first_target: BTreeMap<ResourceId, Vec<Eid>>,
}

impl WorkIndex {
    pub fn new(capture: &Capture, frame: &Frame, states: &mut States, journal: &Journal) -> Self {
        let mut index = Self::default();
        for eid in 1..=frame.last_eid() {
            for state in captured_work(capture, frame, states, eid) {
                index.add(eid, &state);
                journal.progress(eid.into(), frame.last_eid().into());
            }
        }
        index
    }

    fn add(&mut self, eid: Eid, state: &State) {
        let add = |events: &mut Vec<Eid>| events.extend((events.last() != Some(&eid)).then_some(eid));
        add(&mut self.all);
        if !state.is_compute {
            add(&mut self.draws);
        }
        for shader in state.shaders.iter().filter(|shader| (shader.stage == Stage::Compute) == state.is_compute) {
            add(self.by_shader.entry((shader.resource, shader.stage)).or_default());
        }
        for binding in state.bindings.iter().filter(|binding| binding.class == Class::Resource) {
            add(self.by_sampled.entry(binding.view.resource).or_default());
        }
        if let Some(target) = state.targets.first() {
            add(self.by_first_target.entry(target.view.resource).or_default());
        }
    }

    /// The stages in which some work runs a shader.
    pub fn stages_of(&self, shader: ResourceId) -> impl Iterator<Item = (Stage, &[Eid])> {
        let stages = self.by_shader.range((shader, Stage::Vertex)..=(shader, Stage::Compute));
        stages.map(|(&(_, stage), events)| (stage, &events[..]))
    }
}
