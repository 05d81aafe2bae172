//! Short ways to read rspirv's instructions.

use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Op, Word},
};

/// rspirv keeps an instruction's result type and result ID apart, so operand 0 is the first after them.
pub trait Operands {
    fn op(&self) -> Op;

    /// The ID of the result, or 0, which is no ID.
    fn id(&self) -> Word;

    /// The ID of the result's type, or 0.
    fn type_id(&self) -> Word;

    /// An operand that is an ID or a 32-bit literal, or else 0.
    fn word(&self, index: usize) -> Word;

    fn words_from(&self, index: usize) -> impl Iterator<Item = Word>;

    /// The first `N` operands, each as [`Self::word`] reads it.
    fn words<const N: usize>(&self) -> [Word; N] {
        std::array::from_fn(|index| self.word(index))
    }

    /// The operands that are IDs.
    fn ids(&self) -> impl Iterator<Item = Word>;

    fn is_access_chain(&self) -> bool {
        matches!(self.op(), Op::AccessChain | Op::InBoundsAccessChain)
    }
}

impl Operands for Instruction {
    fn op(&self) -> Op {
        self.class.opcode
    }

    fn id(&self) -> Word {
        self.result_id.unwrap_or(0)
    }

    fn type_id(&self) -> Word {
        self.result_type.unwrap_or(0)
    }

    fn word(&self, index: usize) -> Word {
        match self.operands.get(index) {
            Some(Operand::LiteralBit32(word) | Operand::LiteralExtInstInteger(word)) => *word,
            operand => operand.and_then(Operand::id_ref_any).unwrap_or(0),
        }
    }

    fn words_from(&self, index: usize) -> impl Iterator<Item = Word> {
        (index..self.operands.len()).map(|index| self.word(index))
    }

    fn ids(&self) -> impl Iterator<Item = Word> {
        self.operands.iter().filter_map(Operand::id_ref_any)
    }
}
