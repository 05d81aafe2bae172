//! Functions, their blocks and their phis, with the lines and names of debug information.

use std::{collections::HashMap, mem};

use super::{Translator, invalid, operand::Operand, unsupported};
use crate::{
    SourceLine,
    d3d::{
        bitcode::{Block, Instruction, Module, Operation, Scope, ValueId},
        dxil::{debug::Piece, operations::Opcode},
    },
    ir::{
        Builder, Error, Label, Result, Variable,
        library::Function,
        structure::{self, Blocks, Exit, Node},
    },
    limits,
};

/// One call of a function.
pub struct Frame<'a> {
    pub scope: Scope<'a>,
    /// Its parameters, and the results of the instructions that have been written.
    pub values: HashMap<ValueId, Operand>,
    /// The calls, and the constants, that it is inside.
    pub depth: usize,
    blocks: &'a [Block],
    /// By phi. The function's result has no ID.
    carriers: HashMap<Option<ValueId>, Carrier>,
    exit: Option<Label>,
    /// The last that was stated in this block.
    line: Option<SourceLine>,
}

/// The variables that take an operand from the end of one block to the start of another.
struct Carrier {
    shape: Operand,
    variables: Vec<Variable>,
}

impl<'a> Frame<'a> {
    pub fn outermost(module: &'a Module) -> Self {
        Self {
            scope: module.scope(),
            values: HashMap::new(),
            depth: 0,
            blocks: &[],
            carriers: HashMap::new(),
            exit: None,
            line: None,
        }
    }
}

