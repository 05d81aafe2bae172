//! Blocks of constants.

use super::{
    Cast, Definition, Instruction, Operation, Operator, Type, TypeId, Types, Value, damaged, index, signed,
    stream::{Record, Stream},
};
use crate::ir::Result;

mod code {
    pub const SET_TYPE: u64 = 1;
    pub const NULL: u64 = 2;
    pub const UNDEFINED: u64 = 3;
    pub const INTEGER: u64 = 4;
    pub const FLOAT: u64 = 6;
    pub const AGGREGATE: u64 = 7;
    pub const STRING: u64 = 8;
    pub const C_STRING: u64 = 9;
    pub const BINARY: u64 = 10;
    pub const CAST: u64 = 11;
    pub const ELEMENT_POINTER: u64 = 12;
    pub const ELEMENT_POINTER_IN_BOUNDS: u64 = 20;
    pub const DATA: u64 = 22;
}

pub fn read(stream: &mut Stream, types: &mut Types, values: &mut Vec<Value>) -> Result<()> {
    let mut of = types.intern(Type::Integer { bits: 32 })?;
    while let Some(record) = stream.record()? {
        if record.code == code::SET_TYPE {
            let [id] = record.first();
            of = types.id(id)?;
        } else {
            values.push(Value::new(of, definition(record, types, of)?));
        }
    }
    Ok(())
}

fn definition(record: Record, types: &Types, of: TypeId) -> Result<Definition> {
    let [first, second, third] = record.first();
    let expression = |operation, operands| Definition::Expression(Box::new(Instruction::new(operation, operands)));
    Ok(match record.code {
        code::NULL => Definition::Zero,
        code::UNDEFINED => Definition::Undefined,
        code::INTEGER => Definition::Number(signed(first).cast_unsigned()),
        code::FLOAT => Definition::Number(first),
        code::AGGREGATE => Definition::Aggregate(record.fields.into_iter().map(index).collect()),
        code::DATA | code::STRING => Definition::Numbers(record.fields),
        code::C_STRING => Definition::Numbers([record.fields, vec![0]].concat()),
        code::BINARY => {
            let operator = Operator::read(first, matches!(types[types.innermost(of)], Type::Float { .. }))?;
            expression(Operation::Binary { operator, flags: 0 }, vec![index(second), index(third)])
        }
        code::CAST => expression(Operation::Cast(Cast::read(first)?), vec![index(third)]),
        code::ELEMENT_POINTER | code::ELEMENT_POINTER_IN_BOUNDS => {
            // Each operand follows its type. An odd field before them all is the type that is pointed to.
            let operands = record.after(record.fields.len() % 2 + 1).iter().step_by(2);
            let is_in_bounds = record.code == code::ELEMENT_POINTER_IN_BOUNDS;
            expression(Operation::ElementPointer { is_in_bounds }, operands.copied().map(index).collect())
        }
        _ => return Err(damaged("it has a constant of a kind that DXIL does not")),
    })
}
