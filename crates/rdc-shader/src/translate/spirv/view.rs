//! Where a text shows each instruction of a module: its embedded source, or its decompiled view.

use std::collections::HashMap;

use ::spirv::{NonsemanticShaderDebuginfo100Op as DebugOp, Op};

use crate::{
    SourceLine,
    spirv::{
        Declarations, SourceLines,
        binary::{Id, Instruction, Instructions},
    },
};

/// A point of a module that can have a line. Blocks go by their labels.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(not(feature = "disassembly"), allow(dead_code))]
pub enum Site {
    /// The head of a function, or of the loop that a block begins.
    Head(Id),
    /// `index` counts from the one after the label.
    Instruction { block: Id, index: usize },
    /// The branch that ends a block, where the text tests for the opposite of its condition.
    Negation(Id),
    /// The assignment to a phi, on the way from a block.
    Copy { from: Id, phi: Id },
    /// A `break` or a `continue`.
    Jump { from: Id, to: Id },
}

#[derive(Default)]
pub struct View {
    pub lines: HashMap<Site, SourceLine>,
    /// All that a decompiled view names. A source has the module's own names.
    pub names: Option<HashMap<Id, String>>,
}

/// What an instruction says of the source.
enum Remark {
    Line {
        file: Id,
        number: u32,
    },
    /// It does no work that a line could stand for.
    Idle,
    Work,
}

impl View {
    /// A line holds until the next, even in another block, as older compilers state each only once.
    pub fn of_source(declarations: &Declarations, code: &[u8]) -> Self {
        let mut lines = HashMap::new();
        let files = SourceLines::of(code);
        if files.is_empty() {
            return Self::default();
        }
        let (mut function, mut block, mut index) = (0, 0, 0);
        let mut line = None;
        let mut is_line_new = false;
        for instruction in Instructions::of(code) {
            let site = Site::Instruction { block, index };
            index += 1;
            match (instruction.op(), remark(declarations, &files, instruction)) {
                (_, Remark::Line { file, number }) => {
                    line = files.find(file, number);
                    is_line_new = true;
                }
                (Some(Op::Function), _) => function = instruction.operand(1),
                (Some(Op::FunctionEnd), _) => {
                    function = 0;
                    line = None;
                }
                (Some(Op::Label), _) => {
                    block = instruction.operand(0);
                    index = 0;
                }
                // Only a jump with a line of its own is a `break` or the like.
                (Some(Op::Branch | Op::Return), _) if !is_line_new => {}
                (_, Remark::Work) if function != 0 => {
                    lines.extend(line.map(|line| (site, line)));
                    is_line_new = false;
                }
                _ => {}
            }
            if let Some(line) = line.filter(|_| function != 0) {
                lines.entry(Site::Head(function)).or_insert(line);
            }
        }
        Self { lines, names: None }
    }
}

fn remark(declarations: &Declarations, files: &SourceLines, instruction: Instruction) -> Remark {
    let [first, second, set, number, source, line] = instruction.operands();
    match instruction.op() {
        Some(Op::Line) => Remark::Line { file: first, number: second },
        Some(Op::ExtInst) if files.is_debug_set(set) && number == DebugOp::DebugLine as u32 => {
            Remark::Line { file: source, number: declarations.constant(line).unwrap_or(0) as u32 }
        }
        Some(Op::ExtInst) if files.is_debug_set(set) => Remark::Idle,
        Some(Op::Variable) if instruction.operand_count() <= 3 => Remark::Idle,
        Some(Op::NoLine | Op::Phi | Op::SelectionMerge | Op::LoopMerge | Op::FunctionParameter) => Remark::Idle,
        _ => Remark::Work,
    }
}
