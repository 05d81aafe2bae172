//! SPIR-V as pseudocode: `globals` declares, `expressions` folds instructions, and `flow` nests the blocks.
//!
//! An instruction with no form of its own is shown as a call under its SPIR-V name, so every valid module has a view.

mod expressions;
mod flow;
mod globals;

use rspirv::{
    dr::{Instruction, Module, Operand},
    spirv::Word,
};

use crate::Error;

pub fn module(module: &Module) -> Result<String, Error> {
    let (globals, mut lines) = globals::Globals::declare(module);
    for function in &module.functions {
        lines.push(String::new());
        lines.extend(flow::function(&globals, function)?);
    }
    Ok(lines.join("\n") + "\n")
}

/// An operand that is an ID or a number, or 0.
fn word(it: &Instruction, index: usize) -> Word {
    match it.operands.get(index) {
        Some(Operand::LiteralBit32(word) | Operand::LiteralExtInstInteger(word)) => *word,
        operand => operand.and_then(Operand::id_ref_any).unwrap_or(0),
    }
}

fn words(it: &Instruction, from: usize) -> impl Iterator<Item = Word> {
    (from..it.operands.len()).map(|index| word(it, index))
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn indented(lines: Vec<String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("  {line}"))
}
