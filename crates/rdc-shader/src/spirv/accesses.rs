//! The instructions that reach memory, and the pointers that they go through.

use std::collections::{HashMap, HashSet};

use ::spirv::{Op, StorageClass};

use super::{
    Module,
    binary::{Id, Instruction},
    entry_points,
};
use crate::Stage;

impl Module<'_> {
    /// The stage of all the module's entry points, if they agree and it writes to a buffer or an image.
    pub fn stage_that_writes(self) -> Option<Stage> {
        use StorageClass::{Image, PhysicalStorageBuffer, StorageBuffer, Uniform};
        let stage = entry_points::stage(self.code)?;
        let writes_texels = self.instructions().any(|instruction| instruction.is(Op::ImageWrite));
        (writes_texels || writes_to(self, &[Image, PhysicalStorageBuffer, StorageBuffer, Uniform])).then_some(stage)
    }
}

/// Whether the module writes through a pointer into one of `classes`.
pub fn writes_to(module: Module, classes: &[StorageClass]) -> bool {
    let pointer_types = pointer_types(module, classes);
    let mut targets = module.instructions().filter_map(written_pointer);
    targets.any(|pointer| pointer_types.contains_key(&pointer))
}

/// How an instruction reaches memory.
pub struct Access {
    /// The indices of the operands that are pointers.
    pub pointer_operands: &'static [usize],
    /// Whether it writes through the first of them.
    is_write: bool,
}

pub fn access(instruction: Instruction) -> Access {
    match instruction.op() {
        Some(Op::Load | Op::AtomicLoad | Op::CooperativeMatrixLoadKHR) => {
            Access { pointer_operands: &[2], is_write: false }
        }
        Some(Op::Store | Op::AtomicStore | Op::CooperativeMatrixStoreKHR) => {
            Access { pointer_operands: &[0], is_write: true }
        }
        Some(Op::CopyMemory) => Access { pointer_operands: &[0, 1], is_write: true },
        Some(
            Op::AtomicExchange
            | Op::AtomicCompareExchange
            | Op::AtomicCompareExchangeWeak
            | Op::AtomicIIncrement
            | Op::AtomicIDecrement
            | Op::AtomicIAdd
            | Op::AtomicISub
            | Op::AtomicSMin
            | Op::AtomicUMin
            | Op::AtomicSMax
            | Op::AtomicUMax
            | Op::AtomicAnd
            | Op::AtomicOr
            | Op::AtomicXor
            | Op::AtomicFMinEXT
            | Op::AtomicFMaxEXT
            | Op::AtomicFAddEXT,
        ) => Access { pointer_operands: &[2], is_write: true },
        _ => Access { pointer_operands: &[], is_write: false },
    }
}

fn written_pointer(instruction: Instruction) -> Option<Id> {
    let access = access(instruction);
    let &index = access.pointer_operands.first()?;
    access.is_write.then(|| instruction.operand(index))
}

/// The type of each value that points into one of `classes`, by the value's ID.
pub fn pointer_types(module: Module, classes: &[StorageClass]) -> HashMap<Id, Id> {
    let mut wanted_types = HashSet::new();
    let mut pointer_types = HashMap::new();
    for instruction in module.instructions().filter(|instruction| instruction.operand_count() >= 2) {
        let first = instruction.operand(0);
        let second = instruction.operand(1);
        if instruction.is(Op::TypePointer) && classes.iter().any(|&class| class as u32 == second) {
            wanted_types.insert(first);
        } else if wanted_types.contains(&first) {
            // Names and decorations come before the types, so a type in the first place is that of a result. This
            // holds for opcodes that we do not know, too.
            pointer_types.insert(second, first);
        }
    }
    pointer_types
}
