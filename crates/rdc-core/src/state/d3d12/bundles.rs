//! Bundles. One is a single event: it inherits its list's bindings, and all that it sets stays set after it.

use alloc::{collections::BTreeMap, vec, vec::Vec};

use super::D3d12;
use crate::{
    Capture, Chunk, Finding, Problem, ResourceId,
    api::d3d12::{D3D12_COMMAND_LIST_TYPE, ExecuteBundle, Layout, Reset},
    limits,
    state::{Faults, Origin},
};

#[derive(Default)]
pub struct Bundles {
    /// The chunks of each recording: its `Reset`, then the commands that set state.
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

/// The calls that begin or run a bundle, and those with which one may set state.
fn concerns_bundles(layout: Layout) -> bool {
    matches!(
        layout,
        Layout::Reset
            | Layout::ExecuteBundle
            | Layout::ExecuteIndirect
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
    /// Each value gets the bundle's event and its own command as its origin.
    pub(super) fn execute_bundle(&mut self, capture: &Capture, origin: Origin) -> Result<(), Finding> {
        let fault = |problem: Problem| problem.in_stream(capture.chunk(origin.chunk).header.offset, Some(origin.chunk));
        let fixed = self.fixed.clone();
        let recording = fixed.bundles.executed.get(&origin.chunk).map(|&at| &fixed.bundles.recordings[at]);
        let Some((&reset, commands)) = recording.and_then(|chunks| chunks.split_first()) else {
            return Err(fault(Problem::Invalid("the capture lacks the commands of this bundle")));
        };
        self.bundled_commands = self.bundled_commands.saturating_add(commands.len());
        if self.bundled_commands > limits::BUNDLED_COMMANDS {
            return Err(fault(Problem::Limit { what: "commands in bundles", limit: limits::BUNDLED_COMMANDS as u64 }));
        }

        if let Some(pipeline) = capture.chunk(reset).read::<Reset>()?.p_initial_state.non_null() {
            self.list.set_pipeline(pipeline, Origin { chunk: reset, ..origin });
        }
        let mut outcome = Ok(());
        for &chunk in commands {
            let origin = Origin { chunk, ..origin };
            outcome = outcome.and(self.call(capture, origin));
            self.end_execution(origin);
        }
        outcome
    }
}
