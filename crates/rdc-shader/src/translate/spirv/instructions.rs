//! Hands each instruction of a block to the module for its subject.

use std::rc::Rc;

use ::spirv::{Op, Scope};

use super::{
    Translator,
    items::{Descriptor, Item},
    types::Type,
    unsupported,
};
use crate::{
    Scalar,
    ir::{Error, Expression, Result, Value, library::Number},
    spirv::binary::Instruction,
};

impl Translator<'_> {
    pub fn instruction(&mut self, instruction: Instruction) -> Result<()> {
        self.spend(1 + instruction.operand_count())?;
        let op = instruction.op().ok_or_else(|| refusal(instruction.opcode()))?;
        let [first, second] = instruction.operands();
        match op {
            Op::Nop | Op::Line | Op::NoLine | Op::Phi | Op::SelectionMerge | Op::LoopMerge => {}
            Op::LifetimeStart | Op::LifetimeStop | Op::AssumeTrueKHR => {}
            // Work that writes memory runs in order, so all that these ask for holds already.
            Op::MemoryBarrier | Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT => {}
            Op::Variable => self.declare_local(instruction)?,
            Op::Store => {
                let item = self.item(second)?;
                self.store_to(first, item)?;
            }
            Op::CopyMemory => {
                let source = self.pointer(second)?;
                let item = self.load(source)?;
                self.store_to(first, item)?;
            }
            Op::AtomicStore => self.atomic_store(instruction)?,
            Op::ImageWrite => self.write_image(instruction)?,
            Op::DemoteToHelperInvocation => self.builder.effect(Expression::Discard),
            Op::ControlBarrier => {
                if self.constant(first)? != Scope::Subgroup as u32 {
                    self.builder.effect(Expression::Barrier);
                }
            }
            Op::EmitVertex | Op::EmitStreamVertex | Op::EndPrimitive | Op::EndStreamPrimitive => {
                let stream = if instruction.operand_count() == 0 { 0 } else { self.constant(first)? };
                let emits = matches!(op, Op::EmitVertex | Op::EmitStreamVertex);
                self.builder.effect(if emits {
                    Expression::EmitVertex { stream }
                } else {
                    Expression::EndPrimitive { stream }
                });
            }
            Op::FunctionCall => {
                let arguments = instruction.operands_from(3).map(|id| self.item(id)).collect::<Result<_>>()?;
                let result = self.call(instruction.operand(2), arguments, &self.types.get(first))?;
                self.define(second, result)?;
            }
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => self.extended(instruction)?,
            _ => {
                let item = self.evaluate(op, &self.types.get(first), instruction.skip(2))?;
                self.define(second, item)?;
            }
        }
        Ok(())
    }

    /// An instruction with a result of type `of`. `operands` are those after the result.
    pub fn evaluate(&mut self, op: Op, of: &Rc<Type>, operands: Instruction) -> Result<Item> {
        let [first, second] = operands.operands();
        let is_among = |from: Op, to: Op| (from..=to).contains(&op);
        let numbers = match op {
            Op::Undef => return Ok(Item::zeros(of)),
            Op::CopyObject | Op::CopyLogical | Op::ExpectKHR | Op::ArithmeticFenceEXT | Op::Image => {
                return self.item(first);
            }
            Op::Load => return self.pointer(first).and_then(|pointer| self.load(pointer)),
            Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                return self.access_chain(op, of, operands);
            }
            Op::CompositeExtract => return self.extract(operands),
            Op::Select => return self.select(of, operands),
            Op::ImageTexelPointer => return self.texel_pointer(operands),
            Op::SampledImage => {
                let sampler = self.descriptor(second)?.sampler;
                return Ok(Item::Descriptor(Descriptor { sampler, ..self.descriptor(first)? }));
            }
            Op::ArrayLength => self.array_length(operands).and_then(|length| self.word_as(of, length))?,
            Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => {
                self.compare_pointers(op, operands).and_then(|result| self.word_as(of, result))?
            }
            Op::IsHelperInvocationEXT => vec![Number::new(Scalar::Bool, self.builder.value(Expression::IsHelper))],
            Op::CompositeConstructReplicateEXT => self.compose(op, of, operands)?,
            _ if is_among(Op::VectorExtractDynamic, Op::Transpose) => self.compose(op, of, operands)?,
            _ if is_among(Op::ImageSampleImplicitLod, Op::ImageQuerySamples) => self.use_image(op, of, operands)?,
            _ if is_among(Op::DPdx, Op::FwidthCoarse) => self.derivative(op, of, operands)?,
            Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT => vec![self.atomic(op, of, operands)?],
            _ if is_among(Op::AtomicLoad, Op::AtomicXor) => vec![self.atomic(op, of, operands)?],
            _ if super::subgroups::handles(op) => self.subgroup(op, of, operands)?,
            _ => self.arithmetic(op, of, operands)?,
        };
        Item::numbers(of, numbers)
    }

    /// A bool, or a signed word as an integer of any width.
    fn word_as(&mut self, of: &Type, word: Value) -> Result<Vec<Number>> {
        let scalar = of.numeric_scalar()?;
        let number = Number::new(if scalar == Scalar::Bool { scalar } else { Scalar::Int(4) }, word);
        Ok(vec![self.builder.convert(number, scalar)])
    }
}

/// Why an instruction is not translated.
pub fn refusal(opcode: u32) -> Error {
    const FEATURES: [(Op, Op, &str); 8] = [
        (Op::ImageSparseSampleImplicitLod, Op::ImageSparseRead, "queries of sparse residency"),
        (Op::ColorAttachmentReadEXT, Op::StencilAttachmentReadEXT, "tile images"),
        (Op::TypeUntypedPointerKHR, Op::UntypedPrefetchKHR, "untyped pointers"),
        (Op::TraceRayKHR, Op::TerminateRayKHR, "ray tracing"),
        (Op::TypeCooperativeMatrixKHR, Op::CooperativeMatrixLengthKHR, "cooperative matrices"),
        (Op::TypeRayQueryKHR, Op::RayQueryGetIntersectionTypeKHR, "ray queries"),
        (Op::FragmentMaskFetchAMD, Op::FragmentFetchAMD, "fragment masks"),
        (Op::ReadClockKHR, Op::ReadClockKHR, "the GPU's clock"),
    ];
    let known = FEATURES.iter().find(|&&(from, to, _)| (from as u32..=to as u32).contains(&opcode));
    known.map_or_else(|| Error::Unsupported(format!("SPIR-V's opcode {opcode}")), |(.., name)| unsupported(name))
}
