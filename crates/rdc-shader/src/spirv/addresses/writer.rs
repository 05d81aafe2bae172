//! Writes the types, constants and code that are added to a module.

use ::spirv::Op;

use crate::spirv::binary::{Id, Instruction, emit};

pub struct Writer<'a> {
    /// The module's instructions before its first function.
    globals: &'a [Instruction<'a>],
    /// New decorations.
    pub annotations: Vec<u32>,
    /// New types and constants, which go after `globals`.
    pub declarations: Vec<u32>,
    /// Every function, new and old.
    pub functions: Vec<u32>,
    /// The next free ID.
    pub id_bound: Id,
    /// The type of an unsigned 64-bit integer.
    pub uint64: Id,
    /// That of an unsigned 32-bit one, once it is needed.
    uint32: Option<Id>,
}

impl<'a> Writer<'a> {
    pub fn new(globals: &'a [Instruction<'a>], id_bound: Id) -> Self {
        let mut writer = Self {
            globals,
            annotations: Vec::new(),
            declarations: Vec::new(),
            functions: Vec::new(),
            id_bound,
            uint64: 0,
            uint32: None,
        };
        writer.uint64 = writer.declare_type(Op::TypeInt, &[u64::BITS, 0]);
        writer
    }

    pub fn new_id(&mut self) -> Id {
        let id = self.id_bound;
        self.id_bound += 1;
        id
    }

    /// Most types must not be declared twice, so this gives the module's own if it has one.
    pub fn declare_type(&mut self, op: Op, operands: &[u32]) -> Id {
        let mut candidates = self.globals.iter().filter(|global| global.is(op) && global.operand_count() > 0);
        if let Some(existing) = candidates.find(|global| global.operands_from(1).eq(operands.iter().copied())) {
            return existing.operand(0);
        }
        self.declare_new_type(op, operands)
    }

    pub fn declare_new_type(&mut self, op: Op, operands: &[u32]) -> Id {
        let id = self.new_id();
        emit(&mut self.declarations, op, &[&[id], operands].concat());
        id
    }

    pub fn annotate(&mut self, op: Op, operands: &[u32]) {
        emit(&mut self.annotations, op, operands);
    }

    /// A constant of the type that chooses a member of a structure.
    pub fn index(&mut self, value: u32) -> Id {
        let uint32 = self.uint32.unwrap_or_else(|| self.declare_type(Op::TypeInt, &[u32::BITS, 0]));
        self.uint32 = Some(uint32);
        let id = self.new_id();
        emit(&mut self.declarations, Op::Constant, &[uint32, id, value]);
        id
    }

    pub fn constant(&mut self, value: u64) -> Id {
        let id = self.new_id();
        let low = value as u32;
        let high = (value >> 32) as u32;
        emit(&mut self.declarations, Op::Constant, &[self.uint64, id, low, high]);
        id
    }

    /// Appends an instruction that has a result, and gives the result's ID.
    pub fn value(&mut self, op: Op, result_type: Id, operands: &[u32]) -> Id {
        let id = self.new_id();
        self.statement(op, &[&[result_type, id], operands].concat());
        id
    }

    pub fn statement(&mut self, op: Op, operands: &[u32]) {
        emit(&mut self.functions, op, operands);
    }
}
