//! Instructions, with the names of DXIL's operations and the lines of the source as comments.

use super::{Error, Printer, unreadable};
use crate::d3d::{
    bitcode::{Cast, Instruction, Operation, Operator, Type, TypeId, ValueId},
    dxil::operations::Opcode,
};

const FLOAT_PREDICATES: [&str; 16] =
    ["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true"];

/// What comes before the operands.
pub fn mnemonic(operation: &Operation) -> String {
    let lower = |name: &dyn std::fmt::Debug| format!("{name:?}").to_lowercase();
    match *operation {
        Operation::Binary { operator, flags } => lower(&operator) + &operator_flags(operator, flags),
        Operation::CompareFloats { predicate, flags } => {
            format!("fcmp{} {}", operator_flags(Operator::FSub, flags), FLOAT_PREDICATES[usize::from(predicate)])
        }
        Operation::CompareIntegers(predicate) => format!("icmp {}", lower(&predicate)),
        Operation::Cast(Cast::AddrSpace) => "addrspacecast".into(),
        Operation::Cast(cast) => lower(&cast),
        Operation::ExtractValue(_) => "extractvalue".into(),
        Operation::InsertValue(_) => "insertvalue".into(),
        Operation::ElementPointer { is_in_bounds: true } => "getelementptr inbounds".into(),
        Operation::ElementPointer { .. } => "getelementptr".into(),
        Operation::Alloca { .. } => "alloca".into(),
        Operation::Load { .. } => "load".into(),
        Operation::Store { .. } => "store".into(),
        Operation::Atomic(modification) => format!("atomicrmw {}", lower(&modification)),
        Operation::CompareExchange => "cmpxchg".into(),
        Operation::Return => "ret".into(),
        Operation::Branch => "br".into(),
        _ => lower(operation),
    }
}

fn operator_flags(operator: Operator, flags: u64) -> String {
    use Operator::*;
    let names: &[&str] = match operator {
        FAdd | FSub | FMul | FDiv | FRem if flags & 1 == 1 => &[" fast"],
        FAdd | FSub | FMul | FDiv | FRem => &["", " nnan", " ninf", " nsz", " arcp"],
        Add | Sub | Mul | Shl => &[" nuw", " nsw"],
        _ => &[" exact"],
    };
    names.iter().zip(0..).filter(|&(_, bit)| flags >> bit & 1 == 1).map(|(name, _)| *name).collect()
}

impl Printer<'_> {
    pub fn instruction(&mut self, instruction: &Instruction) -> Result<(), Error> {
        self.put("  ")?;
        if let Some(result) = instruction.result {
            self.value(result)?;
            self.put(" = ")?;
        }
        self.put(&mnemonic(&instruction.operation))?;
        self.put(if matches!(instruction.operation, Operation::Unreachable | Operation::Fence) { "" } else { " " })?;
        self.operands(instruction, instruction.result.map(|id| self.type_of(id)).transpose()?)?;
        for attachment in &instruction.attachments {
            let kind = self.module.attachment_kinds.get(&attachment.kind).map_or("unknown", String::as_str);
            self.put(&format!(", !{} ", kind.escape_debug()))?;
            self.node(Some(attachment.metadata))?;
        }
        if let Some(location) = instruction.location {
            self.put(&format!(" ; line:{} col:{}", location.line, location.column))?;
        }
        if let Some(opcode) = Opcode::of(self.scope, instruction) {
            self.put(&format!("  ; {}", opcode.signature()))?;
        }
        self.line("")
    }

    /// `result` is the type of the instruction's.
    pub fn operands(&mut self, instruction: &Instruction, result: Option<TypeId>) -> Result<(), Error> {
        let types = &self.module.types;
        let operands = &instruction.operands[..];
        match (&instruction.operation, operands, result) {
            (
                Operation::Binary { .. } | Operation::CompareFloats { .. } | Operation::CompareIntegers(_),
                &[x, y],
                _,
            ) => {
                self.typed_value(x)?;
                self.put(", ")?;
                self.value(y)
            }
            (Operation::Cast(_), _, Some(to)) => {
                self.typed_values(operands)?;
                self.put(" to ")?;
                self.type_name(to)
            }
            (Operation::ExtractValue(path) | Operation::InsertValue(path), ..) => {
                self.typed_values(operands)?;
                path.iter().try_for_each(|place| self.put(&format!(", {place}")))
            }
            (&Operation::Alloca { alignment }, &[count], Some(pointer)) => {
                self.type_name(types.pointee(pointer).map_err(unreadable)?)?;
                if self.scope.constant(count) != Some(1) {
                    self.put(", ")?;
                    self.typed_value(count)?;
                }
                self.alignment(alignment)
            }
            (Operation::ElementPointer { .. } | Operation::Load { .. }, &[pointer, ..], _) => {
                self.type_name(types.pointee(self.type_of(pointer)?).map_err(unreadable)?)?;
                self.put(", ")?;
                self.typed_values(operands)?;
                self.alignment(if let Operation::Load { alignment } = instruction.operation { alignment } else { 0 })
            }
            (&Operation::Store { alignment }, ..) => {
                self.typed_values(operands)?;
                self.alignment(alignment)
            }
            (Operation::Call, &[callee, ref arguments @ ..], _) => self.call(callee, arguments),
            (Operation::Phi, _, Some(of)) => self.phi(instruction, of),
            (Operation::Return, [], _) => self.put("void"),
            (Operation::Branch, ..) => {
                self.typed_values(operands)?;
                self.put(if operands.is_empty() { "" } else { ", " })?;
                self.list(instruction.blocks.len(), &|it, place| it.label("label ", instruction.blocks[place]))
            }
            (Operation::Switch, ..) => self.switch(instruction),
            _ => self.typed_values(operands),
        }
    }

    fn label(&mut self, before: &str, block: usize) -> Result<(), Error> {
        let label = self.labels.get(block).ok_or_else(|| unreadable("it jumps to a block that it lacks"))?;
        self.put(&format!("{before}%{label}"))
    }

    fn call(&mut self, callee: ValueId, arguments: &[ValueId]) -> Result<(), Error> {
        let types = &self.module.types;
        let signature = types.pointee(self.type_of(callee)?).map_err(unreadable)?;
        let Type::Function { result, ref parameters } = types[signature] else {
            return Err(unreadable("it calls what is no function"));
        };
        self.type_name(result)?;
        self.put(" ")?;
        self.value(callee)?;
        self.put("(")?;
        self.list(arguments.len().min(parameters.len()), &|it, place| {
            if types[parameters[place]] != Type::Metadata {
                return it.typed_value(arguments[place]);
            }
            it.put("metadata ")?;
            it.node(Some(arguments[place]))
        })?;
        self.put(")")
    }

    fn phi(&mut self, instruction: &Instruction, of: TypeId) -> Result<(), Error> {
        self.type_name(of)?;
        self.put(" ")?;
        self.list(instruction.blocks.len(), &|it, place| {
            it.put("[ ")?;
            it.value(instruction.operands[place])?;
            it.label(", ", instruction.blocks[place])?;
            it.put(" ]")
        })
    }

    /// The selector goes with the default, as each case does with its block.
    fn switch(&mut self, instruction: &Instruction) -> Result<(), Error> {
        for (place, (&value, &block)) in instruction.operands.iter().zip(&instruction.blocks).enumerate() {
            self.put(if place == 0 { "" } else { "    " })?;
            self.typed_value(value)?;
            self.label(", label ", block)?;
            self.line(if place == 0 { " [" } else { "" })?;
        }
        self.put("  ]")
    }
}
