//! Operations on words, each as the one instruction that means the same wherever GLSL defines a result.

use rdc_shader::ir::{Binary, Unary, Value};
use rspirv::spirv::{Decoration, GlslStd450Op as Library, Op};

use super::{
    Kind::{self, Bool, Float, Uint},
    Word, Writer,
    module::Id,
};

#[derive(Clone, Copy)]
pub enum Instruction {
    Core(Op),
    Extended(Library),
}

use Instruction::{Core, Extended};

impl Writer<'_> {
    pub fn instruction(&mut self, instruction: Instruction, of: Id, operands: &[Id]) -> Id {
        let id = match instruction {
            Core(op) => self.module.value(op, of, operands),
            Extended(function) => self.module.library_value(function, of, operands),
        };
        if self.declarations.has_precise && matches!(instruction, Core(Op::FAdd | Op::FSub | Op::FMul | Op::FDiv)) {
            self.module.decorate(id, Decoration::NoContraction, &[]);
        }
        id
    }

    fn apply(&mut self, instruction: Instruction, from: Kind, kind: Kind, operands: &[Value]) -> Word {
        let operands: Vec<_> = operands.iter().map(|&operand| self.id(operand, from)).collect();
        self.apply_to_ids(instruction, kind, &operands)
    }

    fn apply_to_ids(&mut self, instruction: Instruction, kind: Kind, operands: &[Id]) -> Word {
        let of = self.module.scalar_type(kind);
        Word { id: self.instruction(instruction, of, operands), kind }
    }

    fn kind(&self, value: Value) -> Option<Kind> {
        self.words.get(&value).map(|word| word.kind)
    }

    fn is_truth(&self, value: Value) -> bool {
        self.kind(value) == Some(Bool) || matches!(self.known(value), Some(0 | u32::MAX))
    }

    pub fn unary(&mut self, operation: Unary, operand: Value) -> Word {
        let (instruction, from, to) = match operation {
            Unary::FloatNegate => (Core(Op::FNegate), Float, Float),
            Unary::FloatAbs => (Extended(Library::FAbs), Float, Float),
            Unary::Floor => (Extended(Library::Floor), Float, Float),
            Unary::Ceil => (Extended(Library::Ceil), Float, Float),
            Unary::Truncate => (Extended(Library::Trunc), Float, Float),
            Unary::RoundEven => (Extended(Library::RoundEven), Float, Float),
            Unary::Fract => (Extended(Library::Fract), Float, Float),
            Unary::Sqrt => (Extended(Library::Sqrt), Float, Float),
            Unary::InverseSqrt => (Extended(Library::InverseSqrt), Float, Float),
            Unary::Exp2 => (Extended(Library::Exp2), Float, Float),
            Unary::Log2 => (Extended(Library::Log2), Float, Float),
            Unary::Sin => (Extended(Library::Sin), Float, Float),
            Unary::Cos => (Extended(Library::Cos), Float, Float),
            Unary::Not if self.is_truth(operand) => (Core(Op::LogicalNot), Bool, Bool),
            Unary::Not => (Core(Op::Not), Uint, Uint),
            Unary::BitCount => (Core(Op::BitCount), Uint, Uint),
            Unary::BitReverse => (Core(Op::BitReverse), Uint, Uint),
            Unary::LowestBit => (Extended(Library::FindILsb), Uint, Uint),
            Unary::HighestBit => (Extended(Library::FindUMsb), Uint, Uint),
            Unary::FloatToSigned => (Core(Op::ConvertFToS), Float, Kind::Int),
            Unary::FloatToUnsigned => (Core(Op::ConvertFToU), Float, Uint),
            Unary::SignedToFloat => (Core(Op::ConvertSToF), Kind::Int, Float),
            Unary::UnsignedToFloat => (Core(Op::ConvertUToF), Uint, Float),
            Unary::Saturate => {
                let [least, most] = [0.0, 1.0].map(|bound: f32| self.module.constant(Float, bound.to_bits()));
                let operands = [self.id(operand, Float), least, most];
                return self.apply_to_ids(Extended(Library::FClamp), Float, &operands);
            }
            Unary::FloatToHalf => {
                let pair = self.vector(&[operand, rdc_shader::ir::Builder::ZERO], Float);
                return self.apply_to_ids(Extended(Library::PackHalf2x16), Uint, &[pair]);
            }
            Unary::HalfToFloat => {
                let [of, packed] = [self.module.vector_type(Float, 2), self.id(operand, Uint)];
                let pair = self.module.library_value(Library::UnpackHalf2x16, of, &[packed]);
                return self.module.word(Op::CompositeExtract, Float, &[pair, 0]);
            }
        };
        self.apply(instruction, from, to, &[operand])
    }

    pub fn binary(&mut self, operation: Binary, left: Value, right: Value) -> Word {
        let are_truths = self.is_truth(left) && self.is_truth(right);
        let (instruction, from, to) = match operation {
            Binary::FloatAdd => (Core(Op::FAdd), Float, Float),
            Binary::FloatSubtract => (Core(Op::FSub), Float, Float),
            Binary::FloatMultiply => (Core(Op::FMul), Float, Float),
            Binary::FloatDivide => (Core(Op::FDiv), Float, Float),
            Binary::FloatMin => (Extended(Library::FMin), Float, Float),
            Binary::FloatMax => (Extended(Library::FMax), Float, Float),
            Binary::FloatEqual => (Core(Op::FOrdEqual), Float, Bool),
            Binary::FloatNotEqual => (Core(Op::FUnordNotEqual), Float, Bool),
            Binary::FloatLess => (Core(Op::FOrdLessThan), Float, Bool),
            Binary::FloatLessOrEqual => (Core(Op::FOrdLessThanEqual), Float, Bool),
            Binary::Add => (Core(Op::IAdd), Uint, Uint),
            Binary::Subtract => (Core(Op::ISub), Uint, Uint),
            Binary::Multiply => (Core(Op::IMul), Uint, Uint),
            Binary::UnsignedMultiplyHigh => return self.high_product(Op::UMulExtended, Uint, left, right),
            Binary::SignedMultiplyHigh => return self.high_product(Op::SMulExtended, Kind::Int, left, right),
            Binary::UnsignedDivide => (Core(Op::UDiv), Uint, Uint),
            Binary::SignedDivide => (Core(Op::SDiv), Uint, Uint),
            Binary::UnsignedRemainder => (Core(Op::UMod), Uint, Uint),
            Binary::SignedRemainder => (Core(Op::SRem), Uint, Uint),
            Binary::UnsignedMin => (Extended(Library::UMin), Uint, Uint),
            Binary::UnsignedMax => (Extended(Library::UMax), Uint, Uint),
            Binary::SignedMin => (Extended(Library::SMin), Uint, Uint),
            Binary::SignedMax => (Extended(Library::SMax), Uint, Uint),
            Binary::And if are_truths => (Core(Op::LogicalAnd), Bool, Bool),
            Binary::Or if are_truths => (Core(Op::LogicalOr), Bool, Bool),
            Binary::Xor | Binary::NotEqual if are_truths => (Core(Op::LogicalNotEqual), Bool, Bool),
            Binary::Equal if are_truths => (Core(Op::LogicalEqual), Bool, Bool),
            Binary::And => (Core(Op::BitwiseAnd), Uint, Uint),
            Binary::Or => (Core(Op::BitwiseOr), Uint, Uint),
            Binary::Xor => (Core(Op::BitwiseXor), Uint, Uint),
            Binary::ShiftLeft => return self.shift(Op::ShiftLeftLogical, left, right),
            Binary::UnsignedShiftRight => return self.shift(Op::ShiftRightLogical, left, right),
            Binary::SignedShiftRight => return self.shift(Op::ShiftRightArithmetic, left, right),
            Binary::Equal => (Core(Op::IEqual), Uint, Bool),
            Binary::NotEqual => (Core(Op::INotEqual), Uint, Bool),
            Binary::UnsignedLess => (Core(Op::ULessThan), Uint, Bool),
            Binary::UnsignedLessOrEqual => (Core(Op::ULessThanEqual), Uint, Bool),
            Binary::SignedLess => (Core(Op::SLessThan), Uint, Bool),
            Binary::SignedLessOrEqual => (Core(Op::SLessThanEqual), Uint, Bool),
        };
        self.apply(instruction, from, to, &[left, right])
    }

    /// An operation on an unsigned word and a constant.
    pub fn with_constant(&mut self, op: Op, left: Id, right: u32) -> Id {
        let right = self.module.uint(right);
        self.module.word(op, Uint, &[left, right]).id
    }

    /// The IR's library relies on a count's low five bits. So do GPUs, whose drivers drop the mask.
    fn shift(&mut self, op: Op, shifted: Value, count: Value) -> Word {
        let count = match self.known(count) {
            Some(count) => self.module.uint(count % 32),
            None => {
                let count = self.id(count, Uint);
                self.with_constant(Op::BitwiseAnd, count, 31)
            }
        };
        let shifted = self.id(shifted, Uint);
        self.module.word(op, Uint, &[shifted, count])
    }

    fn high_product(&mut self, op: Op, kind: Kind, left: Value, right: Value) -> Word {
        let half = self.module.scalar_type(kind);
        let halves = self.module.declare_type(Op::TypeStruct, &[half, half]);
        let operands = [left, right].map(|factor| self.id(factor, kind));
        let product = self.module.value(op, halves, &operands);
        self.module.word(Op::CompositeExtract, kind, &[product, 1])
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Word {
        if !self.is_truth(condition) {
            let [mask, then, otherwise] = [condition, then, otherwise].map(|value| self.id(value, Uint));
            let inverse = self.module.word(Op::Not, Uint, &[mask]).id;
            let parts = [[mask, then], [inverse, otherwise]].map(|it| self.module.word(Op::BitwiseAnd, Uint, &it).id);
            return self.module.word(Op::BitwiseOr, Uint, &parts);
        }
        let kind = match [self.kind(then), self.kind(otherwise)] {
            _ if self.is_truth(then) && self.is_truth(otherwise) => Bool,
            [Some(Float), Some(Float) | None] | [None, Some(Float)] => Float,
            _ => Uint,
        };
        let operands = [self.id(condition, Bool), self.id(then, kind), self.id(otherwise, kind)];
        self.module.word(Op::Select, kind, &operands)
    }
}
