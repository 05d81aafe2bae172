//! The binary form of SPIR-V: a header, and then instructions that each begin with their length and opcode.

use ::spirv::{MAGIC_NUMBER, Op};

/// A capture gives no alignment to a module, so its words are read from bytes.
pub type RawWord = [u8; 4];

/// The name of a result, a type or a label. No valid ID is 0.
pub type Id = u32;

const HEADER_WORDS: usize = 5;

/// Why a module cannot be read or rewritten.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The header is cut short, or lacks the magic number.
    #[error("a shader is not SPIR-V")]
    NotSpirv,
    /// An instruction has a length of zero, or runs past the end of the module.
    #[error("a shader's SPIR-V is damaged: the instruction at byte {offset} has a wrong length")]
    WrongLength { offset: usize },
    /// The header's bound on IDs is over the specification's limit.
    #[error("a shader's SPIR-V is damaged: its header claims {bound} IDs")]
    TooManyIds { bound: u32 },
}

pub fn has_magic(code: &[u8]) -> bool {
    code.starts_with(&MAGIC_NUMBER.to_le_bytes())
}

/// The version, such as `1.5`. It is read without the rest of the header, which may be damaged.
pub fn version(code: &[u8]) -> Option<String> {
    let (words, _) = code.as_chunks();
    let &[_, minor, major, _] = words.get(1)?;
    Some(format!("{major}.{minor}"))
}

/// The words before the first instruction.
#[derive(Clone, Copy)]
pub struct Header {
    pub version: u32,
    pub generator: u32,
    /// One more than the highest ID.
    pub id_bound: Id,
    pub schema: u32,
}

impl Header {
    pub fn read(code: &[u8]) -> Result<Self, Error> {
        let (words, _) = code.as_chunks();
        let header: &[RawWord; HEADER_WORDS] = words.first_chunk().ok_or(Error::NotSpirv)?;
        let [magic, version, generator, id_bound, schema] = header.map(u32::from_le_bytes);
        if magic != MAGIC_NUMBER {
            return Err(Error::NotSpirv);
        }
        Ok(Self { version, generator, id_bound, schema })
    }

    pub fn to_words(self) -> [u32; HEADER_WORDS] {
        [MAGIC_NUMBER, self.version, self.generator, self.id_bound, self.schema]
    }
}

/// One instruction. Its operands are counted from 0, and include its result's type and ID.
#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    first_word: u32,
    operands: &'a [RawWord],
}

impl<'a> Instruction<'a> {
    /// `None` for an opcode that is newer than the `spirv` crate.
    pub fn op(self) -> Option<Op> {
        Op::from_u32(self.opcode())
    }

    pub fn is(self, op: Op) -> bool {
        self.opcode() == op as u32
    }

    pub fn operand_count(self) -> usize {
        self.operands.len()
    }

    /// An operand that is missing reads as 0, which is no ID.
    pub fn operand(self, index: usize) -> u32 {
        self.operands_from(index).next().unwrap_or(0)
    }

    /// The first `N` operands, each as [`Self::operand`] reads it.
    pub fn operands<const N: usize>(self) -> [u32; N] {
        std::array::from_fn(|index| self.operand(index))
    }

    pub fn operands_from(self, index: usize) -> impl Iterator<Item = u32> + 'a {
        self.raw_operands_from(index).iter().copied().map(u32::from_le_bytes)
    }

    /// The literal string that begins at an operand, without its NUL.
    pub fn string(self, index: usize) -> &'a [u8] {
        let bytes = self.raw_operands_from(index).as_flattened();
        bytes.split(|&byte| byte == 0).next().unwrap_or_default()
    }

    /// The operands after the literal string that begins at `index`.
    pub fn operands_after_string(self, index: usize) -> impl Iterator<Item = u32> + 'a {
        let length_with_nul = self.string(index).len() + 1;
        self.operands_from(index + length_with_nul.div_ceil(size_of::<RawWord>()))
    }

    /// The whole instruction, as it is encoded.
    pub fn words(self) -> impl Iterator<Item = u32> + 'a {
        std::iter::once(self.first_word).chain(self.operands_from(0))
    }

    /// The same instruction, with its operands counted from `index`.
    pub fn skip(self, index: usize) -> Self {
        Self { operands: self.raw_operands_from(index), ..self }
    }

    pub fn opcode(self) -> u32 {
        self.first_word & 0xffff
    }

    fn raw_operands_from(self, index: usize) -> &'a [RawWord] {
        self.operands.get(index..).unwrap_or_default()
    }
}

/// The instructions of a module, up to the first that has a wrong length.
#[derive(Clone)]
pub struct Instructions<'a> {
    words: &'a [RawWord],
    /// The index in `words` of the next instruction.
    position: usize,
}

impl<'a> Instructions<'a> {
    /// The header is skipped unread, so that damage to it costs no instruction.
    pub fn of(code: &'a [u8]) -> Self {
        let (words, _) = code.as_chunks();
        Self { words, position: HEADER_WORDS }
    }

    /// Skips the remaining instructions, and fails unless they end with the module.
    pub fn finish(mut self) -> Result<(), Error> {
        self.by_ref().for_each(drop);
        if self.position < self.words.len() {
            return Err(Error::WrongLength { offset: self.position * size_of::<RawWord>() });
        }
        Ok(())
    }
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Instruction<'a>;

    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.words.get(self.position..)?;
        let first_word = u32::from_le_bytes(*rest.first()?);
        let word_count = (first_word >> 16) as usize;
        let operands = rest.get(1..word_count)?;
        self.position += word_count;
        Some(Instruction { first_word, operands })
    }
}

/// Appends an instruction to `words`.
pub fn emit(words: &mut Vec<u32>, op: Op, operands: &[u32]) {
    let word_count = operands.len() as u32 + 1;
    words.push(word_count << 16 | op as u32);
    words.extend(operands);
}
