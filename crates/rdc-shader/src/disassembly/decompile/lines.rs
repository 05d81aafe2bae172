//! The line of the view for every instruction, and the names that the view gives.

use std::collections::HashMap;

use rspirv::{
    dr::{Block, Module},
    spirv::{Op, Word},
};

use super::{operands::Operands, statement::Mark};
use crate::{
    SourceLine,
    disassembly::names::Names,
    translate::spirv::{Site, View},
};

/// `marks` has the instructions that are statements of their own.
pub fn view(module: &Module, names: &Names, marks: HashMap<Mark, u32>) -> View {
    let site = |(mark, line)| if let Mark::Spirv(site) = mark { Some((site, line)) } else { None };
    let mut lines: HashMap<Site, u32> = marks.into_iter().filter_map(site).collect();
    let globals = module.types_global_values.iter().filter(|it| it.op() == Op::Variable);
    let mut named: Vec<Word> = globals.map(Operands::id).collect();
    for function in &module.functions {
        named.extend(function.def.iter().chain(&function.parameters).map(Operands::id));
        for block in &function.blocks {
            let label = block.label_id().unwrap_or(0);
            for (index, instruction) in block.instructions.iter().enumerate() {
                if lines.contains_key(&Site::Instruction { block: label, index })
                    || matches!(instruction.op(), Op::Phi | Op::Variable)
                {
                    named.extend(instruction.result_id);
                }
            }
            place_folded(label, block, &mut lines);
        }
    }
    View {
        lines: lines.into_iter().map(|(site, line)| (site, SourceLine { file: 0, line })).collect(),
        names: Some(named.into_iter().map(|id| (id, names.get(id))).collect()),
    }
}

/// An instruction that is folded into others is on the first line of its block that needs it.
fn place_folded(label: Word, block: &Block, lines: &mut HashMap<Site, u32>) {
    let mut first_uses: HashMap<Word, u32> = HashMap::new();
    for (index, instruction) in block.instructions.iter().enumerate().rev() {
        let site = Site::Instruction { block: label, index };
        let first_use = instruction.result_id.and_then(|id| first_uses.get(&id));
        let line = lines.get(&site).into_iter().chain(first_use).min().copied();
        let Some(line) = line.filter(|_| instruction.op() != Op::Phi) else { continue };
        lines.insert(site, line);
        for id in instruction.ids() {
            first_uses.entry(id).and_modify(|first| *first = line.min(*first)).or_insert(line);
        }
    }
}
