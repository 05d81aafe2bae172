//! Rewrites a shader so that it looks up each device address just before it uses it.
//!
//! Buffers have other addresses in replay than they had in the capture. Pointers lie in data that nothing describes,
//! so no search of the data could find exactly them. Instead they keep their captured values everywhere, and only the
//! access moves.

mod lookup;
#[cfg(test)]
mod tests;
mod writer;

use std::collections::{HashMap, HashSet};

use ::spirv::{Capability, Op, StorageClass};

use self::writer::Writer;
use super::{
    Error, Module,
    binary::{Header, Id, Instruction, emit},
};

/// The specification's limit on a module's bound. It also keeps the new IDs from overflowing.
const MAX_ID_BOUND: u32 = 1 << 22;

/// The size of a row of a [`Table`]: three 64-bit numbers.
pub const ROW_BYTES: u64 = 24;

/// A table in device memory, with a row for each buffer: its captured address, its size and its live address. The rows
/// are sorted by captured address.
#[derive(Clone, Copy, Debug)]
pub struct Table {
    /// The live address of the first row.
    pub address: u64,
    /// The number of rows, which is a power of two.
    pub rows: u64,
    /// The live address that an access goes to if no row covers it.
    pub stray: u64,
}

/// Whether the module writes to memory through a device address.
pub fn writes(module: Module) -> bool {
    let pointer_types = pointer_types(module);
    let mut targets = module.instructions().filter_map(written_pointer);
    targets.any(|pointer| pointer_types.contains_key(&pointer))
}

/// The module, with every access through a device address sent through `table`. The result needs 64-bit integers.
pub fn translate(module: Module, table: Table) -> Result<Vec<u32>, Error> {
    let bound = module.header.id_bound;
    if bound > MAX_ID_BOUND {
        return Err(Error::TooManyIds { bound });
    }
    let pointer_types = pointer_types(module);
    let globals: Vec<_> = module.instructions().take_while(|instruction| !instruction.is(Op::Function)).collect();
    let mut writer = Writer::new(&globals, bound);
    let lookup = lookup::write_function(&mut writer, table);

    for instruction in module.instructions().skip(globals.len()) {
        let mut words: Vec<_> = instruction.words().collect();
        let operands = &mut words[1..];
        for &index in access(instruction).pointer_operands {
            if let Some(pointer) = operands.get_mut(index)
                && let Some(&pointer_type) = pointer_types.get(pointer)
            {
                let captured = writer.value(Op::ConvertPtrToU, writer.uint64, &[*pointer]);
                let live = writer.value(Op::FunctionCall, writer.uint64, &[lookup, captured]);
                *pointer = writer.value(Op::ConvertUToPtr, pointer_type, &[live]);
            }
        }
        writer.functions.extend(words);
    }

    let header = Header { id_bound: writer.id_bound, ..module.header };
    let mut words = header.to_words().to_vec();
    emit(&mut words, Op::Capability, &[Capability::Int64 as u32]);
    words.extend(globals.iter().flat_map(|instruction| instruction.words()));
    words.extend(writer.declarations);
    words.extend(writer.functions);
    Ok(words)
}

/// How an instruction reaches memory.
struct Access {
    /// The indices of the operands that are pointers.
    pointer_operands: &'static [usize],
    /// Whether it writes through the first of them.
    is_write: bool,
}

fn access(instruction: Instruction) -> Access {
    match instruction.op() {
        Some(Op::Load | Op::AtomicLoad | Op::CooperativeMatrixLoadKHR) => {
            Access { pointer_operands: &[2], is_write: false }
        }
        Some(Op::Store | Op::AtomicStore | Op::CooperativeMatrixStoreKHR) => {
            Access { pointer_operands: &[0], is_write: true }
        }
        Some(Op::CopyMemory) => Access { pointer_operands: &[0, 1], is_write: true },
        Some(
            Op::AtomicExchange
            | Op::AtomicCompareExchange
            | Op::AtomicCompareExchangeWeak
            | Op::AtomicIIncrement
            | Op::AtomicIDecrement
            | Op::AtomicIAdd
            | Op::AtomicISub
            | Op::AtomicSMin
            | Op::AtomicUMin
            | Op::AtomicSMax
            | Op::AtomicUMax
            | Op::AtomicAnd
            | Op::AtomicOr
            | Op::AtomicXor
            | Op::AtomicFMinEXT
            | Op::AtomicFMaxEXT
            | Op::AtomicFAddEXT,
        ) => Access { pointer_operands: &[2], is_write: true },
        _ => Access { pointer_operands: &[], is_write: false },
    }
}

fn written_pointer(instruction: Instruction) -> Option<Id> {
    let access = access(instruction);
    let &index = access.pointer_operands.first()?;
    access.is_write.then(|| instruction.operand(index))
}

/// The type of each value that is a device address, by the value's ID.
fn pointer_types(module: Module) -> HashMap<Id, Id> {
    let mut address_types = HashSet::new();
    let mut pointer_types = HashMap::new();
    for instruction in module.instructions().filter(|instruction| instruction.operand_count() >= 2) {
        let first = instruction.operand(0);
        let second = instruction.operand(1);
        if instruction.is(Op::TypePointer) && second == StorageClass::PhysicalStorageBuffer as u32 {
            address_types.insert(first);
        } else if address_types.contains(&first) {
            // Names and decorations come before the types, so a type in the first place is that of a result. This
            // holds for opcodes that we do not know, too.
            pointer_types.insert(second, first);
        }
    }
    pointer_types
}
