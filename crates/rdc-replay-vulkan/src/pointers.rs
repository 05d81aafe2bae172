//! Rewrites a shader so that it looks up each device address just before it uses it.
//!
//! Pointers lie in data that nothing describes, so no search of the data could find exactly them. This way they keep
//! their captured values everywhere, and only the access moves.

use std::collections::{HashMap, HashSet};

use super::{
    fault::{Result, check},
    spirv::{self, emit, op},
};

const INT64: u32 = 11;
const PHYSICAL_STORAGE_BUFFER: u32 = 5349;
const ALIGNED: u32 = 2;
/// SPIR-V's own limit.
const MOST_IDS: u32 = 1 << 22;

/// Rows in device memory, sorted, each of a captured address, a size and a live address.
#[derive(Clone, Copy)]
pub struct Table {
    pub address: u64,
    /// A power of two.
    pub rows: u64,
    /// Where an access goes that no row has.
    pub stray: u64,
}

pub const ROW_BYTES: u64 = 24;

/// The places of an instruction's pointers among its words, and whether it writes through one.
fn accesses(instruction: &[u32]) -> (&'static [usize], bool) {
    match spirv::opcode(instruction) {
        op::LOAD | op::ATOMIC_LOAD | op::COOPERATIVE_MATRIX_LOAD => (&[3], false),
        op::STORE | op::ATOMIC_STORE | op::COOPERATIVE_MATRIX_STORE => (&[1], true),
        op::COPY_MEMORY => (&[1, 2], true),
        op::ATOMIC_EXCHANGE..=op::ATOMIC_XOR | op::ATOMIC_F_MIN | op::ATOMIC_F_MAX | op::ATOMIC_F_ADD => (&[3], true),
        _ => (&[], false),
    }
}

/// The type of each value that is a device address.
fn pointers(instructions: &[&[u32]]) -> HashMap<u32, u32> {
    let (mut types, mut values) = (HashSet::new(), HashMap::new());
    for instruction in instructions {
        match (spirv::opcode(instruction), &instruction[1..]) {
            (op::TYPE_POINTER, &[id, PHYSICAL_STORAGE_BUFFER, _]) => _ = types.insert(id),
            // Names and decorations come before the types, so a type in this place is that of a result.
            (_, &[kind, id, ..]) if types.contains(&kind) => _ = values.insert(id, kind),
            _ => {}
        }
    }
    values
}

pub fn writes(words: &[u32]) -> Result<bool> {
    let instructions = spirv::instructions(words)?;
    let pointers = pointers(&instructions);
    Ok(instructions.iter().any(|instruction| {
        let (places, writes) = accesses(instruction);
        writes && instruction.get(places[0]).is_some_and(|id| pointers.contains_key(id))
    }))
}

struct Writer<'a> {
    /// What the module has before its first function.
    declared: &'a [&'a [u32]],
    declarations: Vec<u32>,
    functions: Vec<u32>,
    next_id: u32,
}

impl Writer<'_> {
    fn id(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id - 1
    }

    /// Most types must not be declared twice.
    fn kind(&mut self, opcode: u16, operands: &[u32]) -> u32 {
        let known =
            self.declared.iter().find(|known| spirv::opcode(known) == opcode && known.get(2..) == Some(operands));
        known.map(|known| known[1]).unwrap_or_else(|| {
            let id = self.id();
            emit(&mut self.declarations, opcode, &[&[id], operands].concat());
            id
        })
    }

    fn constant(&mut self, long: u32, value: u64) -> u32 {
        let id = self.id();
        emit(&mut self.declarations, op::CONSTANT, &[long, id, value as u32, (value >> 32) as u32]);
        id
    }

    fn value(&mut self, opcode: u16, kind: u32, operands: &[u32]) -> u32 {
        let id = self.id();
        emit(&mut self.functions, opcode, &[&[kind, id], operands].concat());
        id
    }

    /// Adds a function from a captured address to a live one: a binary search, with no branches.
    fn look_up(&mut self, long: u32, table: Table) -> u32 {
        let (truth, signature) = (self.kind(op::TYPE_BOOL, &[]), self.kind(op::TYPE_FUNCTION, &[long, long]));
        let pointer = self.kind(op::TYPE_POINTER, &[PHYSICAL_STORAGE_BUFFER, long]);
        let function = self.value(op::FUNCTION, long, &[0, signature]);
        let (address, label) = (self.value(op::FUNCTION_PARAMETER, long, &[]), self.id());
        emit(&mut self.functions, op::LABEL, &[label]);
        let load = |own: &mut Self, row: u32, bytes: u64| {
            let bytes = own.constant(long, bytes);
            let place = own.value(op::I_ADD, long, &[row, bytes]);
            let from = own.value(op::CONVERT_U_TO_PTR, pointer, &[place]);
            (place, own.value(op::LOAD, long, &[from, ALIGNED, 8]))
        };
        let mut row = self.constant(long, table.address);
        for bit in (0..table.rows.ilog2()).rev() {
            let (later, start) = load(self, row, ROW_BYTES << bit);
            let is_before = self.value(op::U_LESS_THAN, truth, &[address, start]);
            row = self.value(op::SELECT, long, &[is_before, row, later]);
        }
        let [start, size, live] = [0, 8, 16].map(|bytes| load(self, row, bytes).1);
        let offset = self.value(op::I_SUB, long, &[address, start]);
        let is_inside = self.value(op::U_LESS_THAN, truth, &[offset, size]);
        let (moved, stray) = (self.value(op::I_ADD, long, &[live, offset]), self.constant(long, table.stray));
        let result = self.value(op::SELECT, long, &[is_inside, moved, stray]);
        emit(&mut self.functions, op::RETURN_VALUE, &[result]);
        emit(&mut self.functions, op::FUNCTION_END, &[]);
        function
    }
}

pub fn translate(words: &[u32], table: Table) -> Result<Vec<u32>> {
    let instructions = spirv::instructions(words)?;
    check!(words[3] <= MOST_IDS, "a shader's SPIR-V is damaged");
    let first_function = instructions.iter().position(|instruction| spirv::opcode(instruction) == op::FUNCTION);
    let (declared, code) = instructions.split_at(first_function.unwrap_or(instructions.len()));
    let mut writer = Writer { declared, declarations: Vec::new(), functions: Vec::new(), next_id: words[3] };
    let (long, pointers) = (writer.kind(op::TYPE_INT, &[64, 0]), pointers(&instructions));
    let look_up = writer.look_up(long, table);
    for &original in code {
        let mut instruction = original.to_vec();
        for &place in accesses(original).0 {
            let Some(&kind) = original.get(place).and_then(|id| pointers.get(id)) else { continue };
            let captured = writer.value(op::CONVERT_PTR_TO_U, long, &[original[place]]);
            let live = writer.value(op::FUNCTION_CALL, long, &[look_up, captured]);
            instruction[place] = writer.value(op::CONVERT_U_TO_PTR, kind, &[live]);
        }
        writer.functions.extend(instruction);
    }
    let mut header = words[..spirv::HEADER].to_vec();
    header[3] = writer.next_id;
    emit(&mut header, op::CAPABILITY, &[INT64]);
    Ok([header, declared.concat(), writer.declarations, writer.functions].concat())
}
