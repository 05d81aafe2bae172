//! Inlines a call: its blocks, the phis on their edges, and its result.

use std::{collections::HashMap, rc::Rc};

use ::spirv::Op;

use super::{
    Translator,
    flow::{Block, Function},
    invalid,
    items::Item,
    types::Type,
    view::Site,
};
use crate::{
    ir::{
        Builder, Error, Expression, Label, Result, Statement,
        library::Function::Equal,
        structure::{self, Blocks, Exit},
    },
    limits,
    spirv::{Target, binary::Id},
};

struct Call<'t, 'a> {
    translator: &'t mut Translator<'a>,
    function: &'t Function<'a>,
    label: Label,
    /// The cell of each phi.
    phis: HashMap<Id, usize>,
    result_type: &'t Rc<Type>,
    /// The result of a function that has one way to return it.
    result: Option<Item>,
    /// That of any other.
    result_cell: usize,
}

impl Translator<'_> {
    pub fn call(&mut self, id: Id, arguments: Vec<Item>, result_type: &Rc<Type>) -> Result<Item> {
        if self.calls.len() >= limits::DEPTH {
            return Err(Error::TooLarge { what: "levels of nested calls", limit: limits::DEPTH });
        }
        let function = match self.functions.get(&id) {
            Some(known) => known.clone(),
            None => Rc::new(self.read_function(id)?),
        };
        self.functions.insert(id, function.clone());
        self.spend(function.graph.iter().map(|node| 1 + node.successors.len()).sum())?;
        if arguments.len() != function.parameters.len() {
            return Err(invalid("it calls a function with the wrong number of arguments"));
        }

        // glslang puts the types of the parameters after the name.
        let name = self.shown_name(id).unwrap_or_else(|| self.declarations.name_or_number(Target::whole(id)));
        let label = self.builder.begin_function(name.split('(').next().unwrap_or_default());
        self.calls.push(label);
        let caller_line = self.debug.line.take();
        self.reach(Site::Head(id));
        for (&parameter, argument) in function.parameters.iter().zip(arguments) {
            self.define_parameter(parameter, argument)?;
        }
        let result_cell = self.new_cell();
        let phis = HashMap::new();
        let mut call =
            Call { translator: self, function: &function, label, phis, result_type, result: None, result_cell };
        structure::write(&function.graph, &mut call)?;
        let result = call.result;
        self.builder.shader.body.pop_if(|last| *last == Statement::Break(label));
        self.calls.pop();
        self.builder.end();
        self.restate(caller_line);
        result.map_or_else(|| self.get_cell(result_cell, result_type), Ok)
    }
}

impl Call<'_, '_> {
    fn phi_cell(&mut self, phi: Id) -> usize {
        *self.phis.entry(phi).or_insert_with(|| self.translator.new_cell())
    }

    fn terminate(&mut self, block: &Block) -> Result<Exit> {
        let translator = &mut *self.translator;
        let operand = block.terminator.operand(0);
        let mut leaves = self.label;
        translator.reach(Site::Instruction { block: block.label, index: block.body.len() });
        match (block.terminator.op(), &*block.targets) {
            (Some(Op::Branch), &[to]) => return Ok(Exit::Jump(to)),
            (Some(Op::BranchConditional), &[then, otherwise]) => {
                let condition = translator.word(operand)?;
                translator.name_condition(block.label, condition);
                return Ok(Exit::Branch { condition, then, otherwise });
            }
            (Some(Op::Switch), &[default, ref targets @ ..]) => {
                let selector = translator.number(operand)?;
                translator.builder.name_outcome("switch", selector.scalar, selector.word());
                let mut cases = Vec::new();
                for (&bits, &target) in block.literals.iter().zip(targets) {
                    let literal = translator.builder.literal(selector.scalar, bits);
                    cases.push((translator.builder.apply(Equal, &[selector, literal])?.word(), target));
                }
                return Ok(Exit::Switch { cases, default });
            }
            (Some(Op::Kill | Op::TerminateInvocation), targets) => {
                translator.builder.effect(Expression::Discard);
                if let &[merge] = targets {
                    return Ok(Exit::Jump(merge));
                }
                leaves = translator.calls[0];
            }
            (Some(Op::ReturnValue), _) => {
                let result = translator.item(operand)?;
                if translator.builder.is_listed {
                    translator.name("return", &result)?;
                }
                if self.function.returns == 1 {
                    self.result = Some(result);
                } else {
                    translator.set_cell(self.result_cell, result, self.result_type)?;
                }
            }
            (Some(Op::Return | Op::Unreachable), _) => {}
            _ => return Err(invalid("a block has no end")),
        }
        translator.builder.break_to(leaves);
        Ok(Exit::None)
    }
}

impl Blocks for Call<'_, '_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.translator.builder
    }

    fn write(&mut self, block: usize) -> Result<Exit> {
        let block = &self.function.blocks[block];
        self.translator.debug.line = None;
        self.translator.reach(Site::Head(block.label));
        for phi in &block.phis {
            let [result_type, result] = phi.operands();
            let cell = self.phi_cell(result);
            let item = self.translator.get_cell(cell, &self.translator.types.get(result_type))?;
            // A decompiled view assigns to it on the way here.
            if self.translator.debug.is_decompiled() {
                self.translator.items.insert(result, item);
            } else {
                self.translator.define(result, item)?;
            }
        }
        for index in self.translator.debug.order(block) {
            self.translator.reach(Site::Instruction { block: block.label, index });
            self.translator.instruction(block.body[index])?;
        }
        self.terminate(block)
    }

    fn take_edge(&mut self, from: usize, to: usize) -> Result<()> {
        let label = self.function.blocks[from].label;
        for phi in &self.function.blocks[to].phis {
            self.translator.spend(phi.operand_count())?;
            let mut choices = (2..phi.operand_count()).step_by(2).map(|index| phi.skip(index).operands());
            let Some([value, _]) = choices.find(|&[_, parent]| parent == label) else { continue };
            let [result_type, result] = phi.operands();
            let cell = self.phi_cell(result);
            let item = self.translator.item(value)?;
            if let Some(name) = self.translator.shown_name(result).filter(|_| self.translator.debug.is_decompiled()) {
                self.translator.reach(Site::Copy { from: label, phi: result });
                self.translator.name(&name, &item)?;
            }
            self.translator.set_cell(cell, item, &self.translator.types.get(result_type))?;
        }
        self.translator.reach(Site::Jump { from: label, to: self.function.blocks[to].label });
        Ok(())
    }
}
