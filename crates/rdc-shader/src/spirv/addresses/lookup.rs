//! Writes the function that turns a captured address into a live one. In GLSL it would be:
//!
//! ```text
//! Row row = table;
//! for (step = rows / 2; step > 0; step /= 2)    // unrolled
//!     row = address < row[step].start ? row : row + step;
//! offset = address - row.start;
//! return offset < row.size ? row.live + offset : stray;
//! ```

use ::spirv::{FunctionControl, MemoryAccess, Op, StorageClass};

use super::{ROW_BYTES, Table, writer::Writer};
use crate::spirv::binary::Id;

/// The offsets of the fields of a row.
const START: u64 = 0;
const SIZE: u64 = 8;
const LIVE: u64 = 16;

const FIELD_ALIGNMENT: u32 = 8;

/// Gives the function's ID.
pub fn write_function(writer: &mut Writer, table: Table) -> Id {
    let uint64 = writer.uint64;
    let boolean = writer.declare_type(Op::TypeBool, &[]);
    let signature = writer.declare_type(Op::TypeFunction, &[uint64, uint64]);
    let pointer_type = writer.declare_type(Op::TypePointer, &[StorageClass::PhysicalStorageBuffer as u32, uint64]);

    let function = writer.value(Op::Function, uint64, &[FunctionControl::NONE.bits(), signature]);
    let address = writer.value(Op::FunctionParameter, uint64, &[]);
    let label = writer.new_id();
    writer.statement(Op::Label, &[label]);

    let mut row = writer.constant(table.address);
    let search_steps = table.rows.checked_ilog2().unwrap_or(0);
    for step in (0..search_steps).rev() {
        let later_row = add(writer, row, ROW_BYTES << step);
        let later_start = load(writer, pointer_type, later_row);
        let is_before = writer.value(Op::ULessThan, boolean, &[address, later_start]);
        row = writer.value(Op::Select, uint64, &[is_before, row, later_row]);
    }

    let [start, size, live] = [START, SIZE, LIVE].map(|offset| {
        let field = add(writer, row, offset);
        load(writer, pointer_type, field)
    });
    let offset = writer.value(Op::ISub, uint64, &[address, start]);
    let is_inside = writer.value(Op::ULessThan, boolean, &[offset, size]);
    let translated = writer.value(Op::IAdd, uint64, &[live, offset]);
    let stray = writer.constant(table.stray);
    let result = writer.value(Op::Select, uint64, &[is_inside, translated, stray]);
    writer.statement(Op::ReturnValue, &[result]);
    writer.statement(Op::FunctionEnd, &[]);
    function
}

fn add(writer: &mut Writer, address: Id, bytes: u64) -> Id {
    let bytes = writer.constant(bytes);
    writer.value(Op::IAdd, writer.uint64, &[address, bytes])
}

fn load(writer: &mut Writer, pointer_type: Id, address: Id) -> Id {
    let pointer = writer.value(Op::ConvertUToPtr, pointer_type, &[address]);
    writer.value(Op::Load, writer.uint64, &[pointer, MemoryAccess::ALIGNED.bits(), FIELD_ALIGNMENT])
}
