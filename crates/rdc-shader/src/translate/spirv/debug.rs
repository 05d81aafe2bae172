//! Source lines and names, from `OpLine`, `OpName` and the debug instruction sets.

use std::collections::HashMap;

use ::spirv::{NonsemanticShaderDebuginfo100Op as DebugOp, Op};

use super::{Translator, items::Item};
use crate::{
    SourceLine,
    ir::{Result, library::Number},
    names,
    spirv::{
        SourceLines, Target,
        binary::{Id, Instruction},
    },
};

pub struct DebugInfo<'a> {
    code: &'a [u8],
    /// They are read at the first line, as most modules have none.
    files: Option<SourceLines>,
    /// Each string, and the name of each `DebugLocalVariable`.
    strings: HashMap<Id, &'a [u8]>,
    line: Option<SourceLine>,
}

impl<'a> DebugInfo<'a> {
    pub fn new(code: &'a [u8]) -> Self {
        Self { code, files: None, strings: HashMap::new(), line: None }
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

    /// The next line is written even if it is the same, as control can come to it from elsewhere.
    pub fn forget_line(&mut self) {
        self.line = None;
    }
}

impl Translator<'_> {
    pub fn line(&mut self, file: Id, number: u32) {
        let files = self.debug.files.get_or_insert_with(|| SourceLines::of(self.debug.code));
        let Some(line) = files.find(file, number) else { return };
        if self.debug.line.replace(line) != Some(line) {
            self.builder.line(line);
        }
    }

    /// An instruction of `NonSemantic.Shader.DebugInfo.100`.
    pub fn debug_instruction(&mut self, number: u32, operands: Instruction) -> Result<()> {
        let [subject, value] = operands.operands();
        if number == DebugOp::DebugLine as u32 {
            self.line(subject, self.declarations.constant(value).unwrap_or(0) as u32);
        } else if number == DebugOp::DebugValue as u32
            && operands.operand_count() == 3
            && let Some(name) = self.debug.strings.get(&subject)
            && let Some(item) = self.items.get(&value).cloned()
        {
            self.name(names::from_bytes(name), &item)?;
        }
        Ok(())
    }

    /// Gives an ID its item, under any name that it has.
    pub fn define(&mut self, id: Id, item: Item) -> Result<()> {
        if let Some(name) = self.declarations.name(Target::whole(id)) {
            self.name(name, &item)?;
        }
        self.items.insert(id, item);
        Ok(())
    }

    fn name(&mut self, name: String, item: &Item) -> Result<()> {
        if let Item::Numbers { of, numbers } = item
            && let Some(scalar) = of.scalar
        {
            self.spend(name.len())?;
            self.builder.name(name, scalar, numbers.iter().flat_map(Number::used_words).copied().collect());
        }
        Ok(())
    }
}
