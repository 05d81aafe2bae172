//! Which global variables an entry point names, and which of them it may write.

use std::collections::{BTreeMap, BTreeSet};

use ::spirv::Op;

use super::declarations::Declarations;
use crate::spirv::binary::{Id, Instruction};

#[derive(Default)]
pub struct Access {
    named: BTreeSet<Id>,
    /// The pointers and images that are written, or that are passed to where they may be.
    written: BTreeSet<Id>,
}

impl Access {
    /// Reads `function`, and every function that it can reach.
    pub fn of(declarations: &Declarations, function: Id) -> Self {
        let mut access = Self::default();
        let mut bases = BTreeMap::new();
        let mut pending = vec![function];
        while let Some(function) = pending.pop() {
            for &instruction in declarations.function_body(function) {
                pending.extend(references(instruction).filter(|&id| access.named.insert(id)));
                match effect(declarations, instruction) {
                    Effect::Reads => {}
                    Effect::Derives => _ = bases.insert(instruction.operand(1), instruction.operand(2)),
                    Effect::WritesFirst => _ = access.written.insert(instruction.operand(0)),
                    Effect::MayWrite => access.written.extend(references(instruction)),
                }
            }
        }
        access.spread_writes(&bases);
        access
    }

    pub fn names(&self, variable: Id) -> bool {
        self.named.contains(&variable)
    }

    pub fn may_write(&self, variable: Id) -> bool {
        self.written.contains(&variable)
    }

    /// A write through a pointer is a write to what that pointer was derived from.
    fn spread_writes(&mut self, bases: &BTreeMap<Id, Id>) {
        let mut pending: Vec<_> = self.written.iter().copied().collect();
        while let Some(id) = pending.pop() {
            pending.extend(bases.get(&id).filter(|&&base| self.written.insert(base)));
        }
    }
}

/// What an instruction does with the pointers and images that it is given.
enum Effect {
    Reads,
    /// Its result leads to the same memory as its first argument.
    Derives,
    WritesFirst,
    MayWrite,
}

fn effect(declarations: &Declarations, instruction: Instruction) -> Effect {
    let gives_image = || declarations.innermost(instruction.operand(0)).is_some_and(|it| it.is(Op::TypeImage));
    match instruction.op() {
        Some(Op::Load) if gives_image() => Effect::Derives,
        Some(
            Op::AccessChain
            | Op::InBoundsAccessChain
            | Op::PtrAccessChain
            | Op::InBoundsPtrAccessChain
            | Op::CopyObject
            | Op::CompositeExtract
            | Op::ImageTexelPointer,
        ) => Effect::Derives,
        Some(
            Op::Load
            | Op::AtomicLoad
            | Op::ArrayLength
            | Op::ImageRead
            | Op::ImageSparseRead
            | Op::ImageQuerySize
            | Op::ImageQuerySizeLod
            | Op::ImageQueryLevels
            | Op::ImageQuerySamples,
        ) => Effect::Reads,
        Some(Op::CopyMemory | Op::ImageWrite) => Effect::WritesFirst,
        _ => Effect::MayWrite,
    }
}

/// The operands that may name a variable, a function, or what is derived from a variable. A literal would pass for an
/// ID, so those of the core instructions are left out.
fn references(instruction: Instruction<'_>) -> impl Iterator<Item = Id> + '_ {
    let operands = match instruction.op() {
        Some(Op::Line | Op::Switch | Op::BranchConditional | Op::SelectionMerge | Op::LoopMerge) => 0..0,
        Some(Op::VectorShuffle) => 0..0,
        Some(Op::ImageWrite) => 0..1,
        Some(Op::Store | Op::CopyMemory) => 0..2,
        Some(Op::Load | Op::ArrayLength | Op::CompositeExtract) => 2..3,
        Some(Op::CompositeInsert) => 2..4,
        // The initialiser follows the storage class.
        Some(Op::Variable) => 3..4,
        // The arguments follow the result's type and ID, the instruction set, and the number within it.
        Some(Op::ExtInst) => 4..usize::MAX,
        Some(op) if is_image_read(op) => 2..3,
        Some(op) if is_between(op, Op::GroupNonUniformElect, Op::GroupNonUniformQuadSwap) => 0..0,
        _ => 0..usize::MAX,
    };
    instruction.operands_from(operands.start).take(operands.len())
}

fn is_image_read(op: Op) -> bool {
    is_between(op, Op::ImageSampleImplicitLod, Op::ImageRead)
        || is_between(op, Op::ImageSparseSampleImplicitLod, Op::ImageSparseDrefGather)
        || op == Op::ImageSparseRead
}

fn is_between(op: Op, first: Op, last: Op) -> bool {
    (first as u32..=last as u32).contains(&(op as u32))
}
