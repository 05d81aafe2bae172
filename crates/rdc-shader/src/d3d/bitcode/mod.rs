//! LLVM 3.7 bitcode, which DXIL is. It is read as it stands, and [`dxil`](super::dxil) says what it means.
//!
//! Every [`TypeId`] that is read is in range. Values and metadata can refer ahead, so looking one up can fail.

mod constants;
mod function;
mod instruction;
mod metadata;
mod module;
mod stream;
mod types;

use std::collections::HashMap;

pub use self::{
    instruction::*,
    metadata::{Metadata, Node, code as metadata_code},
    module::Extent,
    types::{Type, TypeId, Types},
};
use crate::ir::{Error, Result};

/// A module's values are numbered first. Each function goes on from there.
pub type ValueId = usize;

/// Block IDs.
mod block {
    pub const MODULE: u64 = 8;
    pub const ATTRIBUTES: u64 = 9;
    pub const ATTRIBUTE_GROUPS: u64 = 10;
    pub const CONSTANTS: u64 = 11;
    pub const FUNCTION: u64 = 12;
    pub const SYMBOLS: u64 = 14;
    pub const METADATA: u64 = 15;
    pub const ATTACHMENTS: u64 = 16;
    pub const TYPES: u64 = 17;
}

#[derive(Default)]
pub struct Module {
    pub triple: String,
    pub data_layout: String,
    pub types: Types,
    pub globals: Table,
    pub functions: Vec<Function>,
    /// The name of each list, and the metadata in it.
    pub named_metadata: Vec<(String, Vec<usize>)>,
    /// The names of what can be attached to instructions, by ID.
    pub attachment_kinds: HashMap<u64, String>,
    /// The fields of each group of attributes, by its ID.
    pub attribute_groups: HashMap<u64, Vec<u64>>,
    /// The groups of each list of attributes.
    pub attribute_lists: Vec<Vec<u64>>,
}

/// The values and the metadata that a module or a function adds.
#[derive(Default)]
pub struct Table {
    pub values: Vec<Value>,
    pub metadata: Vec<Metadata>,
}

pub struct Value {
    pub of: TypeId,
    /// It is empty where the compiler kept none.
    pub name: String,
    pub definition: Definition,
}

pub enum Definition {
    Variable(Variable),
    /// An index of [`Module::functions`].
    Function(usize),
    Parameter,
    /// An instruction's.
    Result,
    Undefined,
    Zero,
    /// The bits of a float, or those of an integer extended by its sign.
    Number(u64),
    /// The bits of each element of an array or a vector.
    Numbers(Vec<u64>),
    Aggregate(Vec<ValueId>),
    Expression(Box<Instruction>),
}

#[derive(Clone, Copy)]
pub struct Variable {
    pub is_constant: bool,
    pub is_internal: bool,
    pub initialiser: Option<ValueId>,
    /// In bytes, or 0.
    pub alignment: u32,
}

#[derive(Default)]
pub struct Function {
    pub value: ValueId,
    pub signature: TypeId,
    /// An index of [`Module::attribute_lists`].
    pub attributes: Option<usize>,
    /// Its parameters come first.
    pub locals: Table,
    /// A declaration has none.
    pub blocks: Vec<Block>,
}

#[derive(Default)]
pub struct Block {
    pub name: String,
    /// Only the last is a terminator.
    pub instructions: Vec<Instruction>,
}

/// The values and the metadata that can be named inside a function, or outside them all.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub module: &'a Module,
    locals: Option<&'a Table>,
}

impl Module {
    pub fn scope(&self) -> Scope<'_> {
        Scope { module: self, locals: None }
    }

    pub fn scope_of<'a>(&'a self, function: &'a Function) -> Scope<'a> {
        Scope { module: self, locals: Some(&function.locals) }
    }
}

impl<'a> Scope<'a> {
    pub fn value(self, id: ValueId) -> Result<&'a Value> {
        let globals = &self.module.globals.values;
        let found = globals.get(id).or_else(|| self.locals?.values.get(id - globals.len()));
        found.ok_or_else(|| damaged("it names a value that it lacks"))
    }

    /// The bits of a scalar constant.
    pub fn constant(self, id: ValueId) -> Option<u64> {
        match self.value(id).ok()?.definition {
            Definition::Number(bits) => Some(bits),
            Definition::Zero => Some(0),
            _ => None,
        }
    }

    pub fn function(self, id: ValueId) -> Option<&'a Function> {
        let Definition::Function(index) = self.value(id).ok()?.definition else { return None };
        self.module.functions.get(index)
    }
}

impl Value {
    fn new(of: TypeId, definition: Definition) -> Self {
        Self { of, name: String::new(), definition }
    }
}

fn damaged(cause: &str) -> Error {
    Error::Invalid(format!("its bitcode is damaged: {cause}"))
}

/// An ID or a count, which has 32 bits on any machine.
fn index(field: u64) -> usize {
    field as u32 as usize
}

/// A field that has its sign in its lowest bit.
fn signed(field: u64) -> i64 {
    let magnitude = (field >> 1).cast_signed();
    match field {
        1 => i64::MIN,
        _ if field & 1 == 1 => -magnitude,
        _ => magnitude,
    }
}

/// The bytes that a field gives as their logarithm plus 1.
fn alignment(field: u64) -> u32 {
    1 << (field & 31) >> 1
}
