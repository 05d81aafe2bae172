//! The lines, calls and variables of the source, for a debugger.

use super::{
    Translator,
    flow::Open,
    instruction::{Instruction, Operand},
    registers::COMPONENT_NAMES,
};
use crate::{
    d3d::{
        opcodes::Opcode,
        pdb::{Component, Frame, Tenant},
    },
    ir::Value,
};

impl Translator<'_> {
    /// States an instruction's line, inside a block for each call that it was inlined by.
    ///
    /// An optimiser mixes the instructions of calls, so one can be entered several times. One that has begun an `if` or
    /// a loop lasts until that ends.
    pub(super) fn locate(&mut self, it: &Instruction, open: &mut Vec<Open>) {
        use Opcode::*;
        let Some(symbols) = self.symbols else { return };
        self.next_offset = it.offsets.end;
        let frames = symbols.frames(it.offsets.start);
        self.line = frames.last().and_then(|frame| frame.line);
        let is_boundary = matches!(it.opcode, Else | EndIf | EndLoop | EndSwitch | Case | Default);
        let is_over = |call| is_boundary || !frames.is_empty() && frames.iter().all(|frame| frame.call != call);
        while open.pop_if(|last| last.call().is_some_and(is_over)).is_some() {
            self.builder.end();
        }
        if is_boundary || frames.is_empty() {
            return;
        }
        let entered: Vec<usize> = open.iter().filter_map(Open::call).collect();
        let calls = &frames[1..];
        if calls.iter().map(|frame| &frame.call).take(entered.len()).eq(&entered) {
            for (caller, callee) in frames.iter().zip(calls).skip(entered.len()) {
                self.state_line(caller);
                self.builder.begin_function(&callee.function);
                open.push(Open::Inlined(callee.call));
            }
        }
        frames.last().into_iter().for_each(|frame| self.state_line(frame));
    }

    fn state_line(&mut self, frame: &Frame) {
        frame.line.into_iter().for_each(|line| self.builder.line(line));
    }

    /// Names the variables that the current instruction leaves in a register.
    pub(super) fn name_variables(&mut self, operand: &Operand, words: [Value; 4]) {
        let Some((symbols, register)) = self.symbols.zip(operand.number().ok()) else { return };
        let text = self.line.map_or("", |line| symbols.text(line));
        let mut named = Vec::new();
        for component in operand.components() {
            let place = Component { file: operand.file, register, component: component as u32 };
            let mut tenants: Vec<_> = symbols.tenants(place, self.next_offset, &mut self.naming).collect();
            if tenants.len() > 1 && self.naming.try_spend(2 * tenants.len() * text.len()) {
                // A copy shares its register with its original. A line assigns to the one that it mentions first.
                let first = tenants.iter().filter_map(|tenant| mention(text, tenant)).min();
                tenants.retain(|tenant| tenant.is_parameter || mention(text, tenant) == first);
            }
            named.extend(tenants.into_iter().map(|tenant| (tenant, words[component])));
        }
        named.sort_by_key(|(tenant, _)| tenant.order);
        for parts in named.chunk_by(|(one, _), (next, _)| one.number.vector == next.number.vector) {
            let number = &parts[0].0.number;
            let letters: String = parts.iter().map(|(it, _)| COMPONENT_NAMES[it.number.component as usize]).collect();
            let is_whole = parts.len() == number.components as usize;
            let name = if is_whole { number.vector.clone() } else { format!("{}.{letters}", number.vector) };
            self.builder.name(name, number.scalar, parts.iter().map(|&(_, word)| word).collect());
        }
    }
}

/// The place of a tenant's variable among the words of a line.
fn mention(text: &str, tenant: &Tenant) -> Option<usize> {
    let is_gap = |character: char| !character.is_alphanumeric() && character != '_';
    let variable = tenant.number.vector.split(is_gap).next()?;
    text.split(is_gap).position(|word| word == variable)
}
