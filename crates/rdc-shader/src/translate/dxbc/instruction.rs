//! An instruction's tokens, decoded.

use std::ops::Range;

use super::invalid;
use crate::{
    d3d::{
        bytes::Bytes,
        opcodes::{File, Opcode},
    },
    ir::Result,
};

/// The bit of a token that another extends.
const IS_EXTENDED: u32 = 1 << 31;
/// The type of extension that holds an opcode's texel offsets, or an operand's modifiers.
const FIRST_EXTENSION: u32 = 1;

pub struct Instruction {
    /// That of the plain form, if there is a `status`.
    pub opcode: Opcode,
    /// The bits of the opcode token whose meaning the opcode decides.
    pub controls: u32,
    pub texel_offsets: [i32; 3],
    pub operands: Vec<Operand>,
    /// Where a read tells whether its tiles are mapped.
    pub status: Option<Operand>,
    /// Its bytes in the program.
    pub offsets: Range<u32>,
}

impl Instruction {
    pub fn decode(opcode: Opcode, tokens: Bytes, offset: u32) -> Result<Self> {
        let offsets = offset..offset.saturating_add(tokens.len() as u32);
        let mut tokens = Tokens(tokens);
        let token = tokens.next()?;
        let extension = tokens.extension(token)?;
        let mut operands = Vec::new();
        while !tokens.0.is_empty() {
            // Old compilers leave a word of zeros after `sample_pos`.
            if opcode == Opcode::SamplePos && operands.len() == 3 {
                break;
            }
            operands.push(tokens.operand()?);
        }
        let plain = opcode.without_feedback();
        Ok(Self {
            opcode: plain.unwrap_or(opcode),
            controls: controls(token),
            texel_offsets: [9, 13, 17].map(|shift| (extension >> shift << 28).cast_signed() >> 28),
            status: (plain.is_some() && operands.len() > 1).then(|| operands.remove(1)),
            operands,
            offsets,
        })
    }

    pub fn operand(&self, index: usize) -> Result<&Operand> {
        self.operands.get(index).ok_or_else(|| invalid(format!("its instruction {:?} lacks an operand", self.opcode)))
    }

    pub fn saturates(&self) -> bool {
        self.controls & 1 << 2 != 0
    }

    /// Whether its condition holds for a word that is not zero, rather than for zero.
    pub fn tests_for_non_zero(&self) -> bool {
        self.controls & 1 << 7 != 0
    }
}

pub fn controls(opcode_token: u32) -> u32 {
    opcode_token >> 11 & 0x1fff
}

pub struct Operand {
    pub file: File,
    pub indices: Vec<Index>,
    /// A bit for each component that is written.
    pub mask: u32,
    /// The component that is read for each of the result's.
    pub swizzle: [usize; 4],
    pub is_negated: bool,
    pub is_absolute: bool,
    /// The words of an immediate.
    pub words: [u32; 4],
}

/// The sum of its two parts.
pub struct Index {
    pub constant: u32,
    pub relative: Option<Operand>,
}

impl Operand {
    /// The operand that follows the opcode token of a declaration.
    pub fn declared(tokens: Bytes) -> Result<Self> {
        Tokens(tokens.skip_words(1)).operand()
    }

    pub fn components(&self) -> impl Iterator<Item = usize> + use<> {
        components(self.mask)
    }

    pub fn index(&self, dimension: usize) -> Result<&Index> {
        self.indices.get(dimension).ok_or_else(|| invalid(format!("an operand of type {:?} lacks an index", self.file)))
    }

    /// Its first index, where that cannot be relative.
    pub fn number(&self) -> Result<u32> {
        Ok(self.index(0)?.constant)
    }
}

/// The components that have a bit in `mask`.
pub fn components(mask: u32) -> impl Iterator<Item = usize> {
    (0..4).filter(move |component| mask >> component & 1 != 0)
}

/// The rest of one instruction. That has at most 127 tokens, which bounds the nesting of relative indices.
struct Tokens<'a>(Bytes<'a>);

impl Tokens<'_> {
    fn next(&mut self) -> Result<u32> {
        if self.0.is_empty() {
            return Err(invalid("an instruction ends inside an operand"));
        }
        let token = self.0.word(0);
        self.0 = self.0.skip_words(1);
        Ok(token)
    }

    /// Passes the tokens that extend `token`, and gives that of the first type, or else 0.
    fn extension(&mut self, mut token: u32) -> Result<u32> {
        let mut found = 0;
        while token & IS_EXTENDED != 0 {
            token = self.next()?;
            if token & 0x3f == FIRST_EXTENSION {
                found = token;
            }
        }
        Ok(found)
    }

    fn operand(&mut self) -> Result<Operand> {
        let token = self.next()?;
        let modifiers = self.extension(token)? >> 6;
        let number = token >> 12 & 0xff;
        let file = File::from_number(number).ok_or_else(|| invalid(format!("it has an operand of type {number}")))?;

        let is_vector = token & 3 == 2;
        let selection = (token >> 4 & 0xff) as usize;
        let (mut mask, mut swizzle) = match token >> 2 & 3 {
            _ if !is_vector => (1, [0; 4]),
            0 => (token >> 4 & 0xf, [0, 1, 2, 3]),
            1 => (0xf, [0, 2, 4, 6].map(|shift| selection >> shift & 3)),
            _ => (1 << (selection & 3), [selection & 3; 4]),
        };
        let mut words = [0; 4];
        let mut word_count = 0;
        match file {
            File::Null => mask = 0,
            File::Immediate32 | File::Immediate64 if is_vector => word_count = 4,
            File::Immediate32 => word_count = 1,
            File::Immediate64 => {
                word_count = 2;
                swizzle = [0, 1, 0, 1];
            }
            _ => {}
        }
        for word in &mut words[..word_count] {
            *word = self.next()?;
        }
        let forms = (0..token >> 20 & 3).map(|dimension| token >> (22 + 3 * dimension) & 7);
        let indices = forms.map(|form| self.index(form)).collect::<Result<_>>()?;
        let is_negated = modifiers & 1 != 0;
        let is_absolute = modifiers & 2 != 0;
        Ok(Operand { file, indices, mask, swizzle, is_negated, is_absolute, words })
    }

    /// Takes a `D3D10_SB_OPERAND_INDEX_REPRESENTATION`.
    fn index(&mut self, form: u32) -> Result<Index> {
        let constant = match form {
            0 | 3 => self.next()?,
            2 => 0,
            // No register is so far away as to need the high word, which comes first.
            1 | 4 => self.next().and_then(|_| self.next())?,
            _ => return Err(invalid(format!("it has an index of type {form}"))),
        };
        let relative = if form >= 2 { Some(self.operand()?) } else { None };
        Ok(Index { constant, relative })
    }
}
