//! The block of the module, which holds all the others.

use std::collections::VecDeque;

use super::{
    Definition, Function, Module, Type, Value, Variable, alignment, block, constants, damaged, function, index,
    metadata,
    stream::{Entry, Record, Stream},
};
use crate::{
    ir::{Error, Result},
    names,
};

mod code {
    pub const VERSION: u64 = 1;
    pub const TRIPLE: u64 = 2;
    pub const DATA_LAYOUT: u64 = 3;
    pub const VARIABLE: u64 = 7;
    pub const FUNCTION: u64 = 8;
}

/// Operands are relative to their instruction, and names are in blocks of symbols.
const LLVM_3_7: u64 = 1;
const EXTERNAL_LINKAGE: u64 = 0;

/// How much of a module is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Every function is left without its blocks.
    Declarations,
    Whole,
}

impl Module {
    pub fn read(bitcode: &[u8], extent: Extent) -> Result<Self> {
        let stream = &mut Stream::new(bitcode)?;
        if !matches!(stream.entry()?, Some(Entry::Block(block::MODULE))) {
            return Err(damaged("it does not begin with a module"));
        }
        let mut module = Self::default();
        // Bodies come in the order of the functions that have one.
        let mut awaited = VecDeque::new();
        while let Some(entry) = stream.entry()? {
            match entry {
                Entry::Record(record) => module.add(&record, &mut awaited)?,
                Entry::Block(block::FUNCTION) if extent == Extent::Whole => {
                    let owner = awaited.pop_front().ok_or_else(|| damaged("it has a body with no function"))?;
                    function::read(stream, &mut module, owner)?;
                }
                Entry::Block(id) => module.read_block(stream, id)?,
            }
        }
        Ok(module)
    }

    fn read_block(&mut self, stream: &mut Stream, id: u64) -> Result<()> {
        match id {
            block::TYPES => self.types.read(stream)?,
            block::CONSTANTS => constants::read(stream, &mut self.types, &mut self.globals.values)?,
            block::METADATA => {
                let added = metadata::read(stream, self)?;
                self.globals.metadata.extend(added);
            }
            block::SYMBOLS => {
                while let Some(record) = stream.record()? {
                    let [id] = record.first();
                    let value = self.globals.values.get_mut(index(id));
                    value.ok_or_else(|| damaged("a symbol names nothing"))?.name = names::from_bytes(&record.bytes(1));
                }
            }
            block::ATTRIBUTE_GROUPS => {
                while let Some(record) = stream.record()? {
                    let [id] = record.first();
                    self.attribute_groups.insert(id, record.after(1).into());
                }
            }
            block::ATTRIBUTES => {
                while let Some(record) = stream.record()? {
                    self.attribute_lists.push(record.fields);
                }
            }
            _ => stream.skip_block(),
        }
        Ok(())
    }

    fn add(&mut self, record: &Record, awaited: &mut VecDeque<usize>) -> Result<()> {
        match record.code {
            code::VERSION if record.fields != [LLVM_3_7] => {
                return Err(Error::Unsupported("bitcode that is not LLVM 3.7's".into()));
            }
            code::TRIPLE => self.triple = names::from_bytes(&record.bytes(0)),
            code::DATA_LAYOUT => self.data_layout = names::from_bytes(&record.bytes(0)),
            code::VARIABLE => self.add_variable(record)?,
            code::FUNCTION => {
                let [of, _convention, is_declaration, _linkage, attributes] = record.first();
                let of = self.types.id(of)?;
                let signature = self.types.pointee(of).unwrap_or(of);
                let pointer = self.types.intern(Type::Pointer { to: signature, space: 0 })?;
                awaited.extend((is_declaration == 0).then_some(self.functions.len()));
                let value = self.globals.values.len();
                self.globals.values.push(Value::new(pointer, Definition::Function(self.functions.len())));
                let attributes = index(attributes).checked_sub(1);
                self.functions.push(Function { value, signature, attributes, ..Function::default() });
            }
            _ => {}
        }
        Ok(())
    }

    fn add_variable(&mut self, record: &Record) -> Result<()> {
        let [of, flags, initialiser, linkage, aligned] = record.first();
        let mut of = self.types.id(of)?;
        let states_contents = flags & 2 != 0;
        if states_contents {
            of = self.types.intern(Type::Pointer { to: of, space: (flags >> 2) as u32 })?;
        }
        let variable = Variable {
            is_constant: flags & 1 != 0,
            is_internal: linkage != EXTERNAL_LINKAGE,
            initialiser: index(initialiser).checked_sub(1),
            alignment: alignment(aligned),
        };
        self.globals.values.push(Value::new(of, Definition::Variable(variable)));
        Ok(())
    }
}
