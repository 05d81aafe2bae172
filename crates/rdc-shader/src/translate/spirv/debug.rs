//! The lines and names that a debugger shows, from a [`View`], `OpName` and the debug instruction sets.

use std::{collections::HashMap, rc::Rc};

use ::spirv::{NonsemanticShaderDebuginfo100Op as DebugOp, Op};

use super::{
    Translator,
    flow::Block,
    items::Item,
    pointers::{Pointer, Root},
    types::Type,
    view::{Site, View},
};
use crate::{
    Scalar, SourceLine,
    ir::{Result, Unary, Value, library::Number},
    limits::{self, Budget},
    names,
    spirv::{
        Target,
        binary::{Id, Instruction},
    },
};

/// The most that one name has.
const MATRIX_NUMBERS: usize = 16;

pub struct DebugInfo<'a> {
    view: View,
    /// Each string, and the name of each `DebugLocalVariable`.
    strings: HashMap<Id, &'a [u8]>,
    /// The last that was written, unless control can have come from elsewhere since.
    pub line: Option<SourceLine>,
}

impl<'a> DebugInfo<'a> {
    pub fn new(view: View) -> Self {
        Self { view, strings: HashMap::new(), line: None }
    }

    /// An `OpString`, or an `OpExtInst` outside any function.
    pub fn declare(&mut self, instruction: Instruction<'a>) {
        let [first, result, _set, number, name] = instruction.operands();
        if instruction.is(Op::String) {
            self.strings.insert(first, instruction.string(1));
        } else if let Some(&name) = self.strings.get(&name).filter(|_| number == DebugOp::DebugLocalVariable as u32) {
            self.strings.insert(result, name);
        }
    }

    pub fn is_decompiled(&self) -> bool {
        self.view.names.is_some()
    }

    /// The indices of a block's instructions. A decompiled view shows a value where it is used, so it is made there.
    pub fn order(&self, block: &Block) -> Vec<usize> {
        let mut order: Vec<usize> = (0..block.body.len()).collect();
        if self.is_decompiled() {
            let line = |index| self.view.lines.get(&Site::Instruction { block: block.label, index });
            order.sort_by_cached_key(|&index| line(index).map_or(u32::MAX, |it| it.line));
        }
        order
    }
}

impl Translator<'_> {
    /// Says that what follows comes from a site's line, if it has one.
    pub fn reach(&mut self, site: Site) {
        if let Some(&line) = self.debug.view.lines.get(&site)
            && self.debug.line != Some(line)
        {
            self.restate(Some(line));
        }
    }

    pub fn restate(&mut self, line: Option<SourceLine>) {
        self.debug.line = line;
        line.into_iter().for_each(|line| self.builder.line(line));
    }

    /// What the text calls an ID. glslang copies each argument to a `param`, which no source has.
    pub fn shown_name(&self, id: Id) -> Option<String> {
        match &self.debug.view.names {
            Some(names) => names.get(&id).cloned(),
            None => {
                self.declarations.name(Target::whole(id)).filter(|it| it != "param" && !it.starts_with("param.var."))
            }
        }
    }

    /// An instruction of `NonSemantic.Shader.DebugInfo.100`.
    pub fn debug_instruction(&mut self, number: u32, operands: Instruction) -> Result<()> {
        let [subject, value] = operands.operands();
        if number == DebugOp::DebugValue as u32
            && operands.operand_count() == 3
            && !self.debug.is_decompiled()
            && let Some(name) = self.debug.strings.get(&subject)
            && let Some(item) = self.items.get(&value).cloned()
        {
            self.name(&names::from_bytes(name), &item)?;
        }
        Ok(())
    }

    /// Gives an ID its item, under any name that it has.
    pub fn define(&mut self, id: Id, item: Item) -> Result<()> {
        if let Some(name) = self.shown_name(id) {
            self.name(&name, &item)?;
        }
        self.items.insert(id, item);
        Ok(())
    }

    /// Inside a function, a variable that is passed by its pointer goes by the parameter's name.
    pub fn define_parameter(&mut self, id: Id, argument: Item) -> Result<()> {
        let (Item::Pointer(pointer), Some(name)) = (&argument, self.shown_name(id)) else {
            return self.define(id, argument);
        };
        let is_small = pointer.of.numbers as usize <= MATRIX_NUMBERS * limits::NAMED_PARTS;
        if self.builder.is_listed && is_local(pointer) && is_small {
            let numbers = self.read(pointer)?;
            self.announce(&name, &pointer.of, &numbers)?;
        }
        let renamed = Pointer { name: Some(name.into()), vector: None, ..Pointer::clone(pointer) };
        self.items.insert(id, Item::Pointer(Rc::new(renamed)));
        Ok(())
    }

    pub fn name(&mut self, name: &str, item: &Item) -> Result<()> {
        if let Item::Numbers { of, numbers } = item { self.announce(name, of, numbers) } else { Ok(()) }
    }

    /// Names the condition of the branch that ends a block, as the text has it.
    pub fn name_condition(&mut self, block: Id, mut condition: Value) {
        if self.debug.view.lines.contains_key(&Site::Negation(block)) {
            condition = self.builder.unary(Unary::Not, condition);
        }
        self.builder.name_outcome("if", Scalar::Bool, condition);
    }

    /// Names what has just been written through a pointer. A component stands for its whole vector.
    pub fn name_written(&mut self, pointer: &Pointer, numbers: &[Number]) -> Result<()> {
        if let Some(vector) = pointer.vector.as_deref().filter(|it| is_local(it) || is_output(it)) {
            let whole = self.read(vector)?;
            return self.name_written(vector, &whole);
        }
        pointer.name.as_ref().map_or(Ok(()), |name| self.announce(name, &pointer.of, numbers))
    }

    fn announce(&mut self, name: &str, of: &Type, numbers: &[Number]) -> Result<()> {
        self.announce_parts(name, of, numbers, &mut Budget::new(limits::NAMED_PARTS))
    }

    fn announce_parts(&mut self, name: &str, of: &Type, numbers: &[Number], parts: &mut Budget) -> Result<()> {
        self.spend(1 + name.len())?;
        if let Some(scalar) = of.scalar {
            parts.spend(1);
            self.builder.name(name, scalar, numbers.iter().flat_map(Number::used_words).copied().collect());
            return Ok(());
        }
        for index in 0..of.parts() {
            let (part, first) = of.part(index)?;
            let own = numbers.get(first as usize..).and_then(|rest| rest.get(..part.numbers as usize));
            let Some(own) = own.filter(|_| !parts.is_spent()) else { break };
            self.announce_parts(&self.part_name(name, of, Some(index)), part, own, parts)?;
        }
        Ok(())
    }
}

/// Only an invocation's own numbers are read for the sake of a name, as no other read is free of effects.
fn is_local(pointer: &Pointer) -> bool {
    matches!(pointer.root, Root::Variables { .. } | Root::Array(_)) && pointer.of.is_plain
}

fn is_output(pointer: &Pointer) -> bool {
    matches!(&pointer.root, Root::Ports(ports) if ports.is_shadowed())
}
