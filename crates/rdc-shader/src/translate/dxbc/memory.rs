//! Raw and structured buffers, shared memory, atomics and counters.

use super::{
    INT, Translator, UINT, ZERO,
    declarations::Shape,
    instruction::{Instruction, Operand},
    invalid,
};
use crate::{
    d3d::opcodes::{File, Opcode},
    ir::{Atomic, AtomicOperation, Binary, Expression, Memory, Result, Value},
    translate::d3d,
};

/// The control of `sync` that waits for the group. The others order memory, which the device never reorders.
const WAITS_FOR_GROUP: u32 = 1;

#[derive(Clone, Copy)]
struct Address {
    memory: Memory,
    offset: Value,
}

impl Translator<'_> {
    /// `first` is a raw buffer's byte, or a structured buffer's element, in which `second` is then the byte.
    fn address(&mut self, buffer: &Operand, first: Value, second: Value) -> Result<Address> {
        let declared = self.declarations.resource(buffer)?;
        let offset = match declared.shape {
            Shape::Raw => first,
            Shape::Structured { stride } => {
                let start = d3d::element_offset(&mut self.builder, first, stride);
                self.builder.binary(Binary::Add, start, second)
            }
            Shape::Typed(_) => return Err(invalid("it uses a resource with a format as a raw buffer")),
        };
        if buffer.file == File::Shared {
            let offset = self.builder.binary_with(Binary::Add, offset, declared.first);
            return Ok(Address { memory: Memory::Shared, offset });
        }
        Ok(Address { memory: Memory::Buffer(self.handle(buffer)?), offset })
    }

    /// The address of a load or a store. That is in its second operand, and for a structured buffer in its third too.
    fn accessed(&mut self, it: &Instruction, buffer: &Operand) -> Result<Address> {
        let first = self.read(it.operand(1)?, 0, INT)?;
        let second = if is_structured(it) { self.read(it.operand(2)?, 0, INT)? } else { ZERO };
        self.address(buffer, first, second)
    }

    pub(super) fn load(&mut self, it: &Instruction) -> Result<()> {
        let buffer = it.operand(if is_structured(it) { 3 } else { 2 })?;
        let Address { memory, offset } = self.accessed(it, buffer)?;
        let mut words = [ZERO; 4];
        for component in it.operand(0)?.components() {
            let offset = self.builder.binary_with(Binary::Add, offset, 4 * buffer.swizzle[component] as u32);
            words[component] = self.builder.value(Expression::Load { memory, offset, bytes: 4 });
        }
        self.finish(it, words, UINT)
    }

    pub(super) fn store(&mut self, it: &Instruction) -> Result<()> {
        let buffer = it.operand(0)?;
        let source = it.operand(if is_structured(it) { 3 } else { 2 })?;
        let Address { memory, offset } = self.accessed(it, buffer)?;
        for component in buffer.components() {
            let value = self.read(source, component, UINT)?;
            let offset = self.builder.binary_with(Binary::Add, offset, 4 * component as u32);
            self.builder.effect(Expression::Store { memory, offset, bytes: 4, value });
        }
        Ok(())
    }

    /// In texels, in elements, or for a raw buffer in bytes.
    pub(super) fn buffer_size(&mut self, it: &Instruction) -> Result<()> {
        let buffer = it.operand(1)?;
        let handle = self.handle(buffer)?;
        let size = match self.declarations.resource(buffer)?.shape {
            Shape::Typed(_) => self.builder.value(Expression::TextureSize { texture: handle, mip: ZERO }),
            Shape::Raw => self.builder.value(Expression::BufferSize(handle)),
            Shape::Structured { stride } => {
                let bytes = self.builder.value(Expression::BufferSize(handle));
                self.builder.binary_with(Binary::UnsignedDivide, bytes, stride)
            }
        };
        self.finish(it, [size; 4], UINT)
    }

    /// The immediate forms begin with a destination for the earlier contents.
    pub(super) fn atomic(&mut self, it: &Instruction) -> Result<()> {
        let is_immediate = it.opcode >= Opcode::ImmAtomicIAdd;
        let operand = |index: usize| it.operand(index + usize::from(is_immediate));
        let operation = atomic_operation(it.opcode);
        let compares = operation == AtomicOperation::CompareExchange;
        let expected = if compares { self.read(operand(2)?, 0, INT)? } else { ZERO };
        let value = self.read(operand(if compares { 3 } else { 2 })?, 0, INT)?;
        let atomic = Box::new(Atomic { operation, is_wide: false, value: [value, ZERO], expected: [expected, ZERO] });

        let target = operand(0)?;
        let expression = match self.declarations.resource(target)?.shape {
            Shape::Typed(_) => Expression::TexelAtomic(self.texel(it, target, operand(1)?)?, atomic),
            Shape::Raw | Shape::Structured { .. } => {
                let [first, second, ..] = self.read_vector(operand(1)?, 2, INT)?;
                let Address { memory, offset } = self.address(target, first, second)?;
                Expression::Atomic { memory, offset, atomic }
            }
        };
        let earlier = self.builder.value(expression);
        if is_immediate { self.finish(it, [earlier; 4], UINT) } else { Ok(()) }
    }

    /// Gives the count before an increment, or after a decrement.
    pub(super) fn count(&mut self, it: &Instruction) -> Result<()> {
        let is_increment = it.opcode == Opcode::ImmAtomicAlloc;
        let memory = Memory::Counter(self.handle(it.operand(1)?)?);
        let step = self.builder.constant(if is_increment { 1 } else { u32::MAX });
        let atomic =
            Atomic { operation: AtomicOperation::Add, is_wide: false, value: [step, ZERO], expected: [ZERO; 2] };
        let earlier = self.builder.value(Expression::Atomic { memory, offset: ZERO, atomic: atomic.into() });
        let count = if is_increment { earlier } else { self.builder.binary(Binary::Add, earlier, step) };
        self.finish(it, [count; 4], UINT)
    }

    pub(super) fn synchronise(&mut self, it: &Instruction) {
        if it.controls & WAITS_FOR_GROUP != 0 {
            self.builder.effect(Expression::Barrier);
        }
    }
}

fn is_structured(it: &Instruction) -> bool {
    matches!(it.opcode, Opcode::LdStructured | Opcode::StoreStructured)
}

fn atomic_operation(opcode: Opcode) -> AtomicOperation {
    use Opcode::*;
    match opcode {
        AtomicAnd | ImmAtomicAnd => AtomicOperation::And,
        AtomicOr | ImmAtomicOr => AtomicOperation::Or,
        AtomicXor | ImmAtomicXor => AtomicOperation::Xor,
        AtomicIMin | ImmAtomicIMin => AtomicOperation::SignedMin,
        AtomicIMax | ImmAtomicIMax => AtomicOperation::SignedMax,
        AtomicUMin | ImmAtomicUMin => AtomicOperation::UnsignedMin,
        AtomicUMax | ImmAtomicUMax => AtomicOperation::UnsignedMax,
        AtomicCmpStore | ImmAtomicCmpExch => AtomicOperation::CompareExchange,
        ImmAtomicExch => AtomicOperation::Exchange,
        _ => AtomicOperation::Add,
    }
}
