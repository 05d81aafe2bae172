//! Votes, ballots, shuffles and arithmetic across a subgroup.

use ::spirv::{BuiltIn as Mask, GroupOperation, Op};

use super::{Translator, instructions::refusal, types::Type, unsupported};
use crate::{
    Scalar,
    ir::{
        Binary, Builder, BuiltIn, Expression, Result, SUBGROUP_SIZE, Unary, Value,
        library::{Among, Function, Number},
    },
    spirv::binary::Instruction,
};

pub fn handles(op: Op) -> bool {
    (Op::GroupNonUniformElect..=Op::GroupNonUniformQuadSwap).contains(&op)
        || op == Op::GroupNonUniformRotateKHR
        || lacks_scope(op)
}

/// The extensions' instructions have no operand for their scope.
fn lacks_scope(op: Op) -> bool {
    matches!(
        op,
        Op::SubgroupBallotKHR
            | Op::SubgroupFirstInvocationKHR
            | Op::SubgroupReadInvocationKHR
            | Op::SubgroupAllKHR
            | Op::SubgroupAnyKHR
            | Op::SubgroupAllEqualKHR
            | Op::GroupNonUniformQuadAllKHR
            | Op::GroupNonUniformQuadAnyKHR
    )
}

fn folded_function(op: Op) -> Option<Function> {
    Some(match op {
        Op::GroupNonUniformIAdd | Op::GroupNonUniformFAdd => Function::Add,
        Op::GroupNonUniformIMul | Op::GroupNonUniformFMul => Function::Multiply,
        Op::GroupNonUniformSMin | Op::GroupNonUniformUMin | Op::GroupNonUniformFMin => Function::Min,
        Op::GroupNonUniformSMax | Op::GroupNonUniformUMax | Op::GroupNonUniformFMax => Function::Max,
        Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => Function::And,
        Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => Function::Or,
        Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => Function::Xor,
        _ => return None,
    })
}

