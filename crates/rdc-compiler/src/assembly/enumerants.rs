//! Enumerants and masks, by their names in the specification.

use rspirv::{
    dr::Operand,
    grammar::{LogicalOperand, OperandKind},
    spirv,
};

pub struct Enumerant {
    pub word: u32,
    /// The operands that follow it, as a binding's number follows `Binding`.
    pub parameters: Vec<LogicalOperand>,
}

/// Each kind has one name as a type, as a kind and as an operand.
macro_rules! parse_values {
    ($kind:expr, $name:expr; $($of:ident)*) => {
        match $kind {
            $(OperandKind::$of => $name.parse::<spirv::$of>().ok().map(|value| (value as u32, Operand::$of(value))),)*
            _ => None,
        }
    };
}

macro_rules! parse_flags {
    ($kind:expr, $name:expr; $($of:ident)*) => {
        match $kind {
            $(OperandKind::$of => spirv::$of::all()
                .iter_names()
                .find(|(flag, _)| flag.replace('_', "").eq_ignore_ascii_case($name))
                .map(|(_, flag)| (flag.bits(), Operand::$of(flag))),)*
            _ => None,
        }
    };
}

/// `None` if the kind has nothing by that name. The flags of a mask are joined by `|`.
pub fn parse(kind: OperandKind, text: &str) -> Option<Enumerant> {
    if let Some((word, operand)) = value(kind, text) {
        return Some(Enumerant { word, parameters: operand.additional_operands() });
    }
    let names = text.split('|').filter(|&name| name != "None");
    let mut flags: Vec<_> = names.map(|name| flag(kind, name)).collect::<Option<_>>()?;
    flags.sort_by_key(|&(bits, _)| bits);
    let word = flags.iter().fold(0, |mask, (bits, _)| mask | bits);
    Some(Enumerant { word, parameters: flags.iter().flat_map(|(_, flag)| flag.additional_operands()).collect() })
}

fn value(kind: OperandKind, name: &str) -> Option<(u32, Operand)> {
    // Rust's names cannot begin with a digit, as `2D` does.
    let name = if kind == OperandKind::Dim { format!("Dim{}", name.trim_start_matches("Dim")) } else { name.into() };
    parse_values!(kind, name; SourceLanguage ExecutionModel AddressingModel MemoryModel ExecutionMode StorageClass Dim
        ImageFormat FPRoundingMode FPEncoding LinkageType AccessQualifier FunctionParameterAttribute Decoration BuiltIn
        Scope GroupOperation Capability PackedVectorFormat)
}

fn flag(kind: OperandKind, name: &str) -> Option<(u32, Operand)> {
    parse_flags!(kind, name; ImageOperands FPFastMathMode SelectionControl LoopControl FunctionControl MemorySemantics
        MemoryAccess CooperativeMatrixOperands RawAccessChainOperands)
}
