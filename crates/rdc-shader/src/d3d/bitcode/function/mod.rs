//! The body of a function: its constants, instructions, names and source locations.

mod decoder;

use super::{
    Attachment, Block, Definition, Instruction, Location, Module, Table, Type, Value, block, constants, damaged, index,
    metadata,
    stream::{Entry, Record, Stream},
};
use crate::{ir::Result, names};

mod code {
    pub const BLOCK_COUNT: u64 = 1;
    pub const SAME_LOCATION: u64 = 33;
    pub const LOCATION: u64 = 35;
}

/// The code of a symbol that names a block, and not a value.
const BLOCK_SYMBOL: u64 = 2;

struct Body<'a> {
    module: &'a mut Module,
    locals: Table,
    instructions: Vec<Instruction>,
    /// One for each terminator so far. They get their instructions last.
    blocks: Vec<Block>,
    location: Option<Location>,
}

pub fn read(stream: &mut Stream, module: &mut Module, owner: usize) -> Result<()> {
    let Type::Function { parameters, .. } = &module.types[module.functions[owner].signature] else {
        return Err(damaged("a function has another type"));
    };
    stream.spend(parameters.len() as u64 * 8)?;
    let values = parameters.iter().map(|&of| Value::new(of, Definition::Parameter)).collect();
    let locals = Table { values, metadata: Vec::new() };
    let mut body = Body { module, locals, instructions: Vec::new(), blocks: Vec::new(), location: None };
    while let Some(entry) = stream.entry()? {
        match entry {
            Entry::Record(record) => body.add(&record)?,
            Entry::Block(id) => body.read_block(stream, id)?,
        }
    }

    let Body { locals, instructions, mut blocks, .. } = body;
    let mut current = 0;
    for instruction in instructions {
        let block = blocks.get_mut(current).ok_or_else(|| damaged("a function ends inside a block"))?;
        current += usize::from(instruction.is_terminator());
        block.instructions.push(instruction);
    }
    module.functions[owner].locals = locals;
    module.functions[owner].blocks = blocks;
    Ok(())
}

impl Body<'_> {
    fn add(&mut self, record: &Record) -> Result<()> {
        match record.code {
            code::BLOCK_COUNT => {}
            code::LOCATION | code::SAME_LOCATION => {
                if record.code == code::LOCATION {
                    let [line, column, scope] = record.first();
                    let scope = index(scope).checked_sub(1);
                    self.location = Some(Location { line: line as u32, column: column as u32, scope });
                }
                let last = self.instructions.last_mut().ok_or_else(|| damaged("a location has no instruction"))?;
                last.location = self.location;
            }
            _ => {
                let instruction = decoder::decode(record, self.module, &mut self.locals)?;
                self.blocks.extend(instruction.is_terminator().then(Block::default));
                self.instructions.push(instruction);
            }
        }
        Ok(())
    }

    fn read_block(&mut self, stream: &mut Stream, id: u64) -> Result<()> {
        match id {
            block::CONSTANTS => constants::read(stream, &mut self.module.types, &mut self.locals.values)?,
            block::METADATA => self.locals.metadata.extend(metadata::read(stream, self.module)?),
            block::SYMBOLS => {
                while let Some(record) = stream.record()? {
                    let name = self.name_mut(&record).ok_or_else(|| damaged("a symbol names nothing"))?;
                    *name = names::from_bytes(&record.bytes(1));
                }
            }
            block::ATTACHMENTS => {
                while let Some(record) = stream.record()? {
                    self.attach(&record)?;
                }
            }
            _ => stream.skip_block(),
        }
        Ok(())
    }

    fn name_mut(&mut self, symbol: &Record) -> Option<&mut String> {
        let [id] = symbol.first().map(index);
        if symbol.code == BLOCK_SYMBOL {
            return Some(&mut self.blocks.get_mut(id)?.name);
        }
        Some(&mut self.locals.values.get_mut(id.checked_sub(self.module.globals.values.len())?)?.name)
    }

    /// A record with no instruction before its pairs is about the function itself.
    fn attach(&mut self, record: &Record) -> Result<()> {
        if record.fields.len() % 2 == 1 {
            let [id] = record.first().map(index);
            let instruction =
                self.instructions.get_mut(id).ok_or_else(|| damaged("an attachment has no instruction"))?;
            let pairs = record.after(1).as_chunks().0.iter();
            instruction.attachments.extend(pairs.map(|&[kind, id]| Attachment { kind, metadata: index(id) }));
        }
        Ok(())
    }
}
