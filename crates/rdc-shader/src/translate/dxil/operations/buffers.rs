//! Constant, raw, structured and typed buffers, and atomic operations on any resource.

use super::{Call, Translator, UINT, boolean, handles::View, textures, unsigned};
use crate::{
    Scalar,
    d3d::{
        dxil::{resources::kind, widened},
        registers::ROW_BYTES,
    },
    ir::{AtomicOperation, Binary, Builder, Expression, Memory, Result, Value, library::Number},
    translate::dxil::memory::{atomic, earlier_contents},
};

/// By `DXIL::AtomicBinOpCode`.
const ATOMICS: [AtomicOperation; 9] = {
    use AtomicOperation::*;
    [Add, And, Or, Xor, SignedMin, SignedMax, UnsignedMin, UnsignedMax, Exchange]
};
const EVERY_COMPONENT: u32 = 0b1111;

impl View {
    /// Whether it is read through a format.
    pub fn is_typed(self) -> bool {
        self.properties.kind <= kind::TYPED_BUFFER
    }

    /// The bytes that one step of its index passes.
    pub fn stride(self) -> u32 {
        match self.properties.kind {
            kind::STRUCTURED_BUFFER => self.properties.bytes.max(1),
            kind::TEXTURE_BUFFER => ROW_BYTES,
            _ => 1,
        }
    }

    fn offset(self, builder: &mut Builder, index: Value, inside: Value) -> Value {
        if self.stride() == 1 {
            return index;
        }
        // An index that is far too large must not wrap into range.
        let index = builder.binary_with(Binary::UnsignedMin, index, (u32::MAX / self.stride()) - 1);
        let start = builder.binary_with(Binary::Multiply, index, self.stride());
        builder.binary(Binary::Add, start, inside)
    }
}

impl Translator<'_> {
    pub(super) fn buffer_operation(&mut self, call: &mut Call) -> Result<Vec<Number>> {
        match call.name {
            "CBufferLoad" => {
                let view = call.view()?;
                Ok(self.load_numbers(view, call.word()?, call.scalar(), 1))
            }
            "CBufferLoadLegacy" => {
                let view = call.view()?;
                let offset = self.builder.binary_with(Binary::Multiply, call.word()?, ROW_BYTES);
                let mask = (1 << call.results.len().min(8)) - 1;
                Ok(self.load_numbers(view, offset, call.scalar(), mask))
            }
            "BufferLoad" | "RawBufferLoad" => {
                let view = call.view()?;
                let [index, inside] = call.words()?;
                if view.is_typed() {
                    return Ok(textures::fetch(&mut self.builder, call, view.texel(&[index])));
                }
                let mask = if call.name == "BufferLoad" { EVERY_COMPONENT } else { call.constant()? & EVERY_COMPONENT };
                let offset = view.offset(&mut self.builder, index, inside);
                Ok(self.load_numbers(view, offset, call.scalar(), mask))
            }
            "BufferStore" | "RawBufferStore" => self.store_numbers(call).map(|()| Vec::new()),
            "BufferUpdateCounter" => update_counter(&mut self.builder, call),
            "AtomicBinOp" | "AtomicCompareExchange" => modify(&mut self.builder, call),
            // No resource has holes.
            "CheckAccessFullyMapped" => Ok(boolean(self.builder.constant(u32::MAX))),
            _ => self.texture_operation(call),
        }
    }

    fn in_buffers(&self, scalar: Scalar) -> Scalar {
        if self.has_native_16_bits { scalar } else { widened(scalar) }
    }

    /// Reads up to the last number that has a bit in `mask`.
    fn load_numbers(&mut self, view: View, first: Value, scalar: Scalar, mask: u32) -> Vec<Number> {
        let scalar = self.in_buffers(scalar);
        let load = |place: u32| {
            let offset = self.builder.binary_with(Binary::Add, first, place * scalar.size());
            self.builder.load(Memory::Buffer(view.handle), offset, scalar)
        };
        (0..u32::BITS - mask.leading_zeros()).map(load).collect()
    }

    fn store_numbers(&mut self, call: &mut Call) -> Result<()> {
        let view = call.view()?;
        let [index, inside] = call.words()?;
        let numbers = call.numbers(4)?;
        if view.is_typed() {
            textures::store(&mut self.builder, view.texel(&[index]), &numbers);
            return Ok(());
        }
        let mask = call.constant()?;
        let first = view.offset(&mut self.builder, index, inside);
        for (number, place) in numbers.into_iter().zip(0..).filter(|&(_, place)| mask >> place & 1 == 1) {
            let number = self.builder.convert(number, self.in_buffers(number.scalar));
            let offset = self.builder.binary_with(Binary::Add, first, place * number.scalar.size());
            self.builder.store(Memory::Buffer(view.handle), offset, number);
        }
        Ok(())
    }
}

/// An increment gives the count before it, and a decrement that after.
fn update_counter(builder: &mut Builder, call: &mut Call) -> Result<Vec<Number>> {
    let memory = Memory::Counter(call.view()?.handle);
    let step = call.constant()?;
    let number = builder.literal(UINT, step.into());
    let atomic = atomic(AtomicOperation::Add, number, number);
    let before = builder.value(Expression::Atomic { memory, offset: Builder::ZERO, atomic });
    Ok(unsigned(&[builder.binary_with(Binary::Add, before, step.cast_signed().min(0).cast_unsigned())]))
}

fn modify(builder: &mut Builder, call: &mut Call) -> Result<Vec<Number>> {
    let view = call.view()?;
    let is_comparing = call.name == "AtomicCompareExchange";
    let operation = if is_comparing { AtomicOperation::CompareExchange } else { call.choice(&ATOMICS)? };
    let coordinates: [Value; 3] = call.words()?;
    let expected = call.number()?;
    let value = if is_comparing { call.number()? } else { expected };
    let atomic = atomic(operation, value, expected);
    let expression = if view.is_typed() {
        Expression::TexelAtomic(Box::new(view.texel(&coordinates)), atomic)
    } else {
        let offset = view.offset(builder, coordinates[0], coordinates[1]);
        Expression::Atomic { memory: Memory::Buffer(view.handle), offset, atomic }
    };
    Ok(vec![earlier_contents(value, builder.values(expression))])
}