impl Translator<'_> {
    /// Writes a call, and gives its result.
    pub fn inline(&mut self, callee: ValueId, arguments: Vec<Operand>) -> Result<Operand> {
        let module = self.module;
        let function = module.scope().function(callee).ok_or_else(|| invalid("it calls what is no function"))?;
        let name = &module.scope().value(callee)?.name;
        if function.blocks.is_empty() {
            return Err(Error::Unsupported(format!("the external function {name}")));
        }
        if self.frame.depth >= limits::DEPTH {
            return Err(Error::TooLarge { what: "levels of nested calls", limit: limits::DEPTH });
        }
        let successors = |block: &Block| block.instructions.last().map(|last| last.blocks.clone()).unwrap_or_default();
        let nodes = function.blocks.iter().map(|block| Node { successors: successors(block), is_meeting_point: false });
        let graph: Vec<Node> = nodes.collect();
        self.spend(graph.iter().map(|node| 1 + node.successors.len()).sum())?;

        let frame = Frame {
            scope: module.scope_of(function),
            values: (module.globals.values.len()..).zip(arguments).collect(),
            depth: self.frame.depth + 1,
            blocks: &function.blocks,
            exit: Some(self.builder.begin_function(name)),
            ..Frame::outermost(module)
        };
        let caller = mem::replace(&mut self.frame, frame);
        structure::write(&graph, self)?;
        self.builder.end();
        let result = self.receive(None);
        self.frame = Frame { line: None, ..caller };
        Ok(result)
    }

    fn send(&mut self, phi: Option<ValueId>, source: ValueId) -> Result<()> {
        let mut operand = self.operand(source)?;
        if operand == Operand::Unusable {
            return Ok(());
        }
        let shape = operand.shape();
        let words = operand.words_mut();
        let carrier = self.frame.carriers.entry(phi).or_insert_with(|| Carrier {
            shape: shape.clone(),
            variables: words.iter().map(|_| self.builder.variable("")).collect(),
        });
        if carrier.shape != shape {
            return Err(unsupported("a choice between different resources or arrays"));
        }
        for (&variable, word) in carrier.variables.iter().zip(words) {
            self.builder.set(variable, *word);
        }
        self.builder.check()
    }

    fn receive(&mut self, phi: Option<ValueId>) -> Operand {
        let Some(carrier) = self.frame.carriers.get(&phi) else { return Operand::Unusable };
        let mut operand = carrier.shape.clone();
        for (&variable, word) in carrier.variables.iter().zip(operand.words_mut()) {
            *word = self.builder.get(variable);
        }
        operand
    }

    fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        let result = match (&instruction.operation, instruction.result) {
            (Operation::Phi, phi) => self.receive(phi),
            (Operation::Call, _) => self.call(instruction)?,
            (Operation::Store { .. }, _) => return self.store(&instruction.operands),
            (_, Some(result)) => self.compute(instruction, self.type_of(result)?)?,
            // Invocations take turns, so a fence has nothing to order.
            (_, None) => return Ok(()),
        };
        self.frame.values.extend(instruction.result.map(|id| (id, result)));
        Ok(())
    }

    fn call(&mut self, instruction: &Instruction) -> Result<Operand> {
        let scope = self.frame.scope;
        if let Some(opcode) = Opcode::of(scope, instruction) {
            return self.operation(opcode, instruction);
        }
        let (&callee, arguments) = instruction.operands.split_first().ok_or_else(|| invalid("it calls nothing"))?;
        match (scope.value(callee)?.name.as_str(), arguments) {
            ("llvm.dbg.value", &[held, _offset, variable, expression]) => {
                let [held, variable, expression] = [held, variable, expression].map(|id| scope.node(Some(id)));
                let piece = Piece::of(variable, expression, &mut self.budget);
                self.name(held.value_id(), &piece);
            }
            (name, _) if name.starts_with("llvm.dbg.") || name.starts_with("llvm.lifetime.") => {}
            _ => {
                let arguments = arguments.iter().map(|&id| self.operand(id)).collect::<Result<_>>()?;
                return self.inline(callee, arguments);
            }
        }
        Ok(Operand::Unusable)
    }

    /// Debug information also names handles, and values that were optimised away. Neither has a number to show.
    fn name(&mut self, held: Option<ValueId>, piece: &Piece) {
        if let Some(Ok(number)) = held.map(|id| self.operand(id).and_then(Operand::number)) {
            self.builder.name(&piece.name, piece.scalar(number.scalar), number.used_words().into());
        }
    }

    fn state_line(&mut self, instruction: &Instruction) {
        // What describes a variable has the line of its declaration, and not that of the assignment.
        let callee = instruction.operands.first().filter(|_| instruction.operation == Operation::Call);
        if callee.is_some_and(|&id| self.frame.scope.value(id).is_ok_and(|it| it.name.starts_with("llvm.dbg."))) {
            return;
        }
        let line = instruction.location.and_then(|location| self.lines.find(location));
        if let Some(line) = line.filter(|_| line != self.frame.line) {
            self.builder.line(line);
            self.frame.line = Some(line);
        }
    }

    fn exit(&mut self, terminator: &Instruction) -> Result<Exit> {
        Ok(match (&terminator.operation, &terminator.operands[..], &terminator.blocks[..]) {
            (Operation::Branch, &[condition], &[then, otherwise]) => {
                Exit::Branch { condition: self.word(condition)?, then, otherwise }
            }
            (Operation::Branch, _, &[target]) => Exit::Jump(target),
            (Operation::Switch, &[selector, ref labels @ ..], &[default, ref targets @ ..]) => {
                let selector = self.operand(selector)?.number()?;
                let mut cases = Vec::new();
                for (&label, &target) in labels.iter().zip(targets) {
                    let label = self.operand(label)?.number()?;
                    cases.push((self.builder.apply(Function::Equal, &[selector, label])?.word(), target));
                }
                Exit::Switch { cases, default }
            }
            (_, result, _) => {
                if let &[result] = result {
                    self.send(None, result)?;
                }
                self.frame.exit.into_iter().for_each(|exit| self.builder.break_to(exit));
                Exit::None
            }
        })
    }
}

impl Blocks for Translator<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }

    fn write(&mut self, block: usize) -> Result<Exit> {
        self.frame.line = None;
        for instruction in &self.frame.blocks[block].instructions {
            self.spend(1)?;
            self.builder.check()?;
            self.state_line(instruction);
            if instruction.is_terminator() {
                return self.exit(instruction);
            }
            self.instruction(instruction)?;
        }
        Ok(Exit::None)
    }

    fn take_edge(&mut self, from: usize, to: usize) -> Result<()> {
        let phis = self.frame.blocks[to].instructions.iter().take_while(|it| it.operation == Operation::Phi);
        for phi in phis {
            self.spend(phi.blocks.len())?;
            let place = phi.blocks.iter().position(|&block| block == from);
            self.send(phi.result, phi.operands[place.ok_or_else(|| invalid("a phi lacks one of its edges"))?])?;
        }
        Ok(())
    }
}
