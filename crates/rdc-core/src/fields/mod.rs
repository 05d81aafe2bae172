//! Any chunk's fields by name, each with its bytes, from one interpreter of the schema.
//!
//! [`Chunk::walk`] streams them to a [`Visitor`], and keeps nothing. [`Chunk::children`] gives one level of the tree.

mod interpreter;
mod tree;

use alloc::string::String;
use core::ops::Range;

pub(crate) use interpreter::run;
use rdc_schema::{Enum, Number, Schema, Type};
pub use tree::{Child, Content};

use crate::{Blob, Chunk, Finding, ResourceId};

/// What is known of a field, or of an array's element, before it is read.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Field {
    /// Empty for an element.
    pub name: &'static str,
    /// For an array, that of its elements.
    pub type_name: &'static str,
    /// Bookkeeping, which people need not see.
    pub hidden: bool,
    /// Part of the call's one-line summary.
    pub key: bool,
    /// It is a pointer, so its value can be [`Value::Null`].
    pub nullable: bool,
    /// The kind of resource that this handle brings into being.
    pub creates: Option<&'static str>,
}

/// What a field with no children holds.
#[derive(Clone, Debug)]
pub enum Value {
    /// A null pointer.
    Null,
    /// Of any width.
    Bool(bool),
    /// A C `char`.
    Char(u8),
    /// With its width in bytes.
    Unsigned(u64, u8),
    /// With its width in bytes.
    Signed(i64, u8),
    /// 32 bits.
    Float(f32),
    /// 64 bits.
    Double(f64),
    /// A pointer or GPU address, which means nothing outside the captured process.
    Address(u64),
    /// A handle.
    Resource(ResourceId),
    /// A signed enum's value has its sign extended.
    Enum(u64, &'static Enum),
    /// `None` is a null C string.
    String(Option<String>),
    /// A byte buffer. It is not read.
    Bytes(Blob),
}

/// What kind of field has children.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Named members.
    Struct,
    /// Named members that share their bytes.
    Union,
    /// Elements of one type.
    Array {
        /// In elements.
        length: u64,
        /// The layout gives the length, and not the capture.
        is_fixed: bool,
    },
}

/// Receives fields in wire order. Ranges are in the stream, and are empty for a field that is worked out from others.
pub trait Visitor {
    /// A field with no children.
    fn value(&mut self, field: &Field, value: Value, bytes: Range<u64>);

    /// Returns whether to be shown what is inside. [`leave`](Self::leave) follows either way.
    fn enter(&mut self, _field: &Field, _shape: Shape) -> bool {
        true
    }

    /// The end of a field with children.
    fn leave(&mut self, _field: &Field, _shape: Shape, _bytes: Range<u64>) {}
}

impl Chunk<'_> {
    /// Shows `visitor` every field up to the first fault, which is then returned.
    pub fn walk(&self, visitor: &mut dyn Visitor) -> Result<(), Finding> {
        self.interpret(Some(visitor))
    }

    /// Holds if every field decodes, and only slack is left.
    pub fn check(&self) -> Result<(), Finding> {
        self.interpret(None)
    }

    fn interpret(&self, visitor: Option<&mut dyn Visitor>) -> Result<(), Finding> {
        let Some(layout) = self.layout()? else { return Ok(()) };
        let mut reader = self.reader();
        run(self.capture.api().schema(), layout, &mut reader, visitor);
        if !self.capture.is_repaired(self.index) {
            reader.expect_end();
        }
        self.outcome(reader)
    }
}

/// The names are those of RenderDoc's exports.
fn type_name(schema: &'static Schema, ty: &'static Type) -> &'static str {
    let by_width = |width: u8, names: [&'static str; 4]| names[width.ilog2() as usize];
    match ty {
        Type::Number(Number::Unsigned(width)) => by_width(*width, ["uint8_t", "uint16_t", "uint32_t", "uint64_t"]),
        Type::Number(Number::Signed(width)) => by_width(*width, ["int8_t", "int16_t", "int32_t", "int64_t"]),
        Type::Number(Number::Float(4)) => "float",
        Type::Number(Number::Float(_)) => "double",
        Type::Bool => "bool",
        Type::Char => "char",
        Type::Address => "uint64_t",
        Type::String => "string",
        Type::Bytes | Type::Raw(_) => "Byte Buffer",
        Type::Handle(index) => &schema.handles[*index],
        Type::Enum(index) => &schema.enums[*index].name,
        Type::Record(index) => &schema.records[*index].name,
        Type::Array { element: inner, .. } | Type::Nullable(inner) | Type::Computed(inner, _) => {
            type_name(schema, inner)
        }
    }
}
