//! One record as an instruction. Its operands count back from the number that its result would have.

use std::slice;

use crate::{
    d3d::bitcode::{
        Cast, Definition, Instruction, Modification, Module, Operation, Operator, Predicate, Scope, Table, Type,
        TypeId, Value, ValueId, alignment, damaged, index, signed, stream::Record,
    },
    ir::Result,
};

mod code {
    pub const BINARY: u64 = 2;
    pub const CAST: u64 = 3;
    pub const EXTRACT_ELEMENT: u64 = 6;
    pub const INSERT_ELEMENT: u64 = 7;
    pub const SHUFFLE_VECTOR: u64 = 8;
    pub const RETURN: u64 = 10;
    pub const BRANCH: u64 = 11;
    pub const SWITCH: u64 = 12;
    pub const UNREACHABLE: u64 = 15;
    pub const PHI: u64 = 16;
    pub const ALLOCA: u64 = 19;
    pub const LOAD: u64 = 20;
    pub const EXTRACT_VALUE: u64 = 26;
    pub const INSERT_VALUE: u64 = 27;
    pub const COMPARE: u64 = 28;
    pub const SELECT: u64 = 29;
    pub const CALL: u64 = 34;
    pub const FENCE: u64 = 36;
    pub const OLD_COMPARE_EXCHANGE: u64 = 37;
    pub const ATOMIC: u64 = 38;
    pub const ATOMIC_LOAD: u64 = 41;
    pub const ELEMENT_POINTER: u64 = 43;
    pub const STORE: u64 = 44;
    pub const ATOMIC_STORE: u64 = 45;
    pub const COMPARE_EXCHANGE: u64 = 46;
}

/// Flags that say a record states a type, which older ones left to be worked out.
const CALL_STATES_TYPE: u64 = 1 << 15;
const ALLOCA_STATES_TYPE: u64 = 1 << 6;

