//! Instructions. Operators, casts and atomic operations are named as LLVM writes them.

use super::{ValueId, damaged, index};
use crate::ir::Result;

pub struct Instruction {
    pub operation: Operation,
    /// In the order that LLVM writes them. An argument of the type `metadata` is the ID of that, and not of a value.
    pub operands: Vec<ValueId>,
    /// A terminator's targets, a switch's default first; or where each operand of a phi comes from.
    pub blocks: Vec<usize>,
    pub result: Option<ValueId>,
    pub location: Option<Location>,
    pub attachments: Vec<Attachment>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Location {
    /// From 1.
    pub line: u32,
    pub column: u32,
    /// The metadata of the function or the block of the source.
    pub scope: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Attachment {
    pub kind: u64,
    pub metadata: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation {
    /// `flags` allow fast maths, or promise that an integer does not wrap.
    Binary {
        operator: Operator,
        flags: u64,
    },
    /// A predicate of floats has a bit each for equal, greater, less and unordered.
    CompareFloats {
        predicate: u8,
        flags: u64,
    },
    CompareIntegers(Predicate),
    Cast(Cast),
    Select,
    Phi,
    ExtractValue(Vec<u64>),
    InsertValue(Vec<u64>),
    ExtractElement,
    InsertElement,
    ShuffleVector,
    ElementPointer {
        is_in_bounds: bool,
    },
    Alloca {
        alignment: u32,
    },
    Load {
        alignment: u32,
    },
    Store {
        alignment: u32,
    },
    Atomic(Modification),
    CompareExchange,
    Fence,
    /// The first operand is the function.
    Call,
    Return,
    Branch,
    Switch,
    Unreachable,
}

impl Instruction {
    pub(super) fn new(operation: Operation, operands: Vec<ValueId>) -> Self {
        Self { operation, operands, blocks: Vec::new(), result: None, location: None, attachments: Vec::new() }
    }

    pub fn is_terminator(&self) -> bool {
        matches!(self.operation, Operation::Return | Operation::Branch | Operation::Switch | Operation::Unreachable)
    }
}

fn choose<T: Copy>(table: &[T], field: u64) -> Result<T> {
    table.get(index(field)).copied().ok_or_else(|| damaged("an instruction has an unknown operator"))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
}

impl Operator {
    pub(super) fn read(field: u64, is_float: bool) -> Result<Self> {
        use Operator::*;
        match is_float {
            true => choose(&[FAdd, FSub, FMul, FDiv, FDiv, FRem, FRem], field),
            false => choose(&[Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor], field),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Predicate {
    Eq,
    Ne,
    Ugt,
    Uge,
    Ult,
    Ule,
    Sgt,
    Sge,
    Slt,
    Sle,
}

impl Predicate {
    pub(super) fn read(field: u64) -> Result<Self> {
        use Predicate::*;
        choose(&[Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle], field.wrapping_sub(32))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cast {
    Trunc,
    ZExt,
    SExt,
    FpToUi,
    FpToSi,
    UiToFp,
    SiToFp,
    FpTrunc,
    FpExt,
    PtrToInt,
    IntToPtr,
    Bitcast,
    AddrSpace,
}

impl Cast {
    pub(super) fn read(field: u64) -> Result<Self> {
        use Cast::*;
        let table =
            [Trunc, ZExt, SExt, FpToUi, FpToSi, UiToFp, SiToFp, FpTrunc, FpExt, PtrToInt, IntToPtr, Bitcast, AddrSpace];
        choose(&table, field)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modification {
    Xchg,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    Max,
    Min,
    UMax,
    UMin,
}

impl Modification {
    pub(super) fn read(field: u64) -> Result<Self> {
        use Modification::*;
        choose(&[Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin], field)
    }
}
