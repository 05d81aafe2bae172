//! SPIR-V as pseudocode.
//!
//! `globals` writes the declarations. In each function, `fold` turns a block's instructions into expressions and
//! statements, and `flow` nests the blocks. An instruction with no form of its own is shown as a call under its SPIR-V
//! name, so every valid module has a view.

mod expression;
mod flow;
mod fold;
mod globals;
mod index;
mod lines;
mod operands;
pub mod statement;
mod types;

use rspirv::dr::Module;

use self::{
    operands::Operands,
    statement::{Printer, Statement},
};
use super::{Error, names::Names};
use crate::translate::spirv::{Site, View};

/// Longer text gets a name, which keeps lines readable and the output linear in the size of the module.
pub const LONGEST_INLINE: usize = 96;

pub fn module(module: &Module) -> Result<String, Error> {
    Ok(print(module)?.0.text)
}

/// The text, and where it shows each instruction.
pub fn view(module: &Module) -> Result<(View, String), Error> {
    let (printed, names) = print(module)?;
    Ok((lines::view(module, &names, printed.marks), printed.text))
}

fn print(module: &Module) -> Result<(Printer, Names), Error> {
    let mut statements = Vec::new();
    let globals = globals::Globals::declare(module, &mut statements);
    for function in &module.functions {
        statements.push(Statement::Line(String::new()));
        statements.extend(function.def.as_ref().map(|definition| Statement::at(Site::Head(definition.id()))));
        statements.push(flow::function(&globals, function)?);
    }
    Ok((Printer::after(String::new(), &statements), globals.names))
}

fn comma_separated(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
