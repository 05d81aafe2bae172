//! LLVM's bitstream: nested blocks of records, whose fields are packed as abbreviations say.
//!
//! The `llvm-bitcode` crate reserves whatever length a file states, and asserts on odd fields, so it is not used.

use std::{collections::HashMap, rc::Rc};

use super::damaged;
use crate::{
    ir::{Error, Result},
    limits::{self, Budget},
};

const MAGIC: &[u8] = b"BC\xc0\xde";
/// The block that defines abbreviations for other blocks.
const BLOCK_INFO: u64 = 0;
/// What a record costs of the budget, besides its fields.
const RECORD_COST: usize = 8;
const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// The abbreviations that every block has.
mod standard {
    pub const END_BLOCK: u64 = 0;
    pub const ENTER_BLOCK: u64 = 1;
    pub const DEFINE: u64 = 2;
    pub const UNABBREVIATED: u64 = 3;
    pub const COUNT: u64 = 4;
}

pub enum Entry {
    /// The ID of a block that has just been entered.
    Block(u64),
    Record(Record),
}

pub struct Record {
    pub code: u64,
    pub fields: Vec<u64>,
}

impl Record {
    /// The first `N` fields, to be named by a pattern. Any that it lacks are 0.
    pub fn first<const N: usize>(&self) -> [u64; N] {
        std::array::from_fn(|index| self.fields.get(index).copied().unwrap_or(0))
    }

    pub fn after(&self, skipped: usize) -> &[u64] {
        self.fields.get(skipped..).unwrap_or_default()
    }

    /// The text whose bytes are the fields after those that are `skipped`.
    pub fn bytes(&self, skipped: usize) -> Vec<u8> {
        self.after(skipped).iter().map(|&field| field as u8).collect()
    }
}

#[derive(Clone, Copy)]
enum Encoding {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    /// Of the encoding that follows.
    Array,
    Char6,
    Blob,
}

type Abbreviation = Rc<[Encoding]>;

struct OpenBlock {
    id: u64,
    abbreviation_bits: u32,
    abbreviations: Vec<Abbreviation>,
    /// In bits.
    end: u64,
}

pub struct Stream<'a> {
    bytes: &'a [u8],
    /// In bits.
    position: u64,
    open: Vec<OpenBlock>,
    /// By the ID of the blocks that start with them.
    shared: HashMap<u64, Vec<Abbreviation>>,
    /// The kind of block that [`BLOCK_INFO`] is describing.
    described: u64,
    /// A literal field takes no bits, so the size of the code does not bound the fields.
    budget: Budget,
}

