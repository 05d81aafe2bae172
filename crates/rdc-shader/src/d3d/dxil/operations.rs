//! The operations that DXIL adds to LLVM's. Each is a call of a function `dx.op.*`, whose first argument says which.

use std::sync::LazyLock;

use crate::d3d::bitcode::{Instruction, Operation, Scope};

/// A line for each, by its number, up to shader model 6.8: its name, and its other arguments in brackets.
static SIGNATURES: LazyLock<Vec<&str>> = LazyLock::new(|| include_str!("operations.txt").lines().collect());

#[derive(Clone, Copy)]
pub struct Opcode(pub u32);

impl Opcode {
    /// `None` unless the instruction calls an operation.
    pub fn of(scope: Scope, instruction: &Instruction) -> Option<Self> {
        let (Operation::Call, &[callee, opcode, ..]) = (&instruction.operation, &instruction.operands[..]) else {
            return None;
        };
        scope.value(callee).ok().filter(|callee| callee.name.starts_with("dx.op."))?;
        Some(Self(scope.constant(opcode)? as u32))
    }

    /// Such as `Dot2(ax,ay,bx,by)`. It is empty for a newer operation.
    pub fn signature(self) -> &'static str {
        SIGNATURES.get(self.0 as usize).copied().unwrap_or_default()
    }

    pub fn name(self) -> &'static str {
        self.signature().split('(').next().unwrap_or_default()
    }
}