struct Decoder<'a> {
    module: &'a mut Module,
    locals: &'a Table,
    fields: slice::Iter<'a, u64>,
    next_value: ValueId,
    operands: Vec<ValueId>,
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
    fn field(&mut self) -> Result<u64> {
        self.fields.next().copied().ok_or_else(|| damaged("an instruction is cut short"))
    }

    fn has_fields(&self) -> bool {
        self.fields.len() > 0
    }

    fn flags(&mut self) -> u64 {
        self.field().unwrap_or(0)
    }

    fn scope(&self) -> Scope<'_> {
        Scope { module: self.module, locals: Some(self.locals) }
    }

    fn stated_type(&mut self) -> Result<TypeId> {
        let field = self.field()?;
        self.module.types.id(field)
    }

    fn operand_at(&mut self, distance: u64) -> ValueId {
        let id = index((self.next_value as u64).wrapping_sub(distance));
        self.operands.push(id);
        id
    }

    fn operand(&mut self) -> Result<ValueId> {
        let distance = self.field()?;
        Ok(self.operand_at(distance))
    }

    /// Gives its type, which follows it if it is not yet defined.
    fn typed_operand(&mut self) -> Result<TypeId> {
        let id = self.operand()?;
        if id < self.next_value { Ok(self.scope().value(id)?.of) } else { self.stated_type() }
    }

    fn block(&mut self) -> Result<()> {
        let field = self.field()?;
        self.blocks.push(index(field));
        Ok(())
    }

    fn gives(&mut self, result: TypeId, operation: Operation) -> Result<Operation> {
        self.result = Some(result);
        Ok(operation)
    }

    /// A vector as long as `model` is, or `element` alone if that is no vector.
    fn shaped_like(&mut self, model: TypeId, element: TypeId) -> Result<TypeId> {
        let Type::Vector { length, .. } = self.module.types[model] else { return Ok(element) };
        self.module.types.intern(Type::Vector { element, length })
    }

    /// This and the methods like it pass on the codes that are not theirs.
    fn arithmetic(&mut self, code: u64) -> Result<Operation> {
        match code {
            code::BINARY => {
                let of = self.typed_operand()?;
                self.operand()?;
                let is_float = matches!(self.module.types[self.module.types.innermost(of)], Type::Float { .. });
                let operation =
                    Operation::Binary { operator: Operator::read(self.field()?, is_float)?, flags: self.flags() };
                self.gives(of, operation)
            }
            code::COMPARE => {
                let of = self.typed_operand()?;
                self.operand()?;
                let operation = match self.field()? {
                    predicate @ ..16 => Operation::CompareFloats { predicate: predicate as u8, flags: self.flags() },
                    predicate => Operation::CompareIntegers(Predicate::read(predicate)?),
                };
                let boolean = self.module.types.intern(Type::Integer { bits: 1 })?;
                let result = self.shaped_like(of, boolean)?;
                self.gives(result, operation)
            }
            code::CAST => {
                self.typed_operand()?;
                let to = self.stated_type()?;
                let cast = Cast::read(self.field()?)?;
                self.gives(to, Operation::Cast(cast))
            }
            code::SELECT => {
                let of = self.typed_operand()?;
                self.operand()?;
                self.typed_operand()?;
                self.operands.rotate_right(1);
                self.gives(of, Operation::Select)
            }
            _ => self.aggregate(code),
        }
    }

    fn aggregate(&mut self, code: u64) -> Result<Operation> {
        match code {
            code::EXTRACT_VALUE => {
                let whole = self.typed_operand()?;
                let path = self.fields.as_slice();
                let part = path.iter().try_fold(whole, |outer, &place| self.module.types.part(outer, Some(place)))?;
                self.gives(part, Operation::ExtractValue(path.into()))
            }
            code::INSERT_VALUE => {
                let whole = self.typed_operand()?;
                self.typed_operand()?;
                self.gives(whole, Operation::InsertValue(self.fields.as_slice().into()))
            }
            code::EXTRACT_ELEMENT => {
                let vector = self.typed_operand()?;
                self.typed_operand()?;
                self.gives(self.module.types.part(vector, None)?, Operation::ExtractElement)
            }
            code::INSERT_ELEMENT | code::SHUFFLE_VECTOR => {
                let vector = self.typed_operand()?;
                self.operand()?;
                let places = self.typed_operand()?;
                if code == code::INSERT_ELEMENT {
                    return self.gives(vector, Operation::InsertElement);
                }
                let result = self.shaped_like(places, self.module.types.part(vector, None)?)?;
                self.gives(result, Operation::ShuffleVector)
            }
            _ => self.memory(code),
        }
    }

    fn memory(&mut self, code: u64) -> Result<Operation> {
        match code {
            code::ALLOCA => {
                let mut of = self.stated_type()?;
                self.stated_type()?;
                let count = self.field()?;
                self.operands.push(index(count));
                let flags = self.field()?;
                if flags & ALLOCA_STATES_TYPE != 0 {
                    of = self.module.types.intern(Type::Pointer { to: of, space: 0 })?;
                }
                self.gives(of, Operation::Alloca { alignment: alignment(flags) })
            }
            code::ELEMENT_POINTER => self.element_pointer(),
            code::LOAD | code::ATOMIC_LOAD => {
                self.typed_operand()?;
                let of = self.stated_type()?;
                let alignment = alignment(self.field()?);
                self.gives(of, Operation::Load { alignment })
            }
            code::STORE | code::ATOMIC_STORE => {
                self.typed_operand()?;
                self.typed_operand()?;
                self.operands.reverse();
                Ok(Operation::Store { alignment: alignment(self.field()?) })
            }
            code::ATOMIC => {
                let pointer = self.typed_operand()?;
                self.operand()?;
                let modification = Modification::read(self.field()?)?;
                self.gives(self.module.types.pointee(pointer)?, Operation::Atomic(modification))
            }
            code::COMPARE_EXCHANGE | code::OLD_COMPARE_EXCHANGE => {
                let pointer = self.typed_operand()?;
                self.operand()?;
                self.operand()?;
                let mut result = self.module.types.pointee(pointer)?;
                // The older form has fewer flags, and does not also say whether it succeeded.
                if self.fields.len() >= 5 {
                    let members = vec![result, self.module.types.intern(Type::Integer { bits: 1 })?];
                    result = self.module.types.intern(Type::Struct { name: None, members })?;
                }
                self.gives(result, Operation::CompareExchange)
            }
            code::FENCE => Ok(Operation::Fence),
            _ => self.flow(code),
        }
    }

    fn element_pointer(&mut self) -> Result<Operation> {
        let is_in_bounds = self.field()? != 0;
        self.stated_type()?;
        let pointer = self.typed_operand()?;
        let Type::Pointer { mut to, space } = self.module.types[pointer] else {
            return Err(damaged("it indexes what is no pointer"));
        };
        while self.has_fields() {
            self.typed_operand()?;
            // The first index steps over the pointer itself.
            if let [_, _, .., last] = self.operands[..] {
                to = self.module.types.part(to, self.scope().constant(last))?;
            }
        }
        let result = self.module.types.intern(Type::Pointer { to, space })?;
        self.gives(result, Operation::ElementPointer { is_in_bounds })
    }

    fn flow(&mut self, code: u64) -> Result<Operation> {
        match code {
            code::PHI => {
                let of = self.stated_type()?;
                while self.has_fields() {
                    let distance = signed(self.field()?);
                    self.operand_at(distance.cast_unsigned());
                    self.block()?;
                }
                self.gives(of, Operation::Phi)
            }
            code::CALL => self.call(),
            code::RETURN => {
                if self.has_fields() {
                    self.typed_operand()?;
                }
                Ok(Operation::Return)
            }
            code::BRANCH => {
                self.block()?;
                if self.has_fields() {
                    self.block()?;
                    self.operand()?;
                }
                Ok(Operation::Branch)
            }
            code::SWITCH => {
                self.stated_type()?;
                self.operand()?;
                self.block()?;
                while let Some(&case) = self.fields.next() {
                    self.operands.push(index(case));
                    self.block()?;
                }
                Ok(Operation::Switch)
            }
            code::UNREACHABLE => Ok(Operation::Unreachable),
            _ => Err(damaged(&format!("DXIL has no instruction {code}"))),
        }
    }

    fn call(&mut self) -> Result<Operation> {
        let _attributes = self.field()?;
        if self.field()? & CALL_STATES_TYPE != 0 {
            self.stated_type()?;
        }
        let callee = self.typed_operand()?;
        let types = &self.module.types;
        let Type::Function { result, ref parameters } = types[types.pointee(callee)?] else {
            return Err(damaged("it calls what is no function"));
        };
        for _ in 0..parameters.len() {
            self.operand()?;
        }
        self.gives(result, Operation::Call)
    }
}