impl Translator<'_> {
    pub fn subgroup(&mut self, op: Op, of: &Type, operands: Instruction) -> Result<Vec<Number>> {
        let operands = operands.skip(if lacks_scope(op) { 0 } else { 1 });
        if let Some(function) = folded_function(op) {
            let among = self.among(operands)?;
            let is_signed = matches!(op, Op::GroupNonUniformSMin | Op::GroupNonUniformSMax);
            return self.each(of, operands.skip(1), 1, &|this, it| {
                let number = this.with_sign(it[0], is_signed);
                this.builder.fold_subgroup(function, among, number)
            });
        }
        if let Some(source) = self.source_invocation(op, operands)? {
            return self.each(of, operands, 1, &|this, it| Ok(this.builder.shuffle(it[0], source)));
        }
        // A ballot fits its first word, and the others are zero.
        let scalar = of.numeric_scalar()?;
        let word = self.vote(op, operands)?;
        let first = Number::new(if scalar == Scalar::Bool { scalar } else { Scalar::Uint(4) }, word);
        let mut numbers = vec![self.builder.convert(first, scalar)];
        numbers.resize(of.numbers as usize, Number::new(scalar, Builder::ZERO));
        Ok(numbers)
    }

    fn among(&mut self, operands: Instruction) -> Result<Among> {
        Ok(match GroupOperation::from_u32(operands.operand(0)) {
            Some(GroupOperation::Reduce) => Among::All,
            Some(GroupOperation::InclusiveScan) => Among::Inclusive,
            Some(GroupOperation::ExclusiveScan) => Among::Exclusive,
            Some(GroupOperation::ClusteredReduce) => Among::Cluster(self.constant(operands.operand(2))?),
            _ => return Err(unsupported("partitioned subgroups")),
        })
    }

    /// The invocation that a shuffle reads. `None` for any other instruction.
    fn source_invocation(&mut self, op: Op, operands: Instruction) -> Result<Option<Value>> {
        let [_value, operand, cluster] = operands.operands();
        let (operation, kept_bits) = match op {
            Op::GroupNonUniformBroadcastFirst | Op::SubgroupFirstInvocationKHR => {
                return Ok(Some(self.builder.first_invocation()));
            }
            Op::GroupNonUniformBroadcast | Op::GroupNonUniformShuffle | Op::SubgroupReadInvocationKHR => {
                return self.word(operand).map(Some);
            }
            Op::GroupNonUniformShuffleXor | Op::GroupNonUniformQuadSwap => (Some(Binary::Xor), 0),
            Op::GroupNonUniformShuffleUp => (Some(Binary::Subtract), 0),
            Op::GroupNonUniformShuffleDown => (Some(Binary::Add), 0),
            Op::GroupNonUniformQuadBroadcast => (None, !3),
            Op::GroupNonUniformRotateKHR => {
                let size = if cluster == 0 { SUBGROUP_SIZE } else { self.constant(cluster)? };
                (Some(Binary::Add), size.wrapping_neg())
            }
            _ => return Ok(None),
        };
        let mut operand = self.word(operand)?;
        let builder = &mut self.builder;
        if op == Op::GroupNonUniformQuadSwap {
            // The directions are numbered one below the bits that they flip.
            operand = builder.binary_with(Binary::Add, operand, 1);
        }
        let own = builder.built_in(BuiltIn::SubgroupInvocation, 0);
        let moved = operation.map_or(operand, |operation| builder.binary(operation, own, operand));
        let kept = builder.binary_with(Binary::And, own, kept_bits);
        let moved = builder.binary_with(Binary::And, moved, !kept_bits);
        Ok(Some(builder.binary(Binary::Or, kept, moved)))
    }

    fn vote(&mut self, op: Op, operands: Instruction) -> Result<Value> {
        let [first, second] = operands.operands();
        match op {
            Op::GroupNonUniformElect => {
                let own = self.builder.built_in(BuiltIn::SubgroupInvocation, 0);
                let lowest = self.builder.first_invocation();
                Ok(self.builder.binary(Binary::Equal, own, lowest))
            }
            Op::GroupNonUniformAllEqual | Op::SubgroupAllEqualKHR => {
                let lowest = self.builder.first_invocation();
                let mut differs = Builder::ZERO;
                for &number in &*self.numbers(first)? {
                    let other = self.builder.shuffle(number, lowest);
                    let is_other = self.builder.apply(Function::NotEqual, &[number, other])?;
                    differs = self.builder.binary(Binary::Or, differs, is_other.word());
                }
                Ok(self.compare_ballot(Binary::Equal, differs))
            }
            Op::GroupNonUniformBallotBitCount => {
                let mask = match self.among(operands)? {
                    Among::Inclusive => self.subgroup_mask(Mask::SubgroupLeMask),
                    Among::Exclusive => self.subgroup_mask(Mask::SubgroupLtMask),
                    _ => self.builder.constant(u32::MAX),
                };
                let ballot = self.word(second)?;
                let counted = self.builder.binary(Binary::And, ballot, mask);
                Ok(self.builder.unary(Unary::BitCount, counted))
            }
            Op::GroupNonUniformInverseBallot | Op::GroupNonUniformBallotBitExtract => {
                let is_own = op == Op::GroupNonUniformInverseBallot;
                let place =
                    if is_own { self.builder.built_in(BuiltIn::SubgroupInvocation, 0) } else { self.word(second)? };
                let ballot = self.word(first)?;
                let shifted = self.builder.binary(Binary::UnsignedShiftRight, ballot, place);
                let bit = self.builder.binary_with(Binary::And, shifted, 1);
                Ok(self.builder.binary_with(Binary::NotEqual, bit, 0))
            }
            _ => self.word(first).and_then(|word| self.vote_on_word(op, word)),
        }
    }

    fn vote_on_word(&mut self, op: Op, word: Value) -> Result<Value> {
        Ok(match op {
            Op::GroupNonUniformBallot | Op::SubgroupBallotKHR => self.builder.value(Expression::Ballot(word)),
            Op::GroupNonUniformBallotFindLSB => self.builder.unary(Unary::LowestBit, word),
            Op::GroupNonUniformBallotFindMSB => self.builder.unary(Unary::HighestBit, word),
            Op::GroupNonUniformAny | Op::SubgroupAnyKHR => self.compare_ballot(Binary::NotEqual, word),
            Op::GroupNonUniformAll | Op::SubgroupAllKHR => {
                let fails = self.builder.unary(Unary::Not, word);
                self.compare_ballot(Binary::Equal, fails)
            }
            Op::GroupNonUniformQuadAllKHR | Op::GroupNonUniformQuadAnyKHR => {
                let function = if op == Op::GroupNonUniformQuadAllKHR { Function::And } else { Function::Or };
                self.builder.fold_subgroup(function, Among::Cluster(4), Number::new(Scalar::Bool, word))?.word()
            }
            _ => return Err(refusal(op as u32)),
        })
    }

    /// Compares the ballot of a condition with zero.
    fn compare_ballot(&mut self, comparison: Binary, condition: Value) -> Value {
        let ballot = self.builder.value(Expression::Ballot(condition));
        self.builder.binary_with(comparison, ballot, 0)
    }
}
