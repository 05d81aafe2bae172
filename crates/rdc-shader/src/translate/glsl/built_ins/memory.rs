//! Atomic operations, atomic counters, and loads and stores of images.

use super::Arguments;
use crate::{
    Scalar,
    ir::{
        Atomic, AtomicOperation, Binary, Builder, Expression, Handle, Memory, Result, Value,
        library::{Function, Number},
    },
    translate::glsl::{
        compiler::Compiler,
        conversions::numeric_of,
        types::{Datum, Type, UINT},
        unsupported,
    },
};

/// The operation that the end of a function's name stands for, on numbers of a type.
fn operation(suffix: &str, scalar: Scalar) -> Option<AtomicOperation> {
    Some(match (suffix, scalar) {
        ("Add", Scalar::Float(_)) => AtomicOperation::FloatAdd,
        ("Min", Scalar::Float(_)) => AtomicOperation::FloatMin,
        ("Max", Scalar::Float(_)) => AtomicOperation::FloatMax,
        ("Min", Scalar::Int(_)) => AtomicOperation::SignedMin,
        ("Max", Scalar::Int(_)) => AtomicOperation::SignedMax,
        ("Min", _) => AtomicOperation::UnsignedMin,
        ("Max", _) => AtomicOperation::UnsignedMax,
        ("Add" | "Subtract", _) => AtomicOperation::Add,
        ("And", _) => AtomicOperation::And,
        ("Or", _) => AtomicOperation::Or,
        ("Xor", _) => AtomicOperation::Xor,
        ("Exchange", _) => AtomicOperation::Exchange,
        ("CompSwap", _) => AtomicOperation::CompareExchange,
        _ => return None,
    })
}

impl Compiler<'_> {
    pub(super) fn call_memory(&mut self, name: &str, arguments: &mut Arguments) -> Result<Option<Datum>> {
        let after = |prefix| name.strip_prefix(prefix).filter(|suffix| operation(suffix, UINT).is_some());
        Ok(Some(match name {
            "imageLoad" => self.load_image(arguments)?,
            "imageStore" => self.store_image(arguments)?,
            "atomicCounter" => {
                let (memory, offset) = self.take_counter(arguments)?;
                Datum::vector(vec![self.builder.load(memory, offset, UINT)])
            }
            "atomicCounterIncrement" => Datum::of_words(UINT, &[self.step_counter(1, arguments)?]),
            "atomicCounterDecrement" => {
                let before = self.step_counter(u32::MAX, arguments)?;
                Datum::of_words(UINT, &[self.builder.binary_with(Binary::Subtract, before, 1)])
            }
            _ => {
                if let Some(suffix) = after("atomicCounter") {
                    let (memory, offset) = self.take_counter(arguments)?;
                    self.atomic(suffix, UINT, arguments, &|atomic| Expression::Atomic { memory, offset, atomic })?
                } else if let Some(suffix) = after("atomic") {
                    self.atomic_on_variable(suffix, arguments)?
                } else if let Some(suffix) = after("imageAtomic") {
                    let image = self.take_texture(arguments)?;
                    let texel = self.take_texel(image, arguments)?;
                    self.atomic(suffix, image.scalar, arguments, &|atomic| {
                        Expression::TexelAtomic(texel.into(), atomic)
                    })?
                } else {
                    return Ok(None);
                }
            }
        }))
    }

    fn load_image(&mut self, arguments: &mut Arguments) -> Result<Datum> {
        let image = self.take_texture(arguments)?;
        let texel = self.take_texel(image, arguments)?;
        let words = self.builder.values(Expression::Fetch(texel.into()));
        self.channels(image, words)
    }

    fn store_image(&mut self, arguments: &mut Arguments) -> Result<Datum> {
        let image = self.take_texture(arguments)?;
        if image.scalar.size() == 8 {
            return unsupported("stores to 64-bit images");
        }
        let texel = self.take_texel(image, arguments)?;
        let words = self.take_words(arguments, image.scalar, 4)?;
        self.builder.effect(Expression::StoreTexel(texel.into(), [words[0], words[1], words[2], words[3]]));
        Ok(Datum::VOID)
    }

    /// Takes an atomic counter, as its buffer and its offset there.
    fn take_counter(&mut self, arguments: &mut Arguments) -> Result<(Memory, Value)> {
        let (Handle { resource, element: offset }, "atomic_uint") = self.take_handle(arguments)? else {
            return arguments.mismatch();
        };
        Ok((Memory::Buffer(Handle { resource, element: Builder::ZERO }), offset))
    }

    /// Adds to a counter, and gives what it was.
    fn step_counter(&mut self, step: u32, arguments: &mut Arguments) -> Result<Value> {
        let (memory, offset) = self.take_counter(arguments)?;
        let value = [self.builder.constant(step), Builder::ZERO];
        let atomic = Atomic { operation: AtomicOperation::Add, is_wide: false, value, expected: [Builder::ZERO; 2] };
        Ok(self.builder.value(Expression::Atomic { memory, offset, atomic: atomic.into() }))
    }

    fn atomic_on_variable(&mut self, suffix: &str, arguments: &mut Arguments) -> Result<Datum> {
        let target = arguments.next()?;
        let of = numeric_of(&target.datum)?;
        let Some(place) = target.place.as_ref().filter(|_| of.columns == 1 && of.scalar.size() >= 4) else {
            return arguments.mismatch();
        };
        let (memory, offset) = self.address(place)?;
        self.atomic(suffix, of.scalar, arguments, &|atomic| Expression::Atomic { memory, offset, atomic })
    }

    /// Takes the operands of an atomic operation, which `on_target` applies.
    fn atomic(
        &mut self,
        suffix: &str,
        scalar: Scalar,
        arguments: &mut Arguments,
        on_target: &dyn Fn(Box<Atomic>) -> Expression,
    ) -> Result<Datum> {
        let Some(operation) = operation(suffix, scalar) else { return arguments.mismatch() };
        let of = Type::vector(scalar, 1);
        let mut expected = [Builder::ZERO; 2];
        if operation == AtomicOperation::CompareExchange {
            expected = self.coerce(arguments.datum()?, &of)?.numbers[0].words;
        }
        let mut operand = self.coerce(arguments.datum()?, &of)?.numbers[0];
        if suffix == "Subtract" {
            operand = self.builder.apply(Function::Negate, &[operand])?;
        }
        let is_wide = scalar.size() == 8;
        let words =
            self.builder.values(on_target(Atomic { operation, is_wide, value: operand.words, expected }.into()));
        Ok(Datum::vector(vec![if is_wide { Number { scalar, words } } else { Number::new(scalar, words[0]) }]))
    }
}
