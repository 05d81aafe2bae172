//! The extended instruction sets.

use std::rc::Rc;

use ::spirv::{GlslStd450Op as Glsl, SpvAmdShaderTrinaryMinmaxOp as Trinary};

use super::{
    Translator,
    arithmetic::{Componentwise, Sign},
    invalid,
    items::Item,
    pointers::{Pointer, Root},
    types::Type,
    wrong_type,
};
use crate::{
    ir::{
        Error, Result, SamplePlace,
        library::{Function, Number, Packed, VectorFunction},
    },
    names,
    spirv::binary::{Id, Instruction},
};

fn componentwise(op: Glsl) -> Option<Componentwise> {
    use self::Sign::{Signed, Unsigned};
    let (function, count) = match op {
        Glsl::UMin => return Some((Function::Min, Unsigned, 2)),
        Glsl::UMax => return Some((Function::Max, Unsigned, 2)),
        Glsl::UClamp => return Some((Function::Clamp, Unsigned, 3)),
        Glsl::FindUMsb => return Some((Function::HighestBit, Unsigned, 1)),
        Glsl::Round | Glsl::RoundEven => (Function::RoundEven, 1),
        Glsl::Trunc => (Function::Truncate, 1),
        Glsl::FAbs | Glsl::SAbs => (Function::Abs, 1),
        Glsl::FSign | Glsl::SSign => (Function::Sign, 1),
        Glsl::Floor => (Function::Floor, 1),
        Glsl::Ceil => (Function::Ceil, 1),
        Glsl::Fract => (Function::Fract, 1),
        Glsl::Radians => (Function::Radians, 1),
        Glsl::Degrees => (Function::Degrees, 1),
        Glsl::Sin => (Function::Sin, 1),
        Glsl::Cos => (Function::Cos, 1),
        Glsl::Tan => (Function::Tan, 1),
        Glsl::Asin => (Function::Asin, 1),
        Glsl::Acos => (Function::Acos, 1),
        Glsl::Atan => (Function::Atan, 1),
        Glsl::Sinh => (Function::Sinh, 1),
        Glsl::Cosh => (Function::Cosh, 1),
        Glsl::Tanh => (Function::Tanh, 1),
        Glsl::Asinh => (Function::Asinh, 1),
        Glsl::Acosh => (Function::Acosh, 1),
        Glsl::Atanh => (Function::Atanh, 1),
        Glsl::Exp => (Function::Exp, 1),
        Glsl::Log => (Function::Log, 1),
        Glsl::Exp2 => (Function::Exp2, 1),
        Glsl::Log2 => (Function::Log2, 1),
        Glsl::Sqrt => (Function::Sqrt, 1),
        Glsl::InverseSqrt => (Function::InverseSqrt, 1),
        Glsl::FindILsb => (Function::LowestBit, 1),
        Glsl::FindSMsb => (Function::HighestBit, 1),
        Glsl::Atan2 => (Function::Atan2, 2),
        Glsl::Pow => (Function::Pow, 2),
        Glsl::FMin | Glsl::NMin | Glsl::SMin => (Function::Min, 2),
        Glsl::FMax | Glsl::NMax | Glsl::SMax => (Function::Max, 2),
        Glsl::Step => (Function::Step, 2),
        Glsl::Ldexp => (Function::Ldexp, 2),
        Glsl::FClamp | Glsl::NClamp | Glsl::SClamp => (Function::Clamp, 3),
        Glsl::FMix => (Function::Mix, 3),
        Glsl::SmoothStep => (Function::SmoothStep, 3),
        Glsl::Fma => (Function::MultiplyAdd, 3),
        _ => return None,
    };
    Some((function, Signed, count))
}

fn vector_function(op: Glsl) -> Option<VectorFunction> {
    Some(match op {
        Glsl::Length => VectorFunction::Length,
        Glsl::Distance => VectorFunction::Distance,
        Glsl::Cross => VectorFunction::Cross,
        Glsl::Normalize => VectorFunction::Normalise,
        Glsl::FaceForward => VectorFunction::FaceForward,
        Glsl::Reflect => VectorFunction::Reflect,
        Glsl::Refract => VectorFunction::Refract,
        Glsl::Determinant => VectorFunction::Determinant,
        Glsl::MatrixInverse => VectorFunction::Inverse,
        Glsl::PackSnorm4x8 => VectorFunction::Pack(Packed::Snorm4x8),
        Glsl::PackUnorm4x8 => VectorFunction::Pack(Packed::Unorm4x8),
        Glsl::PackSnorm2x16 => VectorFunction::Pack(Packed::Snorm2x16),
        Glsl::PackUnorm2x16 => VectorFunction::Pack(Packed::Unorm2x16),
        Glsl::PackHalf2x16 => VectorFunction::Pack(Packed::Half2x16),
        Glsl::UnpackSnorm4x8 => VectorFunction::Unpack(Packed::Snorm4x8),
        Glsl::UnpackUnorm4x8 => VectorFunction::Unpack(Packed::Unorm4x8),
        Glsl::UnpackSnorm2x16 => VectorFunction::Unpack(Packed::Snorm2x16),
        Glsl::UnpackUnorm2x16 => VectorFunction::Unpack(Packed::Unorm2x16),
        Glsl::UnpackHalf2x16 => VectorFunction::Unpack(Packed::Half2x16),
        _ => return None,
    })
}

