//! One record as an instruction. Its operands count back from the number that its result would have.

use std::slice;

use crate::{
    d3d::bitcode::{
        Definition, Instruction, Module, Operation, Scope, Table, Type, TypeId, Value, ValueId, damaged, index,
        stream::Record,
    },
    ir::Result,
};

pub struct Decoder<'a> {
    pub module: &'a mut Module,
    locals: &'a Table,
    pub fields: slice::Iter<'a, u64>,
    next_value: ValueId,
    pub operands: Vec<ValueId>,
    blocks: Vec<usize>,
    result: Option<TypeId>,
}

/// Adds the instruction's result to `locals`.
pub fn decode(record: &Record, module: &mut Module, locals: &mut Table) -> Result<Instruction> {
    let next_value = module.globals.values.len() + locals.values.len();
    let fields = record.fields.iter();
    let mut decoder =
        Decoder { module, locals, fields, next_value, operands: Vec::new(), blocks: Vec::new(), result: None };
    let operation = decoder.arithmetic(record.code)?;
    let Decoder { operands, blocks, result, .. } = decoder;
    let result = result.filter(|&of| module.types[of] != Type::Void);
    locals.values.extend(result.map(|of| Value::new(of, Definition::Result)));
    Ok(Instruction { blocks, result: result.map(|_| next_value), ..Instruction::new(operation, operands) })
}

impl Decoder<'_> {
    pub fn field(&mut self) -> Result<u64> {
        self.fields.next().copied().ok_or_else(|| damaged("an instruction is cut short"))
    }

    pub fn has_fields(&self) -> bool {
        self.fields.len() > 0
    }

    pub fn flags(&mut self) -> u64 {
        self.field().unwrap_or(0)
    }

    pub fn scope(&self) -> Scope<'_> {
        Scope { module: self.module, locals: Some(self.locals) }
    }

    pub fn stated_type(&mut self) -> Result<TypeId> {
        let field = self.field()?;
        self.module.types.id(field)
    }

    pub fn operand_at(&mut self, distance: u64) -> ValueId {
        let id = index((self.next_value as u64).wrapping_sub(distance));
        self.operands.push(id);
        id
    }

    pub fn operand(&mut self) -> Result<ValueId> {
        let distance = self.field()?;
        Ok(self.operand_at(distance))
    }

    /// Gives its type, which follows it if it is not yet defined.
    pub fn typed_operand(&mut self) -> Result<TypeId> {
        let id = self.operand()?;
        if id < self.next_value { Ok(self.scope().value(id)?.of) } else { self.stated_type() }
    }

    pub fn block(&mut self) -> Result<()> {
        let field = self.field()?;
        self.blocks.push(index(field));
        Ok(())
    }

    pub fn gives(&mut self, result: TypeId, operation: Operation) -> Result<Operation> {
        self.result = Some(result);
        Ok(operation)
    }

    /// A vector as long as `model` is, or `element` alone if that is no vector.
    pub fn shaped_like(&mut self, model: TypeId, element: TypeId) -> Result<TypeId> {
        let Type::Vector { length, .. } = self.module.types[model] else { return Ok(element) };
        self.module.types.intern(Type::Vector { element, length })
    }
}
