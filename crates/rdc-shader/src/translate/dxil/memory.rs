//! Local arrays, global variables and `groupshared` memory. A pointer is one of those, and the index of a word in it.

use super::{Translator, invalid, operand::Operand, unsupported};
use crate::{
    Scalar,
    d3d::bitcode::{Definition, Instruction, Modification, Operation, Type, TypeId, ValueId},
    ir::{
        Array, ArrayDeclaration, Atomic, AtomicOperation, Binary, Builder, Error, Expression, Memory, Result, Value,
        library::{Function, Number},
    },
    limits,
};

const SHARED_SPACE: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
pub struct Pointer {
    /// `None` for `groupshared` memory.
    array: Option<Array>,
    pub index: Value,
}

impl Translator<'_> {
    /// Resources have variables too, but those have no contents.
    pub fn declare_globals(&mut self) -> Result<()> {
        for (id, value) in self.module.globals.values.iter().enumerate() {
            let (Definition::Variable(variable), &Type::Pointer { to, space }) =
                (&value.definition, &self.module.types[value.of])
            else {
                continue;
            };
            let pointer = match variable.initialiser {
                _ if space == SHARED_SPACE => self.declare_shared(to)?,
                Some(contents) => self.declare_global(readable(&value.name), contents, variable.is_constant)?,
                None => continue,
            };
            self.globals.insert(id, Operand::Pointer(pointer));
        }
        Ok(())
    }

    fn declare_shared(&mut self, of: TypeId) -> Result<Pointer> {
        let first = self.builder.shader.shared_bytes / 4;
        let end = first.saturating_add(self.sizes[of].words);
        if end as usize > limits::PRIVATE_WORDS {
            return Err(Error::TooLarge { what: "words of groupshared memory", limit: limits::PRIVATE_WORDS });
        }
        self.builder.shader.shared_bytes = 4 * end;
        Ok(Pointer { array: None, index: self.builder.constant(first) })
    }

    fn declare_global(&mut self, name: String, contents: ValueId, is_constant: bool) -> Result<Pointer> {
        let numbers = self.numbers(contents)?;
        let words = self.stored_words(&numbers)?;
        let table: Option<Vec<u32>> = words.iter().map(|&word| self.builder.known(word)).collect();
        let constant = table.filter(|_| is_constant);
        let is_table = constant.is_some();
        let array = self.builder.array(ArrayDeclaration { name, words: words.len() as u32, constant });
        for (value, index) in words.into_iter().zip(0..).filter(|&(value, _)| !is_table && value != Builder::ZERO) {
            let index = self.builder.constant(index);
            self.builder.effect(Expression::SetElement { array, index, value });
        }
        Ok(Pointer { array: Some(array), index: Builder::ZERO })
    }

    /// An instruction on memory that has a result of the type `of`.
    pub fn access(&mut self, instruction: &Instruction, of: TypeId) -> Result<Operand> {
        match (&instruction.operation, &instruction.operands[..]) {
            (Operation::Alloca { .. }, &[count]) => {
                let count = self.frame.scope.constant(count).ok_or_else(|| invalid("an array has no fixed length"))?;
                let words = self.sizes[self.module.types.pointee(of)?].words.saturating_mul(count as u32);
                let result = instruction.result.map(|id| self.frame.scope.value(id)).transpose()?;
                let name = result.map(|value| readable(&value.name)).unwrap_or_default();
                let array = self.builder.array(ArrayDeclaration { name, words, constant: None });
                Ok(Operand::Pointer(Pointer { array: Some(array), index: Builder::ZERO }))
            }
            (Operation::ElementPointer { .. }, &[base, ref places @ ..]) => self.element_pointer(base, places),
            (Operation::Load { .. }, &[pointer]) => self.load(pointer, of).map(Operand::Numbers),
            (&Operation::Atomic(modification), &[pointer, value]) => {
                let mut value = self.operand(value)?.number()?;
                if modification == Modification::Sub {
                    value = self.builder.apply(Function::Negate, &[value])?;
                }
                Ok(Operand::Numbers(vec![self.atomic(pointer, atomic_operation(modification)?, value, value)?]))
            }
            (Operation::CompareExchange, &[pointer, expected, value]) => {
                let expected = self.operand(expected)?.number()?;
                let value = self.operand(value)?.number()?;
                let found = self.atomic(pointer, AtomicOperation::CompareExchange, value, expected)?;
                let mut results = vec![found, self.builder.apply(Function::Equal, &[found, expected])?];
                results.truncate(self.sizes[of].numbers as usize);
                Ok(Operand::Numbers(results))
            }
            _ => Err(invalid("an instruction has the wrong operands")),
        }
    }

    /// Narrow numbers are not packed, so they cannot be read as wider ones, nor those as narrow.
    pub fn cast_pointer(&mut self, pointer: Operand, from: TypeId, to: TypeId) -> Result<Operand> {
        let types = &self.module.types;
        let narrow_bits = |pointer| match types[types.innermost(types.pointee(pointer)?)] {
            Type::Integer { bits } | Type::Float { bits } => Ok::<_, Error>(bits.min(32)),
            _ => Ok(32),
        };
        Ok(if narrow_bits(from)? == narrow_bits(to)? { pointer } else { Operand::Unusable })
    }

    fn pointer(&mut self, id: ValueId) -> Result<Pointer> {
        let Operand::Pointer(pointer) = self.operand(id)? else {
            return Err(unsupported("a pointer that is undefined, or cast to numbers of another size"));
        };
        Ok(pointer)
    }

    fn element_pointer(&mut self, base: ValueId, places: &[ValueId]) -> Result<Operand> {
        let mut pointer = self.pointer(base)?;
        let mut of = self.module.types.pointee(self.type_of(base)?)?;
        for (level, &place) in places.iter().enumerate() {
            let outer = of;
            let known = self.frame.scope.constant(place);
            if level > 0 {
                of = self.module.types.part(outer, known)?;
            }
            let step = match (known, &self.module.types[outer]) {
                (Some(member), Type::Struct { .. }) if level > 0 => {
                    let words = self.size_before(outer, member)?.words;
                    self.builder.constant(words)
                }
                _ => {
                    let count = self.word(place)?;
                    self.builder.binary_with(Binary::Multiply, count, self.sizes[of].words)
                }
            };
            pointer.index = self.builder.binary(Binary::Add, pointer.index, step);
        }
        Ok(Operand::Pointer(pointer))
    }

    fn load(&mut self, pointer: ValueId, of: TypeId) -> Result<Vec<Number>> {
        let pointer = self.pointer(pointer)?;
        let mut next = 0;
        let mut numbers = Vec::new();
        for scalar in self.scalars(of)? {
            let mut bits = Number::new(Scalar::Uint(scalar.size() as u8), Builder::ZERO);
            for place in 0..bits.used_words().len() {
                bits.words[place] = self.load_word(pointer, next);
                next += 1;
            }
            numbers.extend(self.builder.reinterpret(&[bits], scalar)?);
        }
        Ok(numbers)
    }

    fn load_word(&mut self, pointer: Pointer, place: u32) -> Value {
        let index = self.builder.binary_with(Binary::Add, pointer.index, place);
        let Some(array) = pointer.array else {
            let offset = self.builder.binary_with(Binary::Multiply, index, 4);
            return self.builder.value(Expression::Load { memory: Memory::Shared, offset, bytes: 4 });
        };
        let table = self.builder.shader.arrays[array.0 as usize].constant.as_ref();
        match table.zip(self.builder.known(index)).and_then(|(table, index)| table.get(index as usize)) {
            Some(&bits) => self.builder.constant(bits),
            None => self.builder.value(Expression::Element { array, index }),
        }
    }

    pub fn store(&mut self, operands: &[ValueId]) -> Result<()> {
        let &[value, pointer] = operands else { return Err(invalid("a store has the wrong operands")) };
        let pointer = self.pointer(pointer)?;
        if pointer.array.is_some_and(|array| self.builder.shader.arrays[array.0 as usize].constant.is_some()) {
            return Err(invalid("it writes to a constant"));
        }
        let numbers = self.numbers(value)?;
        for (value, place) in self.stored_words(&numbers)?.into_iter().zip(0..) {
            let index = self.builder.binary_with(Binary::Add, pointer.index, place);
            let store = match pointer.array {
                Some(array) => Expression::SetElement { array, index, value },
                None => {
                    let offset = self.builder.binary_with(Binary::Multiply, index, 4);
                    Expression::Store { memory: Memory::Shared, offset, bytes: 4, value }
                }
            };
            self.builder.effect(store);
        }
        Ok(())
    }

    fn stored_words(&mut self, numbers: &[Number]) -> Result<Vec<Value>> {
        let mut words = Vec::new();
        for &number in numbers {
            let bits = self.builder.reinterpret(&[number], Scalar::Uint(number.scalar.size() as u8))?;
            words.extend(bits.iter().flat_map(Number::used_words));
        }
        Ok(words)
    }

    fn atomic(
        &mut self,
        pointer: ValueId,
        operation: AtomicOperation,
        value: Number,
        expected: Number,
    ) -> Result<Number> {
        let Pointer { array: None, index } = self.pointer(pointer)? else {
            return Err(invalid("it has an atomic operation on memory that is not shared"));
        };
        let offset = self.builder.binary_with(Binary::Multiply, index, 4);
        let atomic = atomic(operation, value, expected);
        let words = self.builder.values(Expression::Atomic { memory: Memory::Shared, offset, atomic });
        Ok(earlier_contents(value, words))
    }
}

