//! Makes a device address again, at another place, with the layout of what it points to.
//!
//! A matrix has no layout in its type. Its stride and order are those of the member of a structure that an access chain
//! went through, so a pointer that is cast from a number has lost them. The chain is therefore followed again.

use std::collections::HashMap;

use ::spirv::{Decoration, Op, StorageClass};

use super::writer::Writer;
use crate::spirv::{
    Module,
    accesses::pointer_types,
    binary::{Id, Instruction},
};

/// The most links that are followed back from an access. Compilers make a few, and a damaged module can have a cycle.
const LONGEST_CHAIN: usize = 64;
/// The same, for arrays within arrays.
const DEEPEST_ARRAY: usize = 64;

/// The operands of a link: its result's ID, and the pointer that it starts from.
const RESULT: usize = 1;
const BASE: usize = 2;

/// A module's device addresses.
pub struct Pointers<'a> {
    types: HashMap<Id, Id>,
    /// The instructions that derive one address from another, by their result.
    links: HashMap<Id, Instruction<'a>>,
    /// The declarations of types, by their result.
    declarations: HashMap<Id, Instruction<'a>>,
    /// For each pointer type that has needed one, the type of a pointer to its matrix within a structure.
    wrapped_types: HashMap<Id, Id>,
}

impl<'a> Pointers<'a> {
    pub fn of(module: Module<'a>) -> Self {
        let types = pointer_types(module, &[StorageClass::PhysicalStorageBuffer]);
        let mut links = HashMap::new();
        let mut declarations = HashMap::new();
        for instruction in module.instructions() {
            match instruction.op() {
                Some(
                    Op::AccessChain
                    | Op::InBoundsAccessChain
                    | Op::PtrAccessChain
                    | Op::InBoundsPtrAccessChain
                    | Op::CopyObject,
                ) if types.contains_key(&instruction.operand(BASE)) => {
                    links.insert(instruction.operand(RESULT), instruction);
                }
                Some(
                    Op::TypePointer
                    | Op::TypeArray
                    | Op::TypeRuntimeArray
                    | Op::TypeMatrix
                    | Op::TypeVector
                    | Op::TypeFloat,
                ) => _ = declarations.insert(instruction.operand(0), instruction),
                _ => {}
            }
        }
        Self { types, links, declarations, wrapped_types: HashMap::new() }
    }

    pub fn contains(&self, id: Id) -> bool {
        self.types.contains_key(&id)
    }

    /// Writes the code for a pointer like `pointer`, to wherever the function `lookup` sends its address.
    pub fn write_live(&mut self, writer: &mut Writer, pointer: Id, lookup: Id) -> Id {
        let uint64 = writer.uint64;
        let captured = writer.value(Op::ConvertPtrToU, uint64, &[pointer]);
        let live = writer.value(Op::FunctionCall, uint64, &[lookup, captured]);

        let chain = self.chain_to(pointer);
        let Some(first_link) = chain.first() else { return self.write_cast(writer, self.types[&pointer], live) };
        // The chain's root can lie outside the buffer, so it is moved as far as the pointer was, and not looked up.
        let root = first_link.operand(BASE);
        let distance = writer.value(Op::ISub, uint64, &[live, captured]);
        let captured_root = writer.value(Op::ConvertPtrToU, uint64, &[root]);
        let live_root = writer.value(Op::IAdd, uint64, &[captured_root, distance]);
        let mut base = self.write_cast(writer, self.types[&root], live_root);
        for link in chain {
            let mut words: Vec<_> = link.words().collect();
            let operands = &mut words[1..];
            operands[BASE] = base;
            base = writer.new_id();
            operands[RESULT] = base;
            writer.functions.extend(words);
        }
        base
    }

    /// The links that lead to a pointer, from the first.
    fn chain_to(&self, mut pointer: Id) -> Vec<Instruction<'a>> {
        let mut chain = Vec::new();
        while let Some(&link) = self.links.get(&pointer).filter(|_| chain.len() < LONGEST_CHAIN) {
            chain.push(link);
            pointer = link.operand(BASE);
        }
        chain.reverse();
        chain
    }

    /// Casts a number to a pointer. One to a bare matrix, as DXC writes for `vk::RawBufferLoad`, has no layout at all:
    /// some drivers take its columns to be packed, and others all to be the first. It is given the packed one.
    fn write_cast(&mut self, writer: &mut Writer, pointer_type: Id, address: Id) -> Id {
        let Some(wrapped_type) = self.wrapped_type(writer, pointer_type) else {
            return writer.value(Op::ConvertUToPtr, pointer_type, &[address]);
        };
        let structure = writer.value(Op::ConvertUToPtr, wrapped_type, &[address]);
        let first_member = writer.index(0);
        writer.value(Op::AccessChain, pointer_type, &[structure, first_member])
    }

    fn wrapped_type(&mut self, writer: &mut Writer, pointer_type: Id) -> Option<Id> {
        if let Some(&wrapped_type) = self.wrapped_types.get(&pointer_type) {
            return Some(wrapped_type);
        }
        let pointee = self.declared(pointer_type, Op::TypePointer)?.operand(2);
        let stride = self.column_bytes(pointee)?;
        let structure = writer.declare_new_type(Op::TypeStruct, &[pointee]);
        writer.annotate(Op::Decorate, &[structure, Decoration::Block as u32]);
        writer.annotate(Op::MemberDecorate, &[structure, 0, Decoration::Offset as u32, 0]);
        writer.annotate(Op::MemberDecorate, &[structure, 0, Decoration::ColMajor as u32]);
        writer.annotate(Op::MemberDecorate, &[structure, 0, Decoration::MatrixStride as u32, stride]);
        let class = StorageClass::PhysicalStorageBuffer as u32;
        let wrapped_type = writer.declare_new_type(Op::TypePointer, &[class, structure]);
        self.wrapped_types.insert(pointer_type, wrapped_type);
        Some(wrapped_type)
    }

    /// The size of a column, if the type is a matrix or an array of them.
    fn column_bytes(&self, mut id: Id) -> Option<u32> {
        for _ in 0..DEEPEST_ARRAY {
            let array = self.declared(id, Op::TypeArray).or_else(|| self.declared(id, Op::TypeRuntimeArray));
            let Some(array) = array else { break };
            id = array.operand(1);
        }
        let matrix = self.declared(id, Op::TypeMatrix)?;
        let column = self.declared(matrix.operand(1), Op::TypeVector)?;
        let component_bits = self.declared(column.operand(1), Op::TypeFloat)?.operand(1);
        column.operand(2).checked_mul(component_bits / u8::BITS)
    }

    fn declared(&self, id: Id, op: Op) -> Option<Instruction<'a>> {
        self.declarations.get(&id).copied().filter(|declaration| declaration.is(op))
    }
}