impl<'a> Stream<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        let bytes = bytes.strip_prefix(MAGIC).ok_or_else(|| damaged("it lacks LLVM's magic number"))?;
        let outermost = OpenBlock { id: u64::MAX, abbreviation_bits: 2, abbreviations: Vec::new(), end: u64::MAX };
        let budget = Budget::new(limits::BITCODE_FIELDS.min(bytes.len().saturating_mul(64)));
        Ok(Self { bytes, position: 0, open: vec![outermost], shared: HashMap::new(), described: 0, budget })
    }

    /// `None` at the end of the innermost block, which is then left.
    pub fn entry(&mut self) -> Result<Option<Entry>> {
        loop {
            let block = self.innermost()?;
            let (is_info, bits) = (block.id == BLOCK_INFO, block.abbreviation_bits);
            self.spend(RECORD_COST as u64)?;
            match self.fixed(bits)? {
                standard::END_BLOCK => {
                    self.align();
                    self.open.pop();
                    if !is_info {
                        return Ok(None);
                    }
                }
                standard::ENTER_BLOCK => match self.enter()? {
                    BLOCK_INFO => {}
                    id => return Ok(Some(Entry::Block(id))),
                },
                standard::DEFINE => {
                    let abbreviation = self.abbreviation()?;
                    match is_info {
                        true => self.shared.entry(self.described).or_default().push(abbreviation),
                        false => self.innermost()?.abbreviations.push(abbreviation),
                    }
                }
                id => match self.read_record(id)? {
                    record @ Record { code: 1, .. } if is_info => [self.described] = record.first(),
                    _ if is_info => {}
                    record => return Ok(Some(Entry::Record(record))),
                },
            }
        }
    }

    /// As [`entry`](Self::entry), but it passes over nested blocks.
    pub fn record(&mut self) -> Result<Option<Record>> {
        loop {
            match self.entry()? {
                Some(Entry::Block(_)) => self.skip_block(),
                Some(Entry::Record(record)) => return Ok(Some(record)),
                None => return Ok(None),
            }
        }
    }

    pub fn skip_block(&mut self) {
        self.position = self.open.pop().map_or(u64::MAX, |block| block.end);
    }

    fn innermost(&mut self) -> Result<&mut OpenBlock> {
        self.open.last_mut().ok_or_else(|| damaged("it ends a block that it did not begin"))
    }

    fn enter(&mut self) -> Result<u64> {
        let id = self.variable(8)?;
        let abbreviation_bits = self.width(4)?;
        self.align();
        let end = 32 * self.fixed(32)? + self.position;
        if self.open.len() > limits::DEPTH {
            return Err(Error::TooLarge { what: "levels of blocks in its bitcode", limit: limits::DEPTH });
        }
        let abbreviations = self.shared.get(&id).cloned().unwrap_or_default();
        self.spend(abbreviations.len() as u64)?;
        self.open.push(OpenBlock { id, abbreviation_bits, abbreviations, end });
        Ok(id)
    }

    fn abbreviation(&mut self) -> Result<Abbreviation> {
        let count = self.variable(5)?;
        self.spend(count)?;
        (0..count).map(|_| self.encoding()).collect()
    }

    fn encoding(&mut self) -> Result<Encoding> {
        if self.fixed(1)? == 1 {
            return Ok(Encoding::Literal(self.variable(8)?));
        }
        Ok(match self.fixed(3)? {
            1 => Encoding::Fixed(self.width(5)?),
            2 => Encoding::Variable(self.width(5)?),
            3 => Encoding::Array,
            4 => Encoding::Char6,
            5 => Encoding::Blob,
            _ => return Err(damaged("an abbreviation has an unknown encoding")),
        })
    }

    fn read_record(&mut self, id: u64) -> Result<Record> {
        let mut fields = Vec::new();
        if id == standard::UNABBREVIATED {
            let code = self.variable(6)?;
            self.array(Encoding::Variable(6), &mut fields)?;
            return Ok(Record { code, fields });
        }
        let defined = self.innermost()?.abbreviations.get((id - standard::COUNT) as usize).cloned();
        let abbreviation = defined.ok_or_else(|| damaged("a record has an unknown abbreviation"))?;
        self.spend(abbreviation.len() as u64)?;
        let mut encodings = abbreviation.iter().copied();
        // An encoding that is missing fails as a nested array does.
        let code = self.scalar(encodings.next().unwrap_or(Encoding::Array))?;
        while let Some(encoding) = encodings.next() {
            match encoding {
                Encoding::Array => self.array(encodings.next().unwrap_or(Encoding::Array), &mut fields)?,
                Encoding::Blob => {
                    let length = self.variable(6)?;
                    self.align();
                    self.repeat(Encoding::Fixed(8), length, &mut fields)?;
                    self.align();
                }
                _ => fields.push(self.scalar(encoding)?),
            }
        }
        Ok(Record { code, fields })
    }

    fn array(&mut self, encoding: Encoding, fields: &mut Vec<u64>) -> Result<()> {
        let length = self.variable(6)?;
        self.repeat(encoding, length, fields)
    }

    fn repeat(&mut self, encoding: Encoding, count: u64, fields: &mut Vec<u64>) -> Result<()> {
        self.spend(count)?;
        for _ in 0..count {
            fields.push(self.scalar(encoding)?);
        }
        Ok(())
    }

    fn scalar(&mut self, encoding: Encoding) -> Result<u64> {
        match encoding {
            Encoding::Literal(field) => Ok(field),
            Encoding::Fixed(bits) => self.fixed(bits),
            Encoding::Variable(0) => Ok(0),
            Encoding::Variable(bits) => self.variable(bits),
            Encoding::Char6 => Ok(CHAR6[self.fixed(6)? as usize].into()),
            Encoding::Array | Encoding::Blob => Err(damaged("an abbreviation has an array where a number belongs")),
        }
    }

    /// `bits` is at most 32.
    fn fixed(&mut self, bits: u32) -> Result<u64> {
        let end = self.position.saturating_add(bits.into());
        if end > 8 * self.bytes.len() as u64 {
            return Err(damaged("it is cut short"));
        }
        let bytes = &self.bytes[(self.position / 8) as usize..end.div_ceil(8) as usize];
        let window = bytes.iter().rfold(0, |window, &byte| window << 8 | u64::from(byte));
        let field = window >> (self.position % 8) & ((1 << bits) - 1);
        self.position = end;
        Ok(field)
    }

    /// A number in pieces of `bits`, whose highest says that another follows.
    fn variable(&mut self, bits: u32) -> Result<u64> {
        let more = 1 << (bits - 1);
        let mut number = 0;
        for shift in (0..u64::BITS).step_by((bits as usize - 1).max(1)) {
            let piece = self.fixed(bits)?;
            number |= (piece & (more - 1)) << shift;
            if piece & more == 0 {
                return Ok(number);
            }
        }
        Err(damaged("a number has more than 64 bits"))
    }

    fn width(&mut self, bits: u32) -> Result<u32> {
        let width = self.variable(bits)?;
        if width <= 32 { Ok(width as u32) } else { Err(damaged("a field has more than 32 bits")) }
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    pub fn spend(&mut self, cost: u64) -> Result<()> {
        match self.budget.try_spend(usize::try_from(cost).unwrap_or(usize::MAX)) {
            true => Ok(()),
            false => Err(damaged("it has more fields than its size or the limit allows")),
        }
    }
}