pub fn atomic(operation: AtomicOperation, value: Number, expected: Number) -> Box<Atomic> {
    Box::new(Atomic { operation, is_wide: value.scalar.size() == 8, value: value.words, expected: expected.words })
}

/// What an atomic operation with `value` gives.
pub fn earlier_contents(value: Number, words: [Value; 2]) -> Number {
    if value.scalar.size() == 8 { Number { words, ..value } } else { Number::new(value.scalar, words[0]) }
}

fn atomic_operation(modification: Modification) -> Result<AtomicOperation> {
    Ok(match modification {
        Modification::Xchg => AtomicOperation::Exchange,
        Modification::Add | Modification::Sub => AtomicOperation::Add,
        Modification::And => AtomicOperation::And,
        Modification::Or => AtomicOperation::Or,
        Modification::Xor => AtomicOperation::Xor,
        Modification::Max => AtomicOperation::SignedMax,
        Modification::Min => AtomicOperation::SignedMin,
        Modification::UMax => AtomicOperation::UnsignedMax,
        Modification::UMin => AtomicOperation::UnsignedMin,
        Modification::Nand => return Err(invalid("DXIL has no atomic nand")),
    })
}

/// The source's part of a name that C++'s rules have mangled, such as `\x01?weights@@3PAMA`.
fn readable(name: &str) -> String {
    name.trim_start_matches(['\x01', '?']).split('@').next().unwrap_or_default().into()
}
