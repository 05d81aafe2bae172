//! Keeps malformed SPIR-V from drivers, which trust what they are given.
//!
//! This is a small part of what `spirv-val` checks: the grammar, the IDs, and the types of the commonest instructions.

use std::collections::HashMap;

use rdc_shader::{containment::contain, ir};
use rspirv::{
    binary::{Consumer, Disassemble, ParseAction, parse_words},
    dr::{self, Instruction, Operand},
    spirv::{Op, Word},
};

use crate::invalid;

/// The specification's limit.
const MOST_IDS: u32 = 4_194_303;

type Definitions<'a> = HashMap<Word, &'a Instruction>;

/// Keeps every instruction, while rspirv's loader checks that functions and blocks are whole.
#[derive(Default)]
struct Reader {
    loader: dr::Loader,
    bound: u32,
    instructions: Vec<Instruction>,
}

impl Consumer for Reader {
    fn initialize(&mut self) -> ParseAction {
        self.loader.initialize()
    }

    fn finalize(&mut self) -> ParseAction {
        self.loader.finalize()
    }

    fn consume_header(&mut self, header: dr::ModuleHeader) -> ParseAction {
        self.bound = header.bound;
        self.loader.consume_header(header)
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        self.instructions.push(instruction.clone());
        match instruction.class.opcode {
            // The loader does not know that debug information can lie outside a block.
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => ParseAction::Continue,
            _ => self.loader.consume_instruction(instruction),
        }
    }
}

pub fn check(code: &[u8]) -> ir::Result<()> {
    let framed = rdc_shader::spirv::Module::parse(code).or_else(|error| invalid(error.to_string()))?;
    let read = contain(|| {
        let mut reader = Reader::default();
        parse_words(framed.to_words(), &mut reader).map(|()| reader).map_err(|error| error.to_string())
    });
    let reader = read.unwrap_or_else(|| Err("it cannot be decoded".into())).or_else(invalid)?;
    if !reader.instructions.iter().any(|instruction| instruction.class.opcode == Op::MemoryModel) {
        return invalid("it has no OpMemoryModel");
    }
    let definitions = definitions(&reader)?;
    reader.instructions.iter().try_for_each(|instruction| {
        let text = || instruction.disassemble().chars().take(120).collect::<String>();
        fault_of(instruction, &definitions).map_or(Ok(()), |fault| invalid(format!("`{}` {fault}", text())))
    })
}

fn definitions(Reader { bound, instructions, .. }: &Reader) -> ir::Result<Definitions<'_>> {
    if *bound > MOST_IDS {
        return invalid(format!("its header claims {bound} IDs"));
    }
    let mut definitions = HashMap::new();
    for instruction in instructions {
        let Some(id) = instruction.result_id else { continue };
        if !(1..*bound).contains(&id) {
            return invalid(format!("%{id} is outside the header's bound of {bound}"));
        }
        if definitions.insert(id, instruction).is_some() {
            return invalid(format!("%{id} is defined twice"));
        }
    }
    Ok(definitions)
}

fn fault_of(instruction: &Instruction, definitions: &Definitions) -> Option<String> {
    let ids: Vec<_> = instruction.operands.iter().filter_map(Operand::id_ref_any).collect();
    if let Some(id) = ids.iter().chain(&instruction.result_type).find(|id| !definitions.contains_key(id)) {
        return Some(format!("uses %{id}, which nothing defines"));
    }
    let type_of = |index: usize| definitions[ids.get(index)?].result_type;
    let pointee = |index| definitions.get(&type_of(index)?)?.operands.get(1)?.id_ref_any();
    let is_typed_pointer = || type_of(0).and_then(|id| definitions.get(&id)?.operands.get(1)).is_some();
    let result = instruction.result_type;
    let is_sound = match instruction.class.opcode {
        Op::Load => !is_typed_pointer() || pointee(0) == result,
        Op::Store => !is_typed_pointer() || pointee(0) == type_of(1),
        Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FMod | Op::FRem | Op::FNegate => {
            (0..ids.len()).all(|index| type_of(index) == result)
        }
        Op::Select => type_of(1) == result && type_of(2) == result,
        Op::Branch => ids.iter().all(|id| definitions[id].class.opcode == Op::Label),
        _ => result.is_none_or(|id| definitions[&id].class.opname.starts_with("Type")),
    };
    (!is_sound).then(|| "has an operand of the wrong type".into())
}
