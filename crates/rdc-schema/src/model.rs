//! A compiled schema. Types refer to one another by their index in its tables.

use alloc::{boxed::Box, string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use crate::{Enum, Expr};

/// Every layout of one API.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Schema {
    /// Sorted by ID.
    pub chunks: Vec<ChunkDef>,
    pub records: Vec<Record>,
    pub enums: Vec<Enum>,
    /// The type name that each kind of handle is shown with.
    pub handles: Vec<String>,
    /// The record that each `sType` stands for in a pNext chain, sorted by `sType`.
    pub chain: Vec<(u32, usize)>,
    /// The enum that names those `sType` values.
    pub structure_type: Option<usize>,
}

impl Schema {
    pub fn chunk(&self, id: u16) -> Option<&ChunkDef> {
        self.chunks.binary_search_by_key(&id, |chunk| chunk.id).ok().map(|at| &self.chunks[at])
    }

    pub fn layout(&self, id: u16) -> Option<&Record> {
        match self.chunk(id)?.payload {
            Payload::Layout(record) => Some(&self.records[record]),
            Payload::Unwritten | Payload::Opaque => None,
        }
    }

    pub fn chained(&self, structure_type: u32) -> Option<&Record> {
        let at = self.chain.binary_search_by_key(&structure_type, |link| link.0).ok()?;
        Some(&self.records[self.chain[at].1])
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ChunkDef {
    pub id: u16,
    pub name: String,
    pub payload: Payload,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Payload {
    Layout(usize),
    /// RenderDoc reserves the ID and never writes it.
    Unwritten,
    /// Known by name only.
    Opaque,
}

/// A structure, or a chunk's whole payload.
#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    /// The name in the schema's source. Only the compiler needs it.
    #[serde(skip)]
    pub ident: String,
    /// The name that exports show.
    pub name: String,
    pub kind: RecordKind,
    /// How many values an interpreter must remember for expressions while it reads this record.
    pub slots: usize,
    /// Some field of its own names a resource that the chunk creates.
    pub creates: bool,
    pub body: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RecordKind {
    Layout,
    Struct,
    Union,
    /// A Vulkan structure, whose body follows its `sType` and pNext chain.
    Chained,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Step {
    Field(Field),
    If {
        condition: Expr,
        then: Vec<Step>,
        otherwise: Vec<Step>,
    },
    Repeat {
        count: Expr,
        body: Vec<Step>,
    },
    Group {
        name: String,
        type_name: String,
        body: Vec<Step>,
    },
    /// The rest of the chunk cannot be read. The text says what was not understood.
    Unknown(String),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    /// The name in expressions and typed readers. Only the compiler needs it.
    #[serde(skip)]
    pub member: String,
    pub ty: Type,
    pub hidden: bool,
    pub key: bool,
    /// The kind of resource that this handle brings into being.
    pub creates: Option<String>,
    /// Where its value goes, if an expression uses it.
    pub slot: Option<usize>,
    /// For a structure whose members are used out here: pairs of its slot and ours.
    pub lifts: Vec<(usize, usize)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Type {
    Number(Number),
    Bool,
    Char,
    Address,
    Handle(usize),
    Enum(usize),
    String,
    Bytes,
    Raw(Box<Expr>),
    Record(usize),
    Array { element: Box<Type>, fixed: Option<u32> },
    Nullable(Box<Type>),
    Computed(Box<Type>, Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Number {
    /// Each holds its width in bytes.
    Unsigned(u8),
    Signed(u8),
    Float(u8),
}

impl Number {
    pub fn width(self) -> u8 {
        let (Self::Unsigned(width) | Self::Signed(width) | Self::Float(width)) = self;
        width
    }

    /// Cuts `bits` to this width, then extends the sign if there is one.
    pub fn widen(self, bits: u64) -> u64 {
        let unused = 64 - 8 * u32::from(self.width());
        match self {
            Self::Signed(_) => ((bits << unused).cast_signed() >> unused).cast_unsigned(),
            Self::Unsigned(_) | Self::Float(_) => bits << unused >> unused,
        }
    }
}
