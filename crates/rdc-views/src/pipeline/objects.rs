//! The draws and dispatches that use each view, framebuffer and render pass. [`Usage`](rdc_core::state::Usage) lists only
//! what lies behind those.

use std::{collections::BTreeMap, ops::Range};

use rdc_core::{
    Capture, ResourceId,
    frame::{Eid, Frame, Kind},
    state::{State, States},
};

use super::Readers;
use crate::shader::Library;

pub struct ObjectUses {
    /// Every draw and dispatch.
    events: Vec<Eid>,
    /// Ranges of `events`, because an object mostly stays bound for many.
    runs: BTreeMap<ResourceId, Vec<Range<usize>>>,
}

impl ObjectUses {
    /// Takes a pass over the whole frame.
    pub fn of(capture: &Capture, frame: &Frame, library: &Library) -> Self {
        let work = frame.actions().iter().filter(|action| matches!(action.kind, Kind::Draw | Kind::Dispatch));
        let events: Vec<_> = work.map(|action| action.eid).collect();
        let mut states = States::new(capture);
        let mut readers = Readers::new(capture, library);
        let mut runs = BTreeMap::<_, Vec<Range<usize>>>::new();
        for (index, &eid) in events.iter().enumerate() {
            let Some(state) = states.at(capture, frame, eid) else { break };
            for object in objects(&state, &mut readers) {
                let own = runs.entry(object).or_default();
                match own.last_mut() {
                    Some(run) if run.end >= index => run.end = index + 1,
                    _ => own.push(index..index + 1),
                }
            }
        }
        Self { events, runs }
    }

    /// In order.
    pub fn events(&self, object: ResourceId) -> impl Iterator<Item = Eid> {
        self.runs.get(&object).into_iter().flatten().flat_map(|run| &self.events[run.clone()]).copied()
    }
}

fn objects(state: &State, readers: &mut Readers) -> impl Iterator<Item = ResourceId> {
    let read = state.bindings.iter().filter(|binding| readers.is_used(state, binding)).map(|binding| binding.view.id);
    let targets = state.targets.iter().map(|target| target.view.id);
    let pass = state.render_pass.iter().flat_map(|pass| [pass.id, pass.framebuffer]);
    read.chain(targets).chain(pass).filter_map(ResourceId::non_null)
}
