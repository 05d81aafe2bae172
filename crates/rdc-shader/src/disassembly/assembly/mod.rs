//! DXBC for reading: the `dxbc` crate's text, with names for registers, and with the tests and digits that it leaves out.

mod symbols;
mod variables;

use dxbc::shex::{
    ComponentSelect, Instruction, InstructionKind, Opcode, Operand, Program, RegisterType, format_instruction,
    format_mnemonic,
};

pub use self::{
    symbols::{Index, Symbols},
    variables::Block,
};
use super::Listing;
use crate::limits;

/// A bit for each of the four lanes in which an instruction works.
type Lanes = u8;
const ALL_LANES: Lanes = 0b1111;

/// With no `symbols`, operands stay registers.
pub fn list(program: &Program, mut symbols: Option<Symbols>) -> Listing {
    let mut lines = vec![format!("{}_{}_{}", program.shader_type, program.major_version, program.minor_version)];
    lines.extend(program.warnings.iter().map(|warning| format!("// WARNING: {warning}")));
    let mut entry_line = None;
    let mut depth = 0_usize;
    for instruction in &program.instructions {
        if matches!(instruction.opcode, Opcode::Else | Opcode::EndIf | Opcode::EndLoop | Opcode::EndSwitch) {
            depth = depth.saturating_sub(1);
        }
        let text = if is_executed(instruction) {
            entry_line.get_or_insert(lines.len() as u32);
            operation(instruction, symbols.as_mut())
        } else {
            declaration(instruction, symbols.as_ref())
        };
        let indent = "  ".repeat(depth.min(limits::CONTROL_FLOW_DEPTH));
        lines.extend(text.lines().map(|line| format!("{indent}{line}")));
        if matches!(instruction.opcode, Opcode::If | Opcode::Else | Opcode::Loop | Opcode::Switch) {
            depth += 1;
        }
    }
    Listing { text: lines.join("\n") + "\n", entry_line }
}

fn is_executed(instruction: &Instruction) -> bool {
    matches!(instruction.kind, InstructionKind::Generic { .. }) && instruction.opcode != Opcode::DclStream
}

/// It keeps its register, and has the name as a comment.
fn declaration(instruction: &Instruction, symbols: Option<&Symbols>) -> String {
    use InstructionKind::*;
    let mut instruction = instruction.clone();
    // From shader model 5.1 on, a size and a space follow the register, which the crate takes for operands.
    if let DclConstantBuffer { operands, .. }
    | DclSampler { operands, .. }
    | DclResource { operands, .. }
    | DclResourceRaw { operands }
    | DclResourceStructured { operands, .. }
    | DclUavTyped { operands, .. }
    | DclUavRaw { operands, .. }
    | DclUavStructured { operands, .. } = &mut instruction.kind
    {
        operands.truncate(1);
    }
    let text = format_instruction(&instruction);
    match symbols.zip(instruction.operands().first()).and_then(|(symbols, operand)| symbols.declared(operand)) {
        Some(name) => format!("{text}  // {}", on_one_line(&name)),
        None => text,
    }
}

fn operation(instruction: &Instruction, mut symbols: Option<&mut Symbols>) -> String {
    let mnemonic = format_mnemonic(instruction);
    let whole = format_instruction(instruction);
    let lanes = lanes(instruction);
    let rewrite = |(operand, text): (&Operand, &str)| {
        let named = symbols.as_mut().and_then(|symbols| symbols.operand(operand, text, lanes));
        named.or_else(|| exact_immediate(operand, text)).unwrap_or_else(|| text.into())
    };
    let texts = operand_texts(whole.strip_prefix(&mnemonic).unwrap_or_default());
    let operands: Vec<_> = instruction.operands().iter().zip(texts).map(rewrite).collect();
    on_one_line(format!("{mnemonic}{} {}", test(instruction), operands.join(", ")).trim_end())
}

fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, "_")
}

/// Splits at the commas that are outside the brackets of immediates.
fn operand_texts(list: &str) -> impl Iterator<Item = &str> {
    let mut is_in_brackets = false;
    let is_separator = move |character| {
        is_in_brackets = character == '(' || is_in_brackets && character != ')';
        character == ',' && !is_in_brackets
    };
    list.split(is_separator).map(str::trim)
}

/// Whether a conditional instruction acts on zero, or on anything else.
fn test(instruction: &Instruction) -> &'static str {
    use Opcode::{Breakc, Callc, Continuec, Discard, If, Retc};
    match instruction.opcode {
        If | Breakc | Callc | Continuec | Discard | Retc if instruction.test_nonzero => "_nz",
        If | Breakc | Callc | Continuec | Discard | Retc => "_z",
        _ => "",
    }
}

/// The crate writes floats with six decimals, and takes an immediate with no type for a float. So every small integer
/// and tiny float would be 0.
fn exact_immediate(operand: &Operand, text: &str) -> Option<String> {
    let numbers = text.strip_prefix("l(")?.strip_suffix(')')?.split(", ").zip(&operand.immediate_values);
    let number = |(text, &bits): (&str, &u32)| match f32::from_bits(bits) {
        value if !text.contains('.') || text.parse() == Ok(value) => text.into(),
        value if value.is_subnormal() => bits.to_string(),
        value => format!("{value:?}"),
    };
    Some(format!("l({})", numbers.map(number).collect::<Vec<_>>().join(", ")))
}

/// The lanes of its sources that an instruction can read.
fn lanes(instruction: &Instruction) -> Lanes {
    use Opcode::{Deq, Dge, Dlt, Dne, Dp2, Dp3, Dp4, Dtof, Dtoi, Dtou, Msad};
    let operands = instruction.operands();
    let is_memory = |operand: &Operand| {
        matches!(operand.reg_type, RegisterType::Resource | RegisterType::Uav | RegisterType::ThreadGroupSharedMemory)
    };
    let add_mask = |lanes, operand: &Operand| match operand.components {
        ComponentSelect::Mask(mask) => lanes | mask,
        _ => lanes,
    };
    let written = operands.iter().fold(0, add_mask);
    match instruction.opcode {
        Dp2 => 0b11,
        Dp3 => 0b111,
        Dp4 | Msad | Deq | Dge | Dlt | Dne | Dtof | Dtoi | Dtou => ALL_LANES,
        _ if written == 0 || operands.iter().any(is_memory) => ALL_LANES,
        _ => written,
    }
}
