//! Writes a graph's nodes as instructions, and works out where each jump goes.

use std::mem;

use rdc_shader::{
    Stage,
    ir::{BuiltIn, Shader, Value},
};

use super::{
    Usage,
    graph::{Construct, Graph, Kind, Node},
    registers::{Places, SCRATCH},
    select::LoadSource,
};
use crate::{
    Result,
    machine::code::{ArrayLayout, Code, Instruction, Operand, Register, Scalar, ScalarInstruction, ZERO_REGISTER},
};

pub struct Emitter<'a> {
    pub shader: &'a Shader,
    pub constructs: &'a [Construct],
    pub places: Places,
    pub code: Code,
    /// The scalar that holds the constant 0, if any does.
    zero: Option<Operand>,
    /// The scratch register that the instruction being written takes next.
    scratch: Register,
    /// The first instruction after the latest place that a jump can go to.
    first_mergeable: usize,
    /// What the latest instruction reads, if it is a load that the next can join.
    pub latest_load: Option<LoadSource>,
    pub minus_zero: Option<Scalar>,
    open: Vec<Open>,
    /// By array: whether it has been given a layout.
    has_layout: Vec<bool>,
}

/// A construct that has begun.
#[derive(Default)]
struct Open {
    /// A loop's first instruction.
    start: usize,
    /// An `If` that has not reached its `Else`.
    test: Option<usize>,
    /// The instructions that skip to its next `Else`, `Repeat` or `End`.
    skips: Vec<usize>,
}

pub fn emit(graph: Graph, places: Places, shader: &Shader, usage: &Usage) -> Result<Code> {
    let mut emitter = Emitter {
        shader,
        constructs: &graph.constructs,
        zero: places.values[0],
        places,
        code: Code::default(),
        scratch: SCRATCH.start,
        first_mergeable: 0,
        latest_load: None,
        minus_zero: None,
        open: vec![Open::default()],
        has_layout: vec![false; shader.arrays.len()],
    };
    emitter.code.outputs = vec![ZERO_REGISTER; shader.outputs.len()];
    emitter.code.arrays = shader.arrays.iter().map(|_| ArrayLayout::Private(0..0)).collect();
    for node in graph.prologue {
        emitter.operation(node);
    }
    emitter.code.instructions.clear();
    emitter.latest_load = None;
    emitter.code.prologue = emitter.code.scalar_instructions.len() as u32;
    for step in graph.body {
        emitter.scratch = SCRATCH.start;
        match step.node {
            node if node.is_control() => emitter.control(&node, step.construct),
            node => emitter.operation(node),
        }
    }
    emitter.land_skips();

    let Emitter { mut code, places, .. } = emitter;
    places.check()?;
    let numbers_lanes = |slot: &usize| shader.inputs[*slot].built_in == Some(BuiltIn::SubgroupInvocation);
    code.subgroup_invocations =
        (0..shader.inputs.len()).filter(numbers_lanes).filter_map(|slot| places.inputs[slot]).collect();
    code.can_see_stale_lanes = usage.needs_quads && (code.levels > 0 || shader.stage != Stage::Fragment);
    Ok(Code {
        scalars: places.scalars,
        registers: places.registers,
        first_temporary: places.first_temporary,
        inputs: places.inputs,
        ..code
    })
}

impl Emitter<'_> {
    pub fn operand(&self, value: Value) -> Operand {
        self.places.values[value.0 as usize].expect("every operand is live")
    }

    /// A register that holds the value for the next instruction.
    pub fn register(&mut self, value: Value) -> Register {
        match self.operand(value) {
            Operand::Register(register) => register,
            from if Some(from) == self.zero => ZERO_REGISTER,
            from => {
                let to = self.scratch;
                self.scratch += 1;
                self.push(Instruction::Move { to, from });
                to
            }
        }
    }

    pub fn push(&mut self, instruction: Instruction) {
        self.latest_load = None;
        self.code.instructions.push(instruction);
    }

    /// The latest instruction, if whatever runs the next has just run it.
    fn previous(&mut self) -> Option<&mut Instruction> {
        self.code.instructions.get_mut(self.first_mergeable..)?.last_mut()
    }

    pub fn push_scalar(&mut self, instruction: ScalarInstruction) {
        self.latest_load = None;
        let start = self.code.scalar_instructions.len() as u32;
        self.code.scalar_instructions.push(instruction);
        match self.previous() {
            Some(Instruction::Scalars { end, .. }) => *end += 1,
            _ => self.push(Instruction::Scalars { start, end: start + 1 }),
        }
    }

    pub fn lay_out_array(&mut self, array: u32) {
        let array = array as usize;
        if mem::replace(&mut self.has_layout[array], true) {
            return;
        }
        let declaration = &self.shader.arrays[array];
        self.code.arrays[array] = match &declaration.constant {
            Some(table) => ArrayLayout::Constant(table.clone()),
            None => {
                let start = self.code.array_words;
                self.code.array_words += declaration.words as usize;
                ArrayLayout::Private(start..self.code.array_words)
            }
        };
    }

    fn control(&mut self, node: &Node, construct: usize) {
        let Construct { kind, level, .. } = self.constructs[construct];
        match node {
            Node::Begin => {
                let mut open = Open { start: self.code.instructions.len(), ..Open::default() };
                if let Kind::If { condition, is_negated } = kind {
                    open.test = Some(open.start);
                    self.push(Instruction::If { condition: self.operand(condition), is_negated, level, skip: 0 });
                }
                self.open.push(open);
                self.code.levels = self.code.levels.max(usize::from(level) + 1);
            }
            Node::Else => {
                self.land_skips();
                self.push_skipping(Instruction::Else { level, skip: 0 });
                let test = self.innermost().test.take();
                self.land(test);
            }
            Node::End => {
                self.land_skips();
                let Open { start, test, .. } = self.open.pop().unwrap_or_default();
                if kind == Kind::Loop {
                    self.push(Instruction::Repeat { start: start as u32 });
                }
                self.push_skipping(Instruction::End { level, skip: 0 });
                self.land(test);
            }
            &Node::Break { target } => {
                self.push_skipping(Instruction::Break { level: self.constructs[target].level, skip: 0 });
            }
            _ => {}
        }
        self.latest_load = None;
        self.first_mergeable = self.code.instructions.len();
    }

    fn innermost(&mut self) -> &mut Open {
        self.open.last_mut().expect("the root is always open")
    }

    fn push_skipping(&mut self, instruction: Instruction) {
        let index = self.code.instructions.len();
        self.innermost().skips.push(index);
        self.push(instruction);
    }

    fn land_skips(&mut self) {
        let skips = mem::take(&mut self.innermost().skips);
        self.land(skips);
    }

    /// Points jumps at the next instruction.
    fn land(&mut self, jumps: impl IntoIterator<Item = usize>) {
        use Instruction::*;
        let here = self.code.instructions.len() as u32;
        for jump in jumps {
            if let If { skip, .. } | Else { skip, .. } | End { skip, .. } | Break { skip, .. } =
                &mut self.code.instructions[jump]
            {
                *skip = here;
            }
        }
    }
}
