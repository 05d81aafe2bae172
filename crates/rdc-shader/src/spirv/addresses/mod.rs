//! Rewrites a shader so that it looks up each device address just before it uses it.
//!
//! Buffers have other addresses in replay than they had in the capture. Pointers lie in data that nothing describes,
//! so no search of the data could find exactly them. Instead they keep their captured values everywhere, and only the
//! access moves.

mod lookup;
mod pointers;
#[cfg(test)]
mod tests;
mod writer;

use ::spirv::{Capability, Op, StorageClass};

use self::{pointers::Pointers, writer::Writer};
use super::{
    Error, Module,
    accesses::{access, writes_to},
    binary::{Header, Instruction, emit},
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
    writes_to(module, &[StorageClass::PhysicalStorageBuffer])
}

/// The module, with every access through a device address sent through `table`. The result needs 64-bit integers.
pub fn translate(module: Module, table: Table) -> Result<Vec<u32>, Error> {
    let bound = module.header.id_bound;
    if bound > MAX_ID_BOUND {
        return Err(Error::TooManyIds { bound });
    }
    let mut pointers = Pointers::of(module);
    let globals: Vec<_> = module.instructions().take_while(|instruction| !instruction.is(Op::Function)).collect();
    let mut writer = Writer::new(&globals, bound);
    let lookup = lookup::write_function(&mut writer, table);

    for instruction in module.instructions().skip(globals.len()) {
        let mut words: Vec<_> = instruction.words().collect();
        let operands = &mut words[1..];
        for &index in access(instruction).pointer_operands {
            if let Some(pointer) = operands.get_mut(index)
                && pointers.contains(*pointer)
            {
                *pointer = pointers.write_live(&mut writer, *pointer, lookup);
            }
        }
        writer.functions.extend(words);
    }

    let header = Header { id_bound: writer.id_bound, ..module.header };
    let mut words = header.to_words().to_vec();
    emit(&mut words, Op::Capability, &[Capability::Int64 as u32]);
    let (preamble, rest) = globals.split_at(globals.iter().position(is_after_debug_names).unwrap_or(globals.len()));
    words.extend(preamble.iter().flat_map(|instruction| instruction.words()));
    words.extend(writer.annotations);
    words.extend(rest.iter().flat_map(|instruction| instruction.words()));
    words.extend(writer.declarations);
    words.extend(writer.functions);
    Ok(words)
}

/// Where decorations can go: before the module's own, or if it has none before its types.
fn is_after_debug_names(instruction: &Instruction) -> bool {
    matches!(
        instruction.op(),
        Some(Op::Decorate | Op::MemberDecorate | Op::TypeVoid | Op::TypeBool | Op::TypeInt | Op::TypeFloat)
    )
}
