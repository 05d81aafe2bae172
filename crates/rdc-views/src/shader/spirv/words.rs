//! A SPIR-V module as instructions, and the numbers of the specification that reflection needs.

use crate::shader::types::terminated;

pub const MAGIC: [u8; 4] = 0x0723_0203_u32.to_le_bytes();
const HEADER_WORDS: usize = 5;

pub mod op {
    pub const SOURCE_CONTINUED: u16 = 2;
    pub const SOURCE: u16 = 3;
    pub const NAME: u16 = 5;
    pub const MEMBER_NAME: u16 = 6;
    pub const STRING: u16 = 7;
    pub const LINE: u16 = 8;
    pub const EXT_INST_IMPORT: u16 = 11;
    pub const EXT_INST: u16 = 12;
    pub const ENTRY_POINT: u16 = 15;
    pub const EXECUTION_MODE: u16 = 16;
    pub const TYPE_BOOL: u16 = 20;
    pub const TYPE_INT: u16 = 21;
    pub const TYPE_FLOAT: u16 = 22;
    pub const TYPE_VECTOR: u16 = 23;
    pub const TYPE_MATRIX: u16 = 24;
    pub const TYPE_IMAGE: u16 = 25;
    pub const TYPE_SAMPLER: u16 = 26;
    pub const TYPE_SAMPLED_IMAGE: u16 = 27;
    pub const TYPE_ARRAY: u16 = 28;
    pub const TYPE_RUNTIME_ARRAY: u16 = 29;
    pub const TYPE_STRUCT: u16 = 30;
    pub const TYPE_POINTER: u16 = 32;
    pub const CONSTANT: u16 = 43;
    pub const SPEC_CONSTANT_TRUE: u16 = 48;
    pub const SPEC_CONSTANT_FALSE: u16 = 49;
    pub const SPEC_CONSTANT: u16 = 50;
    pub const SPEC_CONSTANT_OP: u16 = 52;
    pub const FUNCTION: u16 = 54;
    pub const VARIABLE: u16 = 59;
    pub const DECORATE: u16 = 71;
    pub const MEMBER_DECORATE: u16 = 72;
    pub const VECTOR_SHUFFLE: u16 = 79;
    pub const COMPOSITE_EXTRACT: u16 = 81;
    pub const COMPOSITE_INSERT: u16 = 82;
    pub const I_ADD: u16 = 128;
    pub const I_SUB: u16 = 130;
    pub const I_MUL: u16 = 132;
    pub const U_DIV: u16 = 134;
    pub const S_DIV: u16 = 135;
    pub const SHIFT_RIGHT_LOGICAL: u16 = 194;
    pub const SHIFT_LEFT_LOGICAL: u16 = 196;
    pub const SWITCH: u16 = 251;
    pub const TYPE_ACCELERATION_STRUCTURE: u16 = 5341;
}

pub mod decoration {
    pub const SPEC_ID: u32 = 1;
    pub const BUFFER_BLOCK: u32 = 3;
    pub const ROW_MAJOR: u32 = 4;
    pub const ARRAY_STRIDE: u32 = 6;
    pub const MATRIX_STRIDE: u32 = 7;
    pub const BUILT_IN: u32 = 11;
    pub const LOCATION: u32 = 30;
    pub const BINDING: u32 = 33;
    pub const DESCRIPTOR_SET: u32 = 34;
    pub const OFFSET: u32 = 35;
}

pub mod class {
    pub const UNIFORM_CONSTANT: u32 = 0;
    pub const INPUT: u32 = 1;
    pub const UNIFORM: u32 = 2;
    pub const OUTPUT: u32 = 3;
    pub const PUSH_CONSTANT: u32 = 9;
    pub const STORAGE_BUFFER: u32 = 12;
}

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    pub op: u16,
    operands: &'a [[u8; 4]],
}

impl<'a> Instruction<'a> {
    /// 0, which is no ID, if there is none.
    pub fn word(self, index: usize) -> u32 {
        self.words(index).next().unwrap_or(0)
    }

    pub fn words(self, from: usize) -> impl Iterator<Item = u32> + 'a {
        self.operands.get(from..).unwrap_or_default().iter().copied().map(u32::from_le_bytes)
    }

    /// The string that begins at an operand.
    pub fn text(self, from: usize) -> &'a [u8] {
        let bytes = self.operands.get(from..).unwrap_or_default().as_flattened();
        bytes.split(|&byte| byte == 0).next().unwrap_or_default()
    }

    pub fn name(self, from: usize) -> String {
        terminated(self.operands.get(from..).unwrap_or_default().as_flattened())
    }
}

/// Ends early at an instruction with a wrong length.
pub struct Instructions<'a>(&'a [[u8; 4]]);

impl<'a> Instructions<'a> {
    pub fn of(code: &'a [u8]) -> Self {
        Self(code.as_chunks().0.get(HEADER_WORDS..).unwrap_or_default())
    }

    pub fn is_finished(&self) -> bool {
        self.0.is_empty()
    }
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Instruction<'a>;

    fn next(&mut self) -> Option<Self::Item> {
        let first = u32::from_le_bytes(*self.0.first()?);
        let (own, rest) = self.0.split_at_checked((first >> 16) as usize)?;
        let operands = own.get(1..)?;
        self.0 = rest;
        Some(Instruction { op: first as u16, operands })
    }
}
