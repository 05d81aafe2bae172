use ::spirv::ExecutionModel;

use super::*;
use crate::spirv::testing::{Assembler, UNKNOWN_ENUMERANT, string};

const MAIN: Id = 1;
const SAMPLER_TYPE: Id = 2;
const POINTER_TYPE: Id = 3;
const SAMPLER: Id = 4;
const INPUT: Id = 5;
const STRANGER: Id = 6;

/// A shader with an opcode, a decoration, a built-in and a storage class from a later version of SPIR-V.
fn newer_module() -> Vec<u8> {
    let entry_point = [&[ExecutionModel::Fragment as u32, MAIN], &string("main")[..], &[INPUT]].concat();
    Assembler::new(7)
        .op(Op::EntryPoint, &entry_point)
        .unknown_op(&[1, 2, 3])
        .op(Op::Decorate, &[SAMPLER, UNKNOWN_ENUMERANT, 9])
        .op(Op::Decorate, &[SAMPLER, Decoration::Binding as u32, 3])
        .op(Op::Decorate, &[INPUT, Decoration::BuiltIn as u32, UNKNOWN_ENUMERANT])
        .op(Op::TypeSampler, &[SAMPLER_TYPE])
        .op(Op::TypePointer, &[POINTER_TYPE, StorageClass::UniformConstant as u32, SAMPLER_TYPE])
        .op(Op::Variable, &[POINTER_TYPE, STRANGER, UNKNOWN_ENUMERANT])
        .op(Op::Variable, &[POINTER_TYPE, INPUT, StorageClass::Input as u32])
        .op(Op::Variable, &[POINTER_TYPE, SAMPLER, StorageClass::UniformConstant as u32])
        .op(Op::Function, &[0, MAIN])
        .unknown_op(&[SAMPLER])
        .bytes()
}

#[test]
fn what_is_newer_than_the_spirv_crate_costs_nothing_else() {
    let reflection = reflect(&newer_module(), &Entry::default());
    let [sampler] = &reflection.resources[..] else { panic!("{reflection:?}") };
    assert_eq!(sampler.kind, Kind::Sampler);
    assert_eq!(sampler.binding, Some(3));
    assert!(sampler.is_used);
    assert_eq!(reflection.inputs[0].name, format!("built-in {UNKNOWN_ENUMERANT}"));
    assert_eq!(reflection.notes, [""; 0]);
}

#[test]
fn a_damaged_module_is_read_up_to_the_damage() {
    let code = newer_module();
    let reflection = reflect(&code[..code.len() - 4], &Entry::default());
    assert_eq!(reflection.resources[0].binding, Some(3));
    assert_eq!(reflection.notes, ["The module is damaged, and was read only up to the damage."]);
}

#[test]
fn a_literal_is_no_use_of_the_variable_with_that_id() {
    let entry_point = [&[ExecutionModel::Fragment as u32, MAIN], &string("main")[..]].concat();
    let code = Assembler::new(9)
        .op(Op::EntryPoint, &entry_point)
        .op(Op::TypeSampler, &[SAMPLER_TYPE])
        .op(Op::TypePointer, &[POINTER_TYPE, StorageClass::UniformConstant as u32, SAMPLER_TYPE])
        .op(Op::Variable, &[POINTER_TYPE, SAMPLER, StorageClass::UniformConstant as u32])
        .op(Op::Function, &[0, MAIN])
        // The memory operand, and then an alignment that equals the sampler's ID.
        .op(Op::Load, &[7, 8, STRANGER, 2, SAMPLER])
        .bytes();
    assert!(!reflect(&code, &Entry::default()).resources[0].is_used);
}
