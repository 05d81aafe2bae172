//! Variables, arrays, shared memory and buffers. Each is an array of words.

use rdc_shader::{
    Kind as ResourceKind,
    ir::{Array, Atomic, AtomicOperation, Binary, Error, Expression, Handle, Memory, Result, Value, Variable},
};
use rspirv::spirv::{MemorySemantics, Op, Scope, StorageClass};

use super::{
    Kind::{self, Uint},
    Word, Writer,
    module::Id,
};
use crate::unsupported;

/// The constituents that one instruction has room for.
const TABLE_WORDS: usize = 65_532;

impl Writer<'_> {
    pub fn variable(&mut self, variable: Variable) -> Id {
        *self.variables.entry(variable).or_insert_with(|| {
            let [of, zero] = [self.module.scalar_type(Uint), self.module.uint(0)];
            self.module.variable(StorageClass::Function, of, Some(zero))
        })
    }

    pub fn element(&mut self, array: Array, index: Value) -> Result<Id> {
        let declaration = &self.shader.arrays[array.0 as usize];
        if declaration.constant.as_ref().is_some_and(|table| table.len() > TABLE_WORDS) {
            return Err(Error::TooLarge { what: "words in a constant array", limit: TABLE_WORDS });
        }
        let word = self.module.scalar_type(Uint);
        let variable = *self.arrays.entry(array).or_insert_with(|| {
            let of = self.module.array_type(word, declaration.words);
            let contents = declaration.constant.as_ref().map(|table| {
                let words: Vec<_> = table.iter().map(|&bits| self.module.uint(bits)).collect();
                self.module.declare_constant(Op::ConstantComposite, of, &words)
            });
            self.module.variable(StorageClass::Function, of, contents)
        });
        let index = self.id(index, Uint);
        Ok(self.module.part(StorageClass::Function, word, variable, &[index]))
    }

    /// A uniform buffer is an array of vectors. With its offset's remainder, a load names its component as a constant.
    pub fn track_remainder(&mut self, result: Value, expression: &Expression) {
        let Expression::Binary(operation, left, right) = *expression else { return };
        let remainder = match (operation, self.remainder(left), self.remainder(right)) {
            (Binary::Add, Some(left), Some(right)) => (left + right) % 16,
            (Binary::Multiply, Some(0), _) | (Binary::Multiply, _, Some(0)) => 0,
            _ => return,
        };
        self.remainders.insert(result, remainder);
    }

    fn remainder(&self, value: Value) -> Option<u32> {
        self.known(value).map(|number| number % 16).or_else(|| self.remainders.get(&value).copied())
    }

    /// The place of the byte at `offset` in an array that begins at `start`, and whose elements have `2^shift` bytes.
    fn index(&mut self, offset: Value, start: u32, shift: u32) -> Id {
        if let Some(offset) = self.known(offset) {
            return self.module.uint(offset.wrapping_sub(start) >> shift);
        }
        let offset = self.id(offset, Uint);
        let offset = if start == 0 { offset } else { self.with_constant(Op::ISub, offset, start) };
        self.with_constant(Op::ShiftRightLogical, offset, shift)
    }

    /// A pointer to the word that holds the byte at `offset`.
    fn address(&mut self, memory: Memory, offset: Value, is_written: bool) -> Result<Id> {
        let word = self.module.scalar_type(Uint);
        let buffer = match memory {
            Memory::Buffer(buffer) => buffer,
            Memory::Shared => {
                let shared = *self.shared.get_or_insert_with(|| {
                    let of = self.module.array_type(word, self.shader.shared_bytes / 4);
                    self.module.variable(StorageClass::Workgroup, of, None)
                });
                let index = self.index(offset, 0, 2);
                return Ok(self.module.part(StorageClass::Workgroup, word, shared, &[index]));
            }
            _ => return unsupported("buffer references"),
        };
        let bound = self.bind(buffer.resource, is_written)?;
        let mut indices = vec![self.module.uint(0)];
        if self.shader.resources[buffer.resource as usize].kind == ResourceKind::Constants {
            indices.extend([self.index(offset, 0, 4), self.component(offset)]);
        } else {
            indices.push(self.index(offset, bound.start, 2));
        }
        Ok(self.descriptor_part(buffer, bound, word, &indices))
    }

    fn component(&mut self, offset: Value) -> Id {
        if let Some(remainder) = self.remainder(offset) {
            return self.module.uint(remainder / 4);
        }
        let word = self.index(offset, 0, 2);
        self.with_constant(Op::BitwiseAnd, word, 3)
    }

    pub fn load(&mut self, memory: Memory, offset: Value, bytes: u8) -> Result<Word> {
        let pointer = self.address(memory, offset, false)?;
        let word = self.module.word(Op::Load, Uint, &[pointer]);
        if bytes == 4 {
            return Ok(word);
        }
        let offset = self.id(offset, Uint);
        let byte = self.with_constant(Op::BitwiseAnd, offset, 3);
        let operands = [word.id, self.with_constant(Op::IMul, byte, 8), self.module.uint(8 * u32::from(bytes))];
        Ok(self.module.word(Op::BitFieldUExtract, Uint, &operands))
    }

    pub fn store(&mut self, memory: Memory, offset: Value, bytes: u8, value: Value) -> Result<()> {
        // In shared memory, each number has a word to itself.
        if bytes != 4 && memory != Memory::Shared {
            return unsupported("stores of 8 or 16 bits");
        }
        let pointer = self.address(memory, offset, true)?;
        self.store_word(pointer, value, Uint);
        Ok(())
    }

    pub fn buffer_size(&mut self, buffer: Handle) -> Result<Word> {
        if self.shader.resources[buffer.resource as usize].kind != ResourceKind::Buffer {
            return unsupported("an array with no length outside a storage buffer");
        }
        let bound = self.bind(buffer.resource, false)?;
        let block = self.descriptor_part(buffer, bound, bound.of, &[]);
        let words = self.module.word(Op::ArrayLength, Uint, &[block, 0]).id;
        Ok(Word { id: self.with_constant(Op::IMul, words, 4), kind: Uint })
    }

    pub fn memory_atomic(&mut self, memory: Memory, offset: Value, atomic: &Atomic) -> Result<Word> {
        let pointer = self.address(memory, offset, true)?;
        self.atomic(pointer, Uint, atomic)
    }

    pub fn atomic(&mut self, pointer: Id, kind: Kind, atomic: &Atomic) -> Result<Word> {
        let op = match atomic.operation {
            _ if atomic.is_wide => return unsupported("atomic operations on 64 bits"),
            AtomicOperation::Add => Op::AtomicIAdd,
            AtomicOperation::And => Op::AtomicAnd,
            AtomicOperation::Or => Op::AtomicOr,
            AtomicOperation::Xor => Op::AtomicXor,
            AtomicOperation::SignedMin => Op::AtomicSMin,
            AtomicOperation::SignedMax => Op::AtomicSMax,
            AtomicOperation::UnsignedMin => Op::AtomicUMin,
            AtomicOperation::UnsignedMax => Op::AtomicUMax,
            AtomicOperation::Exchange => Op::AtomicExchange,
            AtomicOperation::CompareExchange if kind != Kind::Float => Op::AtomicCompareExchange,
            _ => return unsupported("atomic arithmetic on floats"),
        };
        let [scope, relaxed] = [Scope::Device as u32, 0].map(|number| self.module.uint(number));
        let value = self.id(atomic.value[0], kind);
        let operands = match op {
            Op::AtomicCompareExchange => {
                vec![pointer, scope, relaxed, relaxed, value, self.id(atomic.expected[0], kind)]
            }
            _ => vec![pointer, scope, relaxed, value],
        };
        Ok(self.module.word(op, kind, &operands))
    }

    pub fn workgroup_barrier(&mut self) {
        let semantics = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
        let [scope, semantics] = [Scope::Workgroup as u32, semantics.bits()].map(|number| self.module.uint(number));
        self.module.statement(Op::ControlBarrier, &[scope, scope, semantics]);
    }

    pub fn memory_barrier(&mut self, function: &str) {
        let all = MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY | MemorySemantics::WORKGROUP_MEMORY;
        let (scope, memories) = match function {
            "memoryBarrier" => (Scope::Device, all),
            "groupMemoryBarrier" => (Scope::Workgroup, all),
            "memoryBarrierBuffer" => (Scope::Device, MemorySemantics::UNIFORM_MEMORY),
            "memoryBarrierImage" => (Scope::Device, MemorySemantics::IMAGE_MEMORY),
            "memoryBarrierShared" => (Scope::Device, MemorySemantics::WORKGROUP_MEMORY),
            _ => return,
        };
        let semantics = memories | MemorySemantics::ACQUIRE_RELEASE;
        let operands = [scope as u32, semantics.bits()].map(|number| self.module.uint(number));
        self.module.statement(Op::MemoryBarrier, &operands);
    }
}
