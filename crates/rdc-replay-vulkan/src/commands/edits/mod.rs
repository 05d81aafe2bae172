//! An edited frame, as what is recorded differently from the script.
//!
//! The script stays as it is. `walk` goes through it once for a set of patches, follows what is bound, and makes all
//! that the edits need. So recording compiles nothing, and a change of patches changes no object of the capture.
//!
//! Soundness: each call here is one of the script's with another handle or value in it, or sets state that the bound
//! pipeline leaves to commands. [`Edits`] keeps all that they name.

mod blocks;
mod bound;
mod constants;
mod overrides;
mod textures;
mod walk;

use std::{collections::HashMap, ops::Range, rc::Rc};

use self::blocks::BlockCopies;
use super::{bindings::Call, dynamic_state::DynamicState};
use crate::{
    contents::stand_ins::{StandInView, StandIns},
    driver::{Arena, CommandBuffer},
    objects::{
        SetPools, ShaderObject,
        pipelines::{Pipeline, Variants},
    },
};

/// What one set of patches shares with the next.
#[derive(Default)]
pub struct Shared {
    variants: Variants,
    stand_ins: StandIns,
}

#[derive(Default)]
pub struct Edits {
    /// By step, the calls that bind replaced shaders or textures. That of a draw takes the place of its baked pipeline.
    bindings: HashMap<usize, Call>,
    /// By step. The runs of a step cover all its draws, in order.
    work: HashMap<usize, Vec<Run>>,
    blocks: BlockCopies,
    /// Whether a replaced shader can tell the draws of a multi-draw apart.
    pub reads_draw_index: bool,
    made: Made,
}

/// What the edited calls name.
#[derive(Default)]
struct Made {
    arena: Arena,
    pools: SetPools,
    views: Vec<StandInView>,
    shaders: Vec<ShaderObject>,
}

/// Neighbouring draws of one call that have the same patch. Any other draw or dispatch is a run of one.
pub struct Run {
    pub draws: Range<u32>,
    pub is_skipped: bool,
    pub pipelines: Option<PipelineSwap>,
    before: Vec<Change>,
    /// It gives the program's own state back.
    after: Vec<Change>,
}

/// Both leave the same state to commands, so either can be bound at any time.
pub struct PipelineSwap {
    pub variant: Rc<Pipeline>,
    pub bound: Rc<Pipeline>,
}

enum Change {
    Bind(Call),
    Set(DynamicState),
}

impl Edits {
    pub fn binding(&self, step: usize) -> Option<&Call> {
        self.bindings.get(&step)
    }

    /// There are none for a step that is not edited.
    pub fn runs(&self, step: usize) -> &[Run] {
        self.work.get(&step).map_or(&[], Vec::as_slice)
    }

    pub fn run_of(&self, step: usize, draw: u32) -> Option<&Run> {
        let runs = self.runs(step);
        runs.get(runs.partition_point(|run| run.draws.end <= draw))
    }

    /// Records the copies that must precede a step that is a dispatch, or that begins a pass.
    pub fn record_copies(&self, commands: &CommandBuffer, step: usize) {
        self.blocks.record(commands, Some(step));
    }
}

impl Run {
    fn new(draws: Range<u32>, is_skipped: bool) -> Self {
        Self { draws, is_skipped, pipelines: None, before: Vec::new(), after: Vec::new() }
    }

    pub fn record_before(&self, commands: &CommandBuffer) {
        self.before.iter().for_each(|change| change.record(commands));
    }

    pub fn record_after(&self, commands: &CommandBuffer) {
        self.after.iter().for_each(|change| change.record(commands));
    }
}

impl Change {
    fn record(&self, commands: &CommandBuffer) {
        match self {
            Self::Bind(call) => call.record(commands),
            Self::Set(state) => state.record(commands),
        }
    }
}
