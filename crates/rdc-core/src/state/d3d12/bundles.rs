//! Bundles. One is a single event: it inherits its list's bindings, and all that it sets stays set after it.

use alloc::{collections::BTreeMap, rc::Rc, vec, vec::Vec};

use super::D3d12;
use crate::{
    Capture, Chunk, Finding, Problem, ResourceId,
    api::d3d12::{Call, D3D12_COMMAND_LIST_TYPE, ExecuteBundle, Layout, Reset},
    frame::{self, Kind, Work},
    limits,
    state::{Faults, Omission, Origin, State},
};

#[derive(Default)]
pub struct Bundles {
    /// The chunks of each recording: its `Reset`, then its commands.
    recordings: Vec<Vec<u32>>,
    /// The latest recording of each bundle, under the program's ID and under RenderDoc's.
    latest: BTreeMap<ResourceId, usize>,
    /// The recording that each `ExecuteBundle` chunk runs.
    executed: BTreeMap<u32, usize>,
}

impl Bundles {
    pub fn scan(capture: &Capture, faults: &mut Faults) -> Self {
        let mut bundles = Self::default();
        if capture.chunk_ids().iter().any(|&id| Layout::of(id) == Some(Layout::ExecuteBundle)) {
            for chunk in capture.chunks_where(|id| Layout::of(id).is_some_and(concerns_bundles)) {
                faults.note(Origin { eid: 0, chunk: chunk.index }, bundles.add(&chunk));
            }
        }
        bundles
    }

    /// The chunks of the recording that an `ExecuteBundle` chunk runs.
    fn run_by(&self, chunk: u32) -> Option<&[u32]> {
        Some(&self.recordings[*self.executed.get(&chunk)?])
    }

    fn add(&mut self, chunk: &Chunk) -> Result<(), Finding> {
        match Layout::of(chunk.id) {
            Some(Layout::Reset) => {
                let call: Reset = chunk.read()?;
                if call.type_ == D3D12_COMMAND_LIST_TYPE::D3D12_COMMAND_LIST_TYPE_BUNDLE {
                    self.latest
                        .extend([call.command_list, call.baked_command_list].map(|id| (id, self.recordings.len())));
                    self.recordings.push(vec![chunk.index]);
                }
            }
            Some(Layout::ExecuteBundle) => {
                let call: ExecuteBundle = chunk.read()?;
                self.executed.extend(self.latest.get(&call.p_bundle).map(|&recording| (chunk.index, recording)));
            }
            // Every command starts with the ID of its list.
            _ => {
                if let Some(&recording) = self.latest.get(&chunk.read()?) {
                    self.recordings[recording].push(chunk.index);
                }
            }
        }
        Ok(())
    }
}

/// The calls that begin or run a bundle, and those with which one may set state or do work.
fn concerns_bundles(layout: Layout) -> bool {
    matches!(
        layout,
        Layout::Reset
            | Layout::ExecuteBundle
            | Layout::ExecuteIndirect
            | Layout::DrawInstanced
            | Layout::DrawIndexedInstanced
            | Layout::Dispatch
            | Layout::DispatchMesh
            | Layout::DispatchRays
            | Layout::SetPipelineState
            | Layout::SetPipelineState1
            | Layout::SetDescriptorHeaps
            | Layout::SetRootSignature
            | Layout::SetRootDescriptorTable
            | Layout::SetRootView
            | Layout::SetRoot32BitConstant
            | Layout::SetRoot32BitConstants
            | Layout::IASetPrimitiveTopology
            | Layout::IASetIndexBuffer
            | Layout::IASetIndexBufferStripCutValue
            | Layout::IASetVertexBuffers
            | Layout::RSSetDepthBias
            | Layout::RSSetShadingRate
            | Layout::RSSetShadingRateImage
            | Layout::OMSetBlendFactor
            | Layout::OMSetDepthBounds
            | Layout::OMSetStencilRef
            | Layout::OMSetFrontAndBackStencilRef
            | Layout::SetSamplePositions
            | Layout::SetViewInstanceMask
    )
}

impl D3d12 {
    pub(super) fn execute_bundle(&mut self, capture: &Capture, origin: Origin) -> Result<(), Finding> {
        let fault = |problem: Problem| problem.in_stream(capture.chunk(origin.chunk).header.offset, Some(origin.chunk));
        let Some(recording) = self.fixed.bundles.run_by(origin.chunk) else {
            return Err(fault(Problem::Invalid("the capture lacks the commands of this bundle")));
        };
        self.bundled_commands = self.bundled_commands.saturating_add(recording.len() - 1);
        if self.bundled_commands > limits::BUNDLED_COMMANDS {
            return Err(fault(Problem::Limit { what: "commands in bundles", limit: limits::BUNDLED_COMMANDS as u64 }));
        }
        self.before_bundle = Rc::new(self.list.clone());
        self.follow_bundle(capture, origin, &mut |_, _| {})
    }

    /// Whether the event that has just been followed ran the commands of a bundle.
    pub(super) fn has_run_bundle(&self, chunk: u32) -> bool {
        self.fixed.bundles.run_by(chunk).is_some() && self.bundled_commands <= limits::BUNDLED_COMMANDS
    }

    pub(super) fn describe_bundle(&self, capture: &Capture, origin: Origin) -> Vec<State> {
        let mut states = Vec::new();
        if self.has_run_bundle(origin.chunk) {
            let mut tracker = Self { list: (*self.before_bundle).clone(), ..self.clone() };
            // A command that cannot be read was noted when the event was followed.
            _ = tracker.follow_bundle(capture, origin, &mut |tracker, chunk| {
                states.extend(tracker.describe_command(capture, chunk));
            });
        }
        states
    }

    /// `None` unless the command draws or dispatches.
    fn describe_command(&self, capture: &Capture, chunk: u32) -> Option<State> {
        if let Some(execution) = &self.execution {
            let mut state = State { work: Work::Unknown, ..self.describe(capture, execution.is_compute()) };
            state.omissions.push(Omission::BundledIndirect);
            return Some(state);
        }
        let (kind, work) = frame::d3d12::direct_work(&Call::read(&capture.chunk(chunk)).ok()?)?;
        Some(State { work, ..self.describe(capture, kind == Kind::Dispatch) })
    }

    /// Each value gets the bundle's event and its own command as its origin. `after` is told of each command's chunk.
    fn follow_bundle(
        &mut self,
        capture: &Capture,
        origin: Origin,
        after: &mut dyn FnMut(&Self, u32),
    ) -> Result<(), Finding> {
        let fixed = self.fixed.clone();
        let Some(&[reset, ref commands @ ..]) = fixed.bundles.run_by(origin.chunk) else { return Ok(()) };
        if let Some(pipeline) = capture.chunk(reset).read::<Reset>()?.p_initial_state.non_null() {
            self.list.set_pipeline(pipeline, Origin { chunk: reset, ..origin });
        }
        let mut outcome = Ok(());
        for &chunk in commands {
            let origin = Origin { chunk, ..origin };
            outcome = outcome.and(self.call(capture, origin));
            after(self, chunk);
            self.end_execution(origin);
        }
        outcome
    }
}
