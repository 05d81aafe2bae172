//! D3D12's state: that of the command list that is running, and of the descriptor heaps.

mod bundles;
mod describe;
mod descriptors;
mod heaps;
mod indirect;
mod list;
mod objects;
mod operations;
mod passes;
mod pipelines;
mod root;
mod saved;
mod signatures;
mod tables;
mod targets;
mod uses;

use alloc::{rc::Rc, sync::Arc, vec::Vec};

use self::{heaps::Heap, indirect::Execution, list::List, objects::Fixed};
use super::{Faults, Objects, Origin, State, Target, Tracker};
use crate::{
    Capture, Finding,
    api::d3d12::{Call, Layout},
    contents::Contents,
    frame::Part,
};

#[derive(Clone)]
pub struct D3d12 {
    fixed: Rc<Fixed>,
    heaps: Objects<Heap>,
    list: List,
    /// The `ExecuteIndirect` that is running.
    execution: Option<Execution>,
    /// The list as the latest bundle found it.
    before_bundle: Rc<List>,
    /// How many commands of bundles have been followed.
    bundled_commands: usize,
}

impl D3d12 {
    pub fn new(capture: &Capture, contents: Rc<Contents>, faults: &mut Faults) -> Self {
        let mut heaps = Objects::default();
        let fixed = Rc::new(Fixed::new(capture, contents, &mut heaps, faults));
        Self { fixed, heaps, list: List::default(), execution: None, before_bundle: Rc::default(), bundled_commands: 0 }
    }

    fn call(&mut self, capture: &Capture, origin: Origin) -> Result<(), Finding> {
        let chunk = capture.chunk(origin.chunk);
        match Call::read(&chunk)? {
            Call::DescriptorWrite(call) => self.heaps.write(&chunk, &call, origin),
            Call::DescriptorCopies(call) => self.heaps.copy(&call, origin),
            Call::OMSetRenderTargets(call) => self.list.targets = self.render_targets(capture, &call, origin)?,
            Call::BeginRenderPass(call) => self.begin_pass(&call, origin),
            Call::ExecuteBundle(_) => self.execute_bundle(capture, origin)?,
            Call::ExecuteIndirect(call) => {
                self.execution = self.fixed.command_signatures.get(&call.p_command_signature).map(Execution::new);
            }
            call => self.list.apply(&call, chunk.id, origin),
        }
        Ok(())
    }
}

impl Tracker for D3d12 {
    fn apply(&mut self, capture: &Capture, origin: Origin, part: Part) -> Result<(), Finding> {
        match part {
            // `new` has read the calls before the frame.
            Part::Call if origin.eid > 0 => self.call(capture, origin)?,
            Part::Begin => {
                // A list inherits nothing, even if the capture lacks its recording.
                self.list = List::default();
                if Layout::of(capture.chunk_ids()[origin.chunk as usize]) == Some(Layout::Reset) {
                    self.call(capture, origin)?;
                }
            }
            Part::Arguments(command) => {
                if let Some(execution) = &mut self.execution {
                    execution.apply_next(command, &self.fixed.addresses, &mut self.list, origin);
                }
            }
            Part::Close => self.end_execution(origin),
            _ => {}
        }
        Ok(())
    }

    fn take_arguments(&mut self, bytes: &Arc<[u8]>) {
        if let Some(execution) = &mut self.execution {
            execution.commands = bytes.clone();
        }
    }

    fn state(&self, capture: &Capture, is_compute: bool) -> State {
        self.describe(capture, is_compute)
    }

    fn targets(&self) -> Vec<Target> {
        self.list.targets.clone()
    }

    fn bundled_work(&self, capture: &Capture, origin: Origin) -> Vec<State> {
        self.describe_bundle(capture, origin)
    }

    fn weight(&self) -> usize {
        8192 + self.heaps.weight(Heap::weight)
    }
}
