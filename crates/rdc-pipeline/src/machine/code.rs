//! The instructions that a shader is compiled to.
//!
//! An instruction reads all its operands before it writes, so its result can take the register of one of them.

use std::ops::Range;

use rdc_shader::ir::{Axis, Binary, Expression, Memory, Unary};

use super::trace::Note;

/// The index of a word for each lane.
pub type Register = u16;
/// The index of one word for all lanes.
pub type Scalar = u16;

/// Holds zeros, and is never written.
pub const ZERO_REGISTER: Register = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(Register),
    Scalar(Scalar),
}

#[derive(Default)]
pub struct Code {
    pub instructions: Vec<Instruction>,
    pub scalar_instructions: Vec<ScalarInstruction>,
    /// How many of the scalar instructions, from the first, run once for a draw.
    pub prologue: u32,
    pub loads: Vec<Loads>,
    pub general: Vec<General>,
    pub remarks: Vec<Remark>,
    /// What each scalar starts as.
    pub scalars: Vec<u32>,
    pub registers: usize,
    /// The first of the registers that are neither inputs nor constant.
    pub first_temporary: usize,
    /// By slot.
    pub inputs: Vec<Option<Register>>,
    pub outputs: Vec<Register>,
    /// The inputs that number the lanes of a subgroup.
    pub subgroup_invocations: Vec<Register>,
    pub arrays: Vec<ArrayLayout>,
    pub array_words: usize,
    /// The deepest nesting.
    pub levels: usize,
    /// A lane can see a register of another that skipped the code which writes it.
    pub can_see_stale_lanes: bool,
}

pub enum ArrayLayout {
    /// Its place among the words of every array.
    Private(Range<usize>),
    Constant(Vec<u32>),
}

/// Each `if`, block and loop has a `level`, where the lanes wait that will go on at its `Else` or `End`. An instruction
/// that leaves no lane active jumps to `skip`.
///
/// The commonest operations have instructions of their own, which saves choosing twice.
#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    Move {
        to: Register,
        from: Operand,
    },
    /// Only in the active lanes.
    MaskedMove {
        to: Register,
        from: Operand,
    },
    Unary {
        operation: Unary,
        to: Register,
        from: Register,
    },
    Binary {
        operation: Binary,
        to: Register,
        left: Register,
        right: Operand,
    },
    BinaryOfScalar {
        operation: Binary,
        to: Register,
        left: Scalar,
        right: Register,
    },
    Add {
        to: Register,
        left: Register,
        right: Operand,
    },
    Subtract {
        to: Register,
        left: Register,
        right: Operand,
    },
    Multiply {
        to: Register,
        left: Register,
        right: Operand,
    },
    /// It rounds twice, as the two operations would.
    MultiplyAdd {
        to: Register,
        left: Register,
        right: Operand,
        addend: Operand,
    },
    /// The product less `other`, or the reverse.
    MultiplySubtract {
        to: Register,
        left: Register,
        right: Operand,
        other: Operand,
        is_reversed: bool,
    },
    /// The sum of the first products, from left to right.
    Dot {
        terms: u8,
        to: Register,
        left: [Register; 4],
        right: [Register; 4],
    },
    /// A `Dot` with scalars, and then the sum with `addend`.
    ScalarDot {
        terms: u8,
        to: Register,
        left: [Register; 4],
        right: [Scalar; 4],
        addend: Scalar,
    },
    Select {
        to: Register,
        condition: Operand,
        then: Operand,
        otherwise: Operand,
    },
    Derivative {
        axis: Axis,
        is_fine: bool,
        to: Register,
        from: Register,
    },
    Element {
        to: Register,
        array: u32,
        index: Operand,
    },
    SetElement {
        array: u32,
        index: Operand,
        from: Register,
    },

    /// Runs a range of [`Code::scalar_instructions`].
    Scalars {
        start: u32,
        end: u32,
    },
    /// An index of [`Code::loads`].
    Loads(u32),
    /// An index of [`Code::general`].
    General(u32),
    /// An index of [`Code::remarks`].
    Remark(u32),

    /// If no lane enters, `skip` is just past its `Else` or `End`, and the mask stays.
    If {
        condition: Operand,
        is_negated: bool,
        level: u16,
        skip: u32,
    },
    Else {
        level: u16,
        skip: u32,
    },
    End {
        level: u16,
        skip: u32,
    },
    Break {
        level: u16,
        skip: u32,
    },
    /// Goes back to the start of a loop while any lane is active.
    Repeat {
        start: u32,
    },
    Discard,
    Barrier,
}

#[derive(Clone, Copy, Debug)]
pub enum ScalarInstruction {
    Move {
        to: Scalar,
        from: Scalar,
    },
    Unary {
        operation: Unary,
        to: Scalar,
        from: Scalar,
    },
    Binary {
        operation: Binary,
        to: Scalar,
        left: Scalar,
        right: Scalar,
    },
    Select {
        to: Scalar,
        condition: Scalar,
        then: Scalar,
        otherwise: Scalar,
    },
    /// An index of [`Code::loads`], where everything is a scalar.
    Loads(u32),
    /// An index of [`Code::general`], where everything is a scalar.
    General(u32),
}

/// Reads at several distances from one offset, as the words of a vector or a matrix are.
pub struct Loads {
    /// Its values are indices of registers, or of scalars.
    pub memory: Memory,
    pub is_memory_scalar: bool,
    pub base: u16,
    pub bytes: u8,
    pub parts: Vec<Part>,
}

pub struct Part {
    pub displacement: u32,
    pub to: u16,
}

/// An expression that is rare, or that costs much more than choosing it does.
pub struct General {
    /// Its values are indices of registers.
    pub expression: Expression,
    /// Where each result goes that is used.
    pub results: [Option<u16>; MOST_RESULTS],
}

pub const MOST_RESULTS: usize = 6;

/// What a traced program tells its watcher.
pub struct Remark {
    /// Its values are indices of `operands`.
    pub note: Note,
    pub operands: Vec<Operand>,
}
