//! A module's entry points and their stages.

use ::spirv::{ExecutionModel, Op};

use super::binary::{Id, Instruction, Instructions};
use crate::{Entry, Stage};

/// An `OpEntryPoint`.
#[derive(Clone, Copy)]
pub struct EntryPoint<'a>(pub Instruction<'a>);

impl<'a> EntryPoint<'a> {
    /// `None` for ray tracing and for kernels.
    pub fn stage(self) -> Option<Stage> {
        Some(match ExecutionModel::from_u32(self.0.operand(0))? {
            ExecutionModel::Vertex => Stage::Vertex,
            ExecutionModel::TessellationControl => Stage::TessControl,
            ExecutionModel::TessellationEvaluation => Stage::TessEvaluation,
            ExecutionModel::Geometry => Stage::Geometry,
            ExecutionModel::Fragment => Stage::Fragment,
            ExecutionModel::GLCompute => Stage::Compute,
            ExecutionModel::TaskNV | ExecutionModel::TaskEXT => Stage::Task,
            ExecutionModel::MeshNV | ExecutionModel::MeshEXT => Stage::Mesh,
            _ => return None,
        })
    }

    pub fn function(self) -> Id {
        self.0.operand(1)
    }

    pub fn name(self) -> &'a [u8] {
        self.0.string(2)
    }

    /// The global variables that the entry point lists, among which are its inputs and outputs.
    pub fn interface(self) -> impl Iterator<Item = Id> + 'a {
        self.0.operands_after_string(2)
    }

    pub fn matches(self, entry: &Entry) -> bool {
        let has_stage = entry.stage.is_none_or(|stage| self.stage() == Some(stage));
        let has_name = entry.name.as_ref().is_none_or(|name| self.name() == name.as_bytes());
        has_stage && has_name
    }
}

pub fn entry_points(code: &[u8]) -> impl Iterator<Item = EntryPoint<'_>> {
    Instructions::of(code).filter(|instruction| instruction.is(Op::EntryPoint)).map(EntryPoint)
}

/// The stage of all of a module's entry points, if they agree.
pub fn stage(code: &[u8]) -> Option<Stage> {
    let mut stages = entry_points(code).map(EntryPoint::stage);
    let first = stages.next()?;
    if stages.all(|stage| stage == first) { first } else { None }
}