impl Translator<'_> {
    pub fn extended(&mut self, instruction: Instruction) -> Result<()> {
        let [result_type, result, set, number] = instruction.operands();
        let operands = instruction.skip(4);
        let of = self.types.get(result_type);
        let set =
            *self.imports.get(&set).ok_or_else(|| invalid("it uses an instruction set that it does not import"))?;
        let unknown = || Error::Unsupported(format!("instruction {number} of {}", names::from_bytes(set)));
        let numbers = match set {
            b"GLSL.std.450" => self.standard(Glsl::from_u32(number).ok_or_else(unknown)?, &of, operands)?,
            b"SPV_AMD_shader_trinary_minmax" => {
                self.trinary(Trinary::from_u32(number).ok_or_else(unknown)?, &of, operands)?
            }
            b"NonSemantic.Shader.DebugInfo.100" => return self.debug_instruction(number, operands),
            _ if set.starts_with(b"NonSemantic.") || set.ends_with(b"DebugInfo.100") => return Ok(()),
            _ => return Err(unknown()),
        };
        self.define(result, Item::numbers(&of, numbers)?)
    }

    fn standard(&mut self, op: Glsl, of: &Rc<Type>, operands: Instruction) -> Result<Vec<Number>> {
        if let Some(function) = componentwise(op) {
            return self.apply_to_each(function, of, operands);
        }
        if let Some(function) = vector_function(op) {
            let scalar = of.numeric_scalar()?;
            let results = self.apply_to_vectors(function, operands)?;
            return Ok(results.into_iter().map(|result| self.builder.convert(result, scalar)).collect());
        }
        let [first, second] = operands.operands();
        match op {
            Glsl::PackDouble2x32 | Glsl::UnpackDouble2x32 => {
                let numbers = self.numbers(first)?;
                self.builder.reinterpret(&numbers, of.numeric_scalar()?)
            }
            Glsl::Modf | Glsl::Frexp => {
                let pointer = self.pointer(second)?;
                let [fraction, rest] = self.split(op == Glsl::Modf, [of, &pointer.of], operands)?;
                self.write(&pointer, &rest)?;
                Ok(fraction)
            }
            Glsl::ModfStruct | Glsl::FrexpStruct => {
                Ok(self.split(op == Glsl::ModfStruct, [of.part(0)?.0, of.part(1)?.0], operands)?.concat())
            }
            Glsl::InterpolateAtCentroid => self.interpolate(first, SamplePlace::Centroid),
            Glsl::InterpolateAtSample => {
                self.word(second).and_then(|it| self.interpolate(first, SamplePlace::Sample(it)))
            }
            Glsl::InterpolateAtOffset => {
                self.words(second).and_then(|it| self.interpolate(first, SamplePlace::Offset(it)))
            }
            _ => Err(invalid("it uses an instruction that GLSL.std.450 has withdrawn")),
        }
    }

    /// The two results of `modf`, or else of `frexp`.
    fn split(&mut self, is_modf: bool, types: [&Type; 2], operands: Instruction) -> Result<[Vec<Number>; 2]> {
        let fraction = self.each(types[0], operands, 1, &|this, it| {
            if !is_modf {
                return this.builder.apply(Function::Significand, it);
            }
            let whole = this.builder.apply(Function::Truncate, it)?;
            this.builder.apply(Function::Subtract, &[it[0], whole])
        })?;
        let rest = if is_modf { Function::Truncate } else { Function::Exponent };
        Ok([fraction, self.apply_to_each((rest, Sign::Signed, 1), types[1], operands)?])
    }

    fn interpolate(&mut self, input: Id, at: SamplePlace) -> Result<Vec<Number>> {
        let mut pointer = Pointer::clone(&*self.pointer(input)?);
        let Root::Ports(ports) = &mut pointer.root else { return Err(wrong_type()) };
        ports.interpolated_at = Some(at);
        self.read(&pointer)
    }

    fn trinary(&mut self, op: Trinary, of: &Type, operands: Instruction) -> Result<Vec<Number>> {
        let is_unsigned = matches!(op, Trinary::UMin3AMD | Trinary::UMax3AMD | Trinary::UMid3AMD);
        let sign = if is_unsigned { Sign::Unsigned } else { Sign::Signed };
        self.each(of, operands, 3, &|this, it| {
            let low = this.apply(Function::Min, sign, &it[..2])?;
            let high = this.apply(Function::Max, sign, &it[..2])?;
            match op {
                Trinary::FMin3AMD | Trinary::UMin3AMD | Trinary::SMin3AMD => {
                    this.apply(Function::Min, sign, &[low, it[2]])
                }
                Trinary::FMax3AMD | Trinary::UMax3AMD | Trinary::SMax3AMD => {
                    this.apply(Function::Max, sign, &[high, it[2]])
                }
                _ => this.apply(Function::Clamp, sign, &[it[2], low, high]),
            }
        })
    }
}
