//! Operations on doubles and on 64-bit integers, which the IR holds as pairs of words.

use rdc_shader::ir::{Value, Wide};
use rspirv::spirv::{Capability, GlslStd450Op as Library, Op};

use super::{
    Kind, Word, Writer,
    arithmetic::Instruction::{Core, Extended},
    module::Id,
};

#[derive(Clone, Copy)]
enum Width {
    Double,
    Long,
    /// It is in the low word.
    Narrow(Kind),
}

impl Writer<'_> {
    pub fn wide(&mut self, operation: Wide, left: [Value; 2], right: [Value; 2]) -> Vec<Word> {
        use Width::{Double, Long};
        const TRUTH: Width = Width::Narrow(Kind::Bool);
        const FLOAT: Width = Width::Narrow(Kind::Float);
        let (instruction, from, to): (_, &[_], _) = match operation {
            Wide::FloatAdd => (Core(Op::FAdd), &[Double, Double], Double),
            Wide::FloatSubtract => (Core(Op::FSub), &[Double, Double], Double),
            Wide::FloatMultiply => (Core(Op::FMul), &[Double, Double], Double),
            Wide::FloatDivide => (Core(Op::FDiv), &[Double, Double], Double),
            Wide::FloatMin => (Extended(Library::FMin), &[Double, Double], Double),
            Wide::FloatMax => (Extended(Library::FMax), &[Double, Double], Double),
            Wide::FloatEqual => (Core(Op::FOrdEqual), &[Double, Double], TRUTH),
            Wide::FloatLess => (Core(Op::FOrdLessThan), &[Double, Double], TRUTH),
            Wide::FloatLessOrEqual => (Core(Op::FOrdLessThanEqual), &[Double, Double], TRUTH),
            Wide::Floor => (Extended(Library::Floor), &[Double], Double),
            Wide::Ceil => (Extended(Library::Ceil), &[Double], Double),
            Wide::Truncate => (Extended(Library::Trunc), &[Double], Double),
            Wide::RoundEven => (Extended(Library::RoundEven), &[Double], Double),
            Wide::Sqrt => (Extended(Library::Sqrt), &[Double], Double),
            Wide::Add => (Core(Op::IAdd), &[Long, Long], Long),
            Wide::Subtract => (Core(Op::ISub), &[Long, Long], Long),
            Wide::Multiply => (Core(Op::IMul), &[Long, Long], Long),
            Wide::UnsignedDivide => (Core(Op::UDiv), &[Long, Long], Long),
            Wide::SignedDivide => (Core(Op::SDiv), &[Long, Long], Long),
            Wide::UnsignedRemainder => (Core(Op::UMod), &[Long, Long], Long),
            Wide::SignedRemainder => (Core(Op::SRem), &[Long, Long], Long),
            Wide::ShiftLeft => (Core(Op::ShiftLeftLogical), &[Long, Width::Narrow(Kind::Uint)], Long),
            Wide::UnsignedShiftRight => (Core(Op::ShiftRightLogical), &[Long, Width::Narrow(Kind::Uint)], Long),
            Wide::SignedShiftRight => (Core(Op::ShiftRightArithmetic), &[Long, Width::Narrow(Kind::Uint)], Long),
            Wide::UnsignedLess => (Core(Op::ULessThan), &[Long, Long], TRUTH),
            Wide::SignedLess => (Core(Op::SLessThan), &[Long, Long], TRUTH),
            Wide::FloatToDouble => (Core(Op::FConvert), &[FLOAT], Double),
            Wide::DoubleToFloat => (Core(Op::FConvert), &[Double], FLOAT),
            Wide::DoubleToSigned => (Core(Op::ConvertFToS), &[Double], Long),
            Wide::DoubleToUnsigned => (Core(Op::ConvertFToU), &[Double], Long),
            Wide::SignedToDouble => (Core(Op::ConvertSToF), &[Long], Double),
            Wide::UnsignedToDouble => (Core(Op::ConvertUToF), &[Long], Double),
        };
        let operands: Vec<_> = from.iter().zip([left, right]).map(|(&width, pair)| self.join(pair, width)).collect();
        let of = self.wide_type(to);
        let id = self.instruction(instruction, of, &operands);
        if let Width::Narrow(kind) = to {
            return vec![Word { id, kind }];
        }
        let pair = self.module.vector_type(Kind::Uint, 2);
        let pair = self.module.value(Op::Bitcast, pair, &[id]);
        self.module.split(pair, Kind::Uint, 2)
    }

    fn join(&mut self, pair: [Value; 2], width: Width) -> Id {
        if let Width::Narrow(kind) = width {
            return self.id(pair[0], kind);
        }
        let [of, pair] = [self.wide_type(width), self.vector(&pair, Kind::Uint)];
        self.module.value(Op::Bitcast, of, &[pair])
    }

    fn wide_type(&mut self, width: Width) -> Id {
        match width {
            Width::Double => {
                self.module.require(Capability::Float64);
                self.module.declare_type(Op::TypeFloat, &[64])
            }
            Width::Long => {
                self.module.require(Capability::Int64);
                self.module.declare_type(Op::TypeInt, &[64, 0])
            }
            Width::Narrow(kind) => self.module.scalar_type(kind),
        }
    }
}
