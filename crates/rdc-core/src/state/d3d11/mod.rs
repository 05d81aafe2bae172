//! D3D11's state: one context's bindings. A deferred context's calls stand where its command list ran.

mod calls;
mod context;
mod declarations;
mod describe;
mod hazards;
mod objects;
mod operations;
mod uses;

use alloc::{collections::BTreeMap, rc::Rc, vec::Vec};
use core::mem;

use self::{context::Context, objects::Fixed};
use super::{Binding, Faults, Origin, State, Target, Tracker};
use crate::{Capture, Finding, ResourceId, api::d3d11::Call, contents::Contents, frame::Part, system};

#[derive(Clone)]
pub struct D3d11 {
    fixed: Rc<Fixed>,
    context: Context,
    /// The immediate context, while a command list runs.
    saved: Option<Context>,
    /// What `SetResourceMinLOD` set. It belongs to the resources, so it outlasts the context's state.
    min_lods: BTreeMap<ResourceId, f32>,
}

impl D3d11 {
    pub fn new(capture: &Capture, contents: Rc<Contents>, faults: &mut Faults) -> Self {
        let fixed = Rc::new(Fixed::new(capture, contents, faults));
        let context = Context::new(fixed.clone(), Origin::default());
        Self { fixed, context, saved: None, min_lods: BTreeMap::new() }
    }

    /// Gives the context as it was.
    fn clear(&mut self, origin: Origin) -> Context {
        mem::replace(&mut self.context, Context::new(self.fixed.clone(), origin))
    }
}

impl Tracker for D3d11 {
    fn apply(&mut self, capture: &Capture, origin: Origin, _: Part) -> Result<(), Finding> {
        let id = capture.chunk_ids()[origin.chunk as usize];
        if origin.eid == 0 && id != system::CAPTURE_BEGIN {
            return Ok(());
        }
        match Call::read(&capture.chunk(origin.chunk))? {
            Call::ClearState(_) => _ = self.clear(origin),
            Call::ExecuteCommandList(call) => {
                let immediate = self.clear(origin);
                self.saved = call.restore_context_state.then_some(immediate);
            }
            Call::PostExecuteCommandList(_) => match self.saved.take() {
                Some(immediate) => self.context = immediate,
                None => _ = self.clear(origin),
            },
            Call::SetResourceMinLOD(call) => _ = self.min_lods.insert(call.p_resource, call.min_lod),
            call => self.context.apply(&call, id, origin),
        }
        Ok(())
    }

    fn state(&self, capture: &Capture, is_compute: bool) -> State {
        let mut state = self.context.describe(capture, is_compute);
        for Binding { view, .. } in &mut state.bindings {
            view.min_lod = self.min_lods.get(&view.resource).copied().unwrap_or(0.0);
        }
        state
    }

    fn targets(&self) -> Vec<Target> {
        self.context.targets.clone()
    }

    fn weight(&self) -> usize {
        let contexts = self.saved.iter().chain([&self.context]);
        let bindings: usize = contexts.map(|context| context.bindings.len()).sum();
        4096 + 2 * size_of::<Binding>() * bindings + 32 * self.min_lods.len()
    }
}
