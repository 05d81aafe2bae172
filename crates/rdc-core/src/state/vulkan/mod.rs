//! Vulkan's state: that of the command buffer that is running, and of the descriptor sets.

mod commands;
mod descriptors;
mod feedback;
mod inline;
mod input;
mod layouts;
mod omissions;
mod operations;
mod passes;
mod pipelines;
mod points;
mod queries;
mod samplers;
mod sets;
mod settings;
mod sparse;
mod uses;

use alloc::{collections::BTreeSet, rc::Rc, vec::Vec};

use self::{
    commands::Commands,
    layouts::Layouts,
    omissions::PassOmissions,
    passes::{Passes, Rendering},
    pipelines::Pipelines,
    queries::Queries,
    samplers::Samplers,
    sets::{Sets, Writer},
};
use super::{Origin, State, Target, Tracker, slots};
use crate::{
    Blob, Capture, Chunk, Error, Finding, Problem, ResourceId,
    api::vulkan::{Call, Layout},
    contents::Contents,
    frame::Part,
};

/// The objects that no call can change.
#[derive(Default)]
struct Fixed {
    contents: Rc<Contents>,
    pipelines: Pipelines,
    layouts: Layouts,
    samplers: Samplers,
    density_mapped_passes: BTreeSet<ResourceId>,
    passes: Passes,
}

#[derive(Clone, Default)]
pub struct Vulkan {
    fixed: Rc<Fixed>,
    sets: Sets,
    commands: Commands,
    /// The command buffers that wait for a secondary.
    outer: Vec<Commands>,
    /// That of the last event, if it is a dispatch.
    first_group: [u32; 3],
    pass_omissions: PassOmissions,
    rendering: Rendering,
    queries: Queries,
}

impl Vulkan {
    pub fn new(capture: &Capture, contents: Rc<Contents>, faults: &mut super::Faults) -> Self {
        let mut fixed = Fixed { contents, ..Fixed::default() };
        let mut queries = Queries::new(capture);
        let made = (0..capture.frame_chunks().start).map(|chunk| capture.chunk(chunk));
        for chunk in made.filter(|chunk| Layout::of(chunk.id) != Some(Layout::InitialContents)) {
            let origin = Origin { eid: 0, chunk: chunk.index };
            let Some(call) = faults.note(origin, Call::read(&chunk)) else { continue };
            faults.note(origin, fixed.create(capture, &call, origin).map_err(|problem| found_in(&chunk, problem)));
            fixed.passes.create(&call);
            queries.create(&call);
        }
        Self { fixed: Rc::new(fixed), queries, ..Self::default() }
    }

    fn follow(&mut self, capture: &Capture, call: &Call, origin: Origin) -> Result<(), Problem> {
        if let Call::VkCmdDispatchBase(c) = call {
            self.first_group = [c.base_group_x, c.base_group_y, c.base_group_z];
        }
        self.pass_omissions.apply(&self.fixed.density_mapped_passes, call);
        self.sets.apply(Writer { capture, fixed: &self.fixed, origin }, call)?;
        self.commands.apply(capture, &self.fixed, call, origin)
    }
}

impl Fixed {
    fn create(&mut self, capture: &Capture, call: &Call, origin: Origin) -> Result<(), Problem> {
        self.samplers.create(call, origin);
        self.density_mapped_passes.extend(omissions::density_mapped_pass(call));
        self.layouts.create(call)?;
        self.pipelines.create(capture, &self.layouts, call)
    }
}

impl Tracker for Vulkan {
    fn apply(&mut self, capture: &Capture, origin: Origin, part: Part) -> Result<(), Finding> {
        let layout = Layout::of(capture.chunk_ids()[origin.chunk as usize]);
        self.first_group = [0; 3];
        if let Some(layout) = layout {
            self.commands.run(layout);
        }
        match part {
            Part::Begin => {
                let inner = self.commands.inherited();
                self.outer.push(core::mem::replace(&mut self.commands, inner));
            }
            Part::End => self.commands = self.outer.pop().unwrap_or_default(),
            Part::Call if origin.eid > 0 || layout == Some(Layout::InitialContents) => {
                let chunk = capture.chunk(origin.chunk);
                let call = Call::read(&chunk)?;
                self.rendering.apply(&self.fixed, &call, origin);
                self.queries.apply(&call, self.rendering.view_mask());
                self.follow(capture, &call, origin).map_err(|problem| found_in(&chunk, problem))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn state(&self, _capture: &Capture, is_compute: bool) -> State {
        let mut state = self.commands.state(&self.fixed, &self.sets, is_compute);
        state.first_group = self.first_group;
        if !is_compute {
            state.omissions.extend(self.pass_omissions.list());
            self.rendering.describe(&mut state);
        }
        state.omissions.sort_unstable();
        state.omissions.dedup();
        state
    }

    fn targets(&self) -> Vec<Target> {
        self.rendering.targets()
    }

    fn weight(&self) -> usize {
        8192 * (1 + self.outer.len()) + self.sets.weight() + self.queries.weight()
    }
}

fn found_in(chunk: &Chunk, problem: Problem) -> Finding {
    problem.in_stream(chunk.header.offset, Some(chunk.index))
}

/// Fails unless `count` slots from `first` are among those that a state has.
fn check_slots(first: u32, count: usize) -> Result<(), Problem> {
    if count > slots(first).len() {
        return Err(Problem::Limit { what: "slots of one kind", limit: slots(0).end.into() });
    }
    Ok(())
}

fn read_bytes(capture: &Capture, blob: Blob) -> Result<Vec<u8>, Problem> {
    capture.bytes(blob).map_err(|error| match error {
        Error::Unreadable(finding) => finding.problem,
        Error::Source(error) => error.into(),
        _ => Problem::Invalid("its bytes do not fit in memory"),
    })
}
