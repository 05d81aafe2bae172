use std::collections::HashMap;

use super::*;
use crate::spirv::{
    binary::Id,
    testing::{Assembler, bytes},
};

const UINT64: Id = 1;
const ADDRESS_TYPE: Id = 2;
const LOCAL_TYPE: Id = 3;
const MAIN: Id = 4;
const ADDRESS: Id = 5;
const LOCAL: Id = 6;
const LOADED: Id = 7;
const ID_BOUND: Id = 8;

const TABLE: Table = Table { address: 0x7_0000_1000, rows: 4, stray: 0x7_0000_0000 };

/// The start of a function that has a device address, from an instruction that we do not know, and a local variable.
fn function(id_bound: Id) -> Assembler {
    Assembler::new(id_bound)
        .op(Op::TypeInt, &[UINT64, 64, 0])
        .op(Op::TypePointer, &[ADDRESS_TYPE, StorageClass::PhysicalStorageBuffer as u32, UINT64])
        .op(Op::TypePointer, &[LOCAL_TYPE, StorageClass::Function as u32, UINT64])
        .op(Op::Function, &[UINT64, MAIN])
        .unknown_op(&[ADDRESS_TYPE, ADDRESS])
        .op(Op::Variable, &[LOCAL_TYPE, LOCAL])
}

fn translated(code: &[u8]) -> Vec<u8> {
    bytes(&translate(Module::parse(code).unwrap(), TABLE).unwrap())
}

/// Runs the module's first function, which is the lookup, with `rows` in memory at [`TABLE`].
fn look_up(module: Module, rows: &[[u64; 3]], address: u64) -> u64 {
    let mut values = HashMap::<Id, u64>::new();
    for instruction in module.instructions() {
        let value = |index| values[&instruction.operand(index)];
        let result = match instruction.op().unwrap() {
            Op::Constant => u64::from(instruction.operand(3)) << 32 | u64::from(instruction.operand(2)),
            Op::FunctionParameter => address,
            Op::IAdd => value(2).wrapping_add(value(3)),
            Op::ISub => value(2).wrapping_sub(value(3)),
            Op::ULessThan => (value(2) < value(3)).into(),
            Op::Select if value(2) != 0 => value(3),
            Op::Select => value(4),
            Op::ConvertUToPtr => value(2),
            Op::Load => rows.as_flattened()[(value(2) - TABLE.address) as usize / 8],
            Op::ReturnValue => return value(0),
            _ => continue,
        };
        values.insert(instruction.operand(1), result);
    }
    panic!("the lookup does not return");
}

#[test]
fn only_a_write_through_an_address_counts() {
    let is_write = |op, operands: &[u32]| writes(Module::parse(&function(ID_BOUND).op(op, operands).bytes()).unwrap());
    assert!(is_write(Op::Store, &[ADDRESS, LOADED]));
    assert!(is_write(Op::AtomicIAdd, &[UINT64, LOADED, ADDRESS]));
    assert!(is_write(Op::CopyMemory, &[ADDRESS, LOCAL]));
    assert!(!is_write(Op::CopyMemory, &[LOCAL, ADDRESS]));
    assert!(!is_write(Op::Store, &[LOCAL, ADDRESS]));
    assert!(!is_write(Op::Load, &[UINT64, LOADED, ADDRESS]));
    assert!(!is_write(Op::Store, &[]));
}

#[test]
fn an_access_goes_through_the_lookup_and_the_rest_is_kept() {
    let code = function(ID_BOUND).op(Op::Load, &[UINT64, LOADED, ADDRESS]).op(Op::Store, &[LOCAL, LOADED]).bytes();
    let code = translated(&code);
    let module = Module::parse(&code).unwrap();
    let all: Vec<_> = module.instructions().collect();
    let operands = |instruction: Instruction| instruction.operands_from(0).collect::<Vec<_>>();

    let [.., unknown, _variable, captured, call, live, load, store] = all[..] else { panic!() };
    let lookup = all.iter().find(|instruction| instruction.is(Op::Function)).unwrap();
    assert_eq!(unknown.op(), None);
    assert_eq!(operands(unknown), [ADDRESS_TYPE, ADDRESS]);
    assert_eq!(captured.operand(2), ADDRESS);
    assert_eq!(operands(call)[2..], [lookup.operand(1), captured.operand(1)]);
    assert_eq!(operands(live), [ADDRESS_TYPE, module.header.id_bound - 1, call.operand(1)]);
    assert_eq!(operands(load), [UINT64, LOADED, live.operand(1)]);
    assert_eq!(operands(store), [LOCAL, LOADED]);

    assert_eq!(module.capabilities().collect::<Vec<_>>(), [Capability::Int64]);
    assert_eq!(all.iter().filter(|instruction| instruction.is(Op::TypeInt)).count(), 1);
}

#[test]
fn the_lookup_finds_each_row_and_sends_the_rest_astray() {
    let code = translated(&function(ID_BOUND).bytes());
    let module = Module::parse(&code).unwrap();
    let rows = [[0x100, 16, 0x9000], [0x200, 32, 0x8000], [0x300, 8, 0x7000], [0xe0_0000_0000, 64, 0x6000]];
    for [start, size, live] in rows {
        assert_eq!(look_up(module, &rows, start), live);
        assert_eq!(look_up(module, &rows, start + size - 1), live + size - 1);
        assert_eq!(look_up(module, &rows, start + size), TABLE.stray);
        assert_eq!(look_up(module, &rows, start - 1), TABLE.stray);
    }
}

#[test]
fn a_chain_that_starts_from_itself_ends() {
    const LINK: Id = ID_BOUND;
    let code = function(LINK + 1).op(Op::CopyObject, &[ADDRESS_TYPE, LINK, LINK]).op(Op::Load, &[UINT64, LOADED, LINK]);
    let code = translated(&code.bytes());
    assert!(Module::parse(&code).unwrap().instructions().last().unwrap().is(Op::Load));
}

#[test]
fn a_bound_that_would_overflow_is_refused() {
    let code = function(u32::MAX).bytes();
    assert_eq!(translate(Module::parse(&code).unwrap(), TABLE), Err(Error::TooManyIds { bound: u32::MAX }));
}
