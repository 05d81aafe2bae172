//! Writes small modules for tests.

use ::spirv::Op;

use super::binary::{Header, emit};

/// Beyond every value that Khronos has given out.
pub const UNKNOWN_ENUMERANT: u32 = 0x7fff_fff0;
const UNKNOWN_OPCODE: u32 = 0xfff0;

pub struct Assembler {
    words: Vec<u32>,
}

impl Assembler {
    pub fn new(id_bound: u32) -> Self {
        let header = Header { version: 0x1_0500, generator: 0, id_bound, schema: 0 };
        Self { words: header.to_words().into() }
    }

    pub fn op(mut self, op: Op, operands: &[u32]) -> Self {
        emit(&mut self.words, op, operands);
        self
    }

    /// An instruction from a later version of SPIR-V.
    pub fn unknown_op(mut self, operands: &[u32]) -> Self {
        let word_count = operands.len() as u32 + 1;
        self.words.push(word_count << 16 | UNKNOWN_OPCODE);
        self.words.extend(operands);
        self
    }

    pub fn bytes(self) -> Vec<u8> {
        bytes(&self.words)
    }
}

pub fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The operands of a literal string.
pub fn string(text: &str) -> Vec<u32> {
    let padded = [text.as_bytes(), &[0; 4]].concat();
    let (words, _) = padded.as_chunks();
    words.iter().copied().map(u32::from_le_bytes).collect()
}
